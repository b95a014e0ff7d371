"""The values that an answer is made of: a verdict, findings and limits."""

from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict

if TYPE_CHECKING:  # They load NumPy, and the command line's help does without.
    from spreadable.law.causes import Cause
    from spreadable.law.rule import Evidence


class Verdict(StrEnum):
    PROHIBITED = "prohibited"
    CANNOT_TELL = "cannot-tell"
    ALLOWED = "allowed"
    PARTLY_ALLOWED = "partly-allowed"
    """Of a mapped field: some of its zones are allowed, and some are not."""


class Outcome(StrEnum):
    MET = "met"
    BROKEN = "broken"
    UNKNOWN = "unknown"
    CAUTION = "caution"
    DUTY = "duty"


class Doubt(StrEnum):
    """Why an application is a cannot-tell."""

    SUSPECT = "suspect"
    """The record breaks a rule, if the rule reaches this farm and field and no exemption holds."""
    FARM_OR_FIELD = "farm-or-field-facts"
    """Every open rule waits on a fact about the farm, the field or the way of spreading."""
    RECORDS = "records-cannot-show"
    """A rule waits only on facts about the day or the pass."""


class Finding(Struct, frozen=True):
    """What one rule says of a job, with its citation and the figures that it compared."""

    rule: str
    citation: str
    outcome: Outcome
    message: str
    evidence: "Evidence"
    jointly: bool = False
    """No one rule is surely broken, but this and the others so marked cannot all be met."""
    suspect: bool = False
    condition: str | None = None
    """For a joint or suspect finding, the condition under which the rule is broken, in words."""
    needs: tuple[str, ...] = ()
    acres: float | None = None
    """On a mapped field, the ground on which a rule is broken or open."""
    avoidable: bool = False
    """In an audit: it closes only a part of the field, and nothing shows that the manure went there."""

    def to_dict(self) -> dict[str, object]:
        """Return it as JSON holds it, without the parts that are empty or false."""
        told = {key: value for key, value in asdict(self).items() if value}
        if self.needs:
            told["needs"] = list(self.needs)
        return told


class Reason(Struct, frozen=True):
    """One cause on the ground, such as a well or the year's N, however many paragraphs speak of it."""

    text: str
    citations: tuple[str, ...]
    """The first is the one whose figure `text` gives."""
    acres: float | None
    """On a mapped field, the ground that it bears on."""
    cause: "Cause"
    unchecked: tuple[str, ...] = ()
    """The citations whose figures are not yet checked against the official code."""
    setback: tuple[str, float] | None = None
    """For a feature: the name of the distance to it, and the feet to keep. A map draws its ring."""
    where: str = ""
    """For a job yet to be done, the side of the field on which all of its ground lies, if any: "south-east"."""

    @property
    def marked_citations(self) -> list[str]:
        """The citations, with a star after each that is unchecked."""
        return [each + "*" * (each in self.unchecked) for each in self.citations]

    def to_dict(self) -> dict[str, object]:
        told = {name: value for name, value in asdict(self).items() if name != "setback"}
        return told | {"citations": list(self.citations), "unchecked": list(self.unchecked)}


class Limit(Struct, frozen=True):
    value: float | None
    """0 if no rate will do. None if no rule caps it."""
    unit: str
    citation: str | None
