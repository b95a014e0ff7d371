"""History follows the ground through renames, splits, merges and redrawn boundaries, whoever makes them."""

import random
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import shapely
from cli.test_week import forecast
from click.testing import CliRunner
from made_up_farms import THIN, RandomFarm, add_layer, add_table, box, random_pass, write_csv

import spreadable
from spreadable.cli import app
from spreadable.errors import InputError
from spreadable.facts.forecast import today
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.store import geopackage, kept_forecasts

SPREAD, NEXT_DAY = "2026-10-12", "2026-10-13"


@pytest.fixture(scope="module")
def spread_on_n1(tmp_path_factory):
    """Two fields of 40 acres. N1 has had 9,000 gal/ac, of the 13,500 that Table 1 allows in a week."""
    farm = spreadable.Farm.create(tmp_path_factory.mktemp("thin") / "farm.gpkg", THIN)
    add_layer(farm, "fields", (box(0, 1), {"field": "N1"}), (box(1, 2), {"field": "N2"}))
    farm.record({"field": "N1", "date": SPREAD, "rate_gal_ac": 9_000})
    return farm.path


@pytest.fixture
def farm(spread_on_n1, tmp_path):
    return spreadable.Farm(shutil.copy(spread_on_n1, tmp_path))


def job(farm, field, **facts):
    return farm.check(set={"field": field, "date": NEXT_DAY, "rate_gal_ac": 9_000, **facts}).results[0]


def closed_and_open(farm, field, **facts):
    acres = job(farm, field, **facts).acres
    return round(acres["prohibited"]), round(acres["allowed"])


def in_a_gis(farm, statement, *values):
    blobs = [geopackage.encode(np.array([each]))[0] if isinstance(each, shapely.Geometry) else each for each in values]
    with closing(sqlite3.connect(farm.path)) as db, db:
        db.execute(statement, blobs)


def test_a_renamed_field_keeps_its_manure_under_every_name(farm):
    farm.rename_field("N1", "Home")
    farm.alias_field("Home", "By the barn")
    assert farm.fields == ["Home", "N2"]
    assert [job(farm, name).verdict for name in ("Home", "N1", "by the barn", "N2")] == ["prohibited"] * 3 + ["allowed"]
    assert [each.field for each in farm.audit().results] == ["N1"]


def test_each_piece_of_a_split_field_keeps_the_manure_and_the_old_name_means_them_all(farm):
    farm.split_field("N1", {"West": box(0, 0.25), "East": box(0.25, 1)})
    assert farm.fields == ["N2", "West", "East"]
    assert [closed_and_open(farm, name) for name in farm.fields] == [(0, 40), (10, 0), (30, 0)]
    farm.record({"field": "N1", "date": "2035-10-12", "rate_gal_ac": 9_000})
    assert closed_and_open(farm, "West", date="2035-10-13", planting_date="2036-05-10") == (10, 0)
    assert [each.field for each in farm.job_map(set={"rate_gal_ac": 100}).results] == farm.fields


@pytest.mark.parametrize("name", ["Big", "N1", "N2"])
def test_only_the_half_that_had_manure_stays_limited_after_a_merge(farm, name):
    farm.merge_fields(["N1", "N2"], name)
    assert (farm.fields, closed_and_open(farm, name)) == ([name], (40, 40))
    farm.undo()
    assert (farm.fields, closed_and_open(farm, "N1")) == (["N1", "N2"], (40, 0))


@pytest.mark.parametrize(("acres", "verdict"), [(15, "cannot-tell"), (39.5, "prohibited")])
def test_a_part_of_a_field_that_is_then_split_may_lie_on_either_piece_and_nearly_all_is_on_both(farm, acres, verdict):
    farm.record({"field": "N2", "date": SPREAD, "rate_gal_ac": 9_000, "acres": acres})
    farm.split_field("N2", {"West": box(1, 1.5), "East": box(1.5, 2)})
    assert [job(farm, name).verdict for name in ("West", "East")] == [verdict] * 2


def test_each_half_keeps_its_facts_and_answers_until_the_whole_is_given_newer(farm):
    farm.set_row("fields", {"field": "N2", "bedrock_ft": 1})
    farm.answer("N1", {"bedrock_ft": 30})
    farm.merge_fields(["N1", "N2"], "N1")
    assert closed_and_open(farm, "N1") == (40, 40)
    farm.set_row("fields", {"field": "N1", "bedrock_ft": 30})
    assert closed_and_open(farm, "N1") == (0, 80)


def test_a_removed_field_is_remembered_under_any_name_and_new_ground_inherits_nothing(farm):
    farm.erase("fields", name="N1")
    farm.draw("fields", box(0, 1), name="Home")
    farm.draw("fields", box(3, 4), name="N1")
    assert [closed_and_open(farm, name) for name in ("Home", "N1")] == [(40, 0), (0, 40)]


