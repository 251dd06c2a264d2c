"""Making a Dataset from a reader's cells."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Table, is_sparse
from ..data.dataset import Dataset, Reading, Role, numbered
from ..data.matrices import checked_distances, from_similarities
from ..errors import LowdimError
from ..runtime.progress import report
from ..wording import counted, listed, shown_name
from .cells import Cells
from .inference import vocabulary
from .inference.label_values import label_values, near_misses
from .inference.matrix_shape import Square, find_square, holds_similarities
from .inference.roles import distinct_titles, find_roles
from .options import Options

PREVIEW_ROWS, PREVIEW_COLUMNS = 30, 200
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "t": 1.0, "f": 0.0, "y": 1.0, "n": 0.0}
_MISSING_CODES = (-99, -99.9, -99.99, -999, -999.9, -9999, -99999)
_FEATURE_NAME = re.compile(r"(z?otu|asv)[_ ]?\d+|ENS[A-Z]*[GT]\d+.*|\d+(_[a-z])?_at", re.IGNORECASE)


def assemble(cells: Cells, options: Options, path: Path | None) -> Dataset:
    report("Working out the columns")
    if 0 in cells.numbers.shape:
        raise LowdimError("There is no data in it.", remedy="Check that it was saved in full.")
    if vocabulary.is_exported_map(cells.titles):
        _unescape(cells)
    titles, chosen = distinct_titles(cells.titles), options.roles or {}
    roles, notes = find_roles(cells, titles, chosen)
    square = None
    demanded = bool(options.kind or options.similarity)
    if options.kind != "table" and (demanded or not options.transpose):
        by_index: dict[int, Role] = {j: chosen[t] for j, t in enumerate(titles) if t in chosen}
        square = find_square(cells, by_index, demanded=demanded)
    if square:
        roles = square.roles
    shown = [cells.text(j, slice(PREVIEW_ROWS)) for j in range(min(len(titles), PREVIEW_COLUMNS))]
    reading = Reading(
        path,
        options.given(),
        cells.sheets,
        cells.sheet,
        cells.header,
        roles=dict(zip(titles, roles, strict=True)),
        preview=[list(row) for row in zip(*shown, strict=True)],
    )
    if square:
        data = _matrix(cells, square, options, reading)
    else:
        data = _table(cells, options, reading, notes)
    if len(cells.sheets) > 1:
        others = [sheet for sheet in cells.sheets if sheet != cells.sheet]
        data.notes.insert(0, f'Opened "{cells.sheet}". The file also holds {listed(others)}.')
    return replace(data, title=shown_name(path) if path else "Pasted table")


def _labels(cells: Cells, reading: Reading) -> dict[str, list[Any]]:
    columns = enumerate(reading.roles.items())
    own = {title: label_values(cells, j) for j, (title, role) in columns if role == "label"}
    return cells.labels | own


def _matrix(cells: Cells, square: Square, options: Options, reading: Reading) -> Dataset:
    size = len(square.matrix)
    names = _filled(square.names or [""] * size)
    notes = cells.notes + square.notes
    notes += _stray_words(cells, reading)
    if options.kind or options.similarity:
        is_alike = options.kind != "distances"
    else:
        is_alike, doubts = holds_similarities(square.matrix)
        notes += doubts
    if is_alike:
        matrix, rule, repairs = from_similarities(square.matrix, names, options.similarity)
        reading = replace(reading, similarity=rule)
    else:
        matrix, repairs = checked_distances(square.matrix, names)
        notes.append(f"Read as a matrix of distances between {counted(size, 'object')}.")
    labels = _labels(cells, reading) if size == len(cells) else {}
    return Dataset("distances", matrix, names, names, labels, notes + repairs, reading=reading)


def _table(cells: Cells, options: Options, reading: Reading, role_notes: list[str]) -> Dataset:
    titles, roles = list(reading.roles), list(reading.roles.values())
    notes = cells.notes + role_notes
    if cells.lacks_header:
        notes.insert(0, "No header was found, so the columns are numbered.")
    chosen = options.roles or {}
    # Columns of yes and no are measured on request, or where they are all that there is.
    is_asked = bool(chosen) or "measurement" not in roles
    truths = [j for j in sorted(cells.written) if is_asked and _holds_truths(cells, j)]
    unless_chosen = "label" if "measurement" in roles or len(truths) < 2 else "measurement"
    if truths := [j for j in truths if chosen.get(titles[j], unless_chosen) == "measurement"]:
        for index in truths:
            text, is_word = cells.written[index]
            cells.numbers[is_word, index] = [_TRUTHS[cell.lower()] for cell in text[is_word]]
            is_word[:] = False
        found: dict[str, Role] = {titles[j]: "measurement" for j in truths}
        notes.append(f"Yes and no were read as 1 and 0 in {listed(list(found))}.")
        reading = replace(reading, roles=reading.roles | found)
        roles = list(reading.roles.values())
    measured = [j for j, role in enumerate(roles) if role == "measurement"]
    _require_numbers(cells, titles, measured, options)
    notes += _stray_words(cells, reading)
    columns, labels = [titles[j] for j in measured], _labels(cells, reading)
    notes += near_misses(labels)
    values = _finite(cells, cells.block(measured), columns, notes)
    notes += _missing_codes(values, columns)
    name = roles.index("name") if "name" in roles else None
    names = cells.names if name is None else cells.text(name)
    corner = "" if name is None else cells.titles[name]

    is_qiime = vocabulary.QIIME.fullmatch(corner) is not None
    transposed = is_qiime if options.transpose is None else options.transpose
    if transposed:
        lost = f" Left out {listed(list(labels))}, which described its rows." if labels else ""
        notes.append(f"The table was transposed, so that its columns are what is mapped.{lost}")
        values = values.T.tocsr() if is_sparse(values) else values.T
        names, columns = (
            [cells.titles[j] for j in measured],
            distinct_titles(names or [""] * len(cells)),
        )
        labels = {title: [row[j] for j in measured] for title, row in cells.across.items()}
    is_likely = (
        options.transpose is None and not transposed and _lists_features(cells, corner, names)
    )
    if is_likely:
        notes.append("The samples may be in the columns. If so, transpose the table to map them.")
    reading = replace(reading, transposed=bool(transposed), may_be_transposed=is_likely)
    names = _filled(names) if names else numbered(values.shape[0])
    return Dataset("table", values, names, columns, labels, notes, reading=reading)


def _filled(names: list[str]) -> list[str]:
    return names if all(names) else [name or str(row + 1) for row, name in enumerate(names)]


def _lists_features(cells: Cells, corner: str, names: list[str] | None) -> bool:
    count, width = cells.numbers.shape
    if names is None:
        is_flat = not any(cells.titles) and count <= 10 and width >= 50 * count
        return is_flat or (cells.lines is None and bool(cells.across) and not cells.labels)
    is_titled = vocabulary.FEATURE.fullmatch(vocabulary.key(corner)) is not None
    return (is_titled and not cells.roles) or all(map(_FEATURE_NAME.fullmatch, names[:20]))


def _holds_truths(cells: Cells, index: int) -> bool:
    text, is_word = cells.written[index]
    return bool(is_word.any()) and all(cell.lower() in _TRUTHS for cell in text[is_word])


def _require_numbers(
    cells: Cells, titles: list[str], measured: list[int], options: Options
) -> None:
    if not measured:
        [cell] = cells.text(len(titles) - 1, slice(1))
        example = f' In {cells.place(0)}, "{titles[-1]}" holds "{cell[:40]}".'
        raise LowdimError(
            "No column holds measurements." + ("" if options.roles else example),
            remedy="A map needs at least one column of numbers. Check the separator and the roles.",
            parameter="roles" if options.roles else None,
        )
    for index in set(measured) & cells.written.keys():
        if cells.written[index].is_word.any() and np.isnan(cells.column(index)).all():
            raise LowdimError(
                f'Column "{titles[index]}" holds no numbers, so it cannot be a measurement.',
                remedy="Make it a label.",
                parameter="roles",
            )


def _stray_words(cells: Cells, reading: Reading) -> list[str]:
    titles, roles = list(reading.roles), list(reading.roles.values())
    strays = {
        index: np.flatnonzero(column.is_word)
        for index, column in sorted(cells.written.items())
        if roles[index] == "measurement" and column.is_word.any()
    }
    if not strays:
        return []
    places = [
        f'"{cells.written[index].text[row][:40]}" in {cells.place(row)}, column "{titles[index]}"'
        for index, rows in list(strays.items())[:3]
        for row in rows[:3].tolist()
    ][:3]
    total = sum(map(len, strays.values()))
    more = f"; and {total - len(places):,} more" if total > len(places) else ""
    return [f"Read as empty, for not being a number: {'; '.join(places)}{more}."]


def _finite(cells: Cells, values: Table, columns: list[str], notes: list[str]) -> Table:
    stored = values.data if is_sparse(values) else values
    infinite = np.isinf(stored)
    if infinite.any():
        if is_sparse(values):
            first = int(infinite.argmax())
            row, column = np.searchsorted(values.indptr, first, "right") - 1, values.indices[first]
        else:
            row, column = np.argwhere(infinite)[0]
        notes.append(
            f"Read {counted(int(infinite.sum()), 'infinite value')} (inf) as empty, the first in "
            f'{cells.place(int(row))}, column "{columns[column]}".'
        )
        stored[infinite] = np.nan
    return values


def _missing_codes(values: Table, columns: list[str]) -> list[str]:
    """A note on a number such as -999 that stands far below the rest of its column."""
    top = np.empty((0, len(columns))) if is_sparse(values) else values[: 1 + 10**6 // len(columns)]
    lows = np.fmin.reduce(top, initial=0)
    found = [
        j
        for j in np.flatnonzero(np.isin(lows, _MISSING_CODES)).tolist()
        if not ((top[:, j] > lows[j]) & (top[:, j] < lows[j] / 2)).any()
    ]
    if not found:
        return []
    return [
        f"{lows[found[0]]:g} was read as a number in {listed([columns[j] for j in found])}. "
        "If it stands for a missing value, empty those cells."
    ]


def _unescape(cells: Cells) -> None:
    """Remove the apostrophe that keeps a spreadsheet from taking exported text for a formula."""
    escape = re.compile(r"^'(?=[-=+@])")
    cells.titles = [escape.sub("", title) for title in cells.titles]
    for text, _ in cells.written.values():
        text[:] = [escape.sub("", cell) if cell[:1] == "'" else cell for cell in text]
