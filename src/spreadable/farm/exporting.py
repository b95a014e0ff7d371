"""A layer as a file of its own, which `import` reads back."""

from collections.abc import Sequence
from pathlib import Path

from spreadable.errors import InputError, Problem
from spreadable.farm.changes import Receipt
from spreadable.farm.contents import Contents
from spreadable.farm.fields import merged
from spreadable.farm.holdings import counted
from spreadable.farm.spelling import spell_rows
from spreadable.files.maps.writer import write_features, write_raster
from spreadable.files.saving import refuse_to_overwrite
from spreadable.land.site import Features, Layer, Raster

_RASTER_ENDINGS = (".tif", ".tiff")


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
        write_layer(layer, features, path)
        notes = [f"Wrote {path}: {counted(len(features), 'feature')}."]
    left_out = features if as_raster else rasters
    return Receipt(notes, [Problem(f"The farm also holds {layer} as {rest}.")] if left_out else [])


def _write_rasters(contents: Contents, rasters: Sequence[Raster], path: Path) -> list[str]:
    paths = [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, len(rasters) + 1))]
    for each, raster in zip(paths, rasters, strict=True):
        refuse_to_overwrite(each, [contents.path])
        write_raster(each, raster)
    return [f"Wrote {each}" for each in paths]


def write_layer(layer: Layer, features: Features, path: Path) -> None:
    columns = {"field" if layer is Layer.FIELDS else "name": features.names, **spell_rows(features.facts)}
    write_features(path, layer.value, features.shapes, columns)
