"""Refuses an import that would drop a column of amounts or deciding facts which belongs in another kind of table."""

import re
from collections.abc import Mapping

from spreadable.actions import NameColumn
from spreadable.errors import Problem
from spreadable.facts import fertility, soil, surroundings
from spreadable.files.cells.words import key
from spreadable.files.records.fertilizer_table import POUNDS_HEADERS, PRODUCT_HEADER, SAYS_FERTILIZER
from spreadable.files.records.misfiled_logs import refuse_log
from spreadable.files.tables.headers import FIELDS, Headers, header_key
from spreadable.files.tables.parsed import ParsedTable

_OF_FIELDS = ("fields", "crops", "soil-tests", "fertilizer", "log")
_YEAR = re.compile(r"\b(?:19|20)\d\d ?")
_MANURE_APPLIED = re.compile(
    r"manure(?: (?:applied|spread|rate|gal\w*|gpa|tons?)\b.*)?|(?:gal\w*|tons?) (?:\w+ )*manure"
)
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


def _home_of(header: str, kind: str) -> str | None:
    """Return the kind of table in which a column with this header belongs, or None if that is not known."""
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
