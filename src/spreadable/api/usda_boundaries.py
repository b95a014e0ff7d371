"""USDA's crop boundaries around a place, from which a farm chooses its fields."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from spreadable.actions import GiveOption
from spreadable.api.base_report import USUAL_ENDINGS, BaseReport, Builder
from spreadable.api.places import place
from spreadable.errors import InputError
from spreadable.files.maps.crop_sequences import CropBoundary, read_boundaries
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.layer_writer import write_features
from spreadable.files.maps.projections import DEGREES, moved
from spreadable.land.site import MILE, Shapes
from spreadable.reports import boundaries_report
from spreadable.reports.geojson_shapes import collection

MOST_MILES = 3


class BoundariesReport(BaseReport[Sequence[CropBoundary]]):
    """The crop boundaries around a place that are not yet the farm's fields."""

    _path_endings = (".geojson", ".kml", ".gpkg")
    endings = (*USUAL_ENDINGS, *_path_endings)

    @property
    def boundaries(self) -> dict[int, CropBoundary]:
        """By number."""
        return {each.number: each for each in self._content}

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        return collection(shape_array(each.shape for each in self._content), self._labels())

    def _labels(self) -> list[dict[str, Any]]:
        return [
            {"name": str(each.number), "acres": round(each.acres, 1), "crops": boundaries_report.last_crops(each)}
            for each in self._content
        ]

    def _builder(self) -> Builder[Sequence[CropBoundary]]:
        return boundaries_report

    def _write_path(self, path: Path) -> None:
        labels = self._labels()
        columns = {name: [each[name] for each in labels] for name in labels[0]}
        write_features(path, "boundaries", [each.shape for each in self._content], columns)


def offered(file: Path, near: str, miles: float, crs: str | None, fields: Shapes) -> BoundariesReport:
    """Return the boundaries within `miles` of a place, less those that lie mostly in `fields`."""
    if not 0 < miles <= MOST_MILES:
        raise InputError(f"Look more than 0 and at most {MOST_MILES} miles around.", GiveOption("miles", "1"))
    best, *others = place(near).places
    if any(each.name == best.name and each.county != best.county for each in others):
        raise InputError(f'Several places are called {best.name}. Add the county, as in "{best.name}, {best.county}".')
    (middle,) = moved(shape_array([shapely.Point(best.longitude, best.latitude)]), DEGREES)
    found = read_boundaries(file, shapely.envelope(shapely.buffer(middle, miles * MILE)), crs)
    shapes = shape_array(each.shape for each in found)
    is_free = (
        shapely.area(shapely.difference(shapes, shapely.union_all(fields) or shapely.Polygon()))
        > shapely.area(shapes) / 2
    )
    if not np.any(is_free):
        lack = "no boundary that is not already a field" if found else "no boundary"
        raise InputError(
            f"{file.name} has {lack} around {best}. Look somewhere else, or check that it is the right file."
        )
    return BoundariesReport([found[row] for row in np.flatnonzero(is_free).tolist()], [file])
