"""Files of typed columns: Parquet and Feather."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import polars as pl

from ...memory import require_memory
from ...progress import report
from ..cells import Cells, Written, require_room
from ..numerals import cleaned, decimal_marks, is_missing, parse
from ..options import Options
from .source import peek, size_of

_BATCH_CELLS = 5_000_000


def read_parquet(stream: IO[bytes], options: Options) -> Cells:
    content = _content(stream)
    cells = _read(pl.scan_parquet(content), options)
    stated = json.loads(pl.read_parquet_metadata(io.BytesIO(content)).get("pandas", "{}"))
    index = [j for j, title in enumerate(cells.titles) if title in stated.get("index_columns", ())]
    cells.roles |= dict.fromkeys(index, "name" if len(index) == 1 else "label")
    return cells


def read_arrow(stream: IO[bytes], options: Options) -> Cells:
    if peek(stream).startswith(b"ARROW1"):
        return _read(pl.scan_ipc(_content(stream)), options)
    return _read(pl.read_ipc_stream(_content(stream)).lazy(), options)


def _content(stream: IO[bytes]) -> bytes:
    require_memory(3 * size_of(stream), "The file", remedy="Save a part of it as a smaller file.")
    return stream.read()


def _read(scan: pl.LazyFrame, options: Options) -> Cells:
    count, names = scan.select(pl.len()).collect().item(), scan.collect_schema().names()
    require_room(count, sum(1 for _ in _flattened(scan.head(1).collect())))
    step, columns = max(1, _BATCH_CELLS // max(1, count)), []
    for start in range(0, len(names), step):
        report("Reading columns", start / len(names))
        batch = pl.nth(range(start, min(start + step, len(names))))
        columns += _flattened(scan.select(batch).collect())
    return from_columns(columns, options)


def _flattened(columns: Iterable[pl.Series]) -> Iterator[pl.Series]:
    """Give each field of a record, and each place of a vector, a column of its own."""
    for column in columns:
        if isinstance(column.dtype, pl.Array):
            column = column.arr.to_list()
        if isinstance(column.dtype, pl.Struct):
            fields = column.struct.unnest()
            yield from _flattened(part.alias(f"{column.name}.{part.name}") for part in fields)
        elif isinstance(column.dtype, pl.List):
            sizes = column.list.len().drop_nulls().unique()
            if len(sizes) == 1 and column.dtype.inner.is_numeric():
                for place in range(sizes[0]):
                    yield column.list.get(place).alias(f"{column.name}.{place + 1}")
            elif column.dtype.inner == pl.String:
                yield column.list.join(", ")
        elif column.dtype not in (pl.Binary, pl.Object):
            yield column


def from_columns(columns: list[pl.Series], options: Options) -> Cells:
    count = len(columns[0]) if columns else 0
    require_room(count, len(columns))
    measured = {column.dtype for column in columns if column.dtype.is_numeric()}
    is_single = measured == {pl.Float32()}
    numbers = np.empty((count, len(columns)), np.float32 if is_single else float, order="F")
    cells = Cells([column.name.strip() for column in columns], numbers)
    for index, column in enumerate(columns):
        report("Reading columns", index / len(columns))
        if column.name.startswith("__index_level_0"):  # where pandas puts its row names
            cells.roles[index] = "name"
        is_long = column.dtype.is_integer() and (column.cast(pl.Float64).abs() >= 2.0**53).any()
        if column.dtype.is_numeric() and not is_long:
            numbers[:, index] = column.cast(pl.Float64).to_numpy()
        elif isinstance(column.dtype, pl.Duration):
            numbers[:, index] = column.dt.total_microseconds().to_numpy() / 1e6
        else:
            if column.dtype in (pl.Categorical, pl.Enum):
                cells.roles.setdefault(index, "label")
            text = cleaned(column.cast(pl.String))
            if isinstance(column.dtype, pl.Datetime):
                text = text.str.replace(r"( 00:00:00)?\.0+$", "")
            marks, notes = decimal_marks(text.head(2000), 1, options.decimal, None)
            numbers[:, index] = parse(text, marks)
            is_word = np.isnan(numbers[:, index]) & ~is_missing(text)
            cells.written[index] = Written(text.to_numpy(writable=True), is_word)
            cells.notes += [note for note in notes if note not in cells.notes]
    return cells
