"""Whether a field lies in one of some counties."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from spreadable.facts.soil import county
from spreadable.logic.columns import Choices, Mask
from spreadable.logic.conditions import Condition
from spreadable.logic.terms import Blame, Choice, Rows, Term


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class _InCounties(Choice):
    """Of a blank county, it is unknown."""

    names: tuple[str, ...]

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (county,)

    def evaluate(self, rows: Rows) -> Choices:
        counties = rows[county]
        inside = np.array([name in self.names for name in counties.labels])[counties.codes]
        return Choices.flags(~inside, inside | ~counties.stated)

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield county, among


@cache
def in_counties(*names: str) -> Condition:
    place = f"{' or '.join(names)} County"
    phrases = (f"the field is not in {place}", f"the field is in {place}")
    return _InCounties(label=f"whether {phrases[1]}", phrases=phrases, names=names).yes
