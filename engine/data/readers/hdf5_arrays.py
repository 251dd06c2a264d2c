"""The arrays in an HDF5 file, stored plainly or as MATLAB, AnnData and pandas encode them."""

import math
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from ...arrays import Array, Table
from ...memory import require_memory
from ...progress import report
from ..label_values import as_strings
from .bundles import Entry, compressed

_STEP_CELLS = 1_000_000  # h5py holds the GIL while it reads, so it reads a little at a time.


def is_group(node: Any) -> bool:
    return isinstance(node, h5py.Group)


def members(group: Any) -> Iterator[tuple[str, Any]]:
    """What the group itself holds. Links are not followed, as they may lead to other files."""
    for name in group:
        if isinstance(group.get(name, getlink=True), h5py.HardLink) and name[0] != "#":
            yield name, group[name]


def arrays_in(group: Any, path: str) -> Iterator[tuple[str, Entry]]:
    for name, node in members(group):
        report("Looking through the file")
        if entry := _entry(node):
            yield path + name, entry
        elif is_group(node) and path.count("/") < 8:
            yield from arrays_in(node, f"{path}{name}/")


def attribute(node: Any, *names: str) -> str:
    found = [node.attrs[name] for name in names if name in node.attrs]
    return "".join(as_strings(np.array(found[:1])))


def _entry(node: Any) -> Entry | None:
    if is_group(node):
        if "MATLAB_sparse" in node.attrs and "data" in node:
            shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
            return sparse_entry(node, "csc", shape, ("data", "ir", "jc"))
        form = attribute(node, "encoding-type", "h5sparse_format")[:3]
        if form and "indptr" in node:
            shape = node.attrs.get("shape", node.attrs.get("h5sparse_shape"))
            return sparse_entry(node, form, shape)
        if "axis1" in node and (blocks := _pandas_blocks(node)):
            shape = len(node["axis1"]), len(pandas_titles(node))
            return Entry(
                shape, "f", lambda: np.hstack([read_array(node[f"{b}_values"]) for b in blocks])
            )
        return None
    if not isinstance(node, h5py.Dataset) or not node.shape or node.external or node.is_virtual:
        return None
    matlab = attribute(node, "MATLAB_class")
    if matlab == "char":
        return Entry(node.shape[-1:], "U", lambda: np.array(_characters(node)))
    if matlab == "cell":
        parts = [node.file[link] for link in node[()].ravel()[:1]]
        if not parts or attribute(parts[0], "MATLAB_class") != "char":
            return None
        links = node[()].ravel()
        return Entry(
            links.shape, "U", lambda: np.array([_characters(node.file[k])[0] for k in links])
        )
    if matlab:  # MATLAB stores an array column by column.
        is_object = "MATLAB_object_decode" in node.attrs or "MATLAB_empty" in node.attrs
        kind = "c" if node.dtype.names else node.dtype.kind
        return None if is_object else Entry(node.shape[::-1], kind, lambda: read_array(node).T)
    kind = "U" if h5py.check_string_dtype(node.dtype) else node.dtype.kind
    return Entry(node.shape, kind, lambda: read_array(node))


def _characters(node: Any) -> list[str]:
    if "MATLAB_empty" in node.attrs:
        return [""]
    return ["".join(map(chr, codes)) for codes in np.atleast_2d(node[()]).T.tolist()]


def read_array(node: Any) -> Array:
    width = math.prod(node.shape[1:])
    require_memory(node.nbytes, f'The array "{node.name}"', remedy="Save a part of it.")
    array = np.empty(node.shape, node.dtype)
    # Whole chunks, or each would be unpacked many times.
    rows = node.chunks[0] if node.chunks else 1
    step = max(1, _STEP_CELLS // max(1, width) // rows) * rows
    for start in range(0, len(node), step):
        report("Reading the array", start / len(node))
        array[start : start + step] = node[start : start + step]
    return array


def read_strings(node: Any) -> list[str]:
    return as_strings(read_array(node["values"] if is_group(node) else node))


def sparse_entry(
    group: Any, form: str, shape: Any, parts: tuple[str, ...] = ("data", "indices", "indptr")
) -> Entry:
    def read() -> Table:
        data, indices, starts = (read_array(group[part]) for part in parts)
        return compressed(form, data, indices, starts, shape)

    return Entry(tuple(map(int, shape)), group["data"].dtype.kind, read, len(group["data"]))


def _pandas_blocks(group: Any) -> list[str]:
    """The blocks of numbers. Those of text are pickled."""
    blocks = [name.removesuffix("_items") for name in group if name.endswith("_items")]
    return [block for block in blocks if group[f"{block}_values"].dtype.kind in "iuf"]


def pandas_titles(group: Any) -> list[str]:
    return [
        title for block in _pandas_blocks(group) for title in read_strings(group[f"{block}_items"])
    ]
