"""Finding the main block of like columns, and the columns of numbers that only stand beside it.

Being large or rare never sets a column apart. Its title must, or the kind of its values.
"""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from ...arrays import Array
from ...data.summaries import GENOTYPE_CODES
from ...wording import listed
from ..cells import Cells
from . import vocabulary
from .column_likeness import Columns, is_too_narrow_for_species
from .feature_names import lists_features, name_quantities, named_kind, names_places

_EDGE = 60  # Whatever stands beside a block is within so many columns of an end.
_ROWS, _INNER_COLUMNS = 600, 120  # enough to judge by
_MANY = 20  # So many columns of one pattern are no accident.
_TOP_RATING = 11
_ABOUT_PLOT = re.compile(r"(?i)[(\[](%|[ck]?m[2²]?|degrees|°)[)\]]$|^(cover|date|releve|author)\b")


def beside_block(cells: Cells, measured: list[int], labels: set[int]) -> list[int]:
    """The `measured` columns that are outside the main block. None are, if there is no block."""
    if len(measured) < 3 or len(cells) < 3:
        return []
    inner = measured[_EDGE:-_EDGE]
    seen = sorted(
        {*measured[:_EDGE], *inner[:: 1 + len(inner) // _INNER_COLUMNS], *measured[-_EDGE:]}
    )
    columns = Columns(
        [cells.titles[j] for j in seen],
        np.array(cells.numbers[:: 1 + len(cells) // _ROWS][:, seen], float),
        lists_features(cells.titles, measured) or _names_features(cells),
        any(names_places(title) for title in cells.titles[:3]),
        len(cells),
    )
    if (block := _find_block(columns)) is None:
        return []
    fits, apart = block
    apart[_EDGE : max(_EDGE, len(seen) - _EDGE)] = False
    for order in (range(len(seen)), range(len(seen) - 1, -1, -1)):
        # A column is beside the block too if a label stands between the two.
        passed: list[int] = []
        for place in order[:_EDGE]:
            ends = sorted((seen[passed[-1]], seen[place])) if passed else (0, 0)
            if apart[place] or labels.intersection(range(*ends)):
                apart[passed] = True
            if fits[place] and not apart[place]:
                break
            passed.append(place)
    return [j for j, is_apart in zip(seen, apart, strict=True) if is_apart]


def _names_features(cells: Cells) -> bool:
    names = cells.names or (cells.text(0, slice(200)) if cells.is_text(0) else [])
    return bool(names) and named_kind(names) in ("expression", "reads")


def lift_descriptions(cells: Cells, *, is_turned: bool) -> None:
    """The same for rows, where the samples are in columns: "Altitude" above a list of species."""
    name = next((j for j in sorted(cells.written)[:3] if cells.is_text(j)), None)
    if len(cells) < 8 or name is None:
        return

    def describes(title: str) -> bool:
        key = vocabulary.key(title)
        # A gene may be called "MAX" or "CA2".
        is_word = title == "pH" or (len(key) > 3 and not title.isupper())
        is_stated = (
            vocabulary.context(key) or vocabulary.CLASS.fullmatch(key) or _ABOUT_PLOT.search(title)
        )
        return is_word and bool(is_stated)

    names = cells.written[name].text
    above = len(list(takewhile(describes, names)))
    below = len(list(takewhile(describes, names[::-1])))
    if not 0 < above + below < len(cells) / 3:
        return
    rest = names[above : len(cells) - below].tolist()
    if is_turned or named_kind(rest, cells.titles[name]) in ("abundances", "reads", "expression"):
        rows = np.r_[:above, len(cells) - below : len(cells)]
        cells.across |= {str(names[row]): cells.row_text(row) for row in rows}
        cells.notes.append(
            f"Not measured, as they describe the columns: {listed(list(names[rows]))}."
        )
        cells.leave_out(rows)


def _find_block(columns: Columns) -> tuple[Array, Array] | None:
    """The columns that surely belong to the block, and those that surely do not."""
    in_series = columns.in_series() & (columns.context != "annotation")
    is_context = (columns.context != "") & ~in_series
    core = ~is_context
    if core.sum() < 2:
        return None
    for find in (_markers, _ratings, _samples, _series, _abundances, _commensurate):
        if found := find(columns, core):
            fits, unlike = found
            fits = fits | in_series | columns.is_rest
            apart = (is_context | unlike) & ~fits
            return fits, apart | _is_total(columns, ~apart)
    return None


def _is_total(columns: Columns, block: Array) -> Array:
    """The column of the block that is the sum of all its others, whatever it is called."""
    values = np.nan_to_num(columns.values)
    sums = values[:, block].sum(axis=1, keepdims=True)
    is_half = np.isclose(2 * values, sums, rtol=1e-4, atol=0).all(axis=0) & (columns.levels > 2)
    return is_half & (is_half.sum() == 1) & (block.sum() > 3)


def _is_main(block: Array, core: Array, least: int) -> bool:
    return bool(block.sum() >= max(least, 0.6 * core.sum(), 0.4 * len(core)))


def _markers(columns: Columns, core: Array) -> tuple[Array, Array] | None:
    """Genotypes under numbered titles. A parent or a population is coded in the same numbers."""
    is_call = np.isin(np.nan_to_num(columns.values), (0, 1, 2, *GENOTYPE_CODES))
    block = core & np.array([bool(shape) for shape in columns.shapes])
    is_main = block.sum() >= max(_MANY, 0.8 * core.sum()) and is_call[:, block].all()
    return (block, ~block) if is_main and (columns.levels[block] > 2).mean() > 0.5 else None


def _ratings(columns: Columns, core: Array) -> tuple[Array, Array] | None:
    """Answers on one short scale."""
    is_short = core & columns.is_whole & (np.abs(columns.middle) <= _TOP_RATING)
    # Codes for "no answer", such as 99, are no part of the scale.
    values = np.where(np.abs(columns.values) <= _TOP_RATING, columns.values, np.nan)
    is_rated = is_short & (columns.levels > 2) & (columns.levels <= _TOP_RATING + 2)
    tops = np.fmax.reduce(values, initial=0)
    are_numbered = columns.in_series()[is_rated].all()
    if not _is_main(is_rated, core, 4 if are_numbered else 5):
        return None
    top = Counter(tops[is_rated].tolist()).most_common(1)[0][0]
    if (tops[is_rated] == top).mean() <= (0.5 if are_numbered else 0.7):
        return None
    is_uniform = (tops[is_rated] == top).mean() > 0.9 and np.median(columns.zeros[is_rated]) < 0.3
    if (columns.low[is_rated] == 0).mean() > 0.5 and not is_uniform:
        # These may be small counts, among which a large one is at home.
        return is_short, _among_amounts(columns, is_rated)[1]
    is_on_scale = columns.is_whole & (columns.high == top) & (columns.context != "person")
    return is_short | is_on_scale, ~is_short


def _samples(columns: Columns, core: Array) -> tuple[Array, Array] | None:
    """A column for each sample, and a row for each gene, protein or peak."""
    if not columns.of_features:
        return None
    family = columns.family() & core
    kin = family & (family.sum() > 2)
    closest = columns.closest_match(core)
    block = core & (closest > 0.45)
    if 2 * block.sum() < core.sum():
        block = family if _is_main(family, core, 3) else core
        is_block = columns.on_one_scale(block, 5)
        return (block, columns.of_other_kind(block)) if is_block else None
    # A failed sample agrees with no other, but it has zeros, or is on their scale.
    is_tally = columns.is_whole & (columns.zeros < 0.5) & ~columns.is_whole[block].any()
    is_odd = (closest < 0.3) & ((columns.zeros < 0.02) | is_tally) & ~columns.within_range(block)
    return block | kin, is_odd | columns.of_other_kind(block)


def _series(columns: Columns, core: Array) -> tuple[Array, Array] | None:
    """Titles of one pattern: wavelengths, years, pixels, the places of a vector, numbered taxa."""
    block = columns.family() & core
    if not _is_main(block, core, 5):
        return None
    is_counts = (columns.low[block] >= 0).all() and columns.is_whole[block].mean() > 0.95
    is_sparse = np.median(columns.zeros[block]) > 0.15
    if columns.shapes[int(block.argmax())] == ";":
        return block, ~block
    is_many = block.sum() >= _MANY
    are_amounts = is_counts or is_sparse
    if not (is_many or columns.on_one_scale(block, 3) or (are_amounts and block.sum() >= 8)):
        return None
    if are_amounts:
        return _among_amounts(columns, block)
    fits, agreement = columns.within_range(block), columns.agreement(block)
    if is_many and np.median(agreement[block]) > 0.75:
        fits &= agreement >= min(0.75, agreement[block].min())
    # Among a few standardised columns, "age" is one more. Beside spectra it is not.
    is_kept = core if is_many else columns.context != "tally"
    return block | (fits & is_kept), ~fits & (block.sum() >= 8)


def _abundances(columns: Columns, core: Array) -> tuple[Array, Array] | None:
    """Amounts that are often zero, or that are titled as species or genes, or counted at sites."""
    block = core & (columns.low >= 0) & (columns.zeros >= 0.1)
    titles = [title for title, is_core in zip(columns.titles, core, strict=True) if is_core]
    is_named = len(titles) > 3 and named_kind(titles) in ("abundances", "reads", "expression")
    are_counts = columns.of_places and (columns.is_whole & (columns.low >= 0))[core].all()
    if is_named or (are_counts and _is_main(core, core, 5)):
        return _among_amounts(columns, block if 2 * block.sum() > core.sum() else core)
    is_narrow = is_too_narrow_for_species(columns.rows, len(titles)) and not columns.of_places
    if not _is_main(block, core, 6) or is_narrow or name_quantities(titles):
        return None
    # A few columns of 0 and 1 among others are flags in a table of unlike measurements.
    is_flag = (columns.high == 1) & columns.is_whole
    if is_flag[block].mean() > 0.9:
        if block.sum() < max(8, 0.9 * core.sum() if block.sum() < 2 * _MANY else 0):
            return None
    elif (is_flag & (columns.zeros < 0.7))[core].mean() > 0.04:
        return None
    return _among_amounts(columns, block)


def _among_amounts(columns: Columns, block: Array) -> tuple[Array, Array]:
    unlike = columns.of_other_kind(block) | _is_design(columns)
    # Species codes are of one length. A title of another length is rarely the only such one.
    lengths = np.array([len(title) for title in columns.titles])
    is_usual = lengths == np.median(lengths[block])
    others = ~is_usual & (columns.zeros < 0.1) & (columns.context == "")
    if is_usual[block].mean() > 0.9 and others.sum() > 2:
        unlike |= others
    return block | ((columns.zeros > 0.5) & (columns.low >= 0) & ~unlike), unlike


def _is_design(columns: Columns) -> Array:
    """The columns that count from 1 and use every number equally often."""
    found = columns.is_whole & (columns.low == 1) & (columns.high == columns.levels)
    for place in np.flatnonzero(found):
        sizes = np.unique(columns.values[:, place], return_counts=True)[1]
        found[place] = np.ptp(sizes) == 0 and len(sizes) > 1 and len(columns.values) >= 12
    return found


def _commensurate(columns: Columns, core: Array) -> tuple[Array, Array] | None:
    """Columns in one unit, or too many to be measurements of their own. Only a title tells."""
    is_wide = core.sum() >= 50 and (columns.levels[core] > 2).mean() > 0.95
    if not (is_wide or (_is_main(core, core, 8) and columns.on_one_scale(core, 2))):
        return None
    fits = core if is_wide and not columns.on_one_scale(core, 2) else columns.within_range(core)
    # Calcium beside species describes the site, but beside other analytes it is one of them.
    return fits | core | (columns.context == "condition"), np.zeros(len(core), bool)
