"""Layers of ArcGIS services.

Features are asked for by their ids, a page at a time. Every server can do that, and a missing feature cannot go unseen.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import shapely
from shapely import Geometry

from spreadable.errors import Problem
from spreadable.land.site import EPSG
from spreadable.services.boxes import Box, boxes
from spreadable.services.client import Client, Query, as_object
from spreadable.services.errors import LATER, MOVED, unusable
from spreadable.services.settings import Source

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
    def __init__(self, client: Client, source: Source) -> None:
        self._client, self._address = client, source.address
        about = as_object(source.address, client.get(source.address, {"f": "json"}))
        if not about.get("geometryType") or not isinstance(about.get("fields"), list):
            raise unusable(source.address, "is not a layer of shapes")
        held = {str(each.get("name")).casefold(): str(each.get("name")) for each in map(_members, about["fields"])}
        wanted = source.columns
        self._columns = {ours: held[theirs.casefold()] for ours, theirs in wanted.items() if theirs.casefold() in held}
        self.warnings = [
            Problem(f'{source.address} has no column "{theirs}", so its features have no {ours}.', MOVED)
            for ours, theirs in wanted.items()
            if ours not in self._columns
        ]

    def near(self, ground: Geometry) -> list[Feature]:
        """Every feature that touches the ground, and some beside it."""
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
        """Each with the name of the column that holds it."""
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
        """A server may cut a page short, and is then asked for the rest."""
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
    """Outer rings and holes come mixed. A hole runs counter-clockwise, inside a larger ring."""
    area: Geometry = shapely.Polygon()
    for ring in sorted(rings, key=lambda ring: -ring.area):
        filled = shapely.make_valid(ring, method="structure")
        is_hole = ring.exterior.is_ccw and shapely.contains(area, shapely.point_on_surface(filled))
        area = shapely.difference(area, filled) if is_hole else shapely.union(area, filled)
    return area
