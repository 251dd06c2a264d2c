"""Starting the application."""

import argparse
import builtins
import gc
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from ...engine.runtime.bundled import has_bundled_kernels
from ...engine.runtime.faults import explained, start_logging
from ...engine.runtime.paths import real
from ...engine.warmup import start_warm_up
from ..widgets.theme import RESOURCES, theme
from .window import MainWindow

Window = TypeVar("Window", bound=MainWindow)


def make_application() -> QApplication:
    if not isinstance(app := QApplication.instance(), QApplication):
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
        # PyOpenGL calls the system's library, and cannot follow Qt to its own on Windows.
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_UseDesktopOpenGL)
        app = QApplication(["lowdim"])
    app.setOrganizationName("Lowdim")
    app.setApplicationName("Lowdim")
    app.setDesktopFileName("lowdim")
    app.setWindowIcon(QIcon(str(RESOURCES / "lowdim.svg")))
    app.setStyle("Fusion")
    theme.apply()
    app.styleHints().colorSchemeChanged.connect(theme.apply)
    # The window takes the interpreter's lock many times for each frame, and must not wait 5 ms
    # each time for a worker to give it up.
    sys.setswitchinterval(0.0005)
    _collect_garbage_here(app)
    _make_classes_here()
    return app


def _make_classes_here() -> None:
    """PySide makes a class on first use, and crashes if an event meets one that is half made.

    pyqtgraph touches them all as it is imported, which happens on another thread.
    """
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)


def _collect_garbage_here(app: QApplication) -> None:
    """Left to itself the collector runs in any thread, and a widget must die in its own."""

    def collect() -> None:
        due = [
            count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)
        ]
        gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.disable()
    timer = QTimer(app, interval=250)
    timer.timeout.connect(collect)
    # Starting up makes many objects, and no garbage.
    QTimer.singleShot(1_500, timer, timer.start)


class FileOpener(QObject):
    """macOS passes a file that is double-clicked, or dropped on the icon, as an event."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        # At the start it also passes on the command's own words, such as main.py.
        self._echoes = {real(word) for word in sys.orig_argv}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return False
        if (path := real(event.file())) in self._echoes:
            self._echoes.remove(path)
        else:
            self._window.open_file(path)
        return True


def start_window(kind: type[Window]) -> Window:
    """Set this process up for the window, and make it."""
    # PySide reads the source of each module that is imported, for a feature that we do not use.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    start_logging()
    app = make_application()
    window = kind()
    sys.excepthook = lambda _kind, error, _trace: window.banner.complain(explained(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if sys.platform == "darwin":
        app.installEventFilter(FileOpener(window))
    return window


def run_application(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        "lowdim", description="Turn data into a map, and watch it form."
    )
    parser.add_argument("file", nargs="?", type=Path, help="a table, a matrix or a project to open")
    file = parser.parse_args(argv).file
    window = start_window(MainWindow)
    if file:
        window.open_file(file)
    window.show()
    warm_up_once_idle(window)
    status = QApplication.exec()
    # A timer may have started a job since the window closed, and Qt aborts if one is left running.
    window.jobs.finish()
    return status


def warm_up_once_idle(window: MainWindow) -> None:
    if window.jobs.busy() or "workbench" not in vars(window):
        QTimer.singleShot(500, window, partial(warm_up_once_idle, window))
    elif not has_bundled_kernels():
        start_warm_up()
