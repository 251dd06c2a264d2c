"""pandas' frames, and the AnnData objects that are made of them. Neither library is imported."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...arrays import Table, is_sparse
from ...data.images import Images
from ...errors import LowdimError
from ...wording import valid_text
from ..cells import Cells, require_room
from ..image_columns import are_images
from ..options import Options
from .annotated import Margin, from_anndata
from .bundles import Entry, cells_of, entry_of
from .columns import Column, from_columns, has_names, of_numbers, of_vectors, plain_title


def from_frame(frame: Any, options: Options) -> Cells:
    frame = frame.to_frame() if frame.ndim == 1 else frame
    index = frame.index
    is_numbered = index.name is None and index.dtype.kind in "iu"
    is_naming = is_numbered or (index.nlevels == 1 and index.is_unique)
    cells = _of_one_type(frame) if is_naming else None
    if cells is None:
        levels = [index.get_level_values(k) for k in range(0 if is_naming else index.nlevels)]
        columns = [_column(level.name or "", level)._replace(is_index=True) for level in levels]
        images = None
        for title, series in frame.items():
            if images is None and (images := _images(title, series)):
                continue
            columns.append(_column(title, series))
        cells = from_columns(columns, options, images)
    if is_naming and not (
        is_numbered and (has_names(cells) or np.array_equal(index, range(len(index))))
    ):
        cells.names = _texts(index)
    if (depth := frame.columns.nlevels) > 1 and len(cells.titles) == frame.shape[1]:
        for level in map(frame.columns.get_level_values, range(depth)):
            cells.across[str(level.name or f"level {len(cells.across) + 1}")] = _texts(level)
    return cells


def _images(title: Any, series: Any) -> Images | None:
    def content(cell: Any) -> Any:
        return cell.get("bytes") if isinstance(cell, dict) else cell

    if series.dtype != object or not are_images(map(content, series.iloc[:100].dropna())):
        return None
    contents = [cell if isinstance(cell, bytes) else None for cell in map(content, series)]
    return Images.stored(_title(title), contents)


def _of_one_type(frame: Any) -> Cells | None:
    """The quick way, for a frame that is one block of numbers."""
    kinds = set(frame.dtypes)
    if not frame.size:
        return None
    if all(getattr(kind, "fill_value", None) == 0 for kind in kinds):
        cells = cells_of(entry_of(frame.sparse.to_coo()))
    elif len(kinds) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind.kind in "biuf":
        require_room(*frame.shape)
        # A copy, as reading repairs cells in place.
        cells = Cells([], frame.to_numpy().astype(np.float32 if kind == "f4" else float))
        if kind.kind in "iu" and max(-cells.numbers.min(), cells.numbers.max()) >= 2**53:
            return None
    else:
        return None
    cells.titles = list(map(_title, frame.columns))
    return cells


def _title(title: Any) -> str:
    return valid_text(plain_title(title)).removesuffix(" 00:00:00")


def _column(title: Any, series: Any) -> Column:
    """From a Series or an Index."""
    title, series = _title(title), series.infer_objects() if series.dtype == object else series
    kind = series.dtype.kind
    if hasattr(series.dtype, "categories"):
        groups, is_ordered = _texts(series.array.categories), bool(series.array.ordered)
        return Column(title, groups, series.array.codes, is_category=True, is_ordered=is_ordered)
    if kind == "c":
        raise LowdimError(
            f'Column "{title}" holds complex numbers.',
            remedy="Pass their size, or their real and imaginary parts as columns.",
        )
    if kind in "iuf":
        is_plain = isinstance(series.dtype, np.dtype) or not series.hasnans
        values = np.asarray(series) if is_plain else series.to_numpy(float, na_value=np.nan)
        return of_numbers(title, values)
    if kind == "m":
        return Column(title, series.to_numpy("m8[us]") / np.timedelta64(1, "s"))
    if kind not in "bMU" and (vectors := of_vectors(title, series.tolist())):
        return vectors
    try:
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError):  # Lists and the like cannot be hashed.
        return Column(title, _texts(series))
    return Column(title, _texts(distinct), codes)


def _texts(values: Any) -> list[str]:
    def spelled(value: Any) -> str:
        if isinstance(value, list | tuple | np.ndarray):
            return ", ".join(map(str, np.ravel(np.array(value, object))))
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        return str(value).removesuffix(".0" if isinstance(value, float) else " 00:00:00")

    values = values.to_flat_index() if hasattr(values, "to_flat_index") else values
    cells = zip(values.tolist(), values.isna().tolist(), strict=True)
    texts = ["" if gap else cell if type(cell) is str else spelled(cell) for cell, gap in cells]
    return [text if text.isascii() else valid_text(text) for text in texts]


def from_annotated(data: Any, options: Options) -> Cells:
    tables = dict(_tables(data))

    def columns(name: str) -> Margin:
        if name.startswith("obsm/"):
            titles = getattr(tables[name], "columns", None)
            return Margin(None if titles is None else _texts(titles))
        return _margin(data.raw.var if name == "raw/X" else data.var)

    entries = {name: _entry(table) for name, table in tables.items()}
    cells = from_anndata(entries, _margin(data.obs), columns, options)
    cells.sheets = [cells.sheet or ""]  # The program knows what else its object holds.
    return cells


def _tables(data: Any) -> Iterator[tuple[str, Any]]:
    found = {"X": data.X, "raw/X": getattr(data.raw, "X", None)}
    found |= {f"layers/{name}": layer for name, layer in data.layers.items() if name}
    found |= {f"obsm/{name}": table for name, table in data.obsm.items()}
    return ((name, table) for name, table in found.items() if hasattr(table, "shape"))


def _entry(table: Any) -> Entry:
    def read() -> Table:
        """A copy, as reading repairs cells in place. A backed table is still in its file."""
        if hasattr(table, "to_memory"):
            return table.to_memory()
        if is_sparse(table) and not isinstance(table, np.ndarray):
            return table.copy()
        return np.array(table, float if is_frame else None)

    is_frame = hasattr(table, "dtypes")
    kinds = {dtype.kind for dtype in (table.dtypes if is_frame else [table.dtype])}
    kind = "f" if kinds <= set("biuf") else "U"
    stored = getattr(table, "nnz", len(table.group["data"]) if hasattr(table, "group") else None)
    return Entry(tuple(table.shape), kind, read, stored)


def _margin(frame: Any) -> Margin:
    margin = Margin(_texts(frame.index))
    for title, series in frame.items():
        column = _column(title, series)
        if column.codes is not None:
            margin.add_groups(column.title, column.values, column.codes, column.is_ordered)
        elif not column.is_vector:
            margin.add_values(column.title, np.asarray(column.values))
    return margin
