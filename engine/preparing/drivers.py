"""What drives a map, where that is one row, one column, the empty cells or the row totals."""

import numpy as np

from ..arrays import Array, Table, dense, is_sparse, stored
from ..data.summaries import are_intensities, empty_counts, row_totals
from ..wording import percent
from .columns import variances
from .filters import without
from .findings import Finding
from .prepare import Prepared
from .scaling import ECOLOGICAL_METRICS, LENGTH_METRICS
from .step_list import EQUALISING_STEPS, Stage, of_stage

_LEAST_ROWS, _MANY_COLUMNS = 6, 50
_SAMPLE_ROWS, _SAMPLE_CELLS = 500, 2**17
_MOST = 0.5
# Among a few like columns one often holds over half, as petal length does in the irises.
_MOST_FOR_A_COLUMN = 0.75


def find_driver(prepared: Prepared, coords: Array) -> Finding | None:
    """`coords` has a row for each of the data's."""
    rows = np.flatnonzero(np.isfinite(coords[:, 0]) & (prepared.rows.targets >= 0))
    if len(rows) < _LEAST_ROWS:
        return None
    if found := _outlier(prepared, coords if len(rows) == len(coords) else coords[rows], rows):
        return found
    if not (prepared.recipe and prepared.data.columns):
        return None
    numbers = prepared.data.numbers
    count = int(np.clip(_SAMPLE_CELLS * len(coords) // max(numbers.size, 1), 100, _SAMPLE_ROWS))
    if count < len(rows):
        rows = np.sort(rows[np.random.default_rng(0).choice(len(rows), count, replace=False)])
    table, coords = numbers[rows], coords[rows]
    if found := _empty_cells(table, coords) or _undetected(prepared, table, coords):
        return found
    column, totals = _column(prepared, rows), _totals(prepared, table, coords)
    if not (column and totals):
        return column or totals
    # The commonest species follows the totals, but a total follows a column in small units.
    are_counts = prepared.data.treat_as != "measurements" or not np.any(stored(table) % 1 > 0)
    return totals if are_counts else column


@np.errstate(over="ignore", invalid="ignore")
def _outlier(prepared: Prepared, coords: Array, rows: Array) -> Finding | None:
    squares, offsets = np.zeros(len(coords)), np.empty(len(coords))
    for axis in coords.T:  # NumPy is slow on short rows.
        squares += np.square(np.subtract(axis, axis.mean(), out=offsets), out=offsets)
    farthest = int(squares.argmax())
    # The share of the variance that would go with it. Among few rows, one always holds much.
    share = squares[farthest] * len(rows) / (len(rows) - 1) / (squares.sum() or 1)
    if np.isnan(share) or share <= _MOST + 2 / len(rows):
        return None
    data, row = prepared.data, int(rows[farthest])
    name = f"row {row + 1}" if data.names[row] == str(row + 1) else f'"{data.names[row]}"'
    text = f"One outlier, {name}, explains {percent(share)} of this map."
    return Finding(text, "Leave it out", without(data, row))


def _column(prepared: Prepared, rows: Array) -> Finding | None:
    recipe, points = prepared.recipe, prepared.space.points
    assert recipe
    is_additive = recipe.metric in (*LENGTH_METRICS, "braycurtis")
    if not is_additive or len(prepared.columns) < 3 or of_stage(recipe.steps, Stage.COMPONENTS):
        return None
    sample = points[prepared.rows.targets[rows]]
    if recipe.metric in ("euclidean", "chebyshev"):
        spreads = variances(sample)
    else:
        spreads = dense(abs(sample - sample[np.roll(np.arange(len(rows)), len(rows) // 2)]).sum(0))
    share = spreads.max() / (spreads.sum() or 1)
    if share <= _MOST_FOR_A_COLUMN:
        return None
    name = prepared.columns[int(spreads.argmax())]
    text = f'One column, "{name}", explains {percent(share)} of this map.'
    if recipe.metric in ECOLOGICAL_METRICS:
        return Finding(text, "Take fourth roots", "fourth-root")
    return Finding(text, "Standardise the columns", "standardise")


def _empty_cells(table: Table, coords: Array) -> Finding | None:
    counts = empty_counts(table)
    if (share := _explained(coords, counts)) <= _MOST:
        return None
    text = f"The number of empty cells in each row explains {percent(share)} of this map."
    most = int(np.median(counts))
    if most == counts.max():
        most = int(counts[counts < most].max())
    return Finding(text, "Leave out the emptier rows", f"max-empty={most}")


def _undetected(prepared: Prepared, table: Table, coords: Array) -> Finding | None:
    """Among intensities, unlike counts, a zero is how a program writes an empty cell."""
    assert prepared.recipe
    if prepared.recipe.treat_as != "expression" or is_sparse(table):
        return None
    if not (np.any(table % 1 > 0) or are_intensities(table)):
        return None
    zeros = table == 0
    share = _explained(coords, zeros.sum(axis=1))
    if share <= _MOST or np.count_nonzero(~zeros.any(axis=0)) < _MANY_COLUMNS:
        return None
    text = f"The number of undetected values (zeros) explains {percent(share)} of this map."
    return Finding(text, "Keep the columns found in every row", "min-prevalence=100%")


def _totals(prepared: Prepared, table: Table, coords: Array) -> Finding | None:
    recipe = prepared.recipe
    assert recipe
    # Only amounts in one unit add up to anything, and a total of ratings is what a survey is after.
    is_one_unit = recipe.scale == "none" or table.shape[1] >= _MANY_COLUMNS
    has_totals = is_one_unit and recipe.treat_as not in ("answers", "genotypes")
    if not has_totals or table.shape[1] < 8 or (stored(table) < 0).any():
        return None
    totals = row_totals(table)
    low, high = np.percentile(totals, [10, 90])
    if high <= 1.5 * low:
        return None
    logs = np.log(totals + np.median(totals[totals > 0]) / 100)
    if (share := max(_explained(coords, totals), _explained(coords, logs))) <= _MOST:
        return None
    text = f"Row totals explain {percent(share)} of this map."
    if {*EQUALISING_STEPS, "unit-length"}.isdisjoint(recipe.steps):
        return Finding(text, "Make the totals equal", "equal-totals")
    least = float(f"{np.median(totals) / 2:.2g}")
    if (totals < least).any():
        return Finding(text, "Leave out the shallower rows", f"min-total={least:.12g}")
    return Finding(text)


def _explained(coords: Array, values: Array) -> float:
    """The share of the map's variance that a line through these values explains, less chance's."""
    values, offsets = values - values.mean(), coords - coords.mean(axis=0)
    if not values.any() or not offsets.any():
        return 0.0
    values, offsets = values / np.abs(values).max(), offsets / np.abs(offsets).max()
    share = np.sum((values @ offsets) ** 2) / (values @ values) / np.sum(offsets**2)
    return float(1 - (1 - share) * (len(values) - 1) / (len(values) - 2))
