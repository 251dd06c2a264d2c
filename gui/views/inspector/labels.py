"""The labels of the selected rows, which can be edited, and the groups that the rows fall in."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from ....engine.arrays import Array
from ....engine.data.dataset import Dataset
from ....engine.wording import counted, percent, readable
from ...drawing.cards.line_list import LineList
from ...drawing.cards.lines import Line
from ...drawing.colours.grouping import Grouping, grouping_of
from ...drawing.colours.looks import Looks
from ...model.cards import BLANK, Describer
from ...model.relabelling import LabelEditor
from ...pane import View
from ...widgets.builders import button, cell_text
from ...widgets.label_edit import LabelEdit
from ...widgets.theme import theme
from .part import Part

_FIRST_LABELS, _MOST_LABELS, _MOST_GROUPS = 6, 200, 6
_EDIT = "Edit"


class LabelsPart(Part):
    def __init__(self, inspector: View, editor: LabelEditor) -> None:
        super().__init__(inspector)
        self._editor, self._most = editor, _FIRST_LABELS
        self.more = button("", self._toggle_more, "link")
        self.header.addWidget(self.more)
        self.list, self.groups = LineList("Labels"), LineList("The selection's groups")
        self.list.chosen.connect(self.edit)
        self.groups.chosen.connect(self._narrow)
        self.body.addWidget(self.groups)
        self.body.addWidget(self.list)

    def show_rows(self, describer: Describer, rows: Array) -> None:
        data, titles, colouring = describer.data, describer.labels, self.viewing.colouring
        if not (len(rows) and titles):
            self.forget()
            return
        if not self.is_new(data, self.session.selection, colouring, self._most):
            return
        has_more = len(titles) > _FIRST_LABELS
        self.more.setVisible(has_more)
        self.more.setText("Show more" if self._most == _FIRST_LABELS else "Show fewer")
        titles, main = titles[: self._most], describer.group_labels[:1]
        if len(rows) == 1:
            self.jobs.cancel(self)
            self.setEnabled(True)
            self._list(
                "Labels" if has_more else "", [], [describer.label_line(t, rows[0]) for t in titles]
            )
            return

        def work() -> tuple[list[Line], list[Line]]:
            groups = [
                line
                for title in main
                for line in _group_lines(describer, title, rows, colouring.looks)
            ]
            return groups, [_summary(data, title, rows, colouring.looks) for title in titles]

        self.work_out(
            work, lambda found: self._list(f"By {main[0]}" if found[0] else "Labels", *found)
        )

    def edit(self, title: str) -> None:
        data, rows = self.session.data, np.flatnonzero(self.session.selection).tolist()
        place = [line.key for line in self.list.lines].index(title)
        cell = self.list.visualRect(self.list.model().index(place, 0))
        cell.setLeft(cell.left() + round(0.3 * cell.width()))
        has_one_value = len(rows) == 1 and cell_text(data.labels[title][rows[0]])
        text = self.list.lines[place].text if has_one_value else ""
        apply = partial(self._editor.type_label, title, rows)
        LabelEdit(self.list, cell, text, self._editor.choices(title), apply)

    def _list(self, heading: str, groups: list[Line], labels: list[Line]) -> None:
        self.heading.setText(heading)
        self.heading.setVisible(bool(heading))
        self.groups.show_lines(groups)
        self.list.show_lines([replace(line, value=_EDIT, is_link=True) for line in labels])
        self.show()

    def _toggle_more(self) -> None:
        self._most = _MOST_LABELS if self._most == _FIRST_LABELS else _FIRST_LABELS
        self.show_rows(
            Describer(self.session, self.viewing), np.flatnonzero(self.session.selection)
        )

    def _narrow(self, key: tuple[Grouping, Array]) -> None:
        grouping, codes = key
        self.session.select(self.session.selection & np.isin(grouping.codes, codes))


def _group_lines(describer: Describer, title: str, rows: Array, looks: Looks) -> list[Line]:
    grouping = grouping_of(describer.data, ("label", title), looks)
    assert grouping
    codes = grouping.codes[rows]
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(order) == 1:
        return []
    lines = []
    # The last line pools all the groups that are left.
    for some in np.split(order, range(1, min(len(order), _MOST_GROUPS))):
        count, whole = int(counts[some].sum()), int(grouping.counts[some].sum())
        name = f"{len(some):,} others"
        dot = describer.dot(title, int(rows[(codes == some[0]).argmax()]))
        if len(some) == 1:
            name = grouping.names[int(some[0])]
        elif dot:
            dot = QColor(theme.colours.line)
        tip = f"{name}: {count:,} of the {whole:,} in the data. Click to select only these."
        bar = 0.0, count / len(rows)
        lines.append(Line(name, (grouping, some), dot=dot, bar=bar, value=f"{count:,}", tip=tip))
    return lines


def _summary(data: Dataset, title: str, rows: Array, looks: Looks) -> Line:
    """A label's commonest group among the rows, or its mean."""
    values = data.labels[title]
    if not isinstance(values[0], str):
        known = np.asarray(values, float)[rows]
        if not len(known := known[np.isfinite(known)]):
            return Line(BLANK, title, lead=title)
        tip = f"{title}: from {readable(known.min(), 4)} to {readable(known.max(), 4)}"
        return Line(readable(known.mean(), 4), title, lead=title, note="on average", tip=tip)
    grouping = grouping_of(data, ("label", title), looks)
    assert grouping
    counts = np.bincount(grouping.codes[rows])
    code = int(counts.argmax())
    if counts[code] == 1:
        return Line(counted(len(rows), "value"), title, lead=title)
    name, share = grouping.names[code], percent(counts[code] / len(rows))
    tip = f"{title}: {share} are {name}"
    if rest := len(data) - len(rows):
        tip += f", against {percent((grouping.counts[code] - counts[code]) / rest)} of the rest"
    return Line(name, title, lead=title, note=f"({share})", tip=tip)
