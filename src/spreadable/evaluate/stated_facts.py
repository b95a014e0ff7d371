"""Lays each source of stated facts under the last: the row, the field, the map, the settings, the farm, the answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.actions import NameColumn, SetFact, SetFarmFact
from spreadable.errors import InputError, Problem
from spreadable.evaluate import field_facts
from spreadable.evaluate.answers import with_answers
from spreadable.evaluate.assumptions import ASSUMED, Assumptions
from spreadable.evaluate.hazards import on_any_of, with_answered_water_table, with_mapped_hazards, with_typed_depth
from spreadable.evaluate.jobs import Jobs, PlacedRows, Relation
from spreadable.evaluate.layering import (
    FARM_ANSWERS,
    FARM_FIELDS,
    FARM_FILE,
    SETTINGS,
    differ,
    for_every_row,
    layer,
    over,
)
from spreadable.evaluate.map_facts import Figures, figures_for, on_the_map, with_thin_parts
from spreadable.evaluate.pass_pieces import PassPieces
from spreadable.evaluate.resolving import ResolvedNames, boundaries_of, doubtful_names, resolve
from spreadable.facts import crop, soil, work
from spreadable.facts.fact import Level
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.farm.names import NOWHERE, Names, farm_key
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known, constant, end_to_end, words
from spreadable.judging.runs import (
    Runs,
    farm_number,
    farm_unnamed,
    field_name,
    field_number,
    fields_meant,
    grounds_meant,
    on_any_field,
    on_trial,
    sequence,
    strangely_named,
)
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
    """A run of rows for each pass: first the jobs, and then the logged passes that may lie on their fields.

    Last come the logged passes that count on a strip that was later drawn along their field, once more for that."""
    runs: Runs
    unanswered: Rows
    """The same rows, without the answer sheet."""
    history: Ints
    """The places in the farm's log of the passes after the jobs."""
    mapped: Rows
    """What the map alone says of each row."""
    zones: Zones
    names: ResolvedNames
    problems: list[Problem]
    warnings: list[Problem]


def stated_facts(
    law: Law, farm: FarmSnapshot, jobs: Jobs, assumptions: Assumptions, progress: Progress | None
) -> StatedFacts:
    warnings: list[Problem] = []
    own = _layer(jobs, "the log", warnings)
    given = Rows(jobs.size, {fact: constant(value, jobs.size) for fact, value in jobs.settings.items()})
    of_job, of_field = _by_level(_layer(PlacedRows(given, jobs.tables), SETTINGS, warnings))
    own = _named(over(own, of_job), farm, jobs, warnings)
    own = own.assuming(assumptions.dated, ASSUMED, np.ones(jobs.size, np.bool_))

    resolved = resolve(over(own, of_field).rows, farm, jobs)
    history = _history(farm, jobs, resolved)
    repeats = _on_strips(farm, jobs, resolved, history)
    places, on_farm, logged = resolved.jobs, resolved.on_farm, np.concatenate([history, repeats])
    if len(logged):
        of_log, of_logged_field = _logged(farm, jobs, logged, own.rows[farm_name].at(int(on_farm.argmax())))
        own, of_field = end_to_end([own, of_log]), end_to_end([of_field, of_logged_field])
        places = np.concatenate([places, resolved.log[logged]])
        on_farm = np.pad(on_farm, (0, len(logged)), constant_values=True)
    on_strips = np.arange(len(places)) >= jobs.size + len(history)
    own = own.with_columns(_bookkeeping(own, farm, jobs, resolved, places, on_farm, logged, on_strips))
    warnings += doubtful_names(resolved, places[on_farm | ~np.isin(places, resolved.strange)])
    places = np.where(on_farm, places, NOWHERE)
    boundaries = boundaries_of(farm, jobs, own.rows, places, logged)
    lying = PassPieces.of(farm, places, boundaries, on_strips)

    known, problems = own, list[Problem]()
    for table in field_facts.tables(farm, jobs, resolved, own.rows, places, farm.pieces.has_ended(boundaries)):
        known = over(known, _layer(PlacedRows(table.rows, jobs.tables), table.origin, warnings))
        problems += table.problems
        warnings += table.warnings

    answers = field_facts.kept_answers(farm, np.where(boundaries == NOWHERE, places, NOWHERE))
    lowest = lying.runs.spread(over(answers, for_every_row(farm.settings, own.rows.size, FARM_FILE)))
    known, of_field = lying.runs.spread(known), lying.runs.spread(of_field)
    if farm.pieces:
        known = over(known, lying.over_pieces(farm.pieces.facts, FARM_FIELDS))
        known = known.replaced(
            work.was_spread, constant(work.was_spread.bits("no"), known.rows.size), "", lying.is_repeat
        )
        lowest = over(lying.over_pieces(farm.pieces.answers, FARM_ANSWERS), lowest)
    figures = Figures()
    if len(farm.site.fields) or farm.pieces:
        figures = figures_for(law, over(over(known, of_field), lowest).rows, any_job=jobs.to_vary)
    placed = on_the_map(farm, lying, _near_in_time(own.rows, jobs.size), figures, progress)
    runs, own_rows = placed.runs, placed.runs.spread(own).rows
    if not runs.single:
        known, of_field, lowest = (each.take(placed.on_piece) for each in (known, of_field, lowest))
    known = over(known, placed.known).with_columns(placed.zone_columns)
    if placed.known.origins:
        known = with_typed_depth(known, over(of_field.only([soil.bedrock_ft]), lowest.only([soil.bedrock_ft])))
        known = with_mapped_hazards(with_answered_water_table(known, lowest), placed.known.rows, own_rows)
    warnings += _not_replaced(of_field, known, own_rows, runs, jobs.size)
    known = with_thin_parts(over(over(known, of_field), lowest), runs)

    with_sheet, unmatched = with_answers(known, jobs.answers)
    for rows, fields in _doubtful(with_sheet.rows, resolved, runs.owner < jobs.size):
        mapped = on_the_map(
            farm, PassPieces.today(farm, fields), np.ones(len(fields), np.bool_), figures, progress
        ).known.rows
        with_sheet = on_any_of(
            with_sheet, rows, own_rows, [*field_facts.of_fields(farm, jobs, resolved, fields), mapped]
        )
    return StatedFacts(
        with_sheet, runs, known.rows, history, placed.known.rows, placed.zones, resolved, problems, warnings + unmatched
    )


