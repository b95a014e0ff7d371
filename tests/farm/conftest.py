import json

import pytest
from farm.places import square
from shapely.geometry import mapping

from spreadable.api.farm import Farm


@pytest.fixture
def shapes(tmp_path):
    """Writes named shapes as a GeoJSON file in Wisconsin Transverse Mercator. Each keyword is a fact of them all."""

    def write(file, named, **facts):
        features = [
            {"type": "Feature", "geometry": shape and mapping(shape), "properties": {"name": name, **facts}}
            for name, shape in named.items()
        ]
        crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3071"}}
        path = tmp_path / file
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}), encoding="utf-8")
        return path

    return write


@pytest.fixture
def empty(tmp_path):
    return Farm.create(tmp_path / "farm.gpkg")


@pytest.fixture
def farm(empty, shapes):
    """A farm with one field, Home, which is 400 m square."""
    empty.import_("fields", shapes("fields.geojson", {"Home": square(0)}))
    return empty
