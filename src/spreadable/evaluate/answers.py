"""Answers to the open questions, and how they fill blanks in the other facts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import InputError, Problem
from spreadable.evaluate.layering import layer, narrows, over
from spreadable.evaluate.subjects import KEYS, Subject, subjects_at
from spreadable.facts.fact import AnyFact, Fact, Level
from spreadable.facts.soil import field, field_meant
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import incorporation_hours, load_gal, load_ton, method, solids_pct
from spreadable.farm.names import NOWHERE, Names
from spreadable.judging.known import Known, Value, column_of
from spreadable.logic.columns import Column, Texts, loose_key
from spreadable.logic.terms import Input, Rows

TABS = {
    Level.FARM: "Farm",
    Level.FIELD: "Fields",
    Level.CROP: "Crops",
    Level.DAY: "Days",
    Level.METHOD: "Methods",
    Level.PASS: "Applications",
}
EVERY: Subject = ()
"""The subject of a default answer, which applies to every subject without an answer of its own."""
DONT_KNOW = "don't know"
MAY_NARROW = (Level.FIELD, Level.DAY, Level.PASS)
"""The levels at which an answer for one subject may narrow a range that the log or the fields table gives."""


class Answer(Struct, frozen=True):
    text: str
    value: Value | None
    """None for "don't know", unreadable text, or two answers that differ. The default answer then does not apply."""


class Answers(Struct):
    file: str = ""
    given: dict[Level, dict[Subject, dict[AnyFact, Answer]]] = msgspec.field(
        default_factory=lambda: {level: {} for level in TABS}
    )
    """A subject's farm is blank if the sheet was written for a single farm."""
    problems: list[Problem] = []
    for_one_farm: bool = False

    def adding(
        self, level: Level, subjects: Iterable[Subject], cells: Mapping[AnyFact, Answer], fields: Names
    ) -> "Answers":
        """Return a copy with the answers in `cells` added to each of `subjects`, reusing its row if it has one."""
        tab, key = dict(self.given[level]), subject_key(level, fields, one_farm=self.for_one_farm)
        spelt = {key(subject): subject for subject in tab if subject != EVERY}
        for subject in subjects:
            alone = self.for_one_farm and level is Level.FARM
            row = EVERY if alone else spelt.get(key(subject), subject)
            tab[row] = {**tab.get(row, {}), **cells}
        return replace(self, given={**self.given, level: tab})

    def cover(self, fact: AnyFact, subjects: Iterable[Subject], fields: Names) -> list[bool]:
        """Whether each subject has an answer, if only "don't know"."""
        answered = [subject for subject, cells in self.given[fact.level].items() if fact in cells]
        key = subject_key(fact.level, fields, one_farm=self.for_one_farm)
        keys, for_all = set(map(key, answered)), EVERY in answered
        return [for_all or key(subject) in keys for subject in subjects]


def may_answer_for_all(fact: Fact[Any]) -> bool:
    """Return whether `fact` may have a default answer. One rate or one form for every pass, for example, may not."""
    return fact in (method, load_gal, load_ton) or (
        fact.level is not Level.PASS and fact not in (solids_pct, field_meant)
    )


def answered_fields(rows: Rows, answers: Answers) -> Texts:
    """Return each row's field, from `answers` where the row names none."""
    if not any(field in cells for cells in answers.given[Level.PASS].values()):
        return rows[field]
    return rows[field].where(rows.stated(field), _columns(rows, Level.PASS, answers, Names())[0][field])


def fields_meant(answers: Answers) -> Iterator[tuple[str, str]]:
    """Yield each doubtful name that `answers` settles, with the field that it means."""
    for subject, cells in answers.given[Level.FIELD].items():
        if subject != EVERY and field_meant in cells:
            yield subject[-1], cells[field_meant].text


def with_answers(known: Known, answers: Answers, fields: Names) -> tuple[Known, list[Problem]]:
    """Return `known` with its blanks filled from `answers`, and warnings of those that could not be used.

    Applications come first, since their answers say which day, field and method a row belongs to.
    """
    warnings = []
    for level in sorted(TABS, key=lambda level: level is not Level.PASS):
        if answers.given[level]:
            own, for_all, unused = _columns(known.rows, level, answers, fields)
            warnings += unused
            if level in MAY_NARROW:  # A day's state of the ground also answers for its frost and snow.
                known = _narrowed(known, layer(own, answers.file)[0].rows if level is Level.DAY else own, answers.file)
            for rows in (own, for_all):
                known = over(known, layer(rows, answers.file)[0])
    return known, warnings


