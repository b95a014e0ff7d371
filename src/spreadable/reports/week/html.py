"""The week as one page that needs no network."""

from typing import BinaryIO

from spreadable.planning.week import Week
from spreadable.reports.pages import PAGES
from spreadable.reports.week.grid import KEY, RUNOFF_RISK, WINDOW_HEADER, Grid


def write_html(week: Week, out: BinaryIO) -> None:
    page = PAGES.get_template("week.html")
    out.write(page.render(grid=Grid(week), key=KEY, runoff_risk=RUNOFF_RISK, header=WINDOW_HEADER).encode())
