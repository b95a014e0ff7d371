"""Each package of views has a writer for each format, under the same name. One is loaded only when it is used."""

from importlib import import_module
from typing import BinaryIO

_WRITERS = {
    ".txt": ("text", "write_text"),
    ".json": ("data", "write_json"),
    ".csv": ("data", "write_csv"),
    ".parquet": ("data", "write_parquet"),
    ".html": ("html", "write_html"),
    ".xlsx": ("workbook", "write_workbook"),
    ".pdf": ("pdf", "write_pdf"),
}


def write(package: str, result: object, ending: str, out: BinaryIO) -> None:
    module, name = _WRITERS[ending]
    getattr(import_module(f"{__package__}.{package}.{module}"), name)(result, out)
