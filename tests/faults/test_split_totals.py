"""A total is not split by a doubtful name, farm, date or part. Table 1 allows 13,500 gal/ac in 7 days here."""

import openpyxl
import pytest
from made_up_farms import THIN, THINGS, add_layer, add_table, box, write_csv

import spreadable

FIRST, SECOND = ({"field": "N1", "date": f"2026-10-{day}", "rate_gal_ac": 10_000} for day in (14, 15))


def last(*rows, **options):
    return spreadable.check(list(rows), **{"set": THIN} | options).results[-1]


@pytest.fixture
def farm(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", THIN)
    add_layer(
        farm, "fields", *((box(at, at + 1), {"field": name}) for at, name in enumerate(("N1", "N2", "Heifer Barn")))
    )
    farm.confirm(*THINGS)
    return farm


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("N-1", "N1"),
        ("07", "7"),
        ("n 01", "N.1"),
        ("Field 7", "#7"),
        ("Smith's", "SMITHS"),
        ("N1, N2", "N1"),
        ("N2 & 1", "N1"),
        ("N1 and N2", "N2"),
    ],
)
def test_two_spellings_are_one_field(one, other):
    assert last(FIRST | {"field": one}, SECOND | {"field": other}).verdict == "prohibited"


@pytest.mark.parametrize(
    ("one", "other"), [("N11", "N1"), ("1-1", "11"), ("S1", "N1"), ("W 1/2", "E 1/2"), ("N2, N3", "N1")]
)
def test_names_that_differ_in_a_number_or_a_letter_are_two_fields(one, other):
    assert last(FIRST | {"field": one}, SECOND | {"field": other}).verdict == "allowed"


@pytest.mark.parametrize(
    "typed",
    [
        "N1 (east)",
        "N1 east half",
        "N1 - 40 ac",
        "N1-N3",
        "N1 thru N3",
        "N1 N2",
        "N1.0",
        "various",
        "All fields",
        "N1 again",
        "N1 cont.",
        "N1 2nd pass",
        "rest of N1",
    ],
)
def test_with_no_list_a_name_that_holds_another_may_mean_it(typed):
    assert last(FIRST | {"field": typed}, SECOND).needs == ("field_meant (row 1)",)


def test_two_asides_make_two_fields():
    assert last(FIRST | {"field": "N1 (east)"}, SECOND | {"field": "N1 (west)"}).verdict == "allowed"


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ("Smith Dairy, LLC", "Smith Dairy", "cannot-tell"),
        ("Smith", "Smith Farms", "cannot-tell"),
        ("Smith Dairy", "Jones Dairy", "allowed"),
    ],
)
def test_farms_that_differ_only_in_a_word_such_as_dairy_may_be_one(one, other, verdict):
    assert last(FIRST | {"farm": one}, SECOND | {"farm": other}).verdict == verdict


@pytest.mark.parametrize(("one", "other"), [("E", "east half"), ("East side", "east"), ("A, B", "A"), ("1-2", "2")])
def test_two_names_for_one_part_share_its_total(one, other):
    assert last(FIRST | {"part": one}, SECOND | {"part": other}).verdict == "prohibited"


