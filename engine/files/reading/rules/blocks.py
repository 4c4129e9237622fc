"""Names and classes that are written once, on the first row of a block, as merged cells are saved."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile
from engine.files.reading.options import ReadOptions
from engine.files.reading.outcomes import Choice, quoted

_FILL = Choice("Fill them down", ReadOptions(fill_down=True))
_LEAVE = Choice("Leave the blanks", ReadOptions(fill_down=False))
_KEY_WORDS = (
    vocabulary.LIKELY_CLASS - {"y", "result", "status"}
    | vocabulary.ID
    | vocabulary.SUBJECT
    | vocabulary.BATCH
)


def written_once(draft: Draft) -> None:
    """Blanks may also be samples of unknown class. They are not where every name stands alone, just once."""
    if draft.options.fill_down is False or draft.grid.declared or len(draft.grid) < 4:
        return
    if draft.expected and not draft.expected.file.specimen_column and draft.expected.file.layout != "long":
        return
    columns = list(draft.profiles.values())
    found = [each for each in columns if _may_name_blocks(each, each in columns[:3]) and _heads_blocks(each)]
    if not found:
        return
    names = quoted(each.name for each in found)
    if draft.options.fill_down or any(map(_is_beyond_doubt, found)):
        draft.say(f"{names}: written only on the first row of each block, and filled down.", _LEAVE)
    else:
        draft.ask(f"{names}: do the blank cells repeat the one above them?", (_FILL, _LEAVE))
    filled = {each.name: _filled_down(draft.grid.columns[each.name]) for each in found}
    draft.reshape(replace(draft.grid, columns=draft.grid.columns | filled), draft.summaries)


def _may_name_blocks(column: Profile, is_leading: bool) -> bool:
    if column.said & (vocabulary.REMARK | {"flag", "flags", "qualifier"}):
        return False
    if column.is_text:
        return is_leading or column.texts[-1].as_py() == "" or bool(column.said & _KEY_WORDS)
    return bool(column.said & _KEY_WORDS) and column.is_whole


def _starts(column: Profile) -> np.ndarray:
    return np.flatnonzero(pc.not_equal(column.texts, ""))


def _heads_blocks(column: Profile) -> bool:
    """The first cell is filled, and most filled cells have a blank under them."""
    starts = _starts(column)
    if len(starts) < 2 or starts[0] != 0:
        return False
    lengths = np.diff(starts, append=len(column))
    # A long run of blanks after a few labelled rows is a set of new samples.
    return bool(np.mean(lengths > 1) >= 0.7 and lengths[-1] <= 10 * lengths[:-1].max())


def _is_beyond_doubt(column: Profile) -> bool:
    starts = _starts(column)
    all_differ = len(column.texts.take(starts).unique()) == len(starts)
    return all_differ and (len(starts) > 2 or len(column) >= 6)


def _filled_down(texts: pa.Array) -> pa.Array:
    return pc.fill_null_forward(pc.if_else(pc.equal(texts, ""), None, texts)).fill_null("")
