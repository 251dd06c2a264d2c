"""The steps that choose rows."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array, dense
from ..data.dataset import Dataset
from ..data.summaries import ROW_SUMMARIES, empty_counts, row_totals
from ..errors import LowdimError
from ..runtime.forks import require_own_polars
from ..wording import counted, listed
from .step_list import Steps, caption, in_words, name_of, value_of

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_CHAINED = re.compile(r"[<>]=?\s*[\w.+-]+\s*[<>]")


class _UnknownName(LowdimError):
    pass


def kept_rows(data: Dataset, filters: Steps) -> Array:
    """A mask of the rows that pass every filter."""
    kept = np.ones(len(data), bool)
    for step in filters:
        kept &= _passing(data, step)
        if kept.sum() < 2:
            raise LowdimError(
                f'The step "{caption(step)}" leaves {counted(int(kept.sum()), "row")}, '
                "and a map needs at least 2.",
                remedy="Loosen it, or remove it.",
                parameter="steps",
            )
    return kept


def kept_new_rows(rows: Dataset, filters: Steps) -> Array:
    """The same for further rows. They are not the rows that were named, and may lack labels."""
    kept = np.ones(len(rows), bool)
    for step in filters:
        if name_of(step) != "without":
            with suppress(_UnknownName):
                kept &= _passing(rows, step)
    return kept


def filter_notes(data: Dataset, filters: Steps, kept: Array) -> list[str]:
    notes = [
        f'No row is called "{value_of(step)}", so none is left out by that name.'
        for step in filters
        if name_of(step) == "without" and _passing(data, step).all()
    ]
    if names := [data.names[row] for row in np.flatnonzero(~kept).tolist()]:
        share = f"{len(names):,} of {counted(len(data), 'row')}"
        notes.append(f"{share} left out: {listed(names)}. Mapped: {in_words(filters)}.")
    return notes


def without(data: Dataset, row: int) -> str:
    """The step that leaves out one row."""
    name = data.names[row]
    is_plain = name == name.strip() != "" and data.names.count(name) == 1
    return f"without={name if is_plain else f'row {row + 1}'}"


def _passing(data: Dataset, step: str) -> Array:
    name, value = name_of(step), value_of(step)
    if name == "where":
        return _where(data, value)
    if name == "without":
        named = np.array([own == value for own in data.names])
        if not named.any() and (number := re.fullmatch(r"row (\d+)", value)):
            return np.arange(len(data)) + 1 != int(number[1])
        return ~named
    if name == "min-total":
        return row_totals(data.numbers) >= float(value)
    return empty_counts(data.numbers) <= float(value)


def _where(data: Dataset, condition: str) -> Array:
    require_own_polars()
    from ..runtime.polars import pl

    def refusal(cause: object) -> LowdimError:
        reason = str(cause).partition("\n")[0][:200]
        return LowdimError(
            f'The condition "{condition[:200]}" cannot be used: {reason}.',
            remedy="Write it as in SQL, with single quotes around a text and double quotes around "
            """a name that has spaces: diet != 'none' AND "body mass" > 3.""",
            parameter="where",
        )

    # A stored condition is tried when its project opens, and a query could name a file to read.
    unquoted = _QUOTED.sub(" x ", condition)
    if re.search(r"\b(select|from)\b", unquoted, re.IGNORECASE):
        raise refusal("it holds a query")
    # SQL would compare the first answer, as 0 or 1, with the last number.
    if _CHAINED.search(unquoted):
        raise refusal("a range takes two comparisons with AND between them")
    try:
        expression = pl.sql_expr(condition)
    except pl.exceptions.PolarsError as error:
        raise refusal(error) from None
    names = dict.fromkeys(expression.meta.root_names())
    frame = pl.DataFrame([_series(data, name) for name in names])
    try:
        try:
            answer = frame.select(expression).to_series()
        except pl.exceptions.PolarsError:
            # Groups such as years and doses are stored as text, and may be meant as numbers.
            answer = pl.DataFrame(map(_as_numbers, frame)).select(expression).to_series()
    except pl.exceptions.PolarsError as error:
        raise refusal(error) from None
    if answer.dtype != pl.Boolean or len(answer) != len(data):
        raise refusal("it is not true or false for each row")
    return answer.fill_null(False).to_numpy()


def _series(data: Dataset, name: str) -> Any:
    from ..runtime.polars import pl

    roles = data.reading.roles if data.reading and not data.reading.transposed else {}
    if name in data.labels:
        values = data.labels[name]
    elif name in data.columns:
        values = dense(data.numbers[:, [data.columns.index(name)]])[:, 0]
    elif name == "name" or roles.get(name) == "name":
        values = data.names
    elif name in ROW_SUMMARIES:
        values = ROW_SUMMARIES[name](data.numbers)
    else:
        raise _UnknownName(
            f'The condition names "{name}", which is no label or column.',
            remedy=f"Use {listed([*data.labels, 'name', *ROW_SUMMARIES, *data.columns], 8)}, "
            "and put single quotes around a text.",
            parameter="where",
        )
    if isinstance(values[0], str):
        return pl.Series(name, values, pl.String, strict=False).replace("", None)
    return pl.Series(name, np.asarray(values, float)).fill_nan(None)


def _as_numbers(series: Any) -> Any:
    numbers = series.cast(float, strict=False)
    return numbers if numbers.null_count() == series.null_count() else series
