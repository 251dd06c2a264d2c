"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ..arrays import Array, Table
from ..data.row_map import RowMap
from ..errors import LowdimError
from ..geometry.space import Space
from ..wording import counted
from .exhibits import Exhibit


@dataclass(frozen=True, eq=False)
class Task:
    """One run's input: distinct, prepared rows. The method adds its notes and choices."""

    space: Space
    dims: int
    seed: int
    rows: RowMap  # from the input's rows to those of `space`
    columns: Sequence[str] = ()  # the names of the columns of `space.points`
    labels: Mapping[str, Array] = field(default_factory=dict)  # for a method that needs them
    start_map: Array | None = None  # the map to start from, in the space's units
    pinned: Array | None = None  # a mask of the rows that stay where `start_map` has them
    # For a method on counts: the total that each row stands for, and each column's share.
    margins: Callable[[], tuple[Array, Array]] = lambda: (np.empty(0), np.empty(0))
    notes: list[str] = field(default_factory=list)
    chosen: dict[str, Any] = field(default_factory=dict)  # parameters that were left automatic
    hints: dict[str, float] = field(default_factory=dict)  # where an unused one's slider starts
    is_watched: bool = True  # False if only the last layout will be looked at

    def rng(self, *stream: int) -> np.random.Generator:
        """A fresh generator: the same one for the same seed and stream."""
        return np.random.default_rng([self.seed, *stream])

    def require_rows(self, least: int, purpose: str = "This method") -> None:
        if len(self.space) < least:
            raise LowdimError(
                f"{purpose} needs at least {least} distinct rows, "
                f"but the data has {counted(len(self.space), 'distinct row')}.",
                remedy="Add rows, or choose another method.",
            )


class Placement(Protocol):
    """Puts further rows on a finished map, each without regard to the others.

    Placements are frozen dataclasses of arrays and numbers, so that a project can store them.
    One that never looks at `fitted` sets `needs_distances` to false, and gets larger batches.
    """

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array: ...


@dataclass(frozen=True, eq=False)
class Layout:
    """A map of a task's rows. Any that a method yields can be the result, if the run is stopped.

    `measure` and `orient` are called only for the layouts that somebody looks at.
    """

    coords: Array  # never written to again; a row that is not yet placed is NaN
    place: Placement
    measure: Callable[[], float] | None = None  # the method's own error
    orient: Callable[[Array], Array] | None = None
    progress: float = 1.0  # about how much of the run is done
    details: Mapping[str, Any] = field(default_factory=dict)  # numbers and arrays, in users' units
    exhibits: Sequence[Exhibit] = ()
