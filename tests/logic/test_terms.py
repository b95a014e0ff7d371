"""Units, ranges, and terms that are worked out from others."""

import datetime as dt
import math
from random import Random

import numpy as np
import pytest
from logic.toy import colour, depth, one_row, wet, width

from spreadable.logic.columns import Choices, Numbers, Texts
from spreadable.logic.derived import DaysAfter, Lists, Lookup, MonthDay, Vouched, calendar
from spreadable.logic.ranges import Range
from spreadable.logic.terms import ChoiceInput, NumberInput, Rows, within_table
from spreadable.logic.units import DATE, DAYS, FEET, HOURS, INCHES, MONTH_DAY, PERCENT, Quantity, day_number

INF = math.inf
TWO_FEET = Quantity(2, FEET)
day = NumberInput(label="the day", unit=DATE, blank=Range(-INF, INF))
start = NumberInput(label="the start", unit=DATE, blank=Range(-INF, INF))


def value_of(term, values):
    return one_row([], values).rows[term].at(0)


def test_a_limit_converts_within_its_dimension():
    assert Quantity(24, INCHES).to(FEET) == 2
    assert Quantity(2, DAYS).to(HOURS) == 48


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: depth <= Quantity(2, HOURS),
        lambda: depth + NumberInput(label="snow", unit=INCHES),
        lambda: depth.percent_of(day),
        lambda: TWO_FEET <= depth <= Quantity(3, FEET),
        lambda: wet.yes and wet.no,
    ],
    ids=["dimension", "sum", "share", "chained comparison", "and"],
)
def test_a_slip_in_a_rule_is_an_error(mistake):
    with pytest.raises(TypeError):
        mistake()


def test_a_table_must_cover_every_option():
    with pytest.raises(ValueError, match="one limit for each"):
        within_table(depth, colour, {"red": TWO_FEET}, "Table 9")


@pytest.mark.parametrize(
    ("value", "under", "at_most"),
    [
        (Range.under(2), "sure", "sure"),
        (Range(0, 2), "open", "sure"),
        (Range.exactly(2), "no", "sure"),
        (Range(2), "no", "open"),
        (Range.over(2), "no", "no"),
        (Range.inside(2, 5), "no", "no"),
        (Range.exactly(INF), "no", "no"),
    ],
)
def test_an_open_end_leaves_out_the_limit(value, under, at_most):
    tests = [depth < TWO_FEET, depth <= TWO_FEET]
    batch = one_row(tests, {depth: value})
    assert [("no", "open", "sure")[batch.possibly(test) + batch.surely(test)] for test in tests] == [under, at_most]


@pytest.mark.parametrize(
    ("term", "a", "b", "expected"),
    [
        (depth + width, Range(1, 2), Range(10, 20), Range(11, 22)),
        (depth + width, 0.1, 0.2, Range.exactly(0.3)),
        (depth - width, Range(5, 8), Range(1, 2), Range(3, 7)),
        (depth - width, 5, Range(), Range(-INF, 5)),
        (depth.percent_of(width), Range(1, 2), Range(4, 5), Range(20, 50)),
        (depth.percent_of(width), 0, Range(), Range.exactly(0)),
        (depth.percent_of(width), 0, 0, Range.exactly(0)),
        (depth.percent_of(width), 1, Range(), Range(0, INF)),
        (depth.percent_of(width), 1, 0, Range.exactly(INF)),
    ],
)
def test_arithmetic_gives_the_least_and_the_most(term, a, b, expected):
    assert value_of(term, {depth: a, width: b}) == expected


def test_a_worked_out_term_needs_only_its_uncertain_inputs():
    gap, share = depth - width <= TWO_FEET, depth.percent_of(width) + width.percent_of(width) <= Quantity(100, PERCENT)
    assert one_row([gap], {depth: 5}).needs([gap], 1) == {width: 1}
    assert one_row([gap], {}).needs([gap], 1) == {depth: 1, width: 1}
    assert one_row([gap], {depth: 1}).needs([gap], 1) == {}
    assert one_row([share], {depth: 0}).needs([share], 1) == {width: 1}


