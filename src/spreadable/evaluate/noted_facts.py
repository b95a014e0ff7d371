"""Widens the stated facts of the ground or the method where a row's note contradicts them."""

import math
import re
from typing import Any

import numpy as np

from spreadable.evaluate.field_zones import figures_for
from spreadable.evaluate.layering import either
from spreadable.evaluate.note_claims import STEMS, claims_in
from spreadable.facts import soil, surroundings, work
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.judging.known import Known, column_of, constant
from spreadable.law.books import Law
from spreadable.logic.columns import Choices, Column, Mask, Numbers, Texts


def with_notes(law: Law, known: Known) -> tuple[Known, Mask]:
    """Return `known` widened to include what each row's note claims, and the rows where a stated value changed."""
    changed = np.zeros(known.rows.size, np.bool_)
    for fact, noted in _claims(known.rows.given(work.notes)).items():
        given: Any = known.rows.columns.get(fact) or fact.blanks(known.rows.size)
        is_own = known.came_from(fact, "the log", "the farm's log")
        if isinstance(fact, ChoiceFact):
            doubted, for_blanks = _against_a_choice(fact, given, noted, is_own)
        elif fact is work.depth_in:
            doubted, for_blanks = ~is_own & ((noted.high < given.low) | (noted.low > given.high)), given
        elif fact is work.incorporation_hours:
            doubted, for_blanks = noted.low > given.high, given
        else:
            doubted, for_blanks = _against_a_distance(law, known, fact, noted, is_own)
        widened: Any = either(given, noted)
        known = known.replaced(fact, widened.where(given.stated, for_blanks), "the row's note", doubted)
        changed |= doubted & given.stated
    return known, changed


def _claims(notes: Texts) -> dict[NumberFact | ChoiceFact, Any]:
    """Return a column for each fact that some of the `notes` speak of."""
    texts = [each.lower() for each in notes.labels]
    every = "\n".join(texts)
    if not (stems := "|".join(each for each in STEMS.split() if each in every)):
        return {}
    worth_reading = re.compile(stems).search
    claims = {code: dict(claims_in(text)) for code, text in enumerate(texts) if worth_reading(text)}
    places = np.zeros(len(texts), np.int64)
    places[list(claims)] = np.arange(1, len(claims) + 1)
    return {
        fact: column_of(fact, [None, *(each.get(fact) for each in claims.values())]).take(places[notes.codes])
        for fact in dict.fromkeys(fact for each in claims.values() for fact in each)
    }


def _against_a_choice(fact: ChoiceFact, given: Choices, noted: Choices, is_own: Mask) -> tuple[Mask, Column]:
    """Return the rows where the note contradicts a choice, and the value to use there if the fact is blank.

    A method stated in the row itself is doubted only if the note says that manure may lie on the surface.
    """
    is_worse = noted.may_be(fact.bits("surface")) if fact is work.method else noted.stated
    doubted = noted.stated & (given.bits & noted.bits == 0) & (is_worse | (given.stated & ~is_own))
    return doubted, constant(fact.bits(*fact.blank or fact.options), len(doubted))


def _against_a_distance(law: Law, known: Known, fact: NumberFact, noted: Numbers, is_own: Mask) -> tuple[Mask, Column]:
    """Return the rows where the note gives a shorter distance, and the value to use there if the fact is blank.

    That value is any distance, or at least the note's where `setbacks_kept` is yes. A blank is left alone if the note's
    distance exceeds every threshold of the law, or is a depth to rock above 0.
    """
    figures = (feet for each, feet in figures_for(law, known.rows, any_job=True) if each is fact)
    widest = 0 if fact is soil.bedrock_ft else max(figures, default=0)
    given, kept = known.rows.given(fact), surroundings.setbacks_kept
    is_nearer = np.where(given.stated, noted.low < given.low, noted.low <= widest)
    least = np.where(known.rows.given(kept).bits == kept.bits("yes"), noted.low, 0)
    return is_nearer & ~is_own, Numbers(least, least + math.inf)
