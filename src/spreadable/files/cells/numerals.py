"""Digits with points, commas and spaces among them."""

import re
from enum import Enum, auto

import polars as pl


class Decimal(Enum):
    """A table's decimal mark. It matters only to the likes of "13,500" and "1.234"."""

    POINT = auto()
    COMMA = auto()
    LIKELY_POINT = auto()
    """Nothing shows it, but nothing suggests a comma."""
    EITHER = auto()


TWO_WAYS = r"^\s*[1-9]\d{0,2}[.,]\d{3}\s*$"
_WITH_POINT = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?"
_WITH_COMMA = r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?"
_POINTED, _COMMAED = (re.compile(rf"[-+]?{digits}(?:e[-+]?\d+)?") for digits in (_WITH_POINT, _WITH_COMMA))
_SPACED = re.compile(r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?")
_FRACTION = re.compile(r"(?:(\d+) )?([1-7])/([248])")


def read_numeral(text: str, decimal: Decimal) -> float | None:
    """The number that the text spells. `decimal` settles those that can be read two ways."""
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below = map(float, fraction.groups("0"))
        return whole + above / below if above < below else None
    if _SPACED.fullmatch(text):
        text = text.replace(" ", "").replace("'", "")
    pointed, commaed = _POINTED.fullmatch(text), _COMMAED.fullmatch(text)
    if commaed and (decimal is Decimal.COMMA or not pointed):
        return float(text.replace(".", "").replace(",", "."))
    return float(text.replace(",", "")) if pointed else None


def plain_numerals(cells: pl.Series, decimal: Decimal) -> pl.Series:
    """The same for a whole column at once. Null is left for `read_numeral`, wherever a cell is more than digits."""
    if decimal is Decimal.COMMA:
        digits = cells.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        return digits.cast(pl.Float64, strict=False).set(~cells.str.contains(f"^{_WITH_COMMA}$"), None)
    numbers = cells.cast(pl.Float64, strict=False)
    if decimal is Decimal.EITHER:
        return numbers.set(cells.str.contains(TWO_WAYS), None)
    if numbers.null_count() == cells.null_count():
        return numbers
    grouped = cells.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    return grouped.set(~cells.str.contains(f"^{_WITH_POINT}$"), None)


def decimal_mark(cells: pl.Series, separator: str) -> Decimal:
    """What a sample of a text file's numbers shows of its decimal mark."""
    numerals = cells.str.extract(r"(\d[\d.,]*\d)").drop_nulls()
    pointed, commaed = (numerals.str.contains(f"^{digits}$") for digits in (_WITH_POINT, _WITH_COMMA))
    point, comma = (pointed & ~commaed).any(), (commaed & ~pointed).any()
    if comma:
        return Decimal.EITHER if point or separator == "," else Decimal.COMMA
    if point:
        return Decimal.POINT
    return Decimal.EITHER if separator == ";" else Decimal.LIKELY_POINT
