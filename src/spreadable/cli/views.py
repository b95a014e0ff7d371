"""Printing a result and saving it, in the form that `--format` and the ending of `-o` choose."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from spreadable.cli.options import Format, by_ending

_PRINTED = {Format.TEXT: ".txt", Format.JSON: ".json", Format.CSV: ".csv"}


class Views:
    """Those of one package of `reports`, which is loaded only when it is used."""

    def __init__(self, package: str, *endings: str) -> None:
        self._package, self._endings = package, dict.fromkeys(endings)
        self.endings = ", ".join(endings)

    def vet(self, output: Path | None, inputs: Iterable[Path | None]) -> None:
        """Before the work is done."""
        from spreadable.files.saving import refuse_to_overwrite

        if output:
            by_ending(output, self._endings)
            refuse_to_overwrite(output, inputs)

    def deliver(self, result: object, printed: Format | None, *outputs: Path | None) -> None:
        from spreadable.files.saving import saving
        from spreadable.reports.writers import write

        files = list(filter(None, outputs))
        for output in files:
            with saving(output) as file:
                write(self._package, result, output.suffix.lower(), file)
        if printed or not files:
            write(self._package, result, _PRINTED[printed or Format.TEXT], sys.stdout.buffer)
            sys.stdout.flush()
        for output in files:
            click.echo(f"Wrote {output}", err=True)
