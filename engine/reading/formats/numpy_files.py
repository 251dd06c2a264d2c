"""NumPy's .npy and .npz, SciPy's sparse .npz, and Matrix Market."""

import io
import math
import zipfile
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from ...arrays import Table
from ...errors import LowdimError
from ..cells import Cells, require_room
from ..inference.label_values import as_strings
from ..options import Options
from .annotated import Margin, annotated
from .bundles import Entry, cells_of, entry_of, read_bundle, stated_shape
from .damage import require
from .source import Reporting, peek, size_of


def read_npy(stream: IO[bytes], options: Options) -> Cells:
    entry = _entry(lambda: nullcontext(stream), size_of(stream))
    if entry.kind == "U" and len(entry.shape) in (1, 2) and 0 not in entry.shape:
        from ..cell_buffer import from_lists

        require_room(math.prod(entry.shape), 1, cell_bytes=100)
        array = entry.read()
        table = np.array(as_strings(array), object).reshape(len(array), -1).tolist()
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
            member.filename.removesuffix(".npy"): _entry(
                partial(archive.open, member), member.file_size
            )
            for member in archive.infolist()
        }
        if not {"format", "shape", "data"} <= entries.keys():
            return read_bundle(entries, options)
        shape = stated_shape(entries["shape"].read())
    data = entries["data"]
    require(data.shape and data.kind in "biufc", "its table does not hold numbers")
    return cells_of(Entry(shape, data.kind, lambda: _sparse(stream), math.prod(data.shape)))


def _sparse(stream: IO[bytes]) -> Table:
    from scipy.sparse import load_npz

    stream.seek(0)
    array: Any = load_npz(stream)
    return array


def _entry(opener: Callable[[], Any], size: int) -> Entry:
    with opener() as stream:
        is_first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
    require(min(shape, default=0) >= 0, "it states a negative size")

    def read() -> Table:
        require(math.prod(shape) * max(1, dtype.itemsize) <= size, "it holds less than it states")
        with opener() as stream:
            stream.seek(0)
            return npy.read_array(Reporting(stream), allow_pickle=False)

    return Entry(shape, "O" if dtype.hasobject else "U" if dtype.kind == "S" else dtype.kind, read)


def read_market(stream: IO[bytes], options: Options) -> Cells:
    is_10x, array = b"cellranger" in peek(stream), market_array(stream)
    if is_10x:
        return annotated(entry_of(array.T), Margin(), Margin(), "expression")
    return cells_of(entry_of(array))


def market_array(stream: IO[bytes]) -> Table:
    from scipy.io import mminfo, mmread

    # The library crashes on a zero byte, and on a last line that is cut within a number.
    content = stream.read() + b"\n"
    require(b"\0" not in content, "it holds binary data")
    _, _, stored, *_ = mminfo(io.BytesIO(content))
    # A number takes two bytes or more, and a symmetric array gives only half of its numbers.
    require(stored <= 2 * len(content), "it holds less than it states")
    require_room(stored, 2)
    array: Any = mmread(io.BytesIO(content), spmatrix=False)
    return array if hasattr(array, "nnz") else np.asarray(array)
