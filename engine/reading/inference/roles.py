"""Telling measurements from names, labels and codes."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from ...arrays import Array, dense, is_sparse
from ...data.dataset import Role
from ...wording import listed, unique_names
from ..cells import Cells, is_whole
from . import vocabulary
from .aggregates import aggregate_columns
from .main_block import beside_block
from .rival_blocks import best_quantity
from .subjects import numbers_subjects, occasion_columns

MOST_CLASSES = 30
_MOST_IN_A_DESIGN = 200  # columns
_TARGET = "the title marks a class or a target"
_CLASS_CODES = "the numbers look like class codes"
_PARADATA = "the numbers tell how the record was made"
_BESIDE = "the main block of like columns is the data"


def distinct_titles(titles: list[str]) -> list[str]:
    """A name of its own for each column."""
    filled = [title or f"column {index + 1}" for index, title in enumerate(titles)]
    return unique_names(filled, reserved=filled)


def find_roles(
    cells: Cells, titles: list[str], chosen: Mapping[str, Role]
) -> tuple[list[Role], list[str]]:
    """Each column's role, and notes on the columns of numbers that are not measured."""
    is_named = "name" in chosen.values()
    wanted = [j for j, title in enumerate(titles) if chosen.get(title) == "measurement"]
    roles, reasons = _inferred(cells, wanted)
    for index, title in enumerate(titles):
        if title in chosen:
            roles[index] = chosen[title]
            reasons.pop(index, None)
        elif is_named and roles[index] == "name":
            roles[index] = "label"
    notes = []
    for reason in dict.fromkeys(reasons.values()):
        columns = [titles[index] for index, its in reasons.items() if its == reason]
        notes.append(f"Not measured, as {reason}: {listed(columns)}.")
    return roles, notes


def _inferred(cells: Cells, wanted: list[int]) -> tuple[list[Role], dict[int, str]]:
    width = len(cells.titles)
    roles: list[Role] = ["measurement"] * width
    if vocabulary.is_exported_map(cells.titles):
        first_axis = width - 1 - cells.titles[::-1].index("dim1")
        for index in range(1, first_axis):
            roles[index] = "label"
        roles[0] = "name"
        return roles, {}
    reasons: dict[int, str] = {}
    texts = [j for j in sorted(cells.written) if cells.is_text(j) and j not in cells.roles]
    for index in texts:
        roles[index] = "label"
    if not is_sparse(cells.numbers):
        for index in np.flatnonzero(np.isnan(cells.numbers[:50]).all(axis=0)).tolist():
            if cells.is_empty(index):
                roles[index], reasons[index] = "ignored", "there is no value"
    for index, role in cells.roles.items():
        roles[index] = role
        reasons.pop(index, None)

    measured = [j for j in range(width) if roles[j] == "measurement" and j not in cells.roles]
    keys = []
    if not is_sparse(cells.numbers):
        for index, reason in aggregate_columns(cells, measured).items():
            roles[index], reasons[index] = "ignored", reason
        reasons |= dict.fromkeys(_paradata(cells, measured), _PARADATA)
        keys = _codes(cells, [j for j in measured if j not in reasons], reasons)
        measured = [j for j in measured if j not in reasons]
        labels = {*texts, *(j for j in reasons if roles[j] != "ignored")}
        reasons |= _outside_block(cells, measured, labels, wanted)
    for index in reasons:
        roles[index] = "label" if roles[index] == "measurement" else roles[index]
    if "name" not in roles and cells.names is None:
        name = _name_column(cells, texts, keys)
        if name is not None:
            roles[name] = "name"
    for index in texts:
        if roles[index] == "label" and np.isfinite(cells.column(index)).mean() > 0.2:
            reasons[index] = "too many cells are not numbers"
    return roles, reasons


def _paradata(cells: Cells, measured: list[int]) -> list[int]:
    keys = [vocabulary.key(title) for title in cells.titles[:1000]]
    if not any(map(vocabulary.PARADATA.fullmatch, keys[:20])):
        return []
    kinds = vocabulary.PARADATA, vocabulary.PROGRESS
    return [j for j in measured if j < len(keys) and any(k.fullmatch(keys[j]) for k in kinds)]


