"""Reads the crops table: a row for each crop, a plan with a column for each year, or a diary."""

import datetime as dt
import re
from collections import defaultdict
from functools import cache
from typing import cast

from spreadable.actions import NameColumn
from spreadable.errors import InputError
from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.files.cells.crop_cells import LOOSE_CROPS, crop_named, each_crop
from spreadable.files.cells.fertilizer_cells import NUTRIENTS, read_dressing
from spreadable.files.cells.words import Unreadable, key, yes_or_no
from spreadable.files.records.fertilizer_table import (
    POUNDS_HEADERS,
    PRODUCT,
    PRODUCT_HEADER,
    SAYS_FERTILIZER,
    add_pounds,
)
from spreadable.files.records.record_sheet import CROP_YEAR, FIELD, NOTE, NOTES, RecordRow, RecordSheet
from spreadable.files.tables.headers import HeaderPattern, stand_in
from spreadable.judging.known import Value
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.logic.units import date_of
from spreadable.nutrients.tables import CROPS, PERENNIALS, table

_YIELD_UNITS = {"bu": "bu|bushels?", "ton": "t|tons?", "cwt": "cwt", "lb": "lbs?|pounds|#"}
_MOST = {"bu": 400, "ton": 15, "cwt": 1_000, "lb": 10_000, "corn silage": 50}
"""Yields above these are surely in another unit."""


def is_bare_corn(text: str) -> bool:
    return key(text) == "corn"


def yield_unit(text: str) -> str | None:
    return next((unit for unit, names in _YIELD_UNITS.items() if re.search(rf"\b(?:{names})\b", key(text))), None)


def check_yield(crop: str, amount: Range, unit: str) -> None:
    """Raise `Unreadable` unless the yield is in the unit of the crop's removal. `unit` is as written, or blank."""
    wanted = _removal_units().get(CROPS[crop].removal_row)
    if not wanted:
        return
    other_basis = re.search(
        r"\b(?:ha|hectares?|dm|dry)\b" if crop == "corn silage" else r"\b(?:ha|hectares?|wet)\b", unit
    )
    cure = f"Give it in {wanted}/ac{' at 65% moisture' * (crop == 'corn silage')}, or correct the crop."
    if unit and (yield_unit(unit) != wanted or other_basis):
        raise Unreadable(f'"{unit}" is no unit for the yield of {crop}.', cure)
    if amount.low > _MOST.get(crop, _MOST[wanted]):
        raise Unreadable(f"{amount.low:g} {wanted}/ac is not plausible for {crop}.", cure)


@cache
def _removal_units() -> dict[str, str]:
    return {row["row"]: row["unit"] for row in table("removal")}


BARE_CORN = (
    '"Corn" was read as corn grain. Its N is the same as silage\'s, but not its P and K.',
    'Write "corn silage" where it is chopped.',
)
_PLANTING, _HARVEST = (
    re.compile(r"\b(?:plant|seed|drill)(?:ed|ing)\b"),
    re.compile(r"\b(?:harvest|chopp|combin)(?:ed|ing)?\b"),
)
_CUTTING, _COVER = re.compile(r"\bcut(?:ting)?\b"), re.compile(r"\bcover\b")
_SOWN_FOR_NEXT_YEAR_FROM_MONTH = 8

_Seasons = dict[tuple[str, int, str], RecordRow]
"""A diary's crops, keyed by field, year and crop name."""


def _is_diary(sheet: RecordSheet) -> bool:
    has_entries = sheet.columns(work.date) and sheet.columns(NOTE) and sheet.columns(records.crop)
    return bool(has_entries) and not sheet.columns(crop.crop_year)


def _diary_entries(sheet: RecordSheet) -> list[RecordRow]:
    """Return each year's crops from a diary's plantings and harvests. On other days, "current crop" is ambiguous."""
    for name in sheet.columns(*_YIELDS, work.acres, *_FERTILIZER):
        sheet.ignore(name)
    sheet.read_plain_columns(but=[NOTE, records.crop, records.previous_crop])
    seasons: _Seasons = {}
    other_work = [row for row in sheet.rows if not _enter(sheet, row, seasons)]
    sheet.feedback.warn_of_rows(sheet.table.lines[other_work], "Left out of the diary as no dated planting or harvest")
    found = [*_years_before(sheet, seasons), *seasons.values()]
    if any(entry.values[records.crop] == "corn grain" for entry in found):
        sheet.feedback.warn(*BARE_CORN)
    return found


