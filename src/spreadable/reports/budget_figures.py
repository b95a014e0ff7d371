"""The figures of a field's budget: their names, how the field stands, and how a range becomes words or a number."""

import math
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget, is_known
from spreadable.nutrients.pounds import Amount
from spreadable.nutrients.samples import rounded
from spreadable.phrases import counted, spoken_date


class BudgetFigure(Struct, frozen=True, eq=False):
    key: str
    """Its name in JSON and CSV."""
    label: str
    heading: str
    """Its name in a table of one nutrient."""
    of: Callable[[Budget], Amount]
    protective: Callable[[float, float], float]
    """`min` or `max`: whichever picks the end of a range that errs toward spreading less."""

    def number(self, amount: Amount) -> float | None:
        return float(self.protective(amount.low, amount.high)) if is_known(amount) else None


class NitrogenFigures(NamedTuple):
    recommended: BudgetFigure
    limit: BudgetFigure
    legume: BudgetFigure
    earlier_manure: BudgetFigure
    manure: BudgetFigure
    fertilizer: BudgetFigure
    remaining: BudgetFigure


class MineralFigures(NamedTuple):
    recommended: BudgetFigure
    manure: BudgetFigure
    fertilizer: BudgetFigure
    removal: BudgetFigure
    balance: BudgetFigure


def _mineral(key: str) -> MineralFigures:
    name = key.upper()
    return MineralFigures(
        BudgetFigure(f"{key}_recommended", f"{name} recommended", "Need", lambda budget: budget.recommended(key), min),
        BudgetFigure(f"manure_{key}", f"{name} from manure", "Manure", lambda budget: budget.manure(key), max),
        BudgetFigure(
            f"fertilizer_{key}", f"{name} from fertilizer", "Fert.", lambda budget: budget.fertilizer(key), max
        ),
        BudgetFigure(f"{key}_removal", f"{name} removed", "Removed", lambda budget: budget.removal(key), min),
        BudgetFigure(f"{key}_balance", f"{name} balance", "Balance", lambda budget: budget.balance(key), max),
    )


N = NitrogenFigures(
    BudgetFigure("n_recommended", "N recommended", "Need", lambda budget: budget.n_recommended, min),
    BudgetFigure("n_limit", "N limit", "Limit", lambda budget: budget.n_limit, min),
    BudgetFigure("legume_n", "N from legumes", "Legume", lambda budget: budget.legume_n, max),
    BudgetFigure("earlier_manure_n", "N from earlier manure", "Earlier", lambda budget: budget.earlier_manure_n, max),
    BudgetFigure("manure_n", "N from manure", "Manure", lambda budget: budget.manure_n, max),
    BudgetFigure("fertilizer_n", "N from fertilizer", "Fert.", lambda budget: budget.fertilizer_n, max),
    BudgetFigure("n_remaining", "N remaining", "Left", lambda budget: budget.n_remaining, min),
)
P2O5, K2O = _mineral("p2o5"), _mineral("k2o")

FIGURES = (*N, *P2O5, *K2O)
N_SUPPLIES = (N.legume, N.earlier_manure, N.manure, N.fertilizer)


def pounds(amount: Amount) -> str:
    """For example "144", "90 to 190", "50 or more" or "unknown"."""
    if is_known(amount):
        return " to ".join(dict.fromkeys(map(_whole, (amount.low, amount.high))))
    return f"{_whole(amount.low)} or more" if 0 < amount.low < math.inf else "unknown"


def _whole(value: float) -> str:
    """Return `value` in whole pounds. One under 1 keeps a digit, so that a small excess does not read as 0."""
    return f"{value:.1g}" if 0 < abs(value) < 1 else f"{round(value):,}"


class NStanding(StrEnum):
    """A field's N against its limit, worst first."""

    OVER = "over"
    CANNOT_TELL = "cannot-tell"
    WITHIN = "within"
    NONE_APPLIED = "none-applied"
    NO_LIMIT = "no-limit"

    @property
    def words(self) -> str:
        return self.replace("-", " ")


class Account(Struct, frozen=True, dict=True):
    """One field's budget, as it is shown."""

    budget: Budget

    @property
    def name(self) -> str:
        return self.budget.field.name

    @property
    def crop(self) -> str:
        return self.budget.crop or "no crop listed"

    @cached_property
    def amounts(self) -> dict[BudgetFigure, Amount]:
        return {figure: figure.of(self.budget) for figure in FIGURES}

    def steps(self, figure: BudgetFigure) -> Sequence[str]:
        return self.amounts[figure].steps or ("None is recorded",)

    @cached_property
    def standing(self) -> NStanding:
        """The field's N against its limit. Credits alone never put it over: some N must have been applied."""
        budget = self.budget
        left, applied = budget.n_remaining, budget.manure_n + budget.fertilizer_n
        if not budget.n_limit_binds:
            return NStanding.NO_LIMIT
        if not is_known(budget.n_limit):
            return NStanding.CANNOT_TELL
        if not applied.high:
            return NStanding.NONE_APPLIED
        if left.high < 0 < applied.low:
            return NStanding.OVER
        return NStanding.WITHIN if left.low >= 0 else NStanding.CANNOT_TELL

    @cached_property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(name for amount in self.amounts.values() for name in amount.lacks))

    @cached_property
    def manure_values(self) -> list[str]:
        """Where the contents of the credited manure come from: "analysis", "book", both or neither."""
        budget = self.budget
        credited = [(each, nutrient) for each in budget.spreadings() for nutrient in ("n", "p2o5", "k2o")]
        credited += [(each, "n") for since in budget.practice.credited_years for each in budget.spreadings(since)]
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
        day = spoken_date(test.date) or "undated"
        return f"{found} ({day}, {counted(test.samples, 'sample')})"
