import gc
import threading

import pytest
from PySide6.QtWidgets import QApplication

from gui.app import prepare
from tests.gui.driver import User


@pytest.fixture(scope="session")
def app(qapp):
    prepare(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def user(app, qtbot, monkeypatch, tmp_path):
    """A window that, once closed, must leave no thread and no window behind."""
    monkeypatch.setenv("PENUMBRA_HOME", str(tmp_path / "home"))
    user = User(monkeypatch.setattr)
    yield user
    user.close()
    gc.collect()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("penumbra")]
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def paper(user):
    user.click("The paper's 24 flowers")
    user.tab("Decision")
    return user
