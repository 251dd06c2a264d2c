"""Phrases and names that notes, refusals and tables share."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Control characters become their pictures. Those that reverse the words after them are dropped.
_SAFE: dict[int, int | None] = {
    code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"
}
_SAFE |= dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)
_SAFE |= dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A), ord("\r")])


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[object], most: int = 4) -> str:
    """'"a", "b" and 3 more'."""
    shown = [f'"{name}"' for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def joined(phrases: Sequence[str]) -> str:
    """'a, b and c'."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def valid_text(text: str) -> str:
    """Text that can be printed and saved, which a lone surrogate cannot."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def shown_name(path: PurePath) -> str:
    """A file's name as valid text. Python keeps the bytes that are not UTF-8 as surrogates."""
    return valid_text(path.name)


def unique_names(
    wanted: Iterable[str], *, reserved: Collection[str] = (), pattern: str = "{} ({})"
) -> list[str]:
    """The names, each repeat numbered from 2. No number is used that gives a `reserved` name."""
    # Each name given, with the last number tried for it, so that no number is tried twice.
    given: dict[str, int] = {}
    avoided = set(reserved)
    for stem in wanted:
        name = stem
        while name in given or (name != stem and name in avoided):
            given[stem] += 1
            name = pattern.format(stem, given[stem])
        given[name] = 1
    return list(given)


def unique_name(wanted: str, taken: Iterable[str], pattern: str = "{} ({})") -> str:
    """`wanted`, with the lowest number that sets it apart if it is taken."""
    return unique_names([*set(taken), wanted], pattern=pattern)[-1]


def readable(value: float, digits: int = 3, *, padded: bool = False) -> str:
    """A number for people, to so many significant digits: '0.0413', '12,346', '2.5 × 10⁻⁹'.

    In a column, numbers that are `padded` with their last zeros are easier to compare.
    """
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "-∞"
    mantissa, exponent = f"{value or 0:.{digits - 1}e}".split("e")
    power = int(exponent)
    if -6 < power < 12:
        number = f"{value or 0:,.{max(digits - 1 - power, 0)}f}"
        return number if padded else _without_zeros(number)
    scale = "10" + str(power).translate(_SUPERSCRIPTS)
    mantissa = _without_zeros(mantissa)
    return scale if mantissa == "1" else f"{mantissa} × {scale}"


def plain_number(typed: str) -> str:
    """A typed number as `float` takes it.

    A comma groups thousands where `readable` would put one, and is a decimal mark elsewhere.
    """
    text = "".join(typed.split()).replace("−", "-")
    is_grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    return text.replace(",", "" if is_grouped else ".")


def _without_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def percent(share: float) -> str:
    """'37%', '99.2%', 'under 0.1%'. Only none is 0%, and only all is 100%."""
    if 1e-9 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1 - 1e-9:
        return "over 99.9%"
    is_near_an_end = 0.0005 <= min(share, 1 - share) < 0.02
    return f"{share:.1%}" if is_near_an_end else f"{share:z.0%}"


def duration(seconds: float) -> str:
    """'4 ms', '0.25 s', '12 s', '3 min 5 s', '1 h 20 min'."""
    if not math.isfinite(seconds):
        return "–"
    if seconds < 0.0995:
        return f"{round(1000 * seconds)} ms" if seconds >= 0.001 else "< 1 ms"
    if seconds < 59.5:
        return f"{readable(seconds, 2)} s"
    if seconds < 3599.5:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if minutes else f"{hours:,} h"


def printable(text: str) -> str:
    """Without what XML cannot hold, or no font can show."""
    return text if text.isprintable() else text.translate(_SAFE)
