"""`spreadable field`: the commands that change a field's names or its ground."""

from pathlib import Path

import click

import spreadable
from spreadable.cli import options
from spreadable.cli.printing import echo_receipt

_from = click.option("--from", "from_", metavar="DATE", help="The day from which it holds, if not today.")


@click.group()
@options.farm
@click.pass_context
def field(context: click.Context, farm: Path) -> None:
    """Rename, alias, split, merge or retire a field. Its history follows the ground."""
    context.obj = farm


@field.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--from", "from_", metavar="DATE", help="If NEW has meant other ground: the day from which it means this."
)
@click.pass_obj
def rename(farm: Path, old: str, new: str, from_: str | None) -> None:
    """Give a field a new name. The old one still means it."""
    echo_receipt(spreadable.Farm(farm).rename_field(old, new, from_=from_))


@field.command()
@click.argument("name")
@click.argument("other")
@click.option("--move", is_flag=True, help="Take it from the field that it was wrongly given to, with its records.")
@click.pass_obj
def alias(farm: Path, name: str, other: str, move: bool) -> None:
    """Give a field one more name, such as the hauler's."""
    echo_receipt(spreadable.Farm(farm).alias_field(name, other, move=move))


@field.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.pass_obj
def elsewhere(farm: Path, names: tuple[str, ...]) -> None:
    """Say that names in the log are of other ground, and none of the farm's fields."""
    echo_receipt(spreadable.Farm(farm).answer(names, {"field_meant": "none"}))


@field.command()
@click.argument("name")
@click.argument("file", type=Path)
@_from
@click.option("--crs", metavar="CRS", help="The file's coordinates, as in EPSG:3071.")
@click.pass_obj
def split(farm: Path, name: str, file: Path, from_: str | None, crs: str | None) -> None:
    """Split a field into the named pieces in a file, which must cover it."""
    echo_receipt(spreadable.Farm(farm).split_field(name, file, from_=from_, crs=crs))


@field.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--into", metavar="NEW", required=True, help="The name of the whole.")
@_from
@click.pass_obj
def merge(farm: Path, names: tuple[str, ...], into: str, from_: str | None) -> None:
    """Make several fields one. Each part keeps its own history."""
    echo_receipt(spreadable.Farm(farm).merge_fields(names, into, from_=from_))


@field.command()
@click.argument("name")
@_from
@click.pass_obj
def retire(farm: Path, name: str, from_: str | None) -> None:
    """Take a field off the map. Its records stay with its ground."""
    echo_receipt(spreadable.Farm(farm).retire_field(name, from_=from_))
