"""Every format of a prescription, read back: for awkward made-up ground, and for whole random farms."""

import zipfile
from xml.etree import ElementTree

import numpy as np
import pyogrio
import pytest
import shapely
from made_up_farms import INJECTED, NAMES, RandomFarm
from pyproj import Transformer

from spreadable.files.machines.prescription_files import Prescription, write_isoxml, write_shapefile

TO_STATE = Transformer.from_crs(4326, 3071, always_xy=True).transform
STEPS_IN_A_GALLON = 3_785_411.784 / 4_046.8564224 * 100
"""DDI 1 counts hundredths of a cubic millimetre to the square metre."""


def random_field(random, number):
    """A field with round setbacks, a band at a lower rate, and a notch whose tip touches its long southern edge."""
    west, south = 700_000 + 330 * number + random.uniform(0, 20), 450_000 + random.uniform(0, 99)
    x = west + random.uniform(50, 250)
    notch = shapely.Polygon([(x, south), (x + 9, south + 30), (x - 9, south + 30)])
    field = shapely.box(west, south, west + 300, south + 300) - notch
    wells = shapely.multipoints(random.uniform(0, 300, (3, 2)) + np.array([west, south]))
    closed, lower = wells.buffer(30), wells.buffer(random.uniform(31, 90))
    return Prescription(
        f"F{number}", "gal/ac", {0: field & closed, 5_000: field & lower - closed, 9_000: field - lower}
    )


def through_gdal(source, column, **options):
    """Return a layer's shapes on the state's map, with one column, having checked them as they were written."""
    _, _, wkb, (cells,) = pyogrio.raw.read(source, columns=[column], **options)
    shapes = shapely.from_wkb(wkb)
    assert set(shapely.is_valid_reason(shapes)) == {"Valid Geometry"}
    return shapely.transform(shapes, TO_STATE, interleaved=False), cells


def isoxml_cells(folder):
    """Return the middle and the rate of every cell that gets any. GDAL has no reader of ISOXML."""
    root, places, rates = ElementTree.parse(folder / "TASKDATA.XML"), [], []
    for polygon in root.iter("PLN"):
        shell, *holes = ([(float(each.get("D")), float(each.get("C"))) for each in ring] for ring in polygon)
        assert shapely.is_valid_reason(shapely.Polygon(shell, holes)) == "Valid Geometry"
    for task in root.iter("TSK"):
        grid = task.find("GRD").attrib
        south, west, tall, wide, columns, rows = (float(grid[each]) for each in "ABCDEF")
        zones = np.array([int(zone[0].get("B")) / STEPS_IN_A_GALLON for zone in task.iter("TZN")])
        cells = zones[np.fromfile(folder / f"{grid['G']}.BIN", np.uint8).reshape(int(rows), int(columns))]
        row, column = cells.nonzero()
        places.append(TO_STATE(west + (column + 0.5) * wide, south + (row + 0.5) * tall))
        rates.append(cells[row, column])
    return *np.concatenate(places, axis=1), np.concatenate(rates)


def assert_no_spot_gains(fields, shapes, rates):
    """Nor is more than a tenth of the manure lost to the margin for the GPS."""
    for shape, rate in zip(shapes[rates > 0], rates[rates > 0], strict=True):
        may_take = shapely.union_all([each for field in fields for own, each in field.ground.items() if own >= rate])
        assert may_take.buffer(0.02).covers(shape)
    whole = sum(rate * shape.area for field in fields for rate, shape in field.ground.items())
    assert 0.9 * whole <= shapely.area(shapes) @ rates <= 1.001 * whole


def assert_read_back(fields, shapefile, task_folder):
    assert_no_spot_gains(fields, *through_gdal(shapefile, "GAL_AC"))
    x, y, rates = isoxml_cells(task_folder)
    allowed = np.zeros(len(rates))
    for rate, shape in (each for field in fields for each in field.ground.items()):
        allowed[shapely.contains_xy(shape, x, y)] = rate
    assert (rates <= allowed + 0.001).all()
    whole = sum(rate * shape.area for field in fields for rate, shape in field.ground.items())
    assert rates.sum() * 2 * 1.98 > 0.85 * whole  # A cell is about 2 m square.


@pytest.mark.parametrize("seed", range(3))
def test_awkward_ground_is_valid_as_written(tmp_path, seed):
    random = np.random.default_rng(seed)
    fields = [random_field(random, number) for number in range(3)]
    write_shapefile(tmp_path / "rx.shp", fields)
    write_isoxml(tmp_path / "TASKDATA.XML", "Made up", fields)
    assert_read_back(fields, tmp_path / "rx.shp", tmp_path)


@pytest.mark.parametrize("seed", range(3))
def test_every_format_of_a_random_farm_holds_its_job(tmp_path, seed):
    farm = RandomFarm.of(seed).written(tmp_path / "farm.gpkg")
    job = INJECTED | {"date": "2026-10-14", "source": "Pit", "rate_gal_ac": 14_000}
    prescription = farm.report("prescription", set=job)
    assert any(each.rate for each in prescription.sheets)
    prescription.save(tmp_path / "rx.zip")
    farm.report("job-sheet", set=job).save(tmp_path / "job.kmz")
    with zipfile.ZipFile(tmp_path / "rx.zip") as stick, zipfile.ZipFile(tmp_path / "job.kmz") as kmz:
        stick.extractall(tmp_path)
        kml = kmz.read("doc.kml")
    assert_read_back(prescription.sheets, tmp_path / "Rx/rx.shp", tmp_path / "TASKDATA")
    shapes, names = map(np.concatenate, zip(*(through_gdal(kml, "Name", layer=each) for each in NAMES), strict=True))
    rates = [0 if "NO" in each else int(each.split()[-2].replace(",", "")) for each in names]
    assert_no_spot_gains(prescription.sheets, shapes, np.array(rates))
