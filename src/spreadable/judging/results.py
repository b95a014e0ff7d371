"""The answer for one application."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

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


@dataclass(frozen=True)
class Finding:
    rule: str
    citation: str
    outcome: Outcome
    message: str
    evidence: Evidence
    jointly: bool = False
    """No one rule is surely broken, but this and the others so marked cannot all be met."""
    suspect: bool = False
    condition: str | None = None
    """When a joint or suspect finding is broken."""
    needs: tuple[str, ...] = ()
    acres: float | None = None
    """On a mapped field, the ground on which a rule is broken or open."""
    avoidable: bool = False
    """In an audit: it closes only a part of the field, and nothing shows that the manure went there."""


@dataclass(frozen=True)
class Limit:
    value: float | None
    """0 if no rate will do. None if no rule caps it."""
    unit: str
    citation: str | None


@dataclass(frozen=True)
class Remedy:
    text: str
    set: Mapping[str, float | str]
    """The facts to change. With them, no rule is broken."""
    verdict: Verdict
    needs: tuple[str, ...]
    """What would still be unknown."""


@dataclass(frozen=True)
class OtherField:
    """Another field of the farm, on which the same job breaks no rule."""

    field: str
    miles: float
    acres: float
    """Its ground on which none is broken."""
    takes_all: bool
    """Whether that is as much ground as the job covers."""
    needs: tuple[str, ...]
    """What is still unknown there."""


@dataclass(frozen=True)
class Given:
    value: str
    origin: str


@dataclass(frozen=True)
class Result:
    id: str
    farm: str
    field: str | None
    date: str | None
    verdict: Verdict
    doubt: Doubt | None
    findings: tuple[Finding, ...]
    needs: tuple[str, ...]
    max_rate: Limit
    rate_cap: Limit
    notes: tuple[str, ...]
    """Why a body of law does not reach this application."""
    facts: Mapping[str, Given]
    acres: Mapping[str, float] | None = None
    """Of a mapped field: the acres with each verdict."""
    remedies: tuple[Remedy, ...] = ()
    partial_remedies: tuple[Remedy, ...] = ()
    """The changes behind the advice to keep off a part of the field."""
    advice: tuple[str, ...] = ()
    """Ways out that no change of facts describes, such as waiting for a thaw; or that there is none."""
    other_fields: tuple[OtherField, ...] = ()
    tracked: bool = False
    """Whether it was judged on the ground that a machine's track shows it to have covered."""
