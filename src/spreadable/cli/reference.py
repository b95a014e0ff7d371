"""`spreadable rules` and `spreadable template`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spreadable.cli.options import Books, EditionName, Format, Printed, by_ending
from spreadable.errors import InputError


def rules(
    citation: Annotated[str | None, typer.Argument(metavar="[CITATION]", help='Such as "NR 151.075(11)(b)3".')] = None,
    unchecked: Annotated[
        bool, typer.Option("--unchecked", help="Only what is not yet checked against the code.")
    ] = False,
    books: Books = None,
    edition: EditionName = "in-force",
    printed: Printed = None,
) -> None:
    """List the provisions, or show those under one citation."""
    import polars as pl

    from spreadable.law.books import load
    from spreadable.reports import reference

    found = reference.find(load(books, edition), citation, unchecked=unchecked)
    if printed is Format.JSON:
        typer.echo(json.dumps({"edition": edition, "provisions": list(map(reference.as_dict, found))}, indent=1))
    elif printed is Format.CSV:
        keys = ("rule", "citation", "kind", "evidence", "summary", "reading")
        typer.echo(
            pl.DataFrame(map(reference.as_dict, found), schema=dict.fromkeys(keys, pl.String)).write_csv(), nl=False
        )
    else:
        typer.echo("\n".join((reference.details if citation or unchecked else reference.listing)(found)))


def template(file: Annotated[Path, typer.Argument(metavar="FILE", help="A new .xlsx or .csv.")]) -> None:
    """Write a blank log, with drop-down lists."""
    from spreadable.files.saving import saving
    from spreadable.reports.template import write_headers, write_template

    write = by_ending(file, {".xlsx": write_template, ".csv": write_headers})
    if file.exists():
        raise InputError(f"{file} exists, and may hold records. Choose another name.")
    with saving(file) as out:
        write(out)
    typer.echo(f"Wrote {file}")
