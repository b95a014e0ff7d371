"""QGIS reads and edits a GeoPackage through GDAL, as pyogrio does."""

import numpy as np
import pyogrio
import pytest
import shapely
from farm.places import EAST, NORTH, point, sql, square

from spreadable import InputError
from spreadable.facts.soil import bedrock_ft
from spreadable.land.site import Layer
from spreadable.logic.ranges import Range
from spreadable.store.loading import load


def save(farm, layer, shape, *, crs="EPSG:3071", append=True, **cells):
    columns = [np.array([cell], object) for cell in cells.values()]
    geometry = shapely.to_wkb([shape])
    options = {"layer": layer, "driver": "GPKG", "geometry_type": "Unknown", "crs": crs, "append": append}
    pyogrio.raw.write(farm.path, geometry, columns, list(cells), **options)


def test_gdal_reads_the_layers(farm, shapes):
    farm.import_("bedrock", shapes("rock.geojson", {"Thin": square(0)}, bedrock_ft="2-5"))
    meta, _, geometry, columns = pyogrio.raw.read(farm.path, layer="bedrock")
    assert meta["crs"] == "EPSG:3071"
    assert shapely.from_wkb(geometry[0]).equals(square(0))
    assert dict(zip(meta["fields"], columns, strict=True))["bedrock_ft"].tolist() == [">2 to <5"]
    for layer, _ in pyogrio.list_layers(farm.path):
        pyogrio.raw.read(farm.path, layer=layer)


def test_a_spatial_index_is_kept_up(farm, shapes):
    save(farm, "wells", point(10), append=False, name="Drawn")
    farm.import_("wells", shapes("wells.geojson", {"Barn": point(200, 100)}))
    assert sql(farm.path, "SELECT minx, maxy FROM rtree_wells_geom WHERE id = 2") == [(EAST + 200, NORTH + 100)]
    assert load(farm.path).snapshot.site.features[Layer.WELLS].names == ["Drawn", "Barn"]


@pytest.mark.parametrize("edit", ["DELETE FROM wells", "UPDATE wells SET geom = x'00'", "DROP TABLE wells"])
def test_losing_a_well_voids_the_confirmation(farm, shapes, edit):
    file = shapes("wells.geojson", {"Barn": point(10)})
    farm.import_("wells", file)
    farm.confirm("wells")
    sql(farm.path, edit)
    assert not load(farm.path).snapshot.site.complete[Layer.WELLS].any()
    farm.import_("wells", file)
    assert load(farm.path).snapshot.site.features[Layer.WELLS].names == ["Barn"]


def test_a_field_drawn_as_a_bow_tie_is_repaired(farm):
    save(farm, "fields", shapely.Polygon([point(0), point(100, 100), point(100), point(0, 100)]), name="Bow")
    assert load(farm.path).snapshot.site.fields.shapes[1].area == pytest.approx(5_000)


def test_the_parts_of_a_field_are_joined_and_what_they_dispute_is_unknown(empty):
    sql(empty.path, "ALTER TABLE fields ADD COLUMN bedrock_ft TEXT")
    save(empty, "fields", square(0), name="Home", bedrock_ft="1")
    save(empty, "fields", square(400), name="Home", bedrock_ft="30")
    fields = load(empty.path).snapshot.site.fields
    assert [shape.area for shape in fields.shapes] == [320_000]
    assert fields.facts.given(bedrock_ft).at(0) == Range()


def test_a_layer_in_other_coordinates_is_refused(farm):
    save(farm, "wells", shapely.Point(-87.6, 44.5), crs="EPSG:4326", append=False, name="Barn")
    with pytest.raises(InputError, match="EPSG:3071"):
        load(farm.path)
