"""What the app's tables, imports, plan workspace and rules search rest on. Every farm is made up."""

import datetime as dt

import pytest
from farm.places import dump, point, square
from web.browsing import FACTS, LAYERS

import spreadable
from spreadable.actions import NameColumn
from spreadable.api.rule_books import provision_details, read_law
from spreadable.api.screens import log_views
from spreadable.api.screens.budget_summary import field_budget
from spreadable.api.screens.driver_cards import ClosedField, closed_fields, driver_day, next_planned_day
from spreadable.api.screens.import_trial import meanings_in_words, try_import
from spreadable.api.screens.plan_draft import PlanDraft, draft_report, keep, solved
from spreadable.api.screens.plan_needs import FIGURE_WORDS, USUAL_TERMS, first_open_year, plan_needs, plan_questions
from spreadable.api.screens.plan_views import PlanViewer
from spreadable.api.screens.rule_search import search_rules
from spreadable.api.screens.table_edits import CellError, add_row, change_cell, remove_row
from spreadable.api.screens.table_views import EDITABLE, table_view
from spreadable.errors import InputError
from spreadable.farm.kinds import TableKind
from spreadable.files.maps.layer_writer import write_features
from spreadable.land.site import Layer
from spreadable.web.workers import import_copy

YEAR = first_open_year() + 1
YEARS = range(YEAR, YEAR + 1)
PIT = {"source": "Pit", "species": "dairy", "form": "liquid", "n": "24", "p2o5": "9", "stored_gal": "600,000"}


@pytest.fixture
def farm(tmp_path):
    facts = {"cafo": "no", "bedrock_ft": 4, "soil_group": "loamy", "yield_potential": "high", "irrigated": "no"}
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", FACTS | facts)
    with farm.one_change():
        for name, east in (("Home", 0), ("North", 600)):
            farm.draw("fields", square(east), name=name)
            farm.set_row("soil-tests", {"field": name, "date": f"{YEAR - 1}-04-01", "p_ppm": 20, "om_pct": 3})
            for year in range(YEAR - 2, YEAR + 1):
                farm.set_row("crops", {"field": name, "crop_year": year, "crop": "corn silage", "yield_goal": 20})
        farm.confirm(*LAYERS)
    return farm


def test_a_row_is_added_changed_and_removed_and_the_budget_follows(farm):
    def left():
        return int(field_budget(farm, "Home", YEAR).figures["N left"])

    before = left()
    add_row(farm, TableKind.FERTILIZER, {"field": "home", "date": f"5/1/{YEAR}", "n_lb_ac": "30"})
    (row,) = table_view(farm, TableKind.FERTILIZER).rows
    change_cell(farm, TableKind.FERTILIZER, row.number, "n_lb_ac", "50")
    assert left() == before - 50
    assert "Fertilizer N, from 30 to 50" in farm.last_changes(1)[0].what
    remove_row(farm, TableKind.FERTILIZER, row.number)
    assert left() == before
    farm.undo()
    assert left() == before - 50

    home = table_view(farm, Layer.FIELDS).rows[0]
    change_cell(farm, Layer.FIELDS, home.number, "field", "Barn")
    change_cell(farm, Layer.FIELDS, home.number, "tiled", "yes")
    assert farm.table("fields").select("field", "tiled").rows() == [("Barn", "yes"), ("North", None)]
    assert field_budget(farm, "Barn", YEAR).figures["N left"] == str(before - 50)


def test_a_bad_cell_is_named_in_words_and_nothing_is_stored(farm):
    add_row(farm, TableKind.SOURCES, PIT)
    before = dump(farm.path)
    for kind, cells, column, words in [
        (TableKind.SOIL_TESTS, {"field": "Hoem", "date": "2026-04-01"}, "field", 'The nearest is "Home"'),
        (TableKind.SOIL_TESTS, {"field": "Home", "date": "2026-04-01", "p_ppm": "x"}, "p_ppm", 'Soil test P: "x"'),
        (TableKind.CROPS, {"field": "Home", "crop": "wheat"}, "crop_year", "Crop year: This must be filled in"),
        (TableKind.SOURCES, {"source": "pit"}, "source", "has a row already"),
        (Layer.FIELDS, {"field": "North"}, "field", "has a row already"),
    ]:
        with pytest.raises(CellError, match=words) as error:
            add_row(farm, kind, cells)
        assert error.value.column == column
    assert dump(farm.path) == before


def test_no_label_is_a_code_name(farm):
    views = [table_view(farm, kind) for kind in EDITABLE]
    words = [each.heading for view in views for each in (*view.columns, *view.other_columns)]
    words += [provision_details(each).reading for each in read_law().provisions if "`" in each.reading]
    assert not [each for each in words if "_" in each or "`" in each]
    assert USUAL_TERMS.keys() - FIGURE_WORDS.keys() == {"windows", "methods", "book_values", "fall", "spring", "summer"}


