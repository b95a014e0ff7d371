"""Bringing a public layer into a farm, and trying the services that hold them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import shapely

from spreadable.actions import Confirm, Import
from spreadable.api.base_report import AnyPath
from spreadable.errors import InputError, Problem, ServiceError
from spreadable.files.maps.layer_reader import read_layer
from spreadable.files.maps.layer_request import shape_array
from spreadable.land.site import EPSG, Features, Layer
from spreadable.logic.terms import Rows
from spreadable.services import LATER, health_check
from spreadable.services.downloads import download
from spreadable.services.service_settings import read_settings
from spreadable.store import changes, completeness, database, map_layers
from spreadable.store.changes import Receipt
from spreadable.store.provenance import Origin


def check_services(services: AnyPath | None = None) -> Iterator[health_check.ServiceHealth]:
    """Try each public service on a sample place, and yield how it did. `services` is a file of other addresses."""
    return health_check.check_services(Path(services) if services else None)


def fetch(farm: Path, kind: Layer, services: Path | None) -> Receipt:
    """Download a layer and store it. The farm is not opened for writing until the whole layer has come."""
    settings = read_settings(services)
    with database.reading(farm) as db:
        boundaries = map_layers.read_fields(db).shapes
    if (near := completeness.window(boundaries)) is None:
        raise InputError("Layers are fetched around the fields, so import those first.", Import(Layer.FIELDS))
    with TemporaryDirectory() as folder:
        got = download(kind, shapely.union_all(boundaries), near, settings, Path(folder))
        try:
            read = got.file and read_layer(kind, got.file, near=near)
        except InputError as error:
            raise ServiceError(f"What came from {' and '.join(got.addresses)} cannot be used: {error}") from None
    if read and read.placeless:
        raise ServiceError(f"Some shapes from {' and '.join(got.addresses)} are damaged. {LATER}")

    origin = Origin(kind=kind, file=f"fetched-{kind}", layers=tuple(got.addresses), crs=f"EPSG:{EPSG}")
    features = read.features if read else Features(shape_array([]), [], Rows(0, {}))
    with database.writing(farm, f"Fetched {kind}") as db:
        placed = replace(origin, extent=near, near=near, clipped=True)
        stored = changes.store(db, placed, features, read.raster if read else None)
    warnings = [*got.warnings, *((*read.warnings, *read.problems) if read else ())]
    if kind is Layer.WELLS:
        message = (
            "The state's map lacks older wells, and puts many others hundreds of feet from where they are. "
            "A public well may be shown at the centre of its section, up to 3,700 ft off."
        )
        cure = "Correct it in QGIS, or import your own. Then confirm the wells."
        warnings.append(Problem(message, cure, actions=(Confirm(kind),)))
    return replace(stored, warnings=warnings)
