"""HDF5: plain, and as AnnData, MATLAB 7.3, pandas, 10x Genomics, Loom and BIOM lay it out."""

import math
from collections.abc import Iterator
from typing import IO, Any

import h5py
import numpy as np

from ...arrays import Array, Table
from ...memory import require_memory
from ...progress import report
from ...wording import listed
from ..cells import Cells
from ..options import Options
from .bundles import Entry, as_labels, as_text, cells_of, choose, compressed, read_bundle

_STEP_CELLS = 1_000_000  # h5py holds the GIL while it reads, so it reads a little at a time.


def read(stream: IO[bytes], options: Options) -> Cells:
    with h5py.File(stream, "r") as file:
        root: Any = file
        if "obs" in root and "var" in root:
            return _anndata(root, options)
        if "matrix" in root and "col_attrs" in root:
            return _loom(root)
        if "sample/matrix" in root and "observation/ids" in root:
            shape = len(root["sample/ids"]), len(root["observation/ids"])
            entry = _sparse(root["sample/matrix"], "csr", shape)
            return _annotated(entry, _text(root["sample/ids"]), _text(root["observation/ids"]))
        if group := next((node for _, node in _members(root) if _is_10x(node)), None):
            genes = group["features/name"] if "features" in group else group["gene_names"]
            entry = _sparse(group, "csr", group["shape"][()][::-1])
            return _annotated(entry, _text(group["barcodes"]), _text(genes))
        cells = read_bundle(dict(_entries(root, "")), options)
        node = root[cells.sheet]
        if _is_group(node) and "axis1" in node:
            cells.names, cells.titles = _text(node["axis1"]), _pandas_titles(node)
            if left := [title for title in _text(node["axis0"]) if title not in cells.titles]:
                cells.notes.append(
                    f"Left out {listed(left)}, which pandas did not store as numbers."
                )
        return cells


def _is_group(node: Any) -> bool:
    return isinstance(node, h5py.Group)


def _is_10x(node: Any) -> bool:
    return _is_group(node) and {"barcodes", "indptr", "shape"} <= set(node)


def _members(group: Any) -> Iterator[tuple[str, Any]]:
    """What the group itself holds. Links are not followed, as they may lead to other files."""
    for name in group:
        if isinstance(group.get(name, getlink=True), h5py.HardLink) and name[0] != "#":
            yield name, group[name]


def _entries(group: Any, path: str) -> Iterator[tuple[str, Entry]]:
    for name, node in _members(group):
        report("Looking through the file")
        if entry := _entry(node):
            yield path + name, entry
        elif _is_group(node) and path.count("/") < 8:
            yield from _entries(node, f"{path}{name}/")


def _attribute(node: Any, *names: str) -> str:
    found = [node.attrs[name] for name in names if name in node.attrs]
    return "".join(as_text(np.array(found[:1])))


def _entry(node: Any) -> Entry | None:
    if _is_group(node):
        if "MATLAB_sparse" in node.attrs and "data" in node:
            shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
            return _sparse(node, "csc", shape, ("data", "ir", "jc"))
        if (
            form := _attribute(node, "encoding-type", "h5sparse_format")[:3]
            if "indptr" in node
            else ""
        ):
            return _sparse(node, form, node.attrs.get("shape", node.attrs.get("h5sparse_shape")))
        if "axis1" in node and (blocks := _pandas_blocks(node)):
            shape = len(node["axis1"]), len(_pandas_titles(node))
            return Entry(
                shape, "f", lambda: np.hstack([_array(node[f"{b}_values"]) for b in blocks])
            )
        return None
    if not isinstance(node, h5py.Dataset) or not node.shape or node.external or node.is_virtual:
        return None
    matlab = _attribute(node, "MATLAB_class")
    if matlab == "char":
        return Entry(node.shape[-1:], "U", lambda: np.array(_characters(node)))
    if matlab == "cell":
        parts = [node.file[link] for link in node[()].ravel()[:1]]
        if not parts or _attribute(parts[0], "MATLAB_class") != "char":
            return None
        links = node[()].ravel()
        return Entry(
            links.shape, "U", lambda: np.array([_characters(node.file[k])[0] for k in links])
        )
    if matlab:  # MATLAB stores an array column by column.
        is_object = "MATLAB_object_decode" in node.attrs or "MATLAB_empty" in node.attrs
        kind = "c" if node.dtype.names else node.dtype.kind
        return None if is_object else Entry(node.shape[::-1], kind, lambda: _array(node).T)
    kind = "U" if h5py.check_string_dtype(node.dtype) else node.dtype.kind
    return Entry(node.shape, kind, lambda: _array(node))


