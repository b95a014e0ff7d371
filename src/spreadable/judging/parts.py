"""Named parts of a field. Two parts share no ground, unless their names say that they may."""

import re

import numpy as np

from spreadable.facts.work import acres, part
from spreadable.judging.known import Known
from spreadable.judging.runs import crosses_a_part, farm_number, field_number, whole_numbers
from spreadable.logic.columns import Choices, Numbers, loose_key, name_tokens

_OF_ANY_PART = {"side", "half", "end", "part", "section", "piece"}
_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_OPPOSITE = {"n": "s", "s": "n", "e": "w", "w": "e"}
_DIRECTION = re.compile(r"(?i)\W*(?:(n|s)(?:orth|outh)?)?[ .-]?(?:(e|w)(?:ast|est)?)?(?![a-z])")
_HALF = re.compile(r"(?i)half|1/2|½")


def part_key(name: str) -> str:
    """Return a key that is equal for two names of one part of a field, such as "E" and "east half"."""
    tokens = (_COMPASS.get(each, each) for each in name_tokens(name) if each not in _OF_ANY_PART)
    return loose_key(" ".join(tokens) or name)


def without_overlapping_parts(known: Known) -> Known:
    """Return `known` with `part` blanked where it may overlap another part. That pass may then overlap any."""
    return _without_crossing(_without_lists(known)) if part in known.rows.columns else known


def _without_lists(known: Known) -> Known:
    """Return `known` with `part` blanked where it lists other parts, as "A, B" does."""
    parts = known.rows[part]
    named = set(map(loose_key, parts.labels)) - {""}
    pieces = (re.split(r"(?i)[,;&+]|\band\b|(?<=\d)-(?=\d)", label) for label in parts.labels)
    is_list = np.array([len(each) > 1 and not named.isdisjoint(map(loose_key, each)) for each in pieces])
    return known.replaced(part, part.blanks(known.rows.size), "a list of parts", is_list[parts.codes])


def _without_crossing(known: Known) -> Known:
    """Return `known` with `part` blanked where it crosses a named half, as "NE corner" does "north half"."""
    rows, parts = known.rows, known.rows[part]
    directions = np.array(list(map(_direction, parts.labels)))
    is_half = np.array([bool(_HALF.search(each)) for each in parts.labels])
    fields = whole_numbers(rows, farm_number) << 32 | whole_numbers(rows, field_number) + 1
    crossing = np.zeros(rows.size, np.bool_)
    for side, opposite in _OPPOSITE.items():
        half = is_half & (directions == side)
        others = ~half & np.array([bool(each) and opposite not in each for each in directions])
        crossing |= others[parts.codes] & np.isin(fields, fields[half[parts.codes]])
    if not crossing.any():
        return known
    known = known.with_columns({crosses_a_part: Choices.marking(crossing)})
    known = known.filled(acres, Numbers.constant(acres.anything, rows.size), "parts that cross", crossing)
    return known.replaced(part, part.blanks(rows.size), "parts that cross", crossing)


def _direction(name: str) -> str:
    """Return "n" for "North 20", "se" for "SE corner", and "" for a name with no direction."""
    match = _DIRECTION.match(name)
    return "".join(match.groups("")).lower() if match else ""
