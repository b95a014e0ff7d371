"""Refuses a hauling log that is imported as another kind of table, where its passes would not count."""

import re
from collections.abc import Iterable, Mapping, Set

from msgspec import Struct

from spreadable.actions import NameColumn
from spreadable.errors import Problem
from spreadable.facts import fertility, records, soil, work
from spreadable.facts.fact import AnyFact
from spreadable.files.cells.words import key
from spreadable.files.tables.headers import AMOUNTS, LOG, Headers, header_key
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.stray_amounts import leading_figures

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = re.compile(
    r"(?i)\d\d?/\d\d?(?:/\d+)?|(?:1[0-2]|0?[1-9])-[1-3]?\d(?:-\d\d+)?|\d{4}[-/]\d\d?[-/]\d.*"
    rf"|(?:\d\d?[ -]{_MONTH}|{_MONTH}[ .-]+\d\d?)(?:[, -]+\d+)?"
)
"""Matches a header that is a date, since a log may have a column for each day."""
_ID = re.compile(r"id\b|shape|area|perim|length")
_GALLONS, _TONS_OR_LOADS = re.compile(r"\b(?:gal|gpa)"), re.compile(r"\b(?:ton|tpa|load|volume)")
_MANURE = r"(?i)\b(?:manure|slurry|litter|pack|pit|lagoon)\b"
_TOO_THICK = ((work.rate_gal_ac, _GALLONS, 500), (work.rate_ton_ac, _TONS_OR_LOADS, 10))
"""The rates from which a column must be manure, since no fertilizer or lime goes on so heavily."""
_OF_GROUND = (soil.texture, soil.slope_pct, soil.bedrock_ft, soil.in_plan, fertility.p_ppm)
"""Facts about the ground. In a fields table that has them, an undated rate is a planned one and not a pass."""


def refuse_log(kind: str, table: ParsedTable, columns: Mapping[str, str]) -> None:
    """Refuse a table of another kind that holds passes of manure."""
    if name := column_of_passes(kind, table, columns):
        cure = "Import the file as the log. If this is no manure that was spread, ignore the column."
        message = "This column belongs to the log table, so its passes would not count."
        raise Problem(
            message, cure, table.file, table.sheet, column=name, actions=(NameColumn(name, "ignore"),)
        ).error()


def column_of_passes(kind: str, table: ParsedTable, columns: Mapping[str, str]) -> str | None:
    """Return the first column that shows a table to be a log, of those that the user has not named."""
    if kind == "log":
        return None
    read, named = Headers(LOG, {}).read, set(map(header_key, columns))
    as_log = _AsLog(table, {name: set(each.facts if (each := read(name)) else ()) for name in table.cells.columns})
    if kind != "fields" and not as_log.columns(soil.field):
        return None
    return next((name for name in as_log.signs(kind) if header_key(name) not in named), None)


class _AsLog(Struct, frozen=True):
    """A table, with the facts that each of its columns would give in a log."""

    table: ParsedTable
    facts: Mapping[str, Set[AnyFact]]

    def columns(self, *facts: AnyFact) -> list[str]:
        return [name for name, own in self.facts.items() if not own.isdisjoint(facts)]

    def signs(self, kind: str) -> list[str]:
        """Return the columns that a log would have, and a table of this `kind` would not."""
        amounts = [name for name in self.columns(*AMOUNTS) if self._highest(name)]
        unused = [name for name in amounts if name in self.table.ignored]
        is_dated = bool(self.columns(work.date))
        match kind:
            case "storage":
                has_periods = self.table.facts.stated(records.end_date).any()
                return self.columns(soil.field) if amounts and not has_periods else []
            case "fertilizer":
                return [name for name in amounts if self._is_too_thick(name) or self._has_manure(name)]
            case "crops" if not (is_dated and self.columns(work.source, work.method)):  # Tons may be the harvest.
                return list(filter(self._is_too_thick, _in(_GALLONS, unused)))
            case "soil-tests" if self.table.facts.stated(fertility.p_ppm).any():  # Its tons may be of lime.
                return _in(_GALLONS, unused)
            case "fields" if not is_dated and any(self.table.facts.stated(each).any() for each in _OF_GROUND):
                unused = [name for name in unused if name not in self.columns(work.rate_gal_ac, work.rate_ton_ac)]
        suspects = amounts if kind == "sources" else unused
        signs = suspects if is_dated else _in(_GALLONS, suspects) + _in(_TONS_OR_LOADS, suspects)
        return signs + self._unknown_amounts() if kind == "fields" else signs

    def _highest(self, name: str) -> float:
        return float(leading_figures(self.table.cells[name]).max(initial=0))

    def _is_too_thick(self, name: str) -> bool:
        return any(
            rate in self.facts[name] and unit.search(key(name)) and self._highest(name) >= least
            for rate, unit, least in _TOO_THICK
        )

    def _has_manure(self, amount: str) -> bool:
        """Return whether a row that gives an `amount` names manure as its source or product."""
        rows = self.table.cells.filter(leading_figures(self.table.cells[amount]) > 0)
        names = [*self.columns(work.source, work.material), *(name for name in self.facts if key(name) == "product")]
        return any(rows[name].str.contains(_MANURE).any() for name in names)

    def _unknown_amounts(self) -> list[str]:
        """Return the columns of figures that are headed by a day; or all, if a field has rows of several days."""
        unknown = [name for name in self.table.ignored if not self.facts[name] and self._highest(name)]
        fields, dates = self.columns(soil.field)[:1], self.columns(work.date)[:1]
        if fields and dates and self.table.cells.n_unique(fields + dates) > self.table.cells.n_unique(fields):
            return [name for name in unknown if not _ID.search(key(name))]
        return list(filter(_DAY.fullmatch, unknown))


def _in(unit: re.Pattern[str], headers: Iterable[str]) -> list[str]:
    return [name for name in headers if unit.search(key(name))]