def test_fields_that_are_drawn_over_each_other_share_that_ground(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", THIN)
    add_layer(farm, "fields", (box(0, 2), {"field": "Home"}), (box(1, 2), {"field": "N1"}))
    farm.confirm(*THINGS)
    acres = farm.check([FIRST, SECOND | {"field": "Home"}]).results[1].acres
    assert (round(acres["allowed"]), round(acres["prohibited"])) == (40, 40)


def test_one_answer_says_that_each_pass_covered_its_field():
    rows = [row | {"field": name, "acres": 20} for name in ("N1", "N2") for row in (FIRST, SECOND)]
    report = spreadable.check(rows, set=THIN)
    assert (report.verdicts[1], report.questions[0].fact.name) == ("cannot-tell", "whole_field")
    assert last(*rows, set=THIN | {"whole_field": "yes"}).verdict == "prohibited"
    assert last(*rows, set=THIN | {"whole_field": "yes", "field_acres": 40}).verdict == "allowed"


@pytest.mark.parametrize(
    "cells",
    [
        {"Extra gal/ac": 7_000},
        {"Rate 2": 7_000},
        {"Notes": "plus another 7000 gal/ac after lunch"},
        {"Notes": "double rate on the headland"},
    ],
)
def test_more_manure_in_a_note_or_another_column_is_a_problem_and_may_count(cells):
    report = spreadable.check([FIRST | {"rate_gal_ac": 3_000} | cells, SECOND], set=THIN)
    assert (report.verdicts, len(report.problems)) == (["cannot-tell"] * 2, 1)


def test_a_crop_year_far_from_the_date_takes_no_pass_out_of_its_year():
    """The plan allows 25,000 gal/ac."""
    rows = [{"date": "2026-10-01", "crop_year": 2072}, {}]
    assert last(*(SECOND | {"rate_gal_ac": 13_000} | each for each in rows)).verdict == "cannot-tell"


@pytest.mark.parametrize("header", [["Date", "Field", "Rate (gal/ac)"], ["When", "Where", "How much"]])
def test_a_hidden_or_strange_sheet_fails_a_strict_check(run, tmp_path, header):
    rows = [header, ["2026-10-14", "N1", 10_000]]
    book = openpyxl.Workbook()
    for sheet, own in ((book.active, [list(SECOND), list(SECOND.values())]), (book.create_sheet("More"), rows)):
        for row in own:
            sheet.append(row)
    book["More"].sheet_state = "hidden"
    book.save(tmp_path / "log.xlsx")
    done = run("check", "log.xlsx", "--strict", "--format=csv", *(f"--set={k}={v}" for k, v in THIN.items()))
    assert (done.code > 0, "2026-10-15,cannot-tell" in done.out) == (True, True)


@pytest.mark.parametrize(
    ("note", "rate"), [("Knifed in 10000 gal/ac with Instinct", ""), ("Manure hauled and sampled", 10_000)]
)
def test_a_diarys_pass_counts_toward_the_next(note, rate):
    rows = [FIRST | {"rate_gal_ac": rate, "Activity": note}, SECOND | {"Activity": "Manure"}]
    assert last(*rows).verdict == "prohibited"


def test_a_list_may_hold_both_spellings_as_two_fields():
    fields = [{"field": "N-1"}, {"field": "N1"}]
    assert last(FIRST | {"field": "N-1"}, SECOND, fields=fields).verdict == "allowed"
    assert last(FIRST | {"field": "N.1"}, SECOND, fields=fields).needs == ("field_meant (row 1)",)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("N1x", "N1"), ("Heifer", "Heifer Barn"), ("Hiefer Barn", "Heifer Barn"), ("N1-N2", "N2"), ("N1, far end", "N1")],
)
def test_a_doubtful_name_counts_only_where_it_could_tip_a_total(farm, typed, meant):
    doubtful, sure = FIRST | {"field": typed}, SECOND | {"field": meant}
    report = farm.check([doubtful, sure])
    assert (report.verdicts, report.results[1].needs) == (["allowed", "cannot-tell"], ("field_meant (row 1)",))
    assert [each.message.split(" the field ")[0] for each in report.warnings] == [f'Is "{typed}"']
    assert farm.check([sure | {"date": "2026-10-13"}, doubtful]).results[1].needs == ("field_meant",)
    assert farm.check([doubtful | {"rate_gal_ac": 3_500}, sure]).verdicts == ["allowed", "allowed"]
    assert farm.check([doubtful | {"date": "2026-10-08"}, sure]).verdicts == ["allowed", "allowed"]
    assert farm.check([doubtful | {"field_meant": meant}, sure]).verdicts[1] == "prohibited"
    assert farm.check([doubtful | {"field_meant": "none"}, sure]).verdicts[1] == "allowed"


def test_a_doubtful_name_in_the_farms_log_counts_too(farm):
    farm.record(FIRST | {"field": "N1x"})
    assert farm.check(set=SECOND).verdicts == ["cannot-tell"]
    assert farm.check(set=SECOND | {"field": "N2"}).verdicts == ["allowed"]
    farm.answer(["N1x"], {"field_meant": "N1"})
    assert farm.check(set=SECOND).verdicts == ["prohibited"]


def test_a_name_like_no_fields_may_be_any_until_it_is_said_to_be_other_ground(farm, run):
    stray = FIRST | {"field": "Schmidt's"}
    assert farm.check([stray, stray]).verdicts == ["allowed", "prohibited"]
    assert farm.check([FIRST, stray]).results[1].needs == ("field_meant",)
    assert farm.check([stray | {"rate_gal_ac": 3_500}, SECOND]).verdicts == ["allowed", "allowed"]
    assert farm.check([stray | {"field": "N11"}, SECOND]).verdicts == ["allowed", "allowed"]
    farm.record(stray)
    assert [farm.check(set=SECOND | {"field": name}).verdicts for name in ("N1", "N2")] == [["cannot-tell"]] * 2
    assert run("field", farm.path, "elsewhere", "Schmidts").code == 0
    assert farm.check(set=SECOND).verdicts == ["allowed"]


