"""Reads the weather table: a station's daily observations, as GHCN-Daily gives them."""

import re
from dataclasses import dataclass

from spreadable.errors import InputError
from spreadable.facts import records, work
from spreadable.facts.fact import NumberFact
from spreadable.facts.forecast import MM_IN_AN_INCH
from spreadable.files.cells.number_cells import OF_NUMBERS, TextRange
from spreadable.files.cells.words import Unreadable, key, tidy
from spreadable.files.records.record_sheet import RecordRow, RecordSheet
from spreadable.files.tables.headers import HeaderPattern, part
from spreadable.logic.ranges import Range

_MISSING = re.compile(r"-9999(\.0+)?|m", re.IGNORECASE)
_TRACE = Range.inside(0, 0.01)
_FLAGS = part("flags")


@dataclass(frozen=True)
class _Element:
    code: str
    names: str
    tenths: bool
    """Whether GHCN counts it in tenths, of a millimetre or of a degree Celsius."""
    is_heat: bool = False

    def unit_in(self, header: str) -> str | None:
        found = re.search(r"\b(in|mm|f|c)(?:ches)?$", key(header))
        return found and found[1]

    def ours(self, figure: float, unit: str | None) -> float:
        """Return a figure in inches or °F, rounded as the station measured it: GHCN gives 1 in of snow as 25 mm."""
        if unit in ("in", "f"):
            return figure
        metric = figure / 10 if self.tenths and not unit else figure
        inches = metric / MM_IN_AN_INCH
        return round(metric * 1.8 + 32) if self.is_heat else round(inches, 2 if self.tenths else 1) or inches


_ELEMENTS = {
    records.precipitation_in: _Element("prcp", "precip(?:itation)?|rain(?:fall)?", tenths=True),
    records.snowfall_in: _Element("snow", "snowfall", tenths=False),
    records.snow_depth_in: _Element("snwd", "snow depth", tenths=False),
    records.high_f: _Element("tmax", "high", tenths=True, is_heat=True),
    records.low_f: _Element("tmin", "low", tenths=True, is_heat=True),
}
FACTS = list(_ELEMENTS)
PATTERNS = (
    HeaderPattern(work.date, r"date|day"),
    HeaderPattern(_FLAGS, rf"(?:{'|'.join(each.code for each in _ELEMENTS.values())}) attributes"),
    *(
        HeaderPattern(fact, rf"(?:{each.code}|{each.names})(?: (?:{'f|c' if each.is_heat else 'in|inches|mm'}))?")
        for fact, each in _ELEMENTS.items()
    ),
)


def entries(sheet: RecordSheet) -> list[RecordRow]:
    sheet.gather(but=[*_ELEMENTS, _FLAGS])
    columns = {name: fact for fact in _ELEMENTS for name in sheet.columns(fact)}
    if not columns:
        raise InputError(f"{sheet.feedback.file} has no observations. It needs columns such as PRCP, SNOW and SNWD.")
    found = [RecordRow(row, {}) for row in sheet.rows]
    for name, fact in columns.items():
        element = _ELEMENTS[fact]
        unit = element.unit_in(name) or (element.unit_in(fact.name) if sheet.is_chosen(name) else None)
        _refuse_other_units(sheet, name, element, unit)
        flags = [each for each in sheet.columns(_FLAGS) if key(each).startswith(element.code)]
        for entry in found:
            text = tidy(sheet.text(entry.row, name))
            failed_a_check = re.match(r"[^,]*,\w", sheet.text(entry.row, *flags))
            if text and not _MISSING.fullmatch(text) and not failed_a_check:
                with sheet.reading(entry, name, fact):
                    entry.values[fact] = _value(fact, text, unit)
    return found


def _refuse_other_units(sheet: RecordSheet, name: str, element: _Element, unit: str | None) -> None:
    """Refuse a column with no unit unless it is in GHCN's. NOAA's order form uses the same headers for inches."""
    is_ghcn = key(name) == element.code and not any(re.search(r"\d[.,]\d", sheet.text(row, name)) for row in sheet.rows)
    if not unit and not is_ghcn:
        ours, metric = ("F", "C") if element.is_heat else ("in", "mm")
        raise InputError(
            f'{sheet.feedback.file}: The column "{name}" is not in GHCN\'s whole units, and names no other. '
            f'Rename it "{name} ({ours})" or "{name} ({metric})", and the other columns likewise.'
        )


def _value(fact: NumberFact, text: str, unit: str | None) -> Range:
    element = _ELEMENTS[fact]
    if text.upper() == "T" and not element.is_heat:
        return _TRACE
    span = TextRange(text, text) if re.fullmatch(r"-?[\d.,]+", text) else TextRange.of(text, OF_NUMBERS)
    try:
        low, high = (element.ours(float(end.replace(",", ".")), unit) if end else None for end in (span.low, span.high))
    except (ValueError, OverflowError):
        raise Unreadable(f'"{text}" is not a number.', "Correct it, or leave it empty.") from None
    least, most = fact.plausible.low, fact.plausible.high
    value = span.between(least if low is None else low, most if high is None else high)
    if not least <= value.low <= value.high <= most:
        raise Unreadable(f'"{text}" is not plausible for {fact.label}.', "Check it, and the column's unit.")
    return value
