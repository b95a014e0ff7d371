"""What every view of the budget says: how each field stands, worst first, and what the records lack."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from spreadable.errors import InputError
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.names import NOWHERE
from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget, is_known
from spreadable.nutrients.pounds import Amount
from spreadable.nutrients.samples import rounded
from spreadable.planning.field_budgets import FarmBudget
from spreadable.reports.budget.figures import FIGURES, Figure

UNITS = "Pounds an acre of available nutrient, averaged over the field, by UW-Extension A2809."
KEY = (
    "Need is the recommended rate. Earlier is what past years' manure still gives. Left is the limit less every"
    " supply. Balance is what was applied less what was removed,"
    " over the rotation so far. A legume's limit is only a caution."
)
CAVEAT = "A budget is not a verdict: a check judges each application. This is not legal advice."
_FIELDS_NAMED = 6


class Standing(StrEnum):
    """A field's N against its limit, worst first."""

    OVER = "over"
    CANNOT_TELL = "cannot-tell"
    WITHIN = "within"
    NONE_APPLIED = "none-applied"
    NO_LIMIT = "no-limit"

    @property
    def words(self) -> str:
        return self.replace("-", " ")


@dataclass(frozen=True)
class Account:
    """One field's budget, as it is shown."""

    budget: Budget

    @property
    def name(self) -> str:
        return self.budget.field.name

    @property
    def crop(self) -> str:
        return self.budget.crop or "no crop listed"

    @cached_property
    def amounts(self) -> dict[Figure, Amount]:
        return {figure: figure.of(self.budget) for figure in FIGURES}

    def steps(self, figure: Figure) -> Sequence[str]:
        return self.amounts[figure].steps or ("None is recorded",)

    @cached_property
    def standing(self) -> Standing:
        """Credits alone may pass the limit. Only N that was applied puts a field over it."""
        budget = self.budget
        left, applied = budget.n_remaining, budget.manure_n + budget.fertilizer_n
        if not budget.n_limit_binds:
            return Standing.NO_LIMIT
        if not is_known(budget.n_limit):
            return Standing.CANNOT_TELL
        if not applied.high:
            return Standing.NONE_APPLIED
        if left.high < 0 < applied.low:
            return Standing.OVER
        return Standing.WITHIN if left.low >= 0 else Standing.CANNOT_TELL

    @cached_property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(name for amount in self.amounts.values() for name in amount.lacks))

    @cached_property
    def manure_values(self) -> list[str]:
        """Where the contents of the credited manure come from: "analysis", "book", both or neither."""
        budget = self.budget
        earlier = (1, 2) if budget.practice.third_year_credit else (1,)
        credited = [(each, nutrient) for each in budget.spreadings() for nutrient in ("n", "p2o5", "k2o")]
        credited += [(each, "n") for years_since in earlier for each in budget.spreadings(years_since)]
        contents = (manure.content(nutrient, each, budget.practice) for each, nutrient in credited)
        return sorted({"book" if each.from_the_book else "analysis" for each in contents if is_known(each.per_unit)})

    @property
    def basis(self) -> str:
        return " and ".join(self.manure_values)

    @property
    def soil_test(self) -> str:
        test = self.budget.soil_test
        if not test.samples:
            return "none"
        results = {"P {} ppm": (test.p_ppm, 0), "K {} ppm": (test.k_ppm, 0), "organic matter {}%": (test.om_pct, 1)}
        found = ", ".join(words.format(rounded(*result)) for words, result in results.items() if result[0])
        day = f"{test.date.day} {test.date:%b %Y}" if test.date else "undated"
        return f"{found} ({day}, {_counted(test.samples, 'sample')})"


@dataclass(frozen=True)
class Lack:
    fact: str
    question: str
    fields: Sequence[str]

    @property
    def where(self) -> str:
        unnamed = len(self.fields) - _FIELDS_NAMED
        return ", ".join(self.fields[:_FIELDS_NAMED]) + f" and {unnamed:,} more" * (unnamed > 0)


class Summary:
    def __init__(self, budgets: FarmBudget, only: Sequence[str] = ()) -> None:
        """`only` names the fields to show, which are then opened to their arithmetic."""
        self.farm, self.year, self.warnings = budgets.farm.name, budgets.year, budgets.warnings
        self.opened = bool(only)
        self.accounts = list(map(Account, _chosen(budgets, only) if only else budgets.fields))
        """In the farm's order."""

    @property
    def title(self) -> str:
        return f"{self.farm}: nutrient budget for {self.year}"

    @cached_property
    def worst_first(self) -> list[Account]:
        order = list(Standing)
        return sorted(self.accounts, key=lambda each: (order.index(each.standing), each.budget.n_remaining.low))

    @property
    def headline(self) -> str:
        counts = Counter(account.standing for account in self.accounts)
        phrases = {
            Standing.OVER: "over the N limit",
            Standing.CANNOT_TELL: "undecided for want of a fact",
            Standing.WITHIN: "within the N limit",
            Standing.NONE_APPLIED: "with no N applied",
            Standing.NO_LIMIT: "in a legume, for which A2809 sets no limit",
        }
        parts = (f"{counts[standing]:,} {words}" for standing, words in phrases.items() if counts[standing])
        return f"{_counted(len(self.accounts), 'field')}: {'; '.join(parts)}."

    @cached_property
    def lacks(self) -> list[Lack]:
        """Each fact once, the most widely wanted first."""
        fields = defaultdict(list)
        for account in self.worst_first:
            for name in account.needs:
                fields[name].append(account.name)
        lacks = (Lack(name, EVERY_FACT[name].question, names) for name, names in fields.items())
        return sorted(lacks, key=lambda lack: -len(lack.fields))


def _chosen(budgets: FarmBudget, names: Iterable[str]) -> list[Budget]:
    fields = budgets.farm.field_names
    places = {fields.place(name): name for name in names}
    if NOWHERE in places:
        raise InputError(
            f'The farm has no field "{places[NOWHERE]}". The nearest is "{fields.nearest(places[NOWHERE])}".'
        )
    return [budgets.fields[place] for place in places]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
