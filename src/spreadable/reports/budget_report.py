"""The report of a crop year's nutrient budget: how each field stands, worst first, and what the records lack."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Any

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.names import NOWHERE
from spreadable.judging.outcomes import Verdict
from spreadable.logic.ranges import Range
from spreadable.nutrients.budget import Budget, is_known
from spreadable.nutrients.pounds import Amount, total
from spreadable.nutrients.samples import rounded
from spreadable.phrases import counted, first_few
from spreadable.planning.field_budgets import FarmBudget
from spreadable.reports.budget_figures import (
    FIGURES,
    K2O,
    N_SUPPLIES,
    P2O5,
    Account,
    BudgetFigure,
    N,
    NStanding,
    pounds,
)
from spreadable.reports.document import (
    Blocks,
    Card,
    Cell,
    Chart,
    Document,
    Heading,
    Item,
    Listing,
    Medium,
    Plot,
    Prose,
    RichCell,
    Table,
    brief,
    detail,
    only,
)
from spreadable.reports.renderers.serialiser import BETWEEN, CsvRows
from spreadable.reports.sentences import farm_keys, letterhead, more_on_request

UNITS = "Pounds an acre of available nutrient, averaged over the field, by UW-Extension A2809."
KEY = (
    "Need is the recommended rate. Earlier is what past years' manure still gives. Left is the limit less every"
    " supply. Balance is what was applied less what was removed,"
    " over the rotation so far. A legume's limit is only a caution."
)
CAVEAT = "A budget is not a verdict: a check judges each application. This is not legal advice."
_RANGES = "A cell holds the protective end of a range: the most supplied, or the least needed or left."
_SHOWN = 40
_TONES = {
    NStanding.OVER: Verdict.PROHIBITED,
    NStanding.CANNOT_TELL: Verdict.CANNOT_TELL,
    NStanding.WITHIN: Verdict.ALLOWED,
}


class Accounts:
    """The budgets of a farm's fields, or of some chosen ones, which are then shown with their arithmetic."""

    def __init__(self, budgets: FarmBudget, chosen: Sequence[str] = ()) -> None:
        self.letterhead, self.year, self.warnings = letterhead(budgets.farm), budgets.year, budgets.warnings
        self.opened = bool(chosen)
        self.accounts = list(map(Account, _chosen(budgets, chosen) if chosen else budgets.of()))
        """In the farm's order."""

    @cached_property
    def worst_first(self) -> list[Account]:
        order = list(NStanding)
        return sorted(self.accounts, key=lambda each: (order.index(each.standing), each.budget.n_remaining.low))

    @property
    def headline(self) -> str:
        counts = Counter(account.standing for account in self.accounts)
        phrases = {
            NStanding.OVER: "over the N limit",
            NStanding.CANNOT_TELL: "undecided for want of a fact",
            NStanding.WITHIN: "within the N limit",
            NStanding.NONE_APPLIED: "with no N applied",
            NStanding.NO_LIMIT: "in a legume, for which A2809 sets no limit",
        }
        parts = (f"{counts[standing]:,} {words}" for standing, words in phrases.items() if counts[standing])
        return f"{counted(len(self.accounts), 'field')}: {'; '.join(parts)}."

    @cached_property
    def lacks(self) -> dict[str, list[str]]:
        """The fields that lack each fact, the most widely wanted first."""
        fields = defaultdict(list)
        for account in self.worst_first:
            for name in account.needs:
                fields[name].append(account.name)
        return dict(sorted(fields.items(), key=lambda item: -len(item[1])))


def _chosen(budgets: FarmBudget, names: Iterable[str]) -> list[Budget]:
    fields = budgets.farm.field_names
    places = {fields.place(name): name for name in names}
    if NOWHERE in places:
        raise InputError(
            f'The farm has no field "{places[NOWHERE]}". The nearest is "{fields.nearest(places[NOWHERE])}".'
        )
    return budgets.of(places)


def document(budget: Accounts) -> Document:
    title = f"{budget.letterhead.farm}: nutrient budget for {budget.year}"
    return Document(title, list(_blocks(budget)), budget.letterhead, footer=CAVEAT)


