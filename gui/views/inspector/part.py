"""What the inspector's parts have in common."""

from collections.abc import Callable, Sequence
from operator import is_
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ....engine.arrays import Array
from ....engine.errors import LowdimError
from ...drawing.cards.likeness import Likeness, paint_likeness
from ...drawing.cards.line_list import LineList
from ...drawing.scenes.scene import small_font
from ...model.cards import Describer
from ...pane import View
from ...widgets.builders import column, elided_label, row


class Part(QWidget):
    """A heading over something about the selection. It hides when it has nothing to say."""

    def __init__(self, inspector: View) -> None:
        super().__init__()
        self.model, self.jobs = inspector.model, inspector.jobs
        self.session, self.viewing = inspector.session, inspector.viewing
        self.heading = elided_label("heading")
        self.header = row((self.heading, 1), spacing=0)
        self.header.setContentsMargins(3, 0, 3, 0)
        self.body = column(self.header, spacing=2)
        self.setLayout(self.body)
        self._basis: Sequence[Any] = ()

    def show_rows(self, describer: Describer, rows: Array) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        self._basis = ()
        self.jobs.cancel(self)
        self.hide()

    def is_new(self, *basis: Any) -> bool:
        """Whether any of what the part is worked out from is another object than last time."""
        last, self._basis = self._basis, basis
        return len(last) != len(basis) or not all(map(is_, last, basis))

    def work_out(self, work: Callable[[], Any], then: Callable[[Any], Any]) -> None:
        """At once if the table is small, so that nothing flickers. Until then the part is dim."""

        def finish(found: Any) -> None:
            self.setEnabled(True)
            then(found)

        def give_up(_error: LowdimError) -> None:
            self.hide()

        data = self.session.data
        if len(data) * (len(data.columns) + 20 * len(data.labels)) < 100_000:
            self.jobs.cancel(self)
            finish(work())
        else:
            self.setEnabled(False)
            self.jobs.start(self, work, finish, on_error=give_up)

    def list_of_rows(self, name: str) -> LineList:
        """Pointing at a line rings its row on the map, and a click goes to it."""
        rows = LineList(name)
        rows.pointed.connect(
            lambda place: self.viewing.set_hover(rows.lines[place].key if place >= 0 else -1)
        )
        rows.chosen.connect(lambda row: self.model.go_to([row]))
        self.body.addWidget(rows)
        return rows

    def list_of_variables(self, name: str) -> LineList:
        variables = LineList(name)
        variables.chosen.connect(lambda variable: self.viewing.change(colour_by=variable))
        self.body.addWidget(variables)
        return variables


class Likenesses(QWidget):
    """One picture or curve, or a few side by side with their captions."""

    def __init__(self, lines_high: float) -> None:
        super().__init__()
        self.shown: dict[str, Likeness] = {}
        self._lines_high = lines_high

    def show_likenesses(self, shown: dict[str, Likeness]) -> None:
        self.shown = shown
        self.setVisible(bool(shown))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(round(self._lines_high * self.width() / 18))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(small_font(self.font()))
            width = self.width() / max(len(self.shown), 1)
            for place, (caption, likeness) in enumerate(self.shown.items()):
                box = QRectF(place * width, 0, width, self.height())
                painter.drawText(
                    box, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, caption
                )
                foot = painter.fontMetrics().height() + 1 if caption else 0
                paint_likeness(painter, likeness, box.adjusted(3, 0, -3, -foot))
