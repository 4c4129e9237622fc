"""Train a model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from engine.analysis.calculator import calculator, has_calculator
from engine.analysis.importance.ranking import importance_sheet
from engine.analysis.sheets.boundary import equation, hyperplane_sheet
from engine.analysis.sheets.false_results import false_results_sheet, false_results_text, own_validation
from engine.analysis.sheets.rows import membership_sheet
from engine.analysis.sheets.summaries import headline
from engine.cli.answers import LISTED, Answer, finding_lines, options_text, table_lines
from engine.cli.inputs import dataset_of, require_not_an_input
from engine.cli.requests import request_of, with_costs_of
from engine.core.choice import Choice
from engine.core.columns import stacked
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.findings import Status
from engine.core.monitor import Monitor
from engine.core.results import Result
from engine.files.disk import all_or_none
from engine.files.export import write_sheet
from engine.files.model_file import save_model
from engine.files.workbook_export import write_workbook
from engine.models.training import train

MODEL, HYPERPLANE, MEMBERSHIPS = "model.json", "hyperplane.csv", "memberships.csv"
IMPORTANCE, CALCULATOR = "importance.csv", "calculator.xlsx"
_FILES = (MODEL, HYPERPLANE, MEMBERSHIPS, IMPORTANCE, CALCULATOR)


def run(arguments: Namespace, monitor: Monitor) -> Answer:
    request, folder = request_of(arguments, arguments.model), arguments.out
    if folder:
        require_not_an_input(arguments, *(folder / name for name in _FILES))
    dataset, notes = dataset_of(arguments, monitor.part(0, 0.1))
    training_share = 0.8 if folder else 1.0
    result = train(
        dataset, with_costs_of(arguments, request, dataset.classes), monitor.part(0.1, training_share)
    )
    lines = [] if arguments.json else _lines(result, notes)
    if folder and result.status is Status.OK:
        written = _write(result, folder, monitor.part(training_share, 1))
        lines.append(f"Wrote {', '.join(written)} in {folder}")
    return _answer(result, notes), lines


def _lines(result: Result, notes: list[str]) -> list[str]:
    dataset, classifier = result.dataset, result.classifier
    lines = [f"Status: {result.status} ({result.seconds:.3f} s)", *notes]
    if result.choice:
        chosen = result.choice.chosen
        lines += [result.choice.summary, f"  To repeat it: {options_text(chosen.model, chosen.settings)}"]
    lines += finding_lines(result.findings, dataset.numbers)
    if classifier is None:
        return lines
    lines.append(headline(result))
    if (held_out := own_validation(result)) is not None:
        lines.append(false_results_text(held_out, result.decision))
        lines += table_lines(false_results_sheet(held_out, result.decision))
    lines += classifier.recipe.descriptions()
    for pair, fit in enumerate(result.pairs[:LISTED]):
        sides = f"Positive “{dataset.classes[fit.positive]}”, negative “{dataset.classes[fit.negative]}”"
        lines.append(f"{sides}: {equation(classifier, pair, typeset=True)}")
    if len(result.pairs) > LISTED:
        lines.append(f"… and {counted(len(result.pairs) - LISTED, 'more pair')}. --out writes them all.")
    return lines


def _answer(result: Result, notes: list[str]) -> dict[str, Any]:
    numbers = result.dataset.numbers
    pairs = [_pair_answer(result, pair) for pair in range(len(result.pairs))]
    answer: dict[str, Any] = pairs[0] if len(pairs) == 1 else {"pairs": pairs}
    limits = [fit.max_alpha for fit in result.pairs if fit.status is Status.INFEASIBLE]
    if limits:
        answer["max_alpha"] = None if None in limits else min(each for each in limits if each is not None)
    return answer | {
        "status": result.status,
        "seconds": result.seconds,
        "model": result.fitted.model,
        "class_column": result.dataset.class_column,
        "features": result.dataset.features,
        "terms": result.fitted.recipe.terms.names,
        "settings": result.settings,
        "costs": result.decision.costs,
        **_choice_answer(result.choice),
        "notes": notes,
        "findings": [
            {"code": each.code, "text": each.text, "rows": numbers[list(each.rows)].tolist()}
            for each in result.findings
        ],
    }


def _choice_answer(choice: Choice | None) -> dict[str, Any]:
    if choice is None:
        return {"chosen": None}
    return {
        "chosen": {"model": choice.chosen.model, **choice.chosen.settings},
        "candidates": [
            {"title": each.title, "loss": each.loss, "errors": each.errors} for each in choice.candidates
        ],
    }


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


def _write(result: Result, folder: Path, monitor: Monitor) -> list[str]:
    """All the files or none, so that the folder never holds parts of two models. Returns their names."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder “{folder}” cannot be made: {error.strerror}.") from error
    pairs = range(len(result.pairs))
    memberships = [membership_sheet(result, pair) for pair in pairs]
    sheets = {
        HYPERPLANE: hyperplane_sheet(result.fitted),
        MEMBERSHIPS: stacked(memberships, "pair", [result.pair_name(pair) for pair in pairs]),
        IMPORTANCE: importance_sheet(result, monitor.part(0, 0.5)),
    }
    with all_or_none():
        save_model(folder / MODEL, result.fitted)
        for place, (name, sheet) in enumerate(sheets.items()):
            write_sheet(folder / name, sheet, monitor.part(0.5, 0.8).share(place, len(sheets)))
        if has_calculator(result.fitted):
            workbook = calculator(result.fitted, monitor.part(0.8, 0.9))
            write_workbook(folder / CALCULATOR, workbook, monitor.part(0.9, 1))
            return [MODEL, *sheets, CALCULATOR]
        _remove_earlier_calculator(folder / CALCULATOR)
    return [MODEL, *sheets]


def _remove_earlier_calculator(path: Path) -> None:
    """It would go on giving the verdicts of the model that is being replaced."""
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"“{path}” is of an earlier model, and cannot be removed: {error.strerror}. "
            "Close it in any other program, or choose another folder. Nothing was changed."
        ) from error
