"""Every fact, by name."""

from spreadable.facts import crop, farm, soil, surroundings, weather, work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact

FACTS: dict[str, AnyFact] = {
    fact.name: fact
    for module in (farm, soil, surroundings, crop, work, weather)
    for fact in vars(module).values()
    if isinstance(fact, NumberFact | ChoiceFact | TextFact)
}
