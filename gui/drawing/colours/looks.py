"""What the user has changed in a variable's legend."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .variables import Variable


@dataclass(frozen=True)
class Look:
    """Groups go by their values in the data, so that a look outlasts a change of the rows."""

    hidden: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)  # as "#rrggbb"
    order: list[str] = field(default_factory=list)
    # Rows with a quantity outside these are hidden.
    low: float | None = None
    high: float | None = None
    is_log: bool | None = None  # None for the scale that suits the quantity
    as_groups: bool = False  # each value of a quantity is a group
    as_read: bool = False  # counts are not corrected for the depth of their row

    @property
    def has_limits(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def hides_rows(self) -> bool:
        return bool(self.hidden) or self.has_limits

    def showing_all(self) -> "Look":
        return replace(self, hidden=[], low=None, high=None)


Looks = Mapping[str, Look]  # by `look_key`


def look_key(variable: Variable) -> str:
    return ":".join(variable)


def variable_of(key: str) -> Variable:
    kind, _, name = key.partition(":")
    return kind, name


def look_of(looks: Looks, variable: Variable) -> Look:
    return looks.get(look_key(variable)) or Look()
