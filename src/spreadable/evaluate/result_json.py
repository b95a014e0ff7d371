"""Converts a `Result` to JSON."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from spreadable.judging.outcomes import Finding

if TYPE_CHECKING:
    from spreadable.evaluate.results import Result

_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def result_dict(result: "Result") -> dict[str, Any]:
    return {**_without_findings(result), "findings": [each.to_dict() for each in result.findings]}


def result_json(result: "Result", **more: str) -> bytes:
    """Return `result_dict` plus the keys in `more` as one line of JSON. Findings are encoded once and cached."""
    own, findings = _encode(_without_findings(result) | more), ", ".join(map(_finding_json, result.findings))
    return f'{own[:-1]}, "findings": [{findings}]}}'.encode()


@lru_cache(maxsize=4_096)
def _finding_json(finding: Finding) -> str:
    return _encode(finding.to_dict())


def _without_findings(result: "Result") -> dict[str, Any]:
    return {
        **{key: getattr(result, key) for key in ("id", "farm", "field", "date", "verdict", "doubt")},
        "headline": result.headline,
        "reasons": [each.to_dict() for each in result.reasons],
        "needs": list(result.needs),
        "max_rate": asdict(result.max_rate),
        "rate_cap": asdict(result.rate_cap),
        "notes": list(result.notes),
        "facts": {name: asdict(given) for name, given in result.facts.items()},
        **({"acres": dict(result.acres)} if result.acres else {}),
        "remedies": [asdict(each) | {"set": dict(each.set), "needs": list(each.needs)} for each in result.remedies],
        "advice": list(result.advice),
        "other_fields": [asdict(each) | {"needs": list(each.needs)} for each in result.other_fields],
        **({"tracked": True} if result.tracked else {}),
    }
