"""What each colour, shape or size stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ....engine.arrays import Array
from .grouping import BLANK, Grouping
from .looks import Look, look_of
from .palettes import BLANK_GREY, Palette, Rgb
from .scales import Scale
from .source import Source
from .variables import Variable, title_of

Channel = Literal["colour", "shape", "size"]
SHAPE_COUNT = 6
BLANK_SIZE, _LEAST_SIZE, _MOST_SIZE = 0.5, 0.72, 2.1
_HEX = re.compile("#[0-9a-fA-F]{6}")


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    colour: Rgb  # empty where the group has only a shape or a size
    shape: int
    count: int = 0
    shown: int = 0  # how many of its rows are drawn
    values: Sequence[str] = ()  # its own key, or the keys of all the groups that it pools
    key: str = ""
    is_hidden: bool = False
    size: float | None = None
    print_colour: Rgb = ()  # on white paper, whatever the theme


@dataclass(frozen=True, eq=False)
class GroupKey:
    variable: Variable
    title: str
    channels: tuple[Channel, ...]
    groups: Sequence[Group]
    codes: Array  # each row's place in `groups`
    ungrouped: int  # how many of the last groups stand for blanks or for the rarest values
    is_quantity: bool

    def of_rows(self, trait: str, kind: type) -> Array:
        traits = np.array([getattr(group, trait) for group in self.groups], kind)
        return traits.take(self.codes, axis=0)


@dataclass(frozen=True, eq=False)
class QuantityKey:
    variable: Variable
    title: str
    channels: tuple[Channel, ...]
    scale: Scale
    shares: Array  # each row's, or NaN
    bars: Array  # how many rows are on each part of the scale
    shown_bars: Array
    blanks: int  # among the rows that are drawn
    limits: tuple[float | None, float | None]
    unit: str  # what its counts are corrected to, or could be
    ramp: Array | None = None
    print_ramp: Array | None = None

    def colours(self) -> Array:
        assert self.ramp is not None
        last = len(self.ramp) - 1
        steps = np.nan_to_num(self.shares * last + 0.5, nan=last + 1).astype(np.intp)
        return np.vstack([self.ramp, BLANK_GREY]).astype(np.uint8).take(steps, axis=0)


Key = GroupKey | QuantityKey


def size_at(shares: Array | float) -> Array:
    """A point's area grows evenly with its share."""
    sizes = np.sqrt(_LEAST_SIZE**2 + shares * (_MOST_SIZE**2 - _LEAST_SIZE**2))
    return np.nan_to_num(sizes, nan=BLANK_SIZE)


def quantity_key(
    source: Source,
    variable: Variable,
    channels: tuple[Channel, ...],
    palette: Palette,
    is_dark: bool,
) -> QuantityKey:
    values, look = source.quantity(variable).astype(float), look_of(source.looks, variable)
    placed = slice(None) if source.placed is None else source.placed
    is_centred = palette.is_centred and "colour" in channels
    scale = Scale.of(values[placed], look.is_log, is_centred, source.is_amount(variable))
    shares = scale.shares(values).astype(np.float32)
    bars, drawn = scale.bars(shares[placed]), shares[source.drawn]
    key = QuantityKey(
        variable,
        source.title(variable),
        channels,
        scale,
        shares,
        bars,
        shown_bars=bars if source.shown is None else scale.bars(drawn),
        blanks=int(np.isnan(drawn).sum()),
        limits=(look.low, look.high),
        unit=source.unit(variable),
    )
    if "colour" not in channels:
        return key
    ramp = palette.amounts if scale.is_amount else palette.ramp
    return replace(key, ramp=ramp.colours(is_dark), print_ramp=ramp.colours(False))


def group_key(
    source: Source,
    variable: Variable,
    channels: tuple[Channel, ...],
    palette: Palette,
    is_dark: bool,
    laps: bool,
) -> GroupKey:
    """With `laps`, groups that must share a colour get different shapes."""
    look, whole = look_of(source.looks, variable), source.grouping(variable)
    plain = _few(source, variable) if channels[0] == "shape" else whole
    grouping, real = plain.with_look(look), len(plain.keys) - plain.ungrouped
    colours, print_colours = palette.group_colours(is_dark), palette.group_colours()
    # A group keeps its marker when it is moved or hidden. If colours repeat, the largest differ.
    ranked = np.argsort(-plain.counts[:real], kind="stable") if real > len(colours) else range(real)
    turns = {plain.keys[place]: turn for turn, place in enumerate(ranked)}
    laps = laps and real <= len(colours) * SHAPE_COUNT
    pooled, hidden = _pooled(whole, grouping), set(look.hidden)
    shown = np.bincount(grouping.codes[source.drawn], minlength=len(grouping.keys)).tolist()
    last_sized = len(grouping.keys) - (2 if grouping.keys[-1] == BLANK else 1)
    counts, groups = grouping.counts.tolist(), []
    for place, (key, name) in enumerate(zip(grouping.keys, grouping.names, strict=True)):
        turn = turns.get(key, place)
        colour, print_colour, shape, size = (), (), 0, None
        if "colour" in channels:
            lap, entry = divmod(turn, len(colours))
            own = _own_colour(look, key)
            colour, print_colour = own or colours[entry], own or print_colours[entry]
            if "shape" in channels:
                shape = (entry + lap) % SHAPE_COUNT
            elif laps and key != BLANK:
                shape = lap % SHAPE_COUNT
        elif "shape" in channels:
            shape = turn
        if "size" in channels:
            size = BLANK_SIZE if key == BLANK else float(size_at(place / max(last_sized, 1)))
        values = pooled.get(place, (key,))
        is_hidden = hidden.issuperset(values)
        groups.append(
            Group(
                name,
                colour,
                shape,
                counts[place],
                shown[place],
                values,
                key,
                is_hidden,
                size,
                print_colour,
            )
        )
    title, is_quantity = title_of(source.data, variable), source.is_quantity(variable)
    return GroupKey(
        variable, title, channels, groups, grouping.codes, grouping.ungrouped, is_quantity
    )


def _own_colour(look: Look, key: str) -> Rgb | None:
    """One that does not come from the palette: the user's choice, or that of blanks."""
    if _HEX.fullmatch(chosen := look.colours.get(key, "")):
        return tuple(bytes.fromhex(chosen[1:]))
    return BLANK_GREY if key == BLANK else None


def _few(source: Source, variable: Variable) -> Grouping:
    """As many groups as there are shapes, with blanks counted among them."""
    has_blanks = source.grouping(variable).keys[-1] == BLANK
    return source.grouping(variable, SHAPE_COUNT - has_blanks)


def _pooled(whole: Grouping, few: Grouping) -> dict[int, list[str]]:
    if len(whole.keys) == len(few.keys):
        return {}
    owners = np.zeros(len(whole.keys), np.int32)
    owners[whole.codes] = few.codes
    found: dict[int, list[str]] = {}
    for key, owner in zip(whole.keys, owners.tolist(), strict=True):
        found.setdefault(owner, []).append(key)
    return found
