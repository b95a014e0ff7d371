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


@pytest.mark.parametrize(
    ("note", "need"),
    [
        *((each, "bedrock_ft") for each in ("rock showing", "bedrock at 18 in on the knoll", "hit ledge")),
        *((each, "private_well_ft") for each in ("went up to the well", "50 ft from well", "well in field")),
        *((each, "private_well_ft") for each in ("didn't stay away from well", "no problem spreading by the well")),
        ("new sinkhole in NE corner", "conduit_ft"),
        *((each, "method") for each in ("left on top", "couldn't inject", "not worked in", "knives plugged")),
        ("injected 10 in deep", "depth_in"),
        ("frost coming out", "frozen"),
        ("flurries", "snow_in"),
        *((each, None) for each in ("went well", "picked rock", "Rock Road", "no rock showing", "well drained")),
        *((each, None) for each in ("stayed away from the well", "flagged the well and sinkhole", "muddy road")),
        *((each, None) for each in ("injected 6 in deep", "nothing left on top", "rock at 5 ft", "top of the hill")),
    ],
)
def test_a_note_puts_what_was_set_in_doubt(harmless, note, need):
    (result,) = spreadable.check([FIRST | {"Notes": note}], set=harmless).results
    assert result.verdict == ("cannot-tell" if need else "allowed")
    assert not need or need in result.needs


def test_a_note_yields_to_the_rows_own_depth_and_lifts_no_ban(harmless, verdicts):
    row = FIRST | {"Notes": "rock showing"}
    assert verdicts(row | {"bedrock_ft": 4}) == ["allowed"]
    assert verdicts(row, fields=[{"field": "N1", "bedrock_ft": 30}]) == ["cannot-tell"]
    assert spreadable.check([row], set=harmless | {"bedrock_ft": 1}).verdicts == ["prohibited"]
    assert verdicts(FIRST | {"Method": "injected", "Notes": "headlands left on top"}) == ["cannot-tell"]


@pytest.mark.parametrize("method", ["injected", "incorporated", "surface"])
def test_manure_left_on_top_may_never_have_been_worked_in(harmless, method):
    """On 4 ft of bare soil, NR 151.075(11)(b)2 has it injected, or else worked in within 24 hours."""
    facts = harmless | {"method": method, "incorporation_hours": 0, "rate_gal_ac": 10_000}
    rows = [{"Field": "N1", "Notes": "went well"}, {"Field": "N2", "Notes": "left on top"}]
    assert spreadable.check(rows, set=facts).verdicts == ["allowed", "cannot-tell"]


@pytest.mark.parametrize(("feet", "verdict"), [(350, "cannot-tell"), (450, "allowed")])
def test_a_notes_distance_is_held_to_a_local_setback_too(harmless, tmp_path, feet, verdict):
    rule = 'name = "wells"\ncitation = "Made-up permit"\nfeatures = ["private well"]\nwithin = "400 ft"'
    (permit := tmp_path / "permit.toml").write_text(f"[[setback]]\n{rule}")
    row = FIRST | {"Notes": f"stayed {feet} ft from the well"}
    assert spreadable.check([row], set=harmless, local=[permit]).verdicts == [verdict]


def test_a_note_that_agrees_with_the_method_raises_no_doubt(harmless):
    on_hay = harmless | {"method": "surface", "crop_cover": "perennial", "rate_gal_ac": 5_000, "depth_in": ""}
    found = [
        spreadable.check([{"Field": "N1", "Notes": each}], set=on_hay).verdicts for each in ("left on top", "knifed")
    ]
    assert found == [["allowed"], ["cannot-tell"]]


def dated(*days):
    """Rows of 10,000 gal/ac. Those of the 14th and the 15th are on N1, and each other is on a field of its own."""
    return [
        FIRST | {"Date": day, "Field": "N1" if day.endswith(("14", "15")) else f"F{at}"} for at, day in enumerate(days)
    ]


@pytest.mark.parametrize("year", [2016, 2025, 2027, 2062, 2207])
@pytest.mark.parametrize("days", [(12, 14, 15), (14, 15, 16, 17), (10, 11, 14, 15, 16, 17), (17, 16, 15, 14, 12)])
def test_a_pass_whose_year_breaks_the_order_possibly_counts(verdicts, year, days):
    rows = dated(*(f"{year if day == 14 else 2026}-10-{day}" for day in days))
    others = [rows[-1] | {"Field": f"S{number}"} for number in range(7)]
    assert verdicts(*rows, *others)[: len(days)] == ["cannot-tell" if day in (14, 15) else "allowed" for day in days]


