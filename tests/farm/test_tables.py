import json

import pyogrio
import pytest
from farm.places import dump, sql, square

from spreadable import InputError
from spreadable.facts.records import n
from spreadable.facts.work import date
from spreadable.logic.ranges import HAIR, Range
from spreadable.store import geopackage
from spreadable.store.fact_text import parse, spell, spell_rows
from spreadable.store.loading import load

FILES = {
    "sources": "source,species,form,n,p2o5,k2o\nPit,dairy,liquid,24,8.5,19\n",
    "crops": "field,crop_year,crop,yield_goal,harvest_date\nHome,2026,corn silage,22,2026-09-20\n",
    "soil-tests": "field,date,p_ppm,k_ppm,om_pct,ph\nHome,2025-10-01,38,120,3.1,6.8\n",
    "fertilizer": "field,date,n_lb_ac,p2o5_lb_ac,k2o_lb_ac\nHome,2026-05-02,9,23,30\n",
    "log": "id,field,date,source,rate_gal_ac,bedrock_ft\n007,Home,2026-10-14 06:30,Pit,9000-9500,>20\n"
    ",Home,2026-10-15,Pit,8000,\n",
}


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def stocked(farm, write):
    for kind, text in FILES.items():
        receipt = farm.import_(kind, write(f"{kind}.csv", text))
        assert receipt.problems == []
    return farm


def held(farm, kind):
    return spell_rows(load(farm.path).snapshot.tables[kind])


def test_gdal_reads_the_log_as_it_was_written(stocked):
    meta, _, _, columns = pyogrio.raw.read(stocked.path, layer="spreadable_log")
    log = {name: cells.tolist() for name, cells in zip(meta["fields"], columns, strict=True)}
    assert log["id"] == ["007", "log.csv row 3"]
    assert log["date"] == ["2026-10-14 06:30", "2026-10-15"]
    assert log["rate_gal_ac"] == [">=9000 to <=9500", "8000"]
    assert log["bedrock_ft"] == [">20", None]


@pytest.mark.parametrize(
    ("days", "text"),
    [
        (Range.exactly(365), "1971-01-01"),
        (Range.exactly(365.25), "1971-01-01 06:00"),
        (Range.exactly((365 * 86_400 + 65) / 86_400), "1971-01-01 00:01:05"),
        (Range(365, 366), ">=1971-01-01 to <=1971-01-02"),
        (Range(0, 365 - HAIR), "<1971-01-01"),
        (date.anything, ">=-inf"),
    ],
)
def test_a_date_is_readable(days, text):
    assert (spell(date, days), parse(date, text)) == (text, days)


def test_a_date_loses_nothing_and_may_be_a_count_of_days():
    for days in (20_740 + 1 / 7, 20_740.123456789012, 20_741 - 4e-12):
        assert parse(date, spell(date, Range.exactly(days))) == Range.exactly(days)
    assert parse(date, "20740") == Range.exactly(20_740)
    assert parse(date, "2026-02-30") == date.anything


def test_an_application_typed_in_qgis_joins_the_log(farm):
    sql(farm.path, "INSERT INTO spreadable_log (field, rate_gal_ac) VALUES ('Home', '5,000 gal/ac')")
    assert held(farm, "log") == {"id": ["entry 1"], "field": ["Home"], "rate_gal_ac": ["5000"]}


def test_an_interrupted_import_leaves_the_earlier_one(stocked, write, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    before = dump(stocked.path)
    monkeypatch.setattr(geopackage, "insert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        stocked.import_("log", write("log.csv", "field,rate_gal_ac\nHome,1000\n"))
    assert dump(stocked.path) == before


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_an_export_reads_back(stocked, tmp_path, ending):
    for kind in FILES:
        before, path = held(stocked, kind), tmp_path / f"out-{kind}.{ending}"
        stocked.export(kind, path)
        stocked.remove(kind, all=True)
        assert held(stocked, kind) == {}
        assert stocked.import_(kind, path).problems == []
        assert held(stocked, kind) == before


def test_rows_are_removed_by_name_or_by_file(stocked):
    stocked.remove("log", names="log.csv row 3")
    assert held(stocked, "log")["id"] == ["007"]
    assert stocked.remove("crops", names="HOME").notes == ["Removed from crops: 1 row."]
    with pytest.raises(InputError, match='has the source "Pat"'):
        stocked.remove("sources", names="Pat")
    stocked.remove("sources", file="sources.csv")
    assert held(stocked, "sources") == {}


def test_a_strange_name_is_warned_of_once_with_the_nearest(stocked, shapes, write):
    stocked.import_("fields", shapes("more.geojson", {"Creek": square(500)}))
    log = write("more.csv", "field,source,rate_gal_ac\nHOME,pit,1000\nCreak,Pitt,1000\ncreak,Pit,1000\n")
    assert [(each.row, each.message) for each in stocked.import_("log", log).warnings] == [
        (3, 'The farm has no field "Creak". The nearest is "Creek".'),
        (3, 'The farm has no source "Pitt". The nearest is "Pit".'),
    ]


def test_tables_may_come_before_the_fields(empty, write):
    (warning,) = empty.import_("crops", write("crops.csv", FILES["crops"])).warnings
    assert warning.message == 'The farm has no fields yet, so it lacks "Home".'
    assert held(empty, "crops")["crop"] == ["corn silage"]


def test_what_is_for_maps_does_nothing_to_a_table(stocked, tmp_path):
    before = dump(stocked.path)
    assert "changes nothing" in stocked.confirm("soil tests").notes[0]
    for option in ("crs", "layer"):
        with pytest.raises(InputError, match={"crs": "coordinate system", "layer": "layer"}[option] + " is for maps"):
            stocked.import_("crops", tmp_path / "crops.csv", **{option: "EPSG:3071"})
    with pytest.raises(InputError, match=r"End it in \.csv or \.xlsx"):
        stocked.export("crops", tmp_path / "crops.kml")
    assert dump(stocked.path) == before


def test_a_table_deleted_in_qgis_is_made_again(stocked, tmp_path):
    sql(stocked.path, "DROP TABLE spreadable_sources")
    assert held(stocked, "sources") == {}
    stocked.import_("sources", tmp_path / "sources.csv")
    assert load(stocked.path).snapshot.tables["sources"][n].at(0) == Range.exactly(24)


def test_tables_are_missing_only_while_some_field_has_no_typed_rate(farm, write):
    def lacking():
        return [gap.split(",")[0] for gap in map(str, load(farm.path).snapshot.missing) if "A2809" in gap]

    assert lacking() == ["No crops", "No soil tests", "No sources"]
    farm.import_("crops", write("crops.csv", FILES["crops"]))
    farm.import_("fields", write("rates.csv", "field,a2809_gal_ac\nHome,12000\nRented,\n"))
    assert lacking() == ["No soil tests", "No sources"]
    farm.set({"a2809_ton_ac": 20})
    assert lacking() == []
    farm.set({"a2809_ton_ac": None})
    farm.remove("fields", names="Rented")
    assert lacking() == []


def test_show_lists_each_table_and_its_files(stocked, run):
    log = json.loads(run("show", "farm.gpkg", "--format", "json").out)["tables"]["log"]
    assert (log["rows"], [each["file"] for each in log["imports"]]) == (2, ["log.csv"])
    assert "2 rows for 1 field" in run("show", "farm.gpkg").out
