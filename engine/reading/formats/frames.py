"""Arrow's typed columns: Parquet and Feather files, and polars' frames."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from ...data.images import Images
from ...errors import LowdimError
from ...runtime.memory import require_memory
from ...runtime.polars import pl
from ...runtime.progress import report
from ...wording import listed
from ..cells import Cells, require_room
from ..image_columns import are_images
from ..options import Options
from .columns import Column, from_columns
from .damage import DamageError
from .source import peek, size_of
from .vectors import padded, usual_length

_BATCH_CELLS = 5_000_000
_PERIODS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m"}


def read_parquet(stream: IO[bytes], options: Options) -> Cells:
    content = _content(stream)
    noted = pl.read_parquet_metadata(io.BytesIO(content)).get("pandas", "")
    return _read(pl.scan_parquet(content), noted, options)


def read_arrow(stream: IO[bytes], options: Options) -> Cells:
    is_file, content = peek(stream).startswith(b"ARROW1"), _content(stream)
    # polars does not hand over a schema's metadata. It is text in the first message.
    schema = content[: 16 + int.from_bytes(content[12:16] if is_file else content[4:8], "little")]
    _, start, rest = schema.partition(b'{"index_columns":')
    noted = (start + rest.partition(b"\0")[0]).decode(errors="replace")
    try:
        scan = pl.scan_ipc(content) if is_file else pl.read_ipc_stream(content).lazy()
        return _read(scan, noted, options)
    except pl.exceptions.ComputeError as error:
        # pandas leaves -1 under an empty category. Arrow allows that, but polars does not.
        if "but -1 does not" not in str(error):
            raise
        raise LowdimError(
            "A column of categories has empty cells, which cannot be read from a Feather file.",
            remedy="Save the table as Parquet or CSV.",
        ) from error


def _content(stream: IO[bytes]) -> bytes:
    require_memory(3 * size_of(stream), "The file", remedy="Save a part of it as a smaller file.")
    return stream.read()


def _read(scan: pl.LazyFrame, noted: str, options: Options) -> Cells:
    count, names = scan.select(pl.len()).collect().item(), scan.collect_schema().names()
    others = scan.select(~pl.selectors.numeric()).head(1).collect()
    require_room(count, len(names) + sum(c.width - 1 for part in others for c in _columns(part)))

    def series() -> Iterator[pl.Series]:
        step = max(1, _BATCH_CELLS // max(1, count))
        for start in range(0, len(names), step):
            report("Reading columns", start / len(names))
            yield from scan.select(pl.nth(range(start, min(start + step, len(names))))).collect()

    return from_series(series(), noted, options)


def from_series(series: Iterable[pl.Series], noted: str, options: Options) -> Cells:
    """`noted` is what pandas wrote of its index and its categories, if anything."""
    index, categories = _pandas_notes(noted)
    columns, left, images = [], [], None
    for part in series:
        if part.name in categories and part.dtype.is_numeric():
            part = part.cast(pl.String).cast(pl.Categorical)
        is_index = part.name in index or part.name.startswith("__index_level_")
        found = [column._replace(is_index=is_index) for column in _columns(part)]
        columns += found
        if images is None and (images := _images(part)):
            continue
        left += [] if found else [part.name]
    cells = from_columns(columns, options, images)
    if left:
        cells.notes.append(f"Left out {listed(left)}, which holds no numbers, text or vectors.")
    return cells


def _images(series: pl.Series) -> Images | None:
    """A column of image files' bytes, or of records that hold them, as Hugging Face's do."""
    if isinstance(series.dtype, pl.BaseExtension):
        series = series.ext.storage()
    for field in series.struct.unnest() if isinstance(series.dtype, pl.Struct) else [series]:
        if field.dtype == pl.Binary and are_images(field.drop_nulls().head(30)):
            return Images.stored(series.name, field.to_list())
    return None


def _pandas_notes(noted: str) -> tuple[list[Any], set[str]]:
    try:
        stated = json.loads(noted or "{}")
    except json.JSONDecodeError as error:
        raise DamageError("what pandas noted in it is broken") from error

    def entries(key: str) -> list[Any]:
        found = stated.get(key) if isinstance(stated, dict) else None
        return found if isinstance(found, list) else []

    return entries("index_columns"), {
        str(column.get("field_name"))
        for column in entries("columns")
        if isinstance(column, dict) and column.get("pandas_type") == "categorical"
    }


def _columns(series: pl.Series) -> Iterator[Column]:
    """Each field of a record is a column of its own."""
    title, kind = series.name, series.dtype
    if isinstance(kind, pl.BaseExtension):
        yield from _extended(series.ext.storage(), kind.ext_name(), kind.ext_metadata() or "")
    elif isinstance(kind, pl.Struct):
        is_file = set(series.struct.fields) == {"bytes", "path"}
        for field in series.struct.unnest():
            if not (is_file and field.is_null().all()):
                yield from _columns(field.alias(f"{title}.{field.name}"))
    elif isinstance(kind, pl.List | pl.Array):
        yield from _lists(series)
    elif isinstance(kind, pl.Duration):
        yield Column(title, series.dt.total_microseconds().to_numpy() / 1e6)
    elif kind.is_numeric():
        if kind.is_integer() and (series.cast(pl.Float64).abs() >= 2.0**53).any():
            yield Column(title, series.cast(pl.String))  # A float would lose a code's last digits.
        else:
            yield Column(title, _floats(series).to_numpy())
    elif isinstance(kind, pl.Enum):
        groups = kind.categories.to_list()
        codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        # Every Enum has an order, but one that is merely alphabetical was not chosen.
        yield Column(title, groups, codes, is_category=True, is_ordered=groups != sorted(groups))
    elif isinstance(kind, pl.Datetime):
        yield Column(
            title, series.cast(pl.String).str.replace(r"( 00:00:00)?\.0+$|\.0+([-+])", "$2")
        )
    elif kind not in (pl.Binary, pl.Object):
        yield Column(title, series.cast(pl.String), is_category=kind == pl.Categorical)


def _floats(series: pl.Series) -> pl.Series:
    kind = pl.Float32 if series.dtype in (pl.Float16, pl.Float32) else pl.Float64
    return series if series.dtype == kind else series.cast(kind)


def _extended(stored: pl.Series, name: str, metadata: str) -> Iterator[Column]:
    """A type that another library laid over one of Arrow's."""
    title = stored.name
    if name == "pandas.interval" and stored.dtype == pl.Struct and len(stored.struct.fields) == 2:
        left, right = (end.cast(pl.String) for end in stored.struct.unnest())
        yield Column(title, left + " to " + right, role="label")
    elif name == "pandas.period" and stored.dtype == pl.Int64:
        unit = metadata.partition('"freq": "')[2].partition('"')[0].partition("-")[0]
        counts, codes = np.unique(stored.fill_null(0).to_numpy(), return_inverse=True)
        if unit == "Q":
            texts = [f"{1970 + count // 4}Q{1 + count % 4}" for count in counts.tolist()]
        else:
            dates = counts.astype(f"M8[{_PERIODS[unit]}]") if unit in _PERIODS else counts
            texts = dates.astype(str).tolist()
        yield Column(title, texts, np.where(stored.is_null(), -1, codes), role="label")
    elif name == "arrow.uuid" and stored.dtype == pl.Binary:
        yield Column(title, stored.bin.encode("hex"))
    else:
        yield from _columns(stored)


def _lists(series: pl.Series) -> Iterator[Column]:
    """Lists of words are text. Lists of numbers, however nested, are vectors if they are even."""
    if series.dtype in (pl.List(pl.String), pl.List(pl.Categorical)):
        yield Column(series.name, series.cast(pl.List(pl.String)).list.join(", "))
        return
    shape, is_there = [], None
    while isinstance(series.dtype, pl.List | pl.Array):
        lists = series.arr if isinstance(series.dtype, pl.Array) else series.list
        sizes = lists.len().fill_null(0).to_numpy()
        length = usual_length(sizes.tolist())
        if not length or (is_there is not None and (sizes != length).any()):
            return
        if is_there is None:
            is_there = sizes == length
            series = series if is_there.all() else series.filter(is_there)
        series = series.explode()
        shape.append(length)
    if is_there is not None and (series.dtype.is_numeric() or series.dtype == pl.Boolean):
        yield Column(series.name, padded(_floats(series).to_numpy().reshape(-1, *shape), is_there))
