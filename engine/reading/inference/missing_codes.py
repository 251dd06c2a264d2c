"""Numbers such as -999 and 99 that stand for "no value"."""

import numpy as np

from ...arrays import Array
from ..cells import is_whole
from . import vocabulary

_NINES = [10**digits - 1 + part for digits in range(2, 9) for part in (0, 0.9, 0.99)]
# Single precision must find them too.
_LOW = np.array(
    [*(-code for code in _NINES), -999.25, -888, -8888, -7777, -32768, -98, -88, -77], np.float32
)
_HIGH = np.array([*_NINES, 77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9998], np.float32)
_AMONG_RATINGS = np.array([-9, -8, -7, -1, 9], np.float32)
_USUAL = np.array([*_NINES, *(-code for code in _NINES), -999.25, -32768], np.float32)
_MOST_RATINGS = 2000  # More columns than any questionnaire has: pixels, counts or genotypes.


@np.errstate(over="ignore")
def missing_codes(values: Array, titles: list[str], lows: Array, highs: Array) -> dict[int, Array]:
    """For each column that has such codes, its rows. `lows` and `highs` are the columns' ends."""
    lows, highs = lows.astype(np.float32), highs.astype(np.float32)
    apart: dict[int, list[float]] = {}
    sure: set[float] = set()
    for index in np.flatnonzero(np.isin(lows, _LOW) | np.isin(highs, _HIGH)).tolist():
        if not vocabulary.key(titles[index]).startswith(("lon", "lng")) or lows[index] < -360:
            apart[index], certain = _standing_apart(values[:, index])
            sure |= certain
    # The gap in one column may be chance, but a code recurs, and the numbers next to it do not.
    for code in {code for codes in apart.values() for code in codes}:
        columns = [index for index, codes in apart.items() if code in codes]
        count = int((values[:, columns].astype(np.float32) == code).sum())
        is_code = code in sure or (count > 2 and (code in _USUAL or code < -100 or bool(sure)))
        if not is_code or (code > 0 and count <= _near(values, highs, code)):
            for index in columns:
                apart[index].remove(code)
    for index in _among_positive(values, lows):
        apart[index] = [*apart.get(index, []), float(lows[index])]
    if len(titles) <= _MOST_RATINGS:
        for index, codes in _among_ratings(values, lows, highs, apart).items():
            apart[index] = apart.get(index, []) + codes
    return {
        index: np.flatnonzero(np.isin(values[:, index].astype(np.float32), codes))
        for index, codes in sorted(apart.items())
        if codes
    }


def _standing_apart(column: Array) -> tuple[list[float], set[float]]:
    """The codes that stand apart from the rest of a column, and those that leave no doubt."""
    column = column[np.isfinite(column)].astype(np.float32)
    is_code = np.isin(column, _LOW) | np.isin(column, _HIGH)
    # Ages of 77 and 88 are ordinary beside a code of 999.
    is_code &= np.abs(column) > np.abs(column[is_code]).max(initial=0) / 2
    codes, rest = np.unique(column[is_code]).tolist(), column[~is_code]
    if len(rest) < 3:
        codes = [code for code in codes if code <= -999 and not (rest < -99).any()]
        return codes, set(codes)
    low, high = float(rest.min()), float(rest.max())
    is_count = is_whole(rest) and low == 0 and (rest == 0).mean() > 1 / 4
    apart, sure = [], set()
    for code in codes:
        gap = low - code if code < 0 else code - high
        if code < 0 and (low >= 0 or (gap > high - low and low > code / 2)):
            apart.append(code)
            is_sure = code <= -999 or low >= 0 or gap > 3 * (high - low)
        elif code > 0 and gap > 3 * (high - low) and high < code / 4:
            apart.append(code)
            is_sure = gap > 7 * (high - low) and len(rest) > 7 and not is_count
        else:
            continue
        if is_sure and code in _USUAL:
            sure.add(code)
    return apart, sure


def _among_positive(values: Array, lows: Array) -> list[int]:
    """The columns with -1 or -9, if it recurs and all other values are positive fractions."""
    columns = np.flatnonzero(lows < 0)
    if len(columns) < 2 or lows[columns[0]] not in (-1, -9) or np.ptp(lows[columns]):
        return []
    part = values[:, columns]
    rest = part[part > lows[columns[0]]]
    is_apart = len(rest) > part.size / 2 and rest.min() > 0 and (rest % 1 > 0).mean() > 0.5
    return columns.tolist() if is_apart and (part < 0).sum() > 2 else []


def _near(values: Array, highs: Array, code: float) -> float:
    """How many cells of this very value are to be feared by chance, going by those around it."""
    columns = np.flatnonzero(highs > code / 2)
    step = max(1, len(columns) * len(values) // 2_000_000)
    part = values[:, columns[::step]]
    is_near = (np.abs(part - code) < code / 2) & (part == part.round()) & ~np.isin(part, _HIGH)
    return 20 * step * int(is_near.sum()) / code


def _among_ratings(
    values: Array, lows: Array, highs: Array, known: dict[int, list[float]]
) -> dict[int, list[float]]:
    """-9, -1 or 9 in a block of ratings whose scale does not reach them."""
    may_be_nine = (highs == 9).any() and not (values[:100, highs <= 10] == 8).any()
    if not (may_be_nine or np.isin(lows, (-9, -8, -7, -1)).any()):
        return {}
    levels: dict[int, set[float]] = {}
    zeros = 0
    for index in range(values.shape[1]):
        is_short = index in known or -9 <= lows[index] <= highs[index] <= 10
        if is_short and is_whole(values[:50, index]):
            column = values[:, index]
            its = set(np.unique(column[~np.isnan(column)]).tolist()) - set(known.get(index, ()))
            if its <= set(range(-9, 11)):
                levels[index] = its
                zeros += int((column == 0).sum())
    seen = set().union(*levels.values())
    scale = seen - set(_AMONG_RATINGS.tolist())
    # Genotypes reach only 2, and their code is left to their preparation.
    if len(levels) < 3 or len(scale) < 3 or min(scale) < 0 or max(scale) < 3:
        return {}
    codes = seen & {-9, -8, -7}
    if min(scale) > 0 or max(scale) > 3:
        codes.add(-1)
    if max(scale) < 8 and 4 * zeros < len(levels) * len(values) and len(values) > 9:
        codes.add(9)
    return {index: sorted(its & codes) for index, its in levels.items()}
