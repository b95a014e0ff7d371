"""A plan for other programs. Its CSV is a log."""

import json
from dataclasses import asdict
from typing import Any, BinaryIO

from spreadable.files.safe_writing import write_rows
from spreadable.planning.year.plan import Outcome, Plan
from spreadable.reports.plan.summary import acres_to_find, conditions

_FIRST = ("id", "field", "date", "source", "method", "rate_gal_ac", "rate_ton_ac", "acres", "total_gal", "total_ton")


def log(plan: Plan) -> list[dict[str, Any]]:
    return [
        {"id": f"plan {plan.terms.year}-{number}", **each.facts}
        | {"window": plan.terms.windows[each.of.window].name, "assumes": conditions(each)}
        for number, each in enumerate(plan.lines, 1)
    ]


def write_csv(plan: Plan, out: BinaryIO) -> None:
    rows = log(plan)
    stated = dict.fromkeys(name for row in rows for name in row) or dict.fromkeys(_FIRST)
    header = sorted(
        stated, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST) + (name == "assumes")
    )
    write_rows(out, header, (map(row.get, header) for row in rows))


def as_dict(plan: Plan) -> dict[str, Any]:
    to_find = acres_to_find(plan)
    return {
        "farm": plan.farm.name,
        "year": plan.terms.year,
        "edition": plan.law.edition,
        "rules": [book.name for book in plan.law.books],
        "assumed": plan.assumed.to_dict(),
        "applications": log(plan),
        "sources": [
            {"source": each.name, "unit": each.unit, "placed": placed, "left": round(plan.left[each], 1)}
            | {"overflow": overflow, "acres_to_find": round(to_find.get(each.name, 0), 1)}
            for each, placed, overflow in zip(plan.sources, plan.outcome.placed, plan.outcome.overflow, strict=True)
        ],
        "gap": round(plan.solution.dollars_gap, 6),
        "placing_gap": round(plan.solution.placing_gap, 6),
        **_worth(plan.outcome),
        "nearest_first": {"placed": plan.nearest_first.placed, **_worth(plan.nearest_first)},
        "questions": list(map(asdict, plan.questions)),
        "binding_rules": list(map(asdict, plan.rules)),
        "other_methods": list(map(asdict, plan.methods)),
    }


def _worth(outcome: Outcome) -> dict[str, float]:
    return {"value": round(outcome.value, 2), "miles": round(outcome.miles, 1), "cost": round(outcome.cost, 2)}


def write_json(plan: Plan, out: BinaryIO) -> None:
    out.write(json.dumps(as_dict(plan), allow_nan=False).encode() + b"\n")
