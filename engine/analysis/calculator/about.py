"""The calculator's page of explanations, with what it leaves to the app."""

from textwrap import wrap

from engine import VERSION
from engine.analysis.sheets.boundary import costs_text, estimates_text
from engine.core.classifier import Classifier
from engine.core.dataset import counted
from engine.core.workbook import Cell, Look, Page, Styled

_LINE, _MOST_LINES = 110, 12
_TYPING = (
    "Type or paste raw values, in the units of the training table. Rows 2 and 3 show its range. Do not cut and "
    "paste the yellow cells, as the formulas would follow them.",
    "For a value under a detection limit, type half the limit. For several readings of one specimen, type "
    "their mean.",
    "A blank, text in place of a number, or a category that training never saw gives no result.",
)
_LEFT = (
    "The verdict. Penumbra leaves a sample undecided if its chance is too low, if its error bars reach across "
    "a boundary, or if it is unlike any class. Here every sample leans to some class, even one that belongs to "
    "none, and its chance may still be high.",
    "Error bars. The chance is that of values measured as well as the training samples. Penumbra allows for "
    "wider error bars, and says which measurement to repeat.",
)


def about_page(classifier: Classifier) -> Page:
    features, classes = counted(len(classifier.features), "feature"), len(classifier.classes)
    left = [*_LEFT, f"Best estimates. {estimates_text(classifier)}"]
    if classifier.decision.screening:
        left.append("Screening. No sample is flagged here.")
    parts = {
        "Calculator": [
            f"Written by Penumbra {VERSION}. It sorts samples into the {classes} classes of “{classifier.class_column}”, by {features}."
        ],
        "What to type": _TYPING,
        "What it gives": _answers(classifier),
        "What it leaves to Penumbra": left,
        "How it works": [
            *classifier.recipe.descriptions(),
            "The sheet Working has a column for each row of Samples, with the score of every pair of classes. "
            "The sheets after it hold the preparation and the model's numbers. All are locked against slips, "
            "without a password.",
        ],
    }
    lines: list[list[Cell]] = []
    for title, paragraphs in parts.items():
        lines.append([Styled(title, Look.TITLE)])
        # Broken here, since not every spreadsheet makes a row tall enough for wrapped text.
        for text in paragraphs:
            lines.extend(
                [line] for line in wrap(text, _LINE, subsequent_indent="    ", max_lines=_MOST_LINES)
            )
        lines.append([])
    return Page("About", lines, widths=(120,))


def _answers(classifier: Classifier) -> list[str]:
    lean = "the class that wins most pairs. Summed scores break a tie."
    if classifier.costs is not None:
        lean = f"the class with the greatest cost × chance. {costs_text(classifier)}"
    score = "the lean's lowest score against any other class. Near or below 0, it is a close call."
    if len(classifier.rules) == 1:
        rule, names = classifier.rules[0], classifier.classes
        score = f"positive for “{names[rule.positive]}”, and negative for “{names[rule.negative]}”."
    if classifier.calibration is None:
        chance = "empty, because this model was trained without chances."
    elif classifier.calibration.is_informative:
        chance = "that the lean is right, by the record of held-out training samples."
    else:
        chance = "only the class's share. This model did no better than guessing, and Penumbra decides nothing with it."
    return [
        f"Leans to: {lean}",
        f"Chance: {chance}",
        f"Score: {score}",
        "Outside training range: a value that training never saw. Its cell turns red. Trust the result less.",
    ]
