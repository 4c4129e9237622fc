"""The calculator's working: each pair's score, the lean and its chance, as `Classifier.predict` has them."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.calculator.draft import Constants, Draft, span
from engine.core.boundaries import Plane
from engine.core.calibration import Calibration
from engine.core.classifier import Classifier
from engine.core.monitor import Monitor
from engine.core.workbook import Cell

_PLANE_HEADINGS = ("positive class", "negative class", "score at the centre", "added for the costs")
_NEVER = -1e9  # the offset of a class that has no share, where the model has −∞


@dataclass(frozen=True)
class Outcome:
    """Formulas for a complete sample. `chance` is None for a model without chances."""

    lean: str
    score: str
    chance: str | None


def add_vote(draft: Draft, classifier: Classifier, terms: list[str], monitor: Monitor) -> Outcome:
    """`terms` are the addresses of the recipe's terms, side by side."""
    fitted, scores = _add_scores(draft, classifier, terms, monitor)
    classes, calibration = _add_classes(draft, classifier), classifier.calibration
    logits = None if calibration is None else _add_logits(draft, classifier, fitted, classes)
    if classifier.costs is None or logits is None:
        ranks = _add_votes(draft, classifier, scores)
    else:
        ranks = [
            draft.add_working(f"log odds, with the cost: {name}", f"{logit}+LN({classes.cell(code, 3)})")
            for code, (name, logit) in enumerate(zip(classifier.classes, logits, strict=True))
        ]
    lean = draft.add_working("place of the lean", f"MATCH(MAX({span(ranks)}),{span(ranks)},0)")
    score = scores[0]
    if len(scores) > 1:
        score = f"INDEX({span(_add_worst(draft, classifier, scores, 'worst score'))},{lean})"
    chance = None
    if calibration is not None and logits is not None:
        chance = _add_chance(draft, calibration, span(logits), lean)
    return Outcome(f"INDEX({classes.down(0)},{lean})", score, chance)


def _add_scores(
    draft: Draft, classifier: Classifier, terms: list[str], monitor: Monitor
) -> tuple[list[str], list[str]]:
    """Each pair's score as fitted, and with the costs. Terms are centred, or a large offset would cost digits."""
    scaling, shifts = classifier.recipe.scaling, classifier.shifts.tolist()
    # A spreadsheet may keep only 15 digits when it saves the workbook again.
    centre = np.array([float(f"{value:.15g}") for value in scaling.centre])
    lines: list[list[Cell]] = [["(centre)", None, None, None, *centre.tolist()]]
    titles = []
    for rule, shift in zip(classifier.fitted_rules, shifts, strict=True):
        monitor.check()
        plane, pair = rule.boundary, (classifier.classes[rule.positive], classifier.classes[rule.negative])
        assert isinstance(plane, Plane)
        lines.append(
            [
                *pair,
                float(plane.w @ scaling.apply(centre) + plane.b),
                shift,
                *(plane.w * scaling.factor).tolist(),
            ]
        )
        titles.append(" vs ".join(pair))
    page = draft.add_constants("Planes", [*_PLANE_HEADINGS, *classifier.recipe.terms.names], lines)
    first, count = len(_PLANE_HEADINGS), len(terms)
    centred = f"{span(terms)}-{page.across(0, first, count)}"
    label = "score" if classifier.costs is None else "score before the costs"
    fitted = [
        draft.add_working(
            f"{label}: {title}",
            f"SUMPRODUCT({centred},{page.across(line, first, count)})+{page.cell(line, 2)}",
        )
        for line, title in enumerate(titles, start=1)
    ]
    if classifier.costs is None:
        return fitted, fitted
    return fitted, [
        draft.add_working(f"score: {title}", f"{score}+{page.cell(line, 3)}")
        for line, (title, score) in enumerate(zip(titles, fitted, strict=True), start=1)
    ]


def _add_classes(draft: Draft, classifier: Classifier) -> Constants:
    names, calibration = classifier.classes, classifier.calibration
    if calibration is None:
        return draft.add_constants("Classes", ["class"], [[name] for name in names])
    offsets = np.where(calibration.shares > 0, calibration.offsets, _NEVER).tolist()
    costs = [1.0] * len(names) if classifier.costs is None else classifier.costs.tolist()
    lines = list(zip(names, [float(calibration.slope)] * len(names), offsets, costs, strict=True))
    return draft.add_constants("Classes", ["class", "slope", "offset", "cost of a miss"], lines)


