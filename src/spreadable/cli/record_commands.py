"""The commands of a farm's log, and the warnings that follow anything added to it."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo, echo_receipt
from spreadable.cli.flags import command
from spreadable.cli.options import Format, Pairs
from spreadable.cli.views import Views

if TYPE_CHECKING:
    from spreadable.law.books import Law

_VIEWS = Views("documents", ".xlsx", ".pdf", ".csv", ".json", ".txt")


@click.command()
@options.farm
@options.settings("A fact of the application. In a correction, FACT= clears one.")
@click.option("--correct", metavar="ID", help="Add a new version of this entry.")
@click.option("--reason", metavar="TEXT", default="", help="Why it is corrected.")
@options.law
def record(
    farm: Path,
    settings: Pairs,
    correct: str | None,
    reason: str,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
) -> None:
    """Add an application to the log, lawful or not: a record is what happened. It needs its field and date."""
    from spreadable.api.farm import Farm
    from spreadable.checking.options import read_law

    law = read_law(rules, edition, local)
    receipt = Farm(farm).record(settings, correct=correct, reason=reason)
    echo_receipt(receipt)
    echo_verdicts(farm, law, receipt.entries)


def echo_verdicts(farm: Path, law: "Law", entries: Collection[int]) -> None:
    """Of some entries, or else of the applications that have tracks."""
    from spreadable.auditing.breaches import tally
    from spreadable.auditing.judged import just_added
    from spreadable.reports.audit.added import warnings
    from spreadable.reports.audit.summary import tally_of
    from spreadable.store.loading import load

    log = just_added(load(farm).snapshot, law, entries)
    if results := list(log.results.values()):
        echo([tally_of(tally(results))])
        if lines := list(warnings(log, results)):
            echo([*lines[:-1], f"{lines[-1]} Run: {command('audit', '-o audit.html')}"], err=True)


@click.command()
@options.farm
@click.argument("entry", metavar="[ID]", required=False)
@options.printed
@options.output(_VIEWS.endings)
def history(farm: Path, entry: str | None, printed: Format | None, output: Path | None) -> None:
    """List every version of the log's entries, each with its time and its reason."""
    from spreadable.reports.records import history
    from spreadable.store.loading import load

    _VIEWS.vet(output, [farm])
    _VIEWS.deliver(history(load(farm), entry), printed, output)
