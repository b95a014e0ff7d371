"""Every fact, by name."""

from spreadable.facts import crop, fertility, soil, surroundings, weather, whole_farm, work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.features import location_error_ft, well_type
from spreadable.facts.records import RECORD_FACTS

FACTS: dict[str, AnyFact] = {
    fact.name: fact
    for module in (whole_farm, soil, surroundings, crop, fertility, work, weather)
    for fact in vars(module).values()
    if isinstance(fact, NumberFact | ChoiceFact | TextFact)
}
"""The facts that an application may have, by name."""
EVERY_FACT = FACTS | RECORD_FACTS | {fact.name: fact for fact in (well_type, location_error_ft)}

OF_THE_GROUND = {
    *(soil.bedrock_ft, soil.bedrock_source, soil.silurian, soil.depth_class),
    *(soil.texture, soil.slope_pct, soil.water_table_in),
    *(surroundings.well_compensation_area, surroundings.drains_to_conduit),
    *surroundings.DISTANCES,
}
"""The facts in which one zone of a field may differ from the next."""
