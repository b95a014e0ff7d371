"""Facts about a field that change from one crop year to the next."""

import math

from spreadable.facts.fact import ChoiceFact, Level, NumberFact, TextFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import DATE, GAL_PER_ACRE, PERCENT, TON_PER_ACRE, YEAR

ANY_DATE = Range(-math.inf, math.inf)
PLAUSIBLE_DATES = Range(0, 47_482)
"""1970 to 2099."""
_ANNUALS = ("corn", "silage", "soybean", "soybeans", "bean", "beans", "wheat", "oats", "rye")
"""Annual crops. Naming one does not say whether it was standing, harvested or just sown."""

crop_year = NumberFact(
    name="crop_year",
    label="the crop year",
    unit=YEAR,
    plausible=Range(1970, 2100),
    level=Level.PASS,
    question="Which year's harvest does this manure feed?",
    aliases=("cropping year", "harvest year"),
)
rotation = TextFact(
    name="rotation",
    label="the rotation",
    level=Level.FIELD,
    question="Which crops does the field grow in turn? List one for each year, between commas.",
)
rotation_start = NumberFact(
    name="rotation_start",
    label="the rotation's first year",
    unit=YEAR,
    plausible=Range(1970, 2100),
    level=Level.FIELD,
    question="In which crop year is the rotation's first crop harvested?",
)
a2809_gal_ac = NumberFact(
    name="a2809_gal_ac",
    label="the plan's rate of liquid",
    unit=GAL_PER_ACRE,
    plausible=Range(100, 500_000),
    zero_is_plausible=True,
    level=Level.CROP,
    question="How much liquid manure does the plan allow for the crop year (the A2809 rate)?",
    aliases=("a2809", "a2809 rate", "plan rate", "nmp rate"),
)
a2809_ton_ac = NumberFact(
    name="a2809_ton_ac",
    label="the plan's rate of solid",
    unit=TON_PER_ACRE,
    plausible=Range(0, 1_000),
    level=Level.CROP,
    question="How much solid manure does the plan allow for the crop year (the A2809 rate)?",
    aliases=("a2809", "a2809 rate", "plan rate", "nmp rate"),
)
crop_cover = ChoiceFact(
    name="crop_cover",
    label="the crop on the field",
    options=("none", "perennial", "established"),
    phrases=("no crop was growing", "a perennial crop was growing", "an established crop was growing"),
    spellings={
        "none": ("no", "bare", "no crop", "bare ground", "fallow", "stubble", "stalks", "corn stalks", *_ANNUALS),
        "perennial": ("yes", "hay", "alfalfa", "pasture", "sod", "grass", "clover", "perennial crop"),
        "established": ("yes", "cover crop", "established crop", *_ANNUALS),
    },
    level=Level.CROP,
    question="When manure went on, was a perennial or an established crop growing and covering the soil?",
    aliases=("cover",),
)
residue_pct = NumberFact(
    name="residue_pct",
    label="the crop residue",
    unit=PERCENT,
    plausible=Range(0, 100),
    level=Level.CROP,
    question="How much of the ground did crop residue cover when manure went on?",
    aliases=("residue", "crop residue", "residue cover"),
)
planting_date = NumberFact(
    name="planting_date",
    label="the planting date",
    unit=DATE,
    plausible=PLAUSIBLE_DATES,
    blank=ANY_DATE,
    claim=True,
    level=Level.CROP,
    question="When was the field planted, or when will it be?",
    aliases=("planted", "date planted", "plant date", "seeding date"),
)
fall_tillage = ChoiceFact(
    name="fall_tillage",
    label="the fall tillage",
    options=("chisel", "moldboard", "no-till", "approved", "other"),
    spellings={
        "chisel": ("chisel plow", "chiseled", "chisel plowed"),
        "moldboard": ("moldboard plow", "moldboard plowed"),
        "no-till": ("none", "notill", "nt"),
    },
    level=Level.CROP,
    question="How was the field tilled in the fall? For an equivalent that DNR approved: approved.",
)
incorporation_required = ChoiceFact(
    name="incorporation_required",
    label="what NRCS 590 asks",
    phrases=("NRCS 590 does not require incorporation here", "NRCS 590 requires incorporation here"),
    level=Level.CROP,
    question="Does the plan, under NRCS 590, require manure to be incorporated on this field?",
)
winter_practices = ChoiceFact(
    name="winter_practices",
    label="the winter practices",
    phrases=("fewer than two of the winter practices are followed", "two of the winter practices are followed"),
    level=Level.CROP,
    question="Does the field follow two of the practices that NRCS 590 lists for winter spreading on slopes?",
)