def _characters(node: Any) -> list[str]:
    if "MATLAB_empty" in node.attrs:
        return [""]
    return ["".join(map(chr, codes)) for codes in np.atleast_2d(node[()]).T.tolist()]


def _array(node: Any) -> Array:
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


def _text(node: Any) -> list[str]:
    return as_text(_array(node["values"] if _is_group(node) else node))


def _sparse(
    group: Any, form: str, shape: Any, parts: tuple[str, ...] = ("data", "indices", "indptr")
) -> Entry:
    def read() -> Table:
        data, indices, starts = (_array(group[part]) for part in parts)
        return compressed(form, data, indices, starts, shape)

    return Entry(tuple(map(int, shape)), group["data"].dtype.kind, read, len(group["data"]))


def _pandas_blocks(group: Any) -> list[str]:
    """The blocks of numbers. Those of text are pickled."""
    blocks = [name.removesuffix("_items") for name in group if name.endswith("_items")]
    return [block for block in blocks if group[f"{block}_values"].dtype.kind in "iuf"]


def _pandas_titles(group: Any) -> list[str]:
    return [title for block in _pandas_blocks(group) for title in _text(group[f"{block}_items"])]


def _annotated(entry: Entry, names: list[str] | None, titles: list[str] | None) -> Cells:
    """A table whose every column is known to be a measurement."""
    cells = cells_of(entry)
    cells.names, cells.titles, cells.kind = names, titles or cells.titles, "table"
    cells.roles = dict.fromkeys(range(len(cells.titles)), "measurement")
    if (len(names or cells), len(cells.titles)) != cells.numbers.shape:
        raise ValueError("its names do not match its numbers")
    return cells


def _anndata(root: Any, options: Options) -> Cells:
    entries = {
        name: entry
        for name, entry in _entries(root, "")
        if name in ("X", "raw/X", "raw.X") or name.startswith(("layers/", "obsm/", "obsp/"))
    }
    names, labels = _annotations(root["obs"])
    entries = {name: entry for name, entry in entries.items() if entry.shape[0] == len(names)}
    name, sheets = choose(entries, options)
    name = "X" if options.sheet is None and "X" in sheets else name
    genes = (
        None
        if name.startswith("obs")
        else root.get(name.replace("X", "var") if "raw" in name[:3] else "var")
    )
    cells = _annotated(entries[name], names, None if genes is None else _annotations(genes)[0])
    cells.labels, cells.sheets, cells.sheet = labels, sheets, name
    return cells


def _annotations(frame: Any) -> tuple[list[str], dict[str, list[Any]]]:
    """The index and the columns of one of AnnData's data frames."""
    if isinstance(frame, h5py.Dataset):  # Before version 0.7, one array of records.
        records = _array(frame)
        index, *fields = list(records.dtype.names or ())
        columns = {}
        for field in fields:
            levels = frame.file.get(f"uns/{field}_categories")
            columns[field] = (
                as_labels(records[field]) if levels is None else _decoded(records[field], levels)
            )
        return as_text(records[index]), columns
    index, columns = _attribute(frame, "_index") or "_index", {}
    for name in as_text(np.array(frame.attrs.get("column-order", []))):
        node = frame[name]
        if isinstance(node, h5py.Dataset):
            levels = frame.get(f"__categories/{name}")
            columns[name] = (
                as_labels(_array(node)) if levels is None else _decoded(_array(node), levels)
            )
        elif "codes" in node:
            columns[name] = _decoded(_array(node["codes"]), node["categories"])
        elif "mask" in node:
            values = as_labels(_array(node["values"]))
            none = "" if values and isinstance(values[0], str) else math.nan
            columns[name] = [
                none if gap else v for v, gap in zip(values, _array(node["mask"]), strict=True)
            ]
    return _text(frame[index]), columns


def _decoded(codes: Array, levels: Any) -> list[str]:
    return np.array([*_text(levels), ""], object)[codes].tolist()  # The code -1 means none.


def _loom(root: Any) -> Cells:
    """Genes are stored in rows, and cells in columns."""
    matrix = root["matrix"]
    labels, genes = (
        {name: as_labels(_array(node)) for name, node in _members(root[axis]) if node.ndim == 1}
        for axis in ("col_attrs", "row_attrs")
    )
    entry = Entry(matrix.shape[::-1], matrix.dtype.kind, lambda: _array(matrix).T)
    cells = _annotated(entry, labels.pop("CellID", None), genes.get("Gene"))
    cells.labels = labels
    return cells
