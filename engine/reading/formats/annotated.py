"""A table of measurements with notes on its rows and columns, as in AnnData, Loom, 10x and BIOM."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...arrays import Array, dense
from ...data.dataset import TreatAs
from ..cells import Cells
from ..inference.label_values import as_labels
from ..options import Options, require_choice
from .bundles import Entry, cells_of, choose
from .damage import require

MISMATCH = "its names or labels do not match its numbers"
GENES = "Gene Expression"
# Of 2 or 3 numbers for each row, these are no coordinates.
_NO_MAP = re.compile(r"prob|prop|score|count|weight|velocity|hto|fate", re.IGNORECASE)


@dataclass
class Margin:
    """What is known of the rows, or of the columns."""

    names: list[str] | None = None
    labels: dict[str, list[Any]] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)

    def add_groups(self, title: str, groups: list[str], codes: Array, is_ordered: bool) -> None:
        require(are_codes_of(groups, codes), MISMATCH)
        self.labels[title] = np.array([*groups, ""], object)[codes.ravel()].tolist()
        if is_ordered:
            self.orders[title] = groups

    def add_values(self, title: str, values: Array, gaps: Array | None = None) -> None:
        if gaps is not None and gaps.any():
            require(gaps.shape == values.shape, MISMATCH)
            is_number = values.dtype.kind in "iuf"
            values = values.astype(float if is_number else object)
            values[gaps] = np.nan if is_number else ""
        self.labels[title] = as_labels(values)

    def add_texts(self, title: str, texts: list[str]) -> None:
        """For a format that stores even its numbers as text."""
        texts = ["" if text in ("NA", "None", "nan") else text for text in texts]
        try:
            values = np.array([float(text or "nan") for text in texts])
        except ValueError:
            values = np.array(texts, object)
        if any(texts):
            self.add_values(title, values)


def are_codes_of(groups: list[str], codes: Array) -> bool:
    """Whether each code is a place among the groups, or -1 for none."""
    return codes.dtype.kind in "iu" and bool(((codes >= -1) & (codes < len(groups))).all())


def annotated(entry: Entry, rows: Margin, columns: Margin, treat_as: TreatAs | None) -> Cells:
    """Every column is a measurement, and every row a sample."""
    require(entry.kind in "biufc" and entry.shape, "its table does not hold numbers")
    cells = cells_of(entry)
    for margin, size in zip((rows, columns), cells.numbers.shape, strict=True):
        parts = [margin.names, *margin.labels.values()]
        require(all(part is None or len(part) == size for part in parts), MISMATCH)
    cells.names, cells.labels, cells.orders = rows.names, rows.labels, rows.orders
    cells.titles, cells.across = columns.names or cells.titles, columns.labels
    cells.roles = dict.fromkeys(range(len(cells.titles)), "measurement")
    cells.kind, cells.treat_as, cells.is_oriented = "table", treat_as, True
    return cells


def from_anndata(
    entries: Mapping[str, Entry], rows: Margin, columns: Callable[[str], Margin], options: Options
) -> Cells:
    """The entries are X, raw/X, layers/... and obsm/..., and `columns` describes any one."""
    count = len(rows.names or ())
    entries = {name: entry for name, entry in entries.items() if entry.shape[:1] == (count,)}
    name, sheets = choose(entries, options)
    name = "X" if options.sheet is None and "X" in sheets else name
    treat_as = None if name.startswith("obsm/") else "expression"
    cells = annotated(entries[name], rows, columns(name), treat_as)
    cells.sheets, cells.sheet = sheets, name
    cells.maps = maps_among(
        {k.removeprefix("obsm/"): entry for k, entry in entries.items() if k.startswith("obsm/")}
    )
    return cells


def maps_among(entries: Mapping[str, Entry]) -> dict[str, Array]:
    """Those with two or three coordinates for each row."""
    maps = {
        name: np.array(dense(entry.read()), float)
        for name, entry in entries.items()
        if entry.kind in "iuf" and entry.shape[1:] in ((2,), (3,)) and not _NO_MAP.search(name)
    }
    return {name: coords for name, coords in maps.items() if np.isfinite(coords).any()}


def keep_one_type(cells: Cells, types: list[str], options: Options) -> None:
    """10x stores antibodies, guides and peaks among the genes. Each type is a table of its own."""
    require(len(types) == len(cells.titles), MISMATCH)
    if len(sheets := list(dict.fromkeys(types))) > 1:
        require_choice("sheet", options.sheet, sheets)
        cells.sheets = sheets
        cells.sheet = options.sheet or (GENES if GENES in sheets else sheets[0])
        cells.keep_columns([j for j, its in enumerate(types) if its == cells.sheet])
