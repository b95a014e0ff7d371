"""The part of `Farm` that brings in what the state and USDA publish."""

from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from spreadable.api.base_report import AnyPath
from spreadable.api.farm_file import FarmFile
from spreadable.errors import InputError
from spreadable.phrases import some
from spreadable.store import crop_fields, database
from spreadable.store.receipts import Receipt

if TYPE_CHECKING:
    from spreadable.api.usda_boundaries import BoundariesReport

SILURIAN_MAP = "https://wgnhs.wisc.edu/catalog/publication/001010/resource/ds004dataset01"
"""Where the map of depth to Silurian bedrock is downloaded. It has no service."""
CROP_BOUNDARIES = "https://www.nass.usda.gov/Research_and_Science/Crop-Sequence-Boundaries/"


class Gathered(NamedTuple):
    """The outcome of fetching one public layer: a `receipt` on success, and otherwise an `error`."""

    kind: str
    receipt: Receipt | None
    error: InputError | None


class PublicData(FarmFile):
    def crop_boundaries(
        self, file: AnyPath, near: str, *, miles: float = 1, crs: str | None = None
    ) -> "BoundariesReport":
        """Return USDA's crop boundaries within `miles` of a place, to choose fields from. Nothing is stored.

        Args:
            file: The national geodatabase, its zip, GeoParquet, or a part saved in any format of shapes.
            near: Anything that `place` finds.
        """
        from spreadable.api.usda_boundaries import offered  # Loads GDAL.

        return offered(Path(file).expanduser(), near, miles, crs, self.snapshot.site.fields.shapes)

    def take_boundaries(self, offered: "BoundariesReport", names: Mapping[int, str]) -> Receipt:
        """Add some of the `crop_boundaries` as fields, with their crop history. `names` gives a name for each number.

        Those of one name become one field. A year for which the farm has its own crop is left alone.
        """
        boundaries = offered.boundaries
        if not names:
            raise InputError("Choose at least one boundary.")
        if others := [str(number) for number in names if number not in boundaries]:
            raise InputError(f"No boundary on offer has the number {some(others)}. List them, and choose again.")
        what = f"Added {some(list(dict.fromkeys(names.values())))} from USDA's boundaries"
        with database.writing(self.path, what) as db:
            return crop_fields.add(db, [(boundaries[number], name) for number, name in names.items()])

    def gather(
        self,
        *kinds: str,
        services: AnyPath | None = None,
        each: Callable[[Gathered], object] | None = None,
        cancel: Event | None = None,
    ) -> list[Gathered]:
        """Fetch these public layers, or all of them, at once. One that fails stops no other, and stays as it was.

        Args:
            services: A file of other addresses and column names.
            each: Is told of each layer as soon as it has come or failed.
            cancel: Set it, from another thread, to give up on those that have yet to come.
        """
        from spreadable.api.fetching import fetch_layers  # Loads GDAL and the web client.
        from spreadable.services.downloads import fetchable

        wanted, found = fetchable(kinds), {}
        for kind, outcome in fetch_layers(self.path, wanted, Path(services) if services else None, cancel or Event()):
            found[kind] = Gathered(kind, *((outcome, None) if isinstance(outcome, Receipt) else (None, outcome)))
            if each:
                each(found[kind])
        return [found[kind] for kind in wanted]

    def fetch(self, kind: str, *, services: AnyPath | None = None) -> Receipt:
        """Bring one public layer of the ground around the fields, in place of the one fetched before. See `gather`."""
        ((_, receipt, error),) = self.gather(kind, services=services)
        if receipt is None:
            raise error or InputError(f"No {kind} came.")
        return receipt

    @staticmethod
    def fetchable(*kinds: str) -> list[str]:
        """Return the kinds that `fetch` can bring: all of them, or these. Raises `InputError` for any other."""
        from spreadable.services.downloads import fetchable

        return list(fetchable(kinds))
