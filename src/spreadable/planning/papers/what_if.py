"""A farm's plan beside the plan of a changed copy: more or fewer head, a field lost, or more storage."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import GiveOption, Import
from spreadable.errors import InputError
from spreadable.facts import crop, records, work
from spreadable.facts.fact import NumberFact
from spreadable.facts.forecast import today
from spreadable.facts.row import each_row
from spreadable.farm.herd import CAPACITY, herd_in, listed_sources, manure_made, source_figure, unit_of
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.law.books import Law
from spreadable.logic.columns import Floats, Numbers
from spreadable.logic.terms import Rows, joined
from spreadable.planning.papers.farm_year import FarmYear
from spreadable.planning.year.plan import plan
from spreadable.planning.year.plan_results import YearPlan
from spreadable.planning.year.supplies import EXPECTED
from spreadable.progress import Progress


class Scenario(NamedTuple):
    paper: FarmYear
    plan: YearPlan


class WhatIf(Struct, frozen=True):
    changes: Sequence[str]
    """A phrase for each change, such as "North 40 is lost"."""
    before: Scenario
    after: Scenario

    @property
    def changed_lines(self) -> list[tuple[PlanLine | None, PlanLine | None]]:
        """Each line that is dropped, added or altered, as it was and as it would be."""
        old, new = (
            {(line.field, line.window, line.source): line for line in each.plan.lines}
            for each in (self.before, self.after)
        )
        pairs = ((old.get(key), new.get(key)) for key in sorted({*old, *new}))
        return [(was, now) for was, now in pairs if _job(was) != _job(now)]


def _job(line: PlanLine | None) -> object:
    return line and (line.method, line.rate, line.acres)


def what_if(
    law: Law,
    farm: FarmSnapshot,
    year: int,
    head: Mapping[str, object],
    lost: Sequence[str],
    capacity: Mapping[str, object],
    progress: Progress | None = None,
) -> WhatIf:
    """Plan a crop year for the farm as it is and as it might be. Both plans start from any kept one.

    The kept plan's years before `year` are planned too, as they decide what is in store by then.
    """
    if not (head or lost or capacity):
        raise InputError(
            "Say what would change: a group's head, a field that is lost, or a source's capacity.",
            GiveOption("head", "GROUP=+200"),
        )
    before, changed, changes = FarmYear(law, farm, year, {}, progress), farm, []
    for group, given in head.items():
        changed, words = _with_head(changed, year, group, given)
        changes.append(words)
    first = min(max(farm.plan.years[0], crop_year_of(today())), year) if farm.plan else year
    changed = _expecting_more(farm, changed, first)
    for source, given in capacity.items():
        changed, words = _with_capacity(changed, source, given)
        changes.append(words)
    places = farm.places_of(lost) if lost else []
    if places and len(places) == farm.fields.size:
        raise InputError("That would leave the farm no field. Keep at least one.")
    names = [farm.field_names[each] for each in places]
    changes += [f"{name} is lost" for name in names]
    if kept := farm.plan:
        lines = [each for each in kept.all_lines if farm.field_names.place(each.field) not in places]
        changed = replace(changed, plan=replace(kept, all_lines=lines))

    def scenario(paper: FarmYear, bars: Sequence[str]) -> Scenario:
        return Scenario(paper, plan(paper.farm, law, range(first, year + 1), {}, (), bars, progress).years[-1])

    return WhatIf(changes, scenario(before, ()), scenario(replace(before, farm=changed, lost=places), names))


def _new_figure(name: str, given: object, old: float | None) -> float:
    """Return the number in `given`, or `old` plus that number if it starts with + or -."""
    text = str(given).replace(",", "").strip()
    if not re.fullmatch(r"[+-]?\d{1,10}(\.\d+)?", text):
        raise InputError(f'"{given}" is no figure for "{name}". Give a number, or a change such as +200 or -50.')
    if text[0] not in "+-":
        return float(text)
    if old is None or old + float(text) < 0:
        has = "no figure to change" if old is None else f"only {old:,.0f}"
        raise InputError(f'"{name}" has {has}, so {given} cannot be. Give the new figure, without a sign.')
    return old + float(text)


def _listed(name: str, names: Names, what: str, kind: TableKind) -> str:
    if names.place(name) == NOWHERE:
        nearest = f' The nearest is "{names.nearest(name)}".' if names else ""
        raise InputError(f'The farm has no {what} "{name}".{nearest}', *[Import(kind)] * (not names))
    return names.spelling(name)


def _with(rows: Rows, fact: NumberFact, where: Sequence[bool], values: Floats | float) -> Rows:
    old = rows.given(fact)
    return rows.changed({fact: Numbers(np.where(where, values, old.low), np.where(where, values, old.high))})


def _with_table(farm: FarmSnapshot, kind: TableKind, rows: Rows) -> FarmSnapshot:
    return replace(farm, tables={**farm.tables, kind: rows})


def _with_head(farm: FarmSnapshot, year: int, name: str, given: object) -> tuple[FarmSnapshot, str]:
    """Return the farm with a group resized from `year` on. Earlier years stand, so that hauling records scale."""
    herd, table = herd_in(farm, year), farm.tables[TableKind.HERD]
    names = Names(each.name for each in herd)
    group = _listed(name, names, f"group in {year} called", TableKind.HERD)
    old = sum(each.head for each in herd if names.spelling(each.name) == group)
    new = _new_figure(group, given, old)
    since = np.nan_to_num(table.given(crop.crop_year).low)
    own = (names.places(table[records.group]) == names.place(group)) & (since <= year)
    rows = table.take(np.flatnonzero(own & (since == since[own].max())))
    every = [True] * rows.size
    heads = rows[records.head].low * new / old if old else new / rows.size
    rows = _with(_with(rows, records.head, every, heads), crop.crop_year, every, year)
    others = table.take(np.flatnonzero(~(own & (since == year))))
    return _with_table(farm, TableKind.HERD, joined([others, rows])), f"{group} go from {old:,.0f} to {new:,.0f} head"


def _of_source(farm: FarmSnapshot, source: str) -> Iterator[bool]:
    rows = each_row(farm.tables[TableKind.SOURCES])
    return (farm.source_names.spelling(row.text(work.source)) == source for row in rows)


def _expecting_more(farm: FarmSnapshot, changed: FarmSnapshot, year: int) -> FarmSnapshot:
    """Return `changed` with each source's expected inflow scaled by the change in manure made from that of `farm`."""
    table, now = changed.tables[TableKind.SOURCES], manure_made(changed, year, today())
    for source, was in manure_made(farm, year, today()).items():
        if was.amount and source in now:
            scaled = table.given(EXPECTED[was.unit]).low * now[source].amount / was.amount
            table = _with(table, EXPECTED[was.unit], list(_of_source(farm, source)), scaled)
    return _with_table(changed, TableKind.SOURCES, table)


def _with_capacity(farm: FarmSnapshot, name: str, given: object) -> tuple[FarmSnapshot, str]:
    source = _listed(name, Names(listed_sources(farm)), "source", TableKind.SOURCES)
    if not (unit := unit_of(farm, source)):
        raise InputError(f'Is "{source}" liquid or solid? Give its form in the sources table.')
    new = _new_figure(source, given, source_figure(farm, source, CAPACITY[unit]))
    table = _with(farm.tables[TableKind.SOURCES], CAPACITY[unit], list(_of_source(farm, source)), new)
    return _with_table(farm, TableKind.SOURCES, table), f"{source} holds {new:,.0f} {unit}"