def _blocks(budget: Accounts) -> Blocks:
    accounts = budget.worst_first
    if over := [each.name for each in accounts if each.standing is NStanding.OVER]:
        yield Prose(f"Put no more N on {first_few(over, 6)}.")
    yield Prose(budget.headline)
    yield from (Prose.of(each, "Warning") for each in budget.warnings)
    yield Prose(UNITS, soft=True)
    yield only(Medium.WORKBOOK, lambda: [_every_figure(accounts), *_charts(accounts), _arithmetic(accounts)])
    if budget.opened:
        yield only(Medium.READ, lambda: (_card(each).opened() for each in accounts))
    else:
        yield brief(lambda: [_room_left(accounts)])
        yield more_on_request("every supply of N, and the P and K balances")
        yield only(Medium.READ, lambda: [detail(lambda: [_nitrogen(accounts), _minerals(accounts)])])
        yield only(Medium.DRAWN, lambda: _charts(accounts))
        yield only(Medium.HTML, lambda: [Heading("Each field's arithmetic"), *map(_card, accounts)])
    questions = (f"{EVERY_FACT[fact].question} For {first_few(names, 6)}." for fact, names in budget.lacks.items())
    yield Listing("What the budget lacks", [Item("", each) for each in questions], shown=None if budget.opened else 5)


def _room_left(accounts: Sequence[Account]) -> Table:
    def row(account: Account) -> list[Cell]:
        nitrogen = (account.amounts[N.limit], _supplied(account, N_SUPPLIES), account.amounts[N.remaining])
        minerals = (account.amounts[each.recommended] for each in (P2O5, K2O))
        return [account.name, account.crop, _standing(account), *map(pounds, (*nitrogen, *minerals))]

    figures = ("N limit", "N given", "N left", "P2O5 need", "K2O need")
    about, how = "Choose a field to see its arithmetic.", (GiveOption("fields", "NAME"),)
    columns = ("Field", "Crop", "N standing", *figures)
    return Table("Room left", columns, list(map(row, accounts)), about, how, shown=_SHOWN, figures=figures)


def _nitrogen(accounts: Sequence[Account]) -> Table:
    figures = [figure.heading for figure in N]
    rows: list[list[Cell]] = [
        [each.name, each.crop, *_cells(each, N), _standing(each), each.basis] for each in accounts
    ]
    return Table("Nitrogen", ("Field", "Crop", *figures, "N standing", "Manure values"), rows, KEY, figures=figures)


def _minerals(accounts: Sequence[Account]) -> Table:
    def row(account: Account) -> list[Cell]:
        test = account.budget.soil_test
        return [account.name, rounded(test.p_ppm), *_cells(account, P2O5), rounded(test.k_ppm), *_cells(account, K2O)]

    rest = [figure.heading for figure in P2O5[1:]]
    figures = ("P, ppm", "P2O5 need", *rest, "K, ppm", "K2O need", *rest)
    rows = list(map(row, sorted(accounts, key=lambda each: -(each.budget.soil_test.p_ppm or Range(0, 0)).high)))
    return Table("Phosphate and potash, highest soil test P first", ("Field", *figures), rows, figures=figures)


def _every_figure(accounts: Sequence[Account]) -> Table:
    def cell(figure: BudgetFigure, amount: Amount) -> Cell:
        number = figure.number(amount)
        beyond = "" if amount.low == amount.high else '" or more"' if number == amount.low else '" or less"'
        return RichCell(pounds(amount), number=number, number_format=f"#,##0{beyond}")

    def row(account: Account) -> list[Cell]:
        lacks = BETWEEN.join(EVERY_FACT[each].label for each in account.needs)
        figures = starmap(cell, account.amounts.items())
        return [account.name, account.crop, _standing(account), *figures, account.basis, lacks]

    columns = ("Field", "Crop", "N standing", *(figure.label for figure in FIGURES), "Manure values", "Lacks")
    return Table("Budget", columns, list(map(row, accounts)), f"{KEY} {_RANGES}")