@pytest.mark.parametrize("name", ["N1x", "Schmidt's", ""])
def test_a_doubtful_or_blank_name_does_not_escape_the_map(farm, name):
    add_layer(farm, "wells", (box().centroid, {"well_type": "private"}))
    farm.confirm("wells")
    (result,) = farm.check([FIRST | {"field": name}]).results
    assert (result.verdict, result.needs[0]) == ("cannot-tell", "field_meant" if name else "field")


@pytest.mark.parametrize("tracts", [["Home place"], ["Home place", "Schmidt's"], ["farm"]])
def test_the_farms_own_log_counts_whatever_its_farm_column_calls_the_ground(farm, tracts):
    add_layer(farm, "wells", (box(1, 2).centroid, {"well_type": "private"}))
    farm.confirm("wells")
    rows = [FIRST | {"field": name, "farm": tract} for name, tract in zip(("N1", "N2"), tracts, strict=False)]
    add_table(farm, "log", rows)
    assert [farm.check(set=SECOND | each).verdicts for each in ({}, {"farm": "Ours"})] == [["prohibited"]] * 2
    assert all(each.acres for each in farm.audit().results)


def test_rows_of_several_farms_are_refused_if_none_is_the_farm_in_hand(farm):
    with pytest.raises(spreadable.InputError, match="several farms"):
        farm.check([FIRST | {"farm": "Home place"}, SECOND | {"farm": "Schmidt's"}])
    assert farm.check([FIRST | {"farm": "Jones"}, SECOND | {"farm": "farm"}]).verdicts == ["allowed"] * 2


def test_a_near_spelling_of_the_farm_in_hand_counts_on_its_fields(farm):
    farm.set({"farm": "Smith"})
    for one, other in (("Smith Dairy", "Smith"), ("Smith", "Smith Dairy")):
        assert farm.check([FIRST | {"farm": one}, SECOND | {"farm": other}]).verdicts == ["allowed", "cannot-tell"]
    add_table(farm, "log", [FIRST | {"farm": "Smith Dairy"}, FIRST | {"farm": "Smith", "field": "N2"}])
    assert farm.check(set=SECOND).verdicts == ["prohibited"]


def test_a_remedy_leaves_room_for_a_pass_whose_name_is_like_no_fields(farm):
    stray = FIRST | {"field": "Schmidt's"}
    for rows in ([stray, SECOND], [FIRST, stray | {"date": SECOND["date"]}]):
        assert [each.set for each in farm.check(rows).results[1].remedies] == [{"rate_gal_ac": 13_500 - 10_000}]


def test_a_stored_row_that_names_two_fields_is_on_each(farm):
    add_table(farm, "log", [FIRST | {"field": "N1 & 2"}])
    assert [farm.check(set=SECOND | {"field": name}).verdicts for name in ("N1", "N2")] == [["prohibited"]] * 2
    assert [(each.field, each.verdict) for each in farm.audit().results] == [("N1", "allowed"), ("N2", "allowed")]
    assert farm.check(farm.path.with_name("log.csv")).verdicts == ["allowed", "allowed"]


def test_a_total_over_two_fields_is_a_rate_on_each():
    both = {"field": "N1, N2", "date": "2026-10-14", "total_gal": 800_000, "acres": 80}
    assert last(both, SECOND).max_rate.value == 3_500


def test_files_that_name_no_farm_may_be_of_one(tmp_path):
    def verdicts(first, second, **facts):
        logs = [write_csv(tmp_path / "a.csv", [first]), write_csv(tmp_path / "b.csv", [second])]
        return spreadable.check(logs, set=THIN | facts).verdicts

    assert verdicts(FIRST, SECOND) == ["allowed", "cannot-tell"]
    assert verdicts(FIRST, SECOND | {"field": "N2"}) == ["allowed", "allowed"]
    assert verdicts(FIRST, SECOND, farm="Smith") == ["allowed", "prohibited"]
    assert verdicts(FIRST, SECOND | {"farm": "Smith"}) == ["allowed", "cannot-tell"]
    assert verdicts(FIRST | {"farm": "Jones"}, SECOND | {"farm": "Smith"}) == ["allowed", "allowed"]


def test_a_row_with_no_farm_may_be_of_any_of_the_others():
    elsewhere = FIRST | {"farm": "Jones", "field": "N9"}
    assert last(elsewhere, FIRST, SECOND | {"farm": "Smith"}).needs == ("farm (row 2)",)


