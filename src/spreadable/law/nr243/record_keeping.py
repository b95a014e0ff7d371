"""NR 243.19(2)(b): what a permitted farm must record of each application. A gap is no breach of a spreading rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.facts import weather, work
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field
from spreadable.law.budget_terms import on_book_values
from spreadable.logic.columns import Mask
from spreadable.logic.terms import Rows

SECTION = "NR 243.19(2)(b)"
NOT_HELD = (
    f"{SECTION}1, 6 and 7 also require the plan itself, the dates of equipment inspections, and transfers to others. "
    "A farm file does not hold those."
)


@dataclass(frozen=True)
class RequiredEntry:
    cite: str
    what: str
    lacking: Callable[[Rows], Mask]


def _without(*facts: Fact[Any]) -> Callable[[Rows], Mask]:
    return lambda rows: ~np.logical_or.reduce([rows.stated(fact) for fact in facts])


def _no_soil_condition(rows: Rows) -> Mask:
    return ~(rows.stated(weather.soil_condition) | _is_wintry(rows) | _is(rows, weather.saturated, "yes"))


def _no_word_of_runoff(rows: Rows) -> Mask:
    return _is(rows, work.method, "surface") & _is_wintry(rows) & ~rows.stated(work.ran_off)


def _no_analysis(rows: Rows) -> Mask:
    return ~_is(rows, on_book_values, "no")


def _is_wintry(rows: Rows) -> Mask:
    return _is(rows, weather.frozen, "yes") | (rows.given(weather.snow_in).low > 0)


def _is(rows: Rows, term: Any, option: str) -> Mask:
    return np.asarray(rows.given(term).bits == term.bits(option))


_METERED = (work.total_gal, work.total_ton)
"""A dragline has no loads, so a metered total stands in for them."""

ITEMS = (
    RequiredEntry("NR 243.19(2)(b)2.a", "the date", _without(work.date)),
    RequiredEntry("NR 243.19(2)(b)2.b", "the field", _without(field)),
    RequiredEntry("NR 243.19(2)(b)2.c", "the acres covered", _without(work.acres)),
    RequiredEntry("NR 243.19(2)(b)2.d", "the source of the manure", _without(work.source)),
    RequiredEntry("NR 243.19(2)(b)2.e", "the spreader's volume", _without(work.load_gal, work.load_ton, *_METERED)),
    RequiredEntry("NR 243.19(2)(b)2.f", "the number of loads", _without(work.loads, *_METERED)),
    RequiredEntry("NR 243.19(2)(b)2.g", "the soil's condition", _no_soil_condition),
    RequiredEntry("NR 243.19(2)(b)2.h", "the weather during spreading", _without(weather.weather)),
    RequiredEntry("NR 243.19(2)(b)2.i", "the method", _without(work.method)),
    RequiredEntry("NR 243.19(2)(b)2.k", "whether any ran off frozen or snowy ground", _no_word_of_runoff),
    RequiredEntry("NR 243.19(2)(b)3", "the weather of the 24 hours before", _without(weather.weather_before)),
    RequiredEntry("NR 243.19(2)(b)3", "the weather of the 24 hours after", _without(weather.weather_after)),
    RequiredEntry("NR 243.19(2)(b)5", "a lab's analysis of the manure", _no_analysis),
)
"""The required entries. Item 2.j, winter emergencies, is the claim `emergency_approved`, and so is never lacking."""
