"""Running totals against a plain model, and what is asked when one is open."""

import datetime as dt
import gc
import math
import weakref
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pytest
from judging.logs import LAWFUL, SOLID, check, evaluated, judged

from spreadable.judging.overlap import Ground, Windows, overlap
from spreadable.law.running_totals import Period
from spreadable.logic.columns import Numbers

FIELD_ACRES = 40
ROOM = FIELD_ACRES * 1.05
EDGES = [dt.date(2026, 7, 1), dt.date(2026, 9, 1), dt.date(2027, 1, 1), dt.date(2027, 7, 1)]


@dataclass(frozen=True)
class Pass:
    """Liquid on the surface of frozen ground, which counts toward every total of liquid; or a stack of solid."""

    farm: str
    field: str | None
    day: dt.date | None
    hour: int
    rate: float
    part: str | None
    acres: int | None
    bare: bool
    crop_year: int | None
    stacked: bool

    @property
    def row(self):
        return {
            "farm": self.farm,
            "field": self.field,
            "date": self.day and f"{self.day} {self.hour:02}:00",
            "rate_gal_ac": self.rate,
            "part": self.part,
            "acres": self.acres,
            "field_acres": FIELD_ACRES,
            "crop_cover": "none" if self.bare else "perennial",
            "crop_year": self.crop_year,
            "method": "stacked" if self.stacked else "surface",
            "form": "solid" if self.stacked else None,
            "frozen": "yes",
        }

    def shares(self, period, earlier):
        if period in (Period.DAY, Period.WEEK):
            return (self.day - earlier.day).days <= (6 if period is Period.WEEK else 0)
        return self.year(period) == earlier.year(period)

    def year(self, period):
        if period is Period.WINTER:
            return self.day.year + (self.day.month >= 7)
        return self.crop_year or self.day.year + (self.day.month >= (7 if self.bare else 9))


def random_day(random):
    return random.choice(EDGES) + dt.timedelta(random.randint(-5, 5))


def random_passes(random, size, *, acres=(None,)):
    return [
        Pass(
            farm=random.choice(["Ours", "Theirs"]),
            field=random.choice(["Home", "HOME", "Back 40"]),
            day=random_day(random),
            hour=random.choice([8, 15]),
            rate=random.randrange(10_000, 900_000) / 100,
            part=random.choice([None, None, "east", "west"]),
            acres=random.choice(acres),
            bare=random.random() < 0.5,
            crop_year=random.choice([None] * 8 + [2026, 2027]),
            stacked=random.random() < 0.1,
        )
        for _ in range(size)
    ]


def under(log, place, period):
    """For each part of the field that a pass covers, the earlier passes that count there."""
    this = log[place]
    earlier = [
        each
        for other, each in enumerate(log)
        if (each.farm, each.field.lower()) == (this.farm, this.field.lower())
        and (each.day, each.hour, other) < (this.day, this.hour, place)
        and this.shares(period, each)
        and not each.stacked
    ]
    return [
        [each for each in earlier if each.part in (None, part)]
        for part in ("east", "west")
        if this.part in (None, part)
    ]


def worst_spot(log, place, period):
    return max(sum(each.rate for each in passes) for passes in under(log, place, period))


def totals(log):
    """Each total of liquid that the law declares."""
    page = evaluated([each.row for each in log]).whole.page
    found = [(term.period, page.rows[term]) for term in page.law.totals if "liquid" in term.what]
    assert {period for period, _ in found} == set(Period)
    return found


