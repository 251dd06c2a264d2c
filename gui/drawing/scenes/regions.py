"""Regions around groups and around points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from ....engine.arrays import Array
from ....engine.core.registry import method_of
from ....engine.geometry.landmarks import fixed_sample
from ....engine.quality.explain import group_hull
from ....engine.statistics.designs import design_of_label, subject_codes
from ....engine.statistics.resampling.ellipses import (
    LEVEL,
    mean_region,
    refit_regions,
    spread_region,
    subject_means,
)
from ....engine.statistics.resampling.uncertainty import Stability, stability_among
from ....engine.statistics.terms import Term
from ...widgets.theme import Colours, faded, rgb
from ..arrangement import Pose
from ..camera import Projection
from ..colours.colouring import Colouring, Group
from ..colours.variables import remembered
from ..marks.basic import Areas, Mark, Stroke
from .staging import Staging

HULLS, ELLIPSES = "Group hulls", "Group ellipses"
MEANS, REFITS = "Confidence regions of group means", "Regions of uncertainty"

_HULL = Stroke("Convex hull", shape="area")
_SPREAD = Stroke(f"Group spread: {LEVEL:.0%} if normal", width=1.2, shape="ellipse")
_MEAN = Stroke(f"Group mean: {LEVEL:.0%} confidence", width=1.5, dashed=True, shape="ellipse")
_MOST_POINTS = 100_000
_MOST_GROUPS = 60
_CROWD = 500
# Past so many regions, only as many are drawn as would cover the map a few times over.
_ALL_REGIONS, _LAYERS = 60, 16
_FEWEST_REGIONS, _MOST_REGIONS = 12, 300
_CIRCLE = np.array([[math.cos(a), math.sin(a)] for a in np.linspace(0, math.tau, 73)[1:]])


@dataclass(frozen=True, eq=False, kw_only=True)
class Ellipses(Areas):
    """Ellipses, or ellipsoids as the camera sees them. `outlines` are only what the view frames."""

    centres: Array
    axes: Array  # for each, its semi-axes in rows
    crossed: bool = False  # mark the centres, as no point does

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        # Qt is slow on a shape that is far larger than the page, so the outlines are cut down.
        reach = 4 * max(view.rect.width(), view.rect.height())
        _, lengths, directions = np.linalg.svd(self.axes * view.scale @ view.turn[:, :2])
        centres, stroke = view(self.centres), self.stroke or Stroke()
        pen = stroke.pen(colours)
        outlines = centres[:, None] + _CIRCLE @ (lengths[..., None] * directions)
        each = zip(centres.tolist(), outlines, self.tints, self.opacities, strict=True)
        for (x, y), outline, tint, opacity in each:
            # Over points of its own colour, a line needs some of the ink's.
            edge = QColor(*(tint if self.beneath else _towards(tint, rgb(colours.ink))))
            pen.setColor(faded(edge, stroke.opacity))
            painter.setPen(pen)
            painter.setBrush(faded(QColor(*tint), opacity))
            corners = outline.clip(-reach, reach).tolist()
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            if self.crossed:
                painter.setPen(edge)
                painter.drawLines([QLineF(x - 5, y, x + 5, y), QLineF(x, y - 5, x, y + 5)])


class _EllipsesOnTop(Ellipses):
    """Those that the points would hide."""

    beneath: ClassVar[bool] = False


def _towards(tint: Sequence[int], other: Sequence[int]) -> list[int]:
    return [(own + goal) // 2 for own, goal in zip(tint, other, strict=True)]


def region_layers(staging: Staging) -> dict[str, bool]:
    """The layers that can be drawn, and whether each is by default."""
    layers = {}
    if staging.colouring.groups:
        layers |= {HULLS: False, ELLIPSES: False}
        if not objection_to_means(staging):
            layers[MEANS] = False
    if stability_among(staging.analyses, staging.result):
        layers[REFITS] = True
    return layers


def objection_to_means(staging: Staging) -> str | None:
    if staging.colouring.title in staging.data.derived:
        return "These groups were cut from this very data, so their means would always differ."
    if staging.result and method_of(staging.result.method).needs_labels:
        return "This map was made to part groups, so their means would seem surer than they are."
    return None


def region_marks(
    staging: Staging, coords: Array, pose: Pose, states: dict[str, bool]
) -> Iterator[Mark]:
    """`coords` are as shown, with NaN for a row that is not. `pose` leads there from the map."""
    colouring, stride = staging.colouring, len(coords) // _MOST_POINTS + 1
    if states.get(HULLS) and coords.shape[1] == 2 and (some := _members(colouring, coords, stride)):
        outlines = [group_hull(places) for _, places in some]
        yield Areas(outlines, [group.colour for group, _ in some], [0.12] * len(some), stroke=_HULL)
    if states.get(ELLIPSES):
        some = _members(colouring, coords, stride)
        yield from _around_groups(some, [spread_region(one) for _, one in some], _SPREAD, 0.12)
    if states.get(MEANS):
        yield from _around_means(staging, coords)
    if states.get(REFITS) and (found := stability_among(staging.analyses, staging.result)):
        yield from _around_points(found, staging, coords, pose)


def _around_means(staging: Staging, coords: Array) -> Iterator[Mark]:
    """Where a subject has several rows in a group, they count as one."""
    subject, stroke = _subject_of_groups(staging), _MEAN
    if subject is None:
        members = _members(staging.colouring, coords, 1)
    else:
        # The subjects ride along as a last column, so that they are picked with their rows.
        table = np.column_stack([coords, subject_codes(subject, len(coords))])
        members = [
            (group, subject_means(part[:, :-1], part[:, -1]))
            for group, part in _members(staging.colouring, table, 1)
        ]
        stroke = replace(_MEAN, title=f"{_MEAN.title}, by {subject.name}")
    regions = [mean_region(points) if len(points) > 1 else None for _, points in members]
    yield from _around_groups(members, regions, stroke, 0.1)


def _subject_of_groups(staging: Staging) -> Term | None:
    data, label = staging.data, staging.colouring.title
    if label not in data.labels:
        return None
    mapped = tuple(staging.result.fit.seen.categories) if staging.result else ()
    key = "design", label, mapped
    return remembered(data, key, lambda: design_of_label(data, label, mapped)).subject


def _members(colouring: Colouring, coords: Array, stride: int) -> list[tuple[Group, Array]]:
    """The largest groups that have more than one row on show, with their places."""
    if colouring.codes is None:
        return []
    groups = colouring.real_groups
    coords = coords[::stride]
    codes = np.where(np.isnan(coords[:, 0]), -1, colouring.codes[::stride].astype(np.intp))
    sizes = np.bincount(codes + 1, minlength=len(groups) + 1)[1 : len(groups) + 1]
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]).tolist()
    members = ((groups[n], coords.compress(codes == n, axis=0)) for n in largest)
    return [(group, places) for group, places in members if len(places) > 1]


def _around_groups(
    members: list[tuple[Group, Array]], regions: Sequence[Array | None], stroke: Stroke, fill: float
) -> Iterator[Mark]:
    is_mean = stroke is not _SPREAD
    drawn = [place for place, region in enumerate(regions) if region is not None]
    if drawn:
        centres = np.array([members[place][1].mean(axis=0) for place in drawn])
        axes = np.array([regions[place] for place in drawn])
        tints = [members[place][0].colour for place in drawn]
        # The region of the mean of very few rows is vast, and must not shrink the map to a dot.
        widest = [1.5 * np.ptp(members[place][1], axis=0) for place in drawn]
        reach = np.minimum(np.linalg.norm(axes, axis=1), widest)
        yield (_EllipsesOnTop if is_mean else Ellipses)(
            outlines=[centres - reach, centres + reach],
            tints=tints,
            opacities=[fill] * len(drawn),
            stroke=stroke,
            centres=centres,
            axes=axes,
            crossed=is_mean,
        )


def _around_points(found: Stability, staging: Staging, coords: Array, pose: Pose) -> Iterator[Mark]:
    """Those of the selected rows, or else of all, or else of a fixed sample."""
    places = np.arange(len(found.rows))
    if staging.selection is not None and staging.selection[found.rows].any():
        places = places[staging.selection[found.rows]]
    if len(places) > _ALL_REGIONS:
        area = float(np.nanmedian(found.own_radii)) ** 2
        count = np.clip(_LAYERS / (area or 1e-9), _FEWEST_REGIONS, _MOST_REGIONS)
        places = places[fixed_sample(len(places), int(count))]
    title = f"{found.share.capitalize()} of a row's refits"
    if len(places) < found.mapped:
        title += f" ({len(places)} drawn)"
    places = places[~np.isnan(coords[found.rows[places], 0])]
    places = places[~np.isnan(found.offsets[:, places, 0]).all(axis=0)]
    rows = found.rows[places]
    # The regions are those of the finished map, and not of a frame on the way to it.
    gaps = np.abs(pose.places(found.coords[rows]) - coords[rows])
    if not len(rows) or gaps.max() > 1e-3 * found.size:
        return
    axes = refit_regions(pose.directions(found.offsets[:, places])) * found.size
    is_crowded = len(coords) > _CROWD
    yield (_EllipsesOnTop if is_crowded else Ellipses)(
        outlines=[],  # The view holds still as they grow.
        tints=staging.colouring.colours[rows].tolist(),
        opacities=[0 if is_crowded else 0.07] * len(rows),
        stroke=Stroke(title, "muted", opacity=0.6, shape="ellipse"),
        centres=coords[rows],
        axes=axes,
    )
