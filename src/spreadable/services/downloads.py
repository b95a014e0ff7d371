"""Public layers, saved as files that are imported like any other."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import shapely
from shapely import Geometry

from spreadable.errors import InputError, Problem
from spreadable.files.maps.layer_writer import write_features, write_raster
from spreadable.files.maps.projections import DIMENSIONS, sorts_of
from spreadable.land.site import Layer
from spreadable.services import unusable
from spreadable.services.arcgis import Feature, FeatureLayer, heights
from spreadable.services.client import Client
from spreadable.services.service_settings import Settings
from spreadable.services.soils import map_units

KINDS = (Layer.SOILS, Layer.STREAMS, Layer.LAKES, Layer.WETLANDS, Layer.WELLS, Layer.ELEVATION)
_SSURGO = {"name": "muname", "slope_pct": "slopegraddcp", "water_table_cm": "wtdepannmin", "bedrock_cm": "brockdepmin"}
"""The headers by which an import knows the survey's columns."""
_FLOWING = ("601", "602")
"""The DNR's types of open water that are a ditch and a river."""


@dataclass(frozen=True)
class Download:
    file: Path | None
    """None if the services are sure that there is nothing near."""
    addresses: list[str]
    warnings: list[Problem]


def fetchable(names: Iterable[str]) -> list[Layer]:
    """Return the layers with these names, or all if there is none. Raises `InputError` for one with no service."""
    kinds = [name.lower() for name in names]
    if others := [name for name in kinds if name not in KINDS]:
        raise InputError(f'"{others[0]}" cannot be fetched: import it from a file. These can: {", ".join(KINDS)}.')
    return list(dict.fromkeys(map(Layer, kinds or KINDS)))


def download(kind: Layer, fields: Geometry, near: Geometry, settings: Settings, folder: Path) -> Download:
    """Save a layer for the ground `near` the fields in `folder`. Raises `ServiceError` if any reply is partial."""
    with Client(settings.http) as client:
        if kind is Layer.ELEVATION:
            write_raster(file := folder / f"{kind}.tif", heights(client, settings.elevation.addresses, near, fields))
            return Download(file, settings.elevation.addresses, [])
        if kind is Layer.SOILS:
            units = map_units(client, settings.soils, shapely.buffer(fields, 30))
            named = [Feature(each.shape, {_SSURGO[ours]: cell for ours, cell in each.cells.items()}) for each in units]
            return Download(_saved(kind, named, folder), [settings.soils.address], [])
        layers = [FeatureLayer(client, source) for source in settings.layers[kind]]
        features = [
            feature
            for source, layer in zip(settings.layers[kind], layers, strict=True)
            for feature in layer.near(near)
            if "water_type" not in source.columns or _kind_of_water(feature) is kind
        ]
    addresses = [source.address for source in settings.layers[kind]]
    if any(shapely.get_dimensions(each.shape) not in DIMENSIONS[kind] for each in features):
        raise unusable(" or ".join(addresses), f"sent shapes that are not {sorts_of(kind)}")
    return Download(_saved(kind, features, folder), addresses, [each for layer in layers for each in layer.warnings])


def _kind_of_water(feature: Feature) -> Layer:
    """Return the layer for some open water. That of no known type is a lake, which has the wider margin."""
    return Layer.STREAMS if str(feature.cells.get("water_type")).removesuffix(".0") in _FLOWING else Layer.LAKES


def _saved(kind: Layer, features: list[Feature], folder: Path) -> Path | None:
    if not features:
        return None
    headers = dict.fromkeys(["name"] * (kind is not Layer.SOILS) + [name for each in features for name in each.cells])
    headers.pop("water_type", None)
    columns = {header: [each.cells.get(header) for each in features] for header in headers}
    write_features(file := folder / f"{kind}.gpkg", kind.value, [each.shape for each in features], columns)
    return file
