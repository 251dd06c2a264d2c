"""Fitting the steps that change a table's values or choose among its columns."""

from typing import Literal

import numpy as np

from ..arrays import Array, Table, dense, is_sparse
from ..data.summaries import extremes, row_totals
from ..errors import LowdimError
from ..linalg.pca import principal_components
from ..runtime.threads import serial_blas
from ..wording import counted, readable
from .columns import ColumnStats, prevalences, variances
from .profiles import fit_chi_square
from .step_list import caption, name_of, type_of, value_of
from .steps import (
    DivideColumns,
    KeepColumns,
    Log,
    LogRatio,
    Presence,
    Project,
    ReplaceZeros,
    Rescale,
    RowShares,
    SquareRoot,
    Step,
    UnitLength,
    applied,
)

Transform = Literal[
    "none",
    "log",
    "sqrt",
    "fourth-root",
    "presence",
    "total",
    "wisconsin",
    "sqrt-wisconsin",
    "metamds",
    "hellinger",
    "clr",
]
ECOLOGICAL_TRANSFORMS = ("total", "wisconsin", "sqrt-wisconsin", "metamds", "hellinger", "clr")

_MOST_TOTAL = 1e6
_FIXED: dict[str, tuple[Step, ...]] = {
    "log": (Log(),),
    "sqrt": (SquareRoot(),),
    "fourth-root": (SquareRoot(), SquareRoot()),
    "presence": (Presence(),),
    "total": (RowShares(),),
    "hellinger": (RowShares(), SquareRoot()),
    "unit-length": (UnitLength(),),
}


def as_metamds(table: Table) -> str | None:
    """The transform that vegan's metaMDS takes for these values."""
    largest = extremes(table)[1]
    return "sqrt-wisconsin" if largest > 50 else "wisconsin" if largest > 9 else None


def fit_step(step: str, table: Table) -> tuple[tuple[Step, ...], str]:
    """What does a step's work on any rows, and the note on it."""
    name, value, words = name_of(step), value_of(step), type_of(step).help
    match name:
        case "wisconsin" | "sqrt-wisconsin":
            first = () if name == "wisconsin" else _FIXED["sqrt"]
            maxima = dense(applied(first, table).max(axis=0))
            return (*first, DivideColumns(maxima), RowShares()), words
        case "clr":
            smallest = float(table.min(where=table > 0, initial=max(table.max(), 1e-300)))
            if table.min() > 0:
                return (LogRatio(0.0, smallest),), words
            return (LogRatio(smallest, smallest),), (
                f"Centred log-ratio of each row, after adding {readable(smallest, 6)} "
                "(the smallest value) because of zeros."
            )
        case "detection-limit":
            return (ReplaceZeros(_detection_limits(table)),), words
        case "chi-square":
            return fit_chi_square(table), words
        case "equal-totals":
            totals = row_totals(table)
            total = min(float(np.median(totals[totals > 0])), _MOST_TOTAL) if totals.any() else 1.0
            return (RowShares(total),), f"Each row scaled to a total of {total:,.7g}."
        case "min-prevalence":
            least = float(value.removesuffix("%"))
            if value.endswith("%") or least < 1:
                least *= table.shape[0] / (100 if value.endswith("%") else 1)
            return _keeping(step, prevalences(table) >= least - 1e-9, "as rare")
        case "most-variable":
            kept = np.zeros(table.shape[1], bool)
            kept[np.argsort(-variances(table), kind="stable")[: int(float(value))]] = True
            return _keeping(step, kept, "as the least variable")
        case "standardise" | "range-scale":
            stats = ColumnStats.of(table)
            kept = np.flatnonzero(stats.varying)
            offset, divisor = stats.scaling("standard" if name == "standardise" else "range")
            return (Rescale(kept, offset[kept], divisor[kept]),), ""
        case "components":
            return _components(table, int(float(value)))
    return _FIXED[name], words


def _detection_limits(table: Array) -> Array:
    """Zero for a column in which nothing was detected."""
    detected = table > 0
    if not detected.any():
        return np.zeros(table.shape[1])
    least = table.min(axis=0, where=detected, initial=np.inf)
    # Without the cap, a protein that is abundant in some samples and absent from the rest would
    # seem abundant in all.
    return np.where(detected.any(axis=0), np.minimum(least, np.median(table[detected])), 0.0)


def _keeping(step: str, kept: Array, reason: str) -> tuple[tuple[Step, ...], str]:
    if not kept.any():
        raise LowdimError(
            f'The step "{caption(step)}" leaves no column.',
            remedy="Loosen it, or remove it.",
            parameter="steps",
        )
    if kept.all():
        return (), ""
    words = f"{np.count_nonzero(~kept):,} of {counted(len(kept), 'column')} left out {reason}."
    return (KeepColumns(np.flatnonzero(kept)),), words


def _components(table: Table, count: int) -> tuple[tuple[Step, ...], str]:
    if count >= table.shape[1] or not variances(table).any():
        return (), ""
    count = min(count, table.shape[0] - 1)
    middle = 0.0 if is_sparse(table) else table.mean(axis=0, dtype=float)
    centred, weights = table if is_sparse(table) else table - middle, np.ones(table.shape[0])
    # The last components are noise, and lie too close together to be worth telling apart.
    with serial_blas():
        found = principal_components(centred, weights, count, needed=0, tolerance=1e-3)
    share, real = found.variances.sum() / found.total_variance, found.variances > 0
    words = f"The first {counted(int(real.sum()), 'component')} kept: {share:.0%} of the variance."
    return (Project(found.mean + middle, found.axes[:, real]),), words
