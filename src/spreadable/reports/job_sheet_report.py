"""The report of a job made ready: the rate to set on each field's open ground, and a page for the driver."""

import io
import math
import re
import zipfile
from collections import defaultdict
from typing import Any, BinaryIO

from msgspec.structs import replace

from spreadable.actions import Import
from spreadable.errors import Problem
from spreadable.facts.question_wording import spoken_needs
from spreadable.law.causes import Cause
from spreadable.phrases import continuing, some
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports.document import Blocks, Cell, Document, Item, Listing, Medium, Table, only
from spreadable.reports.driver_words import amount, conditions, day, differences, emergency, rate, setbacks, way
from spreadable.reports.maps.aerial_photo import shortfall
from spreadable.reports.maps.job_sheet_page import job_sheet_page
from spreadable.reports.renderers.serialiser import BETWEEN, CsvRows
from spreadable.reports.sentences import assumed_notes, farm_keys, law_keys, letterhead, rounded_down, starred

_LONGEST_NAME = 60
_COLUMNS = ("field", "date", "rate", "unit", "acres", "amount", "closed_by", "needs", "asked_rate", "notices")


def document(sheets: JobSheets) -> Document:
    head = letterhead(sheets.evaluation.farm, sheets.evaluation.jobs.settings)
    blocks = [
        only(~Medium.PDF, lambda: _in_words(sheets)),
        only(Medium.WORKBOOK, lambda: [Table("Fields", _COLUMNS, [_row(each) for each in sheets.sheets])]),
        only(Medium.DRAWN, lambda: (job_sheet_page(sheets, each) for each in sheets.sheets)),
    ]
    return Document(f"{head.farm}: job sheets", blocks, head)


def write_each(sheets: JobSheets, out: BinaryIO) -> None:
    """Write a zip that holds a PDF of one page for each sheet, since a phone may show only a file's first page."""
    from spreadable.reports.renderers.pdf_renderer import write_pdf  # Slow to import.

    with zipfile.ZipFile(out, "w") as archive:
        for number, sheet in enumerate(sheets.sheets, 1):
            write_pdf(document(replace(sheets, sheets=[sheet])), pdf := io.BytesIO())
            name = re.sub(r"[^\w-]+", " ", sheet.field)[:_LONGEST_NAME].strip()
            archive.writestr(f"{number:0{len(str(len(sheets.sheets)))}} {name} {sheet.day}.pdf", pdf.getvalue())


def photo_warnings(sheets: JobSheets) -> list[Problem]:
    """Return a warning for each way in which the farm's photo falls short of the sheets' fields."""
    farm, lacking = sheets.evaluation.farm, defaultdict(list)
    for name in dict.fromkeys(each.field for each in sheets.sheets if each.is_mapped):
        lacking[shortfall(farm, farm.field_names.place(name))].append(name)
    cure = "The sheets are drawn all the same. Bring in a photo of the whole farm."
    return [
        Problem(f"The farm's photo {lack} {some(names)}.", cure, actions=(Import("photo"),))
        for lack, names in lacking.items()
        if lack
    ]


def _in_words(sheets: JobSheets) -> Blocks:
    notices = [
        Item(sheet.field, ". ".join(each.english for each in told) + ".")
        for sheet in sheets.sheets
        if (told := [*differences(sheet), *emergency(sheet)])
    ]
    yield Listing("Read this first", notices)
    yield from assumed_notes(sheets.evaluation.assumed)
    yield Listing("The job", [Item(sheet.field, _summary(sheet)) for sheet in sheets.sheets])
    fields_under: dict[str, list[str]] = {}
    for sheet in (open_ := [each for each in sheets.sheets if each.rate]):
        for each in (day(sheet), *way(sheet), *conditions(sheet), *setbacks(sheet)):
            fields_under.setdefault(each.english, []).append(sheet.field)
    items = [
        Item("", condition + f" ({', '.join(fields)})" * (len(fields) < len(open_)))
        for condition, fields in fields_under.items()
    ]
    yield Listing("This holds only under these conditions:", items)


def _summary(sheet: JobSheet) -> str:
    needs = f" {'Some ground' if sheet.rate else 'It'} is closed until these are known: {spoken_needs(sheet.needs)}."
    needs *= bool(sheet.needs)
    why = "".join(f" {each.text}" for each in sheet.result.reasons if each.cause is not Cause.UNKNOWN)
    if not sheet.rate:
        cited = ", ".join(dict.fromkeys(map(starred, sheet.closed_by)))
        return "Do not spread" + f": {cited}" * bool(cited) + f".{why}{needs}"
    rates = " and ".join(rate(sheet, each) for each in reversed(sheet.acres))
    return f"{rates}; {continuing(amount(sheet).english)}.{why}{needs}"


def as_json(sheets: JobSheets) -> dict[str, object]:
    evaluation = sheets.evaluation
    return {
        **farm_keys(letterhead(evaluation.farm, evaluation.jobs.settings)),
        **law_keys(evaluation.law),
        "assumed": evaluation.assumed,
        "warnings": list(sheets.warnings),
        "fields": list(map(_field, sheets.sheets)),
    }


def as_csv(sheets: JobSheets) -> CsvRows:
    return CsvRows(_COLUMNS, map(_row, sheets.sheets))


def _row(sheet: JobSheet) -> list[Cell]:
    return [BETWEEN.join(cell) if isinstance(cell, list) else cell for cell in map(_field(sheet).get, _COLUMNS)]


def _field(sheet: JobSheet) -> dict[str, Any]:
    is_sized = sheet.is_sized or not sheet.rate
    return {
        "field": sheet.field,
        "date": sheet.day.isoformat(),
        "rate": sheet.rate,
        "unit": sheet.unit,
        "asked_rate": sheet.asked,
        "notices": [each.english for each in (*differences(sheet), *emergency(sheet))],
        "acres": rounded_down(sheet.covered_acres, 2) if is_sized else None,
        "amount": math.floor(sheet.amount) if is_sized else None,
        "rates": [
            {"rate": rate, "acres": rounded_down(acres, 2) if is_sized else None} for rate, acres in sheet.acres.items()
        ],
        "closed_by": list(dict.fromkeys(rule.cite for rule in sheet.closed_by)),
        "headline": sheet.result.headline,
        "reasons": [each.to_dict() for each in sheet.result.reasons],
        "needs": list(sheet.result.needs),
    }
