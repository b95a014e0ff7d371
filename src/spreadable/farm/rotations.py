"""The crops that a field's rotation gives to the years that the crops table does not list."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from spreadable.logic.ranges import Range
from spreadable.nutrients.budget_inputs import Crops, Planting
from spreadable.nutrients.tables import CROPS

_YEARS_AHEAD = 25
"""How far a rotation is followed, past its start or the last listed year."""


def crops_by_year(rotation: str) -> list[list[str]]:
    """Split a stored rotation into each year's crops. Commas separate years, and "/" two crops of one year."""
    return [[name.strip() for name in year.split("/")] for year in rotation.split(",")]


def usual_goals(plantings: Iterable[Planting]) -> dict[str | None, Range]:
    """Return the median yield goal of each crop that has any. Of two middle ones, the lower."""
    goals = defaultdict(list)
    for each in plantings:
        if each.crop and each.yield_goal:
            goals[each.crop].append(each.yield_goal)
    return {crop: sorted(own, key=lambda goal: goal.low)[(len(own) - 1) // 2] for crop, own in goals.items()}


def with_rotation(
    crops: Crops, rotation: Sequence[Sequence[str]], start: int, goals: Mapping[str | None, Range]
) -> Crops:
    """Return `crops` with unlisted years from `start` on filled from `rotation`.

    A yield goal is the field's latest for that crop, or else comes from `goals`.
    """
    goals = {**goals, **{each.crop: each.yield_goal for each in crops.plantings if each.yield_goal}}
    last = max([start, *(each.year for each in crops.plantings)]) + _YEARS_AHEAD
    added = [
        Planting(year, name if name in CROPS else None, goals.get(name), by_rotation=True)
        for year in range(start, last + 1)
        if not crops.grown(year)
        for name in rotation[(year - start) % len(rotation)]
    ]
    plantings = sorted([*crops.plantings, *added], key=lambda each: each.year)
    return replace(crops, plantings=plantings, first_cycle=range(start, start + len(rotation)))
