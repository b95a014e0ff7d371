"""The report of the places that some words may mean."""

from collections.abc import Sequence
from typing import Any

from spreadable.land.towns import Place
from spreadable.phrases import counted
from spreadable.reports.document import Document, Item, Listing
from spreadable.reports.renderers.serialiser import CsvRows

_COLUMNS = ("name", "county", "latitude", "longitude", "kind")


def document(places: Sequence[Place]) -> Document:
    items = [Item(f"{each.latitude:.5f}, {each.longitude:.5f}", str(each)) for each in places]
    return Document(counted(len(places), "place") + ", best first" * (len(places) > 1), [Listing("", items)], footer="")


def as_json(places: Sequence[Place]) -> dict[str, Any]:
    return {"places": [each._asdict() for each in places]}


def as_csv(places: Sequence[Place]) -> CsvRows:
    return CsvRows.of(_COLUMNS, [each._asdict() for each in places])
