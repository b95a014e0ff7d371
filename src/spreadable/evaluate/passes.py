"""The passes to judge: the jobs, and after them the logged passes that may share their ground."""

from typing import Any, Self

import numpy as np
from msgspec import Struct

from spreadable.errors import Problem
from spreadable.evaluate.assumptions import ASSUMED, Assumptions
from spreadable.evaluate.farm_names import with_farms
from spreadable.evaluate.jobs import Jobs, PlacedRows, Relation
from spreadable.evaluate.layering import (
    SETTINGS,
    for_every_row,
    layer,
    over,
)
from spreadable.evaluate.pass_pieces import PassPieces
from spreadable.evaluate.resolving import ResolvedNames, boundaries_of, doubtful_names, resolve
from spreadable.facts import crop, work
from spreadable.facts.fact import Level
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known, constant, end_to_end
from spreadable.judging.runs import (
    farm_number,
    field_name,
    field_number,
    fields_meant,
    for_a_driver,
    grounds_meant,
    on_any_field,
    on_trial,
    sequence,
    strangely_named,
)
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers
from spreadable.logic.derived import calendar
from spreadable.logic.terms import Input, Rows
from spreadable.phrases import some

_LOOK_AHEAD = 366
"""Days. A remedy may postpone a job until after passes that are now later than it."""


class Passes(Struct, frozen=True):
    """A row for each job, and then for each pass of `history`.

    Last come second copies of the logged passes that also count on a strip later drawn along their field.
    """

    own: Known
    """The facts in each row, with the settings that describe the job rather than the farm, field or crop."""
    settings: Known
    """The settings for the farm, field or crop. A field's own facts and the map override them."""
    history: Ints
    """The indices in the farm's log of the passes that may share ground with a job."""
    names: ResolvedNames
    places: Ints
    """The place of each pass's field among `names`."""
    boundaries: Ints
    """The boundary that each pass lies on, where its field has had several."""
    lying: PassPieces

    @classmethod
    def of(cls, farm: FarmSnapshot, jobs: Jobs, assumptions: Assumptions, warnings: list[Problem]) -> Self:
        own, of_field = _of_jobs(farm, jobs, assumptions, warnings)
        names = resolve(over(own, of_field).rows, farm, jobs)
        history = _history(farm, jobs, names)
        logged = np.concatenate([history, _on_strips(farm, jobs, names, history)])
        if len(logged):
            of_log, of_logged_field = _logged(farm, jobs, logged, own.rows[farm_name].at(int(names.on_farm.argmax())))
            own, of_field = end_to_end([own, of_log]), end_to_end([of_field, of_logged_field])

        places = np.concatenate([names.jobs, names.log[logged]])
        on_farm = np.pad(names.on_farm, (0, len(logged)), constant_values=True)
        on_strips = np.arange(len(places)) >= jobs.size + len(history)
        own = own.with_columns(_ground(own.rows, farm, names, places, on_farm, on_strips) | _order(jobs, logged))
        if jobs.for_a_driver:
            own = own.with_columns({for_a_driver: Choices.marking(np.arange(len(places)) < jobs.size)})
        warnings += doubtful_names(names, places[own.rows.stated(strangely_named) | ~np.isin(places, names.strange)])
        places = np.where(on_farm, places, NOWHERE)
        if len(logged) and not (jobs.tables or jobs.in_place_of):
            warnings += _later_passes(own.rows[work.date], places, jobs.size, names.names)
        boundaries = boundaries_of(farm, jobs, own.rows, places, logged)
        return cls(
            own, of_field, history, names, places, boundaries, PassPieces.of(farm, places, boundaries, on_strips)
        )

    def near_in_time(self, jobs: int) -> Mask:
        """Return the passes that may share a total with one of the first `jobs`. The rest affect only the budget."""
        rows = self.own.rows
        near, dates = np.ones(rows.size, np.bool_), rows[work.date]
        if rows.size == jobs or not np.isfinite([dates.low[:jobs], dates.high[:jobs]]).all():
            return near
        is_dated = np.floor(dates.low) == np.floor(dates.high)
        years, stated = calendar(np.where(np.isfinite(dates.low), dates.low, 0))[0], rows.given(crop.crop_year)
        first_year = np.fmin(years, stated.low)[:jobs].min()
        near = (np.fmax(years + 1, stated.high) >= first_year) & (dates.low <= dates.high[:jobs].max() + _LOOK_AHEAD)
        return np.asarray(near | ~is_dated)


def _of_jobs(farm: FarmSnapshot, jobs: Jobs, assumptions: Assumptions, warnings: list[Problem]) -> tuple[Known, Known]:
    """Return the facts of the jobs, each with a farm and an id, and the settings that hold for their fields."""
    own = jobs.as_layer("the log", warnings)
    given = Rows(jobs.size, {fact: constant(value, jobs.size) for fact, value in jobs.settings.items()})
    of_job, of_field = _by_level(PlacedRows(given, jobs.tables).as_layer(SETTINGS, warnings))
    own = with_farms(over(own, of_job), farm, jobs, warnings).filled(work.id_, jobs.numbers, "the row's number")
    return own.assuming(assumptions.dated, ASSUMED, np.ones(jobs.size, np.bool_)), of_field


