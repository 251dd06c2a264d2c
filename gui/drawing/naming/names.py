"""The names on a map. All are placed together, whether of rows, of species or of arrows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from ....engine.arrays import Array
from ....engine.wording import counted
from ...widgets.theme import Colours, faded
from ..camera import Name, Projection
from ..marks.basic import Areas, Texts, Vectors
from ..marks.paths import Steps
from .group_names import tag_key
from .placing import place_names
from .spots import Ground, Labels, leaders_to

_WIDEST = 16  # lines of text; a longer name is cut short
_MOST_OBSTACLES = 20_000
_FEW = 60
# Among more points than these a name may cover some: an arrow's, to stay at its tip, and any.
_CLOUD, _CROWD = 100, 1_500
_FULLEST = 0.45  # of the page that names may cover
# The most names that are tried, and the most times that one may push others aside.
_ON_SCREEN, _IN_PRINT = (150, 12), (600, 1_500)


@dataclass(frozen=True, eq=False)
class Names:
    sources: Sequence[Texts | Vectors]
    avoided: Sequence[Steps | Vectors | Areas]  # Names keep off their lines if they can.
    points: Array
    moved: Mapping[str, Sequence[float]] = field(default_factory=dict)  # in lines, from its point
    dropped: Sequence[str] = ()
    for_screen: bool = False
    beneath: ClassVar[bool] = False

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        fonts = {False: painter.font(), True: QFont(painter.font())}
        fonts[True].setItalic(True)
        if not view.names:
            view.names.extend(self._placed(view, fonts))
        placed = [name for name in view.names if name.box]
        painter.save()
        for name in placed:
            assert name.box
            view.written.append(name.box)
            if name.leader:
                painter.setPen(QPen(faded(getattr(colours, name.colour), 0.55), 0.6))
                painter.drawLine(name.leader)
            if _may_cover(name, len(self.points)):
                painter.fillRect(name.box, faded(colours.paper, 0.7))
            painter.setPen(QColor(getattr(colours, name.colour)))
            painter.setFont(fonts[name.is_italic])
            baseline = name.box.center().y() + 0.42 * QFontMetricsF(painter.font()).capHeight()
            painter.drawText(QPointF(name.box.left() + 1, baseline), name.text)
        painter.restore()
        if self.for_screen and (missing := names_left_out(view)):
            painter.setPen(QColor(colours.muted))
            corner = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
            note = f"No room for {counted(missing, 'name')}"
            painter.drawText(view.rect.adjusted(6, 0, 0, -3), corner, note)

    def _placed(self, view: Projection, fonts: dict[bool, QFont]) -> list[Name]:
        most, pushes = _ON_SCREEN if self.for_screen else _IN_PRINT
        metrics = {is_italic: QFontMetricsF(font) for is_italic, font in fonts.items()}
        line, dropped = metrics[False].height(), set(self.dropped)
        wanted = most + len(dropped)
        sources = sorted(self.sources, key=_turn_for_room)
        names = [name for one in sources for name in one.names(view, line, wanted)]
        names = [name for name in names if name.key not in dropped]
        names.sort(key=lambda name: (name.key not in self.moved, not name.is_first))
        sizes = np.zeros((min(len(names), most), 2))
        for name, size in zip(names, sizes, strict=False):
            own, text = metrics[name.is_italic], " ".join(name.text.split())
            name.text = own.elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST * line)
            size[:] = own.horizontalAdvance(name.text) + 2, 0.92 * line
        room = _FULLEST * view.rect.width() * view.rect.height()
        tried = names[: np.count_nonzero(sizes.prod(axis=1).cumsum() < room)]
        held = sum(name.key in self.moved for name in tried)
        for name, size in zip(tried[:held], sizes, strict=False):
            _hold(name, size, line * np.array(self.moved[name.key]), view)
        if free := tried[held:]:
            anchors = np.array([name.at for name in free])
            leanings = np.array([name.leaning for name in free])
            ground = self._ground(view, tried[:held])
            may_cover = np.array([_may_cover(name, len(ground.points)) for name in free])
            of_arrows = np.array([name.is_of_arrow for name in free])
            labels = Labels(anchors, sizes[held : len(tried)], leanings, may_cover, of_arrows)
            found = place_names(labels, ground, pushes)
            for name, box, has_leader in zip(free, *found, strict=True):
                if np.isfinite(box).all():
                    _stand(name, box, has_leader, view)
        return names

    def _ground(self, view: Projection, held: list[Name]) -> Ground:
        places = [self.points[:: len(self.points) // _MOST_OBSTACLES + 1]]
        places += [one.places for one in self.sources if isinstance(one, Texts) and one.crossed]
        page = view(np.vstack(places))
        boxes = [*view.written, *(name.box for name in held if name.box)]
        lines = [name.leader for name in held if name.leader]
        lines += [line for one in self.avoided for line in one.shafts(view)]
        return Ground(
            np.array(view.rect.getCoords()),
            page[view.visible(page)],
            view.point_size / 2 + 0.5,
            np.array([box.getCoords() for box in boxes]),
            np.array([line.toTuple() for line in lines]),
        )


def _may_cover(name: Name, points: int) -> bool:
    return points > (_CLOUD if name.is_of_arrow else _CROWD)


def _turn_for_room(source: Texts | Vectors) -> tuple[bool, bool]:
    """Rows come before species, unless they are so many that they would take all the room."""
    return len(source.texts) > _FEW, isinstance(source, Texts) and source.crossed


def name_at(view: Projection, point: QPointF) -> Name | None:
    """The name of a row, a mark or a group that was painted there."""
    names = list(view.names)
    for tag in view.tags:
        at = view(tag.place[None])[0].tolist()
        names.append(Name(tag_key(tag.text), tag.text, at, box=tag.box.translated(*at)))
    return next((name for name in names if name.box and name.box.contains(point)), None)


def offset_of(name: Name, way: QPointF, line: float) -> list[float]:
    """What `moved` must hold for a name that is dragged this far."""
    assert name.box
    offset = (name.box.center() + way - QPointF(*name.at)) / line
    return [offset.x(), offset.y()]


def names_left_out(view: Projection) -> int:
    """How many names were asked for and found no room, once the view has been painted."""
    return sum(name.stands_for for name in view.names) - sum(bool(one.box) for one in view.names)


def _hold(name: Name, size: Array, offset: Array, view: Projection) -> None:
    """A name that the user has moved stays there, but within the page."""
    frame = np.array(view.rect.getCoords())
    centre = np.clip(name.at + offset, frame[:2] + size / 2, frame[2:] - size / 2)
    gap = np.maximum(np.abs(centre - name.at) - size / 2, 0).max() - view.point_size / 2
    _stand(name, np.concatenate([centre - size / 2, centre + size / 2]), gap > 0.3 * size[1], view)


def _stand(name: Name, box: Array, has_leader: bool, view: Projection) -> None:
    name.box = QRectF(QPointF(*box[:2].tolist()), QPointF(*box[2:].tolist()))
    if has_leader:
        name.leader = QLineF(*leaders_to(np.array(name.at), box, view.point_size / 2 + 1).tolist())
