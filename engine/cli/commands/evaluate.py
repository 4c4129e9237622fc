"""Test a model on rows that it has not seen."""

from argparse import Namespace
from typing import Any

from engine.analysis.sheets.summaries import confusion_sheet, evaluation_sheet
from engine.analysis.validation import Protocol, compare
from engine.cli.answers import Answer, finding_lines, table_lines
from engine.cli.inputs import (
    dataset_of,
    missing_of,
    read_options,
)
from engine.cli.requests import request_of
from engine.core.dataset import freeze
from engine.files.reading.samples import read_samples


def run(arguments: Namespace) -> Answer:
    request = request_of(arguments, arguments.model)
    dataset, notes = dataset_of(arguments)
    test = None
    if arguments.test:
        test = freeze(
            read_samples(arguments.test, dataset, read_options(arguments)).table, missing_of(arguments)
        )
    ours, baseline = both = compare(dataset, [request], Protocol(arguments.folds, arguments.tune, test))
    rule, findings = (
        ours.decision,
        list({each.text: each for each in ours.findings + baseline.findings}.values()),
    )
    answer: dict[str, Any] = {
        "status": ours.status,
        "verdict_alpha": ours.decision.verdict_alpha,
        "tuned": ours.tuned,
        "notes": notes,
    }
    for prefix, each in (("", ours), ("baseline_", baseline)):
        answer |= {prefix + name: value for name, (value, _) in each.metrics.items()}
        answer[prefix + "spread"] = {name: spread for name, (_, spread) in each.metrics.items()}
        answer[prefix + "decided_right"], answer[prefix + "decided_wrong"] = each.decided(rule)
    answer["findings"] = [{"code": each.code, "text": each.text} for each in findings]
    tables = [*table_lines(evaluation_sheet(both, rule)), "", *table_lines(confusion_sheet(ours, rule))]
    return answer, [*notes, *finding_lines(findings, dataset.numbers), *tables]
