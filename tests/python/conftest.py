import pytest

# Python runs this as it starts, in each process that a test starts.
_AT_START = """
from pathlib import Path
from PySide6.QtCore import QSettings
from lowdim.engine.runtime import faults
from lowdim.gui.model import drafts

home = Path(__file__).parent
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
faults.LOG_PATH = home / "lowdim.log"
drafts.folder = lambda: home / "unsaved"
"""


@pytest.fixture
def own_home(tmp_path_factory, monkeypatch):
    """A window in another process keeps its settings, drafts and log here, not with the user's."""
    home = tmp_path_factory.mktemp("home")
    (home / "sitecustomize.py").write_text(_AT_START)
    monkeypatch.syspath_prepend(home)
    return home
