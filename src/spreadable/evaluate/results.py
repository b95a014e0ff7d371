"""The answers of an evaluation: in columns for many jobs at once, and as one `Result` for each."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from spreadable.evaluate.explanations import Explanations
from spreadable.evaluate.field_sides import FieldSides
from spreadable.evaluate.headlines import Headlines, Judged, Worded
from spreadable.evaluate.map_facts import misplaced_wells, untyped_wells
from spreadable.evaluate.reasons import Context, Reasons
from spreadable.evaluate.result_json import result_dict
from spreadable.evaluate.result_parts import Given, OtherField, Remedy, WaysOut, Zone
from spreadable.facts import soil, work
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.features import location_error_ft, well_type
from spreadable.facts.row import Row, each_row
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.judging.amounts import at_rate, weighed
from spreadable.judging.applications import Applications
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import constant
from spreadable.judging.outcomes import Doubt, Finding, Limit, Reason, Verdict
from spreadable.judging.runs import field_number, zone_acres, zone_number
from spreadable.land.site import Shapes, Zones
from spreadable.law.budget_terms import four_years, n_dose, p2o5_dose, rotation
from spreadable.law.causes import Cause
from spreadable.law.rule import Provision, Rule
from spreadable.law.running_totals import Period
from spreadable.logic.batch import row_set
from spreadable.logic.columns import Column, Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input
from spreadable.logic.units import iso_day

_AS_IF_NONE = Range.exactly(-1e10)
"""An earlier total so low that no limit on it is ever reached."""


class Results(Applications):
    """Some jobs of an evaluation. Each column is worked out for all of them at once, when it is first read."""

    tracked = False
    context = Context()

    def __init__(
        self, judgement: Judgement, index: Ints, zones: Zones, *, done: bool = False, only: Mask | None = None
    ) -> None:
        """`done` says that the jobs are past passes. `only` masks the rows to keep, at least one for each job."""
        super().__init__(judgement, index, only)
        self.zones, self.done = zones, done

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, place: int) -> "Result":
        return self._result(place, self._explained)

    def __iter__(self) -> Iterator["Result"]:
        return map(self.__getitem__, range(len(self)))

    def some(self, places: Ints) -> list["Result"]:
        """Return a few of the results. The findings of the rest are then never put into words."""
        explained = Explanations(self, np.isin(np.arange(len(self)), places))
        return [self._result(place, explained) for place in places.tolist()]

    def drop_words(self) -> None:
        """Drop the cached wording, whose reference cycle would keep these results in memory."""
        for name in ("reasons", "_headlines", "_explained"):
            vars(self).pop(name, None)

    def drop_workings(self) -> None:
        """Drop the cached outcomes of the rules, to save memory. No answer changes."""
        self.page.batch.forget()

    def at_rates(self, rates: Floats) -> Self:
        """Return the same jobs with another rate on each zone, in the unit of each job's own."""
        return self._changed(at_rate(self.page.rows, rates))

    def with_contents(self, n: Floats, p2o5: Floats) -> Self:
        """Return the same jobs, with each zone's available N and P2O5 multiplied by `n` and `p2o5`.

        The P2O5 stands in for that of future years, so the balances' `leaves_out_manure` flags are cleared.
        """
        rows, times = self.page.rows, {n_dose.content: n, p2o5_dose.content: p2o5}
        changes: dict[Input[Any], Column] = {each: rows[each] * Numbers.exactly(by) for each, by in times.items()}
        flags = (rotation.leaves_out_manure, four_years.leaves_out_manure)
        return self._changed(changes | {each: each.blanks(rows.size) for each in flags})

    def with_fact(self, fact: NumberFact, value: Range) -> Self:
        """Return the same jobs with another value of a fact that no total reads, such as the rain or a distance."""
        return self._changed({fact: constant(value, self.page.rows.size)})

    def ignoring(self, periods: Collection[Period]) -> Self:
        """Return the same jobs, as if the limits on the totals of some periods did not bind."""
        totals = (total for total in self.page.law.totals if total.period in periods)
        return self._changed(dict.fromkeys(totals, constant(_AS_IF_NONE, self.page.rows.size)))

    @cached_property
    def acres_by_verdict(self) -> dict[Verdict, Floats]:
        """Each job's acres with each verdict. NaN for a field that is not mapped."""
        zones = self.page.verdicts
        return {
            Verdict.ALLOWED: self.acres(zones.allowed),
            Verdict.PROHIBITED: self.acres(zones.prohibited),
            Verdict.CANNOT_TELL: self.acres(zones.cannot_tell),
        }

    @cached_property
    def open_acres(self) -> Floats:
        """The acres that can take each job's highest rate, capped at the acres that it states. NaN if unknown."""
        rows, first = self.page.rows, self.runs.first
        takes = self.page.max_rate.value > 0
        unmapped = np.where(takes, rows.given(soil.field_acres).low, 0)[first]
        room = np.where(rows.stated(zone_acres)[first], self.acres(row_set(takes)), unmapped)
        whole = np.where(rows.stated(work.part)[first], np.nan, room)
        return np.where(rows.stated(work.acres)[first], np.fmin(room, rows.given(work.acres).low[first]), whole)

    @cached_property
    def row_acres(self) -> Floats:
        """The acres of each zone, or of a whole field that is not mapped. 0 where they are not known."""
        rows = self.page.rows
        return np.nan_to_num(rows.given(zone_acres).where(rows.stated(zone_acres), rows.given(soil.field_acres)).low)

    @cached_property
    def reasons(self) -> Reasons:
        return Reasons(self, self.context, FieldSides(self, self.zones, done=self.done), done=self.done)

    def notes_of(self, place: int) -> tuple[str, ...]:
        """Return notes on a job's acres: how many it kept off, and whether it covers more than are open."""
        kept_off = self._kept_off[place]
        notes = (f"It kept off the {kept_off:,.1f} closed acres, as stated by the farm.",) if kept_off else ()
        if not self._oversized[place]:
            return notes
        logged, row = self.page.rows[work.acres].low, self.runs.first[place]
        room = sum(self.acres_by_verdict[each][place] for each in (Verdict.ALLOWED, Verdict.CANNOT_TELL))
        return (
            *notes,
            f"It covers {logged[row]:,.1f} acres, and no more than {room:,.1f} can take it.",
        )

    @cached_property
    def _kept_off(self) -> Floats:
        return np.nan_to_num(self.acres(row_set(~self.covered)))

    @cached_property
    def _oversized(self) -> Mask:
        """The jobs that are prohibited only because their acres do not fit on the ground that is open."""
        zones = self.page.verdicts
        is_prohibited = self.verdict.equals(Verdict.PROHIBITED)
        return np.asarray(is_prohibited & self.any(zones.allowed | zones.cannot_tell) & (not self.tracked))

    @cached_property
    def _weighed(self) -> Mask:
        return weighed(self.page.rows)

    @cached_property
    def _highest(self) -> Ints:
        return self.tightest(self.page.max_rate)

    @cached_property
    def _capping(self) -> Ints:
        return self.tightest(self.page.rate_cap)

    @cached_property
    def _lost(self) -> dict[Rule, Floats]:
        return {rule: self.acres(rows) for rule, rows in self.page.verdicts.broken.items() if rows}

    @cached_property
    def _all_over(self) -> dict[Rule, Mask]:
        everyone = self.page.batch.everyone
        return {rule: ~self.any(everyone ^ rows) for rule, rows in self.page.verdicts.broken.items() if rows}

    @cached_property
    def _headlines(self) -> Headlines:
        return Headlines(self, self.context, self.reasons, done=self.done)

    @cached_property
    def _rows(self) -> list[Row]:
        return list(each_row(self.page.rows.take(self.runs.first)))

    @cached_property
    def _explained(self) -> Explanations:
        return Explanations(self, np.ones(len(self), np.bool_))

    def _result(self, place: int, explained: Explanations) -> "Result":
        row, rows = self.runs.first.item(place), self.page.rows
        names = rows[work.id_].at(row), rows[farm_name].at(row), rows[soil.field].at(row) or None
        day = iso_day(rows[work.date].low.item(row), rows[work.date].high.item(row))
        return Result(*names, day, _of=self, _place=place, _explained=explained)

    def _changed(self, columns: Mapping[Input[Any], Column]) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(index=self.index, runs=self.runs, zones=self.zones, done=self.done, context=self.context)
        changed.page = self.page.changed(columns)
        return changed


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The answer for one job on one field. Each part of it is worked out when it is first read."""

    id: str
    farm: str
    field: str | None
    date: str | None
    _of: Results
    _place: int
    _explained: Explanations
    _search: Callable[[], WaysOut] = WaysOut

    def with_ways_out(self, search: Callable[[], WaysOut]) -> "Result":
        """Return a copy whose remedies come from calling `search`, when they are first read."""
        return replace(self, _search=search)

    @cached_property
    def ways_out(self) -> WaysOut:
        return self._search()

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return self.ways_out.remedies

    @property
    def partial_remedies(self) -> tuple[Remedy, ...]:
        return self.ways_out.partial_remedies

    @property
    def advice(self) -> tuple[str, ...]:
        """Ways out that no change of facts describes, such as waiting for a thaw; or that there is none."""
        return self.ways_out.advice

    @property
    def other_fields(self) -> tuple[OtherField, ...]:
        return self.ways_out.other_fields

    @cached_property
    def verdict(self) -> Verdict:
        return self._of.verdict[self._place]

    @cached_property
    def doubt(self) -> Doubt | None:
        return self._of.doubt[self._place]

    @cached_property
    def worded(self) -> Worded:
        """The answer as a farmer is told it."""
        overridden = self._of._oversized[self._place] or (self.verdict is Verdict.CANNOT_TELL and not self.needs)
        note = " ".join(self._of.notes_of(self._place)[-1:]) if overridden else ""
        return self._of._headlines.of(self._place, Judged(self.verdict, dict(self.acres or {}), note))

    @property
    def remarks(self) -> list[Provision]:
        """The cautions, duties and notes that apply, without their wording."""
        return [provision for provision, rows in self._of.remarks.items() if rows[self._place]]

    @property
    def headline(self) -> str:
        """What may be done, in one sentence of at most 30 words."""
        return self.worded.headline

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """One for each cause on the ground. Every broken finding is under one of them."""
        return self.worded.reasons

    @property
    def main_cause(self) -> Cause | None:
        """The cause that closes most ground, if a rule is broken. It is much quicker than `reasons`."""
        return self._of.reasons.main_causes[self._place]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        found = self._explained.findings(self._place)
        if not self._of.done or self.tracked or self._of._oversized[self._place]:
            return found
        acres = sum((self.acres or {}).values())
        return self._explained.excusing_setbacks(found, acres, is_banned=self.verdict is Verdict.PROHIBITED)

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """The facts that could settle what is open, most decisive first."""
        earlier = self._of.earlier_needs.names(self._place, self._of.page.judgement.rows[work.id_])
        page, rows = self._of.page, slice(self._zone_rows.start, self._zone_rows.stop)
        places = (f"{location_error_ft.name} ({name})" for name in misplaced_wells(page, rows))
        kinds = (f"{well_type.name} ({name})" for name in untyped_wells(page, rows))
        return tuple(dict.fromkeys((*places, *kinds, *(fact.name for fact in self._of.needs[self._place]), *earlier)))

    @cached_property
    def max_rate(self) -> Limit:
        """The highest rate that is sure to be allowed on all the ground that can take any."""
        return self._of.page.max_rate[self._of._highest.item(self._place)]

    @cached_property
    def rate_cap(self) -> Limit:
        """The highest rate that is not sure to be prohibited."""
        return self._of.page.rate_cap[self._of._capping.item(self._place)]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Why a body of law does not reach this job."""
        return (*self._explained.notes(self._place), *self._of.notes_of(self._place))

    @property
    def facts(self) -> Mapping[str, Given]:
        return MappingProxyType(self._facts)

    @property
    def rate_fact(self) -> Fact[Any]:
        """The fact that holds the job's rate: `rate_ton_ac` if the manure is weighed, and else `rate_gal_ac`."""
        return work.rate_ton_ac if self._of._weighed[self._zone_rows.start] else work.rate_gal_ac

    def given(self, fact: Fact[Any]) -> Given | None:
        """Return one of `facts`, which is much quicker than all of them."""
        return self._explained.given(self._place, fact)

    @property
    def acres(self) -> Mapping[str, float] | None:
        """The acres with each verdict, if the field is mapped."""
        return copy(self._acres)

    @cached_property
    def tracked(self) -> bool:
        """Whether it was judged on the ground that a machine's track shows it to have covered."""
        return self._of.tracked

    @cached_property
    def broken(self) -> Mapping[Rule, float]:
        """The acres that each broken rule closes, most first. NaN if the field is not mapped."""
        lost = {rule: self._of._lost[rule].item(self._place) for rule in self._of.broken_rules[self._place]}
        return MappingProxyType(dict(sorted(lost.items(), key=lambda each: -each[1])))

    @property
    def closing(self) -> tuple[Rule, ...]:
        """The rules that are broken all over the field."""
        return tuple(rule for rule in self._of.broken_rules[self._place] if self._of._all_over[rule][self._place])

    @property
    def open_acres(self) -> float | None:
        """The ground that can take `max_rate`, if its size is known."""
        return None if math.isnan(acres := self._of.open_acres.item(self._place)) else acres

    @property
    def is_open(self) -> bool:
        """Whether the job may be done as it is, on at least some of the field."""
        return self.verdict in (Verdict.ALLOWED, Verdict.PARTLY_ALLOWED)

    @property
    def capacity(self) -> float | None:
        """The gallons or tons that the field can take. None if no rule caps that, or the acres are not known."""
        rate = self.max_rate.value
        return rate and self.open_acres and rate * self.open_acres

    @cached_property
    def zones(self) -> tuple[Zone, ...]:
        """The answer on each zone. Empty if the field is not mapped."""
        page = self._of.page
        return tuple(
            Zone(
                int(page.rows[zone_number].low.item(row)),
                page.rows[zone_acres].low.item(row),
                page.verdicts.verdict[row],
                page.verdicts.broken_rules[row],
                page.need_names(page.needs, row),
                page.max_rate[row],
            )
            for row in (self._zone_rows if self.acres else ())
        )

    @property
    def shapes(self) -> Shapes:
        """The outline of each of `zones`."""
        numbers = self._of.page.rows.given(zone_number).low[self._zone_rows]
        return self._of.zones.shapes[numbers[~np.isnan(numbers)].astype(np.int64)]

    @property
    def row(self) -> Row:
        """The job's facts as values. One that differs between zones is the first zone's."""
        return self._of._rows[self._place]

    @property
    def field_place(self) -> int | None:
        """The place of its field among the farm's names."""
        number = self.row.number(field_number)
        return None if number is None else int(number)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as a dict for JSON."""
        return result_dict(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.id, self.farm, self.field, self.date))

    def __repr__(self) -> str:
        return f"Result(id={self.id!r}, field={self.field!r}, date={self.date!r}, verdict={self.verdict.value!r})"

    def __getstate__(self) -> dict[str, Any]:
        """Return what a copy or a pickle keeps: all that `to_dict` needs, but not the evaluation's columns."""
        own = (each.name for each in fields(self) if not each.name.startswith("_"))
        return {name: getattr(self, name) for name in (*own, *_WORKED_OUT)}

    @cached_property
    def _facts(self) -> Mapping[str, Given]:
        return self._explained.facts(self._place)

    @cached_property
    def _acres(self) -> dict[str, float] | None:
        sizes = {verdict.value: each.item(self._place) for verdict, each in self._of.acres_by_verdict.items()}
        return None if math.isnan(sizes[Verdict.ALLOWED]) else {key: round(size, 4) for key, size in sizes.items()}

    @property
    def _zone_rows(self) -> range:
        first = self._of.runs.first.item(self._place)
        return range(first, first + self._of.runs.lengths.item(self._place))


_WORKED_OUT = (
    *("verdict", "doubt", "worded", "findings", "needs", "max_rate", "rate_cap"),
    *("notes", "_facts", "_acres", "tracked", "ways_out"),
)


def detached(results: Iterable[Result]) -> list[Result]:
    """Return copies that hold only what JSON does, so that the columns behind a long log can be let go."""
    return list(map(copy, results))
