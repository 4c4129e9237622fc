"""The open project, and what the panels share about it. Panels meet here and nowhere else."""

from collections.abc import Callable
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.core.arrays import Ints
from engine.core.audit import Action, Change, LogEntry
from engine.core.choice import Choice
from engine.core.classifier import Classifier
from engine.core.columns import Sheet
from engine.core.edits import new_table
from engine.core.errors import InputError
from engine.core.evaluation import Tuning
from engine.core.front import Front
from engine.core.parameters import Settings
from engine.core.project import Basis, Project
from engine.core.results import Result
from engine.core.search import Search
from engine.core.table import Table
from engine.editing.arranging import Arrangement
from engine.editing.changes import changes_between, renamed_classes
from engine.models.pairs import by_positivity
from engine.models.registry import MODELS, changed_settings
from engine.models.spec import Model
from engine.models.training import restate
from gui.state.history import History
from gui.state.messages import Message, message_of
from gui.state.runner import Runner

EVERYTHING = "everything"
_STORED = frozenset(each.name for each in fields(Project))
_APPROVED = ("table", "result", "costs")


def difference(then: Basis | None, now: Basis | None) -> str | None:
    """Why a model trained on one would not be the model trained on the other."""
    if then is None or now is None:
        return None
    if then.table is not now.table or then.missing != now.missing:
        return "The data has changed"
    if then.request.model != now.request.model:
        return "Another model is chosen"
    return "The settings have changed" if changed_settings(then.request, now.request) else None


def _entry(
    action: Action, label: str, changes: tuple[Change, ...] = (), target: int | None = None
) -> LogEntry:
    return LogEntry(action, label, datetime.now().astimezone().isoformat(timespec="seconds"), changes, target)


