"""An evaluation in words and tables. Sheets for people hold `97.5% (95.9–98.6)`, and the `EXPORTS` hold numbers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from engine.analysis.intervals import UNKNOWN, Estimate
from engine.analysis.metrics import (
    CLASS_MEASURES,
    MEASURES,
    Counts,
    Measure,
    class_measures,
    flagged,
    fold_accuracies,
    measures,
)
from engine.analysis.sheets.verdicts import NO, YES, named, verdict_columns
from engine.core.columns import Column, Sheet, cell_text, sheet_of
from engine.core.dataset import counted
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation, Method, Tuning
from engine.core.findings import Status
from engine.core.prediction import UNDECIDED
from engine.models.registry import model_named

CLASS_NOTE = (
    "The positive predictive value is the share that is right of the samples that lean to a class, and the negative "
    "one of those that do not. Both hold only where the classes are as common as in this table."
)
_SECTIONS = {Counts.VERDICTS: "VERDICTS", Counts.LEANS: "LEANS, decided or not", Counts.FLAGS: "SCREENING"}
_BOUNDS = ("value", "95% low", "95% high")
_LEFT_TO_EXPORTS = ("decided_right", "decided_wrong")
_BY_CLASS = ("sensitivity", "specificity")
_MOST_IN_ONE_LINE = 3


def measures_sheet(evaluations: Sequence[Evaluation], rule: DecisionRule) -> Sheet:
    """For people: measures down, models across. With many classes, `class_sheet` has the sensitivities."""
    found = [measures(each, rule) if each.status is Status.OK else {} for each in evaluations]
    hidden = _LEFT_TO_EXPORTS + (_BY_CLASS if len(evaluations[0].classes) > 2 else ())
    shown = {name: measure for name, measure in MEASURES.items() if name not in hidden}
    lines = _lines_for_people(shown, found)
    if not all(found):
        lines.insert(0, ["Status", *(each.status.replace("_", " ") for each in evaluations)])
    titles = [each.title for each in evaluations]
    if len(titles) > _MOST_IN_ONE_LINE:
        titles = [title.removesuffix(" SVM") for title in titles]
    return sheet_of("Evaluation", ("measure", *titles), lines)


def class_sheet(evaluation: Evaluation, rule: DecisionRule) -> Sheet:
    """For people: measures down, classes across."""
    found = [class_measures(evaluation, rule, code) for code in range(len(evaluation.classes))]
    sizes = ["Samples", *(f"{size:,}" for size in _class_sizes(evaluation))]
    lines = [sizes, *_lines_for_people(CLASS_MEASURES, found)]
    return sheet_of(f"Classes ({evaluation.title})", ("measure", *evaluation.classes), lines)


def _lines_for_people(
    shown: Mapping[str, Measure], found: Sequence[Mapping[str, Estimate]]
) -> list[list[str]]:
    """Under headings that say what is counted. Where columns are many, intervals get lines of their own."""
    lines, section = [], None
    for name, measure in shown.items():
        if not any(name in each for each in found):
            continue
        if measure.counts is not section:
            section = measure.counts
            lines.append([_SECTIONS[section], *[""] * len(found)])
        cells = [each.get(name, UNKNOWN) for each in found]
        if len(found) <= _MOST_IN_ONE_LINE:
            lines.append([measure.label, *(cell.text(measure.is_share) for cell in cells)])
        else:
            lines.append([measure.label, *(cell.value_text(measure.is_share) for cell in cells)])
            lines.append(["", *(cell.bounds_text(measure.is_share) for cell in cells)])
    return lines


def confusion_sheet(evaluation: Evaluation, rule: DecisionRule | None) -> Sheet:
    """True classes down, verdicts across and the undecided last; or leans, without a rule.

    Of repeated folds it holds the mean counts.
    """
    counts = evaluation.confusion(rule)
    cells = counts if evaluation.repeats == 1 else np.round(counts / evaluation.repeats, 1)
    undecided = UNDECIDED
    while undecided in evaluation.classes:
        undecided = f"({undecided})"
    across = zip((*evaluation.classes, undecided), cells.T, strict=True)
    columns = (_texts("true class", evaluation.classes), *(Column(name, values) for name, values in across))
    if rule is None:
        return Sheet(f"Leans ({evaluation.title})", columns[:-1])
    return Sheet(f"Verdicts ({evaluation.title})", columns)


def group_sheet(evaluations: Sequence[Evaluation]) -> Sheet:
    """For people: each model's accuracy in each group, or fold, when that was left out."""
    sizes = np.bincount(evaluations[0].folds)
    names = evaluations[0].group_names or [str(fold + 1) for fold in range(len(sizes))]
    accuracies = [_texts(each.title, [own.text() for own in fold_accuracies(each)]) for each in evaluations]
    return Sheet("Groups", (_texts("group", names), Column("samples", sizes), *accuracies))


def figures_sheet(evaluations: Sequence[Evaluation], rule: DecisionRule) -> Sheet:
    """A line for each model and measure. Shares run from 0 to 1."""
    lines = []
    for each in evaluations:
        said = (each.status.value, each.sample_count, rule.confidence)
        for name, estimate in measures(each, rule).items():
            lines.append((each.title, MEASURES[name].label, MEASURES[name].counts.value, *estimate, *said))
        if each.permutation is not None:
            p_value = (each.permutation.p_value, np.nan, np.nan)
            lines.append((each.title, "Permutation test p", Counts.LEANS.value, *p_value, *said))
    return sheet_of(
        "Evaluation", ("model", "measure", "counts", *_BOUNDS, "status", "samples", "confidence"), lines
    )


