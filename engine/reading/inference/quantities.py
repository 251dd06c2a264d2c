"""Numbers that are written with a limit, a unit or a flag: <0.33, 4.2 kg, 78115 b."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...wording import counted, listed
from ..cells import Cells, is_whole, spelled
from ..numerals import (
    CURRENCY,
    CURRENCY_CODE,
    NOT_DETECTED,
    UNDER_LIMIT,
    decimal_marks,
    parse,
    strings,
)
from .word_columns import Meanings, WordColumn, row_place

_QUANTITY = re.compile(
    r"(?P<sign>[<>]=?|[≤≥~≈]|ND ?[(<]<?|LT)?\s*"
    rf"(?:(?P<currency>{CURRENCY_CODE}) ?)?(?P<numeral>[-+−]?{CURRENCY}?"
    r"(?:(?:\d{1,3}(?:[,.'’ ]\d{3})+|\d+)(?:[.,]\d+)?|[.,]\d+)"
    r"(?:[eE][-+]?\d+)?)(?:\s?±\s?[\d.,]+)?(?P<plus>\+?)(?P<space>\s*)"
    r"[(\[]?(?P<suffix>(?:[^\W\d_]|[%‰°@/])"
    r"(?:[^\W\d_]|[ /°·.^]|(?<! )-?[123](?!\d)|(?<=/)100){0,14})?[)\]]?\**"
)
_NO_UNIT = re.compile(
    r"st|nd|rd|th|[ap]\.?m\.?|[NSEW]|° ?[NSEW]|(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"|may|[A-Z][a-z]{2,}.*|[A-Z]{4,}.*|.* (?!per\b|old\b)\w{3,}.*|h\d.*"
)
_PREFIXES = {"k": 1e3, "": 1, "d": 0.1, "c": 0.01, "m": 1e-3, "µ": 1e-6, "n": 1e-9, "p": 1e-12}
_TIMES = {"ms": 1e-3, "s sec second": 1, "min minute": 60, "h hr hour": 3600, "d day": 86400}
_TIMES |= {"wk week": 604800, "mo month": 2629800, "y yr year": 31557600}
_OTHER_UNITS = {
    "g": {"t": 1e6, "lb": 453.59237, "oz": 28.349523125, "gram": 1},
    "m": {"in inch": 0.0254, "ft feet": 0.3048, "mi mile": 1609.344},
    "s": _TIMES,
    "byte": {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    "share": {"%": 1e-2, "‰": 1e-3, "ppm": 1e-6, "ppb": 1e-9},
    "°c": {"°c": 1},
    "°f": {"°f": 1},
}
# Each unit's dimension and size.
_UNITS = {p + u: (u, size) for p, size in _PREFIXES.items() for u in ("g", "m", "l", "mol", "hz")}
_UNITS |= {
    name: (dimension, size)
    for dimension, units in _OTHER_UNITS.items()
    for names, size in units.items()
    for name in names.split()
}
_MULTIPLES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9}
_MOST_DOSES = 12


class Quantity(NamedTuple):
    sign: str  # "<" for under a limit, ">" for over one, or ""
    value: float
    suffix: str
    is_attached: bool  # no space stands before the suffix


@dataclass(eq=False)
class _Reading:
    """What a column's words say."""

    column: WordColumn
    quantities: dict[str, Quantity]
    meanings: Meanings
    unit: str = ""  # the unit of a column that has no plain numbers
    is_converted: bool = False


def read_quantities(
    cells: Cells,
    columns: list[WordColumn],
    asked: Collection[str],
    decimal: str | None,
    *,
    are_labels: bool = False,
) -> list[str]:
    """Put in the numbers, and return notes. The `asked` titles were made measurements."""
    found = _parsed([column for column in columns if _is_promising(column)], decimal)
    has_flags = any(len(column.numbers) and _are_flags(its) for column, its in found.items())
    readings = [_reading(column, its, has_flags) for column, its in found.items()]
    readings = [r for r in readings if r.column.title in asked or _is_quantity(r)]
    groups = [r for r in readings if r.column.title not in asked and _names_groups(r)]
    if are_labels or len(groups) < len(readings) or _has_other_numbers(cells, groups):
        for reading in groups:
            plain = np.unique(reading.column.numbers)
            sizes = reading.meanings | dict(zip(spelled(plain), plain.tolist(), strict=True))
            cells.orders.setdefault(reading.column.title, sorted(sizes, key=sizes.__getitem__))
        readings = [reading for reading in readings if reading not in groups]
    _add_unstated_limits(readings)
    readings = [reading for reading in readings if reading.meanings]
    for reading in readings:
        reading.column.put(reading.meanings)
    return _notes(cells, readings)


def _is_promising(column: WordColumn) -> bool:
    fitting = sum(bool(_QUANTITY.fullmatch(w) or UNDER_LIMIT.fullmatch(w)) for w in column.sample)
    return 2 * fitting >= len(column.sample) or len(column.numbers) > len(column.cells) / 2


