"""The result for each application: its verdict, findings and limits, and where each fact came from."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_
from spreadable.judging.applications import Applications
from spreadable.judging.findings import arrays, findings, keys
from spreadable.judging.known import words
from spreadable.judging.results import Given, Result, Verdict
from spreadable.logic.columns import Choices, Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.units import date_of


def results(applications: Applications, only: Mask | None = None) -> Iterator[Result]:
    page, runs = applications.page, applications.runs
    only = np.ones(len(runs), np.bool_) if only is None else only
    if not only.any():
        return
    found, notes = findings(applications, only)
    stated = [fact for fact in FACTS.values() if fact in page.rows.columns and fact not in (id_, farm, field, date)]
    facts = {fact.name: _given(applications, fact, only) for fact in stated}
    highest, cap = applications.tightest(page.max_rate), applications.tightest(page.rate_cap)
    zones = page.verdicts
    acres = {
        Verdict.ALLOWED: applications.acres(zones.allowed),
        Verdict.PROHIBITED: applications.acres(zones.prohibited),
        Verdict.CANNOT_TELL: applications.acres(zones.cannot_tell),
    }
    for place in np.flatnonzero(only).tolist():
        row, verdict = runs.first.item(place), applications.verdict[place]
        mapped = not np.isnan(acres[Verdict.ALLOWED][place])
        earlier = applications.earlier_needs.names(place, page.judgement.rows[id_])
        yield Result(
            id=page.rows[id_].at(row),
            farm=page.rows[farm].at(row),
            field=page.rows[field].at(row) or None,
            date=iso_date(page.rows[date].at(row)),
            verdict=verdict,
            doubt=applications.doubt[place],
            findings=tuple(found[place]),
            needs=(*(fact.name for fact in applications.needs[place]), *earlier),
            max_rate=page.max_rate[highest.item(place)],
            rate_cap=page.rate_cap[cap.item(place)],
            notes=tuple(notes[place]),
            facts={name: given[place] for name, given in facts.items() if place in given},
            acres={each.value: round(sizes.item(place), 4) for each, sizes in acres.items()} if mapped else None,
        )


def iso_date(when: Range) -> str | None:
    known = math.isfinite(when.low) and math.isfinite(when.high) and math.floor(when.low) == math.floor(when.high)
    return date_of(when.low).isoformat() if known else None


def _given(applications: Applications, fact: Fact[Any], only: Mask) -> dict[int, Given]:
    page, runs = applications.page, applications.runs
    column = _over_the_field(applications, page.rows.given(fact))
    sources = page.judgement.known.sources(fact, page.index[runs.first])
    alike = keys(len(runs), [*arrays(column), sources.codes])
    made: dict[bytes, Given] = {}
    given = {}
    for place in np.flatnonzero(only & ~runs.any(~page.rows.stated(fact))).tolist():
        if alike[place] not in made:
            made[alike[place]] = Given(words(fact, column.at(place)), sources.at(place))
        given[place] = made[alike[place]]
    return given


def _over_the_field(applications: Applications, column: Column) -> Column:
    """Every value that a fact has in any zone."""
    runs = applications.runs
    if isinstance(column, Numbers):
        return Numbers(runs.reduce(np.minimum, column.low), runs.reduce(np.maximum, column.high))
    return Choices(runs.reduce(np.bitwise_or, column.bits)) if isinstance(column, Choices) else column.take(runs.first)
