"""The lines under a job's call: which of its reasons are told, and how each is led in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spreadable.judging.outcomes import Reason
from spreadable.law.causes import Cause
from spreadable.phrases import continuing, part_of

CLOSED, SKIP = "Closed on", "Skip"
"""What goes before the acres that a reason closes."""


class Line(NamedTuple):
    """A sentence or two, and the reason whose paragraph stands behind them."""

    text: str
    reason: Reason | None = None


def under_a_ban(reasons: Sequence[Reason], note: str) -> list[Line]:
    """Return the lines of a ban. A setback or a limit on a part of the field can wait for the remedy."""
    if note:
        return [Line(note), *(Line(each.text, each) for each in reasons)]
    most = max((each.acres or 0 for each in reasons), default=0)
    all_over = [Line(each.text, each) for each in reasons if (each.acres or 0) >= most]
    in_part = (each for each in reasons if (each.acres or 0) < most and not each.cause.is_of_the_job)
    return [*all_over, *(Line(_with_acres(CLOSED, each), each) for each in in_part)]


def on_open_ground(opening: str, reasons: Sequence[Reason], verb: str) -> tuple[Line, ...]:
    """Return `opening`, and what closes the rest. A limit on the job is led in by `verb`, if any, and its acres."""
    first, *rest = _joining_features(Line(_limit(verb, each), each) for each in reasons)
    return Line(f"{opening} {first.text}", first.reason), *rest


def in_doubt(
    question: str, at_stake: Sequence[Reason], broken: Sequence[Reason], *, are_suspected: bool
) -> tuple[Line, ...]:
    """Return the question, the rules that hang on it, and those that close a part of the field whatever the answer."""
    if are_suspected:
        leads = ["It may break this rule", *["And this one"] * len(at_stake)]
        told = (Line(f"{lead}: {continuing(each.text)}.", each) for lead, each in zip(leads, at_stake, strict=False))
        asked = [Line(question), *told]
    else:
        asked = [Line(f"{question} {each.text}", each) for each in at_stake] or [Line(question)]
    either_way = _joining_features(Line(_limit(CLOSED, each), each) for each in broken)
    return *asked, *(Line(f"Either way, {continuing(text)}.", reason) for text, reason in either_way)


def _joining_features(lines: Iterable[Line]) -> list[Line]:
    """Return one line for all the features that one paragraph keeps at the same distance."""
    joined: dict[object, Line] = {}
    for line in lines:
        distance, _, feature = line.text.partition(" from ")
        is_feature = line.reason and line.reason.cause is Cause.FEATURE and feature
        key = (distance, line.reason.marked_citations[0]) if line.reason and is_feature else line
        joined[key] = line._replace(text=f"{joined[key].text[:-1]} and {feature}") if key in joined else line
    return list(joined.values())


def _limit(verb: str, reason: Reason) -> str:
    is_a_limit = reason.cause.is_of_the_job and reason.cause is not Cause.FEATURE
    return _with_acres(verb, reason) if verb and is_a_limit else reason.text


def _with_acres(verb: str, reason: Reason) -> str:
    return f"{verb} {part_of(reason.acres)}: {continuing(reason.text)}." if reason.acres else reason.text
