"""How a rule tells a farmer what is wrong: the cause on the ground, and one plain sentence."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from spreadable.facts.fact import NumberFact
from spreadable.facts.surroundings import DISTANCES
from spreadable.logic.conditions import ALWAYS, Condition
from spreadable.logic.derived import Vouched
from spreadable.logic.terms import Number, Term


class Cause(StrEnum):
    """What stands in a job's way. Rules that share one are told as one reason."""

    FEATURE = "a well, a conduit or water"
    THIN_SOIL = "thin soil"
    WATER_TABLE = "the water table"
    SLOPE = "the slope"
    FLOODWAY = "the floodway"
    WINTER = "frost or snow"
    SEASON = "the season"
    RAIN = "the forecast"
    WET_SOIL = "wet soil"
    RUNOFF = "runoff"
    PLAN = "the plan"
    SURVEY = "the field's survey"
    SAMPLE = "the manure's sample"
    SOIL_P = "the soil's phosphorus"
    YEARS_N = "the year's N"
    FALL_N = "the fall's N"
    P2O5 = "the phosphorus spread"
    RATE = "the rate"
    SURFACE_RATE = "the rate on the surface"
    DEPTH = "the depth"
    ON_THE_SURFACE = "manure on the surface"
    NEAR_WATER = "the practice near water"
    TILLAGE = "the tillage"
    UNKNOWN = "an open question"

    @property
    def is_of_the_job(self) -> bool:
        """Whether another way of doing the job could mend it, on the same ground and day."""
        return self in _OF_THE_JOB


_OF_THE_JOB = {
    *(Cause.FEATURE, Cause.YEARS_N, Cause.FALL_N, Cause.P2O5, Cause.RATE, Cause.SURFACE_RATE, Cause.DEPTH),
    *(Cause.ON_THE_SURFACE, Cause.NEAR_WATER, Cause.TILLAGE),
}


@dataclass(frozen=True, eq=False)
class Saying:
    """A rule's sentence for one way of breaking it. It states the rule, so it is true of a doubtful job too."""

    cause: Cause
    sentence: str
    """`{limit}` is the first figure in `when`, as the edition and the soil have it. `{0}` is the first of `shows`."""
    when: Condition = ALWAYS
    """Which way of breaking the rule this is, if there are several."""
    shows: tuple[Number, ...] = ()


KEEP_AWAY = Saying(Cause.FEATURE, "Stay {distance} from {feature}.")
"""The saying for a setback. It is given once for each distance in the rule's condition."""


def distance_of(term: Term[Any]) -> NumberFact | None:
    """Return the distance to a feature that `term` measures, if it is one."""
    fact = term.of if isinstance(term, Vouched) else term
    return fact if isinstance(fact, NumberFact) and fact in DISTANCES else None
