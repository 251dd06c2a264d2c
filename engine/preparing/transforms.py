"""The named transforms of a table's values, as steps."""

from typing import Literal

from ..arrays import Table, dense
from .steps import DivideColumns, Log, LogRatio, RowShares, SquareRoot, Step, applied

Transform = Literal[
    "none", "log", "sqrt", "total", "wisconsin", "sqrt-wisconsin", "hellinger", "clr"
]
ECOLOGICAL_TRANSFORMS = ("total", "wisconsin", "sqrt-wisconsin", "hellinger", "clr")


def fit_transform(name: Transform, table: Table) -> tuple[tuple[Step, ...], str]:
    """The transform's steps, and its description."""
    match name:
        case "none":
            return (), ""
        case "log":
            return (Log(),), "Each value x replaced by log(1 + x)."
        case "sqrt":
            return (SquareRoot(),), "Each value replaced by its square root."
        case "total":
            return (RowShares(),), "Each row divided by its total."
        case "hellinger":
            words = "Hellinger transform: the square root of each value's share of its row."
            return (RowShares(), SquareRoot()), words
        case "wisconsin" | "sqrt-wisconsin":
            first, words = fit_transform("none" if name == "wisconsin" else "sqrt", table)
            maxima = dense(applied(first, table).max(axis=0))
            words += " Wisconsin: each column divided by its maximum, then each row by its total."
            return (*first, DivideColumns(maxima), RowShares()), words.strip()
        case "clr":
            smallest = float(table.min(where=table > 0, initial=max(table.max(), 1e-300)))
            if table.min() > 0:
                return (LogRatio(0.0, smallest),), "Centred log-ratio of each row."
            return (LogRatio(smallest, smallest),), (
                f"Centred log-ratio of each row, after adding {smallest:g} (the smallest value) "
                "because of zeros."
            )
