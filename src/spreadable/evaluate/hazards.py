"""Keeps what is typed from opening ground that the map closes, or may close."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from spreadable.evaluate.layering import FARM_ANSWERS, either
from spreadable.evaluate.map_facts import THE_MAP
from spreadable.facts import soil, surroundings
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.surroundings import DISTANCES
from spreadable.judging.known import Known, constant
from spreadable.judging.runs import kept_off
from spreadable.land.site import probed_ft
from spreadable.law.nr151.definitions import DEEPEST
from spreadable.logic.columns import Choices, Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

_HAZARDS = [fact for fact in vars(surroundings).values() if isinstance(fact, ChoiceFact) and not fact.claim]
"""Each is a hazard where it is yes."""
_MAY_MEAN = "the fields that it may be on"


def with_mapped_hazards(known: Known, mapped: Rows, own: Rows) -> Known:
    """Return `known` with the map's value wherever a feature is nearer, or a probe shallower, than what was typed.

    A distance in a pass's `own` row is how near the spreader came, so nearer zones are marked `kept_off`. A typed
    "none" marks no zone.
    """
    nearer = known.rows[kept_off].may_be(kept_off.bits("yes"))
    for fact in filter(mapped.columns.__contains__, DISTANCES):
        column = mapped.given(fact)
        known = known.replaced(fact, column, THE_MAP, column.high < known.rows.given(fact).low)
        typed = own.given(fact).low
        nearer |= (column.high < typed) & (typed < surroundings.NONE_NEAR.low)
    for hazard in _HAZARDS:
        on_map, typed_in = (rows.given(hazard).bits == hazard.bits("yes") for rows in (mapped, known.rows))
        known = known.replaced(hazard, mapped.given(hazard), THE_MAP, on_map & ~typed_in)
    probed, typed_depth = mapped.given(probed_ft), known.rows.given(soil.bedrock_ft)
    is_thinner = (probed.low < typed_depth.low) & np.isfinite(probed.high)
    thinner = Numbers(probed.low, np.minimum(probed.high, typed_depth.high))
    known = known.replaced(soil.bedrock_ft, thinner, "a probe", is_thinner)
    return known.with_columns({kept_off: Choices.flags(~nearer, nearer)}) if nearer.any() else known


def with_typed_depth(known: Known, typed: Known) -> Known:
    """Return `known` with the `typed` depth to rock, wherever the map says only that a soil survey met none."""
    depth, given = soil.bedrock_ft, known.rows.given(soil.bedrock_ft)
    is_open = known.came_from(depth, THE_MAP) & np.isinf(given.high) & (given.low < DEEPEST.value)
    for origin, rows in typed.origins.get(depth, ()):
        known = known.replaced(depth, typed.rows.given(depth), origin, rows & is_open & ~known.rows.stated(probed_ft))
    return known


def with_answered_water_table(known: Known, answered: Known) -> Known:
    """Return `known` with the farm's answer on the water table, wherever the map gives only its seasonal high."""
    fact = soil.water_table_in
    if not (rows := known.came_from(fact, THE_MAP) & answered.came_from(fact, FARM_ANSWERS)).any():
        return known
    mapped, said = known.rows.given(fact), answered.rows.given(fact)
    agreed = Numbers(np.maximum(mapped.low, said.low), said.high)
    return known.replaced(fact, agreed.where(agreed.low <= agreed.high, said), FARM_ANSWERS, rows)


def on_any_of(known: Known, rows: Mask, own: Rows, candidates: Sequence[Rows]) -> Known:
    """Return `known` with the facts of some `rows` widened to hold for all `candidates` too, where `own` is blank."""
    for fact, span in _spans(candidates).items():
        given: Any = known.rows.columns.get(fact) or fact.blanks(known.rows.size)
        spanning: Any = either(given, constant(span, known.rows.size))
        widened = spanning.where(given.stated, _for_a_blank(fact, span, known.rows))
        known = known.replaced(fact, widened, _MAY_MEAN, rows & ~own.stated(fact) & widened.stated)
    return known


def _spans(tables: Sequence[Rows]) -> Mapping[NumberFact | ChoiceFact, Range | int]:
    """Return, for each fact, the range or the set of options that covers all its values in `tables`."""
    spans: dict[NumberFact | ChoiceFact, Range | int] = {}
    for fact in dict.fromkeys(fact for rows in tables for fact in rows.columns):
        if isinstance(fact, NumberFact):
            ends = np.concatenate([end for rows in tables for end in (rows.given(fact).low, rows.given(fact).high)])
            if len(ends := ends[~np.isnan(ends)]):
                spans[fact] = Range(ends.min().item(), ends.max().item())
        elif isinstance(fact, ChoiceFact) and not fact.several and not fact.implies:
            bits = np.concatenate([rows.given(fact).bits for rows in tables])
            if union := int(np.bitwise_or.reduce(bits, initial=0)):
                spans[fact] = union
    return spans


def _for_a_blank(fact: NumberFact | ChoiceFact, span: Range | int, rows: Rows) -> Column:
    """Return what to use where `fact` is blank, so that `setbacks_kept` or a default cannot be safer than `span`."""
    if fact.claim or (fact in _HAZARDS and isinstance(fact, ChoiceFact) and span == fact.bits("no")):
        return fact.blanks(rows.size)
    if fact in DISTANCES and isinstance(fact, NumberFact) and isinstance(span, Range):
        is_kept = ~rows[surroundings.setbacks_kept].may_be(surroundings.setbacks_kept.bits("no"))
        return Numbers.constant(Range(span.low), rows.size).where(is_kept, fact.blanks(rows.size))
    return constant(fact.anything, rows.size)
