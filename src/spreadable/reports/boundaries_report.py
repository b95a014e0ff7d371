"""The report of the crop boundaries around a place."""

from collections.abc import Sequence
from typing import Any

import shapely

from spreadable.files.maps.crop_sequences import CropBoundary
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.projections import DEGREES, STATE, moved
from spreadable.reports.document import Document, Table
from spreadable.reports.renderers.serialiser import CsvRows

_COLUMNS = ("number", "acres", "latitude", "longitude", "crops")
_YEARS_SHOWN = 3


def document(found: Sequence[CropBoundary]) -> Document:
    rows = [
        [each["number"], each["acres"], f"{each['latitude']:.5f}, {each['longitude']:.5f}", last_crops(boundary)]
        for boundary, each in zip(found, _entries(found), strict=True)
    ]
    table = Table("", ("Number", "Acres", "Middle", "Last crops"), rows)
    footer = "From USDA's Crop Sequence Boundaries, which are drawn from satellite pictures and do not show ownership."
    return Document(f"Crop boundaries, nearest first: {len(found):,}", [table], footer=footer)


def last_crops(boundary: CropBoundary) -> str:
    latest = sorted(boundary.crops.items(), reverse=True)[:_YEARS_SHOWN]
    return ", ".join(f"{year} {(crop or 'unknown').removesuffix(' grain')}" for year, crop in latest)


def as_json(found: Sequence[CropBoundary]) -> dict[str, Any]:
    return {"boundaries": _entries(found)}


def as_csv(found: Sequence[CropBoundary]) -> CsvRows:
    entries = zip(found, _entries(found), strict=True)
    return CsvRows.of(_COLUMNS, [each | {"crops": last_crops(boundary)} for boundary, each in entries])


def _entries(found: Sequence[CropBoundary]) -> list[dict[str, Any]]:
    middles = moved(shapely.point_on_surface(shape_array(each.shape for each in found)), STATE, DEGREES)
    return [
        {
            "number": each.number,
            "acres": round(each.acres, 1),
            "latitude": round(middle.y, 6),
            "longitude": round(middle.x, 6),
            "crops": {str(year): crop for year, crop in each.crops.items()},
        }
        for each, middle in zip(found, middles, strict=True)
    ]
