"""Lays each source of stated facts under the last: the row, the settings, the field, the map, the farm, the answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.errors import Problem
from spreadable.evaluate import field_facts
from spreadable.evaluate.answers import answered_fields, with_answers
from spreadable.evaluate.assumptions import ASSUMED, Assumptions
from spreadable.evaluate.jobs import Jobs, PlacedRows, Relation
from spreadable.evaluate.layering import FARM_FILE, SETTINGS, for_every_row, layer, over, overridden
from spreadable.evaluate.map_facts import Figures, figures_for, on_the_map, with_thin_parts
from spreadable.facts import crop, soil, work
from spreadable.facts.fact import Level
from spreadable.facts.farm import farm as farm_name
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known, constant, end_to_end
from spreadable.judging.runs import Runs, farm_number, field_name, field_number, on_trial, sequence
from spreadable.land.site import Zones
from spreadable.law.books import Law
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers, Texts
from spreadable.logic.derived import calendar
from spreadable.logic.terms import Input, Rows
from spreadable.progress import Progress

_LOOK_AHEAD = 366
"""Days. A remedy may put a job off, and so behind passes that were logged after it."""


@dataclass(frozen=True)
class StatedFacts:
    known: Known
    """A run of rows for each pass: first the jobs, and then the logged passes that may lie on their fields."""
    runs: Runs
    unanswered: Rows
    """The same rows, without the answer sheet."""
    history: Ints
    """The places in the farm's log of the passes after the jobs."""
    zones: Zones
    problems: list[Problem]
    warnings: list[Problem]


def stated_facts(
    law: Law, farm: FarmSnapshot, jobs: Jobs, assumptions: Assumptions, progress: Progress | None
) -> StatedFacts:
    warnings: list[Problem] = []
    own = _layer(jobs, "the log", warnings)
    given = Rows(jobs.size, {fact: constant(value, jobs.size) for fact, value in jobs.settings.items()})
    chosen = _layer(PlacedRows(given, jobs.tables), SETTINGS, warnings)
    known = _named(over(own, chosen), farm, jobs, warnings)
    known = known.assuming(assumptions.dated, ASSUMED, np.ones(jobs.size, np.bool_))

    names, places, on_farm = _resolved(known.rows, farm, jobs)
    history = _history(farm, jobs, places[on_farm])
    if len(history):
        home = known.rows[farm_name].at(int(on_farm.argmax()))
        known = end_to_end([known, _logged(farm, jobs, history, home)])
        own, chosen = (end_to_end([each, Known.nothing(len(history))]) for each in (own, chosen))
        places = np.concatenate([places, farm.log_fields[history]])
        on_farm = np.pad(on_farm, (0, len(history)), constant_values=True)
    known = known.with_columns(_bookkeeping(known.rows, jobs, names, places, on_farm, history))
    places = np.where(on_farm, places, NOWHERE)

    problems: list[Problem] = []
    single = Runs.of_one(known.rows.size)
    for table in field_facts.tables(farm, jobs, names, known.rows, places):
        of_fields = _layer(PlacedRows(table.rows, jobs.tables), table.origin, warnings)
        problems += table.problems
        warnings += [*table.warnings, *_overrides(own, chosen, of_fields, table.origin, single)]
        known = over(known, of_fields)

    of_farm = for_every_row(farm.settings, known.rows.size, FARM_FILE)
    answered = field_facts.kept_answers(farm, places)
    near = _near_in_time(known.rows, jobs.size)
    figures = Figures()
    if len(farm.site.fields):
        figures = figures_for(law, over(over(known, answered), of_farm).rows, any_job=jobs.to_vary)
    placed = on_the_map(farm, places, near, figures, progress)
    runs = placed.runs
    warnings += _overrides(own, chosen, placed.known, "the map", runs)
    warnings += _overrides(own, chosen, of_farm, FARM_FILE, single)
    known = over(over(over(runs.spread(known), placed.known), runs.spread(answered)), runs.spread(of_farm))
    known = with_thin_parts(known.with_columns(placed.zone_columns), runs)

    with_sheet, unmatched = with_answers(known, jobs.answers)
    return StatedFacts(with_sheet, runs, known.rows, history, placed.zones, problems, [*warnings, *unmatched])


def _layer(source: PlacedRows, origin: str, warnings: list[Problem]) -> Known:
    known, contradictions = layer(source.rows, origin)
    for each in contradictions:
        message = f"{each.fact.name} contradicts {each.by.name}, so either may be true."
        warnings += source.problems(each.rows, message, "Correct one of them.")
    return known


