"""A label's values: text for groups, and floats for a quantity."""

import re
import unicodedata
from typing import Any

import numpy as np

from ...arrays import Array, dense
from ...data.dataset import Reading
from ...wording import listed
from ..cells import Cells, is_whole, spelled
from . import vocabulary
from .roles import MOST_CLASSES
from .subjects import numbers_subjects

# Fewer than for numbers: "None" and "-" are often groups in their own right.
_NO_GROUP = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "?"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")


def labels_of(cells: Cells, reading: Reading) -> dict[str, list[Any]]:
    columns = enumerate(reading.roles.items())
    own = {title: label_values(cells, j) for j, (title, role) in columns if role == "label"}
    return cells.labels | own


def is_quantity(cells: Cells, index: int) -> bool:
    return not (cells.is_text(index) or _are_codes(cells.column(index), cells.titles[index]))


def label_values(cells: Cells, index: int) -> list[Any]:
    if is_quantity(cells, index):
        return _quantities(cells.column(index))
    text = cells.text(index)
    return ["" if cell in _NO_GROUP else cell for cell in text] if _NO_GROUP & set(text) else text


def as_labels(values: Array) -> list[Any]:
    """The same for an array that is stored beside the table."""
    values = dense(values).ravel()
    if values.dtype.kind not in "iuf":
        return as_strings(values)
    values = values.astype(float)
    return spelled(values) if _are_codes(values, "") else _quantities(values)


def across_values(row: list[Any], measured: list[int]) -> list[Any]:
    """A line of the header as a label of the columns: a quantity, if theirs are such numbers."""
    if not measured or not all(isinstance(cell, str) for cell in row):
        return row
    values = as_quantities(row)
    numbers = np.array(values)[measured]
    filled = sum(row[j] != "" and row[j].upper() not in _NO_GROUP for j in measured)
    are_numbers = np.isfinite(numbers).sum() == filled > 0
    return values if are_numbers and not _are_codes(numbers, "") else row


def as_quantities(groups: list[str]) -> list[float]:
    """The number that each group's name is, or NaN."""
    numbers = {
        name: float(name.replace(",", ".")) for name in set(groups) if _NUMBER.fullmatch(name)
    }
    return [numbers.get(name, np.nan) for name in groups]


def as_strings(values: Array) -> list[str]:
    if values.dtype.kind == "U" and values.itemsize:
        # NumPy stores any four bytes as a letter, even those that Python cannot print or hold.
        codes = values.astype(values.dtype.newbyteorder("="), order="C").ravel().view(np.uint32)
        codes[(codes > 0x10FFFF) | ((codes >= 0xD800) & (codes < 0xE000))] = 0xFFFD
        values = codes.view(values.dtype.newbyteorder("="))
    cells = values.ravel().tolist()
    return [(c.decode(errors="replace") if isinstance(c, bytes) else str(c)).strip() for c in cells]


def _quantities(values: Array) -> list[float]:
    return np.where(np.isfinite(values), values, np.nan).astype(float).tolist()


def _are_codes(values: Array, title: str) -> bool:
    if not is_whole(values):
        return False
    levels, key = len(np.unique(values)), vocabulary.key(title)
    most_classes = max(100, len(values) // 10) if key in ("class", "label") else 100
    if vocabulary.CLASS.fullmatch(key) and levels <= most_classes:
        return True
    if vocabulary.IDENTIFIER.fullmatch(key) or numbers_subjects(values, title):
        return True
    return levels <= min(MOST_CLASSES, max(2, len(values) // 2))


def loose_group(group: str) -> str:
    return unicodedata.normalize("NFKC", group).casefold().rstrip(".")


def near_misses(labels: dict[str, list[Any]]) -> list[str]:
    """Notes on groups that differ so little that one is probably a slip."""
    notes = []
    for title, column in labels.items():
        # The top of a column shows cheaply that it has too many values to be groups.
        if not isinstance(column[0], str) or len(set(column[:1000])) >= 100:
            continue
        seen: dict[str, str] = {}
        groups = set(column)
        for group in sorted(groups) if len(groups) < 100 else ():
            key = loose_group(group)
            if len(key) > 2 and seen.setdefault(key, group) != group:
                notes.append(f'"{title}" has both {listed([seen[key], group])}, kept apart.')
    return notes[:3]
