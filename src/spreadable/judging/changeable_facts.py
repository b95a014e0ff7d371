"""The levers: facts that a farmer can change, and weather that can be waited for.

Each has a lenient value, and moving toward it never breaks a rule. Which rules a lever can satisfy is not written here:
that is found from the rules themselves.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts import surroundings, weather, work
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.whole_farm import swqma_option
from spreadable.judging.amounts import at_rate, weighed
from spreadable.logic.columns import Column, Floats, Mask, Numbers
from spreadable.logic.terms import Input, Rows

Columns = dict[Input[Any], Column]


class Effort(IntEnum):
    """The kinds of change, easiest first."""

    RATE = 1
    DEPTH = 2
    METHOD = 3
    DISTANCE = 4
    PRE_TILLAGE = 5
    DATE = 6
    PLAN = 7
    WEATHER = 8


class Dial(Struct, frozen=True, eq=False):
    """A numeric lever. Its settings are counted in steps away from the `lenient` value."""

    effort: Effort
    fact: NumberFact
    lenient: float
    step: float
    """Negative where more is safer."""

    def value(self, steps: Floats) -> Floats:
        return (self.lenient + steps * self.step).round(6)

    def steps(self, value: Floats) -> Floats:
        return ((value - self.lenient) / self.step).round(6)

    def at(self, rows: Rows, steps: Floats) -> Columns:
        return {self.fact: Numbers(self.value(steps), self.value(steps))}

    def worst(self, rows: Rows) -> Floats:
        """The least lenient setting that each row may have."""
        return self.steps(rows[self.fact].high if self.step > 0 else rows[self.fact].low)

    def movable(self, rows: Rows) -> Mask:
        return self.worst(rows) > 0


class _Rate(Dial, frozen=True):
    """A dial for the rate. It moves only the rows whose rate is in its unit, gallons or tons."""

    def at(self, rows: Rows, steps: Floats) -> Columns:
        return at_rate(rows, self.value(steps))

    def movable(self, rows: Rows) -> Mask:
        return super().movable(rows) & (weighed(rows) if self.fact is work.rate_ton_ac else ~weighed(rows))


class Switch(Struct, frozen=True, eq=False):
    effort: Effort
    fact: ChoiceFact
    lenient: tuple[str, ...]
    """The safest options. If there are several, all are tried together, and then each alone."""

    def movable(self, rows: Rows) -> Mask:
        return np.not_equal(rows.given(self.fact).bits, self.fact.bits(*self.lenient))


Lever = Dial | Switch

SHALLOWEST_IN, DEEPEST_TILLAGE_IN = 3, 12
"""What ordinary machines can do. These are not law."""
_OUT_OF_REACH = np.floor(surroundings.NONE_NEAR.low) + 1

DELAY = Dial(Effort.METHOD, work.incorporation_hours, 0, 1)
LEVERS: tuple[Lever, ...] = (
    Switch(Effort.PLAN, swqma_option, swqma_option.options),
    *(Dial(Effort.DISTANCE, fact, _OUT_OF_REACH, -1) for fact in surroundings.DISTANCES),
    DELAY,
    Switch(Effort.METHOD, work.before_rain, ("yes",)),
    Dial(Effort.DEPTH, work.depth_in, SHALLOWEST_IN, 0.5),
    Dial(Effort.PRE_TILLAGE, work.pre_tillage_in, DEEPEST_TILLAGE_IN, -0.5),
    _Rate(Effort.RATE, work.rate_gal_ac, work.rate_gal_ac.plausible.low, 1),
    _Rate(Effort.RATE, work.rate_ton_ac, work.rate_ton_ac.plausible.low, 0.1),
    *(
        Switch(Effort.WEATHER, fact, ("no",))
        for fact in (weather.frozen, weather.saturated, weather.snowmelt_running, weather.runoff_forecast)
    ),
    Dial(Effort.WEATHER, weather.snow_in, 0, 1),
    Dial(Effort.WEATHER, weather.rain_24h_in, 0, 0.01),
)
"""Every lever. Where two trade off against each other, the earlier one is moved least."""
