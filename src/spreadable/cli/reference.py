"""`spreadable rules` and `spreadable template`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, by_ending
from spreadable.cli.views import Views
from spreadable.errors import InputError

_SHEETS = Views("documents", ".xlsx", ".pdf", ".html", ".csv")


@click.command("rules")
@click.argument("citation", required=False)
@click.option("--unchecked", is_flag=True, help="A checklist of what is not yet checked against the official code.")
@options.law
@options.printed
@options.output(_SHEETS.endings)
def list_rules(
    citation: str | None,
    unchecked: bool,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    output: Path | None,
) -> None:
    """List the provisions, or show those under a citation such as "NR 151.075(11)(b)3" or a rule's name."""
    from spreadable.checking.options import read_law
    from spreadable.reports import checklist, reference

    _SHEETS.vet(output, [])
    found = reference.find(read_law(rules, edition, local), citation)
    if unchecked:
        items = checklist.items(found)
        found = [each for each in found if each.has_recalled]
        sheet, lines = checklist.document(items), checklist.lines(items)
    else:
        sheet, lines = reference.document(found), (reference.details if citation else reference.listing)(found)

    if printed is Format.JSON:
        printed, lines = Format.TEXT, reference.as_json(edition, found)
    _SHEETS.deliver(sheet, printed, output, text=lambda: lines)


@click.command()
@click.argument("file", type=Path)
def template(file: Path) -> None:
    """Write a blank log: a new .xlsx with drop-down lists, or a .csv."""
    from spreadable.files.safe_writing import saving
    from spreadable.reports.template import write_headers, write_template

    write = by_ending(file, {".xlsx": write_template, ".csv": write_headers})
    if file.exists():
        raise InputError(f"{file} exists, and may hold records. Choose another name.")
    with saving(file) as out:
        write(out)
    click.echo(f"Wrote {file}")
