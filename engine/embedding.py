"""What a run gives: frames on the way, and an embedding at the end."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Array, Table
from .data.dataset import Dataset
from .exhibits import Exhibit
from .geometry.space import Space
from .preparing.cache import within
from .preparing.prepare import Prepared
from .task import Placement
from .threads import in_parallel, serial_blas, spans


@dataclass(eq=False)
class Frame:
    """One iteration. Its coordinates and objective are worked out when first read."""

    iteration: int
    progress: float  # about how much of the run is done
    _coords: Callable[[], Array] = field(repr=False)
    _objective: Callable[[], float] | None = field(repr=False)
    _exhibits: Callable[[], Sequence[Exhibit]] = field(repr=False)

    @cached_property
    def coords(self) -> Array:
        """One row for each input row, oriented as the result will be; NaN if not yet placed."""
        return self._coords()

    @cached_property
    def objective(self) -> float | None:
        return float(self._objective()) if self._objective else None

    @cached_property
    def exhibits(self) -> Sequence[Exhibit]:
        return self._exhibits()


@dataclass(frozen=True, eq=False)
class Fit:
    """What it takes to put further rows on a map."""

    prepared: Prepared
    rows: Array  # the rows of the prepared space that the method saw
    place: Placement
    unit: float  # from the method's coordinates to the result's

    @cached_property
    def space(self) -> Space:
        whole = self.prepared.space
        return whole if len(self.rows) == len(whole) else whole.take(self.rows)

    def placed(self, coords: Array, describe: Callable[[slice], Table], count: int) -> Array:
        """Place `count` rows against the fitted ones, which are at `coords`."""
        space = self.space
        # Small enough for a batch's distances to stay in the cache.
        batches = spans(count, int(np.clip(2**19 // len(space), 64, 1_024)))
        with serial_blas():
            parts = in_parallel(
                lambda batch: self.place(space, coords, describe(batch)), batches, "Placing rows"
            )
        return np.vstack([np.empty((0, coords.shape[1])), *parts])


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """A finished map."""

    method: str
    coords: Array  # one row for each input row; NaN for a row that is not placed
    objective: float | None  # the method's own final error
    params: dict[str, Any]  # every parameter as used, with automatic choices filled in
    notes: list[str]
    details: Mapping[str, Any]  # what else the method found, such as eigenvalues
    exhibits: Sequence[Exhibit]
    request: dict[str, Any]  # the parameters as given, which remake this map
    seconds: float
    fit: Fit

    def transform(self, new_rows: Any) -> Array:
        """Place new rows on this map, which stays as it is."""
        prepared, unit = self.fit.prepared, self.fit.unit
        new = prepared.describe(new_rows)
        out = np.full((len(new.placed), self.coords.shape[1]), np.nan)
        if not new.placed.any():
            return out
        twins = prepared.find_twins(new.points)
        coords = self.coords[prepared.sources[twins]]
        fresh = np.flatnonzero((twins < 0) | np.isnan(coords[:, 0]))
        fitted = self.coords[prepared.sources[self.fit.rows]] / unit
        coords[fresh] = unit * self.fit.placed(fitted, lambda s: new.points[fresh[s]], len(fresh))
        out[new.placed] = coords
        return out

    def value_near(self, name: str) -> Any:
        """A parameter's value, or for one that was not used, a value that would be sensible."""
        used = self.params.get(name)
        return self.details.get("hints", {}).get(name) if used is None else used

    def extended(self, data: Dataset, more: Dataset) -> "Embedding":
        """This map for `data`, which is its own rows followed by `more`, with those placed."""
        prepared = within(self.fit.prepared, data, np.arange(len(self.coords)))
        coords = np.vstack([self.coords, self.transform(more)])
        request = self.request | {"rows": prepared.rows}
        return replace(
            self, coords=coords, request=request, fit=replace(self.fit, prepared=prepared)
        )

    def __repr__(self) -> str:
        return f"<Embedding {self.method}: {self.coords.shape[0]} x {self.coords.shape[1]}>"
