"""The opening of an interview with no log: the day, the amount, the method and the field."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from spreadable.checking.asking.answers import Answer
from spreadable.checking.asking.foreseen import foreseen
from spreadable.checking.asking.prompts import UNKNOWN, Prompt, Reply, is_unknown, read_amount
from spreadable.checking.inputs import Inputs
from spreadable.checking.options import today
from spreadable.facts.fact import Fact, TextFact
from spreadable.facts.soil import field
from spreadable.facts.work import acres, date, loads, method, rate_gal_ac, total_gal, total_ton
from spreadable.files.cells.values import read_cell, read_value, reader_for
from spreadable.judging.amounts import RATES
from spreadable.judging.known import Value, words
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import day_number

AMOUNTS = (*RATES, total_gal, total_ton, loads)
_OVER_ACRES = re.compile(r"(?i)(.+?) (?:on|over) (.+?) ?(?:ac|acres?)")


def opening(inputs: Inputs, told: Mapping[Fact[Any], Value | None]) -> Prompt | None:
    """The first thing that the job's description lacks."""
    day = told.get(date)
    done = isinstance(day, Range) and day.high < day_number(today())
    if date not in told:
        return Prompt(date, "On what date is the spreading?", default="today")
    if not any(fact in told for fact in AMOUNTS):
        note = 'In gallons or tons: "13,500 gal" or "20 tons". Or give the whole: "400,000 gal on 35 acres".'
        return Prompt(rate_gal_ac, f"How much {'went' if done else 'will go'} on each acre?", note=note)
    if method not in told:
        return Prompt(method, method.question if done else foreseen(method), method.options)
    fields = names(field, [inputs.fields.rows, *([inputs.farm.fields] if inputs.farm else [])])
    return Prompt(field, field.question, fields) if fields and field not in told else None


def read_opening(prompt: Prompt, text: str) -> Reply:
    """A reply may say more than was asked: "400,000 gal on 35 acres", or "injected 6 in"."""
    if prompt.fact in RATES:
        if (whole := _OVER_ACRES.fullmatch(text.strip())) and not any(map(is_unknown, whole.groups())):
            return read_amount(whole[1], (total_gal, total_ton)) | {
                acres: Answer(whole[2], read_value(acres, whole[2]))
            }
        return dict.fromkeys(RATES, UNKNOWN) | prompt.read(text)
    reply = prompt.read(text)
    if prompt.fact is method and reply[method] is not UNKNOWN:
        stated = read_cell(reader_for(method), text).values
        return {fact: Answer(words(fact, value), value) for fact, value in stated.items()}
    return reply


def names(fact: TextFact, tables: Collection[Rows]) -> tuple[str, ...]:
    """Each field or source that the tables list, once."""
    return tuple(filter(None, dict.fromkeys(rows[fact].at(row) for rows in tables for row in range(rows.size))))
