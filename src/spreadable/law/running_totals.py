"""The running totals that rules compare against. Rules declare them here, and `judging` adds them up."""

from enum import Enum
from functools import cached_property

from spreadable.logic.conditions import Condition
from spreadable.logic.terms import ChoiceInput, Number, NumberInput, RoundedSum, term_class

WEEK = 7
"""The days in a week's total."""
NEW_WINTER = 701
"""The month and day on which a winter's total starts afresh."""


class Period(Enum):
    DAY = "that day"
    WEEK = f"in {WEEK} days"
    """The application's day and the six before."""
    WINTER = "that winter"
    """From 1 July, so that no winter is cut at the new year."""
    CROP_YEAR = "in the crop year"


@term_class
class Earlier(NumberInput):
    """The total of the earlier applications that `counts` picks, at the spot under this one that got the most."""

    what: str
    amount: Number
    counts: Condition
    period: Period

    @cached_property
    def with_this(self) -> Number:
        return RoundedSum(label=f"the {self.what} {self.period.value}", unit=self.unit, left=self, right=self.amount)


def earlier(what: str, amount: Number, period: Period, *, counts: Condition) -> Earlier:
    label = f"the earlier {what} {period.value}"
    return Earlier(label=label, unit=amount.unit, what=what, amount=amount, counts=counts, period=period)


side_by_side = ChoiceInput(
    label="passes side by side",
    phrases=("no earlier pass is taken to lie beside this one", "earlier passes are taken to lie beside this one"),
    blank=("no",),
)
"""Whether a total left out earlier passes because their acres fit in the field beside this one's."""

SIDE_BY_SIDE = (
    "The acres of this pass and of earlier ones fit in the field, so they are taken to lie side by side. "
    "Where they overlapped, their rates add up."
)
