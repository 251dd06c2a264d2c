"""The main window. It opens at once, and brings in the workbench while the user looks around."""

from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QDateTime, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from ..engine.data.dataset import Dataset
from ..engine.data.samples import SAMPLES, sample
from ..engine.errors import LowdimError
from . import drafts, places
from .banner import Banner, BusyBar
from .drawing.support import opengl_works
from .jobs import Jobs
from .welcome import WelcomePage
from .widgets import add_action, caption, configured, lazy_menu

if TYPE_CHECKING:
    from .workbench import Workbench


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle="Lowdim", acceptDrops=True)
        self.jobs = Jobs(self)
        self.banner = Banner(self)
        self.jobs.failed.connect(self.banner.complain)
        self.welcome = WelcomePage(self.choose_file, self.open_file, self.open_sample)
        self.welcome.show_recent(places.recent_files())
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.busy = BusyBar(self.jobs, self)
        self.pasted = ""
        self._add_menus()
        if opengl_works():
            # Qt makes the window anew, with a blink, when it gets its first OpenGL child.
            QOpenGLWidget(self).hide()
        self.resize(self.screen().availableSize().boundedTo(QSize(1400, 880)))
        known = self.restoreGeometry(QSettings().value("geometry", QByteArray(), QByteArray))  # type: ignore
        if not known and self.height() + 40 > self.screen().availableSize().height():
            self.setWindowState(Qt.WindowState.WindowMaximized)
        QTimer.singleShot(0, self, self._offer_recovery)
        QTimer.singleShot(120, self, self._load_workbench)

    @cached_property
    def workbench(self) -> "Workbench":
        from .workbench import Workbench

        workbench = Workbench(self)
        self.pages.addWidget(workbench)
        return workbench

    def choose_file(self) -> None:
        if path := places.ask_to_open(self, "Open data"):
            self.open_file(path)

    def open_file(self, path: Path, **options: Any) -> None:
        def read() -> Any:
            from ..engine import load, open_project

            is_project = path.suffix.lower() == places.PROJECT_SUFFIX
            return open_project(path) if is_project else load(path, **options)

        def refuse(error: LowdimError) -> None:
            if not path.is_file():
                self._remember(path, keep=False)
            can_retry = path.is_file() and path.suffix.lower() != places.PROJECT_SUFFIX
            retry = partial(self.workbench.files.correct_reading, path, options)
            self.banner.complain(error, "Reading options…" * can_retry, retry)

        self.open_with(f"Opening {path.name}", read, path, on_error=refuse)

    def open_sample(self, name: str) -> None:
        size, noise = self.welcome.size_box.value(), self.welcome.noise_box.value()
        self.open_with("Making the sample", partial(sample, name, size, noise), run=True)

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        if paths := _local_files(content):
            self.open_file(paths[0])
        else:
            self.open_text(content.text() if content else "")

    def open_text(self, text: str, **options: Any) -> None:
        def read() -> Dataset:
            from ..engine.data.load import load_text

            data, self.pasted = load_text(text, **options), text
            return data

        self.open_with("Reading the pasted table", read)

    def show_welcome(self, shown: bool) -> None:
        self.pages.setCurrentIndex(0 if shown else 1)

    def open_with(
        self,
        title: str,
        read: Callable[[], Any],
        path: Path | None = None,
        run: bool = False,
        on_error: Callable[[LowdimError], None] | None = None,
    ) -> None:
        def work() -> Any:
            opened = read()
            rows = len(opened if isinstance(opened, Dataset) else opened.data)
            _import_workbench().get_ready_for(rows)
            return opened

        def finish(opened: Any) -> None:
            self.banner.clear_error()
            self.workbench.document.open(opened, path)
            self.show_welcome(False)
            self.workbench.run_button.setFocus()
            if path and not drafts.is_draft(path):
                self._remember(path)
            if run:
                self.workbench.runs.run_default()

        self.jobs.start("open", work, finish, title=title, on_error=on_error)

    def _remember(self, path: Path, keep: bool = True) -> None:
        places.remember(path, keep)
        self.welcome.show_recent(places.recent_files())

    def _load_workbench(self) -> None:
        if self.isVisible():
            self.jobs.start("imports", _import_workbench, lambda _: self.workbench.rehearse())

    def _offer_recovery(self) -> None:
        for path in [path for path, crashed in drafts.drafts() if crashed][:1]:
            news = (
                f"Lowdim did not close properly. Unsaved work on {drafts.title_of(path)} was kept."
            )
            self.banner.tell(news, "Recover it", partial(self.open_file, path))

    def _add_menus(self) -> None:
        bar = self.menuBar()
        self.menus = {
            name: bar.addMenu(f"&{name}") for name in ("File", "Edit", "View", "Run", "Help")
        }
        file = self.menus["File"]
        add_action(file, "&Open…", self.choose_file, "Ctrl+O")
        file.addMenu(lazy_menu("Open &recent", file, self._list_recent))
        samples = file.addMenu("Open a sa&mple")
        for name, one in SAMPLES.items():
            add_action(samples, one.title, partial(self.open_sample, name))
        samples.addSeparator()
        add_action(samples, "Choose size and noise…", partial(self.show_welcome, True))
        add_action(file, "Paste a &table", self.paste, QKeySequence.StandardKey.Paste)
        self.file_menu_end = file.addSeparator()
        add_action(file, "&Quit", self.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        for path in places.recent_files():
            add_action(menu, caption(path.name), partial(self.open_file, path))
        if kept := drafts.drafts():
            menu.addSeparator()
        for path, _ in kept:
            when = QDateTime.fromSecsSinceEpoch(int(path.stat().st_mtime)).toString("d MMM, hh:mm")
            name = f"Unsaved work on {drafts.title_of(path)} ({when})"
            add_action(menu, caption(name), partial(self.open_file, path))
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.take_place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        """Of two files, the larger is the data and the other its labels."""
        paths = sorted(
            _local_files(event.mimeData()),
            key=lambda path: -path.stat().st_size if path.exists() else 0,
        )
        if len(paths) > 2:
            self.banner.complain(
                LowdimError("Drop one file, or one with a second that holds its labels.")
            )
        elif paths:
            self.open_file(paths[0], **({"labels": str(paths[1])} if paths[1:] else {}))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        workbench: Workbench | None = vars(self).get("workbench")
        if workbench and not workbench.document.may_close():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.jobs.cancel_all(keep=lambda lane: lane.startswith("write"))
        self.jobs.wait()
        if workbench:
            workbench.shut_down()


def _import_workbench() -> Any:
    module = import_module(".workbench", __package__)
    module.import_ahead()
    return module


def _local_files(content: Any) -> list[Path]:
    return [
        Path(url.toLocalFile()) for url in (content.urls() if content else ()) if url.isLocalFile()
    ]
