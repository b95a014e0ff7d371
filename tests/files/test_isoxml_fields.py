"""Field boundaries in made-up ISOXML task data."""

import shutil

import pytest
import shapely
from pyproj import Transformer

from spreadable import InputError
from spreadable.files.maps.layer_reader import read_layer
from spreadable.land.site import Layer

TO_DEGREES = Transformer.from_crs(3071, 4326, always_xy=True)


def ring(kind, east, side):
    corners = shapely.get_coordinates(shapely.Point(700_000 + east, 450_000).buffer(side / 2, cap_style="square"))
    points = (TO_DEGREES.transform(*each) for each in corners[:-1])
    return f'<LSG A="{kind}">' + "".join(f'<PNT A="2" C="{y:.9f}" D="{x:.9f}"/>' for x, y in points) + "</LSG>"


@pytest.fixture
def task(tmp_path):
    (folder := tmp_path / "TASKDATA").mkdir()
    home = f'<PFD A="PFD1" C="Home"><PLN A="1">{ring(1, 0, 400)}{ring(2, 0, 100)}</PLN></PFD>'
    split = f'<PLN A="1">{ring(1, 900, 200)}{ring(1, 1_300, 100)}</PLN><PLN A="5">{ring(1, 2_000, 50)}</PLN>'
    (folder / "TASKDATA.XML").write_text(f'<ISO11783_TaskData>{home}<XFR A="PFD00001" B="1"/></ISO11783_TaskData>')
    (folder / "PFD00001.XML").write_text(f'<XFC><PFD A="PFD2" C="Split">{split}</PFD></XFC>')
    return folder


def test_boundaries_keep_their_holes_and_parts_but_not_a_road(task, tmp_path):
    for path in (task, task / "TASKDATA.XML", shutil.make_archive(tmp_path / "export", "zip", tmp_path, "TASKDATA")):
        found = read_layer(Layer.FIELDS, path).features
        assert list(found.names) == ["Home", "Split"]
        assert shapely.area(found.shapes) == pytest.approx([400**2 - 100**2, 200**2 + 100**2], abs=1)


def test_task_data_that_is_partial_or_of_another_kind_is_refused(task):
    with pytest.raises(InputError, match="as fields, or as a track"):
        read_layer(Layer.WELLS, task)
    (task / "PFD00001.XML").unlink()
    with pytest.raises(InputError, match="keeps its fields in PFD00001"):
        read_layer(Layer.FIELDS, task)
