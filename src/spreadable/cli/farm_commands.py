"""The commands that make, change and show a farm file."""

import json
from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo, echo_receipt
from spreadable.cli.flags import command, with_flags
from spreadable.cli.log import echo_verdicts
from spreadable.cli.options import Pairs

_KINDS = (
    "KIND is fields, wells, bedrock, soils, conduits, channels, depressions, streams, lakes, water-conduits, wetlands "
    "or elevation; a plain table: sources, crops, soil-tests, fertilizer, log, storage or weather; or track."
)


@click.command()
@options.farm
@options.settings("A fact of the farm. FACT= clears one.")
def init(farm: Path, settings: Pairs) -> None:
    """Make a farm file; or, with --set, change the facts of one."""
    from spreadable.api.farm import Farm

    if settings and farm.is_file() and farm.stat().st_size:
        Farm(farm).set(settings)
        echo([f"Changed {', '.join(settings)} in {farm}."])
    else:
        Farm.create(farm, settings)
        echo([f"Made {farm}. Next: {command('import', 'fields FILE')}"])


@click.command("import", epilog=_KINDS)
@options.farm
@click.argument("kind")
@click.argument("file", type=Path)
@options.settings("A fact for each one that lacks its own.")
@options.columns
@click.option("--crs", metavar="CRS", help="A map's coordinates, as in EPSG:3071.")
@click.option("--layer", metavar="NAME", help="Which of a map's layers to read.")
def import_(
    farm: Path, kind: str, file: Path, settings: Pairs, columns: Pairs, crs: str | None, layer: str | None
) -> None:
    """Add a file to the farm, in place of whatever that file brought before. A log is only ever added to."""
    from spreadable.api.farm import Farm
    from spreadable.farm.kinds import TableKind, kind_named
    from spreadable.law import books

    receipt = Farm(farm).import_(kind, file, set=settings, columns=columns, crs=crs, layer=layer)
    try:
        echo_receipt(receipt)
    finally:
        if receipt.entries or kind_named(kind) is TableKind.TRACK:
            echo_verdicts(farm, books.load(), receipt.entries)


@click.command(epilog=_KINDS)
@options.farm
@click.argument("kinds", metavar="KIND...", nargs=-1, required=True)
def confirm(farm: Path, kinds: tuple[str, ...]) -> None:
    """State that the map holds every one of these near the fields, even if that is none."""
    from spreadable.api.farm import Farm

    echo_receipt(Farm(farm).confirm(*kinds))


@click.command()
@options.farm
@click.option("--format", "printed", type=click.Choice(["text", "json"]), default="text")
def show(farm: Path, printed: str) -> None:
    """Say what the farm holds, and what is missing."""
    from spreadable.api.farm import Farm
    from spreadable.reports import inventory

    stored = Farm(farm).stored
    if printed == "json":
        click.echo(json.dumps(inventory.as_dict(stored, with_flags), indent=1))
    else:
        click.echo("\n".join(inventory.lines(stored, with_flags)))


@click.command(epilog=_KINDS)
@options.farm
@click.argument("kind")
@click.option("--file", metavar="NAME", help="Only what this file brought.")
@click.option("--name", "names", metavar="NAME", multiple=True, help="Only those of this name, field or log id.")
@click.option("--reason", metavar="TEXT", default="", help="Why an entry of the log is withdrawn.")
def remove(farm: Path, kind: str, file: str | None, names: tuple[str, ...], reason: str) -> None:
    """Remove all of a kind from the farm, or some of it. The log's history keeps what is removed from it."""
    from spreadable.api.farm import Farm

    echo_receipt(Farm(farm).remove(kind, file=file, names=names, reason=reason))


@click.command(epilog=_KINDS)
@options.farm
@click.argument("kind")
@options.output(".gpkg, .geojson, .kml, .zip, .csv or .tif; for a table, .csv or .xlsx", required=True)
def export(farm: Path, kind: str, output: Path) -> None:
    """Write one kind to a file that import reads back."""
    from spreadable.api.farm import Farm

    echo_receipt(Farm(farm).export(kind, output))


@click.command()
@options.farm
@click.argument("subject", metavar="depressions|channels|risk-rank")
@options.output("it to a file, to edit and import")
@click.option("--accept", is_flag=True, help="Store it in the farm as it is.")
def propose(farm: Path, subject: str, output: Path | None, accept: bool) -> None:
    """Suggest closed depressions, flow channels or risk ranks, by our own method."""
    from spreadable.api.farm import Farm
    from spreadable.reports.inventory import proposal_lines

    if subject != "risk-rank":
        echo(["Tracing the flow of water. The first time takes about half a minute."], err=True)
    proposal = Farm(farm).propose(subject)
    echo(proposal_lines(proposal, with_flags))
    if output:
        echo_receipt(proposal.save(output))
    if accept:
        echo_receipt(proposal.accept())
    elif not output:
        echo(["Nothing was stored. Add --accept to store it, or -o FILE to edit it first."])


COMMANDS = (init, import_, confirm, show, remove, export, propose)
