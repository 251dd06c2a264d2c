"""What is worked out in the background about the runs and the selection."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QObject, QTimer

from ..engine.arrays import Array
from ..engine.embedding import Embedding
from ..engine.exhibits import Links
from ..engine.geometry.geodesics import shortest_path
from ..engine.preparing.prepare import Prepared
from ..engine.quality.assess import Assessment, assess, point_errors
from ..engine.quality.shepard import true_and_false_neighbours
from .drawing.marks import Stroke
from .workspace import Annotation, Workspace


class Analysis(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        # A pause, so that a slider that is being dragged does not compete with its own scoring.
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._assess_next)
        workspace.current_changed.connect(self._soon.start)
        workspace.runs_changed.connect(self._soon.start)
        workspace.current_changed.connect(self._explain_selection)
        workspace.selection_changed.connect(self._explain_selection)

    def _assess_next(self) -> None:
        workspace = self._workspace
        current, cache = workspace.current, workspace.cache
        waiting = [run for run in workspace.runs if run.result and run.scores is None]
        if current and current.result and current.errors is None and current.scores != {}:
            waiting.insert(0, current)
        if not waiting or workspace.jobs.busy("assess"):
            return
        run = waiting[0]
        assert run.result
        coords = run.result.coords

        def work() -> Iterator[Assessment | Array]:
            prepared = run.judged_by(cache)
            yield run.assessment or assess(prepared, coords)
            if run is current:
                yield point_errors(prepared, coords)

        def take(found: Assessment | Array) -> None:
            if isinstance(found, Assessment):
                run.assessment, run.scores = found, found.scores
            else:
                run.errors = found
                if workspace.colour_by[0] == "error":
                    workspace.recolour()
            workspace.assessed.emit()

        def give_up(_error: Exception) -> None:
            run.scores = {}
            workspace.assessed.emit()

        workspace.jobs.start("assess", work, take, on_error=give_up, on_end=self._soon.start)

    def _explain_selection(self) -> None:
        """One row shows its true neighbours, and two the path between them."""
        workspace = self._workspace
        run, cache, rows = workspace.current, workspace.cache, np.flatnonzero(workspace.selection)
        workspace.jobs.cancel("explain")
        workspace.annotate("selection", [])
        if not (run and (result := run.result) and 1 <= len(rows) <= 2):
            return

        def work() -> list[Annotation]:
            if len(rows) == 2:
                return _path(result, *rows.tolist())
            return _neighbours(run.judged_by(cache), result.coords, int(rows[0]))

        workspace.jobs.start("explain", work, lambda found: workspace.annotate("selection", found))


def _neighbours(prepared: Prepared, coords: Array, row: int) -> list[Annotation]:
    true, false = true_and_false_neighbours(
        prepared, coords, row, min(10, max(1, len(coords) // 5))
    )
    spokes = np.column_stack([np.full(len(true), row), true])
    found = [
        Annotation(spokes, Stroke(f"{len(true)} nearest in the data", "good", 1.4)),
        Annotation(false, Stroke(f"{len(false)} near only on the map", "warning", 1.6)),
    ]
    return [one for one in found if len(one.rows)]


def _path(result: Embedding, first: int, second: int) -> list[Annotation]:
    graph = [one for one in result.exhibits if isinstance(one, Links) and one.lengths is not None]
    graph = [links for links in graph if links.style != "dropped"]
    prepared = result.fit.prepared
    ends = prepared.rows.targets[[first, second]]
    if not graph or ends.min() < 0:
        return []
    pairs = np.vstack([links.pairs for links in graph])
    lengths = np.concatenate([np.asarray(links.lengths) for links in graph])
    # A row that is not in the graph joins it at the nearest one that is.
    space, members = prepared.space, np.unique(pairs)
    gaps = space.block(ends, prepared.rows.targets[members]) * space.unit
    rows, length = shortest_path(pairs, lengths, *members[gaps.argmin(axis=1)].tolist())
    length += gaps.min(axis=1).sum()
    straight = space.block(ends[:1], ends[1:])[0, 0] * space.unit
    return [
        Annotation(
            np.array(list(pairwise([first, *rows, second]))),
            Stroke(f"Along the graph: {length:.3g}", "warning", 2.5),
        ),
        Annotation(
            np.array([[first, second]]),
            Stroke(f"Straight: {straight:.3g}", "ink", 1.6, dashed=True),
        ),
    ]
