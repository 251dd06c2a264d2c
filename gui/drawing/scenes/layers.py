"""Turning plain values into a scene: its points, and the layers that are switched on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....engine.arrays import Array
from ....engine.core.exhibits import Arrows, Cells, Exhibit, Links, Net
from ..arrangement import Pose
from ..camera import Bounds
from ..frames import Snapshot
from ..marks.basic import (
    MOST_LINES,
    Areas,
    Lines,
    LinesOnTop,
    Mark,
    Rings,
    Stroke,
    Texts,
    Vectors,
    titled_strokes,
)
from ..marks.panels import PanelGrid, backdrop
from ..marks.paths import Steps, path_steps
from ..naming.group_names import MOST_GROUPS, GroupNames
from ..naming.names import Names
from .fitted import fitted_layers, fitted_marks
from .regions import MEANS, region_layers, region_marks
from .scene import Scene, with_areas
from .staging import Staging

NAMES, ROOMY_NAMES, GROUP_NAMES = "Row names", "Row names where there is room", "Group names"
_MOST_ARROWS = 10
_FEW_ROWS = 60
_FEW_SELECTED = 12
_FEW_LINKS = 40_000
_LONG_LINKS = 600


def layer_states(staging: Staging, exhibits: Sequence[Exhibit]) -> dict[str, bool]:
    """Each layer that there is, and whether it is shown. By default the picture stays calm."""
    data, states, has_cells = staging.data, {}, False
    is_named = data.names[-1] != str(len(data))
    is_whole = not staging.panels  # Panels are small, so they show only what is asked for.
    fitted = {title: staging.layers.get(title, on) for title, on in fitted_layers(staging).items()}
    if is_whole and 1 < len(staging.colouring.real_groups) <= MOST_GROUPS:
        # Groups' names would cover the regions of the means, or crowd out the other names.
        has_names = is_named or staging.layers.get(NAMES) or any(fitted.values())
        is_in_the_way = staging.layers.get(MEANS) or (has_names and len(data) <= _FEW_ROWS)
        states[GROUP_NAMES] = not is_in_the_way
    states |= {
        ROOMY_NAMES: is_named and staging.layers.get(NAMES, is_whole),
        NAMES: False,
    }
    states |= region_layers(staging) | fitted
    for exhibit in exhibits:
        if isinstance(exhibit, Links):
            states[exhibit.title] = len(exhibit.pairs) <= _FEW_LINKS
        elif isinstance(exhibit, Cells):
            states[exhibit.title] = is_whole and not has_cells
            has_cells = True
        elif isinstance(exhibit, Arrows):
            states[exhibit.title] = is_whole
        elif isinstance(exhibit, Net):
            states[exhibit.title] = True
    return states | {title: shown for title, shown in staging.layers.items() if title in states}


def _scene(
    staging: Staging, coords: Array, extent: Bounds, marks: list[Mark], axis_names: list[str]
) -> Scene:
    return Scene(
        coords,
        staging.colouring,
        staging.style,
        staging.selection,
        staging.hollow,
        marks,
        axis_names,
        extent=extent,
        hollow_title=_hollow_title(staging),
    )


def _hollow_title(staging: Staging) -> str:
    recipe = staging.result and staging.result.fit.seen.recipe
    is_sequenced = recipe and recipe.treat_as in ("reads", "expression")
    return "Very few reads, or blanks filled in" if is_sequenced else "Blanks filled in"


def _only(coords: Array, shown: Array | None) -> Array:
    return coords if shown is None else np.where(shown[:, None], coords, np.nan)


def map_scene(
    staging: Staging,
    frame: Snapshot,
    highlighted: bool = True,
    aspect: float = 1.4,
    panel: int | None = None,
) -> Scene:
    """A finished run's frames all have its map's axes.

    Panels lie in a grid that suits a page of this `aspect`, unless one `panel` alone is asked for.
    """
    result, pose = staging.result, staging.pose(frame.coords.shape[1])
    if result:
        staging = replace(staging, hollow=result.fit.seen.hollow)
    states = layer_states(staging, frame.exhibits)
    whole = pose.places(frame.coords)
    last = staging.last if staging.last and staging.last.has_shape_of(frame) else frame
    extent = last.bounds_in(pose)
    coords, marks = _only(whole, staging.colouring.shown), []
    overall = _of_whole_map(staging, frame, coords, pose, states)
    panels = staging.panels and staging.panels.among(staging.colouring.shown)
    if panels and panel is not None:
        coords = _only(coords, panels.codes == panel)
        marks += [backdrop(whole), *overall, *_within_panel(staging, frame, coords, pose, states)]
    elif panels:
        # The cells hold still while the run is replayed.
        final = overall
        if frame is not last:
            final = _of_whole_map(staging, last, pose.places(last.coords), pose, states)
        grid = PanelGrid(list(panels.names), with_areas(extent, final), backdrop(whole), aspect)
        coords, extent = coords + grid.shifts[panels.codes], grid.bounds
        marks.append(grid)
        for code, shift in enumerate(grid.shifts):
            own = _only(coords, panels.codes == code)
            marks += [mark.in_cell(shift, grid.whole) for mark in overall]
            marks += _within_panel(staging, frame, own, pose.shifted(shift), states)
    else:
        marks += [*overall, *_within_panel(staging, frame, coords, pose, states)]
        if result and frame is last:
            marks += _group_names(staging, coords, states, marks)
    if highlighted:
        marks += _highlights(staging, coords)
    marks += _row_names(staging, coords, states)
    marks += _names_of(marks, staging, coords)
    if frame is last:
        extent = with_areas(extent, marks)
    elif any(isinstance(mark, Areas) for mark in marks):
        extent = map_scene(staging, last, False, aspect, panel).bounds
    scene = _scene(staging, coords, extent, marks, _axis_names(staging, pose))
    has_units = not staging.its_method or staging.its_method.has_axis_units
    return replace(scene, bare=bool(panels) and panel is None, has_units=has_units)


def original_scene(
    staging: Staging,
    exhibits: Sequence[Exhibit],
    coords: Array,
    extent: Bounds,
    names: list[str],
    place: Callable[[Array], Array],
) -> Scene:
    """`place` takes points of the prepared data's space to this view's."""
    states, coords = layer_states(staging, exhibits), _only(coords, staging.colouring.shown)
    shown = [exhibit for exhibit in exhibits if states.get(exhibit.title)]
    marks = [*_links(shown, coords), *_highlights(staging, coords)]
    for net in (exhibit for exhibit in shown if isinstance(exhibit, Net)):
        marks.append(LinesOnTop(place(net.nodes), net.pairs, Stroke(net.title, opacity=0.6)))
    return _scene(staging, coords, extent, marks, names)


def strokes_of(staging: Staging, frame: Snapshot) -> list[Stroke]:
    """The kinds of line that are on show, for the legend."""
    unsplit = replace(
        staging, panels=None, layers={**staging.layers, **layer_states(staging, frame.exhibits)}
    )
    return titled_strokes(map_scene(unsplit, frame).marks)


def _axis_names(staging: Staging, pose: Pose) -> list[str]:
    """An axis keeps its number and its share of the variance through flips and quarter turns."""
    shares = staging.result.details.get("explained", ()) if staging.result else ()
    method, dims = staging.its_method, len(pose.turn)
    stem, names = method.axis if method else "Axis ", []
    for shown, own in zip(staging.arrangement.axes_of(dims), pose.own_axes(), strict=True):
        if shown >= dims:
            names.append("")
        elif method and method.turns_freely:
            names.append(f"{stem}{shown + 1}")
        elif own is None:
            names.append(f"Rotated axis {shown + 1}")
        else:
            names.append(
                f"{stem}{own + 1}" + (f" ({shares[own]:.1%})" if own < len(shares) else "")
            )
    return names


def _of_whole_map(
    staging: Staging, frame: Snapshot, coords: Array, pose: Pose, states: dict[str, bool]
) -> list[Areas | Texts | Vectors]:
    """Arrows, species and cells. They are of all the rows, so every panel has the same."""
    shown = [exhibit for exhibit in frame.exhibits if states.get(exhibit.title)]
    return [*fitted_marks(staging, coords, pose, states), *_on_the_map(shown, pose)]


def _within_panel(
    staging: Staging, frame: Snapshot, coords: Array, pose: Pose, states: dict[str, bool]
) -> Iterator[Mark]:
    yield from _links([one for one in frame.exhibits if states.get(one.title)], coords)
    yield from region_marks(staging, coords, pose, states)
    if staging.paths:
        yield path_steps(staging.paths, coords, staging.colouring.colours, staging.selection)


def _group_names(
    staging: Staging, coords: Array, states: dict[str, bool], marks: Sequence[Mark]
) -> list[Mark]:
    colouring = staging.colouring
    if colouring.codes is None or not states.get(GROUP_NAMES):
        return []
    moved, dropped = staging.arrangement.moved_names, staging.arrangement.dropped_names
    arrows = [mark for mark in marks if isinstance(mark, Vectors)]
    return [GroupNames(coords, colouring.codes, colouring.real_groups, moved, dropped, arrows)]


def _names_of(marks: Sequence[Mark], staging: Staging, coords: Array) -> list[Names]:
    """The one mark that writes the names of all the others, if they have any."""
    named = [mark for mark in marks if isinstance(mark, Texts | Vectors)]
    if not named:
        return []
    arrows = [mark for mark in marks if isinstance(mark, Vectors)]
    outlines = [mark for mark in marks if isinstance(mark, Steps | Areas)]
    # An arrow counts three times, as to cross one is worse than to cross an outline.
    avoided = [*outlines, *arrows, *arrows, *arrows]
    moved, dropped = staging.arrangement.moved_names, staging.arrangement.dropped_names
    return [Names(named, avoided, coords, moved, dropped, staging.for_screen)]


def _row_names(staging: Staging, coords: Array, states: dict[str, bool]) -> Iterator[Mark]:
    names, chosen = staging.data.names, staging.selection
    if states[NAMES]:
        yield Texts(coords, names, first=chosen)
    elif states[ROOMY_NAMES]:
        is_few = chosen is not None and np.count_nonzero(chosen) <= _FEW_SELECTED
        yield Texts(coords, names, first=chosen if is_few else None, needs_room=True)


def _links(exhibits: Sequence[Exhibit], coords: Array) -> Iterator[Mark]:
    for links in exhibits:
        if not (isinstance(links, Links) and len(links.pairs)):
            continue
        if links.style == "plain":
            stroke, pairs = Stroke(links.title, "muted", opacity=0.3), links.pairs
            if links.lengths is not None and len(pairs) > MOST_LINES:
                # Only some are drawn, and the longest are those that may cut across a fold.
                longest = np.argpartition(links.lengths, -_LONG_LINKS)[-_LONG_LINKS:]
                yield Lines(coords, pairs[longest], stroke)
            yield Lines(coords, pairs, stroke)
        elif links.style == "added":
            yield LinesOnTop(coords, links.pairs, Stroke(links.title, "ink", 2))
        else:
            yield Lines(coords, links.pairs, Stroke(links.title, "warning", 1, 0.7, dashed=True))


def _on_the_map(exhibits: Sequence[Exhibit], pose: Pose) -> Iterator[Areas | Vectors]:
    for exhibit in exhibits:
        if isinstance(exhibit, Arrows):
            vectors = pose.directions(exhibit.vectors)
            lengths = np.linalg.norm(vectors, axis=1)
            longest = np.argsort(-lengths)[: min(_MOST_ARROWS, np.count_nonzero(lengths))]
            names = [exhibit.names[column] for column in longest]
            some = f" (the {len(names)} longest)" if len(names) < np.count_nonzero(lengths) else ""
            stroke = Stroke(exhibit.title + some, width=1.2, opacity=0.8, shape="arrow")
            if names:
                yield Vectors(vectors[longest] / lengths.max(), names, stroke=stroke)
        elif isinstance(exhibit, Cells) and pose.turn.shape == (2, 2):
            shares = (exhibit.values - exhibit.values.min()) / (np.ptp(exhibit.values) or 1)
            tiles = list(pose.places(exhibit.places)[:, None] + pose.directions(exhibit.outline))
            stroke = Stroke(f"{exhibit.title} (darker is more)", opacity=0, shape="area")
            yield Areas(tiles, [(120, 124, 132)] * len(tiles), 0.04 + 0.8 * shares, False, stroke)


def _highlights(staging: Staging, coords: Array) -> Iterator[Mark]:
    if staging.pinned is not None:
        yield Rings(coords[staging.pinned], Stroke("Pinned", width=2))
    for one in staging.highlights:
        if one.rows.ndim == 2:
            yield LinesOnTop(coords, one.rows, one.stroke)
        else:
            yield Rings(coords[one.rows], one.stroke)
