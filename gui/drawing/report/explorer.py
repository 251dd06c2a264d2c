"""What the report's live map needs of a scene: its points, its keys and each row's labels."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.wording import readable
from ..camera import Camera
from ..colours.keys import SHAPE_COUNT, GroupKey, Key, size_at
from ..colours.looks import look_of
from ..colours.palettes import BLANK_GREY
from ..colours.variables import values_of
from ..points.emphasis import heights_of
from ..points.markers import corners_of
from ..scenes.scene import Scene
from ..scenes.staging import Staging
from .live_marks import LiveMarks
from .packing import Packed, brief, hex_colour, in_chunks, packed, packed_codes, script_json

# The file stays small enough to send: the more rows there are, the less it says of each.
_MOST_LABELS, _FEWEST_LABELS, _MOST_VALUES = 12, 2, 1_500_000
_LONGEST_TEXT, _SHORTEST_TEXT, _MOST_LETTERS = 200, 24, 4_000_000
_SIZE_STEPS = 50


def explorer_html(staging: Staging, scene: Scene, camera: Camera, has_numbers: bool) -> list[str]:
    """Only the rows that are drawn are in it, in the order in which they are drawn."""
    colouring, data, bounds = scene.colouring, staging.data, scene.bounds
    rows = np.flatnonzero(~np.isnan(scene.coords[:, 0]))
    rows = rows[np.argsort(heights_of(colouring)[rows])]
    marks = LiveMarks(staging, scene, camera)
    tints = colouring.colours[rows] @ np.array([1 << 16, 1 << 8, 1])
    palette, colours = np.unique(tints, return_inverse=True)
    sizes, hollow = colouring.sizes, scene.hollow
    content = {
        "centre": bounds.centre.tolist(),
        "unit": marks.unit,
        "half": (bounds.half / marks.unit).tolist(),
        "axes": [] if scene.bare else [brief(name) for name in scene.axis_names],
        "hasNumbers": has_numbers and scene.has_grid,
        "azimuth": camera.azimuth,
        "elevation": camera.elevation,
        "size": scene.style.size,
        "opacity": scene.style.opacity,
        "corners": [np.round(corners_of(shape), 3).tolist() for shape in range(1, SHAPE_COUNT)],
        "rows": packed_codes(rows),
        "names": _names(data.names, rows),
        "places": packed(marks.scaled(scene.coords[rows]), "f4"),
        "palette": [f"#{tint:06x}" for tint in palette.tolist()],
        "colours": packed_codes(colours),
        "shapes": _unless_zero(colouring.shapes[rows]),
        "hollow": None if hollow is None else _unless_zero(hollow[rows]),
        "sizes": None if sizes is None else packed_codes(np.rint(sizes[rows] * _SIZE_STEPS)),
        "sizeSteps": _SIZE_STEPS,
        "keys": [_key(key, rows) for key in colouring.keys],
        "labels": list(_labels(staging, rows)),
        **marks.content(),
    }
    return ['<script type="application/json" id="map-data">', *script_json(content), "</script>"]


def _unless_zero(codes: Array) -> Packed | None:
    return packed_codes(codes) if codes.any() else None


def _longest(count: int) -> int:
    return min(max(_MOST_LETTERS // max(count, 1), _SHORTEST_TEXT), _LONGEST_TEXT)


def _names(names: list[str], rows: Array) -> list[str] | None:
    """None where the rows are only numbered."""
    if all(names[row] == str(row + 1) for some in in_chunks(rows) for row in some):
        return None
    most = _longest(len(rows))
    return [brief(names[row], most) for some in in_chunks(rows) for row in some]


def _key(key: Key, rows: Array) -> dict[str, Any]:
    found: dict[str, Any] = {"title": brief(key.title)}
    if isinstance(key, GroupKey):
        groups = [
            {"name": brief(one.name), "colour": hex_colour(one.colour), "shape": one.shape}
            | {"size": one.size or 1}
            for one in key.groups
        ]
        return found | {"groups": groups, "codes": packed_codes(key.codes[rows])}
    scale = key.scale
    low = f"{'≤ ' if scale.least < scale.low else ''}{readable(scale.low)}"
    high = f"{'≥ ' if scale.most > scale.high else ''}{readable(scale.high)}"
    found |= {"ends": [low, high], "isLog": scale.is_log}
    if key.ramp is not None:
        steps = np.linspace(0, len(key.ramp) - 1, 17).round().astype(int)
        found["ramp"] = [hex_colour(colour) for colour in key.ramp[steps]]
        found["blank"] = hex_colour(BLANK_GREY) if key.blanks else ""
    if "size" in key.channels:
        found["sizes"] = size_at(np.array([0.0, 1.0])).tolist()
    return found


def _labels(staging: Staging, rows: Array) -> Iterator[dict[str, Any]]:
    """The variables of the legend come first."""
    data, colouring = staging.data, staging.colouring
    variables = [*(key.variable for key in colouring.keys), *(("label", t) for t in data.labels)]
    most = min(max(_MOST_VALUES // max(len(rows), 1), _FEWEST_LABELS), _MOST_LABELS)
    for variable in list(dict.fromkeys(variables))[:most]:
        if (values := values_of(data, variable)) is None or not len(rows):
            continue
        chunks = ([values[row] for row in some] for some in in_chunks(rows))
        if isinstance(values[0], str):
            found = _texts(chunks, look_of(colouring.looks, variable).names)
        else:
            found = _numbers(np.concatenate([np.array(some, float) for some in chunks]))
        yield {"title": brief(variable[1]), **found}


def _texts(chunks: Iterable[list[str]], renamed: Mapping[str, str]) -> dict[str, Any]:
    places: dict[str, int] = {}
    codes = [np.array([places.setdefault(text, len(places)) for text in some]) for some in chunks]
    most = _longest(len(places))
    texts = [brief(renamed.get(text, text), most) for text in places]
    return {"texts": texts, "codes": packed_codes(np.concatenate(codes))}


def _numbers(numbers: Array) -> dict[str, Any]:
    """Single precision holds the six digits that are shown, but not a long serial number."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    return {"numbers": packed(numbers, "f4" if ((sizes > 1e-30) & (sizes < 2**24)).all() else "f8")}
