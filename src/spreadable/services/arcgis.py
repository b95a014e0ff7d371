"""Features from ArcGIS services.

Features are asked for by their ids, a page at a time. Every server can do that, and a missing feature cannot go unseen.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import shapely
from msgspec import Struct
from shapely import Geometry

from spreadable.errors import Problem
from spreadable.files.cells.words import listed
from spreadable.land.site import EPSG
from spreadable.services import LATER, MOVED, NAME_SETTINGS, unusable
from spreadable.services.client import Client, Query, as_object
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


class Feature(Struct, frozen=True):
    shape: Geometry
    cells: Mapping[str, object]
    """The feature's attributes, by our name for each column. A column that the layer lacks is None."""
    source: str = ""
    """The layer's address."""


class FeatureLayer:
    def __init__(self, client: Client, source: Endpoint) -> None:
        self._client, self._address = client, source.address
        about = as_object(source.address, client.get(source.address, {"f": "json"}))
        if not about.get("geometryType") or not isinstance(about.get("fields"), list):
            raise unusable(source.address, "is not a layer of shapes")
        held = {str(each.get("name")).casefold(): each for each in map(_members, about["fields"])}
        self._wanted = {
            ours: [theirs] if isinstance(theirs, str) else theirs for ours, theirs in source.columns.items()
        }
        found = {
            ours: held[name.casefold()]
            for ours, names in self._wanted.items()
            for name in reversed(names)
            if name.casefold() in held
        }
        self._columns = {ours: str(column["name"]) for ours, column in found.items()}
        self._texts = {ours for ours, column in found.items() if column.get("type") == "esriFieldTypeString"}
        self.warnings = []
        if lacking := {ours: names[0] for ours, names in self._wanted.items() if ours not in found}:
            theirs, ours = listed((f'"{name}"' for name in lacking.values()), "or"), listed(lacking, "or")
            message = f"{source.address} has no column {theirs}, so its features have no {ours.replace('_', ' ')}."
            self.warnings.append(Problem(message, MOVED, actions=(NAME_SETTINGS,)))

    def having(self, numbers: Mapping[str, int]) -> list[Feature]:
        """Return the features whose columns equal `numbers`, which is keyed by our name for each column."""
        tests = (
            f"{self._columns[ours]} " + (f"IN ('{number}', '{number:02}')" if ours in self._texts else f"= {number}")
            for ours, number in numbers.items()
        )
        keyed = self._ids({"where": " AND ".join(tests)})
        return list(self._features(sorted(keyed), next(iter(keyed.values()), "")))

    def near(self, ground: Geometry) -> list[Feature]:
        """Return every feature that touches the ground, and some beside it."""
        asked, keyed = list(boxes(ground, _SIDE)), dict[int, str]()
        for box in asked:
            keyed |= self._ids(_touching(box))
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

    def _ids(self, within: Query) -> dict[int, str]:
        """Return the ids of the features that a query selects, each with the name of the column that holds ids."""
        if (count := self._count(within)) > _MOST:
            raise unusable(self._address, f"counts {count:,} features by the farm, which cannot be right")
        reply = self._query({"where": "1=1", "returnIdsOnly": "true", **within}) if count else {}
        numbers, key = reply.get("objectIds"), reply.get("objectIdFieldName")
        ids = {each for each in numbers if isinstance(each, int)} if key and isinstance(numbers, list) else set()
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
                own = {ours: cells.get(self._columns.get(ours, "")) for ours in self._wanted}
                page[cells[key]] = Feature(shape, own, self._address)
        return page


def _touching(box: Box) -> Query:
    return {
        "geometry": ",".join(map(str, box)),
        "geometryType": "esriGeometryEnvelope",
        "inSR": EPSG,
        "spatialRel": "esriSpatialRelIntersects",
    }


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
