"""Classify new samples with a saved model, or with a project's."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace

from engine.analysis.sheets.verdicts import YES, prediction_sheet
from engine.cli.answers import Answer, table_lines
from engine.cli.inputs import missing_of, pairs_of, read_options, require_not_an_input, with_tolerances
from engine.cli.requests import pair_of
from engine.core.columns import Sheet, cell_text
from engine.core.dataset import counted
from engine.core.monitor import Monitor
from engine.core.prediction import UNDECIDED
from engine.files.classifier_file import load_classifier
from engine.files.export import write_sheet
from engine.files.reading.samples import read_samples
from engine.models.deciding import with_decision
from engine.models.restoring import restored_classifier


def run(arguments: Namespace, monitor: Monitor) -> Answer:
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
    classifier = with_decision(
        restored_classifier(load_classifier(arguments.model_file, monitor.part(0, 0.1))),
        pairs_of(arguments.set, "--set"),
        pairs_of(arguments.cost, "--cost"),
    )
    reading = read_samples(arguments.file, classifier, read_options(arguments), monitor.part(0.1, 0.2))
    table = with_tolerances(reading.table, arguments)
    pairs = [(rule.positive, rule.negative) for rule in classifier.rules]
    pair = pair_of(arguments, classifier.classes, pairs)
    sheet = prediction_sheet(classifier, table, missing_of(arguments), pair, monitor.part(0.2, 0.8))
    lines = list(reading.notes)
    if arguments.out:
        write_sheet(arguments.out, sheet, monitor.part(0.8, 1))
    elif not arguments.json:
        lines += table_lines(_without_empty_columns(sheet))
    is_decided = sheet["decided"] == YES
    decided = Counter(sheet["verdict"][is_decided])
    reasons = Counter(reason or "left out" for reason in sheet["reason"][~is_decided])
    counts = [f"{count:,} “{name}”" for name, count in decided.items()]
    counts += [f"{count:,} undecided ({reason})" for reason, count in reasons.items()]
    lines.append(
        f"{counted(len(sheet), 'sample')}, classified by “{classifier.class_column}”: {', '.join(counts)}"
    )
    undecided = f"({UNDECIDED})" if UNDECIDED in classifier.classes else UNDECIDED
    answer = {
        "rows": len(sheet),
        "class_column": classifier.class_column,
        "verdicts": decided + Counter({undecided: reasons.total()}),
        "decided": decided.total(),
        "reasons": reasons,
        "notes": reading.notes,
    }
    return answer, lines


def _without_empty_columns(sheet: Sheet) -> Sheet:
    """A file keeps them for the programs that read it. On a screen they only widen the lines."""
    return replace(sheet, columns=tuple(each for each in sheet.columns if any(map(cell_text, each.values))))
