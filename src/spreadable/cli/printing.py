"""Printing results, troubles and progress, and saving a result where `-o` says."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spreadable.api.base_report import BaseReport
from spreadable.cli.flags import with_flags
from spreadable.cli.options import Format, Outputs
from spreadable.errors import Problem
from spreadable.phrases import Wording, plain
from spreadable.progress import Progress

if TYPE_CHECKING:
    from spreadable.store.receipts import Receipt

_TROUBLES_SHOWN = 20
_INKS = {"prohibited": "red", "cannot-tell": "yellow", "allowed": "cyan", "partly-allowed": "magenta"}
TERMINAL = Wording(with_flags, lambda words, verdict: click.style(words, verdict and _INKS[verdict], bold=True))


def echo(lines: Iterable[str], *, err: bool = False) -> None:
    """Print lines that may hold users' text."""
    for line in lines:
        click.echo(plain(line), err=err)


def discard_output() -> None:
    """Send the rest of standard output nowhere, so that it does not fail again as the program ends."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def echo_troubles(label: str, troubles: Sequence[Problem]) -> None:
    echo((f"{label}: {TERMINAL.said(each)}" for each in troubles[:_TROUBLES_SHOWN]), err=True)
    if len(troubles) > _TROUBLES_SHOWN:
        echo([f"And {len(troubles) - _TROUBLES_SHOWN:,} more."], err=True)


def echo_done(lines: Sequence[str]) -> None:
    """Print what was done. If printing fails, only warn, since the change itself succeeded."""
    try:
        echo(lines)
    except OSError as error:
        discard_output()
        echo([f"Warning: This was done, but could not be printed: {error.strerror}.", *lines], err=True)


def echo_receipt(receipt: "Receipt") -> None:
    echo_done([*receipt.notes, *map(TERMINAL.said, receipt.next_steps)])
    echo_troubles("Problem", receipt.problems)
    echo_troubles("Warning", receipt.warnings)
    if receipt.problems:
        echo(["What could not be read is stored as unknown. Correct the file, and import it again."], err=True)
        raise SystemExit(2)


def deliver(
    report: BaseReport[Any], printed: Format | None, output: Outputs, brief: Callable[[], Iterable[str]] = list
) -> None:
    """Save `report` to each file of `output`, and `show` it."""
    output.vet(type(report), [])
    for path in output.paths:
        report.save(path, force=output.force)
    show(report, printed, output.paths, brief)


def show(
    report: BaseReport[Any], printed: Format | None, saved: Sequence[Path], brief: Callable[[], Iterable[str]] = list
) -> None:
    """Print `report` in a format. If it was `saved` and no format is chosen, print only what `brief` gives."""
    if printed in (Format.JSON, Format.CSV):
        report.write(sys.stdout.buffer, f".{printed}")
        sys.stdout.flush()
    elif text := "\n".join(brief() if saved and not printed else report.lines(TERMINAL)):
        click.echo(text)
    echo((f"Wrote {each}" for each in saved), err=True)


def hides_troubles(printed: Format | None, saved: object) -> bool:
    """Return whether what was printed has no place for problems and warnings."""
    return printed is Format.CSV or bool(saved and not printed)


def zoning() -> AbstractContextManager[Progress]:
    return progress_bar("Cutting fields into zones", shown_from=200)


@contextmanager
def progress_bar(label: str, *, shown_from: int) -> Iterator[Progress]:
    """Yield a callback that draws a bar on a terminal, for work of at least `shown_from` steps."""
    with ExitStack() as bars:

        @cache
        def bar(total: int) -> Any:
            hidden = total < shown_from or not sys.stderr.isatty()
            return bars.enter_context(
                click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr, hidden=hidden)
            )

        yield lambda more, total: bar(total).update(more)
