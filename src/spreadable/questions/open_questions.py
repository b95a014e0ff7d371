"""The open questions of a log, each asked once of its farm, field, day or way of spreading."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.evaluate.evaluation import Evaluation
from spreadable.evaluate.map_facts import OF_A_WELLS_KIND, OF_A_WELLS_PLACE, misplaced_wells, untyped_wells
from spreadable.evaluate.results import Results
from spreadable.evaluate.subjects import Subject, subjects_at
from spreadable.facts.fact import AnyFact, ChoiceFact, Fact, NumberFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.facts.soil import field_acres, field_meant, whole_field
from spreadable.farm.names import used
from spreadable.judging.runs import field_name, fields_meant
from spreadable.law.rule import Rule
from spreadable.logic.columns import Ints
from spreadable.logic.derived import Vouched, Vouching, Waived
from spreadable.logic.ranges import HAIR, Range
from spreadable.logic.terms import AtMost, Term
from spreadable.logic.units import DATE


class Question(Struct, frozen=True):
    fact: AnyFact
    subjects: dict[Subject, int]
    """How many applications wait on each answer, most first."""
    settles: tuple[AnyFact, ...]
    """The other open facts that an answer to this one can settle."""
    ranged: frozenset[Subject]
    """The subjects for which the fact is already stated, too loosely to decide."""
    choices: list[str]
    rows: Ints
    """The rows that wait on it."""

    @property
    def applications(self) -> int:
        return sum(self.subjects.values())


class OpenFact(Struct, frozen=True):
    """An unknown fact that leaves some ground on a map undecided."""

    fact: AnyFact
    acres: float
    blank: list[str]
    """The fields on which some waiting ground has no value for it at all."""
    loose: list[str]
    """The fields on which it has a value, but one too wide to decide."""
    choices: list[str]
    wells: list[str]
    """The wells whose kind would settle it."""
    misplaced: list[str]
    """The wells whose true location would settle it."""


def open_facts(results: Results) -> list[OpenFact]:
    """Return the facts that one job on several fields waits on, by the acres that wait, most first."""
    page, found = results.page, []
    open_rules = page.verdicts.bearing_on(page.verdicts.cannot_tell)
    for each, weights in page.needs.weights.items():
        if (waiting := weights > 0).any():
            fact, stated = EVERY_FACT[each.name], page.rows.stated(each)
            blank, loose = (
                [results[place].field or "" for place in np.flatnonzero(results.runs.any(waiting & rows)).tolist()]
                for rows in (~stated, stated)
            )
            acres = float(results.row_acres[waiting].sum())
            wells = untyped_wells(page) if fact in OF_A_WELLS_KIND else []
            misplaced = misplaced_wells(page) if fact in OF_A_WELLS_PLACE else []
            found.append(OpenFact(fact, acres, blank, loose, choices(fact, open_rules), wells, misplaced))
    return sorted(found, key=lambda each: (-round(each.acres, 1), -len(each.blank + each.loose)))


def open_questions(evaluation: Evaluation) -> list[Question]:
    """Return the questions, most decisive first: by the jobs that wait on a fact, and by their open rules."""
    asked: dict[Fact[Any], list[Ints]] = defaultdict(list)
    weight: Counter[Fact[Any]] = Counter()
    open_rules: set[Rule] = set()
    stated = evaluation.stated.known.rows
    for page in (each.page for each in evaluation.pages()):
        for fact, needed in page.needs.by_fact.items():
            asked[fact].append(page.index[needed])
        earlier = page.needs.earlier
        for code in np.unique(earlier.fact.codes).tolist():
            asked[earlier.fact.values[code]].append(np.unique(earlier.at[earlier.fact.codes == code]))
        weight.update({fact: int(each.sum()) for fact, each in page.needs.weights.items()})
        open_rules.update(page.verdicts.bearing_on(page.verdicts.cannot_tell))

    rows_of = {fact: np.unique(np.concatenate(asked[fact])) for fact in EVERY_FACT.values() if fact in asked}
    settles = {fact: _implied(fact) for fact in FACTS.values() if isinstance(fact, ChoiceFact) and fact.implies}
    vouched, still_asked = _vouched_for(open_rules)
    settles |= vouched
    if len(np.unique(stated[field_name].codes[rows_of.get(field_acres, slice(0))])) > 1:
        settles[whole_field] = {field_acres}
    short_cuts: dict[AnyFact, tuple[AnyFact, ...]] = {}
    for short_cut, facts in settles.items():
        blank = {fact: rows[~stated.stated(fact)[rows]] for fact, rows in rows_of.items() if fact in facts}
        rows = np.unique(np.concatenate([np.zeros(0, np.int64), *blank.values()]))
        if len(rows := rows[~stated.stated(short_cut)[rows]]):
            short_cuts[short_cut] = tuple(
                fact for fact, open_ in blank.items() if len(open_) and fact not in still_asked
            )
            rows_of[short_cut] = np.union1d(rows, rows_of.get(short_cut, rows))
            weight[short_cut] += sum(weight[fact] for fact in blank) + 1

    named = {level: subjects_at(level, stated) for level in {fact.level for fact in rows_of}}
    found = []
    for fact in sorted(rows_of, key=lambda fact: -weight[fact]):
        rows, subjects = rows_of[fact], named[fact.level]
        counts = np.bincount(subjects.codes[rows])
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        blank_somewhere = set(subjects.codes[rows[~stated.stated(fact)[rows]]].tolist())
        ranged = frozenset(subjects.values[code] for code in order if code not in blank_somewhere)
        waiting = {subjects.values[code]: counts.item(code) for code in order}
        offered = _meanings(evaluation, rows) if fact is field_meant else choices(fact, open_rules)
        found.append(Question(fact, waiting, short_cuts.get(fact, ()), ranged, offered, rows))
    return found


def _meanings(evaluation: Evaluation, rows: Ints) -> list[str]:
    """Return the fields that the doubtful names in `rows` may mean, and "none"."""
    meant, resolved = evaluation.stated.known.rows[fields_meant].take(rows), evaluation.stated.names
    places = [int(place) for each in used(meant) for place in each.split()] if meant.stated.all() else resolved.listed
    return [*dict.fromkeys(resolved.names[place] for place in places), "none"]


def _implied(summary: ChoiceFact) -> set[Fact[Any]]:
    return {fact for values in summary.implies.values() for fact in values}


def _vouched_for(rules: Iterable[Rule]) -> tuple[dict[ChoiceFact, set[Fact[Any]]], set[Term[Any]]]:
    """Return the facts that each claim settles in `rules`, and which of those facts some rule needs even so."""
    settles: dict[ChoiceFact, set[Fact[Any]]] = defaultdict(set)
    asked: set[Term[Any]] = set()
    for rule in rules:
        tested = {test.term for test in rule.lawful.tests}
        for term in tested.union(*(each.operands for each in tested)):
            if isinstance(term, Vouching) and isinstance(term.of, Fact) and isinstance(term.by, ChoiceFact):
                settles[term.by].add(term.of)
        asked |= tested - {term.of for term in tested if isinstance(term, Waived)}
    return settles, {fact for facts in settles.values() for fact in facts if fact in asked}


def choices(fact: AnyFact, rules: Iterable[Rule]) -> list[str]:
    """The answers to offer: a fact's options, or the ranges into which some rules cut it."""
    if not isinstance(fact, NumberFact):
        return list(fact.options if isinstance(fact, ChoiceFact) else fact.allowed)
    cuts = {
        test.limit.to(fact.unit) - HAIR * test.strict: test.limit.to(fact.unit) + HAIR * (not test.strict)
        for rule in rules
        if fact in rule.inputs
        for test in rule.lawful.tests
        if isinstance(test, AtMost) and (test.term.of if isinstance(test.term, Vouched) else test.term) is fact
    }
    if fact.offers or not cuts or fact.unit is DATE:
        return list(fact.offers)
    ends = sorted(cuts)
    ranges = map(Range, [0, *(cuts[end] for end in ends)], [*ends, math.inf])
    return [each.words(fact.unit) for each in ranges]
