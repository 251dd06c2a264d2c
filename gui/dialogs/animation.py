"""Making an animation of the map, which plays while it is chosen."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSizePolicy, QSlider, QSpinBox

from ...engine.runtime.progress import report
from ..drawing.animation.settings import SECONDS, SIDES, FilmSettings
from ..model.view_state import Viewing
from ..tasks.filming import Studio
from ..tasks.jobs import Jobs
from ..widgets.builders import (
    add_field,
    button,
    column,
    combo_box,
    configured,
    form_layout,
    holder,
    label,
    row,
)

_LANE = "animation preview"
_MOTIONS = {
    "forming": "The map as it forms",
    "turning": "One turn, in a loop",
    "both": "Forming, then a turn",
    "unrolling": "The data unrolling",
}
_SIZES = {"Small": (480, 320), "Medium": (640, 420), "Square": (600, 600), "Slide": (1280, 720)}
_PARTS = {
    "with_name": ("The method's name", "With the iteration and the error."),
    "with_data": ("The data in 3-D", "Beside the map, with the method's net or graph."),
    "with_curve": ("The error curve", "It grows as the map forms."),
}
_PREVIEW_BYTES = 200 * 2**20


class AnimationDialog(QDialog):
    def __init__(
        self,
        viewing: Viewing,
        jobs: Jobs,
        studio: Studio,
        save: Callable[[Studio, FilmSettings], bool],
    ) -> None:
        super().__init__()
        configured(self, windowTitle="Export an animation", modal=True)
        self._viewing, self._jobs, self._studio = viewing, jobs, studio
        self._pictures: list[tuple[QImage, int]] = []
        self._place, self._is_whole = 0, False
        self.preview = configured(
            label("", "muted", wrap=True), alignment=Qt.AlignmentFlag.AlignCenter
        )
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.save = button("Save…", partial(self._save, save), "primary", "As GIF, WebP or PNG.")
        self.save.setDefault(True)
        hint = label(
            "Colours, names and all else on the map are as in the window.", "muted", wrap=True
        )
        buttons = row(button("Close", self.reject), self.save)
        side = holder(column(self._form(), hint, None, buttons, spacing=10))
        side.setFixedWidth(310)
        self.setLayout(row((self.preview, 1), side, margin=12, spacing=14))
        self.resize(1000, 480)
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._draw)
        self._player = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._player.timeout.connect(self._play)
        self._show_settings()

    @property
    def chosen(self) -> FilmSettings:
        return self._viewing.state.film

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._soon.start()

    def done(self, result: int) -> None:
        self._soon.stop()
        self._jobs.cancel(_LANE)
        super().done(result)

    def _save(self, save: Callable[[Studio, FilmSettings], bool]) -> None:
        if save(self._studio, self.chosen):
            self.accept()

    def _form(self) -> QFormLayout:
        self.motion, self.preset = combo_box(), combo_box()
        self.motion.activated.connect(lambda: self._change(motion=self.motion.currentData()))
        self.preset.addItems(list(_SIZES))
        self.preset.setPlaceholderText("Your own")
        self.preset.textActivated.connect(
            lambda name: self._change(width=_SIZES[name][0], height=_SIZES[name][1])
        )
        self.sides = {}
        for name in ("width", "height"):
            side = self.sides[name] = QSpinBox(minimum=SIDES[0], maximum=SIDES[1], singleStep=40)
            configured(side, keyboardTracking=False, accessibleName=name.capitalize())
            side.valueChanged.connect(lambda pixels, name=name: self._change(**{name: pixels}))
        # Faster is to the right, so it holds the seconds as a negative number.
        self.speed = configured(QSlider(Qt.Orientation.Horizontal), accessibleName="Speed")
        configured(self.speed, minimum=-SECONDS[1], maximum=-SECONDS[0], pageStep=2)
        self.speed.valueChanged.connect(lambda value: self._change(seconds=float(-value)))
        self._seconds = label("", "muted")
        self._seconds.setMinimumWidth(self.fontMetrics().horizontalAdvance("20 s"))
        form = form_layout()
        add_field(form, "Motion", self.motion, "It takes a 3-D map, or the data in 3-D, to turn.")
        add_field(form, "Size", self.preset, "A smaller picture makes a smaller file.")
        sides = row((self.sides["width"], 1), label("×"), (self.sides["height"], 1))
        add_field(form, "Pixels", holder(sides), "The width and the height.")
        speed = holder(row((self.speed, 1), self._seconds))
        add_field(form, "Speed", speed, "How long the map takes to form, or to turn once.")
        self.parts = {}
        for name, (text, tip) in _PARTS.items():
            box = self.parts[name] = QCheckBox(text)
            box.clicked.connect(lambda is_on, name=name: self._change(**{name: is_on}))
            add_field(form, "Include" if len(self.parts) == 1 else "", box, tip)
        return form

    def _change(self, **changes: Any) -> None:
        if changes.get("with_data") and self.chosen.motion == "unrolling":
            changes["motion"] = None  # The data is all that an unrolling shows.
        if (chosen := replace(self.chosen, **changes)) != self.chosen:
            self._viewing.change(film=chosen)
            self._show_settings()
            self._soon.start()

    def _show_settings(self) -> None:
        chosen, motions = self.chosen, self._studio.motions(self.chosen)
        motion = self._studio.motion(chosen)
        self.motion.clear()
        for one in motions:
            self.motion.addItem(_MOTIONS[one], one)
        self.motion.setCurrentIndex(motions.index(motion))
        sizes, size = list(_SIZES.values()), (chosen.width, chosen.height)
        self.preset.setCurrentIndex(sizes.index(size) if size in sizes else -1)
        values = [*size, -round(chosen.seconds)]
        for control, value in zip([*self.sides.values(), self.speed], values, strict=True):
            control.blockSignals(True)
            control.setValue(value)
            control.blockSignals(False)
        self._seconds.setText(f"{chosen.seconds:g} s")
        for name, box in self.parts.items():
            box.setChecked(getattr(chosen, name))
        has_error = self._studio.result.objective is not None
        self.parts["with_curve"].setEnabled(has_error and motion in ("forming", "both"))

    def _draw(self) -> None:
        chosen, studio, ratio = self.chosen, self._studio, self.devicePixelRatioF()
        room = self.preview.size()
        scale = ratio * min(room.width() / chosen.width, room.height() / chosen.height, 1)

        def pictures() -> Iterator[tuple[QImage, int]]:
            film = studio.film(chosen)
            # A long one is shown with fewer pictures, at its true speed.
            size = 4 * chosen.width * chosen.height * scale**2 * len(film)
            step = int(size / _PREVIEW_BYTES) + 1
            last = len(film) - 1
            for place in [*range(0, last, step), last]:
                report("Drawing the preview")
                image = film.image(place, scale)
                image.setDevicePixelRatio(ratio)
                yield image, sum(film.pauses[place : min(place + step, last)]) or film.pauses[last]

        self._pictures, self._place, self._is_whole = [], 0, False
        self._player.stop()
        if self.preview.pixmap().isNull():
            self.preview.setText("Drawing…")
        self._jobs.start(_LANE, pictures, self._take, on_error=self._refuse, on_end=self._loop)

    def _take(self, picture: tuple[QImage, int]) -> None:
        self._pictures.append(picture)
        if not self._player.isActive():
            self._play()

    def _refuse(self, error: Exception) -> None:
        self._pictures = []
        self.preview.setText(str(error))

    def _loop(self) -> None:
        self._is_whole = True
        self._show_settings()  # It is now known whether the run has frames.
        if not self._player.isActive():
            self._play()

    def _play(self) -> None:
        """The first time through, it waits for each picture."""
        if self._is_whole and self._pictures:
            self._place %= len(self._pictures)
        if self._place < len(self._pictures):
            image, pause = self._pictures[self._place]
            self.preview.setPixmap(QPixmap.fromImage(image))
            self._place += 1
            self._player.start(pause)
