"""Facts of the farm's tables other than its log. No application has them."""

from spreadable.facts.crop import ANY_DATE, PLAUSIBLE_DATES
from spreadable.facts.fact import AnyFact, ChoiceFact, Level, NumberFact, TextFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT, DATE, FEET, GALLONS, INCHES, LB_PER_ACRE, PERCENT, PPM, TONS, Unit


def _number(name: str, label: str, unit: Unit, most: float, question: str, *aliases: str) -> NumberFact:
    return NumberFact(
        name=name,
        label=label,
        unit=unit,
        plausible=Range(0, most),
        level=Level.RECORD,
        question=question,
        aliases=aliases,
    )


def _content(name: str, nutrient: str) -> NumberFact:
    question = f"How much {nutrient} in all does the source hold, in lb a ton of solid or in 1,000 gal of liquid?"
    return _number(name, f"the total {nutrient}", COUNT, 250, question)


def _dressing(nutrient: str) -> NumberFact:
    question = f"How much {nutrient} does the fertilizer supply? Give it in the fertilizer table, as 0 if none."
    return _number(f"{nutrient.lower()}_lb_ac", f"the fertilizer {nutrient}", LB_PER_ACRE, 1_000, question)


crop = TextFact(
    name="crop", label="the crop", level=Level.RECORD, question="What is that year's crop? Give it in the crops table."
)
previous_crop = TextFact(
    name="previous_crop",
    label="the previous crop",
    level=Level.RECORD,
    question="What grew there the year before? Give that year in the crops table too.",
)
crop_before_last = TextFact(
    name="crop_before_last",
    label="the crop of two years before",
    level=Level.RECORD,
    question="What grew there two years before? Alfalfa still leaves N, so give that year in the crops table too.",
)
field_and_year = TextFact(
    name="field_and_year",
    label="the field and year of a record",
    level=Level.RECORD,
    question="A row of the crops or fertilizer table has no clear field or year, or two crops share the field. "
    "Correct the row, or split the field.",
)
yield_goal = _number(
    "yield_goal", "the yield goal", COUNT, 10_000, "What is the yield goal? Give it in the crops table."
)
actual_yield = _number("actual_yield", "the actual yield", COUNT, 10_000, "What did the crop yield?")
harvest_date = NumberFact(
    name="harvest_date",
    label="the harvest date",
    unit=DATE,
    plausible=PLAUSIBLE_DATES,
    blank=ANY_DATE,
    level=Level.RECORD,
    question="When was the crop's final harvest?",
)
stand = ChoiceFact(
    name="stand",
    label="the stand",
    options=("good", "fair", "poor"),
    level=Level.RECORD,
    question="Was the forage legume's stand good, fair or poor in its last year? Give it in the crops table.",
)
regrowth_in = _number(
    "regrowth_in", "the regrowth", INCHES, 60, "How tall was the legume's last regrowth? Give it in the crops table."
)

psnt_ppm = _number("psnt_ppm", "the pre-sidedress test", PPM, 200, "What did the pre-sidedress nitrate test find?")

k_ppm = _number("k_ppm", "soil test K", PPM, 3_000, "What is the Bray 1 soil test K? Import the soil tests.")
om_pct = _number("om_pct", "organic matter", PERCENT, 100, "What is the soil's organic matter? Import the soil tests.")
ph = _number("ph", "the soil's pH", COUNT, 14, "What is the soil's pH?")

species = ChoiceFact(
    name="species",
    label="the species",
    options=("dairy", "beef", "veal", "swine", "chicken", "duck", "turkey", "goat", "horse", "sheep", "biosolids"),
    spellings={
        "dairy": ("dairy cow", "dairy cows", "dairy cattle", "dairy heifers", "milk cows", "dairy manure"),
        "beef": ("beef cattle", "beef cows", "steer", "steers"),
        "swine": ("hog", "hogs", "pig", "pigs", "sows"),
        "chicken": ("chickens", "layer", "layers", "broiler", "broilers", "hens", "poultry"),
        "duck": ("ducks", "poultry"),
        "turkey": ("turkeys", "poultry"),
        "goat": ("goats",),
        "horse": ("horses",),
        "biosolids": ("sewage sludge",),
    },
    level=Level.RECORD,
    question="Which animals is the manure from? Name its source in the log, and list that in the sources table.",
)
manure_analysis = TextFact(
    name="manure_analysis",
    label="the manure's analysis",
    level=Level.RECORD,
    question="What does the manure's analysis show? Give it in the sources table.",
)
n, p2o5, k2o, nh4_n = _content("n", "N"), _content("p2o5", "P2O5"), _content("k2o", "K2O"), _content("nh4_n", "NH4-N")
stored_gal = _number("stored_gal", "the liquid in store", GALLONS, 1e9, "How many gallons are in store?")
stored_ton = _number("stored_ton", "the solid in store", TONS, 1e7, "How many tons are in store?")

