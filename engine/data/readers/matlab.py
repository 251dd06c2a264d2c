"""MATLAB files up to version 7. Version 7.3 is HDF5."""

import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from scipy.io import loadmat

from ...arrays import is_sparse
from ...errors import LowdimError
from ...memory import require_memory
from ..cells import Cells
from ..options import Options
from .bundles import Entry, entry_of, read_bundle
from .source import Reporting, size_of

_COMPRESSED = 15


def read(stream: IO[bytes], options: Options) -> Cells:
    require_memory(3 * _unpacked_size(stream), "The file", remedy="Save fewer of its variables.")
    variables = loadmat(Reporting(stream), spmatrix=False)
    entries = {
        path: entry
        for name, value in variables.items()
        if not name.startswith("__")
        for path, entry in _entries(name, value)
    }
    if "__function_workspace__" in variables and not any(e.is_table for e in entries.values()):
        raise LowdimError(
            "It holds a MATLAB table or other object, which only MATLAB can unpack.",
            remedy="Save it with writetable, or convert it with table2array.",
        )
    return read_bundle(entries, options)


def _unpacked_size(stream: IO[bytes]) -> int:
    """Each compressed variable starts by stating its size, even if it is a struct."""
    total = size_of(stream)
    order = "little" if stream.read(128).endswith(b"IM") else "big"
    while len(tag := stream.read(8)) == 8:
        following = stream.tell() + int.from_bytes(tag[4:], order)
        if int.from_bytes(tag[:4], order) == _COMPRESSED:
            total += int.from_bytes(zlib.decompressobj().decompress(stream.read(512), 8)[4:], order)
        stream.seek(following)
    stream.seek(0)
    return total


def _entries(name: str, value: Any) -> Iterator[tuple[str, Entry]]:
    if is_sparse(value):
        yield name, entry_of(value)
    elif type(value) is not np.ndarray:
        return
    elif value.dtype.names:
        for field in value.dtype.names if value.size == 1 else ():
            yield from _entries(f"{name}/{field}", value[field].item())
    elif value.dtype.kind != "O":
        yield name, entry_of(value)
    elif all(isinstance(c, np.ndarray) and c.dtype.kind == "U" and c.size < 2 for c in value.flat):
        yield name, entry_of(np.array(["".join(cell.tolist()) for cell in value.flat]))
    elif value.size <= 20:
        for place, cell in enumerate(value.flat, 1):
            yield from _entries(f"{name}/{place}", cell)
