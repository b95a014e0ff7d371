"""An audit as one page that needs no network."""

from dataclasses import replace
from typing import BinaryIO

from spreadable.auditing.audit import Audit
from spreadable.reports.audit.pictures import pictures
from spreadable.reports.audit.summary import document
from spreadable.reports.documents import html


def write_html(audit: Audit, out: BinaryIO) -> None:
    whole = document(audit)
    every, *rest = whole.tables
    html.write_html(replace(whole, tables=[*rest, every]), out, pictures(audit))
