"""What a run gives: frames on the way, and an embedding at the end."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Table
from ..data.dataset import Dataset
from ..data.row_map import RowMap
from ..data.rows import continued, further_rows
from ..data.tabular import Columns, Tabular, axis_columns, label_columns
from ..errors import LowdimError
from ..geometry.space import Space
from ..preparing.findings import Finding
from ..preparing.plan import SINGLE_STEPS
from ..preparing.prepare import Prepared
from ..records import Unknown
from ..runtime.progress_bar import progress_bar
from ..runtime.threads import in_parallel, serial_blas, spans
from .exhibits import Exhibit
from .notebook import picture_of
from .registry import method_of
from .request import PREPARING
from .source import new_rows_for
from .task import Placement


@dataclass(eq=False)
class Frame:
    """One iteration. Its coordinates and objective are worked out when first read.

    >>> first = next(iterate(sample("iris")))
    >>> first.iteration, first.coords.shape
    (0, (150, 2))
    """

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
    """What it takes to judge a map, and to put further rows on it."""

    prepared: Prepared  # the distances that were asked for, which judge the map everywhere
    seen: Prepared  # what the method saw: the same, unless it works on columns and ignores those
    landmarks: RowMap  # from the rows of its space to those that were fitted
    place: Placement | Unknown
    unit: float  # from the method's coordinates to the result's

    @cached_property
    def rows(self) -> RowMap:
        """From the data's rows to those that were fitted."""
        return self.seen.rows.then(self.landmarks)

    @cached_property
    def space(self) -> Space:
        whole = self.seen.space
        return whole if self.landmarks.is_whole else whole.take(self.landmarks.sources)

    def placed(self, coords: Array, describe: Callable[[slice], Table], count: int) -> Array:
        """Place `count` rows against the fitted ones, which are at `coords`."""
        space, place = self.space, self.place
        if isinstance(place, Unknown):
            raise LowdimError(
                "This map places new rows in a way that only a newer Lowdim knows.",
                remedy="Update Lowdim to add rows to it.",
            )
        # Small enough for a batch's distances to stay in the cache.
        width = len(space) if getattr(place, "needs_distances", True) else 1
        batches = spans(count, int(np.clip(2**19 // width, 64, 1_024)))
        with serial_blas():
            parts = in_parallel(
                lambda batch: place(space, coords, describe(batch)), batches, "Placing rows"
            )
        return np.vstack([np.empty((0, coords.shape[1])), *parts])


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Tabular):
    """A finished map. It draws itself in a notebook, and as a frame has each row's name and labels.

    >>> result = embed(sample("iris"), "pca")
    >>> result
    <Embedding: PCA, 150 x 2>
    >>> result.to_polars().columns
    ['name', 'species', 'dim1', 'dim2']
    """

    method: str
    coords: Array  # one row for each input row; NaN for a row that is not placed
    objective: float | None  # the method's own final error
    params: dict[str, Any]  # every parameter as used, with automatic choices filled in
    notes: list[str]
    details: Mapping[str, Any]  # what else the method found, such as eigenvalues
    exhibits: Sequence[Exhibit | Unknown]
    request: dict[str, Any]  # the parameters that remake this map from `data`
    seconds: float
    fit: Fit
    written_out: tuple[str, ...] = ()  # those in `request` that were defaults until it was saved
    name: str = ""  # what the window calls it
    curve: Array | None = None  # each iteration with its objective, if the run was watched
    findings: Sequence[Finding] = ()  # what may spoil the map; its notes begin with them
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def data(self) -> Dataset:
        """The data as it was when this map was made."""
        return self.fit.seen.data

    @property
    def asked(self) -> dict[str, Any]:
        """The parameters that were given."""
        return {name: value for name, value in self.request.items() if name not in self.written_out}

    def varied(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """What was asked, with changes. Its preparation holds, and other choices are made anew."""
        held = {name: value for name, value in self.request.items() if name in PREPARING}
        params = held | self.asked
        if changes.keys() & {"treat_as", "steps"}:
            params = {k: v for k, v in params.items() if k not in ("steps", *SINGLE_STEPS)}
        elif changes.keys() & {"metric", "transform", "categories"}:
            # A scaling that was chosen for one metric or transform may not suit another.
            was_chosen = {"scale", "steps"}.isdisjoint(self.asked) and "scale" in held
            if was_chosen and held.get("treat_as", "measurements") == "measurements":
                params["scale"] = "auto"
        return params | dict(changes)

    @progress_bar()
    def transform(self, new_rows: Any) -> Array:
        """Place new rows on this map, which stays as it is."""
        seen, unit = self.fit.seen, self.fit.unit
        new = seen.describe(new_rows_for(new_rows, seen.basis))
        out = np.full((len(new.placed), self.coords.shape[1]), np.nan)
        if not new.placed.any():
            return out
        equals = seen.find_duplicates(new.points)
        coords = self.coords[seen.rows.sources[equals]]
        fresh = np.flatnonzero((equals < 0) | np.isnan(coords[:, 0]))
        fitted = self.coords[self.fit.rows.sources] / unit
        coords[fresh] = unit * self.fit.placed(fitted, lambda s: new.points[fresh[s]], len(fresh))
        out[new.placed] = coords
        return out

    def value_near(self, name: str) -> Any:
        """A parameter's value, or for one that was not used, a value that would be sensible."""
        used = self.params.get(name)
        return self.details.get("hints", {}).get(name) if used is None else used

    def extended(self, longer: Dataset) -> "Embedding":
        """This map for `longer`, which is its own rows followed by more, with those placed."""
        own, fit, notes = np.arange(len(self.coords)), self.fit, self.notes
        try:
            added = self.transform(further_rows(self.data, longer, fit.seen.categories))
        except LowdimError as refusal:
            added = np.full((len(longer) - len(own), self.coords.shape[1]), np.nan)
            notes = [*notes, f"The added rows are not on this map. {refusal}"]
        data = longer if self.data.begins(longer) else continued(self.data, longer)
        seen = fit.seen.within(data, own)
        prepared = seen if fit.prepared is fit.seen else fit.prepared.within(data, own)
        return replace(
            self,
            coords=np.vstack([self.coords, added]),
            notes=notes,
            request=self.request | {"rows": seen.subset},
            fit=replace(fit, prepared=prepared, seen=seen),
        )

    def __repr__(self) -> str:
        method, (rows, dims) = method_of(self.method), self.coords.shape
        parts = [self.name or method.title, f"{rows:,} x {dims}"]
        if self.objective is not None and method.objective:
            parts.append(f"{method.objective} {self.objective:.3g}")
        return f"<Embedding: {', '.join(parts)}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        return picture_of(self, needs_values=method_of(self.method).on_counts)

    def _table(self) -> tuple[Columns, Any]:
        return [*label_columns(self.data), *axis_columns(self.coords)], self.data.pandas_index
