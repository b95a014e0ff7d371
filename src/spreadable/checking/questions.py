"""The open questions of a log, each asked once of its farm, field, day or way of spreading."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.checking.subjects import Subject, subjects_at
from spreadable.facts.fact import AnyFact, ChoiceFact, Fact
from spreadable.facts.glossary import FACTS
from spreadable.facts.surroundings import setbacks_kept
from spreadable.judging.page import Page
from spreadable.logic.columns import Ints
from spreadable.logic.derived import Vouched
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class Question:
    fact: AnyFact
    subjects: dict[Subject, int]
    """How many applications wait on each answer, most first."""
    settles: tuple[AnyFact, ...]
    """For a short cut, the other open facts that it can answer."""
    ranged: frozenset[Subject]
    """The subjects for which the fact is already stated, too loosely to decide."""

    @property
    def applications(self) -> int:
        return sum(self.subjects.values())


def questions(stated: Rows, pages: Iterable[Page]) -> list[Question]:
    """Most decisive first: by the applications that wait on a fact, and on how many of their rules."""
    asked: dict[Fact[Any], list[Ints]] = defaultdict(list)
    weight: Counter[Fact[Any]] = Counter()
    vouched: set[Fact[Any]] = set()
    for page in pages:
        for fact, needed in page.needs.by_fact.items():
            asked[fact].append(page.index[needed])
        earlier = page.needs.earlier
        for code in np.unique(earlier.fact.codes).tolist():
            asked[earlier.fact.values[code]].append(np.unique(earlier.at[earlier.fact.codes == code]))
        weight.update(page.needs.weights)
        terms = (each for variable in page.law.diagrams.variables for each in (variable.term, *variable.term.operands))
        vouched = {term.of for term in terms if isinstance(term, Vouched) and isinstance(term.of, Fact)}

    rows_of = {fact: np.unique(np.concatenate(asked[fact])) for fact in FACTS.values() if fact in asked}
    settles = {fact: _implied(fact) for fact in FACTS.values() if isinstance(fact, ChoiceFact) and fact.implies}
    settles[setbacks_kept] = vouched
    short_cuts: dict[AnyFact, tuple[AnyFact, ...]] = {}
    for short_cut, facts in settles.items():
        blank = {fact: rows[~stated.stated(fact)[rows]] for fact, rows in rows_of.items() if fact in facts}
        rows = np.unique(np.concatenate([np.zeros(0, np.int64), *blank.values()]))
        if len(rows := rows[~stated.stated(short_cut)[rows]]):
            short_cuts[short_cut] = tuple(fact for fact, open_ in blank.items() if len(open_))
            rows_of[short_cut], weight[short_cut] = rows, sum(weight[fact] for fact in blank) + 1

    named = {level: subjects_at(level, stated) for level in {fact.level for fact in rows_of}}
    found = []
    for fact in sorted(rows_of, key=lambda fact: -weight[fact]):
        rows, subjects = rows_of[fact], named[fact.level]
        counts = np.bincount(subjects.codes[rows])
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        blank_somewhere = set(subjects.codes[rows[~stated.stated(fact)[rows]]].tolist())
        ranged = frozenset(subjects.values[code] for code in order if code not in blank_somewhere)
        waiting = {subjects.values[code]: counts.item(code) for code in order}
        found.append(Question(fact, waiting, short_cuts.get(fact, ()), ranged))
    return found


def _implied(summary: ChoiceFact) -> set[Fact[Any]]:
    return {fact for values in summary.implies.values() for fact in values}
