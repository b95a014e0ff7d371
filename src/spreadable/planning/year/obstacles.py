"""What stands between the manure and the fields: open questions, rules, and methods that the farm lacks."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from spreadable.facts.soil import field_acres
from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.choices import Choices
from spreadable.planning.year.terms import METHODS


@dataclass(frozen=True)
class Obstacle:
    name: str
    """A fact, a citation or a method."""
    amount: float
    """How much more the fields could take without it, in one pass each."""
    unit: str
    fields: int


class Obstacles:
    """For the sources of one unit. Amounts overlap where two obstacles hold the same ground."""

    def __init__(self, choices: Choices, unit: str, barred: Collection[int]) -> None:
        self._room, self._unit, self._methods = choices.room, unit, choices.terms.methods
        self._field = np.array([each.field for each in self._room.passes])
        self._eligible = [
            choices.sources[each.supply].unit == unit and each.field not in barred for each in self._room.passes
        ]

    def questions(self) -> list[Obstacle]:
        room, best = self._room, self._best(self._room.at_best, self._methods)
        if not len(best):
            return []
        jobs, rows = room.at_best_rates(best), room.runs.rows(best)
        gains = (room.at_best - room.highest)[rows] * room.acres[rows]
        sure, hoped = np.zeros((2, self._field.max() + 1))
        known = self._best(room.highest, self._methods)
        sure[self._field[known]] = self._amounts(room.highest)[known]
        hoped[self._field[best]] = self._amounts(room.at_best)[best]
        most = np.maximum(hoped - sure, 0)[self._field[best]]
        found = {
            fact.name: np.minimum(jobs.runs.reduce(np.add, gains * needed), most)
            for fact, needed in jobs.page.needs.by_fact.items()
        }
        unsized = int(np.count_nonzero(jobs.runs.reduce(np.add, room.acres[rows]) == 0))
        return [*self._ranked(found), *[Obstacle(field_acres.name, 0, self._unit, unsized)] * bool(unsized)]

    def rules(self) -> list[Obstacle]:
        """Each zone's loss, against the spreader's greatest rate, is laid to the rule that caps it."""
        room, found = self._room, dict[str, Floats]()
        for row in room.runs.rows(self._best(room.highest, self._methods)).tolist():
            if (lost := (room.most[row] - room.at_best[row]) * room.acres[row]) > 0:
                amounts = found.setdefault(room.page.rate_cap[row].citation or "", np.zeros(self._field.max() + 1))
                amounts[self._field[room.runs.owner[row]]] += lost
        return self._ranked(found)

    def methods(self) -> list[Obstacle]:
        amounts, found = self._amounts(self._room.highest), {}
        for method in set(METHODS) - set(self._methods):
            found[method] = np.zeros(self._field.max() + 1)
            for sign, methods in ((1, (*self._methods, method)), (-1, self._methods)):
                best = self._best(self._room.highest, methods)
                found[method][self._field[best]] += sign * amounts[best]
        return self._ranked(found)

    def _amounts(self, rates: Floats) -> Floats:
        return self._room.runs.reduce(np.add, rates * self._room.acres)

    def _best(self, rates: Floats, methods: Collection[str]) -> Ints:
        """Each field's pass that takes most."""
        among = np.flatnonzero(
            [ok and each.method in methods for ok, each in zip(self._eligible, self._room.passes, strict=True)]
        )
        among = among[np.argsort(-self._amounts(rates)[among], kind="stable")]
        return among[np.unique(self._field[among], return_index=True)[1]]

    def _ranked(self, by_field: dict[str, Floats]) -> list[Obstacle]:
        found = (
            Obstacle(name, float(each.sum()), self._unit, int(np.count_nonzero(each > 0)))
            for name, each in by_field.items()
        )
        return sorted((each for each in found if each.amount >= 1), key=lambda each: (-each.amount, each.name))
