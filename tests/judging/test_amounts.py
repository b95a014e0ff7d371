"""One rate from whichever figures a record holds."""

import pytest
from judging.logs import LAWFUL, SOLID, check, judged

NO_RATE = {"rate_gal_ac": None, "form": None, "method": "incorporated", "incorporation_hours": 1}


@pytest.mark.parametrize(
    ("figures", "rate", "verdict"),
    [
        ({"total_gal": 476_550, "acres": 35.3}, "13,500 gal/ac", "allowed"),
        ({"total_gal": 476_551, "acres": 35.3}, "13,500.03 gal/ac", "prohibited"),
        ({"loads": 20, "load_gal": 6_000, "acres": 10}, "12,000 gal/ac", "allowed"),
        ({"total_gal": 100_000, "acres": "5-10"}, "10,000 to 20,000 gal/ac", "cannot-tell"),
        ({"total_gal": 100_000, "field_acres": 40}, "2,500 gal/ac or more", "cannot-tell"),
        ({"total_gal": 600_000, "field_acres": 40}, "15,000 gal/ac or more", "prohibited"),
        ({"rate_gal_ac": 10_000, "total_gal": 105_000, "acres": 10}, "10,000 gal/ac", "allowed"),
        ({"rate_gal_ac": 10_000, "total_gal": 105_100, "acres": 10}, "10,000 to 10,510 gal/ac", "allowed"),
        (
            {"rate_gal_ac": 10_000, "loads": 25, "load_gal": 6_000, "acres": 10},
            "10,000 to 15,000 gal/ac",
            "cannot-tell",
        ),
        ({"rate_gal_ac": 0, "total_gal": 150_000, "acres": 10}, "15,000 gal/ac or less", "cannot-tell"),
        ({"rate_ton_ac": 54, "form": "liquid"}, "10,800 to 13,500 gal/ac", "allowed"),
        ({"rate_ton_ac": 60, "form": "liquid"}, "12,000 to 15,000 gal/ac", "cannot-tell"),
        ({"rate_ton_ac": 68, "solids_pct": 4}, "13,600 to 17,000 gal/ac", "prohibited"),
        ({"rate_ton_ac": 16, "rate_gal_ac": 0}, "3,200 to 4,000 gal/ac", "prohibited"),
        ({"total_ton": 150, "acres": 10}, "3,000 to 3,750 gal/ac", "allowed"),
    ],
)
def test_the_rate_that_is_judged(figures, rate, verdict):
    result = judged(NO_RATE | figures)
    assert (result.facts["rate_gal_ac"].value, result.verdict) == (rate, verdict)


def test_figures_over_5_percent_apart_are_warned_of():
    report = check([LAWFUL | {"total_gal": total, "acres": 10} for total in (57_000, 57_200, 63_000, 63_100)])
    assert sum("disagree" in warning.message for warning in report.warnings) == 2


@pytest.mark.parametrize(
    ("figures", "needs"),
    [
        ({"form": "liquid"}, {"rate_gal_ac"}),
        ({"form": "solid"}, {"rate_ton_ac"}),
        ({"total_gal": 100_000}, {"acres"}),
        ({"form": "liquid", "loads": 12, "acres": 10}, {"load_gal"}),
        ({"form": "solid", "loads": 12}, {"load_ton", "acres"}),
        ({"loads": 12, "acres": 10}, {"load_gal", "load_ton", "form"}),
        ({"form": "liquid", "load_gal": 6_000, "acres": 10}, {"loads"}),
        ({"Rate": "plenty"}, {"rate_gal_ac", "rate_ton_ac", "form"}),
        ({"Rate": "plenty", "form": "solid"}, {"rate_ton_ac"}),
        ({"rate_gal_ac": 0, "form": "solid"}, {"rate_ton_ac"}),
        ({"total_ton": 0, "acres": 10, "form": "liquid"}, {"rate_gal_ac"}),
        ({"Rate": 0, "form": "liquid", "loads": 12, "acres": 10}, {"load_gal"}),
    ],
)
def test_a_rate_that_is_not_known_is_asked_for_by_the_figure_that_is_missing(figures, needs):
    result = judged(NO_RATE | figures)
    assert (result.verdict, set(result.needs)) == ("cannot-tell", needs)


@pytest.mark.parametrize("figures", [{"Rate": 0}, {"rate_gal_ac": 0}, {"rate_gal_ac": 0, "rate_ton_ac": 0}])
def test_nothing_spread_breaks_no_limit(figures):
    assert judged(NO_RATE | figures).verdict == "allowed"


def test_a_zero_in_one_units_column_says_nothing_of_a_blank_in_the_other():
    result = judged(SOLID | {"field": "Other"}, NO_RATE | {"rate_gal_ac": 0})
    assert (result.verdict, set(result.needs)) == ("cannot-tell", {"form", "rate_ton_ac"})
