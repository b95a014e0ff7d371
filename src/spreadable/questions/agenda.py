"""Which open question to put next, and about which field, day or way of spreading."""

import datetime as dt
from collections.abc import Collection, Iterator
from functools import reduce
from operator import or_
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from spreadable.evaluate.answers import MAY_NARROW, TABS
from spreadable.evaluate.evaluation import Evaluation
from spreadable.evaluate.layering import narrows
from spreadable.evaluate.subjects import NOT_STATED, Subject, subjects_at
from spreadable.facts.fact import AnyFact, Fact, Level, NumberFact
from spreadable.facts.fertility import plan_followed
from spreadable.facts.forecast import today
from spreadable.facts.question_wording import question_ahead
from spreadable.facts.records import species
from spreadable.facts.soil import county, depth_class, field, field_meant, silurian, whole_field
from spreadable.facts.surroundings import setbacks_kept
from spreadable.facts.whole_farm import cafo, farm, swqma_option
from spreadable.facts.work import date, form, method, source
from spreadable.farm.names import Names
from spreadable.files.cells.values import read_value
from spreadable.judging.known import Value, constant, words
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.phrases import one_of
from spreadable.questions.open_questions import Question, open_questions
from spreadable.questions.prompts import AMOUNTS, Prompt, overlap

_FIRST: tuple[AnyFact, ...] = (date, field, field_meant, *AMOUNTS, method, form, cafo, depth_class, county)
"""Facts to ask first: those that identify a row's day, field and method, then those that decide which law applies."""
_LAST: AnyFact = swqma_option
"""The fact to ask last: it is hard to answer, and matters only if water turns out to be near."""


class Agenda:
    def __init__(self, evaluation: Evaluation, described: Collection[AnyFact]) -> None:
        """`described` holds the facts that the interview's opening questions have already asked about the one job."""
        self._evaluation, self._answers, self._described = evaluation, evaluation.jobs.answers, described
        self._stated, self._unanswered = evaluation.stated.known.rows, evaluation.stated.unanswered
        self._open = {question.fact: question for question in open_questions(evaluation)}

    def next(self, after: AnyFact | None) -> Prompt | None:
        """Return the next prompt, or None. The last fact asked, `after`, is finished for all subjects first."""
        place = {fact: at - len(_FIRST) for at, fact in enumerate(_FIRST)} | {_LAST: 1}
        questions = sorted(self._questions(), key=lambda each: (each.fact is not after, place.get(each.fact, 0)))
        return next(filter(None, map(self._prompt, questions)), None)

    def _questions(self) -> Iterator[Question]:
        """Yield the open questions that a sheet can hold, and ask county for `silurian` and source for `species`."""
        for fact, question in self._open.items():
            if fact is silurian:
                yield self._by_way_of(county, question, county.allowed)
            elif fact is species:
                sources = Names().adding(self._evaluation.farm.tables["sources"][source])
                yield self._by_way_of(source, question, tuple(sources))
            if fact.level in TABS and (len(question.settles) != 1 or fact in (plan_followed, whole_field)):
                yield question

    def _by_way_of(self, fact: AnyFact, question: Question, choices: tuple[str, ...]) -> Question:
        """Return `question` recast to ask the easier `fact`, for the rows where that fact is blank."""
        rows = question.rows[~self._stated.stated(fact)[question.rows]]
        return replace(question, fact=fact, choices=list(choices), rows=rows if choices else rows[:0])

    def _prompt(self, question: Question) -> Prompt | None:
        fact, rows = question.fact, self._answerable(question)
        named = subjects_at(fact.level, self._unanswered if fact.level is Level.PASS else self._stated)
        answered = self._answers.cover(fact, named.values, self._evaluation.stated.names.names)
        rows = rows[~np.array(answered)[named.codes[rows]]]
        if not len(rows):
            return None
        codes, column = named.codes[rows], self._stated.given(cast(Fact[Any], fact)).take(rows)
        first = int(np.bincount(codes).argmax())
        known = _hull(column.take(np.flatnonzero(codes == first)))
        alike = ~column.stated if known is None else narrows(constant(known, len(rows)), column)
        ahead = (self._stated[date].low[rows[codes == first]] >= day_number(today())).all()
        asked, offered = question_ahead(fact) if ahead else fact.question, _choices(question, known)
        if fact is field_meant:
            resolved, name = self._evaluation.stated.names, named.values[first][-1]
            place = resolved.names.place(name)
            meant = [resolved.names[each] for each in resolved.meanings.get(place, resolved.listed)]
            asked = f'Is "{name}" the field {one_of(meant)}?' if place in resolved.meanings else asked
            offered = (*meant, "none")
        return Prompt(
            fact,
            asked,
            offered,
            self._note(question, known, named.codes == first),
            about=self._about(fact.level, named.values[first]),
            subject=named.values[first],
            others=tuple(named.values[code] for code in np.unique(codes[alike]).tolist() if code != first),
            known=known,
        )

    def _answerable(self, question: Question) -> Ints:
        fact, rows = question.fact, question.rows
        if fact.level not in MAY_NARROW:
            rows = rows[~self._unanswered.stated(fact)[rows]]
        if fact.behind in self._open:
            rows = np.setdiff1d(rows, self._open[fact.behind].rows)
        return rows[rows >= self._evaluation.stated.runs.lengths[0]] if fact in self._described else rows

    def _note(self, question: Question, known: Value | None, of_subject: Mask) -> str:
        fact = question.fact
        if fact is setbacks_kept and question.settles:
            far = (self._open[each] for each in self._open if each in question.settles)
            return "Far enough in any case: " + "; ".join(
                f"{each.choices[-1]} from {each.fact.label.removeprefix('the distance to ')}" for each in far
            )
        if known is not None:
            return f"Known so far: {words(fact, known)}."
        if (
            len(self._evaluation.stated.zones.field)
            and any(self._unanswered.stated(each)[of_subject].any() for each in (fact, *question.settles))
            and fact.level is Level.FIELD
        ):
            return "The farm's map gives this for part of the field. The answer is for the rest."
        return ""

    def _about(self, level: Level, subject: Subject) -> str:
        if len(self._evaluation.stated.runs) == 1 or (level is Level.FARM and self._answers.for_one_farm):
            return ""
        farm_name, *parts = subject
        several_farms = len(np.unique(self._stated[farm].names().codes)) > 1
        return " · ".join([farm_name] * several_farms + _spoken(level, *parts))


