"""The arrays in an HDF5 file, stored plainly or as MATLAB, AnnData and pandas encode them."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from ...arrays import Array, Table
from ...errors import LowdimError
from ...runtime.memory import require_memory
from ...runtime.progress import report
from ...wording import valid_text
from ..inference.label_values import as_strings
from .bundles import MOST_UNSTORED, Entry, compressed, stated_shape
from .damage import require

_STEP_CELLS = 1_000_000  # h5py holds the GIL while it reads, so it reads a little at a time.


def is_group(node: Any) -> bool:
    return isinstance(node, h5py.Group)


def as_group(node: Any) -> Any:
    require(is_group(node), f'"{node.name}" is not a group')
    return node


def as_array(node: Any) -> Any:
    require(isinstance(node, h5py.Dataset) and node.shape, f'"{node.name}" is not an array')
    return node


def members(group: Any) -> Iterator[tuple[str, Any]]:
    """What the group itself holds. Links are not followed, as they may lead to other files."""
    for name in as_group(group):
        require(isinstance(name, str), "a name in it is not UTF-8")
        # MATLAB keeps the contents of its cells and objects under names that start with "#".
        if isinstance(group.get(name, getlink=True), h5py.HardLink) and not name.startswith("#"):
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
            shape = [*np.ravel(node.attrs["MATLAB_sparse"]), len(as_array(node["jc"])) - 1]
            return sparse_entry(node, "csc", shape, ("data", "ir", "jc"))
        form = attribute(node, "encoding-type", "h5sparse_format")[:3]
        if form and "indptr" in node:
            shape = node.attrs.get("shape", node.attrs.get("h5sparse_shape"))
            return sparse_entry(node, form, shape)
        if "axis1" in node and (blocks := _pandas_blocks(node)):
            shape = len(as_array(node["axis1"])), len(pandas_titles(node))
            for block in blocks:
                due = shape[0], node[f"{block}_items"].size
                require(node[f"{block}_values"].shape == due, "its names do not match its numbers")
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
        links = read_array(node).ravel()
        parts = [node.file[link] for link in links[:1]]
        if not parts or attribute(parts[0], "MATLAB_class") != "char":
            return None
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
    codes = np.atleast_2d(read_array(node))
    is_text = codes.ndim == 2 and codes.size and codes.dtype.kind in "iu"
    require(
        is_text and 0 <= codes.min() <= codes.max() <= sys.maxunicode, f'"{node.name}" is no text'
    )
    return [valid_text("".join(map(chr, text))) for text in codes.T.tolist()]


def read_array(node: Any) -> Array:
    width = math.prod(as_array(node).shape[1:])
    require_memory(node.nbytes, f'The array "{node.name}"', remedy="Save a part of it.")
    # What was never written takes no room in the file. Packing alone saves at most 1,032 to 1.
    is_large = max(node.size, node.nbytes // 8, len(node)) > MOST_UNSTORED
    if is_large and max(node.nbytes, len(node)) > 2000 * node.id.get_storage_size():
        size = " x ".join(f"{length:,}" for length in node.shape)
        raise LowdimError(
            f'The array "{node.name}" states a size of {size}, '
            "but next to nothing of it is stored.",
            remedy="Check that it was written in full.",
        )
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
    shape, values = stated_shape(shape), as_array(as_group(group)["data"])
    require(values.dtype.kind in "biufc", "its table does not hold numbers")

    def read() -> Table:
        data, indices, starts = (read_array(group[part]) for part in parts)
        return compressed(form, data, indices, starts, shape)

    return Entry(shape, values.dtype.kind, read, len(values))


def _pandas_blocks(group: Any) -> list[str]:
    """The blocks of numbers. Those of text are pickled."""
    blocks = [name.removesuffix("_items") for name, _ in members(group) if name.endswith("_items")]
    return [block for block in blocks if as_array(group[f"{block}_values"]).dtype.kind in "iuf"]


def pandas_titles(group: Any) -> list[str]:
    return [
        title for block in _pandas_blocks(group) for title in read_strings(group[f"{block}_items"])
    ]