def _enter(sheet: RecordSheet, row: int, seasons: _Seasons) -> bool:
    column = sheet.columns(records.crop)[0]
    note, text, day = key(sheet.text(row, *sheet.columns(NOTE))), sheet.text(row, column), sheet.value(row, work.date)
    planted, harvested = _PLANTING.search(note), _HARVEST.search(note)
    if not (planted or harvested or _CUTTING.search(note)) or _COVER.search(note) or not text:
        return False
    if not isinstance(day, Range) or day.high - day.low >= 1:
        return False
    entry, date = _planting(sheet, row, column, text), date_of(day.low)
    name = str(entry.values[records.crop])
    family = CROPS[name].family if name else ""
    year = date.year + bool(planted and family == "small grain" and date.month >= _SOWN_FOR_NEXT_YEAR_FROM_MONTH)
    values = seasons.setdefault((name_key(str(sheet.value(row, soil.field))), year, name), entry).values
    values[crop.crop_year] = Range.exactly(year)
    if planted:
        values[crop.planting_date] = day
        if f"{name} seeding" in CROPS:
            values[records.crop] = f"{name} seeding"
    elif harvested and family not in PERENNIALS:
        values[records.harvest_date] = day
    if is_bare_corn(text) and re.search(r"\b(?:silage|chopped)\b", note):
        values[records.crop] = "corn silage"
    return True


def _years_before(sheet: RecordSheet, seasons: _Seasons) -> list[RecordRow]:
    """Return the crops in a "previous crop" column, for the years that the diary does not cover itself."""
    told, found = {(field, year) for field, year, _ in seasons}, []
    for (field, year, _), season in seasons.items():
        for column in sheet.columns(records.previous_crop):
            if (field, year - 1) not in told and (text := sheet.text(season.row, column)):
                told.add((field, year - 1))
                found.append(_planting(sheet, season.row, column, text))
                found[-1].values[crop.crop_year] = Range.exactly(year - 1)
    return found


_UNITS = stand_in("units")
_UNIT = r"(?: (?:bu|bushels?|t|tons?|cwt|lbs?|or|per|a|ac|acre|ha|dm|dry|wet))*"
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_YIELDS = (records.yield_goal, records.actual_yield)
_DETAILS = (
    crop.planting_date,
    records.harvest_date,
    records.stand,
    records.regrowth_in,
    fertility.p_index,
    records.psnt_ppm,
    fertility.rotation_p_index,
    fertility.p_ppm,
)
_FERTILIZER = (*NUTRIENTS, PRODUCT)
_P_INDEX, _MEAN = r"(?:(?:p|phosphorus) index|pi)", r"(?:rot|rotation(?:al)?|avg|ave|average|mean)"

PATTERNS = (
    *FIELD,
    HeaderPattern(crop.crop_year, CROP_YEAR),
    HeaderPattern(records.crop, r"(?:current |planned )?crops?(?: name| grown)?"),
    HeaderPattern(records.yield_goal, rf"(?:(?:yield|yld) ?goal|goal|(?:target|expected|planned) yield){_UNIT}"),
    HeaderPattern(records.actual_yield, rf"(?:(?:actual |harvested )?yield|actual){_UNIT}"),
    HeaderPattern(crop.planting_date, r"(?:planting|plant|seeding) date|(?:date )?planted"),
    HeaderPattern(records.harvest_date, r"harvest date|(?:date )?harvested"),
    HeaderPattern(records.stand, r"(?:legume |alfalfa )?stand(?: quality| rating| density)?"),
    HeaderPattern(records.regrowth_in, r"regrowth(?: height)?(?: in| inches)?"),
    HeaderPattern(fertility.p_index, rf"(?:annual |yearly |wi )?{_P_INDEX}(?: annual| pi)?"),
    HeaderPattern(fertility.rotation_p_index, rf"(?:{_MEAN} )+{_P_INDEX}|{_P_INDEX}(?: {_MEAN})+"),
    HeaderPattern(fertility.p_ppm, r"(?:(?:avg )?soil (?:test )?p|bray (?:1 )?p(?: 1)?|stp)(?: ppm)?|p ppm"),
    *(HeaderPattern(fact, header) for fact, header in POUNDS_HEADERS.items()),
    HeaderPattern(PRODUCT, PRODUCT_HEADER),
    HeaderPattern(records.psnt_ppm, r"psnt(?: ppm)?"),
    HeaderPattern(work.acres, r"(?:crop |planted |field )?(?:acres|acreage|ac)(?: planted)?|(?:area|size) ac(?:res)?"),
    HeaderPattern(_UNITS, r"(?:yield (?:goal )?)?units?"),
    HeaderPattern(records.previous_crop, r"(?:previous|prior|last year(?: s)?) crop"),
    HeaderPattern(work.date, r"date"),
    NOTES,
)


