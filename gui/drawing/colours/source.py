"""The values that colours, shapes and sizes are made from, and the rows that are on show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ....engine.arrays import Array
from ....engine.data.dataset import Dataset
from .grouping import MOST_GROUPS, Grouping, grouped, grouping_of
from .looks import Looks, look_of, variable_of
from .variables import BY_ERROR, Variable, remembered, title_of, values_of

if TYPE_CHECKING:
    from ....engine.preparing.levels import DepthCorrection


@dataclass(frozen=True, eq=False)
class Source:
    data: Dataset
    looks: Looks = field(default_factory=dict)
    errors: Array | None = None
    placed: Array | None = None  # a mask of the rows that are on the map
    preparation: Mapping[str, Any] = field(default_factory=dict)

    def has(self, variable: Variable | None) -> bool:
        return variable is not None and values_of(self.data, variable, self.errors) is not None

    def is_quantity(self, variable: Variable) -> bool:
        return not isinstance(values_of(self.data, variable, self.errors)[0], str)

    def is_amount(self, variable: Variable) -> bool:
        kind = self.preparation.get("treat_as", self.data.treat_as)
        return variable[0] == "column" and kind in ("abundances", "reads", "expression")

    def unit(self, variable: Variable) -> str:
        """What a column's counts are corrected to, if they can be."""
        return self._correction.unit if variable[0] == "column" else ""

    def title(self, variable: Variable) -> str:
        """Of its `quantity`."""
        title = title_of(self.data, variable)
        return f"{title} ({self.unit(variable)})" if self._is_corrected(variable) else title

    def quantity(self, variable: Variable) -> Array:
        values = values_of(self.data, variable, self.errors)
        if self._is_corrected(variable):
            totals = values_of(self.data, ("summary", "row total"))
            return self._correction(values, totals)
        if isinstance(values, np.ndarray):
            return values
        return remembered(self.data, ("array", variable), lambda: np.array(values, float))

    def grouping(self, variable: Variable, most: int = MOST_GROUPS) -> Grouping:
        """With the groups in the data's order, and under its names."""
        if variable == BY_ERROR:
            return grouped(self.errors, most=most)
        found = grouping_of(self.data, variable, {}, most)
        assert found
        return found

    @cached_property
    def filters(self) -> dict[Variable, Array]:
        """For each variable that hides rows, a mask of those that it lets through."""
        found = {}
        for key, look in self.looks.items():
            if not (look.hides_rows and self.has(variable := variable_of(key))):
                continue
            kept = np.ones(len(self.data), bool)
            if hidden := set(look.hidden):
                groups = self.grouping(variable)
                kept = np.array([key not in hidden for key in groups.keys])[groups.codes]
            if look.has_limits and self.is_quantity(variable):
                values = self.quantity(variable)
                low = -np.inf if look.low is None else look.low
                high = np.inf if look.high is None else look.high
                with np.errstate(over="ignore"):  # A limit may be beyond a 32-bit column's range.
                    kept &= (values >= low) & (values <= high)
            if not kept.all():
                found[variable] = kept
        return found

    @cached_property
    def shown(self) -> Array | None:
        return np.logical_and.reduce(list(self.filters.values())) if self.filters else None

    @cached_property
    def drawn(self) -> Array | slice:
        """The rows that are both on the map and on show."""
        masks = [mask for mask in (self.placed, self.shown) if mask is not None]
        return np.logical_and.reduce(masks) if masks else slice(None)

    def _is_corrected(self, variable: Variable) -> bool:
        return not look_of(self.looks, variable).as_read and bool(self.unit(variable))

    @cached_property
    def _correction(self) -> "DepthCorrection":
        # Only now, as the welcome page colours its pictures before Numba is loaded.
        from ....engine.preparing.levels import DepthCorrection

        data, given = self.data, self.preparation
        return remembered(data, ("depth", repr(given)), lambda: DepthCorrection.of(data, given))
