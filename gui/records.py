"""A run as the window keeps it: its frames, its result, and what was learnt about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.arrays import Array
from ..engine.embedding import Embedding
from ..engine.exhibits import Exhibit
from ..engine.geometry.align import with_dims
from ..engine.preparing.cache import PreparedCache
from ..engine.preparing.prepare import Prepared
from ..engine.records import Unknown
from ..engine.registry import Method, method_of
from ..engine.request import PREPARATION, parameters_for
from .drawing.camera import Bounds

if TYPE_CHECKING:
    from ..engine.quality.assess import Assessment

_HISTORY_BYTES = 128 * 2**20
_HISTORY_FRAMES = 1_000


def drawable(coords: Array) -> Array:
    """A map of any number of axes, as one of two or three."""
    return coords if coords.shape[1] in (2, 3) else with_dims(coords, min(coords.shape[1] + 1, 3))


@dataclass(frozen=True, eq=False)
class Snapshot:
    iteration: int
    coords: Array
    objective: float | None = None
    exhibits: Sequence[Exhibit | Unknown] = ()
    caption: str = ""  # for a frame that is not an iteration

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.of(drawable(self.coords))


class History:
    """A run's frames within a fixed amount of memory. The worker adds while the window reads."""

    def __init__(self, curve: Sequence[Sequence[float]] = ()) -> None:
        self.frames: list[Snapshot] = []
        self.curve = list(curve)  # each iteration with its objective

    def add(self, frame: Snapshot) -> None:
        if len(self.frames) >= min(_HISTORY_FRAMES, max(4, _HISTORY_BYTES // frame.coords.nbytes)):
            # The gaps are closed up where they are narrowest, so the whole run stays covered.
            iterations = np.array([kept.iteration for kept in (*self.frames, frame)])
            drop = 1 + int((iterations[2:] - iterations[:-2]).argmin())
            self.frames = self.frames[:drop] + self.frames[drop + 1 :]
        self.frames.append(frame)

    @property
    def size(self) -> int:
        return sum(frame.coords.nbytes for frame in self.frames[:-1])


@dataclass(eq=False)
class RunRecord:
    name: str
    method: Method
    request: dict[str, Any]
    history: History = field(default_factory=History)
    result: Embedding | None = None
    provisional: bool = False  # made by dragging a slider, so the next drag replaces it
    assessment: "Assessment | None" = None
    scores: dict[str, float] | None = None  # empty if it could not be scored
    errors: Array | None = None

    @classmethod
    def of(cls, name: str, result: Embedding, curve: Sequence[Sequence[float]] = ()) -> "RunRecord":
        record = cls(name, method_of(result.method), result.request, History(curve), result)
        last = int(curve[-1][0]) if len(curve) else 0
        record.history.frames = [Snapshot(last, result.coords, result.objective, result.exhibits)]
        return record

    @property
    def stopped(self) -> bool:
        return "stop_at" in self.request

    @property
    def preparation(self) -> dict[str, Any]:
        """As asked for. A map is judged by these distances, even if its method ignored them."""
        return {name: self.request.get(name, one.default) for name, one in PREPARATION.items()}

    def judged_by(self, cache: PreparedCache) -> Prepared:
        assert self.result
        return self.result.fit.prepared

    @property
    def latest(self) -> Snapshot | None:
        frames = self.history.frames
        return frames[-1] if frames else None

    @property
    def settings(self) -> str:
        """Its parameters, a line each."""
        values = self.result.params if self.result else self.request
        return "\n".join(
            f"{parameter.label}: {parameter.shown(values[name])}"
            for name, parameter in parameters_for(self.method).items()
            if name in values
            and parameter.applies(values)
            and not isinstance(values[name], np.ndarray)
        )
