"""Settings declared as data. The form, `--set`, project files and tests all read these."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.core.errors import InputError

Settings = Mapping[str, Any]
AUTO = "auto"


@dataclass(frozen=True)
class Parameter:
    """One of `choices` (value → label), or else a number from `low` to `high`.

    A number whose default is `AUTO` also takes that word. `applies` says whether the parameter
    matters under the other settings. One that does not `retrain` takes effect on a finished fit.
    One that is `for_spectra` matters only where the features are a spectrum, as do `spectral_choices`.
    A `tick` is the
    caption of a tick box that stands in for the choices, and the value that ticking it sets.
    """

    name: str
    label: str
    help: str
    default: float | str
    choices: Mapping[str, str] | None = None
    low: float = 0.0
    high: float = 1.0
    whole: bool = False
    odd: bool = False
    advanced: bool = False
    presets: Mapping[str, float] | None = None
    retrain: bool = True
    for_spectra: bool = False
    spectral_choices: frozenset[str] = frozenset()
    tick: tuple[str, str] | None = None
    applies: Callable[[Settings], bool] = lambda _: True

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = "an odd number" if self.odd else "a whole number" if self.whole else "a number"
        return f"{kind} from {self.low:.10g} to {self.high:.10g}" + (
            ", or auto" if self.default == AUTO else ""
        )

    def accepts(self, given: object) -> bool:
        try:
            self.parse(given)
        except InputError:
            return False
        return True

    def parse(self, given: object) -> float | str:
        """The checked value, from a number or from what the user typed."""
        word = str(given).strip().lower()
        if word in (self.choices or ()) or word == self.default == AUTO:
            return word
        try:
            number = math.nan if self.choices else float(word)
        except ValueError:
            number = math.nan
        in_step = number % 2 == 1 if self.odd else number % 1 == 0 or not self.whole
        if not (self.low <= number <= self.high and in_step):
            raise InputError(f"{self.name} must be {self.allowed}, not “{given}”.")
        return int(number) if self.whole else number


def complete(parameters: Sequence[Parameter], given: Settings) -> dict[str, Any]:
    """Check the given settings and fill in the defaults."""
    known = {parameter.name: parameter for parameter in parameters}
    for name in given:
        if name not in known:
            raise InputError(f"This model has no setting “{name}”. It has: {', '.join(known)}.")
    return {name: spec.parse(given[name]) if name in given else spec.default for name, spec in known.items()}
