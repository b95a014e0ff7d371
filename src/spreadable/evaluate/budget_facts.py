"""Adds the figures of nutrient budgets to the facts of passes, for the rules to read.

A pass may draw on several budgets, one for each field and crop year that it may feed, and its figures span them all.
Where it lies on several pieces of ground, it counts here as a pass on each, and each piece has a budget of its own.
"""

import math
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from spreadable.evaluate.amount_columns import BITS, Amounts, distinct, flat
from spreadable.evaluate.crop_figures import (
    BALANCES,
    FIGURES,
    NO_LIMIT,
    TABLE_FACTS,
    CropFigure,
    budget_field,
    figures_of,
)
from spreadable.evaluate.layering import FARM_ANSWERS, FARM_FIELDS, FARM_FILE, SETTINGS, narrows
from spreadable.evaluate.manure_facts import DAYS_IN_A_YEAR, ManurePasses, with_sources_table
from spreadable.evaluate.table_facts import CROPS_TABLE, main_soil, with_crops_table
from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import NumberFact
from spreadable.farm.names import NOWHERE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.completion import completed
from spreadable.judging.known import Known, Settings
from spreadable.judging.runs import (
    Runs,
    field_name,
    ground_numbers,
    meant_fields,
    on_any_field,
    spread_out,
    strangely_named,
)
from spreadable.law import budget_terms as terms
from spreadable.law.books import Law
from spreadable.logic.columns import Choices, Column, Floats, Ints, Mask, Numbers, Texts
from spreadable.logic.terms import Input, Rows
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Practice
from spreadable.nutrients.pounds import Amount