def _by_level(settings: Known) -> tuple[Known, Known]:
    """Return the settings that are of the job itself, and those that yield to a field's own facts and its map."""
    standing = {fact for fact in settings.origins if fact.level in (Level.FARM, Level.FIELD, Level.CROP)}
    return settings.only(settings.origins.keys() - standing), settings.only(standing)


def _doubtful(rows: Rows, resolved: ResolvedNames, is_job: Mask) -> Iterator[tuple[Mask, Ints]]:
    """Yield the rows of jobs that have each doubtful name, or none, with the places of the fields they may be on."""
    if (unnamed := (rows.stated(on_any_field) | rows.stated(strangely_named)) & is_job).any():
        yield unnamed, np.array(resolved.listed)
    meant = rows[fields_meant]
    for code in np.unique(meant.codes[meant.stated & is_job]).tolist():
        yield (meant.codes == code) & is_job, np.array(meant.labels[code].split(), np.int64)


def _layer(source: PlacedRows, origin: str, warnings: list[Problem]) -> Known:
    known, contradictions = layer(source.rows, origin)
    for each in contradictions:
        message = f"What is stated of {each.fact.label} contradicts {each.by.label}, so either may be true."
        warnings += source.problems(each.rows, message, "Correct one of them.")
    return known


def _named(known: Known, farm: FarmSnapshot, jobs: Jobs, warnings: list[Problem]) -> Known:
    """Return `known` with a farm and an id for every job that names none."""
    named = Names().adding(known.rows[farm_name])
    if len(named) > 1 and jobs.relation is Relation.LOGGED:
        if farm.own_entries.all():
            named, ours = Names([farm.name]), Texts.constant(farm.name, jobs.size)
            known = known.replaced(farm_name, ours, FARM_FILE, np.ones(jobs.size, np.bool_))
    elif len(named) > 1 and named.place(farm.name) == NOWHERE and _names_its_fields(known.rows, farm):
        raise InputError(
            f'These rows name several farms, and none is "{farm.name}", so its map and log would go unused. '
            "Give the farm the name that its rows have. If they name its tracts or owners, ignore that column.",
            NameColumn("Farm", "ignore"),
            SetFarmFact(farm_name.name, named[0]),
        )
    if (len(jobs.tables) == 1 or farm.name) and len(named) == 1:
        known = known.filled(farm_name, Texts.constant(named[0], jobs.size), "the log's only farm")
    if farm.name or not jobs.tables:
        farms = Texts.constant(farm.name or "the farm", jobs.size)
    else:
        table_of = np.repeat(np.arange(len(jobs.tables)), [len(table.lines) for table in jobs.tables])
        farms = Texts.of(table.farm for table in jobs.tables).take(np.pad(table_of, (0, jobs.size - len(table_of))))
    has_farm, known = known.rows.stated(farm_name), known.filled(farm_name, farms, "the log's name")
    if not has_farm.all() and len(Names().adding(known.rows[farm_name])) > 1:
        message = "Some rows name no farm, so they may be of the same farm as any other."
        warnings.append(Problem(message, "Name each row's farm.", actions=(SetFact(farm_name.name, "NAME"),)))
    else:
        has_farm = np.ones_like(has_farm)
    for name, other in _alike(named):
        message = f'Is "{named[name]}" the farm "{named[other]}"? Until they are named alike, it may be any farm.'
        warnings.append(Problem(message, "Give one farm one name, and two farms names that differ in more."))
        has_farm = has_farm & (named.places(known.rows[farm_name]) != name)
    if not has_farm.all():
        known = known.with_columns({farm_unnamed: Choices.flags(np.zeros_like(has_farm), ~has_farm)})
    return known.filled(work.id_, jobs.numbers, "the row's number")


