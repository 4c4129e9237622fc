"""The reading of a file while the rules work on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from engine.core.arrays import Bools, Floats
from engine.core.monitor import Monitor
from engine.core.sources import ERROR_PARTS, FeatureSource, Part
from engine.core.table import Role
from engine.core.threads import spread
from engine.files.reading.evidence import Profile, Profiles
from engine.files.reading.grid import Grid
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.outcomes import Choice, Note, Question


@dataclass(frozen=True)
class Expected:
    """What a trained model looks for in new samples."""

    sources: Mapping[str, FeatureSource]
    class_column: str

    def columns_of(self, feature: str) -> Mapping[Part, str]:
        return self.sources[feature].columns or {Part.VALUE: feature}

    @property
    def columns(self) -> list[str]:
        return [column for feature in self.sources for column in self.columns_of(feature).values()]

    @property
    def error_columns(self) -> list[str]:
        parts = (each for source in self.sources.values() for each in source.columns.items())
        return [column for part, column in parts if part in ERROR_PARTS]

    @property
    def file(self) -> FeatureSource:
        """A source that tells how the training file was laid out."""
        return next((source for source in self.sources.values() if source.columns), FeatureSource())


@dataclass(eq=False)
class Draft:
    """Rules change this in turn. The first ones reshape `grid`, and the rest give its columns their `uses`.

    `given` are the uses that the user chose. `summaries` are rows of totals (n,), `units` come from
    a row under the header, and `wild` holds, by column, the values to be marked. `stems` names the column
    that was added to hold the sample names without their suffixes.
    """

    grid: Grid
    monitor: Monitor
    expected: Expected | None = None
    uses: dict[str, Use] = field(default_factory=dict)
    given: dict[str, Use] = field(default_factory=dict)
    summaries: Bools | None = None
    units: dict[str, str] = field(default_factory=dict)
    wild: dict[str, Floats] = field(default_factory=dict)
    stems: str | None = None
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    rule: str = ""
    caught: set[str] = field(default_factory=set)
    _profiles: dict[str, Profile] = field(default_factory=dict)

    @property
    def options(self) -> ReadOptions:
        return self.grid.options

    @property
    def used(self) -> Bools:
        """The rows (n,) that are samples in use."""
        used = np.ones(len(self.grid), dtype=bool)
        for aside in (self.grid.hidden, self.summaries):
            if aside is not None:
                used &= ~aside
        return used

    @property
    def profiles(self) -> Profiles:
        """Of the rows in use, so that a row of totals is no evidence."""
        if not self._profiles:
            used = self.used
            columns = self.grid.columns
            if used.any() and not used.all():
                columns = {name: texts.filter(used) for name, texts in columns.items()}
            self._profiles = self.profiles_of(columns)
        return self._profiles

    def profiles_of(self, columns: Mapping[str, pa.Array]) -> dict[str, Profile]:
        names = list(columns)

        def profile(place: int) -> Profile:
            self.monitor.report(place / len(names), "Reading the numbers")
            name = names[place]
            return Profile(name, columns[name], self.options, self.units.get(name, ""))

        return dict(zip(names, spread(profile, range(len(names)), len(self.grid) > 1000), strict=True))

    def reshape(self, grid: Grid, summaries: Bools | None = None) -> None:
        self.grid, self.summaries, self._profiles = grid, summaries, {}
        self.caught.add(self.rule)

    def drop_rows(self, rows: Bools) -> None:
        """For rows (n,) that describe the columns, and are not samples."""
        grid = self.grid
        columns = {name: texts.filter(~rows) for name, texts in grid.columns.items()}
        self.reshape(
            replace(grid, columns=columns, hidden=None if grid.hidden is None else grid.hidden[~rows])
        )

    def free(self) -> list[Profile]:
        """The columns that no rule has dealt with yet."""
        return [profile for name, profile in self.profiles.items() if name not in self.uses]

    def unclaimed(self) -> list[Profile]:
        """The free columns, less those that an error or a flag already belongs to."""
        claimed = {use.feature for use in self.uses.values() if use.role is Role.FEATURE}
        return [profile for profile in self.free() if profile.name not in claimed]

    def holder(self, role: Role) -> Profile | None:
        return next((self.profiles[name] for name, use in self.uses.items() if use.role is role), None)

    def measurements(self) -> list[Profile]:
        """The columns that are the values of features, or still may be."""
        plain = Use(Role.FEATURE, Part.VALUE)
        uses = ((profile, self.uses.get(name, plain)) for name, profile in self.profiles.items())
        return [
            profile
            for profile, use in uses
            if profile.is_numeric
            and use.role is Role.FEATURE
            and use.part in (Part.VALUE, Part.LOW, Part.READING)
        ]

    def assign(self, name: str, use: Use) -> None:
        self.uses[name] = use
        self.caught.add(self.rule)

    def leave_out(self, column: Profile, reason: str) -> None:
        """The `reason` follows “as”. A column of measurements stays numbers, so that one click brings it back."""
        if column.is_numeric and not column.is_whole:
            self.assign(column.name, Use(Role.IGNORED, Part.VALUE, column.name, reason))
        else:
            self.assign(column.name, Use(Role.IGNORED, reason=reason))

    def say(self, text: str, *alternatives: Choice) -> None:
        self.notes.append(Note(self.rule, text, alternatives))
        self.caught.add(self.rule)

    def ask(self, text: str, choices: Iterable[Choice], columns: Iterable[str] = ()) -> None:
        """The rule itself goes on by the first choice."""
        self.questions.append(Question(self.rule, text, tuple(choices), tuple(columns)))
        self.caught.add(self.rule)


def each_as(role: Role, columns: Iterable[str]) -> dict[str, Use]:
    return {name: Use.whole(name, role) for name in columns}
