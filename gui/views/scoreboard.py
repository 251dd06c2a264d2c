"""Every run's measures side by side, with a recommendation."""

import math
from weakref import WeakKeyDictionary

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QPixmap

from ...engine.core.registry import method_of
from ...engine.quality.compare import recommend
from ...engine.quality.measures import MEASURES
from ..drawing.frames import drawable
from ..drawing.scene import small_font
from ..drawing.thumbnail import thumbnail
from ..model.model import Model
from ..model.runs import RunRecord
from ..model.session import REFUSAL
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import button, column, elided_label, row
from ..widgets.number_table import Cell, NumberTable
from ..widgets.theme import theme

_THUMBNAIL = QSize(48, 32)


class ScoreboardView(View):
    def __init__(self, model: Model, jobs: Jobs, compare: QAction) -> None:
        super().__init__(model, jobs)
        titles = [one.title.replace(" ", "\n", 1) for one in MEASURES.values()]
        tips = [f"{one.about} {one.better.capitalize()} is better." for one in MEASURES.values()]
        self.grid = NumberTable(["Run", *titles, "Seconds", ""], ["", *tips])
        self.grid.horizontalHeader().setFont(small_font(self.font()))
        self.grid.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 2px 0; }")
        self.grid.setIconSize(_THUMBNAIL)
        self.grid.verticalHeader().setDefaultSectionSize(_THUMBNAIL.height() + 2)
        self.grid.itemSelectionChanged.connect(self._pick)
        self.advice = elided_label()
        start = button(
            "Compare methods", compare.trigger, "link", "Run every method that suits the data."
        )
        self.setLayout(column(row(start, (self.advice, 1)), self.grid, margin=4, spacing=0))
        self._runs: list[RunRecord] = []
        self._pictures = WeakKeyDictionary[RunRecord, tuple[object, QPixmap]]()
        self.watch(
            self._refresh,
            self.session.runs_changed,
            self.session.assessed,
            self.session.current_changed,
            self.viewing.look_changed,
            self.session.prepared_changed,
        )

    def _refresh(self) -> None:
        chosen = self.grid.chosen()
        runs = self.session.finished
        # Scores on other distances, rows or dimensions cannot be ranked with the rest.
        alike = list(filter(self._same_distances, runs))
        newest = self.session.current if self.session.current in alike else (alike or [None])[-1]
        alike = [run for run in alike if newest and _dims(run) == _dims(newest)]
        best = recommend([(run, run.scores or {}) for run in alike])
        rows = [self._cells(run, run in alike) for run in runs]
        blank = [math.nan] * (len(MEASURES) + 1)
        for refusal in self.session.analyses_of(REFUSAL):
            title, why = method_of(refusal.request["method"]).title, refusal.results["cause"]
            rows.append([Cell(title, why), *map(Cell, blank), Cell(why, why)])
        for run, key in ((best.distances, "sammon_stress"), (best.neighbourhoods, "rnx_auc")):
            if run and len(alike) > 1:
                cell = rows[runs.index(run)][1 + list(MEASURES).index(key)]
                cell.setText(f"★ {cell.text()}")
        self.grid.show_rows(rows)
        self.grid.select_rows(chosen if runs[: len(self._runs)] == self._runs else [])
        self._runs = runs
        if len(alike) > 1 and best.distances and best.neighbourhoods:
            self.advice.setText(
                f"Best for distances: {best.distances.name}.  "
                f"For neighbourhoods: {best.neighbourhoods.name}."
            )
        else:
            self.advice.setText(
                "Click a row to see its map, or choose several to see them side by side."
            )

    def _same_distances(self, run: RunRecord) -> bool:
        prepared = self.session.prepared
        return bool(prepared and run.result and run.result.fit.prepared.has_distances_of(prepared))

    def _cells(self, run: RunRecord, comparable: bool) -> list[Cell]:
        assert run.result
        look = self.viewing.colouring, theme.colours
        if self._pictures.get(run, (None,))[0] != look:
            coords = drawable(run.result.coords)
            self._pictures[run] = (
                look,
                thumbnail(coords, look[0], _THUMBNAIL, self.devicePixelRatioF()),
            )
        name = Cell(run.name, run.settings)
        name.setIcon(self._pictures[run][1])
        scores = [(run.scores or {}).get(key, math.nan) for key in MEASURES]
        cells = [
            Cell(value, one.meaning(value))
            for value, one in zip(scores, MEASURES.values(), strict=True)
        ]
        other = f"{_dims(run)}-D" if self._same_distances(run) else "other distances or rows"
        remark = "" if comparable else f"Not ranked: {other}"
        return [name, *cells, Cell(run.result.seconds), Cell(remark)]

    def _pick(self) -> None:
        runs = [self._runs[place] for place in self.grid.chosen() if place < len(self._runs)]
        if len(runs) == 1:
            self.session.set_current(runs[0])
        self.viewing.show_gallery(runs if len(runs) > 1 else [])


def _dims(run: RunRecord) -> int:
    return run.result.coords.shape[1] if run.result else 0
