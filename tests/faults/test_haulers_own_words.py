"""Logs in their writers' own words. All are made up.

NR 151.075 allows 13,500 gal/ac a week on the scene's 4 ft of silt loam, and none while it is frozen.
"""

import pytest

import spreadable

FIRST = {"Field": "N1", "Date": "2026-10-14", "Rate (gal/ac)": 10_000}
SECOND = FIRST | {"Date": "2026-10-15"}


@pytest.fixture
def verdicts(harmless):
    facts = {name: value for name, value in harmless.items() if name not in ("date", "rate_gal_ac")}
    return lambda *rows, **options: list(spreadable.check(list(rows), set=facts, **options).verdicts)


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ({"Actual GPA": 16_000}, "cannot-tell"),
        ({"As-applied gal/ac": 10_000}, "allowed"),
        ({"Acres": 40, "Gal pumped": 800_000}, "cannot-tell"),
        ({"2nd pass": 10_000}, "cannot-tell"),
        ({"Night loads": 80}, "cannot-tell"),
        ({"Total $": 4_800}, "allowed"),
        ({"Soil": "frozen"}, "cannot-tell"),
        ({"Field cond.": "frozen"}, "prohibited"),
        ({"Dist to well (ft)": 50}, "prohibited"),
        ({"Knife depth": 10}, "prohibited"),
        ({"Setbacks followed": "N"}, "cannot-tell"),
        ({"Notes": "runoff: none"}, "allowed"),
        ({"Notes": "Runoff risk low"}, "allowed"),
    ],
)
def test_a_column_under_another_header_counts(verdicts, cells, verdict):
    assert verdicts(FIRST | cells) == [verdict]


def test_a_column_that_is_to_be_ignored_leaves_no_doubt(verdicts):
    row = FIRST | {"Customer": "Snow Hill", "Night loads": 4}
    assert verdicts(row, columns={"Customer": "ignore", "Night loads": "ignore"}) == ["allowed"]


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [
        *(("Field", *each) for each in [("N1-3", "N2"), ("12A&B", "12B"), ("N1 or N2", "N1"), ("No. 7", "7")]),
        ("Field", "Home E/W", "Home West"),
        ("Farm", "Made-up Dairy", "same"),
        ("Farm", "Made-up Bros", "Made-up Brothers"),
        ("Complete", "No", "Yes"),
        *(("Part", "north half", each) for each in ("east half", "E1/2", "NE corner", "North 20")),
    ],
)
def test_two_passes_that_may_share_ground_are_not_both_allowed(verdicts, column, one, other):
    assert verdicts(FIRST | {column: one}, SECOND | {column: other})[1] != "allowed"


def test_halves_that_cross_are_not_side_by_side_though_their_acres_fit(verdicts):
    half = {"Acres": 20, "field_acres": 40}
    assert verdicts(FIRST | half | {"Part": "north half"}, SECOND | half | {"Part": "east half"})[1] != "allowed"


@pytest.mark.parametrize("parts", [("west half", "east half"), ("N½", "SE quarter"), ("north", "east")])
def test_other_parts_share_no_ground(verdicts, parts):
    assert verdicts(FIRST | {"Part": parts[0]}, SECOND | {"Part": parts[1]}) == ["allowed", "allowed"]


@pytest.mark.parametrize(("work", "passes"), [("Pumped lagoon to N1", 2), ("Pumped the pit into the lagoon", 1)])
def test_a_diarys_emptied_lagoon_went_somewhere(verdicts, work, passes):
    notes = {"2026-10-14": work, "2026-10-15": "Injected manure 10000 gal/ac"}
    assert len(verdicts(*({"Date": day, "Field": "N1", "Activity": note} for day, note in notes.items()))) == passes
