"""Job sheets and prescriptions."""

import json
import math
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import geopandas
import numpy as np
import pypdfium2
import pytest
import rasterio
import shapely
from farm.places import point, square
from pyproj import Transformer
from rasterio.transform import Affine

SETBACK = 300 * 0.3048
OPEN_ACRES = (400**2 - math.pi * SETBACK**2) / 4_046.856


@pytest.fixture
def report(run, farm, job, sets, tmp_path):
    def report(kind, file, **changes):
        done = run("report", farm.path, kind, *sets(job | changes), "-o", file)
        done.file = tmp_path / file
        return done

    return report


def rates(path):
    layer = geopandas.read_file(path)
    assert (layer.crs.to_epsg(), set(layer.geom_type)) == (4326, {"Polygon"})
    return layer.to_crs(3071).dissolve("GAL_AC").geometry.to_dict()


def words(path):
    with pypdfium2.PdfDocument(path) as document:
        return " ".join(document[0].get_textpage().get_text_range().split())


def test_a_prescription_gives_the_setback_and_the_outside_nothing_and_never_enlarges_the_rest(report):
    ground = rates(report("prescription", "rx.shp").file)
    assert set(ground) == {0, 10_000}
    assert ground[10_000].distance(point(200, 200)) > SETBACK + 10 * 0.3048
    assert square(0).covers(ground[10_000])
    for_the_gps = 0.44  # A ring 10 ft wide, 305 ft from the well.
    assert ground[10_000].area / 4_046.856 == pytest.approx(OPEN_ACRES - for_the_gps, rel=0.01)
    assert (ground[0] | ground[10_000]).buffer(0.001).covers(square(0).buffer(90))


def test_a_rate_is_capped_after_what_the_field_has_had_and_rounds_down(report, farm, job):
    assert set(rates(report("prescription", "rx.shp", rate_gal_ac=20_000).file)) == {0, 13_500}
    farm.record(job | {"field": "Home", "rate_gal_ac": 8_020})
    assert set(rates(report("prescription", "rx.shp").file)) == {0, 5_450}


def test_unknown_ground_gets_nothing(report, farm):
    farm.remove("wells", all=True)
    done = report("prescription", "rx.shp")
    assert set(rates(done.file)) == {0}
    assert "closed until these are known: the distance to a private well" in done.words


def test_isoxml_holds_the_same_ground_as_a_grid(report):
    with zipfile.ZipFile(report("prescription", "rx.zip").file) as archive:
        assert {"rx.shp", "rx.shx", "rx.dbf", "rx.prj"} < set(archive.namelist())
        task = ElementTree.fromstring(archive.read("TASKDATA/TASKDATA.XML")).find("TSK")
        grid = task.find("GRD").attrib
        cells = np.frombuffer(archive.read(f"TASKDATA/{grid['G']}.BIN"), np.uint8).reshape(
            int(grid["F"]), int(grid["E"])
        )
    zones = {zone.get("A"): (zone[0].get("A"), int(zone[0].get("B"))) for zone in task.iter("TZN")}
    assert zones == {"0": ("0001", 0), "1": ("0001", pytest.approx(935_395_600, abs=50))}
    assert [task.get(each) for each in "HIJ"] == ["0"] * 3
    rows, columns = np.nonzero(cells)
    to_state = Transformer.from_crs(4326, 3071, always_xy=True)
    for up, across in ((0, 0), (0, 1), (1, 0), (1, 1)):
        corner = (
            float(grid["B"]) + (columns + across) * float(grid["D"]),
            float(grid["A"]) + (rows + up) * float(grid["C"]),
        )
        places = shapely.points(*to_state.transform(*corner))
        assert shapely.distance(places, point(200, 200)).min() > SETBACK
        assert shapely.covers(square(0), places).all()
    assert len(rows) * 2 * 1.987 / 4_046.856 == pytest.approx(OPEN_ACRES, rel=0.04)


def test_a_rate_too_large_for_isoxml_is_refused(report):
    done = report("prescription", "rx.zip", rate_gal_ac=22_959, bedrock_ft=40)
    assert (done.code, done.file.exists()) == (2, False)
    assert "at most 22,958 gal/ac" in done.words
    assert set(rates(report("prescription", "rx.shp", rate_gal_ac=22_959, bedrock_ft=40).file)) == {0, 22_959}


