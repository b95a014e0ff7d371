"""A small world of five inputs, random conditions and rows in it, and their meaning by brute force."""

import math
import operator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from spreadable.logic.batch import Batch
from spreadable.logic.columns import Choices, Numbers
from spreadable.logic.conditions import Condition, all_of, any_of, when
from spreadable.logic.diagrams import Diagrams, Groups
from spreadable.logic.ranges import Range
from spreadable.logic.terms import ChoiceInput, NumberInput, Rows
from spreadable.logic.units import FEET, INCHES, Quantity

depth = NumberInput(label="the depth", unit=FEET)
width = NumberInput(label="the width", unit=FEET)
colour = ChoiceInput(label="the colour", options=("red", "green", "blue"))
wet = ChoiceInput(label="wetness")
cold = ChoiceInput(label="cold")

LIMITS = (1, 2, 3)
LENGTHS = (0, 1, 1.5, 2, 2.5, 3, 9)
"""Below, on and above every limit."""
VALUES = {depth: LENGTHS, width: LENGTHS, colour: colour.options, wet: wet.options, cold: cold.options}
WORLDS = dict(zip(VALUES, np.meshgrid(*VALUES.values(), indexing="ij"), strict=True))
"""Every combination of values, with an axis for each input."""


@dataclass(frozen=True)
class Claim:
    condition: Condition
    truth: np.ndarray
    """Whether it holds in each world, worked out beside the condition and never from it."""


def random_claim(random, nesting=3):
    if not nesting or random.random() < 0.15:
        return _random_test(random)
    parts = [random_claim(random, nesting - 1) for _ in range(3)]
    a, b, c = parts
    some = parts[: random.randint(2, 3)]
    return random.choice(
        [
            Claim(all_of(*(each.condition for each in some)), all_hold(some)),
            Claim(any_of(*(each.condition for each in some)), reduce(operator.or_, (each.truth for each in some))),
            Claim(~a.condition | b.condition, ~a.truth | b.truth),
            Claim((~a.condition).called("so", "not so"), ~a.truth),
            Claim(when(a.condition, b.condition, c.condition), np.where(a.truth, b.truth, c.truth)),
        ]
    )


def _random_test(random):
    term = random.choice(list(VALUES))
    if isinstance(term, ChoiceInput):
        options = random.sample(term.options, random.randint(1, len(term.options) - 1))
        return Claim(term.is_(*options), np.isin(WORLDS[term], options))
    compare, feet = random.choice([operator.lt, operator.le, operator.gt, operator.ge]), random.choice(LIMITS)
    limit = random.choice([Quantity(feet, FEET), Quantity(12 * feet, INCHES)])
    return Claim(compare(term, limit), compare(WORLDS[term], feet))


def all_hold(claims):
    return reduce(operator.and_, (claim.truth for claim in claims), np.ones_like(WORLDS[depth], bool))


def random_row(random):
    """For each input, the values that it may have. None is a blank."""
    row = {}
    for term, values in VALUES.items():
        first = random.randrange(len(values))
        several = values[first : random.randint(first + 1, len(values))]
        if isinstance(term, ChoiceInput):
            several = random.sample(values, len(several))
        row[term] = random.choice([None, [values[first]], several])
    return row


def in_row(truth, row):
    """The part of a truth table that a row leaves possible."""
    return truth[np.ix_(*([values.index(each) for each in row[term] or values] for term, values in VALUES.items()))]


def column(term, rows):
    if isinstance(term, ChoiceInput):
        return Choices.of(term.bits(*row[term] or ()) for row in rows)
    return Numbers.of(
        [row[term] and Range(row[term][0], math.inf if 9 in row[term] else row[term][-1]) for row in rows]
    )


def batch_of(claims, rows):
    groups = Groups(Diagrams([claim.condition for claim in claims]))
    return Batch(groups, Rows(len(rows), {term: column(term, rows) for term in VALUES}))


def one_row(conditions, values):
    """A batch of one row, from a range, a number or an option for some inputs."""
    columns = {
        term: Choices.of([term.bits(*value.split("|"))])
        if isinstance(value, str)
        else Numbers.of([value if isinstance(value, Range) else Range.exactly(value)])
        for term, value in values.items()
    }
    return Batch(Groups(Diagrams(conditions)), Rows(1, columns))
