"""What layers of polygons say of each face, where they overlap, disagree or leave gaps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spreadable.facts.soil import bedrock_ft, bedrock_source
from spreadable.land.faces import Faces
from spreadable.land.site import Features
from spreadable.logic.columns import Choices, Floats, Ints, Numbers
from spreadable.logic.terms import Input

Facts = dict[Input[Any], Numbers | Choices]


def read(coverages: Sequence[Features], faces: Faces) -> Facts:
    """Each fact from the first coverage that states it at the face. It is blank where none does.

    Probes come first. One that met no rock keeps whatever part of the map's depth it has not ruled out.
    Dust is read as its host, so that a hairline gap between two polygons is not taken for unmapped ground.
    """
    facts = _first_stated(coverages, faces)
    depth, source = facts.get(bedrock_ft), facts.get(bedrock_source)
    if isinstance(depth, Numbers) and isinstance(source, Choices):
        no_rock = np.isinf(depth.high) & (source.bits == bedrock_source.bits("infield"))
        if no_rock.any() and isinstance(mapped := _first_stated(coverages[1:], faces).get(bedrock_ft), Numbers):
            agreed = Numbers(np.fmax(depth.low, mapped.low), mapped.high)
            facts[bedrock_ft] = agreed.where(no_rock & (agreed.low <= agreed.high), depth)
    return {fact: column.take(faces.hosts) for fact, column in facts.items()}


def _first_stated(coverages: Sequence[Features], faces: Faces) -> Facts:
    facts: Facts = {}
    for coverage in coverages:
        face, polygon = faces.inside(coverage.shapes)
        for fact, column in coverage.facts.columns.items():
            if isinstance(column, Numbers):
                fill(facts, fact, _agreed_range(column.take(polygon), face, len(faces)))
            elif isinstance(column, Choices):
                fill(facts, fact, _agreed_options(column.take(polygon), face, len(faces)))
    return facts


def fill(facts: Facts, fact: Input[Any], values: Numbers | Choices) -> None:
    """Put these values in the fact's blanks."""
    known: Any = facts.get(fact, values)
    facts[fact] = known.where(known.stated, values)


def span(ranges: Numbers, group: Ints, size: int) -> Numbers:
    """For each group, the range that holds all of its ranges."""
    return Numbers(_fold(np.fmin, ranges.low, group, size), _fold(np.fmax, ranges.high, group, size))


def _agreed_range(said: Numbers, face: Ints, size: int) -> Numbers:
    """What the polygons over each face have in common, or else the range between them."""
    common = Numbers(_fold(np.fmax, said.low, face, size), _fold(np.fmin, said.high, face, size))
    return common.where(common.low <= common.high, span(said, face, size))


def _agreed_options(said: Choices, face: Ints, size: int) -> Choices:
    """The options that the polygons over each face have in common, or else all of theirs."""
    face, bits = face[said.stated], said.bits[said.stated]
    either = np.zeros(size, np.uint32)
    np.bitwise_or.at(either, face, bits)
    common = either.copy()
    np.bitwise_and.at(common, face, bits)
    return Choices(np.where(common, common, either))


def _fold(pick: np.ufunc, values: Floats, group: Ints, size: int) -> Floats:
    picked = np.full(size, np.nan)
    pick.at(picked, group, values)
    return picked