def test_a_job_sheet_tells_the_driver_everything_in_both_languages(report):
    changes = {"method": "incorporated", "incorporation_hours": 24, "soil_condition": None, "rain_24h_in": None}
    text = words(report("job-sheet", "sheet.pdf", load_gal=10_000, **changes).file)
    assert float(re.search(r"([\d.]+) loads of 10,000", text)[1]) == pytest.approx(OPEN_ACRES, abs=0.2)
    for said in ("Home", "10,000 gal/ac", "Till in within 24 h, 6 in deep", "At most 1 in of rain", "not frozen"):
        assert said in text
    for said in ("NO APLICAR", "Incorpore en 24 h", "PARE SI", "14 de octubre", "1-800-943-0003", "NR 151.075(13)(b)"):
        assert said in text


def test_a_sheet_and_a_prescription_say_first_how_they_differ_from_what_was_asked(report):
    lowered = "NOT AS ASKED: 13,500 gal/ac, in place of 20,000 gal/ac"
    text = words(report("job-sheet", "sheet.pdf", rate_gal_ac=20_000, rain_24h_in=None).file)
    for said in (lowered, "Not all of the field: 33.0 of 39.5 acres", "Assumed, so check first: the forecast"):
        assert said in text
    for said in ("Stay more than 300 ft from the House well", "Manténgase a más de 300 pies del pozo"):
        assert said in text
    done = report("prescription", "rx.zip", rate_gal_ac=20_000)
    assert done.words.index(lowered) < done.words.index("Inject")
    with zipfile.ZipFile(done.file) as archive:
        assert lowered in archive.read("README.txt").decode()
        assert b'B="Home, below 20,000 asked"' in archive.read("TASKDATA/TASKDATA.XML")
        assert {archive.read(f"{each}rx.shp") for each in ("Rx/", "AgGPS/Prescriptions/", "SHP/")} == {
            archive.read("rx.shp")
        }
    assert not {"ASKED", "Assumed,"} & set(words(report("job-sheet", "sheet.pdf").file).split())


def test_a_sheet_for_part_of_a_field_says_where_to_stop_and_hauls_for_that_part(report):
    text = words(report("job-sheet", "sheet.pdf", acres=10, load_gal=5_000).file)
    assert "Stop after 10.0 acres, of the 33.0 that are open" in text
    assert "20 loads of 5,000: 100,000 gal on 10.0 acres" in text


def test_an_emergencys_sheet_carries_the_approval_and_its_conditions(report):
    winter = {"date": "2027-01-12", "soil_condition": None, "frozen": "yes", "snow_in": 2, "saturated": "no"}
    winter |= {"snowmelt_running": "no", "bedrock_ft": 40, "slope_pct": 1, "fall_tillage": "chisel", "cafo": "yes"}
    job = {"method": "surface", "depth_in": None, "rate_gal_ac": 3_000, "emergency_approved": "yes"}
    job |= {"drainageway_ft": "none", "county": "Door", "plan_followed": "yes"}
    text = words(report("job-sheet", "sheet.pdf", **winter | job, emergency_approved_on="2027-01-11").file)
    for said in ("EMERGENCY, approved for DNR by ____", "11 January 2027", "contour", "writing by 17 January 2027"):
        assert said in text
    too_much = job | {"rate_gal_ac": 12_000, "fall_tillage": None}
    (sheet,) = json.loads(report("job-sheet", "sheet.json", **winter | too_much).file.read_text())["fields"]
    assert (sheet["rate"], sheet["asked_rate"], "fall_tillage" in sheet["needs"]) == (0, 12_000, True)


