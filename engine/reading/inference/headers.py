"""Making one title for each column from the rows of a header."""

import re
from collections import Counter
from itertools import accumulate

import numpy as np

from ..numerals import cleaned, strings
from ..raw_rows import Row


def uncommented(row: Row, spaced: bool) -> list[str]:
    """A header behind a comment sign, as NumPy writes it, without that sign."""
    if spaced and row.cells[0] in ("#", "%"):
        return row.cells[1:]
    return [re.sub(r"^\s*[#%]+\s+(?=\S)", "", row.cells[0]), *row.cells[1:]]


def tidied(cells: list[str], width: int) -> list[str]:
    """Exactly `width` titles, without single quotes if all of them have those."""
    titles = cleaned(strings((cells + [""] * width)[:width])).to_list()
    is_quoted = all(re.fullmatch("('.*')?", title) for title in titles)
    return [title[1:-1] for title in titles] if is_quoted else titles


def with_groups(titles: list[str], above: list[str]) -> list[str]:
    """Fill the blank titles from the row above, and tell the repeated ones apart by it."""
    repeats = Counter(titles)
    return [
        f"{group} {title}".strip() if title and repeats[title] > 1 else title or own
        for group, own, title in zip(_spread(above), above, titles, strict=True)
    ]


def with_parts(titles: list[str], below: list[str]) -> list[str]:
    """Where one title stands over several columns, add the row below to it."""
    groups = _spread(titles)
    spans = Counter(groups)
    return [
        f"{group} {part}" if group and part and spans[group] > 1 else title
        for group, part, title in zip(groups, below, titles, strict=True)
    ]


def _spread(cells: list[str]) -> list[str]:
    """A merged cell has its text in its first column only."""
    return list(accumulate(cells, lambda before, cell: cell or before))


def is_axis(top: np.ndarray, below: np.ndarray, *, has_words: bool) -> bool:
    """Whether `top` runs in order as the rows below it do not."""
    if not np.isfinite(top).all():
        return False
    below = np.where(np.isfinite(below), below, np.nan)
    steps = np.diff(top)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    size = len(top)
    if len(below) + 1 >= min(size, 30) and np.array_equal(below[: size - 1, 0], top[1:31]):
        return False  # The first row of a symmetric matrix.
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    apart = len(below) > 1 and np.mean((top < 2 * low - high) | (top > 2 * high - low)) > 0.7
    are_years = top.min() >= 1800 and top.max() <= 2100 and (top == top.round()).all()
    if has_words or (apart and (are_years or size > 5)):
        return True
    are_all_even = size > 2 and (np.ptp(np.diff(below), axis=1) == 0).all()
    if np.ptp(steps) > 1e-6 * abs(steps[0]) or are_all_even:
        return False
    is_count = top[0] == 0 and steps[0] == 1
    has_fractions = (np.nan_to_num(below) % 1 != 0).mean() > 0.5
    return bool(size > 5 or (size > 2 and are_years) or (is_count and has_fractions))
