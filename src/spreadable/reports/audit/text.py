"""An audit for the terminal."""

from dataclasses import replace
from typing import BinaryIO

from spreadable.auditing.audit import Audit
from spreadable.reports.audit.summary import document
from spreadable.reports.documents import Table, text

_SHOWN, _SHOWN_IF_WORDY = 60, 10
_BRIEF = {"Date": "Date", "Field": "Field", "Verdict": "Verdict", "Rate": "Rate"} | {
    "Snow on the ground": "Snow",
    "Rain that day and the next": "Rain, that day and next",
}


def write_text(audit: Audit, out: BinaryIO) -> None:
    whole = document(audit)
    every, *rest = whole.tables
    brief = replace(every.only(*_BRIEF), widths=dict.fromkeys(_BRIEF.values(), 0))
    text.write_text(replace(whole, tables=list(map(_shortened, [*rest, brief]))), out)


def _shortened(table: Table) -> Table:
    return table.first(_SHOWN_IF_WORDY if max(table.widths.values()) >= 100 else _SHOWN)
