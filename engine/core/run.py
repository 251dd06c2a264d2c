"""Running a method: `embed` for the map, `iterate` for its frames."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.row_map import RowMap
from ..errors import LowdimError
from ..geometry.landmarks import choose_landmarks
from ..linalg.axes import with_dims
from ..preparing.cache import PreparedCache
from ..preparing.drivers import find_driver
from ..preparing.plan import Plan, plan_for
from ..preparing.prepare import Prepared
from ..runtime.memory import available_bytes, require_memory
from ..runtime.progress import report
from ..runtime.progress_bar import progress_bar
from ..runtime.threads import serial_blas, spans
from ..wording import counted
from .embedding import Embedding, Fit, Frame
from .exhibits import Exhibit, in_users_terms
from .registry import DEFAULT_METHOD, Method
from .request import PREPARING, Request, make_request
from .source import dataset_for
from .task import Layout, Task

# Rows that are not landmarks arrive in about this many frames.
_ARRIVALS = 12
Watch = Callable[[Frame], None]


@progress_bar()
def embed(data: Any, method: str = DEFAULT_METHOD, **params: Any) -> Embedding:
    """Map a Dataset, a pandas or polars frame, an AnnData object, an array or a sparse matrix.

    Every method takes `dims`, `seed`, and `treat_as`, `metric`, `scale`, `transform` or `steps` to
    prepare the data. `lowdim-cli methods` lists the methods and their own parameters.

    >>> embed(sample("swiss-roll", 500), "isomap", k=9).coords.shape
    (500, 2)
    """
    return embed_watched(data, method, params, None)


def embed_watched(data: Any, method: str, params: dict[str, Any], watch: Watch | None) -> Embedding:
    """As `embed`, handing each frame to `watch`."""
    return _finished(_start(data, make_request(method, params)), watch)


def remake(result: Embedding, changes: dict[str, Any], watch: Watch | None = None) -> Embedding:
    """Make a map again. Unless `changes` touch its preparation, that is used as it was fitted."""
    request = make_request(result.method, result.varied(changes) if changes else result.request)
    if changes.keys() & {*PREPARING, "preset", "rows"}:
        return _finished(_start(result.data, request), watch)
    fit = result.fit
    return _finished(Run(fit.seen, request, fit.prepared, fit.seen.notes), watch)


def _finished(run: "Run", watch: Watch | None) -> Embedding:
    result = run.finish(watch)
    # A kept result must not keep every distance alive.
    result.fit.seen.space.cache.clear()
    return result


def iterate(data: Any, method: str = DEFAULT_METHOD, **params: Any) -> Iterator[Frame]:
    """The frames of a run, computed as they are asked for. The last is what `embed` returns.

    >>> errors = [frame.objective for frame in iterate(sample("iris"), "sammon")]
    >>> errors[-1] < errors[0]
    True
    """
    return iter(_start(data, make_request(method, params)))


def _start(data: Any, request: Request) -> "Run":
    dataset = dataset_for(data, request.preparation, request.method.needs_columns)
    # A caller who passed a frame or an array never sees its Dataset, and so would miss its notes.
    notes = [] if isinstance(data, Dataset) else dataset.notes
    return start_run(PreparedCache(dataset), request, notes)


def usable_plan(method: Method, asked: Plan, data: Dataset) -> Plan:
    """The steps that a method takes, which may not be all that were asked for."""
    if method.on_counts:
        return asked.on_counts(data)
    return asked if method.uses_metric else asked.on_columns()


def start_run(cache: PreparedCache, request: Request, notes: Sequence[str] = ()) -> "Run":
    def require_suitable(has_gaps: bool) -> None:
        if objection := request.method.objection(cache.data, has_gaps):
            raise LowdimError(objection, remedy="Choose another method, such as Sammon mapping.")

    require_suitable(has_gaps=False)
    if request.mask_length not in (None, len(cache.data)):
        raise LowdimError(
            f"The mask has {request.mask_length:,} values for {len(cache.data):,} rows.",
            remedy="Give one for each row, or give the rows' numbers.",
        )
    asked = plan_for(cache.data, request.preparation)
    usable = usable_plan(request.method, asked, cache.data)
    is_other_distance = usable != asked
    if request.method.finds_components:
        usable = usable.without_components(request.values["dims"])
    seen = judge = cache.get(usable, request.rows)
    require_suitable(seen.space.has_gaps)
    notes = [*notes, *seen.notes]
    if usable != asked:
        try:
            judge, use = cache.get(asked, request.rows), "only judges its map."
        except LowdimError as refusal:
            if refusal.parameter == "categories":
                raise
            use = f"is not used. It cannot judge the map either: {refusal}"
        if is_other_distance:
            title = request.method.title
            notes.append(f"{title} works on the columns, so the chosen distance {use}")
    return Run(seen, request, judge, notes)


class Run:
    """Iterate over it for frames. `result` makes an embedding of the latest one."""

    def __init__(
        self, prepared: Prepared, request: Request, judge: Prepared, notes: list[str]
    ) -> None:
        self.prepared, self.request, self._judge = prepared, request, judge
        self._method = request.method
        self._unit = prepared.space.unit if self._method.keeps_units else 1.0
        self._seconds = 0.0
        self._latest: tuple[Frame, Layout] | None = None
        self._notes = notes
        self._is_watched = True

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

    def finish(self, watch: Watch | None = None) -> Embedding:
        self._is_watched = watch is not None or self.request.stop_at is not None
        with serial_blas():
            for frame in self:
                report(self._method.title, frame.progress)
                if watch:
                    watch(frame)
            result = self.result()
        # Its last frame refers back to it, which would keep its arrays until a full collection.
        self._latest = None
        return result

    def result(self) -> Embedding:
        assert self._latest, "the run has no frame yet"
        frame, layout = self._latest
        request = self.request
        params = request.values | self.prepared.settings | self._task.chosen
        if "transpose" in request.preparation:
            params["transpose"] = request.preparation["transpose"]
        with serial_blas():
            # The cures are steps, which a method that takes the raw counts would ignore.
            driver = None if self._method.on_counts else find_driver(self.prepared, frame.coords)
        findings = (*filter(None, [driver]), *self.prepared.findings)
        params["landmarks"] = 0 if self._landmarks.is_whole else len(self._landmarks)
        return Embedding(
            method=self._method.name,
            coords=frame.coords,
            objective=frame.objective,
            params=params,
            notes=[finding.note for finding in findings]
            + self._notes
            + self._landmark_notes(frame)
            + self._task.notes
            + self._task.space.remarks[:1],
            details={**layout.details, **({"hints": hints} if (hints := self._task.hints) else {})},
            exhibits=frame.exhibits,
            request=request.given,
            seconds=self._seconds,
            fit=self._fit(layout),
            findings=findings,
        )

    def _fit(self, layout: Layout) -> Fit:
        return Fit(self._judge, self.prepared, self._landmarks, layout.place, self._unit)

    def _landmark_notes(self, frame: Frame) -> list[str]:
        if not (rest := len(self.prepared.space) - len(self._landmarks)):
            return []
        waiting = int(np.isnan(frame.coords[self.prepared.rows.sources, 0]).sum())
        fate = (
            f"stopped with {waiting:,} rows not yet placed"
            if waiting
            else f"the other {rest:,} were placed against them"
        )
        return [f"Fitted on {len(self._landmarks):,} landmark rows; {fate}."]

    def _frames(self) -> Iterator[tuple[Frame, Layout]]:
        report(f"Starting {self._method.title}")
        self._landmarks = RowMap.keeping(self._rows_to_fit(), len(self.prepared.space))
        self._fitted = self.prepared.rows.then(self._landmarks)
        self._task = self._make_task()
        own = {name: self.request.values[name] for name in self._method.parameters}
        made = self._method.recipe(self._task, **own)
        rest = np.flatnonzero(self._landmarks.targets < 0)
        share = 0.5 if len(rest) else 1.0
        iteration, layout = 0, None
        for iteration, layout in enumerate([made] if isinstance(made, Layout) else made):
            coords = partial(self._of_all_rows, layout)
            yield self._frame(iteration, share * layout.progress, coords, layout), layout
        if layout and len(rest):
            yield from self._arrivals(rest, iteration + 1, layout)

    def _arrivals(self, rest: Array, first: int, layout: Layout) -> Iterator[tuple[Frame, Layout]]:
        space, coords = self.prepared.space, self._of_all_rows(layout)
        fit, fitted = self._fit(layout), coords[self._landmarks.sources]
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
            rows = self._fitted.sources
            return [in_users_terms(exhibit, rows, self._unit) for exhibit in layout.exhibits]

        def spread() -> Array:
            rows, scaled = self.prepared.rows, coords() * self._unit
            return scaled if rows.is_whole else rows.spread(scaled)

        return Frame(iteration, progress, spread, layout.measure, exhibits)

    def _of_all_rows(self, layout: Layout) -> Array:
        with serial_blas():
            fitted = layout.orient(layout.coords) if layout.orient else layout.coords
        fitted = fitted.astype(float, copy=False)
        return fitted if self._landmarks.is_whole else self._landmarks.spread(fitted)

    def _rows_to_fit(self) -> Array:
        method, space, values = self._method, self.prepared.space, self.request.values
        count = values["landmarks"]
        if count is None:
            small = method.exact_rows is None or len(space) <= method.exact_rows
            count = 0 if small or space.has_gaps else method.landmarks
            needed = method.bytes_per_row * len(space)
            if needed and needed > (free := available_bytes()):
                count = max(free // method.bytes_per_row // 2, method.landmarks)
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
        if self.request.pinned is None:
            return rows
        pinned = self.prepared.rows.targets[np.flatnonzero(self.request.pinned)]
        return np.union1d(rows, pinned[pinned >= 0])

    def _require_rows_of(self, start_map: Array) -> None:
        count, subset = len(self.prepared.data), self.prepared.subset
        # Rows that were added after the map was made are not fitted, and need no start.
        covers_subset = subset is not None and subset[-1] < len(start_map)
        if len(start_map) != count and not covers_subset:
            raise LowdimError(
                f"The starting map has {counted(len(start_map), 'row')}, "
                f"but the data has {count:,}.",
                remedy="Start from a map of the same rows.",
                parameter="start",
            )

    def _make_task(self) -> Task:
        prepared, request, space = self.prepared, self.request, self.prepared.space
        sources, dims = self._fitted.sources, request.values["dims"]
        if not self._landmarks.is_whole:
            rows = self._landmarks.sources
            space = space.remember(rows.tobytes(), partial(space.take, rows))
        start_map = pinned = None
        if request.start_map is not None:
            self._require_rows_of(request.start_map)
            start_map = with_dims(request.start_map[sources], dims) / self._unit
        if request.pinned is not None:
            held = self._fitted.targets[np.flatnonzero(request.pinned)]
            pinned = np.isin(np.arange(len(space)), held)
        labels = prepared.data.labels if self._method.needs_labels else {}
        labels = {name: np.asarray(values)[sources] for name, values in labels.items()}
        return Task(
            space,
            dims,
            request.values["seed"],
            self._fitted,
            prepared.columns,
            labels,
            start_map,
            pinned,
            is_watched=self._is_watched,
            margins=partial(prepared.margins, self._landmarks.sources),
        )
