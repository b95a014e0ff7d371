"""Remedies for made-up applications. Each expected figure is the law's own."""

from random import Random

import pytest
from judging.logs import LAWFUL, SOLID, SURFACE, check, judged, random_log

from spreadable.facts.glossary import FACTS

BARE = {"method": "surface", "depth_in": None}
IN_THE_FARMERS_HANDS = {
    *("rate_gal_ac", "rate_ton_ac", "total_gal", "total_ton", "loads", "date", "swqma_option"),
    *("method", "depth_in", "pre_tillage_in", "incorporation_hours", "before_rain"),
    *(name for name in FACTS if name.endswith("_ft") and FACTS[name].label.startswith("the distance to")),
}
BLUNDERS = (
    {"rate_gal_ac": 45_000, "rate_ton_ac": None, "form": "liquid", "solids_pct": 5},
    {"depth_in": 9},
    {"pre_tillage_in": 0},
    {"private_well_ft": 90},
    {"conduit_ft": 40, "wetland_ft": 10, "stream_ft": 10},
    {"crop_cover": "none", "incorporation_hours": None} | BARE,
    {"bedrock_ft": "2-5"},
    {"frozen": "yes"},
    {},
)


def changes(*passes):
    return [dict(remedy.set) for remedy in judged(*passes).remedies]


@pytest.mark.parametrize(
    ("blunder", "change", "text"),
    [
        ({"rate_gal_ac": 16_000}, {"rate_gal_ac": 13_500}, "Lower the rate to 13,500 gal/ac"),
        ({"depth_in": 8, "pre_tillage_in": 12}, {"depth_in": 6}, "Go no deeper than 6 in"),
        ({"bedrock_ft": "2-5", "depth_in": 8}, {"depth_in": 4}, "Go no deeper than 4 in"),
        ({"pre_tillage_in": 0}, {"pre_tillage_in": 6}, "Pre-till to 6 in"),
        ({"private_well_ft": 200}, {"private_well_ft": 251}, "Stay more than 250 ft from any private well"),
    ],
)
def test_one_fault_gets_the_least_change_that_mends_it(blunder, change, text):
    (remedy,) = judged(blunder).remedies
    assert (remedy.set, remedy.text, remedy.verdict, remedy.needs) == (change, text, "allowed", ())


def test_manure_on_bare_thin_soil_may_be_injected_or_tilled_in():
    assert changes(BARE) == [
        {"method": "injected", "depth_in": 6},
        {"method": "incorporated", "incorporation_hours": 24, "depth_in": 6},
    ]


def test_changes_are_combined_where_one_is_not_enough_and_a_solid_is_never_injected():
    assert changes(SOLID | {"rate_ton_ac": 20, "incorporation_hours": 100}) == [
        {"incorporation_hours": 72, "rate_ton_ac": 15}
    ]


def test_another_swqma_option_is_offered_beside_staying_back():
    assert changes({"cafo": "yes", "stream_ft": 60, "swqma_option": "5"}) == [{"stream_ft": 101}, {"swqma_option": "1"}]


def test_two_narrow_setbacks_are_preferred_to_leaving_the_whole_swqma():
    assert changes({"cafo": "yes", "stream_ft": 10, "wetland_ft": 10})[0] == {"stream_ft": 26, "wetland_ft": 26}


def test_a_full_week_is_mended_by_what_is_left_of_it_or_by_waiting_it_out():
    less, later = judged({"rate_gal_ac": 10_000, "date": "2026-10-12"}, {"rate_gal_ac": 10_000}).remedies
    assert (less.set, later.set) == ({"rate_gal_ac": 13_500 - 10_000}, {"date": "2026-10-19"})
    assert (later.verdict, set(later.needs)) == ("cannot-tell", {"frozen", "snow_in", "rain_24h_in"})


def test_the_winter_ban_is_waited_out():
    assert {"date": "2027-04-01"} in changes({"cafo": "yes", "silurian": "no", "date": "2027-03-20"} | SURFACE)


def test_a_total_follows_the_new_rate():
    assert changes({"rate_gal_ac": None, "total_gal": 16_000 * 40, "acres": 40}) == [
        {"rate_gal_ac": 13_500, "total_gal": 13_500 * 40}
    ]


def test_a_remedy_says_what_is_still_unknown():
    (remedy,) = judged({"rate_gal_ac": 16_000, "saturated": None, "cafo": "yes"}).remedies
    assert (remedy.verdict, remedy.needs) == ("cannot-tell", ("saturated",))


def test_a_cannot_tell_gets_the_change_that_makes_its_question_moot():
    (remedy,) = judged({"texture": None, "rate_gal_ac": 10_000}).remedies
    assert remedy.text == "Lower the rate to 6,750 gal/ac; then the soil's texture does not matter"
    assert judged({"bedrock_ft": None}).remedies == ()


def test_weather_is_waited_for_and_never_set():
    result = judged({"frozen": "yes"})
    assert (result.remedies, result.advice) == ((), ("Wait until the ground is not frozen.",))


def test_where_nothing_helps_it_says_so():
    result = judged({"bedrock_ft": 1.5})
    assert result.remedies == ()
    assert result.advice == ("No change of rate, method, tillage, distance or date makes this legal.",)


def test_an_allowed_application_gets_nothing():
    (result,) = check([LAWFUL]).results
    assert (result.remedies, result.advice, result.other_fields) == ((), (), ())


@pytest.mark.parametrize("seed", range(3))
def test_every_remedy_once_applied_leaves_no_rule_broken(seed):
    """Each is applied in a copy of its field's log, under a farm name of its own."""
    random = Random(seed)
    log = [row | random.choice(BLUNDERS) for row in random_log(random, 50)]
    copies, offered = [], []
    for place, result in enumerate(check(log).results):
        assert len(result.remedies) <= 3
        for remedy in result.remedies:
            assert remedy.set.keys() <= IN_THE_FARMERS_HANDS
            for other, row in enumerate(log):
                if other == place:
                    offered.append((len(copies), remedy))
                    copies.append(row | remedy.set | {"farm": f"{place} {remedy.text}"})
                elif None in (row["field"], log[place]["field"]) or row["field"] == log[place]["field"]:
                    copies.append(row | {"farm": f"{place} {remedy.text}"})

    verdicts = check(copies).verdicts
    assert len(offered) > 20
    for place, remedy in offered:
        assert verdicts[place] != "prohibited", (copies[place], remedy)
        assert verdicts[place] == remedy.verdict or "date" in remedy.set, (copies[place], remedy)
