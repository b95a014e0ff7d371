"""Facts about the day: the state of the ground, the forecast, and the weather that came."""

from spreadable.facts.fact import ChoiceFact, Level, NumberFact, TextFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import INCHES

_ZERO = Range.exactly(0)
_SOFT = ("muddy", "mud", "soft", "soggy", "sloppy", "greasy", "very wet")

frozen = ChoiceFact(
    name="frozen",
    label="frost",
    phrases=("the ground was not frozen", "the ground was frozen"),
    level=Level.DAY,
    question="Was the ground frozen?",
    aliases=("frozen ground", "ground frozen", "frozen soil", "soil frozen"),
)
snow_in = NumberFact(
    name="snow_in",
    label="the snow on the ground",
    unit=INCHES,
    plausible=Range(0, 80),
    words={"none": _ZERO, "no": _ZERO, "yes": Range.over(0), "trace": Range.inside(0, 1)},
    level=Level.DAY,
    question="How much snow lay on the ground, if any?",
    aliases=("snow", "snow depth", "snow cover", "snow covered", "snow on ground"),
)
saturated = ChoiceFact(
    name="saturated",
    label="saturation",
    phrases=("the soil was not saturated", "the soil was saturated"),
    level=Level.DAY,
    question="Was the soil saturated?",
    aliases=("saturated soil", "soil saturated", "saturated ground"),
)
snowmelt_running = ChoiceFact(
    name="snowmelt_running",
    label="snowmelt",
    phrases=("no snowmelt was running off", "snowmelt was running off the field"),
    level=Level.DAY,
    question="Was snow melting, with water running off the field?",
    aliases=("snowmelt", "snow melting", "active snowmelt"),
)
soil_condition = ChoiceFact(
    name="soil_condition",
    label="the soil's condition",
    options=("dry", "wet", "saturated", "frozen", "snow covered"),
    spellings={
        "wet": ("moist", "damp", "tacky", *_SOFT),
        "saturated": ("waterlogged", "standing water", *_SOFT),
        "frozen": ("frozen ground", "frost"),
        "snow covered": ("snow", "snowy", "snow cover"),
    },
    implies={
        **{state: {frozen: "no", snow_in: _ZERO, saturated: "no", snowmelt_running: "no"} for state in ("dry", "wet")},
        "saturated": {saturated: "yes"},
        "frozen": {frozen: "yes"},
        "snow covered": {snow_in: Range.over(0)},
    },
    level=Level.DAY,
    question="Was the soil dry, wet, saturated, frozen or snow covered?",
    aliases=(
        "soil conditions",
        "field conditions",
        "ground conditions",
        "field condition",
        "ground condition",
        "conditions",
        "ground",
    ),
)
rain_24h_in = NumberFact(
    name="rain_24h_in",
    label="the rain forecast for 24 hours",
    unit=INCHES,
    plausible=Range(0, 15),
    words={"none": _ZERO, "no": _ZERO, "no rain": _ZERO},
    level=Level.DAY,
    question="How much rain was forecast for the next 24 hours?",
    aliases=(
        "rain forecast",
        "forecast rain",
        "24 hour rain forecast",
        "forecast rain next 24 hours",
        "rain in next 24 h",
        "predicted rain",
        "forecast",
        "forecast rainfall",
        "rainfall forecast",
        "24 hr forecast",
        "24 hour forecast",
        "24 hr rain forecast",
        "rain forecast 24 h",
        "rain next 24 h",
        "forecast precip",
        "precip forecast",
    ),
)
rain_fell_in = NumberFact(
    name="rain_fell_in",
    label="the rain that fell that day and the next",
    unit=INCHES,
    plausible=Range(0, 30),
    level=Level.DAY,
    question="How much rain fell on that day and the next?",
)
weather, weather_before, weather_after = (
    TextFact(
        name=name,
        label=f"the weather {when}",
        level=Level.DAY,
        question=f"What was the weather {when}?",
        aliases=aliases,
    )
    for name, when, aliases in (
        ("weather", "during spreading", ("weather conditions", "weather during", "weather during application")),
        ("weather_before", "in the 24 hours before", ("weather 24 h before", "weather 24 hours before")),
        ("weather_after", "in the 24 hours after", ("weather 24 h after", "weather 24 hours after")),
    )
)
runoff_forecast = ChoiceFact(
    name="runoff_forecast",
    label="the forecast of runoff",
    phrases=("the forecast could not cause runoff", "the forecast could cause runoff"),
    level=Level.DAY,
    question="Was enough rain forecast for the next 24 hours to cause runoff?",
)
