"""The crops table: a row for each crop, or a plan with a column for each year."""

import re
from collections import defaultdict

from spreadable.errors import InputError
from spreadable.facts import crop, fertility, records, work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.words import key
from spreadable.files.records import crop_diary
from spreadable.files.records.crop_names import check_yield, crop_named, each_crop, is_bare_corn, yield_unit
from spreadable.files.records.sheet import Entry, Sheet
from spreadable.files.records.vocabulary import CROP_YEAR, FIELD, NOTE, NOTES, Term, part
from spreadable.logic.ranges import Range

_UNITS = part("units")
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
)

TERMS = (
    *FIELD,
    Term(crop.crop_year, CROP_YEAR),
    Term(records.crop, r"(?:current |planned )?crops?(?: name| grown)?"),
    Term(records.yield_goal, rf"(?:(?:yield|yld) ?goal|goal|(?:target|expected|planned) yield){_UNIT}"),
    Term(records.actual_yield, rf"(?:(?:actual |harvested )?yield|actual){_UNIT}"),
    Term(crop.planting_date, r"(?:planting|plant|seeding) date|(?:date )?planted"),
    Term(records.harvest_date, r"harvest date|(?:date )?harvested"),
    Term(records.stand, r"(?:legume |alfalfa )?stand(?: quality| rating| density)?"),
    Term(records.regrowth_in, r"regrowth(?: height)?(?: in| inches)?"),
    Term(fertility.p_index, r"(?:p|phosphorus) index|pi"),
    Term(records.psnt_ppm, r"psnt(?: ppm)?"),
    Term(_UNITS, r"(?:yield (?:goal )?)?units?"),
    Term(records.previous_crop, r"(?:previous|prior|last year(?: s)?) crop"),
    Term(work.date, r"date"),
    NOTES,
)


def without_year(header: str) -> str:
    """The words of a header, less its year. A year alone heads that year's crops."""
    words = key(header)
    return "crop" if _YEAR.fullmatch(words) else " ".join(_YEAR.sub("", words).split())


def entries(sheet: Sheet) -> list[Entry]:
    if not sheet.columns(records.crop) and records.crop not in sheet.settings:
        raise InputError(f"{sheet.account.file} names no crop. Add a Crop column, or a column for each year.")
    if crop_diary.is_diary(sheet):
        return crop_diary.entries(sheet)
    for name in sheet.columns(NOTE, work.date, records.previous_crop):
        sheet.ignore(name)
    years = _columns_by_year(sheet)
    sheet.gather(but=[records.crop, _UNITS, *_YIELDS, *_DETAILS])
    details = {name: sheet.gatherer.read(name) for name in sheet.columns(*_DETAILS)}
    found = []
    for row in sheet.rows:
        for year, columns in years.items():
            grown = _plantings(sheet, row, columns)
            for entry in grown:
                if year:
                    entry.values[crop.crop_year] = Range.exactly(year)
                for fact in _DETAILS:
                    for name in columns.get(fact, ()):
                        if sheet.text(row, name) and fact in details[name]:
                            entry.values[fact] = details[name][fact].at(row)
            found += grown
    return found


def _columns_by_year(sheet: Sheet) -> dict[int | None, dict[AnyFact, list[str]]]:
    """In a table with a row for each crop, the only year is None."""
    years: dict[int | None, dict[AnyFact, list[str]]] = defaultdict(lambda: defaultdict(list))
    facts = {name: fact for fact in (records.crop, *_YIELDS, *_DETAILS) for name in sheet.columns(fact)}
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
            sheet.account.warn("This column was ignored, as it belongs to no one year's crop.", cure, column=name)
    return dict(years) or {None: {}}


def _plantings(sheet: Sheet, row: int, columns: dict[AnyFact, list[str]]) -> list[Entry]:
    names = columns.get(records.crop, [])
    written = [(name, each) for name in names if (text := sheet.text(row, name)) for each in each_crop(text)]
    if not written and records.crop in sheet.settings:
        grown = [Entry(row, {records.crop: sheet.settings[records.crop]})]
    else:
        grown = [_planting(sheet, row, name, text) for name, text in written]
    if len(grown) > 1:
        cure = 'Write "rye silage" for a forage, "alfalfa seeding" for a new stand, and leave out a cover crop.'
        sheet.account.warn("Two crops in a cell were read as two harvests in one year.", cure, column=names[0])
    if not grown and any(sheet.text(row, *each) for each in columns.values()):
        grown = [Entry(row, {})]
        sheet.complain(row, names[0], Unreadable("The crop is blank.", "Fill it in."))
    for fact in _YIELDS:
        for name in columns.get(fact, ()):
            if sheet.text(row, name):
                _add_yields(sheet, grown, name, fact)
    return grown


def _planting(sheet: Sheet, row: int, column: str, text: str) -> Entry:
    entry = Entry(row, {})
    with sheet.reading(entry, column, records.crop):
        entry.values[records.crop] = crop_named(text)
    if is_bare_corn(text):
        sheet.account.warn(*crop_diary.BARE_CORN, column=column)
    return entry


def _add_yields(sheet: Sheet, grown: list[Entry], column: str, fact: NumberFact) -> None:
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