def test_a_field_with_no_boundary_has_a_sheet_with_no_map_and_no_prescription(report, farm):
    """The week's cap is 13,500 gal/ac, and 20 acres of that are 270,000 gal."""
    farm.set_row("fields", {"field": "Rented", "field_acres": 20, "setbacks_kept": "yes"})
    text = words(report("job-sheet", "sheet.pdf", field="Rented", rate_gal_ac=20_000).file)
    assert all(each in text for each in ("NO MAP", "13,500 gal/ac", "270,000 gal on 20.0 acres", "STOP IF"))
    for feet, feature in (("1,000", "community well"), ("300", "well, sinkhole"), ("100", "flow channel")):
        # NR 151.075(13)(a), (c) and (d). A well is a conduit, and the farm lies upslope of its wells.
        assert f"Stay more than {feet} ft from any {feature}" in text
    assert "needs field boundaries" in report("prescription", "rx.shp", field="Rented").words
    both = report("prescription", "rx.shp")
    assert ("no map or machine file" in both.words, set(rates(both.file))) == (True, {0, 10_000})
    farm.set_row("fields", {"field": "Unseen", "field_acres": 20})
    assert "closed until these are known" in report("job-sheet", "unseen.pdf", field="Unseen").words


def test_each_field_has_a_file_with_its_road_its_entrance_and_what_there_is_of_the_photo(report, farm, shapes):
    farm.import_("fields", shapes("more.geojson", {"../Far: 2": square(2_000)}))
    farm.draw("roads", shapely.LineString([point(-500, -15), point(900, -15)]), name="Mill Road")
    farm.draw("entrances", point(30, 0), name="South")
    grid = {"crs": "EPSG:3071", "transform": Affine(8, 0, point(-40, 0).x, 0, -8, point(0, 440).y)}
    with rasterio.open(path := farm.path.with_name("p.tif"), "w", "GTiff", 60, 60, 3, dtype="uint8", **grid) as out:
        out.write(np.broadcast_to(np.array([20, 160, 20], np.uint8)[:, None, None], (3, 60, 60)))
    farm.import_("photo", path)
    done = report("job-sheet", "sheets.zip")
    assert """photo does not cover "../Far: 2".""" in done.words
    with zipfile.ZipFile(done.file) as archive:
        assert archive.namelist() == ["1 Home 2026-10-14.pdf", "2 Far 2 2026-10-14.pdf"]
        home, far = map(archive.read, archive.namelist())
    assert ("Mill Road" in words(home), "South entrance" in words(home), "photo" in words(home)) == (True, True, False)
    assert ("The photo does not cover this field" in words(far), "entrance" in words(far)) == (True, False)
    with pypdfium2.PdfDocument(home) as document:
        assert len(document) == 1
        red, green, _ = document[0].render(0.25).to_pil().convert("RGB").getpixel((50, 55))
    assert green > red + 80


def test_a_stated_storm_closes_the_sheet(report):
    text = words(report("job-sheet", "sheet.pdf", rain_24h_in=1.5).file)
    assert (text.count("gal/ac"), "none, in place of 10,000 gal/ac" in text) == (2, True)  # Once in each language.


def test_gdal_finds_the_ground_on_the_sheet(report, program):
    file = report("job-sheet", "sheet.pdf").file

    def is_red_at(east, north):
        place = map(str, Transformer.from_crs(3071, 4326, always_xy=True).transform(*point(east, north).coords[0]))
        found = subprocess.run(
            [program("gdallocationinfo"), "-wgs84", "-valonly", file, *place], capture_output=True, check=True
        )
        red, _, blue = map(int, found.stdout.split()[:3])
        return red > blue + 40

    for east, north in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        assert is_red_at(200 + east * (SETBACK - 3), 200 + north * (SETBACK - 3))
        assert not is_red_at(200 + east * (SETBACK + 3), 200 + north * (SETBACK + 3))


def test_the_kmz_draws_closed_ground_as_a_shape_of_its_own_and_keeps_names_as_text(report, farm, shapes):
    farm.import_("fields", shapes("more.geojson", {"<b>&": square(1_000)}))
    with zipfile.ZipFile(report("job-sheet", "job.kmz").file) as archive:
        marks = ElementTree.fromstring(archive.read("doc.kml")).findall(".//{*}Placemark")
    assert [mark.findtext("{*}name") for mark in marks] == [
        "Home: 10,000 gal/ac",
        "Home: DO NOT SPREAD / NO APLICAR",
        "<b>&: DO NOT SPREAD / NO APLICAR",
    ]


def test_an_unknown_field_is_refused_with_the_nearest(run, farm):
    assert 'The nearest is "Home"' in run("report", farm.path, "job-sheet", "--field", "Hone").words
