"""Makes the nutrient budgets that some passes draw on, and hands their figures to the rules."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from spreadable.evaluate.layering import FARM_ANSWERS
from spreadable.facts import crop, fertility, soil, work
from spreadable.facts.fact import Fact
from spreadable.facts.row import Row, each_row
from spreadable.farm.names import NOWHERE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.judgement import completed
from spreadable.judging.known import Known, Settings, Value, column_of
from spreadable.judging.runs import Runs, field_name, field_number, on_trial, zone_acres
from spreadable.judging.timeline import crop_years
from spreadable.law import budget_terms as terms
from spreadable.law.books import Law
from spreadable.logic.columns import Choices, Column, Mask, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import ChoiceInput, Input, Rows
from spreadable.logic.units import day_number
from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Field, Practice, Spreading
from spreadable.nutrients.pounds import Amount, total

NO_LIMIT = 1e18
DAYS_IN_A_YEAR = 365.25
_SOIL_GROUPS = {"sand": "sandy", "loamy sand": "sandy", "muck": "organic", "peat": "organic"}
"""Every other texture is loamy."""
_NEVER = Range.exactly(math.inf)
_FROM_TABLES: dict[Fact[Any], str] = {
    crop.crop_year: "the crops table",
    crop.planting_date: "the crops table",
    work.form: "the sources table",
    work.solids_pct: "the sources table",
}


class BudgetedPasses:
    """Some passes, each with its record for the budget and with the budgets of its field."""

    def __init__(
        self,
        law: Law,
        farm: FarmSnapshot,
        settings: Settings,
        known: Known,
        runs: Runs,
        among: "BudgetedPasses | None" = None,
    ) -> None:
        """The passes that are not on trial make up the budgets, unless these are to draw on those of `among`."""
        self._farm, self._runs = farm, runs
        self.practice: Practice = farm.agronomy.practice({**farm.settings, **settings})
        self._soils = list(each_row(_main_soil(known.rows, runs)))
        self._fields: list[int] = (
            np.nan_to_num(known.rows.given(field_number).low[runs.first], nan=NOWHERE).astype(int).tolist()
        )
        self.known = self._with_tables(known)
        passes = completed(law, Known(self.known.rows.take(runs.first), {}))[0].rows
        years = crop_years(passes)
        self._spreadings = [
            _spreading(row, farm.source_names.spelling(row.text(work.source)), first, last)
            for row, first, last in zip(each_row(passes), years.low.tolist(), years.high.tolist(), strict=True)
        ]
        self._on_fields: dict[int, list[Spreading]] = (
            among._on_fields if among else self._by_field(~passes.stated(on_trial))
        )
        self._budgets: dict[object, Budget] = among._budgets if among else {}

    def budget(self, place: int, year: int) -> Budget:
        """Return a crop year's budget for the field under one of the passes."""
        number, row = self._fields[place], self._soils[place]
        key = number, year, *(row.options(fact) for fact in _OF_THE_SOIL)
        if key not in self._budgets:
            agronomy = self._farm.agronomy
            field = Field(
                row.text(field_name),
                _soil_groups(row),
                row.options(fertility.yield_potential),
                tuple(each == "yes" for each in row.options(fertility.irrigated)),
                agronomy.plantings(number),
                agronomy.samples(number),
                agronomy.dressings(number),
                self._on_fields[number] + self._anywhere * (number != NOWHERE),
            )
            self._budgets[key] = Budget(field, year, self.practice)
        return self._budgets[key]

    def with_figures(self, judged: int) -> Known:
        """Return the passes with what their manure holds, and the first `judged` of them with their budgets too."""
        budgets = [
            tuple(self.budget(place, year) for year in each.years) if each else None
            for place, each in enumerate(self._spreadings[:judged])
        ]
        kinds: dict[object, int] = {None: 0}
        cases: list[tuple[Sequence[Budget], Spreading] | None] = [None]
        kind = np.zeros(len(self._spreadings), np.int64)
        for place, (own, spreading) in enumerate(zip(budgets, self._spreadings, strict=False)):
            if own is not None and spreading:
                if (key := (*map(id, own), spreading.form)) not in kinds:
                    kinds[key] = len(cases)
                    cases.append((own, spreading))
                kind[place] = kinds[key]
        known, rows = self.known, kind[self._runs.owner]
        for fact, of_budget in _FACTS.items():
            column = Numbers.of([case and _across(case[0], of_budget) for case in cases]).take(rows)
            yielding = ~known.rows.stated(fact) | known.came_from(fact, FARM_ANSWERS)
            known = known.replaced(fact, column, "the farm's tables", column.stated & yielding)
        ages = [_test_age(own, each) for own, each in zip(budgets, self._spreadings, strict=False)]
        by_pass = {**dict(self._contents()), terms.soil_test_age: Numbers.of(ages + [None] * (len(kind) - judged))}
        return known.with_columns(
            {term: column.take(rows) for term, column in _figures(cases)}
            | {term: column.take(self._runs.owner) for term, column in by_pass.items()}
            | {terms.budgeted: Choices.constant(terms.budgeted.bits("yes"), known.rows.size)}
        )

    def _with_tables(self, known: Known) -> Known:
        """Return `known` with each pass's crop year, planting date and kind of manure, where the tables tell them."""
        found = [dict(self._from_tables(field, row)) for field, row in zip(self._fields, self._soils, strict=True)]
        for fact, origin in _FROM_TABLES.items():
            column = column_of(fact, [each.get(fact) for each in found])
            known = known.filled(fact, column.take(self._runs.owner), origin)
        return known

    def _from_tables(self, field: int, row: Row) -> Iterator[tuple[Fact[Any], Value]]:
        agronomy, day = self._farm.agronomy, row.day(work.date)
        if day and (year := agronomy.year_by_harvest(field, day)):
            yield crop.crop_year, Range.exactly(year)
        if day and (planted := agronomy.nearest_planting(field, day)):
            yield crop.planting_date, Range.exactly(day_number(planted))
        if source := row.text(work.source):
            analysis = self.practice.analysis(self._farm.source_names.spelling(source), day)
            if len(analysis.form) == 1:
                yield work.form, work.form.bits(*analysis.form)
            if analysis.solids_pct:
                yield work.solids_pct, analysis.solids_pct

    def _by_field(self, counted: Mask) -> dict[int, list[Spreading]]:
        found = defaultdict(list)
        for field, spreading, counts in zip(self._fields, self._spreadings, counted.tolist(), strict=True):
            if spreading and counts:
                found[field].append(spreading)
        return found

    @cached_property
    def _anywhere(self) -> list[Spreading]:
        """The passes that name no field. Each may have covered any share of any."""
        return [replace(each, share=Range(0, 1), share_lacks=soil.field.name) for each in self._on_fields[NOWHERE]]

    def _contents(self) -> Iterator[tuple[Input[Any], Column]]:
        for dose, nutrient in ((terms.p2o5_dose, "p2o5"), (terms.n_dose, "n")):
            contents = [manure.content(nutrient, each, self.practice) if each else None for each in self._spreadings]
            yield from _figure(dose.content, [each.per_unit if each else None for each in contents])
        yield _flags(terms.by_the_ton, [bool(each and each.in_tons) for each in contents])
        yield _flags(terms.on_book_values, [bool(each and each.from_the_book) for each in contents])


