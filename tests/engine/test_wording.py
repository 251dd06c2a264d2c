"""Numbers as people read them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowdim.engine.wording import duration, percent, readable


@given(st.floats(1e-5, 1e11), st.sampled_from([1, -1]), st.integers(1, 6), st.booleans())
def test_a_number_has_its_digits_and_no_exponent(size, sign, digits, padded):
    text = readable(sign * size, digits, padded=padded)
    assert "e" not in text
    assert float(text.replace(",", "")) == pytest.approx(sign * size, rel=5.01 * 10.0**-digits)


def test_very_small_numbers_and_times_are_written_out():
    assert readable(2.5e-9) == "2.5 × 10⁻⁹"
    times = [0.004, 12.3, 59.7, 180, 185, 4_800]
    assert list(map(duration, times)) == [
        "4 ms",
        "12 s",
        "1 min",
        "3 min",
        "3 min 5 s",
        "1 h 20 min",
    ]


def test_only_none_is_0_percent_and_only_all_is_100():
    shares = [-1e-12, 1e-6, 0.004, 0.374, 0.996, 0.99999, 1]
    expected = ["0%", "under 0.1%", "0.4%", "37%", "99.6%", "over 99.9%", "100%"]
    assert list(map(percent, shares)) == expected
