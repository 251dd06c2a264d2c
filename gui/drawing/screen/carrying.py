"""While a view moves, names travel with their points. Placed afresh, they would hop and lag."""

from collections import Counter
from dataclasses import replace

from PySide6.QtCore import QPointF

from ..camera import Projection
from ..naming.group_names import GroupNames
from ..naming.names import Names
from ..scenes.scene import Scene

_MOST_FOLLOWED = 600


def has_names(scene: Scene) -> bool:
    return any(isinstance(mark, Names | GroupNames) for mark in scene.marks)


def carry_names(scene: Scene, still: Projection, view: Projection, line: float) -> None:
    """Give `view` the names as they stood before it began to move."""
    view.tags.extend(still.tags)
    if not still.names:
        return
    sources = [one for mark in scene.marks if isinstance(mark, Names) for one in mark.sources]
    names = [name for one in sources for name in one.names(view, line, _MOST_FOLLOWED)]
    counts = Counter(name.key for name in names)
    places = {name.key: name.at for name in names if counts[name.key] == 1}
    for name in still.names:
        if name.box and (at := places.get(name.key)):
            shift = QPointF(*at) - QPointF(*name.at)
            box, leader = name.box.translated(shift), name.leader and name.leader.translated(shift)
            view.names.append(replace(name, at=at, box=box, leader=leader, stands_for=1))
