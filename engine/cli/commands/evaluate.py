"""Test a model on samples that it has not seen."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.analysis.intervals import Estimate
from engine.analysis.metrics import class_measures, measures, spreads
from engine.analysis.permutation import permutation_test
from engine.analysis.protocol import Material, Protocol
from engine.analysis.sheets import evaluations as sheets
from engine.analysis.sheets.false_results import false_results_sheet
from engine.analysis.validation import compare
from engine.cli.answers import Answer, finding_lines, table_lines
from engine.cli.inputs import missing_of, read_options, require_not_an_input, table_of
from engine.cli.requests import request_of, with_costs_of
from engine.core.dataset import Dataset, freeze
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation, Method
from engine.core.monitor import Monitor
from engine.files.export import write_sheet
from engine.files.reading.samples import read_samples
from engine.models.registry import model_named


def run(arguments: Namespace, monitor: Monitor) -> Answer:
    request = request_of(arguments, arguments.model)
    protocol = Protocol(
        arguments.folds, arguments.tune, repeats=arguments.repeats, by_group=arguments.by_group
    )
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
    table, notes = table_of(arguments, monitor.part(0, 0.05))
    material = Material.of_table(table, missing_of(arguments))
    dataset = material.dataset
    request, notes = with_costs_of(arguments, request, dataset.classes), [*notes, *dataset.choices]
    if arguments.test:
        protocol = replace(protocol, test=_test_set(arguments, dataset, monitor.quiet()))
    if arguments.tune and model_named(request.model).is_automatic:
        notes.append("Automatic chooses its own settings, so only the ordinary SVM was tuned.")
    test, start = None, 0.05
    if arguments.permutations:
        test, start = (
            permutation_test(material, request, protocol, arguments.permutations, monitor.part(start, 0.8)),
            0.8,
        )
    ours, baseline = compare(material, [request], protocol, monitor.part(start, 1))
    ours = replace(ours, permutation=test)
    if arguments.out:
        write_sheet(arguments.out, sheets.held_out_sheet([ours], ours.decision), monitor.quiet())
    findings = list({each.text: each for each in ours.findings + baseline.findings}.values())
    answer = {
        **_answer(ours, baseline),
        "class_column": dataset.class_column,
        "notes": notes,
        "findings": [{"code": each.code, "text": each.text} for each in findings],
    }
    return answer, [*notes, *finding_lines(findings, dataset.numbers), *_lines([ours, baseline])]


def _test_set(arguments: Namespace, dataset: Dataset, monitor: Monitor) -> Dataset:
    reading = read_samples(arguments.test, dataset, read_options(arguments), monitor)
    return freeze(reading.table, missing_of(arguments))


def _answer(ours: Evaluation, baseline: Evaluation) -> dict[str, Any]:
    rule = ours.decision
    return {
        "status": ours.status,
        "samples": ours.sample_count,
        "confidence": rule.confidence,
        "verdict_alpha": rule.verdict_alpha,
        "positive": ours.classes[ours.positive],
        **_figures(ours, rule),
        **{f"baseline_{name}": value for name, value in _figures(baseline, rule).items()},
        "classes": {
            name: _with_intervals(class_measures(ours, rule, code)) for code, name in enumerate(ours.classes)
        },
        "tuned": ours.tuned,
        "chosen": ours.chosen,
        "p_value": ours.permutation and ours.permutation.p_value,
    }


def _figures(evaluation: Evaluation, rule: DecisionRule) -> dict[str, Any]:
    return {**_with_intervals(measures(evaluation, rule)), "spread": spreads(evaluation)}


def _with_intervals(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    intervals = {name: [each.low, each.high] for name, each in estimates.items()}
    return {**{name: each.value for name, each in estimates.items()}, "intervals": intervals}


def _lines(evaluations: Sequence[Evaluation]) -> list[str]:
    ours, rule = evaluations[0], evaluations[0].decision
    tables = [
        sheets.measures_sheet(evaluations, rule),
        sheets.class_sheet(ours, rule),
        false_results_sheet(ours, rule),
    ]
    if ours.method is Method.GROUPS:
        tables.append(sheets.group_sheet(evaluations))
    lines = [f"{sheets.method_of(ours)} Verdicts need a confidence of {100 * rule.confidence:g}%."]
    for table in (*tables, sheets.confusion_sheet(ours, rule)):
        lines += ["", *table_lines(table)]
    if ours.permutation is not None:
        lines += ["", sheets.permutation_text(ours)]
    return lines
