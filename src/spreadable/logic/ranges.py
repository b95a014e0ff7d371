"""What is known of one number: that it lies in a range."""

import math

from msgspec import Struct

from spreadable.logic.units import Unit

HAIR = 1e-6
"""An open end is stored as a closed one, moved inward by this much. No farm measures anything so finely."""


class Range(Struct, frozen=True):
    """From `low` to `high`, both included. An exact value is a range of one."""

    low: float = 0
    high: float = math.inf

    @classmethod
    def exactly(cls, value: float) -> "Range":
        return cls(value, value)

    @classmethod
    def over(cls, value: float) -> "Range":
        return cls(value + HAIR)

    @classmethod
    def under(cls, value: float) -> "Range":
        return cls(0, value - HAIR)

    @classmethod
    def inside(cls, low: float, high: float) -> "Range":
        """Return the range between two values, both left out."""
        return cls(low + HAIR, high - HAIR)

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    @property
    def is_between(self) -> bool:
        """Whether it is an open interval, with both ends excluded."""
        return _moved(self.low, HAIR) and _moved(self.high, -HAIR)

    def words(self, unit: Unit) -> str:
        """Return the range in words, such as "4 ft", "over 20 ft", "6 in or less" or "over 100 to 250 ft"."""
        if self.low == self.high:
            return unit.after(unit.digits(self.low))
        open_low, open_high = _moved(self.low, HAIR), _moved(self.high, -HAIR)
        low, high = unit.digits(self.low), unit.digits(round(self.high, 4))
        unbounded_below = self.low in (0, -math.inf)
        if math.isinf(self.high):
            if unbounded_below:
                return "unknown"
            return f"over {unit.after(low)}" if open_low else f"{unit.after(low)} or more"
        if unbounded_below:
            return f"under {unit.after(high)}" if open_high else f"{unit.after(high)} or less"
        if open_low and open_high:
            return f"between {low} and {unit.after(high)}"
        return f"{'over ' * open_low}{low} to {'under ' * open_high}{unit.after(high)}"


def _moved(end: float, step: float) -> bool:
    return math.isfinite(end) and math.isclose(end - round(end, 4), step, rel_tol=0.01)
