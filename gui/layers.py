"""Turning the workspace into a scene: its points, and the layers that are switched on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from ..engine.arrays import Array
from ..engine.errors import LowdimError
from ..engine.exhibits import Arrows, Cells, Links, Markers, Net
from ..engine.quality.explain import fit_column, group_ellipse, group_hull
from .drawing.camera import Bounds
from .drawing.marks import (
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
from .drawing.scene import Scene
from .records import Snapshot, drawable
from .workspace import Workspace

NAMES, HULLS, ELLIPSES = "Row names", "Group hulls", "Group ellipses"
_MOST_ARROWS = 10
_FEW_ROWS = 60
_FEW_LINKS = 40_000
_LONG_LINKS = 600


def layer_states(workspace: Workspace, exhibits: Sequence[object]) -> dict[str, bool]:
    """Each layer that there is, and whether it is shown. By default the picture stays calm."""
    data = workspace.data
    named = len(data) <= _FEW_ROWS and data.names[-1] != str(len(data))
    states, tiled = {NAMES: named, HULLS: False, ELLIPSES: False}, False
    for exhibit in exhibits:
        if isinstance(exhibit, Links):
            states[exhibit.title] = len(exhibit.pairs) <= _FEW_LINKS
        elif isinstance(exhibit, Cells):
            states[exhibit.title], tiled = not tiled, True
        elif isinstance(exhibit, Arrows | Markers | Net):
            states[exhibit.title] = not isinstance(exhibit, Markers)
    return states | {title: shown for title, shown in workspace.layers.items() if title in states}


def scene_of(
    workspace: Workspace, coords: Array, extent: Bounds, marks: list[Mark], axis_names: list[str]
) -> Scene:
    hollow = workspace.prepared.hollow if workspace.prepared else None
    selection = workspace.selection if workspace.selection.any() else None
    return Scene(
        coords,
        workspace.colouring,
        workspace.style,
        selection,
        hollow,
        marks,
        axis_names,
        extent=extent,
    )


def map_scene(workspace: Workspace, frame: Snapshot, annotated: bool = True) -> Scene:
    coords, states = drawable(frame.coords), layer_states(workspace, frame.exhibits)
    shown = [exhibit for exhibit in frame.exhibits if states.get(getattr(exhibit, "title", ""))]
    # Earlier marks get room for their text first.
    marks = [*_fitted_columns(workspace, coords), *_on_the_map(shown, coords.shape[1])]
    marks += _links(shown, coords)
    if coords.shape[1] == 2:
        marks += _around_groups(workspace, coords, states)
    if annotated:
        marks += _annotations(workspace, coords)
    result = workspace.current.result if workspace.current else None
    shares = result.details.get("explained", ()) if result and result.coords is frame.coords else ()
    names = [
        f"Axis {n + 1}" + (f" ({shares[n]:.0%})" if n < len(shares) else "")
        for n in range(coords.shape[1])
    ]
    if states[NAMES]:
        marks.append(Texts(coords, workspace.data.names, first=workspace.selection))
    return scene_of(workspace, coords, frame.bounds, marks, names)


def original_scene(
    workspace: Workspace,
    coords: Array,
    extent: Bounds,
    names: list[str],
    place: Callable[[Array], Array],
) -> Scene:
    """`place` takes points of the prepared data's space to this view's."""
    exhibits = workspace.shown.exhibits if workspace.shown else ()
    states = layer_states(workspace, exhibits)
    shown = [exhibit for exhibit in exhibits if states.get(getattr(exhibit, "title", ""))]
    marks = [*_links(shown, coords), *_annotations(workspace, coords)]
    for net in (exhibit for exhibit in shown if isinstance(exhibit, Net)):
        marks.append(LinesOnTop(place(net.nodes), net.pairs, Stroke(opacity=0.6)))
    return scene_of(workspace, coords, extent, marks, names)


def _links(exhibits: Sequence[object], coords: Array) -> Iterator[Mark]:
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


def _on_the_map(exhibits: Sequence[object], dims: int) -> Iterator[Mark]:
    for exhibit in exhibits:
        if isinstance(exhibit, Arrows):
            vectors = drawable(exhibit.vectors)
            lengths = np.linalg.norm(vectors, axis=1)
            longest = np.argsort(-lengths)[: min(_MOST_ARROWS, np.count_nonzero(lengths))]
            names = [exhibit.names[column] for column in longest]
            yield from [Vectors(vectors[longest] / lengths.max(), names)] if names else []
        elif isinstance(exhibit, Markers):
            yield Texts(drawable(exhibit.places), exhibit.names, "ink", crossed=True)
        elif isinstance(exhibit, Cells) and dims == exhibit.places.shape[1] == 2:
            shares = (exhibit.values - exhibit.values.min()) / (np.ptp(exhibit.values) or 1)
            tiles = list(exhibit.places[:, None] + exhibit.outline)
            yield Areas(tiles, [(120, 124, 132)] * len(tiles), 0.04 + 0.8 * shares, outlined=False)


def _around_groups(workspace: Workspace, coords: Array, states: dict[str, bool]) -> Iterator[Mark]:
    colouring = workspace.colouring
    if colouring.codes is None or not (states[HULLS] or states[ELLIPSES]):
        return
    groups = colouring.groups[: len(colouring.groups) - colouring.ungrouped]
    every = slice(None, None, len(coords) // 100_000 + 1)
    some, codes = coords[every], np.where(np.isnan(coords[every, 0]), -1, colouring.codes[every])
    members = [(group, some[codes == code]) for code, group in enumerate(groups)]
    members = [(group, places) for group, places in members if len(places) > 1]
    for title, outline in ((HULLS, group_hull), (ELLIPSES, group_ellipse)):
        if states[title] and members:
            outlines = [outline(places) for _, places in members]
            yield Areas(outlines, [group.colour for group, _ in members], [0.12] * len(members))


def _fitted_columns(workspace: Workspace, coords: Array) -> Iterator[Mark]:
    arrows, names, every = [], [], slice(None, None, len(coords) // 20_000 + 1)
    for key in workspace.fitted_columns:
        if (values := workspace.values_of(key)) is not None:
            # A column may not vary over the rows that this map has.
            with suppress(LowdimError):
                found = fit_column(values[every], coords[every], permutations=0)
                arrows.append(found.direction * np.sqrt(found.r_squared))
                names.append(f"{key[1]} (r² {found.r_squared:.2f})")
    if arrows:
        yield Vectors(np.nan_to_num(arrows), names, "accent")


def _annotations(workspace: Workspace, coords: Array) -> Iterator[Mark]:
    if workspace.current and "pinned" in workspace.current.request:
        yield Rings(coords[workspace.current.request["pinned"]], Stroke("Pinned", width=2))
    for annotations in workspace.annotations.values():
        for one in annotations:
            paired = one.rows.ndim == 2
            yield (
                LinesOnTop(coords, one.rows, one.stroke)
                if paired
                else Rings(coords[one.rows], one.stroke)
            )


def strokes_of(workspace: Workspace) -> list[Stroke]:
    """The kinds of line that are on show, for the legend."""
    if not workspace.shown or workspace.gallery:
        return []
    coords, exhibits = workspace.shown.coords, workspace.shown.exhibits
    states = layer_states(workspace, exhibits)
    shown = [exhibit for exhibit in exhibits if states.get(getattr(exhibit, "title", ""))]
    return titled_strokes([*_links(shown, coords), *_annotations(workspace, coords)])
