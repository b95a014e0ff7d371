"""A plan as a workbook."""

from typing import BinaryIO

from spreadable.planning.year.plan import Plan
from spreadable.reports.documents import workbook
from spreadable.reports.plan.summary import document


def write_workbook(plan: Plan, out: BinaryIO) -> None:
    workbook.write_workbook(document(plan), out)
