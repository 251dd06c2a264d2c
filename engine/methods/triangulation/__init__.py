from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np

from ...core.exhibits import Links
from ...core.parameters import Param
from ...core.registry import RECALLED, method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.rounding import first_largest
from ...runtime.threads import spans
from .placing import ByTriangulation, place_in_turn, spanning_tree

_FRAMES = 60


@method(
    "triangulation",
    "Triangulation",
    family="Distance preserving",
    reference="Lee, Slagle & Blum 1977",
    basis=f"{RECALLED} The choice between mirror images is Lowdim's.",
    keeps_units=True,
    dims=(2, 2),
    bytes_per_pair=16,
)
def triangulation(
    task: Task,
    *,
    variant: Annotated[
        Literal["second-nearest", "reference-point"],
        Param(
            "Which distance a row keeps besides its link in the tree: that to a second near "
            "neighbour, or that to the root.",
            captions={"second-nearest": "Second nearest neighbour"},
        ),
    ] = "second-nearest",
    root: Annotated[
        int | None,
        Param(
            "The number of the row to start from, counting from 1. Automatic takes the most "
            "central row.",
            label="Root row",
            min=1,
        ),
    ] = None,
) -> Iterator[Layout]:
    """Keeps two distances of each row exactly, among them that to its nearest neighbour.

    Rows are placed one at a time along the minimum spanning tree, each at its true distance from
    its parent and from one other placed row. Of the two places that allows, it takes the one that
    better suits its ten nearest placed rows. All other distances can be far from true.
    """
    matrix = task.space.matrix()
    first = first_largest(-(matrix @ task.space.weights)) if root is None else _row(task, root)
    task.chosen["root"] = root or int(task.rows.sources[first]) + 1
    tree = spanning_tree(matrix, first)
    place = ByTriangulation(first if variant == "reference-point" else -1)
    links = Links("Spanning tree", np.column_stack([tree.parents[tree.order], tree.order])[1:])
    coords, count = np.zeros((len(matrix), 2)), len(matrix)
    for turns in spans(count, -(-count // _FRAMES)):
        place_in_turn(coords, matrix, tree, turns, place.reference)
        # A row that waits its turn sits on its nearest placed ancestor.
        seats = tree.parents.copy()
        seats[tree.order[: turns.stop]] = tree.order[: turns.stop]
        while (seats != seats[seats]).any():
            seats = seats[seats]
        yield Layout(coords[seats], place, progress=turns.stop / count, exhibits=[links])


def _row(task: Task, number: int) -> int:
    targets = task.rows.targets
    if number > len(targets):
        raise LowdimError(
            f"There is no row {number:,} to be the root.",
            remedy=f"Use 1 to {len(targets):,}.",
            parameter="root",
        )
    if targets[number - 1] < 0:
        raise LowdimError(
            f"Row {number:,} cannot be the root, as it is empty or is not one of the landmarks.",
            remedy="Choose another row, or set the landmarks to 0.",
            parameter="root",
        )
    return int(targets[number - 1])
