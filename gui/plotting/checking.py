"""Refusing a figure that cannot be made, before its map is."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from ...engine.core.registry import Method
from ...engine.data.dataset import Dataset
from ...engine.errors import LowdimError
from ...engine.statistics.terms import term_for
from ...engine.wording import counted, listed
from ..drawing.animation.settings import SIDES
from ..drawing.colours.looks import look_of
from ..drawing.colours.source import Source
from ..drawing.colours.variables import BY_ERROR
from .choosing import FIELDS, LIMITS, words_of
from .description import Description
from .options import FILM_PARTS
from .values import value_of

_MILLIMETRES = 20, 2_000
_OF_GROUPS = ("hulls", "ellipses", "means", "group-names")


def check_page(found: Description, options: Mapping[str, Any], is_film: bool) -> None:
    for name, (least, most) in LIMITS.items():
        value_of(name, attrgetter(FIELDS[name])(found), min=least, max=most)
    for camera in (found.cameras.map, found.cameras.original):
        value_of("zoom", camera.zoom, min=0, above_min=True)
    page = found.film if is_film else found.figure
    least, most = SIDES if is_film else _MILLIMETRES
    sides = [side for side in (page.width, page.height) if side is not None]
    if not all(least <= side <= most for side in sides):
        unit, name = (1, "pixels") if is_film else (10, "cm")
        raise LowdimError(
            f"A size of {' x '.join(f'{side / unit:g}' for side in sides)} {name} cannot be made.",
            remedy=f"Keep each side from {least / unit:g} to {most / unit:,g} {name}. "
            "A size is in centimetres unless it ends with mm, in or px.",
            parameter="size",
        )
    of_films = [name for name in ("motion", "seconds") if name in options]
    of_films += [word for word in words_of("show", options) if word in FILM_PARTS]
    if of_films and not is_film:
        raise LowdimError(
            f'"{of_films[0]}" belongs to an animation.', remedy="End the file's name with .gif."
        )


def check_data(found: Description, options: Mapping[str, Any], data: Dataset) -> None:
    if not all(0 <= row < len(data) for row in found.selection):
        raise LowdimError(f"view selects rows that these {len(data):,} do not have.")
    if found.test:
        term_for(data, str(found.test.get("label")), "test")
    laid = found.arrangement
    if BY_ERROR in (laid.path_by, laid.path_order, laid.split_by, *found.fitted_columns):
        raise LowdimError("The error can only give points their colour, shape or size.")
    colour, source = found.colour_for(data), Source(data)
    has_groups = source.has(colour) and not source.is_quantity(colour)
    if not (has_groups or look_of(found.looks, colour).as_groups):
        groups = [name for name, values in data.labels.items() if isinstance(values[0], str)]
        for word in words_of("show", options):
            if word in _OF_GROUPS:
                raise LowdimError(
                    f'"{word}" needs the colour to have groups, '
                    + (
                        f'and "{colour[1]}" is a quantity.'
                        if colour[1]
                        else "and the points have one colour."
                    ),
                    remedy=f"Colour by one of {listed(groups)}."
                    if groups
                    else "Give a column the role of a group, and colour by it.",
                    parameter="show",
                )


def check_map(
    found: Description, options: Mapping[str, Any], method: Method, dims: int, is_film: bool
) -> None:
    laid = found.arrangement
    shown = laid.axes_of(dims)
    if "axes" in options and shown != laid.axes:
        raise LowdimError(
            f"axes cannot be {', '.join(str(axis + 1) for axis in laid.axes or ())}: the map has "
            f"{counted(dims, 'axis', 'axes')}.",
            remedy="Give two different ones, or three with no panels. dims makes more.",
            parameter="axes",
        )
    if dims == 1 and "turn" in options:
        raise LowdimError("A map of one axis cannot be turned.", remedy="Flip it instead.")
    if len(shown) == 3 and "hulls" in words_of("show", options):
        raise LowdimError(
            "Hulls are drawn only on a flat view.", remedy="Show ellipses, or choose two axes."
        )
    has_frames = method.live and method.can_run
    motions = found.film.motions(has_frames, len(shown) == 3)
    if is_film and "motion" in options and found.film.motion not in motions:
        raise LowdimError(
            f"motion cannot be {found.film.motion} for a {len(shown)}-D map by {method.title}.",
            remedy=f"It can be {', '.join(motions)}. It takes a 3-D map, or the data "
            "beside it, to turn.",
            parameter="motion",
        )
    if options.get("draw") == "curve" and not (has_frames and method.objective):
        raise LowdimError(f"{method.title} has no error curve.", parameter="draw")
