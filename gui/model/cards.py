"""What a row is, for whoever points at it or inspects it."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtGui import QColor

from ...engine.arrays import dense
from ...engine.data.dataset import Dataset
from ...engine.data.edits import differ
from ...engine.data.portraits import Portrait, Spectra, portrait_of
from ...engine.data.summaries import ROW_SUMMARIES
from ...engine.preparing.prepare import Prepared
from ...engine.statistics.odd_labels import group_labels
from ...engine.wording import readable
from ..drawing.cards.card import Card
from ..drawing.cards.likeness import Curves, Likeness, StoredImage
from ..drawing.cards.lines import Line
from ..drawing.colours.looks import look_of
from ..drawing.colours.variables import Variable
from .session import Session
from .view_state import Viewing

BLANK = "(blank)"
_LONGEST_TITLE = 40

_portraits: WeakKeyDictionary[Dataset, Portrait] = WeakKeyDictionary()


class Describer:
    """Describes the rows of the data as it now is, with the names and colours of the legend."""

    def __init__(self, session: Session, viewing: Viewing) -> None:
        self.data, self._viewing = session.data, viewing
        self._colouring = viewing.colouring

    @cached_property
    def portrait(self) -> Portrait:
        if self.data not in _portraits:
            _portraits[self.data] = portrait_of(self.data)
        return _portraits[self.data]

    @property
    def has_pictures(self) -> bool:
        return bool(self.data.images or self.portrait.pixels)

    @property
    def has_prose(self) -> bool:
        return bool(self.portrait.texts) or self.portrait.has_prose_names

    @cached_property
    def group_labels(self) -> list[str]:
        """The one that colours the map comes first."""
        return self._colouring_first(group_labels(self.data))

    @cached_property
    def labels(self) -> list[str]:
        """All but prose. The one that colours the map comes first."""
        return self._colouring_first([t for t in self.data.labels if t not in self.portrait.texts])

    def title(self, row: int) -> str:
        name = self.data.names[row]
        if name == str(row + 1) or self._is_long(name):
            return f"Row {row + 1}"
        return name

    def prose(self, row: int) -> str:
        titles, name = self.portrait.texts, self.data.names[row]
        texts = [self.data.labels[title][row] for title in titles]
        if len(titles) > 1:
            texts = [f"{title}: {text}" for title, text in zip(titles, texts, strict=True) if text]
        return "\n\n".join(filter(None, [name if self._is_long(name) else "", *texts]))

    def colour(self, row: int) -> QColor:
        return QColor(*self._colouring.colours[row].tolist())

    def dot(self, title: str, row: int) -> QColor | None:
        """A row's colour, if this label gives it."""
        return self.colour(row) if self._viewing.colour_by == ("label", title) else None

    def shown(self, title: str, value: Any) -> str:
        """A label's value, by the name that the legend has for it."""
        if not isinstance(value, str):
            return value_text(value)
        return look_of(self._colouring.looks, ("label", title)).names.get(value, value) or BLANK

    def likeness(self, row: int) -> Likeness | None:
        if self.data.images:
            return StoredImage(self.data.images, row)
        if pixels := self.portrait.pixels:
            return pixels.picture(dense(self.data.numbers[row : row + 1])[0])
        return self.curves([row])

    def curves(self, rows: Sequence[int]) -> Curves | None:
        if not isinstance(spectra := self.portrait.profile, Spectra):
            return None
        values = dense(self.data.numbers[list(rows)]).astype(float)
        return Curves(spectra, values, [self.colour(row) for row in rows])

    def line(self, row: int, value: str = "") -> Line:
        """A row in a list: what it is, and its group."""
        prose, groups = self.prose(row), self.group_labels[:1]
        name = self.title(row)
        text = prose if prose and name == f"Row {row + 1}" else name
        note = " ".join(self._group_of(title, row) for title in groups)
        tip = "\n".join(filter(None, [name, prose[:600], note]))
        if text is prose and groups and self.dot(groups[0], row):
            note = ""  # The dot says it, and the text needs the room.
        likeness = self.likeness(row) if self.has_pictures else None
        return Line(text, row, likeness, dot=self.colour(row), note=note, value=value, tip=tip)

    def label_line(self, title: str, row: int) -> Line:
        value = self.data.labels[title][row]
        before = self.data.unedited.get(title, self.data.labels[title])[row]
        note = f"was {self.shown(title, before)}" if differ(value, before) else ""
        return Line(
            self.shown(title, value), title, lead=title, dot=self.dot(title, row), note=note
        )

    def profile(self, row: int, most: int) -> tuple[str, list[Line]]:
        """A heading, and a line for each of a row's most telling values."""
        profile = self.portrait.profile
        if profile is None or isinstance(profile, Spectra):
            return "", []
        found, lines = profile.of(self.data, row, most), []
        for bar in found.bars:
            ends, mark = (0.0, bar.place), None
            if bar.spread:
                ends, mark = (bar.spread[0], bar.spread[-1]), bar.place
            if math.isnan(bar.place + sum(ends)):
                ends, mark = None, None
            value = value_text(bar.value, 4)
            lines.append(Line(bar.column, ("column", bar.column), bar=ends, mark=mark, value=value))
        return found.heading, lines

    def card(self, row: int) -> Card:
        lines = [self.label_line(title, row) for title in islice(self.labels, 5)]
        likeness, prose = self.likeness(row), self.prose(row)
        if (value := self._value_of(self._viewing.colour_by, row)) is not None:
            lead = self._viewing.colour_by[1]
            lines.insert(0, Line(value_text(value), lead=lead, dot=self.colour(row)))
        if likeness is None and not prose:
            lines += self.profile(row, 6)[1]
        return Card(self.title(row), likeness, prose, lines)

    def _value_of(self, variable: Variable, row: int) -> float | None:
        """Of what is not a label. It must not cost a pass over the table, as the pointer moves."""
        kind, name = variable
        if kind == "summary" and name in ROW_SUMMARIES:
            return ROW_SUMMARIES[name](self.data.numbers[[row]])[0]
        if kind == "column":
            return float(self.data.numbers[row, self.data.columns.index(name)])
        values = None if kind == "label" else self._viewing.values_of(variable)
        return None if values is None else values[row]

    def _group_of(self, title: str, row: int) -> str:
        """A bare number would mean nothing without its label's title."""
        name = self.shown(title, self.data.labels[title][row])
        return f"{title} {name}" if name[0].isdigit() else name

    def _colouring_first(self, titles: list[str]) -> list[str]:
        return sorted(titles, key=lambda title: ("label", title) != self._viewing.colour_by)

    def _is_long(self, name: str) -> bool:
        return len(name) > _LONGEST_TITLE or self.portrait.has_prose_names


def value_text(value: float, digits: int = 6) -> str:
    """A value from the file. A year or a code takes no comma."""
    if math.isnan(value):
        return BLANK
    is_whole = abs(value) < 1e12 and value == round(value)
    return f"{value:.0f}" if is_whole else readable(float(value), digits)


def distances_on_show(session: Session) -> Prepared | None:
    """Those that the map was made from, or before there is one those that the steps give."""
    prepared = session.result.fit.prepared if session.result else session.prepared
    return prepared if prepared and len(prepared.data) == len(session.data) else None
