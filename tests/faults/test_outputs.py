"""An output destroys nothing, and appears whole or not at all. The farm is made up."""

import shutil
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
import shapely
from farm.places import point, sql, square

from spreadable import Farm, InputError
from spreadable.files import nesting
from spreadable.files.machines.prescription_files import Prescription, write_shapefile
from spreadable.files.safe_writing import output

PASS = {"id": "A", "field": "Home", "date": "2026-10-14", "rate_gal_ac": 9_000}


@pytest.fixture
def farm(tmp_path):
    farm = Farm.create(tmp_path / "farm.gpkg")
    farm.draw("fields", square(0), name="Home")
    farm.draw("wells", point(1), name="Barn")
    farm.record(PASS)
    return farm


def files(folder):
    return {each.name: each.is_file() and each.read_bytes() for each in folder.iterdir()}


@contextmanager
def disk_full_after(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with patch("sys.dont_write_bytecode", True):  # It would be cut off too.
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "command", ["history farm.gpkg -o a.csv", "export farm.gpkg wells -o a.gpkg", "template a.xlsx"]
)
def test_only_our_own_unchanged_file_is_replaced_unless_forced(farm, run, tmp_path, command):
    assert [run(*command.split()).code for _ in range(2)] == [0, 0]
    (file := tmp_path / command.split()[-1]).write_text("Mine")
    refused = run(*command.split())
    assert (refused.code, "Add: --force" in refused.err, file.read_text()) == (2, True, "Mine")
    assert run(*command.split(), "--force").code == 0
    assert file.read_bytes() != b"Mine"


def test_no_force_replaces_a_farm_an_input_or_a_log_in_an_audited_folder(farm, run, tmp_path):
    shutil.copy(farm.path, tmp_path / "other.gpkg")
    farm.export("log", tmp_path / "log.csv")
    before = files(tmp_path)
    for command in ("export farm.gpkg wells -o other.gpkg", "check log.csv -o log.csv", "audit . -o log.csv"):
        assert run(*command.split(), "--force").code == 2
    assert files(tmp_path) == before


def test_several_outputs_are_all_written(farm, run, tmp_path):
    assert run("history", farm.path, "-o", "a.csv", "-o", "a.json").code == 0
    assert run("export", farm.path, "wells", "-o", "b.csv", "-o", "b.kml").code == 0
    assert files(tmp_path).keys() == {"farm.gpkg", "a.csv", "a.json", "b.csv", "b.kml"}


@pytest.mark.parametrize("name", ["new!farm.gpkg", "plan!/a!b.geojson", "plan!/a!b.zip", "plan!/wells.gpkg"])
def test_a_path_may_hold_an_exclamation_mark(farm, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("plan!").mkdir()
    before = farm.path.read_bytes()
    farm.export("wells", name)
    assert farm.path.read_bytes() == before
    assert farm.preview("wells", name).summary.startswith("1 feature")


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.zip", "a.kml", "a.xlsx", "a.pdf"])
def test_a_full_disk_leaves_the_old_file(farm, tmp_path, name):
    is_report = name in ("a.xlsx", "a.pdf")
    save = farm.history().save if is_report else lambda path: farm.export("fields", path)
    save(tmp_path / name)
    before = files(tmp_path)
    with disk_full_after(200), pytest.raises(InputError, match=f"{name} could not be written"):
        save(tmp_path / name)
    assert files(tmp_path) == before


@pytest.mark.parametrize("failing_move", range(1, 11))
def test_a_shapefile_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch, failing_move):
    def write(rate, side):
        with output(tmp_path / "rx.shp") as draft:
            write_shapefile(draft, [Prescription("Home", "gal/ac", {rate: square(0, side=side)})])

    def move(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise PermissionError(13, "In use")
        return replace(source, target)

    write(3_000, 400)
    before, moves, replace = files(tmp_path), [], Path.replace
    monkeypatch.setattr(Path, "replace", move)
    with pytest.raises(InputError, match=r"rx\.shp could not be written: In use"):
        write(9_000, 200)
    assert files(tmp_path) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_a_plain_error(farm):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "spreadable", "history", farm.path]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("Error: The output could not be written")


def nested(opening, middle, closing, depth=50_000):
    return opening * depth + middle + closing * depth


@pytest.mark.parametrize("name", ["a.csv", "a.geojson", "b.geojson", "a.kml"])
def test_a_file_with_a_shape_nested_absurdly_deep_is_refused(farm, tmp_path, name):
    in_json = '{"type":"GeometryCollection","geometries":[', '{"type":"Point","coordinates":[-87.6,44.5]}', "]}"
    in_kml = nested("<MultiGeometry>", "<Point><coordinates>-87.6,44.5</coordinates></Point>", "</MultiGeometry>")
    texts = {
        "a.csv": "name,wkt\nA," + nested("GEOMETRYCOLLECTION(", "POINT(-87.6 44.5)", ")"),
        "a.geojson": nested(*in_json),
        "b.geojson": nested(*in_json, depth=100),
        "a.kml": f"<kml><Placemark>{in_kml}</Placemark></kml>",
    }
    (tmp_path / name).write_text(texts[name])
    with pytest.raises(InputError, match="nested more than"):
        farm.import_("wells", tmp_path / name)


def test_a_farm_with_a_shape_nested_absurdly_deep_is_refused(farm):
    blob = b"GP\0\1" + struct.pack("<i", 3071) + nested(b"\1\7\0\0\0\2\0\0\0" + point(1).wkb, point(1).wkb, b"")
    sql(farm.path, "UPDATE wells SET geom = ?", blob)
    with pytest.raises(InputError, match=r'"wells".*nested more than'):
        farm.show()
    with pytest.raises(InputError, match="nested more than"):
        Farm.create(farm.path.with_name("new.gpkg")).import_("wells", farm.path, layer="wells")


@pytest.mark.parametrize("flavor", ["iso", "extended"])
def test_depth_is_found_behind_parts_of_every_kind(flavor):
    shape = parts = shapely.force_3d(shapely.GeometryCollection([point(1), square(0), square(0).exterior]))
    assert not nesting.wkb_is_too_deep(shapely.to_wkb(shape, flavor=flavor, byte_order=0))
    for _ in range(nesting.DEEPEST):
        shape = shapely.GeometryCollection([parts, shape])
    assert nesting.wkb_is_too_deep(shapely.to_wkb(shape, flavor=flavor, byte_order=0))