class BudgetedPasses:
    """Some passes, with what the farm's tables say of them, and the budgets of their fields."""

    def __init__(
        self,
        law: Law,
        farm: FarmSnapshot,
        settings: Settings,
        known: Known,
        runs: Runs,
        among: "BudgetedPasses | None" = None,
    ) -> None:
        """Build budgets from the passes that are not trials, or from those of `among` if it is given."""
        self._farm, self._whole = farm, runs
        self._runs = runs = runs.by_piece(known.rows)
        self._pass_of = self._whole.owner[runs.first]
        self.practice: Practice = farm.agronomy.practice({**farm.settings, **settings})
        self._fields = ground_numbers(known.rows.take(runs.first))
        self._lying_on = _lying_on(known.rows.take(runs.first), self._fields)
        known = with_crops_table(known, runs, farm.agronomy, self._fields)
        self._known = with_sources_table(known, runs, farm.source_names, self.practice)
        self._passes = completed(law, Known(self._known.rows.take(runs.first), {}))[0].rows
        self._manure = ManurePasses(self._passes, self._lying_on, farm.source_names, self.practice)
        self._spread: ManurePasses = among._spread if among else self._manure
        self._budgets = cache(self._budget)

    def budgets(self, place: int, year: int) -> dict[int, Budget]:
        """Return the budget for `year` of each piece of ground under the pass at `place`, keyed by ground number."""
        found = {}
        for at in range(*np.searchsorted(self._pass_of, [place, place + 1])):
            number, options = self._fields.item(at), (each.item(at) for each in self._soils)
            found[number] = self._budgets(self._passes[field_name].at(at), number, *options).in_year(year)
        return found

    def _budget(self, name: str, number: int, *options: int) -> Budget:
        field = replace(
            budget_field(self._farm.agronomy, number, *options), name=name, spreadings=self._spread.spreadings(number)
        )
        return Budget(field, 0, self.practice)

    @cached_property
    def _soils(self) -> tuple[Any, Any, Any]:
        """The options of each pass's soil group, yield potential and irrigation. A piece keeps a soil typed for it."""
        known, first = self._known, self._runs.first
        groups, potentials = (each.take(self._pass_of) for each in main_soil(known.rows, self._whole))
        if len(self._runs) > len(self._whole):
            facts = (soil.texture, fertility.soil_group, fertility.yield_potential)
            typed = np.logical_or.reduce([known.came_from(fact, FARM_FIELDS, FARM_ANSWERS)[first] for fact in facts])
            own_groups, own_potentials = main_soil(known.rows, self._runs)
            groups, potentials = own_groups.where(typed, groups), own_potentials.where(typed, potentials)
        return groups.bits, potentials.bits, self._passes[fertility.irrigated].bits

    def with_figures(self, judged: int, is_past: Mask) -> Known:
        """Return `known` with every pass's manure content, and budget figures for the first `judged` passes.

        `is_past` marks which of the first `judged` have already been spread.
        """
        owner, is_judged = self._runs.owner, self._pass_of < judged
        known = self._manure.with_analyses(self._known, owner, is_judged)
        columns = dict(self._manure.columns(np.pad(is_past, (0, len(self._whole) - judged))[self._pass_of], owner))
        columns[terms.budgeted] = Choices.constant(terms.budgeted.bits("yes"), known.rows.size)

        drawing = is_judged & self._manure.is_spread
        draws, undated = self._draws(drawing), drawing & ~self._manure.years.stated
        for fact in TABLE_FACTS:
            found = draws.fact(fact, self._follows_plan)
            if any(self._farm.tables[kind].stated(fact).any() for kind in ("crops", "soil-tests")):
                found = found.where(~undated, Numbers.constant(fact.anything, draws.size))  # No word may replace it.
            known = _with_fact(known, fact, found.take(owner))
        columns |= self._figures(draws, undated)
        return self._with_unlisted_crops(known, draws).with_columns(columns)

    @cached_property
    def _follows_plan(self) -> Mask:
        return np.asarray(self._passes[fertility.plan_followed].bits == fertility.plan_followed.bits("yes"))

    def _draws(self, drawing: Mask) -> "_Draws":
        """Return the budgets that each pass in `drawing` may count toward. One with no date or crop year has none."""
        years, (passes, fields) = self._manure.years, self._lying_on
        if len(anywhere := np.flatnonzero(self._passes.stated(on_any_field) & drawing)):
            listed = np.array(self._farm.pieces.grounds(range(len(self._farm.known_fields))), np.int64)
            passes, fields = (
                np.append(passes, anywhere.repeat(len(listed))),
                np.append(fields, np.tile(listed, len(anywhere))),
            )
            passes, fields = (each[np.argsort(passes, kind="stable")] for each in (passes, fields))
        passes, fields = (each[(drawing & years.stated)[passes]] for each in (passes, fields))
        pair, year = spread_out(years.low[passes].astype(np.int64), years.high[passes].astype(np.int64) + 1)
        passes, fields = passes[pair], fields[pair]
        standing = figures_of(self._farm.agronomy, self.practice)
        found = distinct(standing, year, fields, *(each[passes] for each in self._soils))
        table = np.array(found.values).reshape(-1, len(FIGURES), 3)[found.codes]
        return _Draws(len(drawing), passes, fields, year, table, np.flatnonzero(np.diff(passes, prepend=-1)))

    def _figures(self, draws: "_Draws", undated: Mask) -> Iterator[tuple[Input[Any], Column]]:
        owner, spread, practice = self._runs.owner, self._spread, self.practice
        figures = {term: draws.figure(term) for term in FIGURES if isinstance(term, terms.Budgeted)}
        for years_since in practice.credited_years:
            earlier = spread.supplied("n", years_since, draws.fields, draws.years - years_since)
            for term in (terms.n_room, terms.n_advised):
                figures[term] -= earlier
        figures[terms.n_room] = _or_no_limit(figures[terms.n_room], draws.figure(CropFigure.BINDS_ON_A_PART))
        for balance in BALANCES:
            latest, earliest = draws.figure(balance.latest), draws.figure(balance.earliest)
            figures[balance.latest.elsewhere] += self._p2o5_of_other_years(draws, latest.low, latest.high)
            figures[balance.earliest.elsewhere] += self._p2o5_of_other_years(draws, earliest.low, earliest.high)
            left_out = draws.span(self._p2o5_of_other_years(draws, earliest.low, latest.low - 1)).high > 0
            yield balance.leaves_out_manure, Choices.flags(~left_out, left_out).take(owner)

        no_crop = draws.span(draws.figure(CropFigure.HAS_A_CROP)).low == 0
        for term, figure in figures.items():
            amounts = draws.span(figure).where(~undated, Amounts.of([flat(Amount.unknown(work.date.name))]))
            if term is terms.n_room:
                solid = self._passes[work.form].bits == work.form.bits("solid")
                amounts = amounts.also_lacking(crop.a2809_ton_ac.name, no_crop & solid)
                amounts = amounts.also_lacking(crop.a2809_gal_ac.name, no_crop & ~solid)
            yield from amounts.columns(term, owner)
        listed = draws.span(draws.figure(CropFigure.LISTS_CROPS)).high > 0
        listed |= self._passes.stated(strangely_named) & bool(self._farm.tables["crops"].size)
        yield terms.crops_listed, Choices.flags(~listed, listed).take(owner)
        binds = draws.span(draws.figure(CropFigure.BINDS))
        yield terms.on_a_legume, Choices.flags(binds.high != 0, binds.low == 0).take(owner)
        age = self._passes[work.date] - draws.span(draws.figure(CropFigure.TESTED), least=-math.inf).numbers
        age = Numbers(*(np.maximum(end, 0) / DAYS_IN_A_YEAR for end in (age.low, age.high)))
        yield terms.soil_test_age, age.take(owner)

    def _p2o5_of_other_years(self, draws: "_Draws", first: Floats, last: Floats) -> Amounts:
        """Return the manure P2O5 of each budget's years from `first` to `last`, less its own year's."""
        draw, year = spread_out(first.astype(np.int64), np.maximum(last + 1, first).astype(np.int64))
        draw, year = (each[year != draws.years[draw]] for each in (draw, year))
        return self._spread.supplied("p2o5", 0, draws.fields[draw], year).summed(draw, len(draws.years))

    def _with_unlisted_crops(self, known: Known, draws: "_Draws") -> Known:
        """Return `known` with "not known for <year>" for each earlier crop that a pass's N budget lacks."""
        lacks, years = draws.span(draws.figure(terms.n_advised)).lacks, self._manure.years
        for back, fact in enumerate((records.previous_crop, records.crop_before_last), 1):
            if (open_ := lacks & BITS[fact.name] != 0).any():
                found = distinct(_not_known_for, *(np.where(open_, end - back, 0) for end in (years.low, years.high)))
                known = known.filled(fact, Texts.of(found.values).take(found.codes[self._runs.owner]), CROPS_TABLE)
        return known


