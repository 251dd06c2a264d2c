"""Joining a second file's columns to the open data, as labels."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ..data.dataset import Dataset, Role, numbered
from ..errors import LowdimError
from ..wording import counted, listed
from .cells import Cells
from .inference import vocabulary
from .inference.feature_names import own_parts
from .inference.label_values import label_values
from .inference.roles import distinct_titles, find_roles
from .inference.values import empty_label_codes, read_label_words


def joined(data: Dataset, cells: Cells, source: str) -> Dataset:
    """`cells` are those of the file called `source`."""
    is_named = data.names != numbered(len(data))
    known = data.names
    key = _key_column(known, cells, is_named)
    if key is None and is_named:
        # A sample sheet says "WT_1" where a program wrote "LFQ intensity WT_1" or "WT_1.bam".
        key = _key_column(known := own_parts(known), cells, is_named)
    if key is None:
        rows, notes = _by_position(data, cells, source, is_named)
    else:
        rows, notes = _by_name(known, cells.text(key), source)
    titles = distinct_titles(["label"] if cells.titles == [""] else cells.titles)

    names, columns = data.names, [j for j in range(len(titles)) if j != key]
    if key is None and not is_named and (own := _own_names(cells, titles)) is not None:
        names = cells.text(own)
        columns.remove(own)
        notes.append(f'The rows take their names from "{source}".')
    elif not columns:
        raise LowdimError(
            f'"{source}" holds only the rows\' names.',
            remedy="Add a column with a group or a value for each row.",
            parameter="labels",
        )
    roles: dict[str, Role] = dict.fromkeys(titles, "name")
    roles |= dict.fromkeys((titles[j] for j in columns), "label")
    if not vocabulary.is_exported_map(cells.titles):
        notes += read_label_words(cells, roles) + empty_label_codes(cells, roles)
    labels, orders = dict(data.labels), dict(data.orders)
    for index in columns:
        if not cells.is_empty(index):
            values = label_values(cells, index)
            none: Any = "" if isinstance(values[0], str) else float("nan")
            title = titles[index] + (f" ({source})" if titles[index] in data.labels else "")
            labels[title] = [none if row is None else values[row] for row in rows]
            if titles[index] in cells.orders and isinstance(values[0], str):
                orders[title] = cells.orders[titles[index]]
    own_columns = names if data.kind == "distances" else data.columns
    notes = data.notes + notes
    return replace(
        data, names=names, columns=own_columns, labels=labels, orders=orders, notes=notes
    )


def _key_column(names: list[str], cells: Cells, is_named: bool) -> int | None:
    """The column that holds the rows' names."""
    wanted = set(map(_loose, names))
    if is_named:
        candidates = range(min(len(cells.titles), 50))
    elif len(cells.titles) > 1:
        # Any column of small whole numbers would match rows that are merely numbered.
        roles, _ = find_roles(cells, distinct_titles(cells.titles), {})
        is_key = roles[0] == "name" or len(set(cells.text(0))) == len(cells)
        candidates = [0] if is_key and "0" not in cells.text(0) else []
    else:
        return None
    hits: dict[int, int] = {}
    for index in candidates:
        hits[index] = len(wanted & set(map(_loose, cells.text(index))))
        if hits[index] == len(wanted):
            break
    best = max(hits, key=lambda j: hits[j], default=None)
    if best is None or not hits[best]:
        return None
    distinct = len(set(cells.text(best)))
    is_main = 2 * hits[best] > min(len(wanted), len(cells))
    is_first = is_named and best == 0 and len(cells.titles) > 1 and distinct == len(cells)
    return best if is_main or is_first else None


def _loose(name: str) -> str:
    """Without what often differs between two files. A spreadsheet makes 7 of "007"."""
    name = " ".join(name.casefold().split())
    return (name.lstrip("0") or "0") if name.isdecimal() else name


def _by_name(names: list[str], keys: list[str], source: str) -> tuple[list[int | None], list[str]]:
    if names == keys:
        return list(range(len(names))), [f'Joined the labels of "{source}" by row name.']
    exact = {key: row for row, key in reversed(list(enumerate(keys)))}
    loose = {_loose(key): row for key, row in exact.items()}
    rows = [exact.get(name, loose.get(_loose(name))) for name in names]
    notes = [f'Joined the labels of "{source}" by row name.']
    if absent := [name for name, row in zip(names, rows, strict=True) if row is None]:
        notes.append(
            f'"{source}" has no entry for {counted(len(absent), "row")}: {listed(absent)}.'
        )
    used = set(rows)
    if unused := [key for row, key in enumerate(keys) if row == exact[key] and row not in used]:
        notes.append(
            f'No row matches {counted(len(unused), "name")} in "{source}": {listed(unused)}.'
        )
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        notes.append(f'"{source}" repeats {listed(repeated)}. The first entry was used.')
    return rows, notes


def _by_position(
    data: Dataset, cells: Cells, source: str, is_named: bool
) -> tuple[list[int | None], list[str]]:
    notes = [f'Joined the labels of "{source}" by position.']
    if len(cells) == len(data) + 1 and cells.header == 0 and _starts_with_titles(cells):
        cells.titles = [cells.text(j, slice(1))[0] for j in range(len(cells.titles))]
        cells.keep_rows(slice(1, None))
        notes.append(f'Its first line, "{cells.titles[0]}", was taken for a header.')
    if is_named and len(cells.titles) > 1 and _own_names(cells, distinct_titles(cells.titles)) == 0:
        raise LowdimError(
            f'No name in "{source}" matches a row: it has {listed(cells.text(0), 2)}, and the '
            f"data has {listed(data.names, 2)}.",
            remedy="Use the same names in both, or remove that column to join by position.",
            parameter="labels",
        )
    if len(cells) != len(data):
        below = " below its header" if cells.header else ""
        raise LowdimError(
            f'"{source}" has {counted(len(cells), "row")}{below}, but the data has {len(data):,}.',
            remedy="Give one line for each row, or a column with the rows' names.",
            parameter="labels",
        )
    return list(range(len(data))), notes


def _starts_with_titles(cells: Cells) -> bool:
    columns = [cells.text(j) for j in range(len(cells.titles))]
    has_word = any(column.is_word[0] for column in cells.written.values())
    return has_word and all(column[0] not in column[1:] for column in columns)


def _own_names(cells: Cells, titles: list[str]) -> int | None:
    """The column of words that tells the file's rows apart, if there is one."""
    roles, _ = find_roles(cells, titles, {})
    index = roles.index("name") if "name" in roles else None
    return index if index is not None and cells.is_text(index) else None