def test_a_strip_goes_with_its_field_and_more_than_a_strip_does_not(farm):
    farm.redraw("fields", box(0, 1, 0, 1.05), name="N1")
    assert closed_and_open(farm, "N1") == (42, 0)
    farm.record({"field": "N1", "date": today(), "rate_gal_ac": 100})
    assert [round(sum(each.acres.values())) for each in farm.audit().results] == [40, 42]
    farm.redraw("fields", box(0, 1, -0.5, 1), name="N1")
    assert closed_and_open(farm, "N1") == (40, 20)


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize("said", ["typed", "answered"])
def test_ground_that_a_field_gains_has_none_of_its_facts(tmp_path, said, has_log):
    facts = {name: value for name, value in THIN.items() if name != "bedrock_ft"}
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", facts)
    add_layer(farm, "fields", (box(), {"field": "N1"} | ({"bedrock_ft": 30} if said == "typed" else {})))
    if said == "answered":
        farm.answer(["N1"], {"bedrock_ft": 30})
    if has_log:
        farm.record({"field": "N1", "date": "2025-10-12", "rate_gal_ac": 100})
    farm.redraw("fields", box(0, 1.25), name="N1")
    assert {verdict: round(acres) for verdict, acres in job(farm, "N1").acres.items() if acres} == {
        "allowed": 40,
        "cannot-tell": 10,
    }
    farm.set_row("fields", {"field": "N1", "bedrock_ft": 30})
    assert job(farm, "N1").verdict == "allowed"


def test_the_pieces_of_a_field_keep_its_rotation(farm):
    """Corn after corn may have 210 lb of N, which is 17,500 gal of this pit."""
    farm.set({"a2809_gal_ac": None, "bedrock_ft": 30, "plan_followed": "yes", "yield_potential": "high"})
    farm.set_row("fields", {"field": "N2", "rotation": "corn grain", "rotation_start": 2020})
    add_table(farm, "sources", [{"source": "Pit", "species": "dairy", "form": "liquid", "n": 24, "p2o5": 8}])
    farm.split_field("N2", {"West": box(1, 1.5), "East": box(1.5, 2)})
    assert job(farm, "West", source="Pit").rate_cap.value == 17_500


def test_a_kept_forecast_stays_with_its_ground(farm):
    """Over an inch of rain closes 4 ft of soil. N2's dry forecast was kept last."""
    farm.set({"rain_24h_in": None})
    for name, rain in (("N1", 40), ("N2", 0)):
        kept_forecasts.keep(farm.path, {ForecastReply(forecast([rain] * 10).encode(), "saved.json"): [name]})
    june = {"date": "2026-06-01 12:00", "planting_date": "2026-05-01"}
    farm.split_field("N1", {"West": box(0, 0.25), "East": box(0.25, 1)})
    assert [closed_and_open(farm, name, **june) for name in ("West", "N2")] == [(10, 0), (0, 40)]
    farm.merge_fields(["East", "N2"], "Big")
    assert closed_and_open(farm, "Big", **june) == (30, 40)


def test_the_date_of_an_edit_says_which_boundary_a_pass_had(farm):
    farm.merge_fields(["N1", "N2"], "N1", from_="2026-01-01")
    farm.record({"field": "N1", "date": "2025-10-12", "rate_gal_ac": 100})
    assert sorted((each.date, round(sum(each.acres.values()))) for each in farm.audit().results) == [
        ("2025-10-12", 40),
        (SPREAD, 80),
    ]


def test_imported_boundaries_are_matched_by_overlap_and_the_match_is_shown(farm):
    fsa = [(box(0.01, 1), 1), (box(1, 1.5), 2), (box(1.5, 2.5), 3)]
    receipt = add_layer(
        farm, "fields", *((shape, {"TRACTNBR": 77, "CLUNBR": unit, "name": f"F{unit}"}) for shape, unit in fsa)
    )
    assert '"F1" is the ground of "N1", and keeps its history.' in receipt.notes
    assert '"F3" holds 20.0 acres of "N2". That ground keeps its history.' in receipt.notes
    assert farm.fields == ["F1", "F2", "F3"]
    assert [job(farm, name).verdict for name in ("F1", "N1", "T77-1", "F2")] == ["prohibited"] * 3 + ["allowed"]


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ({"A": box(0, 0.5), "B": box(0.5, 1)}, {"A": (20, 0), "B": (20, 0)}),
        ({"N1": box(0, 0.5), "B": box(0.5, 1)}, {"N1": (20, 0), "B": (20, 0)}),
        ({"A": box(0, 2)}, {"A": (40, 40)}),
        ({"N2": box(0, 2)}, {"N2": (40, 40)}),
    ],
)
def test_tickets_that_come_after_new_boundaries_lie_on_the_old_ground(tmp_path, drawn, expected):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    add_layer(farm, "fields", (box(0, 1), {"field": "N1"}), (box(1, 2), {"field": "N2"}))
    add_layer(farm, "fields", *((shape, {"field": name}) for name, shape in drawn.items()))
    farm.record({"field": "N1", "date": "2020-10-12", "rate_gal_ac": 9_000})
    then = {"date": "2020-10-13", "planting_date": "2021-05-10"}
    assert {name: closed_and_open(farm, name, **then) for name in drawn} == expected


@pytest.mark.parametrize(("acres", "verdict"), [(41, "prohibited"), (20, "allowed")])
def test_a_pass_too_large_for_a_piece_was_on_the_whole_field(farm, acres, verdict):
    farm.record({"field": "N2", "date": SPREAD, "rate_gal_ac": 9_000, "acres": acres})
    farm.split_field("N2", {"N2": box(1, 1.5), "B": box(1.5, 2)}, from_="2026-10-01")
    assert [job(farm, name).verdict for name in ("N2", "B")] == ["prohibited", verdict]


@pytest.mark.parametrize("is_drawn", [False, True])
def test_an_old_name_goes_to_another_field_with_an_imported_boundary(farm, is_drawn):
    if is_drawn:
        farm.erase("fields", name="N1")
        farm.draw("fields", box(0, 1), name="N1")
    farm.rename_field("N1", "N0")
    add_layer(farm, "fields", (box(1, 2), {"field": "N1"}))
    assert {name: closed_and_open(farm, name) for name in farm.fields} == {"N0": (40, 0), "N1": (0, 40)}


