"""One rate for each application, from whichever figures its record holds."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.soil import WELL_OVER, field_acres
from spreadable.facts.work import (
    acres,
    form,
    load_gal,
    load_ton,
    loads,
    material,
    rate_gal_ac,
    rate_ton_ac,
    solids_pct,
    total_gal,
    total_ton,
)
from spreadable.judging.known import Known
from spreadable.law.common import CAFO_SOLID
from spreadable.logic.columns import Choices, Column, Floats, Mask, Numbers
from spreadable.logic.terms import ChoiceInput, Input, NumberInput, Rows
from spreadable.logic.units import POUNDS_A_TON

AGREEMENT = 1.05
"""Two figures for one rate disagree when the greater is over this many times the lesser."""
MISMATCH = 1.1
"""A machine's track and the log disagree when the figure of one is over this many times the other's."""
GALLONS_IN_A_TON = POUNDS_A_TON / 10, POUNDS_A_TON / 8
"""At 8 to 10 lb a gallon."""

in_tons = ChoiceInput(label="a rate given in tons", blank=("no",))


class Measure(Struct, frozen=True):
    """The facts that give an amount in one unit."""

    rate: NumberFact
    total: NumberFact
    load: NumberFact
    tracked: NumberInput
    """The rate that a logged pass's track shows."""

    def given(self, rows: Rows) -> Mask:
        """Return the rows that give an amount above 0 in this unit. Logs often put 0 in the unit not used."""
        over_0 = {
            fact: rows.given(fact).high > 0 for fact in (self.rate, self.total, self.load) if fact in rows.columns
        }
        if self.load in over_0:
            over_0[self.load] &= rows.stated(loads)
        return reduce(or_, over_0.values(), np.zeros(rows.size, np.bool_))

    def is_absent(self, rows: Rows) -> bool:
        """Whether the log has no column for this unit."""
        return not any(fact in rows.columns for fact in (self.rate, self.total, self.load))


GALLONS = Measure(rate_gal_ac, total_gal, load_gal, NumberInput(label="the tracked rate", unit=rate_gal_ac.unit))
TONS = Measure(rate_ton_ac, total_ton, load_ton, NumberInput(label="the tracked rate", unit=rate_ton_ac.unit))
RATES = (rate_gal_ac, rate_ton_ac)


def has_amount(rows: Rows) -> Mask:
    """Return the rows that say in any form how much was spread."""
    return GALLONS.given(rows) | TONS.given(rows) | rows.stated(loads)


def hauled(rows: Rows, open_acres: Numbers, measure: Measure) -> Numbers:
    """Return the total amount of each row: as stated, or else from its loads, or else its rate times its acres.

    If no acres are stated, they range from `open_acres` to the whole field.
    """
    whole = Numbers(np.nan_to_num(open_acres.low), rows[field_acres].high)
    total = rows[measure.rate] * rows.given(acres).where(rows.stated(acres), whole)
    for stated in (rows.given(loads) * rows.given(measure.load), rows.given(measure.total)):
        total = stated.where(stated.low > 0, total)
    return total


def with_rates(known: Known) -> tuple[Known, Mask]:
    """Return `known` with rates in both units and any form they imply, and the rows whose figures disagree."""
    stated = known.rows
    by_volume, by_weight = GALLONS.given(stated), TONS.given(stated)
    known, clashes = _from_totals(_without_impossible_acres(known))
    known = _up_to_the_track(_on_the_field_alone(known, stated))

    # A 0 is often a way to leave a cell empty. It does not outweigh a count of loads, or speak for the other unit.
    unmeasured = (stated.given(loads).high > 0) & ~by_volume & ~by_weight
    for rate in RATES:
        known = known.replaced(rate, rate.blanks(stated.size), "the loads", unmeasured & known.rows.stated(rate))
    gallons, tons = known.rows.given(rate_gal_ac), known.rows.given(rate_ton_ac)
    for rate, other, convert, where in (
        (rate_ton_ac, gallons, _as_tons, by_volume & ~by_weight),
        (rate_gal_ac, tons, _as_gallons, by_weight & ~by_volume),
    ):
        if where.any():
            known = known.replaced(rate, convert(other), "converted at 8 to 10 lb a gallon", where)

    only_gallons = gallons.stated & ~by_weight & (by_volume | TONS.is_absent(stated))
    only_tons = tons.stated & ~by_volume & (by_weight | GALLONS.is_absent(stated))
    untested = ~stated.stated(solids_pct)
    known = known.assuming({form: "liquid"}, "the material", ~stated[material].may_be(material.bits("manure")))
    known = known.assuming({form: "liquid"}, "the rate's unit", untested & only_gallons)
    known = known.assuming({form: "solid"}, "the rate's unit", untested & only_tons)

    solid = np.where(
        untested, known.rows.given(form).bits == form.bits("solid"), stated.given(solids_pct).low >= CAFO_SOLID.value
    )
    by_tons = only_tons | (~only_gallons & solid)
    return Known(known.rows.changed({in_tons: Choices.flags(~by_tons, by_tons)}), known.origins), clashes


