"""What commands may ask of the window: to tell, to ask, and to show."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QMessageBox, QWidget

from ...engine.errors import LowdimError
from ..drawing.printing.drawing import Drawing
from ..model.run_settings import RunSettings
from ..widgets.builders import tooltip
from ..widgets.theme import theme
from . import file_dialogs
from .banner import Banner


class Panes(Protocol):
    def show_tab(self, title: str, roomy: bool = False) -> Any: ...

    def figures(self, most_new: int | None = None) -> dict[str, Drawing]: ...


class Services:
    """The `Shell` of the commands."""

    def __init__(
        self, window: QWidget, banner: Banner, panes: Panes, settings: RunSettings
    ) -> None:
        self._window, self._banner, self._panes, self._settings = window, banner, panes, settings

    def tell(self, news: str) -> None:
        self._banner.tell(news)

    def complain(
        self, error: LowdimError, offer: str = "", do: Callable[[], Any] | None = None
    ) -> None:
        self._settings.mark(error)
        self._banner.complain(error, offer, do)

    def ask(self, title: str, question: str, *answers: str) -> str:
        buttons = [QMessageBox.StandardButton[answer] for answer in answers]
        chosen = QMessageBox.question(
            self._window, title, tooltip(question), reduce(or_, buttons), buttons[0]
        )
        return str(QMessageBox.StandardButton(chosen).name)

    def ask_to_open(self, title: str) -> Path | None:
        return file_dialogs.ask_to_open(self._window, title)

    def ask_to_save(self, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
        return file_dialogs.ask_to_save(self._window, title, stem, formats)

    def ask_for_text(self, title: str, prompt: str, text: str) -> str:
        typed, given = QInputDialog.getText(self._window, title, prompt, text=text)
        return typed.strip() if given else ""

    def show_dialog(self, dialog: QDialog) -> None:
        dialog.setParent(self._window, dialog.windowFlags())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if dialog.isModal():
            dialog.open()
        else:
            dialog.show()

    def show_pane(self, title: str, roomy: bool = False) -> Any:
        return self._panes.show_tab(title, roomy)

    def present(self, presenting: bool) -> None:
        theme.set_large(presenting)
        state, full = self._window.windowState(), Qt.WindowState.WindowFullScreen
        self._window.setWindowState(state | full if presenting else state & ~full)
        if presenting:
            self.tell("F5 ends the presentation.")

    def figures(self, most_new: int | None = None) -> dict[str, Drawing]:
        return self._panes.figures(most_new)
