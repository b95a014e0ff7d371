"""Values and reasons in words."""

import datetime as dt
import math

import pytest
from logic.toy import cold, colour, depth, one_row, wet, width

from spreadable.logic.conditions import when
from spreadable.logic.ranges import Range
from spreadable.logic.terms import within_table
from spreadable.logic.units import DATE, FEET, GAL_PER_ACRE, MONTH_DAY, PERCENT, YEAR, Quantity, day_number
from spreadable.logic.wording import Narrator

TWO, FIVE = Quantity(2, FEET), Quantity(5, FEET)
TABLE = within_table(depth, colour, {"red": TWO, "green": FIVE, "blue": FIVE}, "Table 9")


def narrator(condition, values):
    return Narrator(one_row([condition], values), 0)


@pytest.mark.parametrize(
    ("value", "unit", "words"),
    [
        (Range.exactly(13_500), GAL_PER_ACRE, "13,500 gal/ac"),
        (Range.exactly(0), FEET, "0 ft"),
        (Range.exactly(11.5), PERCENT, "11.5%"),
        (Range.exactly(2027), YEAR, "2027"),
        (Range.exactly(331), MONTH_DAY, "31 March"),
        (Range.exactly(day_number(dt.date(2026, 10, 4)) + 0.9), DATE, "4 Oct 2026"),
        (Range(), FEET, "unknown"),
        (Range(-math.inf, math.inf), DATE, "unknown"),
        (Range(3), FEET, "3 ft or more"),
        (Range.over(20), FEET, "over 20 ft"),
        (Range.over(0), FEET, "over 0 ft"),
        (Range(0, 6), FEET, "6 ft or less"),
        (Range.under(2), FEET, "under 2 ft"),
        (Range(2, 5), FEET, "2 to 5 ft"),
        (Range.inside(2, 5), FEET, "between 2 and 5 ft"),
        (Range(Range.over(100).low, 250), FEET, "over 100 to 250 ft"),
    ],
)
def test_a_range_reads_as_people_write_it(value, unit, words):
    assert value.words(unit) == words


@pytest.mark.parametrize(
    ("condition", "values", "truth", "words"),
    [
        (depth <= TWO, {depth: 1}, True, ["the depth is 1 ft (2 ft or less)"]),
        (depth < TWO, {depth: 2}, False, ["the depth is 2 ft"]),
        (depth > TWO, {depth: Range.over(2)}, True, ["the depth is over 2 ft"]),
        ((depth > TWO) & wet.yes, {depth: 1}, False, ["the depth is 1 ft (2 ft or less)"]),
        (wet.yes | cold.yes, {wet: "yes", cold: "yes"}, True, ["wetness is yes"]),
        (wet.yes | cold.yes, {wet: "no", cold: "no"}, False, ["wetness is no", "cold is no"]),
        ((wet.yes & cold.yes).called("it is icy", "it is not icy"), {wet: "no"}, False, ["it is not icy"]),
        (when(wet.yes, depth > TWO, cold.yes), {wet: "no", cold: "yes"}, True, ["cold is yes"]),
        (TABLE, {depth: 3, colour: "red"}, False, ["the depth is 3 ft, over the 2 ft that Table 9 allows on red"]),
        (TABLE, {depth: 6}, False, ["the depth is 6 ft, over the 5 ft that Table 9 allows on the best soil"]),
        (TABLE, {depth: 1}, True, ["the depth is 1 ft, within the 2 ft that Table 9 allows on every soil"]),
    ],
)
def test_reasons_name_only_what_decides(condition, values, truth, words):
    assert [reason.words for reason in narrator(condition, values).reasons(condition, truth)] == words


@pytest.mark.parametrize(
    ("condition", "values", "truth", "words"),
    [
        ((depth <= TWO) & wet.yes, {wet: "yes"}, True, "the depth is 2 ft or less"),
        ((depth < TWO) & wet.yes, {}, False, "the depth is 2 ft or more or wetness is no"),
        ((depth <= FIVE) & (depth <= TWO), {}, True, "the depth is 2 ft or less"),
        ((width > TWO) & (wet.yes | cold.no), {}, True, "the width is over 2 ft and (wetness is yes or cold is no)"),
        (colour.is_("red", "green"), {colour: "green|blue"}, True, "the colour is green"),
        (TABLE, {depth: 3}, False, "the depth is over Table 9"),
    ],
)
def test_a_supposition_leaves_out_what_is_already_so(condition, values, truth, words):
    assert narrator(condition, values).supposing(condition, truth) == words