class Document(QObject):
    """`changed` carries the names of the project's fields, and of the attributes below, that changed.

    What is not in `project` is not saved: a `preview` of a point of the front, the newest frames of
    running jobs, an `opened_model`, and settings that are typed but `invalid`.
    """

    changed = Signal(frozenset)
    tab_wanted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self.runner.failed.connect(self.report)
        self.is_open = False
        plumbing = set(vars(self))
        self.message: Message | None = None
        self._reset(Project(new_table()), None)
        self._changeable = _STORED | (vars(self).keys() - plumbing - {"project"})

    def _reset(self, project: Project, path: Path | None) -> None:
        self.project, self.path, self.modified, self.is_example = project, path, False, False
        self.history = History(project.table)
        self.pair, self.selection = project.front.pair if project.front else 0, np.arange(0)
        self.preview: Result | None = None
        self.live_search: Search | None = None
        self.live_data: Result | None = None
        self.live_choice: tuple[Choice, Basis] | None = None
        self.live_front: Front | None = None
        self.live_tuning: Tuning | None = None
        self.opened_model: tuple[str, Classifier] | None = None
        self.predictions: Sheet | None = None
        self.invalid: dict[str, str] = {}
        self.protected: frozenset[Path] = frozenset([path] if path else [])

    def open(
        self, project: Project, path: Path | None = None, modified: bool = False, is_example: bool = False
    ) -> None:
        self.runner.stop(everything=True)
        self._reset(project, path)
        self.is_open, self.modified, self.is_example = True, modified, is_example
        self.message = self.message if self.offers_recovery else None
        self.changed.emit(frozenset({EVERYTHING}))

    @property
    def table(self) -> Table:
        return self.project.table

    @property
    def offers_recovery(self) -> bool:
        """That offer outlasts the opening of a file, which is how many will start after a crash."""
        return self.message is not None and self.message.code == "recovery"

    @property
    def title(self) -> str:
        return self.path.stem if self.path else self.project.title

    @property
    def model(self) -> Model:
        return MODELS[self.project.model]

    @property
    def settings(self) -> dict[str, Any]:
        return self.model.complete(self.project.basis.request.settings)

    @property
    def shown(self) -> tuple[Result, int] | None:
        """The result and pair that plots, tables and exports are about."""
        if self.preview is not None:
            return self.preview, 0
        return None if self.project.result is None else (self.project.result, self.pair)

    @property
    def classifier(self) -> Classifier | None:
        """What classifies new samples: a saved model if one is open, or else the trained one."""
        result = self.project.result
        return self.opened_model[1] if self.opened_model else result.classifier if result else None

    @property
    def positive(self) -> str | None:
        """The user's choice, or else the default for the table as it is."""
        table = self.table
        order = by_positivity(table.classes, table.counts, self.project.basis.request.positive)
        return next((table.classes[code] for code in order if table.counts[code]), None)

    @property
    def selected_rows(self) -> Ints:
        return np.flatnonzero(np.isin(self.table.keys, self.selection))

    def outdated(self, basis: Basis | None) -> str | None:
        """What has changed since something was computed from this basis."""
        return difference(basis, self.project.basis)

    def change(self, computed: bool = False, **changes: Any) -> None:
        """Set fields of the project and attributes of the document, with one signal for them all.

        What is `computed` from an untouched example is not worth a prompt to save.
        """
        if unknown := changes.keys() - self._changeable:
            raise TypeError(f"The document has nothing called {', '.join(sorted(unknown))}.")
        changes = self._approval_withdrawn(changes) | changes
        stored = {name: value for name, value in changes.items() if name in _STORED}
        if stored:
            self.project = replace(self.project, **stored)
            self.modified |= not (computed and self.is_example)
        for name in changes.keys() - stored.keys():
            setattr(self, name, changes[name])
        self.changed.emit(frozenset(changes))

    def _approval_withdrawn(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A signature must never stand under a result that its owner has not seen."""
        signed = self.project.sign_off
        if (signed.approved_by or signed.approved_on) and not changes.keys().isdisjoint(_APPROVED):
            return {"sign_off": replace(signed, approved_by="", approved_on="")}
        return {}

    def protect(self, path: Path) -> None:
        """Keep exports from replacing a file that this document was read from."""
        self.protected |= {path.absolute()}

    def say(self, message: Message | None) -> None:
        self.change(message=message)

    def report(self, error: BaseException) -> None:
        self.say(message_of(error))

    def select(self, keys: Ints) -> None:
        if not np.array_equal(keys, self.selection):
            self.change(selection=keys)

    def edit(
        self, label: str, edit: Callable[[Table], Table], arrangement: Arrangement | None = None
    ) -> bool:
        """One undoable step. An edit that is refused changes nothing, and says why."""
        try:
            table = edit(self.table)
        except InputError as error:
            self.report(error)
            return False
        if self.message and self.message.code in ("problem", "bad_input", "bad_cells"):
            self.say(None)
        arrangement = arrangement or self.history.now.arrangement
        if table is self.table:
            self.arrange(label, arrangement)
            return True
        entry = _entry(Action.EDIT, label, changes_between(self.table, table))
        self.history.push(label, table, arrangement, logged=len(self.project.log))
        self._follow_history(entry)
        return True

    def arrange(self, label: str, arrangement: Arrangement, merge: bool = False) -> None:
        self.history.push(label, self.table, arrangement, merge)
        self.change(history=self.history)

    def undo(self) -> None:
        undone = self.history.now
        self.history.move(-1)
        self._follow_history(_entry(Action.UNDO, undone.label, target=undone.logged))

    def redo(self) -> None:
        self.history.move(1)
        redone = self.history.now
        self._follow_history(_entry(Action.REDO, redone.label, target=redone.logged))

    def _follow_history(self, entry: LogEntry) -> None:
        """Take the history's table, and log why. A renamed class stays positive, and keeps its cost."""
        project, table = self.project, self.history.now.table
        if table is project.table:
            self.change(history=self.history)
            return
        renamed = renamed_classes(project.table, table)
        costs = {
            renamed.get(name, name): cost
            for name, cost in project.costs.items()
            if name not in renamed.values()
        }
        self.change(
            history=self.history,
            table=table,
            log=(*project.log, entry),
            positive=project.positive and renamed.get(project.positive, project.positive),
            costs=costs,
        )

    def set_settings(self, changes: Settings, model: str | None = None) -> None:
        """Change a model's settings. Those that need no training apply to its results at once."""
        project = self.project
        name = model or project.model
        given = {**project.settings.get(name, {}), **changes}
        restated = {
            field: restate(result, given)
            for field, result in (("result", project.result), ("preview", self.preview))
            if result
            and result.request.model == name
            and not all(MODELS[name].parameter(each).retrain for each in changes)
        }
        self.change(False, settings={**project.settings, name: given}, **restated)
