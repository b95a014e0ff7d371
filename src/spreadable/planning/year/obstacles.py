"""What stands between the manure and the fields: open questions, rules, and methods that the farm lacks."""

from collections.abc import Collection

import numpy as np
from msgspec import Struct

from spreadable.actions import Action, Confirm, Import, SetFact, SetFarmFact, SetRow
from spreadable.facts import fertility
from spreadable.facts.fact import Level
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.soil import field_acres
from spreadable.farm.kinds import TableKind
from spreadable.land.coverages import SETTLING_LAYERS
from spreadable.land.site import Layer
from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.candidates import Candidates
from spreadable.planning.year.plan_terms import METHODS


class Obstacle(Struct, frozen=True):
    name: str
    """A fact, a citation or a method."""
    amount: float
    """How much more the fields could take without it, in one pass each."""
    unit: str
    fields: int
    field_names: tuple[str, ...] = ()
    is_mapped: bool = True
    """Whether the first of `field_names` has a boundary."""


def ways_to_answer(question: Obstacle) -> tuple[Action, ...]:
    """Return how to give the farm a fact that holds up a plan. Its first field is the example."""
    fact, field = EVERY_FACT[question.name], {"field": next(iter(question.field_names), "NAME")}
    if question.is_mapped and (layer := SETTLING_LAYERS.get(fact)):
        return Import(layer), Confirm(layer)
    if fact is fertility.p_ppm:
        return (Import(TableKind.SOIL_TESTS),)
    if fact.level is Level.FARM:
        return (SetFarmFact(fact.name),)
    if fact.level in (Level.FIELD, Level.CROP):
        return (SetRow(Layer.FIELDS, {**field, fact.name: ""}),)
    return () if fact.level is Level.RECORD else (SetFact(fact.name),)


class Obstacles:
    """Finds the obstacles for the sources in one unit. Amounts overlap where two obstacles block the same ground."""

    def __init__(self, candidates: Candidates, unit: str) -> None:
        self._limits, self._unit, self._methods = candidates.limits, unit, candidates.terms.methods
        self._names, self._unbounded = candidates.farm.field_names, candidates.farm.unbounded
        self._field = np.array([each.field for each in self._limits.passes])
        self._eligible = [
            candidates.sources[each.supply].unit == unit
            and (each.field, candidates.terms.windows[each.window].name) not in candidates.wishes.closed
            for each in self._limits.passes
        ]

    def questions(self) -> list[Obstacle]:
        limits, best = self._limits, self._best(self._limits.at_best, self._methods)
        if not len(best):
            return []
        jobs, rows = limits.at_best_rates(best), limits.runs.rows(best)
        gains = (limits.at_best - limits.lawful)[rows] * limits.acres[rows]
        sure, hoped = np.zeros((2, self._field.max() + 1))
        known = self._best(limits.lawful, self._methods)
        sure[self._field[known]] = self._amounts(limits.lawful)[known]
        hoped[self._field[best]] = self._amounts(limits.at_best)[best]
        most = np.maximum(hoped - sure, 0)[self._field[best]]
        found = {fact.name: np.zeros_like(sure) for fact in jobs.page.needs.by_fact}
        for fact, needed in jobs.page.needs.by_fact.items():
            found[fact.name][self._field[best]] = np.minimum(jobs.runs.reduce(np.add, gains * needed), most)
        unsized = int(np.count_nonzero(jobs.runs.reduce(np.add, limits.acres[rows]) == 0))
        return [*self._ranked(found), *[Obstacle(field_acres.name, 0, self._unit, unsized)] * bool(unsized)]

    def rules(self) -> list[Obstacle]:
        """Return each rule that caps a rate, with the manure that it keeps off, relative to the spreader's top rate."""
        limits, found = self._limits, dict[str, Floats]()
        for row in limits.runs.rows(self._best(limits.lawful, self._methods)).tolist():
            if (lost := (limits.most[row] - limits.at_best[row]) * limits.acres[row]) > 0:
                amounts = found.setdefault(limits.page.rate_cap[row].citation or "", np.zeros(self._field.max() + 1))
                amounts[self._field[limits.runs.owner[row]]] += lost
        return self._ranked(found)

    def methods(self) -> list[Obstacle]:
        amounts, found = self._amounts(self._limits.lawful), {}
        for method in set(METHODS) - set(self._methods):
            found[method] = np.zeros(self._field.max() + 1)
            for sign, methods in ((1, (*self._methods, method)), (-1, self._methods)):
                best = self._best(self._limits.lawful, methods)
                found[method][self._field[best]] += sign * amounts[best]
        return self._ranked(found)

    def _amounts(self, rates: Floats) -> Floats:
        return self._limits.runs.reduce(np.add, rates * self._limits.acres)

    def _best(self, rates: Floats, methods: Collection[str]) -> Ints:
        """Return the index of each field's pass that takes the most manure at `rates`, by one of `methods`."""
        among = np.flatnonzero(
            [ok and each.method in methods for ok, each in zip(self._eligible, self._limits.passes, strict=True)]
        )
        among = among[np.argsort(-self._amounts(rates)[among], kind="stable")]
        return among[np.unique(self._field[among], return_index=True)[1]]

    def _ranked(self, by_field: dict[str, Floats]) -> list[Obstacle]:
        found = (
            Obstacle(name, float(each.sum()), self._unit, len(fields), fields, fields[0] not in self._unbounded)
            for name, each in by_field.items()
            if (fields := tuple(self._names[place] for place in np.flatnonzero(each > 0).tolist()))
        )
        return sorted((each for each in found if each.amount >= 1), key=lambda each: (-each.amount, each.name))