def without_year(header: str) -> list[tuple[str, None]]:
    """Return the words of a header, less its year. A year alone heads that year's crops."""
    words = key(header)
    return [("crop" if _YEAR.fullmatch(words) else " ".join(_YEAR.sub("", words).split()), None)]


def entries(sheet: RecordSheet) -> list[RecordRow]:
    if not sheet.columns(records.crop) and records.crop not in sheet.settings:
        raise InputError(f"{sheet.feedback.file} names no crop. Add a Crop column, or a column for each year.")
    if _is_diary(sheet):
        return _diary_entries(sheet)
    for name in sheet.columns(NOTE, work.date, records.previous_crop):
        sheet.ignore(name)
    years = _columns_by_year(sheet)
    sheet.read_plain_columns(but=[records.crop, _UNITS, *_YIELDS, *_DETAILS, *_FERTILIZER])
    details = {name: sheet.fact_reader.read(name) for name in sheet.columns(*_DETAILS)}
    found = []
    for row in sheet.rows:
        for year, columns in years.items():
            grown = _plantings(sheet, row, columns)
            for entry in grown:
                if year:
                    entry.values[crop.crop_year] = Range.exactly(year)
                for fact in _DETAILS:
                    for name, _ in sheet.filled(row, columns.get(fact, ())):
                        entry.values[fact] = details[name][fact].at(row)
            if grown:
                _add_fertilizer(sheet, grown[0], columns)
            found += grown
    for entry in found:
        _date_by_harvest(sheet, entry)
    return found


def _add_fertilizer(sheet: RecordSheet, entry: RecordRow, columns: dict[AnyFact, list[str]]) -> None:
    """Add the year's fertilizer. Under a bare "N" it may be a need or manure, so it counts possibly."""
    for fact in NUTRIENTS:
        names = columns.get(fact, [])
        bare = [
            name
            for name in names
            if not (sheet.is_chosen(name) or name == fact.name or re.search(SAYS_FERTILIZER, key(name)))
        ]
        add_pounds(sheet, entry, fact, [name for name in names if name not in bare])
        for name, text in sheet.filled(entry.row, bare):
            message = "This may be fertilizer, or the crop's need or its manure, so it possibly counts."
            cures = NameColumn(name, fact.name), NameColumn(name, "ignore")
            sheet.feedback.warn(message, "Say which.", *cures, column=name)
            with sheet.reading(entry, name, fact):
                _add(entry, fact, Range(0, sheet.measure(text, fact)[0].high))
    for name, text in sheet.filled(entry.row, columns.get(PRODUCT, ())):
        if yes_or_no(text) != "no":
            reading = read_dressing(text, sheet.fact_reader.decimal)
            for nutrient, pounds in reading.values.items():
                _add(entry, nutrient, cast(Range, pounds))
            if reading.trouble:
                sheet.complain(entry.row, name, reading.trouble)


def _add(entry: RecordRow, fact: AnyFact, pounds: Range) -> None:
    before = cast(Range, entry.values.get(fact, Range.exactly(0)))
    entry.values[fact] = Range(before.low + pounds.low, before.high + pounds.high)


def _date_by_harvest(sheet: RecordSheet, entry: RecordRow) -> None:
    """Give a crop the year of its harvest, where the row gives none or gives the year in which it was sown."""
    stated = entry.values.get(crop.crop_year) or sheet.value(entry.row, crop.crop_year)
    sown, harvested = (_day(entry.values.get(fact)) for fact in (crop.planting_date, records.harvest_date))
    family = CROPS[name].family if (name := str(entry.values.get(records.crop, ""))) else ""
    if family in PERENNIALS:
        return
    overwinters = sown and family == "small grain" and sown.month >= _SOWN_FOR_NEXT_YEAR_FROM_MONTH
    year = harvested.year if harvested else sown.year + 1 if sown and overwinters and "oat" not in name else None
    if year is None or stated == Range.exactly(year):
        return
    if stated is None or (family == "small grain" and stated == Range.exactly(year - 1)):
        entry.values[crop.crop_year] = Range.exactly(year)
        if stated:
            message = f"A crop's year is that of its harvest, so this one was put in {year}."
            sheet.feedback.warn(message, row=int(sheet.table.lines[entry.row]))
    elif harvested and isinstance(stated, Range) and not stated.low <= year <= stated.high + (harvested.month <= 4):
        why = Unreadable(f"The crop year is not that of the harvest, {year}.", "Correct one of them.")
        sheet.complain(entry.row, sheet.columns(records.harvest_date)[0], why)
        entry.values[crop.crop_year] = Range(min(stated.low, year), max(stated.high, year))


