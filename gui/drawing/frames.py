"""One picture of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...engine.arrays import Array
from ...engine.core.embedding import Embedding
from ...engine.core.exhibits import Exhibit
from ...engine.linalg.axes import with_dims
from ...engine.records import Unknown
from .camera import Bounds


def drawable(coords: Array) -> Array:
    """A map of any number of axes, as one of two or three."""
    return coords if coords.shape[1] in (2, 3) else with_dims(coords, min(coords.shape[1] + 1, 3))


@dataclass(frozen=True, eq=False)
class Snapshot:
    iteration: int
    coords: Array
    objective: float | None = None
    exhibits: Sequence[Exhibit] = ()
    caption: str = ""  # for a frame that is not an iteration

    @classmethod
    def of(cls, result: Embedding, iteration: int = 0) -> "Snapshot":
        known = [one for one in result.exhibits if not isinstance(one, Unknown)]
        return cls(iteration, result.coords, result.objective, known)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.of(drawable(self.coords))