_OF_THE_SOIL = (soil.texture, fertility.soil_group, fertility.yield_potential, fertility.irrigated)


def _main_soil(rows: Rows, runs: Runs) -> Rows:
    """Return, for each pass, a zone of the texture that covers most of its field."""
    if runs.single:
        return rows
    kind = np.unique(runs.owner << 32 | rows.given(soil.texture).bits, return_inverse=True)[1]
    return rows.take(runs.best(np.bincount(kind, np.nan_to_num(rows.given(zone_acres).low))[kind]))


def _soil_groups(row: Row) -> tuple[str, ...]:
    by_texture = {_SOIL_GROUPS.get(each, "loamy") for each in row.options(soil.texture)}
    stated = row.options(fertility.soil_group)
    return stated if len(stated) == 1 else tuple(each for each in stated if each in by_texture) or stated


def _spreading(row: Row, source: str, first_year: float, last_year: float) -> Spreading | None:
    """Return a pass as the budget knows it. A stack or grazing is nothing to it."""
    delays = {
        "injected": Range.exactly(0),
        "incorporated": row.range(work.incorporation_hours) or Range(),
        "surface": _NEVER,
    }
    methods = row.options(work.method)
    if not (hours := [delays[each] for each in methods if each in delays]):
        return None
    covered, whole = row.range(work.acres), row.range(soil.field_acres) or Range()
    share = Range.exactly(1)
    if covered:
        share = Range(min(covered.low / whole.high, 1), min(covered.high / whole.low, 1) if whole.low else 1)
    return Spreading(
        () if math.isnan(first_year) else tuple(range(int(first_year), int(last_year) + 1)),
        row.day(work.date),
        source,
        row.options(work.form),
        row.range(work.rate_gal_ac) or Range(),
        row.range(work.rate_ton_ac) or Range(),
        Range(min(each.low for each in hours), max(each.high for each in hours)),
        row.range(work.solids_pct),
        share if len(hours) == len(methods) else Range(0, share.high),
    )


def _mean_p_index(years: int) -> Callable[[Budget], float | None]:
    def mean(budget: Budget) -> float | None:
        """Years for which the plan gives none are left out."""
        indexes = [index for each in budget.rotation(years) if (index := each.p_index) is not None]
        return fmean(indexes) if indexes else None

    return mean


