"""The arrays in an HDF5 file, stored plainly or as MATLAB and AnnData encode them."""

import math
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import h5py
import numpy as np

from ...arrays import Array, Table
from ...errors import LowdimError
from ...runtime.memory import require_memory
from ...runtime.progress import report
from ...wording import valid_text
from ..cells import spelled
from ..inference.label_values import as_strings
from .bundles import MOST_CELLS, MOST_UNSTORED, Entry, compressed, stated_shape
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
    for name, node in group.items() if isinstance(group, dict) else members(group):
        report("Looking through the file")
        if entry := _entry(node):
            yield path + name, entry
        elif path.count("/") < 8 and (is_group(node) or _is_cell_array(node)):
            yield from arrays_in(node if is_group(node) else _cells(node), f"{path}{name}/")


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
        return None
    if not isinstance(node, h5py.Dataset) or not node.shape or node.external or node.is_virtual:
        return None
    matlab = attribute(node, "MATLAB_class")
    if matlab == "char":
        return Entry(node.shape[-1:], "U", lambda: np.array(_characters(node)))
    if matlab == "cell":
        return _words(node) if _is_cell_array(node) else None
    if matlab:  # MATLAB stores an array column by column.
        is_object = "MATLAB_object_decode" in node.attrs or "MATLAB_empty" in node.attrs
        kind = "c" if node.dtype.names else node.dtype.kind
        return None if is_object else Entry(node.shape[::-1], kind, lambda: read_array(node).T)
    kind = "U" if h5py.check_string_dtype(node.dtype) else node.dtype.kind
    return Entry(node.shape, kind, lambda: read_array(node))


def _is_cell_array(node: Any) -> bool:
    is_array = isinstance(node, h5py.Dataset) and bool(node.shape)
    return (
        is_array
        and attribute(node, "MATLAB_class") == "cell"
        and bool(h5py.check_ref_dtype(node.dtype))
    )


def _cells(node: Any) -> dict[str, Any]:
    """The arrays in a short cell array, such as several views of the same rows."""
    links = read_array(node).ravel() if node.size <= MOST_CELLS else []
    parts = {str(place): node.file[link] for place, link in enumerate(links, 1)}
    # A cell array could hold itself.
    return {place: part for place, part in parts.items() if not _is_cell_array(part)}


def _words(node: Any) -> Entry | None:
    """A cell array of text. A number or an empty cell among it, such as NaN, is a gap."""
    links = read_array(node).ravel()

    def word(link: Any) -> str | None:
        part = node.file[link]
        if attribute(part, "MATLAB_class") == "char":
            return _characters(part)[0]
        if "MATLAB_empty" in part.attrs:
            return ""
        is_number = getattr(part, "size", 0) == 1 and part.shape and part.dtype.kind in "iuf"
        return spelled(read_array(part).ravel().astype(float))[0] if is_number else None

    if any(word(link) is None for link in links[:MOST_CELLS]):
        return None
    return Entry(links.shape, "U", lambda: np.array([word(link) or "" for link in links]))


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
    _load_filters(node)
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
    array, stored = np.empty(node.shape, node.dtype), node.id.get_type()
    if stored.detect_class(h5py.h5t.BITFIELD):  # PyTables' booleans, which h5py cannot convert
        is_alike = stored.get_size() == array.itemsize and not array.dtype.hasobject
        require(is_alike, f'"{node.name}" is of no known type')
        node.id.read(h5py.h5s.ALL, h5py.h5s.ALL, array, stored)
        return array
    # Whole chunks, or each would be unpacked many times.
    rows = node.chunks[0] if node.chunks else 1
    step = max(1, _STEP_CELLS // max(1, width) // rows) * rows
    for start in range(0, len(node), step):
        report("Reading the array", start / len(node))
        array[start : start + step] = node[start : start + step]
    return array


def _load_filters(node: Any) -> None:
    """Zstandard, Blosc and others are plug-ins, which are loaded only for a file that has one."""
    settings = node.id.get_create_plist()
    filters = (settings.get_filter(place)[0] for place in range(settings.get_nfilters()))
    if not all(map(h5py.h5z.filter_avail, filters)):
        import_module("hdf5plugin")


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
