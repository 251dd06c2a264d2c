"""What drives the map: every label and column fitted to it, and its species scores."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox

from ....engine.core.embedding import Embedding
from ....engine.core.exhibits import Arrows
from ....engine.data.dataset import Dataset
from ....engine.statistics.designs import possible_subjects
from ....engine.statistics.fitting import (
    DRIVERS,
    VariableFit,
    fit_variables,
    from_stored,
    table_of_fits,
    to_stored,
)
from ....engine.statistics.shuffles import LEVEL
from ....engine.statistics.species import species_title, table_of_species
from ....engine.statistics.terms import names_title
from ...drawing.colours.variables import Variable
from ...drawing.scenes.fitted import (
    FITS,
    ONLY_SIGNIFICANT,
    fitted_layers,
    species_of,
    term_of,
    weights_of,
)
from ...model.model import Model
from ...pane import View
from ...tasks.inquiry import Inquiry, SaveTable
from ...tasks.jobs import Jobs
from ...widgets.builders import button, column, holder, ignore_stray_wheel, label, row, tooltip
from ...widgets.shuffling import Shuffling
from .fit_table import FitTable, can_be_drawn, variable_of

# At first so few are drawn that each can be read.
_FIRST_ARROWS, _FIRST_CENTROIDS = 6, 12
_MOST_SPECIES = 150


class DriversView(View):
    def __init__(self, model: Model, jobs: Jobs, save_table: SaveTable) -> None:
        super().__init__(model, jobs)
        self._save_table = save_table
        self.inquiry = Inquiry(self.session, jobs, DRIVERS, "Fitting the variables", _fitted)
        self._request: dict[str, Any] = {}
        self._shown: dict[str, Any] | None = None
        self._fits: list[VariableFit] = []
        self._is_first = False  # nothing was fitted to this data before
        self.table, self.message = FitTable(), label("", "muted", wrap=True)
        self.table.lines.ticked.connect(self._tick)
        self.search = QLineEdit(placeholderText="Find a label or column", clearButtonEnabled=True)
        self.search.textChanged.connect(self.table.lines.narrow)
        self.shuffling = Shuffling()
        self.shuffling.changed.connect(lambda: self._ask(self.shuffling.request))
        self.significant = QCheckBox(f"Draw only labels with p ≤ {LEVEL}")
        self.significant.clicked.connect(lambda on: self.viewing.set_layer(ONLY_SIGNIFICANT, on))
        self.stop = button("Stop", self._stop_or_go_on, "link")
        self.tick_labels = button("Tick all labels", self._tick_labels, "link")
        self.untick = button("Untick all", lambda: self._draw([]), "link")
        self.export = button("Export table…", self._export, "link")
        self.species = QCheckBox()
        self.species.clicked.connect(lambda on: self.viewing.set_layer(self._species_title, on))
        self.species_count = QSpinBox(minimum=1, maximum=_MOST_SPECIES)
        self.species_count.setKeyboardTracking(False)
        self.species_count.setAccessibleName("How many scores")
        self.species_count.setToolTip(tooltip("Those that weigh most on the map come first."))
        self.species_count.valueChanged.connect(self._count_species)
        ignore_stray_wheel(self.species_count)
        self.export_species = button("Export scores…", self._export_species, "link")
        self._species_row = holder(row(self.species, self.species_count, self.export_species, None))
        controls = column(
            self.search,
            self.shuffling,
            self.significant,
            row(self.tick_labels, self.untick, self.export, None),
            self._species_row,
            row((self.message, 1), self.stop),
            None,
        )
        self.setLayout(row((self.table, 2), (controls, 1), margin=6, spacing=12))
        self.inquiry.changed.connect(self._show)
        self.session.rows_changed.connect(self._forget)
        self.session.current_changed.connect(self._keep_significance)
        self.session.columns_changed.connect(self._keep_significance)
        self.watch(self._refresh, self.session.columns_changed, self.session.current_changed)
        self.watch(self._show, self.viewing.look_changed, model.arranging.changed)
        self.watch(self._show_switches, self.viewing.look_changed, self.session.current_changed)

    @property
    def _species_title(self) -> str:
        return (self.session.result and species_title(self.session.result)) or ""

    def _forget(self) -> None:
        self._request = {}
        self.search.clear()

    def _keep_significance(self) -> None:
        """The map needs the new p-values even while the tab is closed."""
        if self.viewing.state.layers.get(ONLY_SIGNIFICANT) and not self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        self._ask(self._request or self.inquiry.last_request or self.shuffling.request)

    def _ask(self, request: dict[str, Any]) -> None:
        within, data = request["within"], self.session.data
        is_known = within in (False, *data.labels, names_title(data))
        self._request = {"within": within if is_known else None}
        self._request["permutations"] = request["permutations"]
        self._is_first = not self.inquiry.last_request
        self.inquiry.ask(self._request)

    def _show(self) -> None:
        inquiry, found = self.inquiry, self.inquiry.answer
        if found is not self._shown:
            self._shown = found
            self._fits = from_stored(found) if found else []
            self.table.lines.fill(self._fits)
        subjects: dict[str, str] = dict.fromkeys(found["subjects"] if found else (), "")
        self.shuffling.show_request(self._request, subjects)
        self.message.setText(inquiry.refusal or self._state_in_words())
        self.stop.setText("Stop" if inquiry.is_busy else "Go on")
        self.stop.setVisible(inquiry.is_busy or inquiry.was_stopped)
        self.export.setEnabled(bool(self._fits))
        for part in (self.shuffling, self.significant, self.tick_labels):
            part.setEnabled(bool(self.session.data.labels))
        if found and self._is_first:
            self._is_first = False
            if not self.viewing.state.fitted_columns:
                self._draw(_first_to_draw(found["labels"] if self._has_columns else self._fits))

    @property
    def _has_columns(self) -> bool:
        """Whether the map has its own way to show them, which arrows would only repeat."""
        exhibits = self.session.result.exhibits if self.session.result else ()
        return bool(self._species_title) or any(isinstance(one, Arrows) for one in exhibits)

    def _state_in_words(self) -> str:
        if not self.session.result:
            return "The labels and columns are fitted when a run has ended."
        if not self.inquiry.answer:
            return "Stopped." if self.inquiry.was_stopped else "Fitting…"
        if not self._fits:
            return "There is nothing to fit. Join a file of labels to the data."
        if self.viewing.colouring.shown is not None:
            return "The table includes hidden rows. The drawing fits those on show."
        return ""

    def _show_switches(self) -> None:
        state, title = self.viewing.state, self._species_title
        self.table.lines.show_ticks(state.fitted_columns)
        self.untick.setEnabled(bool(state.fitted_columns))
        self.significant.setChecked(state.layers.get(ONLY_SIGNIFICANT, False))
        self._species_row.setVisible(bool(title))
        layers = fitted_layers(self.model.staging()) | state.layers
        self.species.setText(f"Draw {title.lower()}")
        self.species.setChecked(layers.get(title, False))
        self.species_count.blockSignals(True)
        self.species_count.setValue(state.species_count)
        self.species_count.blockSignals(False)

    def _tick(self, variable: Variable, is_wanted: bool) -> None:
        others = [one for one in self.viewing.state.fitted_columns if one != variable]
        self._draw([*others, variable] if is_wanted else others)

    def _tick_labels(self) -> None:
        fits = (fit for fit in self._fits if fit["source"] == "label" and can_be_drawn(fit))
        ticked = [*self.viewing.state.fitted_columns, *map(variable_of, fits)]
        self._draw(list(dict.fromkeys(ticked)))

    def _draw(self, variables: list[Variable]) -> None:
        data = self.session.data

        def show(_terms: object) -> None:
            layers = self.viewing.state.layers | {FITS: True}
            self.viewing.change(fitted_columns=variables, layers=layers)

        self.compute("fitted", lambda: [term_of(data, one) for one in variables], show)

    def _count_species(self, count: int) -> None:
        layers = self.viewing.state.layers | {self._species_title: True}
        self.viewing.change(species_count=count, layers=layers)

    def _stop_or_go_on(self) -> None:
        if self.inquiry.is_busy:
            self.inquiry.stop()
        else:
            self._refresh()

    def _export(self) -> None:
        fits = self._fits
        self._save_table("drivers", lambda tables: tables.as_frame(table_of_fits(fits)))

    def _export_species(self) -> None:
        if result := self.session.result:
            self._save_table(
                "scores", lambda tables: tables.as_frame(table_of_species(species_of(result)))
            )


def _fitted(result: Embedding, data: Dataset, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # These two keep their results, so the drawing need not work them out on the GUI thread.
    weights_of(result)
    if species_title(result):
        species_of(result)
    fits = fit_variables(data, result, **request).values()
    yield to_stored(fits) | {"subjects": [subject.name for subject in possible_subjects(data)]}


def _first_to_draw(fits: list[VariableFit]) -> list[Variable]:
    """The best quantities among the labels, or else the best columns, and the best groups."""
    arrows = [fit for fit in fits if fit["direction"]][:_FIRST_ARROWS]
    arrows = [fit for fit in arrows if fit["source"] == arrows[0]["source"]]
    groups = [fit for fit in fits if 0 < len(fit["centroids"] or ()) <= _FIRST_CENTROIDS]
    return list(map(variable_of, [*arrows, *groups[:1]]))
