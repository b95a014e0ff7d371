"""Merges facts from several sources in order of priority. The first source to state a fact wins."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import ChoiceFact, Fact, NumberFact
from spreadable.judging.amounts import RATES, has_amount
from spreadable.judging.known import Known, Settings, Value, constant
from spreadable.logic.columns import Choices, Column, Mask, Numbers, is_constant
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

SETTINGS, FARM_FIELDS, FARM_ANSWERS, FARM_FILE = (
    "what you set",
    "the farm's fields",
    "the farm's answers",
    "the farm file",
)
"""The names of origins that other modules test for."""


class Contradiction(Struct, frozen=True):
    fact: Fact[Any]
    by: ChoiceFact
    rows: Mask


def layer(rows: Rows, origin: str) -> tuple[Known, list[Contradiction]]:
    """One source's facts, and what they imply. Where a fact contradicts what is implied, either may be true."""
    stated = {fact: ((origin, column.stated),) for fact, column in rows.columns.items() if isinstance(fact, Fact)}
    known, contradictions = Known(rows, stated), []
    for summary in (fact for fact in stated if isinstance(fact, ChoiceFact) and fact.implies):
        implied, bits = Known.nothing(rows.size), rows.given(summary).bits
        for options in np.flatnonzero(np.bincount(bits[: 1 if is_constant(rows.given(summary)) else None])).tolist():
            implied = implied.assuming(_implied(summary, options), origin, bits == options)
        for fact in implied.origins:
            column, given = implied.rows.given(fact), rows.given(fact)
            if (clash := differ(given, column)).any():
                known = known.replaced(fact, either(given, column), f"{origin}, which contradicts itself", clash)
                contradictions.append(Contradiction(fact, summary, clash))
            known = known.filled(fact, column, f"{summary.name} in {origin}")
    return known, contradictions


@cache
def _implied(summary: ChoiceFact, options: int) -> Settings:
    """Return the facts that any of `options` implies. One that only some of them imply may have any value."""
    cases = [summary.implies[each] for each in summary.named(options)]
    found: dict[Fact[Any], Value] = {}
    for fact in dict.fromkeys(fact for each in cases for fact in each):
        said = [each.get(fact) for each in cases]
        if isinstance(fact, ChoiceFact):
            found[fact] = fact.anything if None in said else fact.bits(*map(str, said))
        elif isinstance(fact, NumberFact):
            ranges = [each if isinstance(each, Range) else fact.anything for each in said]
            found[fact] = Range(min(each.low for each in ranges), max(each.high for each in ranges))
    return found


def for_every_row(values: Mapping[Fact[Any], Value], size: int, origin: str) -> Known:
    return layer(Rows(size, {fact: constant(value, size) for fact, value in values.items()}), origin)[0]


def over(upper: Known, lower: Known) -> Known:
    """Return `upper` with its blanks filled from `lower`. A rate is not filled in where `upper` has any amount."""
    measured = has_amount(upper.rows) if any(rate in lower.origins for rate in RATES) else np.False_
    for fact, origins in lower.origins.items():
        for origin, rows in reversed(origins):
            upper = upper.filled(fact, lower.rows.given(fact), origin, rows & ~measured if fact in RATES else rows)
    return upper


def differ(a: Column, b: Column) -> Mask:
    """The rows in which both are stated, and cannot both be true."""
    if isinstance(a, Numbers) and isinstance(b, Numbers):
        return (a.high < b.low) | (b.high < a.low)
    if isinstance(a, Choices) and isinstance(b, Choices):
        return a.stated & b.stated & ~(a.bits & b.bits).astype(np.bool_)
    return np.zeros_like(a.stated)


def either(a: Column, b: Column) -> Column:
    if isinstance(a, Numbers) and isinstance(b, Numbers):
        return Numbers(np.minimum(a.low, b.low), np.maximum(a.high, b.high))
    return Choices(a.bits | b.bits) if isinstance(a, Choices) and isinstance(b, Choices) else a


def narrows(a: Column, b: Column) -> Mask:
    """Return the rows in which `a` is stated and lies within `b`."""
    if isinstance(a, Numbers) and isinstance(b, Numbers):
        return (a.low >= b.low) & (a.high <= b.high)
    if isinstance(a, Choices) and isinstance(b, Choices):
        return a.stated & ~(a.bits & ~b.bits).astype(np.bool_)
    return np.zeros_like(a.stated)