@pytest.mark.parametrize(
    "days",
    [
        ("2024-10-13", "2025-10-14", "2026-10-15"),
        ("2026-10-15", "2025-10-14", "2024-10-13"),
        ("2025-10-12", "2025-10-14", "2026-10-15", "2026-10-16", "2026-10-17"),
        ("2025-10-12", "2026-10-13", "2025-10-14", "2026-10-15"),
        ("2025-10-14", "2026-10-15", "2026-10-16", "2026-10-17"),
        ("2026-10-12", "2025-10-14", "2026-10-15"),
    ],
)
def test_a_log_of_several_years_raises_no_doubt(verdicts, days):
    assert set(verdicts(*dated(*days))) == {"allowed"}


def test_dates_that_are_days_apart_only_if_the_day_is_first_are_in_doubt(verdicts):
    assert verdicts(FIRST | {"Date": "03/10/2026"}, SECOND | {"Date": "04/10/2026"}) == ["cannot-tell"] * 2


@pytest.mark.parametrize(
    ("cells", "verdict", "problems"),
    [
        ({"Meter start": "1,200,000", "Meter end": "1,740,000"}, "allowed", 0),  # 13,500 gal on each of 40 acres.
        ({"Beginning reading (gal)": 0, "Ending reading (gal)": 540_040}, "prohibited", 0),
        ({"Meter start": 0, "Meter end": 640_000, "Gallons": 400_000}, "cannot-tell", 0),
        ({"Meter start": 9_900_000, "Meter end": 540_000}, "cannot-tell", 1),
        ({"Meter start": 12_000, "Meter end": 18_400}, "cannot-tell", 1),
        ({"Meter start": 1_200.5, "Meter end": 1_207, "Gallons": 400_000}, "allowed", 0),
    ],
)
def test_a_flow_meters_readings_give_the_total(harmless, cells, verdict, problems):
    report = spreadable.check([{"Field": "N1", "Acres": 40} | cells], set=harmless | {"rate_gal_ac": ""})
    assert (report.verdicts, len(report.problems)) == ([verdict], problems)


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ({"Ground condition": "Muddy", "pre_tillage_in": 8}, "cannot-tell"),
        ({"Ground condition": "Corn stubble, dry", "pre_tillage_in": 8}, "allowed"),
        ({"Ground condition": "frozen sod", "pre_tillage_in": 8}, "prohibited"),
        *(({"Crop cover": each}, "allowed") for each in ("Hay", "Pasture", "alfalfa hay")),
        *(({"Crop cover": each}, "prohibited") for each in ("Fallow", "Bean stubble")),
        *(({"Crop cover": each}, "cannot-tell") for each in ("Winter wheat", "hay stubble")),
    ],
)
def test_words_for_the_ground_and_its_cover_are_all_that_they_may_mean(harmless, cells, verdict):
    """Only cover waives pre-tillage."""
    report = spreadable.check([FIRST | cells], set=harmless | {"pre_tillage_in": 0})
    assert (report.verdicts, report.problems) == ([verdict], [])


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ({"Amount": "16000 gal"}, "cannot-tell"),
        ({"Gallons": 16_000}, "cannot-tell"),
        ({"Gallons": "640.000"}, "cannot-tell"),
        ({"Gallons": 7_200}, "allowed"),
        ({"Rate": 14, "Method": "injected", "a2809_ton_ac": 30}, "cannot-tell"),
        ({"Rate": "16.000", "a2809_ton_ac": 30}, "cannot-tell"),
        ({"Gallons": 400_000, "Notes": "ran closer to 16,000 gal/ac"}, "cannot-tell"),
        ({"GPA": 10_000, "Notes": "meter off, probably 15k gpa"}, "cannot-tell"),
        ({"GPA": 10_000, "Notes": "limit is 13,500 gal/ac"}, "allowed"),
        ({"GPA": 10_000, "Notes": "no pre-till"}, "cannot-tell"),
        ({"GPA": 10_000, "Notes": "beat the rain"}, "cannot-tell"),
        ({"GPA": 10_000, "Notes": "two days after heavy rain"}, "allowed"),
        ({"GPA": 10_000, "Driver comments": "spread up to the well"}, "cannot-tell"),
        ({"GPA": 10_000, "Equipment": "Splash plate"}, "cannot-tell"),
        ({"Activity": "Manure, 10000 gal/ac, rock showing"}, "cannot-tell"),
    ],
)
def test_an_amount_or_a_remark_that_may_mean_more_is_not_allowed(verdicts, table, cells, verdict):
    assert verdicts(table("log.csv", [{"Field": "N1", "Date": "2026-10-14", "Acres": 40} | cells])) == [verdict]


@pytest.mark.parametrize("cells", [{"Field": "same field"}, {"Field": "#REF!"}, {"Done": "no"}])
def test_an_unfinished_or_unplaced_pass_possibly_counts(verdicts, cells):
    assert verdicts(FIRST | cells, SECOND)[1] == "cannot-tell"


