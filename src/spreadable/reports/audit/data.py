"""An audit for other programs. Its JSON is that of a check, with more keys."""

import json
import math
from typing import Any, BinaryIO

from spreadable import __version__
from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import breaches, by_field, open_facts, tally
from spreadable.evaluate.tracks import Spot
from spreadable.files.safe_writing import write_rows
from spreadable.land.site import FOOT
from spreadable.logic.ranges import Range

COLUMNS = ("id", "field", "date", "verdict", "broken", "needs", "max_rate", "unit", "farm")


def as_dict(audit: Audit) -> dict[str, Any]:
    return {
        "farm": audit.name,
        "version": __version__,
        "edition": audit.law.edition,
        "rules": [book.name for book in audit.law.books],
        "assumed": audit.assumed.to_dict(),
        "digest": audit.digest,
        "year": audit.year,
        "problems": [each.to_dict() for each in audit.problems],
        "warnings": [each.to_dict() for each in audit.warnings],
        "tables": [each.to_dict() for each in audit.tables],
        "by_paragraph": [
            {"citation": each.citation, "evidence": each.evidence, "ids": [result.id for result in each.results]}
            for each in breaches(audit.results)
        ],
        "by_field": [
            {"field": name, "verdicts": tally(results), "citations": [each.citation for each in breaches(results)]}
            for name, results in by_field(audit.results).items()
        ],
        "cannot_show": [{"fact": need, "ids": names} for need, names in open_facts(audit.results).items()],
        "missing_records": [
            {"citation": item.cite, "what": item.what, "ids": names} for item, names in audit.lacking.items()
        ],
        "storage": [
            {"source": each.source, "start": str(each.start), "end": str(each.end), "unit": each.unit}
            | {
                "removed": _ends(each.removed),
                "logged": _ends(each.logged),
                "gap": each.gap,
                "disagrees": each.disagrees,
            }
            for each in audit.storage
        ],
        "tracks": [
            {
                "ids": list(each.coverage.ids),
                "gps_error_ft": round(each.coverage.error_m / FOOT, 2),
                "spots": list(map(_spot, each.spots)),
            }
            for each in audit.tracked
        ],
        "amendments": [each._asdict() for each in audit.amendments],
        "compared": audit.compared and audit.compared.edition,
        "differences": [
            {"id": each.ours.id, "field": each.ours.field, "date": each.ours.date, "verdict": each.ours.verdict}
            | {"compared_verdict": each.theirs.verdict, "why": each.reasons(audit.law.edition, audit.compared.edition)}
            for each in audit.differences
            if audit.compared
        ],
        "results": [each.to_dict() for each in audit.results],
    }


def _ends(amount: Range) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in (amount.low, amount.high)]


def _spot(spot: Spot) -> dict[str, Any]:
    from spreadable.files.maps.projections import DEGREES, STATE, moved_points  # Loads PROJ.

    ((longitude, latitude),) = moved_points(spot.place, STATE, DEGREES).round(6).tolist()
    citations = list(dict.fromkeys(rule.cite for rule in spot.rules))
    return {
        "fault": spot.fault,
        "citations": citations,
        "acres": round(spot.acres, 4),
        "latitude": latitude,
        "longitude": longitude,
    }


def write_json(audit: Audit, out: BinaryIO) -> None:
    out.write(json.dumps(as_dict(audit), allow_nan=False).encode() + b"\n")


def write_csv(audit: Audit, out: BinaryIO) -> None:
    write_rows(out, COLUMNS, (csv_row(each.to_dict()) for each in audit.results))


def csv_row(result: dict[str, Any]) -> tuple[object, ...]:
    broken = dict.fromkeys(each["citation"] for each in result["findings"] if each["outcome"] == "broken")
    return (
        *(result["id"], result["field"], result["date"], result["verdict"]),
        *("; ".join(broken), "; ".join(result["needs"])),
        *(result["max_rate"]["value"], result["max_rate"]["unit"], result["farm"]),
    )
