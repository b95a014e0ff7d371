"""A farm's nutrient budgets for one crop year."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from spreadable.actions import Import
from spreadable.checking.budgeting.facts import main_soil, with_records
from spreadable.checking.budgeting.ledger import Ledger
from spreadable.checking.layers import for_every_row, layer, over
from spreadable.checking.mapping import on_the_map
from spreadable.checking.options import SETTING, today
from spreadable.errors import InputError, Problem
from spreadable.facts.crop import crop_year
from spreadable.facts.fact import Fact
from spreadable.facts.fertility import soil_group
from spreadable.facts.soil import field, field_acres, texture
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.judgement import completed
from spreadable.judging.known import Value
from spreadable.judging.runs import Runs
from spreadable.land.site import ACRE, Layer
from spreadable.law import books
from spreadable.logic.columns import Numbers, Texts, name_key
from spreadable.logic.terms import Rows, joined
from spreadable.nutrients.budget import Budget


@dataclass(frozen=True)
class Budgets:
    farm: str
    year: int
    fields: Sequence[Budget]
    warnings: Sequence[Problem]


def budgets(farm: FarmSnapshot, year: int, *, set: Mapping[str, object] | None = None) -> Budgets:
    """Each field's, from the farm's tables and its log. `set` fills the blanks of the fields and of the log."""
    settings = read_settings(set or {})
    if not crop_year.plausible.low <= year <= crop_year.plausible.high:
        raise InputError(f"{year} is not a crop year. Give the year of the harvest, such as {today().year}.")
    ledger = Ledger(farm, settings)
    fields = _fields(farm, settings)
    if not fields.size:
        raise InputError("The farm has no fields. Import them first.", Import("fields"))
    ledger.enter(fields, _applications(farm, fields, settings, ledger))

    found = [ledger.budget(fields[field].at(row), year) for row in range(fields.size)]
    unplaced = int((~farm.tables["log"].stated(field)).sum())
    message = f"{unplaced:,} of the logged applications name no field, so each may have gone on any."
    return Budgets(farm.name, year, found, [Problem(message, "Import the log with --set field=NAME.")] * bool(unplaced))


def _fields(farm: FarmSnapshot, settings: Mapping[Fact[Any], Value]) -> Rows:
    """A row for every field that the farm or any of its tables names."""
    listed = {name_key(name): "" for name in farm.fields[field].labels} | {"": ""}
    for table in farm.tables.values():
        for code in np.unique(table[field].codes).tolist():
            listed.setdefault(name_key(table[field].labels[code]), table[field].labels[code])
    others = [name for name in listed.values() if name]
    rows = joined([farm.fields, Rows(len(others), {field: Texts.of(others)})])
    known = over(
        for_every_row({fact: value for fact, value in settings.items() if fact is not field}, rows.size, SETTING),
        layer(rows, "the field")[0],
    )

    sizes = np.full(rows.size, np.nan)
    sizes[: len(farm.site.fields)] = shapely.area(farm.site.fields.shapes) / ACRE
    known = known.filled(field_acres, Numbers(sizes, sizes), "the map")
    untyped = ~known.rows.stated(soil_group) & ~known.rows.stated(texture) & (Layer.SOILS in farm.site.features)
    placed = on_the_map(known, farm, np.where(untyped, np.arange(rows.size), -1), {}, None)
    return main_soil(placed.known.rows, placed.runs)


def _applications(farm: FarmSnapshot, fields: Rows, settings: Mapping[Fact[Any], Value], ledger: Ledger) -> Rows:
    log = farm.tables["log"]
    if not log.size:
        return log
    places = {name_key(fields[field].at(row)): row for row in range(fields.size)}
    place = np.array([places.get(name_key(name), -1) for name in log[field].labels])[log[field].codes]
    known = over(layer(log, "the log")[0], for_every_row(settings, log.size, SETTING))
    known = over(known, layer(fields.take(place).only_in(place >= 0), "the field")[0])
    return completed(books.load(), with_records(known, known.rows, Runs.of_one(log.size), ledger))[0].rows
