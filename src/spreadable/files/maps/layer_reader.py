"""Reads a map layer from any of the formats that farms have, and chooses among a file's layers."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any

from msgspec.structs import replace
from shapely import Geometry

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.files.cells.words import key, squeezed
from spreadable.files.maps import projections, state_wells
from spreadable.files.maps.datasets import Dataset, MapFormat, opened
from spreadable.files.maps.depth_units import given_unit, unitless_columns
from spreadable.files.maps.gdal_layers import gdal_layers, reading_with_gdal
from spreadable.files.maps.isoxml_fields import isoxml_layers
from spreadable.files.maps.kml_layers import kml_layers
from spreadable.files.maps.layer_columns import depth_in_name, layer_settings
from spreadable.files.maps.layer_features import read_features
from spreadable.files.maps.layer_request import LayerRequest, ListedLayer, ListedRaster, ParsedLayer, RawLayer, quoted
from spreadable.files.maps.projections import DIMENSIONS, kept_dimensions
from spreadable.files.maps.table_layers import table_layers
from spreadable.land.site import Layer

_NONE: Mapping[str, Any] = MappingProxyType({})
_Listed = ListedLayer | ListedRaster


def read_layer(
    kind: Layer,
    path: str | os.PathLike[str],
    *,
    near: Geometry | None = None,
    crs: str | None = None,
    layer: str | None = None,
    unit: str | None = None,
    columns: Mapping[str, str] = _NONE,
    settings: Mapping[str, object] = _NONE,
) -> ParsedLayer:
    """Return the features or the raster in a file, in EPSG:3071. Raises `InputError` if it cannot be used.

    Only what touches `near` is read, and that whole. `crs` overrides the file's own coordinate system, `columns` maps
    its headers to facts, and `settings` gives facts for every feature that lacks its own. `unit` is that of depths or
    heights which name none.
    """
    system = projections.named_system(crs) if crs else None
    values, unit = layer_settings(kind, settings), given_unit(kind, unit)
    request = LayerRequest(kind, Path(path).name, near, system, columns, values, unit)
    if kind is Layer.WELLS and near is not None:
        return state_wells.reaching(near, _read(replace(request, near=state_wells.widened(near)), path, layer))
    return _read(request, path, layer)


def _read(request: LayerRequest, path: str | os.PathLike[str], layer: str | None) -> ParsedLayer:
    kind, columns = request.kind, request.columns
    with opened(path) as sources:
        layers = _wanted(request, sources, layer)
        if images := [each for each in layers if isinstance(each, ListedRaster)]:
            if len(layers) > 1:
                names = quoted(each.name for each in layers)
                raise request.refusal(
                    f"It has the layers {names}.", "Import rasters one at a time.", GiveOption("layer", images[0].name)
                )
            from spreadable.files.maps.raster_files import read_raster  # Loads Rasterio.

            return read_raster(request, images[0])
        if kind is Layer.ELEVATION:
            raise request.refusal("It is not a raster.", "Import elevation as a GeoTIFF (a DEM), not as contours.")
        if kind is Layer.PHOTO:
            raise request.refusal("It is not a raster.", "Import the photo as a GeoTIFF.")
        loaded = _loaded(layers)
        if meanings := unitless_columns(request, loaded):
            request = replace(request, columns={**columns, **meanings}, problems=[], warnings=[])
            loaded = _loaded(_wanted(request, sources, layer))
        return read_features(request, loaded)


def look_into(
    kind: Layer, path: Path, near: Geometry | None, crs: str | None, layer: str | None
) -> tuple[list[str], list[RawLayer]]:
    """Return the names of a file's layers, and as much of those that `read_layer` would take as can be loaded."""
    names, loaded = list[str](), list[RawLayer]()
    with suppress(InputError), opened(path) as sources:
        request = LayerRequest(kind, path.name, near, projections.named_system(crs) if crs else None, _NONE, {})
        layers = [each for source in sources for each in _layers(request, source)]
        names = [each.name for each in layers]
        loaded = _loaded(_chosen(request, layers, layer))
    return names, loaded


def _wanted(request: LayerRequest, sources: Sequence[Dataset], name: str | None) -> Sequence[_Listed]:
    layers = [each for source in sources for each in _layers(request, source)]
    contoured = [each for each in layers if isinstance(each, ListedRaster) and each.follows_contours]
    return _chosen(request, contoured if contoured and name is None and request.kind is Layer.BEDROCK else layers, name)


def _loaded(layers: Sequence[_Listed]) -> list[RawLayer]:
    return [each.load() for each in layers if isinstance(each, ListedLayer)]


def _layers(request: LayerRequest, source: Dataset) -> Sequence[_Listed]:
    match source.format:
        case MapFormat.GEOTIFF:
            return [ListedRaster(source.path.stem, source.path)]
        case MapFormat.KML:
            return kml_layers(request, source.path)
        case MapFormat.ISOXML:
            return isoxml_layers(request, source.path)
        case MapFormat.TABLE:
            return table_layers(request, source.path)
        case MapFormat.GEODATABASE if request.kind in (Layer.BEDROCK, Layer.ELEVATION):
            from spreadable.files.maps.geodatabase_rasters import rasters_in  # Loads Rasterio.

            layers = gdal_layers(request, source)
            with reading_with_gdal(request):
                return [*(ListedRaster(each.name, each) for each in rasters_in(source.for_gdal, layers)), *layers]
        case _:
            return gdal_layers(request, source)


