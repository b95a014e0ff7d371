"""The report of where manure may go: a map book, and tables. In its JSON, CSV and zones no jobs are merged."""

from collections import Counter
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import Any

from msgspec.structs import asdict
from shapely.geometry.base import BaseGeometry

from spreadable.evaluate.results import Result
from spreadable.facts.glossary import FACTS
from spreadable.facts.question_wording import spoken_needs
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import DISCLAIMER, first_few, spoken_date
from spreadable.planning.farm_maps import JobMap
from spreadable.reports.document import (
    Block,
    Blocks,
    Cell,
    Document,
    Item,
    Listing,
    Medium,
    Part,
    Picture,
    Prose,
    Table,
    Tabs,
    brief,
    detail,
    only,
)
from spreadable.reports.maps.restrictions import Chapter, FieldAnswer, Patch, Restrictions, acres_of, patches_of
from spreadable.reports.renderers.serialiser import BETWEEN, CsvRows
from spreadable.reports.sentences import (
    checked_against,
    citations,
    farm_keys,
    law_keys,
    printed_rate,
    rounded_down,
    says,
    spoken_rate,
    tenths,
    unchecked,
)

_SHOWN = 40
_ROUNDED = (
    "Spreadable acres and rates are rounded down. A field's highest rate is one that all of its spreadable ground "
    "can take."
)
_ACREAGES = ("Acres", "Spreadable", "Prohibited", "Cannot tell")
_JOB = ("form", "method", "season")
_COLUMNS = (
    *(*_JOB, "field", "acres", "spreadable_acres", "prohibited_acres", "cannot_tell_acres"),
    *("max_rate", "unit", "max_rate_citation", "lost", "needs", "not_yet_checked"),
)
_ZONE_COLUMNS = (*_JOB, "field", "verdict", "acres", "max_rate", "unit", "citations", "needs", "not_yet_checked")


def document(found: Restrictions) -> Document:
    checked = f"{checked_against(found.law)}, on {spoken_date(found.today)}."
    blocks: list[Block | Part] = [
        only(Medium.TEXT, lambda: [totals(found), Prose(_ROUNDED, soft=True)]),
        only(Medium.DRAWN, lambda: _front(found)),
        Listing("What the farm file lacks", list(map(Item.of, found.farm.missing))),
        only(Medium.WORKBOOK, lambda: _sheets(found)),
        only(Medium.DRAWN, lambda: _overview(found)),
        only(Medium.PDF, lambda: [Document("The fields", [_fields(found.main, numbered=True)], footer="")]),
        only(Medium.TEXT | Medium.HTML, lambda: [_tables(found)]),
        only(Medium.DRAWN, lambda: _field_pages(found)),
        Document("Rules and sources", [only(Medium.ANY, lambda: _notes(found))], footer=""),
    ]
    title = f"{found.letterhead.farm}: where manure may go"
    return Document(title, blocks, found.letterhead, footer=f"{checked} {DISCLAIMER}")


def totals(found: Restrictions) -> Table:
    """Return each job's acres on the whole farm."""
    rows = [[*_chapter_acres(each)[1:], each.title] for each in found.chapters]
    return Table("", (*_ACREAGES[1:], "Job"), rows, figures=_ACREAGES)


def _front(found: Restrictions) -> Blocks:
    from spreadable.reports.maps import map_book  # Loads the fonts.

    others = " Beside it is the answer for every other job, with a small map where the ground differs."
    yield Prose(
        f'After an overview of the farm, each field has a page. Its large map is for the job "{found.main.title}".'
        f"{others * found.has_several_jobs} Each answer holds only under its job's assumptions, which are at the end."
    )
    yield Picture("Key", map_book.key(found))
    rows = [[each.title, *_chapter_acres(each)[1:]] for each in found.chapters]
    yield Table("Acres on the whole farm", ("Job", *_ACREAGES[1:]), rows, _ROUNDED, figures=_ACREAGES)


