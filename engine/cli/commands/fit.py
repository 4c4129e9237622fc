"""Train a model."""

from argparse import Namespace
from typing import Any

from engine.analysis.sheets.boundary import equation, hyperplane_sheet
from engine.analysis.sheets.rows import membership_sheet
from engine.analysis.sheets.summaries import headline
from engine.cli.answers import LISTED, Answer, finding_lines
from engine.cli.inputs import (
    dataset_of,
    require_not_an_input,
)
from engine.cli.requests import request_of
from engine.core.columns import stacked
from engine.core.errors import InputError
from engine.core.findings import Status
from engine.core.results import Result
from engine.files.export import write_sheet
from engine.files.model_file import save_model
from engine.models.training import train


def run(arguments: Namespace) -> Answer:
    request = request_of(arguments, arguments.model)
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
        *finding_lines(result.findings, numbers),
    ]
    if classifier is None:
        return answer, lines
    if not arguments.json:
        lines.append(headline(result))
        for place, pair in enumerate(pairs[:LISTED]):
            lines.append(
                f"Positive “{pair['positive']}”, negative “{pair['negative']}”: {equation(classifier, place, typeset=True)}"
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
        if (plane := result.fitted.plane(pair)) is not None:
            answer |= {"w": plane.w.tolist(), "b": plane.b}
    return answer
