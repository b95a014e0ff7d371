"""Made-up public services on a `loopback` server: what `fetch`, `place` and the app's Gather button ask.

    stand_in(server)                       # Every service is up, and answers for any place in Wisconsin.
    server.on(WELLS, Layer(well(0, 0)))    # Then change what you like.

It has one silt loam everywhere, flat ground, a green photo, a grid of sections a mile square, and nothing else.
"""

import io
import re
from functools import cache

import numpy as np
import shapely
from farm.places import EAST, NORTH
from PIL import Image
from pyproj import Transformer
from rasterio.io import MemoryFile
from rasterio.transform import Affine

STREAMS, WELLS, SOILS = "WATER_RESOURCES/MapServer/2", "Network_Ext/MapServer/0", "post.rest"
ROADS, SECTIONS, PHOTO = "Basemap_WTM_Ext_Dynamic_L16/MapServer/2", "PLSS", "NAIP"
GREEN = (70, 120, 60)
MILE = 1_609
COLUMNS = (
    *("OBJECTID", "ROW_NAME", "WATERBODY_ROW_NAME", "HYDROTYPE", "NAME", "TWP", "RNG", "DIR", "SEC"),
    *("WI_UNIQUE_WELL_NO", "WELL_USE", "WELL_STATUS", "LOCATION_METHOD", "OWNER_ADDRESS", "WELL_STREET_ADDRESS"),
)


class Layer:
    """An ArcGIS layer of some features near the farm, and one far away. It sends at most `most` at a time.

    A feature is its Esri geometry, which may hold `cells`. Any other cell reads "No. 1", "No. 2" and so on.
    """

    def __init__(self, *geometries, most=1_000):
        self.geometries, self.most = dict(enumerate(geometries, 1)), most

    def selected(self, query):
        return list(self.geometries)

    def __call__(self, request):
        query = request.query
        if not request.path.endswith("/query"):
            return {"geometryType": "esriGeometryPoint", "fields": [{"name": name} for name in COLUMNS]}
        if "returnCountOnly" in query:
            return {"count": len(self.selected(query)) + ("geometry" not in query and query["where"] == "1=1")}
        if "returnIdsOnly" in query:
            return {"objectIdFieldName": "OBJECTID", "objectIds": self.selected(query)}
        ids = list(map(int, query["objectIds"].split(",")))
        features = [self._feature(id_, query["outFields"].split(",")[1:]) for id_ in ids[: self.most]]
        return {"features": features, "exceededTransferLimit": len(ids) > self.most}

    def _feature(self, id_, names):
        geometry = self.geometries[id_]
        cells = {"WELL_USE": None} | (geometry or {}).get("cells", {})
        attributes = {name: cells.get(name, f"No. {id_}") for name in names}
        return {"attributes": {"OBJECTID": id_} | attributes, "geometry": geometry}


class Sections(Layer):
    """Townships 22 to 25 of ranges 23 and 24 east. T24N R24E S12 has its south-west corner at `EAST`, `NORTH`."""

    def __init__(self):
        def section(township, range_, number):
            row, place = divmod(number - 1, 6)
            x = EAST + MILE * (6 * (range_ - 24) + (place if row % 2 else 5 - place) - 5)
            y = NORTH + MILE * (6 * (township - 24) + 1 - row)
            ring = [(x, y), (x, y + MILE), (x + MILE, y + MILE), (x + MILE, y), (x, y)]
            return {"rings": [ring], "cells": {"TWP": township, "RNG": range_, "DIR": 4, "SEC": number}}

        super().__init__(*(section(t, r, s) for t in range(22, 26) for r in (23, 24) for s in range(1, 37)))

    def selected(self, query):
        west, south, east, north = map(float, query.get("geometry", "0,0,1e9,1e9").split(","))
        wanted = {name: int(number) for name, number in re.findall(r"([A-Z]+) = (\d+)", query["where"])}
        return [
            id_
            for id_, each in self.geometries.items()
            for x, y in each["rings"][0][:1]
            if wanted.items() <= each["cells"].items() and west - MILE <= x <= east and south - MILE <= y <= north
        ]


def well(east=200, north=200, **cells):
    return {"x": EAST + east, "y": NORTH + north, "cells": cells}


def stream(east=200, **cells):
    return {"paths": [[[EAST + east, NORTH - 100], [EAST + east, NORTH + 500]]], "cells": cells}


def soils(shape=None):
    to_degrees = Transformer.from_crs(3071, 4326, always_xy=True)
    outline = (
        shapely.transform(shape, to_degrees.transform, interleaved=False) if shape else shapely.box(-93, 42, -86, 48)
    )
    header = ["mupolygonkey", "geom", "muname", "slopegraddcp", "wtdepannmin", "brockdepmin"]
    return {"Table": [header, ["1", outline.wkt, "Made-up silt loam, 2 to 6 percent slopes", "4", "61", None]]}


def image(request, height=230.0, shift=0):
    west, _, east, north = map(float, request.query["bbox"].split(","))
    width, rows = map(int, request.query["size"].split(","))
    grid = Affine((east - west) / width, 0, west + shift, 0, (west - east) / width, north)
    with MemoryFile() as memory:
        with memory.open("GTiff", width, rows, 1, "EPSG:3071", grid, "float32", -9999) as dataset:
            dataset.write(np.full((rows, width), height, np.float32), 1)
        return memory.read()


@cache
def picture(colour=GREEN, size=512):
    Image.new("RGB", (size, size), colour).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


def stand_in(server):
    server.on("MapServer", Layer())
    server.on(SECTIONS, Sections())
    server.on(SOILS, soils())
    server.on("exportImage", image)
    server.on(PHOTO, picture())
    return server
