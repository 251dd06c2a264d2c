"""Files of typed columns: Parquet and Feather."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import polars as pl

from ...arrays import Array
from ...runtime.memory import require_memory
from ...runtime.progress import report
from ..cells import Cells, Written, require_room
from ..numerals import cleaned, decimal_marks, is_missing, parse
from ..options import Options
from .damage import DamageError
from .source import peek, size_of

_BATCH_CELLS = 5_000_000


def read_parquet(stream: IO[bytes], options: Options) -> Cells:
    content = _content(stream)
    cells = _read(pl.scan_parquet(content), options)
    stated = _index_columns(pl.read_parquet_metadata(io.BytesIO(content)).get("pandas", "{}"))
    index = [j for j, title in enumerate(cells.titles) if title in stated]
    cells.roles |= dict.fromkeys(index, "name" if len(index) == 1 else "label")
    return cells


def _index_columns(metadata: str) -> list[object]:
    try:
        stated = json.loads(metadata)
    except json.JSONDecodeError as error:
        raise DamageError("what pandas noted in it is broken") from error
    columns = stated.get("index_columns") if isinstance(stated, dict) else None
    return columns if isinstance(columns, list) else []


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


def _parsed(text: pl.Series, decimal: str | None) -> tuple[Array, list[str]]:
    plain = text.cast(pl.Float64, strict=False)
    # Finding a column's marks takes milliseconds, and plain numbers among words have none to find.
    if decimal is None and not text.filter(plain.is_null()).str.contains(r"\d").any():
        return plain.to_numpy(), []
    marks, notes = decimal_marks(text.head(2000), 1, decimal, None)
    return parse(text, marks), notes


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
            numbers[:, index], notes = _parsed(text, options.decimal)
            is_word = np.isnan(numbers[:, index]) & ~is_missing(text)
            cells.written[index] = Written(text.to_numpy(writable=True), is_word)
            cells.notes += notes
    cells.notes = list(dict.fromkeys(cells.notes))
    return cells
