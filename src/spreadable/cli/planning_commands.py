"""The commands that look ahead: `map`, `budget`, `week`, `plan`, `plan-line` and `roll`."""

from pathlib import Path
from typing import Unpack

import click

import spreadable
from spreadable.api.paper_reports import WhatIfReport
from spreadable.api.report_types import BudgetReport, MapReport, PlanReport, WeekReport
from spreadable.cli import options
from spreadable.cli.options import Format, LawFlags, Outputs, Pairs
from spreadable.cli.printing import deliver, echo_receipt, echo_troubles, hides_troubles, progress_bar, zoning

_YEAR = click.option("--year", type=int, metavar="YEAR", required=True, help="The crop year: the year of the harvest.")


@click.command("map")
@options.farm
@options.settings("A fact of every job. With a date, the map is of that one job.")
@options.law
@options.printed
@options.output(MapReport.endings)
def map_(farm: Path, settings: Pairs, printed: Format | None, output: Outputs, **law: Unpack[LawFlags]) -> None:
    """Show where on each field manure may go, and how much. --set form= and --set method= choose the jobs."""
    output.vet(MapReport, [farm])
    with zoning() as progress:
        report = spreadable.Farm(farm).map(set=settings, progress=progress, **law)
    deliver(report, printed, output, brief=report.totals)
    echo_troubles("Warning", report.warnings)


@click.command()
@options.farm
@_YEAR
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Only this field, with its arithmetic.")
@options.settings("A fact of the farm, of every field, or of each logged application that lacks its own.")
@options.details
@options.printed
@options.output(BudgetReport.endings)
def budget(
    farm: Path,
    year: int,
    fields: tuple[str, ...],
    settings: Pairs,
    details: bool,
    printed: Format | None,
    output: Outputs,
) -> None:
    """Show each field's N, P2O5 and K2O: what its crop needs, and what it has been given."""
    output.vet(BudgetReport, [farm])
    report = spreadable.Farm(farm).budget(year, fields=fields, set=settings)
    deliver(report.detailed() if details else report, printed, output, brief=lambda: [report.headline])
    if hides_troubles(printed, output):
        echo_troubles("Warning", report.warnings)


@click.command()
@options.farm
@click.option("--forecast", type=Path, metavar="FILE", help="A saved reply of the Weather Service's gridpoints.")
@click.option("--now", metavar="TIME", help="Start from this time, as in 2026-10-14T06:00. It is local.")
@options.settings("A fact of the job, or of the ground today.")
@options.law
@options.services
@options.details
@options.printed
@options.output(WeekReport.endings)
def week(
    farm: Path,
    forecast: Path | None,
    now: str | None,
    settings: Pairs,
    services: Path | None,
    details: bool,
    printed: Format | None,
    output: Outputs,
    **law: Unpack[LawFlags],
) -> None:
    """Show when in the next seven days a job may be done on each field, and how much each can take."""
    output.vet(WeekReport, [farm, forecast])
    with zoning() as progress:
        report = spreadable.Farm(farm).week(
            forecast=forecast, now=now, set=settings, services=services, progress=progress, **law
        )
    deliver(report.detailed() if details else report, printed, output)
    echo_troubles("Warning", report.warnings)


@click.command()
@options.farm
@_YEAR
@click.option("--years", type=int, default=1, metavar="N", help="Plan so many crop years, by each field's rotation.")
@click.option("--keep", is_flag=True, help="Store it in the farm, as the next version of its plan.")
@click.option("--fresh", is_flag=True, help="Take no terms, pins, bars or lines from the kept plan.")
@click.option("--pin", "pins", metavar="FIELD[=SOURCE,WINDOW,METHOD,RATE]", multiple=True, help="It must have a pass.")
@click.option("--bar", "bars", metavar="FIELD", multiple=True, help="It gets nothing.")
@options.settings("A term of the plan, such as methods=injected; or a fact of every pass.")
@options.law
@options.details
@options.printed
@options.output(PlanReport.endings)
def plan(
    farm: Path,
    year: int,
    years: int,
    keep: bool,
    fresh: bool,
    pins: tuple[str, ...],
    bars: tuple[str, ...],
    settings: Pairs,
    details: bool,
    printed: Format | None,
    output: Outputs,
    **law: Unpack[LawFlags],
) -> None:
    """Put the manure where it is legal and crops can use it. The CSV is a log that check reads back."""
    output.vet(PlanReport, [farm])
    with progress_bar("Planning fields", shown_from=100) as progress:
        report = spreadable.Farm(farm).plan(
            year, years=years, keep=keep, fresh=fresh, pins=pins, bars=bars, set=settings, progress=progress, **law
        )
    deliver(report.detailed() if details else report, printed, output, brief=lambda: [report.headline])
    if hides_troubles(printed, output):
        echo_troubles("Warning", report.warnings)


@click.command("plan-line")
@options.farm
@click.argument("line")
@click.option("--pin", "state", flag_value="pinned", default=True, help="Planning again keeps it. This is the default.")
@click.option("--bar", "state", flag_value="barred", help="It is not hauled, and its field gets nothing in its window.")
@click.option("--free", "state", flag_value="free", help="Planning again may change it.")
@options.settings("Its new date, source, method, rate or acres.")
@options.law
def plan_line(farm: Path, line: str, state: str, settings: Pairs, **law: Unpack[LawFlags]) -> None:
    """Change, pin or bar a line of the kept plan, such as 2027-3. It is judged at once."""
    echo_receipt(spreadable.Farm(farm).plan_line(line, set=settings, state=state, **law))


@click.command()
@options.farm
@_YEAR
def roll(farm: Path, year: int) -> None:
    """Go into a new crop year: list its crops, carry the stocks forward, and say which samples fall due."""
    echo_receipt(spreadable.Farm(farm).roll(year))


@click.command("what-if")
@options.farm
@_YEAR
@options.pairs("--head", "GROUP=HEAD", "A group's new size, or a change such as +200.")
@click.option("--without", metavar="FIELD", multiple=True, help="This field is lost.")
@options.pairs("--capacity", "SOURCE=AMOUNT", "A source's new capacity, or a new pit for it, such as +2000000.")
@options.details
@options.law
@options.printed
@options.output(WhatIfReport.endings)
def what_if(
    farm: Path,
    year: int,
    head: Pairs,
    without: tuple[str, ...],
    capacity: Pairs,
    details: bool,
    printed: Format | None,
    output: Outputs,
    **law: Unpack[LawFlags],
) -> None:
    """Compare the kept plan with more or fewer head, a field lost or a new pit. The farm is not changed."""
    output.vet(WhatIfReport, [farm])
    with zoning() as progress:
        report = spreadable.Farm(farm).what_if(
            year, head=head, without=without, capacity=capacity, progress=progress, **law
        )
    deliver(report.detailed() if details else report, printed, output)


COMMANDS = (map_, budget, week, plan, plan_line, roll, what_if)
