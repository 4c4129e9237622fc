"""The form in which Penumbra saves a table. Tags in the header leave nothing to be guessed.

`Length [low]`, `Kind [class]`, `pH [value] [left out]`. A column without a tag is a crisp feature.
"""

import re
from collections.abc import Sequence

from engine.core.sources import Part
from engine.core.table import Problem, Role
from engine.files.reading.options import CATEGORY, Use

IN_USE = "in use [yes/no]"
PROBLEM_TAGS = {problem: f"[{problem.name.lower().replace('_', ' ')}] " for problem in Problem if problem}
# These two are notes, so that a program that does not know them passes over them.
ROW_REASON = "left out [because] [note]"
SIGMAS = " [sigmas] [note]"

_TEXT_TAGS = {
    Role.CLASS: "class",
    Role.ID: "id",
    Role.GROUP: "group",
    Role.SPECIMEN: "specimen",
    Role.IGNORED: "note",
}
_PART_TAGS = {Part.LOW: "low", Part.VALUE: "value", Part.HIGH: "high"}
_ROLE_TAGS = {Role.FEATURE: "", Role.DEGREE: " [degree]", Role.IGNORED: " [left out]"}


def text_heading(name: str, role: Role) -> str:
    return f"{name} [{_TEXT_TAGS[role]}]"


def number_heading(name: str, role: Role, part: Part, crisp: bool) -> str:
    if crisp and role is Role.FEATURE and not name.endswith("]"):
        return name
    return f"{name} [{_PART_TAGS[part]}]{_ROLE_TAGS[role]}"


def category_heading(name: str, role: Role) -> str:
    return f"{name} [{CATEGORY}]{_ROLE_TAGS[role]}"


def is_tagged(names: Sequence[str]) -> bool:
    return any(name.endswith(" [class]") for name in names)


def is_about_the_table(heading: str) -> bool:
    """Whether the column says something about other columns or rows, and is not one of the table's own."""
    return heading in (IN_USE, ROW_REASON) or heading.endswith(SIGMAS)


def read_heading(heading: str) -> Use:
    """The use of a column. Its `feature` is the name without tags, for text columns too."""
    if heading == IN_USE:
        return Use(Role.IGNORED)
    for role, tag in _TEXT_TAGS.items():
        if heading.endswith(f" [{tag}]"):
            return Use(role, None, heading.removesuffix(f" [{tag}]"))
    match = re.fullmatch(
        r"(.*) \[(low|value|high|category)\]( \[degree\]| \[left out\])?", heading, re.DOTALL
    )
    if not match:
        return Use.whole(heading, Role.FEATURE)
    role = next(role for role, tag in _ROLE_TAGS.items() if tag == (match[3] or ""))
    if match[2] == CATEGORY:
        return Use(role, Part.VALUE, match[1], category=True)
    return Use(role, Part(match[2]), match[1])
