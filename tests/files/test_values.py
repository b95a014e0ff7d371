import datetime as dt
import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spreadable.errors import InputError
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.glossary import FACTS
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import Unreadable
from spreadable.files.tables.headers import find_fact
from spreadable.logic.ranges import HAIR, Range

OCT_14 = 20_740
"""2026: 56 years of 365 days, 14 leap days, and 286 days of that year."""
exactly = Range.exactly


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("rate_gal_ac", "13,500 gal", exactly(13_500)),
        ("rate_gal_ac", "13\u00a0500", exactly(13_500)),
        ("rate_gal_ac", "13.5k", exactly(13_500)),
        ("rate_gal_ac", 13_500.0, exactly(13_500)),
        ("rate_gal_ac", "14000\u201315000", Range(14_000, 15_000)),
        ("rate_gal_ac", "14-15,000 gal/acre", Range(14_000, 15_000)),
        ("rate_gal_ac", 0, exactly(0)),
        ("bedrock_ft", "2-5", Range.inside(2, 5)),
        ("bedrock_ft", "2 to 5 ft", Range.inside(2, 5)),
        ("bedrock_ft", ">20", Range.over(20)),
        ("bedrock_ft", "<2", Range.under(2)),
        ("bedrock_ft", "20+ ft", Range(20)),
        ("bedrock_ft", "4' 6\"", exactly(4.5)),
        ("bedrock_ft", "152.4 cm", exactly(5)),
        ("water_table_in", "\u226524", Range(24)),
        ("water_table_in", "4 ft", exactly(48)),
        ("depth_in", '5\u00bd"', exactly(5.5)),
        ("depth_in", "2-5", Range(2, 5)),
        ("incorporation_hours", "2 days", exactly(48)),
        ("incorporation_hours", dt.timedelta(minutes=90), exactly(1.5)),
        ("incorporation_hours", "Never", exactly(math.inf)),
        ("private_well_ft", "None", Range.over(2_000)),
        ("snow_in", True, Range.over(0)),
        ("snow_in", "N", exactly(0)),
        ("date", "Oct 14, 2026", exactly(OCT_14)),
        ("date", "Wed, October 14th 2026", exactly(OCT_14)),
        ("date", "14-Oct-26", exactly(OCT_14)),
        ("date", "10/14/26 6 PM", exactly(OCT_14 + 0.75)),
        ("date", "14.10.2026", exactly(OCT_14)),
        ("date", 46_309, exactly(OCT_14)),
        ("date", dt.datetime(2026, 10, 14, 6), exactly(OCT_14 + 0.25)),
        ("date", "2026-10-15T02:00:00Z", exactly(OCT_14 + 0.875)),
        ("date", ">=2026-10-14", Range(OCT_14)),
        ("date", "2026-10-14 to 2026-10-16", Range(OCT_14, OCT_14 + 2)),
        ("county", "door co.", "Door"),
        ("county", "SAINT CROIX COUNTY", "St. Croix"),
        ("field", 12.0, "12"),
    ],
)
def test_a_value_reads_as_people_write_it(name, value, expected):
    assert read_value(FACTS[name], value) == expected


@pytest.mark.parametrize(
    ("name", "value", "options"),
    [
        ("frozen", "Y", ["yes"]),
        ("frozen", False, ["no"]),
        ("method", "Knifed", ["injected"]),
        ("method", "injected or incorporated", ["incorporated", "injected"]),
        ("method", "Broadcast, not incorporated", ["surface"]),
        ("method", "Surface w/ incorporation", ["incorporated"]),
        ("method", "Surface - no till", ["surface"]),
        ("method", "injected, surface on headlands", ["surface", "injected"]),
        ("texture", "SiL", ["silt loam"]),
        ("texture", "Kewaunee silty clay loam, 2 to 6 percent slopes", ["silty clay loam"]),
        ("form", "Liquid dairy manure", ["liquid"]),
        ("form", "semi-solid", ["liquid", "solid"]),
        ("crop_cover", "none", ["none"]),
        ("depth_class", ">20", ["over 20 ft"]),
        *(("swqma_option", value, ["1", "5"]) for value in ("1 5", "1,5", "1 and 5", [1, 5])),
    ],
)
def test_a_choice_reads_as_its_options(name, value, options):
    assert FACTS[name].named(read_value(FACTS[name], value)) == options


@pytest.mark.parametrize("value", [None, math.nan, "", " ", "Don't know", "unknown", "?", "N/A", "-"])
def test_these_are_blank_for_every_fact(value):
    assert {read_value(fact, value) for fact in FACTS.values()} == {None}


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("rate_gal_ac", "14", "not plausible"),
        ("rate_gal_ac", "20 tons", "no unit for the rate"),
        ("rate_gal_ac", "-9000", "negative"),
        ("rate_gal_ac", "15000-14000", "backward"),
        ("rate_gal_ac", math.inf, "cannot be read"),
        ("acres", 0, "not plausible"),
        ("bedrock_ft", "2026-02-05", "turns a range"),
        ("date", "10/14", "not a date"),
        ("date", "2026-02-30", "not a date"),
        ("date", "3.4.2026", "day or its month"),
        ("method", "injetced", '"injected"'),
        ("texture", "slit loam", '"silt loam"'),
        ("texture", "sdy loam", "not an answer"),
        ("table1_texture", "silty clay loam", "not an answer"),
        ("swqma_option", "1 or 5", "not an answer"),
        ("county", "Kewanee", '"Kewaunee"'),
    ],
)
def test_an_unreadable_value_says_why(name, value, said):
    with pytest.raises(Unreadable, match=said) as caught:
        read_value(FACTS[name], value)
    assert caught.value.cure


def test_every_option_and_offer_reads():
    for fact in FACTS.values():
        if isinstance(fact, ChoiceFact):
            assert [read_value(fact, option) for option in fact.options] == list(map(fact.bits, fact.options))
        elif isinstance(fact, NumberFact):
            assert all(read_value(fact, offer) for offer in fact.offers)


@pytest.mark.parametrize("fact", [each for each in FACTS.values() if isinstance(each, NumberFact)], ids=str)
def test_every_shape_of_range_reads_back_from_its_words(fact):
    low = math.ceil(fact.plausible.low) + 2 if fact.plausible.high > 2 else fact.plausible.low
    high = min(low + 1_500, fact.plausible.high)
    shapes = [exactly(low), Range(low), Range.over(low), Range(0, high), Range.under(high), Range.inside(low, high)]
    shapes += [Range(low + HAIR, high), Range(low, high - HAIR), *([] if fact.classes else [Range(low, high)])]
    for shape in (*shapes, *fact.words.values()):
        assert read_value(fact, shape.words(fact.unit)) == shape


@given(st.sampled_from(list(FACTS.values())), st.text() | st.text("0123456789 .,-/:<>+'\"ekt", max_size=12))
def test_any_text_is_read_or_refused(fact, text):
    with suppress(Unreadable):
        read_value(fact, text)


def test_facts_are_found_by_name_or_by_an_alias_of_one_alone():
    assert all(find_fact(name) is fact for name, fact in FACTS.items())
    assert find_fact("Depth to bedrock") is FACTS["bedrock_ft"]
    with pytest.raises(InputError, match="rate_gal_ac or rate_ton_ac"):
        find_fact("rate")
    with pytest.raises(InputError, match='"bedrock_ft"'):
        find_fact("bedrok_ft")
