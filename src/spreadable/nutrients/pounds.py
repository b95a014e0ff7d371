"""Pounds an acre, with the arithmetic behind them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT


@dataclass(frozen=True, slots=True)
class Amount:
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
        return cls(0, math.inf, (why or f"Unknown without {' and '.join(lacks)}",), lacks)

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
        lacks = tuple(dict.fromkeys(self.lacks + other.lacks)) if low != high else ()
        return Amount(round(low, 9), round(high, 9), self.steps + other.steps, lacks)

    def because(self, *steps: str) -> "Amount":
        return Amount(self.low, self.high, steps, self.lacks)

    def __str__(self) -> str:
        return Range(self.low, self.high).words(COUNT) if 0 <= self.low != self.high else _signed(self)


NOTHING = Amount(0, 0)


def _signed(amount: Amount) -> str:
    if math.isinf(amount.low):
        return "unknown"
    return " to ".join(map(COUNT.digits, sorted({amount.low, amount.high})))


def total(amounts: Iterable[Amount]) -> Amount:
    low = high = 0.0
    steps: list[str] = []
    lacks: list[str] = []
    for amount in amounts:
        low, high = low + amount.low, high + amount.high
        steps += amount.steps
        lacks += amount.lacks
    return Amount(round(low, 9), round(high, 9), tuple(steps), tuple(dict.fromkeys(lacks)) if low != high else ())


def over(look_up: Callable[..., tuple[float, str]], options: Mapping[str, Sequence[Any]]) -> Amount:
    """Return the range of what `look_up` gives over every combination of the values in `options`.

    A fact is lacking only if changing it alone can change the figure.
    """
    found = {case: look_up(*case) for case in product(*options.values())}
    lacks = []
    for place, name in enumerate(options):
        seen: dict[tuple[Any, ...], float] = {}
        rests = ((case[:place] + case[place + 1 :], value) for case, (value, _) in found.items())
        if any(seen.setdefault(rest, value) != value for rest, value in rests):
            lacks.append(name)
    (low, least), (high, most) = min(found.values()), max(found.values())
    steps = (least,) if low == high else (f"At least: {least}", f"At most: {most}")
    return Amount(low, high, steps, tuple(lacks))
