"""A report as one page that needs no network."""

from typing import BinaryIO

from spreadable.auditing.checked_log import Report, workings
from spreadable.law.rule import Kind
from spreadable.reports.digest import Digest, headline
from spreadable.reports.pages import PAGES

SHOWN = 500


def write_html(report: Report, out: BinaryIO) -> None:
    page = PAGES.get_template("check.html")
    digest = Digest(report, SHOWN, SHOWN)
    out.write(
        page.render(
            report=report, digest=digest, headline=headline(report), tables=workings(report).tables, Kind=Kind
        ).encode()
    )
