"""How far columns are alike, by their titles and by their values."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from . import vocabulary

_NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass
class Columns:
    """What is known of each column. Every array has one entry for each."""

    titles: list[str]
    values: Array
    of_features: bool  # the rows are genes, proteins or peaks, so the block is their samples
    of_places: bool  # the rows are sites, so whole numbers count what lives there
    rows: int  # of the whole table

    def __post_init__(self) -> None:
        present = np.isfinite(self.values)
        values = self.values = np.where(present, self.values, np.nan)
        count, ordered = present.sum(axis=0).clip(1), np.sort(values, axis=0)
        self.low, self.middle, self.high = (
            np.nan_to_num(ordered[((count - 1) * share).astype(int), np.arange(len(count))])
            for share in (0, 0.5, 1)
        )
        filled = np.where(present, values, self.middle)
        self.spread = np.abs(filled - self.middle).sum(axis=0) / count
        self.levels = 1 + (np.diff(ordered, axis=0) > 0).sum(axis=0)
        self.zeros = (values == 0).sum(axis=0) / count
        if np.median(self.zeros) == 0 and present.mean() < 0.6:
            # Species tables are often left blank where nothing was found.
            self.zeros = 1 - present.mean(axis=0)
        fractions = (np.nan_to_num(values) % 1 != 0).sum(axis=0)
        self.is_whole = fractions <= 0.2 * (present & (values != 0)).sum(axis=0)
        keys = list(map(vocabulary.key, self.titles))
        self.context = _contexts(keys, self.of_features)
        self.is_rest = np.array([vocabulary.REST.match(key) is not None for key in keys])
        self.shapes = [_shape(title) for title in self.titles]
        self._filled, self._keys = filled, keys

    @cached_property
    def _ranks(self) -> Array:
        ranks = np.column_stack([np.searchsorted(np.sort(c), c) for c in self._filled.T])
        ranks = ranks - ranks.mean(axis=0)
        return ranks / np.linalg.norm(ranks, axis=0).clip(1e-9)

    def agreement(self, block: Array) -> Array:
        """Each column's rank correlation with the block as a whole."""
        common = self._ranks[:, block].mean(axis=1)
        return common @ self._ranks / max(1e-9, float(np.linalg.norm(common)))

    def closest_match(self, block: Array) -> Array:
        """Each column's highest rank correlation with another in the block."""
        correlations = self._ranks.T @ self._ranks
        np.fill_diagonal(correlations, 0)
        return correlations[:, block].max(axis=1)

    def family(self) -> Array:
        """The most columns whose titles differ only by a number, or start or end alike."""
        parts = [key.split() if " " in key else [""] for key in self._keys]
        best = np.zeros(len(parts), bool)
        for marks in (self.shapes, [part[0] for part in parts], [part[-1] for part in parts]):
            for mark, count in Counter(filter(None, marks)).most_common(1):
                if count > best.sum():
                    best = np.array(marks) == mark
        return best

    def in_series(self) -> Array:
        """The columns that are numbered along with at least two others."""
        sizes = Counter(self.shapes)
        return np.array([bool(shape) and sizes[shape] > 2 for shape in self.shapes])

    def on_one_scale(self, block: Array, factor: float) -> bool:
        spread, middle = self.spread[block], self.middle[block]
        usual = np.median(spread)
        is_near = np.abs(middle - np.median(middle)) <= factor * usual
        return bool(
            (is_near & (spread <= factor * usual) & (factor * spread >= usual)).mean() > 0.8
        )

    def within_range(self, block: Array) -> Array:
        """The columns whose level and spread are like those of some in the block."""
        spread, middle = self.spread[block], self.middle[block]
        slack = 2 * np.median(spread)
        is_level = (self.middle >= middle.min() - slack) & (self.middle <= middle.max() + slack)
        return is_level & (self.spread >= spread.min() / 1.5) & (self.spread <= 1.5 * spread.max())

    def of_other_kind(self, block: Array) -> Array:
        """The columns with fractions among counts, or with negative numbers among amounts."""
        is_counts = self.is_whole[block].mean() > 0.95
        is_amounts = (self.low[block] >= 0).all()
        return (is_counts & ~self.is_whole & (self.zeros < 0.25)) | (is_amounts & (self.middle < 0))


def is_too_narrow_for_species(rows: int, width: int) -> bool:
    """So many samples would have turned up more of them."""
    return width < 30 and rows > 30 * width


def _contexts(keys: list[str], of_features: bool) -> Array:
    found = np.array([vocabulary.context(key) for key in keys], object)
    if of_features:
        # A sample may well be called "Soil" or "Light".
        found[(found != "tally") & (found != "annotation")] = ""
    # Among the samples A, B, C or the species codes AB, CA, a short title is one more of those.
    sizes = np.array([len(key) if key.isalpha() else 0 for key in keys])
    for size in (1, 2):
        if ((sizes == size) & (found == "")).sum() >= size:
            found[sizes == size] = ""
    return found


def _shape(title: str) -> str:
    """'wl#' for 'wl402', ';' for any lineage, and nothing for a title without a pattern."""
    if vocabulary.LINEAGE.search(title):
        return ";"
    shape, numbers = _NUMBER.subn("#", title)
    return shape if numbers else ""
