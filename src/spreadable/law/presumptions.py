"""What goes without saying, so that nobody is asked anything absurd. A stated fact always wins."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.facts.soil import county, silurian
from spreadable.facts.weather import frozen, rain_24h_in, runoff_forecast, snow_in, snowmelt_running
from spreadable.law.common import day_of_year, month_day, snowy
from spreadable.law.nr151.definitions import COUNTIES
from spreadable.law.rule import Presumption
from spreadable.logic.columns import Choices
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Choice, Rows, Term


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class _OutsideTheCounties(Choice):
    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (county,)

    def evaluate(self, rows: Rows) -> Choices:
        counties = rows[county]
        outside = np.array([name not in ("", *COUNTIES) for name in counties.labels])[counties.codes]
        return Choices.flags(~outside, outside)


SUMMER = month_day(6, 1), month_day(9, 15)
outside_the_counties = _OutsideTheCounties(label="a county with no Silurian bedrock")

PRESUMPTIONS = (
    Presumption("the county has no Silurian bedrock", outside_the_counties.yes, {silurian: "no"}),
    Presumption(
        f"the date is from {SUMMER[0]} to {SUMMER[1]}",
        day_of_year.between(*SUMMER),
        {frozen: "no", snow_in: Range.exactly(0)},
    ),
    Presumption("there is no snow", ~snowy, {snowmelt_running: "no"}),
    Presumption("runoff is forecast", runoff_forecast.yes, {rain_24h_in: Range.over(0)}),
)
