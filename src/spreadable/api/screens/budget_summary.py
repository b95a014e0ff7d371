"""The few figures that follow from a farm's tables, to show beside them while they are edited."""

from typing import NamedTuple

from spreadable.api.farm_file import FarmFile
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.names import NOWHERE
from spreadable.judging.outcomes import Verdict
from spreadable.nutrients.pounds import total
from spreadable.planning.field_budgets import NO_RULES
from spreadable.planning.papers.farm_year import FarmYear
from spreadable.reports.budget_figures import K2O, N_SUPPLIES, P2O5, Account, N, NStanding, pounds

_STANDINGS = {
    NStanding.OVER: ("Over the N limit", Verdict.PROHIBITED),
    NStanding.CANNOT_TELL: ("Cannot tell", Verdict.CANNOT_TELL),
    NStanding.WITHIN: ("Within the N limit", Verdict.ALLOWED),
    NStanding.NONE_APPLIED: ("No N applied", Verdict.ALLOWED),
    NStanding.NO_LIMIT: ("Legume: no N limit", Verdict.ALLOWED),
}


class Glance(NamedTuple):
    about: str
    figures: dict[str, str]
    """Each formatted figure, by its label."""
    standing: tuple[str, Verdict] | None = None
    """How the field stands against its N limit, in words, and the verdict whose colour to show."""
    lacks: tuple[str, ...] = ()
    """The labels of the facts that are still unknown."""


def field_budget(farm: FarmFile, field: str, year: int) -> Glance | None:
    """Return one field's budget in lb/ac, or None if the farm has no such field."""
    if (place := farm.snapshot.field_names.place(field)) == NOWHERE:
        return None
    account = Account(evaluate(NO_RULES, farm.snapshot, Jobs.on_fields(farm.snapshot, [place], {})).budget(0, year))
    figures = {
        "N limit": account.amounts[N.limit],
        "N given": total(account.amounts[each] for each in N_SUPPLIES),
        "N left": account.amounts[N.remaining],
        "P2O5 need": account.amounts[P2O5.recommended],
        "K2O need": account.amounts[K2O.recommended],
    }
    lacks = dict.fromkeys(EVERY_FACT[name].label for each in figures.values() for name in each.lacks)
    shown = {label: pounds(each) for label, each in figures.items()}
    return Glance(f"{account.crop.capitalize()}, in lb/ac", shown, _STANDINGS[account.standing], tuple(lacks))


def herd_and_storage(farm: FarmFile, year: int) -> Glance:
    """Return the herd's animal units, and the manure that comes into each source in a crop year."""
    paper = FarmYear(NO_RULES, farm.snapshot, year, {})
    figures = {"Animal units": f"{paper.animal_units or 0:,.0f}"}
    for each in paper.storages:
        if each.made:
            label = each.source + (f", full in {int(each.days):,} days" if each.days is not None else "")
            figures[label] = f"{each.made.amount:,.0f} {each.unit}"
    return Glance("Manure made in the year", figures)
