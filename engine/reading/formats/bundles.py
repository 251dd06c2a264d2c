"""Files of named arrays: choosing the one to map, and taking labels from those beside it."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from ...arrays import Array, Table, is_sparse
from ...errors import LowdimError
from ...runtime.progress import report
from ...wording import counted, listed
from ..cells import Cells, Written, require_room
from ..inference.label_values import as_labels, as_strings
from ..options import Options, require_choice
from .damage import require

MOST_UNSTORED = 2**22  # Rows, columns or cells that a file may state without storing them.
MOST_CELLS = 20  # A longer cell array of MATLAB's holds rows, and not tables to choose from.
_USUAL = re.compile(r"(.*/)?(x|data|features|fea|matrix|embeddings?|x_?train)", re.IGNORECASE)
_COLUMN_NAMES = re.compile(r"col|feat|var|attr|gene|head", re.IGNORECASE)


class Entry(NamedTuple):
    """An array that has not been read yet."""

    shape: tuple[int, ...]
    kind: str  # as NumPy's `dtype.kind`, with "U" for any text
    read: Callable[[], Table]
    stored: int | None = None  # the number of entries, if it is sparse

    @property
    def length(self) -> int | None:
        """The length of a vector, however many axes of one it has."""
        size = math.prod(self.shape)
        return size if size in self.shape and self.kind != "V" else None

    @property
    def is_table(self) -> bool:
        return self.kind in "biufcV" and math.prod(self.shape) > 1


def entry_of(array: Table) -> Entry:
    if is_sparse(array):
        return Entry(array.shape, array.dtype.kind, lambda: array, array.nnz)
    return Entry(array.shape, "U" if array.dtype.kind in "SO" else array.dtype.kind, lambda: array)


def read_bundle(entries: dict[str, Entry], options: Options) -> Cells:
    name, sheets = choose(entries, options)
    cells = cells_of(entries[name])
    cells.sheets, cells.sheet = sheets, name
    count, width = cells.numbers.shape
    for other, entry in entries.items():
        if other == name or entry.kind not in "biufU" or entry.length not in (count, width):
            continue
        title, values = other.rpartition("/")[2], as_labels(entry.read())
        is_text = entry.kind == "U"
        names_columns = count == width and is_text and _COLUMN_NAMES.match(title)
        if entry.length == count and not names_columns:
            if is_text and cells.names is None and len(set(values)) == count:
                cells.names = values
            else:
                cells.labels[other if title in cells.labels else title] = values
        elif is_text and len(set(values)) == width and not any(cells.titles):
            cells.titles = values
        else:
            cells.across[title] = values
    if cells.labels and not any(cells.titles):
        # The classes are stored apart, so no column is a class code.
        cells.roles = dict.fromkeys(range(width), "measurement")
    return cells


def choose(entries: dict[str, Entry], options: Options) -> tuple[str, list[str]]:
    """The array to map, and all that could be."""
    tables = {name: entry for name, entry in entries.items() if entry.is_table}
    if not tables:
        raise LowdimError(
            "It holds no array of numbers"
            + (f", only {listed(list(entries))}." if entries else "."),
            remedy="Save the measurements as a plain numeric array. Objects are never unpacked.",
        )
    require_choice("sheet", options.sheet, tables)

    def merit(name: str) -> tuple[bool, bool, int]:
        entry = tables[name]
        return entry.length is None, bool(_USUAL.fullmatch(name)), math.prod(entry.shape)

    name = options.sheet or max(tables, key=merit)
    return name, [key for key, entry in tables.items() if key == name or entry.length is None]


def cells_of(entry: Entry) -> Cells:
    if entry.kind == "c":
        raise LowdimError(
            "The array holds complex numbers.",
            remedy="Save their size, or their real and imaginary parts as columns.",
        )
    if entry.stored is None:
        require_room(entry.shape[0], math.prod(entry.shape[1:]))
    else:
        _require_filled(entry.shape, entry.stored)
        require_room(entry.shape[0], 1 + 2 * entry.stored // max(1, entry.shape[0]))
    report("Reading the array")
    array: Table = entry.read()
    notes, row_shape = [], []
    if array.dtype.kind == "V":
        return _from_records(array.ravel())
    if is_sparse(array):
        from scipy.sparse import csr_array

        if hasattr(array, "check_format"):
            array.check_format()  # SciPy would follow any index.
        array = cast(Table, csr_array(array))
        array.sum_duplicates()
    elif entry.length is not None:
        array = array.reshape(-1, 1)
    elif array.ndim > 2:
        row_shape = list(array.shape[1:])
        size = " x ".join(map(str, row_shape))
        notes.append(f"Each of the {len(array):,} blocks of {size} numbers became one row.")
        array = array.reshape(len(array), -1)
    # Single precision holds small integers exactly, and halves the memory for images.
    is_small = array.dtype.itemsize <= (4 if array.dtype.kind == "f" else 2)
    if is_sparse(array) and array.dtype.kind in "iu":
        is_small = max(-int(array.data.min(initial=0)), int(array.data.max(initial=0))) <= 2**24
    numbers = array.astype(np.float32 if is_small else np.float64, copy=False)
    require_room(1, int(np.shape(numbers)[1]))  # Even a sparse column needs a name.
    return Cells([""] * int(np.shape(numbers)[1]), numbers, notes=notes, row_shape=row_shape)


def _require_filled(shape: tuple[int, ...], stored: int) -> None:
    """Every row and column costs a name, so a few bytes must not be able to claim millions."""
    require(len(shape) == 2 and min(shape) >= 0, "its sparse array is not a table")
    if max(shape) > max(MOST_UNSTORED, stored):
        raise LowdimError(
            f"It states {counted(shape[0], 'row')} and {counted(shape[1], 'column')}, but holds "
            f"only {counted(stored, 'number')}.",
            remedy=f"Look for a wrong index, or renumber them to at most {MOST_UNSTORED:,}.",
        )


def _from_records(records: Array) -> Cells:
    titles, columns, written = [], [], {}
    require(records.dtype.names, "its array holds raw bytes")
    for name in records.dtype.names or ():
        field = records[name].reshape(len(records), -1)
        for place, column in enumerate(field.T, 1):
            if column.dtype.kind not in "iuf":
                text = np.array(as_strings(column), object)
                written[len(titles)] = Written(text, text != "")
                column = np.full(len(text), np.nan)
            titles.append(f"{name}.{place}" if field.shape[1] > 1 else name)
            columns.append(column)
    return Cells(titles, np.column_stack(columns).astype(float), written)


def stated_shape(sizes: object) -> tuple[int, ...]:
    """The rows and columns that a file states for a sparse array."""
    shape = np.asarray(sizes)
    is_pair = shape.shape == (2,) and shape.dtype.kind in "iuf" and np.isfinite(shape).all()
    require(is_pair, "its sparse array is not a table")
    return tuple(map(int, shape))


def compressed(
    form: str, data: Array, indices: Array, starts: Array, shape: tuple[int, ...]
) -> Table:
    """A sparse array from its parts, checked since SciPy would follow any index."""
    from scipy.sparse import csc_array, csr_array

    build = csc_array if form == "csc" else csr_array
    data = data.astype(np.float32) if data.dtype == np.float16 else data
    array = build((data, indices, starts), shape=shape)
    array.check_format()
    return array
