"""Job sheets and prescriptions."""

import math
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import geopandas
import numpy as np
import pyogrio
import pypdfium2
import pytest
import shapely
from farm.places import point, square
from pyproj import Transformer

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


def test_a_stated_storm_closes_the_sheet(report):
    assert "gal/ac" not in words(report("job-sheet", "sheet.pdf", rain_24h_in=1.5).file)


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


def test_every_shape_in_the_kmz_is_valid(report, farm, shapes):
    notched = square(1_000) - shapely.Polygon([point(1_200, 0), point(1_209, 30), point(1_191, 30)])
    farm.import_("fields", shapes("more.geojson", {"Notched": notched}))
    with zipfile.ZipFile(report("job-sheet", "job.kmz").file) as archive:
        kml = archive.read("doc.kml")
    drawn = [shapely.from_wkb(pyogrio.raw.read(kml, layer=name)[2]) for name in ("Home", "Notched")]
    assert set(shapely.is_valid_reason(np.concatenate(drawn))) == {"Valid Geometry"}


def test_an_unknown_field_is_refused_with_the_nearest(run, farm):
    assert 'The nearest is "Home"' in run("report", farm.path, "job-sheet", "--field", "Hone").words
