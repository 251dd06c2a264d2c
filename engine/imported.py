"""A map that was made elsewhere, as an embedding that can be shown, scored and saved."""

import numpy as np

from .arrays import Array, dense
from .data.dataset import Dataset, numbered
from .embedding import Embedding, Fit
from .errors import LowdimError
from .preparing.prepare import Prepared
from .registry import Method, find_method
from .solvers.placement import ByNeighbours
from .task import Layout, Task
from .wording import counted


def _cannot_remake(task: Task) -> Layout:
    """A map that was read from a file."""
    raise LowdimError("A map from a file cannot be made again here.")


IMPORTED = Method(_cannot_remake, "imported", "Imported map", "Distance preserving", "")


def method_of(name: str) -> Method:
    """The method that an embedding names."""
    return IMPORTED if name == IMPORTED.name else find_method(name)


def coords_for(data: Dataset, table: Dataset) -> Array:
    """The table's numbers in the data's row order: by name if both have names, else as they are."""
    if table.kind != "table" or len(table.columns) > 50:
        raise LowdimError(
            f'"{table.title}" is not a map.', remedy="Give a table with one column for each axis."
        )
    coords = dense(table.numbers).astype(float)
    place = {name: row for row, name in enumerate(table.names)}
    rows = np.array([place.get(name, -1) for name in data.names])
    named = len(place) == len(table) and table.names != numbered(len(table))
    if named and 2 * np.count_nonzero(rows >= 0) > min(len(data), len(table)):
        return np.where(rows[:, None] >= 0, coords[rows], np.nan)
    if len(table) != len(data):
        raise LowdimError(
            f'"{table.title}" has {counted(len(table), "row")} and the data has {len(data):,}, '
            "and their names do not match.",
            remedy="Give a map of the same rows.",
        )
    return coords


def imported_map(prepared: Prepared, table: Dataset) -> Embedding:
    coords = coords_for(prepared.data, table)
    coords[~np.isfinite(coords).all(axis=1)] = np.nan
    placed = np.flatnonzero(np.isfinite(coords[prepared.sources, 0]))
    notes = [f'Read from "{table.title}", with the columns {", ".join(table.columns[:5])} as axes.']
    params = prepared.settings | {"dims": coords.shape[1]}
    fit = Fit(prepared, placed, ByNeighbours(), 1.0)
    request = {} if prepared.recipe is None else prepared.settings
    return Embedding(IMPORTED.name, coords, None, params, notes, {}, (), request, 0.0, fit)
