"""What comes of reading one cell."""

from collections.abc import Mapping
from dataclasses import dataclass

from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact
from spreadable.logic.ranges import Range

Value = Range | int | str
"""A number's range, a choice's bits, or a text."""


class Unreadable(InputError):  # noqa: N818
    """A value that is not understood, could mean two things, or cannot be true."""

    def __init__(self, message: str, cure: str = "") -> None:
        super().__init__(f"{message} {cure}".strip())
        self.message = message
        self.cure = cure


@dataclass(frozen=True)
class Reading:
    """The facts that one cell states."""

    values: Mapping[AnyFact, Value]
    remark: str = ""
    """A choice made in reading it, which the user should be told of."""
    trouble: Unreadable | None = None
    """Why some of the values are their fact's `anything`."""
