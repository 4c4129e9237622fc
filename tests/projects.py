"""Stored files for tests: a project that has something in every field, and ways to spoil one."""

import json
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from engine.analysis.compromise import first_shortlist
from engine.analysis.front import trace_front
from engine.analysis.tuning import tune
from engine.analysis.validation import Protocol, compare
from engine.core import edits
from engine.core.audit import Action, LogEntry, SignOff
from engine.core.choice import Candidate, Choice
from engine.core.dataset import Missing, freeze
from engine.core.project import Project
from engine.core.sources import Tolerance
from engine.editing.blocks import type_block
from engine.editing.changes import changes_between
from engine.files.origins import origin_of
from engine.files.reading.tables import read_table
from engine.models.training import prepare, train
from tests.data import fit
from tests.tables import plain

STORED = Path(__file__).parent / "engine" / "stored"
VERSION_1 = STORED / "version-1"


@cache
def full_project():
    reading = read_table(VERSION_1 / "soils.csv")
    table = edits.rename_class(edits.set_labels(reading.table, np.arange(2), ["loam"] * 2), 0, "silt")
    table = type_block(table, np.arange(1), [edits.layout(table).index(table.numbers[0])], [["oops"]])
    table = edits.swap_column(
        table, table.numbers[1], edits.with_tolerance(table.numbers[1], Tolerance(5, True))
    )
    entry = LogEntry(Action.EDIT, "Edit", "2027-01-04T12:00:00+00:00", changes_between(reading.table, table))
    settings = {"kernel": "rbf", "membership": "hyperplane", "transform": "log", "confidence": 0.8}
    project = Project(
        table,
        notes=reading.notes,
        model="biobjective",
        settings={"biobjective": settings},
        positive="loam",
        missing=Missing.WIDEN,
        samples=reading.table,
        samples_missing=Missing.DROP,
        costs={"loam": 3.0},
        origin=origin_of(VERSION_1 / "soils.csv", reading),
        log=(entry, LogEntry(Action.UNDO, "Edit", target=0), LogEntry(Action.REDO, "Edit", target=0)),
        sign_off=SignOff("An analyst", "Some notes", "A reviewer", "2027-01-04"),
    )
    dataset, request = freeze(table, project.missing), project.basis.request
    training = prepare(dataset, request)
    front = trace_front(training, 0, (0.9, 1.1))
    choice = Choice((Candidate("A curve", "biobjective", settings, 0.3, 0.1),), 0, "It won.", (0.9, 0.8, 1.0))
    return replace(
        project,
        result=replace(train(dataset, request), choice=choice),
        result_basis=project.basis,
        searches=(
            fit(dataset, positive="loam", objective="soft", iterations=5, confidence=0).pairs[0].search,
        ),
        front=front,
        shortlist=first_shortlist(training, front, 0.5),
        evaluations=compare(dataset, [request], Protocol(folds=2)),
        evaluation_basis=replace(project.basis, table=reading.table),
        tuning=tune(dataset, project.request_for("fuzzy"), 2),
    )


def settled(project):
    """Without what is declared derived."""
    result, front = project.result, project.front
    estimator = result.fitted.recipe.estimator
    recipe = replace(result.fitted.recipe, estimator=replace(estimator, source=estimator.population))
    front = front and replace(front, points=tuple(replace(point, margins=None) for point in front.points))
    return plain(
        replace(project, result=replace(result, fitted=replace(result.fitted, recipe=recipe)), front=front)
    )


def stored_json(path):
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def rewriter(path, target):
    """A function that writes a copy of the file at `target`, with other JSON in it."""
    if path.suffix == ".json":
        return lambda content: target.write_text(json.dumps(content))
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in set(old.namelist()) - {"project.json"}:
            new.writestr(name, old.read(name))
    arrays = target.read_bytes()

    def write(content):
        target.write_bytes(arrays)
        with zipfile.ZipFile(target, "a") as archive:
            archive.writestr("project.json", json.dumps(content))

    return write


def places(value, route=()):
    """Each value in some JSON as (its route, what holds it, its key). The items of a list share a route."""
    is_object = isinstance(value, dict)
    for key, inner in value.items() if is_object else enumerate(value):
        own = (value["type"], key) if is_object and "type" in value else (*route, key if is_object else "*")
        yield own, value, key
        if isinstance(inner, dict | list):
            yield from places(inner, own)


def mutations(content, seen):
    """Gives each value another type in turn, in place, and yields what was done. Routes in `seen` are skipped."""
    for route, holder, key in list(places(content)):
        original = holder[key]
        if (route, type(original)) in seen:
            continue
        seen.add((route, type(original)))
        for other in ("oops", 7, 0.5, True, None, [], {}):
            if type(other) is not type(original):
                holder[key] = other
                yield f"{'.'.join(route)} = {other!r}"
        holder[key] = original
