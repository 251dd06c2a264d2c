"""Excel and OpenDocument workbooks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import IO, Literal

import fastexcel
import numpy as np

from ...errors import LowdimError
from ...runtime.polars import pl
from ...runtime.progress import report
from ...wording import counted, listed
from ..cell_buffer import CHUNK_CELLS, CellBuffer
from ..cells import Cells, require_room
from ..inference.layout import find_layout
from ..options import Options, require_choice
from ..raw_rows import Row
from .damage import require
from .merged_cells import with_merges_filled
from .orange import orange_layout
from .stray_cells import cleared_book, cleared_sheet
from .vectors import spread_spelled_vectors


def read(stream: IO[bytes], options: Options) -> Cells:
    content = stream.read()
    # The library would print a panic to the terminal before it failed.
    require(content.startswith(b"PK") or len(content) % 4 == 0, "its last sector is incomplete")
    content, strays = cleared_book(content)
    book = fastexcel.read_excel(content)
    require_choice("sheet", options.sheet, book.sheet_names)

    @cache
    def holding(name: str) -> fastexcel.ExcelReader:
        """A workbook from which this sheet is safe to load."""
        index = book.sheet_names.index(name)
        cleared, found = cleared_sheet(content, index)
        if not found:
            return book
        strays[index] = found
        return fastexcel.read_excel(cleared)

    name, numbers = _choose(holding, book.sheet_names, options.sheet)
    texts, sheet = _sheet(holding(name), name, "string")
    index, left = book.sheet_names.index(name), sheet.selected_columns[0].absolute_index
    cells = _cells(with_merges_filled(_exact(texts, numbers), content, index, left), options)
    cells.sheets, cells.sheet = book.sheet_names, name
    if found := strays.get(index):
        cells.notes.append(
            f"Left out {counted(len(found), 'stray cell')} far from the table: {listed(found)}."
        )
    spread_spelled_vectors(cells)
    return cells


def _sheet(
    book: fastexcel.ExcelReader, name: str, kind: Literal["float", "string"]
) -> tuple[pl.DataFrame, fastexcel.ExcelSheet]:
    """A sheet's cells, and what else is known of it.

    The library cannot be interrupted, so it works in a thread that Stop leaves to finish alone.
    """

    def parse() -> tuple[pl.DataFrame, fastexcel.ExcelSheet]:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)
        require_room(sheet.height, sheet.width, cell_bytes=24)
        return sheet.to_polars(), sheet

    pool = ThreadPoolExecutor(1)
    parsed = pool.submit(parse)
    pool.shutdown(wait=False)
    while wait([parsed], timeout=0.05).not_done:
        report("Reading the workbook")
    return parsed.result()


def _choose(
    holding: Callable[[str], fastexcel.ExcelReader], names: list[str], wanted: str | None
) -> tuple[str, pl.DataFrame]:
    """The first visible sheet with a table of numbers, and those numbers."""
    best: tuple[int, str, pl.DataFrame] | None = None
    for name in names if wanted is None else [wanted]:
        numbers, sheet = _sheet(holding(name), name, "float")
        filled = [len(numbers) - column.null_count() for column in numbers]
        # A cover sheet has a date or a version here and there, but no two columns of numbers.
        if sheet.visible == "visible" and sum(count > 2 for count in filled) > 1:
            return name, numbers
        merit = sum(filled) * 100 + numbers.height * numbers.width
        if best is None or merit > best[0]:
            best = merit, name, numbers
    if best is None or not best[0]:
        raise LowdimError(
            f'The sheet "{wanted}" is empty.' if wanted else "Every sheet is empty.",
            remedy="Choose another sheet or file.",
            parameter="sheet" if wanted else None,
        )
    return best[1:]


def _exact(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """The library's text of a number stops at nine decimals, so take those from the floats."""
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        report("Reading the sheet")
        shown = text.cast(pl.Float64, strict=False)
        is_cut = (shown != number).fill_null(False)
        column = number.cast(pl.String).zip_with(is_cut, text)
        # The library gives a time of day a date, and a date a time.
        column = column.str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00")
        columns.append(column.alias(text.name).fill_null(""))
    return pl.DataFrame(columns)


def _cells(frame: pl.DataFrame, options: Options) -> Cells:
    step = max(12, CHUNK_CELLS // max(1, frame.width))
    top = [Row(line, list(row)) for line, row in enumerate(frame.head(min(step, 1000)).rows(), 1)]
    stated = orange_layout(top, options)
    layout = stated or find_layout(top, options.header)
    buffer = CellBuffer(layout, len(frame), options.decimal, None)
    buffer.add_rows(layout.body)
    for start in range(len(top), len(frame), step):
        part = frame.slice(start, step)
        lines = np.arange(start, start + len(part)) + 1
        buffer.add_flat(part.select(pl.concat_list(pl.all())).to_series().explode(), lines)
    cells = buffer.finish()
    cells.is_oriented |= stated is not None
    return cells
