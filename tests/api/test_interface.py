"""The Python interface, on the made-up dairy: each result is exactly what its command gives."""

import datetime as dt
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import geopandas
import polars as pl
import pytest
from cli.test_week import NOW, forecast

import spreadable
from spreadable import InputError
from spreadable.actions import Confirm, GiveOption, Import, NameColumn, Save, SetFact
from spreadable.cli.flags import with_flags
from spreadable.store import kept_forecasts

JOB = {"date": "2027-10-15", "source": "Main pit", "method": "injected", "depth_in": 4, "pre_tillage_in": 6}
JOB |= {"rate_gal_ac": 9_000, "soil_condition": "dry", "rain_24h_in": 0}
SET = [f"--set={name}={value}" for name, value in JOB.items()]
TERMS = {"methods": "injected", "windows": "spring"}
CALLS = {
    "check log.csv --farm=farm.gpkg": lambda farm: farm.check("log.csv"),
    "map farm.gpkg --set=form=solid --set=method=surface": lambda farm: farm.map(
        set={"form": "solid", "method": "surface"}
    ),
    "budget farm.gpkg --year=2027": lambda farm: farm.budget(2027),
    f"week farm.gpkg --forecast=saved.json --now={NOW} --set=field=Home": lambda farm: farm.week(
        forecast="saved.json", now=NOW, set={"field": "Home"}
    ),
    "plan farm.gpkg --year=2027 --set=methods=injected --set=windows=spring": lambda farm: farm.plan(2027, set=TERMS),
    "audit farm.gpkg --year=2026": lambda farm: farm.audit(2026),
    "audit log.csv -o ranking.parquet": lambda _: spreadable.audit("log.csv", outputs="other.parquet"),
    "report farm.gpkg daily-log": lambda farm: farm.report("daily-log"),
    "report farm.gpkg annual --year=2027": lambda farm: farm.report("annual", year=2027),
    "report farm.gpkg job-sheet --field=Home --set=date=2027-10-15": lambda farm: farm.report(
        "job-sheet", fields="Home", set={"date": "2027-10-15"}
    ),
    "history farm.gpkg": lambda farm: farm.history(),
    "show farm.gpkg": lambda farm: farm.show(),
    "rules (7)": lambda _: spreadable.rules("(7)"),
}
JUDGING = ("check", "map", "week", "plan", "audit", "report farm.gpkg job-sheet")


