"""Facts about a thing on the map, which no application has."""

from spreadable.facts.fact import ChoiceFact, Level, NumberFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import FEET

well_type = ChoiceFact(
    name="well_type",
    label="the kind of well",
    options=("private", "non-community", "community", "irrigation", "monitoring"),
    spellings={
        "private": (
            "home",
            "house",
            "household",
            "domestic",
            "residential",
            "livestock",
            "barn",
            "private potable",
            "private non-potable",
        ),
        "non-community": ("noncommunity", "transient non-community", "non-transient non-community", "tn", "nn"),
        "community": (
            "municipal",
            "municipal community",
            "other than municipal",
            "other than municipal community",
            "otm",
            "mc",
            "oc",
        ),
        "irrigation": ("agricultural irrigation", "irrigation well"),
        "monitoring": ("monitoring well", "groundwater monitoring", "observation", "piezometer"),
    },
    level=Level.FIELD,
    question="Is the well private, non-community, community, or for irrigation or monitoring?",
    aliases=("type", "well use", "use"),
)
location_error_ft = NumberFact(
    name="location_error_ft",
    label="how far the well may be from its point",
    unit=FEET,
    plausible=Range(0, 3_800),  # From the centre of a section to its corner, rounded up.
    level=Level.FIELD,
    question="How far may the well be from where the map shows it?",
)
