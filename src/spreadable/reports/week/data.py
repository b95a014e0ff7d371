"""The week for other programs: a window for each field and start hour."""

import json
import math
from collections.abc import Iterator
from functools import cache
from typing import Any, BinaryIO

from spreadable.files.safe_writing import write_rows
from spreadable.planning.hours import Answer
from spreadable.planning.week import FieldWeek, Week
from spreadable.reports.week.grid import RUNOFF_RISK

_COLUMNS = ("field", "start", "rain_24h_in", "verdict", "broken", "needs", "max_rate", "unit", "can_take")


def as_dict(week: Week) -> dict[str, Any]:
    starts = [time.isoformat() for time in week.calendar.times]
    return {
        "farm": week.farm.name,
        "edition": week.law.edition,
        "rules": [book.name for book in week.law.books],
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
    rain, keys = field.outlook.rain, cache(_keys)
    for start, low, high, answer in zip(starts, rain.low.tolist(), rain.high.tolist(), field.answers, strict=False):
        most = high if math.isfinite(high) else None
        yield {"start": start, "rain_24h_in": most, "least_rain_24h_in": low, **keys(answer)}


def _keys(answer: Answer) -> dict[str, Any]:
    acres = answer.acres and dict(zip(("allowed", "prohibited", "cannot-tell"), answer.acres, strict=True))
    return {
        "verdict": answer.verdict,
        "broken": list(dict.fromkeys(rule.cite for rule in answer.broken)),
        "needs": answer.needs,
        "max_rate": vars(answer.max_rate),
        "can_take": answer.capacity and math.floor(answer.capacity),
    } | ({"acres": {verdict: round(size, 4) for verdict, size in acres.items()}} if acres else {})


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