def _parsed(
    columns: list[WordColumn], decimal: str | None
) -> dict[WordColumn, dict[str, Quantity]]:
    """All at once, as the table's cells together show which mark is the decimal one."""
    words = dict.fromkeys(word for column in columns for word in column.words)
    matches = {word: match for word in words if (match := _QUANTITY.fullmatch(word))}
    if not matches:
        return {column: {} for column in columns}
    numerals = [match["numeral"] for match in matches.values()]
    plain = [cell for c in columns[:100] for cell in c.cells.written[c.index].text[:50].tolist()]
    marks, _ = decimal_marks(strings(numerals[:5000] + plain), 1, decimal, ",")
    values = parse(strings(numerals), marks).tolist()
    known = {
        word: _quantity(match, value)
        for (word, match), value in zip(matches.items(), values, strict=True)
        if np.isfinite(value)
    }
    return {c: {word: known[word] for word in c.words if word in known} for c in columns}


def _quantity(match: re.Match[str], value: float) -> Quantity:
    sign = match["sign"] or match["plus"]
    side = "" if sign in ("", "~", "≈") else ">" if sign[0] in ">≥+" else "<"
    if match["currency"] and not match["suffix"]:  # a unit that is written first
        return Quantity(side, value, match["currency"], is_attached=False)
    return Quantity(side, value, match["suffix"] or "", is_attached=not match["space"])


def _unit(suffix: str) -> tuple[str, float] | None:
    """A unit's dimension and size, if it is known."""
    name = re.sub("^[uμ]|^mc(?=g)", "µ", suffix.replace(" ", "").rstrip("."))
    if molar := re.fullmatch("([mµnp]?)M", name):
        return "molar", _PREFIXES[molar[1]]
    top, slash, bottom = name.lower().partition("/")
    over, under = (_UNITS.get(part) or _UNITS.get(part.removesuffix("s")) for part in (top, bottom))
    if not slash:
        return over
    return over and under and (f"{over[0]}/{under[0]}", over[1] / under[1])


def _are_flags(quantities: dict[str, Quantity]) -> bool:
    """Whether the suffixes are a few letters each. Those of "1A" and "2nd" are part of a name."""
    flagged = [its for its in quantities.values() if its.suffix]
    return (
        bool(flagged)
        and all(re.fullmatch(r"@?[A-Za-z]{1,3}", its.suffix) for its in flagged)
        and any(not its.is_attached or its.value % 1 for its in flagged)
    )


def _reading(column: WordColumn, quantities: dict[str, Quantity], has_flags: bool) -> _Reading:
    counts = Counter[str]()
    for word, its in quantities.items():
        counts[its.suffix] += column.words[word]
    suffixes = [suffix for suffix, _ in counts.most_common() if suffix]
    reading = _Reading(column, quantities, {})
    sizes: dict[str, float] = {"": 1}
    if suffixes:
        sizes |= _sizes(reading, suffixes, has_flags)
    for word, its in quantities.items():
        if its.suffix in sizes:
            # Laboratories flag with U a limit under which nothing was found.
            is_under = its.sign == "<" or (its.suffix in ("U", "UJ") and not reading.unit)
            share = 0.5 if is_under and its.value > 0 else 1
            reading.meanings[word] = share * its.value * sizes[its.suffix]
    return reading


def _sizes(reading: _Reading, suffixes: list[str], has_flags: bool) -> dict[str, float]:
    """What to multiply by, for each suffix that can be read. The commonest comes first."""
    plain, usual = reading.column.numbers, suffixes[0]
    marked = [its for its in reading.quantities.values() if its.suffix in suffixes]
    is_attached = all(its.is_attached for its in marked)
    is_multiple = is_attached and set(suffixes) <= _MULTIPLES.keys() and suffixes != ["B"]
    if is_multiple and (len(plain) or len(suffixes) > 1 or usual == "k"):
        return _MULTIPLES
    units = {suffix: _unit(suffix) for suffix in suffixes}
    unit = units[usual]
    # "d" and "s" are flags too.
    are_units = all(units.values()) and not (len(plain) and set(suffixes) <= {"d", "s"})
    if _are_flags(reading.quantities) and not are_units and (len(plain) or has_flags):
        lettered = [s for s in suffixes if not units[s] or re.fullmatch("[b-fnpr-uzA-Z]+", s)]
        if usual in lettered:
            return dict.fromkeys(lettered, 1)
    is_code = is_attached and len(usual) < 3 and not any(its.value % 1 for its in marked)
    is_plural = any(re.fullmatch("[A-Z][a-z]+s", suffix) for suffix in suffixes)  # "Stars"
    if not unit and not is_plural and (is_code or _NO_UNIT.fullmatch(usual)):
        return {}
    if unit:
        sizes = {s: its[1] / unit[1] for s, its in units.items() if its and its[0] == unit[0]}
    else:
        sizes = {s: 1.0 for s in suffixes if s.lower().rstrip("s.") == usual.lower().rstrip("s.")}
    if all(its.sign for its in marked) and len(plain):
        return sizes  # Only the limits state the unit.
    if len(plain) > len(marked):
        # The plain numbers may be in any unit, so only their size can show that it is this one.
        typical = np.median([abs(its.value) for its in marked if its.suffix == usual])
        if not np.abs(plain).min() / 5 <= typical <= 5 * np.abs(plain).max():
            return {}
    else:
        reading.unit = usual
    reading.is_converted = len(set(sizes.values())) > 1
    return sizes


