"""What Automatic tried and chose."""

from dataclasses import dataclass

from engine.core.parameters import Settings


@dataclass(frozen=True, eq=False)
class Candidate:
    """A named model's `settings`, in words as `title`, with its held-out `loss` and share of `errors`."""

    title: str
    model: str
    settings: Settings
    loss: float
    errors: float


@dataclass(frozen=True, eq=False)
class Choice:
    """`candidates` run from the least loss up, and `winner` is the place of the one to train.

    A running search shows its choice so far through the monitor. `summary` says what won and by how
    much. `accuracy` is the held-out accuracy, under the class weights, and its 95% bounds, with
    the choosing allowed for. A search that was `stopped` did not try everything.
    """

    candidates: tuple[Candidate, ...]
    winner: int
    summary: str = ""
    accuracy: tuple[float, float, float] | None = None
    stopped: bool = False

    @property
    def chosen(self) -> Candidate:
        return self.candidates[self.winner]
