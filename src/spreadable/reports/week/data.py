"""The week for other programs: a window for each field and start hour."""

import json
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

from spreadable.evaluate.results import Result
from spreadable.files.safe_writing import write_rows
from spreadable.planning.week import FieldWeek, Week
from spreadable.reports.week.grid import RUNOFF_RISK

_COLUMNS = ("field", "start", "rain_24h_in", "verdict", "broken", "needs", "max_rate", "unit", "can_take")


def as_dict(week: Week) -> dict[str, Any]:
    starts = [time.isoformat() for time in week.calendar.times]
    return {
        "farm": week.evaluation.farm.name,
        "edition": week.evaluation.law.edition,
        "rules": [book.name for book in week.evaluation.law.books],
        "assumed": week.evaluation.assumed.to_dict(),
        "warnings": [each.to_dict() for each in week.warnings],
        "runoff_risk": RUNOFF_RISK,
        "fields": [
            {
                "field": field.name,
                "forecast": field.outlook.reply and str(field.outlook.reply.forecast),
                "windows": list(_windows(field, starts)),
            }
            for field in week.fields
        ],
    }


def _windows(field: FieldWeek, starts: list[str]) -> Iterator[dict[str, Any]]:
    rain, distinct = field.outlook.rain, {id(each): each for each in field.results}
    keys = {key: _keys(each) for key, each in distinct.items()}
    for start, low, high, result in zip(starts, rain.low.tolist(), rain.high.tolist(), field.results, strict=False):
        most = high if math.isfinite(high) else None
        yield {"start": start, "rain_24h_in": most, "least_rain_24h_in": low, **keys[id(result)]}


def _keys(result: Result) -> dict[str, Any]:
    return {
        "verdict": result.verdict,
        "broken": list(dict.fromkeys(rule.cite for rule in result.broken)),
        "needs": result.needs,
        "max_rate": vars(result.max_rate),
        "can_take": result.capacity and math.floor(result.capacity),
    } | ({"acres": result.acres} if result.acres else {})


def write_json(week: Week, out: BinaryIO) -> None:
    out.write(json.dumps(as_dict(week), allow_nan=False).encode() + b"\n")


def write_csv(week: Week, out: BinaryIO) -> None:
    rows = (
        (
            *(field["field"], each["start"], each["rain_24h_in"], each["verdict"]),
            *("; ".join(each["broken"]), "; ".join(each["needs"])),
            *(each["max_rate"]["value"], each["max_rate"]["unit"], each["can_take"]),
        )
        for field in as_dict(week)["fields"]
        for each in field["windows"]
    )
    write_rows(out, _COLUMNS, rows)
