"""A column that holds words, and putting numbers in their place."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ..cells import Cells

Meanings = dict[str, float]  # the number that each word stands for; NaN for "no value"


@dataclass(eq=False)
class WordColumn:
    cells: Cells
    index: int
    title: str

    @cached_property
    def sample(self) -> set[str]:
        """Some of its words, to turn down a long column cheaply."""
        text, is_word = self.cells.written[self.index]
        return set(text[np.flatnonzero(is_word)[:100]])

    @cached_property
    def words(self) -> Counter[str]:
        text, is_word = self.cells.written[self.index]
        return Counter(text[is_word].tolist())

    @cached_property
    def gaps(self) -> Counter[str]:
        """How the cells are written that were read as empty. "ND" and "None" may be values."""
        text, is_word = self.cells.written[self.index]
        return Counter(text[~is_word & np.isnan(self.cells.numbers[:, self.index])].tolist())

    @cached_property
    def numbers(self) -> Array:
        values = self.cells.numbers[:, self.index]
        return values[np.isfinite(values)]

    def put(self, meanings: Mapping[str, float]) -> None:
        """The text stays, for the preview and in case the column becomes a label."""
        text, is_word = self.cells.written[self.index]
        values = self.cells.numbers[:, self.index]
        rows = np.flatnonzero(np.isnan(values))
        found = np.array([meanings.get(cell, np.inf) for cell in text[rows].tolist()])
        rows = rows[found != np.inf]
        values[rows], is_word[rows] = found[found != np.inf], False


def row_place(cells: Cells, row: int, name: int | None = None) -> str:
    """A row by its number, and by its name: the one in column `name`, or else a first word."""
    if name is None and cells.names:
        called = cells.names[row]
    elif name is not None or cells.is_text(0):
        [called] = cells.text(name or 0, slice(row, row + 1))
    else:
        called = ""
    if called in ("", str(row + 1)):
        return cells.place(row)
    return f'"{called[:40]}", {cells.place(row)}'
