"""The columns that set the selected rows apart."""

from collections.abc import Sequence

from PySide6.QtGui import QAction

from ...engine.quality.explain import Distinction, distinctive_columns
from ...engine.wording import counted
from ..grid import Cell, Grid
from ..pane import View
from ..widgets import button, column, elided_label, row
from ..workspace import Workspace

_MOST_COLUMNS = 50


class SelectionView(View):
    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        super().__init__(workspace)
        tips = [
            "Click one to colour by it.",
            "The difference of the means, in standard deviations (Cohen's d).",
        ]
        self.grid = Grid(
            ["Column", "Effect", "Mean in the selection", "Mean in the rest", ""], tips
        )
        self.grid.itemSelectionChanged.connect(self._colour)
        self._text = elided_label()
        self._buttons = [button(action.iconText(), action.trigger, "link") for action in actions]
        self.setLayout(column(row((self._text, 1), *self._buttons), self.grid, margin=5, spacing=0))
        self._found: list[Distinction] = []
        self.watch(self._rank, workspace.selection_changed)

    def _rank(self) -> None:
        workspace = self.workspace
        data, mask = workspace.data, workspace.selection
        for one in self._buttons:
            one.setVisible(bool(mask.any()))
        self._show([])
        workspace.jobs.cancel("distinctive")
        chosen = f"{counted(int(mask.sum()), 'row')} selected."
        if not mask.any():
            self._text.setText("Select some rows to see which columns set them apart.")
        elif data.kind != "table" or mask.all():
            self._text.setText(chosen)
        else:
            self._text.setText(f"{chosen} These columns set them apart most:")
            workspace.jobs.start("distinctive", lambda: distinctive_columns(data, mask), self._show)

    def _show(self, found: list[Distinction]) -> None:
        self._found = found[:_MOST_COLUMNS]
        largest = max((abs(one.effect) for one in self._found), default=0) or 1
        self.grid.show_rows(
            [
                [
                    *map(Cell, (one.column, one.effect, one.inside, one.outside)),
                    Cell(("▲" if one.effect > 0 else "▽") * round(12 * abs(one.effect) / largest)),
                ]
                for one in self._found
            ]
        )

    def _colour(self) -> None:
        for place in self.grid.chosen()[:1]:
            self.workspace.recolour(("column", self._found[place].column))
