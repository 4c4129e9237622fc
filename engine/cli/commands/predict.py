"""Classify new samples with a saved model."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace

from engine.analysis.sheets.rows import prediction_sheet
from engine.cli.answers import Answer, table_lines
from engine.cli.inputs import (
    missing_of,
    read_options,
    require_not_an_input,
    with_tolerances,
)
from engine.cli.requests import pair_of, request_of
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.files.export import write_sheet
from engine.files.model_file import load_model
from engine.files.reading.samples import read_samples
from engine.models.registry import FRONT_MODEL


def run(arguments: Namespace) -> Answer:
    classifier = load_model(arguments.model_file)
    changes = request_of(arguments, FRONT_MODEL.name).settings
    for name in changes:
        if FRONT_MODEL.parameter(name).retrain or changes[name] == "auto":
            raise InputError(
                f"A saved model cannot take {name}={changes[name]}. Train it again with that setting."
            )
    classifier = replace(classifier, settings={**classifier.settings, **changes})
    reading = read_samples(arguments.file, classifier, read_options(arguments))
    table = with_tolerances(reading.table, arguments)
    pair = pair_of(
        arguments, classifier.classes, [(rule.positive, rule.negative) for rule in classifier.rules]
    )
    sheet = prediction_sheet(classifier, table, missing_of(arguments), pair)
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
        write_sheet(arguments.out, sheet)
    verdicts = dict(Counter(sheet["verdict"]))
    summary = f"{counted(len(sheet), 'sample')}: " + ", ".join(
        f"{count:,} {name}" for name, count in verdicts.items()
    )
    lines = [] if arguments.out or arguments.json else table_lines(sheet)
    return {"rows": len(sheet), "verdicts": verdicts, "notes": reading.notes}, [
        *reading.notes,
        *lines,
        summary,
    ]
