"""The preparation steps, in the order in which they run. A new step is one file and one entry here."""

from engine.core.parameters import Parameter
from engine.core.recipe import CellStep, Step, StoredStep
from engine.preparation import categories, compositions, correlations, outliers, skew, spectra, spread
from engine.preparation.spec import Preparation

CELL_STEPS: list[Preparation[CellStep]] = [
    categories.CATEGORIES,
    skew.SKEW,
    outliers.OUTLIERS,
    spread.SPREAD,
]
ROW_STEPS: list[Preparation[Step]] = [
    compositions.LOG_RATIOS,
    spectra.SPECTRUM,
    correlations.DECORRELATION,
]


def step_parameters() -> tuple[Parameter, ...]:
    """Several steps may answer to one parameter."""
    listed = (parameter for each in (*CELL_STEPS, *ROW_STEPS) for parameter in each.parameters)
    return tuple({parameter.name: parameter for parameter in listed}.values())


def restore_step(stored: StoredStep) -> Step:
    """Raises `ValueError` or `KeyError` if the step is unknown or damaged."""
    for preparation in (*CELL_STEPS, *ROW_STEPS):
        if preparation.kind == stored.kind:
            return preparation.restore(stored)
    raise ValueError(f"there is no preparation step “{stored.kind}”")
