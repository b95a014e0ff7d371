"""Each package of views has a writer for each format, under the same name. One is loaded only when it is used."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from spreadable.phrases import Wording

STREAM_WRITERS = {
    ".txt": ("text", "write_text"),
    ".json": ("data", "write_json"),
    ".csv": ("data", "write_csv"),
    ".parquet": ("data", "write_parquet"),
    ".html": ("html", "write_html"),
    ".xlsx": ("workbook", "write_workbook"),
    ".pdf": ("pdf", "write_pdf"),
    ".kmz": ("kmz", "write_kmz"),
}
PATH_WRITERS = {
    **dict.fromkeys((".geojson", ".gpkg"), ("zones", "write_zones")),
    **dict.fromkeys((".zip", ".shp", ".xml"), ("saving", "save_prescription")),
}
"""GDAL writes these, and wants a path."""


def write(package: str, result: object, ending: str, out: BinaryIO | Path) -> None:
    """Write to a stream or a path, whichever the writer for `ending` takes."""
    module, name = (STREAM_WRITERS | PATH_WRITERS)[ending]
    getattr(import_module(f"{__package__}.{package}.{module}"), name)(result, out)


def lines(package: str, result: object, wording: Wording) -> Iterable[str]:
    """Return the text for a screen."""
    found: Iterable[str] = import_module(f"{__package__}.{package}.text").lines(result, wording)
    return found