@pytest.mark.parametrize(
    ("work", "verdict"), [("Hauled all day", "cannot-tell"), ("Hauled bales", "allowed"), ("Hauled cattle", "allowed")]
)
def test_a_diarys_hauling_may_be_of_manure(verdicts, work, verdict):
    notes = {"2026-10-14": work, "2026-10-15": "Injected manure 10000 gal/ac"}
    assert verdicts(*({"Date": day, "Field": "N1", "Activity": note} for day, note in notes.items()))[-1] == verdict


def test_a_diarys_other_work_shows_that_the_day_is_first(verdicts):
    notes = dict.fromkeys(("30/09/2026", "25/11/2026"), "Chiseled") | dict.fromkeys(
        ("03/10/2026", "06/10/2026"), "Manure"
    )
    rows = (
        {"Date": day, "Field": "N1", "Activity": note, "GPA": "10000" * (note == "Manure")}
        for day, note in notes.items()
    )
    assert verdicts(*rows) == ["allowed", "prohibited"]


@pytest.mark.parametrize(("ground", "verdict"), [("dry", "cannot-tell"), ("frozen", "prohibited")])
def test_a_typed_note_is_read_as_a_logs_is(harmless, ground, verdict):
    assert spreadable.check(set=harmless | {"notes": "ground frozen", "soil_condition": ground}).verdicts == [verdict]


HARMLESS_NOTES = """stayed 300 ft from well; left 300' around well; marked the well; water from the well to flush hose;
Ledgeview Dairy pit; The Ledge 40; rock in pump; 2 ton ag limestone; bedrock 20+ ft; bedrock verified; fractured hitch;
hose across creek; went around the wetland; no setback violations; checked for sinkholes, none; injected 30 in spacing;
worked in the dark; will chisel in Nov; toolbar broke down 2 hrs; surface dry; no surface ponding; put cap on top;
stopped raining Monday; 12,000 gal/ac planned; nothing overlapped"""


@pytest.mark.parametrize("note", [each.strip() for each in HARMLESS_NOTES.split(";")])
def test_a_harmless_note_raises_no_doubt(verdicts, note):
    assert verdicts(FIRST | {"Notes": note}) == ["allowed"]


@pytest.mark.parametrize(
    "note",
    [
        *("stayed 100 ft from well", "stayed 300 ft from creek and 50 ft from well", "no buffer on creek"),
        *("hose broke near the well", "limestone showing", "rock on the knoll", "ran 2000 ft of hose over the ledge"),
        *("last 2 loads on top", "surface applied", "left about half on top", "rock poking up", "sinkhole not marked"),
        *("didn't stay 250 ft from well", "hose ran by the well and leaked", "50 ft from the quarry"),
    ],
)
def test_a_note_of_a_breach_is_not_allowed(verdicts, note):
    """On this ground a well's setback is 250 ft."""
    assert verdicts(FIRST | {"Notes": note}) == ["cannot-tell"]


def test_a_margin_that_was_kept_is_past_its_figure(harmless):
    """On deep soil a well's setback is 100 ft at most, for injected manure."""
    row = FIRST | {"Notes": "stayed 100 ft from well"}
    assert spreadable.check([row], set=harmless | {"bedrock_ft": 40}).verdicts == ["allowed"]


@pytest.mark.parametrize(("note", "blank"), [("rock at 30 ft", "bedrock_ft"), ("500 ft from well", "private_well_ft")])
def test_a_note_fills_no_blank(harmless, note, blank):
    facts = harmless | {"setbacks_kept": "", blank: ""}
    (result,) = spreadable.check([FIRST | {"Notes": note}], set=facts).results
    assert blank in result.needs


@pytest.mark.parametrize(
    "days",
    [
        ("5/10/2026", "10/10/2026"),
        ("5/5/2026", "6/5/2026", "7/5/2026"),
        ("2024-10-11", "2024-10-12", "2024-10-14", "2025-10-15"),
        ("2025-10-10", "2026-10-11", "2026-10-12", "2026-10-14"),
    ],
)
def test_monthly_dates_and_a_lone_row_of_another_year_raise_no_doubt(verdicts, days):
    assert set(verdicts(*dated(*days))) == {"allowed"}


@pytest.mark.parametrize("cells", [{"Acres": 1, "Gallons": 800}, {"Acres": 20, "Amount": "4500 gal"}])
def test_a_thin_total_that_is_lawful_even_as_a_rate_is_allowed(verdicts, cells):
    assert verdicts({"Field": "N1", "Date": "2026-10-14"} | cells) == ["allowed"]
