"""What goes without saying, so that nobody is asked anything absurd. A stated fact always wins."""

from spreadable.facts.soil import silurian
from spreadable.facts.weather import frozen, rain_24h_in, runoff_forecast, snow_in, snowmelt_running
from spreadable.law.common import day_of_year, in_counties, month_day, snowy
from spreadable.law.nr151.definitions import COUNTIES
from spreadable.law.rule import Presumption
from spreadable.logic.ranges import Range

SUMMER = month_day(6, 1), month_day(9, 15)
outside_the_counties = ~in_counties(*COUNTIES)

PRESUMPTIONS = (
    Presumption("the county has no Silurian bedrock", outside_the_counties, {silurian: "no"}),
    Presumption(
        f"the date is from {SUMMER[0]} to {SUMMER[1]}",
        day_of_year.between(*SUMMER),
        {frozen: "no", snow_in: Range.exactly(0)},
    ),
    Presumption("there is no snow", ~snowy, {snowmelt_running: "no"}),
    Presumption("runoff is forecast", runoff_forecast.yes, {rain_24h_in: Range.over(0)}),
)
