"""Keeping a data set's preparations, so that later runs reuse their distances and neighbours."""

import threading
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.rows import some_rows
from ..errors import LowdimError
from ..progress import report
from .prepare import Prepared, prepare


class PreparedCache:
    def __init__(self, data: Dataset, most: int | None = 2) -> None:
        self.data, self._most = data, most
        self._known: dict[Hashable, Prepared] = {}
        self._lock = threading.Lock()

    def get(
        self,
        settings: Mapping[str, Any],
        rows: Array | None = None,
        labels: Collection[str] | None = None,
    ) -> Prepared:
        """Prepare the data, or only some `rows` of it, as if it had only some `labels`."""
        # Two jobs often want the same thing at once, and the second should wait for the first.
        while not self._lock.acquire(timeout=0.05):
            report("Preparing columns")
        try:
            return self._get(settings, rows, labels)
        finally:
            self._lock.release()

    def _get(
        self, settings: Mapping[str, Any], rows: Array | None, labels: Collection[str] | None
    ) -> Prepared:
        settings = {} if settings.get("metric") == "precomputed" else settings
        data = self.data
        if labels is not None:
            data = replace(data, labels={n: v for n, v in data.labels.items() if n in labels})
        key = (*sorted(settings.items()), *data.labels, None if rows is None else rows.tobytes())
        if (found := self._known.pop(key, None)) is None:
            if rows is not None and (not len(rows) or rows[0] < 0 or rows[-1] >= len(data)):
                raise LowdimError(
                    "The rows to map are not among the data's.",
                    remedy=f"Give row numbers from 0 to {len(data) - 1:,}.",
                )
            basis = data if rows is None else some_rows(data, rows)
            found = within(prepare(basis, **settings), self.data, rows)
        self._known[key] = found
        for stale in list(self._known)[: -self._most] if self._most else ():
            # Runs still hold it, but need not keep its distances alive.
            self._known.pop(stale, found).space.cache.clear()
        return found


def within(prepared: Prepared, data: Dataset, rows: Array | None) -> Prepared:
    """Restate `prepared` for `data`, of whose rows it knows only `rows`, or all if None."""
    if rows is None:
        return replace(prepared, data=data)
    targets, hollow = np.full(len(data), -1), np.zeros(len(data), bool)
    targets[rows], hollow[rows] = prepared.targets, prepared.hollow
    return replace(
        prepared,
        data=data,
        rows=rows if prepared.rows is None else rows[prepared.rows],
        sources=rows[prepared.sources],
        targets=targets,
        hollow=hollow,
    )
