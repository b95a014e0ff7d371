"""A job's sheets for other programs: the rate to set on each field's open ground."""

import json
import math
from typing import Any, BinaryIO

from spreadable.files.safe_writing import write_rows
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports.maps.atlas import rounded_down

_COLUMNS = ("field", "date", "rate", "unit", "acres", "amount", "closed_by", "needs")


def write_json(orders: JobSheets, out: BinaryIO) -> None:
    evaluation = orders.evaluation
    document = {
        "farm": evaluation.farm.name,
        "edition": evaluation.law.edition,
        "rules": [book.name for book in evaluation.law.books],
        "assumed": evaluation.assumed.to_dict(),
        "warnings": [each.to_dict() for each in orders.warnings],
        "fields": list(map(_field, orders.sheets)),
    }
    out.write(json.dumps(document, allow_nan=False).encode() + b"\n")


def write_csv(orders: JobSheets, out: BinaryIO) -> None:
    cells = ([each[name] for name in _COLUMNS] for each in map(_field, orders.sheets))
    write_rows(out, _COLUMNS, (["; ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in cells))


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
        "needs": list(sheet.result.needs),
    }
