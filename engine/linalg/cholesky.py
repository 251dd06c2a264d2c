"""Cholesky factors of a sparse matrix, in dense panels along its diagonal.

Numbering the rows breadth first keeps the entries near the diagonal. Each step is then a matrix
product, which is quick, leaves the interpreter free, and can be stopped.
"""

from functools import partial

import numpy as np

from ..arrays import Array, Table
from ..runtime.memory import require_memory
from ..runtime.progress import report
from ..runtime.threads import in_parallel, spans

_WIDE_BAND = 600


class Envelope:
    """The band that holds a symmetric CSR matrix, whose graph must be in one piece."""

    def __init__(self, matrix: Table) -> None:
        from scipy.sparse.csgraph import breadth_first_order

        size, order = matrix.shape[0], np.zeros(1, int)
        # Starting where the last search ended puts the start at one end of the graph.
        for _ in range(2):
            order = breadth_first_order(matrix, order[-1], return_predecessors=False)
        self._matrix, self._order, self._turns = matrix, order, np.argsort(order)
        self._rows = self._turns[matrix.indices]
        last = np.maximum.reduceat(self._rows, matrix.indptr[:-1])[order]
        reach = np.maximum.accumulate(np.maximum(last, np.arange(size))) + 1
        self.band = float(np.sqrt(np.mean((reach - np.arange(size)) ** 2.0)))
        self._width = 48 if self.band < _WIDE_BAND else 192
        self._spans = spans(size, self._width)
        self._stops = [int(reach[span.stop - 1]) for span in self._spans]
        self._panels: list[Array] = []

    def factorise(self, shift: float) -> None:
        """Factorise the matrix plus `shift` times the identity, or raise `LinAlgError`."""
        self._panels = panels = self._filled()
        for turn, (span, panel) in enumerate(zip(self._spans, panels, strict=True)):
            report("Solving for the map", turn / len(panels))
            width = span.stop - span.start
            corner = np.linalg.cholesky(panel[:width] + shift * np.eye(width))
            inverse = np.linalg.inv(corner)
            below = panel[width:] @ inverse.T
            update, parts = partial(self._update, turn, below), spans(len(below), self._width)
            if len(below) > _WIDE_BAND:
                in_parallel(update, parts, "Solving for the map")
            else:
                for part in parts:
                    update(part)
            # Stored so that each step of a solve is a single product.
            panel[:width], panel[width:] = inverse, below @ -inverse

    def _update(self, turn: int, below: Array, part: slice) -> None:
        target = self._panels[turn + 1 + part.start // self._width]
        change = below[part.start :] @ below[part].T
        target[: len(change), : change.shape[1]] -= change

    def _filled(self) -> list[Array]:
        width, matrix = self._width, self._matrix
        heights = np.array(self._stops) - [span.start for span in self._spans]
        require_memory(
            8 * width * heights.sum(),
            f"Solving for {len(self._order):,} rows at once",
            remedy="Use fewer landmarks, or leave them on automatic.",
            parameter="landmarks",
        )
        tops, stack = np.cumsum(heights) - heights, np.zeros((heights.sum(), width))
        columns = np.repeat(self._turns, np.diff(matrix.indptr))
        lower = self._rows >= columns
        turn, column = np.divmod(columns[lower], width)
        stack[tops[turn] + self._rows[lower] - turn * width, column] = matrix.data[lower]
        return [
            stack[top : top + height, : span.stop - span.start]
            for top, height, span in zip(tops, heights, self._spans, strict=True)
        ]

    def solve(self, block: Array) -> Array:
        """The inverse of the factorised matrix, times a block of columns."""
        block, steps = block[self._order], list(zip(self._spans, self._panels, strict=True))
        for span, panel in steps:
            solved = panel @ block[span]
            block[span] = 0
            block[span.start : span.start + len(panel)] += solved
        report("Solving for the map")
        for span, panel in reversed(steps):
            block[span] = panel.T @ block[span.start : span.start + len(panel)]
        return block[self._turns]
