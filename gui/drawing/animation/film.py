"""What each picture of an animation shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF, QImage

from ....engine.arrays import Array
from ....engine.core.registry import method_of
from ....engine.geometry.unrolling import Unrolling
from ....engine.wording import readable
from ..camera import Bounds, Camera, Projection
from ..frames import Snapshot
from ..naming.names import offset_of
from ..printing.drawing import Drawing
from ..printing.figure import Printed, print_image
from ..printing.maps import map_drawing, scene_drawing
from ..printing.settings import MM_PER_INCH, FigureSettings
from ..scenes.data_axes import DataAxes
from ..scenes.layers import GROUP_NAMES, NAMES, ROOMY_NAMES, original_scene
from ..scenes.staging import Staging
from .forming import Forming
from .layout import FilmPage, Trace
from .settings import FilmSettings, Motion

_PAUSE, _FIRST_PAUSE, _LAST_PAUSE = 50, 500, 2_000  # milliseconds
_USUAL_SIZE = 640, 420  # pixels, past which the text grows with the picture
_ABOVE = [0, -0.8]  # lines
_DPI, _TEXT_SIZE = 96, 9


@dataclass(frozen=True, eq=False)
class Footage:
    """A finished map, and all else that may be shown with it."""

    staging: Staging
    name: str
    frames: Sequence[Snapshot]  # the last is the map
    curve: Sequence[Sequence[float]]
    camera: Camera
    data_camera: Camera
    axes: DataAxes | None = None


@dataclass(frozen=True)
class _Moment:
    done: float  # the share of the forming or the unrolling
    turned: float = 0.0  # degrees
    is_still: bool = False  # so it may have names that would flicker in motion


class Film:
    def __init__(
        self, footage: Footage, motion: Motion, chosen: FilmSettings, figure: FigureSettings
    ) -> None:
        staging, last = footage.staging, footage.frames[-1]
        assert staging.result
        self._footage, self._motion, self._chosen = footage, motion, chosen
        method = method_of(staging.result.method)
        self._objective = method.objective or "Error"
        self._heading = figure.title or (footage.name if chosen.with_name else "")
        self._settings = _in_pixels(figure, chosen)
        self._staging = self._moving = replace(staging, last=last, highlights=())
        pose, is_forming = staging.pose(last.coords.shape[1]), motion in ("forming", "both")
        # Numbers on the axes would be untrue of frames that are rescaled.
        may_rescale = not figure.axes
        self._forming = None
        if is_forming:
            self._forming = Forming(footage.frames, pose, may_rescale, method.keeps_units)
        has_curve = chosen.with_curve and is_forming
        self._trace = Trace.of(self._objective, footage.curve) if has_curve else None
        self._unrolling = None
        if motion == "unrolling":
            assert footage.axes
            self._unrolling = Unrolling(footage.axes.coords, pose.places(last.coords))
        self._moments, self.pauses = _script(motion, chosen.seconds)
        if not self._unrolling:
            self._hold_still(QFontMetricsF(figure.qt_font()).height())

    def __len__(self) -> int:
        return len(self._moments)

    def image(self, place: int, scale: float = 1) -> QImage:
        return self._print(self._moments[place], scale).content

    def _hold_still(self, line: float) -> None:
        """The finished map decides where the names stand, and how far off each camera is."""
        footage, turns = self._footage, {moment.turned for moment in self._moments}
        views = self._print(_Moment(1, is_still=True), 1).views
        is_turning = len(turns) > 1 and len(views[0].bounds.half) == 3
        self._moving = _with_names_held(self._staging, views[0], line, is_turning)
        self._footage = replace(
            footage,
            camera=footage.camera.drawn_back(views[0], line, turns),
            data_camera=footage.data_camera.drawn_back(views[-1], 2, turns),
        )

    def _print(self, moment: _Moment, scale: float) -> Printed[QImage]:
        footage, settings = self._footage, self._settings
        frame = self._forming.at(moment.done) if self._forming else footage.frames[-1]
        staging, data = self._staging if moment.is_still else self._moving, None
        if self._unrolling:
            shown = self._unrolled(self._unrolling, frame, moment.done)
        else:
            shown = map_drawing(
                staging, self._turned(footage.camera, moment), frame=frame, is_still=False
            )
            if self._chosen.with_data and (axes := footage.axes):
                scene = original_scene(
                    staging, frame.exhibits, axes.coords, axes.bounds, [], axes.place
                )
                data = scene_drawing(
                    scene, self._turned(footage.data_camera, moment), is_still=False
                )
        page = FilmPage(
            shown, data, self._heading, self._caption(frame), self._trace, frame.iteration
        )
        return print_image(page, replace(settings, dpi=settings.dpi * scale))

    def _caption(self, frame: Snapshot) -> str:
        parts = [frame.caption or f"Iteration {frame.iteration:,}"] if self._forming else []
        if frame.objective is not None and not self._unrolling:
            parts.append(f"{self._objective} {readable(frame.objective, padded=True)}")
        return ", ".join(parts) or self._staging.data.title

    def _turned(self, camera: Camera, moment: _Moment) -> Camera:
        return replace(camera, azimuth=(camera.azimuth + moment.turned) % 360)

    def _unrolled(self, unrolling: Unrolling, frame: Snapshot, done: float) -> Drawing:
        """The camera comes round to face the map."""
        coords, camera = unrolling.at(done), self._footage.data_camera
        scene = original_scene(
            self._staging, frame.exhibits, coords, Bounds.of(coords), [], _nowhere
        )
        azimuth, left = (camera.azimuth + 180) % 360 - 180, 1 - done**2
        return scene_drawing(
            replace(scene, bare=True),
            Camera(left * azimuth, left * camera.elevation),
            is_still=False,
        )


def _nowhere(points: Array) -> Array:
    """A SOM's net has no place between the data and the map."""
    return np.full((len(points), 3), np.nan)


