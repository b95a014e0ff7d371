"""The values that a `Result` holds beside its findings: where facts came from, ways out, and zones."""

from collections.abc import Mapping

from msgspec import Struct

from spreadable.judging.outcomes import Limit, Verdict
from spreadable.law.rule import Rule


class Given(Struct, frozen=True):
    """A fact's value in words, and where it came from."""

    value: str
    origin: str


class Remedy(Struct, frozen=True):
    text: str
    set: Mapping[str, float | str]
    """The facts to change. With them, no rule is broken."""
    verdict: Verdict
    needs: tuple[str, ...]
    """What would still be unknown."""


class OtherField(Struct, frozen=True):
    """Another field of the farm, on which the same job breaks no rule."""

    field: str
    miles: float
    acres: float
    """The acres of it on which no rule is broken."""
    takes_all: bool
    """Whether that is as much ground as the job covers."""
    needs: tuple[str, ...]
    """What is still unknown there."""


class WaysOut(Struct, frozen=True):
    """What could be done about a job that is not allowed."""

    remedies: tuple[Remedy, ...] = ()
    partial_remedies: tuple[Remedy, ...] = ()
    """The changes behind the advice to keep off a part of the field."""
    advice: tuple[str, ...] = ()
    other_fields: tuple[OtherField, ...] = ()
    wait: str = ""
    """If the best way out begins with a wait, that alone: "wait until 16 Apr 2027"."""


class Zone(Struct, frozen=True):
    """A job's answer on one piece of its field."""

    number: int
    """Its place among the evaluation's zones."""
    acres: float
    verdict: Verdict
    """Never partly allowed."""
    broken: tuple[Rule, ...]
    needs: tuple[str, ...]
    max_rate: Limit
