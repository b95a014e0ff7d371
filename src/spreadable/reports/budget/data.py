"""The budget for other programs: JSON and CSV, unrounded and in the farm's order."""

import json
import math
from typing import Any, BinaryIO

from spreadable.files.safe_writing import write_rows
from spreadable.reports.budget.summary import Account, Summary


def write_json(summary: Summary, out: BinaryIO) -> None:
    document = {
        "farm": summary.farm,
        "year": summary.year,
        "unit": "lb/ac",
        "fields": [_summary(account) | _workings(account) for account in summary.accounts],
        "questions": {lack.fact: lack.question for lack in summary.lacks},
        "warnings": list(map(str, summary.warnings)),
    }
    out.write(json.dumps(document, allow_nan=False).encode() + b"\n")


def write_csv(summary: Summary, out: BinaryIO) -> None:
    rows = list(map(_summary, summary.accounts))
    write_rows(out, rows[0], (map(_cell, row.values()) for row in rows))


def _summary(account: Account) -> dict[str, Any]:
    return {
        "field": account.name,
        "crop": account.budget.crop,
        **{figure.key: figure.number(amount) for figure, amount in account.amounts.items()},
        "n_limit_binds": account.budget.n_limit_binds,
        "standing": account.standing.value,
        "manure_values": account.manure_values,
        "needs": account.needs,
    }


def _workings(account: Account) -> dict[str, Any]:
    amounts = account.amounts.items()
    return {
        "ranges": {figure.key: [_finite(amount.low), _finite(amount.high)] for figure, amount in amounts},
        "arithmetic": {figure.key: amount.steps for figure, amount in amounts},
    }


def _finite(end: float) -> float | None:
    return float(end) if math.isfinite(end) else None


def _cell(value: object) -> object:
    match value:
        case bool():
            return "yes" if value else "no"
        case list():
            return "; ".join(value)
    return value
