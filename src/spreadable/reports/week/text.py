"""The week as a grid for the terminal."""

from collections.abc import Iterator
from typing import BinaryIO

from spreadable.phrases import DISCLAIMER, PLAIN, Wording, plain
from spreadable.planning.week import Week
from spreadable.reports.layout import columns, paragraph, table
from spreadable.reports.week.grid import KEY, RUNOFF_RISK, WINDOW_HEADER, Grid


def lines(week: Week, wording: Wording = PLAIN) -> Iterator[str]:
    grid = Grid(week)
    yield plain(grid.title)
    for words in grid.about:
        yield from paragraph(wording.said(words))
    yield ""
    cells = [[each.name, *(f"{cell.hours} {cell.amount}".strip() for cell in grid.cells(each))] for each in week.fields]
    yield from table([["", *grid.days], ["Rain in 24 h, in", *grid.rain], *cells])
    yield from paragraph(f"{KEY} k and M are thousands and millions of gallons, and t is tons.")
    if windows := grid.windows:
        yield from ("", "The best window for each field")
        yield from table([WINDOW_HEADER, *windows], figures=range(2, 5))
    for heading, notes in grid.notes.items():
        yield from ("", heading)
        yield from columns((note.lead, note.words) for note in notes)
    yield from ("", f"Also see the state's Runoff Risk Advisory Forecast: {RUNOFF_RISK}", DISCLAIMER)


def write_text(week: Week, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(week))
