"""`spreadable rules` and `spreadable template`."""

import json
from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, by_ending
from spreadable.errors import InputError


@click.command("rules")
@click.argument("citation", required=False)
@click.option("--unchecked", is_flag=True, help="Only what is not yet checked against the official code.")
@options.law
@options.printed
def list_rules(
    citation: str | None,
    unchecked: bool,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
) -> None:
    """List the provisions, or show those under a citation such as "NR 151.075(11)(b)3" or a rule's name."""
    import polars as pl

    from spreadable.checking.options import read_law
    from spreadable.reports import reference

    found = reference.find(read_law(rules, edition, local), citation, unchecked=unchecked)
    if printed is Format.JSON:
        click.echo(json.dumps({"edition": edition, "provisions": list(map(reference.as_dict, found))}, indent=1))
    elif printed is Format.CSV:
        keys = ("rule", "citation", "kind", "evidence", "summary", "reading")
        click.echo(
            pl.DataFrame(map(reference.as_dict, found), schema=dict.fromkeys(keys, pl.String)).write_csv(), nl=False
        )
    else:
        click.echo("\n".join((reference.details if citation or unchecked else reference.listing)(found)))


@click.command()
@click.argument("file", type=Path)
def template(file: Path) -> None:
    """Write a blank log: a new .xlsx with drop-down lists, or a .csv."""
    from spreadable.files.saving import saving
    from spreadable.reports.template import write_headers, write_template

    write = by_ending(file, {".xlsx": write_template, ".csv": write_headers})
    if file.exists():
        raise InputError(f"{file} exists, and may hold records. Choose another name.")
    with saving(file) as out:
        write(out)
    click.echo(f"Wrote {file}")