def _is_quantity(reading: _Reading) -> bool:
    """Not so for names, or for classes such as "<18", "18-65" and ">65"."""
    column, read = reading.column, reading.meanings
    unread = [w for w in column.words if w not in read and not UNDER_LIMIT.fullmatch(w)]
    strays = sum(column.words[word] for word in unread)
    if strays > (len(column.numbers) + column.words.total()) / 5:
        return False
    its = [reading.quantities[word] for word in read]
    if len(column.numbers) or any(not q.sign for q in its):
        return True
    return not strays and all(q.sign == "<" for q in its)


def _names_groups(reading: _Reading) -> bool:
    """Whether a column with a unit holds a few doses or times, or names its rows by them."""
    column = reading.column
    if not reading.unit or any(its.sign for its in reading.quantities.values()):
        return False
    counts, values = column.words.values(), np.array(list(reading.meanings.values()))
    if max(counts) == 1:
        steps = np.diff(values)
        is_rising = (
            (steps > 0).all() if column.index == 0 else len(steps) > 4 and (steps == 1).all()
        )
        return is_whole(values) and bool(is_rising)
    # Stars and bedrooms are counted in steps of one.
    is_count = not _unit(reading.unit) and is_whole(values) and 1 in np.diff(np.sort(values))
    return not is_count and len(counts) <= _MOST_DOSES and min(counts) > 1


def _has_other_numbers(cells: Cells, groups: list[_Reading]) -> bool:
    taken = {reading.column.index for reading in groups}
    others = (j for j in range(len(cells.titles)) if j not in taken)
    return bool(groups) and any(not cells.is_text(j) and not cells.is_empty(j) for j in others)


def _add_unstated_limits(readings: list[_Reading]) -> None:
    """A value such as "BDL" is under the column's stated limit, or else under its least value.

    "ND" also means "no data". It is "not detected" beside a stated limit, or if it is common and
    the values of its columns are positive and run down towards a limit.
    """
    doubtful: list[tuple[_Reading, Meanings]] = []
    is_shown, others = False, 0
    for reading in readings:
        column, read = reading.column, reading.meanings
        under = [word for word in column.words if UNDER_LIMIT.fullmatch(word)]
        unsure = [gap for gap in column.gaps if gap.lower() in NOT_DETECTED]
        halves = [read[word] for word in read if reading.quantities[word].sign == "<"]
        is_shown |= bool(halves or under)
        if not (under or unsure):
            continue
        values = np.r_[column.numbers, list(read.values())]
        positive = values[values > 0]
        half = min(halves) if halves else positive.min() / 2 if len(positive) else np.nan
        runs_down = len(values) == len(positive) > 0 and (
            len(values) < 3 or values.min() <= max(0.8 * np.median(values), values.max() / 3)
        )
        read |= dict.fromkeys(under, half)
        if halves:
            read |= dict.fromkeys(unsure, half)
        elif unsure and runs_down:
            doubtful.append((reading, dict.fromkeys(unsure, half)))
            is_shown |= sum(column.gaps[gap] for gap in unsure) >= max(2, len(column.cells) / 8)
        elif unsure and len(values):
            others += 1
    if is_shown and len(doubtful) > others:
        for reading, meanings in doubtful:
            reading.meanings |= meanings


def _notes(cells: Cells, readings: list[_Reading]) -> list[str]:
    kinds: dict[str, list[tuple[_Reading, str]]] = {}
    for reading in readings:
        for word, value in reading.meanings.items():
            its = reading.quantities.get(word)
            if value != value:
                continue
            if not its or its.sign == "<" or (value == its.value / 2 != 0 and "U" in its.suffix):
                kind = "under a limit as half of it"
            elif its.sign == ">":
                kind = "over a limit as that limit"
            elif reading.is_converted:
                kind = "in mixed units in their column's commonest one"
            else:
                kind = "with a unit or a flag as numbers"
            kinds.setdefault(kind, []).append((reading, word))
    notes = []
    for kind, found in kinds.items():
        count = sum(r.column.words[word] or r.column.gaps[word] for r, word in found)
        titles = list(dict.fromkeys(r.column.title for r, _ in found))
        changed = (pair for pair in found if pair[0].is_converted and pair[0].unit not in pair[1])
        reading, word = next(changed, found[0])
        row = int((cells.written[reading.column.index].text == word).argmax())
        notes.append(
            f'Read {counted(count, "value")} {kind}, in {listed(titles)}: "{word}" is '
            f"{reading.meanings[word]:.10g} in {row_place(cells, row)}, column "
            f'"{reading.column.title}".'
        )
    return notes