def acres_of_each(farm, **facts):
    return {name: closed_and_open(farm, name, **facts) for name in farm.fields}


def test_two_fields_swap_their_names_from_a_stated_day(farm):
    farm.rename_field("N1", "Spare")
    with pytest.raises(InputError, match="give the day from which"):
        farm.rename_field("N2", "N1")
    farm.rename_field("N2", "N1", from_="2026-11-01")
    farm.rename_field("Spare", "N2", from_="2026-11-01")
    farm.record({"field": "N1", "date": "2026-11-20", "rate_gal_ac": 9_000})
    assert acres_of_each(farm, date="2026-11-21") == {"N1": (40, 0), "N2": (0, 40)}
    assert acres_of_each(farm) == {"N1": (0, 40), "N2": (40, 0)}


def test_former_names_go_back_to_their_own_ground(farm):
    farm.merge_fields(["N1", "N2"], "Big")
    with pytest.raises(InputError, match="is in use"):
        farm.split_field("Big", {"N2": box(0, 1), "N1": box(1, 2)})
    farm.split_field("Big", {"N1": box(0, 1), "N2": box(1, 2)})
    assert acres_of_each(farm) == {"N1": (40, 0), "N2": (0, 40)}
    farm.merge_fields(["N1", "N2"], "Big")
    assert acres_of_each(farm) == {"Big": (40, 40)}


@pytest.mark.parametrize("name", ["N2", "Barn", "Back"], ids=["own", "alias", "answered"])
def test_new_ground_takes_no_pass_that_was_logged_under_its_name_since_the_field_ended(farm, name):
    farm.alias_field("N2", "Barn")
    farm.answer("Back", {"field_meant": "N2"})
    farm.split_field("N2", {"A": box(1, 1.5), "B": box(1.5, 2)}, from_="2025-01-01")
    farm.record({"field": name, "date": SPREAD, "rate_gal_ac": 9_000})
    farm.draw("fields", box(5, 6), name=name)
    assert acres_of_each(farm) == {"N1": (40, 0), "A": (20, 0), "B": (20, 0), name: (0, 40)}


def test_the_aliases_of_a_former_field_stay_when_its_name_goes_to_other_ground(farm):
    farm.alias_field("N2", "Barn")
    farm.split_field("N2", {"A": box(1, 1.5), "B": box(1.5, 2)})
    farm.draw("fields", box(5, 6), name="N2")
    farm.record({"field": "Barn", "date": "2035-10-12", "rate_gal_ac": 9_000})
    later = acres_of_each(farm, date="2035-10-13", planting_date="2036-05-10")
    assert later == {"N1": (0, 40), "A": (20, 0), "B": (20, 0), "N2": (0, 40)}


def test_a_name_that_an_answer_gave_to_a_field_is_in_use(farm):
    farm.answer("Back", {"field_meant": "N2"})
    with pytest.raises(InputError, match='it means the field "N2"'):
        farm.rename_field("N1", "Back")


def test_a_mistaken_alias_is_moved_with_its_passes_and_the_audits_digest_changes(farm):
    farm.alias_field("N1", "Barn")
    farm.record({"field": "Barn", "date": SPREAD, "rate_gal_ac": 9_000})
    before = farm.audit().to_dict()["digest"]
    with pytest.raises(InputError, match="move it"):
        farm.alias_field("N2", "Barn")
    farm.alias_field("N2", "Barn", move=True)
    assert closed_and_open(farm, "N2") == (40, 0)
    assert farm.audit().to_dict()["digest"] != before


def test_a_field_with_no_boundary_has_its_old_names_when_it_comes_back(farm):
    farm.set_row("fields", {"field": "Rented", "field_acres": 40})
    farm.record({"field": "Rented", "date": SPREAD, "rate_gal_ac": 9_000})
    farm.rename_field("Rented", "Olson")
    farm.retire_field("Olson")
    farm.set_row("fields", {"field": "Olson", "field_acres": 40})
    assert job(farm, "Olson").verdict == "prohibited"


def test_a_field_is_redrawn_under_any_of_its_names_and_no_other(farm):
    farm.rename_field("N1", "Home")
    farm.redraw("fields", box(0, 0.5), name="N1")
    assert acres_of_each(farm) == {"Home": (20, 0), "N2": (0, 40)}
    with pytest.raises(InputError, match='no field "N9"'):
        farm.redraw("fields", box(3, 4), name="N9")


def test_an_imported_fact_overrules_one_that_was_set_on_a_drawn_field(farm):
    farm.split_field("N2", {"A": box(1, 1.5), "B": box(1.5, 2)})
    farm.set_row("fields", {"field": "A", "bedrock_ft": 30})
    add_table(farm, "fields", [{"field": "A", "bedrock_ft": 1}])
    assert closed_and_open(farm, "A") == (20, 0)


def test_a_fact_that_was_set_outlasts_the_next_copy_of_the_boundaries(farm):
    add_layer(farm, "fields", (box(1, 2), {"field": "N2"}))
    farm.set_row("fields", {"field": "N2", "bedrock_ft": 1})
    assert add_layer(farm, "fields", (box(1, 2), {"field": "N2"})).counts.unchanged == 1
    assert closed_and_open(farm, "N2") == (40, 0)
    drawn = (box(0, 1), {"field": "N1", "bedrock_ft": 4}), (box(1, 2), {"field": "N2"})
    add_layer(farm, "fields", *drawn)
    assert closed_and_open(farm, "N2") == (40, 0)
    blank = (box(0, 1), {"field": "N1"}), (box(1, 2), {"field": "N2", "bedrock_ft": 4})
    assert any('blank for "N1"' in each.message for each in add_layer(farm, "fields", *blank).warnings)


