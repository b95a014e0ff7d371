"""The commands of a farm's records: `record`, `history`, `audit` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import click

import spreadable
from spreadable.api.paper_reports import PackageReport
from spreadable.api.report_types import (
    REPORT_KINDS,
    HistoryReport,
    JobSheetReport,
    RankingReport,
    RecordReport,
)
from spreadable.cli import options
from spreadable.cli.flags import command
from spreadable.cli.options import Format, LawFlags, Outputs, Pairs
from spreadable.cli.printing import (
    TERMINAL,
    deliver,
    echo,
    echo_receipt,
    echo_troubles,
    hides_troubles,
    progress_bar,
    show,
    zoning,
)
from spreadable.errors import Problem

if TYPE_CHECKING:
    from spreadable.store.receipts import Receipt


@click.command()
@options.farm
@options.settings("A fact of the application. In a correction, FACT= clears one.")
@click.option("--correct", metavar="ID", multiple=True, help="Add a new version of this entry.")
@click.option("--restore", is_flag=True, help="Bring back the withdrawn entry that is corrected.")
@click.option("--reason", metavar="TEXT", default="", help="Why it is corrected.")
@options.law
@options.details
def record(
    farm: Path,
    settings: Pairs,
    correct: tuple[str, ...],
    restore: bool,
    reason: str,
    details: bool,
    **law: Unpack[LawFlags],
) -> None:
    """Add an application to the log, lawful or not: a record is what happened. It needs its field and date."""
    opened = spreadable.Farm(farm)
    with opened.one_change():
        receipt = opened.record(settings, correct=correct, reason=reason, restore=restore)
        verdicts = verdicts_on(opened, receipt, details=details, **law)
    echo_receipt(receipt)
    echo_verdicts(*verdicts)


def verdicts_on(
    farm: "spreadable.Farm", receipt: "Receipt", *, details: bool = False, **law: Any
) -> tuple[list[str], list[Problem]]:
    """Judge what has just been stored, and return its tally and its breaches."""
    if not (receipt.entries or receipt.tracked):
        return [], []
    added = farm.audit_added(receipt, **law)
    answer = added.answer_lines(details=details) if len(added.results) == 1 else []
    return [added.headline, *answer] if added.results else [], added.breaches


def echo_verdicts(tally: list[str], breaches: list[Problem]) -> None:
    echo(tally)
    if breaches:
        echo_troubles("Warning", breaches)
        echo([f"The audit has the reasons and the maps. Run: {command('audit', '-o audit.html')}"], err=True)


@click.command()
@options.farm
@click.argument("entry", metavar="[ID]", required=False)
@options.printed
@options.output(HistoryReport.endings)
def history(farm: Path, entry: str | None, printed: Format | None, output: Outputs) -> None:
    """List every version of the log's entries, each with its time and its reason."""
    deliver(spreadable.Farm(farm).history(entry), printed, output)


@click.command()
@click.argument("paths", metavar="FARM|LOG|FOLDER...", type=Path, nargs=-1, required=True)
@click.option("--year", type=int, metavar="YEAR", help="Only this crop year: the year of the harvest.")
@click.option("--compare", metavar="EDITION", help="List the verdicts that differ under another edition.")
@click.option("--scheduler", metavar="ADDRESS", help="Do the work on a Dask cluster.")
@options.settings()
@options.columns
@options.law
@options.details
@options.printed
@options.output(RankingReport.endings)
def audit(
    paths: tuple[Path, ...],
    year: int | None,
    compare: str | None,
    scheduler: str | None,
    settings: Pairs,
    columns: Pairs,
    details: bool,
    printed: Format | None,
    output: Outputs,
    **law: Unpack[LawFlags],
) -> None:
    """Judge all that a farm has spread, with its tracks, weather and records. Of many farms, rank them."""
    is_one_file = len(paths) == 1 and not paths[0].is_dir() and not scheduler
    with zoning() if is_one_file else progress_bar("Files audited", shown_from=2) as progress:
        found = spreadable.audit(
            paths,
            year=year,
            compare=compare,
            scheduler=scheduler,
            set=settings,
            columns=columns,
            outputs=output.paths,
            force=output.force,
            details=details,
            ranking_only=printed not in (Format.JSON, Format.CSV),
            progress=progress,
            **law,
        )
    if isinstance(found, RankingReport) and found.resumed:
        echo([f"An interrupted run had done {found.resumed:,} of the files."], err=True)
    show(found, printed, output.paths)
    if hides_troubles(printed, output):
        echo_troubles("Problem", found.problems)
    raise SystemExit(2 if found.problems else 0)


@click.command()
@options.farm
@click.argument("kind", type=click.Choice(list(REPORT_KINDS)))
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Only this field.")
@click.option("--plan", type=Path, metavar="LOG", help="Take the jobs from this log, such as a plan's CSV.")
@click.option("--year", type=int, metavar="YEAR", help="The crop year, of any report but a job's.")
@options.settings("A fact of the job; or, in a record, of each application that lacks its own.")
@options.details
@options.law
@options.printed
@options.output(
    "a job sheet: .pdf, .kmz, or .zip for a PDF of each field. A prescription: .zip, .shp, .xml. "
    f"A record: {', '.join(RecordReport.endings)}"
)
def report(
    farm: Path,
    kind: str,
    fields: tuple[str, ...],
    plan: Path | None,
    year: int | None,
    settings: Pairs,
    details: bool,
    printed: Format | None,
    output: Outputs,
    **law: Unpack[LawFlags],
) -> None:
    """Write a job's sheets for the driver, or its prescription for the rate controller; or the farm's records.

    storage, winter-plan and checklist go with the plan for a crop year. package joins them all in one PDF, and writes
    a folder of its tables and shapefiles beside it.
    """
    report_type = REPORT_KINDS[kind]
    is_job = issubclass(report_type, JobSheetReport)
    if is_job and not output and printed in (None, Format.TEXT):
        output = Outputs((Path(kind + report_type.endings[0]),), output.force)
    output.vet(report_type, [farm, plan])
    with zoning() as progress:
        found = spreadable.Farm(farm).report(
            kind, fields=fields, plan=plan, year=year, set=settings, progress=progress, **law
        )
    found = found.detailed() if details else found
    is_package = isinstance(found, PackageReport)
    deliver(found, printed, output, brief=lambda: found.lines(TERMINAL) if is_job or is_package else ())
    if is_package:
        echo((f"Wrote {each}" for each in map(PackageReport.folder_beside, output.paths) if each), err=True)
    elif is_job or hides_troubles(printed, output):
        echo_troubles("Warning", found.warnings)


COMMANDS = (record, history, audit, report)
