"""The restrictions as a workbook."""

from typing import BinaryIO

from spreadable.phrases import DISCLAIMER
from spreadable.reports.excel import workbook
from spreadable.reports.maps.atlas import OVERLAP, Atlas, says
from spreadable.reports.maps.data import COLUMNS, JOB, job_cells, rows


def write_workbook(atlas: Atlas, out: BinaryIO) -> None:
    jobs = atlas.jobs
    losses = (
        (*job_cells(each), field.field, rule.cite, round(acres, 2), says(rule))
        for each in jobs
        for field in each.results
        for rule, acres in field.broken.items()
    )
    notes = [(heading, line.lead, line.words) for heading, lines in atlas.notes().items() for line in lines]
    about = [("About", "", words) for words in (atlas.farm, atlas.checked, OVERLAP, DISCLAIMER)]
    with workbook(out) as book:
        book.table("Fields", COLUMNS, rows(atlas))
        book.table("Acres lost", JOB | {"field": 24, "citation": 22, "acres": 9, "rule": 90}, losses)
        book.table("Jobs", JOB | {"assumes": 110}, ((*job_cells(each), each.assumes) for each in jobs))
        book.table("Notes", {"topic": 36, "item": 26, "note": 110}, about + notes)
