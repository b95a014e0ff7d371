"""A farm's daily log and the log's history. The JSON and CSV of these, and of the annual report, are their tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from spreadable.auditing.audit import evaluate_log, missing_records
from spreadable.facts import soil, weather, work
from spreadable.facts.question_wording import spoken_changes, spoken_facts
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings
from spreadable.law.books import Law
from spreadable.law.nr243.record_keeping import NOT_HELD, SECTION
from spreadable.phrases import counted
from spreadable.reports.document import Block, Cell, Document, Heading, Medium, Part, Prose, RichCell, Table, only
from spreadable.reports.records.logged_passes import (
    LoggedPass,
    Paper,
    amount_words,
    breach_table,
    figure_cell,
    letterhead_requests,
    logged_passes,
)
from spreadable.reports.renderers.serialiser import BETWEEN, CsvRows
from spreadable.reports.sentences import farm_keys, letterhead, spoken_time
from spreadable.store.log_entries import Version

_DAILY = (
    *("Date (a)", "Field (b)", "Acres (c)", "Source (d)", "Waste type (d)", "Spreader volume (e)", "Loads (f)"),
    *("Total", "Rate", "Soil condition (g)", "Weather during (h)", "Method (i)", "Winter emergency (j)", "Ran off (k)"),
    *("Weather 24 h before", "Weather 24 h after", "Entry", "Driver", "Notes", "Breach", "Not recorded"),
)
_BRIEF = ("Date (a)", "Field (b)", "Acres (c)", "Source (d)", "Total", "Rate", "Method (i)")
_SHOWN = 60


def daily_log(law: Law, farm: FarmSnapshot, settings: Settings, fields: Sequence[str], year: int | None) -> Paper:
    """Return the log of a crop `year` on some `fields`, or all of it, with each item that a permit asks for."""
    log, head = evaluate_log(law, farm, settings), letterhead(farm, settings)
    passes = logged_passes(log, year, fields)
    missing = missing_records(log, np.array([each.place for each in passes], np.int64))
    lacks = defaultdict(list)
    for item, places in missing.items():
        for place in places:
            lacks[place].append(item.what)
    whole = Table(
        "Daily log", _DAILY, [_daily_row(each, lacks[each.place]) for each in passes], brief=_BRIEF, shown=_SHOWN
    )
    gaps = [(item.cite, item.what, len(lacking)) for item, lacking in missing.items()]
    key = (
        f"The letters are the items of {SECTION}2. An empty cell was not recorded. A total or a rate that was not is "
        "worked out from the rest. The weather is the log's own, or else a station's for the calendar day, the day "
        "before and the day after."
    )
    blocks: list[Block | Part] = [
        Prose(f"{counted(len(passes), 'application')}; {sum(map(bool, lacks.values())):,} with an item not recorded."),
        *letterhead_requests(head, farm),
        Part(lambda: [whole], Medium.TEXT | Medium.WORKBOOK, Medium.WORKBOOK),
        Part(lambda: _halves(whole), Medium.DRAWN, Medium.READ),
        breach_table(passes),
        Table("Not recorded", ("Paragraph", "Requires", "Applications without it"), gaps),
        Heading("Notes"),
        Prose(key, soft=True),
        Prose("This is not DNR's form 3200-123A. A permitted farm needs DNR's approval to use another.", soft=True),
        Prose(NOT_HELD, soft=True),
    ]
    title = f"{farm.name}: daily log" + f", crop year {year}" * bool(year)
    return Document(title, blocks, head, footer=""), []


def _halves(log: Table) -> Iterator[Table]:
    """Yield the daily log as two tables that each fit a page."""
    day = ("Soil condition (g)", *(each for each in _DAILY if each.startswith(("Weather", "Winter", "Ran"))))
    yield log.only([each for each in _DAILY if each not in (*day, "Breach", "Not recorded")])
    yield replace(log.only([*_DAILY[:2], *day]), title="Ground and weather")


def _daily_row(each: LoggedPass, lacks: Sequence[str]) -> list[Cell]:
    row, snow = each.row, each.row.range(weather.snow_in)
    states = {"frozen": each.choice(weather.frozen) == "yes", "saturated": each.choice(weather.saturated) == "yes"}
    ground = [name for name, holds in (states | {"snow covered": bool(snow and snow.low > 0)}).items() if holds]
    return [
        *(each.date, row.text(soil.field), figure_cell(row.range(work.acres)), row.text(work.source)),
        f"{each.choice(work.form)} {each.choice(work.material) or 'manure'}".strip(),
        amount_words(row.range(each.measure.load), each.measure.load.unit),
        *(figure_cell(row.range(work.loads)), *each.amounts),
        each.choice(weather.soil_condition) or ", ".join(ground),
        *(row.text(weather.weather), each.choice(work.method)),
        *(each.choice(work.emergency_approved), each.choice(work.ran_off)),
        *map(row.text, (weather.weather_before, weather.weather_after, work.id_, work.driver, work.notes)),
        *(each.breach, BETWEEN.join(lacks)),
    ]


def history(farm: FarmSnapshot, versions: Sequence[Version]) -> Document:
    """Return a table of some versions of the log's entries, with what each changed."""
    before: dict[int | None, Version] = {}
    rows: list[list[Cell]] = []
    for each in versions:
        old, before[each.entry] = before.get(each.entry), each
        change = "withdrawn" if each.withdrawn else "corrected" if old else "recorded"
        facts = spoken_changes(old.facts, each.facts) if old else spoken_facts(each.facts, without=["id"])
        rows.append([each.name, each.entry, each.recorded, change, facts, each.reason])
    whole = Table("History", ("Id", "Entry", "Time (UTC)", "Change", "Facts", "Reason"), rows)
    to_read = [
        [*row[:2], spoken_time(str(row[2])), row[3], ". Why: ".join(map(str, filter(None, row[4:])))] for row in rows
    ]
    short = Table("", (*whole.columns[:4], "What"), to_read)
    blocks = [only(Medium.WORKBOOK, lambda: [whole]), only(Medium.READ, lambda: [short])]
    return Document(f"{farm.name}: the log's history", blocks, letterhead(farm), footer="")


def document(record: Document) -> Document:
    return record


def as_json(record: Document) -> dict[str, object]:
    blocks = list(record.drawn(Medium.WORKBOOK))
    tables = {
        each.title: [dict(zip(each.columns, row, strict=True)) for row in _values(each)] for each in _tables(record)
    }
    notes = [each.text for each in blocks if isinstance(each, Prose)]
    return {**farm_keys(record.letterhead), "title": record.title, "notes": notes, "tables": tables}


def as_csv(record: Document) -> CsvRows:
    """Return the first of its tables."""
    table = next(_tables(record))
    return CsvRows(table.columns, _values(table))


def _tables(record: Document) -> Iterator[Table]:
    return (each for each in record.drawn(Medium.WORKBOOK, empty=True) if isinstance(each, Table))


def _values(table: Table) -> list[list[object]]:
    return [[cell.words if isinstance(cell, RichCell) else cell for cell in row] for row in table.rows]
