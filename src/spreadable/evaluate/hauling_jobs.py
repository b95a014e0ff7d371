"""Divides a field's open acres among rows that name the same `job`, and so together covered it once."""

from collections.abc import Iterator

import numpy as np

from spreadable.actions import Correct, SetFact
from spreadable.errors import Problem
from spreadable.facts import soil, work
from spreadable.farm.names import Names, grouped
from spreadable.judging.amounts import GALLONS, GALLONS_IN_A_TON, TONS, Measure
from spreadable.judging.known import Known
from spreadable.judging.overlap import SLACK
from spreadable.judging.runs import Runs, farm_number, field_number, job_number, on_trial, whole_numbers
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.terms import Rows
from spreadable.phrases import some

OF_THE_JOB = "the job's loads over the field's open acres"
TOTALS = (work.loads, GALLONS.total, TONS.total)
LONGEST_PAUSE = 60
"""Days. A job name that is reused after a longer gap counts as a new job."""
RAIN_DELAY = 6
"""Days. Loads that share a name across a longer pause may share only an invoice."""
LIKELY_PAUSE = 3
"""Days. Loads no further apart than this are offered as one job."""


def with_jobs(known: Known, runs: Runs, open_acres: Numbers) -> Known:
    """Return `known` with the number of each pass's job, and the acres and the rate that follow from that job.

    A shared name may be only a hauler's label. Rows count as one job only if their acres add up to the open ground, or
    if none gives acres or a rate and their amounts can be pooled. Other rows stay ordinary passes.
    """
    passes, room = known.rows.take(runs.first), open_acres.take(runs.first)
    may_be_spread = passes[work.was_spread].may_be(work.was_spread.bits("yes"))
    named = passes.stated(work.job) & ~passes.stated(work.part) & ~passes.stated(on_trial) & may_be_spread
    owners = (whole_numbers(passes, each) for each in (farm_number, field_number))
    names = Names().adding(passes[work.job]).places(passes[work.job])
    job = _in_spells(passes, named, LONGEST_PAUSE, *owners, names)

    def total(values: Floats, rows: Mask) -> Floats:
        return np.bincount(job + 1, np.where(rows, values, 0)).astype(float)[job + 1]

    in_tons = total(np.ones(passes.size), GALLONS.given(passes)) == 0
    tons, gallons = (_hauled(passes, measure) for measure in (TONS, GALLONS))
    hauled = tons.where(in_tons, gallons.where(GALLONS.given(passes), tons.scaled(*GALLONS_IN_A_TON)))
    rate = passes.given(TONS.rate).where(in_tons, passes.given(GALLONS.rate))
    acres = passes.given(work.acres).where(passes.stated(work.acres) | ~(rate.low > 0), hauled / rate)
    loose, count = named & ~acres.stated, total(np.ones(passes.size), named)
    covered = total(acres.high, named)
    fills = (covered <= room.low * SLACK) & (total(acres.low, named) * SLACK >= room.low)
    spell = _in_spells(passes, named, RAIN_DELAY, job)
    is_unbroken = np.bincount(spell + 1)[spell + 1] == count
    unrated = loose & ~(passes.given(GALLONS.rate).high > 0) & ~(passes.given(TONS.rate).high > 0)
    shared = unrated & is_unbroken & room.stated & (total(np.ones(passes.size), unrated) == count)
    is_job = shared | (named & fills)

    surely = loose & ~passes[work.was_spread].may_be(work.was_spread.bits("no"))
    least = total(np.nan_to_num(hauled.low), surely) + np.where(surely, 0, np.nan_to_num(hauled.low))
    together = Numbers(least, total(np.where(hauled.stated, hauled.high, np.inf), loose))
    share = hauled / together
    share = Numbers(np.where(hauled.low > 0, share.low, 0), np.fmin(share.high, 1))
    may_be_part = loose & ~shared & (count > 1) & passes[soil.whole_field].may_be(soil.whole_field.bits("no"))
    any_part = Numbers(np.zeros(passes.size), np.nan_to_num(room.high, nan=np.inf))

    acres, owner = (share * room).where(shared, any_part.where(may_be_part, acres)), runs.owner
    known = known.filled(work.acres, acres.take(owner), OF_THE_JOB, (is_job | may_be_part)[owner])
    for measure, rows in ((TONS, in_tons), (GALLONS, ~in_tons & GALLONS.given(passes))):
        rated = shared & rows & (hauled.low > 0)
        known = known.filled(measure.rate, (together / room).take(owner), OF_THE_JOB, rated[owner])
    return known.with_columns({job_number: Numbers.exactly(np.where(is_job, job, np.nan)[owner])})


def _hauled(rows: Rows, measure: Measure) -> Numbers:
    by_load = rows.given(work.loads) * rows.given(measure.load)
    return rows.given(measure.total).where(rows.given(measure.total).high > 0, by_load)


def _in_spells(rows: Rows, chosen: Mask, pause: int, *labels: Ints) -> Ints:
    """Number the groups of `chosen` rows that share all `labels` and have no gap over `pause` days. Others get -1."""
    dates, numbers = rows[work.date], np.full(rows.size, -1)
    day = np.floor(np.where(np.isfinite(dates.low), dates.low, 0))
    order = np.flatnonzero(chosen)[np.lexsort([each[chosen] for each in (day, *labels)])]
    starts = [np.diff(day[order], prepend=-np.inf) > pause, *(np.diff(each[order], prepend=-2) != 0 for each in labels)]
    numbers[order] = np.cumsum(np.logical_or.reduce(starts)) - 1
    return numbers


def bare_loads(rows: Rows) -> Mask:
    """Return the rows that say how much was hauled, but not on how much ground."""
    has_total = np.logical_or.reduce([rows.stated(fact) for fact in TOTALS])
    is_placed = np.logical_or.reduce([rows.stated(fact) for fact in (work.acres, work.part, GALLONS.rate, TONS.rate)])
    return np.asarray(has_total & ~is_placed)


def likely_jobs(rows: Rows, fields: Ints) -> list[list[int]]:
    """Return each run of rows that look like the loads of one job: on one field, close in time, and with no acres."""
    is_open = bare_loads(rows) & rows.stated(work.date) & rows[work.was_spread].may_be(work.was_spread.bits("yes"))
    if not (is_open & ~rows.stated(work.job)).any():
        return []
    spells = grouped(_in_spells(rows, is_open & (fields >= 0), LIKELY_PAUSE, fields))
    named = rows.stated(work.job)
    return [each for number, each in spells.items() if number >= 0 and len(each) > 1 and not named[each].all()]


def job_offers(rows: Rows, fields: Ints, entries: list[str] | None) -> Iterator[Problem]:
    """Yield a warning asking whether each group of loads was one job. With `entries`, its action corrects the log."""
    for loads in likely_jobs(rows, fields):
        ids = [rows[work.id_].at(row) for row in loads]
        job = next(filter(None, map(rows[work.job].at, loads)), ids[0])
        cure = "If they together covered it once, give them one job. If not, give each its acres."
        action = Correct([entries[row] for row in loads], {"job": job}, "One job") if entries else SetFact("job", "1")
        yield Problem(
            f'Were the loads {some(ids)} one job on "{rows[soil.field].at(loads[0])}"?',
            cure,
            actions=(action,),
        )