def _outside_block(
    cells: Cells, measured: list[int], labels: set[int], wanted: list[int]
) -> dict[int, str]:
    block = best_quantity(cells, measured, wanted)
    if block is None:
        return dict.fromkeys(beside_block(cells, measured, labels), _BESIDE)
    ends = f'"{cells.titles[block[0]]}" to "{cells.titles[block[-1]]}"'
    return dict.fromkeys(sorted(set(measured) - set(block)), f"the block from {ends} is the data")


def _codes(cells: Cells, measured: list[int], reasons: dict[int, str]) -> list[int]:
    """Add the reason for each column of codes, and return those that identify rows."""
    keys = []
    left = set(measured)  # Kept up to date, as listing them for each column would be quadratic.
    ends = {*measured[:1], *measured[-1:]}
    for index in measured:
        title = cells.titles[index]
        # Gene names and the like are many, and nearly all say nothing.
        key = vocabulary.key(title) if len(measured) < 2000 or index < 20 or index in ends else ""
        if len(left) < 2 or not (
            index in ends or index in cells.written or vocabulary.TELLING.fullmatch(key)
        ):
            continue
        left.remove(index)
        values = cells.column(index)
        if _is_identifier(cells, index, key, values, left):
            keys.append(index)
            reasons[index] = "the numbers only identify rows"
        elif reason := _stated_reason(cells, key, values, left):
            reasons[index] = reason
        else:
            left.add(index)
    for index in sorted(left) if len(measured) <= _MOST_IN_A_DESIGN else ():
        if len(left) > 2 and numbers_subjects(cells.column(index), cells.titles[index]):
            left.remove(index)
            reasons[index] = "the numbers stand for what was measured repeatedly"
    for index in occasion_columns(cells, left) if len(measured) <= _MOST_IN_A_DESIGN else ():
        if len(left) > 2:
            left.remove(index)
            reasons[index] = "the numbers say when each subject was measured"
    rest = [j for j in measured if j not in reasons]
    if len(rest) <= 2 or {_TARGET, _CLASS_CODES} & set(reasons.values()):
        return keys
    for index in (rest[-1], rest[0]):
        if _is_class_code(cells, index, [j for j in rest if j != index]):
            reasons[index] = _CLASS_CODES
            break
    return keys


def _is_identifier(
    cells: Cells, index: int, key: str, values: Array, others: Collection[int]
) -> bool:
    if not is_whole(values[:100]) or not is_whole(values):
        return False
    count, title = len(values), cells.titles[index]
    distinct = count if (np.diff(values) > 0).all() else len(np.unique(values))
    if vocabulary.IDENTIFIER.fullmatch(key) and not re.fullmatch(r".+ (index|key)", key):
        return True
    # Whole wavelengths and wavenumbers are quantities, where whole gene numbers are names.
    is_feature = index == 0 and vocabulary.FEATURE.fullmatch(key) and not key.startswith("wave")
    if vocabulary.NAME.fullmatch(key) or is_feature:
        return True
    is_corner = index == 0 and (title == "#" or (not title and any(cells.titles)))
    # "NO" in capitals is nitric oxide.
    if is_corner or (
        vocabulary.UNIT.fullmatch(key) and title != "NO" and (index < 3 or distinct == count)
    ):
        return is_corner or distinct == count or key not in ("no", "nr", "num", "number")
    if index in cells.written:
        text = cells.written[index].text[:200].tolist()
        if len(set(map(len, text))) == 1 and any(re.fullmatch(r"0\d{2,}", cell) for cell in text):
            return True
    is_running = count > 4 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    if is_running and len(others) > 1:
        return (index == 0 and title != "x") or count >= 20
    if index == 0 and not title and count >= 20 and distinct > 0.8 * count:
        # Serial numbers dwarf the measurements, or rise from row to row.
        sample = np.nan_to_num(np.abs(cells.numbers[:1000][:, sorted(others)[:200]]))
        usual = np.median(sample, axis=0).max()
        dwarfs = np.nanmin(values) > 999 and np.nanmedian(values) > max(9999, 100 * usual)
        return bool(dwarfs or (len(others) > 1 and (np.diff(values) == 1).mean() > 0.5))
    return False


