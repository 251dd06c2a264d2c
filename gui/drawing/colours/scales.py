"""From a quantity to its share of a ramp, of a range of sizes, or of a histogram."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....engine.arrays import Array

_MOST_BARS = 48
_MOST_SAMPLED = 50_000


@dataclass(frozen=True)
class Scale:
    low: float = 0.0
    high: float = 0.0
    least: float = 0.0  # There may be a few values beyond `low` and `high`.
    most: float = 0.0
    is_log: bool = False
    is_amount: bool = False  # a gene's, a species', or any that is often zero and never less
    is_whole: bool = False
    bar_count: int = 1

    @classmethod
    def of(cls, values: Array, is_log: bool | None, is_centred: bool, is_amount: bool) -> "Scale":
        """Unless told, it is logarithmic where most rows would otherwise share one end."""
        known = values[np.isfinite(values)]
        if not len(known):
            return cls()
        least, most = float(known.min()), float(known.max())
        is_amount = least >= 0 and (is_amount or float(np.mean(known == 0)) > 0.25)
        some = known[known > 0] if is_amount and most > 0 else known
        some = some[:: len(some) // _MOST_SAMPLED + 1]
        first, middle, last = map(float, np.percentile(some, [1, 50, 99]))
        if is_log is None:
            is_skewed = last > 50 * first and middle - first < 0.1 * (last - first)
            is_log = is_skewed and not is_amount
        is_log = is_log and least > 0
        # A few extreme values must not leave all the others one colour.
        low, high = least, most
        ends = np.array([least, least if is_amount else first, last, most])
        gaps = np.diff(np.log(ends) if is_log else ends / 2)
        if 0 < gaps[1] < gaps[0] + gaps[2]:
            low, high = float(ends[1]), last
        if is_centred and low < 0 < high:
            low, high = -max(-low, high), max(-low, high)
        is_whole = bool((some % 1 == 0).all())
        bars = min(max(round(1.5 * math.sqrt(len(some))), 8), _MOST_BARS)
        if is_whole and not is_log and high - low < 4 * bars:
            # Each bar holds as many whole numbers as the next, or they would look like a comb.
            steps = round(high - low) + 1
            bars = round(steps / math.ceil(steps / _MOST_BARS))
        return cls(low, high, least, most, is_log, is_amount, is_whole, bars)

    def shares(self, values: Any) -> Array:
        """From 0 to 1, and NaN for a blank."""
        within = np.where(np.isfinite(values), np.clip(values, self.low, self.high), np.nan)
        if self.is_log:
            low, high = np.log([self.low, self.high])
            return (np.log(within) - low) / (high - low or 1)
        return (within / 2 - self.low / 2) / (self.high / 2 - self.low / 2 or 1)

    def value_at(self, share: float) -> float:
        if self.is_log:
            return self.low ** (1 - share) * self.high**share
        return self.low * (1 - share) + self.high * share

    def round_value_at(self, share: float, slack: float = 0.004) -> float:
        """The value with the fewest digits that lies about there."""
        value = self.value_at(share)
        start, end = (self.value_at(min(max(share + way, 0), 1)) for way in (-slack, slack))
        if self.is_whole:
            value = round(value)
        rounded = [0.0, *(float(f"{value:.{digits}e}") for digits in range(15))]
        return next((one for one in rounded if start <= one <= end), float(value))

    def bars(self, shares: Array) -> Array:
        count = self.bar_count
        places = (shares[~np.isnan(shares)] * count).astype(np.intp)
        return np.bincount(np.minimum(places, count - 1), minlength=count)
