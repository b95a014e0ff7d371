"""A plan to print."""

from typing import BinaryIO

from spreadable.planning.year.plan import Plan
from spreadable.reports.documents import pdf
from spreadable.reports.plan.maps import plan_maps
from spreadable.reports.plan.summary import document


def write_pdf(plan: Plan, out: BinaryIO) -> None:
    pdf.write_pdf(document(plan), out, plan_maps(plan))