def _arithmetic(accounts: Sequence[Account]) -> Table:
    rows: list[list[Cell]] = []
    for account in accounts:
        rows.append([account.name, "Soil test", "", account.soil_test])
        rows += (
            [account.name, figure.label, pounds(amount), "\n".join(account.steps(figure))]
            for figure, amount in account.amounts.items()
        )
    return Table("Arithmetic", ("Field", "Figure", "lb/ac", "Arithmetic"), rows)


def _card(account: Account) -> Card:
    def workings() -> Iterator[Item]:
        yield from (Item("Soil test", account.soil_test), Item("Manure values", account.basis or "none"))
        for figure, amount in account.amounts.items():
            yield Item(figure.label, "\n".join([pounds(amount), *account.steps(figure)]))

    return Card(account.standing.words, _TONES.get(account.standing), f"{account.name} · {account.crop}", (), workings)


def _charts(accounts: Sequence[Account]) -> Iterator[Chart]:
    yield _chart("N", accounts, N_SUPPLIES, (N.recommended, N.limit))
    for name, each in (("P2O5", P2O5), ("K2O", K2O)):
        yield _chart(name, accounts, (each.manure, each.fertilizer), (each.recommended,))


def _chart(
    name: str, accounts: Sequence[Account], supplies: Sequence[BudgetFigure], marks: Sequence[BudgetFigure]
) -> Chart:
    """Return a chart with stacked bars for `supplies`, a hollow bar for what more they may give, and `marks`."""

    def mark(figure: BudgetFigure, account: Account) -> float | None:
        return figure.number(account.amounts[figure]) if figure is not N.limit or account.budget.n_limit_binds else None

    supplied = [_supplied(each, supplies) for each in accounts]
    plots = [
        *(Plot(figure.label, [each.amounts[figure].low for each in accounts]) for figure in supplies),
        Plot("Possibly more", [each.high - each.low if is_known(each) else None for each in supplied], "possible"),
        *(Plot(figure.label, [mark(figure, each) for each in accounts], "mark") for figure in marks),
    ]
    return Chart(f"{name} need against supply", "lb/ac", [each.name for each in accounts], plots, sideways=True)


def _supplied(account: Account, supplies: Iterable[BudgetFigure]) -> Amount:
    return total(account.amounts[figure] for figure in supplies)


def _cells(account: Account, figures: Sequence[BudgetFigure]) -> list[str]:
    return [pounds(account.amounts[figure]) for figure in figures]


def _standing(account: Account) -> RichCell:
    words = "OVER" if account.standing is NStanding.OVER else account.standing.words
    return RichCell(words, _TONES.get(account.standing))


def as_json(budget: Accounts) -> dict[str, object]:
    """Return the figures unrounded, and in the farm's order."""
    return {
        **farm_keys(budget.letterhead),
        "year": budget.year,
        "unit": "lb/ac",
        "fields": (_summary(account) | _workings(account) for account in budget.accounts),
        "questions": {fact: EVERY_FACT[fact].question for fact in budget.lacks},
        "warnings": list(map(str, budget.warnings)),
    }


def as_csv(budget: Accounts) -> CsvRows:
    rows = list(map(_summary, budget.accounts))
    return CsvRows.of(list(rows[0]), rows)


def _summary(account: Account) -> dict[str, Any]:
    return {
        "field": account.name,
        "crop": account.budget.crop,
        **{figure.key: figure.number(amount) for figure, amount in account.amounts.items()},
        "n_limit_binds": account.budget.n_limit_binds,
        "standing": account.standing.value,
        "manure_values": account.manure_values,
        "needs": account.needs,
    }


def _workings(account: Account) -> dict[str, Any]:
    amounts = account.amounts.items()
    return {
        "ranges": {figure.key: [_finite(amount.low), _finite(amount.high)] for figure, amount in amounts},
        "arithmetic": {figure.key: amount.steps for figure, amount in amounts},
    }


def _finite(end: float) -> float | None:
    return float(end) if math.isfinite(end) else None
