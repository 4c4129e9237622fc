"""Whether spread as evidence would help the chosen model. It is offered, and never turned on."""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.calibration import HeldOut
from engine.core.dataset import Dataset
from engine.core.findings import Finding, Remedy
from engine.core.folds import families
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.models.automatic.named import named_request
from engine.models.automatic.ranking import losses_of
from engine.models.comparing import is_clear_gain
from engine.models.held_out import CrossFit, NoFoldsError
from engine.models.pairwise import Training
from engine.preparation.correlations import MOST_TERMS

_CLEAR = 1.5
_LEAST_GAIN = 0.005


def spread_findings(
    dataset: Dataset, family: Ints, settings: Settings, monitor: Monitor
) -> tuple[Finding, ...]:
    if settings["spread"] == "on" or dataset.cells.is_crisp:
        return ()
    if 2 * len(dataset.features) > MOST_TERMS:  # the spreads would be too many to decorrelate
        settings = {**settings, "decorrelate": "off"}
    without = Training(dataset, named_request(settings), monitor)
    spread = Training(dataset, named_request({**settings, "spread": "on"}), monitor)
    if spread.cells.shape == without.cells.shape:
        return ()
    if settings["kernel"] != "linear":  # more terms make every distance longer
        ratio = without.cells.mode.var(axis=0).sum() / spread.cells.mode.var(axis=0).sum()
        spread = spread.under({"gamma": settings["gamma"] * ratio})
    try:
        own = [CrossFit(each, family).scores(each.settings, monitor) for each in (without, spread)]
    except NoFoldsError:
        return ()
    before, after = map(_errors, own)
    if _helps(own):
        where = ", from one group to another too" if dataset.groups is not None else ""
        text = (
            f"The widths of the error bars tell the classes apart: learning from them takes the errors from "
            f"{before:.1%} to {after:.1%}{where}. That holds only for samples measured the same way."
        )
        return (Finding("spread_helps", text, (Remedy("Use spread as evidence", {"spread": "on"}),)),)
    if dataset.groups is None:
        return ()
    mixed_family = families(replace(dataset, groups=None), settings["seed"])
    mixed = [CrossFit(each, mixed_family).scores(each.settings, monitor) for each in (without, spread)]
    if not _helps(mixed):
        return ()
    text = (
        f"Learning from the widths of the error bars would take the errors from {_errors(mixed[0]):.1%} to "
        f"{_errors(mixed[1]):.1%} with the groups mixed. That does not carry over from one group to another, "
        f"where they go from {before:.1%} to {after:.1%}, so it is not offered."
    )
    return (Finding("spread_does_not_carry", text),)


def _errors(held: HeldOut) -> float:
    return float(np.average(held.lean != held.labels, weights=held.weights))


def _helps(held: list[HeldOut]) -> bool:
    """For the scores without spread, and with it."""
    losses: Floats = losses_of(held)
    fewer_errors = _errors(held[1]) < _errors(held[0]) - _LEAST_GAIN
    return fewer_errors and is_clear_gain(losses[0] - losses[1], held[0].weights, _CLEAR)
