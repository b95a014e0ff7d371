"""Units as people spell them."""

import re
from dataclasses import replace
from functools import lru_cache

from spreadable.files.cells.words import key
from spreadable.logic import units
from spreadable.logic.units import Unit

_LITRE = 1 / 3.785411784
_KILOGRAM = 1 / 907.18474
_HECTARE = 1 / 0.40468564224

_SPELLINGS = {
    units.INCHES: "in, ins, inch, inches",
    units.FEET: "ft, foot, feet",
    Unit("yd", "length", 36): "yd, yds, yard, yards",
    Unit("mi", "length", 63_360): "mi, mile, miles",
    Unit("mm", "length", 1 / 25.4): "mm, millimeters, millimetres",
    Unit("cm", "length", 1 / 2.54): "cm, centimeters, centimetres",
    Unit("m", "length", 100 / 2.54): "m, meter, meters, metre, metres",
    Unit("km", "length", 100_000 / 2.54): "km",
    Unit("min", "duration", 1 / 60): "min, mins, minute, minutes",
    units.HOURS: "h, hr, hrs, hour, hours",
    units.DAYS: "d, day, days",
    Unit("weeks", "duration", 168): "wk, wks, week, weeks",
    units.YEARS: "yr, yrs, year, years",
    units.ACRES: "a, ac, acs, acre, acres",
    Unit("ha", "area", _HECTARE): "ha, hectare, hectares",
    units.GALLONS: "gal, gals, gallon, gallons",
    Unit("1000 gal", "volume", 1_000): "kgal",
    Unit("L", "volume", _LITRE): "l, liter, liters, litre, litres",
    Unit("m3", "volume", 1_000 * _LITRE): "m 3, cubic meters, cubic metres",
    units.TONS: "t, tn, ton, tons, short tons",
    Unit("tonnes", "mass", 1_000 * _KILOGRAM): "tonne, tonnes, metric ton, metric tons",
    Unit("lb", "mass", 1 / 2_000): "lb, lbs, pounds",
    Unit("kg", "mass", _KILOGRAM): "kg",
    units.GAL_PER_ACRE: "gpa, g a, g ac",
    units.TON_PER_ACRE: "tpa",
    Unit("t/ha", "mass per area", 1_000 * _KILOGRAM / _HECTARE): "t ha, mg ha",
    units.PPM: "ppm, mg kg",
    units.PERCENT: "%, pct, percent",
    units.COUNT: "load, loads, cfu, mpn, cfu g, mpn g, cfu 100 ml, mpn 100 ml",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split(", ")}
_FILLER = re.compile(r"\b(?:per|us|wet|deep|an|of)\b")
_THOUSANDS = re.compile(r"(?:x )?(?:1 ?000(?: s)?|thousands?|k) (.+)|(.+) x 1 ?000")
_MORE_LIKELY_FERTILIZER = ("lb", "kg")


@lru_cache(maxsize=4096)
def unit_named(text: str) -> Unit | None:
    """The unit that the whole text names: "gal/acre", "Tons per A", "1000 gal/ac", "m3/ha", or an inch mark."""
    marks = {'"': units.INCHES, "''": units.INCHES, "'": units.FEET}
    name = " ".join(_FILLER.sub("", key(text)).split())
    if not name:
        return marks.get(_FILLER.sub("", text).strip())
    if name in _UNITS:
        return _UNITS[name]
    if (thousands := _THOUSANDS.fullmatch(name)) and (unit := unit_named(thousands[1] or thousands[2])):
        return replace(unit, symbol=f"1000 {unit.symbol}", size=unit.size * 1_000)
    above, _, below = name.rpartition(" ")
    amount, area = _UNITS.get(above), _UNITS.get(below)
    if not amount or not area or amount.dimension not in ("volume", "mass") or area.dimension != "area":
        return None
    if amount.symbol in _MORE_LIKELY_FERTILIZER:
        return None
    symbol = f"{amount.symbol}/{area.symbol}".replace("acres", "ac")
    return Unit(symbol, f"{amount.dimension} per area", amount.size / area.size)


def per_acre(unit: Unit) -> Unit:
    """What "13,500 gal" or "20 tons" means where a rate is asked for. Other units stay as they are."""
    return {units.GALLONS: units.GAL_PER_ACRE, units.TONS: units.TON_PER_ACRE}.get(unit, unit)
