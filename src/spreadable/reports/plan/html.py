"""A plan as one page that needs no network."""

from typing import BinaryIO

from spreadable.planning.year.plan import Plan
from spreadable.reports.documents import html
from spreadable.reports.plan.maps import plan_maps
from spreadable.reports.plan.summary import document


def write_html(plan: Plan, out: BinaryIO) -> None:
    html.write_html(document(plan), out, plan_maps(plan))
