"""What a preparation step declares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.core.parameters import Parameter, Settings
from engine.core.recipe import Step, StoredStep, Terms
from engine.core.sources import FeatureSource
from engine.core.triangles import Triangles

S_co = TypeVar("S_co", bound=Step, covariant=True)


@dataclass(frozen=True, eq=False)
class Rows:
    """The training rows as they reach a step: `cells` (n, terms), without their classes.
    `features` and `sources` are the user's, which `terms.features` index."""

    cells: Triangles
    terms: Terms
    features: tuple[str, ...]
    sources: tuple[FeatureSource, ...]


@dataclass(frozen=True)
class Preparation(Generic[S_co]):
    """`fit` gives None where the settings or the rows do not call for the step. `restore` is the inverse of
    the step's `stored`, and raises `ValueError` or `KeyError` if it is damaged. Every model gets the `parameters`."""

    kind: str
    fit: Callable[[Rows, Settings], S_co | None]
    restore: Callable[[StoredStep], S_co]
    parameters: tuple[Parameter, ...] = ()