def _own_pairs(classifier: Classifier) -> list[list[tuple[int, bool]]]:
    """For each class: its pairs, each with whether it is the positive class there."""
    own: list[list[tuple[int, bool]]] = [[] for _ in classifier.classes]
    for pair, rule in enumerate(classifier.fitted_rules):
        own[rule.positive].append((pair, True))
        own[rule.negative].append((pair, False))
    return own


def _signed(score: str, positive: bool) -> str:
    return score if positive else f"-{score}"


def _add_worst(draft: Draft, classifier: Classifier, scores: list[str], label: str) -> list[str]:
    """`Ballot.worst_scores`."""
    cells = []
    for name, own in zip(classifier.classes, _own_pairs(classifier), strict=True):
        listed = ",".join(_signed(scores[pair], positive) for pair, positive in own)
        cells.append(draft.add_working(f"{label}: {name}", f"MIN({listed or 0})"))
    return cells


def _add_votes(draft: Draft, classifier: Classifier, scores: list[str]) -> list[str]:
    """`Ballot.ranks`."""
    classes, sums, ranks = list(zip(classifier.classes, _own_pairs(classifier), strict=True)), [], []
    for name, own in classes:
        counted = [_signed(scores[pair], side) for pair, side in own if classifier.ballot.has_plane[pair]]
        sums.append(draft.add_working(f"summed scores: {name}", f"SUM({','.join(counted) or 0})"))
    for (name, own), total in zip(classes, sums, strict=True):
        wins = "+".join(f"({scores[pair]}{'>=' if positive else '<'}0)" for pair, positive in own) or "-1"
        ranks.append(
            draft.add_working(f"votes, with ties broken: {name}", f"{wins}+{total}/(3*(ABS({total})+1))")
        )
    return ranks


def _add_logits(draft: Draft, classifier: Classifier, fitted: list[str], classes: Constants) -> list[str]:
    """`Calibration.logits`."""
    worst = _add_worst(draft, classifier, fitted, "worst score, as fitted")
    return [
        draft.add_working(f"log odds: {name}", f"{classes.cell(code, 1)}*{score}+{classes.cell(code, 2)}")
        for code, (name, score) in enumerate(zip(classifier.classes, worst, strict=True))
    ]


def _add_chance(draft: Draft, calibration: Calibration, logits: str, lean: str) -> str:
    """`Calibration.chances`, for the lean alone. No power is above 0, so none overflows."""
    second = draft.add_working("second greatest log odds", f"LARGE({logits},2)")
    others = draft.add_working(
        "odds of all but the likeliest class, over the second's",
        f"SUMPRODUCT(EXP(({logits}-{second})*({logits}<{second})))-1",
    )
    top = draft.add_working("greatest chance, before the cap", f"1/(1+{others}*EXP({second}-MAX({logits})))")
    cap = _add_cap(draft, calibration, top)
    capped = draft.add_working("greatest chance", f"MIN({top},MAX({cap},1/(1+{others})+1E-9))")
    share = f"EXP(INDEX({logits},{lean})-{second})/{others}"
    return draft.add_working(
        "chance of the lean", f"IF({lean}=MATCH(MAX({logits}),{logits},0),{capped},(1-{capped})*{share})"
    )


def _add_cap(draft: Draft, calibration: Calibration, top: str) -> str:
    """The cap runs straight from level to level, and is flat beyond the ends."""
    levels, caps = np.append(-1.0, calibration.levels), np.append(calibration.caps[0], calibration.caps)
    steps = np.diff(levels)
    slopes = np.append(np.divide(np.diff(caps), steps, out=np.zeros(len(steps)), where=steps > 0), 0)
    page = draft.add_constants(
        "Cap", ["from the chance", "cap", "slope"], np.column_stack([levels, caps, slopes]).tolist()
    )
    level, cap, slope = (f"LOOKUP({top},{page.down(0)},{page.down(column)})" for column in range(3))
    return draft.add_working("cap, from the record of held-out samples", f"{cap}+{slope}*({top}-{level})")
