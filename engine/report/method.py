"""The model: its recipe, its settings, what it rests on, and its boundaries."""

from dataclasses import replace
from textwrap import shorten

from engine.analysis.compromise import best_compromise
from engine.analysis.importance.ranking import ranked_sheet
from engine.analysis.intervals import Estimate
from engine.analysis.sheets import boundary, summaries
from engine.core.choice import Choice
from engine.core.classifier import Classifier
from engine.core.columns import sheet_of
from engine.core.dataset import counted
from engine.core.report import Block, Paragraph, Tone, listings, paragraphs
from engine.report.subject import Subject, Topic

_MOST_RANKED = 10
_MOST_CANDIDATES = 8
_MOST_WEIGHTS = 800
_LONGEST_STEP = 3000
_WHOLE = "Export → Hyperplane, or hyperplane.csv from the command under “How to reproduce this”, has every number in full."


def importance(subject: Subject) -> list[Block]:
    features = subject.result.dataset.features
    if len(features) < 2:
        return []
    sheet = replace(ranked_sheet(features, subject.importance), title="")
    return [
        *subject.pictures_of(Topic.IMPORTANCE),
        Paragraph(
            "Importance is how far a feature moves the scores, whatever its unit. The strongest has 1. "
            "Features that rise and fall together do not hide each other. It shows what the model uses, not a cause."
        ),
        *listings(sheet, _MOST_RANKED, "The Importance tab has them all."),
    ]


def recipe(subject: Subject) -> list[Block]:
    result = subject.result
    return [
        *paragraphs(*(f"{place}. {text}" for place, text in enumerate(_steps(result.fitted), start=1))),
        *(() if result.choice is None else _choice(result.choice)),
        *listings(summaries.settings_sheet(result)),
        *subject.pictures_of(Topic.METHOD),
    ]


def _steps(classifier: Classifier) -> list[str]:
    """In the order in which a sample goes through them."""
    recipe, steps = classifier.recipe, []
    described = [shorten(text, _LONGEST_STEP, placeholder=f" … {_WHOLE}") for text in recipe.descriptions()]
    before_estimates = len(recipe.cell_steps)
    if classifier.scatter is not None:
        steps.append("A specimen's readings are averaged, and their scatter gives its error bars.")
    estimates = (
        f"The training samples' correlations give a best estimate for {boundary.estimated_cells(classifier)}."
    )
    steps += [*described[:before_estimates], estimates, *described[before_estimates:]]
    if classifier.settings.get("scale") != "none":
        steps.append("The values are standardised by their mean and standard deviation in training.")
    kind = "straight" if classifier.is_linear else "curved"
    steps.append(f"A {kind} boundary for each pair of classes gives a score: see the appendix.")
    if classifier.calibration is not None:
        steps.append("Scores become chances by the record of held-out training samples.")
    return steps


def _choice(choice: Choice) -> list[Block]:
    said = ["Automatic keeps a simpler candidate unless another is clearly better.", choice.summary]
    if choice.stopped:
        said.append("Its search was stopped early.")
    if choice.accuracy is not None:
        said.append(f"With the choosing allowed for, the accuracy is {Estimate(*choice.accuracy).text()}.")
    lines = [
        (place + 1, each.title, each.loss, f"{each.errors:.1%}", place == choice.winner)
        for place, each in enumerate(choice.candidates)
        if place < _MOST_CANDIDATES or place == choice.winner
    ]
    headings = ("rank", "candidate", "log loss", "wrong", "chosen")
    return [Paragraph(" ".join(said)), *listings(sheet_of("The best candidates", headings, lines))]


def front(subject: Subject) -> list[Block]:
    project = subject.project
    if project.front is None:
        return []
    best, reason = best_compromise(project.shortlist, project.reversed_rule)
    text = (
        f"For {subject.result.pair_name(project.front.pair)}: {counted(len(project.front.points), 'solution')}, "
        f"within {project.front.gap:.2%} of the optimum at every weight."
    )
    shortlist = summaries.shortlist_sheet(project.shortlist, best)
    return [*paragraphs(text, reason), *subject.pictures_of(Topic.FRONT), *listings(shortlist)]


def boundaries(subject: Subject) -> list[Block]:
    classifier = subject.result.fitted
    if not classifier.is_linear:
        curve = next(place for place in range(len(classifier.rules)) if classifier.plane(place) is None)
        return [Paragraph(boundary.equation(classifier, curve, typeset=True), Tone.CODE), Paragraph(_WHOLE)]
    terms, pairs = len(classifier.recipe.terms), len(classifier.rules)
    shown = min(pairs, _MOST_WEIGHTS // terms)
    said = [
        "Weights are in your units, and rounded. The method defines their terms.",
        boundary.costs_text(classifier),
    ]
    if shown < pairs:
        said.append(
            f"With {counted(terms, 'term')} each, there is room for {shown:,} of {counted(pairs, 'equation')}."
        )
    blocks = paragraphs(" ".join([*filter(None, said), _WHOLE]))
    for pair, rule in enumerate(classifier.rules[:shown]):
        positive, negative = classifier.classes[rule.positive], classifier.classes[rule.negative]
        equation = boundary.equation(classifier, pair, typeset=True)
        blocks.append(
            Paragraph(f"Positive for “{positive}”, negative for “{negative}”:\n{equation}", Tone.CODE)
        )
    return blocks