def class_figures_sheet(evaluations: Sequence[Evaluation], rule: DecisionRule) -> Sheet:
    """A line for each model, class and measure."""
    lines = []
    for each in evaluations:
        for code, size in enumerate(_class_sizes(each)):
            for name, estimate in class_measures(each, rule, code).items():
                measure = CLASS_MEASURES[name]
                lines.append(
                    (each.title, each.classes[code], size, measure.label, measure.counts.value, *estimate)
                )
    return sheet_of(
        "Evaluation by class", ("model", "class", "samples", "measure", "counts", *_BOUNDS), lines
    )


def held_out_sheet(evaluations: Sequence[Evaluation], rule: DecisionRule) -> Sheet:
    """A line for each sample and repeat, with what the first model said when it had not seen that sample."""
    first = evaluations[0]
    prediction, columns = first.prediction, []
    if first.numbers is not None:
        columns.append(Column("row", first.numbers, "The row of the table that was tested."))
    if first.ids is not None:
        columns.append(Column("ID", first.ids))
    if first.repeats > 1:
        columns.append(Column("repeat", np.arange(len(first.labels)) // first.sample_count + 1))
    if first.method is not Method.TEST_FILE:
        columns.append(Column("fold", first.folds + 1))
    if first.group_names:
        columns.append(Column("group", named(first.group_names, first.folds)))
    columns.append(
        Column("class", named(first.classes, first.labels), "The class that it is tested against.")
    )
    columns += verdict_columns(first.classes, prediction, rule)
    marks = {"leans right": first.right, "flagged": flagged(first, rule), "suspect": first.suspects}
    for name, values in marks.items():
        if values is not None:
            columns.append(Column(name, named([NO, YES], values.astype(int))))
    if prediction.chances is not None:
        by_class = zip(first.classes, prediction.chances.T, strict=True)
        columns += [Column(f"chance of {name}", values) for name, values in by_class]
    return Sheet("Held-out predictions", tuple(columns), first.keys)


EXPORTS: dict[str, Callable[[Sequence[Evaluation], DecisionRule], Sheet]] = {
    "Evaluation": figures_sheet,
    "Evaluation by class": class_figures_sheet,
    "Held-out predictions": held_out_sheet,
}


def method_of(evaluation: Evaluation, tuning: Tuning | None = None) -> str:
    """How an evaluation was made, in a few sentences."""
    sentences = [f"{_tested(evaluation)}, with 95% intervals."]
    if len(evaluation.classes) == 2:
        sentences.append(f"Sensitivity is for “{evaluation.classes[evaluation.positive]}”.")
    if costs := evaluation.request.costs:
        listed = ", ".join(f"“{name}” {cost:g}" for name, cost in costs.items())
        sentences.append(f"Cost of a miss: {listed}.")
    if evaluation.suspects is not None:
        count = int(evaluation.suspects.sum()) // evaluation.repeats
        sentences.append(
            f"Left out or relabelled, but tested as first labelled: {counted(count, 'suspect')}."
        )
    if evaluation.chosen:
        title, times = Counter(evaluation.chosen).most_common(1)[0]
        how_often = f" in {times} of {len(evaluation.chosen)} folds" if len(evaluation.chosen) > 1 else ""
        sentences.append(
            f"Without seeing the tested samples, {evaluation.title} chose “{title}”{how_often}; "
            "the other models took its kind of boundary."
        )
    if tuning is not None:
        sentences.append(f"Tuning chose: {_best_settings(tuning)}.")
    if evaluation.tuned:
        sentences.append("Tuning never saw the tested samples.")
    return " ".join(sentences)


def permutation_text(evaluation: Evaluation) -> str:
    """Empty without a permutation test."""
    test = evaluation.permutation
    if test is None:
        return ""
    judged = "Chance could explain this." if test.p_value > 0.05 else "Chance is an unlikely explanation."
    subject = "The"
    if model_named(evaluation.request.model).is_automatic:
        subject = "An ordinary SVM's"
    elif evaluation.tuned or evaluation.request.costs:
        subject = "Without tuning or costs, the"
    return (
        f"{subject} balanced accuracy is {test.observed:.1%} with the true classes, and {test.shuffled.mean():.1%} "
        f"on average over {counted(len(test.shuffled), 'shuffle')} (p = {test.p_value:.2g}). {judged}"
    )


def _best_settings(tuning: Tuning) -> str:
    model, parts = model_named(tuning.request.model), []
    for name, label, ticks, place in zip(
        tuning.axes, tuning.labels, tuning.ticks, tuning.best_cell, strict=True
    ):
        words = model.parameter(name).choices or {}
        parts.append(f"{label} = {words.get(ticks[place]) or cell_text(ticks[place])}")
    return "; ".join(parts)


def _tested(evaluation: Evaluation) -> str:
    samples, folds = counted(evaluation.sample_count, "sample"), len(np.unique(evaluation.folds))
    if evaluation.method is Method.TEST_FILE:
        return f"{samples} of a test file"
    if evaluation.method is Method.GROUPS:
        return f"{samples}, leaving out each of {folds} groups"
    repeated = f", dealt {evaluation.repeats} times" if evaluation.repeats > 1 else ""
    return f"{samples} in {folds} folds{repeated}"


def _class_sizes(evaluation: Evaluation) -> np.ndarray:
    return np.bincount(evaluation.labels, minlength=len(evaluation.classes)) // evaluation.repeats


def _texts(heading: str, cells: Sequence[str]) -> Column:
    return Column(heading, np.array(cells, dtype=object))
