"""The restrictions for other programs: JSON, CSV, a workbook and map layers. No job is merged with another."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from spreadable.checking.restrictions import FieldAnswer, Job
from spreadable.files.saving import write_rows
from spreadable.judging.results import Verdict
from spreadable.law.rule import Rule
from spreadable.reports.digest import DISCLAIMER
from spreadable.reports.maps.atlas import OVERLAP, Atlas, printed_rate, rounded_down, says

Cell = str | float | None
_JOB = {"form": 8, "method": 14, "season": 21}
_COLUMNS = _JOB | {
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
    write_rows(out, _COLUMNS, _rows(atlas))


def write_workbook(atlas: Atlas, out: BinaryIO) -> None:
    from spreadable.reports.excel import workbook

    jobs = atlas.restrictions.jobs
    losses = (
        (*_job(each.job), field.field, rule.cite, round(acres, 2), says(rule))
        for each in jobs
        for field in each.fields
        for rule, acres in field.lost.items()
    )
    notes = [(heading, line.lead, line.words) for heading, lines in atlas.notes.items() for line in lines]
    about = [("About", "", words) for words in (atlas.farm, atlas.checked, OVERLAP, DISCLAIMER)]
    with workbook(out) as book:
        book.table("Fields", _COLUMNS, _rows(atlas))
        book.table("Acres lost", _JOB | {"field": 24, "citation": 22, "acres": 9, "rule": 90}, losses)
        book.table("Jobs", _JOB | {"assumes": 110}, ((*_job(each.job), each.job.assumes) for each in jobs))
        book.table("Notes", {"topic": 36, "item": 26, "note": 110}, about + notes)


def write_zones(atlas: Atlas, path: Path) -> None:
    """A feature for each job, field and answer."""
    from spreadable.files.maps.writer import write_features

    shapes, rows = [], []
    for chapter in atlas.chapters:
        for job in chapter.jobs:
            for field, patches in zip(chapter.answers.fields, chapter.patches, strict=True):
                for patch in patches:
                    answer, rate = patch.answer, printed_rate(patch.answer.max_rate, chapter.unit)
                    verdict = (answer.verdict.value, _acres(patch.acres, answer.verdict), rate, chapter.unit)
                    reasons = (_citations(answer.broken), "; ".join(answer.needs), _unchecked(answer.broken))
                    shapes.append(patch.shape)
                    rows.append((*_job(job), field.field, *verdict, *reasons))
    names = (*_JOB, "field", "verdict", "acres", "max_rate", "unit", "citations", "needs", "not_yet_checked")
    columns = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    write_features(path, "restrictions", shapes, columns)


def _field(field: FieldAnswer) -> dict[str, Any]:
    limit = field.max_rate
    return {
        "field": field.field,
        "acres": {verdict.value: _acres(acres, verdict) for verdict, acres in field.acres.items()},
        "lost": [
            {"rule": rule.name, "citation": rule.cite, "acres": round(acres, 2)} for rule, acres in field.lost.items()
        ],
        "max_rate": asdict(limit) | {"value": printed_rate(limit.value, limit.unit)},
        "needs": field.needs,
    }


def _rows(atlas: Atlas) -> Iterator[list[Cell]]:
    verdicts = (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)
    for each in atlas.restrictions.jobs:
        for field in each.fields:
            limit = field.max_rate
            yield [
                *_job(each.job),
                field.field,
                round(sum(field.acres.values()), 2),
                *(_acres(field.acres.get(verdict, 0), verdict) for verdict in verdicts),
                *(printed_rate(limit.value, limit.unit), limit.unit, limit.citation),
                "; ".join(f"{rule.cite}: {acres:.2f}" for rule, acres in field.lost.items()),
                "; ".join(field.needs),
                _unchecked(field.lost),
            ]


def _job(job: Job) -> tuple[str, str, str]:
    return job.form, job.method, job.season


def _acres(acres: float, verdict: Verdict) -> float:
    return rounded_down(acres, 2) if verdict is Verdict.ALLOWED else round(acres, 2)


def _citations(rules: Iterable[Rule]) -> str:
    return "; ".join(dict.fromkeys(rule.cite for rule in rules))


def _unchecked(rules: Iterable[Rule]) -> str:
    return _citations(rule for rule in rules if rule.has_recalled)
