"""Answers in words: ratings, yes and no, and tick boxes. A block of them is measured."""

from collections.abc import Collection
from itertools import groupby

import numpy as np

from ...wording import counted, listed
from ..cells import Cells, is_whole
from . import vocabulary
from .rating_words import is_no_answer, plain
from .scales import Scale, find_scales, keep_orders
from .word_columns import WordColumn

_YES = {"yes", "y", "true", "t", "ja", "oui", "si", "sim", "wahr", "vrai", "checked", "selected"}
_YES |= {"present", "positive", "pos"}
_NO = {"no", "n", "false", "f", "nein", "non", "nao", "falsch", "faux", "unchecked", "absent"}
_NO |= {"not selected", "negative", "neg"}


def read_answers(
    cells: Cells, columns: list[WordColumn], asked: Collection[str], *, is_all: bool = False
) -> tuple[list[WordColumn], list[str]]:
    """The columns that became numbers, and notes.

    The `asked` titles were made measurements. `is_all` says that there is nothing else to measure.
    """
    binary = {column: its for column in columns if (its := _binary(column))}
    scales = find_scales([column for column in columns if column not in binary])
    # A word or two among numbers, such as "Don't know", leave those a measurement in any case.
    numeric = [
        column for column in scales if not cells.is_text(column.index) and len(column.numbers)
    ]
    found = binary | scales
    block = list(found) if is_all and len(found) > 1 else _block(cells, binary, scales)
    block = [c for c in columns if c in found and (c in block or c in numeric or c.title in asked)]
    keep_orders(scales)
    for column in block:
        column.put(found[column].ranks)
    notes = []
    if ranked := [column for column in block if column in scales and scales[column].order]:
        scale = max((scales[column] for column in ranked), key=lambda scale: len(scale.order))
        points = {scale.ranks[word]: word for word in scale.order}
        shown = ", ".join(f'"{word}" {rank:g}' for rank, word in points.items())
        notes.append(f"Words were read as ranks in {_titles(ranked)}: {shown}.")
    if ticked := [column for column in block if "" in found[column].ranks]:
        notes.append(f"A tick was read as 1, and a blank as 0, in {_titles(ticked)}.")
    if truths := [column for column in block if column in binary and column not in ticked]:
        notes.append(f"Yes and no were read as 1 and 0 in {_titles(truths)}.")
    unanswered = [(c, word) for c in block for word, rank in found[c].ranks.items() if rank != rank]
    if unanswered:
        count = counted(sum(column.words[word] for column, word in unanswered), "answer")
        words = list(dict.fromkeys(word for _, word in unanswered))
        columns = list(dict.fromkeys(column for column, _ in unanswered))
        notes.append(f"Read {count} of {listed(words)} as empty, in {_titles(columns)}.")
    return block, notes


def _titles(columns: list[WordColumn]) -> str:
    return listed([column.title for column in columns])


def _binary(column: WordColumn) -> Scale | None:
    """Yes and no, or a tick box: one word, and otherwise blank."""
    if len(column.sample) > 8 or not np.isin(column.numbers, (0, 1)).all():
        return None
    keys = {word: plain(word) or word for word in column.words}
    said = set(keys.values())
    blanks = [gap for gap in column.gaps if gap in ("", "-", "–", ".")]
    if len(said) == 1 and not said & _NO and (blanks or not len(column.numbers)):
        is_mark = len(min(said)) == 1 or said <= _YES
        if blanks or is_mark:
            return Scale(dict.fromkeys(keys, 1.0) | dict.fromkeys(["", *blanks], 0.0))
    unanswered = {word for word in keys if is_no_answer(word)}
    truths = {word: float(key in _YES) for word, key in keys.items() if key in _YES | _NO}
    halves = {word: 0.5 for word, key in keys.items() if key in ("maybe", "sometimes", "partly")}
    if truths and len(truths) + len(halves) + len(unanswered) == len(keys):
        return Scale(truths | halves | dict.fromkeys(unanswered, np.nan))
    return None


def _block(
    cells: Cells, binary: dict[WordColumn, Scale], scales: dict[WordColumn, Scale]
) -> list[WordColumn]:
    """The columns that are the data, as opposed to a few that describe its rows."""
    found = binary | scales
    if len(found) < 2:
        return []
    ratings, others = _numeric_columns(cells, {column.index for column in found})
    opinions = [column for column, scale in scales.items() if scale.is_opinion]
    numeric = ratings + others
    if len(opinions) >= (3 if others > 1 else 2) and 2 * len(opinions) > others:
        # Beside a questionnaire, a lone "smoker" or "income" is there to colour by.
        rest = sorted(column.index for column in found if column not in opinions)
        runs = [[j for _, j in run] for _, run in groupby(enumerate(rest), lambda p: p[1] - p[0])]
        joined = {j for run in runs if len(run) > 3 or len(rest) > len(opinions) for j in run}
        block = opinions + [column for column in found if column.index in joined]
    elif len(found) >= max(3, min(2 * numeric + 1, max(10, numeric))):
        block = list(found)
    else:
        return []
    if len(block) + ratings > others:
        cells.treat_as = cells.treat_as or "answers"
    return block


def _numeric_columns(cells: Cells, taken: set[int]) -> tuple[int, int]:
    """How many columns of ratings and of other numbers there are, without identifiers and dates."""
    ratings = others = 0
    for index, title in enumerate(cells.titles):
        if others > 2 * len(taken):  # Further ones would change nothing.
            break
        values = cells.numbers[:1000, index]
        values = values[np.isfinite(values)]
        if index in taken or not len(values) or cells.is_text(index):
            continue
        is_key = index == 0 and is_whole(values) and bool((np.diff(values) > 0).all())
        is_stated = cells.roles.get(index, "measurement") != "measurement"
        if is_key or is_stated or vocabulary.TELLING.fullmatch(vocabulary.key(title)):
            continue
        if is_whole(values) and np.abs(values).max() <= 10 and (values == 0).mean() < 1 / 3:
            ratings += 1
        else:
            others += 1
    return ratings, others
