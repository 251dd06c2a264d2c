"""Running a method: `embed` for the map, `iterate` for its frames."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .arrays import Array
from .data.coerce import as_dataset
from .embedding import Embedding, Fit, Frame
from .errors import LowdimError
from .exhibits import Exhibit, in_users_terms
from .geometry.align import with_dims
from .geometry.landmarks import choose_landmarks
from .memory import require_memory
from .preparing.cache import PreparedCache
from .preparing.prepare import Prepared
from .progress import report
from .registry import DEFAULT_METHOD
from .request import Request, make_request
from .task import Layout, Task
from .threads import serial_blas, spans
from .wording import counted

# Rows that are not landmarks arrive in about this many frames.
_ARRIVALS = 12


def embed(data: Any, method: str = DEFAULT_METHOD, **params: Any) -> Embedding:
    """Map a Dataset or an array-like. `lowdim-cli methods` lists the methods and parameters."""
    run = _start(data, method, params)
    result = run.finish()
    # A kept result must not keep every distance alive.
    run.prepared.space.cache.clear()
    return result


def iterate(data: Any, method: str = DEFAULT_METHOD, **params: Any) -> Iterator[Frame]:
    """The frames of a run, computed as they are asked for. The last is what `embed` returns."""
    return iter(_start(data, method, params))


def _start(data: Any, method: str, params: dict[str, Any]) -> "Run":
    request = make_request(method, params)
    return start_run(PreparedCache(as_dataset(data, request.precomputed)), request)


def start_run(cache: PreparedCache, request: Request) -> "Run":
    def require_suitable(has_gaps: bool) -> None:
        if objection := request.method.objection(cache.data, has_gaps):
            raise LowdimError(objection, remedy="Choose another method, such as Sammon mapping.")

    require_suitable(has_gaps=False)
    prepared = cache.get(request.preparation, request.rows)
    require_suitable(prepared.space.has_gaps)
    return Run(prepared, request)


class Run:
    """Iterate over it for frames. `result` makes an embedding of the latest one."""

    def __init__(self, prepared: Prepared, request: Request) -> None:
        self.prepared, self.request = prepared, request
        self._method = request.method
        self._unit = prepared.space.unit if self._method.keeps_units else 1.0
        self._seconds = 0.0
        self._latest: tuple[Frame, Layout] | None = None
        self._notes = list(prepared.notes)
        if request.preparation["metric"] != request.values["metric"]:
            self._notes.append(
                f"{self._method.title} works on the columns, so the chosen distance is not used."
            )

    def __iter__(self) -> Iterator[Frame]:
        frames = self._frames()
        while True:
            began = time.perf_counter()
            with serial_blas():
                latest = next(frames, None)
            self._seconds += time.perf_counter() - began
            if latest is None:
                return
            self._latest = latest
            yield latest[0]
            if latest[0].iteration == self.request.stop_at:
                return

    def finish(self) -> Embedding:
        with serial_blas():
            for frame in self:
                report(self._method.title, frame.progress)
            return self.result()

    @property
    def started(self) -> bool:
        return self._latest is not None

    def result(self) -> Embedding:
        assert self._latest, "the run has no frame yet"
        frame, layout = self._latest
        request, whole = self.request, len(self._rows) == len(self.prepared.space)
        params = request.values | self.prepared.settings | self._task.chosen
        params["landmarks"] = 0 if whole else len(self._rows)
        return Embedding(
            method=self._method.name,
            coords=frame.coords,
            objective=frame.objective,
            params=params,
            notes=self._notes
            + self._landmark_notes(frame)
            + self._task.notes
            + self._task.space.remarks[:1],
            details={**layout.details, **({"hints": hints} if (hints := self._task.hints) else {})},
            exhibits=frame.exhibits,
            request=request.given,
            seconds=self._seconds,
            fit=Fit(self.prepared, self._rows, layout.place, self._unit),
        )

    def _landmark_notes(self, frame: Frame) -> list[str]:
        if not (rest := len(self.prepared.space) - len(self._rows)):
            return []
        waiting = int(np.isnan(frame.coords[self.prepared.sources, 0]).sum())
        fate = (
            f"stopped with {waiting:,} rows not yet placed"
            if waiting
            else f"the other {rest:,} were placed against them"
        )
        return [f"Fitted on {len(self._rows):,} landmark rows; {fate}."]

    def _frames(self) -> Iterator[tuple[Frame, Layout]]:
        report(f"Starting {self._method.title}")
        self._rows = self._rows_to_fit()
        self._task = self._make_task()
        own = {name: self.request.values[name] for name in self._method.parameters}
        made = self._method.recipe(self._task, **own)
        rest = np.delete(np.arange(len(self.prepared.space)), self._rows)
        share = 0.5 if len(rest) else 1.0
        iteration, layout = 0, None
        for iteration, layout in enumerate([made] if isinstance(made, Layout) else made):
            coords = partial(self._of_all_rows, layout)
            yield self._frame(iteration, share * layout.progress, coords, layout), layout
        if layout and len(rest):
            yield from self._arrivals(rest, iteration + 1, layout)

    def _arrivals(self, rest: Array, first: int, layout: Layout) -> Iterator[tuple[Frame, Layout]]:
        space, coords = self.prepared.space, self._of_all_rows(layout)
        fit, fitted = Fit(self.prepared, self._rows, layout.place, self._unit), coords[self._rows]
        if layout.measure:
            layout = replace(layout, measure=partial(float, layout.measure()))
        for turn, span in enumerate(spans(len(rest), max(8_192, -(-len(rest) // _ARRIVALS)))):
            rows, coords = rest[span], coords.copy()
            coords[rows] = fit.placed(
                fitted, lambda s, rows=rows: space.describe(rows[s]), len(rows)
            )
            done = (1 + span.stop / len(rest)) / 2
            yield self._frame(first + turn, done, coords.view, layout), layout

    def _frame(self, iteration: int, progress: float, coords: Any, layout: Layout) -> Frame:
        def exhibits() -> list[Exhibit]:
            rows = self.prepared.sources[self._rows]
            return [in_users_terms(exhibit, rows, self._unit) for exhibit in layout.exhibits]

        def spread() -> Array:
            return self.prepared.spread(coords() * self._unit)

        return Frame(iteration, progress, spread, layout.measure, exhibits)

    def _of_all_rows(self, layout: Layout) -> Array:
        with serial_blas():
            fitted = layout.orient(layout.coords) if layout.orient else layout.coords
        if len(fitted) == len(self.prepared.space):
            return fitted.astype(float, copy=False)
        coords = np.full((len(self.prepared.space), self._task.dims), np.nan)
        coords[self._rows] = fitted
        return coords

    def _rows_to_fit(self) -> Array:
        method, space, values = self._method, self.prepared.space, self.request.values
        count = values["landmarks"]
        if count is None:
            small = method.exact_rows is None or len(space) <= method.exact_rows
            count = 0 if small or space.has_gaps else method.landmarks
        count = min(count or len(space), len(space))
        require_memory(
            method.bytes_per_pair * count**2 / 2,
            f"{method.title} on {count:,} rows at once",
            remedy="Use fewer landmarks, or leave them on automatic.",
            parameter="landmarks",
        )
        if count == len(space):
            return np.arange(count)
        if count < (least := values["dims"] + 2) or space.has_gaps:
            raise LowdimError(
                f"{counted(count, 'landmark')} cannot hold this map.",
                remedy=f"Use 0 for none, or at least {least} on data with no missing pairs.",
                parameter="landmarks",
            )
        rng = np.random.default_rng(values["seed"])
        key = ("landmarks", count, values["seed"])
        rows = space.remember(key, lambda: choose_landmarks(space, count, rng))
        pinned = self.request.pinned
        return rows if pinned is None else np.union1d(rows, self.prepared.targets[pinned])

    def _make_task(self) -> Task:
        prepared, request, space = self.prepared, self.request, self.prepared.space
        sources, dims = prepared.sources[self._rows], request.values["dims"]
        if len(self._rows) < len(space):
            space = space.remember(self._rows.tobytes(), partial(space.take, self._rows))
        start_map = pinned = None
        if request.start_map is not None:
            if len(request.start_map) != len(prepared.data):
                raise LowdimError(
                    f"The starting map has {counted(len(request.start_map), 'row')}, "
                    f"but the data has {len(prepared.data):,}.",
                    remedy="Start from a map of the same rows.",
                    parameter="start",
                )
            start_map = with_dims(request.start_map[sources], dims) / self._unit
        if request.pinned is not None:
            pinned = np.isin(self._rows, prepared.targets[request.pinned])
        labels = prepared.data.labels if self._method.needs_labels else {}
        labels = {name: np.asarray(values)[sources] for name, values in labels.items()}
        fitted = np.full(len(prepared.space) + 1, -1)  # the last entry is for rows not placed
        fitted[self._rows] = np.arange(len(self._rows))
        seed, targets = request.values["seed"], fitted[prepared.targets]
        task = Task(space, dims, seed, prepared.columns, labels, start_map, pinned, targets=targets)
        recipe = prepared.recipe
        return replace(task, abundances=partial(recipe.abundances, sources)) if recipe else task
