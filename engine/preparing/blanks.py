"""Empty and infinite cells."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Table, is_sparse
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..threads import in_parallel, spans
from ..wording import counted, listed


@dataclass(frozen=True, eq=False)
class Filling:
    """What an empty cell of each column counts as."""

    values: Array
    absent: bool  # blanks are zeros that were not written, so nothing is unknown
    measured: Array | bool = True  # a mask of the columns that have any value


def stored(table: Table) -> Array:
    return table.data if is_sparse(table) else table


def first_cell(table: Table, data: Dataset, wrong: Array) -> str:
    """Name the first cell that is marked in `wrong`, a mask over the table's stored values."""
    position = int(wrong.argmax())
    if is_sparse(table):
        row, column = np.searchsorted(table.indptr, position, "right") - 1, table.indices[position]
    else:
        row, column = divmod(position, table.shape[1])
    name = "" if data.names[row] == str(row + 1) else f' ("{data.names[row]}")'
    return f'row {row + 1}{name}, column "{data.columns[column]}"'


def has_blanks(data: Dataset) -> bool:
    """Whether any cell is empty. An infinite one is refused."""
    cells = stored(data.numbers)
    parts = spans(len(cells), 2**20 * len(cells) // max(cells.size, 1))
    if all(in_parallel(lambda rows: np.isfinite(cells[rows]).all(), parts)):
        return False
    if (infinite := np.isinf(cells)).any():
        raise LowdimError(
            f"The value in {first_cell(data.numbers, data, infinite)} is infinite (inf).",
            remedy="Replace it with a number, or leave the cell empty.",
        )
    return True


def choose_filling(table: Table, ecological: bool) -> Filling:
    if is_sparse(table):
        return Filling(np.zeros(table.shape[1]), absent=True)
    blank = np.isnan(table)
    if blank.any() and np.fmin.reduce(table, axis=None) > 0:
        counts = np.array_equal(table, np.round(table), equal_nan=True)
        if ecological or (counts and blank.mean() > 1 / 3):
            return Filling(np.zeros(table.shape[1]), absent=True)
    medians = [
        np.median(column[~gaps]) if not gaps.all() else 0.0
        for column, gaps in zip(table.T, blank.T, strict=True)
    ]
    return Filling(np.array(medians, float), absent=False, measured=~blank.all(axis=0))


def fill(table: Table, filling: Filling) -> tuple[Table, Array]:
    """The table without blanks, and how many cells of each row had to be guessed."""
    if is_sparse(table):
        table = table.copy()
        np.nan_to_num(table.data, copy=False)
        return table, np.zeros(table.shape[0], int)
    blank = np.isnan(table)
    # A column that is empty throughout is left out, so nothing in it is guessed.
    guessed = np.where(blank.all(axis=1), table.shape[1], (blank & filling.measured).sum(axis=1))
    return np.where(blank, filling.values, table), guessed * (not filling.absent)


def filling_notes(data: Dataset, filling: Filling, guessed: Array) -> list[str]:
    if filling.absent:
        blanks = int(np.isnan(stored(data.numbers)).sum())
        return [f"{counted(blanks, 'empty cell')} read as zero: a blank here means absent."]
    empty = guessed == len(data.columns)
    notes = []
    if cells := int(guessed[~empty].sum()):
        rows = counted(int(np.count_nonzero(guessed[~empty])), "row")
        notes.append(
            f"{counted(cells, 'empty cell')} in {rows} filled with the column's median; "
            "such rows are drawn hollow."
        )
    if names := [data.names[row] for row in np.flatnonzero(empty)]:
        notes.append(
            f"{counted(len(names), 'row')} with no measurement not placed: {listed(names)}."
        )
    return notes
