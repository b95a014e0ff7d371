"""A report as one page that needs no network."""

from typing import BinaryIO

import jinja2

from spreadable import __version__
from spreadable.checking.report import Report, workings
from spreadable.law.rule import Kind
from spreadable.reports.digest import DISCLAIMER, Digest, headline, spoken

SHOWN = 500

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.globals.update(version=__version__, disclaimer=DISCLAIMER, spoken=spoken)


def write_html(report: Report, out: BinaryIO) -> None:
    page = PAGES.get_template("check.html")
    digest = Digest(report, SHOWN, SHOWN)
    out.write(
        page.render(
            report=report, digest=digest, headline=headline(report), tables=workings(report).tables, Kind=Kind
        ).encode()
    )
