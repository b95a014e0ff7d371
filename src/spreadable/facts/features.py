"""Facts about a thing on the map, which no application has."""

from spreadable.facts.fact import ChoiceFact, Level

well_type = ChoiceFact(
    name="well_type",
    label="the kind of well",
    options=("private", "non-community", "community", "irrigation"),
    spellings={
        "private": ("home", "house", "household", "domestic", "residential", "livestock", "barn", "private potable"),
        "non-community": ("noncommunity", "transient non-community", "non-transient non-community", "tn", "nn"),
        "community": ("municipal", "municipal community", "other than municipal", "otm", "mc", "oc"),
        "irrigation": ("agricultural irrigation", "irrigation well"),
    },
    level=Level.FIELD,
    question="Is the well private, non-community, community or for irrigation?",
    aliases=("type", "well use", "use"),
)
