"""Each group's name, written where the group is. One that is mixed with others gets none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from ....engine.arrays import Array
from ...widgets.theme import Colours, faded
from ..camera import Projection, Tag
from ..colours.colouring import Group
from ..lettering import bold
from ..marks.basic import Vectors
from .overlaps import cuts

MOST_GROUPS = 60
_MOST_POINTS = 20_000
_FEW_POINTS = 500  # so each matters, and no name should hide it
_CELLS = 40
_LEAST_SHARE = 0.4  # of the points around a name that must be its group's


@dataclass(frozen=True, eq=False)
class GroupNames:
    coords: Array
    codes: Array
    groups: Sequence[Group]  # rows with a later code are in none
    moved: Mapping[str, Sequence[float]] = field(default_factory=dict)  # as for `Names`
    dropped: Sequence[str] = ()
    arrows: Sequence[Vectors] = ()  # which they should not hide
    beneath: ClassVar[bool] = False

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        font = bold(painter.font())
        metrics = QFontMetricsF(font)
        if not view.tags:
            view.tags.extend(self._tags(view, metrics))
        painter.save()
        painter.setFont(font)
        for tag in view.tags:
            box = tag.box.translated(*view(tag.place[None])[0].tolist())
            view.written.append(box)
            painter.setPen(QPen(QColor(*self.groups[tag.code].colour), 1.4))
            painter.setBrush(faded(colours.paper, 0.85))
            painter.drawRoundedRect(box, 5, 5)
            painter.setPen(QColor(colours.ink))
            painter.drawText(QPointF(box.x() + 5, box.y() + 1 + metrics.ascent()), tag.text)
        painter.restore()

    def _tags(self, view: Projection, metrics: QFontMetricsF) -> Iterator[Tag]:
        some = slice(None, None, len(self.coords) // _MOST_POINTS + 1)
        page = view(self.coords[some])
        seen = view.visible(page)
        codes, page = np.minimum(self.codes[some][seen], len(self.groups)), page[seen]
        coords, taken = self.coords[some][seen], list(view.written)
        lines = [line.toTuple() for one in self.arrows for line in one.shafts(view)]
        shafts = np.array(lines).reshape(-1, 4)
        for code, near in group_cores(page, codes, len(self.groups)):
            text = " ".join(self.groups[code].name.split())
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 12 * metrics.height())
            box = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
            key, place = tag_key(text), coords[near].mean(axis=0)
            if key in self.dropped:
                continue
            if key in self.moved:
                box.moveCenter(QPointF(*self.moved[key]) * metrics.height())
                taken.append(box.translated(*view(place[None])[0].tolist()))
                yield Tag(code, text, place, box)
                continue
            if len(page) <= _FEW_POINTS:
                middles = _spots_among_few(page, codes == code, page[near], box, shafts)
            else:
                middles = _spots_on_crowd(page[near], box)
            spots = (box.translated(at - box.center()) for at in middles)
            free = (one for one in spots if not any(map(one.intersects, taken)))
            if spot := next((one for one in free if view.rect.contains(one)), None):
                taken.append(spot)
                yield Tag(code, text, place, spot.translated(*(-view(place[None])[0]).tolist()))


def tag_key(text: str) -> str:
    return f"group:{text}"


def group_cores(page: Array, codes: Array, count: int) -> Iterator[tuple[int, Array]]:
    """For each group, the largest first, a mask of its points where it is most on its own."""
    if len(page) < 2:
        return
    low, side = page.min(axis=0), float(np.ptp(page, axis=0).max()) / (_CELLS - 1) or 1.0
    cells = np.rint((page - low) / side).astype(np.intp)
    flat = (codes.astype(np.intp) * _CELLS + cells[:, 0]) * _CELLS + cells[:, 1]
    counts = np.bincount(flat, minlength=(count + 1) * _CELLS**2).reshape(-1, _CELLS, _CELLS)
    # Few points are far apart, and need a wider look to be seen as a group.
    reach = float(np.clip(40 / np.sqrt(len(page)), 1.2, 5))
    steps = np.arange(_CELLS)
    blur = np.exp(-0.5 * np.square((steps[:, None] - steps) / reach))
    density = blur @ counts @ blur
    shares = density / (density.sum(axis=0) + 1e-9)
    fitness = np.where((shares >= _LEAST_SHARE) & (counts > 0), density * shares**2, 0)
    for code in np.argsort(-counts[:count].sum(axis=(1, 2)), kind="stable").tolist():
        if fitness[code].any():
            best = np.unravel_index(fitness[code].argmax(), (_CELLS, _CELLS))
            near = (codes == code) & (np.hypot(*(cells - best).T) <= 2.5 * reach)
            # One stray point is no group, unless it is all that there is.
            if np.count_nonzero(near) >= min(3, counts[code].sum()):
                yield code, near


def _spots_on_crowd(members: Array, box: QRectF) -> list[QPointF]:
    """On the group if the name would hide little of it, and otherwise just above or below."""
    x, y = np.median(members, axis=0).tolist()
    top, bottom = np.quantile(members[:, 1], [0.02, 0.98]).tolist()
    beside = [top - 0.9 * box.height(), bottom + 0.9 * box.height()]
    on = [y, y - box.height(), y + box.height()]
    hidden = (np.abs(members - [x, y]) < [box.width() / 2, box.height() / 2]).all(axis=1).mean()
    return [QPointF(x, down) for down in (beside + on if hidden > 0.3 else on + beside)]


def _spots_among_few(
    page: Array, is_own: Array, members: Array, box: QRectF, shafts: Array
) -> list[QPointF]:
    """The best hide nothing, have only their own group around them, and lie near its middle."""
    steps = np.arange(-6, 7) * 0.8
    offsets = np.stack(np.meshgrid(1.3 * steps, steps), axis=-1).reshape(-1, 2)
    middles = np.median(members, axis=0) + offsets * box.height()
    half = np.array([box.width(), box.height()]) / 2
    outside = np.abs(page - middles[:, None]) - half
    gaps = np.linalg.norm(np.maximum(outside, 0), axis=2) / box.height()
    nearest = np.argsort(gaps, axis=1)[:, : min(4, is_own.sum())]
    costs = 3 * (gaps < 0.25).sum(axis=1) + 2 * (~is_own[nearest]).sum(axis=1)
    costs = costs + gaps[:, is_own].min(axis=1) + 0.3 * np.hypot(*offsets.T)
    costs += 3 * cuts(shafts, np.hstack([middles - half, middles + half])[:, None]).sum(axis=1)
    return [QPointF(*at) for at in middles[np.argsort(costs)[:12]].tolist()]
