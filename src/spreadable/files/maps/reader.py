"""Reads a map layer from any of the formats that farms have."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from shapely import Geometry

from spreadable.files.maps import coordinates, kml, systems, vectors
from spreadable.files.maps.choosing import chosen
from spreadable.files.maps.drawn import Offer
from spreadable.files.maps.features import read_features
from spreadable.files.maps.rasters import Image, read_raster
from spreadable.files.maps.read import Read
from spreadable.files.maps.request import Request, quoted
from spreadable.files.maps.sources import Format, Source, opened
from spreadable.files.maps.vocabulary import read_settings
from spreadable.land.site import Layer

_NONE: Mapping[str, Any] = MappingProxyType({})


def read_layer(
    kind: Layer,
    path: str | os.PathLike[str],
    *,
    near: Geometry | None = None,
    crs: str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str] = _NONE,
    settings: Mapping[str, object] = _NONE,
) -> Read:
    """The features or the raster in a file, in EPSG:3071. Raises `InputError` if it cannot be used.

    Only what touches `near` is read, and that whole. `crs` overrides the file's own coordinate system, `columns` maps
    its headers to facts, and `settings` gives facts for every feature that lacks its own.
    """
    system = systems.named_system(crs) if crs else None
    request = Request(kind, Path(path).name, near, system, columns, read_settings(kind, settings))
    with opened(path) as sources:
        layers = chosen(request, [each for source in sources for each in _layers(request, source)], layer)
        if images := [each for each in layers if isinstance(each, Image)]:
            if len(layers) > 1:
                names = quoted(each.name for each in layers)
                raise request.refusal(f"It has the layers {names}.", "Import rasters one at a time, with --layer.")
            return read_raster(request, images[0])
        if kind is Layer.ELEVATION:
            raise request.refusal("It is not a raster.", "Import elevation as a GeoTIFF (a DEM), not as contours.")
        return read_features(request, [each.load() for each in layers if isinstance(each, Offer)])


def _layers(request: Request, source: Source) -> Sequence[Offer | Image]:
    match source.format:
        case Format.GEOTIFF:
            return [Image(source.path.stem, source.path)]
        case Format.KML:
            return kml.offers(request, source.path)
        case Format.TABLE:
            return coordinates.offers(request, source.path)
        case _:
            return vectors.offers(request, source)