@pytest.mark.parametrize("at_once", [7, 1_000], ids=["in runs", "whole"])
@pytest.mark.parametrize("seed", range(4))
def test_a_total_is_the_sum_at_the_worst_spot(monkeypatch, seed, at_once):
    monkeypatch.setattr("spreadable.judging.total_windows._AT_ONCE", at_once)
    log = random_passes(Random(seed), 150)
    for period, total in totals(log):
        expected = pytest.approx([worst_spot(log, place, period) for place in range(len(log))], abs=1e-6)
        assert total.low.tolist() == expected
        assert total.high.tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_passes_that_fit_lie_side_by_side_and_others_may_pile_up(seed):
    def most(this, passes):
        partial = [each for each in passes if each.acres and not each.part]
        whole = sum(each.rate for each in passes if not each.acres or each.part)
        own = 0 if this.part else this.acres or 0
        if sum(each.acres for each in partial) + own > ROOM:
            return whole + sum(each.rate for each in partial)
        return whole + (0 if own else max((each.rate for each in partial), default=0))

    log = random_passes(Random(seed), 150, acres=(None, 6, 12, 21, 30))
    log = [replace(each, acres=None) if each.part else each for each in log]  # Parts that overfill a field overlap.
    for period, total in totals(log):
        expected = [max(most(this, each) for each in under(log, place, period)) for place, this in enumerate(log)]
        assert total.high.tolist() == pytest.approx(expected, abs=1e-6)
        assert (total.low <= total.high).all()


@pytest.mark.parametrize("seed", range(12))
def test_a_total_holds_the_truth_whatever_the_blank_dates_fields_and_rates_were(seed):
    random = Random(seed)
    log = random_passes(random, 50)
    blanks = [("day",), ("field",), ("day", "field"), ("rate",)][seed % 4], ("day",), ("field",)
    thinned = list(log)
    for place, names in zip(random.sample(range(len(log)), 3), blanks, strict=True):
        thinned[place] = replace(log[place], **dict.fromkeys(names))
    for period, total in totals(thinned):
        truth = np.array([worst_spot(log, place, period) for place in range(len(log))])
        assert (total.low <= truth + 1e-6).all()
        assert (truth <= total.high + 1e-6).all()


def test_the_totals_are_freed_with_their_evaluation_and_wait_for_no_collector():
    evaluation = evaluated([each.row for each in random_passes(Random(0), 20)])
    timeline = weakref.ref(next(iter(evaluation.whole.page.judgement.totals.values())).timeline)
    gc.disable()
    try:
        del evaluation
        assert timeline() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("gallons", "verdict"),
    [
        ((135_010, 135_010, 134_980), "allowed"),
        ((134_990, 134_990, 135_020), "allowed"),
        ((135_010, 135_010, 134_981), "prohibited"),
    ],
)
def test_passes_that_come_to_the_limit_exactly_do_not_break_it(gallons, verdict):
    """Table 1 allows 13,500 gal/ac in a week, which is 405,000 gallons on 30 acres."""
    whole = LAWFUL | {"rate_gal_ac": None, "acres": 30, "field_acres": 30}
    assert check([whole | {"gallons": each} for each in gallons]).verdicts == ["allowed", "allowed", verdict]


def test_the_order_of_the_rows_changes_no_total():
    random = Random(0)
    log = list({(each.day, each.hour): each for each in random_passes(random, 200, acres=(None, 12, 30))}.values())
    order = random.sample(range(len(log)), len(log))
    for (_, total), (_, shuffled) in zip(totals(log), totals([log[place] for place in order]), strict=True):
        assert [shuffled.at(place) for place in range(len(log))] == [total.at(place) for place in order]


def test_the_least_overlap_is_never_more_than_an_even_layout_gives():
    """The earlier passes are laid end to end round a ring of the field's acres, and the last wherever is best."""
    random, tight = Random(0), 0
    for _ in range(300):
        size = random.randint(2, 6)
        acres, rates = [random.randint(3, 39) for _ in range(size)], [random.randint(1, 9) for _ in range(size)]
        best = math.inf
        for _ in range(30):
            ring, end = np.zeros(int(ROOM)), 0
            for place in random.sample(range(size - 1), size - 1):
                ring[np.arange(end, end + acres[place]) % len(ring)] += rates[place]
                end += acres[place]
            best = min(best, np.sort(ring)[acres[-1] - 1])
        every = np.ones(size, bool)
        ground = Ground(exactly(acres), exactly([FIELD_ACRES] * size), every)
        least = overlap(Windows(np.zeros(size, int)), exactly(rates), every, every, ground).earlier.low[-1]
        assert least <= best
        tight += least == best
    assert tight > 200


def exactly(values):
    return Numbers(np.array(values, float), np.array(values, float))


