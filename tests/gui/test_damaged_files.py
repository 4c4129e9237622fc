"""Each stored value is given each other type in turn. The file is then refused, or works in the window.

`PENUMBRA_MUTATIONS=1` tries every mutation. By default one in some is tried, which takes seconds.
"""

import os
from itertools import islice

import pytest
from PySide6.QtWidgets import QMenu

from engine.core.errors import InputError
from engine.core.monitor import SILENT
from engine.files.model_file import load_model, save_model
from engine.files.project_file import save_project
from engine.models.restoring import restored_classifier
from gui.state.storage import read_project
from tests.projects import VERSION_1, full_project, mutations, rewriter, stored_json

STRIDE = int(os.environ.get("PENUMBRA_MUTATIONS", 251))


def accepted(paths, folder, read):
    """What was done, and what was read, for each mutation that is not refused."""
    seen, refused = set(), 0
    for path in paths:
        target, content = folder / f"mutated{path.suffix}", stored_json(path)
        write = rewriter(path, target)
        for done in islice(mutations(content, seen), 0, None, STRIDE):
            write(content)
            try:
                value = read(target)
            except InputError:
                refused += 1
            else:
                yield f"{path.name}: {done}", value
    assert refused


def look_at_everything(user):
    tabs = user.window.workspace.tabs
    for place in range(tabs.count()):
        tabs.setCurrentIndex(place)
        user.settle()
        user.window.grab()
    for action in QMenu.menuInAction(user.action("Export > Copy to the clipboard")).actions():
        action.trigger()
        user.settle()


@pytest.mark.parametrize("version", [1, 2])
def test_a_project_with_a_wrong_type_is_refused_or_sound(user, tmp_path, qtbot, version):
    paths = sorted(VERSION_1.glob("*.penumbra"), reverse=True)
    if version == 2:
        paths = [tmp_path / "full.penumbra"]
        save_project(paths[0], full_project())
    faults = []
    for done, opened in accepted(paths, tmp_path, lambda path: read_project(path, SILENT)):
        with qtbot.captureExceptions() as raised:
            try:
                user.document.open(opened.project)
                look_at_everything(user)
            except Exception as error:
                raised.append((None, error, None))
        faults += [f"{done}: {error!r}" for _, error, _ in raised[:1]]
        print(done, faults[-1:] if raised else "")  # for finding the one that crashed
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(("key", "value"), [("front", "oops"), ("evaluations", 7)])
def test_a_wrong_type_leaves_the_open_project(paper, tmp_path, key, value):
    content = stored_json(VERSION_1 / "front.penumbra")
    content["objects"][-1][key] = value
    rewriter(VERSION_1 / "front.penumbra", tmp_path / "bad.penumbra")(content)
    paper.open(tmp_path / "bad.penumbra")
    assert (paper.code, len(paper.document.table)) == ("bad_input", 24)


def test_a_model_with_a_wrong_type_is_refused_or_sound(user, tmp_path):
    project = full_project()
    save_model(tmp_path / "full.json", project.result.classifier)
    user.document.open(project)
    user.tab("Classify")
    paths = [*sorted(VERSION_1.glob("*.json")), tmp_path / "full.json"]
    for done, classifier in accepted(paths, tmp_path, lambda path: restored_classifier(load_model(path))):
        user.document.change(opened_model=("mutated", classifier))
        user.wait(lambda: user.document.runner.idle)
        assert user.code != "unexpected", done


def test_the_projects_of_version_1_are_up_to_date_on_every_tab(user):
    for name in ("soils", "front", "fuzzy-rbf-tuned", "swarm", "infeasible"):
        user.open(VERSION_1 / f"{name}.penumbra")
        look_at_everything(user)
        assert (user.document.title, user.document.outdated(user.document.project.result_basis)) == (
            name,
            None,
        )
