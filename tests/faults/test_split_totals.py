"""A total is not split by a doubtful name, farm, date or part. Table 1 allows 13,500 gal/ac in 7 days here."""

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


@pytest.mark.parametrize("name", ["N1x", ""])
def test_a_doubtful_or_blank_name_does_not_escape_the_map(farm, name):
    add_layer(farm, "wells", (box().centroid, {"well_type": "private"}))
    farm.confirm("wells")
    (result,) = farm.check([FIRST | {"field": name}]).results
    assert (result.verdict, result.needs[0]) == ("cannot-tell", "field_meant" if name else "field")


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
    ],
)
def test_ordinary_files_get_their_verdicts(shared, name, verdicts):
    assert spreadable.check(shared / "faults" / "logs" / name, set=THIN).verdicts == verdicts
