"""The programs that Penumbra is measured against, each at its own default tolerance and limits."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, LinearSVC

from benchmarks.common import Data, fastest, timed

try:
    from sklearnex.svm import SVC as OneDal
except ImportError:  # it exists for x86-64 only
    OneDal = None

warnings.simplefilter("ignore", ConvergenceWarning)  # the tables show each objective

_CACHE_MB = 2000
_MOST_LINEAR_DUAL_ROWS = 5000  # past this, libsvm and oneDAL take minutes over a plane


def peers(kernel: str, data: Data, cost: float = 1.0) -> dict[str, Any]:
    """Unfitted SVMs by name. liblinear is left out for many classes, which it takes one against the rest."""
    options = {"kernel": kernel, "C": cost, "gamma": "auto", "cache_size": _CACHE_MB}
    found: dict[str, Any] = {}
    if kernel == "linear" and data.y.max() == 1:
        found["liblinear"] = LinearSVC(loss="hinge", C=cost, random_state=0)
    if kernel != "linear" or len(data.y) <= _MOST_LINEAR_DUAL_ROWS:
        found["libsvm"] = SVC(**options)
        if OneDal is not None:
            found["oneDAL"] = OneDal(**options)
    return found


def fastest_fit(kernel: str, data: Data, cost: float = 1.0) -> tuple[float, str, Any]:
    """The seconds, name and fitted SVM of the fastest peer."""
    fits = [
        (timed(peer.fit, data.x, data.y)[0], name, peer) for name, peer in peers(kernel, data, cost).items()
    ]
    return min(fits, key=lambda each: each[0])


def _job_counts(data: Data) -> tuple[int, ...]:
    """On a small table, handing work to other processes can cost more than it saves."""
    return (1, -1) if data.x.size < 20_000 and len(data.y) < 1000 else (-1,)


def calibrated(peer: Any, data: Data, jobs: int) -> Any:
    """Five folds and one final fit, as Penumbra makes."""
    return CalibratedClassifierCV(peer, ensemble=False, n_jobs=jobs).fit(data.x, data.y)


def calibration_time(peer: Any, data: Data) -> float:
    return fastest(partial(calibrated, peer, data, jobs) for jobs in (1, -1))


def search_time(data: Data) -> float:
    """The best of twelve by 5 folds, then calibrated: linear at three costs, and RBF at three costs and three γ."""
    grid = [
        {"kernel": ["linear"], "C": [0.03, 0.3, 3]},
        {"kernel": ["rbf"], "C": [1, 8, 60], "gamma": np.array([0.25, 1, 3]) / data.x.shape[1]},
    ]

    def search(jobs: int) -> None:
        best = GridSearchCV(SVC(), grid, n_jobs=jobs, refit=False).fit(data.x, data.y).best_params_
        calibrated(SVC(**best), data, jobs)

    return fastest(partial(search, jobs) for jobs in _job_counts(data))
