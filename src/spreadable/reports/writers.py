"""Each package of views has a writer for each format, under the same name. One is loaded only when it is used."""

from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from spreadable.files.safe_writing import saving

_WRITERS = {
    ".txt": ("text", "write_text"),
    ".json": ("data", "write_json"),
    ".csv": ("data", "write_csv"),
    ".parquet": ("data", "write_parquet"),
    ".html": ("html", "write_html"),
    ".xlsx": ("workbook", "write_workbook"),
    ".pdf": ("pdf", "write_pdf"),
}
_LAYERS = (".geojson", ".gpkg")
"""GDAL writes these, and wants a path."""


def write(package: str, result: object, ending: str, out: BinaryIO) -> None:
    module, name = _WRITERS[ending]
    getattr(import_module(f"{__package__}.{package}.{module}"), name)(result, out)


def save(package: str, result: object, path: Path) -> None:
    if path.suffix.lower() in _LAYERS:
        import_module(f"{__package__}.{package}.zones").write_zones(result, path)
        return
    with saving(path) as out:
        write(package, result, path.suffix.lower(), out)
