"""Curves, dots and bars as plain data, which the window and a figure both draw."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...engine.arrays import Array
from ...engine.core.exhibits import Chart
from ..widgets.theme import Colours
from .marks.basic import Stroke

_FEW_VALUES = 40
BAR_WIDTH = 0.7
SCREEN_CELLS = 150, 360  # of a density
_LINE, _DOT = Stroke(colour="accent", width=1.8), Stroke(colour="accent", width=6)
_BAR, _RULE = Stroke(colour="accent", opacity=0.8), Stroke("Chosen", "warning", 1.2, dashed=True)


@dataclass(frozen=True, eq=False)
class Curve:
    """It has a gap where a value is NaN."""

    x: Array
    y: Array
    stroke: Stroke = _LINE


@dataclass(frozen=True, eq=False)
class Dots:
    x: Array
    y: Array
    stroke: Stroke = _DOT  # whose width is their diameter


@dataclass(frozen=True, eq=False)
class Bars:
    x: Array
    y: Array
    stroke: Stroke = _BAR


@dataclass(frozen=True, eq=False)
class Density:
    """More dots than can be told apart, none below zero. They are shaded by their number."""

    x: Array
    y: Array
    stroke: Stroke
    _known: dict[tuple[int, int], Array] = field(default_factory=dict)

    @cached_property
    def extent(self) -> tuple[float, float]:
        return reach_of(self.x), reach_of(self.y)

    def pixels(self, rows: int, columns: int, colours: Colours) -> Array:
        """Red, green, blue and opacity, from the origin to `extent`, the lowest row first."""
        pixels = np.empty((rows, columns, 4), np.uint8)
        pixels[..., :3] = self.stroke.pen(colours).color().getRgb()[:3]  # type: ignore
        pixels[..., 3] = self.opacities(rows, columns)
        return pixels

    def opacities(self, rows: int, columns: int) -> Array:
        """They are kept, so a job may work them out ahead."""
        if (rows, columns) not in self._known:
            cells = (self.y / self.extent[1] * rows).astype(np.intp) * columns
            cells += (self.x / self.extent[0] * columns).astype(np.intp)
            counts = np.log1p(np.bincount(cells, minlength=rows * columns)).reshape(rows, columns)
            shades = np.where(counts > 0, 45 + 210 * counts / (counts.max() or 1), 0)
            self._known[rows, columns] = shades.astype(np.uint8)
        return self._known[rows, columns]


@dataclass(frozen=True, eq=False)
class Rule:
    """An upright line."""

    x: float
    stroke: Stroke = _RULE


Series = Curve | Dots | Bars | Density | Rule


@dataclass(frozen=True, eq=False)
class Graph:
    """A series that has a title in its stroke is in a figure's legend."""

    x_title: str
    y_title: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    x_range: tuple[float, float] | None = None  # None for that of the values
    y_range: tuple[float, float] | None = None
    counts: bool = False  # along x, so no tick lies between whole numbers
    names: Sequence[tuple[float, str]] = ()  # in place of numbers along x


def reach_of(values: Array) -> float:
    """Just past the largest."""
    return float(values.max(initial=0)) * 1.001 or 1


def error_graph(measure: str, curve: Sequence[Sequence[float]] | Array) -> Graph:
    """From pairs of an iteration and its error. A steep fall is drawn on a logarithmic axis."""
    iterations, errors = np.asarray(curve, float).reshape(-1, 2).T
    is_steep = bool(len(errors) and 0 < 20 * errors.min() < errors.max())
    return Graph("Iteration", measure, [Curve(iterations, errors)], log_y=is_steep, counts=True)


def chart_graph(chart: Chart, log_x: bool = False) -> Graph:
    x, y = np.asarray(chart.x, float), np.asarray(chart.y, float)
    series: list[Series] = [Bars(x, y) if chart.bars else Curve(x, y)]
    if not chart.bars and len(x) < _FEW_VALUES:
        series.append(Dots(x, y))
    if chart.marked is not None:
        series.append(Rule(chart.marked))
    names = list(zip(x.tolist(), chart.names, strict=False))
    return Graph(chart.x_label, chart.y_label, series, log_x, counts=not (x % 1).any(), names=names)
