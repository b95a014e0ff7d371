"""What a job comes to on each field, for the terminal."""

from collections.abc import Iterator
from typing import BinaryIO

from spreadable.phrases import PLAIN, Wording
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports.digest import assumed_notes
from spreadable.reports.layout import columns, paragraph
from spreadable.reports.orders.wording import amount, conditions, day, rate, way


def lines(orders: JobSheets, wording: Wording = PLAIN) -> Iterator[str]:
    for note in assumed_notes(orders.evaluation.assumed):
        yield from paragraph(wording.said(note))
    yield from columns((order.field, _summary(order)) for order in orders.sheets)
    fields_under: dict[str, list[str]] = {}
    for order in (open_ := [each for each in orders.sheets if each.rate]):
        for each in (day(order), *way(order), *conditions(order)):
            fields_under.setdefault(each.english, []).append(order.field)
    if fields_under:
        yield "This holds only under these conditions:"
    for condition, fields in fields_under.items():
        yield from paragraph(condition + f" ({', '.join(fields)})" * (len(fields) < len(open_)), indent=2)


def _summary(order: JobSheet) -> str:
    needs = f" Some ground is closed until these are known: {', '.join(order.result.needs)}." * bool(order.result.needs)
    if not order.rate:
        cited = ", ".join(dict.fromkeys(rule.cite for rule in order.closed_by))
        return "Do not spread" + f": {cited}" * bool(cited) + f".{needs}"
    rates = " and ".join(rate(order, each) for each in reversed(order.acres))
    return f"{rates}; {amount(order).english}.{needs}"


def write_text(orders: JobSheets, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(orders))
