"""Reading the value that was meant."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ...arrays import Array, Table, is_sparse
from ...data.dataset import Reading, Role
from ...runtime.progress import report
from ...wording import counted, listed
from ..cells import Cells
from . import vocabulary
from .answers import read_answers
from .field_codes import read_cover, read_genotypes
from .label_values import is_quantity
from .missing_codes import missing_codes
from .scales import find_scales, keep_orders
from .word_columns import WordColumn, row_place

_MOST_PLACES = 3
_AS_CODE = "for being a code that stands apart"


@np.errstate(over="ignore")
def read_words(
    cells: Cells, titles: list[str], chosen: Mapping[str, Role], decimal: str | None
) -> None:
    """Before roles are given: put a number in place of each word that stands for one."""
    if not cells.written or is_sparse(cells.numbers) or vocabulary.is_exported_map(cells.titles):
        return
    from .quantities import read_quantities  # It needs polars, which an array does not.

    report("Reading words")
    roles = cells.roles | {j: chosen[title] for j, title in enumerate(titles) if title in chosen}
    free = [j for j in range(len(titles)) if roles.get(j, "measurement") == "measurement"]
    asked = {titles[j] for j in free if j in roles}
    columns = [WordColumn(cells, j, titles[j]) for j in free if j in cells.written]

    def unread() -> list[WordColumn]:
        return [column for column in columns if cells.written[column.index].is_word.any()]

    cells.notes += read_cover(cells, unread(), free)
    cells.notes += read_genotypes(cells, unread())
    cells.notes += read_answers(cells, unread(), asked)[1]
    # Afresh, as numbers have taken the place of some words. "ND" is no word.
    columns = [WordColumn(cells, column.index, column.title) for column in columns]
    cells.notes += read_quantities(cells, columns, asked, decimal)
    labels = [j for j, role in roles.items() if role == "label" and j in cells.written]
    keep_orders(find_scales([WordColumn(cells, j, titles[j]) for j in labels]))


@np.errstate(over="ignore")
def read_label_words(cells: Cells, roles: Mapping[str, Role]) -> list[str]:
    """The same for a file of labels, in which ordered words stay groups. Returns notes."""
    from .quantities import read_quantities

    columns = [
        WordColumn(cells, j, title)
        for j, (title, role) in enumerate(roles.items())
        if role == "label" and j in cells.written
    ]
    scales = find_scales(columns)
    keep_orders(scales)
    others = [column for column in columns if column not in scales]
    return read_quantities(cells, others, (), None, are_labels=True)


def empty_label_codes(
    cells: Cells, roles: Mapping[str, Role], kept: Collection[str] = ()
) -> list[str]:
    """Empty a code such as -999 in the labels that are quantities, unless `kept`. Returns notes."""
    labels = [
        j
        for j, (title, role) in enumerate(roles.items())
        if role == "label" and title not in kept and not cells.is_text(j)
    ]
    if not labels or is_sparse(cells.numbers):
        return []
    values, titles = cells.block(labels), [cells.titles[j] for j in labels]
    codes = missing_codes(values, titles, np.fmin.reduce(values), np.fmax.reduce(values))
    found = {labels[at]: rows for at, rows in codes.items() if is_quantity(cells, labels[at])}
    if not found:
        return []
    note = _emptied(_AS_CODE, cells, roles, found)
    cells.numbers = np.require(cells.numbers, requirements="W")
    for index, rows in found.items():
        cells.numbers[rows, index] = np.nan
    return [note]


def read_lone_answers(cells: Cells, reading: Reading, chosen: Mapping[str, Role]) -> Reading:
    """Even a few columns of answers are measured, if they are all that there is."""
    if "measurement" in reading.roles.values() or is_sparse(cells.numbers):
        return reading
    columns = [
        WordColumn(cells, j, title)
        for j, (title, role) in enumerate(reading.roles.items())
        if role == "label" and title not in chosen and j in cells.written and cells.is_text(j)
    ]
    block, notes = read_answers(cells, columns, (), is_all=True)
    cells.notes += notes
    if block:
        cells.treat_as = cells.treat_as or "answers"
    found: dict[str, Role] = {column.title: "measurement" for column in block}
    return replace(reading, roles=reading.roles | found)


def measured_values(cells: Cells, reading: Reading) -> tuple[Table, list[str]]:
    """The numbers of the measured columns, and notes on the cells that are read as empty."""
    measured = [j for j, role in enumerate(reading.roles.values()) if role == "measurement"]
    values, notes = cells.block(measured), stray_words(cells, reading)
    if is_sparse(values):
        places = np.flatnonzero(np.isinf(values.data))
        rows = np.searchsorted(values.indptr, places, "right") - 1
        columns = values.indices[places]
        infinite = {measured[j]: rows[columns == j] for j in np.unique(columns)[:1000].tolist()}
        if len(places):
            notes.append(_emptied("for being infinite", cells, reading.roles, infinite))
            values = values.copy()
            values.data[places] = np.nan
        return values, notes
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    endless = np.flatnonzero(np.isinf(lows) | np.isinf(highs)).tolist()
    titles = [cells.titles[j] for j in measured]
    causes = {
        "for being infinite": {j: np.flatnonzero(np.isinf(values[:, j])) for j in endless},
        _AS_CODE: missing_codes(values, titles, lows, highs),
    }
    for cause, found in causes.items():
        if found:
            by_column = {measured[j]: rows for j, rows in found.items()}
            notes.append(_emptied(cause, cells, reading.roles, by_column))
    if any(causes.values()) and (cells.keeps_rows or not values.flags.writeable):
        values = values.copy()  # They may be a program's own.
    for found in causes.values():
        for index, rows in found.items():
            values[rows, index] = np.nan
    return values, notes


def stray_words(cells: Cells, reading: Reading) -> list[str]:
    roles = list(reading.roles.values())
    strays = {
        index: np.flatnonzero(column.is_word)
        for index, column in sorted(cells.written.items())
        if roles[index] == "measurement" and column.is_word.any()
    }
    return [_emptied("for not being a number", cells, reading.roles, strays)] if strays else []


def _emptied(cause: str, cells: Cells, roles: Mapping[str, Role], found: dict[int, Array]) -> str:
    """A note that names the first of these cells, which are given as rows by column."""
    titles = list(roles)
    name = next((j for j, role in enumerate(roles.values()) if role == "name"), None)
    firsts = sorted((row, j) for j, rows in found.items() for row in rows[:_MOST_PLACES].tolist())
    places = [
        f'"{cells.text(j, slice(row, row + 1))[0][:40]}" in {row_place(cells, row, name)}, '
        f'column "{titles[j]}"'
        for row, j in firsts[:_MOST_PLACES]
    ]
    if more := sum(map(len, found.values())) - len(places):
        places.append(f"and {counted(more, 'more cell')} in {listed([titles[j] for j in found])}")
    return f"Read as empty, {cause}: {'; '.join(places)}."
