"""Making a figure of any view, with a preview that follows each change."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSize, QSizeF, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QTabWidget

from ....engine.errors import LowdimError
from ...drawing.printing.drawing import Drawing
from ...drawing.printing.figure import Printed, figure_size, names_note, print_image
from ...drawing.printing.settings import FigureSettings
from ...model.model import Model
from ...tasks.jobs import Jobs
from ...widgets.builders import button, column, combo_box, configured, holder, label, restyle, row
from .marks import MarksForm
from .names import NameList
from .page import PageForm
from .preview import Preview

Use = Callable[[Drawing, FigureSettings, str], bool]  # says whether the user went through with it
_LANE = "figure preview"
_TABS, _PAUSE = 4, 150  # those that have figures, and the milliseconds between making them
_USUAL_SIZE = QSize(1_200, 760)


@dataclass(frozen=True, eq=False)
class _Proof:
    settings: FigureSettings
    printed: Printed[QImage]
    size: QSizeF  # millimetres
    axis_titles: list[str]


class FigureDialog(QDialog):
    def __init__(
        self,
        model: Model,
        jobs: Jobs,
        figures: Callable[[int], dict[str, Drawing]],  # takes how many tabs it may make
        save: Use,
        copy: Use,
    ) -> None:
        super().__init__()
        configured(self, windowTitle="Export a figure", modal=True)
        self._model, self._jobs, self._figures = model, jobs, figures
        self._is_stale = False
        self.view = combo_box("What the figure shows. A map keeps its zoom and its pose.")
        self.view.setAccessibleName("Figure")
        self.page = PageForm(model, self.view.currentText)
        self.marks, self.names = MarksForm(model), NameList(model.arranging, model.viewing)
        self.preview, self.note = Preview(), label("", "muted", wrap=True)
        self.choose = button(
            "Choose which…", lambda: self.tabs.setCurrentWidget(self.names), "link"
        )
        self.choose.hide()
        self.tabs = QTabWidget(documentMode=True)
        for title, part in (("Page", self.page), ("Marks", self.marks), ("Names", self.names)):
            self.tabs.addTab(part, title)
        self.save = button("Save…", lambda: self._use(save), "primary", "As PNG, SVG or PDF.")
        self.save.setDefault(True)
        self.copy = button("Copy", lambda: self._use(copy), tip="As a picture, to paste elsewhere.")
        buttons = row(button("Close", self.reject), self.copy, self.save)
        side = holder(column(self.view, (self.tabs, 1), buttons))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 48))
        self.note.setMinimumHeight(self.choose.sizeHint().height())
        sheet = column((self.preview, 1), row((self.note, 1), self.choose))
        self.setLayout(row((sheet, 1), side, margin=12, spacing=14))
        self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._draw)
        self.preview.moved.connect(model.arranging.move_name)
        self.preview.dropped.connect(model.arranging.drop_name)
        self.view.activated.connect(self.page.refresh)
        viewing, session = model.viewing, model.session
        for signal in (
            self.view.activated,
            self.preview.resized,
            viewing.look_changed,
            viewing.figure_changed,
            model.arranging.changed,
            session.runs_changed,
        ):
            signal.connect(self._schedule)
        self.finished.connect(self._end)
        self._list_views(0)
        # Some views are worked out only now that they are wanted.
        jobs.changed.connect(self._list_more)
        for turn in range(1, _TABS + 1):
            QTimer.singleShot(turn * _PAUSE, self, partial(self._list_more, 1))

    @property
    def settings(self) -> FigureSettings:
        return self._model.viewing.state.figure_for(self.view.currentText())

    def _list_more(self, most_new: int = 0) -> None:
        if self.isVisible():
            self._list_views(most_new)

    def _list_views(self, most_new: int) -> None:
        was_empty = not self.view.count()
        self.view.addItems(
            [name for name in self._figures(most_new) if self.view.findText(name) < 0]
        )
        for part in (self.save, self.copy):
            part.setEnabled(bool(self.view.count()))
        if was_empty:
            self.page.refresh()
            self._schedule()

    def _schedule(self) -> None:
        self._is_stale = True
        self._soon.start()

    def _draw(self) -> None:
        """One at a time, and the last to the end, so that a dragged slider is followed."""
        if self._jobs.busy(_LANE) or not (self._is_stale and self.isVisible()):
            return
        self._is_stale = False
        if drawing := self._figures(0).get(self.view.currentText()):
            work = partial(_proof, drawing, self.settings, self.preview.room())
            self._jobs.start(_LANE, work, self._show, on_error=self._refuse, on_end=self._draw)
        else:
            self.preview.show_figure(None, self.settings)
            self._remark("There is nothing to draw yet.")

    def _show(self, proof: _Proof) -> None:
        views, left_out = proof.printed.views, proof.printed.names_left_out
        self.preview.show_figure(proof.printed, proof.settings)
        self.page.show_proof(proof.size, proof.axis_titles, is_map=bool(views))
        self.names.show_names(views)
        for part in (self.marks, self.names):
            self.tabs.setTabVisible(self.tabs.indexOf(part), bool(views))
        if left_out:
            self._remark(f"{names_note(left_out)} Try a larger figure or smaller text.", "finding")
        else:
            has_names = any(view.names or view.tags for view in views)
            self._remark("Drag a name to move it." if has_names else "")
        self.choose.setVisible(bool(left_out))

    def _refuse(self, error: LowdimError) -> None:
        self.preview.show_figure(None, self.settings)
        self._remark(str(error), "finding")

    def _remark(self, text: str, role: str = "muted") -> None:
        self.note.setText(text)
        restyle(self.note, "role", role)
        self.choose.hide()

    def _use(self, use: Use) -> None:
        self.save.setFocus()  # A number that is still being typed counts too.
        name = self.view.currentText()
        if (drawing := self._figures(0).get(name)) and use(drawing, self.settings, name):
            self.accept()

    def _end(self) -> None:
        self._jobs.cancel(_LANE)


def _proof(drawing: Drawing, settings: FigureSettings, room: QSizeF) -> _Proof:
    printed = print_image(drawing, settings, room)
    return _Proof(settings, printed, figure_size(drawing, settings), drawing.axis_titles(settings))