def _lying_on(passes: Rows, fields: Ints) -> tuple[Ints, Ints]:
    """Return parallel arrays (pass, field): each pass's own field, and every field its doubtful name may mean."""
    guests, meant = meant_fields(passes)
    strange = np.flatnonzero(passes.stated(strangely_named))
    every = np.concatenate([np.arange(len(fields)), guests, strange])
    order = np.argsort(every, kind="stable")
    return every[order], np.concatenate([fields, meant, np.full(len(strange), NOWHERE)])[order]


def _not_known_for(first: float, last: float) -> str:
    return f"not known for {' or '.join(map(str, range(int(first), int(last) + 1)))}" if first else ""


def _with_fact(known: Known, fact: NumberFact, column: Numbers) -> Known:
    """Return `known` with `fact` from the crop and soil-test tables.

    A value in the pass's row or the fields table wins, and so does an answer that lies within `column`.
    """
    answered = known.came_from(fact, FARM_ANSWERS) & ~narrows(known.rows.given(fact), column)
    yielding = ~known.rows.stated(fact) | known.came_from(fact, SETTINGS, FARM_FILE) | answered
    typed = known.rows.given(fact)
    if (is_stale := known.came_from(fact, FARM_FIELDS) & (typed.high < column.low)).any():  # Either may be the newer.
        column, yielding = Numbers(np.where(is_stale, typed.low, column.low), column.high), yielding | is_stale
    return known.replaced(fact, column, "the farm's tables", column.stated & yielding)


def _or_no_limit(room: Amounts, binds: Amounts) -> Amounts:
    """Return `room`, raised to `NO_LIMIT` where the N limit does not bind, and at its high end where it may not."""
    low, high = np.where(binds.high == 0, NO_LIMIT, room.low), np.where(binds.low == 0, NO_LIMIT, room.high)
    return Amounts(low, high, room.lacks * (binds.high != 0) | binds.lacks)


class _Draws(NamedTuple):
    """A row for each budget that each pass may draw on, in the order of the passes."""

    size: int
    """How many passes there are, with or without a budget."""
    passes: Ints
    fields: Ints
    years: Ints
    table: Floats
    """The low end, high end and lacking facts of each of `FIGURES`, for each row."""
    starts: Ints
    """The first row of each pass that has any."""

    def figure(self, key: object) -> Amounts:
        return Amounts.of(self.table[:, list(FIGURES).index(key)])

    def span(self, amounts: Amounts, least: float = 0) -> Amounts:
        """Return, for each pass, the range of `amounts` over its budgets, raised to at least `least`."""
        low, high = np.maximum(amounts.low, least), np.maximum(amounts.high, least)
        found = Amounts(self._fold(np.fmin, low), self._fold(np.fmax, high), np.zeros(self.size, np.int64))
        np.bitwise_or.at(found.lacks, self.passes, amounts.lacks)
        differs = (self._fold(np.fmax, low) > found.low) | (self._fold(np.fmin, high) < found.high)
        for name, values in (("crop_year", self.years), ("field_meant", self.fields)):
            found = found.also_lacking(name, differs & (self._fold(np.fmin, values) != self._fold(np.fmax, values)))
        return found

    def fact(self, fact: NumberFact, follows_plan: Mask) -> Numbers:
        """Return each pass's range of `fact` over its budgets. A blank makes it unbounded, unless `follows_plan`."""
        amounts = self.figure(fact)
        has_blank = (self.span(amounts).lacks & BITS["p_index"] != 0) | (self._fold(np.fmax, np.isnan(amounts.low)) > 0)
        low, high = self._fold(np.fmin, np.nan_to_num(amounts.low)), self._fold(np.fmax, amounts.high)
        found = Numbers(low, np.where(has_blank & ~follows_plan, math.inf, high))
        return found.where(~np.isnan(high), fact.blanks(self.size))

    def _fold(self, pick: np.ufunc, values: Any) -> Floats:
        found = np.full(self.size, np.nan)
        found[self.passes[self.starts]] = pick.reduceat(values, self.starts)
        return found
