"""Facts about a thing on the map, which no application has."""

from spreadable.facts.fact import ChoiceFact, Level

well_type = ChoiceFact(
    name="well_type",
    label="the kind of well",
    options=("private", "non-community", "community", "irrigation"),
    spellings={"private": ("home", "domestic", "livestock", "barn"), "community": ("municipal",)},
    level=Level.FIELD,
    question="Is the well private, non-community, community or for irrigation?",
    aliases=("type", "well use", "use"),
)
