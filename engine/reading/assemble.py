"""Making a Dataset from a reader's cells."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import is_sparse
from ..data.dataset import Dataset, Reading, Role
from ..errors import LowdimError
from ..runtime.progress import report
from ..wording import listed, shown_name
from .cells import Cells
from .chosen_roles import by_title, with_label_roles
from .inference import vocabulary
from .inference.aggregates import drop_aggregate_columns, drop_aggregates
from .inference.label_values import across_values
from .inference.long_lists import LongList, find_list
from .inference.main_block import lift_descriptions
from .inference.matrix_shape import find_square
from .inference.roles import distinct_titles, find_roles
from .inference.values import empty_label_codes, measured_values, read_lone_answers, read_words
from .matrix import as_matrix
from .options import Options
from .orientation import as_table
from .pivoting import pivoted

PREVIEW_ROWS, PREVIEW_COLUMNS = 30, 200
_PREVIEW_CELLS = 40_000
_PLAIN_ROLES: dict[Role, Role] = {"group": "label", "quantity": "label", "variable": "label"}


def assemble(cells: Cells, options: Options, path: Path | None) -> Dataset:
    report("Working out the columns")
    if 0 in cells.numbers.shape:
        raise LowdimError("There is no data in it.", remedy="Check that it was saved in full.")
    if vocabulary.is_exported_map(cells.titles):
        _unescape(cells)
    if cells.lines is None and (cells.written or cells.names) and not is_sparse(cells.numbers):
        from .inference.summary_rows import drop_summaries  # It loads polars.

        drop_summaries(cells)  # Text and sheets have had this done.
    titles = distinct_titles(cells.titles)
    given = by_title(options.roles or {}, titles)
    chosen: dict[str, Role] = {title: _PLAIN_ROLES.get(role, role) for title, role in given.items()}
    may_turn = options.transpose is None and not (cells.is_oriented or cells.keeps_rows)
    if (options.transpose or may_turn) and not is_sparse(cells.numbers):
        lift_descriptions(cells, is_turned=bool(options.transpose))
    read_words(cells, titles, chosen, options.decimal)
    for index, title in enumerate(titles):  # A pattern such as "*" measures no words.
        is_matched = given.get(title) == "measurement" and title not in (options.roles or {})
        if is_matched and cells.is_text(index):
            del chosen[title], given[title]
    roles, notes = find_roles(cells, titles, chosen)

    is_long = options.kind == "long" or (not options.kind and "variable" in given.values())
    demanded, square, long = bool(options.kind or options.similarity), None, None
    if options.kind != "table" and not is_long and (demanded or not options.transpose):
        square = find_square(cells, _by_index(chosen, titles), demanded=demanded)
    if is_long or not (demanded or square or cells.keeps_rows or cells.is_oriented):
        long = find_list(cells, roles, _by_index(given, titles), demanded=is_long)
    if not long and len(named := [t for t, role in chosen.items() if role == "name"]) > 1:
        raise LowdimError(
            f"Only one column can name the rows, but {listed(named)} were chosen.",
            remedy="Make the others labels.",
            parameter="roles",
        )
    if square:
        roles = square.roles
    elif long:
        roles = long.roles(len(titles))
    reading = Reading(
        path,
        options.given(),
        cells.sheets,
        cells.sheet,
        cells.header,
        roles=dict(zip(titles, roles, strict=True)),
        preview=_preview(cells),
        row_shape=cells.row_shape,
    )
    if not vocabulary.is_exported_map(cells.titles):
        cells.notes += empty_label_codes(cells, reading.roles, kept=chosen)
    if square:
        data = as_matrix(cells, square, options, reading)
    elif long:
        data = _long_table(cells, long, options, reading)
    else:
        data = _table(cells, options, read_lone_answers(cells, reading, chosen), notes)
    if len(cells.sheets) > 1:
        others = [sheet for sheet in cells.sheets if sheet != cells.sheet]
        data.notes.insert(0, f'Opened "{cells.sheet}". The file also holds {listed(others)}.')
    data = replace(data, title=shown_name(path) if path else "Pasted table")
    # Roles may speak of joined columns, so with a second file they wait for it.
    return data if options.labels else with_label_roles(data, options.roles or {})


def _by_index(chosen: Mapping[str, Role], titles: list[str]) -> dict[int, Role]:
    return {j: chosen[title] for j, title in enumerate(titles) if title in chosen}


def _preview(cells: Cells) -> list[list[str]]:
    """The first rows. Of a wide table's later columns they hold less, as a project stores them."""
    width = len(cells.titles)
    shown = [cells.text(j, slice(PREVIEW_ROWS)) for j in range(min(width, PREVIEW_COLUMNS))]
    rows = [list(row) for row in zip(*shown, strict=True)]
    depth = min(len(rows), _PREVIEW_CELLS // width) if width > PREVIEW_COLUMNS else 0
    for index in range(depth):
        rows[index] += cells.row_text(index)[PREVIEW_COLUMNS:]
    return rows


def _table(cells: Cells, options: Options, reading: Reading, role_notes: list[str]) -> Dataset:
    roles = list(reading.roles.values())
    measured = [j for j, role in enumerate(roles) if role == "measurement"]
    if measured or not _holds_categories(cells, roles):
        _require_numbers(cells, list(reading.roles), measured, options)
    if not is_sparse(cells.numbers):
        name = roles.index("name") if "name" in roles else None
        drop_aggregates(cells, measured, name, sums=options.kind != "table")
    notes = cells.notes + role_notes
    if cells.lacks_header:
        notes.insert(0, "No header was found, so the columns are numbered.")
    if not measured:
        options = replace(options, transpose=False)
    values, repairs = (
        measured_values(cells, reading) if measured else (np.empty((len(cells), 0)), [])
    )
    cells.across = {title: across_values(row, measured) for title, row in cells.across.items()}
    return as_table(cells, values, options, reading, notes + repairs)


def _long_table(cells: Cells, long: LongList, options: Options, reading: Reading) -> Dataset:
    titles, values, repairs = list(reading.roles), None, []
    if long.value is not None:
        _require_numbers(cells, titles, [long.value], options)
        values, repairs = measured_values(cells, reading)
    table = pivoted(cells, titles, long, None if values is None else values.ravel())
    drop_aggregate_columns(table)
    columns: dict[str, Role] = dict.fromkeys(distinct_titles(table.titles), "measurement")
    notes = cells.notes + table.notes + repairs
    data = as_table(table, table.numbers, options, replace(reading, roles=columns), notes)
    assert data.reading
    # What the user corrects are the columns of the list.
    reading = replace(data.reading, roles=reading.roles)
    return replace(data, reading=reading, treat_as=table.treat_as or data.treat_as)


def _holds_categories(cells: Cells, roles: list[Role]) -> bool:
    """Whether several labels put the rows in groups, so that they alone can make a map."""
    tops = (cells.text(j, slice(1000)) for j, role in enumerate(roles) if role == "label")
    return sum(1 < len(set(top)) <= len(top) / 2 for top in tops) > 1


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


def _unescape(cells: Cells) -> None:
    """Remove the apostrophe that keeps a spreadsheet from taking exported text for a formula."""
    escape = re.compile(r"^'(?=[-=+@])")
    cells.titles = [escape.sub("", title) for title in cells.titles]
    for text, _ in cells.written.values():
        text[:] = [escape.sub("", cell) if cell[:1] == "'" else cell for cell in text]
