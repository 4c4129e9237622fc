"""How much memory a fit will take. The factors are measured ones, rounded up."""

import numpy as np

from engine.core.dataset import Dataset
from engine.core.limits import require_memory
from engine.core.parameters import AUTO
from engine.core.results import Request
from engine.models.registry import model_named, needs_chances

_PROGRAM = 4e8


def require_room(dataset: Dataset, request: Request) -> None:
    """Refuses a fit that would not end within the limit, before any of the work."""
    rows, features = dataset.cells.shape
    if rows * len(dataset.classes) * (features + 100) < 1e7:
        return
    counts = dataset.counts
    classes, labelled = int((counts > 0).sum()), int(counts.sum())
    in_pairs, pairs = labelled * (classes - 1), classes * (classes - 1) // 2
    table = 8 * rows * features * (1 if dataset.cells.shared else 3)
    needed = _PROGRAM + 4 * table + 130 * in_pairs + 50 * rows * classes + 24 * pairs * features
    if needs_chances(request):
        needed += 150 * in_pairs + 30 * min(labelled * pairs, 2e7)
    model = model_named(request.model)
    settings = model.resolve(model.complete(request.settings))
    if not (dataset.cells.shared or model.is_automatic or model.as_svm(settings)):
        # Each uncertain feature has two weights, and the interior-point method keeps a few square matrices.
        needed += 32 * min(int(np.sort(counts)[-2:].sum()), 2 * features) ** 2
    if settings.get("kernel", "linear") not in ("linear", AUTO):
        needed += 16 * in_pairs * features  # every row can be a support vector of each of its pairs
    require_memory(needed, f"Training on {rows:,} rows of {features:,} features and {classes} classes")
