"""What a matrix holds: distances, similarities, or a different thing in each triangle."""

import re
from typing import Literal

import numpy as np

from ...arrays import Array, dense
from ..cells import Cells
from .square import SAMPLE, sampled

Side = Literal["lower", "upper"]

_SIGNIFICANCE = re.compile(r"\*+|n\.?s\.?|sig\.?", re.IGNORECASE)


def holds_similarities(matrix: Array) -> tuple[bool, list[str]]:
    """Whether larger means more alike, and a note where only the pattern of the entries says so."""
    part = sampled(matrix)
    part = np.where(np.isnan(part), part.T, part)
    own, size = np.nan_to_num(part.diagonal()), len(part)
    np.fill_diagonal(part, np.nan)
    known = part[~np.isnan(part)]
    if not known.size:
        return False, []
    if np.median(own) > max(np.median(known), 1e-6 * np.abs(known).max()):
        return True, []
    if _are_correlations(known) and size > 4:
        return True, ["The diagonal is empty or zero, but the entries look like correlations."]
    if size < 6 or np.ptp(known) == 0:
        return False, []
    trend = _trend(part)
    if (trend < -0.2 and _broken_triangles(part) > 0.2) or (size >= 10 and trend < -0.6):
        return True, [
            "The diagonal is empty or zero, as for distances, but the pairs with large entries "
            "are the ones that relate alike to all others. If they are distances, set the kind."
        ]
    return False, []


def _are_correlations(known: Array) -> bool:
    # Estimates of a distance, such as Fst, fall below zero too, but not by much.
    return bool((known < 0).mean() > 0.1 and known.min() < -0.1 and np.abs(known).max() <= 1)


def _trend(part: Array) -> float:
    """Near 1 for distances and near -1 for similarities. The diagonal must be NaN.

    Two objects that are alike stand in the same way to all others. That shows which end of the
    scale means "alike", however the scale is bent.
    """
    known = np.sort(part[~np.isnan(part)])
    ranks = np.searchsorted(known, np.nan_to_num(part, nan=float(np.median(known)))).astype(float)
    gaps = np.abs(ranks[:, None] - ranks)
    index, pairs = np.arange(len(part)), np.triu_indices(len(part), 1)
    gaps[index, :, index] = gaps[:, index, index] = 0
    return _correlation(gaps.sum(axis=2)[pairs], ranks[pairs])


def _broken_triangles(part: Array) -> float:
    """The share of the triples of objects that break the triangle inequality."""
    size, known = len(part), part[~np.isnan(part)]
    part = np.nan_to_num(part, nan=float(np.median(known))) / np.abs(known).max()
    np.fill_diagonal(part, 0)
    is_too_long = part[:, :, None] > (part[:, None] + part) * (1 + 1e-6)
    return is_too_long.sum() / (size * (size - 1) * (size - 2) / 3)


def _correlation(one: Array, other: Array) -> float:
    return float(np.corrcoef(one, other)[0, 1]) if np.ptp(one) and np.ptp(other) else 0.0


def unmarked_side(cells: Cells, columns: list[int]) -> Side | None:
    """The triangle to use, if only the other is written as tests are: "NS", stars or "<0.001"."""
    size = min(len(columns), SAMPLE)
    text = np.full((size, size), "", object)
    for place, index in enumerate(columns[:size]):
        if index in cells.written:
            text[:, place] = cells.written[index].text[:size]

    def holds_tests(side: Array) -> bool:
        # A distance may be under a limit too, but most are not.
        limits = sum(cell.startswith("<") for cell in side)
        return 2 * limits > len(side) or any(map(_SIGNIFICANCE.fullmatch, side))

    below = np.tri(size, k=-1, dtype=bool)
    is_lower, is_upper = holds_tests(text[below]), holds_tests(text.T[below])
    numbers = dense(cells.numbers[:size, columns[:size]])
    if is_lower == is_upper or not np.nan_to_num(numbers * numbers.T)[below].any():
        return None
    return "upper" if is_lower else "lower"


@np.errstate(over="ignore", invalid="ignore")
def telling_side(matrix: Array, *, is_alike: bool) -> Side | None:
    """The triangle to use, if the other holds something else, such as p-values or sample sizes.

    None if the two are merely unequal. `is_alike` says that similarities are wanted.
    """
    part = sampled(matrix)
    below = np.tri(len(part), k=-1, dtype=bool)
    both = below & ~np.isnan(part + part.T)
    lower, upper = part[both], part.T[both]
    if len(lower) < 3 or not (lower.any() and upper.any()):
        return None
    if np.abs(lower - upper).sum() < 0.15 * np.abs(lower + upper).sum() and (
        len(lower) < 6 or _correlation(lower, upper) > -0.7
    ):
        return None
    agreement = _correlation(*(np.searchsorted(np.sort(its), its) for its in (lower, upper)))
    one_way = max((lower > upper).mean(), (lower < upper).mean())
    small, large = sorted(float(np.median(np.abs(its))) for its in (lower, upper))
    is_opposed = agreement < -max(0.3, 2 / len(lower) ** 0.5)
    is_outsized = one_way > 0.7 and large > 4 * small
    has_signs = _are_correlations(lower) != _are_correlations(upper)
    fewer, more = sorted(len(np.unique(its)) for its in (lower, upper))
    is_coarse = fewer <= 5 and more > 3 * fewer  # levels of significance
    is_one_sided = one_way > 0.9 and len(lower) > 5
    if not (is_opposed or is_outsized or has_signs or is_coarse or is_one_sided):
        return None
    if has_signs:
        return "lower" if _are_correlations(lower) else "upper"
    if (lower.min() < 0) != (upper.min() < 0):  # No p-value, error or count is negative.
        return "lower" if lower.min() < 0 else "upper"
    if is_coarse:
        return "lower" if len(np.unique(lower)) == more else "upper"
    # Papers put the distances below, so the upper triangle has to make the better case.
    if agreement > 0.3:
        is_error = (
            large <= 1
            and agreement > 0.7
            and len(lower) > 9
            and np.median(upper) > 4 * np.median(lower)
        )
        return "upper" if is_error or lower.min() > 1 >= upper.max() else "lower"
    is_alike = is_alike or bool(np.median(np.nan_to_num(part.diagonal())) > large)
    # Entries of about one size, such as identities, obey the triangle inequality in any case.
    are_spread = all(its.max() > 2 * its.min() for its in (lower, upper))

    def merit(side: Array, values: Array) -> float:
        mirrored = np.where(below, side, side.T)
        np.fill_diagonal(mirrored, np.nan)
        # P-values pile up at the least that the permutations allow, and sample sizes are whole.
        piled = float((values == values.min()).mean())
        penalty = 2 * piled + (1 if (values % 1 == 0).all() else 0)
        trend = _trend(mirrored) if len(part) > 4 else 0
        if are_spread and not is_alike:
            penalty += _broken_triangles(mirrored)
        return (-trend if is_alike else trend) - penalty

    return "upper" if merit(part.T, upper) > merit(part, lower) + 0.4 else "lower"
