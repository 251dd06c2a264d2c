"""The main window. It opens at once, and brings in the workbench while the user looks around."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QDateTime, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from ...engine.data.dataset import Dataset
from ...engine.data.samples import SAMPLES, sample
from ...engine.errors import LowdimError
from ...engine.runtime.paths import file_stamp
from ...engine.saving.files import is_project
from ...engine.wording import shown_name
from ..drawing.screen.opengl_support import opengl_works
from ..model import drafts
from ..tasks.jobs import Jobs
from ..widgets.builders import add_action, caption, configured, lazy_menu
from ..widgets.theme import styled_afterwards, theme
from . import file_dialogs
from .banner import Banner, BusyBar
from .welcome import WelcomePage

if TYPE_CHECKING:
    from .workbench import Workbench

_MOST_DRAFTS_LISTED = 20


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle="Lowdim", acceptDrops=True)
        self.jobs = Jobs(self)
        self.banner = Banner(self)
        self.jobs.failed.connect(self.banner.complain)
        self.welcome = WelcomePage(
            self.choose_file, self.open_file, self.open_sample, partial(self.jobs.busy, "open")
        )
        self.welcome.show_recent(file_dialogs.recent_files())
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.busy = BusyBar(self.jobs, self)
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

        with styled_afterwards():
            workbench = Workbench(self, self.banner, self.jobs, self.menus)
            self.pages.addWidget(workbench)
        workbench.model.document.changed.connect(self._show_title)
        workbench.tasks.keeper.saved.connect(self._remember)
        workbench.tasks.runner.started.connect(self._clear_the_way)
        workbench.welcome_toggled.connect(lambda: self.show_welcome(workbench.isVisible()))
        workbench.place_search(self.menuBar())
        workbench.search.hide()
        self.banner.float_over(workbench.area.slot)
        session, settings = workbench.model.session, workbench.model.settings
        # Only what the user does: a run that ends by itself must not take a message away unread.
        steps = session.undo.indexChanged, session.chosen, workbench.model.viewing.edited
        for moved_on in (*steps, settings.values_changed, self.menuBar().triggered):
            moved_on.connect(self.banner.clear_if_read)
        return workbench

    def choose_file(self, folder: Path | None = None) -> None:
        if path := file_dialogs.ask_to_open(self, "Open data", folder):
            self.open_file(path)

    def open_file(self, path: Path, **options: Any) -> None:
        def read() -> Any:
            from ...engine import load, open_project

            return open_project(path) if is_project(path) else load(path, **options)

        def refuse(error: LowdimError) -> None:
            # Unlike `Path.exists`, this raises nothing where the folder may not be read.
            is_there = file_stamp(path) is not None
            if not is_there:
                self._remember(path, keep=False)
            if is_there and path.is_file() and not is_project(path):
                self.banner.complain(error, "Reading options…", partial(self._retry, path, options))
            else:
                self.banner.complain(error)

        self.open_with(f"Opening {shown_name(path)}", read, path, on_error=refuse)

    def open_sample(self, name: str) -> None:
        size, noise = self.welcome.size_box.value(), self.welcome.noise_box.value()
        self.open_with("Making the sample", partial(sample, name, size, noise))

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        if paths := _local_files(content):
            self.open_file(paths[0])
        else:
            self.open_text(content.text() if content else "")

    def open_text(self, text: str) -> None:
        def read() -> Dataset:
            from ...engine.reading.load import load_text

            return load_text(text)

        self.open_with("Reading the pasted table", read, pasted=text)

    def show_welcome(self, shown: bool) -> None:
        self.pages.setCurrentIndex(0 if shown else 1)
        self.workbench.search.setVisible(not shown)
        self.banner.take_place()

    def open_with(
        self,
        title: str,
        read: Callable[[], Any],
        path: Path | None = None,
        pasted: str = "",
        on_error: Callable[[LowdimError], None] | None = None,
    ) -> None:
        def work() -> Any:
            opened = read()
            rows = len(opened if isinstance(opened, Dataset) else opened.data)
            _import_workbench(rows)
            return opened

        def adopt(opened: Any) -> None:
            workbench = self.workbench
            if isinstance(opened, Dataset):
                workbench.model.open_data(opened, pasted)
            else:
                assert path
                workbench.model.open_project(opened, path.absolute())
            self._clear_the_way()
            workbench.map.canvas.setFocus()
            if path and not drafts.is_draft(path):
                self._remember(path)
            if isinstance(opened, Dataset) and not opened.maps:
                workbench.make_first_map()

        def finish(opened: Any) -> None:
            self.workbench.commands.keeping.make_room(partial(adopt, opened))

        self.jobs.start("open", work, finish, title=title, on_error=on_error)

    def _open_pair(self, larger: Path, smaller: Path) -> None:
        def tell_apart() -> tuple[Path, Path]:
            from ...engine.reading.pairing import data_and_labels

            return data_and_labels(larger, smaller)

        def open_both(pair: tuple[Path, Path]) -> None:
            self.open_file(pair[0], labels=str(pair[1]))

        self.jobs.start("open", tell_apart, open_both, title=f"Opening {shown_name(larger)}")

    def _retry(self, path: Path, options: dict[str, Any]) -> None:
        from ...engine import load
        from ..dialogs.reading import ReadingDialog

        dialog = ReadingDialog(self.jobs, partial(load, path), options, None)
        dialog.corrected.connect(lambda data: self.open_with("Opening", lambda: data, path))
        self.workbench.services.show_dialog(dialog)

    def _clear_the_way(self) -> None:
        self.banner.clear_error()
        self.show_welcome(False)

    def _show_title(self) -> None:
        model = self.workbench.model
        file = model.document.file
        name = shown_name(file.path) if file else model.session.data.title
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — Lowdim")
        self.setWindowModified(model.document.unsaved)

    def _remember(self, path: Path, keep: bool = True) -> None:
        file_dialogs.remember(path, keep)
        self.welcome.show_recent(file_dialogs.recent_files())

    def _load_workbench(self) -> None:
        if self.jobs.busy("open"):
            # That job imports it too, and two threads that import only hinder each other.
            QTimer.singleShot(120, self, self._load_workbench)
        elif self.isVisible() and "workbench" not in vars(self):
            work = partial(_import_workbench, rows=0)
            self.jobs.start("imports", work, lambda _: self.workbench.rehearse())

    def _offer_recovery(self) -> None:
        if draft := next((one for one in drafts.drafts() if one.crashed), None):
            news = f"Lowdim did not close properly. Unsaved work on {draft.title} was kept."
            self.banner.tell(news, "Recover it", partial(self.open_file, draft.path))

    def _add_menus(self) -> None:
        bar = self.menuBar()
        self.menus = {
            name: bar.addMenu(f"&{name}")
            for name in ("File", "Edit", "View", "Run", "Analyse", "Help")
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
        file.addSeparator()
        add_action(file, "&Quit", self.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        for path in file_dialogs.recent_files():
            add_action(menu, caption(shown_name(path)), partial(self.open_file, path))
        if kept := drafts.drafts():
            menu.addSeparator()
        for draft in kept[:_MOST_DRAFTS_LISTED]:
            when = QDateTime.fromSecsSinceEpoch(int(draft.written)).toString("d MMM, hh:mm")
            name = f"Unsaved work on {draft.title} ({when})"
            add_action(menu, caption(name), partial(self.open_file, draft.path))
        if len(kept) > _MOST_DRAFTS_LISTED:
            add_action(menu, "Older unsaved work…", partial(self.choose_file, drafts.folder()))
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.take_place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        """Of two files, one is the data and the other its labels."""
        paths = sorted(
            _local_files(event.mimeData()),
            key=lambda path: -path.stat().st_size if file_stamp(path) else 0,
        )
        # The parts of a matrix in three files are found from any one of them.
        if len(paths) > 1 and any(".mtx" in path.suffixes for path in paths):
            from ...engine.reading.formats.choosing import OF_THREE

            parts = [path for path in paths if OF_THREE.search(path.name)]
            paths = parts[:1] + [path for path in paths if path not in parts]
        if len(paths) > 2:
            self.banner.complain(
                LowdimError("Drop one file, or one with a second that holds its labels.")
            )
        elif len(paths) == 2:
            self._open_pair(*paths)
        elif paths:
            self.open_file(paths[0])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        workbench: Workbench | None = vars(self).get("workbench")
        if workbench and not workbench.commands.keeping.may_close(self.close):
            event.ignore()
            return
        if theme.is_large and workbench:
            workbench.commands.views.presenting.trigger()
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.jobs.finish()
        if workbench:
            workbench.shut_down()


def _import_workbench(rows: int) -> None:
    """In a job, so that the GUI thread need not stall on it."""
    from .workbench import get_ready_for

    get_ready_for(rows)


def _local_files(content: Any) -> list[Path]:
    return [
        Path(url.toLocalFile()) for url in (content.urls() if content else ()) if url.isLocalFile()
    ]
