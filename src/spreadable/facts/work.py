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


def _amount(name: str, label: str, unit: Unit, plausible: Range, question: str, aliases: str) -> NumberFact:
    return NumberFact(
        name=name,
        label=label,
        unit=unit,
        plausible=plausible,
        zero_is_plausible=True,
        level=Level.PASS,
        question=question,
        aliases=tuple(aliases.split(", ")),
    )


def _mishap(name: str, what: str, question: str, *aliases: str) -> ChoiceFact:
    return ChoiceFact(
        name=name,
        label=what,
        phrases=(f"the log records no {what.removeprefix('a ')}", f"the log records {what}"),
        blank=("no",),
        claim=True,
        level=Level.PASS,
        question=question,
        aliases=aliases,
    )


id_ = TextFact(
    name="id",
    label="the entry",
    level=Level.PASS,
    question="What is the entry's number or name?",
    aliases=("entry id", "record id", "application id", "entry no", "record", "ticket", "ticket no", "#"),
)
date = NumberFact(
    name="date",
    label="the date",
    unit=DATE,
    plausible=PLAUSIBLE_DATES,
    blank=ANY_DATE,
    level=Level.PASS,
    question="On what date was it spread?",
    aliases=(
        "application date",
        "date applied",
        "date spread",
        "spread date",
        "spreading date",
        "date of application",
        "app date",
        "applied date",
        "date hauled",
        "haul date",
        "date time",
        "timestamp",
        "start date",
    ),
)
source = TextFact(
    name="source",
    label="the source",
    level=Level.PASS,
    question="Which pit, pack or pile did it come from?",
    aliases=("manure source", "pit", "storage", "source name", "nutrient source", "lagoon"),
)
acres = NumberFact(
    name="acres",
    label="the ground covered",
    unit=ACRES,
    plausible=Range(0.01, 10_000),
    level=Level.PASS,
    question="How many acres did this application cover?",
    aliases=(
        "acres applied",
        "acres covered",
        "acres spread",
        "area",
        "ac",
        "acreage",
        "area applied",
        "area covered",
        "applied acres",
        "total acres",
        "# of acres",
        "acres treated",
    ),
)
was_spread = ChoiceFact(
    name="was_spread",
    label="whether it was really spread",
    level=Level.PASS,
    question="Was this manure really spread, as a pass of its own?",
    phrases=("it was not spread", "it was spread"),
    blank=("yes",),
)
"""File readers give both options to a row that may not be a pass. It then counts only possibly toward totals."""
part = TextFact(
    name="part",
    label="the part of the field",
    level=Level.PASS,
    question="Which part of the field did it cover? Use one name for the same ground, and another for other ground.",
    aliases=("field part", "subfield", "section of field", "strip"),
)
job = TextFact(
    name="job",
    label="the job",
    level=Level.PASS,
    question="Which job was it part of? Give one name to the loads that together covered the field once.",
    aliases=("job id", "job no", "job number", "job #"),
)
driver = TextFact(
    name="driver",
    label="the driver",
    level=Level.PASS,
    question="Who spread it?",
    aliases=("driver name", "hauler", "operator", "applicator", "applied by", "spread by", "hauled by"),
)
notes = TextFact(
    name="notes", label="the notes", level=Level.PASS, question="Is there anything to add?", aliases=("kept notes",)
)
"""A log's notes are parsed for facts about the work, and stored. Under the header "kept notes" they are only stored."""
restates = TextFact(
    name="restates",
    label="the entry's number",
    level=Level.PASS,
    question="Which entry of the farm's log does this row restate? An export of the log says so.",
)
material = ChoiceFact(
    name="material",
    label="the material",
    options=("manure", "process wastewater"),
    spellings={
        "manure": ("dairy", "heifer", "beef", "swine", "poultry", "cow", "hog", "pig", "chicken"),
        "process wastewater": ("wastewater", "waste water", "pw", "pww", "leachate", "wash water"),
    },
    blank=("manure",),
    level=Level.PASS,
    question="Was it manure, or process wastewater with no manure in it?",
    aliases=("waste type", "material applied", "product"),
)
form = ChoiceFact(
    name="form",
    label="the manure",
    options=("liquid", "solid"),
    spellings={
        "liquid": ("slurry", "liq", "l", "liquids", "semi solid"),
        "solid": ("solids", "s", "bedded pack", "pen pack", "compost", "litter", "semi solid"),
    },
    level=Level.PASS,
    question="Was the manure liquid or solid?",
    aliases=("manure type", "manure form", "type of manure", "type", "liquid or solid", "liquid solid"),
)
solids_pct = NumberFact(
    name="solids_pct",
    label="the solids content",
    unit=PERCENT,
    plausible=Range(0, 100),
    level=Level.METHOD,
    question="What share of the manure is solids (dry matter)?",
    aliases=("solids", "dry matter", "dm", "total solids", "solids content"),
)
rate_gal_ac = _amount(
    "rate_gal_ac",
    "the rate",
    GAL_PER_ACRE,
    Range(100, 200_000),
    "How many gallons went on each acre?",
    "rate, gpa, application rate, app rate, manure rate, rate applied, applied rate, actual rate, spread rate, rate "
    "per acre, amount per acre, liquid rate, total gal/ac, total gal/acre, total gallons per acre, amount, amount "
    "applied, quantity, qty, manure applied, applied",
)
rate_ton_ac = _amount(
    "rate_ton_ac",
    "the rate",
    TON_PER_ACRE,
    Range(0.1, 500),
    "How many tons went on each acre?",
    "rate, application rate, app rate, manure rate, rate applied, applied rate, actual rate, spread rate, rate per "
    "acre, amount per acre, solid rate, total ton/ac, total tons/ac, total tons/acre, total tons per acre, amount, "
    "amount applied, quantity, qty, manure applied, applied",
)
total_gal = _amount(
    "total_gal",
    "the total",
    GALLONS,
    Range(100, 100_000_000),
    "How many gallons went on in all?",
    "gallons, total, total gallons, gallons applied, gallons spread, gallons hauled, gallons pumped, total volume, "
    "volume, volume applied, total applied, total amount, total manure, amount, amount applied, quantity, qty, "
    "manure applied, applied",
)
total_ton = _amount(
    "total_ton",
    "the total",
    TONS,
    Range(0.1, 200_000),
    "How many tons went on in all?",
    "tons, total, total tons, tons applied, tons spread, tons hauled, tonnage, total applied, total amount, total "
    "manure, amount, amount applied, quantity, qty, manure applied, applied",
)
loads = _amount(
    "loads",
    "the number of loads",
    COUNT,
    Range(0.1, 20_000),
    "How many loads went on?",
    "number of loads, # of loads, # loads, no of loads, no loads, load count, total loads, loads hauled, loads applied",
)
load_gal = _amount(
    "load_gal",
    "a load",
    GALLONS,
    Range(100, 20_000),
    "How many gallons is a load?",
    "load size, spreader volume, gal per load, gallons per load, gal load, gallons load, load volume, tank size, "
    "tanker size, spreader size, spreader capacity, tanker capacity, tank capacity, tanker volume, tank volume, "
    "truck size, tanker gal, tank gal, spreader gal, truck gal, tanker gallons, tank gallons, spreader gallons",
)
load_ton = _amount(
    "load_ton",
    "a load",
    TONS,
    Range(0.1, 80),
    "How many tons is a load?",
    "load size, spreader volume, tons per load, ton per load, ton load, tons load, load weight, spreader size, "
    "spreader capacity, truck size, spreader tons, truck tons",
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
        "surface": ("broadcast", "unincorporated", "not incorporated", "surf", "surface applied", "topdress"),
        "incorporated": ("incorp", "inc", "worked in", "tilled in", "disked", "chiseled"),
        "injected": ("inject", "inj", "injection", "knifed"),
        "stacked": ("stack", "headland stack"),
        "grazed": ("grazing", "pastured"),
    },
    blank=("surface", "incorporated", "injected"),
    level=Level.PASS,
    question="Was it left on the surface, incorporated or injected?",
    aliases=(
        "application method",
        "how applied",
        "app method",
        "method of application",
        "spreading method",
        "spread method",
        "placement",
        "application",
    ),
)
incorporation_hours = NumberFact(
    name="incorporation_hours",
    label="the delay before incorporation",
    unit=HOURS,
    plausible=Range(0, 9_000),
    words={
        "same pass": Range.exactly(0),
        "same day": Range(0, 24),
        "next day": Range(0, 48),
        **dict.fromkeys(("immediate", "immediately"), Range(0, 1)),
        **dict.fromkeys(("never", "none", "not incorporated"), Range.exactly(math.inf)),
    },
    level=Level.METHOD,
    question="How many hours passed before it was tilled in? The same pass is 0.",
    aliases=(
        "hours to incorporation",
        "incorporation delay",
        "incorporation",
        "to incorporation",
        "until incorporation",
        "time to incorporation",
        "time to incorporate",
        "hours until incorporated",
        "hours to incorporate",
        "incorporated within",
        "incorporated after",
        "incorp hours",
        "incorp delay",
        "incorporation hrs",
    ),
)
depth_in = NumberFact(
    name="depth_in",
    label="the depth of injection or incorporation",
    unit=INCHES,
    plausible=Range(0, 24),
    level=Level.METHOD,
    question="How deep was it injected or tilled in?",
    aliases=(
        "depth",
        "injection depth",
        "incorporation depth",
        "knife depth",
        "shank depth",
        "incorp depth",
        "application depth",
        "depth of injection",
        "depth of incorporation",
        "depth injected",
    ),
)
before_rain = ChoiceFact(
    name="before_rain",
    label="incorporation before rain",
    phrases=("it was not tilled in before the rain", "it was tilled in before the rain"),
    level=Level.DAY,
    question="Was it tilled in before the next rain?",
    aliases=("incorporated before rain",),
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
    aliases=("pre tillage", "pre tillage depth", "pretill", "pre till depth", "pre tilled"),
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
    aliases=("coliform", "fecal coliform count"),
)
emergency_approved = ChoiceFact(
    name="emergency_approved",
    label="an approved emergency",
    phrases=("no approved emergency is stated", "DNR approved it as an emergency"),
    blank=("no",),
    claim=True,
    level=Level.PASS,
    question="Did DNR approve this as an emergency application?",
    aliases=("approved emergency",),
)
emergency_approved_by = TextFact(
    name="emergency_approved_by",
    label="who approved the emergency",
    level=Level.PASS,
    question="Who at DNR approved the emergency?",
    aliases=("approved by",),
)
emergency_approved_on, emergency_report_due = (
    NumberFact(
        name=name,
        label=label,
        unit=DATE,
        plausible=PLAUSIBLE_DATES,
        blank=ANY_DATE,
        level=Level.PASS,
        question=question,
    )
    for name, label, question in (
        ("emergency_approved_on", "when the emergency was approved", "When did DNR approve the emergency?"),
        ("emergency_report_due", "the written account's due date", "By what day must DNR have the written account?"),
    )
)
ponding = _mishap("ponding", "ponding", "Did it pond on the field?", "ponded", "ponding observed")
ran_off = _mishap(
    "ran_off", "runoff", "Did any run off the field?", "runoff", "runoff observed", "any runoff", "runoff occurred"
)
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
