"""All that a scene shows beside its coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ....engine.arrays import Array
from ....engine.core.analysis import Analysis
from ....engine.core.embedding import Embedding
from ....engine.core.registry import Method, method_of
from ....engine.data.dataset import Dataset
from ..arrangement import Arrangement, Panels, Paths, Pose
from ..colours.colouring import Colouring, Style
from ..colours.variables import Variable
from ..frames import Snapshot
from ..marks.basic import Stroke


@dataclass(frozen=True, eq=False)
class Highlight:
    """Lines between pairs of rows, or rings around rows, shown in every view of the points."""

    rows: Array
    stroke: Stroke


@dataclass(frozen=True, eq=False)
class Staging:
    data: Dataset
    colouring: Colouring
    result: Embedding | None = None
    style: Style = field(default_factory=Style)
    layers: Mapping[str, bool] = field(default_factory=dict)  # those that were turned on or off
    fitted_columns: Sequence[Variable] = ()
    selection: Array | None = None
    hollow: Array | None = None
    pinned: Array | None = None
    highlights: Sequence[Highlight] = ()
    analyses: Sequence[Analysis] = ()  # those of the data, and of this result
    arrangement: Arrangement = field(default_factory=Arrangement)
    species_count: int = 20
    turn: Array | None = None  # the way round that this map lies
    last: Snapshot | None = None  # the last frame of a run that has ended
    paths: Paths | None = None
    panels: Panels | None = None
    for_screen: bool = False  # so it must be quick, and may remark on itself
    forming: Method | None = None  # the method of a run that has no result yet

    @property
    def its_method(self) -> Method | None:
        return method_of(self.result.method) if self.result else self.forming

    def pose(self, dims: int) -> Pose:
        turn = self.turn if self.turn is not None and len(self.turn) == dims else None
        return Pose.of(dims, self.arrangement.axes_of(dims), turn)