def too_many_acres(rows: Rows, by: float) -> Mask:
    """Return the rows whose acres are surely over `by` times their field's."""
    return rows.given(acres).low > rows[field_acres].high * by


def _without_impossible_acres(known: Known) -> Known:
    if acres not in known.rows.columns:
        return known
    size = known.rows.size
    unknown = Numbers(np.zeros(size), known.rows[field_acres].high)
    return known.replaced(acres, unknown, "acres that the field cannot hold", too_many_acres(known.rows, WELL_OVER))


def _on_the_field_alone(known: Known, stated: Rows) -> Known:
    """Return `known` with a higher top rate where more acres are logged than the field has, as if all lay on it."""
    if acres not in stated.columns or not (over := too_many_acres(stated, AGREEMENT)).any():
        return known
    for rate in RATES:
        given = known.rows.given(rate)
        higher = Numbers(given.low, (given * stated.given(acres) / stated[field_acres]).high)
        known = known.replaced(rate, higher, "the same amount on the field's own acres, at most", over & given.stated)
    return known


def _up_to_the_track(known: Known) -> Known:
    """Return `known` with a higher top rate where a track shows well over the logged one."""
    for measure in (each for each in (GALLONS, TONS) if each.tracked in known.rows.columns):
        rate, tracked = known.rows.given(measure.rate), known.rows.given(measure.tracked).high
        either = Numbers(rate.low, tracked)
        known = known.replaced(measure.rate, either, "the log, or else its track", tracked > MISMATCH * rate.high)
    return known


def _from_totals(known: Known) -> tuple[Known, Mask]:
    clashes = np.zeros(known.rows.size, np.bool_)
    for measure in (GALLONS, TONS):
        for origin, other in _other_figures(known.rows, measure):
            rate = known.rows.given(measure.rate)
            clash = (rate.low > other.high * AGREEMENT) | (other.low > rate.high * AGREEMENT)
            if clash.any():
                between = Numbers(np.minimum(rate.low, other.low), np.maximum(rate.high, other.high))
                known = known.replaced(measure.rate, between, "the range between figures that disagree", clash)
                clashes |= clash
            known = known.filled(measure.rate, other, origin)
    return known, clashes


def _other_figures(rows: Rows, measure: Measure) -> Iterator[tuple[str, Numbers]]:
    """Yield (origin, rate) from the total and from the loads. With no acres, the area is up to the whole field."""
    totals = {"the total over the acres": rows.given(measure.total)}
    if measure.load in rows.columns:
        totals["the loads over the acres"] = rows.given(loads) * rows.given(measure.load)
    for origin, total in totals.items():
        if total.stated.any():
            on_any_part = Numbers(np.broadcast_to(0.0, rows.size), rows[field_acres].high)
            rate = total / rows[acres].where(rows.stated(acres), on_any_part)
            yield origin, rate.where(total.stated, rate_gal_ac.blanks(rows.size))


def _as_tons(gallons: Numbers) -> Numbers:
    return gallons.scaled(1 / GALLONS_IN_A_TON[1], 1 / GALLONS_IN_A_TON[0])


def _as_gallons(tons: Numbers) -> Numbers:
    return tons.scaled(*GALLONS_IN_A_TON)


def weighed(rows: Rows) -> Mask:
    return rows[in_tons].may_be(in_tons.bits("yes"))


def at_rate(rows: Rows, rate: Floats) -> dict[Input[Any], Column]:
    """Return both rate columns for a new `rate`, which is in tons for weighed rows and else in gallons."""
    exact, tons = Numbers(rate, rate), weighed(rows)
    return {rate_gal_ac: _as_gallons(exact).where(tons, exact), rate_ton_ac: exact.where(tons, _as_tons(exact))}


def missing_for(rate: NumberFact, rows: Rows, among: Mask) -> Iterator[tuple[Fact[Any], Mask]]:
    """Yield (fact, rows) to ask for where `rate` is unknown: a missing load count, load size or acres, or the rate."""
    has_total = rows.stated(total_gal) | rows.stated(total_ton)
    has_load = rows.stated(load_gal) | rows.stated(load_ton)
    unbounded = among & ~(rows.given(rate).high < np.inf)
    gaps = {
        loads: unbounded & ~has_total & has_load & ~(rows.given(loads).high < np.inf),
        (GALLONS if rate is rate_gal_ac else TONS).load: unbounded & ~has_total & ~has_load & rows.stated(loads),
        acres: unbounded & (has_total | has_load | rows.stated(loads)) & ~(rows.given(acres).low > 0),
    }
    yield from gaps.items()
    yield rate, among & ~np.logical_or.reduce(list(gaps.values()))
