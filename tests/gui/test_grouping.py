"""Groups for legends, paths and panels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowdim.engine.data.dataset import Dataset
from lowdim.gui.drawing.colours.grouping import grouped, grouping_of, ranks_of
from lowdim.gui.drawing.colours.looks import Look


@pytest.mark.parametrize(
    "names",
    [
        ["-10", "-2", "0", "1e-03", "0.25", "0.5", "2", "10"],
        ["0.25 mg", "0.5 mg", "2 mg", "10 mg"],
        ["site-2", "Site-10", "site-11"],
        ["2020-02-09", "2020-02-10", "2020-11-01"],
        ["15/01/2020", "02/03/2020", "01/02/2021"],
        ["1/15/20", "3/2/20", "2/1/21"],
        ["11/01/2020", "12/01/2020", "01/02/2020"],
        ["3/2/2020 9:00 AM", "3/2/2020 12:30 PM", "3/2/2020 1:00 PM"],
        ["Feb 11, 2020", "Mar 1, 2020", "Jan 5, 2021"],
        ["Dec-99", "Jan-00", "Feb-00"],
        ["Jan", "Feb", "Sept", "December"],
        ["Mon", "Wed", "Fri"],
        ["Pre-treatment", "day 2", "day 10", "after"],
        ["1-10", "2-20", "11-12"],
        ["April", "Bob", "Jan", "Prey"],
    ],
)
def test_numbers_sort_as_numbers_and_times_as_they_pass(names):
    assert grouped(names[::-1]).names == names


@given(st.lists(st.text("ab1-.", max_size=2), min_size=1), st.integers(2, 8))
def test_each_text_is_in_its_group_and_only_the_rarest_are_pooled(values, most):
    found = grouped(values, most=most)
    real = found.keys[: len(found.keys) - found.ungrouped]
    for value, code in zip(values, found.codes, strict=True):
        if value in real or not value:
            assert found.keys[code] == value
        else:
            assert found.names[code].endswith(" others")
            assert values.count(value) <= min(map(values.count, real))
    assert len(found.keys) - ("" in values) == min(most, len(set(values) - {""}))


@given(st.lists(st.floats(width=32) | st.just(0.0), min_size=1))
def test_ranges_of_a_quantity_rise_and_none_is_empty(values):
    values = np.array(values)
    found, known = grouped(values, most=6), np.isfinite(values)
    assert (np.diff(found.codes[known][np.argsort(values[known])]) >= 0).all()
    assert found.counts.all()
    assert len(set(found.names)) == len(found.names) <= 6 + found.ungrouped
    assert [found.names[code] == "(blank)" for code in found.codes] == list(~known)


def test_ranks_follow_the_users_order_and_then_the_datas():
    visits = ["after", "", "before", "during"]
    orders = {"visit": ["before", "during", "after"]}
    data = Dataset("table", np.eye(4), list("abcd"), list("wxyz"), {"visit": visits}, orders=orders)
    visit, looks = ("label", "visit"), {"label:visit": Look(order=["during"], names={"after": "z"})}
    np.testing.assert_array_equal(ranks_of(data, visit, {}), [2, np.nan, 0, 1])
    np.testing.assert_array_equal(ranks_of(data, visit, looks), [2, np.nan, 1, 0])
    assert grouping_of(data, visit, looks).names == ["during", "before", "z", "(blank)"]
    assert grouping_of(data, ("label", "gone"), looks) is None
