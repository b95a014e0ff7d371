"""A layer as a file of its own, which `import` reads back."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import shapely

from spreadable.errors import InputError, Problem
from spreadable.farm.changes import Receipt
from spreadable.farm.contents import Contents
from spreadable.farm.fields import merged
from spreadable.farm.holdings import counted
from spreadable.farm.spelling import spell_rows
from spreadable.files.saving import refuse_to_overwrite, replacing
from spreadable.land.site import EPSG, Features, Layer, Raster, Shapes

_RASTER_ENDINGS = (".tif", ".tiff")
_FORMULA = re.compile(r"^(?=\s*[=+\-@]|[\t\r])")

Cells = Mapping[str, Sequence[str | None]]


def export(contents: Contents, layer: Layer, path: Path) -> Receipt:
    holding = contents.held[layer]
    features = merged(holding.table, holding.imports) if layer is Layer.FIELDS else holding.table.rows
    rasters = list(holding.rasters.values())
    if holding.is_empty:
        raise InputError(f"{contents.path} holds no {layer}, so there is nothing to export.")
    as_raster = path.suffix.lower() in _RASTER_ENDINGS
    rest = "shapes: export to .gpkg or .geojson" if as_raster else "rasters: export to .tif"
    if not (rasters if as_raster else features):
        raise InputError(f"The farm holds {layer} only as {rest}.")
    if as_raster:
        notes = _write_rasters(contents, rasters, path)
    else:
        refuse_to_overwrite(path, [contents.path])
        notes = [write_layer(layer, features, path)]
    left_out = features if as_raster else rasters
    return Receipt(notes, [Problem(f"The farm also holds {layer} as {rest}.")] if left_out else [])


def _write_rasters(contents: Contents, rasters: Sequence[Raster], path: Path) -> list[str]:
    from spreadable.files.maps.writer import write_raster

    paths = [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, len(rasters) + 1))]
    for each, raster in zip(paths, rasters, strict=True):
        refuse_to_overwrite(each, [contents.path])
        write_raster(each, raster)
    return [f"Wrote {each}" for each in paths]


def write_layer(layer: Layer, features: Features, path: Path) -> str:
    """Returns a line that says what was written."""
    columns = {"field" if layer is Layer.FIELDS else "name": features.names, **spell_rows(features.facts)}
    if path.suffix.lower() != ".csv":
        from spreadable.files.maps.writer import write_features

        write_features(path, layer, features.shapes, columns)
    elif layer is Layer.FIELDS:
        write_table(path, columns)
        return f"Wrote {path}: the facts of {counted(len(features), 'field')}, without boundaries."
    else:
        write_table(path, columns, _coordinates(features.shapes))
    return f"Wrote {path}: {counted(len(features), 'feature')}."


def _coordinates(points: Shapes) -> dict[str, list[str | None]]:
    from pyproj import Transformer

    if (shapely.get_type_id(points) > shapely.GeometryType.POINT).any():
        raise InputError("A .csv can hold only points. Export to .gpkg or .geojson.")
    degrees = Transformer.from_crs(EPSG, 4326).transform(shapely.get_x(points), shapely.get_y(points))
    return {
        name: [point and f"{angle:.8f}" for point, angle in zip(points, angles, strict=True)]
        for name, angles in zip(("latitude", "longitude"), degrees, strict=True)
    }


def write_table(path: Path, texts: Cells, numbers: Cells | None = None) -> None:
    """A spreadsheet would run a text that begins like a formula, so that gets a leading apostrophe."""
    inert = {name: [_FORMULA.sub("'", cell or "") for cell in cells] for name, cells in texts.items()}
    columns = {**inert, **(numbers or {})}
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as out:
        csv.writer(out).writerows([columns, *zip(*columns.values(), strict=True)])
