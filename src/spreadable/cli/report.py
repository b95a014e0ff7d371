"""`spreadable report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo
from spreadable.cli.options import Format, Pairs, by_ending
from spreadable.cli.views import Views
from spreadable.errors import InputError

if TYPE_CHECKING:
    from spreadable.planning.job_sheets import Orders

_FOR_THE_MACHINE = {"job-sheet": (".pdf", ".kmz"), "prescription": (".zip", ".shp", ".xml")}
_RECORDS = Views("documents", ".xlsx", ".pdf", ".csv", ".json", ".txt")


@click.command()
@options.farm
@click.argument("kind", type=click.Choice(["daily-log", "annual", *_FOR_THE_MACHINE]))
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Only this field.")
@click.option("--plan", type=Path, metavar="LOG", help="Take the jobs from this log, such as a plan's CSV.")
@click.option("--year", type=int, metavar="YEAR", help="The crop year, of a daily log or an annual report.")
@options.settings("A fact of the job; or, in a record, of each application that lacks its own.")
@options.law
@options.printed
@options.output(f"a job sheet: .pdf, .kmz. A prescription: .zip, .shp, .xml. A record: {_RECORDS.endings}")
def report(
    farm: Path,
    kind: str,
    fields: tuple[str, ...],
    plan: Path | None,
    year: int | None,
    settings: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    output: Path | None,
) -> None:
    """Write a job's sheets for the driver, or its prescription for the rate controller; or the farm's records."""
    from spreadable.checking.options import read_law
    from spreadable.cli.progress import zoning
    from spreadable.files.safe_writing import refuse_to_overwrite
    from spreadable.store.loading import load

    law, contents = read_law(rules, edition, local), load(farm).snapshot
    if kind not in _FOR_THE_MACHINE:
        from spreadable.reports import records

        if plan:
            raise InputError(f"A {kind} report is of the farm's own log. Leave out --plan.")
        _RECORDS.vet(output, [farm])
        write = records.daily_log if kind == "daily-log" else records.annual
        _RECORDS.deliver(write(contents, settings, fields, year), printed, output)
        return

    from spreadable.planning.job_sheets import orders, planned
    from spreadable.planning.usual_job import Job

    if year or printed not in (None, Format.TEXT):
        raise InputError(f"A {kind} takes no --year or --format. Give its day with --set date=, and its file with -o.")
    path = output or Path(kind + _FOR_THE_MACHINE[kind][0])
    by_ending(path, dict.fromkeys(_FOR_THE_MACHINE[kind]))
    if not output and path.exists():
        raise InputError(f"{path} exists. Name the file to write with -o.")
    refuse_to_overwrite(path, [farm])
    with zoning() as progress:
        if plan:
            found = planned(contents, law, plan, settings, fields)
        else:
            found = orders(contents, law, Job.on(contents, settings, fields), progress)
    _write(found, path)


def _write(orders: "Orders", path: Path) -> None:
    from spreadable.reports.orders import text
    from spreadable.reports.orders.saving import save

    save(orders, path)
    echo(text.lines(orders))
    echo([*(f"Warning: {each}" for each in orders.warnings), f"Wrote {path}"], err=True)
