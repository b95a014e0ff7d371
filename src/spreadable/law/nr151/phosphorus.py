"""NR 151.04: the P Index standard, which binds every farm on any ground."""

from collections.abc import Iterator

from spreadable.facts.fertility import p_index, rotation_p_index
from spreadable.law.common import spread
from spreadable.law.rule import CHECKED, Duty, Figure, Provision, Rule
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
        applies=spread & rotation_p_index.stated,
        requires=rotation_p_index <= MEAN,
        reading=f"The rotation stands for the accounting period. {_READING}",
    )
    yield Rule(
        name="yearly-p-index",
        cite=CITE,
        summary=f"A field's P Index may not pass {ANY_YEAR} in any year.",
        evidence=CHECKED,
        applies=spread & p_index.stated,
        requires=p_index <= ANY_YEAR,
        reading=f"Only the application's own crop year is tested. {_READING}",
    )
    yield Duty(
        name="keep-p-index",
        cite=CITE,
        summary=f"The field's P Index must average {MEAN} or less, and never pass {ANY_YEAR} in a year.",
        evidence=CHECKED,
        applies=spread & ~(rotation_p_index.stated & p_index.stated),
    )