def _overview(found: Restrictions) -> Blocks:
    from spreadable.reports.maps import map_book

    yield map_book.overview(found, found.places)


def _field_pages(found: Restrictions) -> Blocks:
    from spreadable.reports.maps import map_book

    yield from map_book.field_pages(found, found.places)


def _tables(found: Restrictions) -> Tabs:
    def job(chapter: Chapter) -> Document:
        table = _fields(chapter)
        is_closed = not (chapter.acres(Verdict.ALLOWED) or chapter.acres(Verdict.CANNOT_TELL))
        blocks: list[Block | Part] = [table]
        if is_closed and not any(each.max_rate.value for each in chapter.fields.values()):
            causes = Counter(each.cause for each in chapter.fields.values() if each.cause)
            why = first_few(cause for cause, _ in causes.most_common())
            blocks = [
                brief(lambda: [Prose(f"Every acre is prohibited. The chief causes: {why}.")]),
                detail(lambda: [table]),
            ]
        return Document(chapter.title, blocks, note=chapter.assumptions, footer="")

    choices = [(_chapter_acres(each)[1], job(each)) for each in found.chapters]
    return Tabs("Choose a job to list its fields. Beside each are its spreadable acres.", choices)


def _fields(chapter: Chapter, *, numbered: bool = False) -> Table:
    """Return a job's acres and rate on each field; if `numbered`, as the index to the book's maps."""

    def row(number: int, field: FieldAnswer) -> list[Cell]:
        allowed, prohibited, unknown = field.acres.values()
        rate = spoken_rate(field.max_rate.value, field.max_rate.unit) if allowed or field.max_rate.value else "-"
        why = (field.cause, f"needs {spoken_needs(field.needs, 3)}" * bool(field.needs))
        acres = _acreages(allowed, prohibited, unknown)
        return [field.name, *[number] * numbered, *acres, rate, BETWEEN.join(filter(None, why))]

    figures = (*_ACREAGES, "Highest rate")
    return Table(
        chapter.title * numbered,
        ("Field", *["Map"] * numbered, *figures, "Chief cause"),
        list(starmap(row, enumerate(chapter.fields.values(), 1))),
        shown=_SHOWN,
        figures=figures,
        total=["All fields", *[""] * numbered, *_chapter_acres(chapter), "", ""],
    )


def _chapter_acres(chapter: Chapter) -> tuple[str, str, str, str]:
    return _acreages(*map(chapter.acres, (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)))


def _acreages(allowed: float, prohibited: float, unknown: float) -> tuple[str, str, str, str]:
    spreadable = f"{rounded_down(allowed, 1):,.1f}" if allowed else "-"
    whole = f"{rounded_down(allowed + prohibited + unknown, 1):,.1f}"
    return whole, spreadable, tenths(prohibited), tenths(unknown)


def _notes(found: Restrictions) -> Blocks:
    fields = [field for chapter in found.chapters for field in chapter.fields.values()]
    capping = {field.max_rate.citation for field in fields if field.max_rate.value}
    needs = Counter(need for field in fields for need in field.needs)
    assumed = [Item(each.title, each.assumptions) for each in found.chapters]
    yield only(Medium.PDF, lambda: [Listing("What each job assumes", assumed)])
    closing = [rule for rule in found.law.rules if any(rule in each.closing for each in found.chapters)]
    yield Listing("The rules that close ground", [Item(rule.cite, says(rule)) for rule in closing])
    caps = [Item(rule.cite, says(rule)) for rule in found.law.rules if capping.intersection(rule.paragraphs)]
    yield Listing("The rules that set the highest rates", caps)
    yield Listing("To find out", [Item("", FACTS[need].question) for need, _ in needs.most_common() if need in FACTS])
    yield Listing("Where the layers came from", [Item("", words) for words in found.farm.origins])


