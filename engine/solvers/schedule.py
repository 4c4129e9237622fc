"""How a batch is run: which method each task gets, which kernel values they share, and on which core."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import accumulate, count, pairwise

import numpy as np

from engine.core.arrays import Floats, Ints, read_only
from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.core.pieces import row_blocks
from engine.core.threads import single_blas, spread
from engine.solvers import kernel as curved
from engine.solvers import linear
from engine.solvers.batch import Task
from engine.solvers.kernel_values import (
    DEAR_FEATURES,
    MOST_STORED_ROWS,
    KernelValues,
    computed_values,
    stored_values,
)
from engine.solvers.paths import Batch, Paths, dual_paths, plane_paths
from engine.solvers.solution import Solution, Solver
from engine.solvers.svm import svm_solver
from engine.solvers.wide import is_wide

# Work is estimated in nanoseconds of one core, for a typical problem. The worst take ten times as long.
_LONGEST_CALL = 5e6
_WORTH_THREADS = 1e6
_FEW_ROWS = 160  # their whole matrix costs less than preparing to compute it in parts
_TINY, _MODERATE_COST = 110, 20.0
# Of short tasks in the dual, by whether they are linear and whether rough. A small table's candidates are often
# nearly tied, and a plane's few free rows each sway it far more than a curve's many.
_TOLERANCES = {(False, False): curved.EXACT, (True, False): 1e-9, (False, True): 0.005, (True, True): 0.003}
_NO_ROWS = np.arange(0)


class Schedule:
    """Short tasks run in compiled code, many to a call. Each long one gets a solver of its own.

    With `tested` rows the fits are rough.
    """

    def __init__(
        self,
        points: Floats,
        kernel: Kernel,
        tasks: Sequence[Task],
        tested: Sequence[Ints] | None,
        costs: Sequence[float],
    ) -> None:
        self._points, self._kernel, self._tasks, self._costs = points, kernel, tasks, costs
        self._tested, self._rough = tested or [_NO_ROWS] * len(tasks), tested is not None
        self._starts = [0, *accumulate(len(task.rows) for task in tasks)]
        self._tested_starts = [0, *accumulate(len(rows) for rows in self._tested)]
        self._shared: KernelValues | None = None
        self._by_dual: dict[int, float] = {}  # the short tasks, and the work of each
        self._by_plane: dict[int, float] = {}
        self._long: list[int] = []
        for index, task in enumerate(tasks):
            self._place(index, len(task.rows), points.shape[1])

    def _place(self, index: int, size: int, features: int) -> None:
        dual_work = len(self._costs) * (size + 20) * (size + 50) * 2.0 + len(self._tested[index]) * size
        fits_dual = size <= curved.ONE_BLOCK and dual_work < _LONGEST_CALL
        # An interior-point solve has a dozen steps however easy it is, so the dual is quicker on tiny tasks.
        is_tiny = size <= _TINY and self._costs[-1] <= _MODERATE_COST
        if not self._kernel.is_linear or is_tiny or is_wide(size, features, self._rough):
            work, short = (dual_work if fits_dual else None), self._by_dual
        else:
            work, short = self._plane_work(index), self._by_plane
        if work is None:
            self._long.append(index)
        else:
            short[index] = work

    def _plane_work(self, index: int) -> float | None:
        """None if the task is too long for one compiled call."""
        size, features = len(self._tasks[index].rows), self._points.shape[1]
        work = len(self._costs) * (1e4 + 0.3 * size * (features + 20) ** 2)
        return work if work < _LONGEST_CALL and linear.is_direct(size, features + 1) else None

    @single_blas()
    def solutions(self, monitor: Monitor) -> list[list[Solution]]:
        found: dict[int, list[Solution]] = {}
        self._share_values(monitor)
        if len(self._long) < len(self._tasks):
            paths = self._run_short(monitor.part(0, 0.1) if self._long else monitor)
            paths = Paths(*map(read_only, paths))  # once, and not for each solution's part
            for index in (*self._by_dual, *self._by_plane):
                monitor.check()
                path = self._read_path(paths, index)
                if all(solution.converged for solution in path):
                    found[index] = path
        # Those that the short effort did not finish start again, with no such limit.
        rest = [index for index in range(len(self._tasks)) if index not in found]
        found.update(zip(rest, _each(self._solve_long, rest, monitor.part(0.1, 1)), strict=True))
        return [found[index] for index in range(len(self._tasks))]

    @single_blas()
    def scores(self, monitor: Monitor) -> list[Floats]:
        self._share_values(monitor)
        scores = np.empty((len(self._costs), self._tested_starts[-1]))
        if len(self._long) < len(self._tasks):
            scores = self._run_short(monitor.part(0, 0.1) if self._long else monitor).scores
        parts = [scores[:, start:stop] for start, stop in pairwise(self._tested_starts)]
        found = _each(self._score_long, self._long, monitor.part(0.1, 1))
        for index, long_scores in zip(self._long, found, strict=True):
            parts[index][:] = long_scores
        scores[~np.isfinite(scores)] = 0
        return parts

    def _share_values(self, monitor: Monitor) -> None:
        """The whole kernel matrix is stored if its values are dear and the tasks need much of it."""
        (total, features), kernel = self._points.shape, self._kernel
        users = [*self._by_dual, *(() if kernel.is_linear else self._long)]
        needed = sum(len(self._tasks[index].rows) ** 2 for index in users)
        is_dear = features > DEAR_FEATURES and total <= MOST_STORED_ROWS
        if not users or (is_dear and len(self._tasks) == 1 and self._long):
            return
        points = self._centred if kernel.is_linear else self._points
        if total <= _FEW_ROWS or (is_dear and 2 * needed > total**2):
            self._shared = stored_values(points, kernel, monitor)
        else:
            self._shared = computed_values(points, kernel)

    @cached_property
    def _centre(self) -> Floats:
        return self._points.sum(axis=0) / len(self._points)

    @cached_property
    def _centred(self) -> Floats:
        return np.subtract(self._points, self._centre, order="C")

    def _run_short(self, monitor: Monitor) -> Paths:
        batch, paths, is_linear = self._flattened(), self._blank_paths(), self._kernel.is_linear
        points = self._centred if is_linear else np.empty((0, 0))
        if self._by_dual and self._shared is not None and not self._shared.too_large:
            tolerance = _TOLERANCES[is_linear, self._rough]
            out = paths._replace(planes=np.empty((0, 0, 0))) if self._rough else paths
            solve = partial(dual_paths, self._shared.source, points, batch)
            _in_chunks(lambda tasks: solve(tasks, tolerance, out), self._by_dual, monitor.part(0, 0.5))
        if not is_linear:
            return paths
        # Features of very different sizes defeat the dual, and not the interior-point method.
        converged = paths.figures[:, :, -1].min(axis=0).tolist()
        for index in [index for index in self._by_dual if not converged[index]]:
            del self._by_dual[index]
            if (work := self._plane_work(index)) is None:
                self._long.append(index)
            else:
                self._by_plane[index] = work
        gap = linear.ROUGH_GAP if self._rough else linear.GAP
        _in_chunks(
            lambda tasks: plane_paths(points, batch, tasks, gap, paths), self._by_plane, monitor.part(0.5, 1)
        )
        paths.figures[:, :, 0] -= paths.planes @ self._centre
        return paths

    def _flattened(self) -> Batch:
        return Batch(
            rows=np.concatenate([task.rows for task in self._tasks], dtype=np.int64),
            signs=np.concatenate([task.signs for task in self._tasks], dtype=float),
            weights=np.concatenate([task.weights for task in self._tasks], dtype=float),
            starts=np.array(self._starts, dtype=np.int64),
            tested=np.concatenate(self._tested, dtype=np.int64),
            tested_starts=np.array(self._tested_starts, dtype=np.int64),
            costs=np.array(self._costs, dtype=float),
        )

    def _blank_paths(self) -> Paths:
        costs, tasks = len(self._costs), len(self._tasks)
        return Paths(
            multipliers=np.zeros((costs, self._starts[-1])),
            margins=np.zeros((costs, self._starts[-1])),
            scores=np.zeros((costs, self._tested_starts[-1])),
            planes=np.zeros((costs, tasks, self._points.shape[1] if self._kernel.is_linear else 0)),
            figures=np.zeros((costs, tasks, 5)),
        )

    def _read_path(self, paths: Paths, index: int) -> list[Solution]:
        task, span, path = self._tasks[index], slice(*self._starts[index : index + 2]), []
        for place, cost in enumerate(self._costs):
            b, norm_squared, primal, dual, converged = paths.figures[place, index].tolist()
            multipliers = paths.multipliers[place, span]
            boundary: Boundary
            if self._kernel.is_linear:
                boundary, objective = Plane(paths.planes[place, index], b), primal
            else:
                support = multipliers.nonzero()[0]
                vectors = self._points.take(task.rows[support], axis=0)
                boundary = Expansion(self._kernel, vectors, (multipliers * task.signs)[support], b)
                objective = dual
            solution = Solution(
                boundary=boundary,
                multipliers=multipliers,
                costs=cost * task.weights,
                margins=paths.margins[place, span],
                norm_squared=norm_squared,
                primal=primal,
                dual=dual,
                objective=objective,
                converged=bool(converged),
            )
            path.append(solution)
        return path

    def _solve_long(self, index: int, monitor: Monitor) -> list[Solution]:
        task, points, kernel = self._tasks[index], self._points, self._kernel
        solver: Solver
        if kernel.is_linear and not is_wide(len(task.rows), points.shape[1], self._rough):
            solver = linear.LinearSolver(points, task.signs, rows=task.rows, rough=self._rough)
        elif kernel.is_linear or self._shared is None:
            solver = svm_solver(points[task.rows], task.signs, kernel, self._rough)
        else:
            solver = curved.KernelSolver(points, task.signs, kernel, task.rows, self._shared, self._rough)
        path: list[Solution] = []
        for place, cost in enumerate(self._costs):
            step = monitor.part(place / len(self._costs), (place + 1) / len(self._costs))
            path.append(solver.solve(cost * task.weights, step, path[-1:]))
        return path

    def _score_long(self, index: int, monitor: Monitor) -> Floats:
        task, tested = self._tasks[index], np.array(self._tested[index], dtype=np.int64)
        path = self._solve_long(index, monitor)
        if self._kernel.is_linear or self._shared is None:
            scores = np.empty((len(path), len(tested)))
            for rows in row_blocks((len(tested), self._points.shape[1])):
                monitor.check()
                points = self._points[tested[rows]]
                scores[:, rows] = [solution.boundary.values(points, monitor) for solution in path]
            return scores
        betas = np.column_stack([solution.multipliers * task.signs for solution in path])
        support = betas.any(axis=1)
        sums = self._shared.times(task.rows[support].astype(np.int64), tested, betas[support], monitor)
        return (sums + [solution.boundary.b for solution in path]).T


def _in_chunks(solve: Callable[[Ints], None], works: dict[int, float], monitor: Monitor) -> None:
    """In runs of tasks that are short enough to stop between, and many enough to share out evenly."""
    total = sum(works.values())
    limit = min(max(total / 12, _WORTH_THREADS / 3), _LONGEST_CALL)
    chunks: list[list[int]] = []
    filled = np.inf
    for index, work in works.items():
        if filled + work > limit:
            chunks.append([])
            filled = 0
        chunks[-1].append(index)
        filled += work
    _each(lambda chunk, _: solve(np.array(chunk, dtype=np.int64)), chunks, monitor, total > _WORTH_THREADS)


def _each(work: Callable, items: Sequence, monitor: Monitor, worthwhile: bool = True) -> list:
    """`work(item, monitor)` on all cores. A lone item reports its own progress."""
    if len(items) < 2:
        monitor.check()
        return [work(item, monitor) for item in items]
    started, quiet = count(), monitor.quiet()

    def run(item: object) -> object:
        monitor.report(next(started) / len(items), "Solving")
        return work(item, quiet)

    return spread(run, items, worthwhile)
