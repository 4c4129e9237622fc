"""What a report says."""

from collections.abc import Sequence
from dataclasses import replace

from engine.analysis.compromise import best_compromise
from engine.analysis.screening import DEGREE_CAVEAT
from engine.analysis.sheets import boundary, rows, summaries
from engine.core.columns import Sheet
from engine.core.dataset import counted
from engine.core.project import Project
from engine.core.report import Section
from engine.core.results import Result

_UNTESTED = "This model has not been evaluated. How it does on its own training samples flatters it."


def report_sections(
    project: Project, pair: int, alpha: float, pictures: Sequence[tuple[str, str, bytes]]
) -> list[Section]:
    """Each picture names the section that it belongs to: result, front or evaluation."""
    result, front, evaluations = project.result, project.front, project.evaluations
    assert result is not None

    def figures(section: str) -> list[tuple[str, bytes]]:
        return [(caption, png) for where, caption, png in pictures if where == section]

    findings = [finding.text for finding in result.findings[:10]]
    sections = [
        Section("Result", [summaries.headline(result), *findings, rows.BELIEF_CAVEAT], figures("result"))
    ]
    if evaluations:
        texts = [
            summaries.method_of(evaluations[0], project.tuning),
            *(each.text for each in evaluations[0].findings),
        ]
        sheets = [
            summaries.evaluation_sheet(evaluations, alpha),
            summaries.confusion_sheet(evaluations[0], alpha),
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
        Section("Samples", [f"For {result.pair_name(pair)}. {DEGREE_CAVEAT}"], sheets=_samples(result, pair)),
    ]


def _data_summary(result: Result) -> str:
    dataset = result.dataset
    classes = ", ".join(
        f"{name} ({count:,})" for name, count in zip(dataset.classes, dataset.counts, strict=True)
    )
    return f"{counted(len(dataset), 'sample')} with {counted(len(dataset.features), 'feature')}. Classes: {classes}."


def _boundary(result: Result, pair: int) -> Section:
    classifier = result.voter
    lines = [
        f"Positive for “{classifier.classes[rule.positive]}”, negative for “{classifier.classes[rule.negative]}”: "
        + ("no plane" if rule.blind else boundary.equation(classifier, rule, typeset=True))
        for rule in (classifier.rules if len(classifier.rules) <= 10 else [classifier.rules[pair]])
    ]
    return Section("Boundary", lines)


def _samples(result: Result, pair: int) -> list[Sheet]:
    everyone = rows.membership_sheet(result, pair)
    undecided = replace(everyone.take(everyone["verdict"] == "undecided"), title="Too close to call")
    flagged = rows.flagged_sheet(result, pair) if "screening" in result.settings else None
    return [
        sheet
        for sheet in (undecided, rows.suspect_sheet(result, pair), flagged, everyone)
        if sheet is not None
    ]
