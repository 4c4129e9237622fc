"""What a rule does when the evidence is not conclusive: it says what it did, or it asks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.core.errors import InputError
from engine.files.reading.options import ReadOptions, Use

_MOST_NAMES = 8


@dataclass(frozen=True)
class Choice:
    """One way to read the file, and the `options` that bring it about."""

    label: str
    options: ReadOptions

    @classmethod
    def of_uses(cls, label: str, uses: dict[str, Use]) -> "Choice":
        return cls(label, ReadOptions(uses=uses))


@dataclass(frozen=True)
class Note:
    """Something that the `rule` did on good evidence. Each of the `alternatives` undoes it."""

    rule: str
    text: str
    alternatives: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class Question:
    """An open point about `columns`. Until it is answered, the file is read by the first and likeliest choice."""

    rule: str
    text: str
    choices: tuple[Choice, ...]
    columns: tuple[str, ...] = ()


class QuestionError(InputError):
    """The work cannot go on until the `questions` are answered. Its text is the first of them."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(questions[0].text)
        self.questions = tuple(questions)


def quoted(names: Iterable[str]) -> str:
    """A list for a sentence: “a”, “b” and “c”. A long one is cut short."""
    shown = [f"“{name}”" for name in names]
    if len(shown) > _MOST_NAMES:
        shown[_MOST_NAMES - 1 :] = [f"{len(shown) - _MOST_NAMES + 1:,} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
