"""The nutrient budget, handed to the rules as facts of each application."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from spreadable.checking.budgeting.ledger import Ledger
from spreadable.checking.mapping import ANSWERED
from spreadable.checking.plain import Row, each_row
from spreadable.facts import crop, fertility, soil, work
from spreadable.facts.fact import Fact
from spreadable.judging.judgement import completed
from spreadable.judging.known import Known, Value, column_of
from spreadable.judging.runs import Runs, zone_acres
from spreadable.law import budget_terms
from spreadable.law.books import Law
from spreadable.law.budget_terms import Budgeted
from spreadable.logic.columns import Choices, Column, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import ChoiceInput, Input, Rows
from spreadable.logic.units import day_number
from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Spreading
from spreadable.nutrients.pounds import Amount, total

NO_LIMIT = 1e18
DAYS_IN_A_YEAR = 365.25


def with_records(known: Known, applications: Rows, runs: Runs, ledger: Ledger) -> Known:
    """With what the tables say of each application: its crop year, the planting date, and what its source is."""
    found = [dict(_from_tables(row, ledger)) for row in each_row(applications)]
    for fact, table in _TABLES.items():
        known = known.filled(
            fact, column_of(fact, [each.get(fact) for each in found]).take(runs.owner), f"the {table} table"
        )
    return known


_TABLES: dict[Fact[Any], str] = {
    crop.crop_year: "crops",
    crop.planting_date: "crops",
    work.form: "sources",
    work.solids_pct: "sources",
}


def _from_tables(row: Row, ledger: Ledger) -> Iterator[tuple[Fact[Any], Value]]:
    name, day = row.text(soil.field), row.day(work.date)
    if day and (year := ledger.year_by_harvest(name, day)):
        yield crop.crop_year, Range.exactly(year)
    if day and (planted := ledger.nearest_planting(name, day)):
        yield crop.planting_date, Range.exactly(day_number(planted))
    if source := row.text(work.source):
        analysis = ledger.practice.analysis(source, day)
        if len(analysis.form) == 1:
            yield work.form, work.form.bits(*analysis.form)
        if analysis.solids_pct:
            yield work.solids_pct, analysis.solids_pct


@dataclass(frozen=True)
class _Entry:
    """One application, and the budget of each crop year that it may feed."""

    spreading: Spreading
    budgets: list[Budget]


def main_soil(rows: Rows, runs: Runs) -> Rows:
    """For each application, a zone of the texture that covers most of its field."""
    kind = np.unique(runs.owner << 32 | rows.given(soil.texture).bits, return_inverse=True)[1]
    return rows.take(runs.best(np.bincount(kind, np.nan_to_num(rows.given(zone_acres).low))[kind]))


class Budgeting:
    """The budgets that some applications draw on. Each of the applications is entered in its own."""

    def __init__(self, law: Law, known: Known, runs: Runs, ledger: Ledger) -> None:
        self._runs, self._ledger = runs, ledger
        fields = main_soil(known.rows, runs)
        self.known = with_records(known, fields, runs, ledger)
        applications = completed(law, Known(self.known.rows.take(runs.first), {}))[0].rows
        self._entries = [
            _Entry(each, [ledger.budget(row.text(soil.field), year) for year in each.years]) if each else None
            for row, each in zip(each_row(applications), ledger.enter(fields, applications), strict=True)
        ]
        for fact, of_budget in _FACTS.items():
            values = Numbers.of([_across(entry, of_budget) for entry in self._entries])
            column = values.take(runs.owner)
            yielding = ~self.known.rows.stated(fact) | dict(self.known.origins.get(fact, ())).get(ANSWERED, False)
            self.known = self.known.replaced(fact, column, "the farm's tables", column.stated & yielding)

    def with_figures(self) -> Known:
        columns = {term: each.take(self._runs.owner) for term, each in _columns(self._entries, self._ledger)}
        return Known(self.known.rows.changed(columns), self.known.origins)


def _mean_p_index(years: int) -> Callable[[Budget], float | None]:
    def mean(budget: Budget) -> float | None:
        """Years for which the plan gives none are left out."""
        indexes = [index for each in budget.rotation(years) if (index := each.p_index) is not None]
        return fmean(indexes) if indexes else None

    return mean


_FACTS: dict[Fact[Any], Callable[[Budget], float | None]] = {
    fertility.p_ppm: lambda budget: budget.soil_test.p_ppm,
    fertility.p_index: lambda budget: budget.p_index,
    fertility.rotation_p_index: _mean_p_index(budget_terms.rotation.years),
    fertility.four_year_p_index: _mean_p_index(budget_terms.four_years.years),
}


def _across(entry: _Entry | None, of_budget: Callable[[Budget], float | None]) -> Range | None:
    values = [value for budget in entry.budgets if (value := of_budget(budget)) is not None] if entry else []
    return Range(min(values), max(values)) if entry and values and len(values) == len(entry.budgets) else None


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


_FIGURES: dict[Budgeted, Callable[[Budget], Amount]] = {
    budget_terms.n_room: _n_room,
    budget_terms.n_advised: _n_advised,
    budget_terms.p2o5_room: lambda budget: budget.recommended("p2o5") - budget.fertilizer("p2o5"),
    budget_terms.p2o5_removal: lambda budget: budget.removal("p2o5"),
    **{window.elsewhere: _p2o5_elsewhere(window.years) for window in (budget_terms.rotation, budget_terms.four_years)},
    **{window.removal: _removed(window.years) for window in (budget_terms.rotation, budget_terms.four_years)},
}


def _columns(entries: list[_Entry | None], ledger: Ledger) -> Iterator[tuple[Input[Any], Column]]:
    for term, figure in _FIGURES.items():
        worked: dict[int, Amount] = {}
        for budget in (budget for entry in entries if entry for budget in entry.budgets):
            worked[id(budget)] = worked.get(id(budget)) or figure(budget)
        amounts = [_either([worked[id(each)] for each in entry.budgets]) if entry else None for entry in entries]
        yield from _figure(
            term, list(map(_or_the_plans_rate, entries, amounts)) if term is budget_terms.n_room else amounts
        )

    for dose, nutrient in ((budget_terms.p2o5_dose, "p2o5"), (budget_terms.n_dose, "n")):
        contents = [manure.content(nutrient, entry.spreading, ledger.practice) if entry else None for entry in entries]
        yield from _figure(dose.content, [each.per_unit if each else None for each in contents])
    yield _flags(budget_terms.by_the_ton, [bool(each and each.in_tons) for each in contents])
    yield _flags(budget_terms.on_book_values, [bool(each and each.from_the_book) for each in contents])
    yield _flags(
        budget_terms.on_a_legume,
        [bool(each and each.budgets and not each.budgets[0].n_limit_binds) for each in entries],
    )
    yield _flags(budget_terms.budgeted, [True] * len(entries))
    yield budget_terms.soil_test_age, Numbers.of([_test_age(entry) if entry else None for entry in entries])


def _either(amounts: list[Amount]) -> Amount:
    """The figure of whichever crop year it is. What is left is never less than nothing."""
    if not amounts:
        return Amount.unknown(work.date.name)
    low, high = max(min(each.low for each in amounts), 0), max(*(each.high for each in amounts), 0)
    open_year = (crop.crop_year.name,) * (len({(each.low, each.high) for each in amounts}) > 1)
    return Amount(low, high, (), (*(name for each in amounts for name in each.lacks), *open_year))


def _or_the_plans_rate(entry: _Entry | None, room: Amount | None) -> Amount | None:
    """Where there is no crop to make a budget of, the plan's own rate will do as well."""
    if entry is None or room is None or all(budget.crop for budget in entry.budgets):
        return room
    rate = crop.a2809_ton_ac if entry.spreading.form == ("solid",) else crop.a2809_gal_ac
    return replace(room, lacks=(*room.lacks, rate.name))


def _figure(term: Budgeted, amounts: list[Amount | None]) -> Iterator[tuple[Input[Any], Column]]:
    yield term, Numbers.of([Range(each.low, each.high) if each else None for each in amounts])
    yield term.lacks, Texts.of(" ".join(each.lacks) if each else "" for each in amounts)


def _flags(term: ChoiceInput, values: list[bool]) -> tuple[Input[Any], Column]:
    yes = np.array(values, np.bool_)
    return term, Choices.flags(~yes, yes)


def _test_age(entry: _Entry) -> Range | None:
    day, tested = entry.spreading.date, entry.budgets[0].soil_test.date if entry.budgets else None
    return Range.exactly(max((day - tested).days, 0) / DAYS_IN_A_YEAR) if day and tested else None