def subject_key(level: Level, fields: Names, *, one_farm: bool) -> Callable[[Subject], object]:
    """Return a function whose value is the same for two spellings of one subject. A field is resolved among `fields`.

    With one farm its name does not matter, so that a log may be renamed.
    """

    def key(part: str, text: str) -> object:
        return place if part == "Field" and (place := fields.place(text)) != NOWHERE else loose_key(text)

    return lambda subject: tuple(map(key, KEYS[level], subject))[one_farm:]


def is_one_farm(rows: Rows, answers: Answers) -> bool:
    logged = len(np.unique(rows[farm].names().codes))
    if logged > 1 and answers.for_one_farm:
        raise InputError(
            f"{answers.file} was written for one farm, and these logs hold {logged}. Write a new sheet for them."
        )
    return logged == 1 and (answers.for_one_farm or not any(answers.given.values()))


def _columns(rows: Rows, level: Level, answers: Answers, fields: Names) -> tuple[Rows, Rows, list[Problem]]:
    """Return, at one level, each row's own answers, the default answers, and warnings about unused answers."""
    tab, key = answers.given[level], subject_key(level, fields, one_farm=is_one_farm(rows, answers))
    by_key: dict[object, dict[AnyFact, Answer]] = {}
    warnings = []
    for subject in (each for each in tab if each != EVERY):
        for fact in merge_into(by_key.setdefault(key(subject), {}), tab[subject]):
            message = f"Two rows answer {fact.name} differently for {_spoken(subject)}, so it is unknown."
            warnings.append(Problem(message, "Keep one.", answers.file, TABS[level]))
    logged = subjects_at(level, rows)
    keys = list(map(key, logged.values))
    found = [by_key.get(each, {}) for each in keys]

    own: dict[Input[Any], Column] = {}
    for fact in dict.fromkeys(fact for cells in found for fact in cells):
        own[fact] = column_of(fact, [cells[fact].value if fact in cells else None for cells in found]).take(
            logged.codes
        )
    for_all: dict[Input[Any], Column] = {
        fact: column_of(fact, [None if fact in cells else answer.value for cells in found]).take(logged.codes)
        for fact, answer in tab.get(EVERY, {}).items()
    }
    for columns in (own, for_all):
        _keep_surface_passes_on_top(rows, columns)
    matched = set(keys)
    if unmatched := [subject for subject in tab if subject != EVERY and key(subject) not in matched]:
        message = f"{len(unmatched)} of the answered rows match nothing in the log, such as {_spoken(unmatched[0])}."
        warnings.append(Problem(message, "They are kept, and not used.", answers.file, TABS[level]))
    return Rows(rows.size, own), Rows(rows.size, for_all), warnings


def merge_into(cells: dict[AnyFact, Answer], more: Mapping[AnyFact, Answer]) -> list[AnyFact]:
    """Add `more` answers to one subject's `cells`. Return the facts on which they differ, which become unknown."""
    differing = [fact for fact, answer in more.items() if cells.setdefault(fact, answer).value != answer.value]
    cells.update({fact: Answer(f"{cells[fact].text} or {more[fact].text}", None) for fact in differing})
    return differing


def _spoken(subject: Subject) -> str:
    return ", ".join(filter(None, subject))


def _keep_surface_passes_on_top(rows: Rows, columns: dict[Input[Any], Any]) -> None:
    """Blank `incorporation_hours` in `columns` for passes that may be on the surface, as it would imply tillage."""
    if incorporation_hours in columns:
        worked_in = ~rows[method].may_be(method.bits("surface"))
        columns[incorporation_hours] = columns[incorporation_hours].where(
            worked_in, incorporation_hours.blanks(rows.size)
        )


def _narrowed(known: Known, answered: Rows, origin: str) -> Known:
    for fact, column in answered.columns.items():
        given = known.rows.given(fact)
        if isinstance(fact, Fact) and not isinstance(given, Texts):
            known = known.replaced(fact, column, origin, narrows(column, given) & given.uncertain)
    return known