def test_a_field_that_has_lost_its_boundary_takes_the_facts_that_it_is_given(farm):
    farm.retire_field("N2")
    farm.set_row("fields", {"field": "N2", "bedrock_ft": 1})
    assert closed_and_open(farm, "N2") == (40, 0)


def test_last_years_table_does_not_bring_back_a_field_that_was_split(farm):
    farm.split_field("N2", {"A": box(1, 1.5), "B": box(1.5, 2)})
    (warning,) = add_table(farm, "fields", [{"field": name, "tiled": "no"} for name in ("N1", "N2")]).warnings
    with pytest.raises(InputError, match="former field"):
        farm.set_row("fields", {"field": "N2", "tiled": "no"})
    assert ('or merged: "N2"' in warning.message, farm.fields) == (True, ["N1", "A", "B"])


@pytest.mark.parametrize(
    "statement",
    ["DROP TABLE spreadable_log", "DROP TABLE spreadable_boundaries", "UPDATE spreadable_fields SET other_names = 'x'"],
)
def test_a_farm_that_has_lost_its_history_in_a_gis_gives_no_verdict(farm, statement):
    in_a_gis(farm, statement)
    with pytest.raises(InputError, match="is damaged"):
        job(farm, "N1")


GIS_EDITS = {
    "rename": ([("UPDATE fields SET name = 'Home' WHERE name = 'N1'",)], {"Home": (40, 0)}),
    "column": ([("ALTER TABLE fields RENAME COLUMN name TO label",)], {"Unnamed 1": (40, 0)}),
    "swap": ([("UPDATE fields SET name = iif(name = 'N1', 'N2', 'N1')",)], {"N2": (40, 0), "N1": (0, 40)}),
    "move": ([("UPDATE fields SET geom = ? WHERE name = 'N1'", box(-0.5, 0.5))], {"N1": (20, 20)}),
    "split": (
        [
            ("UPDATE fields SET geom = ? WHERE name = 'N1'", box(0, 0.5)),
            ("INSERT INTO fields (name, geom) VALUES ('East', ?)", box(0.5, 1)),
        ],
        {"N1": (20, 0), "East": (20, 0)},
    ),
    "delete": (
        [("DELETE FROM fields WHERE name = 'N1'",), ("UPDATE fields SET geom = ?", box(0, 2))],
        {"N2": (40, 40)},
    ),
}


@pytest.mark.parametrize(("statements", "expected"), GIS_EDITS.values(), ids=GIS_EDITS)
def test_an_edit_in_a_gis_is_noticed_on_reading_and_stored_by_the_next_write(farm, statements, expected):
    for each in statements:
        in_a_gis(farm, *each)
    edited = farm.path.read_bytes()
    assert {name: closed_and_open(farm, name) for name in expected} == expected
    assert farm.path.read_bytes() == edited
    farm.set({"slope_pct": 2})
    assert {name: closed_and_open(farm, name) for name in expected} == expected


