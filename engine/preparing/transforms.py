"""Transforms of a table's values. All but the centred log-ratio keep a sparse table sparse."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ..arrays import Array, Table, dense, is_sparse
from .blanks import stored

Transform = Literal[
    "none", "log", "sqrt", "total", "wisconsin", "sqrt-wisconsin", "hellinger", "clr"
]
ECOLOGICAL_TRANSFORMS = ("total", "wisconsin", "sqrt-wisconsin", "hellinger", "clr")
Step = Callable[[Table], Table]


def fit_transform(name: Transform, table: Table) -> tuple[Step, str]:
    """The transform as a function that also serves later rows, and its description."""
    match name:
        case "none":
            return (lambda rows: rows), ""
        case "log":
            return (lambda rows: _each(np.log1p, rows)), "Each value x replaced by log(1 + x)."
        case "sqrt":
            return (lambda rows: _each(np.sqrt, rows)), "Each value replaced by its square root."
        case "total":
            return _shares, "Each row divided by its total."
        case "hellinger":
            words = "Hellinger transform: the square root of each value's share of its row."
            return (lambda rows: _each(np.sqrt, _shares(rows))), words
        case "wisconsin" | "sqrt-wisconsin":
            first, words = fit_transform("none" if name == "wisconsin" else "sqrt", table)
            maxima = dense(first(table).max(axis=0))
            words += " Wisconsin: each column divided by its maximum, then each row by its total."
            return (lambda rows: _shares(divided(first(rows), maxima, axis=0))), words.strip()
        case "clr":
            return _fit_log_ratio(table)


def divided(table: Table, divisors: Array, axis: int) -> Table:
    """Divide each column (axis 0) or row (axis 1). Those with a divisor of zero stay."""
    divisors = np.where(divisors == 0, 1, divisors)
    if not is_sparse(table):
        return table / np.expand_dims(divisors, axis)
    table = table.copy()
    table.data /= np.repeat(divisors, np.diff(table.indptr)) if axis else divisors[table.indices]
    return table


def _each(function: np.ufunc, table: Table) -> Table:
    table = table.astype(np.float64)
    function(stored(table), out=stored(table))
    return table


def _shares(table: Table) -> Table:
    return divided(table, table.sum(axis=1, dtype=np.float64), axis=1)


def _fit_log_ratio(table: Array) -> tuple[Step, str]:
    smallest = float(table.min(where=table > 0, initial=max(table.max(), 1e-300)))
    added = smallest if table.min() == 0 else 0.0

    def log_ratio(rows: Array) -> Array:
        logs = np.log(np.where(rows + added > 0, rows + added, smallest), dtype=np.float64)
        return logs - logs.mean(axis=1, keepdims=True)

    extra = f", after adding {added:g} (the smallest value) because of zeros" if added else ""
    return log_ratio, f"Centred log-ratio of each row{extra}."
