"""Facts about one application: what went on, how much, and how."""

import math

from spreadable.facts.crop import ANY_DATE, PLAUSIBLE_DATES
from spreadable.facts.fact import ChoiceFact, Level, NumberFact, TextFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import (
    ACRES,
    COUNT,
    DATE,
    GAL_PER_ACRE,
    GALLONS,
    HOURS,
    INCHES,
    PERCENT,
    TON_PER_ACRE,
    TONS,
    Unit,
)


def _amount(name: str, label: str, unit: Unit, plausible: Range, question: str, *aliases: str) -> NumberFact:
    return NumberFact(
        name=name,
        label=label,
        unit=unit,
        plausible=plausible,
        zero_is_plausible=True,
        level=Level.PASS,
        question=question,
        aliases=aliases,
    )


def _mishap(name: str, what: str, question: str, *aliases: str) -> ChoiceFact:
    return ChoiceFact(
        name=name,
        label=what,
        phrases=(f"the log records no {what}", f"the log records {what}"),
        blank=("no",),
        claim=True,
        level=Level.PASS,
        question=question,
        aliases=aliases,
    )


id_ = TextFact(name="id", label="the entry", level=Level.PASS, question="What is the entry's number or name?")
date = NumberFact(
    name="date",
    label="the date",
    unit=DATE,
    plausible=PLAUSIBLE_DATES,
    blank=ANY_DATE,
    level=Level.PASS,
    question="On what date was it spread?",
    aliases=("application date", "date applied", "date spread"),
)
source = TextFact(
    name="source",
    label="the source",
    level=Level.PASS,
    question="Which pit, pack or pile did it come from?",
    aliases=("manure source", "pit", "storage"),
)
acres = NumberFact(
    name="acres",
    label="the ground covered",
    unit=ACRES,
    plausible=Range(0.01, 10_000),
    level=Level.PASS,
    question="How many acres did this application cover?",
    aliases=("acres applied", "acres covered", "acres spread", "area"),
)
part = TextFact(
    name="part",
    label="the part of the field",
    level=Level.PASS,
    question="Which part of the field did it cover? Use one name for the same ground, and another for other ground.",
    aliases=("field part", "subfield"),
)
material = ChoiceFact(
    name="material",
    label="the material",
    options=("manure", "process wastewater"),
    spellings={"process wastewater": ("wastewater", "pw")},
    blank=("manure",),
    level=Level.PASS,
    question="Was it manure, or process wastewater with no manure in it?",
    aliases=("waste type",),
)
form = ChoiceFact(
    name="form",
    label="the manure",
    options=("liquid", "solid"),
    spellings={"liquid": ("slurry", "liq"), "solid": ("solids", "bedded pack", "compost")},
    level=Level.PASS,
    question="Was the manure liquid or solid?",
    aliases=("manure type", "manure form"),
)
solids_pct = NumberFact(
    name="solids_pct",
    label="the solids content",
    unit=PERCENT,
    plausible=Range(0, 100),
    level=Level.METHOD,
    question="What share of the manure is solids (dry matter)?",
    aliases=("solids", "dry matter", "dm"),
)
rate_gal_ac = _amount(
    "rate_gal_ac", "the rate", GAL_PER_ACRE, Range(100, 200_000), "How many gallons went on each acre?", "rate", "gpa"
)
rate_ton_ac = _amount(
    "rate_ton_ac", "the rate", TON_PER_ACRE, Range(0.1, 500), "How many tons went on each acre?", "rate"
)
total_gal = _amount(
    "total_gal", "the total", GALLONS, Range(100, 100_000_000), "How many gallons went on in all?", "gallons", "total"
)
total_ton = _amount(
    "total_ton", "the total", TONS, Range(0.1, 200_000), "How many tons went on in all?", "tons", "total"
)
loads = _amount("loads", "the number of loads", COUNT, Range(0.1, 20_000), "How many loads went on?", "number of loads")
load_gal = _amount(
    "load_gal", "a load", GALLONS, Range(100, 20_000), "How many gallons is a load?", "load size", "spreader volume"
)
load_ton = _amount(
    "load_ton", "a load", TONS, Range(0.1, 80), "How many tons is a load?", "load size", "spreader volume"
)
method = ChoiceFact(
    name="method",
    label="the method",
    options=("surface", "incorporated", "injected", "stacked", "grazed"),
    phrases=(
        "it was left on the surface",
        "it was incorporated",
        "it was injected",
        "it was stacked",
        "it was dropped by grazing animals",
    ),
    spellings={
        "surface": ("broadcast", "unincorporated", "not incorporated"),
        "incorporated": ("incorp", "tilled in", "disked", "chiseled"),
        "injected": ("inject", "injection", "knifed"),
        "stacked": ("stack", "headland stack"),
        "grazed": ("grazing",),
    },
    blank=("surface", "incorporated", "injected"),
    level=Level.PASS,
    question="Was it left on the surface, incorporated or injected?",
    aliases=("application method", "how applied"),
)
incorporation_hours = NumberFact(
    name="incorporation_hours",
    label="the delay before incorporation",
    unit=HOURS,
    plausible=Range(0, 9_000),
    words={"same pass": Range.exactly(0), "never": Range.exactly(math.inf), "none": Range.exactly(math.inf)},
    level=Level.METHOD,
    question="How many hours passed before it was tilled in? The same pass is 0.",
    aliases=("hours to incorporation", "incorporation delay"),
)
depth_in = NumberFact(
    name="depth_in",
    label="the depth of injection or incorporation",
    unit=INCHES,
    plausible=Range(0, 24),
    level=Level.METHOD,
    question="How deep was it injected or tilled in?",
    aliases=("depth", "injection depth", "incorporation depth"),
)
before_rain = ChoiceFact(
    name="before_rain",
    label="incorporation before rain",
    phrases=("it was not tilled in before the rain", "it was tilled in before the rain"),
    level=Level.DAY,
    question="Was it tilled in before the next rain?",
)
pre_tillage_in = NumberFact(
    name="pre_tillage_in",
    label="the depth of pre-tillage",
    unit=INCHES,
    plausible=Range(0, 30),
    words={"none": Range.exactly(0), "no": Range.exactly(0)},
    offers=("none", "2", "4", "6", "8", "10", "12"),
    level=Level.METHOD,
    question="How deep was the ground tilled before spreading?",
    aliases=("pre tillage", "pre tillage depth", "pretill"),
)
fecal_coliform = NumberFact(
    name="fecal_coliform",
    label="the fecal coliform count after treatment",
    unit=COUNT,
    plausible=Range(0, 1e12),
    blank=Range.exactly(math.inf),
    claim=True,
    level=Level.METHOD,
    question="If the manure was treated or composted, what was its fecal coliform count (per 100 mL, or per dry gram)?",
    aliases=("coliform",),
)
emergency_approved = ChoiceFact(
    name="emergency_approved",
    label="an approved emergency",
    phrases=("no approved emergency is stated", "DNR approved it as an emergency"),
    blank=("no",),
    claim=True,
    level=Level.PASS,
    question="Did DNR approve this as an emergency application?",
)
ponding = _mishap("ponding", "ponding", "Did it pond on the field?", "ponded")
ran_off = _mishap("ran_off", "runoff", "Did any run off the field?", "runoff", "runoff observed")
tile_discharge = _mishap("tile_discharge", "a discharge through tile", "Did any leave through drain tile?")
design_storm = ChoiceFact(
    name="design_storm",
    label="a 25-year storm",
    phrases=("no 25-year storm is stated", "a 25-year, 24-hour storm caused it"),
    blank=("no",),
    claim=True,
    level=Level.PASS,
    question="Was the runoff or discharge caused by rain of at least the 25-year, 24-hour storm?",
)
