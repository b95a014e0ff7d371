"""Features and heights from ArcGIS services.

Features are asked for by their ids, a page at a time. Every server can do that, and a missing feature cannot go unseen.
"""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.errors import RasterioError
from rasterio.features import geometry_mask
from rasterio.io import MemoryFile
from rasterio.transform import Affine
from shapely import Geometry

from spreadable.actions import Import
from spreadable.errors import InputError, Problem, ServiceError
from spreadable.files.maps.raster_files import MOST_CELLS
from spreadable.land.site import EPSG, Raster
from spreadable.services import LATER, MOVED, NAME_SETTINGS, unusable
from spreadable.services.client import Client, Query, as_object, not_the_data
from spreadable.services.service_settings import Endpoint

Box = tuple[int, int, int, int]
"""West, south, east and north, in whole metres of EPSG:3071."""


def boxes(ground: Geometry, side: int, step: int = 1) -> Iterator[Box]:
    """Yield boxes that cover the ground without overlap, at most `side` across, with edges on multiples of `step`."""
    west, south, east, north = rounded_out(ground, step)
    for x in range(west, east, side):
        for y in range(south, north, side):
            if shapely.area(part := shapely.intersection(ground, shapely.box(x, y, x + side, y + side))):
                yield rounded_out(part, step)


def rounded_out(ground: Geometry, step: int) -> Box:
    west, south, east, north = (each / step for each in shapely.bounds(ground))
    return math.floor(west) * step, math.floor(south) * step, math.ceil(east) * step, math.ceil(north) * step


_SIDE = 8_000
_PAGE = 200
_MOST = 100_000
_LEEWAY = 100
"""How many metres a feature may lie from the boxes asked about. A server may keep its shapes in another system."""


@dataclass(frozen=True)
class Feature:
    shape: Geometry
    cells: Mapping[str, object]
    """By our name for each column."""


class FeatureLayer:
    def __init__(self, client: Client, source: Endpoint) -> None:
        self._client, self._address = client, source.address
        about = as_object(source.address, client.get(source.address, {"f": "json"}))
        if not about.get("geometryType") or not isinstance(about.get("fields"), list):
            raise unusable(source.address, "is not a layer of shapes")
        held = {str(each.get("name")).casefold(): str(each.get("name")) for each in map(_members, about["fields"])}
        wanted = source.columns
        self._columns = {ours: held[theirs.casefold()] for ours, theirs in wanted.items() if theirs.casefold() in held}
        self.warnings = [
            Problem(
                f'{source.address} has no column "{theirs}", so its features have no {ours}.',
                MOVED,
                actions=(NAME_SETTINGS,),
            )
            for ours, theirs in wanted.items()
            if ours not in self._columns
        ]

    def near(self, ground: Geometry) -> list[Feature]:
        """Return every feature that touches the ground, and some beside it."""
        asked, keyed = list(boxes(ground, _SIDE)), dict[int, str]()
        for box in asked:
            keyed |= self._ids(box)
        if not keyed and not self._count({}):
            raise unusable(self._address, "holds no feature anywhere, so it says nothing of the farm", LATER)
        found = list(self._features(sorted(keyed), next(iter(keyed.values()), "")))
        covered = shapely.union_all([shapely.box(*box) for box in asked])
        if not all(shapely.dwithin(covered, each.shape, _LEEWAY) for each in found):
            raise unusable(self._address, "sent shapes from another place, or in another coordinate system")
        return found

    def _query(self, query: Query) -> dict[str, Any]:
        return as_object(self._address, self._client.post(f"{self._address}/query", {"f": "json", **query}))

    def _count(self, within: Query) -> int:
        match self._query({"where": "1=1", "returnCountOnly": "true", **within}):
            case {"count": int(count)} if count >= 0:
                return count
        raise unusable(self._address, "did not say how many features it has", LATER)

    def _ids(self, box: Box) -> dict[int, str]:
        """Return the ids of the features in a box, each with the name of the column that holds ids."""
        within: Query = {
            "geometry": ",".join(map(str, box)),
            "geometryType": "esriGeometryEnvelope",
            "inSR": EPSG,
            "spatialRel": "esriSpatialRelIntersects",
        }
        if (count := self._count(within)) > _MOST:
            raise unusable(self._address, f"counts {count:,} features by the farm, which cannot be right")
        reply = self._query({"where": "1=1", "returnIdsOnly": "true", **within}) if count else {}
        listed, key = reply.get("objectIds"), reply.get("objectIdFieldName")
        ids = {each for each in listed if isinstance(each, int)} if key and isinstance(listed, list) else set()
        if len(ids) != count:
            raise unusable(self._address, f"counts {count:,} features by the farm, but lists {len(ids):,}", LATER)
        return dict.fromkeys(ids, str(key))

    def _features(self, ids: list[int], key: str) -> Iterator[Feature]:
        """Yield the features with these ids. A server that cuts a page short is asked for the rest."""
        while ids:
            page = self._page(ids[:_PAGE], key)
            if not page:
                raise unusable(self._address, f"left out {len(ids):,} of the features that it lists", LATER)
            yield from page.values()
            ids = [each for each in ids if each not in page]

    def _page(self, ids: Sequence[int], key: str) -> dict[int, Feature]:
        columns = ",".join([key, *self._columns.values()])
        query: Query = {"objectIds": ",".join(map(str, ids)), "outFields": columns, "outSR": EPSG}
        features, page = self._query({**query, "returnGeometry": "true"}).get("features"), {}
        for feature in map(_members, features if isinstance(features, list) else ()):
            cells = _members(feature.get("attributes"))
            if cells.get(key) in ids:
                if not (shape := _shape(feature.get("geometry"))):
                    raise unusable(self._address, f"sent feature {cells[key]} with no shape", LATER)
                page[cells[key]] = Feature(shape, {ours: cells.get(theirs) for ours, theirs in self._columns.items()})
        return page


