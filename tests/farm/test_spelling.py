import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.logic.ranges import Range
from spreadable.store.fact_text import STORABLE, parse, spell

DEPTH, WELL = STORABLE["bedrock_ft"], STORABLE["private_well_ft"]


@pytest.mark.parametrize(
    ("fact", "value", "text"),
    [
        (DEPTH, Range.exactly(4), "4"),
        (DEPTH, Range.over(20), ">20"),
        (DEPTH, Range.under(2), "<2"),
        (DEPTH, Range.inside(0, 2), ">0 to <2"),
        (DEPTH, Range(2, 5), ">=2 to <=5"),
        (DEPTH, Range(0, math.inf), ">=0"),
        (DEPTH, Range.exactly(4.999999999), "4.999999999"),
        (WELL, Range.over(2_000), "none"),
        (STORABLE["cafo"], 0b11, "no or yes"),
        (STORABLE["swqma_option"], 0b10001, "1 5"),
    ],
)
def test_a_value_is_readable_and_exact(fact, value, text):
    assert spell(fact, value) == text
    assert parse(fact, text) == value


@settings(deadline=None)
@given(st.floats(0, 1_000), st.floats(0, 1_000) | st.just(math.inf))
def test_any_range_comes_back(one, other):
    value = Range(*sorted((one, other)))
    assert parse(DEPTH, spell(DEPTH, value)) == value


def test_every_word_option_and_unknown_comes_back():
    for fact in STORABLE.values():
        if isinstance(fact, NumberFact):
            values = [fact.anything, *fact.words.values()]
        elif isinstance(fact, ChoiceFact):
            values = [fact.bits(*fact.options), *map(fact.bits, fact.options)]
        else:
            values = list(fact.allowed)
        assert [parse(fact, spell(fact, value)) for value in values] == values


@pytest.mark.parametrize(
    ("typed", "value"),
    [("2-5", Range.inside(2, 5)), ("36 in", Range.exactly(3)), ("deepish", Range()), ("9999", Range()), ("", None)],
)
def test_what_is_typed_is_read_as_in_a_spreadsheet(typed, value):
    assert parse(DEPTH, typed) == value
