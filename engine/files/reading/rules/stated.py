"""Uses that need no guess, because the user or the file has stated them."""

from dataclasses import replace

from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading.draft import Draft
from engine.files.reading.names import find_column, folded
from engine.files.reading.options import SINGLE_ROLES, Use
from engine.files.reading.tagged import read_heading


def chosen_by_user(draft: Draft) -> None:
    options, columns = draft.options, draft.grid.columns
    given = dict(options.uses)
    if options.class_column is not None:
        given[options.class_column] = Use(Role.CLASS)
    for wanted, use in given.items():
        name = find_column(columns, wanted)
        if use.feature == wanted:  # the user may have called it by its number, or in other letter case
            use = replace(use, feature=read_heading(name).feature if draft.grid.tagged else name)
        draft.given[name] = _fitted(draft, name, use)
        draft.assign(name, draft.given[name])


def _fitted(draft: Draft, name: str, use: Use) -> Use:
    """Text that is made a feature is a category. Numbers that are left out stay numbers."""
    column = draft.profiles[name]
    if draft.grid.tagged and use.part is None:
        return replace(use, feature=read_heading(name).feature)
    if use.role is Role.IGNORED and column.is_numeric and not column.is_whole:
        return replace(use, part=Part.VALUE, feature=name)
    names_things = column.is_text or name in draft.grid.categories
    if use.role is Role.FEATURE and use.part is Part.VALUE and names_things:
        return replace(use, category=True)
    return use


def tagged(draft: Draft) -> None:
    if not draft.grid.tagged:
        return
    taken = {use.role for use in draft.given.values()}.intersection(SINGLE_ROLES)
    for column in draft.free():
        use = read_heading(column.name)
        draft.assign(column.name, replace(use, role=Role.IGNORED) if use.role in taken else use)


def declared_by_file(draft: Draft) -> None:
    """A model's own class column counts as declared, when new samples have it."""
    grid, declared = draft.grid, draft.grid.declared
    if draft.expected:
        wanted = folded(draft.expected.class_column)
        declared = next((name for name in grid.columns if folded(name) == wanted), None)
    if declared and declared not in draft.uses and not draft.holder(Role.CLASS):
        draft.assign(declared, Use(Role.CLASS))
    for column in draft.free():
        if column.name in grid.left_out:
            draft.leave_out(column, grid.left_out[column.name])
        elif column.name in grid.categories and column.is_numeric:
            draft.leave_out(column, "it is a category")
