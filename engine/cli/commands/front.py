"""Trace the Pareto front."""

from argparse import Namespace

from engine.analysis.front import trace_front
from engine.analysis.sheets.summaries import front_sheet
from engine.cli.answers import Answer, table_lines
from engine.cli.inputs import dataset_of, require_not_an_input
from engine.cli.requests import pair_of, request_of
from engine.core.dataset import counted
from engine.core.monitor import Monitor
from engine.files.export import write_sheet
from engine.models.registry import FRONT_MODEL
from engine.models.training import load_code, prepare


def run(arguments: Namespace, monitor: Monitor) -> Answer:
    request = request_of(arguments, FRONT_MODEL.name)
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
    dataset, notes = dataset_of(arguments, monitor.part(0, 0.1))
    load_code(request)
    training = prepare(dataset, request, monitor.part(0.1, 0.2))
    pair = pair_of(arguments, training.dataset.classes, training.pairs)
    traced = trace_front(training, pair, tuple(arguments.range), monitor.part(0.2, 1))
    names = [training.dataset.classes[code] for code in training.pairs[pair]]
    points = [
        {
            "w2": each.w2,
            "norm_squared": each.norm_squared,
            "error": each.error,
            "support_vectors": dict(zip(names, each.support_counts, strict=True)),
        }
        for each in traced.points
    ]
    if arguments.out:
        write_sheet(arguments.out, front_sheet(traced))
    if not traced.norms.any():
        notes.append("There is no plane at any weight, so the front is one point. Try --set kernel=rbf.")
    answer = {
        "class_column": dataset.class_column,
        "positive": names[0],
        "negative": names[1],
        "points": points,
        "gap": traced.gap,
        "knee": traced.knee,
        "seconds": traced.seconds,
        "notes": notes,
    }
    summary = (
        f"“{names[0]}” against “{names[1]}”: "
        f"{counted(len(points), 'point')}, within {traced.gap:.3%} of the optimum at every weight."
    )
    return answer, [*notes, summary, *table_lines(front_sheet(traced))]
