"""How often a decision rule's verdicts were false, on samples that the model had not seen."""

import numpy as np

from engine.analysis.intervals import Estimate, proportion
from engine.analysis.operating import held_out_families
from engine.core.arrays import Bools
from engine.core.columns import Sheet, sheet_of
from engine.core.dataset import counted
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation
from engine.core.results import Result

RATES_NOTE = (
    "False negatives are the class's samples that got another verdict. False positives are the other classes' "
    "samples that got this verdict. Both are shares of all such samples, decided or not. In brackets are exact "
    "95% intervals, widened where samples are not independent."
)


def own_validation(result: Result) -> Evaluation | None:
    """The cross-validation that gave a result its chances. Only its leans and verdicts are held out."""
    held, prediction, samples = result.held_out, result.validation, result.samples.dataset
    if held is None or prediction is None:
        return None
    return Evaluation(
        title="held out",
        request=result.request,
        status=result.status,
        classes=samples.classes,
        positive=result.pairs[0].positive,
        labels=held.labels,
        folds=np.zeros(len(held.labels), dtype=np.int64),
        keys=samples.keys[held.samples],
        prediction=prediction,
        decision=result.decision,
        families=held_out_families(result),
    )


def _share(evaluation: Evaluation, hits: Bools, among: Bools) -> Estimate:
    families = None if evaluation.families is None else evaluation.families[among]
    return proportion(hits[among], families, evaluation.repeats)


def false_results_text(evaluation: Evaluation, rule: DecisionRule) -> str:
    decided, right = evaluation.prediction.decided(rule), evaluation.right
    samples = counted(evaluation.sample_count, "held-out sample")
    leans = f"Decided or not, {right.mean():.1%} lean to their own class."
    if not decided.any():
        return f"None of {samples} gets a verdict. {leans}"
    wrong = _share(evaluation, ~right, decided)
    return (
        f"Of {samples}, {decided.mean():.1%} get a verdict, and {wrong.value:.1%} of those verdicts are wrong "
        f"(95% interval {wrong.low:.1%} to {wrong.high:.1%}). {leans}"
    )


def false_results_sheet(evaluation: Evaluation, rule: DecisionRule) -> Sheet:
    """For people: a line for each class. See `RATES_NOTE`."""
    decided, wrong, lines = evaluation.prediction.decided(rule), ~evaluation.right, []
    for code, name in enumerate(evaluation.classes):
        members, called = evaluation.labels == code, decided & (evaluation.prediction.lean == code)
        rates = (
            _share(evaluation, ~decided, members),
            _share(evaluation, decided & wrong, members),
            _share(evaluation, called, ~members),
            _share(evaluation, wrong, called),
        )
        lines.append((name, int(members.sum()) // evaluation.repeats, *(rate.text() for rate in rates)))
    headings = ("class", "samples", "no verdict", "false negatives", "false positives", "its verdicts wrong")
    return sheet_of("False results", headings, lines)
