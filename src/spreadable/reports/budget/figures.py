"""The figures of a budget: their names, and how a range becomes words or one number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from spreadable.nutrients.budget import Budget, is_known
from spreadable.nutrients.pounds import Amount


@dataclass(frozen=True, eq=False)
class Figure:
    key: str
    """Its name in JSON and CSV."""
    label: str
    heading: str
    """Its name in a table of one nutrient."""
    of: Callable[[Budget], Amount]
    protective: Callable[[float, float], float]
    """Which end of a range errs toward spreading less."""

    def number(self, amount: Amount) -> float | None:
        return float(self.protective(amount.low, amount.high)) if is_known(amount) else None


class Nitrogen(NamedTuple):
    recommended: Figure
    limit: Figure
    legume: Figure
    earlier_manure: Figure
    manure: Figure
    fertilizer: Figure
    remaining: Figure


class Mineral(NamedTuple):
    recommended: Figure
    manure: Figure
    fertilizer: Figure
    removal: Figure
    balance: Figure


def _mineral(key: str) -> Mineral:
    name = key.upper()
    return Mineral(
        Figure(f"{key}_recommended", f"{name} recommended", "Need", lambda budget: budget.recommended(key), min),
        Figure(f"manure_{key}", f"{name} from manure", "Manure", lambda budget: budget.manure(key), max),
        Figure(f"fertilizer_{key}", f"{name} from fertilizer", "Fert.", lambda budget: budget.fertilizer(key), max),
        Figure(f"{key}_removal", f"{name} removed", "Removed", lambda budget: budget.removal(key), min),
        Figure(f"{key}_balance", f"{name} balance", "Balance", lambda budget: budget.balance(key), max),
    )


N = Nitrogen(
    Figure("n_recommended", "N recommended", "Need", lambda budget: budget.n_recommended, min),
    Figure("n_limit", "N limit", "Limit", lambda budget: budget.n_limit, min),
    Figure("legume_n", "N from legumes", "Legume", lambda budget: budget.legume_n, max),
    Figure("earlier_manure_n", "N from earlier manure", "Earlier", lambda budget: budget.earlier_manure_n, max),
    Figure("manure_n", "N from manure", "Manure", lambda budget: budget.manure_n, max),
    Figure("fertilizer_n", "N from fertilizer", "Fert.", lambda budget: budget.fertilizer_n, max),
    Figure("n_remaining", "N remaining", "Left", lambda budget: budget.n_remaining, min),
)
P2O5, K2O = _mineral("p2o5"), _mineral("k2o")

NUTRIENTS: dict[str, Nitrogen | Mineral] = {"N": N, "P2O5": P2O5, "K2O": K2O}
FIGURES = (*N, *P2O5, *K2O)
N_SUPPLIES = (N.legume, N.earlier_manure, N.manure, N.fertilizer)


def pounds(amount: Amount) -> str:
    """For example "144", "90 to 190", "50 or more" or "unknown"."""
    if is_known(amount):
        return " to ".join(dict.fromkeys(map(_whole, (amount.low, amount.high))))
    return f"{_whole(amount.low)} or more" if 0 < amount.low < math.inf else "unknown"


def _whole(value: float) -> str:
    """A fraction of a pound over the limit must not read as none."""
    return f"{value:.1g}" if 0 < abs(value) < 1 else f"{round(value):,}"
