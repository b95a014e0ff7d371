"""The commands that make, change and show a farm file."""

from pathlib import Path

import click

import spreadable
from spreadable.api.report_types import InventoryReport
from spreadable.cli import options
from spreadable.cli.flags import command
from spreadable.cli.options import Format, Outputs, Pairs
from spreadable.cli.printing import TERMINAL, deliver, echo, echo_done, echo_receipt
from spreadable.cli.record_commands import echo_verdicts, verdicts_on

_KINDS = (
    "KIND is fields, wells, bedrock, soils, conduits, channels, depressions, streams, lakes, water-conduits, wetlands, "
    "well-compensation-areas, conduit-drainage or elevation; for maps only: roads, sections, entrances or photo; "
    "a plain table: sources, crops, soil-tests, fertilizer, herd, log, storage or weather; or track."
)


@click.command()
@options.farm
@options.settings("A fact of the farm. FACT= clears one.")
def init(farm: Path, settings: Pairs) -> None:
    """Make a farm file; or, with --set, change the facts of one."""
    if settings and farm.is_file() and farm.stat().st_size:
        spreadable.Farm(farm).set(settings)
        echo_done([f"Changed {', '.join(settings)} in {farm}."])
    else:
        spreadable.Farm.create(farm, settings)
        echo_done([f"Made {farm}. Next: {command('import', 'fields FILE')}"])


@click.command("import", epilog=_KINDS)
@options.farm
@click.argument("kind")
@click.argument("file", type=Path)
@options.settings("A fact for each one that lacks its own.")
@options.columns
@click.option("--crs", metavar="CRS", help="A map's coordinates, as in EPSG:3071.")
@click.option("--layer", metavar="NAME", help="Which of a map's layers to read.")
@click.option("--unit", metavar="ft|in|cm|m", help="Of a map's depths, if it names none.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@click.option("--replace", is_flag=True, help="Drop all else of this kind.")
def import_(
    farm: Path,
    kind: str,
    file: Path,
    settings: Pairs,
    columns: Pairs,
    crs: str | None,
    layer: str | None,
    unit: str | None,
    dry_run: bool,
    replace: bool,
) -> None:
    """Add a file to the farm. Its rows take the place of those with the same keys. A log is only ever added to."""
    opened = spreadable.Farm(farm)
    with opened.one_change():
        receipt = opened.import_(
            kind, file, set=settings, columns=columns, crs=crs, layer=layer, unit=unit, dry_run=dry_run, replace=replace
        )
        verdicts = verdicts_on(opened, receipt)
    try:
        echo_receipt(receipt)
    finally:
        echo_verdicts(*verdicts)


@click.command(
    "set",
    epilog="The key is the field or the source, with the year of a crop, or the date of a test or a dressing.",
)
@options.farm
@click.argument("kind")
@options.settings("The row's key, or a cell. FACT= clears one.")
@click.option("--row", type=int, metavar="NUMBER", help="Which row, where its key has several.")
@click.option("--add", is_flag=True, help="Add a row to its key's others: a second crop, or another sample.")
def set_row(farm: Path, kind: str, settings: Pairs, row: int | None, add: bool) -> None:
    """Add a row to a table, or change the one with that key."""
    echo_receipt(spreadable.Farm(farm).set_row(kind, settings, row=row, add=add))


@click.command(epilog=_KINDS)
@options.farm
@click.argument("kinds", metavar="KIND...", nargs=-1, required=True)
def confirm(farm: Path, kinds: tuple[str, ...]) -> None:
    """State that the map holds every one of these near the fields, even if that is none."""
    echo_receipt(spreadable.Farm(farm).confirm(*kinds))


@click.command()
@options.farm
@options.printed
@options.output(InventoryReport.endings)
def show(farm: Path, printed: Format | None, output: Outputs) -> None:
    """Say what the farm holds, and what is missing."""
    deliver(spreadable.Farm(farm).show(), printed, output)


@click.command(epilog=_KINDS)
@options.farm
@click.argument("kind")
@click.option("--file", metavar="NAME", help="Only what this file brought.")
@click.option("--name", "names", metavar="NAME", multiple=True, help="The one of this name, field or log id.")
@click.option("--reason", metavar="TEXT", default="", help="Why an entry of the log is withdrawn.")
@options.settings("Part of the key of the row to remove.")
@click.option("--row", type=int, metavar="NUMBER", help="The row or feature of this number.")
@click.option("--all", "all_", is_flag=True, help="Every row of that name or key; or, with neither, of the kind.")
def remove(
    farm: Path,
    kind: str,
    file: str | None,
    names: tuple[str, ...],
    reason: str,
    settings: Pairs,
    row: int | None,
    all_: bool,
) -> None:
    """Remove one row or feature, or what one file brought. The log's history keeps what is removed from it."""
    echo_receipt(
        spreadable.Farm(farm).remove(kind, file=file, names=names, set=settings, row=row, all=all_, reason=reason)
    )


@click.command()
@options.farm
def undo(farm: Path) -> None:
    """Take back the last change that is not yet undone. The log keeps every version."""
    echo_receipt(spreadable.Farm(farm).undo())


@click.command(epilog=_KINDS)
@options.farm
@click.argument("kind")
@options.output(".gpkg, .geojson, .kml, .zip, .csv or .tif; for a table, .csv or .xlsx", required=True)
def export(farm: Path, kind: str, output: Outputs) -> None:
    """Write one kind to a file that import reads back."""
    opened = spreadable.Farm(farm)
    for path in output.paths:
        echo_receipt(opened.export(kind, path, force=output.force))


@click.command()
@options.farm
@click.argument("subject", metavar="depressions|channels|risk-rank")
@options.output("it to a file, to edit and import")
@click.option("--accept", is_flag=True, help="Store it in the farm as it is.")
def propose(farm: Path, subject: str, output: Outputs, accept: bool) -> None:
    """Suggest closed depressions, flow channels or risk ranks, by our own method."""
    if subject != "risk-rank":
        echo(["Tracing the flow of water. The first time takes about half a minute."], err=True)
    proposal = spreadable.Farm(farm).propose(subject)
    echo(proposal.lines(TERMINAL))
    for path in output.paths:
        echo_receipt(proposal.save(path, force=output.force))
    if accept:
        echo_receipt(proposal.accept())
    elif not output:
        echo(["Nothing was stored. Add --accept to store it, or -o FILE to edit it first."])


COMMANDS = (init, import_, set_row, confirm, show, remove, undo, export, propose)