def _stated_reason(cells: Cells, key: str, values: Array, others: Collection[int]) -> str | None:
    if vocabulary.TARGET.fullmatch(key):
        return _TARGET
    if vocabulary.CLASS.fullmatch(key) and is_whole(values):
        levels = len(np.unique(values))
        if levels <= max(MOST_CLASSES, len(values) // 10) and levels < len(values):
            return _CLASS_CODES
    is_dated = vocabulary.DATE.fullmatch(key) and not re.search(r"\b(per|a) y", key)
    if is_dated and len(others) > 1 and is_whole(values) and np.nanmin(values) >= 1000:
        return "the numbers are dates"
    if vocabulary.TOTAL.fullmatch(key) and len(others) > 1:
        sums = np.nansum(cells.numbers[:100][:, sorted(others)], axis=1)
        if np.allclose(sums, values[:100], rtol=1e-3):
            return "it is the sum of the other columns"
    return None


def _is_class_code(cells: Cells, index: int, others: list[int]) -> bool:
    """Whether a first or last column holds a few whole numbers, unlike the columns beside it."""
    values = cells.column(index)
    if not is_whole(values[:100]) or not is_whole(values):
        return False
    levels, sizes = np.unique(values, return_counts=True)
    if not 2 <= len(levels) <= min(MOST_CLASSES, len(values) / 4) or np.isnan(levels).any():
        return False
    step = max(1, len(values) // 2000)
    sample = dense(cells.numbers[::step][:, others[:: max(1, len(others) // 200)]])
    whole = np.array([is_whole(column) for column in sample.T])
    counts = np.array([len(np.unique(column)) for column in sample.T])
    is_numbered = levels[0] in (-1, 0, 1) and (len(levels) == 2 or (np.diff(levels) == 1).all())
    is_sorted = np.count_nonzero(np.diff(values)) == len(levels) - 1 and sizes.min() > 2
    is_like_others = (whole & (counts <= 2 * len(levels))).mean() > 0.25
    if cells.titles[index] and not re.fullmatch(r"(V|X|column_?)?\d+", cells.titles[index]):
        is_y = cells.titles[index].lower() == "y" and not whole.any()
        return is_numbered and (is_y or (is_sorted and whole.mean() < 0.25))
    is_even = sizes.min() >= 0.5 * sizes.mean()
    if whole.all() and (sample == 0).mean() > 1 / 3:
        # Counts and pixels are mostly small, so only classes fill every level alike.
        return is_numbered and is_even and (len(levels) > 4 or not is_like_others)
    if is_like_others:
        return is_numbered and is_sorted
    return len(levels) <= 3 or (is_numbered and (is_even or is_sorted or len(levels) <= 10))


def _name_column(cells: Cells, texts: list[int], keys: list[int]) -> int | None:
    """The column that best tells the rows apart, if any does."""
    if vocabulary.QIIME.fullmatch(cells.titles[0]):
        return 0
    best: tuple[int, int] | None = None
    for index in sorted([*texts[:20], *keys]):
        key = vocabulary.key(cells.titles[index])
        is_stated = bool(vocabulary.NAME.fullmatch(key) or vocabulary.IDENTIFIER.fullmatch(key))
        column = cells.text(index, slice(0, None, max(1, len(cells) // 5000)))
        distinct = len(set(column) - {""}) / len(column)
        if distinct < (0.5 if is_stated else 0.8 if index == 0 else 1):
            continue
        if index and not is_stated and (len(cells) < 5 or vocabulary.DATE.fullmatch(key)):
            continue
        is_count = index in keys and bool((np.diff(cells.column(index)) == 1).all())
        # A word says more than a row number, and the first column more than a later one.
        merit = (0 if is_count else 1 + (index == 0 or is_stated), -index)
        best = max(best or merit, merit)
    return None if best is None else -best[1]
