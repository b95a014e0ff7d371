"""Each year's crop, from a diary's entries of planting and harvest."""

import re

from spreadable.facts import crop, records, soil, work
from spreadable.files.cells.words import key
from spreadable.files.records.crop_names import crop_named, is_bare_corn
from spreadable.files.records.sheet import Entry, Sheet
from spreadable.files.records.vocabulary import NOTE
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.logic.units import date_of
from spreadable.nutrients.tables import CROPS, PERENNIALS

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

_Seasons = dict[tuple[str, int, str], Entry]
"""By field, year and the crop as the diary calls it."""


def is_diary(sheet: Sheet) -> bool:
    return all((sheet.columns(work.date), sheet.columns(NOTE), sheet.columns(records.crop))) and not sheet.columns(
        crop.crop_year
    )


def entries(sheet: Sheet) -> list[Entry]:
    """Other entries tell nothing: in the fall, a diary's "current crop" may be the last one or the next."""
    sheet.gather(but=[NOTE, records.crop, records.previous_crop, records.yield_goal, records.actual_yield])
    for name in sheet.columns(records.yield_goal, records.actual_yield):
        sheet.ignore(name)
    seasons: _Seasons = {}
    other_work = [row for row in sheet.rows if not _enter(sheet, row, seasons)]
    sheet.account.warn_of_rows(sheet.table.lines[other_work], "Left out of the diary as no dated planting or harvest")
    found = [*_years_before(sheet, seasons), *seasons.values()]
    if any(entry.values[records.crop] == "corn grain" for entry in found):
        sheet.account.warn(*BARE_CORN)
    return found


def _enter(sheet: Sheet, row: int, seasons: _Seasons) -> bool:
    column = sheet.columns(records.crop)[0]
    note, text, day = key(sheet.text(row, *sheet.columns(NOTE))), sheet.text(row, column), sheet.value(row, work.date)
    planted, harvested = _PLANTING.search(note), _HARVEST.search(note)
    if not (planted or harvested or _CUTTING.search(note)) or _COVER.search(note) or not text:
        return False
    if not isinstance(day, Range) or day.high - day.low >= 1:
        return False
    entry, date = _named(sheet, row, column), date_of(day.low)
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


def _named(sheet: Sheet, row: int, column: str) -> Entry:
    entry = Entry(row, {})
    with sheet.reading(entry, column, records.crop):
        entry.values[records.crop] = crop_named(sheet.text(row, column))
    return entry


def _years_before(sheet: Sheet, seasons: _Seasons) -> list[Entry]:
    """The previous crop, for each year that the diary does not tell of itself."""
    told, found = {(field, year) for field, year, _ in seasons}, []
    for (field, year, _), season in seasons.items():
        for column in sheet.columns(records.previous_crop):
            if (field, year - 1) not in told and sheet.text(season.row, column):
                told.add((field, year - 1))
                found.append(_named(sheet, season.row, column))
                found[-1].values[crop.crop_year] = Range.exactly(year - 1)
    return found
