"""Printing a result and saving it, in the form that `--format` and the ending of `-o` choose."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from spreadable.cli.options import Format, by_ending

_PRINTED = {Format.TEXT: ".txt", Format.JSON: ".json", Format.CSV: ".csv"}
Lines = Callable[[], Iterable[str]]


class Views:
    """Those of one package of `reports`, which is loaded only when it is used."""

    def __init__(self, package: str, *endings: str) -> None:
        self._package, self._endings = package, dict.fromkeys(endings)
        self.endings = ", ".join(endings)

    def vet(self, output: Path | None, inputs: Iterable[Path | None]) -> None:
        """Before the work is done."""
        from spreadable.files.safe_writing import refuse_to_overwrite

        if output:
            refuse_to_overwrite(output, inputs)
            by_ending(output, self._endings)

    def deliver(
        self,
        result: object,
        printed: Format | None,
        *outputs: Path | None,
        text: Lines | None = None,
        brief: Lines = list,
    ) -> None:
        """`text` is for the screen, where that differs from a file's. `brief` is printed beside files alone."""
        from spreadable.reports.writers import save, write

        files = list(filter(None, outputs))
        for output in files:
            save(self._package, result, output)
        if files and not printed:
            _echo(brief())
        elif text and printed in (None, Format.TEXT):
            _echo(text())
        else:
            write(self._package, result, _PRINTED[printed or Format.TEXT], sys.stdout.buffer)
            sys.stdout.flush()
        for output in files:
            click.echo(f"Wrote {output}", err=True)


def _echo(lines: Iterable[str]) -> None:
    if words := "\n".join(lines):
        click.echo(words)
