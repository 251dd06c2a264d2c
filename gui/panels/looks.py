"""What colours, shapes, sizes, paths and panels stand for, each with its legend."""

import re
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from ..drawing.colours.keys import GroupKey, Key, QuantityKey
from ..drawing.colours.variables import (
    BY_ERROR,
    BY_NOTHING,
    Variable,
    has_variable,
    title_of,
    variables_of,
)
from ..drawing.legends.entries import Section, stroke_entry
from ..drawing.legends.layout import legend_across
from ..drawing.marks.basic import Stroke
from ..drawing.scenes.layers import strokes_of
from ..drawing.scenes.scene import small_font
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import button, column, elided_label, holder, label, row, tooltip
from ..widgets.picker import Picker
from ..widgets.theme import theme
from .group_list import GroupList
from .histogram import Histogram


@dataclass(frozen=True)
class _Use:
    caption: str
    tip: str
    link: str = ""  # what offers it, while it is not in use
    unset: str = "Nothing"


# By their fields in the view's state, or in its arrangement.
_MARKERS = {
    "colour_by": _Use("Colour by", "A label, a column, or how badly each point is placed."),
    "shape_by": _Use("Shape by", "Up to six groups, or ranges of a quantity.", "Shape"),
    "size_by": _Use("Size by", "A point's area grows with its value.", "Size"),
}
_ARRANGED = {
    "path_by": _Use(
        "Paths by", "Joins the rows of each group, such as a subject's.", "Paths", "All rows"
    ),
    "path_order": _Use(
        "in order of", "What a path follows, such as time.", unset="The file's rows"
    ),
    "split_by": _Use("Panels by", "Gives each group a map of its own.", "Panels"),
}
_TIME = re.compile(
    r"(?<![a-z])(time|day|date|week|month|year|visit|hour|session|wave)(s|point)?(?![a-z])", re.I
)
_MOST_GUESSED = 100  # Past these come the columns of a wide table, such as genes.


