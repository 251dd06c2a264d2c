"""NumPy's .npy and .npz, SciPy's sparse .npz, and Matrix Market."""

import io
import math
import zipfile
from collections.abc import Callable
from contextlib import nullcontext
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from ...arrays import Table
from ...errors import LowdimError
from ..cells import Cells, require_room
from ..options import Options
from .bundles import Entry, cells_of, entry_of, read_bundle
from .source import Reporting


def read_npy(stream: IO[bytes], options: Options) -> Cells:
    entry = _entry(lambda: nullcontext(stream))
    if entry.kind == "U" and len(entry.shape) in (1, 2):
        from ..grid import from_lists

        require_room(math.prod(entry.shape), 1, cell_bytes=100)
        array = entry.read()
        table = array.astype(str).reshape(len(array), -1).tolist()
        return from_lists(table, options.header, options.decimal)
    if not entry.is_table:
        raise LowdimError(
            "It holds Python objects, which could run code when opened."
            if entry.kind == "O"
            else "It holds no array of numbers.",
            remedy="Save the measurements as a plain numeric array.",
        )
    return cells_of(entry)


def read_npz(stream: IO[bytes], options: Options) -> Cells:
    with zipfile.ZipFile(stream) as archive:
        entries = {
            name.removesuffix(".npy"): _entry(lambda name=name: archive.open(name))
            for name in archive.namelist()
        }
        if not {"format", "shape", "data"} <= entries.keys():
            return read_bundle(entries, options)
        shape = tuple(entries["shape"].read().tolist())
    data = entries["data"]
    return cells_of(Entry(shape, data.kind, lambda: _sparse(stream), data.shape[0]))


def _sparse(stream: IO[bytes]) -> Table:
    from scipy.sparse import load_npz

    stream.seek(0)
    array: Any = load_npz(stream)
    if hasattr(array, "check_format"):
        array.check_format()
    return array


def _entry(opener: Callable[[], Any]) -> Entry:
    with opener() as stream:
        is_first = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
            stream
        )

    def read() -> Table:
        with opener() as stream:
            stream.seek(0)
            return npy.read_array(Reporting(stream), allow_pickle=False)

    return Entry(shape, "O" if dtype.hasobject else "U" if dtype.kind == "S" else dtype.kind, read)


def read_market(stream: IO[bytes], options: Options) -> Cells:
    from scipy.io import mminfo, mmread

    content = stream.read()
    _, _, stored, *_ = mminfo(io.BytesIO(content))
    require_room(stored, 2)
    array: Any = mmread(io.BytesIO(content), spmatrix=False)
    return cells_of(entry_of(array if hasattr(array, "nnz") else np.asarray(array)))