def test_a_vast_amount_wraps_no_sum_and_spoils_no_other_window():
    values = np.array([1e10] * 20 + [math.inf, 4_500.01, 4_499.99, 0])
    sums = Windows(np.array([0] * 21 + [21] * 3)).sum(values, np.ones(24, bool))
    assert (sums[1:21] >= 1e9).all()
    assert sums[21:].tolist() == [0, 4_500.01, 9_000]


ON_40 = {"field_acres": 40, "rate_gal_ac": 8_000}
THIRD = {"rate_gal_ac": None, "acres": 3, "field_acres": 3}


@pytest.mark.parametrize(
    ("passes", "verdict", "needs"),
    [
        ([{"date": "2026-10-08"}, {"rate_gal_ac": 7_501}], "prohibited", []),
        ([{"date": "2026-10-07"}, {"rate_gal_ac": 7_501}], "allowed", []),
        ([{"date": "2026-10-15"}, {"rate_gal_ac": 7_501}], "allowed", []),
        ([THIRD | {"total_gal": total} for total in (13_502, 13_502, 13_496)], "allowed", []),
        ([ON_40 | {"acres": 21}] * 2, "allowed", []),
        ([ON_40 | {"acres": 30}] * 2, "prohibited", []),
        ([ON_40 | {"acres": 20}] * 3, "prohibited", []),
        ([{"acres": 20, "rate_gal_ac": 8_000}] * 2, "cannot-tell", ["field_acres"]),
        (
            [ON_40 | {"acres": 20}, ON_40 | {"acres": 20}, {"part": "east", "field_acres": 40, "rate_gal_ac": 5_000}],
            "allowed",
            [],
        ),
        ([ON_40 | {"acres": 20}, ON_40 | {"part": "east"}], "prohibited", []),
        ([{"acres": 25, "field_acres": 40}] * 3, "cannot-tell", ["part", "part (row 1)", "part (row 2)"]),
        ([{"field": "Other"}, SOLID, {"rate_gal_ac": None}, {}], "cannot-tell", ["rate_gal_ac (row 3)"]),
        ([{"rate_gal_ac": None, "total_gal": 90_000}, {}], "cannot-tell", ["acres (row 1)"]),
        ([{"date": None}, {"rate_gal_ac": 8_000}], "cannot-tell", ["date (row 1)"]),
        ([{"field": None}, {"rate_gal_ac": 8_000}], "cannot-tell", ["field (row 1)"]),
        ([{"rate_gal_ac": 8_000}, {"field": None}], "cannot-tell", ["field"]),
        ([{"field": None}, {"field": None, "rate_gal_ac": 8_000}], "prohibited", []),
        ([{"method": "somehow"}, {"rate_gal_ac": 8_000}], "cannot-tell", ["method (row 1)"]),
        (
            [{"cafo": None, "solids_pct": 11.5, "rate_ton_ac": 1}, {"rate_gal_ac": 8_000}],
            "cannot-tell",
            ["cafo (row 1)"],
        ),
        ([SOLID | {"date": "2026-08-01", "crop_cover": None}, SOLID], "cannot-tell", ["crop_cover (row 1)"]),
        (
            [SOLID | {"date": "2025-12-01"}, SOLID | {"date": "2027-01-10", "crop_year": "2026-2027"}],
            "cannot-tell",
            ["crop_year"],
        ),
    ],
)
def test_the_last_of_some_passes(passes, verdict, needs):
    result = judged(*passes)
    assert (result.verdict, list(result.needs)) == (verdict, needs)


def test_a_pass_that_may_have_missed_the_heavy_ones_is_not_prohibited():
    """Heavy on heavy is 12,000, and the last on the two light ones is 10,000."""
    rates = 6_000, 1_000, 6_000, 1_000, 8_000
    assert judged(*(ON_40 | {"acres": 20, "rate_gal_ac": rate} for rate in rates)).verdict == "cannot-tell"


def test_the_pass_that_tips_the_total_is_the_one_flagged():
    days = "2026-10-16", "2026-10-14", "2026-10-15", "2026-10-22"
    assert check([LAWFUL | {"date": day} for day in days]).verdicts == ["prohibited", "allowed", "allowed", "allowed"]
