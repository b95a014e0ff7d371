"""Bringing public layers into a farm, and trying the services that hold them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import shapely
from msgspec.structs import replace
from shapely import Geometry

from spreadable.actions import Confirm, Import
from spreadable.api.base_report import AnyPath
from spreadable.errors import InputError, Problem, ServiceError
from spreadable.farm.kinds import spoken_kind
from spreadable.files.maps.layer_reader import read_layer
from spreadable.land.site import EPSG, NO_FEATURES, Features, Layer
from spreadable.services import LATER, health_check
from spreadable.services.client import CANCELLED, Client, in_background
from spreadable.services.downloads import Download, download
from spreadable.services.service_settings import read_settings
from spreadable.store import completeness, database, layer_import, map_layers
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt


def check_services(services: AnyPath | None = None) -> Iterator[health_check.ServiceHealth]:
    """Try each public service on a sample place, and yield how it did. `services` is a file of other addresses."""
    return health_check.check_services(Path(services) if services else None)


def fetch_layers(
    farm: Path, kinds: Sequence[Layer], services: Path | None, cancel: Event
) -> Iterator[tuple[Layer, Receipt | InputError]]:
    """Download the layers all at once, and yield each as it is stored or fails.

    The farm is opened for writing only to store a whole layer. Once `cancel` is set, no more is stored.
    """
    settings = read_settings(services)
    with database.reading(farm) as db:
        boundaries = map_layers.read_fields(db).shapes
    if (near := completeness.window(boundaries)) is None:
        raise InputError("Layers are fetched around the fields, so add those first.", Import(Layer.FIELDS))
    packed = shapely.to_wkb([shapely.union_all(boundaries), near])

    def ask(client: Client, kind: Layer) -> Download:
        own_fields, own_near = shapely.from_wkb(packed)  # Threads cannot share a shape once it is prepared.
        return download(client, kind, own_fields, own_near, settings)

    with ExitStack() as stack:
        clients = {kind: stack.enter_context(Client(settings.http, cancel=cancel)) for kind in kinds}
        downloads = {in_background(partial(ask, client, kind)): kind for kind, client in clients.items()}
        for done in as_completed(downloads):
            kind = downloads[done]
            try:
                got = done.result()
                outcome = InputError(CANCELLED) if cancel.is_set() else _store(farm, kind, got, near)
            except InputError as error:
                outcome = error
            yield kind, outcome


def _store(farm: Path, kind: Layer, got: Download, near: Geometry) -> Receipt:
    senders = " and ".join(got.addresses)
    with TemporaryDirectory() as folder:
        file = got.saved(kind, Path(folder))
        try:
            read = file and read_layer(kind, file, near=near)
        except InputError as error:
            raise ServiceError(f"What came from {senders} cannot be used: {error}") from None
    if read and read.placeless:
        raise ServiceError(f"Some shapes from {senders} are damaged. {LATER}")

    origin = Origin(kind=kind, file=f"fetched-{kind}", layers=tuple(got.addresses), crs=f"EPSG:{EPSG}")
    origin = replace(origin, extent=near, near=near, clipped=True)
    features = read.features if read else NO_FEATURES
    with database.writing(farm, f"Fetched {spoken_kind(kind)}") as db:
        if got.photo:
            stored = layer_import.store_photo(db, origin, got.photo)
        else:
            stored = layer_import.store(db, origin, features, read.raster if read else None)
    remarks = (replace(each, file=None) for each in ((*read.warnings, *read.problems) if read else ()))
    warnings = [*got.warnings, *remarks, *(each for each in stored.warnings if not each.file)]
    if kind is Layer.WELLS:
        message = "The state's map lacks older wells, and puts many others hundreds of feet from where they are."
        cure = "Add and move wells until the map is right. Then confirm the wells."
        warnings.append(Problem(message, cure, actions=(Confirm(kind),)))
    return Receipt(
        [f"Fetched {spoken_kind(kind)}: {_amount(got, features)}."],
        warnings,
        next_steps=stored.next_steps,
        counts=stored.counts,
    )


def _amount(got: Download, features: Features) -> str:
    if cells := got.raster or (got.photo and got.photo.pieces[0]):
        return f"{cells.cell:g} m to a cell"
    return f"{len(features):,} near the fields" if len(features) else "none near the fields"
