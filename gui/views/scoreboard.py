"""Every run's measures side by side, with a recommendation."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QFontMetrics, QIcon, QResizeEvent

from ...engine.core.registry import method_of
from ...engine.quality.compare import DECIDING
from ...engine.quality.measures import MEASURES
from ...engine.wording import duration
from ..drawing.scenes.scene import small_font
from ..drawing.screen.thumbnail import thumbnail
from ..model.model import Model
from ..model.runs import RunRecord
from ..model.session import REFUSAL
from ..model.standings import Standings
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import button, column, elided_label, row
from ..widgets.number_table import Cell, NumberTable
from ..widgets.theme import theme

_THUMBNAIL = QSize(36, 26)


class ScoreboardView(View):
    def __init__(self, model: Model, jobs: Jobs, compare: QAction) -> None:
        super().__init__(model, jobs)
        titles = [one.title.replace(" ", "\n", 1) for one in MEASURES.values()]
        tips = [f"{one.about} {one.better.capitalize()} is better." for one in MEASURES.values()]
        self.grid = grid = NumberTable(["Run", *titles, "Time"], ["", *tips])
        grid.setAccessibleName("Scoreboard")
        grid.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 0 3px 1px; }")
        grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        grid.setIconSize(_THUMBNAIL)
        grid.verticalHeader().setDefaultSectionSize(_THUMBNAIL.height() + 1)
        grid.itemSelectionChanged.connect(self._pick)
        self.advice = elided_label()
        start = button(
            "Compare methods", compare.trigger, "link", "Run every method that suits the data."
        )
        self._show_all = button(
            "Side by side", lambda: self.viewing.show_gallery(self.session.finished), "link"
        )
        heading = row(start, self._show_all, (self.advice, 1), spacing=10)
        self.setLayout(column(heading, grid, margin=4, spacing=0))
        self._runs: list[RunRecord] = []
        self.watch(
            self._refresh,
            self.session.runs_changed,
            self.session.assessed,
            self.session.current_changed,
            self.viewing.look_changed,
        )

    def _refresh(self) -> None:
        runs, standings = self.session.finished, Standings.of(self.session)
        chosen = [self._runs[place] for place in self.grid.chosen() if place < len(self._runs)]
        chosen = chosen if len(chosen) > 1 else [self.session.current]
        rows = [self._cells(run, standings) for run in runs]
        for refusal in self.session.analyses_of(REFUSAL):
            title, why = method_of(refusal.request["method"]).title, refusal.results["cause"]
            blanks = (Cell(math.nan, why) for _ in range(len(MEASURES) + 1))
            rows.append(_muted([Cell(f"{title} gave no map: {why}", why), *blanks]))
        self.grid.show_rows(rows)
        self.grid.select_rows([place for place, run in enumerate(runs) if run in chosen])
        self._runs = runs
        self._fit_columns()
        self._show_all.setEnabled(len(runs) > 1)
        advice = [f"★ Best for {aim}: {run.name}." for aim, run in standings.best.items()]
        self.advice.setText(
            "   ".join(advice) or "Click a row to see its map, or several to see them side by side."
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Long names give way to the figures, and any room that is left is shared out."""
        grid, font, widths = self.grid, small_font(self.font()), []
        for place in range(grid.columnCount()):
            heading = grid.horizontalHeaderItem(place)
            assert heading
            heading.setFont(font)
            needed = QFontMetrics(font).size(0, heading.text()).width()
            widths.append(max(needed, grid.sizeHintForColumn(place)) + 12)
        spare = self.width() - grid.verticalScrollBar().sizeHint().width() - 12 - sum(widths)
        widths[0] = max(widths[0] + min(spare, 0), min(widths[0], 14 * self.fontMetrics().height()))
        for place, width in enumerate(widths):
            grid.setColumnWidth(place, width + max(spare, 0) // len(widths))

    def _cells(self, run: RunRecord, standings: Standings) -> list[Cell]:
        assert run.result and run.latest
        unlike, verdict = standings.unranked.get(run), run.assessment and run.assessment.verdict
        remark = f"Not ranked with the run on show: {unlike}." if unlike else ""
        tips = [run.name, remark, verdict.text if verdict else "", run.settings]
        title = f"{run.name} (not ranked)" if unlike else run.name
        name = Cell(title, "\n\n".join(filter(None, tips)))
        look = self.model.staging(run), _THUMBNAIL, self.devicePixelRatioF()
        icon = QIcon(picture := thumbnail(run.latest, *look))
        icon.addPixmap(picture, QIcon.Mode.Selected)  # Or Qt would tint the groups' colours.
        name.setIcon(icon)
        scores: dict[str, Cell] = {}
        for key, measure in MEASURES.items():
            value = (run.scores or {}).get(key, math.nan)
            scores[key] = Cell(value, measure.meaning(value) if run.scores else "", padded=True)
        for aim, best in standings.best.items():
            if best is run:
                cell = scores[DECIDING[aim]]
                cell.setText(f"★ {cell.text()}")
                cell.setForeground(QColor(theme.colours.accent))
        time = Cell(run.result.seconds)
        time.setText(duration(run.result.seconds) if run.method.can_run else "")
        cells = [name, *scores.values(), time]
        return _muted(cells) if unlike else cells

    def _pick(self) -> None:
        runs = [self._runs[place] for place in self.grid.chosen() if place < len(self._runs)]
        if len(runs) == 1:
            self.session.choose(runs[0])
        self.viewing.show_gallery(runs if len(runs) > 1 else [])


def _muted(cells: list[Cell]) -> list[Cell]:
    for cell in cells:
        cell.setForeground(QColor(theme.colours.muted))
    return cells
