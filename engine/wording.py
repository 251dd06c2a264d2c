"""Phrases and names that notes, refusals and tables share."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[object], most: int = 4) -> str:
    """'"a", "b" and 3 more'."""
    shown = [f'"{name}"' for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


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
