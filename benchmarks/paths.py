"""Fronts and tuning grids, beside libsvm refitted at the same points on all cores."""

from joblib import Parallel, delayed
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from benchmarks.common import Data, Ratios, clustered, heading, line, ms, public, timed
from engine.analysis.folds import make_folds
from engine.analysis.front import trace_front
from engine.analysis.tuning import tune
from engine.core.results import Request
from engine.models.training import prepare


def _sets(kernel: str, seed: int) -> list[Data]:
    """Linear libsvm at C = 1,000 takes minutes on anything larger."""
    if kernel == "linear":
        return [*public("wdbc_se", "saheart"), clustered(500, 10, seed)]
    return [*public("Raisin_Dataset"), clustered(3_000, 20, seed)]


def front(seed: int) -> None:
    heading("Pareto front", ["Data", "Kernel", "Points", "Ours, ms", "libsvm"])
    ratios = Ratios()
    for kernel in ("linear", "rbf"):
        for data in _sets(kernel, seed):
            training = prepare(data.dataset(), Request("biobjective", {"kernel": kernel, "scale": "none"}))
            ours, traced = timed(trace_front, training)
            peers = [
                SVC(kernel=kernel, gamma="auto", C=point.cost, cache_size=2000)
                for point in traced.points[::-1]
            ]
            peer = timed(
                Parallel(-1, prefer="threads"), [delayed(each.fit)(data.x, data.y) for each in peers]
            )[0]
            line(data.title, kernel, len(peers), ms(ours), ratios.add(data, peer / ours))
    line("Geometric mean", "", "", "", ratios)


def tuning(seed: int) -> None:
    heading("Tuning grid with 5 folds", ["Data", "Kernel", "Cells", "Ours, ms", "libsvm"])
    ratios = Ratios()
    for kernel in ("linear", "rbf"):
        for data in _sets(kernel, seed):
            dataset = data.dataset()
            ours, grid = timed(
                tune, dataset, Request("fuzzy", {"kernel": kernel, "membership": "none", "scale": "none"})
            )
            folds = PredefinedSplit(make_folds(dataset, 5, 0)[0])
            search = GridSearchCV(
                SVC(kernel=kernel, cache_size=2000), grid.axes, cv=folds, n_jobs=-1, refit=False
            )
            peer = timed(search.fit, data.x, data.y)[0]
            line(data.title, kernel, grid.scores.size, ms(ours), ratios.add(data, peer / ours))
    line("Geometric mean", "", "", "", ratios)