def _members(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _shape(geometry: object) -> Geometry | None:
    try:
        match geometry:
            case {"x": x, "y": y}:
                return shapely.Point(float(x), float(y))
            case {"points": list(points)}:
                return shapely.MultiPoint(_flat(points))
            case {"paths": list(paths)}:
                return shapely.MultiLineString(list(map(_flat, paths)))
            case {"rings": list(rings)}:
                return _area([shapely.Polygon(_flat(ring)) for ring in rings])
    except (TypeError, ValueError, shapely.errors.ShapelyError):
        pass
    return None


def _flat(points: list[Any]) -> list[tuple[float, float]]:
    return [(float(x), float(y)) for x, y, *_ in points]


def _area(rings: list[shapely.Polygon]) -> Geometry:
    """Return the area that mixed outer rings and holes enclose. A hole runs counter-clockwise, inside a larger ring."""
    area: Geometry = shapely.Polygon()
    for ring in sorted(rings, key=lambda ring: -ring.area):
        filled = shapely.make_valid(ring, method="structure")
        is_hole = ring.exterior.is_ccw and shapely.contains(area, shapely.point_on_surface(filled))
        area = shapely.difference(area, filled) if is_hole else shapely.union(area, filled)
    return area


_FINE, _COARSE = 5, 10
"""Metres to a cell."""
_CELLS_ACROSS = 1_500
_NO_DATA = -9999
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def heights(client: Client, addresses: Sequence[str], ground: Geometry, fields: Geometry) -> Raster:
    """Return a raster of the ground's heights, from the first service that has one for every part of the fields."""
    faults = []
    for address in addresses:
        try:
            return _mosaic(client, address, ground, fields)
        except ServiceError as error:
            faults.append(error)
    raise ServiceError(" ".join(map(str, faults)), *dict.fromkeys(each for fault in faults for each in fault.actions))


def _mosaic(client: Client, address: str, ground: Geometry, fields: Geometry) -> Raster:
    area = shapely.envelope(ground).area
    if area > MOST_CELLS * _COARSE**2:
        raise InputError(
            "The fields lie too far apart for one raster. Import a file of elevation for each group.",
            Import("elevation"),
        )
    cell = _FINE if area < MOST_CELLS / 4 * _FINE**2 else _COARSE
    west, south, east, north = rounded_out(ground, cell)
    values = np.full(((north - south) // cell, (east - west) // cell), np.nan, np.float32)
    for box in boxes(ground, _CELLS_ACROSS * cell, cell):
        tile, top, left = _tile(client, address, box, cell), (north - box[3]) // cell, (box[0] - west) // cell
        values[top : top + len(tile), left : left + tile.shape[1]] = tile
    in_fields = geometry_mask([fields], values.shape, Affine(cell, 0, west, 0, -cell, north), invert=True)
    if (gaps := np.isnan(values[in_fields])).any():
        raise unusable(address, f"has no heights for {gaps.mean():.1%} of the fields", LATER)
    return Raster(values, west, north, cell)


def _tile(client: Client, address: str, box: Box, cell: int) -> NDArray[np.float32]:
    west, south, east, north = box
    width, height = (east - west) // cell, (north - south) // cell
    place: Query = {"bbox": ",".join(map(str, box)), "bboxSR": EPSG, "imageSR": EPSG, "size": f"{width},{height}"}
    form: Query = {"format": "tiff", "pixelType": "F32", "noData": _NO_DATA, "f": "image"}
    body = client.get(f"{address}/exportImage", {**place, **form})
    if not body.startswith(_TIFF):
        raise not_the_data(address, body)
    try:
        with warnings.catch_warnings(action="ignore"), MemoryFile(body) as file, file.open(driver="GTiff") as image:
            if (image.count, *image.shape) != (1, height, width) or not np.allclose(image.bounds, box, 0, cell / 2):
                raise unusable(address, "sent a picture of other ground than was asked for")
            values: NDArray[np.float32] = image.read(1, masked=True).astype(np.float32).filled(np.nan)
    except RasterioError:
        raise unusable(address, "sent a picture that is damaged or cut short", LATER) from None
    values[values <= 0] = np.nan
    return values
