"""Decides which farm each job belongs to. A job with no farm name, or a variant spelling, may belong to any."""

from collections.abc import Iterator

import numpy as np

from spreadable.actions import NameColumn, SetFact, SetFarmFact
from spreadable.errors import InputError, Problem
from spreadable.evaluate.jobs import Jobs, Relation
from spreadable.evaluate.layering import (
    FARM_FILE,
)
from spreadable.facts import soil
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.farm.names import NOWHERE, Names, farm_key
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known
from spreadable.judging.runs import (
    farm_unnamed,
)
from spreadable.logic.columns import Choices, Texts
from spreadable.logic.terms import Rows


def with_farms(known: Known, farm: FarmSnapshot, jobs: Jobs, warnings: list[Problem]) -> Known:
    """Return `known` with a farm name for every job, and `farm_unnamed` set where that name is in doubt."""
    named = Names().adding(known.rows[farm_name])
    if len(named) > 1 and jobs.relation is not Relation.LOGGED:
        _require_this_farm(named, known.rows, farm)
    elif len(named) > 1 and farm.own_entries.all():
        named, ours = Names([farm.name]), Texts.constant(farm.name, jobs.size)
        known = known.replaced(farm_name, ours, FARM_FILE, np.ones(jobs.size, np.bool_))
    if (len(jobs.tables) == 1 or farm.name) and len(named) == 1:
        known = known.filled(farm_name, Texts.constant(named[0], jobs.size), "the log's only farm")

    doubtful = ~known.rows.stated(farm_name)
    known = known.filled(farm_name, _by_default(farm, jobs), "the log's name")
    if doubtful.any() and len(Names().adding(known.rows[farm_name])) > 1:
        message = "Some rows name no farm, so they may be of the same farm as any other."
        warnings.append(Problem(message, "Name each row's farm.", actions=(SetFact(farm_name.name, "NAME"),)))
    else:
        doubtful[:] = False
    for name, other in _alike(named):
        message = f'Is "{named[name]}" the farm "{named[other]}"? Until they are named alike, it may be any farm.'
        warnings.append(Problem(message, "Give one farm one name, and two farms names that differ in more."))
        doubtful |= named.places(known.rows[farm_name]) == name
    return known.with_columns({farm_unnamed: Choices.marking(doubtful)}) if doubtful.any() else known


def _require_this_farm(named: Names, rows: Rows, farm: FarmSnapshot) -> None:
    """Raise `InputError` if the rows name this farm's fields but none of them names this farm."""
    fields = farm.known_fields
    if named.place(farm.name) == NOWHERE and fields and (fields.places(rows[soil.field]) != NOWHERE).any():
        raise InputError(
            f'These rows name several farms, and none is "{farm.name}", so its map and log would go unused. '
            "Give the farm the name that its rows have. If they name its tracts or owners, ignore that column.",
            NameColumn("Farm", "ignore"),
            SetFarmFact(farm_name.name, named[0]),
        )


def _by_default(farm: FarmSnapshot, jobs: Jobs) -> Texts:
    """Return the farm's own name for each job, or else that of the job's log."""
    if farm.name or not jobs.tables:
        return Texts.constant(farm.name or "the farm", jobs.size)
    table_of = np.repeat(np.arange(len(jobs.tables)), [len(table.lines) for table in jobs.tables])
    return Texts.of(table.farm for table in jobs.tables).take(np.pad(table_of, (0, jobs.size - len(table_of))))


def _alike(farms: Names) -> Iterator[tuple[int, int]]:
    """Yield (index, earlier index) for each name in `farms` that may be another spelling of an earlier one."""
    first: dict[str, int] = {}
    for place, name in enumerate(farms):
        if (other := first.setdefault(farm_key(name), place)) != place:
            yield place, other
