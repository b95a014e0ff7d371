"""The commands that find a place, and bring in what the state and USDA publish."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import spreadable
from spreadable.cli import options
from spreadable.cli.flags import command, remember_farm, with_flags
from spreadable.cli.options import Format, Outputs, Pairs
from spreadable.cli.printing import TERMINAL, deliver, echo, echo_done, echo_receipt, echo_troubles
from spreadable.errors import InputError

if TYPE_CHECKING:
    from spreadable.api.public_data import Gathered


@click.command(context_settings={"ignore_unknown_options": True})  # A longitude begins like an option.
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@options.printed
@options.output(".csv, .json or .txt")
@options.services
def place(words: tuple[str, ...], printed: Format | None, output: Outputs, services: Path | None) -> None:
    """Find a town, a village or coordinates, with no network; or a section, as in "T24N R24E S12", online."""
    deliver(spreadable.place(" ".join(words), services=services), printed, output)


@click.command()
@options.farm
@click.argument("file", type=Path)
@click.option("--near", metavar="PLACE", required=True, help="A town, coordinates or a section.")
@click.option("--miles", type=float, default=1, help="How far around it to look. Default: 1.")
@options.pairs("--take", "NUMBER=NAME", "Add that boundary as a field. Those of one name become one field.")
@click.option("--crs", metavar="CRS", help="The file's coordinates, if it names none.")
@options.printed
@options.output(".kml, .geojson, .gpkg, .csv or .json")
def boundaries(
    farm: Path,
    file: Path,
    near: str,
    miles: float,
    take: Pairs,
    crs: str | None,
    printed: Format | None,
    output: Outputs,
) -> None:
    """List USDA's crop boundaries around a place, or take some as fields, with their crop history."""
    if not all(number.isdecimal() for number in take):
        raise InputError('--take needs the number of a boundary and a name, as in --take "3=North 40".')
    opened = spreadable.Farm(farm)
    offered = opened.crop_boundaries(file, near, miles=miles, crs=crs)
    if printed or output or not take:
        deliver(offered, printed, output)
    if take:
        echo_receipt(opened.take_boundaries(offered, {int(number): name for number, name in take.items()}))
    else:
        echo(['Nothing was stored. Add --take "NUMBER=NAME" for each that is yours; -o FILE.kml shows them.'], err=True)


@click.command(
    epilog="KIND is soils, streams, lakes, wetlands, wells, elevation, roads, sections or photo. With none, all come."
)
@click.argument("farm", type=Path, required=False, callback=remember_farm)
@click.argument("kinds", metavar="[KIND]...", nargs=-1)
@click.option("--check", is_flag=True, help="Try each service on a sample place, with no farm.")
@options.services
def fetch(farm: Path | None, kinds: tuple[str, ...], check: bool, services: Path | None) -> None:
    """Bring public maps of the ground around the fields, in place of those fetched before."""
    if check and farm:
        raise InputError("--check tries the services, and takes no farm. Run: spreadable fetch --check")
    if not check and not farm:
        raise InputError("Name the farm, as in: spreadable fetch farm.gpkg. Or try the services with --check.")
    if not (_fetch(farm, kinds, services) if farm else _try_services(services)):
        raise SystemExit(2)


def _fetch(path: Path, kinds: tuple[str, ...], services: Path | None) -> bool:
    """Fetch the layers, print each outcome, and return whether all succeeded."""
    from spreadable.api.public_data import SILURIAN_MAP

    farm = spreadable.Farm(path)
    outcomes = farm.gather(*kinds, services=services, each=_echo_outcome)
    if failed := [each.kind for each in outcomes if each.error]:
        came = ", ".join(each.kind for each in outcomes if each.receipt) or "nothing"
        echo([f"Came: {came}. Did not: {', '.join(failed)}. To try again: {command('fetch', *failed)}"], err=True)
    if not kinds and not farm.table("bedrock").height and "bedrock" not in farm.snapshot.site.rasters:
        step = command("import", "bedrock FILE")
        echo_done([f"Depth to Silurian bedrock has no service. Download it from {SILURIAN_MAP} and run: {step}"])
    return not failed


def _echo_outcome(outcome: "Gathered") -> None:
    kind, receipt, error = outcome
    if receipt:
        echo_done([*receipt.notes, *map(TERMINAL.said, receipt.next_steps)])
        echo_troubles("Warning", receipt.warnings)
    if error:
        why = with_flags(str(error), error.actions)
        echo([f"Error: No {kind} fetched, and the farm's {kind} layer is as it was. {why}"], err=True)


def _try_services(services: Path | None) -> bool:
    """Return whether every service answered."""
    passed = True
    for trial in spreadable.check_services(services):
        echo([f"{'ok' if trial.passed else 'FAILED':<7}{trial.kind:<10}{with_flags(trial.account, trial.actions)}"])
        passed &= trial.passed
    return passed


COMMANDS = (place, boundaries, fetch)
