"""Progress and cancel, as long computations see them."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.errors import CancelledError


def _ignore(*_: object) -> None:
    return None


@dataclass(frozen=True)
class Monitor:
    """Call `check` or `report` at least every 50 ms. Both raise `CancelledError` after Stop."""

    cancelled: Callable[[], bool] = lambda: False
    on_progress: Callable[[float, str], None] = _ignore
    on_frame: Callable[[object], None] = _ignore
    start: float = 0.0
    width: float = 1.0

    def check(self) -> None:
        if self.cancelled():
            raise CancelledError

    def report(self, fraction: float, text: str = "") -> None:
        """Say how much of this monitor's share is done, from 0 to 1."""
        self.check()
        self.on_progress(self.start + self.width * min(max(fraction, 0.0), 1.0), text)

    def show(self, frame: object) -> None:
        """Offer an immutable partial result for live drawing. Only the newest is kept."""
        self.on_frame(frame)

    def part(self, begin: float, end: float) -> "Monitor":
        """A monitor for the step that fills `begin` to `end` of this one."""
        if self.on_progress is _ignore:
            return self
        start, width = self.start + self.width * begin, self.width * (end - begin)
        return Monitor(self.cancelled, self.on_progress, self.on_frame, start, width)

    def share(self, step: int, steps: int) -> "Monitor":
        """A monitor for one of some equal steps, counted from 0."""
        return self.part(step / steps, (step + 1) / steps)

    def quiet(self) -> "Monitor":
        """A monitor that can be cancelled but shows nothing, for inner or parallel steps."""
        return Monitor(self.cancelled)


SILENT = Monitor()
