"""A colour, a shape and a size for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....engine.arrays import Array
from ....engine.data.dataset import Dataset
from .keys import Channel, Group, GroupKey, Key, QuantityKey, group_key, quantity_key, size_at
from .looks import Looks, look_of
from .palettes import USUAL_PALETTE, palette_named
from .source import Source
from .variables import BY_ERROR, Variable


@dataclass(frozen=True)
class Style:
    palette: str = USUAL_PALETTE
    size: float = 1.0  # times the size that suits the number of points
    opacity: float = 0.9
    shapes: bool = False  # a shape for each group, even where colours would do


@dataclass(frozen=True, eq=False)
class Colouring:
    """Its title, groups and ramp are those of the colours. `keys` tell of shapes and sizes too."""

    title: str
    colours: Array  # red, green and blue for each row
    shapes: Array
    groups: Sequence[Group] = ()
    codes: Array | None = None  # each row's place in `groups`
    ramp: Array | None = None  # the colours from `span[0]` to `span[1]`
    span: tuple[float, float] = (0.0, 1.0)
    ungrouped: int = 0  # how many of the last groups stand for blanks or for the rarest values
    sizes: Array | None = None  # each row's diameter as float32, 1 being the usual; 0.5 to 2.5
    shown: Array | None = None  # a mask of the rows that are not hidden or filtered out
    priority: Array | None = None  # a float for each row; the higher is drawn on top
    looks: Looks = field(default_factory=dict)  # those that it was made with
    keys: Sequence[Key] = ()
    filters: Sequence[Variable] = ()  # those that hide rows

    @property
    def real_groups(self) -> Sequence[Group]:
        """Without those that stand for blanks or for the rarest values."""
        return self.groups[: len(self.groups) - self.ungrouped]

    def for_print(self) -> "Colouring":
        """With the colours that suit white paper."""
        key, others = self.keys[0] if self.keys else None, self.keys[1:]
        if isinstance(key, QuantityKey) and key.ramp is not key.print_ramp:
            key = replace(key, ramp=key.print_ramp)
            return replace(self, colours=key.colours(), ramp=key.ramp, keys=[key, *others])
        if isinstance(key, GroupKey) and any(one.colour != one.print_colour for one in key.groups):
            key = replace(key, groups=[replace(one, colour=one.print_colour) for one in key.groups])
            colours = key.of_rows("colour", np.uint8)
            return replace(self, colours=colours, groups=key.groups, keys=[key, *others])
        return self


def plain_colouring(count: int) -> Colouring:
    colours = np.tile(np.array([58, 124, 204], np.uint8), (count, 1))
    return Colouring("", colours, np.zeros(count, np.uint8))


def colouring_of(
    data: Dataset,
    variable: Variable,
    style: Style,
    errors: Array | None = None,
    *,
    shape_by: Variable | None = None,
    size_by: Variable | None = None,
    placed: Array | None = None,
) -> Colouring:
    """With nothing changed in the legend. `placed` is a mask of the rows that are on the map."""
    return colouring_from(Source(data, {}, errors, placed), style, variable, shape_by, size_by)


def colouring_from(
    source: Source,
    style: Style,
    colour_by: Variable,
    shape_by: Variable | None = None,
    size_by: Variable | None = None,
    is_dark: bool = False,
) -> Colouring:
    keys = _keys(source, style, {"colour": colour_by, "shape": shape_by, "size": size_by}, is_dark)
    found = plain_colouring(len(source.data))
    for key in keys:
        found = _with_groups(found, key) if isinstance(key, GroupKey) else _with_scale(found, key)
    if found.sizes is not None and found.priority is None:
        found = replace(found, priority=-found.sizes)  # A large point must not bury a small one.
    filters = list(source.filters)
    return replace(found, shown=source.shown, looks=source.looks, keys=keys, filters=filters)


def _keys(
    source: Source, style: Style, chosen: dict[Channel, Variable | None], is_dark: bool
) -> list[Key]:
    """A variable that has two channels has one key for both, where its values allow."""
    palette = palette_named(style.palette)
    channels: dict[tuple[Variable, bool], tuple[Channel, ...]] = {}
    for channel, variable in chosen.items():
        if variable and source.has(variable):
            is_scaled = source.is_quantity(variable) and channel != "shape"
            is_scaled = is_scaled and not look_of(source.looks, variable).as_groups
            channels[variable, is_scaled] = (*channels.get((variable, is_scaled), ()), channel)
    has_shapes, keys = source.has(chosen["shape"]), []
    for (variable, is_scaled), its in channels.items():
        if is_scaled:
            keys.append(quantity_key(source, variable, its, palette, is_dark))
            continue
        if "colour" in its and not has_shapes and (style.shapes or palette.needs_shapes):
            its = (*its, "shape")
        keys.append(group_key(source, variable, its, palette, is_dark, laps=not has_shapes))
    return keys


def _with_groups(found: Colouring, key: GroupKey) -> Colouring:
    if "colour" in key.channels:
        colours = key.of_rows("colour", np.uint8)
        found = Colouring(
            key.title, colours, found.shapes, key.groups, key.codes, ungrouped=key.ungrouped
        )
    if any(group.shape for group in key.groups):
        found = replace(found, shapes=key.of_rows("shape", np.uint8))
    if "size" in key.channels:
        found = replace(found, sizes=key.of_rows("size", np.float32))
    return found


def _with_scale(found: Colouring, key: QuantityKey) -> Colouring:
    if "colour" in key.channels:
        span, priority = (key.scale.low, key.scale.high), None
        if key.scale.is_amount or key.variable == BY_ERROR:
            priority = key.shares
        elif key.blanks:  # They go beneath, and the other rows still lie as chance has it.
            priority = np.random.default_rng(0).random(len(key.shares))
            priority[np.isnan(key.shares)] = np.nan
        found = Colouring(
            key.title, key.colours(), found.shapes, ramp=key.ramp, span=span, priority=priority
        )
    if "size" in key.channels:
        found = replace(found, sizes=size_at(key.shares).astype(np.float32))
    return found
