"""NR 151.04: the P Index standard, which binds every farm on any ground."""

from collections.abc import Iterator

from spreadable.facts.fertility import p_index, rotation_p_index
from spreadable.law.approved_plan import MEAN_INDEX_READING, as_planned, mean_p_index_within
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import spread
from spreadable.law.rule import CHECKED, Duty, Figure, Provision, Rule
from spreadable.logic.conditions import when
from spreadable.logic.units import COUNT

CITE = "NR 151.04(2)"
MEAN = Figure(6, COUNT, "the highest mean P Index", CITE, CHECKED)
ANY_YEAR = Figure(12, COUNT, "the highest P Index of one year", CITE, CHECKED)

_READING = (
    "The index is the approved plan's, and is not computed. The standard binds the field, so nothing may be spread on "
    "one that fails it. An equivalent method that DNR approves under sub. (3) is not offered."
)


def provisions() -> Iterator[Provision]:
    yield Rule(
        name="mean-p-index",
        cite=CITE,
        summary=f"A field's P Index must average {MEAN} or less over the accounting period.",
        evidence=CHECKED,
        applies=spread,
        requires=mean_p_index_within(MEAN),
        unless=as_planned(rotation_p_index),
        says=(Saying(Cause.SOIL_P, f"A field whose P Index averages over {MEAN} is closed."),),
        reading=f"The rotation stands for the accounting period. {MEAN_INDEX_READING} {_READING}",
    )
    yield Rule(
        name="yearly-p-index",
        cite=CITE,
        summary=f"A field's P Index may not pass {ANY_YEAR} in any year.",
        evidence=CHECKED,
        applies=spread,
        requires=p_index <= ANY_YEAR,
        unless=as_planned(p_index),
        says=(Saying(Cause.SOIL_P, f"A field whose P Index is over {ANY_YEAR} this year is closed."),),
        reading=f"Only the application's own crop year is tested. {_READING}",
    )
    yield Duty(
        name="keep-p-index",
        cite=CITE,
        summary=f"The field's P Index must average {MEAN} or less, and never pass {ANY_YEAR} in a year.",
        evidence=CHECKED,
        applies=spread & when(p_index.stated, ~rotation_p_index.stated, as_planned(p_index)),
    )
