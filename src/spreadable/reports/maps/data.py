"""The restrictions for other programs: JSON and CSV. No job is merged with another."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

from spreadable.files.safe_writing import write_rows
from spreadable.judging.outcomes import Verdict
from spreadable.planning.farm_maps import FieldAnswer, Job
from spreadable.reports.check.data import unchecked
from spreadable.reports.digest import DISCLAIMER
from spreadable.reports.documents import Cell
from spreadable.reports.maps.atlas import Atlas, printed_rate, rounded_down

JOB = {"form": 8, "method": 14, "season": 21}
COLUMNS = JOB | {
    **{"field": 24, "acres": 9, "spreadable_acres": 18, "prohibited_acres": 18, "cannot_tell_acres": 19},
    **{"max_rate": 11, "unit": 8, "max_rate_citation": 22, "lost": 60, "needs": 30, "not_yet_checked": 40},
}
"""With their widths in a workbook."""


def write_json(atlas: Atlas, out: BinaryIO) -> None:
    found = atlas.restrictions
    document = {
        "farm": atlas.farm,
        "date": atlas.today.isoformat(),
        "edition": atlas.law.edition,
        "rules": [book.name for book in atlas.law.books],
        "jobs": [asdict(each.job) | {"fields": list(map(_field, each.fields))} for each in found.jobs],
        "cited": [
            {"rule": rule.name, "citation": rule.cite, "summary": rule.summary, "not_yet_checked": rule.has_recalled}
            for rule in atlas.letters
        ],
        "missing": list(found.missing),
        "origins": list(found.origins),
        "disclaimer": DISCLAIMER,
    }
    out.write(json.dumps(document, allow_nan=False).encode() + b"\n")


def write_csv(atlas: Atlas, out: BinaryIO) -> None:
    write_rows(out, COLUMNS, rows(atlas))


def _field(field: FieldAnswer) -> dict[str, Any]:
    limit = field.max_rate
    return {
        "field": field.field,
        "acres": {verdict.value: printed_acres(acres, verdict) for verdict, acres in field.acres.items()},
        "lost": [
            {"rule": rule.name, "citation": rule.cite, "acres": round(acres, 2)} for rule, acres in field.lost.items()
        ],
        "max_rate": asdict(limit) | {"value": printed_rate(limit.value, limit.unit)},
        "needs": field.needs,
    }


def rows(atlas: Atlas) -> Iterator[list[Cell]]:
    verdicts = (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)
    for each in atlas.restrictions.jobs:
        for field in each.fields:
            limit = field.max_rate
            yield [
                *job_cells(each.job),
                field.field,
                round(sum(field.acres.values()), 2),
                *(printed_acres(field.acres.get(verdict, 0), verdict) for verdict in verdicts),
                *(printed_rate(limit.value, limit.unit), limit.unit, limit.citation),
                "; ".join(f"{rule.cite}: {acres:.2f}" for rule, acres in field.lost.items()),
                "; ".join(field.needs),
                unchecked(field.lost),
            ]


def job_cells(job: Job) -> tuple[str, str, str]:
    return job.form, job.method, job.season


def printed_acres(acres: float, verdict: Verdict) -> float:
    return rounded_down(acres, 2) if verdict is Verdict.ALLOWED else round(acres, 2)
