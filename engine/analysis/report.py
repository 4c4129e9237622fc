"""What a report says."""

from collections.abc import Sequence
from dataclasses import replace

from engine.analysis.compromise import best_compromise
from engine.analysis.sheets import boundary, rows, summaries
from engine.analysis.sheets import evaluations as evaluation_sheets
from engine.analysis.sheets.verdicts import BELIEF_CAVEAT, DEGREE_CAVEAT, NO, YES
from engine.core.columns import Sheet
from engine.core.dataset import counted
from engine.core.decision import DecisionRule
from engine.core.project import Project
from engine.core.report import Section
from engine.core.results import Result

_UNTESTED = "This model has not been evaluated. How it does on its own training samples flatters it."


def report_sections(
    project: Project,
    pair: int,
    rule: DecisionRule,
    pictures: Sequence[tuple[str, str, bytes]],
    outdated: str | None = None,
    predictions: Sheet | None = None,
) -> list[Section]:
    """Each picture names the section that it belongs to: result, front or evaluation."""
    result, front, evaluations = project.result, project.front, project.evaluations
    assert result is not None

    def figures(section: str) -> list[tuple[str, bytes]]:
        return [(caption, png) for where, caption, png in pictures if where == section]

    findings = [finding.text for finding in result.findings[:10]]
    findings += [
        f"{outdated} since this model was trained. The report is of the model as it was trained."
    ] * bool(outdated)
    sections = [Section("Result", [summaries.headline(result), *findings, BELIEF_CAVEAT], figures("result"))]
    if evaluations:
        texts = [
            evaluation_sheets.method_of(evaluations[0], project.tuning),
            *(each.text for each in evaluations[0].findings),
        ]
        sheets = [
            evaluation_sheets.measures_sheet(evaluations, rule),
            evaluation_sheets.confusion_sheet(evaluations[0], rule),
        ]
        sections += [Section("Evaluation", texts, sheets=sheets), Section("", figures=figures("evaluation"))]
    else:
        sections.append(Section("Evaluation", [_UNTESTED]))
    if front:
        best, reason = best_compromise(project.shortlist, project.reversed_rule)
        texts = [
            f"{counted(len(front.points), 'solution')}, within {front.gap:.2%} of the optimum at every weight.",
            reason,
        ]
        sections.append(
            Section(
                "Pareto front", texts, figures("front"), [summaries.shortlist_sheet(project.shortlist, best)]
            )
        )
    return [
        *sections,
        Section(
            "Data",
            [
                _data_summary(result),
                *project.notes,
                *(result.dataset.choices or ["No cell was bad, and no row was left out."]),
            ],
            sheets=[summaries.data_sheet(result)],
        ),
        Section("Settings", sheets=[summaries.settings_sheet(result)]),
        _boundary(result, pair),
        *([Section("New samples", sheets=[_verdicts(predictions)])] if predictions else []),
        Section("Samples", [f"For {result.pair_name(pair)}. {DEGREE_CAVEAT}"], sheets=_samples(result, pair)),
    ]


def _verdicts(predictions: Sheet) -> Sheet:
    return replace(
        predictions,
        columns=tuple(column for column in predictions.columns if column.name not in ("advice", "shrink by")),
    )


def _data_summary(result: Result) -> str:
    dataset = result.dataset
    classes = ", ".join(
        f"{name} ({count:,})" for name, count in zip(dataset.classes, dataset.counts, strict=True)
    )
    text = f"{counted(len(dataset), 'sample')} with {counted(len(dataset.features), 'feature')}. Classes: {classes}."
    factors = {
        source.k for source in dataset.sources if len(source.columns) > 1 and "low" not in source.columns
    }
    unlabelled = len(dataset) - dataset.counts.sum()
    text += f" Without a class, and so not learnt from: {unlabelled:,}." * bool(unlabelled)
    return text + "".join(f" An error e was read as ± {k:g}·e." for k in factors)


def _boundary(result: Result, pair: int) -> Section:
    classifier = result.fitted
    lines = [
        f"Positive for “{classifier.classes[rule.positive]}”, negative for “{classifier.classes[rule.negative]}”: "
        + (boundary.equation(classifier, place, typeset=True))
        for place, rule in enumerate(classifier.rules)
        if len(classifier.rules) <= 10 or place == pair
    ]
    return Section("Boundary", lines)


def _samples(result: Result, pair: int) -> list[Sheet]:
    everyone = rows.membership_sheet(result, pair)
    undecided = replace(everyone.take(everyone["decided"] == NO), title="Too close to call")
    mistaken = (
        (everyone["class"] != "") & (everyone["decided"] == YES) & (everyone["verdict"] != everyone["class"])
    )
    wrong = replace(everyone.take(mistaken), title="Decided and wrong")
    flagged = rows.flagged_sheet(result, pair) if result.decision.screening else None
    return [
        sheet
        for sheet in (undecided, wrong, rows.suspect_sheet(result), flagged, everyone)
        if sheet is not None
    ]