def _script(motion: Motion, seconds: float) -> tuple[list[_Moment], list[int]]:
    """Each picture's moment and its pause. A turn ends one step short of where it began."""
    count = math.ceil(1_000 * seconds / _PAUSE)
    turn = [_Moment(1, 360 * step / count) for step in range(count)]
    if motion == "turning":
        return turn, [_PAUSE] * count
    shares = np.linspace(0, 1, count)
    if motion == "unrolling":
        shares = shares * shares * (3 - 2 * shares)
    moments = [_Moment(share) for share in shares.tolist()]
    if motion == "both":
        moments += [*turn[1:], turn[0]]
    moments[-1] = _Moment(1, is_still=True)
    return moments, [_FIRST_PAUSE, *[_PAUSE] * (len(moments) - 2), _LAST_PAUSE]


def _in_pixels(figure: FigureSettings, chosen: FilmSettings) -> FigureSettings:
    size = np.array([chosen.width, chosen.height])
    dpi = _DPI * max(float((size / _USUAL_SIZE).min()), 1)
    width, height = (size / dpi * MM_PER_INCH).tolist()
    plain = replace(figure, title="", facts=[], axes=bool(figure.axes), text_size=_TEXT_SIZE)
    return replace(plain, width=width, height=height, dpi=dpi)


def _with_names_held(staging: Staging, view: Projection, line: float, turns: bool) -> Staging:
    """Each name keeps its place by its point: that on the finished map, or above if that turns."""
    held = {
        name.key: _ABOVE if turns else offset_of(name, QPointF(), line)
        for name in view.names
        if name.box
    }
    dropped = [name.key for name in view.names if not name.box]
    laid = staging.arrangement
    laid = replace(
        laid, moved_names=held | laid.moved_names, dropped_names=[*laid.dropped_names, *dropped]
    )
    has_all = sum(name.key.startswith("row:") for name in view.names) == len(staging.data)
    names = has_all or staging.layers.get(NAMES, False)
    layers = {**staging.layers, NAMES: names, ROOMY_NAMES: False, GROUP_NAMES: False}
    return replace(staging, arrangement=laid, layers=layers)
