"""Numbers such as 1e20 and 9.97e36, which programs write where they have no measurement."""

import numpy as np

from ..arrays import Array

HUGE = 1e15
_GAP = 1e6
_MOST_KINDS = 3


def least_fill_value(values: Array) -> float:
    """The size from which these values are fill values; infinite if none is.

    Measurements in small units are huge too, but they differ from each other, and have no ordinary
    values far below them.
    """
    sizes = np.abs(values[np.isfinite(values)])
    huge, ordinary = np.unique(sizes[sizes >= HUGE]), sizes[sizes < HUGE].max(initial=0)
    stands_apart = 0 < len(huge) <= _MOST_KINDS and 0 < ordinary < huge[0] / _GAP
    return float(huge[0]) if stands_apart else np.inf
