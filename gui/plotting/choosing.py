"""What each option changes in a figure's description."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, get_args

from ...engine.core.embedding import Embedding
from ...engine.data.dataset import Dataset
from ...engine.errors import LowdimError
from ...engine.statistics.species import species_title
from ...engine.statistics.terms import term_for
from ..drawing.animation.settings import SECONDS, Motion
from ..drawing.arrangement import mirror, rotation
from ..drawing.colours.palettes import PALETTES
from ..drawing.colours.variables import BY_NOTHING, Variable
from ..drawing.printing.settings import MM_PER_INCH, PRESETS, Fact, LegendPlace
from ..drawing.scenes.fitted import FITS, ONLY_SIGNIFICANT
from ..drawing.scenes.layers import GROUP_NAMES, NAMES, ROOMY_NAMES
from ..drawing.scenes.regions import ELLIPSES, HULLS, MEANS, REFITS
from .description import Description
from .options import EXHIBITS, FILM_PARTS, OPTIONS, word_for
from .values import choice_of, items_of, sides_of, value_of, variable_named

TITLES = {
    "names": NAMES,
    "group-names": GROUP_NAMES,
    "hulls": HULLS,
    "ellipses": ELLIPSES,
    "means": MEANS,
    "regions": REFITS,
    "species": "Species",
    "arrows": FITS,
    "significant": ONLY_SIGNIFICANT,
} | {word_for(title): title for title in EXHIBITS}
# The options that set one field, and the way to it.
FIELDS = {
    "colour": "colour_by",
    "shape": "shape_by",
    "size_by": "size_by",
    "fit": "fitted_columns",
    "species": "species_count",
    "path": "arrangement.path_by",
    "path_order": "arrangement.path_order",
    "panels": "arrangement.split_by",
    "axes": "arrangement.axes",
    "dpi": "figure.dpi",
    "text_size": "figure.text_size",
    "font": "figure.font",
    "title": "figure.title",
    "numbers": "figure.axes",
    "gridlines": "figure.grid",
    "legend": "figure.legend",
    "facts": "figure.facts",
    "palette": "style.palette",
    "point_size": "style.size",
    "opacity": "style.opacity",
    "motion": "film.motion",
    "seconds": "film.seconds",
}
LIMITS = {
    "dpi": (10, 4_800),
    "text_size": (3, 72),
    "point_size": (0.1, 10),
    "opacity": (0.01, 1),
    "seconds": SECONDS,
}
AXIS_TITLES = ("x_title", "y_title", "z_title")
_CHOICES = {"legend": get_args(LegendPlace), "palette": PALETTES, "motion": get_args(Motion)}
_SHOWING = {"fit": "arrows", "species": "species"}  # options that turn a layer on
_SCREEN_DPI = 96
_MOST_ARROWS = 12


@dataclass(frozen=True, eq=False)
class Subject:
    """What a figure is of. Its maps may not have been made yet."""

    data: Dataset
    results: Sequence[Embedding] = ()
    is_film: bool = False


def applied(found: Description, options: Mapping[str, Any], subject: Subject) -> Description:
    """The options that were given change only what they name."""
    if unknown := [name for name in options if name not in OPTIONS]:
        name = unknown[0]
        close = get_close_matches(name, OPTIONS, 1)
        remedy = f'Did you mean "{close[0]}"?' if close else f"It takes {', '.join(OPTIONS)}."
        raise LowdimError(f'A figure has no option "{name}".', remedy=remedy, parameter=name)
    if "size" in options:
        found = _sized(found, options, subject.is_film)
    for name, way in FIELDS.items():
        if name in options:
            found = _with(found, way, _field_value(name, options[name], subject.data))
    for axis, name in enumerate(AXIS_TITLES):
        if name in options:
            titles = found.figure.axis_titles + [""] * (axis + 1 - len(found.figure.axis_titles))
            titles[axis] = str(options[name])
            found = _with(found, "figure.axis_titles", titles)
    if "camera" in options:
        around, up = value_of("camera", options["camera"], float, 2)
        for view in ("map", "original"):
            found = _with(found, f"cameras.{view}.azimuth", around % 360)
            found = _with(found, f"cameras.{view}.elevation", min(max(up, -90), 90))
    if "test" in options:
        label = term_for(subject.data, str(options["test"]), "test").name
        facts = list(dict.fromkeys([*found.figure.facts, "test"]))
        is_asked = found.test and found.test.get("label") == label
        found = _with(found, "figure.facts", facts)
        found = found if is_asked else replace(found, test={"label": label})
    return _turned(_with_layers(found, options, subject), options, subject.results)


def words_of(name: str, options: Mapping[str, Any]) -> list[str]:
    """Those of `show` or of `hide`."""
    return [
        choice_of(name, word, [*TITLES, *FILM_PARTS]) for word in items_of(options.get(name, ()))
    ]


def _with(plain: Any, way: str, value: Any) -> Any:
    """A copy of nested dataclasses, with a new value at the end of a way such as "figure.dpi"."""
    name, _, rest = way.partition(".")
    return replace(plain, **{name: _with(getattr(plain, name), rest, value) if rest else value})


def _field_value(name: str, given: Any, data: Dataset) -> Any:
    if name in LIMITS:
        return _limited(name, given)
    if name in _CHOICES:
        return choice_of(name, given, _CHOICES[name])
    match name:
        case "font" | "title":
            return str(given)
        case "numbers" | "gridlines":
            return value_of(name, given, bool)
        case "species":
            return value_of(name, given, int, min=1)
        case "axes":
            return [axis - 1 for axis in value_of(name, given, int, None, min=1)]
        case "facts":
            facts = [choice_of(name, one, [*get_args(Fact), "none"]) for one in items_of(given)]
            return [fact for fact in facts if fact != "none"]
        case "fit":
            names = items_of(given, {*data.labels, *data.columns})
            fitted = [variable_named(data, name, one) for one in names]
            return [variable for variable in fitted if variable != BY_NOTHING]
    variable = variable_named(data, name, given)
    return None if variable == BY_NOTHING and name != "colour" else variable


def _limited(name: str, given: Any) -> float:
    return value_of(name, given, min=LIMITS[name][0], max=LIMITS[name][1])


def _sized(found: Description, options: Mapping[str, Any], is_film: bool) -> Description:
    given = options["size"]
    dpi = _limited("dpi", options["dpi"]) if "dpi" in options else _SCREEN_DPI
    presets = {word_for(name): preset for name, preset in PRESETS.items()}
    changes: dict[str, Any] = {}
    if size := sides_of(given):
        sides, unit = size
        if unit == "px" and not is_film and "dpi" not in options:
            # At a printer's resolution the page would be tiny, and its text would fill it.
            dpi = max(round(sides[0] / Description().figure.width * MM_PER_INCH), _SCREEN_DPI)
            changes["dpi"] = dpi
        millimetres = {"mm": 1.0, "cm": 10.0, "in": MM_PER_INCH, "px": MM_PER_INCH / dpi}[unit]
        width, *height = (round(side * millimetres, 9) for side in sides)
        changes |= {"width": width, "height": height[0] if height else None}
    elif word_for(str(given)) in presets:
        changes = presets[word_for(str(given))]
    else:
        raise LowdimError(
            f"size cannot be {str(given)[:80]}.",
            remedy="Give a width and a height in centimetres, such as 8.5x8, or a width alone, "
            f"or one of {', '.join(presets)}.",
            parameter="size",
        )
    if not is_film:
        return replace(found, figure=replace(found.figure, **changes))
    height = changes["height"] or changes["width"] * found.film.height / found.film.width
    width, height = (round(side * dpi / MM_PER_INCH) for side in (changes["width"], height))
    return replace(found, film=replace(found.film, width=width, height=height))


def _with_layers(found: Description, options: Mapping[str, Any], subject: Subject) -> Description:
    shown = dict.fromkeys(words_of("show", options), True)
    shown |= {word: True for name, word in _SHOWING.items() if name in options}
    shown |= dict.fromkeys(words_of("hide", options), False)
    layers = dict(found.layers)
    for word, is_shown in shown.items():
        if word in FILM_PARTS:
            found = _with(found, f"film.{FILM_PARTS[word]}", is_shown)
        elif word == "species":
            layers |= dict.fromkeys(filter(None, map(species_title, subject.results)), is_shown)
        else:
            layers[TITLES[word]] = is_shown
    if shown.get("names") is False:
        layers[ROOMY_NAMES] = False
    if not (found.fitted_columns or "fit" in options):
        if shown.get("significant"):
            found = replace(found, fitted_columns=[("label", name) for name in subject.data.labels])
        elif shown.get("arrows"):
            found = replace(found, fitted_columns=_usual_arrows(subject.data))
    return replace(found, layers=layers)


def _usual_arrows(data: Dataset) -> list[Variable]:
    """Every label that is a quantity, or else a few columns."""
    labels = [name for name, values in data.labels.items() if not isinstance(values[0], str)]
    if labels:
        return [("label", name) for name in labels]
    if data.kind == "table" and 0 < len(data.columns) <= _MOST_ARROWS:
        return [("column", name) for name in data.columns]
    raise LowdimError(
        "No label is a quantity, so there is nothing to draw as an arrow.",
        remedy="Name labels or columns with the option fit.",
        parameter="show",
    )


def _turned(
    found: Description, options: Mapping[str, Any], results: Sequence[Embedding]
) -> Description:
    sides = [choice_of("flip", side, "xy") for side in items_of(options.get("flip", ()))]
    changes = [mirror("xy".index(side)) for side in sides]
    if "turn" in options:
        changes.append(rotation(value_of("turn", options["turn"])))
    for result in results:
        for change in changes:
            turn = found.arrangement.turn_after(result, change).tolist()
            found = _with(found, "arrangement.turns", found.arrangement.turns | {result.id: turn})
    return found
