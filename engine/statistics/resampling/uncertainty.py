"""How far each row moves on the map when the data is resampled."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array
from ...core.analysis import Analysis
from ...core.embedding import Embedding
from ...data.dataset import Dataset
from ...data.tabular import Columns, Tabular, axis_columns, label_columns
from ...geometry.alignment import aligned
from ...records import NOT_STORED, fields_of
from ...runtime.threads import in_parallel, serial_blas, spans
from ...wording import counted, percent
from .ellipses import LEVEL, bound
from .refitting import Refitter, repeated, seed_from
from .schemes import By, choose_scheme

STABILITY = "stability"  # the kind of analysis
_MOST_ROWS = 2_000
_FEW_ROWS = 500
_STARTS = 4
_STAGE = "Resampling"
_NEAREST = 5  # refitted rows, whose radii give that of any other row
_UNSTEADY = 0.75  # of the map's radius


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Tabular):
    coords: Array  # the map
    by: str
    scheme: str  # in words
    rows: Array  # those that were refitted: all that are on the map, or a sample
    offsets: Array  # refits x those rows x axes, in units of `size`; NaN for a row left out
    size: float  # the map's root-mean-square radius
    planned: int  # how many refits were asked for
    mapped: int
    data: Dataset | None = field(default=None, metadata=NOT_STORED)  # for the names of its rows

    @property
    def repeats(self) -> int:
        return len(self.offsets)

    @property
    def is_complete(self) -> bool:
        return self.repeats == self.planned

    @cached_property
    def own_radii(self) -> Array:
        """Those of `rows`, in units of `size`."""
        return bound(np.linalg.norm(self.offsets, axis=2)).astype(float)

    @cached_property
    def radii(self) -> Array:
        """For each row, the distance from its place that holds 95% of its refits.

        A row that was not refitted takes the median of the nearest that were.
        """
        radii = np.full(len(self.coords), np.nan)
        radii[self.rows] = self.own_radii
        known, placed = ~np.isnan(radii), ~np.isnan(self.coords[:, 0])
        others = np.flatnonzero(placed & ~known)
        if len(others) and known.any():
            from scipy.spatial import KDTree

            points = (self.coords - self.coords[self.rows[0]]) / self.size
            tree, measured = KDTree(points[known]), radii[known]
            count = min(_NEAREST, len(measured))

            def estimate(part: slice) -> Array:
                _, near = tree.query(points[others[part]], count)
                return np.median(measured[np.reshape(near, (-1, count))], axis=1)

            radii[others] = np.concatenate(in_parallel(estimate, spans(len(others), 2**14), _STAGE))
        return radii * self.size

    @property
    def summary(self) -> str:
        typical, largest = np.nanmedian(self.own_radii), np.nanmax(self.own_radii)
        refits = counted(self.repeats, "refit")
        if largest < 0.001:
            return f"In {refits}, no row's region reaches 0.1% of the map's radius."
        doubt = " One row's place says little." if typical > _UNSTEADY else ""
        return (
            f"In {self.share} of {refits}, a typical row moves by at most {_of_radius(typical)}, "
            f"and the least steady by {_of_radius(largest, 'it')}.{doubt}"
        )

    @property
    def share(self) -> str:
        """How many of its refits a region holds. A few are too few to leave one in twenty out."""
        return f"{LEVEL:.0%}" if self.repeats * (1 - LEVEL) >= 1 else "all"

    @property
    def notes(self) -> list[str]:
        if len(self.rows) == self.mapped:
            return [self.scheme]
        return [
            f"A fixed sample of {len(self.rows):,} of {self.mapped:,} rows was refitted; "
            "the others take their radii from the nearest of those.",
            self.scheme,
        ]

    def columns(self, names: list[str]) -> list[tuple[str, Any]]:
        """For a table with a line for each row."""
        refits = np.zeros(len(self.coords), int)
        refits[self.rows] = np.count_nonzero(~np.isnan(self.offsets[..., 0]), axis=0)
        axes = axis_columns(self.coords)
        return [("name", names), *axes, ("radius", self.radii), ("refits", refits)]

    def _table(self) -> tuple[Columns, Any]:
        assert self.data is not None
        _, *own = self.columns(self.data.names)
        return [*label_columns(self.data), *own], self.data.pandas_index

    def as_analysis(self, run: str) -> Analysis:
        results = {name: value for name, value in fields_of(self).items() if name != "coords"}
        return Analysis(STABILITY, {"by": self.by}, results, run)

    def __repr__(self) -> str:
        return f"<Stability by {self.by}: {self.summary}>"


def stability_among(analyses: Iterable[Analysis], result: Embedding | None) -> Stability | None:
    """The one that was kept for this map, unless it is damaged."""
    for one in analyses:
        if result and (one.kind, one.run) == (STABILITY, result.id):
            with suppress(KeyError, IndexError, AttributeError, TypeError):
                names = {part.name for part in fields(Stability)} - {"coords", "data"}
                found = Stability(result.coords, **{name: one.results[name] for name in names})
                if found.repeats and found.offsets.shape[1:] == result.coords[found.rows].shape:
                    return found
    return None


def _of_radius(share: float, radius: str = "the map's radius") -> str:
    return f"{percent(share)} of {radius}" if share < 0.95 else f"{share:.1f} times {radius}"


def refits(
    result: Embedding, by: By | None = None, repeats: int | None = None, seed: int = 0
) -> Iterator[Stability]:
    """What is known after each refit. Each is moved, turned and scaled onto the map."""
    refit = Refitter.of(result, result.fit.seen, _MOST_ROWS, _STARTS)
    data, reference = refit.data, result.coords[refit.rows]
    scheme = choose_scheme(by, data, result.fit.seen, refit.method.aim, reference.shape[1])
    reference = reference - reference.mean(axis=0)
    extent = float(np.abs(reference).max()) or 1.0
    size = extent * float(np.sqrt((reference / extent).var(axis=0).sum())) or 1.0
    reference = reference / size
    # A sample's map differs from the whole's for other reasons than those asked about.
    own = refit(data, seed).coords if refit.is_sampled else result.coords[refit.rows]
    reference = aligned(own, reference) if refit.is_sampled else reference
    # A refit has few starts. If they miss the map's own valley, its rows would seem to move.
    searches = list(filter(None, [refit, refit.carrying_on_from(own)]))

    def attempt(rng: np.random.Generator) -> Array:
        drawn, kept = scheme.drawn(data, rng)
        maps = [search(drawn, seed_from(rng), kept) for search in searches]
        coords = min(maps, key=lambda one: one.objective or 0).coords
        with serial_blas():
            return aligned(coords, reference) - reference

    if repeats is None:
        repeats = 100 if len(data) <= _FEW_ROWS or scheme.by == "rows" else 40
    offsets = np.empty((repeats, *reference.shape), np.float32)
    for turn, moved in enumerate(repeated(attempt, repeats, seed, _STAGE)):
        offsets[turn] = moved
        yield Stability(
            coords=result.coords,
            by=scheme.by,
            scheme=scheme.words,
            rows=refit.rows,
            offsets=offsets[: turn + 1],
            size=size,
            planned=repeats,
            mapped=refit.mapped,
            data=result.data,
        )