def _named(known: Known, farm: FarmSnapshot, jobs: Jobs, warnings: list[Problem]) -> Known:
    """Return `known` with a farm and an id for every job that names none."""
    has_farm = known.rows.stated(farm_name)
    named = Names().adding(known.rows[farm_name])
    if len(jobs.tables) == 1 and len(named) == 1:
        known = known.filled(farm_name, Texts.constant(named[0], jobs.size), "the log's only farm")
    elif len(named):
        warnings += jobs.problems(~has_farm, "No farm is named, so this row's totals are kept apart.", "Name it.")
    if farm.name or not jobs.tables:
        farms = Texts.constant(farm.name or "the farm", jobs.size)
    else:
        table_of = np.repeat(np.arange(len(jobs.tables)), [len(table.lines) for table in jobs.tables])
        farms = Texts.of(table.farm for table in jobs.tables).take(table_of)
    return known.filled(farm_name, farms, "the log's name").filled(work.id_, jobs.numbers, "the row's number")


def _resolved(rows: Rows, farm: FarmSnapshot, jobs: Jobs) -> tuple[Names, Ints, Mask]:
    """Return the names of all the fields in question, each job's place among them, and whether it is of this farm.

    Jobs that are all of one farm are of this one, whatever they call it.
    """
    typed = answered_fields(rows, jobs.answers)
    names = farm.field_names.adding(*([jobs.fields.rows[soil.field]] if jobs.fields else []), typed)
    farms = Names().adding(rows[farm_name])
    on_farm = (farms.places(rows[farm_name]) == farms.place(farm.name)) | (len(farms) == 1)
    return names, names.places(typed), on_farm


def _history(farm: FarmSnapshot, jobs: Jobs, fields: Ints) -> Ints:
    """Return the places of the logged passes that may share ground with a job on one of `fields`."""
    if not farm.log.size or not len(fields):
        return np.zeros(0, np.int64)
    shared = np.isin(farm.log_fields, [*np.unique(fields), NOWHERE]) | (NOWHERE in fields)
    shared[list(jobs.in_place_of.values())] = False
    return np.flatnonzero(shared)


def _logged(farm: FarmSnapshot, jobs: Jobs, history: Ints, home: str) -> Known:
    standing = (Level.FARM, Level.FIELD)
    settings = {fact: each for fact, each in jobs.settings.items() if jobs.settings_fill_log or fact.level in standing}
    given = for_every_row({**settings, farm_name: home}, len(history), SETTINGS)
    return over(layer(farm.log.take(history), "the farm's log")[0], given)


def _bookkeeping(
    rows: Rows, jobs: Jobs, names: Names, places: Ints, on_farm: Mask, history: Ints
) -> dict[Input[Any], Column]:
    """Return the columns that tell `judging` which passes share ground, which count, and in what order."""
    farms = Names().adding(rows[farm_name]).places(rows[farm_name])
    fields = np.where(places == NOWHERE, np.nan, places + len(names) * ~on_farm)
    columns: dict[Input[Any], Column] = {
        farm_number: Numbers.exactly(farms),
        field_number: Numbers.exactly(fields),
        field_name: names.column(places),
    }
    if len(history) or jobs.in_place_of:
        order = np.arange(jobs.size) + max([*history[-1:], *jobs.in_place_of.values()]) + 1
        order[list(jobs.in_place_of)] = list(jobs.in_place_of.values())
        columns[sequence] = Numbers.exactly(np.concatenate([order, history]))
    if jobs.relation is Relation.ALONE:
        tried = np.isin(np.arange(rows.size), range(jobs.counted, jobs.size))
        columns[on_trial] = Choices.flags(np.zeros_like(tried), tried)
    return columns


def _near_in_time(rows: Rows, jobs: int) -> Mask:
    """Return the passes that may share a total with one of the first `jobs`. The rest bear on the budget alone."""
    near, dates = np.ones(rows.size, np.bool_), rows[work.date]
    if rows.size == jobs or not np.isfinite([dates.low[:jobs], dates.high[:jobs]]).all():
        return near
    is_dated = np.floor(dates.low) == np.floor(dates.high)
    years, stated = calendar(np.where(np.isfinite(dates.low), dates.low, 0))[0], rows.given(crop.crop_year)
    first_year = np.fmin(years, stated.low)[:jobs].min()
    near = (np.fmax(years + 1, stated.high) >= first_year) & (dates.low <= dates.high[:jobs].max() + _LOOK_AHEAD)
    return np.asarray(near | ~is_dated)


def _overrides(own: Known, chosen: Known, lower: Known, source: str, runs: Runs) -> Iterator[Problem]:
    if not chosen.origins or not lower.origins:
        return
    for fact, rows in overridden(runs.spread(chosen), lower, runs.spread(own)):
        message = f"What you set overrides the {fact.name} in {source}, for {runs.any(rows).sum():,} of the rows."
        yield Problem(message, "Leave it out to use the known value.")
