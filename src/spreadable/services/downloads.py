"""Asks the public services for one kind of layer, on the ground around the fields."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import shapely
from msgspec import Struct
from msgspec.structs import replace
from shapely import Geometry

from spreadable.actions import Fetch
from spreadable.errors import InputError, Problem, ServiceError
from spreadable.farm.backdrop import Photo
from spreadable.files.maps import state_wells
from spreadable.files.maps.layer_writer import write_features, write_raster
from spreadable.files.maps.photo_files import worth_a_photo
from spreadable.files.maps.projections import DIMENSIONS, sorts_of
from spreadable.land.site import Layer, Raster
from spreadable.services import images, unusable
from spreadable.services.arcgis import Feature, FeatureLayer
from spreadable.services.client import Client
from spreadable.services.land_survey import centres_of, section_in
from spreadable.services.service_settings import Settings
from spreadable.services.soils import map_units

KINDS = (
    *(Layer.SOILS, Layer.STREAMS, Layer.LAKES, Layer.WETLANDS, Layer.WELLS, Layer.ELEVATION),
    *(Layer.ROADS, Layer.SECTIONS, Layer.PHOTO),
)
_SSURGO = {"name": "muname", "slope_pct": "slopegraddcp", "water_table_cm": "wtdepannmin", "bedrock_cm": "brockdepmin"}
"""The headers by which an import knows the survey's columns."""
_FLOWING = ("601", "602")
"""The DNR's types of open water that are a ditch and a river."""
_AT_THE_CENTRE = 50
"""A well within this many metres of its section's centre may have been put there to hide its true location."""


class Download(Struct, frozen=True):
    """A downloaded layer. It has no features, raster or photo if the services report nothing nearby."""

    addresses: Sequence[str]
    features: Sequence[Feature] = ()
    raster: Raster | None = None
    photo: Photo | None = None
    warnings: Sequence[Problem] = ()

    def saved(self, kind: Layer, folder: Path) -> Path | None:
        """Write the features or the raster as a file that is imported like any other, and return its path."""
        if self.raster:
            write_raster(file := folder / f"{kind}.tif", self.raster)
            return file
        if not self.features:
            return None
        headers = ["name"] * (kind is not Layer.SOILS) + [name for each in self.features for name in each.cells]
        columns = {header: [each.cells.get(header) for each in self.features] for header in dict.fromkeys(headers)}
        write_features(file := folder / f"{kind}.gpkg", kind.value, [each.shape for each in self.features], columns)
        return file


def fetchable(names: Iterable[str]) -> list[Layer]:
    """Return the layers with these names, or all if there is none. Raises `InputError` for one with no service."""
    kinds = [name.lower() for name in names]
    if others := [name for name in kinds if name not in KINDS]:
        raise InputError(f'"{others[0]}" cannot be fetched: import it from a file. These can: {", ".join(KINDS)}.')
    return list(dict.fromkeys(map(Layer, kinds or KINDS)))


def download(client: Client, kind: Layer, fields: Geometry, near: Geometry, settings: Settings) -> Download:
    """Return a layer for the ground `near` the fields. Raises `ServiceError` if any reply is partial."""
    match kind:
        case Layer.ELEVATION:
            raster, passed_over = images.heights(client, settings.elevation.addresses, near, fields)
            return Download(settings.elevation.addresses, raster=raster, warnings=passed_over)
        case Layer.PHOTO:
            return Download([settings.photo.address], photo=images.photo(client, settings.photo, worth_a_photo(near)))
        case Layer.SOILS:
            units = map_units(client, settings.soils, shapely.buffer(fields, 30))
            named = [Feature(each.shape, {_SSURGO[ours]: cell for ours, cell in each.cells.items()}) for each in units]
            return Download([settings.soils.address], named)
        case Layer.WELLS:
            return _wells(client, state_wells.widened(near), settings)
        case Layer.SECTIONS:
            got = _shapes(client, kind, near, settings)
            labelled = [Feature(each.shape, {"name": str(section_in(each.cells) or "")}) for each in got.features]
            return replace(got, features=labelled)
        case _:
            got = _shapes(client, kind, near, settings)
            own = (each for each in got.features if _kind_of_water(each) in (kind, None))
            return replace(got, features=[Feature(each.shape, {"name": each.cells.get("name")}) for each in own])


def _shapes(client: Client, kind: Layer, ground: Geometry, settings: Settings) -> Download:
    layers = [FeatureLayer(client, source) for source in settings.layers[kind]]
    features = [feature for layer in layers for feature in layer.near(ground)]
    addresses = [source.address for source in settings.layers[kind]]
    if any(shapely.get_dimensions(each.shape) not in DIMENSIONS[kind] for each in features):
        raise unusable(" or ".join(addresses), f"sent shapes that are not {sorts_of(kind)}")
    return Download(addresses, features, warnings=[each for layer in layers for each in layer.warnings])


def _kind_of_water(feature: Feature) -> Layer | None:
    """Return STREAMS or LAKES for open water, else None. Water of unknown type counts as a lake, which is stricter."""
    if "water_type" not in feature.cells:
        return None
    return Layer.STREAMS if str(feature.cells["water_type"]).removesuffix(".0") in _FLOWING else Layer.LAKES


def _wells(client: Client, ground: Geometry, settings: Settings) -> Download:
    """Return the wells. Those that may be shown at the centre of their section say so as their `location_method`."""
    got = _shapes(client, Layer.WELLS, ground, settings)
    hiding = {source.address for source in settings.wells if source.hides_public_wells}
    kinds = [state_wells.kind_of(each.cells.get("well_type")) for each in got.features]
    centres, warnings = None, list(got.warnings)
    if any(each.source in hiding and not kind for each, kind in zip(got.features, kinds, strict=True)):
        try:
            centres = centres_of(_shapes(client, Layer.SECTIONS, ground, settings).features)
        except ServiceError as error:
            message = "Without the sections, any well of unknown kind may be a public one, shown far from its place."
            warnings.append(Problem(f"{message} {error}", actions=(Fetch(Layer.WELLS),)))
    wells, on_spot = [], Counter[str]()
    for well, kind in zip(got.features, kinds, strict=True):
        cells = {**well.cells, "well_type": kind}
        may_be_central = centres is None or shapely.dwithin(centres, well.shape, _AT_THE_CENTRE)
        if well.source in hiding and (kind == "community" or (not kind and may_be_central)):
            spot = "{:.0f}-{:.0f}".format(*shapely.bounds(well.shape))
            on_spot[spot] += 1
            name = cells.get("name") or f"DNR {spot}-{on_spot[spot]}"  # By which its true place is matched to it.
            cells |= {"name": name, "location_method": state_wells.SECTION_CENTRE}
        wells.append(Feature(well.shape, cells))
    return replace(got, features=wells, warnings=warnings)
