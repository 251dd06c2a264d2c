import numpy as np
import pytest
from PySide6.QtCore import (
    QEvent,
    QEventLoop,
    QPoint,
    QPointF,
    QSettings,
    QStandardPaths,
    Qt,
    QTimer,
)
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from lowdim.engine import sample
from lowdim.gui.dialogs.reading import ReadingDialog
from lowdim.gui.model import drafts
from lowdim.gui.pane import View
from lowdim.gui.shell.application import make_application
from lowdim.gui.shell.window import MainWindow


@pytest.fixture(scope="session")
def qapp():
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    return make_application()


class User:
    """Works the real window, by its menus and with the mouse."""

    def __init__(self, monkeypatch, kind):
        self.monkeypatch = monkeypatch
        self.window = kind()
        self.window.resize(1280, 720)
        self.window.show()
        self.bench = self.window.workbench
        self.model, self.commands = self.bench.model, self.bench.commands
        self.session, self.viewing = self.model.session, self.model.viewing
        self.settings, self.runner = self.model.settings, self.bench.tasks.runner
        self.bench.transport.hurry.trigger()
        # Most tests choose their own runs.
        self.bench.make_first_map = lambda: None

    def let_files_map_themselves(self):
        vars(self.bench).pop("make_first_map", None)

    def pause(self, seconds):
        # Unlike QTest.qWait, an event loop lets other threads run.
        loop = QEventLoop()
        QTimer.singleShot(int(1000 * seconds), loop.quit)
        loop.exec()

    def until(self, holds):
        for _ in range(24_000):
            if holds():
                return
            self.pause(0.005)
        raise AssertionError("the window never got there")

    def settle(self):
        for _ in range(2):
            self.pause(0.002)
            self.until(self.is_idle)

    def is_idle(self):
        if self.window.jobs.busy():
            return False
        # On large data a view waits a little before it refreshes.
        return not any(view._soon.isActive() for view in self.window.findChildren(View))

    def choose(self, *names):
        """Follow a path through the menus."""
        menu = self.window.menuBar()
        for name in names:
            (action,) = (one for one in menu.actions() if one.iconText().rstrip("…") == name)
            assert action.isEnabled(), f"{name} is disabled"
            if menu := action.menu():
                menu.aboutToShow.emit()
        action.trigger()

    def with_file(self, path, *names):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(path), ""))
        self.choose(*names)
        self.settle()

    def open(self, path):
        self.with_file(path, "File", "Open")

    def open_sample(self, name, size=300):
        self.window.open_with("", lambda: sample(name, size))
        self.settle()

    @property
    def selected(self):
        return np.flatnonzero(self.session.selection).tolist()

    def select(self, rows):
        self.session.select(np.isin(np.arange(len(self.session.data)), rows))
        self.settle()

    def add_label(self, title, values):
        self.session.change_columns(self.session.data.with_label(title, values), "labelling")

    def pick_method(self, name, **values):
        self.settings.use(name, values)

    def run(self, method=None, **values):
        if method:
            self.pick_method(method, **values)
        QTest.mouseClick(self.bench.method_panel.run_button, Qt.MouseButton.LeftButton)
        self.settle()
        return self.session.current

    def start_slowly(self, method="sammon", **values):
        self.bench.transport.pace.setValue(0)
        self.pick_method(method, **values)
        self.choose("Run", "Run")
        self.until(lambda: self.session.current is self.runner.record and self.session.shown)
        return self.session.current

    def answer(self, button):
        """Give this answer to every question. The list that is returned gathers the questions."""
        asked = []

        def question(_parent, _title, text, *_):
            asked.append(text)
            return QMessageBox.StandardButton[button]

        self.monkeypatch.setattr(QMessageBox, "question", question)
        return asked

    def set_role(self, column, role):
        self.choose("File", "Columns and reading options")
        dialog = next(one for one in self.window.findChildren(ReadingDialog) if one.isVisible())
        self.settle()
        dialog.columns.list.selectRow(column)
        dialog.columns.role.setCurrentText(role)
        dialog.columns.role.activated.emit(dialog.columns.role.currentIndex())
        self.settle()
        dialog.accept()
        self.settle()

    def drag(
        self, widget, *points, button=Qt.MouseButton.LeftButton, keys=Qt.KeyboardModifier.NoModifier
    ):
        first, *rest = (QPoint(*np.round(point).astype(int).tolist()) for point in points)
        QTest.mousePress(widget, button, keys, first)
        for point in rest:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, button, keys, [first, *rest][-1])
        self.settle()

    def hover(self, widget, point):
        # Sent straight to the widget, as tests in other processes share the real pointer.
        at, none = QPointF(*point.tolist()), Qt.MouseButton.NoButton
        move = QMouseEvent(
            QEvent.Type.MouseMove, at, at, none, none, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(widget, move)

    def written_on(self, canvas):
        """The boxes of the names that its marks write."""
        canvas.grab()
        return canvas.view().written

    @property
    def complaint(self):
        banner = self.window.banner
        return (
            banner.text.text() if banner.isVisible() and banner.property("role") == "error" else ""
        )


@pytest.fixture
def new_user(qapp, monkeypatch, tmp_path, caplog):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(drafts, "folder", lambda: tmp_path / "unsaved")

    def discard(*_):
        return QMessageBox.StandardButton.Discard

    monkeypatch.setattr(QMessageBox, "question", discard)
    users = []

    def make(kind=MainWindow):
        users.append(User(monkeypatch, kind))
        return users[-1]

    yield make
    for user in users:
        monkeypatch.setattr(QMessageBox, "question", discard)
        user.window.close()
        user.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    # A job's fault may be shown in a pane that the test never looks at.
    assert not [one.exc_info[1] for one in caplog.get_records("call") if one.exc_info]


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def iris_csv(tmp_path):
    iris, path = sample("iris"), tmp_path / "flowers.csv"
    rows = zip(iris.values, iris.labels["species"], strict=True)
    lines = (
        f"plant {n}," + ",".join(map(str, row)) + f",{kind}" for n, (row, kind) in enumerate(rows)
    )
    path.write_text("\n".join([f"plant,{','.join(iris.columns)},species", *lines]))
    return path