def _names_its_fields(rows: Rows, farm: FarmSnapshot) -> bool:
    return bool(farm.known_fields) and bool((farm.known_fields.places(rows[soil.field]) != NOWHERE).any())


def _alike(farms: Names) -> Iterator[tuple[int, int]]:
    """Yield the place of each name that may be an earlier farm's, and that farm's."""
    first: dict[str, int] = {}
    for place, name in enumerate(farms):
        if (other := first.setdefault(farm_key(name), place)) != place:
            yield place, other


def _history(farm: FarmSnapshot, jobs: Jobs, resolved: ResolvedNames) -> Ints:
    """Return the places of the logged passes that may share ground with a job, and that no job restates."""
    if not farm.log.size or not resolved.on_farm.any():
        return np.zeros(0, np.int64)
    shared, restated = resolved.sharing(resolved.jobs[resolved.on_farm]), list(jobs.in_place_of.values())
    shared[restated] = False
    if jobs.relation is not Relation.LOGGED:  # An entry that names several fields has a row for each.
        shared &= ~np.isin(farm.entries, farm.entries[restated]) | (farm.entries == 0)
    return np.flatnonzero(shared)


def _on_strips(farm: FarmSnapshot, jobs: Jobs, resolved: ResolvedNames, history: Ints) -> Ints:
    """Return those of the logged passes in hand along whose boundary a strip was later drawn."""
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


def _bookkeeping(
    own: Known,
    farm: FarmSnapshot,
    jobs: Jobs,
    resolved: ResolvedNames,
    places: Ints,
    on_farm: Mask,
    history: Ints,
    on_strips: Mask,
) -> dict[Input[Any], Column]:
    """Return the columns that tell `judging` which passes share ground, which count, and in what order."""
    rows, names = own.rows, resolved.names
    farms = Names().adding(rows[farm_name]).places(rows[farm_name])
    fields = np.where(places == NOWHERE, np.nan, places + len(names) * ((~on_farm & bool(farm.name)) + 2 * on_strips))
    columns: dict[Input[Any], Column] = {
        farm_number: Numbers.exactly(farms),
        field_number: Numbers.exactly(fields),
        field_name: names.column(places),
    }
    if resolved.meanings and (meant := resolved.meant(places)).stated.any():
        columns[fields_meant] = meant
        if farm.pieces:
            columns[grounds_meant] = resolved.meant(places, by_piece=True)
    if resolved.listed and (unnamed := places == NOWHERE).any():
        columns[on_any_field] = Choices.flags(np.zeros_like(unnamed), unnamed)
    if resolved.strange and (strange := np.isin(places, resolved.strange) & on_farm).any():
        columns[strangely_named] = Choices.flags(np.zeros_like(strange), strange)
    if len(history) or jobs.in_place_of:
        order = np.arange(jobs.size) + max([history.max(initial=0), *jobs.in_place_of.values()]) + 1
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


def _not_replaced(settings: Known, known: Known, own: Rows, runs: Runs, jobs: int) -> Iterator[Problem]:
    """Yield a warning for each setting that a field's own value, or the map's, stands in the way of."""
    for fact in settings.origins:
        rows = differ(settings.rows.given(fact), known.rows.given(fact)) & ~own.stated(fact) & (runs.owner < jobs)
        if rows.any():
            row = int(rows.argmax())
            value, source = words(fact, known.rows.given(fact).at(row)), known.sources(fact, np.array([row])).at(0)
            yield Problem(
                f'What you set did not replace {fact.label}, as {source} gives "{value}", '
                f"for {runs.any(rows).sum():,} of the rows.",
                "To try another value, put it in the row.",
            )
