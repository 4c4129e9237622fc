"""Each command gives the object for --json and the lines for people."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.cli.inputs import (
    dataset_of,
    missing_of,
    pairs_of,
    read_options,
    reading_of,
    require_not_an_input,
    with_tolerances,
)
from engine.core.boundaries import Plane
from engine.core.columns import Sheet, cell_text, stacked
from engine.core.dataset import counted, describe_cell, freeze
from engine.core.errors import InputError
from engine.core.findings import Finding, Status
from engine.core.results import Request, Result
from engine.core.table import Problem
from engine.files.export import write_sheet
from engine.files.model_file import load_model, save_model
from engine.files.reading.samples import read_samples

Answer = tuple[dict[str, Any], list[str]]
_LISTED = 20
_MOST_PROBLEMS = 10_000

# The commands import the models themselves, so that `inspect` does not wait for them.


def inspect(arguments: Namespace) -> Answer:
    reading = reading_of(arguments)
    table, options = reading.table, reading.grid.options
    features = table.features
    bad = [
        (int(row), column) for column in features for row in np.flatnonzero(column.problems)[:_MOST_PROBLEMS]
    ]
    bad = sorted(bad, key=lambda each: each[0])[:_MOST_PROBLEMS]
    answer: dict[str, Any] = {
        "rows": len(table),
        "features": [column.name for column in features],
        "uncertain_features": [column.name for column in features if column.is_uncertain],
        "class_column": table.class_column if reading.has_class else None,
        "classes": dict(zip(table.classes, table.counts.tolist(), strict=True)),
        "rows_without_class": int((table.labels < 0).sum()),
        "problems": [
            {"row": row + 1, "column": column.name, "cause": Problem(column.problems[row]).cause}
            for row, column in bad
        ],
        "bad_cells": sum(int(np.count_nonzero(column.problems)) for column in features),
        "columns": {
            name: {"role": use.role, "part": use.part, "feature": use.feature or None}
            for name, use in reading.uses.items()
        },
        "notes": reading.notes,
        **{
            name: getattr(options, name)
            for name in ("sheet", "encoding", "separator", "decimal", "header_row", "k")
        },
    }
    how = ", ".join(
        f"{name.replace('_', ' ')} {answer[name]!r}"
        for name in ("sheet", "encoding", "separator", "decimal", "header_row", "k")
        if answer[name] is not None
    )
    classes = ", ".join(f"{name} ({count:,})" for name, count in answer["classes"].items())
    return answer, [
        f"{counted(len(table), 'row')}; {how}",
        f"Features ({len(features)}): {', '.join(answer['features'])}",
        f"With uncertainty ({len(answer['uncertain_features'])}): {', '.join(answer['uncertain_features']) or 'none'}",
        f"Class column “{table.class_column}”: {classes}"
        if reading.has_class
        else "No class column. Name one with --class-column.",
        *reading.notes,
        counted(answer["bad_cells"], "bad cell"),
        *(f"  {describe_cell(column, row)}" for row, column in bad[:_LISTED]),
    ]


def _request(arguments: Namespace, model: str) -> Request:
    from engine.models.registry import model_named

    given = pairs_of(arguments.set, "--set")
    checked = model_named(model).complete(given)
    return Request(model, {name: checked[name] for name in given}, arguments.positive)


def fit(arguments: Namespace) -> Answer:
    from engine.analysis.sheets.boundary import equation, hyperplane_sheet
    from engine.analysis.sheets.rows import membership_sheet
    from engine.analysis.sheets.summaries import headline
    from engine.models.training import train

    request = _request(arguments, arguments.model)
    dataset, notes = dataset_of(arguments)
    result = train(dataset, request)
    numbers, classifier = result.dataset.numbers, result.classifier
    pairs = [_pair_answer(result, pair) for pair in range(len(result.pairs))]
    limits = [pair["max_alpha"] for pair in pairs if pair["status"] is Status.INFEASIBLE]
    answer = {
        **(pairs[0] if len(pairs) == 1 else {"pairs": pairs}),
        **({"max_alpha": None if None in limits else min(limits)} if limits else {}),
        "status": result.status,
        "seconds": result.seconds,
        "features": dataset.features,
        "settings": result.settings,
        "notes": notes,
        "findings": [
            {"code": each.code, "text": each.text, "rows": numbers[list(each.rows)].tolist()}
            for each in result.findings
        ],
    }
    lines = [
        f"Status: {result.status} ({result.seconds:.3f} s)",
        *notes,
        *_explained(result.findings, numbers),
    ]
    if classifier is None:
        return answer, lines
    if not arguments.json:
        lines.append(headline(result))
        for pair, rule in zip(pairs[:_LISTED], classifier.rules, strict=False):
            lines.append(
                f"Positive “{pair['positive']}”, negative “{pair['negative']}”: {equation(classifier, rule, typeset=True)}"
            )
    if arguments.out:
        try:
            arguments.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The folder “{arguments.out}” cannot be made: {error.strerror}.") from error
        require_not_an_input(arguments, arguments.out / "hyperplane.csv", arguments.out / "memberships.csv")
        everyone = range(len(result.pairs))
        sheets = [membership_sheet(result, pair) for pair in everyone]
        save_model(arguments.out / "model.json", classifier)
        write_sheet(arguments.out / "hyperplane.csv", hyperplane_sheet(classifier))
        write_sheet(
            arguments.out / "memberships.csv",
            stacked(sheets, "pair", [result.pair_name(pair) for pair in everyone]),
        )
        lines.append(f"Wrote model.json, hyperplane.csv and memberships.csv in {arguments.out}")
    return answer, lines


def _pair_answer(result: Result, pair: int) -> dict[str, Any]:
    fit = result.pairs[pair]
    names = result.dataset.classes[fit.positive], result.dataset.classes[fit.negative]
    answer: dict[str, Any] = {
        "positive": names[0],
        "negative": names[1],
        "status": fit.status,
        "objective": fit.objective,
    }
    if fit.status is Status.INFEASIBLE:
        answer["max_alpha"] = fit.max_alpha
    if fit.rule:
        answer["support_vectors"] = dict(zip(names, fit.support_counts, strict=True))
        if isinstance(fit.rule.boundary, Plane):
            answer |= {"w": fit.rule.boundary.w.tolist(), "b": fit.rule.boundary.b}
    return answer


def _explained(findings: Sequence[Finding], numbers: np.ndarray) -> list[str]:
    lines = []
    for finding in findings:
        rows = ", ".join(map(str, numbers[list(finding.rows)]))
        lines.append(finding.text + (f" Rows: {rows}." if rows else ""))
        for remedy in finding.remedies:
            options = [f"--model {remedy.model}"] * bool(remedy.model) + [
                f"--set {name}={value}" for name, value in remedy.settings.items()
            ]
            lines.append(f"  {remedy.label}: {' '.join(options)}")
    return lines


def _table(sheet: Sheet) -> list[str]:
    columns = [[column.name, *map(cell_text, column.values)] for column in sheet.columns]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]


def _pair(arguments: Namespace, classes: Sequence[str], pairs: Sequence[tuple[int, int]]) -> int:
    from engine.models.pairs import class_index

    wanted = {class_index(classes, name) for name in arguments.pair or ()}
    if len(wanted) == 1:
        raise InputError("--pair takes two different classes.")
    return next(place for place, pair in enumerate(pairs) if wanted <= set(pair))


def front(arguments: Namespace) -> Answer:
    from engine.analysis.front import trace_front
    from engine.analysis.sheets.summaries import front_sheet
    from engine.models.registry import FRONT_MODEL
    from engine.models.training import Training, load_code

    request = _request(arguments, FRONT_MODEL.name)
    dataset, notes = dataset_of(arguments)
    load_code(request)
    training = Training(dataset, request)
    pair = _pair(arguments, training.dataset.classes, training.pairs)
    traced = trace_front(training, pair, tuple(arguments.range))
    names = [training.dataset.classes[code] for code in training.pairs[pair]]
    points = [
        {
            "w2": each.w2,
            "norm_squared": each.norm_squared,
            "error": each.error,
            "support_vectors": dict(zip(names, each.support_counts, strict=True)),
        }
        for each in traced.points
    ]
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
        write_sheet(arguments.out, front_sheet(traced))
    if not traced.norms.any():
        notes.append("There is no plane at any weight, so the front is one point. Try --set kernel=rbf.")
    answer = {
        "positive": names[0],
        "negative": names[1],
        "points": points,
        "gap": traced.gap,
        "knee": traced.knee,
        "seconds": traced.seconds,
        "notes": notes,
    }
    summary = f"“{names[0]}” against “{names[1]}”: {counted(len(points), 'point')}, within {traced.gap:.3%} of the optimum at every weight."
    return answer, [*notes, summary, *_table(front_sheet(traced))]


def evaluate(arguments: Namespace) -> Answer:
    from engine.analysis.sheets.summaries import confusion_sheet, evaluation_sheet
    from engine.analysis.validation import Protocol, compare

    request = _request(arguments, arguments.model)
    dataset, notes = dataset_of(arguments)
    test = None
    if arguments.test:
        test = freeze(
            read_samples(arguments.test, dataset, read_options(arguments)).table, missing_of(arguments)
        )
    ours, baseline = both = compare(dataset, [request], Protocol(arguments.folds, arguments.tune, test))
    alpha, findings = (
        ours.verdict_alpha,
        list({each.text: each for each in ours.findings + baseline.findings}.values()),
    )
    answer: dict[str, Any] = {
        "status": ours.status,
        "verdict_alpha": alpha,
        "tuned": ours.tuned,
        "notes": notes,
    }
    for prefix, each in (("", ours), ("baseline_", baseline)):
        answer |= {prefix + name: value for name, (value, _) in each.metrics.items()}
        answer[prefix + "spread"] = {name: spread for name, (_, spread) in each.metrics.items()}
        if each.triangular:
            answer[prefix + "decided_right"], answer[prefix + "decided_wrong"] = each.decided(alpha)
    answer["findings"] = [{"code": each.code, "text": each.text} for each in findings]
    tables = [*_table(evaluation_sheet(both, alpha)), "", *_table(confusion_sheet(ours, alpha))]
    return answer, [*notes, *_explained(findings, dataset.numbers), *tables]


def predict(arguments: Namespace) -> Answer:
    from engine.analysis.sheets.rows import prediction_sheet
    from engine.models.registry import FRONT_MODEL

    classifier = load_model(arguments.model_file)
    changes = _request(arguments, FRONT_MODEL.name).settings
    for name in changes:
        if FRONT_MODEL.parameter(name).retrain or changes[name] == "auto":
            raise InputError(
                f"A saved model cannot take {name}={changes[name]}. Train it again with that setting."
            )
    classifier = replace(classifier, settings={**classifier.settings, **changes})
    reading = read_samples(arguments.file, classifier, read_options(arguments))
    table = with_tolerances(reading.table, arguments)
    pair = _pair(arguments, classifier.classes, [(rule.positive, rule.negative) for rule in classifier.rules])
    sheet = prediction_sheet(classifier, table, missing_of(arguments), pair)
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
        write_sheet(arguments.out, sheet)
    verdicts = dict(Counter(sheet["verdict"]))
    summary = f"{counted(len(sheet), 'sample')}: " + ", ".join(
        f"{count:,} {name}" for name, count in verdicts.items()
    )
    lines = [] if arguments.out or arguments.json else _table(sheet)
    return {"rows": len(sheet), "verdicts": verdicts, "notes": reading.notes}, [
        *reading.notes,
        *lines,
        summary,
    ]
