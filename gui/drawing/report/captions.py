"""What a figure of the map shows, in words."""

from collections.abc import Iterator

import numpy as np

from ....engine.core.embedding import Embedding
from ....engine.core.exhibits import Arrows, Cells, Links
from ....engine.core.registry import method_of
from ....engine.statistics.group_wording import distances_in_words
from ....engine.statistics.resampling.ellipses import LEVEL
from ....engine.statistics.species import species_title
from ....engine.wording import counted, joined
from ..colours.keys import QuantityKey
from ..marks.basic import Areas, Rings, Texts, Vectors
from ..scenes.fitted import FITS, ONLY_SIGNIFICANT, species_of
from ..scenes.layers import layer_states
from ..scenes.regions import ELLIPSES, HULLS, MEANS, REFITS, Ellipses
from ..scenes.scene import Scene
from ..scenes.staging import Staging

_REGIONS = {
    ELLIPSES: f"Solid ellipses hold {LEVEL:.0%} of each group's rows, if it is normally spread.",
    MEANS: f"Dashed ellipses are {LEVEL:.0%} confidence regions of the groups' means (crosses).",
    REFITS: "The ellipse around a point shows how far it moves when the data is resampled.",
}


def map_caption(staging: Staging, scene: Scene, names_left_out: int) -> str:
    result = staging.result
    assert result
    sentences = [
        *_on_rows(staging, scene, result),
        *_on_axes(staging, result),
        *_on_looks(staging, scene),
        *_on_layers(staging, scene, result),
    ]
    if names_left_out:
        sentences.append(f"The printed figure has no room for {counted(names_left_out, 'name')}.")
    return " ".join(sentences)


def _on_rows(staging: Staging, scene: Scene, result: Embedding) -> Iterator[str]:
    method = method_of(result.method)
    mapped, drawn = (int(np.sum(~np.isnan(one[:, 0]))) for one in (result.coords, scene.coords))
    has_distances = method.can_run and method.uses_metric
    source = f", from {distances_in_words(result.fit.seen)}" if has_distances else ""
    yield f"{method.title} of {counted(mapped, 'row')}{source}."
    if drawn < mapped:
        verb = "is" if mapped - drawn == 1 else "are"
        yield f"Of these, {mapped - drawn:,} {verb} hidden, and {drawn:,} drawn."
    if staging.panels and (variable := staging.arrangement.split_by):
        yield f"The one map is split into panels by {variable[1]}, over its whole outline in grey."


def _on_axes(staging: Staging, result: Embedding) -> Iterator[str]:
    dims = result.coords.shape[1]
    pose, shown = staging.pose(dims), staging.arrangement.axes_of(dims)
    if len(shown) < dims:
        yield f"It shows {len(shown)} of the map's {dims} axes."
    elif len(shown) == 3:
        yield "The map has three axes, and is seen from one side."
    if None in pose.own_axes()[:dims] and not method_of(result.method).turns_freely:
        yield "It has been turned from the method's own axes."


def _on_looks(staging: Staging, scene: Scene) -> Iterator[str]:
    for key in scene.colouring.keys:
        verb = "shows" if len(key.channels) == 1 else "show"
        scale = (
            ", on a logarithmic scale" if isinstance(key, QuantityKey) and key.scale.is_log else ""
        )
        yield f"{joined(key.channels).capitalize()} {verb} {key.title}{scale}."
    if scene.hollow is not None and scene.hollow[~np.isnan(scene.coords[:, 0])].any():
        yield "Hollow points are rows that had a missing value filled, or have very few counts."
    if staging.paths:
        by, order = staging.arrangement.path_by, staging.arrangement.path_order
        whose = f"the rows of each {by[1]}" if by else "the rows"
        yield f"Paths join {whose} in order{f' of {order[1]}' if order else ''}."


def _on_layers(staging: Staging, scene: Scene, result: Embedding) -> Iterator[str]:
    exhibits = staging.last.exhibits if staging.last else ()
    states, marks = layer_states(staging, exhibits), scene.marks
    if states.get(HULLS) and not scene.solid and any(type(one) is Areas for one in marks):
        yield "Polygons are the groups' convex hulls."
    if any(isinstance(mark, Ellipses) for mark in marks):
        yield from (words for layer, words in _REGIONS.items() if states.get(layer))
        if scene.solid:
            yield "Each ellipse is the outline of an ellipsoid."
    if any(isinstance(mark, Rings) for mark in marks):
        yield "Ringed rows were held in place."
    for exhibit in (one for one in exhibits if states.get(one.title)):
        if isinstance(exhibit, Links) and len(exhibit.pairs):
            style = {"plain": "Thin", "added": "Thick", "dropped": "Dashed"}[exhibit.style]
            yield f"{style} lines: {exhibit.title.lower()}."
        elif isinstance(exhibit, Cells) and not scene.solid:
            yield f"The cells are darker for higher values of the {exhibit.title}."
        elif isinstance(exhibit, Arrows) and (drawn := _arrows(scene, "ink")):
            which = f"the {drawn} longest" if drawn < len(exhibit.names) else "the variables'"
            yield f"Black arrows are {which} {exhibit.title.lower()}, on a scale of their own."
    yield from _on_fitted(staging, scene, result, states)


def _on_fitted(
    staging: Staging, scene: Scene, result: Embedding, states: dict[str, bool]
) -> Iterator[str]:
    if states.get(FITS):
        if _arrows(scene, "accent"):
            yield (
                "Blue arrows point the way in which each fitted variable rises fastest, with "
                "lengths in proportion to its correlation with the axes shown."
            )
        if any(isinstance(one, Texts) and one.colour == "accent" for one in scene.marks):
            yield "Blue crosses are the centroids of groups."
        if staging.layers.get(ONLY_SIGNIFICANT):
            yield f"{ONLY_SIGNIFICANT} are drawn."
    if (title := species_title(result)) and states.get(title):
        total, drawn = len(species_of(result).names), max(staging.species_count, 1)
        which = f"the {total:,} {title.lower()}"
        if drawn < total:
            which = f"the {drawn} of {total:,} {title.lower()} that weigh most on the map"
        is_own = method_of(result.method).on_counts
        where = "at their scores" if is_own else "each at the weighted mean of its rows' places"
        yield f"Grey crosses are {which}, {where}."


def _arrows(scene: Scene, colour: str) -> int:
    """How many there are on the map, or in each of its panels."""
    marks = (one for one in scene.marks if isinstance(one, Vectors) and one.colour == colour)
    return max((len(one.texts) for one in marks), default=0)
