"""Refuses an import that would drop an amount, or a fact that decides verdicts, as another kind of table keeps it."""

import re
from collections.abc import Mapping

from spreadable.actions import NameColumn
from spreadable.errors import Problem
from spreadable.facts import fertility, soil, surroundings, work
from spreadable.files.cells.words import key
from spreadable.files.records.fertilizer_table import POUNDS_HEADERS, PRODUCT_HEADER, SAYS_FERTILIZER
from spreadable.files.tables.headers import AMOUNTS, FIELDS, LOG, Headers, header_key
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.stray_amounts import leading_figures

_OF_FIELDS = ("fields", "crops", "soil-tests", "fertilizer", "log")
_YEAR = re.compile(r"\b(?:19|20)\d\d ?")
_MANURE_APPLIED = re.compile(
    r"manure(?: (?:applied|spread|rate|gal\w*|gpa|tons?)\b.*)?|(?:gal\w*|tons?) (?:\w+ )*manure"
)
_DAY = re.compile(r"(?i)\d{1,4}[-/]\d\d?\b|(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*[ .-]+\d")
"""A log may have a column for each day."""
_ID = re.compile(r"id\b|shape|area|perim|length")
_UNIT = re.compile(r"\b(gal|gpa|ton|tpa|load|volume)")
_LEAST_GAL_AC = 500
"""No fertilizer goes on so thick."""
_DECIDING = {
    *(soil.bedrock_ft, fertility.p_ppm, fertility.p_index, fertility.rotation_p_index),
    *(surroundings.private_well_ft, surroundings.community_well_ft, surroundings.conduit_ft),
}


def refuse_misfiled(kind: str, tables: list[ParsedTable], columns: Mapping[str, str]) -> list[ParsedTable]:
    """Return `tables`, unless an unused column holds another kind's figures and the user has not named it."""
    named = set(map(header_key, columns))
    for table in tables:
        refuse_log(kind, table, columns)
        for name in (each for each in table.ignored if kind in _OF_FIELDS and header_key(each) not in named):
            home = _home_of(name, kind)
            if home not in (None, kind) and table.cells[name].str.contains("[1-9]").any():
                message = f"This column belongs to the {home} table, so its figures would not count."
                cure = f"Import them as {home}, and ignore the column here."
                ignore = NameColumn(name, "ignore")
                raise Problem(message, cure, table.file, table.sheet, column=name, actions=(ignore,)).error()
    return tables


def refuse_log(kind: str, table: ParsedTable, columns: Mapping[str, str]) -> None:
    """Refuse a table of another kind that holds passes of manure."""
    if found := first_pass(kind, table, columns):
        row, name = found
        cure = "Import the file as the log. If this is no manure that was spread, ignore the column."
        message = "This column belongs to the log table, so its amounts would not count."
        raise Problem(message, cure, table.file, table.sheet, row, name, actions=(NameColumn(name, "ignore"),)).error()


def first_pass(kind: str, table: ParsedTable, columns: Mapping[str, str]) -> tuple[int, str] | None:
    """Return the row and column of the first amount that seems to be of a pass, in a column that was not named."""
    if kind in ("log", "storage"):
        return None
    read, named = Headers(LOG, {}).read, set(map(header_key, columns))
    facts = {name: set(meaning.facts if (meaning := read(name)) else ()) for name in table.cells.columns}
    stated = set[object]().union(*facts.values())
    if kind != "fields" and soil.field not in stated:
        return None
    is_dated, names = work.date in stated, table.facts.given(soil.field)
    repeats = is_dated and len(set(names.codes[names.stated])) < names.stated.sum()
    suspects = facts if kind in ("sources", "fertilizer") else table.ignored
    for name in (each for each in suspects if header_key(each) not in named):
        cells, amounts = table.cells[name], facts[name] & AMOUNTS
        unit = _UNIT.findall(key(name))
        if kind in ("crops", "fertilizer"):  # Their tons and loads are of other things.
            is_amount = work.rate_gal_ac in amounts and not {"gal", "gpa"}.isdisjoint(unit)
            is_amount &= bool((leading_figures(cells) >= _LEAST_GAL_AC).any())
        else:
            is_amount = bool(amounts) and (is_dated or bool(unit))
        if kind == "fields" and not facts[name]:
            is_amount = bool(_DAY.match(name) or (repeats and not _ID.search(key(name))))
        if is_amount and (rows := leading_figures(cells).nonzero()[0]).size:
            return table.lines.item(rows[0]), name
    return None


def _home_of(header: str, kind: str) -> str | None:
    """Return the kind of table that keeps what a header names in a table of `kind`."""
    if "$" in header:
        return None
    words = _YEAR.sub("", key(header)).strip()
    is_pounds = any(re.fullmatch(each, words) for each in POUNDS_HEADERS.values())
    # Beside passes or samples, a bare "N" is the manure's or a recommendation.
    if re.fullmatch(PRODUCT_HEADER, words) or (is_pounds and (kind == "fields" or re.search(SAYS_FERTILIZER, words))):
        return "fertilizer"
    if _MANURE_APPLIED.fullmatch(words):
        return "log"
    meaning = None if kind == "log" else Headers(FIELDS, {}).read(header)  # A log keeps these itself.
    return "fields" if meaning and _DECIDING.intersection(meaning.facts) else None
