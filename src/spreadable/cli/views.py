"""Printing a result and saving it, in the form that `--format` and the ending of `-o` choose."""

import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

import click

from spreadable.cli.options import Format, by_ending

_WRITERS = {
    ".txt": ("text", "write_text"),
    ".json": ("data", "write_json"),
    ".csv": ("data", "write_csv"),
    ".html": ("html", "write_html"),
    ".xlsx": ("workbook", "write_workbook"),
    ".pdf": ("pdf", "write_pdf"),
}
_PRINTED = {Format.TEXT: ".txt", Format.JSON: ".json", Format.CSV: ".csv"}


class Views:
    """Those of one package of `reports`, which is loaded only when it is used."""

    def __init__(self, package: str, *endings: str) -> None:
        self._package, self._writers = package, {ending: _WRITERS[ending] for ending in endings}
        self.endings = ", ".join(endings)

    def vet(self, output: Path | None, inputs: Iterable[Path | None]) -> None:
        """Before the work is done."""
        from spreadable.files.saving import refuse_to_overwrite

        if output:
            by_ending(output, self._writers)
            refuse_to_overwrite(output, inputs)

    def deliver(self, result: object, printed: Format | None, output: Path | None) -> None:
        from spreadable.files.saving import saving

        if output:
            with saving(output) as file:
                self._write(result, output.suffix.lower(), file)
        if printed or not output:
            self._write(result, _PRINTED[printed or Format.TEXT], sys.stdout.buffer)
            sys.stdout.flush()
        if output:
            click.echo(f"Wrote {output}", err=True)

    def _write(self, result: object, ending: str, out: BinaryIO) -> None:
        module, name = self._writers[ending]
        getattr(import_module(f"spreadable.reports.{self._package}.{module}"), name)(result, out)
