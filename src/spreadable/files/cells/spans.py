"""The ways to write a range, whether of numbers or of dates."""

import math
import re
from dataclasses import dataclass

from spreadable.logic.ranges import HAIR, Range

_OVER = r"(?:>|over |above |more than |greater than |deeper than |beyond |after )\s*"
_UNDER = r"(?:<|under |below |less than |before )\s*"
_AT_LEAST = r"(?:>=|=>|at least |min\.? |minimum |on or after )\s*"
_AT_MOST = r"(?:<=|=<|at most |up to |within |no more than |max\.? |maximum |on or before |by )\s*"


def _shapes(to: str) -> list[re.Pattern[str]]:
    return [
        re.compile(shape)
        for shape in (
            r"(?P<over>between) (?P<low>.+) (?P<under>and) (?P<high>.+)",
            rf"{_AT_MOST}(?P<high>.+)",
            rf"(?:(?P<closed>{_AT_LEAST})|from |(?P<over>{_OVER}))?(?P<low>.+?)(?:{to})"
            rf"(?:<=\s*|(?P<under>{_UNDER}))?(?P<high>.+)",
            rf"(?:{_AT_LEAST}|(?P<over>{_OVER}))(?P<low>.+)",
            rf"(?P<under>{_UNDER})(?P<high>.+)",
            r"(?P<low>.+?) ?(?:\+|(?:or|and) (?:more|over|greater|deeper|later|up))",
            r"(?P<low>.+?) ?\+ ?(?P<unit>\D+)",
            r"(?P<high>.+) (?:or|and) (?:less|under|fewer|earlier|sooner)",
        )
    ]


OF_NUMBERS = _shapes(r" to |(?<!\de) ?- ?(?=[\d.<])")
OF_DATES = _shapes(r" (?:to|through|thru|-) ")


@dataclass(frozen=True)
class Span:
    """A range whose ends are still text. An empty end is unbounded."""

    low: str
    high: str
    open_low: bool = False
    open_high: bool = False
    closed: bool = False
    """Whether it says that its low end is included."""

    @classmethod
    def of(cls, text: str, shapes: list[re.Pattern[str]]) -> "Span":
        """Text in none of the shapes is one value, which is both ends."""
        for shape in shapes:
            if match := shape.fullmatch(text):
                part = match.groupdict("")
                low = part.get("low", "") + part.get("unit", "")
                return cls(low, part.get("high", ""), *(bool(part.get(end)) for end in ("over", "under", "closed")))
        return cls(text, text)

    @property
    def is_dashed(self) -> bool:
        """Whether it is a plain "2-5" or "2 to 5", which does not say if the ends are included."""
        return bool(self.low and self.high) and not (self.open_low or self.open_high or self.closed)

    def between(self, low: float | None, high: float | None) -> Range:
        """The range, given the values of its ends."""
        return Range(
            0 if low is None else low + HAIR * self.open_low,
            math.inf if high is None else high - HAIR * self.open_high,
        )
