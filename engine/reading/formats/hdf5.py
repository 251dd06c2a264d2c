"""HDF5: plain, and as AnnData, pandas, 10x Genomics, Loom and BIOM lay it out."""

import math
from typing import IO, Any

import h5py
import numpy as np

from ...arrays import Array
from ...wording import listed
from ..cells import Cells
from ..inference.label_values import as_labels, as_strings
from ..options import Options, require_choice
from .bundles import Entry, choose, measurements, read_bundle
from .damage import require
from .hdf5_arrays import (
    arrays_in,
    as_array,
    as_group,
    attribute,
    is_group,
    members,
    pandas_titles,
    read_array,
    read_strings,
    sparse_entry,
)

_MISMATCH = "its names or labels do not match its numbers"


def read(stream: IO[bytes], options: Options) -> Cells:
    with h5py.File(stream, "r") as file:
        root: Any = file
        if "obs" in root and "var" in root:
            return _anndata(root, options)
        if "matrix" in root and "col_attrs" in root:
            return _loom(root)
        if "sample/matrix" in root and "observation/ids" in root:
            return _biom(root)
        if genomes := [name for name, node in members(root) if _is_10x(node)]:
            return _tenx(root, genomes, options)
        cells = read_bundle(dict(arrays_in(root, "")), options)
        if is_group(node := root[cells.sheet]) and "block0_items" in node:
            _name_as_pandas(cells, node)
        return cells


def _name_as_pandas(cells: Cells, group: Any) -> None:
    cells.names, cells.titles = read_strings(group["axis1"]), pandas_titles(group)
    require((len(cells.names), len(cells.titles)) == cells.numbers.shape, _MISMATCH)
    numeric = set(cells.titles)
    if left := [title for title in read_strings(group["axis0"]) if title not in numeric]:
        cells.notes.append(f"Left out {listed(left)}, which pandas did not store as numbers.")


def _biom(root: Any) -> Cells:
    samples, taxa = read_strings(root["sample/ids"]), read_strings(root["observation/ids"])
    entry = sparse_entry(root["sample/matrix"], "csr", (len(samples), len(taxa)))
    return measurements(entry, samples, taxa)


def _is_10x(node: Any) -> bool:
    return is_group(node) and {"barcodes", "indptr", "shape"} <= set(node)


def _tenx(root: Any, genomes: list[str], options: Options) -> Cells:
    require_choice("sheet", options.sheet, genomes)
    name = options.sheet or genomes[0]
    group = root[name]
    genes = group["features/name"] if "features" in group else group["gene_names"]
    entry = sparse_entry(group, "csr", read_array(group["shape"])[::-1])
    cells = measurements(entry, read_strings(group["barcodes"]), read_strings(genes))
    cells.sheets, cells.sheet = genomes, name
    return cells


def _anndata(root: Any, options: Options) -> Cells:
    entries = {
        name: entry
        for name, entry in arrays_in(root, "")
        if name in ("X", "raw/X", "raw.X") or name.startswith(("layers/", "obsm/"))
    }
    names, labels = _annotations(root["obs"])
    entries = {name: entry for name, entry in entries.items() if entry.shape[0] == len(names)}
    name, sheets = choose(entries, options)
    name = "X" if options.sheet is None and "X" in sheets else name
    source = name.replace("X", "var") if name.startswith("raw") else "var"
    genes = None if name.startswith("obsm") else root.get(source)
    cells = measurements(entries[name], names, None if genes is None else _annotations(genes)[0])
    cells.sheets, cells.sheet = sheets, name
    return _labelled(cells, labels)


def _labelled(cells: Cells, labels: dict[str, list[Any]]) -> Cells:
    require(all(len(values) == len(cells) for values in labels.values()), _MISMATCH)
    cells.labels = labels
    return cells


def _annotations(frame: Any) -> tuple[list[str], dict[str, list[Any]]]:
    """The index and the columns of one of AnnData's data frames."""
    if isinstance(frame, h5py.Dataset):  # Before version 0.7, one array of records.
        records = read_array(frame)
        require(records.dtype.names, f'"{frame.name}" has no columns')
        index, *fields = list(records.dtype.names or ())
        columns = {f: _labels(records[f], frame.file.get(f"uns/{f}_categories")) for f in fields}
        return as_strings(records[index]), columns
    index, columns = attribute(as_group(frame), "_index") or "_index", {}
    for name in as_strings(np.array(frame.attrs.get("column-order", []))):
        node = frame[name]
        if isinstance(node, h5py.Dataset):
            columns[name] = _labels(read_array(node), frame.get(f"__categories/{name}"))
        elif "codes" in as_group(node):
            columns[name] = _labels(read_array(node["codes"]), node["categories"])
        elif "mask" in node:
            values = as_labels(read_array(node["values"]))
            none = "" if values and isinstance(values[0], str) else math.nan
            gaps = read_array(node["mask"]).ravel().tolist()
            require(len(gaps) == len(values), _MISMATCH)
            columns[name] = [none if gap else v for v, gap in zip(values, gaps, strict=True)]
    return read_strings(frame[index]), columns


def _labels(values: Array, levels: Any) -> list[Any]:
    """Where there are levels, the values are codes for them, and -1 means none."""
    if levels is None:
        return as_labels(values)
    names = [*read_strings(levels), ""]
    require(values.dtype.kind in "iu" and ((values >= -1) & (values < len(names))).all(), _MISMATCH)
    return np.array(names, object)[values.ravel()].tolist()


def _loom(root: Any) -> Cells:
    """Genes are stored in rows, and cells in columns."""
    matrix = as_array(root["matrix"])
    labels, genes = (
        {
            name: as_labels(read_array(node))
            for name, node in members(root[axis])
            if len(getattr(node, "shape", None) or ()) == 1
        }
        for axis in ("col_attrs", "row_attrs")
    )
    names = labels.pop("CellID", None) or labels.pop("obs_names", None)
    names = names and [f"{name:.15g}" if isinstance(name, float) else name for name in names]
    entry = Entry(matrix.shape[::-1], matrix.dtype.kind, lambda: read_array(matrix).T)
    cells = measurements(entry, names, genes.get("Gene") or genes.get("var_names"))
    return _labelled(cells, labels)
