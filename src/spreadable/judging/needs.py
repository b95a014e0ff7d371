"""What is still to be found out, in the names that the user knows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import Fact, Level, NumberFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.soil import field, field_meant
from spreadable.judging.amounts import RATES, missing_for
from spreadable.judging.coded import Coded, Weights, ranked
from spreadable.judging.doubts import Doubts
from spreadable.judging.judgement import Judgement
from spreadable.judging.runs import fields_meant, on_any_field, strangely_named
from spreadable.judging.verdicts import Verdicts
from spreadable.law.rule import Rule
from spreadable.law.running_totals import Earlier
from spreadable.logic.batch import RowSet
from spreadable.logic.columns import Ints, Mask, Texts

_FIRST = np.uint8(255)
"""The top weight, for a doubt about which field is meant, since every other fact of the ground depends on it."""
_ALL_FACTS: list[Fact[Any]] = list(EVERY_FACT.values())


class EarlierNeeds(Struct, frozen=True, dict=True):
    """Facts of earlier rows that leave later rows' totals open, sorted by the later row."""

    row: Ints
    fact: Coded[Fact[Any]]
    at: Ints
    """The earlier row, counted from the start of the log."""

    def names(self, row: int, ids: Texts) -> Iterator[str]:
        for place in self._places.get(row, ()):
            yield f"{self.fact[place].name} (row {ids.at(self.at.item(place))})"

    @cached_property
    def _places(self) -> dict[int, range]:
        rows, first = np.unique(self.row, return_index=True)
        return dict(zip(rows.tolist(), starmap(range, pairwise([*first.tolist(), len(self.row)])), strict=True))


class Needs:
    """The facts that could decide some rules, in the rows of a log that `index` picks, in order."""

    def __init__(self, judgement: Judgement, verdicts: Verdicts, index: Ints, rules: list[Rule], among: RowSet) -> None:
        self._verdicts, self._rules = verdicts, rules
        batch = verdicts.batch
        found: dict[Fact[Any], Mask] = defaultdict(lambda: np.zeros(batch.rows.size, np.bool_))
        self._elsewhere = [np.zeros(0, np.int64)]
        self._size = judgement.size
        open_totals: dict[Doubts, RowSet] = defaultdict(int)
        # A rule that never bans cannot clash with another, and is far quicker to ask about alone.
        apart = [[rule.lawful for rule in rules if rule.bans], *([rule.lawful] for rule in rules if not rule.bans)]
        for term, rows in (each for conditions in apart for each in batch.needs(conditions, among).items()):
            if isinstance(term, Earlier):
                open_totals[judgement.doubts[term]] |= rows
            elif isinstance(term, NumberFact) and term in RATES:
                for fact, open_ in missing_for(term, batch.rows, batch.mask(rows)):
                    found[fact] |= open_
            elif isinstance(term, Fact):
                found[term] |= batch.mask(rows)

        is_unbroken = len(index) and index[-1] - index[0] < len(index)
        for doubts, rows in open_totals.items():
            for fact, later, at in doubts.behind(index[batch.mask(rows)]):
                place, own = later - index[0] if is_unbroken else np.searchsorted(index, later), later == at
                if fact.level is Level.RECORD:
                    own[:] = True
                elif fact.level in (Level.FARM, Level.FIELD) and fact is not field_meant:
                    own |= batch.rows[fact].uncertain[place]
                found[fact][place[own]] = True
                self._elsewhere.append(((place * self._size + at) * len(_ALL_FACTS) + _ALL_FACTS.index(fact))[~own])
        for fact, doubtful in ((field_meant, fields_meant), (field_meant, strangely_named), (field, on_any_field)):
            if doubtful in batch.rows.columns:
                found[fact] |= batch.rows.stated(doubtful) & batch.mask(among)
        self.by_fact = {fact: found[fact] for fact in _ALL_FACTS if fact in found and found[fact].any()}

    @cached_property
    def own_names(self) -> Coded[tuple[str, ...]]:
        """For each row, the names of the facts that it lacks itself, most decisive first."""
        return ranked({fact.name: each for fact, each in self.weights.items()}, self._verdicts.batch.rows.size)

    @cached_property
    def weights(self) -> dict[Fact[Any], Weights]:
        """Each fact's weight in each row: 1 plus the number of undecided rules that read it, or 0 if not needed."""
        batch = self._verdicts.batch
        open_rules = {rule: batch.mask(self._verdicts.in_doubt[rule]).view(np.uint8) for rule in self._rules}
        weights = {}
        for fact, needed in self.by_fact.items():
            weight = sum((open_ for rule, open_ in open_rules.items() if fact in rule.inputs), np.uint8(1))
            weight = _FIRST if fact in (field, field_meant) else weight
            asked = needed & ~self.by_fact[fact.behind] if fact.behind in self.by_fact else needed
            weights[fact] = asked.view(np.uint8) * weight
        return weights

    @cached_property
    def earlier(self) -> EarlierNeeds:
        keys = np.sort(np.concatenate(self._elsewhere))
        pair, fact = np.divmod(keys[np.diff(keys, prepend=-1) != 0], len(_ALL_FACTS))
        row, at = np.divmod(pair, self._size)
        return EarlierNeeds(row, Coded(fact, _ALL_FACTS), at)