class LooksPanel(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.pickers: dict[str, Picker] = {}
        self.links, self._rows, self._opened = {}, {}, set()
        self._captions: list[QLabel] = []
        self.legends = {name: KeyViews(model) for name in _MARKERS}
        layout, offers = column(spacing=3), row(spacing=0)
        for name, use in (_MARKERS | _ARRANGED).items():
            layout.addWidget(self._row(name, use))
            if legend := self.legends.get(name):
                layout.addWidget(legend.groups, 300 if name == "colour_by" else 100)
                layout.addWidget(legend.histogram)
                legend.show_key(None)
            if use.link:
                self.links[name] = button(
                    f"+ {use.link}", partial(self._open, name), "link", use.tip
                )
                offers.addWidget(self.links[name])
        offers.addStretch()
        self.hidden_note = elided_label("strong")
        self.show_all = button("Show all", self.viewing.show_all_rows, "link")
        self._hiding = holder(row((self.hidden_note, 1), self.show_all))
        self.lines = _Lines()
        layout.addWidget(self._hiding)
        layout.addLayout(offers)
        layout.addWidget(self.lines)
        layout.addStretch()
        self.setLayout(layout)
        session, viewing = self.session, self.viewing
        session.rows_changed.connect(self._opened.clear)
        self.watch(self._list_variables, session.columns_changed)
        self.watch(self._show_choices, viewing.look_changed, viewing.colours_outdated)
        self.watch(self._show_keys, viewing.look_changed, session.rows_changed)
        self.watch(self._show_selection, session.selection_changed)
        changes = viewing.look_changed, viewing.gallery_changed, model.arranging.changed
        self.watch(self._show_lines, *changes, session.current_changed, session.assessed)

    def height_lacking(self) -> int:
        """How much taller than it asks to be it would have to be, to list every group."""
        lists = (one.groups for one in self.legends.values() if not one.groups.isHidden())
        return sum(one.maximumHeight() - one.sizeHint().height() for one in lists)

    def _row(self, name: str, use: _Use) -> QWidget:
        picker = self.pickers[name] = Picker("Type a name", f"{use.tip} Type to find it.")
        picker.setAccessibleName(use.caption)
        picker.picked.connect(partial(self._choose, name))
        self._captions.append(caption := label(use.caption))
        parts = row(caption, (picker, 1), spacing=2)
        if use.link:
            remove = button("×", partial(self._remove, name), "cross", "Remove")
            remove.setAccessibleName(f"Remove {use.link.lower()}")
            remove.setFixedWidth(24)
            parts.addWidget(remove)
        self._rows[name] = holder(parts)
        return self._rows[name]

    def _chosen(self, name: str) -> Variable | None:
        if name == "colour_by":
            return self.viewing.colour_by
        state = self.viewing.state
        variable = getattr(state if name in _MARKERS else state.arrangement, name)
        return variable if variable and has_variable(self.session.data, variable) else None

    def _choose(self, name: str, variable: Variable) -> None:
        changes = {name: None if variable == BY_NOTHING and name != "colour_by" else variable}
        if name == "path_by":
            # With nothing chosen here, an order still gives one path through all the rows.
            changes["path_order"] = self._chosen("path_order") or self._time_beside(variable)
            self._opened.add(name)
        else:
            self._opened.discard(name)
        (self.viewing.change if name in _MARKERS else self.model.arranging.change)(**changes)

    def _remove(self, name: str) -> None:
        if name == "path_by":
            self._opened.discard(name)
            self.model.arranging.change(path_by=None, path_order=None)
        else:
            self._choose(name, BY_NOTHING)

    def _time_beside(self, subject: Variable) -> Variable | None:
        others = (one for one in variables_of(self.session.data)[:_MOST_GUESSED] if one != subject)
        return next((one for one in others if _TIME.search(one[1])), None)

    def _open(self, name: str) -> None:
        self._opened.add(name)
        self._show_choices()
        # The list drops from where the picker has come to lie.
        if layout := self.layout():
            layout.activate()
        self.pickers[name].setFocus()
        self.pickers[name].open_list()

    def _list_variables(self) -> None:
        data = self.session.data
        keys = variables_of(data)
        texts = [title_of(data, variable) for variable in keys]
        notes = [""] * len(keys)
        for place, values in enumerate(data.labels.values()):
            notes[place] = "groups" if isinstance(values[0], str) else "quantity"
        for name, use in (_MARKERS | _ARRANGED).items():
            its_texts, its_keys, its_notes = [use.unset, *texts], [BY_NOTHING, *keys], ["", *notes]
            if name in _MARKERS:
                after_labels = 1 + len(data.labels)
                its_texts.insert(after_labels, BY_ERROR[1])
                its_keys.insert(after_labels, BY_ERROR)
                its_notes.insert(after_labels, "")
            self.pickers[name].set_entries(its_texts, its_keys, its_notes)
        self._show_choices()

    def _show_choices(self) -> None:
        chosen = {name: self._chosen(name) for name in self.pickers}
        used = self._opened | {name for name, variable in chosen.items() if variable}
        if used & (paths := {"path_by", "path_order"}):
            used |= paths
        width = max(self.fontMetrics().horizontalAdvance(one.text()) for one in self._captions)
        for caption in self._captions:
            caption.setFixedWidth(width + 6)
        for name, picker in self.pickers.items():
            picker.set_current(chosen[name] or BY_NOTHING)
            self._rows[name].setVisible(name in used)
            if name in self.links:
                self.links[name].setVisible(name not in used)

    def _show_keys(self) -> None:
        colouring = self.viewing.colouring
        keys = {f"{key.channels[0]}_by": key for key in colouring.keys}
        for name, legend in self.legends.items():
            legend.show_key(keys.get(name))
        self._hiding.setVisible(colouring.shown is not None)
        if colouring.shown is not None:
            titles = ", ".join(title_of(self.session.data, one) for one in colouring.filters)
            note = f"{(~colouring.shown).sum():,} hidden by {titles}"
            self.hidden_note.setText(note)
            self.hidden_note.setToolTip(tooltip(f"{note}. The map is still made from all rows."))

    def _show_selection(self) -> None:
        for legend in self.legends.values():
            if isinstance(legend.key, GroupKey):
                legend.groups.show_selection()

    def _show_lines(self) -> None:
        frame = None if self.viewing.gallery else self.session.shown
        self.lines.show_strokes(strokes_of(self.model.staging(), frame) if frame else [])


class KeyViews:
    """A list or a histogram, whichever the variable calls for."""

    def __init__(self, model: Model) -> None:
        self.groups, self.histogram = GroupList(model), Histogram(model)
        self.key: Key | None = None

    def show_key(self, key: Key | None) -> None:
        if isinstance(key, GroupKey) and key is not self.key:
            self.groups.show_key(key)
        elif isinstance(key, QuantityKey):
            self.histogram.show_key(key)
        self.key = key
        self.groups.setVisible(isinstance(key, GroupKey))
        self.histogram.setVisible(isinstance(key, QuantityKey))


class _Lines(QWidget):
    """The key to the lines on the map."""

    strokes: list[Stroke]

    def __init__(self) -> None:
        super().__init__()
        self.show_strokes([])

    def show_strokes(self, strokes: list[Stroke]) -> None:
        self.setFont(small_font(QApplication.font()))
        self.strokes, line = strokes, self.fontMetrics().height()
        sections = [Section("", list(map(stroke_entry, strokes)))]
        self.legend = legend_across(sections, self.font(), self.width() - 4, 7 * line)
        self.setFixedHeight(round(self.legend.height))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_strokes(self.strokes)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.legend.paint(painter, QPointF(4, 0), theme.colours)
