"""Paths that join rows in order, such as each subject's visits."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from ....engine.arrays import Array
from ...widgets.theme import Colours, faded
from ..arrangement import Paths
from ..camera import Projection
from .basic import MOST_LINES, Stroke

_FEW_STEPS = 800  # more are drawn thin, and with no arrowheads
_AVOIDED_STEPS = 100
_HEAD = 7.0


@dataclass(frozen=True, eq=False)
class Steps:
    """Arrows from each stop of a path to the next, in the colour of the rows that they lead to."""

    starts: Array
    ends: Array
    tints: Array
    opacities: Array
    stroke: Stroke
    beneath: ClassVar[bool] = True

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        starts, ends = view(self.starts), view(self.ends)
        seen = np.flatnonzero(view.visible(starts) | view.visible(ends))
        is_few = len(seen) <= _FEW_STEPS
        lengths = np.hypot(*(ends - starts).T)
        ahead = (ends - starts) / np.maximum(lengths, 1e-6)[:, None] * _HEAD
        aside = 0.4 * ahead[:, ::-1] * [1, -1]
        # The head stands on the way and not at the end, where a point would cover it.
        tips = starts + 0.6 * (ends - starts) + ahead / 2
        heads = np.stack([tips, tips - ahead + aside, tips - ahead - aside], axis=1)
        lines = np.hstack([starts, ends])
        for step in seen[np.argsort(self.opacities[seen], kind="stable")].tolist():
            colour = faded(QColor(*self.tints[step].tolist()), float(self.opacities[step]))
            painter.setPen(QPen(colour, 1.4 if is_few else 0))
            painter.drawLine(QLineF(*lines[step].tolist()))
            if is_few and lengths[step] > 2.5 * _HEAD:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawPolygon(QPolygonF([QPointF(*at) for at in heads[step].tolist()]))

    def shafts(self, view: Projection) -> list[QLineF]:
        """The lines that names should keep off, if they are few enough for that."""
        if len(self.starts) > _AVOIDED_STEPS:
            return []
        return [QLineF(*line) for line in np.hstack([view(self.starts), view(self.ends)]).tolist()]


def path_steps(paths: Paths, coords: Array, colours: Array, selection: Array | None) -> Steps:
    """A row that is not shown is passed over. Paths through a selection are the stronger."""
    rows = np.flatnonzero((paths.stops >= 0) & ~np.isnan(coords[:, 0]))
    stops, count = paths.stops[rows], len(paths.paths)
    sizes = np.bincount(stops, minlength=count)
    used = np.flatnonzero(sizes)
    owners = paths.paths[used]
    is_chosen = np.ones(len(used), bool)
    if selection is not None:
        is_chosen = np.isin(owners, paths.paths[stops[selection[rows]]])
    steps = np.flatnonzero(owners[:-1] == owners[1:])
    title = paths.title
    if len(steps) > MOST_LINES:
        title = f"{title} (the first {MOST_LINES:,} steps)"
        steps = steps[np.argsort(~is_chosen[steps], kind="stable")[:MOST_LINES]]

    def means(values: Array) -> Array:
        sums = [np.bincount(stops, one[rows], count)[used] for one in values.T]
        return np.column_stack(sums) / sizes[used, None]

    places, tints = means(coords), means(colours).round().astype(np.uint8)
    opacities = np.where(is_chosen[steps], 0.7 if selection is None else 1.0, 0.15)
    stroke = Stroke(title, "muted", 1.4, shape="path")
    return Steps(places[steps], places[steps + 1], tints[steps + 1], opacities, stroke)
