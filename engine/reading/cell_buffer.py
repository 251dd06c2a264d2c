"""Turning rows of text into Cells, a chunk at a time, for text, workbooks and the clipboard."""

from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from ..arrays import Array
from ..errors import LowdimError
from ..runtime.polars import pl
from ..runtime.progress import report
from ..wording import counted
from .cells import Cells, Written, require_room
from .inference.layout import Layout, find_layout
from .inference.summary_rows import drop_remarks, drop_summaries, is_remark
from .numerals import MAYBE_MISSING, cleaned, decimal_marks, is_missing, parse, strings
from .raw_rows import Row

CHUNK_CELLS = 200_000


class CellBuffer:
    """Cells in the making, with room for `capacity` rows."""

    def __init__(
        self, layout: Layout, capacity: int, decimal: str | None, separator: str | None
    ) -> None:
        self.layout, self.width = layout, len(layout.titles)
        require_room(capacity, self.width)
        self.numbers = np.empty((capacity, self.width), order="F")
        self.lines = np.empty(capacity, np.int64)
        self.written: dict[int, Written] = {}
        self.count = 0
        self.remark_lines: list[int] = []

        rows = layout.body[: max(3, CHUNK_CELLS // 4 // self.width)]
        sample = self._flat(row for row in rows if self._is_whole(row))
        self.marks, self.notes = decimal_marks(sample, self.width, decimal, separator)
        words = np.isnan(parse(sample, self.marks)) & ~is_missing(cleaned(sample))
        # A float would lose the zeros of "007", and the last digits of a long code.
        codes = sample.str.contains(r"^\s*(0\d+|\d{16,})\s*$").to_numpy()
        self.keeps_text = np.asarray((words | codes).reshape(-1, self.width).any(axis=0))
        self.keeps_text[list(layout.roles)] = True
        self.keeps_text[0] |= sample.gather_every(self.width).str.contains(r"^\d+$").all()

    def add_rows(self, rows: Iterable[Row]) -> None:
        rows = (row for row in rows if self._is_wanted(row))
        while chunk := list(islice(rows, max(1, CHUNK_CELLS // self.width))):
            self.add_flat(self._flat(chunk), np.array([row.line for row in chunk]))

    def add_flat(self, cells: pl.Series, lines: Array) -> None:
        """Add whole rows, given as one run of cells."""
        self._store(cells, self._claim(lines))

    def add_frame(self, frame: pl.DataFrame, lines: Array) -> None:
        """Add rows whose plain numbers are parsed already."""
        rows = self._claim(lines)
        for index, column in enumerate(frame):
            if column.dtype != pl.String:
                self.numbers[rows, index] = column.to_numpy()
            else:
                self._store_text(column.fill_null(""), rows, index)

    def finish(self) -> Cells:
        layout = self.layout
        cells = Cells(
            layout.titles,
            self.numbers,
            self.written,
            dict(layout.roles),
            across=layout.across,
            lines=self.lines,
            header=layout.header,
            lacks_header=layout.lacks_header,
            notes=layout.notes + self.notes,
        )
        cells.keep_rows(slice(self.count))
        if layout.header is not None:
            drop_remarks(cells, self.remark_lines)
            drop_summaries(cells)
        if not len(cells):
            raise LowdimError("There are no rows of data in it.", remedy="Check the header line.")
        blank = np.flatnonzero(np.isnan(cells.numbers[0])).tolist()
        unused = {j for j in blank if not cells.titles[j] and cells.is_empty(j)}
        if 0 < len(unused) < self.width and layout.needed:  # A triangle needs its empty side.
            cells.keep_columns([j for j in range(self.width) if j not in unused])
        return cells

    def _claim(self, lines: Array) -> slice:
        rows = slice(self.count, self.count + len(lines))
        report("Reading rows", rows.start / max(1, len(self.lines)))
        self.lines[rows], self.count = lines, rows.stop
        return rows

    def _store(self, cells: pl.Series, rows: slice) -> None:
        values = parse(cells, self.marks)
        self.numbers[rows] = values.reshape(-1, self.width)
        gaps = np.isnan(values)
        kept = np.tile(self.keeps_text, len(values) // self.width)
        places = np.flatnonzero(gaps | kept)
        text = cleaned(cells.gather(places))
        is_word = gaps[places] & ~is_missing(text)
        # "NA" is kept in the first column, as the sign that a row with no number is still a row.
        wanted = is_word | kept[places] | (places % self.width == 0)
        wanted |= text.str.to_lowercase().is_in(list(MAYBE_MISSING)).to_numpy()
        wanted &= (text != "").to_numpy()
        row, column = np.divmod(places[wanted], self.width)
        texts, is_word = text.filter(wanted).to_numpy(), is_word[wanted]
        order = np.argsort(column, kind="stable")
        for run in np.split(order, np.flatnonzero(np.diff(column[order])) + 1):
            if len(run):
                written = self._written(int(column[run[0]]))
                written.text[rows][row[run]] = texts[run]
                written.is_word[rows][row[run]] = is_word[run]

    def _store_text(self, cells: pl.Series, rows: slice, index: int) -> None:
        levels, codes = cells, slice(None)
        if 2 * cells.head(200).n_unique() <= min(200, len(cells)):
            # Labels recur, so each is examined once.
            levels = cells.unique()
            codes = cells.cast(pl.Enum(levels)).to_physical().to_numpy()
        values, text = parse(levels, self.marks[[index]]), cleaned(levels)
        self.numbers[rows, index] = values[codes]
        written = self._written(index)
        written.text[rows] = text.to_numpy()[codes]
        written.is_word[rows] = (np.isnan(values) & ~is_missing(text))[codes]

    def _written(self, index: int) -> Written:
        if index not in self.written:
            size = len(self.lines)
            require_room(size, len(self.written) + 1, cell_bytes=30)
            self.written[index] = Written(np.full(size, "", object), np.zeros(size, bool))
        return self.written[index]

    def _flat(self, rows: Iterable[Row]) -> pl.Series:
        width = self.width
        fitted = (c if len(c) == width else (c + [""] * width)[:width] for _, c in rows)
        return strings(list(chain.from_iterable(fitted)))

    def _is_whole(self, row: Row) -> bool:
        size = len(row.cells)
        return size >= self.layout.needed and (size <= self.width or row.extent <= self.width)

    def _is_wanted(self, row: Row) -> bool:
        if self._is_whole(row) or not row.extent:
            return row.extent > 0
        if is_remark(row):
            self.remark_lines.append(row.line)
            return False
        raise LowdimError(
            f"Line {row.line:,} has {counted(len(row.cells), 'cell')}, but the table has "
            f"{counted(self.width, 'column')}.",
            remedy="Complete or remove that line; the file may have been cut short."
            if len(row.cells) < self.width
            else "Check that line, and put quotes around any cell that contains the separator.",
        )


def from_rows(
    layout: Layout, rest: Iterable[Row], capacity: int, decimal: str | None, separator: str | None
) -> Cells:
    buffer = CellBuffer(layout, capacity, decimal, separator)
    buffer.add_rows(chain(layout.body, rest))
    return buffer.finish()


def from_lists(table: list[list[str]], header: int | None, decimal: str | None) -> Cells:
    """Cells from rows that a program stored as lists of text."""
    rows = [Row(line, cells) for line, cells in enumerate(table, 1)]
    return from_rows(find_layout(rows[:200], header), rows[200:], len(rows), decimal, None)
