"""What is taken to be so where nobody has said. Nothing else in the product supposes a fact."""

import datetime as dt

import numpy as np
from msgspec import Struct

from spreadable.evaluate.layering import for_every_row, narrows
from spreadable.facts import crop, fertility, weather, work
from spreadable.facts.fact import ChoiceFact
from spreadable.judging.amounts import RATES, has_amount
from spreadable.judging.known import Known, Settings, words
from spreadable.judging.limits import ENDLESS, STEP
from spreadable.law.budget_terms import n_room, rate_is_proposed
from spreadable.logic.columns import Choices, Mask
from spreadable.logic.derived import calendar
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import day_number

ASSUMED = "assumed"
"""The origin of an assumed fact."""

GOOD_DAY: Settings = {weather.soil_condition: weather.soil_condition.bits("dry"), weather.rain_24h_in: Range.exactly(0)}
"""Dry, thawed ground, and no rain in the forecast."""

GROUND_STATE = (weather.frozen, weather.snow_in, weather.saturated, weather.snowmelt_running)
_COLD_FROM, _COLD_UNTIL = 1101, 415
"""The cold season, as month * 100 + day, when the ground's state is not assumed. The dates are ours, not law."""

_TILLED: Settings = {work.depth_in: Range.exactly(4), work.pre_tillage_in: Range.exactly(6)}
USUAL_WAYS: dict[str, Settings] = {
    "injected": _TILLED,
    "incorporated": {work.incorporation_hours: Range.exactly(0), **_TILLED},
    "surface": {work.pre_tillage_in: _TILLED[work.pre_tillage_in]},
}
"""How each method is usually carried out. These figures are ours, and are not law."""


class Assumptions(Struct, frozen=True):
    """Values for facts that no other source states. They apply only to the jobs, never to the farm's log."""

    facts: Settings = {}
    today: dt.date | None = None
    """The date of a job that has none."""
    any_rate: bool = False
    """A job with no amount spreads the least that there can be, so its verdict says whether any rate will do."""
    within_plan: bool = False
    """The job is taken to follow the approved plan, and to be within its rate where no budget can be made."""
    proposed: bool = False
    """Whether Spreadable chose the rates. If so, `plan_followed` does not excuse exceeding a recalled figure."""
    any_season_from: dt.date = dt.date.max
    """From this day on, the ground's state may be assumed even between 1 November and 15 April."""

    @property
    def dated(self) -> Settings:
        return {work.date: Range.exactly(day_number(self.today))} if self.today else {}

    def laid_under(self, known: Known, stated: Rows, jobs: Mask) -> Known:
        """Return `known` with the assumed facts in the rows of `jobs`.

        An assumption fills a blank, or narrows a range if `stated` does not give that fact.
        """
        assumed = for_every_row(self.facts, known.rows.size, ASSUMED).rows
        dates = known.rows[work.date]
        month_day = calendar(np.where(np.isfinite(dates.low), dates.low, 0))[1]
        is_mild = (month_day > _COLD_UNTIL) & (month_day < _COLD_FROM)
        is_mild |= dates.low >= day_number(self.any_season_from)
        for fact in (each for each in for_every_row(self.facts, 1, ASSUMED).origins if not _is_summary(each)):
            column, given = assumed.given(fact), known.rows.given(fact)
            open_ = ~given.stated | (~stated.stated(fact) & narrows(column, given) & ~narrows(given, column))
            known = known.replaced(fact, column, ASSUMED, jobs & open_ & (is_mild | (fact not in GROUND_STATE)))
        if self.any_rate:
            blank = jobs & ~has_amount(known.rows)
            known = _proposing(known.assuming(dict.fromkeys(RATES, Range.exactly(STEP)), ASSUMED, blank), blank)
        return known

    def laid_under_budget(self, known: Known, jobs: Mask) -> Known:
        if self.proposed:
            known = _proposing(known, jobs)
        if not self.within_plan:
            return known
        endless: Settings = dict.fromkeys((crop.a2809_gal_ac, crop.a2809_ton_ac), Range.exactly(ENDLESS**2))
        known = known.assuming({fertility.plan_followed: "yes"}, ASSUMED, jobs)
        return known.assuming(endless, ASSUMED, jobs & np.isinf(known.rows[n_room].high))

    def in_effect(self, known: Known) -> "Assumptions":
        """Return only the assumptions that some row of `known` uses."""
        used = {fact for fact, origins in known.origins.items() if any(name == ASSUMED for name, _ in origins)}
        return Assumptions(
            {
                fact: value
                for fact, value in self.facts.items()
                if not used.isdisjoint(for_every_row({fact: value}, 1, ASSUMED).origins)
            },
            self.today if work.date in used else None,
            self.any_rate and not used.isdisjoint(RATES),
            self.within_plan and not used.isdisjoint((crop.a2809_gal_ac, crop.a2809_ton_ac, fertility.plan_followed)),
        )

    def to_dict(self) -> dict[str, str]:
        """Return each assumption as a fact's name and its value."""
        return {
            **({work.date.name: self.today.isoformat()} if self.today else {}),
            **{fact.name: words(fact, value) for fact, value in self.facts.items()},
            **({"rate": "any"} if self.any_rate else {}),
            **({"a2809_rate": "the plan's, where no budget can be made"} if self.within_plan else {}),
            **({fertility.plan_followed.name: "yes"} if self.within_plan else {}),
        }


NOTHING_ASSUMED = Assumptions()


def _proposing(known: Known, rows: Mask) -> Known:
    return known.with_columns({rate_is_proposed: Choices.flags(~rows, rows)})


def _is_summary(fact: object) -> bool:
    """Return whether a fact implies others, as `soil_condition` does frost, snow and saturation."""
    return isinstance(fact, ChoiceFact) and bool(fact.implies)
