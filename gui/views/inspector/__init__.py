"""What the selected rows are."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea

from ....engine.wording import counted
from ...drawing.cards.line_list import keep_room_for_scroll_bar
from ...model.cards import Describer
from ...model.model import Model
from ...model.relabelling import LabelEditor
from ...pane import View
from ...tasks.jobs import Jobs
from ...widgets.builders import (
    Action,
    button,
    column,
    configured,
    elided_label,
    holder,
    label,
    row,
    tool_button,
    tooltip,
)
from .apart import ApartPart
from .gallery import GalleryPart
from .labels import LabelsPart
from .nearest import NearestPart
from .part import Part
from .portrait import PortraitPart, ValuesPart

_USES = ("Name…", "Map alone", "Export…")


class InspectorView(View):
    lag = 30

    def __init__(
        self, model: Model, jobs: Jobs, uses: Sequence[QAction], editor: LabelEditor
    ) -> None:
        """`uses` save the selection as a label, map it, and export it."""
        super().__init__(model, jobs)
        self.setProperty("role", "pane")
        self.title, self.remark = elided_label("strong"), label("", "muted", wrap=True)
        self.portrait, self.gallery = PortraitPart(self), GalleryPart(self)
        self.labels, self.nearest = LabelsPart(self, editor), NearestPart(self)
        self.values, self.apart = ValuesPart(self), ApartPart(self)
        self._parts: list[Part] = []
        self._body = column(None, margin=5, spacing=8)
        body = holder(self._body)
        self._scroll = configured(QScrollArea(), widgetResizable=True, widget=body)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        keep_room_for_scroll_bar(self._scroll)
        for part in (body, self._scroll.viewport()):
            part.setAutoFillBackground(False)
        self._uses = {
            button(text, use.trigger, "link", use.iconText().rstrip("…")): use
            for text, use in zip(_USES, uses, strict=True)
        }
        for use in uses:
            use.enabledChanged.connect(self._enable_uses)
        close = tool_button(Action(self, "Select none", self._clear, picture="close"), side=16)
        top = column(row((self.title, 1), close), self.remark, spacing=0)
        top.setContentsMargins(8, 2, 0, 0)
        uses_row = row(*self._uses, None, margin=2, spacing=4)
        self.setLayout(column(top, (self._scroll, 1), uses_row, margin=2, spacing=0))
        self._selection = self._colouring = None
        self._put_in_order(has_looks=False)
        session = self.session
        self.viewing.look_changed.connect(self._follow_colours)
        session.rows_changing.connect(self._forget)
        self.watch(
            self._refresh,
            session.selection_changed,
            session.columns_changed,
            session.current_changed,
            session.prepared_changed,
        )

    def _follow_colours(self) -> None:
        if self.viewing.colouring is not self._colouring:
            self.put_off(self._refresh)

    def _refresh(self) -> None:
        selection, self._colouring = self.session.selection, self.viewing.colouring
        describer, rows = Describer(self.session, self.viewing), np.flatnonzero(selection)
        if selection is not self._selection:
            self._scroll.verticalScrollBar().setValue(0)
        self._selection = selection
        title = describer.title(rows[0]) if len(rows) == 1 else counted(len(rows), "row")
        configured(self.title, text=title, toolTip=tooltip(title))
        remark = self._remark_on(rows)
        configured(self.remark, text=remark, visible=bool(remark))
        self._enable_uses()
        self._put_in_order(describer.has_pictures or describer.has_prose)
        for part in self._parts:
            part.show_rows(describer, rows)

    def _put_in_order(self, has_looks: bool) -> None:
        """Pictures and texts say more than the numbers that stand for them."""
        parts = [self.portrait, self.labels, self.apart, self.values, self.gallery, self.nearest]
        if has_looks:
            parts = [
                self.portrait,
                self.gallery,
                self.labels,
                self.apart,
                self.nearest,
                self.values,
            ]
        if parts != self._parts:
            self._parts = parts
            for place, part in enumerate(parts):
                self._body.insertWidget(place, part)

    def _remark_on(self, rows: np.ndarray) -> str:
        result, shown = self.session.result, self.viewing.colouring.shown
        absent = int(np.isnan(result.coords[rows, 0]).sum()) if result else 0
        hidden = 0 if shown is None else int((~shown[rows]).sum())
        remarks = []
        for count, words in ((absent, "not on this map"), (hidden, "hidden by the legend")):
            if count:
                some = "It is" if len(rows) == 1 else f"{count:,} {'is' if count == 1 else 'are'}"
                remarks.append(f"{some} {words}.")
        return " ".join(remarks)

    def _enable_uses(self) -> None:
        for link, use in self._uses.items():
            link.setEnabled(use.isEnabled())

    def _forget(self) -> None:
        for part in self._parts:
            part.forget()

    def _clear(self) -> None:
        self.session.select(np.zeros(len(self.session.data), bool))
