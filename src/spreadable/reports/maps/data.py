"""The restrictions for other programs: JSON and CSV. No job is merged with another."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

from spreadable.evaluate.results import Result
from spreadable.files.safe_writing import write_rows
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import DISCLAIMER
from spreadable.planning.farm_maps import JobMap
from spreadable.reports.check.data import unchecked
from spreadable.reports.documents import Cell
from spreadable.reports.maps.atlas import Atlas, acres_of, printed_rate, rounded_down

JOB = {"form": 8, "method": 14, "season": 21}
COLUMNS = JOB | {
    **{"field": 24, "acres": 9, "spreadable_acres": 18, "prohibited_acres": 18, "cannot_tell_acres": 19},
    **{"max_rate": 11, "unit": 8, "max_rate_citation": 22, "lost": 60, "needs": 30, "not_yet_checked": 40},
}
"""With their widths in a workbook."""


def write_json(atlas: Atlas, out: BinaryIO) -> None:
    jobs = list(map(_job, atlas.jobs))
    document = {
        "farm": atlas.farm,
        "date": atlas.today.isoformat(),
        "edition": atlas.law.edition,
        "rules": [book.name for book in atlas.law.books],
        "assumed": {
            name: value
            for name, value in jobs[0]["assumed"].items()
            if all(each["assumed"].get(name) == value for each in jobs)
        },
        "jobs": jobs,
        "cited": [
            {"rule": rule.name, "citation": rule.cite, "summary": rule.summary, "not_yet_checked": rule.has_recalled}
            for rule in atlas.letters
        ],
        "missing": list(map(str, atlas.missing)),
        "next_steps": [each.to_dict() for each in atlas.missing],
        "origins": list(atlas.origins),
        "disclaimer": DISCLAIMER,
    }
    out.write(json.dumps(document, allow_nan=False).encode() + b"\n")


def write_csv(atlas: Atlas, out: BinaryIO) -> None:
    write_rows(out, COLUMNS, rows(atlas))


def _job(job: JobMap) -> dict[str, Any]:
    return {
        **dict(zip(JOB, job_cells(job), strict=True)),
        "assumes": job.assumes,
        "assumed": job.evaluation.assumed.to_dict(),
        "fields": list(map(_field, job.results)),
    }


def _field(field: Result) -> dict[str, Any]:
    limit = field.max_rate
    return {
        "field": field.field,
        "verdict": field.verdict,
        "acres": {verdict.value: printed_acres(acres, verdict) for verdict, acres in acres_of(field).items()},
        "lost": [
            {"rule": rule.name, "citation": rule.cite, "acres": round(acres, 2)} for rule, acres in field.broken.items()
        ],
        "max_rate": asdict(limit) | {"value": printed_rate(limit.value, limit.unit)},
        "needs": field.needs,
    }


def rows(atlas: Atlas) -> Iterator[list[Cell]]:
    for job in atlas.jobs:
        for field in job.results:
            limit = field.max_rate
            yield [
                *job_cells(job),
                field.field,
                round(sum(acres_of(field).values()), 2),
                *(printed_acres(acres, verdict) for verdict, acres in acres_of(field).items()),
                *(printed_rate(limit.value, limit.unit), limit.unit, limit.citation),
                "; ".join(f"{rule.cite}: {acres:.2f}" for rule, acres in field.broken.items()),
                "; ".join(field.needs),
                unchecked(field.broken),
            ]


def job_cells(job: JobMap) -> tuple[str, str, str]:
    return job.form, job.method, job.season


def printed_acres(acres: float, verdict: Verdict) -> float:
    return rounded_down(acres, 2) if verdict is Verdict.ALLOWED else round(acres, 2)
