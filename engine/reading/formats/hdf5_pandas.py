"""The data frames that pandas stores in HDF5, in its "fixed" and its "table" layout."""

import re
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from ...arrays import Array
from ...wording import listed, valid_text
from ..cells import Cells
from ..inference.label_values import as_strings
from ..options import Options, require_choice
from .annotated import MISMATCH, are_codes_of
from .columns import Column, from_columns, of_numbers, plain_title
from .damage import require
from .hdf5_arrays import as_array, attribute, members, read_array


def read_frames(frames: dict[str, Any], options: Options) -> Cells:
    require_choice("sheet", options.sheet, frames)
    name = options.sheet or max(frames, key=lambda key: _size(frames[key]))
    frame = frames[name]
    columns = list(_table(frame) if "table" in frame else _fixed(frame))
    require(len({column.height for column in columns}) == 1, MISMATCH)
    # The columns are stored in blocks of one type, and their order apart.
    order = _names(frame, "non_index_axes") if "table" in frame else _titles(frame, "axis0")
    place = {title: index for index, title in enumerate(order)}
    columns.sort(key=lambda column: -1 if column.is_index else place.get(column.title, len(place)))
    cells = from_columns([column for column in columns if not _counts_rows(column)], options)
    cells.sheets, cells.sheet = list(frames), name
    found = {column.title for column in columns}
    if left := [title for title in order if title not in found and "table" not in frame]:
        cells.notes.append(
            f"Left out {listed(left)}, which pandas stored as Python objects. "
            'It keeps them readable with format="table", or in Parquet.'
        )
    return cells


def _size(frame: Any) -> int:
    return sum(getattr(node, "nbytes", 0) for _, node in members(frame))


def _counts_rows(column: Column) -> bool:
    is_plain = column.is_index and not column.title and not column.is_text
    return is_plain and np.array_equal(column.values, np.arange(len(column.values)))


def _column(title: str, values: Array, kind: str) -> Column:
    """`kind` is the type that pandas notes, where the stored one does not tell."""
    require(values.ndim == 1 and values.dtype.kind in "biufSO", MISMATCH)
    timed = re.match(r"(date)?time(delta)?64(\[(s|ms|us|ns)\])?", kind)
    if timed and values.dtype == np.int64:
        times = values.view(f"{'M' if timed[1] else 'm'}8{timed[3] or '[ns]'}")
        if not timed[1]:
            return Column(title, times / np.timedelta64(1, "s"))
        texts = np.datetime_as_string(times, "s").tolist()
        return Column(title, [text.replace("T", " ").removesuffix(" 00:00:00") for text in texts])
    if kind == "bool":
        return Column(title, ["False", "True"], (values != 0).astype(int))
    if values.dtype.kind in "SO":
        return Column(title, as_strings(values))
    return of_numbers(title, values)


def _coded(title: str, groups: Column, codes: Array) -> Column:
    texts = groups.texts()
    require(codes.ndim == 1 and are_codes_of(texts, codes), MISMATCH)
    return Column(title, texts, codes)


def _axis(frame: Any, name: str) -> Iterator[Column]:
    """The levels of an index. One that was pickled is left out."""

    def level(node: Any) -> Column:
        title = attribute(node, "name")
        return _column("" if title == "N." else title, read_array(node), attribute(node, "kind"))

    if name in frame and _is_plain(frame[name]):
        yield level(frame[name])
    depth = 0
    while f"{name}_level{depth}" in frame:
        if _is_plain(node := frame[f"{name}_level{depth}"]):
            groups = level(node)
            yield _coded(groups.title, groups, read_array(frame[f"{name}_label{depth}"]))
        depth += 1


def _is_plain(node: Any) -> bool:
    return as_array(node).dtype.kind != "O" or bool(h5py.check_string_dtype(node.dtype))


def _titles(frame: Any, name: str) -> list[str]:
    levels = [level.texts() for level in _axis(frame, name)]
    return list(map(plain_title, zip(*levels, strict=False)))


def _fixed(frame: Any) -> Iterator[Column]:
    yield from (level._replace(is_index=True) for level in _axis(frame, "axis1"))
    for name, node in members(frame):
        if re.fullmatch(r"block\d+_values", name) and as_array(node).dtype.kind in "iuf":
            values = read_array(node)
            require(values.ndim == 2, MISMATCH)
            titles = _titles(frame, name.replace("values", "items")) or [""] * values.shape[1]
            require(len(titles) == values.shape[1], MISMATCH)
            is_truth = node.id.get_type().get_class() == h5py.h5t.BITFIELD
            kind = "bool" if is_truth else attribute(node, "value_type")
            for title, column in zip(titles, values.T, strict=True):
                yield _column(title, column, kind)


def _table(frame: Any) -> Iterator[Column]:
    node = frame["table"]
    records, levels = read_array(node), _names(frame, "levels")
    require(records.dtype.names and records.ndim == 1 and len(records), MISMATCH)
    for field in records.dtype.names or ():
        block = records[field].reshape(len(records), -1)
        if field == "index":
            if not levels:
                index = _column("", block[:, 0], attribute(node, "index_kind"))
                yield index._replace(is_index=True)
            continue
        titles = _names(node, f"{field}_kind")
        titles = titles if len(titles) == block.shape[1] else [""] * block.shape[1]
        for title, values in zip(titles, block.T, strict=True):
            if f"meta/{field}/meta/table" in frame:
                groups = list(_table(frame[f"meta/{field}/meta"]))[-1]
                column = _coded(title, groups, values)._replace(is_category=True)
            else:
                column = _column(title, values, attribute(node, f"{field}_dtype"))
            yield column._replace(is_index=title in levels)


def _names(node: Any, key: str) -> list[str]:
    """A list of names is stored as Python's text for it, in which each name follows a V."""
    stored = node.attrs.get(key)
    text = stored if isinstance(stored, bytes) else b""
    names = re.findall(rb"(?m)^a?(?:V(.*)|I(\d+))$", text)
    escaped = re.compile(r"\\u([0-9a-f]{4})")
    found = ((name or number).decode("latin-1") for name, number in names)
    return [valid_text(escaped.sub(lambda code: chr(int(code[1], 16)), name)) for name in found]
