"""The clusters that were found: in words, as a label, as tables, and as a project keeps them."""

from dataclasses import dataclass, field, fields, replace
from itertools import combinations
from typing import Any

import numpy as np

from ...arrays import Array
from ...core.analysis import Analysis
from ...data.dataset import Dataset
from ...data.tabular import Columns, Tabular, label_columns
from ...records import NOT_STORED, fields_of
from ...wording import counted, unique_name
from ..shuffles import LEVEL

CLUSTERS = "clusters"  # the kind of analysis
LEAST_P = 0.001  # the simulations can tell no finer
_DERIVED = "found as clusters"


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Tabular):
    labels: Array  # for each row, its cluster, from 0 for the largest; -1 for none
    names: list[str] = field(default_factory=list)
    traits: list[list[str]] = field(default_factory=list)  # what sets each apart
    # Clusters x clusters: about how often one group, cut in two, shows so clear a gap.
    p: Array = field(default_factory=lambda: np.ones((0, 0)))
    like: str = ""  # the data's own label that they agree with best, if any
    mostly: list[str] = field(default_factory=list)  # each cluster's commonest group in that
    asked: int | None = None  # the count that was given
    notes: list[str] = field(default_factory=list)
    distances: str = ""  # those that they were found by, in words
    data: Dataset | None = field(default=None, metadata=NOT_STORED)  # for the names of its rows

    def __repr__(self) -> str:
        return f"<Clusters: {self.summary}>"

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> Array:
        return np.bincount(self.labels + 1, minlength=self.count + 1)[1:]

    @property
    def is_real(self) -> Array:
        """Clusters x clusters: whether a real gap parts them."""
        return self.p <= LEVEL

    @property
    def summary(self) -> str:
        if not self.count:
            return "No clusters: the data has no gap that one group would not show by chance."
        real, pairs = int(self.is_real.sum()) // 2, self.count * (self.count - 1) // 2
        found = counted(self.count, "cluster") + (", as asked" if self.asked else "")
        if not pairs:
            return f"{found}."
        if real == pairs:
            return f"{found}, with a real gap between {'them' if pairs == 1 else 'every two'}."
        if not real:
            return f"{found}, but no real gap parts them: they may be slices of one group."
        return f"{found}. A real gap parts {real} of the {pairs} pairs."

    def of_rows(self, count: int) -> Array:
        """The labels of so many rows. Those that were added later are in no cluster."""
        labels = self.labels[:count]
        return np.pad(labels, (0, count - len(labels)), constant_values=-1)

    def row_names(self, count: int) -> list[str]:
        return np.array([*self.names, ""], object)[self.of_rows(count)].tolist()

    def added_to(self, data: Dataset) -> Dataset:
        """The data with these clusters as a label, in place of the last that were found."""
        if self.count:
            return data.with_label(label_title(data), self.row_names(len(data)), _DERIVED)
        if (title := label_title(data)) not in data.labels:
            return data
        labels = {name: values for name, values in data.labels.items() if name != title}
        derived = {name: how for name, how in data.derived.items() if name != title}
        return replace(data, labels=labels, derived=derived)

    def cluster_columns(self) -> Columns:
        like = [(f"mostly ({self.like})", self.mostly)] if self.like else []
        return [("cluster", self.names), ("rows", self.sizes.tolist()), *like]

    def row_columns(self, names: list[str]) -> Columns:
        """Clusters are numbered from 1, as in their names."""
        numbers = [label + 1 if label >= 0 else None for label in self.of_rows(len(names)).tolist()]
        return [("name", names), ("cluster", numbers), ("cluster name", self.row_names(len(names)))]

    def _table(self) -> tuple[Columns, Any]:
        assert self.data is not None
        _, *own = self.row_columns(self.data.names)
        return [*label_columns(self.data), *own], self.data.pandas_index

    def gap_columns(self) -> Columns:
        pairs, real = list(combinations(range(self.count), 2)), self.is_real
        return [
            ("first", [self.names[a] for a, _ in pairs]),
            ("second", [self.names[b] for _, b in pairs]),
            ("real gap", ["yes" if real[pair] else "no" for pair in pairs]),
            ("p", [float(self.p[pair]) for pair in pairs]),
        ]

    def as_analysis(self) -> Analysis:
        return Analysis(CLUSTERS, {"count": self.asked}, fields_of(self))

    @classmethod
    def from_analysis(cls, analysis: Analysis) -> "Clusters":
        known = {one.name for one in fields(cls)}
        return cls(**{name: value for name, value in analysis.results.items() if name in known})


def label_title(data: Dataset) -> str:
    """Where the clusters go. A label that has been changed by hand is never written over."""
    untouched = [title for title, how in data.derived.items() if how == _DERIVED]
    found = [title for title in untouched if title in data.labels]
    return found[-1] if found else unique_name("cluster", [*data.labels, *data.columns])