def test_a_tried_import_says_what_would_change_and_stores_nothing(farm, table):
    rows = [{"field": "Home", "crop_year": year, "crop": "corn silage", "yield_goal": 25} for year in (YEAR, YEAR + 1)]
    before = dump(farm.path)
    trial = try_import(farm, "crops", table("crops.csv", rows), {})
    assert (trial.counts.added, trial.counts.changed, trial.counts.left) == (1, 1, 5)
    assert trial.changes == [(f"Home, {YEAR}", "Yield goal: 20 becomes 25")]
    boundaries = table("f.csv", [{"field": "H1", "wkt": square(0).wkt}])
    renamed = try_import(farm, "fields", boundaries, {"crs": "EPSG:3071"})
    assert renamed.old_names == {"H1": "Home"}
    assert dump(farm.path) == before
    import_copy(farm, "fields", boundaries, {"crs": "EPSG:3071"}, renamed.old_names)
    assert sorted(farm.fields) == ["Home", "North"]
    assert field_budget(farm, "Home", YEAR).about.startswith("Corn silage")


def test_a_shapefile_offers_its_columns_and_a_depth_in_inches(farm, tmp_path):
    write_features(file := tmp_path / "probes.zip", "probes", [point(200, 200)], {"DUG": ["18"]})
    preview = try_import(farm, "bedrock", file, {}).preview
    assert preview.refusal
    assert preview.samples["DUG"] == ["18"]
    meanings = {words: name for name, words in meanings_in_words(preview.meanings).items()}
    farm.import_("bedrock", file, columns={"DUG": meanings["Depth to bedrock, in inches"]})
    assert farm.table("bedrock")["bedrock_ft"].to_list() == [1.5]


def test_a_log_with_no_header_keeps_its_first_pass_and_its_gallons_are_missed(farm, tmp_path):
    (file := tmp_path / "log.csv").write_text("Home,10/14/2026,90000\nNorth,10/15/2026,80000\n")
    assert try_import(farm, "log", file, {}).preview.actions == (NameColumn("column 2", "date"),)
    columns = {"column 1": "field", "column 2": "date"}
    (warning,) = try_import(farm, "log", file, {"columns": columns}).preview.troubles
    assert NameColumn("column 3", "total_gal") in warning.actions
    farm.import_("log", file, columns=columns | {"column 3": "total_gal"})
    assert farm.table("log").select("field", "total_gal").rows() == [("Home", 90_000), ("North", 80_000)]


def test_a_draft_is_judged_as_it_is_changed_and_only_a_lawful_one_is_kept(farm):
    assert [each.kind for each in plan_needs(farm, YEAR, {}) if not each.is_met] == [TableKind.SOURCES]
    add_row(farm, TableKind.SOURCES, PIT)
    farm.set({"in_plan": ""})
    farm.answer("Home", {"in_plan": "yes"})
    asked = plan_questions(farm, solved(farm, {}, PlanDraft(YEARS, {}), YEARS).questions)
    assert [each.fields for each in asked if each.fact.name == "in_plan"] == [["North"]]

    farm.answer("North", {"in_plan": "yes"})
    law, draft = read_law(), solved(farm, {}, PlanDraft(YEARS, {}), YEARS)
    viewer, line = PlanViewer(law, farm.snapshot), draft.lines[0]
    too_much = draft.with_line(farm, line.id, {"rate_gal_ac": "31,000"}, "pinned")  # Its A2809 rate is 30,000.
    before, after = (viewer.view(each, YEAR) for each in (draft, too_much))
    assert {each.line.field for each in after.lines if each.standing == "not allowed"} == {line.field}
    assert after.sources[0].placed - before.sources[0].placed == pytest.approx((31_000 - line.rate) * line.acres)
    assert line.id in draft_report(farm, {}, too_much).to_dict()["not_allowed"]
    with pytest.raises(InputError, match="Not kept"):
        keep(farm, law, too_much)

    barred = solved(farm, {}, draft.with_bars(["Home"]), YEARS)
    assert {each.field for each in barred.lines} == {"North"}
    assert viewer.view(barred, YEAR).acres_left == pytest.approx(400**2 / 4_046.856, abs=0.2)
    keep(farm, law, barred)
    assert (PlanDraft.kept_by(farm).lines, PlanDraft.kept_by(farm).version) == (barred.lines, 1)


