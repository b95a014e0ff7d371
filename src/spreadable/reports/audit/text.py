"""An audit for the terminal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from spreadable.auditing.audit import Audit
from spreadable.phrases import PLAIN, Wording
from spreadable.reports.audit.summary import document
from spreadable.reports.documents import Table, text

_SHOWN, _SHOWN_IF_WORDY = 60, 10
_BRIEF = {"Date": "Date", "Field": "Field", "Verdict": "Verdict", "Rate": "Rate"} | {
    "Snow on the ground": "Snow",
    "Rain that day and the next": "Rain, that day and next",
}


def lines(audit: Audit, wording: Wording = PLAIN) -> Iterator[str]:
    whole = document(audit)
    every, *rest = whole.tables
    brief = replace(every.only(*_BRIEF), widths=dict.fromkeys(_BRIEF.values(), 0))
    return text.lines(replace(whole, tables=list(map(_shortened, [*rest, brief]))), wording)


def _shortened(table: Table) -> Table:
    return table.first(_SHOWN_IF_WORDY if max(table.widths.values()) >= 100 else _SHOWN)


def write_text(audit: Audit, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(audit))
