"""One column's counts as the field shows them: corrected for the depth of each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import LowdimError
from .plan import plan_for
from .step_list import EQUALISING_STEPS
from .steps import applied
from .transforms import fit_step


@dataclass(frozen=True)
class DepthCorrection:
    unit: str = ""  # empty if the values are best shown as they are
    steps: tuple[str, ...] = ()
    factor: float = 1.0

    @classmethod
    def of(cls, data: Dataset, preparation: Mapping[str, Any]) -> "DepthCorrection":
        try:
            plan = plan_for(data, preparation)
        except LowdimError:
            return cls()
        if not EQUALISING_STEPS & set(plan.steps):
            return cls()
        if plan.treat_as == "expression" and "log" in plan.steps:
            return cls("log-normalised", ("equal-totals", "log"))
        if plan.treat_as == "expression":
            return cls("normalised", ("equal-totals",))
        return cls("% of reads", ("total",), 100) if plan.treat_as == "reads" else cls()

    def __call__(self, counts: Array, totals: Array) -> Array:
        """It serves for a column that the preparation leaves out too, as most genes are."""
        known = np.nan_to_num(counts)
        table = np.column_stack([known, totals - known]).astype(float)
        for step in self.steps:
            table = applied(fit_step(step, table)[0], table)
        return np.where(np.isnan(counts), np.nan, self.factor * table[:, 0])