def _spoken(level: Level, *parts: str) -> list[str]:
    def told(part: str, shape: str, otherwise: str) -> str:
        return otherwise if part == NOT_STATED else shape.format(part)

    def day(part: str) -> str:
        return "No date" if part == NOT_STATED else f"{dt.date.fromisoformat(part):%a %d %b %Y}".replace(" 0", " ")

    match level, parts:
        case Level.FIELD, [name]:
            return [told(name, "{}", "No field named")]
        case Level.CROP, [name, year]:
            return [told(name, "{}", "No field named"), told(year, "the {} crop", "no date")]
        case Level.METHOD, [way, manure]:
            return [f"{told(manure, '{} manure', 'manure').capitalize()}, {told(way, '{}', 'method not stated')}"]
        case Level.DAY, [iso]:
            return [day(iso)]
        case Level.PASS, [row, name, iso]:
            return [told(row, "Row {}", "The farm's log"), told(name, "{}", "No field named"), day(iso)]
    return []


def _hull(column: Column) -> Value | None:
    """The narrowest value that covers every row, or None if some row may be anything."""
    if isinstance(column, Numbers) and column.stated.all():
        hull = Range(column.low.min().item(), column.high.max().item())
        return hull if hull.low > 0 or hull.high < np.inf else None
    return reduce(or_, column.bits.tolist()) if isinstance(column, Choices) and column.stated.all() else None


def _choices(question: Question, known: Value | None) -> tuple[str, ...]:
    """Return the choices that fit `known`. A number has none, unless it is a fact of the field or its crop."""
    fact = question.fact
    if isinstance(fact, NumberFact) and fact.level not in (Level.FIELD, Level.CROP):
        return ()
    if known is None:
        return tuple(question.choices)
    values = (read_value(fact, choice) for choice in question.choices)
    return tuple(words(fact, both) for value in values if value and (both := overlap(value, known)))
