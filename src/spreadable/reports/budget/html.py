"""The budget as one page that needs no network and runs no script."""

from typing import BinaryIO

from spreadable.reports.budget.chart import charts
from spreadable.reports.budget.figures import NUTRIENTS, N, pounds
from spreadable.reports.budget.summary import CAVEAT, UNITS, Summary
from spreadable.reports.pages import PAGES


def write_html(summary: Summary, out: BinaryIO) -> None:
    page = PAGES.get_template("budget.html").generate(
        summary=summary,
        charts=charts(summary.accounts),
        nutrients=NUTRIENTS,
        remaining=N.remaining,
        pounds=pounds,
        units=UNITS,
        disclaimer=CAVEAT,
    )
    out.writelines(part.encode() for part in page)
