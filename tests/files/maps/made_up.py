"""Made-up ground in Kewaunee County, and files of it that no code of ours wrote."""

import json
import zipfile

import geopandas
import numpy as np
import rasterio
import shapely
from rasterio.transform import Affine

EAST, NORTH = 703_500, 463_800
LATITUDE, LONGITUDE = 44.625, -87.6875


def square(east=0, north=0, side=400):
    return shapely.box(EAST + east, NORTH + north, EAST + east + side, NORTH + north + side)


def point(east=0, north=0):
    return shapely.Point(EAST + east, NORTH + north)


def layer(path, shapes, *, crs=3071, called=None, **columns):
    frame = geopandas.GeoDataFrame(columns, geometry=list(shapes), crs=3071).to_crs(crs)
    frame.to_file(path, layer=called, driver="OpenFileGDB" if path.suffix == ".gdb" else None)
    return path


def text(path, content):
    path.write_text(content, encoding="utf-8")
    return path


def geojson(path, *features, **members):
    features = [{"type": "Feature", "properties": {"name": name}, "geometry": shape} for name, shape in features]
    return text(path, json.dumps({"type": "FeatureCollection", "features": features, **members}))


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def geotiff(path, values, *, cell=10, crs="EPSG:3071", corner=(EAST, NORTH), nodata=None, unit=None):
    values = np.asarray(values, np.float32)
    height, width = values.shape
    grid = Affine(cell, 0, corner[0], 0, -cell, corner[1])
    with rasterio.open(path, "w", "GTiff", width, height, 1, crs, grid, "float32", nodata) as dataset:
        dataset.write(values, 1)
        if unit:
            dataset.units = (unit,)
    return path


def said(read):
    return " ".join(map(str, read.warnings))


def values(read, fact):
    """Each feature's value as (low, high), a set of options or a text. None is a blank."""
    column = read.features.facts.given(fact)

    def value(row):
        if hasattr(column, "low"):
            return round(column.low.item(row), 3), round(column.high.item(row), 3)
        return set(fact.named(column.at(row))) if hasattr(column, "bits") else column.at(row)

    return [value(row) if column.stated[row] else None for row in range(len(read.features))]
