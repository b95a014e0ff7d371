"""Pounds an acre, with the arithmetic behind them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from msgspec import Struct

from spreadable.facts.glossary import EVERY_FACT
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT


class Amount(Struct, frozen=True):
    """Pounds an acre, as a range, since a rate or a share may be known only within bounds."""

    low: float
    high: float
    steps: tuple[str, ...] = ()
    """The arithmetic, and the tables that it uses."""
    lacks: tuple[str, ...] = ()
    """The facts that would narrow it."""

    @classmethod
    def exactly(cls, value: float, *steps: str) -> "Amount":
        return cls(value, value, steps)

    @classmethod
    def unknown(cls, *lacks: str, why: str = "") -> "Amount":
        why = why or f"Unknown without {' and '.join(EVERY_FACT[name].label for name in lacks)}"
        return cls(0, math.inf, (why,), lacks)

    @classmethod
    def of(cls, value: Range, name: str) -> "Amount":
        return cls(value.low, value.high, (), () if value.low == value.high else (name,))

    def __add__(self, other: "Amount") -> "Amount":
        return self._with(other, self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Amount") -> "Amount":
        return self._with(other, self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Amount | float") -> "Amount":
        """Multiply two amounts. Zero times an unknown is zero."""
        factor = other if isinstance(other, Amount) else Amount(other, other)
        return self._with(factor, self.low * factor.low, self.high and factor.high and self.high * factor.high)

    def _with(self, other: "Amount", low: float, high: float) -> "Amount":
        return _rounded(low, high, self.steps + other.steps, self.lacks + other.lacks)

    def because(self, *steps: str) -> "Amount":
        return Amount(self.low, self.high, steps, self.lacks)

    def __str__(self) -> str:
        if math.isinf(self.low):
            return "unknown"
        if self.low == self.high:
            return COUNT.digits(self.low)
        if self.low < 0:
            return f"{COUNT.digits(self.low)} to {COUNT.digits(self.high)}"
        return Range(self.low, self.high).words(COUNT)


NOTHING = Amount(0, 0)


def _rounded(low: float, high: float, steps: tuple[str, ...], lacks: Sequence[str]) -> Amount:
    """Return an amount rounded to remove floating-point noise. An exact amount has no `lacks`."""
    if low == high:
        return Amount(exact := round(low, 9), exact, steps)
    return Amount(round(low, 9), round(high, 9), steps, tuple(dict.fromkeys(lacks)))


def total(amounts: Iterable[Amount]) -> Amount:
    low = high = 0.0
    steps: list[str] = []
    lacks: list[str] = []
    for amount in amounts:
        low, high = low + amount.low, high + amount.high
        steps += amount.steps
        lacks += amount.lacks
    return _rounded(low, high, tuple(steps), lacks)


def over(look_up: Callable[..., tuple[float, str]], options: Mapping[str, Sequence[Any]]) -> Amount:
    """Return the range of the figure that `look_up` gives, with its source, over every combination of `options`."""
    return across(lambda *case: Amount.exactly(*look_up(*case)), options)


def across(work_out: Callable[..., Amount], options: Mapping[str, Sequence[Any]]) -> Amount:
    """Return the span of what `work_out` gives over every combination of the values in `options`.

    A fact is lacking only if changing it alone can change the amount.
    """
    found = {case: work_out(*case) for case in product(*options.values())}
    lacks = []
    for place, name in enumerate(options):
        seen: dict[tuple[Any, ...], tuple[float, float]] = {}
        rests = ((case[:place] + case[place + 1 :], (each.low, each.high)) for case, each in found.items())
        if any(seen.setdefault(rest, ends) != ends for rest, ends in rests):
            lacks.append(name)
    return either(list(found.values()), *lacks)


def either(amounts: Sequence[Amount], *lacks: str) -> Amount:
    """Return the range that spans `amounts`, of which one is true. `lacks` names the facts that would tell which."""
    if len(amounts) == 1:
        return amounts[0]
    least = min(amounts, key=lambda each: (each.low, each.steps))
    most = max(amounts, key=lambda each: (each.high, each.steps))
    own = tuple(dict.fromkeys(name for each in amounts for name in each.lacks))
    if all((each.low, each.high) == (least.low, most.high) for each in amounts):
        return Amount(least.low, most.high, least.steps, own)
    steps = (*(f"At least: {step}" for step in least.steps), *(f"At most: {step}" for step in most.steps))
    return Amount(least.low, most.high, steps, tuple(dict.fromkeys((*lacks, *own))))
