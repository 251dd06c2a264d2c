"""What sets the selected rows apart from the rest."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtGui import QColor

from ....engine.arrays import Array
from ....engine.data.dataset import Dataset
from ....engine.data.portraits import Portrait, Spectra
from ....engine.preparing.prepare import Prepared
from ....engine.quality.distinctions import Distinction, distinctive_columns
from ....engine.quality.selections import (
    distinctive_quantities,
    mean_distances,
    mean_row,
    telling_words,
)
from ....engine.wording import percent, readable
from ...drawing.cards.likeness import Curves, Likeness
from ...drawing.cards.lines import Line
from ...model.cards import Describer, distances_on_show
from ...pane import View
from ...widgets.builders import button, label, tooltip
from ...widgets.theme import theme
from .part import Likenesses, Part

_FIRST, _MOST = 8, 50
_EFFECT = (
    "The difference of the means, in standard deviations (Cohen's d). Counts are first corrected "
    "for each row's depth. Click a column to colour the map by it."
)


@dataclass(eq=False)
class _Found:
    means: dict[str, Likeness] = field(default_factory=dict)
    words: list[Line] = field(default_factory=list)
    variables: list[Line] = field(default_factory=list)
    distances: str = ""


class ApartPart(Part):
    def __init__(self, inspector: View) -> None:
        super().__init__(inspector)
        self.heading.setText("What sets them apart")
        self.heading.setToolTip(tooltip(_EFFECT))
        self.more = button("", self._toggle_more, "link")
        self.header.addWidget(self.more)
        self.means, self.distances = Likenesses(7), label("", "muted", wrap=True)
        self.distances.setContentsMargins(3, 0, 3, 0)
        self.body.addWidget(self.means)
        self.words = self.list_of_variables("Words that set them apart")
        self.words.chosen.disconnect()
        self.words.viewport().unsetCursor()
        self.list = self.list_of_variables("Columns that set them apart")
        self.body.addWidget(self.distances)
        self._found, self._most = _Found(), _FIRST

    def show_rows(self, describer: Describer, rows: Array) -> None:
        data, mask = describer.data, self.session.selection
        prepared, portrait = distances_on_show(self.session), describer.portrait
        if not 1 < len(rows) < len(data):
            self.forget()
        elif self.is_new(data, mask, prepared):
            self.work_out(lambda: _compared(data, portrait, prepared, mask), self._list)

    def _list(self, found: _Found) -> None:
        self._found = found
        self.means.show_likenesses(found.means)
        self.words.show_lines(found.words[: self._most])
        self.list.show_lines(found.variables[: self._most])
        self.distances.setText(found.distances)
        self.more.setText("Show more" if self._most == _FIRST else "Show fewer")
        self.more.setVisible(max(len(found.words), len(found.variables)) > _FIRST)
        self.setVisible(bool(found.means or found.words or found.variables or found.distances))

    def _toggle_more(self) -> None:
        self._most = _MOST if self._most == _FIRST else _FIRST
        self._list(self._found)


def _compared(data: Dataset, portrait: Portrait, prepared: Prepared | None, mask: Array) -> _Found:
    found = _Found(_means(data, portrait, mask))
    if prepared and prepared.recipe:
        data = replace(data, treat_as=prepared.recipe.treat_as)  # The user may have corrected it.
    ranked = [("label", one) for one in distinctive_quantities(data, mask)[:_MOST]]
    # A single pixel says nothing, and nor does one place in an embedding.
    if data.kind == "table" and not portrait.pixels and data.treat_as != "embeddings":
        ranked += [("column", one) for one in distinctive_columns(data, mask)[:_MOST]]
    ranked.sort(key=lambda pair: -abs(pair[1].effect))
    found.variables = [_effect_line(kind, one, ranked[0][1].effect) for kind, one in ranked]
    texts = [data.names] if portrait.has_prose_names else [data.labels[t] for t in portrait.texts]
    for one in telling_words(texts[0], mask)[:_MOST] if texts else ():
        inside, outside = percent(one.inside), percent(one.outside)
        tip = f'"{one.word}" is in {inside} of these texts, and in {outside} of the rest.'
        found.words.append(Line(one.word, bar=(0, one.inside), value=inside, tip=tip))
    if prepared:
        found.distances = _in_words(*mean_distances(prepared, mask), int(mask.sum()))
    return found


def _means(data: Dataset, portrait: Portrait, mask: Array) -> dict[str, Likeness]:
    pixels, spectra = portrait.pixels, portrait.profile
    if pixels:
        inside, outside = mean_row(data, mask), mean_row(data, ~mask)
        return {
            "Their mean": pixels.picture(inside),
            "The rest's": pixels.picture(outside),
            "Difference": pixels.difference(inside, outside),
        }
    if not isinstance(spectra, Spectra):
        return {}
    gap = mean_row(data, mask) - mean_row(data, ~mask)
    level = replace(spectra, band=np.zeros_like(spectra.band))
    colours = [QColor(theme.colours.muted), QColor(theme.colours.accent)]
    return {"Their mean, less the rest's": Curves(level, np.vstack([0 * gap, gap]), colours)}


def _effect_line(kind: str, one: Distinction, largest: float) -> Line:
    means = f"{readable(one.inside)} in these rows, and {readable(one.outside)} in the rest"
    # One column that parts them perfectly must not flatten all the other bars.
    share = np.clip(one.effect / (min(abs(largest), 10) or 1), -1, 1)
    size = "> 99" if abs(one.effect) > 99 else f"{abs(one.effect):.1f}"
    return Line(
        one.column,
        (kind, one.column),
        bar=(0.5, 0.5 + share / 2),
        value=f"{'↑' if one.effect > 0 else '↓'} {size}",
        tip=f"{one.column} averages {means}.\n{_EFFECT}",
    )


def _in_words(among: float, to_rest: float, count: int) -> str:
    if math.isnan(among):
        return ""
    words = f"In the data they are {readable(among)} apart{'' if count == 2 else ' on average'}"
    return (
        f"{words}." if math.isnan(to_rest) else f"{words}, and {readable(to_rest)} from the rest."
    )
