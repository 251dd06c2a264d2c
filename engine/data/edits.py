"""Changing labels by hand, and carrying the changes over to another reading of the file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from operator import ne
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import LowdimError
from ..wording import counted, listed, plain_number, unique_name, valid_text
from .dataset import Dataset
from .rows import as_groups, as_quantities


def edited(
    data: Dataset, title: str, rows: Sequence[int], values: Sequence[Any], derived: str = ""
) -> Dataset:
    """With these values in these rows of a label. `derived` says how the data led to them."""
    before, after = data.unedited.get(title, data.labels[title]), list(data.labels[title])
    for row, value in zip(rows, values, strict=True):
        after[row] = value
    if after == before and title not in data.annotations:
        return data.with_label(title, before)  # It is again as the file has it.
    how = data.derived.get(title, derived)
    data = data.with_label(title, after, how)
    return replace(data, unedited=data.unedited | {title: before})


def typed_value(data: Dataset, title: str, text: str) -> str | float:
    """What a user typed, as a value of this label."""
    text = valid_text(text).strip()
    if isinstance(data.labels[title][0], str):
        return text
    [number] = as_quantities([plain_number(text)])
    if text and not np.isfinite(number):
        raise LowdimError(
            f'"{title}" is a quantity, and "{text}" is not a number.',
            remedy="Type a number, or nothing for a blank.",
        )
    return number


def are_whole_groups(values: list[Any], rows: Sequence[int]) -> bool:
    """Whether the rows are just some of a label's groups, so that to relabel them is to rename."""
    groups = set(map(values.__getitem__, rows))
    # Any rows at all are whole groups of a label that tells each from the others.
    return 2 * len(groups) <= len(rows) and sum(map(groups.__contains__, values)) == len(rows)


def edited_rows(data: Dataset, title: str) -> list[int]:
    before, after = data.unedited.get(title, ()), data.labels[title]
    unequal = compress(range(len(after)), map(ne, before, after))
    return [row for row in unequal if differ(before[row], after[row])]


def differ(first: Any, second: Any) -> bool:
    """NaN, which is a blank quantity, equals itself here."""
    return first != second and (first == first or second == second)


def without_edits(data: Dataset) -> Dataset:
    return replace(data, labels=data.labels | data.unedited, unedited={})


def with_edits_of(
    data: Dataset, fresh: Dataset, rows: Array, renamed: Mapping[str, str]
) -> Dataset:
    """`fresh` with the edits made in `data`. `rows` gives each of its rows' place there, or -1."""
    places = {old: new for new, old in enumerate(rows.tolist())} if data.unedited else {}
    notes = []
    for title in data.unedited:
        changed = edited_rows(data, title)
        kept = [row for row in changed if row in places]
        if gone := [data.names[row] for row in changed if row not in places]:
            notes.append(f'The edits of "{title}" in {listed(gone)} went with those rows.')
        if kept:
            targets = [places[row] for row in kept]
            fresh, note = _applied(
                data, title, kept, fresh, renamed.get(title, title), targets, rows
            )
            notes += [note] if note else []
    return replace(fresh, notes=fresh.notes + notes)


def _applied(
    data: Dataset,
    title: str,
    kept: list[int],
    fresh: Dataset,
    target: str,
    targets: list[int],
    rows: Array,
) -> tuple[Dataset, str]:
    values, how = data.labels[title], data.derived.get(title, "")
    if target in fresh.labels:
        present = fresh.labels[target]
        like = as_groups if isinstance(present[0], str) else as_quantities
        edits = like([values[row] for row in kept])
        blanks = as_groups(edits).count("") - as_groups([values[row] for row in kept]).count("")
        if not blanks:
            before = like([data.unedited[title][row] for row in kept])
            rivals = [
                fresh.names[row]
                for row, old, new in zip(targets, before, edits, strict=True)
                if differ(present[row], old) and differ(present[row], new)
            ]
            note = (
                f'The file has changed "{target}" in {counted(len(rivals), "row")} that you had '
                f"edited: {listed(rivals)}. Your edits stand."
            )
            return edited(fresh, target, targets, edits, how), note if rivals else ""
    none = "" if isinstance(values[0], str) else np.nan
    whole = [values[row] if row >= 0 else none for row in rows.tolist()]
    home = unique_name(f"{title} (edited)", fresh.labels)
    note = f'"{title}" can no longer hold your edits, so they are kept in the label "{home}".'
    return fresh.with_label(home, whole, how), note
