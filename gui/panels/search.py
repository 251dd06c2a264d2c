"""One box that finds rows, groups and columns."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from ..drawing.cards.line_list import LineList
from ..drawing.cards.lines import Line
from ..model.cards import Describer
from ..model.finding import Finder, Hit
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import configured, offer_clearing, row
from ..widgets.theme import theme

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_LANE = "search"


class SearchBox(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.box = QLineEdit(placeholderText="Find a row, a group or a column")
        self.box.setAccessibleName("Search")
        offer_clearing(self.box)
        self.box.textChanged.connect(self._await_pause)
        self.box.installEventFilter(self)
        self.setFocusProxy(self.box)
        self.setLayout(row(self.box))
        self.layout().setContentsMargins(0, 1, 6, 1)  # type: ignore
        # It lies over the window and takes no focus, so that typing goes on.
        self.list = configured(LineList("What was found"), focusPolicy=Qt.FocusPolicy.NoFocus)
        configured(self.list, parent=self, visible=False)
        self.list.chosen.connect(self._go)
        self.list.pointed.connect(self._point_at)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._find)
        self._finder: Finder | None = None
        self._is_behind = self._takes_first = False
        self.session.rows_changing.connect(self.box.clear)
        self.session.columns_changed.connect(self._forget)

    def sizeHint(self) -> QSize:
        """The menu bar places its corner by this, whatever width is fixed."""
        return super().sizeHint().expandedTo(self.minimumSize())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent):
            self._follow_focus(event)
        if not isinstance(event, QKeyEvent) or event.key() not in (
            *_STEPS,
            *_ENTER,
            Qt.Key.Key_Escape,
        ):
            return False
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self.list.isHidden():
            return False
        event.accept()  # Escape is also the window's shortcut, which would clear the selection.
        if event.type() == QEvent.Type.KeyPress:
            self._answer(key, event.modifiers())
        return True

    def _answer(self, key: Qt.Key, held: Qt.KeyboardModifier) -> None:
        place = self.list.currentIndex().row()
        if key == Qt.Key.Key_Escape:
            self._close()
        elif self._is_behind or self.list.isHidden():
            self._takes_first = key in _ENTER
            if not self._is_behind:
                self._find()
        elif key in _STEPS:
            self.list.go_to((place + _STEPS[key]) % len(self.list.lines))
        else:
            self.list.choose(place)

    def _follow_focus(self, event: QFocusEvent) -> None:
        if event.lostFocus():
            self.list.hide()
        elif event.gotFocus() and event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self.box.selectAll()

    def _forget(self) -> None:
        self._finder = None
        self._close()

    def _close(self) -> None:
        self._pause.stop()
        self.jobs.cancel(_LANE)
        self._is_behind = self._takes_first = False
        self.list.hide()

    def _await_pause(self, text: str) -> None:
        if not text.strip():
            self._close()
            return
        self.jobs.cancel(_LANE)
        self._is_behind, self._takes_first = True, False
        self._pause.start(min(120, len(self.session.data) // 5_000))

    def _find(self) -> None:
        finder = self._finder = self._finder or Finder(self.session.data)
        text, looks = self.box.text(), self.viewing.colouring.looks
        if text.strip():
            self._is_behind = True
            self.jobs.start(_LANE, lambda: finder.find(text, looks), self._list)

    def _list(self, hits: list[Hit]) -> None:
        self._is_behind = False
        if self._takes_first and hits:
            self._go(hits[0])
            return
        describer, window = Describer(self.session, self.viewing), self.window()
        lines = [self._line(describer, hit) for hit in hits] or [Line("", note="Nothing matches")]
        if self.list.parent() is not window:
            self.list.setParent(window)
        self.list.setStyleSheet(f"QListView {{ border: 1px solid {theme.colours.muted}; }}")
        self.list.setFixedWidth(min(28 * self.fontMetrics().height(), window.width()))
        self.list.move(
            self.box.mapTo(window, QPoint(self.box.width() - self.list.width(), self.box.height()))
        )
        self.list.show()
        self.list.show_lines(lines)
        self.list.go_to(0)
        self.list.raise_()

    def _line(self, describer: Describer, hit: Hit) -> Line:
        if hit.row is None:
            return Line(hit.text, hit, value=hit.note[:40])
        line = describer.line(hit.row)
        is_numbered = hit.text == str(hit.row + 1)
        text = line.text if is_numbered else _excerpt(hit.text, self.box.text())
        return replace(line, text=text, key=hit, likeness=None, value=hit.note[:40])

    def _point_at(self, place: int) -> None:
        hit = self.list.lines[place].key if place >= 0 else None
        self.viewing.set_hover(hit.row if hit and hit.row is not None else -1)
        if hit:
            self.list.go_to(place)

    def _go(self, hit: Hit | None) -> None:
        if hit is None:
            return
        self._close()
        self.box.selectAll()
        if hit.variable:
            self.viewing.change(colour_by=hit.variable)
        elif hit.find_rows:
            self.compute(_LANE, hit.find_rows, self.model.go_to)
        elif hit.row is not None:
            self.model.go_to([hit.row])


def _excerpt(text: str, wanted: str) -> str:
    """A long text from just before where it matches."""
    start = text.lower().find(wanted.lower().split()[0])
    return text if start < 25 else f"…{text[start - 12 : start + 100]}"
