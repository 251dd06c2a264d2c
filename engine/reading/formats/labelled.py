"""SPSS and Stata files, whose numbers may stand for words."""

import re
from collections import Counter
from typing import IO

import numpy as np

from ...arrays import Array
from ...runtime.progress import report
from ...wording import counted, listed
from ..cells import Cells, is_whole, spelled
from ..inference.rating_words import is_no_answer, rating
from ..options import Options
from .columns import BATTERY, Column, from_columns
from .readstat import Variable, read_variables

Labels = dict[float, str]
_MOST_POINTS = 11  # of a rating scale: 0 to 10
_CODE = re.compile(r"-\d+|9*[6-9]|([678])\1+")


def read(stream: IO[bytes], options: Options) -> Cells:
    variables = read_variables(stream.read(), options.encoding)
    scales = {its.title: _scale(its) for its in variables if isinstance(its.values, np.ndarray)}
    scales = {title: scale for title, scale in scales.items() if scale}
    ratings = _ratings(scales, {its.title: its.measure for its in variables})
    # SPSS calls any few whole numbers nominal, which among many would take ratings for groups.
    bare = Counter(
        its.measure
        for its in variables
        if its.title not in scales and isinstance(its.values, np.ndarray)
    )
    are_few_nominal = 2 * bare["nominal"] < bare["scale"]
    columns, unanswered = [], Counter[str]()
    for title, values, labels, measure in variables:
        report("Reading columns", len(columns) / len(variables))
        column, scale = Column(title, values), scales.get(title, {})
        if isinstance(values, np.ndarray) and labels:
            is_gap = np.isin(values, list(labels.keys() - scale.keys()))
            if title not in ratings and _are_groups(values[~is_gap], scale):
                column = _worded(title, values, labels)._replace(is_ordered=measure == "ordinal")
            else:
                unanswered[title], values[is_gap] = int(is_gap.sum()), np.nan
                if title in ratings:
                    column = _worded(title, values, scale, is_ranked=True)
        elif measure == "nominal" and are_few_nominal and isinstance(values, np.ndarray):
            are_codes = is_whole(values) and len(np.unique(values)) < len(values) / 2
            if are_codes:
                column = _worded(title, values, {})
        columns.append(column)
    cells = from_columns(columns, options)
    cells.is_oriented = True
    if 2 * len(scales) > len(variables):
        cells.treat_as = "answers"
    if unanswered := +unanswered:
        cells.notes.append(
            f"Read {counted(unanswered.total(), 'code')} for no answer as empty, "
            f"in {listed(list(unanswered))}."
        )
    return cells


def _scale(variable: Variable) -> Labels:
    """The labelled values that are answers, from the lowest."""
    gaps = _gaps(np.asarray(variable.values), variable.labels) if variable.labels else ()
    return {code: word for code, word in sorted(variable.labels.items()) if code not in gaps}


def _gaps(values: Array, labels: Labels) -> set[float]:
    """Codes for "no answer" that were not declared so: by their words, or as a 9 after 1 to 5."""
    gaps = {code for code, word in labels.items() if is_no_answer(word)}
    # "No opinion" may be the middle of the scale.
    answers = sorted(labels.keys() - gaps)
    gaps -= {code for code in gaps if code - 1 in answers[1:] and code + 1 in answers[:-1]}
    present = {*np.unique(values[~np.isnan(values)]).tolist(), *labels} - gaps
    likely = {
        code
        for code, word in labels.items()
        if _CODE.fullmatch(f"{code:g}") and not (re.search(r"\d", word) or rating(word).is_graded)
    }
    likely -= gaps
    if rest := present - likely:
        low, high = min(rest), max(rest)
        if low == 0 and -high in likely:  # a scale with two poles
            low = -high
        while high + 1 in likely:
            high += 1
        gaps |= {code for code in likely if not low <= code <= high}
    return gaps


def _ratings(scales: dict[str, Labels], measures: dict[str, str]) -> set[str]:
    """The stated level of measurement is often the program's default, so it counts for little."""
    shared = Counter(tuple(scale.items()) for scale in scales.values())
    is_stated, width = "ordinal" in measures.values(), len(measures)
    found = set()
    for title, scale in scales.items():
        if not 1 < len(scale) <= _MOST_POINTS or max(scale) - min(scale) >= _MOST_POINTS:
            continue
        others, measure = shared[tuple(scale.items())], measures.get(title)
        points = (rating(word.lstrip("0123456789 -=.:")) for word in scale.values())
        graded = [point for point in points if point.is_graded]
        if max(scale) - min(scale) < 2:
            is_rating = others >= BATTERY and 2 * others > width
        elif len(graded) >= 0.6 * len(scale) and any(
            its.subject != "amount" and its.place for its in graded
        ):
            is_rating = True
        elif measure == "ordinal":
            is_rating = others >= BATTERY or (len(scale) > 3 and 2 * len(scales) > width)
        else:
            is_rating = others >= BATTERY and not (is_stated and measure == "nominal")
        if is_rating:
            found.add(title)
    return found


def _are_groups(values: Array, scale: Labels) -> bool:
    """A group or two may lack their words. A quantity has them for its ends, if for any value."""
    bare = np.setdiff1d(values[~np.isnan(values)], list(scale))
    if len(bare) >= len(scale):
        return False
    return len(scale) > 3 or not any(min(scale) < code < max(scale) for code in bare)


def _worded(title: str, values: Array, labels: Labels, is_ranked: bool = False) -> Column:
    points = np.unique([*values[~np.isnan(values)], *labels])
    words = [labels.get(k) or text for k, text in zip(points, spelled(points), strict=True)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(points, values))
    ranks = points if is_ranked else None
    return Column(title, words, codes, is_category=True, is_ordered=is_ranked, ranks=ranks)