@pytest.mark.parametrize(("acres", "verdict"), [(30, "prohibited"), (20, "allowed")])
def test_named_parts_are_apart_only_while_they_fit(acres, verdict):
    size = {"acres": acres, "field_acres": 40}
    assert last(FIRST | size | {"part": "A"}, SECOND | size | {"part": "B"}).verdict == verdict


@pytest.mark.parametrize(
    ("span", "verdict"),
    [
        ("01 to 2026-10-08", "allowed"),
        ("01 to 2026-10-09", "cannot-tell"),
        ("09 to 2026-10-14", "prohibited"),
        ("14 to 2026-10-16", "cannot-tell"),
        ("16 to 2026-10-20", "allowed"),
    ],
)
def test_a_span_of_dates_counts_on_the_days_that_it_may_hold(span, verdict):
    """The week of the 15th opens on the 9th."""
    assert last(FIRST | {"date": f"2026-10-{span}"}, SECOND).verdict == verdict


def test_a_row_that_may_not_have_been_spread_counts_only_possibly():
    assert last(FIRST | {"was_spread": "yes or no"}, SECOND).needs == ("was_spread (row 1)",)


def test_far_apart_pieces_of_one_name_are_not_taken_to_lie_side_by_side(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", THIN)
    add_layer(farm, "fields", (box(), {"field": "N1"}), (box(20, 21), {"field": "N1"}))
    farm.confirm(*THINGS)
    assert farm.check([FIRST | {"acres": 39}, SECOND | {"acres": 39}]).verdicts[1] == "cannot-tell"


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("two-fields.csv", ["allowed", "allowed", "prohibited", "allowed"]),
        ("gallons-beside-loads.csv", ["prohibited"]),
        ("end-date.csv", ["allowed", "cannot-tell"]),
        ("merged-name.xlsx", ["allowed", "prohibited"]),
        ("abandoned.csv", ["allowed"]),
        ("misfiled-diary.csv", ["allowed", "cannot-tell"]),  # Two passes of 40 acres, on a field of no known size.
    ],
)
def test_ordinary_files_get_their_verdicts(shared, name, verdicts):
    assert spreadable.check(shared / "faults" / "logs" / name, set=THIN).verdicts == verdicts


def test_the_other_ordinary_files_are_read_rightly(shared, tmp_path):
    logs, farm = shared / "faults" / "logs", spreadable.Farm.create(tmp_path / "farm.gpkg")
    assert spreadable.check(logs / "dates-from-1904.xlsx", set=THIN).results[-1].date == "2027-04-22"
    farm.import_("fields", logs / "commas.kml")
    assert farm.stored.snapshot.site.fields.shapes[0].area / 4_046.856 == pytest.approx(39.5, abs=0.1)
    farm.import_("crops", logs / "wheat-year.csv")
    assert farm.table("crops")["crop_year"].to_list() == [2027]
    assert farm.import_("soils", logs / "null-as-zero.shp").warnings
    assert 0 not in farm.table("soils").to_dict(as_series=False).get("bedrock_ft", ())


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ({}, {}, "cannot-tell"),
        ({}, {"date": "2026-10-14"}, "cannot-tell"),
        ({"rate_gal_ac": "<10000"}, {"rate_gal_ac": "<10000"}, "cannot-tell"),
        ({"acres": 20}, {}, "cannot-tell"),
        ({"acres": 20}, {"rate_gal_ac": "", "total_gal": 200_000}, "cannot-tell"),
        ({"acres": "15-40"}, {"acres": "15-40"}, "cannot-tell"),
        ({"acres": 40}, {"acres": 40}, "prohibited"),
        ({"whole_field": "yes"}, {"whole_field": "yes"}, "prohibited"),
        ({"acres": 20}, {"acres": 20}, "allowed"),
        ({"rate_gal_ac": 3_500}, {}, "allowed"),
    ],
)
def test_a_shared_invoice_number_lifts_no_total(one, other, verdict):
    label = {"Job #": 1042, "field_acres": 40}
    result = last(FIRST | label | one, SECOND | label | other)
    assert result.verdict == verdict
    assert verdict != "cannot-tell" or "acres" in " ".join(result.needs)


@pytest.mark.parametrize(("day", "verdict"), [(20, "allowed"), (21, "cannot-tell")])
def test_loads_a_week_apart_may_share_only_an_invoice(day, verdict):
    loads = ({"field": "N1", "job": "A", "date": f"2026-10-{each}", "total_gal": 200_000} for each in (14, day))
    assert last(*loads, set=THIN | {"field_acres": 40}).verdict == verdict