def _day(value: Value | None) -> dt.date | None:
    return date_of(value.low) if isinstance(value, Range) and value.high - value.low < 31 else None


def _columns_by_year(sheet: RecordSheet) -> dict[int | None, dict[AnyFact, list[str]]]:
    """Return each year's columns, by fact. In a table with a row for each crop, the only year is None."""
    years: dict[int | None, dict[AnyFact, list[str]]] = defaultdict(lambda: defaultdict(list))
    facts = {name: fact for fact in (records.crop, *_YIELDS, *_DETAILS, *_FERTILIZER) for name in sheet.columns(fact)}
    dated = {name: int(match[0]) for name in facts if (match := _YEAR.search(key(name)))}
    planned: set[int | None] = {year for name, year in dated.items() if facts[name] is records.crop}
    planned = planned or {None}
    for name, fact in facts.items():
        year = dated.get(name, next(iter(planned)) if len(planned) == 1 else None)
        if year in planned:
            years[year][fact].append(name)
        else:
            sheet.ignore(name)
            cure = 'Head a crop and its yield with one year, as in "2026" and "2026 yield goal".'
            sheet.feedback.warn("This column was ignored, as it belongs to no one year's crop.", cure, column=name)
    return dict(years) or {None: {}}


def _plantings(sheet: RecordSheet, row: int, columns: dict[AnyFact, list[str]]) -> list[RecordRow]:
    names = columns.get(records.crop, [])
    written = [(name, each) for name in names if (text := sheet.text(row, name)) for each in each_crop(text)]
    if not written and records.crop in sheet.settings:
        grown = [RecordRow(row, {records.crop: sheet.settings[records.crop]})]
    else:
        grown = [_planting(sheet, row, name, text) for name, text in written]
    for name in (name for name, text in written if is_bare_corn(text)):
        sheet.feedback.warn(*BARE_CORN, column=name)
    if len(grown) > 1:
        cure = 'Write "rye silage" for a forage, "alfalfa seeding" for a new stand, and leave out a cover crop.'
        sheet.feedback.warn("Two crops in a cell were read as two harvests in one year.", cure, column=names[0])
    if not grown and any(sheet.text(row, *each) for each in columns.values()):
        grown = [RecordRow(row, {})]
        sheet.complain(row, names[0], Unreadable("The crop is blank.", "Fill it in."))
    for fact in _YIELDS:
        for name, _ in sheet.filled(row, columns.get(fact, ())):
            _add_yields(sheet, grown, name, fact)
    return grown


def _planting(sheet: RecordSheet, row: int, column: str, text: str) -> RecordRow:
    if cure := LOOSE_CROPS.get(key(text)):
        sheet.feedback.warn(f'"{text}" does not say how much N the year needs or leaves.', cure, column=column)
        return RecordRow(row, {records.crop: ""})
    entry = RecordRow(row, {})
    with sheet.reading(entry, column, records.crop):
        entry.values[records.crop] = crop_named(text)
    return entry


def _add_yields(sheet: RecordSheet, grown: list[RecordRow], column: str, fact: NumberFact) -> None:
    row = grown[0].row
    text = sheet.text(row, column)
    figures = re.split(r"[/;] *(?=\d)", text) if len(grown) > 1 else [text]
    if len(figures) != len(grown):
        sheet.complain(row, column, Unreadable("It is unclear whose yield this is.", 'Give each crop\'s: "3 / 20".'))
        for entry in grown:
            entry.values[fact] = fact.anything
        return
    is_single = yield_unit(column) and not re.search(r"\bor\b", key(column))
    usual = sheet.text(row, *sheet.columns(_UNITS)) or (key(column) if is_single else "")
    for entry, figure in zip(grown, figures, strict=True):
        with sheet.reading(entry, column, fact):
            amount, unit = sheet.measure(figure, fact)
            if name := entry.values.get(records.crop):
                check_yield(str(name), amount, key(unit or usual))
            entry.values[fact] = amount