def test_the_answer_to_a_doubtful_name_is_kept(farm):
    farm.record({"field": "N2 back", "date": SPREAD, "rate_gal_ac": 9_000})
    assert job(farm, "N2").verdict == "cannot-tell"
    farm.answer("N2 back", {"field_meant": "none"})
    assert job(farm, "N2").verdict == "allowed"
    farm.answer("N2 back", {"field_meant": "N2"})
    farm.rename_field("N2", "Church")
    assert job(farm, "Church").verdict == "prohibited"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda farm: farm.split_field("N1", {"A": box(0, 0.5), "B": box(0.5, 0.75)}), "10.0 acres are left out"),
        (lambda farm: farm.split_field("N1", {"A": box(0, 0.5), "B": box(0.5, 1.5)}), "reach beyond"),
        (lambda farm: farm.split_field("N1", {"A": box(0, 0.75), "B": box(0.5, 1)}), "overlap, by 10.00 acres"),
        (lambda farm: farm.split_field("N1", {"A": box(0, 0.5), "n2": box(0.5, 1)}), "is in use"),
        (lambda farm: farm.rename_field("N1", "N-2"), "is in use"),
        (lambda farm: farm.alias_field("N1", "N2"), "is in use"),
        (lambda farm: farm.merge_fields(["N1", "n1"], "Big"), "two or more"),
        (lambda farm: farm.merge_fields(["N2", "Over"], "Big"), "overlap, by 20.00 acres"),
        (lambda farm: farm.retire_field("N9"), 'no field "N9"'),
        (lambda farm: farm.retire_field("N1", from_="soon"), "not a date"),
        (lambda farm: farm.retire_field("N1", from_="2026-10-145"), "not a date"),
        (lambda farm: farm.remove("fields", names=""), "A blank"),
        (lambda farm: farm.remove("crops", set={"crop_year": ""}), "A blank"),
        (lambda farm: farm.erase("fields"), "A blank"),
        (lambda farm: farm.remove("fields", set={"tiled": "no"}), "by its name"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(farm, edit, message):
    farm.draw("fields", box(1.5, 2.5), name="Over")
    before = farm.path.read_bytes()
    with pytest.raises(InputError, match=message):
        edit(farm)
    assert farm.path.read_bytes() == before


def test_the_commands(farm, tmp_path):
    other = spreadable.Farm.create(tmp_path / "other.gpkg")
    add_layer(other, "fields", (box(0, 0.5), {"field": "A"}), (box(0.5, 1), {"field": "B"}))
    pieces = str(tmp_path / "fields.geojson")
    for words in ("rename N1 Home", "alias Home Barn", ["split", "Barn", pieces], "merge B N2 --into C", "retire A"):
        arguments = words.split() if isinstance(words, str) else words
        assert CliRunner().invoke(app, ["field", str(farm.path), *arguments], catch_exceptions=False).exit_code == 0
    assert (farm.fields, closed_and_open(farm, "C")) == (["C"], (20, 40))


def test_the_budget_of_a_merged_field_is_not_averaged(farm):
    add_table(farm, "sources", [{"source": "Pit", "species": "dairy", "form": "liquid", "n": 20, "p2o5": 6, "k2o": 15}])
    crops = [{"field": name, "crop_year": year, "crop": "corn grain"} for name in farm.fields for year in (2026, 2027)]
    add_table(farm, "crops", crops)
    add_table(
        farm,
        "soil-tests",
        [{"field": name, "date": "2026-04-01", "p_ppm": ppm} for name, ppm in (("N1", 20), ("N2", 90))],
    )

    def parts():
        budgets = farm.budget(2027).to_dict()["fields"]
        return {each["field"]: (round(each["manure_n"]), each["crop"]) for each in budgets}

    def phosphorus():
        return job(farm, "N1").facts["p_ppm"].value

    farm.merge_fields(["N1", "N2"], "N1")
    # 9 thousand gallons of 20 lb, half of which is available when injected.
    assert parts() == {"N1": (90, "corn grain"), "N1, the part that was N2": (0, "corn grain")}
    assert phosphorus().startswith("20 to 90")
    farm.set_row("crops", {"field": "N1", "crop_year": 2027, "crop": "corn silage"})
    assert {crop for _, crop in parts().values()} == {"corn silage"}


def outcome(result):
    acres = {verdict: round(size, 2) for verdict, size in result.acres.items()}
    findings = sorted((each.citation, each.outcome) for each in result.findings)
    return result.id, result.field, result.verdict, acres, findings, result.max_rate, result.needs


def test_three_years_audit_the_same_before_and_after_each_edit(tmp_path):
    farm, pick = RandomFarm.of(1).written(tmp_path / "farm.gpkg"), random.Random(1)
    log = [random_pass(pick) for _ in range(24)]
    add_table(farm, "log", [each | {"date": f"{2024 + row % 3}{each['date'][4:]}"} for row, each in enumerate(log)])
    before, annual = list(map(outcome, farm.audit().results)), farm.report("annual", year=2026).to_frame()
    assert len({each[2] for each in before}) > 1
    for edit in (
        lambda: farm.split_field("N1", {"A": box(0, 1, 0, 0.4), "B": box(0, 1, 0.4, 1)}),
        lambda: farm.merge_fields(["N2", "Home 07"], "N2"),
        lambda: farm.redraw("fields", box(3, 4, 0, 1.04), name="Church"),
        lambda: farm.retire_field("A"),
    ):
        edit()
        assert list(map(outcome, farm.audit().results)) == before
    assert sorted(map(str, farm.report("annual", year=2026).to_frame().rows())) == sorted(map(str, annual.rows()))
    farm.rename_field("Church", "Chapel")
    assert list(map(outcome, farm.audit().results)) == before


class RandomEdits:
    """Fields that are runs of 10-acre strips in a row. Each edit changes `fields`, and returns the command for it."""

    def __init__(self, farm, seed):
        self.farm, self.pick = farm, random.Random(seed)
        self.names = (f"Field {number}" for number in range(100, 999))
        self.fields = {"N1": (0, 4), "N2": (4, 8)}

    def shape(self, name):
        return box(*(end / 4 for end in self.fields[name]))

    def free_span(self):
        taken = {at for span in self.fields.values() for at in range(*span)}
        spans = [(west, east) for west in range(20) for east in range(west + 1, west + 5)]
        return self.pick.choice([each for each in spans if taken.isdisjoint(range(*each))][:20])

    def rename(self, name, new):
        self.fields[new] = self.fields.pop(name)
        return lambda: self.farm.rename_field(name, new)

    def split(self, name, new):
        west, east = self.fields[name]
        if east - west < 2:
            return self.move(name, new)
        middle, kept = self.pick.randrange(west + 1, east), self.pick.choice([name, next(self.names)])
        del self.fields[name]
        self.fields |= {kept: (west, middle), new: (middle, east)}
        return lambda: self.farm.split_field(name, {each: self.shape(each) for each in (kept, new)})

    def merge(self, name, new):
        beside = next((other for other, span in self.fields.items() if span[0] == self.fields[name][1]), None)
        if not beside:
            return self.add(name, new)
        new = self.pick.choice([new, name])
        self.fields[new] = self.fields.pop(name)[0], self.fields.pop(beside)[1]
        return lambda: self.farm.merge_fields([name, beside], new)

    def move(self, name, _):
        del self.fields[name]
        self.fields[name] = self.free_span()
        return lambda: self.farm.redraw("fields", self.shape(name), name=name)

    def retire(self, name, new):
        if len(self.fields) == 1:
            return self.add(name, new)
        del self.fields[name]
        return lambda: self.farm.retire_field(name)

    def add(self, _, new):
        self.fields[new] = self.free_span()
        return lambda: self.farm.draw("fields", self.shape(new), name=new)

    def make_one(self):
        edit = self.pick.choice([self.rename, self.split, self.merge, self.move, self.retire, self.add])
        command = edit(self.pick.choice(list(self.fields)), next(self.names))
        self.pick.choice([command, self.by_import, self.by_gis])()

    def by_import(self):
        with self.farm.one_change():
            gone = [name for name in self.farm.fields if name not in self.fields]
            add_layer(self.farm, "fields", *((self.shape(name), {"field": name}) for name in self.fields))
            for name in set(gone).intersection(self.farm.fields):
                self.farm.erase("fields", name=name)

    def by_gis(self):
        in_a_gis(self.farm, "DELETE FROM fields")
        for name in self.fields:
            in_a_gis(self.farm, "INSERT INTO fields (name, geom) VALUES (?, ?)", name, self.shape(name))


@pytest.mark.parametrize("seed", [1, 3])
def test_no_acre_ever_loses_a_pass_or_gains_one(farm, seed):
    edits, day = RandomEdits(farm, seed), today()
    farm.set({"planting_date": f"{day.year + 1}-05-10"})
    farm.remove("log", all=True, reason="A fresh start")
    manured = set()
    for step in range(12):
        if step % 4 == 0:
            name = edits.pick.choice(list(edits.fields))
            farm.record({"field": name, "date": day, "rate_gal_ac": 9_000})
            manured.update(range(*edits.fields[name]))
        edits.make_one()
        results = farm.job_map(set={"date": day, "rate_gal_ac": 9_000}, rules="nr151").results
        closed = {each.field: round(each.acres["prohibited"]) for each in results}
        assert closed == {name: 10 * len(manured.intersection(range(*span))) for name, span in edits.fields.items()}


@pytest.mark.parametrize(
    "settle",
    [lambda farm: farm.alias_field("Home", "N4"), lambda farm: farm.rename_field("Home", "N4")],
    ids=["alias", "rename"],
)
def test_a_field_with_no_boundary_that_is_renamed_in_a_gis_leaves_doubt_until_it_is_named(farm, settle):
    farm.set_row("fields", {"field": "N4", "field_acres": 40})
    farm.record({"field": "N4", "date": SPREAD, "rate_gal_ac": 9_000})
    in_a_gis(farm, "UPDATE fields SET name = 'Home' WHERE name = 'N4'")
    assert job(farm, "Home").verdict == "cannot-tell"
    farm.set({"slope_pct": 2})
    assert job(farm, "Home").verdict == "cannot-tell"
    settle(farm)
    assert [job(farm, name).verdict for name in ("Home", "N2")] == ["prohibited", "allowed"]


def test_a_field_that_was_removed_before_any_log_keeps_its_ground(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    add_layer(farm, "fields", (box(0, 1), {"field": "N1", "bedrock_ft": 30}), (box(1, 2), {"field": "N2"}))
    farm.remove("fields", names="N1")
    farm.draw("fields", box(0, 1), name="Home")
    farm.record({"field": "N1", "date": SPREAD, "rate_gal_ac": 9_000})
    assert acres_of_each(farm) == {"N2": (0, 40), "Home": (40, 0)}


def test_boundaries_that_were_removed_as_a_mistake_hold_no_pass(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    farm.draw("fields", box(5, 6), name="N1")
    farm.remove("fields", all=True)
    farm.record({"field": "N1", "date": SPREAD, "rate_gal_ac": 9_000})
    farm.draw("fields", box(0, 1), name="N1")
    assert closed_and_open(farm, "N1") == (40, 0)


@pytest.mark.parametrize(("is_retired", "verdict"), [(False, "cannot-tell"), (True, "allowed")])
def test_the_passes_of_a_field_with_no_boundary_may_be_anywhere_unless_it_was_retired(farm, is_retired, verdict):
    farm.set_row("fields", {"field": "N4", "field_acres": 40})
    farm.record({"field": "N4", "date": SPREAD, "rate_gal_ac": 9_000})
    farm.rename_field("N4", "N5")
    farm.retire_field("N5") if is_retired else farm.remove("fields", names="N5")
    assert job(farm, "N2").verdict == verdict
    farm.alias_field("N2", "N5")
    assert job(farm, "N2").verdict == "prohibited"


def test_a_list_of_fields_is_a_name_only_for_all_of_them(farm):
    for edit in (
        lambda: farm.alias_field("N2", "N1, N2"),
        lambda: farm.rename_field("N2", "N1 & 2"),
        lambda: farm.set_row("fields", {"field": "N1/N2", "tiled": "no"}),
        lambda: add_table(farm, "fields", [{"field": "N1 and N2", "tiled": "no"}]),
    ):
        with pytest.raises(InputError, match="is a list of fields"):
            edit()
    farm.merge_fields(["N1", "N2"], "N1 & 2")


@pytest.mark.parametrize("how", ["split", "given back", "imported"])
def test_an_alias_means_all_of_a_split_field_though_a_piece_has_its_name(farm, how):
    farm.alias_field("N2", "Barn")
    if how == "imported":
        add_layer(farm, "fields", (box(1, 1.5), {"field": "N2"}), (box(1.5, 2), {"field": "B"}))
    else:
        farm.split_field("N2", {"N2" if how == "split" else "A": box(1, 1.5), "B": box(1.5, 2)})
    if how == "given back":
        farm.rename_field("A", "N2", from_=today())
    farm.record({"field": "Barn", "date": "2035-10-12", "rate_gal_ac": 9_000})
    later = acres_of_each(farm, date="2035-10-13", planting_date="2036-05-10")
    assert later == {"N1": (0, 40), "N2": (20, 0), "B": (20, 0)}


def test_an_earlier_years_report_has_one_row_for_a_field_and_the_alias_that_a_split_left(farm):
    farm.alias_field("N2", "Barn")
    farm.record({"field": "Barn", "date": "2025-05-12", "rate_gal_ac": 9_000})
    before = set(farm.report("annual", year=2025).to_frame().rows())
    farm.split_field("N2", {"N2": box(1, 1.5), "B": box(1.5, 2)})
    assert set(farm.report("annual", year=2025).to_frame().rows()) == before


TWO = (box(0, 1), box(1, 2))


def bring_fields(farm, first=30, second=30, *, shapes=TWO):
    rows = [{"field": "N1", "bedrock_ft": first}, {"field": "N2", "bedrock_ft": second}]
    return add_layer(farm, "fields", *zip(shapes, rows, strict=True)) if shapes else add_table(farm, "fields", rows)


@pytest.mark.parametrize("mapped", [{}, {"shapes": None}])
@pytest.mark.parametrize("how", ["set", "gis", "renamed"])
def test_a_fields_fact_that_was_changed_by_hand_stands_until_its_file_changes_it(tmp_path, mapped, how):
    """NR 151.075(3) closes under 2 ft of soil."""
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    bring_fields(farm, **mapped)
    if how == "set":
        farm.set_row("fields", {"field": "N1", "bedrock_ft": 1})
    else:
        in_a_gis(farm, "UPDATE fields SET bedrock_ft = 1 WHERE name = 'N1'")
    if how == "renamed":
        farm.rename_field("N1", "Home")
    for second in (30, 30, 25):
        assert not bring_fields(farm, second=second, **mapped).warnings
        assert job(farm, "N1").verdict == "prohibited"
    assert "replace those that you gave" in bring_fields(farm, first=25, **mapped).warnings[0].message
    assert job(farm, "N1").verdict == "allowed"


@pytest.mark.parametrize("in_the_app", [True, False])
def test_so_does_its_boundary(farm, in_the_app):
    bring_fields(farm)
    if in_the_app:
        farm.redraw("fields", box(1, 1.5), name="N2")
    else:
        in_a_gis(farm, "UPDATE fields SET geom = ? WHERE name = 'N2'", box(1, 1.5))
    farm.draw("fields", box(1.5, 2), name="B")
    for first in (30, 25):
        assert not bring_fields(farm, first).warnings
        assert (acres_of_each(farm)["N2"], acres_of_each(farm)["B"]) == ((0, 20), (0, 20))
    bring_fields(farm, shapes=(box(0, 1), box(1, 1.25)))
    assert acres_of_each(farm)["N2"] == (0, 10)


@pytest.mark.parametrize("mapped", [{}, {"shapes": None}])
@pytest.mark.parametrize("how", ["removed", "retired", "gis"])
def test_a_field_that_was_removed_does_not_come_back_with_its_file(tmp_path, mapped, how):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    bring_fields(farm, **mapped)
    if how == "gis":
        in_a_gis(farm, "DELETE FROM fields WHERE name = 'N2'")
    else:
        farm.retire_field("N2") if how == "retired" else farm.remove("fields", names="N2")
    for _ in range(2):
        assert 'you had removed them: "N2"' in bring_fields(farm, **mapped).warnings[0].message
        assert farm.fields == ["N1"]
    farm.set_row("fields", {"field": "N2", "slope_pct": 1})
    bring_fields(farm, **mapped)
    assert (sorted(farm.fields), job(farm, "N2").acres is None) == (["N1", "N2"], bool(mapped))


@pytest.mark.parametrize(
    ("how", "acres"),
    [
        ("split", {"West": 20, "East": 20, "N2": 40}),
        ("split", {"N1": 20, "East": 20, "N2": 40}),
        ("merge", {"Big": 80}),
        ("merge", {"N1": 80}),
        ("gis", {"N1": 80}),
    ],
)
def test_nor_does_one_that_was_split_or_merged(farm, how, acres):
    bring_fields(farm)
    name = next(iter(acres))
    if how == "split":
        farm.split_field("N1", {name: box(0, 0.5), "East": box(0.5, 1)})
    elif how == "merge":
        farm.merge_fields(["N1", "N2"], name)
    else:
        in_a_gis(farm, "DELETE FROM fields WHERE name = 'N2'")
        in_a_gis(farm, "UPDATE fields SET geom = ?", box(0, 2))
    for _ in range(2):
        assert "split or merged" in bring_fields(farm).warnings[0].message
        assert {name: sum(each) for name, each in acres_of_each(farm).items()} == acres
    bring_fields(farm, shapes=(box(0, 1.5), box(1.5, 2)))
    assert sorted(farm.fields) == ["N1", "N2"]


def test_an_unchanged_table_does_not_give_a_merged_field_the_depth_of_one_half(farm):
    """NR 151.075(3) closes under 2 ft of soil."""
    bring_fields(farm, 30, 1, shapes=None)
    farm.merge_fields(["N1", "N2"], "N1")
    bring_fields(farm, 30, 1, shapes=None)
    assert closed_and_open(farm, "N1", rate_gal_ac=1_000) == (40, 40)


def test_a_fact_from_a_gis_outlasts_a_new_boundary_and_its_next_copy(farm):
    bring_fields(farm)
    in_a_gis(farm, "UPDATE fields SET bedrock_ft = 1 WHERE name = 'N2'")
    for _ in range(2):
        assert not bring_fields(farm, shapes=(box(0, 1), box(1, 1.99))).warnings
        assert job(farm, "N2").verdict == "prohibited"


@pytest.mark.parametrize(("first", "verdict"), [(None, "prohibited"), (40, "cannot-tell")])
def test_a_fact_that_is_edited_on_the_map_is_not_hidden_by_a_later_tables(tmp_path, first, verdict):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    bring_fields(farm, first, 40)
    bring_fields(farm, shapes=None)
    in_a_gis(farm, "UPDATE fields SET bedrock_ft = 1 WHERE name = 'N1' AND geom NOT NULL")
    for _ in range(2):
        assert [job(farm, name).verdict for name in ("N1", "N2")] == [verdict, "allowed"]
        bring_fields(farm, shapes=None)


@pytest.mark.parametrize("as_released", [False, True])
@pytest.mark.parametrize("second", ["N1", "Home"], ids=["swapped", "passed on"])
def test_the_passes_of_a_name_that_goes_to_another_field_with_no_boundary_may_be_on_either(
    tmp_path, second, as_released
):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    add_table(farm, "fields", [{"field": name, "field_acres": 40} for name in ("N1", "N2")])
    log = [{"field": "N2", "date": SPREAD, "rate_gal_ac": 9_000}]
    add_table(farm, "log", log)
    if as_released:
        in_a_gis(farm, "UPDATE spreadable_fields_seen SET digest = substr(digest, 1, 64)")
    in_a_gis(farm, "UPDATE fields SET name = iif(name = 'N1', 'N2', ?)", second)
    for _ in range(2):
        assert [job(farm, name).verdict for name in ("N2", second)] == ["cannot-tell"] * 2
        add_table(farm, "log", log)
    farm.alias_field(second, "N2 (before renaming)")
    assert [job(farm, name).verdict for name in ("N2", second)] == ["allowed", "prohibited"]


def test_a_lost_name_may_be_any_field_though_it_is_like_anothers(farm):
    farm.set_row("fields", {"field": "S2", "field_acres": 40})
    farm.record({"field": "S2", "date": SPREAD, "rate_gal_ac": 9_000})
    in_a_gis(farm, "UPDATE fields SET name = 'Home' WHERE name = 'S2'")
    assert job(farm, "Home").verdict == "cannot-tell"


def test_a_numbered_field_may_have_been_renamed_before_its_farm_kept_a_history(farm):
    for table in ("fields", "boundaries", "fields_seen", "changes"):
        in_a_gis(farm, f"DROP TABLE spreadable_{table}")
    in_a_gis(farm, "DELETE FROM spreadable_format WHERE format = 4")
    in_a_gis(farm, "UPDATE fields SET name = 'N7' WHERE name = 'N1'")
    for _ in range(2):
        assert job(farm, "N7").verdict == "cannot-tell"
        farm.set({"slope_pct": 2})
    farm.alias_field("N7", "N1")
    assert [job(farm, name).verdict for name in ("N7", "N2")] == ["prohibited", "allowed"]


@pytest.mark.parametrize("has_crops", [False, True])
@pytest.mark.parametrize("taker", ["new", "neighbour", "itself"])
def test_a_late_log_counts_on_the_ground_that_a_field_gave_up_before_it(tmp_path, taker, has_crops):
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN)
    add_layer(farm, "fields", (box(0, 1), {"field": "N1"}), (box(1, 2), {"field": "N2"}))
    if has_crops:
        add_table(farm, "soil-tests", [{"field": name, "date": "2020-04-01", "p_ppm": 20} for name in ("N1", "N2")])
    farm.redraw("fields", box(0, 0.75), name="N1")
    farm.redraw("fields", box(0, 0.5), name="N1")
    name, shape, expected = {
        "new": ("B", box(0.5, 1), (20, 0)),
        "neighbour": ("N2", box(0.5, 2), (20, 40)),
        "itself": ("N1", box(0, 1), (40, 0)),
    }[taker]
    (farm.draw if taker == "new" else farm.redraw)("fields", shape, name=name)
    rows = [{"field": each, "date": "2020-10-12", "rate_gal_ac": 9_000} for each in ("N1", name)]
    unstored = farm.check(write_csv(tmp_path / "checked.csv", rows), set={"planting_date": "2021-05-10"})
    assert round(unstored.results[1].acres["prohibited"]) == expected[0]
    add_table(farm, "log", [{"field": "N1", "date": f"{year}-10-12", "rate_gal_ac": 9_000} for year in (2020, 2035)])
    assert closed_and_open(farm, name, date="2020-10-13", planting_date="2021-05-10") == expected
    if taker != "itself":
        assert closed_and_open(farm, name, date="2035-10-13", planting_date="2036-05-10") == (0, sum(expected))


def test_a_late_total_is_not_thinned_over_ground_that_its_field_gained(tmp_path):
    """300,000 gal is 15,000 gal/ac on the old 20 acres, and 7,500 on the new 40. Table 1 allows 13,500."""
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN | {"planting_date": "2021-05-10"})
    farm.draw("fields", box(0, 0.5), name="N1")
    farm.redraw("fields", box(0, 1), name="N1")
    add_table(farm, "log", [{"field": "N1", "date": "2020-10-12", "total_gal": 300_000}])
    assert farm.audit().results[0].verdict == "cannot-tell"


def test_nor_over_ground_that_it_gave_up(tmp_path):
    """300,000 gal on 20 acres is 15,000 gal/ac."""
    farm = spreadable.Farm.create(tmp_path / "own.gpkg", THIN | {"planting_date": "2021-05-10"})
    farm.draw("fields", box(0, 1), name="N1")
    farm.redraw("fields", box(0, 0.5), name="N1")
    add_table(farm, "log", [{"field": "N1", "date": "2020-10-12", "total_gal": 300_000}])
    (result,) = farm.audit().results
    assert (result.verdict, round(result.acres["prohibited"])) == ("prohibited", 20)
