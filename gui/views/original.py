"""The data itself in 3-D: three of its columns, or its principal components."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QStringListModel

from ...engine.arrays import Array, dense
from ...engine.exhibits import Links, Net
from ...engine.geometry.align import with_dims
from ...engine.geometry.components import principal_components
from ...engine.geometry.scaling import principal_coordinates
from ...engine.preparing.cache import PreparedCache
from ...engine.preparing.prepare import Prepared
from ..drawing.camera import Bounds
from ..drawing.figure import Drawing, scene_drawing
from ..layers import original_scene
from ..pane import LinkedCanvas, View
from ..widgets import column, combo_box, holder, label, row
from ..workspace import Workspace


@dataclass(frozen=True, eq=False)
class _Axes:
    prepared: Prepared
    coords: Array
    names: list[str]
    directions: Array | None = None  # in the prepared columns
    origin: Array | float = 0.0

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.of(self.coords)

    def place(self, points: Array) -> Array:
        if self.directions is None or points.shape[1] != len(self.directions):
            return np.full((len(points), 3), np.nan)
        return (points - self.origin) @ self.directions


def _axes_of(cache: PreparedCache, settings: dict[str, str], columns: list[str] | None) -> _Axes:
    prepared = cache.get(settings | {"metric": "euclidean"})
    space, known = prepared.space, prepared.columns
    if space.points is None:
        coords = prepared.rows.spread(principal_coordinates(space, 3))
        return _Axes(prepared, coords, [f"PCo {axis}" for axis in (1, 2, 3)])
    if columns is None and len(known) > 3:
        found = principal_components(space.points, space.weights, 3)
        shares = found.variances / found.total_variance
        names = [f"PC {axis + 1} ({share:.0%})" for axis, share in enumerate(shares)]
        return _Axes(prepared, prepared.rows.spread(found.scores), names, found.axes, found.mean)
    names = [name for name in columns or () if name in known] or known[:3]
    chosen = [known.index(name) for name in names]
    coords = prepared.rows.spread(with_dims(dense(space.points[:, chosen]), 3))
    directions = with_dims(np.equal.outer(np.arange(len(known)), chosen).astype(float), 3)
    return _Axes(prepared, coords, names, directions)


class OriginalView(View):
    lag = 120

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setProperty("role", "pane")
        self.canvas = LinkedCanvas(workspace)
        self.canvas.setAccessibleName("Original data")
        self._axes: _Axes | None = None
        self._exhibits: list[Links | Net] = []
        self._kind = combo_box("What the three axes show.")
        self._kind.setMaximumWidth(210)
        self._kind.activated.connect(self._choose)
        self._columns = QStringListModel(self)
        self._pickers = [combo_box("A column to show on this axis.") for _ in range(3)]
        for picker in self._pickers:
            picker.setModel(self._columns)
            picker.activated.connect(self._choose)
        self._picker_row = holder(row(*self._pickers, margin=2))
        header = row(label("Original data", "strong"), (self._kind, 9), None)
        header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(header, self._picker_row, (self.canvas, 1), margin=4, spacing=0))
        workspace.data_changed.connect(self._forget)
        workspace.shown_changed.connect(self._follow_exhibits)
        self.watch(self._find_axes, workspace.prepared_changed)
        self.watch(self._refresh, workspace.selection_changed, workspace.look_changed)

    def figures(self) -> dict[str, Drawing]:
        scene = self.canvas.scene
        return {"Original data": scene_drawing(scene, self.canvas.camera)} if scene else {}

    def _forget(self) -> None:
        self._axes, self.canvas.placeholder = None, ""
        self._picker_row.hide()
        self._kind.clear()

    def _choose(self) -> None:
        by_column = self._kind.currentIndex() == 1
        self.workspace.original_columns = (
            [p.currentText() for p in self._pickers] if by_column else None
        )
        self._find_axes()

    def _find_axes(self) -> None:
        workspace = self.workspace
        known = workspace.cache, workspace.settings, workspace.original_columns
        if workspace.prepared or workspace.objection:
            workspace.jobs.start(
                "original", lambda: _axes_of(*known), self._adopt, on_error=self._fail
            )

    def _fail(self, error: Exception) -> None:
        self._axes, self.canvas.placeholder = None, str(error)
        self._refresh()

    def _adopt(self, axes: _Axes) -> None:
        self._axes, columns, chosen = axes, axes.prepared.columns, self.workspace.original_columns
        kinds = (
            ["Principal components", "Three columns"] if len(columns) > 3 else ["Its own columns"]
        )
        self._kind.clear()
        self._kind.addItems(kinds if columns else ["Principal coordinates"])
        self._kind.setEnabled(len(columns) > 3)
        self._kind.setCurrentIndex(int(bool(chosen) and len(columns) > 3))
        self._picker_row.setVisible(self._kind.currentIndex() == 1)
        self._columns.setStringList(columns[:5_000])
        for picker, name in zip(self._pickers, chosen or columns, strict=False):
            picker.setCurrentText(name)
        self._refresh()

    def _follow_exhibits(self) -> None:
        """Most runs change nothing here, and their frames should cost nothing."""
        shown = self.workspace.shown.exhibits if self.workspace.shown else ()
        exhibits = [exhibit for exhibit in shown if isinstance(exhibit, Links | Net)]
        if exhibits != self._exhibits:
            self._exhibits = exhibits
            self.put_off(self._refresh)

    def _refresh(self) -> None:
        axes, self.canvas.camera = self._axes, self.workspace.cameras["original"]
        self.canvas.show_scene(
            axes
            and original_scene(self.workspace, axes.coords, axes.bounds, axes.names, axes.place)
        )
