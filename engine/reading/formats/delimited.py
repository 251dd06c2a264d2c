"""Delimited text. Python reads the top to find the layout, and polars reads the rest."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from ...errors import LowdimError
from ...runtime.polars import pl
from ...runtime.progress import report
from ..cell_buffer import CellBuffer
from ..cells import Cells
from ..inference.layout import find_layout
from ..numerals import COMMA
from ..options import Options
from ..raw_rows import Row
from . import dialects
from .orange import orange_layout
from .ragged_matrices import is_ragged_triangle, read_ragged
from .source import Text
from .splitting import SPACE, Splitter, find_splitter
from .vectors import header_over_vectors, spread_spelled_vectors

_CHUNKS_AHEAD = 4
_WIDEST_FRAME = 1000  # Past this, polars spends more time on its columns than on their cells.


def read(text: Text, options: Options) -> Cells:
    chunks = text.chunks()
    head, separator = next(chunks, ""), options.delimiter
    if len(re.findall("[\x00-\x08\x0e-\x19]", head[:4096])) > len(head[:4096]) / 10:
        raise LowdimError("It holds binary data, not a table.", remedy="Save it as CSV.")
    if stated := re.match(r'"?sep=(.)"?\1*\n', head):
        head, separator = head[stated.end() - 1 :], separator or stated[1]
    if options.header is None and (cells := dialects.read(text, head, options)) is not None:
        return cells

    report("Finding the separator")
    splitter = find_splitter(head, separator)
    report("Finding the header")
    top, line = list(splitter.rows(head, 1)), 1 + head.count("\n")
    if is_ragged_triangle(top):
        rows = chain(top, _later_rows(chunks, splitter, line))
        return read_ragged(list(rows), options, splitter.separator)

    declared = orange_layout(top, options)
    header = header_over_vectors(top) if options.header is None else options.header
    layout = declared or find_layout(top, header, spaced=splitter.separator == SPACE)
    capacity = text.lines - layout.body[0].line + 1
    report("Reading rows", 0)
    buffer = CellBuffer(layout, capacity, options.decimal, splitter.separator)
    # The next chunks are parsed on another thread while this one stores the last.
    with ThreadPoolExecutor(1) as parser:
        coming = (parser.submit(_parsed, chunk, splitter, buffer) for chunk in chunks)
        ahead = deque(islice(coming, _CHUNKS_AHEAD))
        buffer.add_rows(layout.body)
        while ahead:
            ahead.extend(islice(coming, 1))
            line += _store(*ahead.popleft().result(), line, splitter, buffer)
    cells = buffer.finish()
    cells.is_oriented |= declared is not None
    spread_spelled_vectors(cells)
    cells.is_spaced_text = splitter.separator == SPACE
    return cells


def _parsed(
    chunk: str, splitter: Splitter, buffer: CellBuffer
) -> tuple[str, int, pl.DataFrame | None]:
    raw = chunk.encode()
    count = int(np.count_nonzero(np.frombuffer(raw, np.uint8) == 10)) + (raw[-1] != 10)
    return chunk, count, _typed(raw, splitter, buffer, count)


def _store(
    chunk: str,
    count: int,
    frame: pl.DataFrame | None,
    line: int,
    splitter: Splitter,
    buffer: CellBuffer,
) -> int:
    lines = np.arange(line, line + count)
    if frame is not None:
        buffer.add_frame(frame, lines)
    elif (flat := _flat(chunk.encode(), splitter, buffer.width, count)) is not None:
        buffer.add_flat(flat, lines)
    else:
        buffer.add_rows(splitter.rows(chunk, line))
    return count


def _later_rows(chunks: Iterator[str], splitter: Splitter, line: int) -> Iterator[Row]:
    for chunk in chunks:
        yield from splitter.rows(chunk, line)
        line += chunk.count("\n")


def _typed(raw: bytes, splitter: Splitter, buffer: CellBuffer, count: int) -> pl.DataFrame | None:
    """The quickest way, for a chunk with one whole row on each line and no odd number."""
    mark, commas = splitter.separator, bool((buffer.marks == COMMA).any())
    if buffer.width > _WIDEST_FRAME or (commas and (b"." in raw or mark in ", ")):
        return None
    if mark == SPACE and (b"\t" in raw or b"  " in raw or b"\n " in raw or raw[0] == 32):
        return None
    kinds = [pl.String if keeps else pl.Float64 for keeps in buffer.keeps_text]
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_csv(
            raw,
            has_header=False,
            separator=mark,
            quote_char='"' if splitter.quoted else None,
            schema={str(j): kind for j, kind in enumerate(kinds)},
            null_values={str(j): "NA" for j, kind in enumerate(kinds) if j and kind == pl.Float64},
            decimal_comma=commas and bool((buffer.marks == COMMA).all()),
        )
        # polars pads a short row, and keeps the quotes of a cell that starts with a space.
        may_be_short = frame[:, -1].has_nulls()
        if may_be_short and raw.count(mark.encode()) != count * (buffer.width - 1):
            return None
        if len(frame) == count and not (b'"' in raw and mark != SPACE and b' "' in raw):
            return frame
    return None


def _flat(raw: bytes, splitter: Splitter, width: int, count: int) -> pl.Series | None:
    """For a chunk with no quotes and one whole row on each line."""
    if splitter.quoted and b'"' in raw:
        return None
    lines = pl.read_lines(raw).to_series()
    if splitter.separator == SPACE:
        rows = lines.str.extract_all(r"[^ \t]+")
    else:
        rows = lines.str.split(splitter.separator)
    return rows.explode() if len(rows) == count and (rows.list.len() == width).all() else None
