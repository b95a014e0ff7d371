"""The report of a job made ready: the rate to set on each field's open ground, and a page for the driver."""

import math
from typing import Any

from spreadable.law.causes import Cause
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports.answer_cards import spoken_needs
from spreadable.reports.document import Blocks, Cell, Document, Item, Listing, Medium, Table, only
from spreadable.reports.driver_words import amount, conditions, day, rate, way
from spreadable.reports.maps.job_sheet_page import job_sheet_page
from spreadable.reports.sentences import assumed_notes, farm_keys, law_keys, letterhead, rounded_down, starred
from spreadable.reports.serialiser import BETWEEN, CsvRows

_COLUMNS = ("field", "date", "rate", "unit", "acres", "amount", "closed_by", "needs")


def document(orders: JobSheets) -> Document:
    head = letterhead(orders.evaluation.farm, orders.evaluation.jobs.settings)
    blocks = [
        only(~Medium.PDF, lambda: _in_words(orders)),
        only(Medium.WORKBOOK, lambda: [Table("Fields", _COLUMNS, [_row(each) for each in orders.sheets])]),
        only(Medium.DRAWN, lambda: (job_sheet_page(orders, each) for each in orders.sheets)),
    ]
    return Document(f"{head.farm}: job sheets", blocks, head)


def _in_words(orders: JobSheets) -> Blocks:
    yield from assumed_notes(orders.evaluation.assumed)
    yield Listing("", [Item(order.field, _summary(order)) for order in orders.sheets])
    fields_under: dict[str, list[str]] = {}
    for order in (open_ := [each for each in orders.sheets if each.rate]):
        for each in (day(order), *way(order), *conditions(order)):
            fields_under.setdefault(each.english, []).append(order.field)
    items = [
        Item("", condition + f" ({', '.join(fields)})" * (len(fields) < len(open_)))
        for condition, fields in fields_under.items()
    ]
    yield Listing("This holds only under these conditions:", items)


def _summary(order: JobSheet) -> str:
    needs = f" Some ground is closed until these are known: {spoken_needs(order.result.needs)}." * bool(
        order.result.needs
    )
    why = "".join(f" {each.text}" for each in order.result.reasons if each.cause is not Cause.UNKNOWN)
    if not order.rate:
        cited = ", ".join(dict.fromkeys(map(starred, order.closed_by)))
        return "Do not spread" + f": {cited}" * bool(cited) + f".{why}{needs}"
    rates = " and ".join(rate(order, each) for each in reversed(order.acres))
    return f"{rates}; {amount(order).english}.{why}{needs}"


def as_json(orders: JobSheets) -> dict[str, object]:
    evaluation = orders.evaluation
    return {
        **farm_keys(letterhead(evaluation.farm, evaluation.jobs.settings)),
        **law_keys(evaluation.law),
        "assumed": evaluation.assumed,
        "warnings": list(orders.warnings),
        "fields": list(map(_field, orders.sheets)),
    }


def as_csv(orders: JobSheets) -> CsvRows:
    return CsvRows(_COLUMNS, map(_row, orders.sheets))


def _row(sheet: JobSheet) -> list[Cell]:
    return [BETWEEN.join(cell) if isinstance(cell, list) else cell for cell in map(_field(sheet).get, _COLUMNS)]


def _field(sheet: JobSheet) -> dict[str, Any]:
    return {
        "field": sheet.field,
        "date": sheet.day.isoformat(),
        "rate": sheet.rate,
        "unit": sheet.unit,
        "acres": rounded_down(sum(sheet.acres.values()), 2),
        "amount": math.floor(sheet.amount),
        "rates": [{"rate": rate, "acres": rounded_down(acres, 2)} for rate, acres in sheet.acres.items()],
        "closed_by": list(dict.fromkeys(rule.cite for rule in sheet.closed_by)),
        "headline": sheet.result.headline,
        "reasons": [each.to_dict() for each in sheet.result.reasons],
        "needs": list(sheet.result.needs),
    }
