"""Classify new samples with a saved model."""

from argparse import Namespace
from collections import Counter

from engine.analysis.sheets.verdicts import prediction_sheet
from engine.cli.answers import Answer, table_lines
from engine.cli.inputs import (
    missing_of,
    pairs_of,
    read_options,
    require_not_an_input,
    with_tolerances,
)
from engine.cli.requests import pair_of
from engine.core.dataset import counted
from engine.files.export import write_sheet
from engine.files.model_file import load_model
from engine.files.reading.samples import read_samples
from engine.models.deciding import with_decision


def run(arguments: Namespace) -> Answer:
    classifier = with_decision(load_model(arguments.model_file), pairs_of(arguments.set, "--set"))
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