expected_gal = _number("expected_gal", "the liquid to come", GALLONS, 1e9, "How many more gallons will come in?")
expected_ton = _number("expected_ton", "the solid to come", TONS, 1e7, "How many more tons will come in?")
capacity_gal = _number("capacity_gal", "the storage's capacity", GALLONS, 1e9, "How many gallons can it hold?")
capacity_ton = _number("capacity_ton", "the storage's capacity", TONS, 1e7, "How many tons can it hold?")
other_gal = _number(
    "other_gal", "the water that comes in", GALLONS, 1e9, "How much wash water, runoff and rain comes in a year?"
)
latitude, longitude = (
    NumberFact(
        name=name,
        label=f"the source's {name}",
        unit=COUNT,
        plausible=in_wisconsin,
        blank=in_wisconsin,
        level=Level.RECORD,
        question=f"What is the source's {name}, in degrees?",
    )
    for name, in_wisconsin in (("latitude", Range(42, 48)), ("longitude", Range(-94, -86)))
)

group = TextFact(name="group", label="the group", level=Level.RECORD, question="What is the group of animals called?")
animal = ChoiceFact(
    name="animal",
    label="the animal",
    options=(
        *("milking cow", "dry cow", "heifer", "calf", "veal", "beef", "beef on grain", "beef cow", "beef calf", "bull"),
        *("pig", "sow", "sow with litter", "boar", "layer", "broiler", "duck", "turkey", "sheep", "horse"),
    ),
    spellings={
        "milking cow": ("milking cows", "milk cow", "milk cows", "lactating cow", "lactating cows", "dairy cow"),
        "calf": ("calves", "dairy calf", "dairy calves"),
        "heifer": ("heifers", "dairy heifer", "dairy heifers", "bred heifers", "open heifers"),
        "beef": ("steer", "steers", "beef cattle"),
        "beef calf": ("beef calves",),
        "pig": ("pigs", "hog", "hogs", "swine", "finishing pig", "nursery pig"),
        **{each: (f"{each}s",) for each in ("dry cow", "beef cow", "bull", "sow", "boar", "layer", "broiler")},
        **{each: (f"{each}s",) for each in ("duck", "turkey", "horse")},
    },
    level=Level.RECORD,
    question="Which animals are they?",
)
weight_lb = _number("weight_lb", "the weight", COUNT, 3_000, "What does one of them weigh on average, in lb?")
head = _number("head", "the number of head", COUNT, 1e7, "How many head are there?")
collected_pct = _number("collected_pct", "the share collected", PERCENT, 100, "How much of their manure is collected?")

end_date = NumberFact(
    name="end_date",
    label="the last day",
    unit=DATE,
    plausible=PLAUSIBLE_DATES,
    blank=ANY_DATE,
    level=Level.RECORD,
    question="On what day did the hauling end?",
)
removed_gal = _number(
    "removed_gal", "the liquid taken out", GALLONS, 1e9, "How many gallons left storage for the fields?"
)
removed_ton = _number("removed_ton", "the solid taken out", TONS, 1e7, "How many tons left storage for the fields?")

precipitation_in = _number("precipitation_in", "the precipitation", INCHES, 15, "How much rain and melted snow fell?")
snowfall_in = _number("snowfall_in", "the snowfall", INCHES, 60, "How much snow fell that day?")
snow_depth_in = _number("snow_depth_in", "the snow's depth", INCHES, 100, "How deep was the snow at the station?")
high_f, low_f = (
    NumberFact(
        name=f"{end}_f",
        label=f"the day's {end}",
        unit=COUNT,
        plausible=Range(-70, 125),
        blank=Range(-70, 125),
        level=Level.RECORD,
        question=f"What was the day's {end}est temperature, in °F?",
    )
    for end in ("high", "low")
)

swath_ft = _number("swath_ft", "the swath", FEET, 200, "How wide is the strip that the machine spreads?")
gps_error_ft = _number("gps_error_ft", "the GPS error", FEET, 100, "How far off may the track's positions be?")

n_lb_ac, p2o5_lb_ac, k2o_lb_ac = map(_dressing, ("N", "P2O5", "K2O"))

RECORD_FACTS: dict[str, AnyFact] = {
    fact.name: fact for fact in list(globals().values()) if isinstance(fact, AnyFact) and fact.level is Level.RECORD
}
