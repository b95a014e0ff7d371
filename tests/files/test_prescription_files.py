"""Prescriptions for made-up ground, read back."""

from xml.etree import ElementTree

import numpy as np
import pyogrio
import pytest
import shapely

from spreadable.files.machines.prescription_files import Prescription, write_isoxml, write_shapefile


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


def read_back(path):
    return shapely.from_wkb(pyogrio.raw.read(path)[2])


@pytest.mark.parametrize("seed", range(4))
def test_every_polygon_is_valid_as_written(tmp_path, seed):
    random = np.random.default_rng(seed)
    fields = [random_field(random, number) for number in range(3)]
    write_shapefile(tmp_path / "rx.shp", fields)
    write_isoxml(tmp_path / "TASKDATA.XML", "Made up", fields)
    boundaries = []
    for polygon in ElementTree.parse(tmp_path / "TASKDATA.XML").iter("PLN"):  # GDAL has no reader of ISOXML.
        shell, *holes = ([(float(each.get("D")), float(each.get("C"))) for each in ring] for ring in polygon)
        boundaries.append(shapely.Polygon(shell, holes))
    assert len(boundaries) >= len(fields)
    assert set(shapely.is_valid_reason([*read_back(tmp_path / "rx.shp"), *boundaries])) == {"Valid Geometry"}