@pytest.mark.parametrize(
    ("words", "rule"),
    [("sinkhole", "silurian-conduit"), ("well setback", "silurian-private-well"), ("(7)", "winter-on-thin-soil")],
)
def test_the_rules_are_found_by_a_farmers_words(words, rule):
    assert rule in [each.name for each in search_rules(read_law(), words)[:3]]


@pytest.mark.parametrize(
    ("facts", "doubts"),
    [
        ({"date": "2026-10-14 23:59", "rate_ton_ac": "12"}, []),
        ({"date": "2026-10-15", "loads": "3", "load_gal": "7,200", "acres": "2"}, [log_views.NOT_YET]),
        ({"date": "2026-10-14", "loads": "3", "acres": "2"}, [log_views.NO_AMOUNT]),
        ({"date": "2026-10-14", "total_ton": "40"}, [log_views.NO_ACRES]),
    ],
)
def test_an_entry_is_questioned_before_it_closes_a_field(facts, doubts):
    assert list(log_views.doubts(facts, dt.date(2026, 10, 14))) == doubts


def test_a_misspelt_field_is_asked_about_until_it_is_settled(farm, table):
    farm.import_("log", table("log.csv", [{"field": "Homme", "date": "13/45/2026", "rate_gal_ac": 9_000}]))
    assert [each.date for each in log_views.listed_entries(farm)] == [""]
    assert log_views.doubtful_fields(farm) == {"Homme": ["Home"]}
    farm.answer("Homme", {"field_meant": "Home"})
    assert log_views.doubtful_fields(farm) == {}


def test_a_sources_records_follow_its_new_name_but_not_an_analysis_that_is_moved(farm):
    def rename(name):
        row = table_view(farm, TableKind.SOURCES).rows[0]
        return change_cell(farm, TableKind.SOURCES, row.number, "source", name).warnings

    add_row(farm, TableKind.SOURCES, PIT)
    keep(farm, read_law(), solved(farm, {}, PlanDraft(YEARS, {}), YEARS))
    add_row(farm, TableKind.SOURCES, PIT | {"date": "2020-01-15"})
    farm.record({"field": "Home", "date": "2025-10-14", "source": "pit", "rate_gal_ac": 9_000})
    assert not rename("Big pit")
    assert list(farm.snapshot.source_names) == ["Big pit"]
    assert {each.source for each in farm.snapshot.plan.passes} == {"Big pit"}
    farm.undo()
    assert (list(farm.snapshot.source_names), farm.snapshot.plan.number) == (["Pit"], 1)

    add_row(farm, TableKind.SOURCES, PIT | {"source": "Tank", "date": "2021-01-15"})
    (warning,) = rename("Tank")
    assert warning.message.startswith('"Pit" is still the name in the log,')
    for old, new, why in (("Pot", "New", 'nearest is "Pit"'), ("Pit", "tank", "another source")):
        with pytest.raises(InputError, match=why):
            farm.rename_source(old, new)


def test_the_cab_follows_a_planned_field_through_a_new_name_and_its_first_loads(farm):
    """3 loads of 7,200 gal at 3,500 gal/ac cover 6.171 acres."""

    def card():
        sheets = farm.report("job-sheet", fields=["Barn"], set={"date": str(line.day), "soil_condition": "dry"})
        day = driver_day(farm, sheets)
        return (day.cards or closed_fields(farm, day))[0]

    add_row(farm, TableKind.SOURCES, PIT)
    draft = solved(farm, {}, PlanDraft(YEARS, {}), YEARS)
    line = draft.lines[0]
    for changes, why in (({"acres": "40"}, "has only 39.5 acres"), ({"rate_gal_ac": ""}, "Give the rate")):
        with pytest.raises(InputError, match=why):
            draft.with_line(farm, line.id, changes, "pinned")
    with pytest.raises(InputError, match=f'The pin "{line.field}, {line.day.day} '):
        solved(farm, {}, draft.with_line(farm, line.id, {"rate_gal_ac": "90000"}, "pinned"), YEARS)
    keep(farm, read_law(), draft.with_line(farm, line.id, {"rate_gal_ac": "3500"}, "pinned"))
    farm.rename_field(line.field, "Barn")
    first = min(each.day for each in draft.lines)
    assert next_planned_day(farm, first - dt.timedelta(days=100), {}) == first

    loads = {"loads": "3", "load_gal": "7200"}
    farm.record({"field": "Barn", "date": str(line.day), "source": "Pit", "method": line.method} | loads)
    assert (type(card()), card().field, card().entries) == (ClosedField, "Barn", ["entry 1"])
    assert log_views.acres_at(loads, "3,500 gal/ac") == "6.18"
    farm.record({"acres": "6.18"}, correct="entry 1", reason="The acres were left out")
    assert (card().rates, card().entries) == (["3,500 gal/ac"], [])
