"""Need against supply, as one bar for each field and nutrient. Places are percentages of the chart's width."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spreadable.nutrients.pounds import Amount, total
from spreadable.reports.budget.figures import K2O, N_SUPPLIES, P2O5, Figure, N, pounds
from spreadable.reports.budget.summary import Account


class Span(NamedTuple):
    kind: str
    start: float
    width: float
    words: str


@dataclass(frozen=True)
class Chart:
    nutrient: str
    supplies: dict[str, Figure]
    marks: dict[str, Figure]
    step: int
    """Pounds between the ticks."""
    top: int

    @property
    def ticks(self) -> dict[int, float]:
        """None so near the end that its number would meet the next chart's."""
        return {value: self._place(value) for value in range(0, int(0.9 * self.top), self.step)}

    def bars(self, account: Account) -> Iterator[Span]:
        """What each source surely supplies, and then what they may supply besides."""
        sure = 0.0
        for kind, figure in self.supplies.items():
            amount = account.amounts[figure]
            if amount.low:
                yield self._span(kind, sure, sure + amount.low, _words(figure, amount))
            sure += amount.low
        supplied = _supplied(account, self.supplies.values())
        if supplied.high > supplied.low:
            yield self._span("possible", sure, supplied.high, f"{self.nutrient} in all: {pounds(supplied)}")

    def targets(self, account: Account) -> Iterator[Span]:
        """The need and the limit, where they are known and apply. One that is a range has a width."""
        for kind, figure in self.marks.items():
            amount = account.amounts[figure]
            if figure.number(amount) is not None and (figure is not N.limit or account.budget.n_limit_binds):
                yield self._span(kind, amount.low, amount.high, _words(figure, amount))

    def _span(self, kind: str, low: float, high: float, words: str) -> Span:
        return Span(kind, self._place(low), round(self._place(high) - self._place(low), 2), words)

    def _place(self, value: float) -> float:
        return round(100 * min(value / self.top, 1), 2)


def charts(accounts: Sequence[Account]) -> list[Chart]:
    """Every field is drawn to one scale for each nutrient."""
    kinds = dict(zip(("legume", "earlier", "manure", "fertilizer"), N_SUPPLIES, strict=True))
    found = [_scaled(accounts, "N", kinds, {"need": N.recommended, "limit": N.limit})]
    for name, mineral in (("P2O5", P2O5), ("K2O", K2O)):
        supplies = {"manure": mineral.manure, "fertilizer": mineral.fertilizer}
        found.append(_scaled(accounts, name, supplies, {"need": mineral.recommended}))
    return found


def _scaled(accounts: Sequence[Account], name: str, supplies: dict[str, Figure], marks: dict[str, Figure]) -> Chart:
    amounts = [_supplied(each, supplies.values()) for each in accounts]
    amounts += [each.amounts[figure] for each in accounts for figure in marks.values()]
    most = max(end for amount in amounts for end in (amount.low, amount.high) if math.isfinite(end))
    step = 50 * (int(most // 200) + 1)
    return Chart(name, supplies, marks, step, int(max(most, step) * 1.06))


def _supplied(account: Account, supplies: Iterable[Figure]) -> Amount:
    return total(account.amounts[figure] for figure in supplies)


def _words(figure: Figure, amount: Amount) -> str:
    return f"{figure.label}: {pounds(amount)}"
