"""Every fact, by name."""

from spreadable.facts import crop, farm, fertility, soil, surroundings, weather, work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.features import well_type
from spreadable.facts.records import RECORD_FACTS

FACTS: dict[str, AnyFact] = {
    fact.name: fact
    for module in (farm, soil, surroundings, crop, fertility, work, weather)
    for fact in vars(module).values()
    if isinstance(fact, NumberFact | ChoiceFact | TextFact)
}
"""Those that an application may have."""
EVERY_FACT = FACTS | RECORD_FACTS | {well_type.name: well_type}