@pytest.fixture
def farm(demo_folder, tmp_path, monkeypatch):
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "saved.json").write_text(forecast([0] * 8), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return spreadable.Farm("farm.gpkg")


@pytest.mark.parametrize("command", CALLS)
def test_a_result_is_what_its_command_gives(command, farm, run, tmp_path):
    report = CALLS[command](farm)
    printed = json.loads(run(*command.split(), "--format=json", "-o", "theirs.csv").out)
    assert report.to_dict() == printed
    assert ("assumed" in printed) == command.startswith(JUDGING)

    report.save("ours.csv")
    assert (tmp_path / "ours.csv").read_bytes() == (tmp_path / "theirs.csv").read_bytes()
    cells, frame = pl.read_csv("theirs.csv", infer_schema=False), report.to_frame()
    assert (frame.columns, frame.height) == (cells.columns, cells.height)
    assert repr(report).startswith(f"<{type(report).__name__}: ")
    assert len(repr(report)) < 2_000
    assert len(report._repr_html_()) > len(repr(report))


def test_what_a_farm_holds_and_maps_prints_briefly(farm):
    assert max(len(repr(each)) for each in (farm.snapshot, farm.stored, farm.job_map(), farm.map().jobs[0])) < 200


def test_a_broken_rule_prints_as_its_name_and_citation():
    (result,) = spreadable.check(set={"silurian": "yes", "bedrock_ft": 30, "water_table_in": 6, "cafo": "yes"}).results
    assert all(repr(rule) == f"<Rule {rule.name}: {rule.cite}>" for rule in result.broken)
    assert result.broken


@pytest.mark.parametrize("command", [each for each in CALLS if not each.startswith("rules")])
def test_no_text_of_the_library_names_a_flag_or_a_command(command, farm):
    assert not re.search(r"\s--?[a-z]|spreadable (check|import|audit)", "\n".join(CALLS[command](farm).lines()))


def test_a_frame_has_types_and_keeps_names_as_text():
    rows = [{"id": "007", "field": name, "date": "2026-10-14", "rate_gal_ac": 1} for name in ("12", "=A1")]
    frame = spreadable.check(rows, set={"cafo": "no"}, rules="nr243").to_frame()
    assert frame.select("id", "field", "date", "max_rate").rows() == [
        ("007", "12", dt.date(2026, 10, 14), None),
        ("007", "=A1", dt.date(2026, 10, 14), None),
    ]
    assert frame.schema["max_rate"] == pl.Float64


def test_a_users_text_is_not_markup():
    shown = spreadable.check([{"field": "<b>Home</b>", "rate_gal_ac": 1}])._repr_html_()
    assert "<b>" not in shown
    assert "&lt;b&gt;Home" in shown


def test_saving_never_replaces_an_input_even_from_another_folder(farm, tmp_path, monkeypatch):
    report = spreadable.check("log.csv", fields="fields.csv", farm=farm)
    monkeypatch.chdir(tmp_path.parent)
    for name in ("log.csv", "fields.csv", "farm.gpkg"):
        with pytest.raises(InputError, match="one of the files being read"):
            report.save(tmp_path / name)
    with pytest.raises(InputError, match=r"must end in one of .*\.xlsx"):
        report.save(tmp_path / "report.docx")


def test_a_farm_is_read_once_until_it_changes(farm):
    before = farm.snapshot
    by_path, by_farm = (spreadable.check(set=JOB | {"field": "Knoll"}, farm=each) for each in (farm.path, farm))
    assert by_path.results == by_farm.results
    assert farm.snapshot is before
    assert "Knoll" in farm.fields


def test_a_map_with_a_date_is_the_one_job_that_check_judges(farm, run):
    farm.record(JOB | {"field": "Knoll", "date": "2027-10-15 08:00"})
    (job,) = json.loads(run("map", "farm.gpkg", *SET, "--format=json").out)["jobs"]
    (knoll,) = (each for each in job["fields"] if each["field"] == "Knoll")
    (checked,) = farm.check(set=JOB | {"field": "Knoll"}).results
    assert job["season"] == "15 Oct 2027"
    assert (knoll["verdict"], knoll["max_rate"]["value"]) == ("prohibited", 13_500 - 9_000)
    assert (checked.verdict, checked.max_rate.value) == ("prohibited", 13_500 - 9_000)


def test_a_map_is_a_layer_that_tiles_its_fields(farm):
    drawn = farm.map(set=JOB | {"field": "Knoll"})
    layer = geopandas.GeoDataFrame.from_features(drawn, crs=4326).to_crs(3071)
    boundary = farm.snapshot.site.fields.shapes[farm.fields.index("Knoll")]
    assert set(layer["field"]) == {"Knoll"}
    assert layer.area.sum() == pytest.approx(boundary.area, rel=1e-3)


def test_what_is_assumed_is_said_in_every_form(farm):
    report = farm.check(set={"field": "Knoll", "rate_gal_ac": 9_000})
    (day,) = report.to_dict()["assumed"].values()
    assert report.results[0].date == day
    for ending in (".txt", ".html"):
        report.write(stream := io.BytesIO(), ending)
        assert f"Assumed, unless you say otherwise: date: {day}." in stream.getvalue().decode()
    assert farm.check(set=JOB | {"field": "Knoll"}).to_dict()["assumed"] == {}


def test_a_farm_that_cannot_be_written_still_gets_its_week(farm, monkeypatch):
    def refuse(*_):
        raise InputError("It is read-only.")

    monkeypatch.setattr(kept_forecasts, "keep", refuse)
    week = farm.week(forecast="saved.json", now=NOW, set={"field": "Home"})
    assert len(week.fields[0].results) == 7 * 24
    assert "The forecast was not kept" in str(week.warnings[-1])


def test_what_was_just_recorded_is_judged_alone(farm):
    added = farm.audit_added(farm.record(JOB | {"field": "Knoll", "rate_gal_ac": 20_000, "id": "new"}))
    assert [(each.id, each.verdict) for each in added.results] == [("new", "prohibited")]
    assert '"new" is prohibited by' in str(added.breaches[0])
    assert not farm.audit_added(farm.confirm("wells")).results


def test_a_plan_becomes_a_prescription_with_no_file_between(farm):
    plan = farm.plan(2027, set=TERMS)
    prescription = farm.report("prescription", plan=plan)
    assert [each.rate for each in prescription.sheets] == [each.rate for each in plan.applications]
    prescription.write(stream := io.BytesIO(), ".zip")
    assert "TASKDATA/TASKDATA.XML" in zipfile.ZipFile(stream).namelist()
    with pytest.raises(InputError, match="comes with other files"):
        prescription.write(stream, ".shp")


def test_what_a_farm_lacks_is_a_command_only_at_the_terminal(rough_dairy, run, tmp_path):
    farm = spreadable.Farm(shutil.copy(rough_dairy / "farm.gpkg", tmp_path))
    (lack,) = farm.show().missing
    assert lack.actions == (Import("bedrock"),)
    assert "Run: spreadable import farm.gpkg bedrock FILE" in run("map", "farm.gpkg", *SET).words


@pytest.mark.parametrize(
    ("actions", "ending"),
    [
        ([SetFact("field"), SetFact("date")], "Add: --set field=... --set date=..."),
        ([NameColumn("A", "x"), NameColumn("A", "y")], 'Add: --column "A=x"; or --column "A=y"'),
        ([Save(".html"), Save(".xlsx")], "Add: -o FILE.html; or -o FILE.xlsx"),
        ([GiveOption("forecast", "FILE"), Import("fields")], "Add: --forecast FILE; or run: spreadable import"),
        ([Import("wells"), Confirm("wells")], "wells FILE; or spreadable confirm"),
    ],
)
def test_alternative_cures_read_or(actions, ending):
    assert ending in with_flags("It is so.", actions)


def run_and_list_modules(*arguments):
    script = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from spreadable.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    return done.stdout, set(done.stderr.split())


def test_a_small_change_to_a_farm_loads_neither_the_law_nor_the_reports(farm):
    said, modules = run_and_list_modules("confirm", farm.path, "wells")
    assert "wells" in said
    assert not {"spreadable.law", "spreadable.reports", "spreadable.store.loading", "polars"} & modules


def test_a_check_of_a_spreadsheet_loads_no_gis_and_no_web_stack(demo_folder):
    said, modules = run_and_list_modules("check", Path(demo_folder, "log.csv"))
    heavy = {"shapely", "pyogrio", "pyproj", "rasterio", "nicegui", "fastapi", "httpx", "pydantic", "reportlab"}
    assert said.startswith("6 applications")
    assert not heavy & modules


def test_a_farm_with_crops_and_no_log_has_empty_records(farm):
    farm.remove("log", reason="Starting afresh", all=True)
    assert farm.audit().results == farm.audit(2027, compare="proposal-2017").results == []
    assert farm.report("daily-log").to_frame().is_empty()
    assert farm.report("annual").to_frame()["Manure N"].sum() == 0
