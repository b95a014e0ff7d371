"""Verdicts and needs on the real law, against brute force over concrete values."""

from itertools import product
from random import Random

import numpy as np
import pytest
from judging.logs import LAWFUL, SOLID, SURFACE, apart, check, evaluated, judged, random_log, random_pass

from spreadable.facts.fact import ChoiceFact
from spreadable.facts.glossary import FACTS
from spreadable.law import books
from spreadable.logic.conditions import All, AnyOf, Not
from spreadable.logic.terms import Among, AtMost

SEASONS = "01-31", "02-01", "03-31", "04-01", "05-01", "06-30", "07-01"
BY_HAND = {
    "date": ["2018-06-30", "2026-05-01", "2026-10-14", *(f"2027-{day}" for day in SEASONS)],
    "method": ["surface", "incorporated", "injected"],
    "swqma_option": [*"123456", "1 2 3 4 5 6"],
    "rate_gal_ac": [100, 3_500, 3_501, 5_001, 6_750, 6_751, 7_501, 10_001, 13_500, 13_501, 20_001, 27_001, 200_000],
    "rate_ton_ac": [0.1, 15, 15.1, 40, 40.1, 500],
    "a2809_gal_ac": [0, 6_000, 15_000, 500_000],
    "a2809_ton_ac": [0, 10, 1_000],
    "pre_tillage_in": [0, 1.9, 2, 5.9, 6, 8, 10, 30],
    "depth_in": [0, 4, 4.1, 6, 6.1, 8, 8.1, 24],
    "immediate_hours": [1, 2.9, 3, 24],
}
"""Values for the facts that the rules compare with one another, and not only with figures."""
IN_SUMS = BY_HAND.keys() - {"date", "method", "swqma_option"}
SETTLED = {"field", "form", "solids_pct", "snowmelt_running", "runoff_forecast", "rotation_p_index"}
"""A blank in one of these is not an unknown: other facts settle it."""
VOUCHED_FOR = {"a2809_gal_ac", "a2809_ton_ac", "p_ppm", "p_index", "four_year_p_index"}
"""The farm's word, which the caps on P2O5 wait on here, settles a blank in these. So they are given as ranges."""


def concrete_values(name):
    fact = FACTS[name]
    if name in BY_HAND:
        return BY_HAND[name]
    if isinstance(fact, ChoiceFact):
        return list(fact.options)
    tests = {test for rule in books.load().rules for test in rule.lawful.tests if isinstance(test, AtMost)}
    limits = {test.limit.to(fact.unit) for test in tests if fact in (test.term, getattr(test.term, "of", None))}
    near = {round(limit + step, 2) for limit in limits for step in (-0.1, 0, 0.1)} | {0}
    return sorted(value for value in near if fact.plausible.low <= value <= fact.plausible.high)


def blurred(random, row):
    """The row with a few facts blank or ranged, and the concrete values that each could take."""
    names = [name for name, value in row.items() if value is not None]
    names = [name for name in names if name not in SETTLED and not FACTS[name].claim]
    telling = [name for name in names if name in BY_HAND or name in ("bedrock_ft", "cafo", "crop_cover", "texture")]
    row, open_ = row | {"plan_followed": "yes"}, {}
    for name in dict.fromkeys([random.choice(telling), *random.sample(names, random.randint(1, 2))]):
        values, row[name] = concrete_values(name), None
        if len(values) > 2 and not isinstance(values[0], str) and random.random() < 0.5:
            first = random.randrange(len(values) - 1)
            values = values[first : first + random.randint(2, 5)]
            row[name] = f"{values[0]}-{values[-1]}"
            if name == "bedrock_ft":
                values = [values[0] + 0.01, *values[1:-1], values[-1] - 0.01]
        elif name in VOUCHED_FOR:
            row[name] = f"{values[0]}-{values[-1]}"
        open_[name] = values
    if "method" in open_:
        row["incorporation_hours"] = None
        open_["incorporation_hours"] = [0, 1, 24, 24.1, 72.1]
    return row, open_


def worlds(row, open_):
    for values in product(*open_.values()):
        world = row | {"table1_texture": "loam"} | dict(zip(open_, values, strict=True))
        yield world | {"incorporation_hours": None} if world["method"] == "surface" else world


@pytest.fixture(scope="module", params=["in-force", "proposal-2017"])
def trials(request):
    """For each uncertain row: its result, its open facts, and which of its worlds are allowed."""
    random = Random(request.param)
    cases = [blurred(random, random_pass(random)) for _ in range(500)]
    cases = [(row, open_) for row, open_ in cases if np.prod([len(each) for each in open_.values()]) <= 400]
    concrete = check(apart([world for case in cases for world in worlds(*case)]), edition=request.param)
    report = check(apart([row for row, _ in cases]), edition=request.param)
    assert not concrete.problems
    assert not report.problems
    assert concrete.verdicts.count("cannot-tell") == 0
    allowed = (verdict == "allowed" for verdict in concrete.verdicts)
    shapes = [[len(values) for values in open_.values()] for _, open_ in cases]
    tables = [np.fromiter(allowed, bool, np.prod(shape)).reshape(shape) for shape in shapes]
    return list(zip(report.results, (open_ for _, open_ in cases), tables, strict=True))


def test_the_verdict_is_that_of_every_concrete_value(trials):
    for result, open_, allowed in trials:
        expected = "allowed" if allowed.all() else "cannot-tell" if allowed.any() else "prohibited"
        assert result.verdict == expected, (open_, result)
    assert len({result.verdict for result, _, _ in trials}) == 3


def deciding(open_, allowed):
    return {name for axis, name in enumerate(open_) if (allowed.any(axis) != allowed.all(axis)).any()}


