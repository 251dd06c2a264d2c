"""Finding rows, groups and columns by what is typed."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...engine.arrays import Array
from ...engine.data.dataset import Dataset
from ...engine.data.summaries import ROW_SUMMARIES
from ...engine.runtime.progress import report
from ...engine.runtime.threads import spans
from ...engine.statistics.odd_labels import group_labels
from ...engine.wording import counted
from ..drawing.colours.looks import Looks, look_of
from ..drawing.colours.variables import Variable
from ..widgets.matching import ranked_matches

_CHUNK = 20_000  # Between chunks a search can be stopped, and the window's thread gets its turn.
_MOST_HITS = 12


@dataclass(frozen=True, eq=False)
class Hit:
    """A variable to colour by, or else some rows."""

    text: str
    note: str
    variable: Variable | None = None
    row: int | None = None
    find_rows: Callable[[], Array] | None = None


class Finder:
    def __init__(self, data: Dataset) -> None:
        self.data = data

    def find(self, text: str, looks: Looks) -> list[Hit]:
        """The best first. Of equal matches a group comes first, then a column, then a row."""
        text = " ".join(text.split())
        if not text:
            return []
        rows, every = self._rows(text)
        kinds = [
            _best(text, hits) for hits in (self._groups(text, looks), self._variables(text), rows)
        ]
        # A great many of one kind must not crowd out the few of another.
        most = next(
            n for n in range(_MOST_HITS, 0, -1) if sum(len(k[:n]) for k in kinds) <= _MOST_HITS
        )
        found = _best(text, [hit for hits in kinds for hit in hits[:most]])
        if (row := self._numbered_row(text)) is not None:
            found.insert(0, Hit(f"Row {row + 1}", "row", row=row))
        if len(every) > 1:
            found.append(Hit(f"All {len(every):,} rows that match", "", find_rows=lambda: every))
        return found

    @cached_property
    def _sizes(self) -> dict[str, Counter[str]]:
        """Of each group of each label that has groups."""
        sizes = {title: Counter[str]() for title in group_labels(self.data)}
        for title, counter in sizes.items():
            for part in spans(len(self.data), _CHUNK):
                counter.update(self.data.labels[title][part])
        return sizes

    def _groups(self, text: str, looks: Looks) -> list[Hit]:
        hits = []
        for title, sizes in self._sizes.items():
            renamed, values = look_of(looks, ("label", title)).names, self.data.labels[title]
            groups = list(sizes)
            names = [renamed.get(group, group) for group in groups]
            for place in _shortest(names, _matching(text, names)):
                group = groups[place]
                note = f"{title}, {counted(sizes[group], 'row')}"
                hits.append(Hit(names[place], note, find_rows=partial(_rows_in, values, group)))
        return hits

    def _variables(self, text: str) -> list[Hit]:
        data = self.data
        kinds = {"label": list(data.labels)}
        if data.kind == "table" and data.columns:
            kinds |= {"column": data.columns, "summary": list(ROW_SUMMARIES)}
        return [
            Hit(names[place], f"colour by this {kind}", (kind, names[place]))
            for kind, names in kinds.items()
            for place in _shortest(names, _matching(text, names))
        ]

    def _rows(self, text: str) -> tuple[list[Hit], Array]:
        """By their names, and by their texts and other labels that tell each from the rest."""
        sources = [("row", self.data.names)]
        for title, values in self.data.labels.items():
            if isinstance(values[0], str) and title not in self._sizes:
                sources.append((f"row, by {title}", values))
        hits, every = [], np.zeros(len(self.data), bool)
        for note, texts in sources:
            every[rows := _matching(text, texts)] = True
            hits += [Hit(texts[row], note, row=row) for row in _shortest(texts, rows)]
        return hits, np.flatnonzero(every)

    def _numbered_row(self, text: str) -> int | None:
        word, _, number = text.replace(",", "").partition(" ")
        if word.casefold() != "row" or not number.isdecimal() or len(number) > 12:
            return None
        return int(number) - 1 if 1 <= int(number) <= len(self.data) else None


def _matching(text: str, names: Sequence[str]) -> Array:
    """The places of the names that hold each word."""
    words, found = sorted(text.casefold().split(), key=len, reverse=True), [np.empty(0, int)]
    for part in spans(len(names), _CHUNK):
        report("Searching")
        places: Sequence[int] = range(part.start, part.stop)
        for word in words:
            places = [place for place in places if word in names[place].casefold()]
        found.append(np.array(places, int))
    return np.concatenate(found)


def _shortest(names: Sequence[str], places: Array, most: int = 200) -> list[int]:
    """Few enough to rank. A name that matches exactly is among them, as none is shorter."""
    if len(places) > most:
        parts = (places[part].tolist() for part in spans(len(places), _CHUNK))
        lengths = np.concatenate([[len(names[place]) for place in part] for part in parts])
        places = places[np.argsort(lengths, kind="stable")[:most]]
    return places.tolist()


def _best(text: str, hits: list[Hit]) -> list[Hit]:
    return [hits[place] for place in ranked_matches(text, [hit.text for hit in hits])]


def _rows_in(values: Sequence[str], group: str) -> Array:
    return np.flatnonzero([value == group for value in values])
