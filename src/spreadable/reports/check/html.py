"""A report as one page that needs no network."""

from typing import BinaryIO

from spreadable.auditing.checked_log import CheckedLog
from spreadable.law.rule import Kind
from spreadable.reports.digest import Digest, headline
from spreadable.reports.pages import PAGES

SHOWN = 500


def write_html(checked: CheckedLog, out: BinaryIO) -> None:
    page = PAGES.get_template("check.html")
    digest = Digest(checked, SHOWN, SHOWN)
    out.write(
        page.render(
            report=checked, digest=digest, headline=headline(checked), tables=checked.logs.tables, Kind=Kind
        ).encode()
    )
