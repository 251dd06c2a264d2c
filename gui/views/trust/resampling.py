"""Resampling the data, while each row's region of uncertainty grows on the map."""

import time
from collections.abc import Iterator
from typing import get_args

from PySide6.QtWidgets import QWidget

from ....engine.core.embedding import Embedding
from ....engine.errors import LowdimError
from ....engine.statistics.resampling.schemes import By
from ....engine.statistics.resampling.uncertainty import Stability, refits, stability_among
from ...drawing.scenes.regions import REFITS
from ...model.model import Model
from ...tasks.inquiry import SaveTable
from ...tasks.jobs import Jobs
from ...widgets.builders import button, column, combo_box, label, restyle, row
from .keeping import keep

_LANE = "resampling"
_SECONDS_BETWEEN_PICTURES = 0.15
_CHOICES = ("Automatic", "Draw columns", "Draw counts", "Leave out rows")
_INVITATION = (
    "Would other data like this give the same map? Resample to see where each row may lie."
)


class Resampling(QWidget):
    def __init__(self, model: Model, jobs: Jobs, save_table: SaveTable) -> None:
        super().__init__()
        self._session, self._viewing = model.session, model.viewing
        self._jobs, self._save_table = jobs, save_table
        self.start = button("Resample", self._start_or_stop)
        self.by = combo_box("What is drawn anew for each refit. Automatic goes by the data.")
        for words, by in zip(_CHOICES, (None, *get_args(By)), strict=True):
            self.by.addItem(words, by)
        self.by.setMinimumContentsLength(max(map(len, _CHOICES)) - 3)
        tip = "Add the radius of each row's region as a label, and colour the map by it."
        self.colour = button("Colour by radius", self._colour, "link", tip)
        self.export = button("Export…", self._export, "link", "Save each row's radius.")
        self.text = label(wrap=True)
        controls = row(self.start, self.by, self.colour, self.export, None)
        self.setLayout(column(controls, self.text, spacing=4))
        self._resampled: Embedding | None = None
        self._refusal = ""

    @property
    def _found(self) -> Stability | None:
        return stability_among(self._session.analyses, self._session.result)

    @property
    def _is_busy(self) -> bool:
        return self._jobs.busy(_LANE) and self._resampled is self._session.result

    def refresh(self) -> None:
        found, run, busy = self._found, self._session.current, self._is_busy
        self.start.setText("Stop" if busy else "Resample")
        self.start.setEnabled(bool(run and run.method.can_run))
        self.by.setEnabled(self.start.isEnabled() and not busy)
        for link in (self.colour, self.export):
            link.setVisible(found is not None and not busy)
        refusal = self._refusal if self._resampled is self._session.result else ""
        if not self.start.isEnabled():
            words = "This map was made elsewhere, so it cannot be made again from resampled data."
        elif found and not refusal:
            words = " ".join([found.summary, *found.notes])
        else:
            words = refusal or ("Resampling…" if busy else _INVITATION)
        self.text.setText(words)
        restyle(self.text, "role", "finding" if refusal else "" if found else "muted")

    def _start_or_stop(self) -> None:
        if self._is_busy:
            self._jobs.cancel(_LANE)
        elif result := self._session.result:
            self._begin(result, self.by.currentData())
        self.refresh()

    def _begin(self, result: Embedding, by: By | None) -> None:
        self._resampled, self._refusal = result, ""

        def work() -> Iterator[Stability]:
            due = 0.0
            for found in refits(result, by):
                if found.is_complete or time.monotonic() >= due:
                    yield found
                    due = time.monotonic() + _SECONDS_BETWEEN_PICTURES

        def take(found: Stability) -> None:
            keep(self._session, found.as_analysis(result.id))

        def refuse(error: LowdimError) -> None:
            self._refusal = str(error)

        self._viewing.set_layer(REFITS, True)
        job = self._jobs.start(_LANE, work, take, title="Resampling", on_error=refuse)
        # A job that is stopped calls nothing back, but its thread still ends.
        job.finished.connect(self.refresh)

    def _colour(self) -> None:
        found, run, session = self._found, self._session.current, self._session
        if not (found and run):
            return

        def show(radii: list[float]) -> None:
            title = session.data.annotation_title(f"Uncertainty on {run.name}")
            labelled = session.data.with_label(title, radii, "measured on the map")
            session.change_columns(labelled, "labelling")
            self._viewing.change(colour_by=("label", title))

        self._jobs.compute("radii", len(session.data), lambda: found.radii.tolist(), show)

    def _export(self) -> None:
        if found := self._found:
            names = self._session.data.names
            self._save_table("radii", lambda tables: tables.as_frame(found.columns(names)))
