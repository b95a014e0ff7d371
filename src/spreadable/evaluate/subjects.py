"""What a question is about: a farm, a field, a day, a way of spreading, or one application."""

import numpy as np

from spreadable.facts.crop import crop_year
from spreadable.facts.fact import Level
from spreadable.facts.soil import field
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import date, form, id_, method
from spreadable.judging.amounts import GALLONS, TONS
from spreadable.judging.coded import Coded
from spreadable.judging.runs import field_name
from spreadable.judging.timeline import AFTER_HARVEST
from spreadable.logic.columns import Choices, Floats, Texts
from spreadable.logic.derived import calendar
from spreadable.logic.terms import Choice, Rows
from spreadable.logic.units import iso_day

Subject = tuple[str, ...]

KEYS = {
    Level.FARM: ("Farm",),
    Level.FIELD: ("Farm", "Field"),
    Level.CROP: ("Farm", "Field", "Crop year"),
    Level.METHOD: ("Farm", "Method", "Manure"),
    Level.DAY: ("Farm", "Date"),
    Level.PASS: ("Farm", "Row", "Field", "Date"),
    Level.RECORD: ("Farm", "Field", "Crop year"),
}
"""What the parts of a subject are called, at each level."""
NOT_STATED = "not stated"


def subjects(*columns: Texts) -> Coded[Subject]:
    """Return each row's subject, spelt as in its first row. Rows that differ only in case or spacing share one."""
    codes = np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        names = column.names()
        _, first, codes = np.unique(codes * len(names.labels) + names.codes, return_index=True, return_inverse=True)
    return Coded(codes, [tuple(column.at(row) for column in columns) for row in first.tolist()])


def subjects_at(level: Level, rows: Rows) -> Coded[Subject]:
    parts = {
        "Farm": lambda: rows[farm],
        "Field": lambda: rows[field if level is Level.PASS else field_name],
        "Row": lambda: rows[id_],
        "Date": lambda: _dates(rows),
        "Crop year": lambda: _crop_years(rows),
        "Method": lambda: _option(method, rows.given(method)),
        "Manure": lambda: _forms(rows),
    }
    return subjects(*(_or_not_stated(parts[key]()) for key in KEYS[level]))


def _or_not_stated(column: Texts) -> Texts:
    return column.where(column.stated, Texts.constant(NOT_STATED, len(column.codes)))


def _days(rows: Rows) -> Floats:
    low, high = np.floor(rows[date].low), np.floor(rows[date].high)
    return np.where(low == high, low, np.nan)


def _dates(rows: Rows) -> Texts:
    days, codes = np.unique(_days(rows), return_inverse=True)
    return Texts.of(iso_day(day, day) or "" for day in days.tolist()).take(codes)


def _crop_years(rows: Rows) -> Texts:
    """Return each row's stated crop year, or else one from its date alone, which no answer about cover can change."""
    days, stated = _days(rows), rows.given(crop_year)
    year, month_day = calendar(np.nan_to_num(days))
    by_date = np.where(np.isnan(days), 0, year + (month_day >= AFTER_HARVEST))
    years, codes = np.unique(np.where(stated.uncertain, by_date, stated.low), return_inverse=True)
    return Texts.of(f"{year:.0f}" if year else "" for year in years).take(codes)


def _option(fact: Choice, column: Choices) -> Texts:
    sets, codes = np.unique(column.bits, return_inverse=True)
    return Texts.of(" or ".join(fact.named(bits)) for bits in sets.tolist()).take(codes)


def _forms(rows: Rows) -> Texts:
    by_unit = GALLONS.given(rows) * form.bits("liquid") | TONS.given(rows) * form.bits("solid")
    stated = rows.given(form)
    return _option(form, stated.where(stated.stated, Choices(by_unit.astype(np.uint32))))
