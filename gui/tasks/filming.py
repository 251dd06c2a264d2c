"""Gathering what an animation needs, which may mean running the method again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ...engine.core.embedding import Embedding, Frame
from ...engine.core.registry import method_of
from ...engine.core.run import remake
from ..drawing.animation.film import Film, Footage
from ..drawing.animation.settings import FilmSettings, Motion
from ..drawing.frames import Snapshot
from ..drawing.scenes.data_axes import DataAxes, axes_beside
from ..drawing.scenes.staging import Staging
from ..model.runs import History
from ..model.view_state import ViewState


def record(history: History, frame: Frame) -> None:
    history.add(Snapshot(frame.iteration, frame.coords, frame.objective, frame.exhibits))
    if frame.objective is not None:
        history.curve.append((frame.iteration, frame.objective))


@dataclass(eq=False)
class Studio:
    """It keeps what is slow to get, so that a change of the settings costs only the drawing."""

    staging: Staging
    state: ViewState
    name: str
    history: History = field(default_factory=History)  # as far as it was kept
    _replay: History | None = None

    @property
    def result(self) -> Embedding:
        assert self.staging.result
        return self.staging.result

    @property
    def curve(self) -> list[Sequence[float]]:
        return self.history.curve or self._whole_history().curve

    def motions(self, chosen: FilmSettings) -> list[Motion]:
        method, history = method_of(self.result.method), self._replay or self.history
        # Some methods iterate only with some settings, which a run that was not watched hides.
        may_have_more = method.live and method.can_run and not self._replay
        has_frames = len(history.frames) > 1 or (may_have_more and len(history.curve) != 1)
        shown = self.state.arrangement.axes_of(self.result.coords.shape[1])
        return chosen.motions(has_frames, len(shown) == 3)

    def motion(self, chosen: FilmSettings) -> Motion:
        """One that does not suit the map gives way to the first that does."""
        motions = self.motions(chosen)
        return chosen.motion if chosen.motion in motions else motions[0]

    def film(self, chosen: FilmSettings) -> Film:
        is_forming = self.motion(chosen) in ("forming", "both")
        history = self._whole_history() if is_forming else self.history
        motion, cameras = self.motion(chosen), self.state.cameras
        iteration = history.frames[-1].iteration if history.frames else 0
        last = Snapshot.of(self.result, iteration)
        frames = [*(history.frames[:-1] or [last]), last]
        axes = self._axes if chosen.with_data or motion == "unrolling" else None
        views = replace(cameras.map), replace(cameras.original)
        footage = Footage(self.staging, self.name, frames, history.curve, *views, axes)
        return Film(footage, motion, chosen, self.state.figure)

    def _whole_history(self) -> History:
        if len(self.history.frames) < 2 and not self._replay:
            history = History()
            remake(self.result, {}, partial(record, history))
            self._replay = history
        return self._replay or self.history

    @cached_property
    def _axes(self) -> DataAxes:
        return axes_beside(self.result, self.state.original_columns)
