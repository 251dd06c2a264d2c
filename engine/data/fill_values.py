"""Numbers such as 1e20 and 9.97e36, which programs write where they have no measurement."""

import numpy as np

from ..arrays import Array

HUGE = 1e15
_GAP = 1e6
_MOST_KINDS = 3
# Beside zeros alone it takes more, as doses and counts of particles come in a few huge sizes too.
_HUGE_BESIDE_ZEROS = 1e19


def least_fill_value(values: Array) -> float:
    """The size from which these values are fill values; infinite if none is.

    Measurements in small units are huge too, but they differ from each other, and have no ordinary
    values far below them.
    """
    sizes = np.abs(values[np.isfinite(values)], dtype=float)
    huge, ordinary = np.unique(sizes[sizes >= HUGE]), sizes[sizes < HUGE].max(initial=0)
    few = 0 < len(huge) <= (_MOST_KINDS if ordinary else 1)
    return float(huge[0]) if few and huge[0] >= fill_limits(ordinary) else np.inf


def fill_limits(largest: Array | float) -> Array:
    """The size from which a value is no measurement, beside measurements of up to `largest`."""
    with np.errstate(over="ignore"):
        beside = np.maximum(HUGE, _GAP * np.asarray(largest, float))
    return np.where(largest, beside, _HUGE_BESIDE_ZEROS)