_FACTS: dict[Fact[Any], Callable[[Budget], float | None]] = {
    fertility.p_ppm: lambda budget: budget.soil_test.p_ppm,
    fertility.p_index: lambda budget: budget.p_index,
    fertility.rotation_p_index: _mean_p_index(terms.rotation.years),
    fertility.four_year_p_index: _mean_p_index(terms.four_years.years),
}


def _across(budgets: Sequence[Budget], of_budget: Callable[[Budget], float | None]) -> Range | None:
    values = [value for budget in budgets if (value := of_budget(budget)) is not None]
    return Range(min(values), max(values)) if values and len(values) == len(budgets) else None


def _p2o5_elsewhere(years: int) -> Callable[[Budget], Amount]:
    def elsewhere(budget: Budget) -> Amount:
        others = (each.applied("p2o5") for each in budget.rotation(years) if each is not budget)
        return total(others) + budget.fertilizer("p2o5")

    return elsewhere


def _removed(years: int) -> Callable[[Budget], Amount]:
    return lambda budget: total(each.removal("p2o5") for each in budget.rotation(years))


def _n_room(budget: Budget) -> Amount:
    return budget.n_limit - budget.other_n if budget.n_limit_binds else Amount.exactly(NO_LIMIT)


def _n_advised(budget: Budget) -> Amount:
    return (budget.n_recommended if budget.n_limit_binds else budget.n_limit) - budget.other_n


_FIGURES: dict[terms.Budgeted, Callable[[Budget], Amount]] = {
    terms.n_room: _n_room,
    terms.n_advised: _n_advised,
    terms.p2o5_room: lambda budget: budget.recommended("p2o5") - budget.fertilizer("p2o5"),
    terms.p2o5_removal: lambda budget: budget.removal("p2o5"),
    **{window.elsewhere: _p2o5_elsewhere(window.years) for window in (terms.rotation, terms.four_years)},
    **{window.removal: _removed(window.years) for window in (terms.rotation, terms.four_years)},
}


def _figures(cases: Sequence[tuple[Sequence[Budget], Spreading] | None]) -> Iterator[tuple[Input[Any], Column]]:
    """Yield each figure's columns, for passes given with the budget of each crop year that they may feed."""
    budgets = {id(each): each for case in cases if case for each in case[0]}
    for term, figure in _FIGURES.items():
        worked = {key: figure(budget) for key, budget in budgets.items()}
        amounts = [case and _either([worked[id(each)] for each in case[0]]) for case in cases]
        if term is terms.n_room:
            amounts = [
                case and room and _or_the_plans_rate(*case, room) for case, room in zip(cases, amounts, strict=True)
            ]
        yield from _figure(term, amounts)
    yield _flags(terms.on_a_legume, [bool(case and case[0] and not case[0][0].n_limit_binds) for case in cases])


def _either(amounts: list[Amount]) -> Amount:
    """Return the span of a figure over the crop years that a pass may feed. What is left is never under nothing."""
    if not amounts:
        return Amount.unknown(work.date.name)
    low, high = max(min(each.low for each in amounts), 0), max(*(each.high for each in amounts), 0)
    open_year = (crop.crop_year.name,) * (len({(each.low, each.high) for each in amounts}) > 1)
    return Amount(low, high, (), (*(name for each in amounts for name in each.lacks), *open_year))


def _or_the_plans_rate(budgets: Sequence[Budget], spreading: Spreading, room: Amount) -> Amount:
    """Where there is no crop to make a budget of, the plan's own rate would settle `room` as well."""
    if all(budget.crop for budget in budgets):
        return room
    rate = crop.a2809_ton_ac if spreading.form == ("solid",) else crop.a2809_gal_ac
    return replace(room, lacks=(*room.lacks, rate.name))


def _figure(term: terms.Budgeted, amounts: Sequence[Amount | None]) -> Iterator[tuple[Input[Any], Column]]:
    ends = np.array([(each.low, each.high) if each else (np.nan, np.nan) for each in amounts], float).reshape(-1, 2)
    yield term, Numbers(*ends.T.copy())
    yield term.lacks, Texts.of(" ".join(each.lacks) if each else "" for each in amounts)


def _flags(term: ChoiceInput, values: list[bool]) -> tuple[Input[Any], Column]:
    yes = np.array(values, np.bool_)
    return term, Choices.flags(~yes, yes)


def _test_age(budgets: Sequence[Budget] | None, spreading: Spreading | None) -> Range | None:
    if not budgets or not spreading or not spreading.date or not (tested := budgets[0].soil_test.date):
        return None
    return Range.exactly(max((spreading.date - tested).days, 0) / DAYS_IN_A_YEAR)