def _by_level(settings: Known) -> tuple[Known, Known]:
    """Split `settings` into those that describe the job, and those that describe the farm, field or crop."""
    standing = {fact for fact in settings.origins if fact.level.is_standing}
    return settings.only(settings.origins.keys() - standing), settings.only(standing)


def _history(farm: FarmSnapshot, jobs: Jobs, resolved: ResolvedNames) -> Ints:
    """Return the places of the logged passes that may share ground with a job, and that no job restates."""
    if not farm.log.size or not resolved.on_farm.any():
        return np.zeros(0, np.int64)
    shared, restated = resolved.sharing(resolved.jobs[resolved.on_farm]), list(jobs.in_place_of.values())
    shared[restated] = False
    if jobs.relation is not Relation.LOGGED:  # An entry that names several fields has a row for each.
        shared &= ~np.isin(farm.entries, farm.entries[restated]) | (farm.entries == 0)
    return np.flatnonzero(shared)


def _later_passes(dates: Numbers, places: Ints, jobs: int, names: Names) -> list[Problem]:
    """Return a warning if the log has a pass on a job's field after the job. The first `jobs` rows are the jobs."""
    latest = np.full(len(names) + 1, -np.inf)
    np.fmax.at(latest, places[jobs:], dates.low[jobs:])
    own, ends = places[:jobs], dates.high[:jobs]
    is_early = np.where(ends == np.floor(ends), latest[own] >= ends + 1, latest[own] > ends) & (own != NOWHERE)
    if not is_early.any():
        return []
    fields = some([names[place] for place in dict.fromkeys(own[is_early].tolist())])
    message = f"The log has later passes on {fields}. They do not count here, and this job could make them unlawful."
    return [Problem(message, "Check the date and the time.")]


def _on_strips(farm: FarmSnapshot, jobs: Jobs, resolved: ResolvedNames, history: Ints) -> Ints:
    """Return the log indices of the `history` and replaced passes along whose boundary a strip was later drawn."""
    if not farm.pieces:
        return history[:0]
    logged = np.union1d(history, np.array(list(jobs.in_place_of.values()), np.int64))
    boundaries = boundaries_of(farm, Jobs(Rows(0, {})), farm.log.take(logged), resolved.log[logged], logged)
    return logged[farm.pieces.has_strips(boundaries)]


def _logged(farm: FarmSnapshot, jobs: Jobs, history: Ints, home: str) -> tuple[Known, Known]:
    """Return the facts of some logged passes, and the settings that hold for their fields."""
    standing = (Level.FARM, Level.FIELD)
    settings = {fact: each for fact, each in jobs.settings.items() if jobs.settings_fill_log or fact.level in standing}
    of_job, of_field = _by_level(for_every_row({**settings, farm_name: home}, len(history), SETTINGS))
    rows = farm.log.take(history)
    rows = rows.changed({farm_name: rows[farm_name].where(~farm.own_entries[history], farm_name.blanks(rows.size))})
    return over(layer(rows, "the farm's log")[0], of_job), of_field


def _ground(
    rows: Rows, farm: FarmSnapshot, resolved: ResolvedNames, places: Ints, on_farm: Mask, on_strips: Mask
) -> dict[Input[Any], Column]:
    """Return the columns that tell `judging` which passes share ground, or may."""
    names = resolved.names
    apart = (~on_farm & bool(farm.name)) + 2 * on_strips  # Another farm's fields, and strips, get numbers of their own.
    farms = Names().adding(rows[farm_name]).places(rows[farm_name])
    columns: dict[Input[Any], Column] = {
        farm_number: Numbers.exactly(farms),
        field_number: Numbers.exactly(np.where(places == NOWHERE, np.nan, places + len(names) * apart)),
        field_name: names.column(places),
    }
    if resolved.meanings and (meant := resolved.meant(places)).stated.any():
        columns[fields_meant] = meant
        if farm.pieces:
            columns[grounds_meant] = resolved.meant(places, by_piece=True)
    if resolved.listed and (unnamed := places == NOWHERE).any():
        columns[on_any_field] = Choices.marking(unnamed)
    if resolved.strange:  # A table of fields may serve several farms, but says nothing of one with no field in it.
        has_list = on_farm if farm.name else on_farm | np.isin(farms, farms[np.isin(places, resolved.listed)])
        if (strange := np.isin(places, resolved.strange) & has_list).any():
            columns[strangely_named] = Choices.marking(strange)
    return columns


def _order(jobs: Jobs, logged: Ints) -> dict[Input[Any], Column]:
    """Return the columns that tell `judging` the order in which the passes were entered, and which are only tried."""
    columns: dict[Input[Any], Column] = {}
    if len(logged) or jobs.in_place_of:
        order = np.arange(jobs.size) + max([logged.max(initial=0), *jobs.in_place_of.values()]) + 1
        order[list(jobs.in_place_of)] = list(jobs.in_place_of.values())
        columns[sequence] = Numbers.exactly(np.concatenate([order, logged]))
    if jobs.relation is Relation.ALONE:
        places = np.arange(jobs.size + len(logged))
        columns[on_trial] = Choices.marking((places >= jobs.counted) & (places < jobs.size))
    return columns
