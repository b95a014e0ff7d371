"""The highest rates, checked by judging rows at and just over them."""

from itertools import pairwise
from random import Random

import pytest
from judging.logs import EMERGENCY, SOLID, SURFACE, apart, check, judged, random_pass

from spreadable.judging.amounts import RATES
from spreadable.judging.outcomes import Limit
from spreadable.law import books
from spreadable.logic.diagrams import TRUE

RATE_IN = {"gal/ac": "rate_gal_ac", "ton/ac": "rate_ton_ac"}


@pytest.mark.parametrize("edition", ["in-force", "proposal-2017"])
def test_a_higher_rate_never_mends_a_breach(edition):
    """Wherever a rule tests a total of the rate, whatever is lawful in one cell is lawful in the cell below."""
    law = books.load(edition=edition)
    diagrams, seen, checked = law.diagrams, set(), 0
    pending = {diagrams[rule.lawful] for rule in law.rules}
    while pending:
        seen.add(node := pending.pop())
        if node > TRUE and diagrams.variables[diagrams.level[node]].term.reads(RATES):
            for lower, higher in pairwise(diagrams.children[node]):
                assert diagrams.excludes(higher, diagrams.negation(lower))
                checked += 1
        pending |= set(diagrams.children[node]) - seen
    assert checked


@pytest.fixture(scope="module")
def pairs():
    """Two passes on a field, with an awkward rate in the first and a few blanks in the second."""
    random, pairs = Random(0), []
    for _ in range(250):
        second = random_pass(random) | {"a2809_gal_ac": random.randrange(8_000, 40_000), "a2809_ton_ac": 23.7}
        tons = round(random.uniform(1, 9), 3)
        first = second | random.choice(
            [{"rate_gal_ac": tons * 333, "rate_ton_ac": None}, SOLID | {"rate_ton_ac": tons}]
        )
        second |= random.choice([{}, {}, {"solids_pct": 5}, {"solids_pct": 20}, {"bedrock_ft": "2-5"}])
        blanks = random.sample(["texture", "cafo", "crop_cover", "bedrock_ft", "a2809_ton_ac", "slope_pct"], 2)
        pairs.append((first, second | dict.fromkeys(blanks[: random.randint(0, 2)])))
    return pairs


def second_results(pairs):
    firsts, seconds = zip(*pairs, strict=True)
    report = check(apart(firsts) + apart(seconds))
    assert not report.problems
    return report.results[len(pairs) :]


@pytest.mark.parametrize(("name", "passing"), [("max_rate", {"allowed"}), ("rate_cap", {"allowed", "cannot-tell"})])
def test_a_limit_passes_and_a_hundredth_more_does_not(pairs, name, passing):
    limits = [getattr(result, name) for result in second_results(pairs)]

    def tried(rate_for):
        return second_results(
            [
                (
                    first,
                    second
                    | {RATE_IN[limit.unit]: rate_for(limit, *{"gal/ac": (100, 2e5)}.get(limit.unit, (0.1, 500)))},
                )
                for (first, second), limit in zip(pairs, limits, strict=True)
            ]
        )

    at = tried(lambda limit, least, most: most if limit.value is None else max(limit.value, least))
    over = tried(lambda limit, least, _: max(round((limit.value or 0) + 0.01, 2), least))
    for limit, on_it, over_it in zip(limits, at, over, strict=True):
        assert (on_it.verdict in passing) == (limit.value != 0)
        if limit.value is not None:
            assert over_it.verdict not in passing
            failing = ("broken", "unknown") if name == "max_rate" else ("broken",)
            assert limit.citation in {each.citation for each in over_it.findings if each.outcome in failing}
    assert {limit.unit for limit in limits if limit.value} == set(RATE_IN)
    assert any(limit.value == 0 for limit in limits)


@pytest.mark.parametrize(
    ("passes", "value", "unit", "citation"),
    [
        ([{}], 13_500, "gal/ac", "NR 151.075(11)(b)3"),
        ([{"rate_gal_ac": None}], 13_500, "gal/ac", "NR 151.075(11)(b)3"),
        ([{}, {}], 7_500, "gal/ac", "NR 151.075(11)(b)3"),
        ([{"bedrock_ft": 10, "texture": "clay loam"}], 20_000, "gal/ac", "NR 151.075(12)(a)3"),
        ([{"a2809_gal_ac": 9_000}], 9_000, "gal/ac", "NR 151.075(4)"),
        ([SOLID, {"a2809_gal_ac": 9_000}], 6_750, "gal/ac", "NR 151.075(4)"),
        ([SURFACE], 6_750, "gal/ac", "NR 151.075(11)(c)"),
        ([EMERGENCY | {"slope_pct": 4, "plan_followed": "yes"}], 3_500, "gal/ac", "NR 243.14(7) Table 5"),
        ([SOLID], 15, "ton/ac", "NR 151.075(11)(a)2"),
        ([SOLID, SOLID], 5, "ton/ac", "NR 151.075(11)(a)2"),
        ([SOLID | {"form": None, "rate_ton_ac": None, "solids_pct": 25}], 15, "ton/ac", "NR 151.075(11)(a)2"),
        ([{"frozen": "yes"}], 0, "gal/ac", "NR 151.075(7)"),
        ([{"silurian": "no"}], None, "gal/ac", None),
    ],
)
def test_with_every_fact_known_both_limits_are_the_laws(passes, value, unit, citation):
    result = judged(*passes)
    assert result.max_rate == result.rate_cap == Limit(value, unit, citation)


def test_an_unknown_texture_parts_the_two_limits():
    result = judged({"texture": None})
    assert (result.max_rate.value, result.rate_cap.value) == (6_750, 13_500)


def test_solid_that_is_logged_in_gallons_is_limited_at_either_density():
    result = judged(SOLID | {"rate_ton_ac": None, "rate_gal_ac": 2_000})
    assert (result.max_rate.value, result.rate_cap.value) == (15 * 2_000 / 10, 15 * 2_000 / 8)
