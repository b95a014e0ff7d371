"""The command that brings public layers into a farm."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo, echo_receipt
from spreadable.cli.flags import command, remember_farm, with_flags
from spreadable.errors import InputError


@click.command(epilog="KIND is soils, streams, lakes, wetlands, wells or elevation. With none, all are fetched.")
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
    if not (_fetch(farm, kinds, services) if farm else _check(services)):
        raise SystemExit(2)


def _fetch(path: Path, kinds: tuple[str, ...], services: Path | None) -> bool:
    """Whether every kind came. One that fails does not hold up the others."""
    from spreadable.api.farm import Farm
    from spreadable.services import ServiceError
    from spreadable.services.downloads import fetchable

    farm, failed = Farm(path), []
    for kind in fetchable(kinds):
        try:
            echo_receipt(farm.fetch(kind, services=services))
        except ServiceError as error:
            why = with_flags(str(error), error.actions)
            echo([f"Error: No {kind} fetched, and the farm's {kind} layer is as it was. {why}"], err=True)
            failed.append(kind)
    if failed:
        echo([f"To try again: {command('fetch', *failed)}"], err=True)
    return not failed


def _check(services: Path | None) -> bool:
    from spreadable.services.health_check import check_services

    passed = True
    for trial in check_services(services):
        echo([f"{'ok' if trial.passed else 'FAILED':<7}{trial.kind:<10}{with_flags(trial.account, trial.actions)}"])
        passed &= trial.passed
    return passed