@pytest.mark.parametrize("others", [[], [FIRST | {"farm": "Jones", "field": name} for name in ("Hill", "Dale")]])
def test_a_name_like_none_in_a_fields_table_may_be_any_of_them(others):
    def verdicts(**first):
        rows = [*others, FIRST | {"farm": "Smith"} | first, SECOND | {"farm": "Smith"}]
        return spreadable.check(rows, fields=[{"field": "N1"}, {"field": "N2"}], set=THIN).verdicts

    assert verdicts(field="Schmidt's") == ["allowed"] * (len(others) + 1) + ["cannot-tell"]
    assert verdicts(field="Schmidt's", field_meant="N1")[-1] == "prohibited"
    assert set(verdicts(field="Schmidt's", field_meant="none") + verdicts(field="N11")) == {"allowed"}


def test_a_table_of_a_few_of_the_logs_fields_leaves_the_others_alone():
    rows = [FIRST | {"field": name} for name in ("Home", "Church", "Pit", "Hill")]
    assert set(spreadable.check(rows, fields=[{"field": "Home"}], set=THIN).verdicts) == {"allowed"}


@pytest.mark.parametrize(
    ("note", "verdict"),
    [
        *((each, "cannot-tell") for each in ("also did N2", "did N-2 too", "last 2 loads on N2", "also did N3 & N2")),
        *((each, "cannot-tell") for each in ("Went well. Also spread part of N2 after lunch", "finished on N2")),
        *((each, "allowed") for each in ("N2 next", "moved from N2", "same rate as N2", "also did the headlands")),
        *((each, "allowed") for each in ("also did N3", "finished on N1", "rest on Monday")),
    ],
)
def test_a_pass_possibly_counts_on_a_field_that_its_note_adds(note, verdict):
    assert last(FIRST | {"Notes": note}, SECOND | {"field": "N2"}).verdict == verdict


@pytest.mark.parametrize("cells", [{"Notes": "also did heifer barn"}, {"Field name": "Heifer Barn"}])
def test_an_imported_pass_possibly_counts_on_another_field_that_it_names(farm, table, cells):
    file = table("log.csv", [FIRST | cells])
    farm.import_("log", file)
    verdicts = [spreadable.check([SECOND | {"field": each}], farm=farm).verdicts for each in ("Heifer Barn", "N2")]
    assert verdicts == [["cannot-tell"], ["allowed"]]
    assert spreadable.check(file, farm=farm).verdicts == ["allowed"]


def test_a_second_name_brings_its_fields_facts():
    fields = [{"field": "Home", "bedrock_ft": 30}, {"field": "Church", "bedrock_ft": 1}]
    assert last(FIRST | {"field": "Home", "Field name": "Church"}, fields=fields).verdict == "cannot-tell"
    assert last(FIRST | {"field": "Home", "Field name": "home"}, fields=fields).verdict == "allowed"


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ({"Field ID": 101}, {"Field ID": 101}, "cannot-tell"),
        ({}, {"Field ID": "N1"}, "cannot-tell"),
        ({"Field ID": 101}, {"Field ID": 102}, "allowed"),
        ({"Field ID": 1, "Tract": 870}, {"Field ID": 1, "Tract": 912}, "allowed"),
    ],
)
def test_a_second_column_may_show_that_two_names_are_one_field(one, other, verdict):
    assert last(FIRST | one, SECOND | {"field": "Schmidt"} | other).verdict == verdict


def test_an_ignored_column_is_told_once(run, table):
    file = table("log.csv", [FIRST | {"Est GPA": 9_000, "Colour": "red"}])
    out = run("check", file).out
    assert (out.count("Est GPA") - out.count("Est GPA="), out.count("Colour")) == (1, 1)


@pytest.mark.parametrize("fields", [None, [{"field": "N2"}, {"field": "N3"}]])
@pytest.mark.parametrize("other", [{"Notes": "also did N3"}, {"field": "N2", "Notes": "also did N1"}, {}])
def test_a_pass_that_may_be_on_a_second_field_still_counts_on_its_own(fields, other):
    assert last(FIRST | {"Notes": "also did N2"}, SECOND | other, fields=fields).verdict == "cannot-tell"


def test_a_pass_on_an_unlisted_field_and_a_listed_one_counts_on_both(farm):
    rows = [FIRST | {"field": "N11", "Notes": "also did N2"}, SECOND | {"field": "N11"}, SECOND | {"field": "N2"}]
    assert "allowed" not in spreadable.check(rows, farm=farm, set=THIN).verdicts[1:]
