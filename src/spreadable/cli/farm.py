"""The commands that make, change and show a farm file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spreadable.cli.options import Columns, pairs

if TYPE_CHECKING:
    from spreadable.farm.changes import Receipt

_KINDS = (
    "fields, wells, bedrock, soils, conduits, channels, depressions, streams, lakes, water-conduits, wetlands "
    "or elevation."
)
_TROUBLES_SHOWN = 20

FarmFile = Annotated[Path, typer.Argument(metavar="FARM", help="The farm file, such as farm.gpkg.")]
Kind = Annotated[str, typer.Argument(metavar="KIND", help=_KINDS)]


def init(
    farm: FarmFile,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="FACT=VALUE", help="A fact of the farm. FACT= clears one.")
    ] = None,
) -> None:
    """Make a farm file; or, with --set, change the facts of one."""
    from spreadable.farm.farm import Farm
    from spreadable.farm.holdings import command

    facts = pairs("--set", settings)
    if facts and farm.is_file() and farm.stat().st_size:
        Farm(farm).set(facts)
        _echo([f"Changed {', '.join(facts)} in {farm}."])
    else:
        Farm.create(farm, facts)
        _echo([f"Made {farm}. Next: {command('import', farm, 'fields FILE')}"])


def import_(
    farm: FarmFile,
    kind: Kind,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A GIS file, a raster or a table.")],
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="FACT=VALUE", help="A fact for each one that lacks its own.")
    ] = None,
    columns: Columns = None,
    crs: Annotated[str | None, typer.Option("--crs", metavar="CRS", help="Its coordinates, as in EPSG:3071.")] = None,
    layer: Annotated[str | None, typer.Option(metavar="NAME", help="Which of the file's layers to read.")] = None,
) -> None:
    """Add a file to the farm, in place of whatever that file brought before."""
    from spreadable.farm.farm import Farm

    facts, meanings = pairs("--set", settings), pairs("--column", columns)
    _report(Farm(farm).import_(kind, file, set=facts, columns=meanings, crs=crs, layer=layer))


def confirm(farm: FarmFile, kinds: Annotated[list[str], typer.Argument(metavar="KIND...", help=_KINDS)]) -> None:
    """State that the map holds every one of these near the fields, even if that is none."""
    from spreadable.farm.farm import Farm

    _report(Farm(farm).confirm(*kinds))


def show(
    farm: FarmFile,
    printed: Annotated[Literal["text", "json"], typer.Option("--format", help="What to print.")] = "text",
) -> None:
    """Say what the farm holds, and what is missing."""
    from spreadable.farm.contents import load
    from spreadable.reports import inventory

    contents = load(farm)
    if printed == "json":
        typer.echo(json.dumps(inventory.as_dict(contents), indent=1))
    else:
        typer.echo("\n".join(inventory.lines(contents)))


def remove(
    farm: FarmFile,
    kind: Kind,
    file: Annotated[str | None, typer.Option(metavar="NAME", help="Only what this file brought.")] = None,
    names: Annotated[list[str] | None, typer.Option("--name", metavar="NAME", help="Only those of this name.")] = None,
) -> None:
    """Remove all of a kind from the farm, or some of it."""
    from spreadable.farm.farm import Farm

    _report(Farm(farm).remove(kind, file=file, names=names or ()))


def export(
    farm: FarmFile,
    kind: Kind,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help=".gpkg, .geojson, .kml, .zip, .csv or .tif")
    ],
) -> None:
    """Write one kind to a file that import reads back."""
    from spreadable.farm.contents import load
    from spreadable.farm.exporting import export
    from spreadable.farm.holdings import layer_named

    _report(export(load(farm), layer_named(kind), output))


def propose(
    farm: FarmFile,
    subject: Annotated[str, typer.Argument(metavar="depressions|channels|risk-rank")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write it, to edit and import.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Store it in the farm as it is.")] = False,
) -> None:
    """Suggest closed depressions, flow channels or risk ranks, by our own method."""
    from spreadable.farm.contents import load
    from spreadable.farm.proposals import propose
    from spreadable.reports.inventory import proposal_lines

    proposal = propose(load(farm), subject)
    _echo(proposal_lines(proposal))
    if output:
        _echo([proposal.save(output)])
    if accept:
        _report(proposal.accept())
    elif not output:
        _echo(["Nothing was stored. Add --accept to store it, or -o FILE to edit it first."])


def _report(receipt: "Receipt") -> None:
    _echo(receipt.notes)
    for label, troubles in (("Problem", receipt.problems), ("Warning", receipt.warnings)):
        _echo((f"{label}: {each}" for each in troubles[:_TROUBLES_SHOWN]), err=True)
        if len(troubles) > _TROUBLES_SHOWN:
            _echo([f"And {len(troubles) - _TROUBLES_SHOWN:,} more."], err=True)
    if receipt.problems:
        _echo(["What could not be read is stored as unknown. Correct the file, and import it again."], err=True)
        raise typer.Exit(2)


def _echo(lines: Iterable[str], *, err: bool = False) -> None:
    from spreadable.reports.layout import plain

    for line in lines:
        typer.echo(plain(line), err=err)


COMMANDS = (init, import_, confirm, show, remove, export, propose)