_WORDS = {
    Layer.FIELDS: r"fields?|boundar(?:y|ies)|clu|cropland",
    Layer.WELLS: r"wells?(?! comp)",
    Layer.BEDROCK: r"bedrock|silurian|probes?",
    Layer.SOILS: r"soils?(?! depth)|ssurgo|mupolygon|soilmu a",
    Layer.CONDUITS: r"(?<!water )conduits?|groundwater conduits?|sinkholes?|karst|swallets?|fractures?",
    Layer.CHANNELS: r"channels?|concentrated flow|waterways?",
    Layer.DEPRESSIONS: r"depressions?",
    Layer.STREAMS: r"streams?|rivers?|creeks?|(?:nhd)?flowlines?|hydro (?:intermit\w*|perennial)",
    Layer.LAKES: r"lakes?|ponds?|(?:nhd)?water ?bod(?:y|ies)|^water$",
    Layer.WATER_CONDUITS: r"water conduits?|ditch(?:es)?|inlets?",
    Layer.WETLANDS: r"wetlands?|nwi|wwi",
    Layer.WELL_COMPENSATION_AREAS: r"well comp\w*",
    Layer.CONDUIT_DRAINAGE: r"(?:conduit|sinkhole|karst) drainage|drain\w* to \w+",
    Layer.ELEVATION: r"elevation|dem|dtm",
}
_BACKDROP_WORDS = {
    Layer.ROADS: r"road|street|highway",
    Layer.SECTIONS: r"section|plss",
    Layer.ENTRANCES: r"entrance|gate|driveway",
}
"""Name patterns of the backdrop layers. They rule out no other kind: a folder of fields may be called "Section 12"."""
_DERIVED_LAYER = re.compile(r"\b(?:buff(?:ers?)?|setbacks?|swqma|contours?)\b")


def _chosen(request: LayerRequest, layers: Sequence[_Listed], name: str | None) -> Sequence[_Listed]:
    """Return the layers of that `name`; or, with none, those that are plainly of the kind that was asked for."""
    if not layers:
        raise request.refusal("It holds no layer of shapes.", "Export the layer again, with its geometry.")
    names = quoted((layer.name for layer in layers), most=40)
    if name is not None:
        exact = [layer for layer in layers if layer.name == name or layer.name.startswith(f"{name}/")]
        if found := exact or [each for each in layers if squeezed(name) in map(squeezed, each.name.split("/"))]:
            return found
        raise request.refusal(f'It has no layer "{name}".', f"Its layers are {names}: name one.", GiveOption("layer"))
    if len(layers) == 1:
        return layers
    found = _plainly_of(request.kind, layers)
    if not found:
        raise request.refusal(
            f"It has the layers {names}.", f"Say which holds the {request.kind}.", GiveOption("layer")
        )
    if skipped := [layer.name for layer in layers if layer not in found]:
        cure = f"If one holds {request.kind} too, import that layer by its name."
        request.warn(f"These layers were not read: {quoted(skipped)}.", cure, GiveOption("layer"))
    return found


def _plainly_of(kind: Layer, layers: Sequence[_Listed]) -> list[_Listed]:
    if kind is Layer.BEDROCK and (classes := [each for each in layers if depth_in_name(each.name).is_class]):
        return classes
    if words := _BACKDROP_WORDS.get(kind):
        return [each for each in layers if re.search(words, each.name.lower())]
    fitting = [each for each in layers if each.dimension is None or each.dimension in DIMENSIONS[kind]]
    named = [each for each in layers if kind in _kinds(each.name) and each.dimension in (None, *kept_dimensions(kind))]
    unclaimed = [each for each in fitting if not _kinds(each.name)]
    if all(each.is_folder for each in layers):
        # A polygon in a folder of any name is not surely a sinkhole, but a point is as likely a well as in any other.
        takes_rest = not named or kind in (Layer.FIELDS, Layer.WELLS)
        return [each for each in layers if each in named or (takes_rest and each in unclaimed)]
    return named or (unclaimed if len(fitting) == 1 else [])


def _kinds(name: str) -> set[Layer]:
    """Return the kinds that a layer's name suggests. The innermost folder that suggests any decides."""
    for part in reversed(name.split("/")):
        words = key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", part))
        kinds = {kind for kind, pattern in _WORDS.items() if re.search(rf"\b(?:{pattern})\b", words)}
        if kinds and not _DERIVED_LAYER.search(words):
            if Layer.CONDUIT_DRAINAGE in kinds:
                return {Layer.CONDUIT_DRAINAGE}
            return kinds - {Layer.FIELDS} or kinds  # "Wetland boundaries" are not fields.
    return set()