def test_the_calendar_agrees_with_pythons():
    days = [dt.date(1965, 1, 1) + dt.timedelta(each) for each in Random(0).sample(range(50_000), 2_000)]
    years, month_days = calendar(np.array([day_number(each) + 0.99 for each in days]))
    assert years.tolist() == [each.year for each in days]
    assert month_days.tolist() == [100 * each.month + each.day for each in days]


def test_the_day_of_the_year_is_unknown_unless_the_date_is_one_day():
    term, leap_day = MonthDay(label="", unit=MONTH_DAY, date=day), day_number(dt.date(2028, 2, 29))
    assert value_of(term, {day: Range(leap_day, leap_day + 0.9)}) == Range.exactly(229)
    assert value_of(term, {day: Range(leap_day, leap_day + 365)}) == value_of(term, {}) == Range(101, 1231)


def test_days_between_dates_ignore_the_time_of_day():
    term = DaysAfter(label="", unit=DAYS, date=day, start=start)
    assert value_of(term, {day: 110.9, start: 100.1}) == Range.exactly(10)
    assert value_of(term, {day: 110}) == Range(-INF, INF)


def test_a_voucher_fills_only_a_blank_and_only_if_it_is_sure():
    term = Vouched(label="", unit=FEET, of=depth, by=wet, value=Range(9), note="")
    assert value_of(term, {wet: "yes"}) == Range(9)
    assert value_of(term, {wet: "yes", depth: 1}) == Range.exactly(1)
    assert value_of(term, {wet: "yes|no"}) == value_of(term, {}) == Range()


def test_a_lookup_falls_back_only_where_its_table_is_silent():
    tone = ChoiceInput(label="", options=("warm", "cool"))
    term = Lookup(label="", options=tone.options, of=colour, table={"red": "warm"}, otherwise=tone)
    rows = {colour: "red", tone: "cool"}, {colour: "blue", tone: "cool"}, {colour: "red|blue", tone: "cool"}, {}
    assert [term.named(value_of(term, row)) for row in rows] == [["warm"], ["cool"], *2 * [["warm", "cool"]]]


def test_a_blank_list_may_hold_any_option():
    term = Lists(label="", of=colour, option="red")
    rows = {colour: "red|blue"}, {colour: "blue"}, {}
    assert [term.named(value_of(term, row)) for row in rows] == [["yes"], ["no"], ["no", "yes"]]


def test_names_match_whatever_their_case_and_spacing():
    assert Texts.of(["North 40", "north40", " ", "", "South"]).names().codes.tolist() == [1, 1, 0, 0, 2]


@pytest.mark.parametrize(
    ("part", "whole", "share"),
    [
        (Range(1, 2), Range(4, 10), Range(10, 50)),
        (Range(1, 2), Range(), Range()),
        (Range.exactly(0), Range(), Range.exactly(0)),
        (Range(), Range.exactly(4), Range()),
    ],
)
@pytest.mark.parametrize("column", [Numbers.constant, lambda value, size: Numbers.of([value] * size)])
def test_a_share_is_the_same_whether_or_not_its_part_is_stored_once(part, whole, share, column):
    rows = Rows(3, {depth: column(part, 3), width: Numbers.constant(whole, 3)})
    assert [rows[depth.percent_of(width)].at(row) for row in range(3)] == [share] * 3


def test_values_that_are_spread_over_many_rows_keep_their_ends():
    rows = np.arange(9_000) % 3
    for low, high in (
        ([4, 4, 4], [4, 4, 4]),
        ([4, 4, 4], [4, 9, 4]),
        ([1, 2, 3], [1, 2, 3]),
        ([np.nan, 2, 2], [np.nan, 5, 5]),
    ):
        spread = Numbers(np.array(low, float), np.array(high, float)).take(rows)
        np.testing.assert_array_equal([spread.low, spread.high], [low * 3_000, high * 3_000])
    assert Choices.of([2, 2, 2]).take(rows).bits.tolist() == [2] * 9_000
    assert Choices.of([2, 1, 2]).take(rows).bits.tolist() == [2, 1, 2] * 3_000
