"""Reads the weather table: a station's daily observations, as GHCN-Daily gives them."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from spreadable.errors import InputError
from spreadable.facts import records, work
from spreadable.facts.fact import NumberFact
from spreadable.facts.forecast import MM_IN_AN_INCH
from spreadable.files.cells.number_cells import OF_NUMBERS, TextRange
from spreadable.files.cells.words import Unreadable, key, tidy
from spreadable.files.records.record_sheet import RecordRow, RecordSheet
from spreadable.files.tables.headers import HeaderPattern, stand_in
from spreadable.logic.ranges import Range

_MISSING = re.compile(r"-9999(\.0+)?|m", re.IGNORECASE)
_TRACE = Range.inside(0, 0.01)
_FLAGS = stand_in("flags")
_PRESUMED_ZERO = "P"
"""The measurement flag of a 0 that stands for a missing value."""
_HOTTEST_F = 115


class _Element(Struct, frozen=True):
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
    sheet.read_plain_columns(but=[*_ELEMENTS, _FLAGS])
    columns = {name: fact for fact in _ELEMENTS for name in sheet.columns(fact)}
    if not columns:
        raise InputError(f"{sheet.feedback.file} has no observations. It needs columns such as PRCP, SNOW and SNWD.")
    found = [RecordRow(row, {}) for row in sheet.rows]
    units = {
        name: _ELEMENTS[fact].unit_in(name) or (_ELEMENTS[fact].unit_in(fact.name) if sheet.is_chosen(name) else None)
        for name, fact in columns.items()
    }
    _refuse_other_units(sheet, {name: _ELEMENTS[fact] for name, fact in columns.items()}, units)
    for name, fact in columns.items():
        element = _ELEMENTS[fact]
        flags = [each for each in sheet.columns(_FLAGS) if key(each).startswith(element.code)]
        for entry in found:
            text = tidy(sheet.text(entry.row, name))
            measurement, quality, *_ = map(str.strip, f"{sheet.text(entry.row, *flags)},".split(","))
            if text and not _MISSING.fullmatch(text) and not quality and measurement != _PRESUMED_ZERO:
                is_trace = measurement == "T" and re.fullmatch(r"[0.,]+", text)
                with sheet.reading(entry, name, fact):
                    entry.values[fact] = _value(fact, "T" if is_trace else text, units[name])
    return found


def _refuse_other_units(sheet: RecordSheet, columns: Mapping[str, _Element], units: Mapping[str, str | None]) -> None:
    """Refuse columns with no unit unless the whole file is in GHCN's. NOAA's order form has the same headers."""
    bare = {name: [sheet.text(row, name).strip() for row in sheet.rows] for name in columns if not units[name]}
    is_ghcn = (
        not any(units.values())
        and all(key(name) == columns[name].code for name in bare)
        and not any(re.search(r"\d[.,]\d", text) for texts in bare.values() for text in texts)
        and not _are_whole_degrees([text for name in bare if columns[name].is_heat for text in bare[name]])
    )
    if bare and not is_ghcn:
        said = " ".join(
            f'"{name}" names no unit. Rename it "{name} ({ours})" or "{name} ({metric})".'
            for name in bare
            for ours, metric in [("F", "C") if columns[name].is_heat else ("in", "mm")]
        )
        raise InputError(f"{sheet.feedback.file} does not seem to be in GHCN's own units. {said}")


def _are_whole_degrees(texts: Sequence[str]) -> bool:
    """Return whether temperatures look like whole degrees, and not like GHCN's tenths of a degree Celsius."""
    figures = [int(text) for text in texts if re.fullmatch(r"-?\d{1,3}", text)]
    unlike = sum(abs((round(each * 0.18 + 32) - 32) / 0.18 - each) > 0.5 for each in figures if each % 10)
    return unlike > len(figures) / 2 and max(map(abs, figures)) <= _HOTTEST_F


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
