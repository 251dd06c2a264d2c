"""A map that was made elsewhere, as an embedding that can be shown, scored and saved."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Array, dense
from ..core.embedding import Embedding, Fit
from ..core.registry import IMPORTED
from ..data.dataset import Dataset, numbered
from ..data.row_map import RowMap
from ..errors import LowdimError
from ..placement.neighbours import ByNeighbours
from ..preparing.prepare import Prepared
from ..wording import counted, listed

_USUAL = ("umap", "tsne", "spatial")


def coords_for(data: Dataset, table: Dataset) -> Array:
    """The table's numbers in the data's row order: by name if both have names, else as they are."""
    if table.kind != "table" or not 1 <= len(table.columns) <= 50:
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
    note = f'Read from "{table.title}", with {listed(table.columns, 5)} as axes.'
    return _embedding(prepared, coords_for(prepared.data, table), note, table.inputs)


def stored_maps(prepared: Prepared) -> list[Embedding]:
    """The maps that came in the data's own file, with the one most worth a first look first."""
    data = prepared.data
    names = sorted(data.maps, key=lambda name: [word not in name.lower() for word in _USUAL])
    return [
        replace(
            _embedding(prepared, data.maps[name].copy(), f'Stored in "{data.title}" as "{name}".'),
            name=name,
        )
        for name in names
        if len(data.maps[name]) == len(data)
    ]


def _embedding(
    prepared: Prepared, coords: Array, note: str, inputs: tuple[Path, ...] = ()
) -> Embedding:
    coords[~np.isfinite(coords).all(axis=1)] = np.nan
    params = prepared.settings | {"dims": coords.shape[1]}
    request = {} if prepared.recipe is None else prepared.settings
    details = {"read_from": inputs}
    fit = fit_by_neighbours(prepared, coords)
    return Embedding(IMPORTED, coords, None, params, [note], details, (), request, 0.0, fit)


def fit_by_neighbours(prepared: Prepared, coords: Array) -> Fit:
    """For a map of which only the coordinates are known."""
    placed = np.flatnonzero(np.isfinite(coords[prepared.rows.sources, 0]))
    return Fit(prepared, prepared, RowMap.keeping(placed, len(prepared.rows)), ByNeighbours(), 1.0)