def test_needs_miss_no_fact_that_can_decide(trials):
    for result, open_, allowed in trials:
        assert deciding(open_, allowed) <= set(result.needs), (open_, result)
        assert bool(result.needs) == (result.verdict == "cannot-tell")


def test_each_need_can_change_the_verdict_unless_a_sum_is_uncertain(trials):
    needless = [open_ for result, open_, allowed in trials if set(result.needs) - deciding(open_, allowed)]
    assert [open_ for open_ in needless if not IN_SUMS & open_.keys()] == []
    assert len(needless) < len(trials) / 50
    assert sum(bool(result.needs) for result, open_, _ in trials if not IN_SUMS & open_.keys()) > 50


def in_pages(evaluation, size):
    places = np.arange(evaluation.jobs.size)
    return [result for page in np.split(places, places[size::size]) for result in evaluation.columns(page)]


def holds(condition, rows, row):
    match condition:
        case AtMost(term, limit, strict):
            value, most = rows[term].at(row).low, limit.to(term.unit)
            return value < most if strict else value <= most
        case Among(term, bits):
            return bool(rows[term].at(row) & bits)
        case Not(inner):
            return not holds(inner, rows, row)
        case All(parts) | AnyOf(parts):
            return (all if isinstance(condition, All) else any)(holds(part, rows, row) for part in parts)
    return holds(condition.inner, rows, row)


def test_with_every_fact_known_the_broken_rules_are_those_that_read_as_false():
    random = Random(0)
    rows = [random.choice(list(worlds(*blurred(random, random_pass(random))))) for _ in range(150)]
    page = evaluated(apart(rows)).whole.page
    for row in range(len(rows)):
        broken = tuple(rule for rule in page.law.rules if not holds(rule.lawful, page.rows, row))
        assert page.verdicts.broken_rules[row] == broken
        assert page.verdicts.verdict[row] == ("prohibited" if broken else "allowed")


def test_leaving_a_fact_out_of_a_log_never_turns_it_into_allowed():
    """Except where a blank has a meaning of its own: a claim not made, or a pass that was never tilled in."""
    random = Random(1)
    log = random_log(random, 60)
    log = [row | {"date": row["date"] or "2026-10-01", "field": row["field"] or "A"} for row in log]
    farms = [log]
    for _ in range(40):
        names = set(LAWFUL) - {"form"} | {"field_acres", "rate_ton_ac"}
        farms.append([row | dict.fromkeys(random.sample(sorted(names), random.randint(0, 1))) for row in log])
    rows = [row | {"farm": f"Farm {number}"} for number, farm in enumerate(farms) for row in farm]
    full, *thinned = (np.array(check(rows).verdicts) == "allowed").reshape(len(farms), -1)
    assert np.any(thinned)
    assert not np.any(thinned & ~full)


def test_a_cannot_tell_always_says_what_would_settle_it():
    for result in check(random_log(Random(2), 400)).results:
        assert bool(result.needs) == (result.doubt is not None) == (result.verdict == "cannot-tell")


def test_injecting_8_in_deep_on_2_to_5_ft_breaks_one_band_or_the_other():
    result = judged({"bedrock_ft": "2-5", "depth_in": 8, "pre_tillage_in": 10})
    broken = [(each.citation, each.jointly, each.condition) for each in result.findings if each.outcome == "broken"]
    assert result.verdict == "prohibited"
    assert broken == [
        ("NR 151.075(10)(b)2", True, "if the soil over bedrock is 2 to 3 ft"),
        ("NR 151.075(11)(b)2", True, "if the soil over bedrock is 3 to 5 ft"),
    ]


def test_a_surface_pass_is_unlawful_with_cover_or_without():
    result = judged(SURFACE | {"crop_cover": None, "rate_gal_ac": 8_000})
    broken = [each.citation for each in result.findings if each.jointly]
    assert (result.verdict, broken) == ("prohibited", ["NR 151.075(11)(b)2", "NR 151.075(11)(c)"])


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"method": "surface"}, "prohibited"),
        ({"method": "surface", "incorporation_hours": 24}, "allowed"),
        ({"method": "surface", "incorporation_hours": "never"}, "prohibited"),
        ({"method": "surface", "incorporation_hours": "soon"}, "cannot-tell"),
        ({"method": "incorporated"}, "cannot-tell"),
        ({"method": None}, "cannot-tell"),
        ({"method": None, "incorporation_hours": 2}, "allowed"),
        ({"date": "2026-07-10", "frozen": None, "snow_in": None}, "allowed"),
        ({"date": "2026-07-10", "frozen": "yes"}, "prohibited"),
        ({"date": "2026-09-16", "frozen": None}, "cannot-tell"),
        (SOLID | {"pre_tillage_in": None}, "allowed"),
    ],
)
def test_what_a_blank_means(change, verdict):
    assert judged(change).verdict == verdict


def test_only_a_distance_that_the_farm_vouches_for_is_said_to_be_its_word():
    rows = [LAWFUL | {"setbacks_kept": "yes", "private_well_ft": distance} for distance in ("none", None)]
    said = [" ".join(each.message for each in result.findings) for result in check(apart(rows)).results]
    assert ["as stated by the farm" in each for each in said] == [False, True]


def test_a_row_has_the_same_findings_alone_as_among_others():
    random = Random(4)
    rows = apart([blurred(random, random_pass(random))[0] for _ in range(80)])
    evaluation = evaluated(rows)
    assert in_pages(evaluation, 1) == list(evaluation.whole)


def test_a_log_gives_the_same_answers_in_small_pages():
    evaluation = evaluated(random_log(Random(3), 150))
    expected = list(evaluation.whole)
    assert in_pages(evaluation, 17) == expected
    assert any("(row" in need for result in expected for need in result.needs)
