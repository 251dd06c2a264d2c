"""The way between two rows along the graph that a map was made from."""

from typing import NamedTuple

import numpy as np

from ..core.embedding import Embedding
from ..core.exhibits import Links
from ..geometry.geodesics import shortest_path


class GraphPath(NamedTuple):
    rows: list[int]  # from the first row to the second
    length: float  # in the prepared data's units
    straight: float  # the distance between its ends


def path_between(result: Embedding, first: int, second: int) -> GraphPath | None:
    """None if the method used no such graph, or if either row is not on the map."""
    graph = [
        links
        for links in result.exhibits
        if isinstance(links, Links) and links.lengths is not None and links.style != "dropped"
    ]
    space, targets = result.fit.seen.space, result.fit.seen.rows.targets
    ends = targets[[first, second]]
    if not graph or ends.min() < 0:
        return None
    pairs = np.vstack([links.pairs for links in graph])
    lengths = np.concatenate([np.asarray(links.lengths) for links in graph])
    # A row that is not in the graph joins it at the nearest one that is.
    members = np.unique(pairs)
    gaps = space.block(ends, targets[members]) * space.unit
    rows, length = shortest_path(pairs, lengths, *members[gaps.argmin(axis=1)].tolist())
    return GraphPath(
        list(dict.fromkeys([first, *map(int, rows), second])),
        float(length + gaps.min(axis=1).sum()),
        float(space.block(ends[:1], ends[1:])[0, 0] * space.unit),
    )
