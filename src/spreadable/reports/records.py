"""The records that a permitted farm keeps: its daily log, and each year's N and P. Also the log's own history."""

from collections.abc import Iterator, Sequence

import numpy as np

from spreadable.auditing.audit import evaluate_log, in_crop_year, missing_records
from spreadable.errors import Problem
from spreadable.facts import weather, work
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.forecast import today
from spreadable.facts.row import Row, each_row
from spreadable.facts.soil import field
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import GALLONS, TONS
from spreadable.judging.known import Settings
from spreadable.law.books import Law
from spreadable.law.nr243.record_keeping import NOT_HELD, SECTION
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.pounds import Amount
from spreadable.planning.field_budgets import farm_budget
from spreadable.reports.documents import Cell, Document, Table
from spreadable.store.fact_text import spell
from spreadable.store.log_entries import Version

_DAILY = {
    **{
        "Date (a)": 13,
        "Field (b)": 15,
        "Acres (c)": 8,
        "Source (d)": 13,
        "Waste type (d)": 11,
        "Spreader volume (e)": 12,
    },
    **{"Loads (f)": 8, "Total": 13, "Rate": 15, "Soil condition (g)": 13, "Weather during (h)": 24, "Method (i)": 15},
    **{"Winter emergency (j)": 14, "Ran off (k)": 7, "Weather 24 h before": 24, "Weather 24 h after": 24, "Entry": 15},
}
_NUTRIENTS = {"N": "n", "P2O5": "p2o5"}


def daily_log(law: Law, farm: FarmSnapshot, settings: Settings, fields: Sequence[str], year: int | None) -> Document:
    log = evaluate_log(law, farm, settings)
    places = in_crop_year(log, year)
    if fields:
        places = places[np.isin(farm.log_fields[places], farm.places_of(fields))]
    rows = list(each_row(log.recorded.take(places)))
    rows.sort(key=lambda row: when.low if (when := row.range(work.date)) else np.inf)
    gaps = [(item.cite, item.what, len(lacking)) for item, lacking in missing_records(log, places).items()]
    notes = (
        f"The letters are the items of {SECTION}2. An empty cell was not recorded. The weather is the log's own, "
        "or else a station's for the calendar day, the day before and the day after.",
        "This is not DNR's form 3200-123A. A permitted farm needs DNR's approval to use another.",
        NOT_HELD,
    )
    return Document(
        f"{farm.name}: daily log" + f", crop year {year}" * bool(year),
        notes,
        [
            Table("Daily log", _DAILY, list(map(_daily_row, rows))),
            Table("Not recorded", {"Paragraph": 24, "Requires": 46, "Applications without it": 24}, gaps),
        ],
    )


def _daily_row(row: Row) -> list[Cell]:
    def figure(*facts: NumberFact) -> Cell:
        """The first that is stated. One that may be in either of two units carries its own."""
        for fact in facts:
            if (value := row.range(fact)) and value.high:
                return value.low if len(facts) == 1 and value.low == value.high else value.words(fact.unit)
        return None

    def choice(fact: ChoiceFact) -> str:
        return " or ".join(row.stated(fact))

    when, snow = row.range(work.date), row.range(weather.snow_in)
    states = {"frozen": choice(weather.frozen) == "yes", "saturated": choice(weather.saturated) == "yes"}
    soil = [name for name, holds in (states | {"snow covered": bool(snow and snow.low)}).items() if holds]
    return [
        *(spell(work.date, when) if when else None, row.text(field), figure(work.acres), row.text(work.source)),
        f"{choice(work.form)} {choice(work.material) or 'manure'}".strip(),
        *(figure(GALLONS.load, TONS.load), figure(work.loads)),
        *(figure(GALLONS.total, TONS.total), figure(GALLONS.rate, TONS.rate)),
        *(choice(weather.soil_condition) or ", ".join(soil), row.text(weather.weather), choice(work.method)),
        *(choice(work.emergency_approved), choice(work.ran_off)),
        *(row.text(weather.weather_before), row.text(weather.weather_after), row.text(work.id_)),
    ]


def annual(law: Law, farm: FarmSnapshot, settings: Settings, fields: Sequence[str], year: int | None) -> Document:
    """Without a year, for the latest crop year that had any manure."""
    year = year or int(np.nanmax(evaluate_log(law, farm, settings).crop_years.high, initial=0)) or today().year
    found = farm_budget(farm, year, settings)
    chosen = [found.fields[place] for place in farm.places_of(fields)] if fields else found.fields
    headers = [f"{source} {name}" for name in _NUTRIENTS for source in ("Manure", "Fertilizer", "Total")]
    amounts = [[amount for nutrient in _NUTRIENTS.values() for amount in _applied(each, nutrient)] for each in chosen]
    summary = [
        [
            each.field.name,
            each.crop,
            *map(_pounds, figures),
            _pounds(each.legume_n + each.earlier_manure_n),
            _pounds(each.n_limit),
        ]
        for each, figures in zip(chosen, amounts, strict=True)
    ]
    workings = [
        [each.field.name, header, _pounds(amount), "\n".join(amount.steps)]
        for each, figures in zip(chosen, amounts, strict=True)
        for header, amount in zip(headers, figures, strict=True)
        if amount.steps
    ]
    notes: tuple[str | Problem, ...] = (
        f"The N and P applied to each field, with the calculation that {SECTION}4 asks for. Figures are lb/ac, "
        "averaged over the field. Manure's are what is available in the first year, by UW A2809.",
        "This is not DNR's form 3200-123, and is only a part of a permitted farm's annual report.",
        *found.warnings,
    )
    widths = {"Field": 22, "Crop": 18} | dict.fromkeys([*headers, "N credits", "N limit"], 13)
    return Document(
        f"{farm.name}: nutrients applied, crop year {year}",
        notes,
        [
            Table("Applied", widths, summary),
            Table("Arithmetic", {"Field": 20, "Figure": 16, "lb/ac": 10, "Working": 100}, workings),
        ],
    )


def _applied(budget: Budget, nutrient: str) -> tuple[Amount, Amount, Amount]:
    manure, fertilizer = budget.manure(nutrient), budget.fertilizer(nutrient)
    return manure, fertilizer, (manure + fertilizer).because()


def _pounds(amount: Amount) -> Cell:
    return round(amount.low, 1) if amount.low == amount.high else str(amount)


def history(farm: FarmSnapshot, versions: Sequence[Version]) -> Document:
    """Return a table of some versions of the log's entries, with what each changed."""
    before: dict[int | None, Version] = {}
    rows: list[list[Cell]] = []
    for each in versions:
        old, before[each.entry] = before.get(each.entry), each
        change = "withdrawn" if each.withdrawn else "corrected" if old else "recorded"
        rows.append([each.name, each.entry, each.recorded, change, ", ".join(_changes(old, each)), each.reason])
    widths = {"Id": 22, "Entry": 8, "Time (UTC)": 26, "Change": 12, "Facts": 70, "Reason": 36}
    return Document(f"{farm.name}: the log's history", [], [Table("History", widths, rows)])


def _changes(old: Version | None, new: Version) -> Iterator[str]:
    for name in {**(old.facts if old else {}), **new.facts}:
        was, now = old.facts.get(name, "blank") if old else None, new.facts.get(name, "blank")
        if was != now and (old or name != "id"):
            yield f"{name} {was} → {now}" if old else f"{name} {now}"
