"""A workbook that classifies with a model's planes, by live formulas and without Penumbra."""

from engine.analysis.calculator.about import about_page
from engine.analysis.calculator.draft import Draft
from engine.analysis.calculator.samples import Inputs, samples_page
from engine.analysis.calculator.steps import add_steps
from engine.analysis.calculator.vote import add_vote
from engine.core.classifier import Classifier
from engine.core.errors import InputError
from engine.core.limits import require_within
from engine.core.monitor import SILENT, Monitor
from engine.core.workbook import Page

MOST_WEIGHTS = 2_000_000


def _weight_count(classifier: Classifier) -> int:
    return len(classifier.rules) * len(classifier.recipe.terms)


def has_calculator(classifier: Classifier) -> bool:
    return classifier.is_linear and _weight_count(classifier) <= MOST_WEIGHTS


def calculator(classifier: Classifier, monitor: Monitor = SILENT) -> list[Page]:
    """The pages, for `files.workbook_export`. Raises `InputError` unless the model `has_calculator`."""
    if not classifier.is_linear:
        raise InputError("Only a model with straight boundaries has a calculator.")
    require_within(_weight_count(classifier), MOST_WEIGHTS, "weights for a calculator")
    draft = Draft()
    inputs = Inputs(classifier, draft)
    terms = add_steps(draft, classifier.recipe, inputs)
    outcome = add_vote(draft, classifier, terms, monitor)
    return [samples_page(draft, inputs, outcome), about_page(classifier), *draft.pages(monitor)]
