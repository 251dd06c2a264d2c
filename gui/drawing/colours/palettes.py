"""Colours for groups and for quantities. Grey is kept for blanks."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ....engine.arrays import Array

Rgb = tuple[int, ...]
BLANK_GREY: Rgb = (150, 154, 162)
# Searched for the widest least CIEDE2000 difference among colours that show on both papers, and
# for the first eight also as people with each kind of colour blindness see them. The first ten are
# each of another hue.
_DISTINCT = (
    *("#006399", "#ea8700", "#00a275", "#d82d3f", "#9063ea", "#36b4fc", "#eaa2c6", "#755a00"),
    *("#eac600", "#006c63", "#b4006c", "#879900", "#00d8d8", "#6c5a87", "#ab4800", "#00e163"),
    *("#fc36bd", "#006c00", "#fcb499", "#bdcf99"),
)
# Any brighter, and some of those would be hard to tell apart.
_LEAST_LUMINANCE, _GAMMA = 0.16, 2.2
Source = str | tuple[str, ...]  # a name that cmap knows, or colours


@dataclass(frozen=True)
class Ramp:
    """Each paper has its own stretch, as one end or the other would vanish on it."""

    source: Source
    on_light: tuple[float, float] = (0.0, 0.93)
    on_dark: tuple[float, float] = (0.18, 1.0)

    def colours(self, is_dark: bool) -> Array:
        return _stretch(self.source, *(self.on_dark if is_dark else self.on_light))


@dataclass(frozen=True)
class Palette:
    groups: Source
    ramp: Ramp
    # For amounts that are mostly nothing, such as a gene's: the more, the more it stands out.
    amounts: Ramp = Ramp("magma", (0.91, 0.2), (0.2, 0.98))
    is_centred: bool = False  # on zero
    needs_shapes: bool = False
    dark_groups: Source | None = None  # None for `groups`, with the dim ones brightened

    def group_colours(self, is_dark: bool = False) -> list[Rgb]:
        if is_dark:
            return [_brightened(colour) for colour in _listed(self.dark_groups or self.groups)]
        return _listed(self.groups)


_GREYS = Ramp("gray", (0.8, 0.0), (0.25, 1.0))
PALETTES = {
    "Colour-blind safe": Palette(_DISTINCT, Ramp("viridis")),
    "Muted": Palette("tol:muted", Ramp("seaborn:mako", (0.1, 0.88), (0.28, 0.95))),
    "Bright": Palette("tab10", Ramp("plasma", on_dark=(0.12, 1.0))),
    "Diverging": Palette(
        "colorbrewer:Dark2",
        Ramp(("#2456b8", "#3fb4c8", "#e3e08a", "#ee8a48", "#bc1f30"), (0, 1), (0, 1)),
        is_centred=True,
    ),
    "Greys": Palette(
        ("#464646", "#bebebe", "#737373"),
        _GREYS,
        _GREYS,
        needs_shapes=True,
        dark_groups=("#f4f4f4", "#737373", "#b4b4b4"),
    ),
}
USUAL_PALETTE = next(iter(PALETTES))


def palette_named(name: str) -> Palette:
    """A later Lowdim may have saved one that this one lacks."""
    return PALETTES.get(name, PALETTES[USUAL_PALETTE])


@cache
def _listed(source: Source) -> list[Rgb]:
    if not isinstance(source, str):
        return [tuple(bytes.fromhex(colour[1:])) for colour in source]
    from cmap import Colormap

    colours = Colormap(source).color_stops.color_array[:, :3]
    colours = np.round(255 * colours[np.ptp(colours, axis=1) > 0.15]).astype(int)
    return [tuple(colour) for colour in colours.tolist()]


@cache
def _brightened(colour: Rgb) -> Rgb:
    """With the same hue, and bright enough for the dark paper."""
    linear = (np.array(colour) / 255) ** _GAMMA
    gain = max(_LEAST_LUMINANCE / (linear @ [0.2126, 0.7152, 0.0722]), 1)
    return tuple(round(255 * min(gain * part, 1) ** (1 / _GAMMA)) for part in linear.tolist())


@cache
def _stretch(source: Source, start: float, end: float) -> Array:
    from cmap import Colormap

    colours = Colormap(source if isinstance(source, str) else list(source))
    return colours(np.linspace(start, end, 256), bytes=True)[:, :3]