def _sheets(found: Restrictions) -> Iterator[Table]:
    fields, losses, jobs = list[list[Cell]](), list[list[Cell]](), list[list[Cell]]()
    for job, _ in found.each_job():
        cells = job_cells(job)
        fields += _rows(job)
        losses += (
            [*cells, field.field, rule.cite, round(acres, 2), says(rule)]
            for field in job.results
            for rule, acres in field.broken.items()
        )
        jobs.append([*cells, job.assumes])
    yield Table("Fields", _COLUMNS, fields)
    yield Table("Acres lost", (*_JOB, "field", "citation", "acres", "rule"), losses)
    yield Table("Jobs", (*_JOB, "assumes"), jobs)


def as_json(found: Restrictions) -> dict[str, object]:
    jobs = [_job(job) for job, _ in found.each_job()]
    closing = {rule for chapter in found.chapters for rule in chapter.closing}
    return {
        **farm_keys(found.letterhead),
        "date": found.today.isoformat(),
        **law_keys(found.law),
        "assumed": {
            name: value
            for name, value in jobs[0]["assumed"].items()
            if all(each["assumed"].get(name) == value for each in jobs)
        },
        "jobs": jobs,
        "cited": [
            {"rule": rule.name, "citation": rule.cite, "summary": rule.summary, "not_yet_checked": rule.has_recalled}
            for rule in filter(closing.__contains__, found.law.rules)
        ],
        "missing": list(map(str, found.farm.missing)),
        "next_steps": list(found.farm.missing),
        "origins": list(found.farm.origins),
        "disclaimer": DISCLAIMER,
    }


def as_csv(found: Restrictions) -> CsvRows:
    return CsvRows(_COLUMNS, (row for job, _ in found.each_job() for row in _rows(job)))


def _job(job: JobMap) -> dict[str, Any]:
    return {
        **dict(zip(_JOB, job_cells(job), strict=True)),
        "assumes": job.assumes,
        "assumed": job.evaluation.assumed.to_dict(),
        "fields": list(map(_field, job.results)),
    }


def _field(field: Result) -> dict[str, Any]:
    limit = field.max_rate
    return {
        "field": field.field,
        "verdict": field.verdict,
        "headline": field.headline,
        "reasons": [each.to_dict() for each in field.reasons],
        "acres": {verdict.value: printed_acres(acres, verdict) for verdict, acres in acres_of(field).items()},
        "lost": [
            {"rule": rule.name, "citation": rule.cite, "acres": round(acres, 2)} for rule, acres in field.broken.items()
        ],
        "max_rate": asdict(limit) | {"value": printed_rate(limit.value, limit.unit)},
        "needs": field.needs,
    }


def _rows(job: JobMap) -> Iterator[list[Cell]]:
    cells = job_cells(job)
    for field in job.results:
        limit = field.max_rate
        yield [
            *cells,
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


def zone_features(found: Restrictions) -> Iterator[tuple[BaseGeometry, dict[str, object]]]:
    """Yield a shape and its properties for each job, field and answer."""
    features: dict[Chapter, list[tuple[BaseGeometry, tuple[object, ...]]]] = {}
    for job, chapter in found.each_job():
        if chapter not in features:
            features[chapter] = [
                (patch.shape, (field.field, *_patch_cells(patch, chapter.unit)))
                for field in job.results
                for patch in patches_of(field)
            ]
        own = job_cells(job)
        yield from ((shape, dict(zip(_ZONE_COLUMNS, own + cells, strict=True))) for shape, cells in features[chapter])


def _patch_cells(patch: Patch, unit: str) -> tuple[Cell, ...]:
    verdict, broken, needs, max_rate = patch.answer
    figures = printed_acres(patch.acres, verdict), printed_rate(max_rate, unit), unit
    return verdict.value, *figures, citations(broken), "; ".join(needs), unchecked(broken)


def write_zones(found: Restrictions, path: Path, layer: str = "restrictions") -> None:
    from spreadable.files.maps.layer_writer import write_features  # Loads GDAL.

    shapes, *columns = zip(*((shape, *cells.values()) for shape, cells in zone_features(found)), strict=True)
    write_features(path, layer, shapes, dict(zip(_ZONE_COLUMNS, columns, strict=True)))
