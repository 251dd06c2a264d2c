"""The legend that the views of the points share. A click on a group selects it."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QResizeEvent

from ..drawing.legend import Legend
from ..drawing.scene import small_font
from ..layers import strokes_of
from ..pane import View
from ..theme import theme
from ..widgets import tooltip
from ..workspace import Workspace

_CORNER = QPointF(8, 0)


class KeyView(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setFont(small_font(self.font()))
        self._lay_out()
        self.watch(
            self._lay_out,
            workspace.look_changed,
            workspace.current_changed,
            workspace.gallery_changed,
        )

    def _lay_out(self) -> None:
        metrics, width = QFontMetricsF(self.font()), self.width() - 2 * _CORNER.x()
        self.legend = Legend(
            self.workspace.colouring, strokes_of(self.workspace), metrics, width, 3
        )
        self.setFixedHeight(round(max(self.legend.height, metrics.height() * 1.25)))
        self.setToolTip(
            tooltip("Click a group to select it." if self.workspace.colouring.groups else "")
        )
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(_CORNER)
            self.legend.paint(painter, theme.colours)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        colouring, group = (
            self.workspace.colouring,
            self.legend.group_at(event.position() - _CORNER),
        )
        if group in colouring.groups and colouring.codes is not None:
            self.workspace.select(
                colouring.codes == colouring.groups.index(group), event.modifiers()
            )
