"""A proposed rank of each field on thin soil, for the risk of pathogens reaching groundwater. The method is our own."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import bedrock_ft, texture
from spreadable.facts.surroundings import community_well_ft, conduit_ft, private_well_ft
from spreadable.land.coverages import spelled_out
from spreadable.land.site import Layer, Site, Zones
from spreadable.land.zones import zone
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows

Rank = Literal["low", "medium", "high"]

DEPTHS_FT = (2, 3)
"""Thin soil scores a point, and another for each of these that it is under."""
DISTANCES_FT = (300, 1_000)
"""A conduit scores a point for each of these that it is within, and so does a well."""
TEXTURE_POINTS = {
    **dict.fromkeys(("sand", "loamy sand", "sandy loam", "muck", "peat"), 2),
    **dict.fromkeys(("loam", "silt loam", "silt", "sandy clay loam"), 1),
    **dict.fromkeys(("clay loam", "silty clay loam", "sandy clay", "silty clay", "clay"), 0),
}
MEDIUM_FROM, HIGH_FROM = 3, 6

_DISTANCES = (conduit_ft, private_well_ft, community_well_ft)


class Ranking(Struct, frozen=True):
    field: str
    rank: Rank
    reasons: tuple[str, ...]
    """A sentence for each of depth, texture, conduits and wells, and one for the total."""


class _Score(NamedTuple):
    points: int
    """The most that it could be."""
    fewest: int
    finding: str

    def __str__(self) -> str:
        doubt = ", counted at its worst" if self.fewest < self.points else ""
        return f"{self.finding[0].upper()}{self.finding[1:]}{doubt}: {self.points} point{'s' * (self.points != 1)}."


def propose_ranks(site: Site, thin_ft: float) -> list[Ranking]:
    """Return a rank for each field that may have soil under `thin_ft` deep, by the riskiest spot on that soil."""
    cuts = {bedrock_ft: (*DEPTHS_FT, thin_ft), **dict.fromkeys(_DISTANCES, DISTANCES_FT)}
    zones = zone(replace(site, rasters={Layer.BEDROCK: site.rasters.get(Layer.BEDROCK, ())}), cuts)
    facts = _own_first(site, zones)
    spots: dict[int, list[list[_Score]]] = {}
    for row in np.flatnonzero(facts[bedrock_ft].low < thin_ft).tolist():
        spots.setdefault(zones.field.item(row), []).append(list(_scores(facts, row, thin_ft)))
    return [_ranked(site.fields.names[field], max(scores, key=_total)) for field, scores in spots.items()]


def _own_first(site: Site, zones: Zones) -> Rows:
    """Return each zone's facts: its field's own where they are stated, and else the map's."""
    own = spelled_out(site.fields.facts).take(zones.field)
    facts: tuple[Input[Any], ...] = (bedrock_ft, texture, *_DISTANCES)
    return Rows(own.size, {fact: own.given(fact).where(own.stated(fact), zones.facts.given(fact)) for fact in facts})


def _scores(facts: Rows, row: int, thin_ft: float) -> Iterator[_Score]:
    depth = facts[bedrock_ft].at(row)
    most, fewest = (int(end < thin_ft) + sum(end < edge for edge in DEPTHS_FT) for end in (depth.low, depth.high))
    yield _Score(most, fewest, _finding(bedrock_ft, depth))

    textures = texture.named(facts[texture].at(row))
    points = [TEXTURE_POINTS[each] for each in textures]
    named = "unknown" if len(textures) == len(texture.options) else " or ".join(textures)
    yield _Score(max(points), min(points), f"{texture.label} is {named}")

    conduit, *wells = (_nearness(fact, facts[fact].at(row)) for fact in _DISTANCES)
    yield conduit
    yield max(wells)


def _nearness(fact: NumberFact, distance: Range) -> _Score:
    most, fewest = (sum(end <= edge for edge in DISTANCES_FT) for end in (distance.low, distance.high))
    return _Score(most, fewest, _finding(fact, distance))


def _finding(fact: NumberFact, value: Range) -> str:
    return f"{fact.label} is {value.words(fact.unit)}"


def _total(scores: list[_Score]) -> int:
    return sum(score.points for score in scores)


def _ranked(field: str, scores: list[_Score]) -> Ranking:
    total = _total(scores)
    rank: Rank = "high" if total >= HIGH_FROM else "medium" if total >= MEDIUM_FROM else "low"
    in_all = f"In all {total}: medium starts at {MEDIUM_FROM} points, and high at {HIGH_FROM}."
    return Ranking(field, rank, (*map(str, scores), in_all))
