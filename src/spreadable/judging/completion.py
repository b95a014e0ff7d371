"""Completes the facts of each row with what follows from them: its rate, its ground, and the presumptions."""

import numpy as np

from spreadable.facts.soil import field_acres, whole_field
from spreadable.facts.work import acres, form, incorporation_hours, job, method, part, solids_pct
from spreadable.judging.amounts import with_rates
from spreadable.judging.known import Known
from spreadable.judging.parts import without_overlapping_parts
from spreadable.law.books import Law
from spreadable.law.common import A2809_LIQUID
from spreadable.logic.columns import Choices, Mask
from spreadable.logic.terms import Rows

UNSPREAD_LIQUID = "liquid, which cannot be stacked or grazed"


def completed(law: Law, stated: Known) -> tuple[Known, Mask]:
    """Return `stated` with derived rates and presumptions, and the rows whose figures for the rate disagree."""
    placed = _on_whole_fields(without_overlapping_parts(stated))
    known, clashing_rates = with_rates(_tilled_in_later(placed))
    return presumed(law, _with_liquid_spread(known)), clashing_rates


def presumed(law: Law, known: Known) -> Known:
    """Return `known` with what goes without saying, such as no snow in July."""
    batch = law.batch(Rows(known.rows.size, known.rows.columns))
    for presumption in law.presumptions:
        if rows := batch.surely(presumption.when):
            known = known.assuming(presumption.then, f"presumed, as {presumption.because}", batch.mask(rows))
            batch = batch.changed({fact: known.rows.given(fact) for fact in presumption.then})
    return Known(Rows(known.rows.size, known.rows.columns), known.origins)


def _on_whole_fields(known: Known) -> Known:
    """Return `known` with a blank `field_acres` filled from the acres of a pass that covered the whole field."""
    rows = known.rows
    if whole_field not in rows.columns:
        return known
    is_whole = ~rows[whole_field].may_be(whole_field.bits("no")) & ~rows.stated(part) & ~rows.stated(job)
    return known.filled(field_acres, rows.given(acres), "the acres of a pass over the whole field", is_whole)


def _with_liquid_spread(known: Known) -> Known:
    """Return `known` with any spreading method possible where liquid is said to be stacked or grazed."""
    rows, spread = known.rows, method.bits(*method.blank)
    if method not in rows.columns or not (unspread := ~rows[method].may_be(spread)).any():
        return known
    solids = rows.given(solids_pct)
    is_liquid = np.where(solids.stated, solids.high <= A2809_LIQUID.value, rows.given(form).bits == form.bits("liquid"))
    return known.replaced(method, Choices(rows[method].bits | np.uint32(spread)), UNSPREAD_LIQUID, unspread & is_liquid)


def _tilled_in_later(known: Known) -> Known:
    """Return `known` with "incorporated" as the method of surface passes that have a time to incorporation."""
    if incorporation_hours not in known.rows.columns:
        return known
    methods, surface = known.rows[method], method.bits("surface")
    hours = known.rows.given(incorporation_hours)
    kept = np.where(np.isfinite(hours.high), methods.bits & ~np.uint32(surface), methods.bits)
    tilled = Choices(kept | np.uint32(method.bits("incorporated")))
    return known.replaced(method, tilled, "the time to incorporation", methods.may_be(surface) & np.isfinite(hours.low))
