"""The figures of a field's budget for one crop year, as they stand before any manure."""

import math
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache
from operator import methodcaller
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spreadable.evaluate.amount_columns import BITS, flat
from spreadable.facts import fertility, records
from spreadable.facts.fact import NumberFact
from spreadable.farm.agronomy import Agronomy
from spreadable.law import budget_terms as terms
from spreadable.logic.columns import Floats
from spreadable.logic.ranges import Range
from spreadable.nutrients.budget import CropNeeds
from spreadable.nutrients.budget_inputs import Field, Practice
from spreadable.nutrients.pounds import total

NO_LIMIT = 1e18
BALANCES = (terms.rotation, terms.four_years)
_Flat = tuple[float, float, int]


class CropFigure(Enum):
    """Budget figures that no rule reads directly. Each but the last is 1 or 0."""

    BINDS = auto()
    """Whether exceeding the crop's N limit is prohibited. Exceeding a legume's cap is not."""
    BINDS_ON_A_PART = auto()
    HAS_A_CROP = auto()
    LISTS_CROPS = auto()
    """Whether the field has a crop in any year."""
    TESTED = auto()
    """The day of the soil test."""


def budget_field(agronomy: Agronomy, number: int, groups: int, potentials: int, irrigated: int) -> Field:
    return Field(
        "",
        tuple(fertility.soil_group.named(groups)),
        tuple(fertility.yield_potential.named(potentials)),
        tuple(each == "yes" for each in fertility.irrigated.named(irrigated)),
        agronomy.crops(number),
        agronomy.samples(number),
        agronomy.dressings(number),
    )


_worked_out: WeakKeyDictionary[Agronomy, dict[tuple[Any, ...], Floats]] = WeakKeyDictionary()


def figures_of(agronomy: Agronomy, practice: Practice) -> Callable[..., Floats]:
    """Return a function from a year, a field and its soil to the values of `FIGURES`, cached for each farm."""
    kept = _worked_out.setdefault(agronomy, {})
    needs = cache(lambda *field: CropNeeds(budget_field(agronomy, *field), 0, practice))

    def figures(year: int, *field: int) -> Floats:
        if (key := (practice.price_ratio, year, *field)) not in kept:
            kept[key] = np.array([figure(needs(*field).in_year(year)) for figure in FIGURES.values()], float)
        return kept[key]

    return figures


def _ends(value: Range | None) -> _Flat:
    return (value.low, value.high, 0) if value else (math.nan, math.nan, 0)


def _mean_p_index(years: int) -> Callable[[CropNeeds], _Flat]:
    def mean(needs: CropNeeds) -> _Flat:
        """Return the mean P Index. A year with none is 0 at the low end, left out of the high, and marked lacking."""
        every = [each.p_index for each in needs.rotation(years)]
        if not (given := [each for each in every if each]):
            return _ends(None)
        low, high = sum(each.low for each in given) / len(every), sum(each.high for each in given) / len(given)
        return round(low, 9), round(high, 9), BITS["p_index"] * (len(given) < len(every))

    return mean


def _rotation_p_index(needs: CropNeeds) -> _Flat:
    return _ends(stated) if (stated := needs.rotation_p_index) else _mean_p_index(terms.rotation.years)(needs)


def _removed(needs: CropNeeds, years: Iterable[int]) -> _Flat:
    """Return the P2O5 that the crops of `years` remove. A bounded range is marked as lacking `yield_goal`."""
    low, high, lacks = flat(total(needs.in_year(year).p2o5_removal for year in years))
    return low, high, lacks or BITS["yield_goal"] * (low < high < math.inf)


def _fertilizer_p2o5(needs: CropNeeds, years: range) -> _Flat:
    return flat(total(needs.in_year(year).dressed("p2o5") for year in years if needs.field.dressings))


def _of_balance(balance: terms.PhosphorusBalance) -> dict[object, Callable[[CropNeeds], _Flat]]:
    """Return functions for the years, fertilizer P2O5 and removal of the balance's latest and earliest spans.

    In the earliest span, a year with no listed crop removes nothing.
    """
    latest = methodcaller("rotation_years", balance.years)
    earliest = methodcaller("earliest_years", balance.years)
    return {
        balance.latest: lambda needs: _first_and_last(latest(needs)),
        balance.latest.elsewhere: lambda needs: _fertilizer_p2o5(needs, latest(needs)),
        balance.latest.removal: lambda needs: _removed(needs, latest(needs)),
        balance.earliest: lambda needs: _first_and_last(earliest(needs)),
        balance.earliest.elsewhere: lambda needs: _fertilizer_p2o5(needs, earliest(needs)),
        balance.earliest.removal: lambda needs: _removed(needs, filter(needs.field.crops.grown, earliest(needs))),
    }


def _first_and_last(years: range) -> _Flat:
    return years[0], years[-1], 0


def _n_room(needs: CropNeeds) -> _Flat:
    """Return the N allowance that is left on the part of the field that has least.

    It is infinite only if the crops table has no row for the year, the one case that `plan_followed` may settle.
    """
    parts = [each for each in needs.parts if each.n_limit_binds] or needs.parts
    rooms = [flat(each.nitrogen.limit_less_legume - needs.dressed("n")) for each in parts]
    (low, _, lacks), high = min(rooms), min(each[1] for each in rooms)
    return low, min(high, NO_LIMIT) if any(needs.field.crops.versions(needs.year)) else high, lacks


def _n_advised(needs: CropNeeds) -> _Flat:
    """Return the N that is left of the recommended rate; or of the limit, where a legume's cap may hold."""
    n = needs.nitrogen
    return flat((n.recommended_less_legume if all(n.binds) else n.limit_less_legume) - needs.dressed("n"))


def _binds(needs: CropNeeds) -> _Flat:
    binds = needs.nitrogen.binds
    return all(binds), any(binds), BITS[records.field_and_year.name] * (len(binds) > 1)


def _binds_on_a_part(needs: CropNeeds) -> _Flat:
    return max(map(_binds, needs.parts))


TABLE_FACTS: dict[NumberFact, Callable[[CropNeeds], _Flat]] = {
    fertility.p_ppm: lambda needs: _ends(needs.soil_test.p_ppm),
    fertility.p_index: lambda needs: _ends(needs.p_index),
    fertility.rotation_p_index: _rotation_p_index,
    fertility.four_year_p_index: _mean_p_index(terms.four_years.years),
}
FIGURES: dict[object, Callable[[CropNeeds], _Flat]] = {
    terms.n_room: _n_room,
    terms.n_advised: _n_advised,
    terms.p2o5_room: lambda needs: flat(needs.recommended("p2o5") - needs.dressed("p2o5")),
    terms.p2o5_removal: lambda needs: _removed(needs, needs.rotation_years(1)),
    **{key: figure for balance in BALANCES for key, figure in _of_balance(balance).items()},
    **dict(TABLE_FACTS.items()),
    CropFigure.BINDS: _binds,
    CropFigure.BINDS_ON_A_PART: _binds_on_a_part,
    CropFigure.HAS_A_CROP: lambda needs: (bool(needs.crop), bool(needs.crop), 0),
    CropFigure.LISTS_CROPS: lambda needs: (bool(needs.field.crops.plantings), bool(needs.field.crops.plantings), 0),
    CropFigure.TESTED: lambda needs: _ends(needs.soil_test.days),
}
"""How to find each figure: its least, its most, and the facts that it lacks."""
