"""What a legend says of colours, shapes, sizes and lines. It lists only what is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPen, QPolygonF

from ....engine.arrays import Array
from ...widgets.theme import Colours, faded
from ..colours.colouring import Colouring
from ..colours.grouping import distinct_texts
from ..colours.keys import BLANK_SIZE, Group, GroupKey, QuantityKey, size_at
from ..colours.palettes import BLANK_GREY
from ..lettering import write
from ..marks.basic import Stroke
from ..points.markers import PLAIN, VARIANTS, paint_marker
from ..ticks import tick_choices, tick_texts

Symbol = Callable[[QPainter, QRectF, Colours], None]
_HULL = (-7, 4), (-5, -3), (3, -4.5), (7, 1), (3, 4.5)


@dataclass(frozen=True, eq=False)
class Entry:
    text: str
    symbol: Symbol | None = None
    width: float = 0  # of the symbol
    height: float = 0


@dataclass(frozen=True, eq=False)
class Section:
    heading: str
    entries: Sequence[Entry]


def colouring_sections(
    colouring: Colouring, metrics: QFontMetricsF, point_size: float, upright: bool
) -> list[Section]:
    """A ramp stands `upright` in a legend that runs down the page."""
    sections = []
    for key in colouring.keys:
        if isinstance(key, GroupKey):
            entries = [marker_entry(group, point_size) for group in key.groups if group.shown]
            sections.append(Section(key.title, entries))
        else:
            note = " (log\N{NO-BREAK SPACE}scale)" if key.scale.is_log else ""
            entries = _quantity_entries(key, metrics, point_size, upright)
            sections.append(Section(key.title + note, entries))
    return sections


def marker_entry(group: Group, point_size: float, variant: int = PLAIN) -> Entry:
    size = 7.5 if group.size is None else group.size * point_size

    def paint(painter: QPainter, box: QRectF, on: Colours) -> None:
        paint_group(painter, box.center(), group, size, on, variant)

    return Entry(group.name, paint, size + 3, size + 2)


def stroke_entry(stroke: Stroke) -> Entry:
    return Entry(
        stroke.title,
        partial(_paint_stroke, stroke),
        9 if stroke.shape in ("cross", "dot") else 17,
    )


def _quantity_entries(
    key: QuantityKey, metrics: QFontMetricsF, point_size: float, upright: bool
) -> list[Entry]:
    scale, entries = key.scale, []
    low, high = (
        usual if limit is None else min(max(limit, scale.low), scale.high)
        for limit, usual in zip(key.limits, (scale.low, scale.high), strict=True)
    )
    start, end = scale.shares([low, high]).tolist()
    if key.ramp is not None and key.shown_bars.any():
        ramp = key.ramp[round(255 * start) : round(255 * max(start, end)) + 1]
        entries.append(_ramp_entry(ramp, _ramp_numbers(key, low, high), metrics, upright))
    if "size" in key.channels and key.shown_bars.any():
        shares, slack = np.linspace(start, end, 3).tolist(), (end - start) / 7
        values = sorted({scale.round_value_at(share, slack) for share in shares})
        for text, share in zip(distinct_texts(values), scale.shares(values), strict=True):
            colour = () if key.ramp is None else tuple(key.ramp[round(255 * share)].tolist())
            group = Group(text, colour, 0, size=float(size_at(share)))
            entries.append(marker_entry(group, point_size))
    if key.blanks:
        colour = () if key.ramp is None else BLANK_GREY
        size = BLANK_SIZE if "size" in key.channels else None
        entries.append(marker_entry(Group("(blank)", colour, 0, size=size), point_size))
    return entries


def _ramp_numbers(key: QuantityKey, low: float, high: float) -> list[tuple[float, str]]:
    """Round ones with their shares of the ramp, and each end that some rows lie beyond."""
    scale, texts = key.scale, scale_ends(key, low, high)
    span = np.log10([low, high]).tolist() if scale.is_log else [low, high]
    ends = list(zip((0.0, 1.0), texts, strict=True))
    choices = tick_choices(span[0], span[1], scale.is_log, scale.is_whole)
    ticks = next((some for some in choices if len(some) <= 5), [])
    shares = [(tick - span[0]) / (span[1] - span[0]) for tick in ticks]
    numbers = [end for end in ends if end[1][0] in "≤≥"]
    marked = [share for share, _ in numbers]  # These are longer, and need more room.
    for share, text in zip(shares, tick_texts(ticks, scale.is_log), strict=True):
        if all(abs(share - other) > (0.32 if other in marked else 0.19) for other, _ in numbers):
            numbers.append((share, text))
    if len(numbers) > 1:
        return numbers
    return ends if high > low else ends[:1]


def _ramp_entry(
    ramp: Array, numbers: list[tuple[float, str]], metrics: QFontMetricsF, upright: bool
) -> Entry:
    line, widest = metrics.height(), max(metrics.horizontalAdvance(text) for _, text in numbers)
    thick = 0.8 * line
    long = 6 * line if upright else max(7 * line, (len(numbers) + 0.5) * (widest + 2))
    halves = [(share * long, metrics.horizontalAdvance(text) / 2) for share, text in numbers]
    before = max(0, *(half - at for at, half in halves))
    after = max(long, *(at + half for at, half in halves))

    def paint(painter: QPainter, box: QRectF, on: Colours) -> None:
        if upright:
            bar = QRectF(box.x(), box.y() + line / 2, thick, long)
        else:
            bar = QRectF(box.x() + before, box.y() + 0.2 * line, long, thick)
        paint_ramp(painter, bar, ramp, upright)
        painter.setPen(QPen(QColor(on.ink), 0.7, c=Qt.PenCapStyle.FlatCap))
        for share, text in numbers:
            if upright:
                at, way = QPointF(bar.right(), bar.bottom() - share * long), QPointF(2.5, 0)
                write(painter, at + way * 2, text.replace("-", "−"))
            else:
                at, way = QPointF(bar.left() + share * long, bar.bottom()), QPointF(0, 2.5)
                write(painter, at + way + QPointF(0, line / 2), text.replace("-", "−"), 0.5)
            painter.drawLine(at, at + way)

    width, height = (thick + 5 + widest, long + line) if upright else (before + after, 2.2 * line)
    return Entry("", paint, width, height)


def scale_ends(key: QuantityKey, low: float, high: float) -> list[str]:
    """The two ends of a ramp, each marked if some rows that are drawn lie beyond it."""
    (start, end), (least, most) = distinct_texts([low, high]), key.limits
    least = key.scale.least if least is None else max(least, key.scale.least)
    most = key.scale.most if most is None else min(most, key.scale.most)
    return [f"≤ {start}" if least < low else start, f"≥ {end}" if most > high else end]


def paint_group(
    painter: QPainter, at: QPointF, group: Group, size: float, on: Colours, variant: int = PLAIN
) -> None:
    """One with no colour of its own is in ink."""
    paper, ink = QColor(on.paper), QColor(on.ink)
    tint = QColor(*group.colour) if group.colour else ink
    paint_marker(painter, at, group.shape * VARIANTS + variant, size, tint, paper, ink)


def paint_ramp(painter: QPainter, box: QRectF, ramp: Array, upright: bool = False) -> None:
    gradient = QLinearGradient(box.bottomLeft(), box.topLeft() if upright else box.bottomRight())
    for share in np.linspace(0, 1, 17).tolist():
        gradient.setColorAt(share, QColor(*ramp[round(share * (len(ramp) - 1))].tolist()))
    painter.fillRect(box, gradient)


def _paint_stroke(stroke: Stroke, painter: QPainter, box: QRectF, on: Colours) -> None:
    pen, middle = stroke.pen(on), box.center()
    shaft = QLineF(box.left() + 1, middle.y(), box.right() - 1, middle.y())
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    match stroke.shape:
        case "ring":
            painter.drawEllipse(middle, 4.5, 4.5)
        case "ellipse":
            painter.drawEllipse(middle, 7.5, 4.5)
        case "area":
            painter.setBrush(faded(on.muted, 0.14))
            painter.drawPolygon(QPolygonF([middle + QPointF(*corner) for corner in _HULL]))
        case "cross":
            for reach in (QPointF(3, 0), QPointF(0, 3)):
                painter.drawLine(middle - reach, middle + reach)
        case "arrow":
            painter.drawLine(shaft)
            for turn in (157, -157):
                painter.drawLine(QLineF.fromPolar(6, turn).translated(shaft.p2()))
        case "path":
            painter.drawLine(shaft)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen.color())
            head = QPointF(4, 0), QPointF(-3, 2.8), QPointF(-3, -2.8)
            painter.drawPolygon(QPolygonF([middle + corner for corner in head]))
        case "dot":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen.color())
            painter.drawEllipse(middle, 2.5, 2.5)
        case "line":
            painter.drawLine(shaft)
