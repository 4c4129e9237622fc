"""The reader's open questions, and what it did on good evidence, each with its choices as buttons."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from engine.files.reading.options import ReadOptions
from engine.files.reading.outcomes import Choice, Note, Question
from gui.widgets.controls import boxed, button, choice, column, described, label, row, scrolling

Choose = Callable[[ReadOptions], object]

_MOST_QUESTIONS = 2
_MOST_BUTTONS = 3
_LONGEST_LABEL = 40


def _button(option: Choice, choose: Choose, kind: str = "") -> QWidget:
    text = option.label if len(option.label) <= _LONGEST_LABEL else option.label[: _LONGEST_LABEL - 1] + "…"
    return button(text, option.label, partial(choose, option.options), kind)


def _clear(layout: QVBoxLayout) -> None:
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()


class Questions(QWidget):
    """The first few. The likeliest answer comes first, and the preview shows the table that it gives."""

    def __init__(self, choose: Choose) -> None:
        super().__init__()
        self.setAccessibleName("Questions")
        self._choose, self._lines = choose, column()
        self.setLayout(self._lines)
        self.hide()

    def show_questions(self, questions: Sequence[Question]) -> None:
        _clear(self._lines)
        for question in questions[:_MOST_QUESTIONS]:
            self._lines.addWidget(self._line(question))
        if later := len(questions[_MOST_QUESTIONS:]):
            self._lines.addWidget(label(f"{later} more to come.", "quiet"))
        self.setVisible(bool(questions))

    def _line(self, question: Question) -> QFrame:
        likeliest, *others = question.choices
        answers = [_button(likeliest, self._choose, "primary")]
        if len(others) < _MOST_BUTTONS:
            answers += [_button(each, self._choose) for each in others]
        else:
            titles = {None: "Another…"} | {place: each.label for place, each in enumerate(others)}
            answers.append(
                choice("Other answers", question.text, titles, partial(self._pick, others), width=16)
            )
        frame = described(QFrame(), "Question", question.text)
        frame.setProperty("kind", "warning")
        frame.setLayout(column(label(question.text, wrap=True), row(*answers, None), margin=8))
        return frame

    def _pick(self, others: list[Choice], place: int | None) -> None:
        if place is not None:
            self._choose(others[place].options)


class Notes(QWidget):
    def __init__(self, choose: Choose) -> None:
        super().__init__()
        self._choose, self._lines = choose, column()
        self._lines.setSpacing(2)
        area = described(scrolling(column(self._lines, None)), "How the file was read")
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setLayout(column(label("How it was read", "quiet"), area, grow=area))

    def show_notes(self, notes: Sequence[Note]) -> None:
        _clear(self._lines)
        for note in notes:
            text = label(note.text[:400], wrap=True)
            undo = [_button(each, self._choose, "flat") for each in note.alternatives[:2]]
            self._lines.addWidget(boxed(row(text, *undo, grow=text)))
        self.setVisible(bool(notes))
