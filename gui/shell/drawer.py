"""The analyses' tabs. A click on one opens it under the map, and another closes it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPushButton, QStackedWidget

from ..pane import View
from ..widgets.builders import button, configured, holder, row


class Drawer(QObject):
    opened = Signal(bool)  # whether it needs much room

    def __init__(
        self, parent: QObject, questions: Mapping[str, str], make_view: Callable[[str], View]
    ) -> None:
        super().__init__(parent)
        self.current: str | None = None
        self.body = configured(QStackedWidget(), minimumHeight=130, visible=False)
        self.body.setProperty("role", "pane")
        self._make_view = make_view
        self._views: dict[str, View] = {}
        self.tabs: dict[str, QPushButton] = {}
        for title, question in questions.items():
            tab = button(title, partial(self.toggle, title), "tab", question.replace("&", ""))
            self.tabs[title] = configured(tab, checkable=True)
        self.bar = holder(row(*self.tabs.values(), spacing=0))

    def view(self, title: str) -> Any:
        """A tab's view is made when it is first wanted."""
        if title not in self._views:
            self._views[title] = self._make_view(title)
            self.body.addWidget(self._views[title])
        return self._views[title]

    def has_made(self, title: str) -> bool:
        return title in self._views

    def open(self, title: str, roomy: bool = False) -> Any:
        view = self.view(title)
        self.body.setCurrentWidget(view)
        self._mark(title)
        self.opened.emit(roomy)
        view.catch_up()
        return view

    def close(self) -> None:
        self._mark(None)

    def toggle(self, title: str) -> None:
        if title == self.current:
            self.close()
        else:
            self.open(title)

    def _mark(self, title: str | None) -> None:
        self.current = title
        self.body.setVisible(title is not None)
        for name, tab in self.tabs.items():
            tab.setChecked(name == title)
