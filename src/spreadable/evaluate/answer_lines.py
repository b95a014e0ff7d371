"""The lines of text under a job's call ("Go", "No"): which reasons are shown, and how each is introduced."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spreadable.judging.outcomes import Reason
from spreadable.law.causes import Cause
from spreadable.phrases import continuing, part_of

CLOSED, SKIP = "Closed on", "Skip"
"""What goes before the acres that a reason closes."""


class Line(NamedTuple):
    """A sentence or two, and the `Reason` that supplies their citations."""

    text: str
    reason: Reason | None = None


def under_a_ban(reasons: Sequence[Reason], note: str) -> list[Line]:
    """Return the lines for a prohibited job.

    Without a `note`, reasons that a change to the job could cure are shown only if the first reason is one.
    """
    if note:
        return [Line(note), *(Line(each.text, each) for each in reasons)]
    most = max((each.acres or 0 for each in reasons), default=0)
    if reasons and not reasons[0].cause.is_of_the_job:
        reasons = [each for each in reasons if not each.cause.is_of_the_job]
    all_over = [Line(each.text, each) for each in reasons if (each.acres or 0) >= most]
    in_part = (each for each in reasons if (each.acres or 0) < most and not each.cause.is_of_the_job)
    return [*all_over, *(Line(_closed(CLOSED, each), each) for each in in_part)]


def on_open_ground(opening: str, reasons: Sequence[Reason], verb: str) -> tuple[Line, ...]:
    """Return `opening`, then the reasons that close the rest of the field. A `verb` ("Skip") introduces their acres."""
    is_alone = len(reasons) == 1 and not reasons[0].cause.is_of_the_job
    first, *rest = _joining_features(Line(_closed(verb, each, with_size=not is_alone), each) for each in reasons)
    return Line(f"{opening} {first.text}", first.reason), *rest


def in_doubt(
    question: str, at_stake: Sequence[Reason], broken: Sequence[Reason], *, are_suspected: bool
) -> tuple[Line, ...]:
    """Return lines for the question, the rules that depend on it, and those that are `broken` whatever the answer."""
    if are_suspected:
        leads = ["It may break this rule", *["And this one"] * len(at_stake)]
        told = (Line(f"{lead}: {continuing(each.text)}.", each) for lead, each in zip(leads, at_stake, strict=False))
        asked = [Line(question), *told]
    else:
        asked = [Line(f"{question} {each.text}", each) for each in at_stake] or [Line(question)]
    either_way = _joining_features(Line(_closed(CLOSED, each), each) for each in broken)
    return *asked, *(Line(f"Either way, {continuing(text)}.", reason) for text, reason in either_way)


def _joining_features(lines: Iterable[Line]) -> list[Line]:
    """Return `lines`, merging those that cite the same paragraph for the same setback distance."""
    joined: dict[object, Line] = {}
    for line in lines:
        distance, _, feature = line.text.partition(" from ")
        is_feature = line.reason and line.reason.cause is Cause.FEATURE and feature
        key = (distance, line.reason.marked_citations[0]) if line.reason and is_feature else line
        joined[key] = line._replace(text=f"{joined[key].text[:-1]} and {feature}") if key in joined else line
    return list(joined.values())


def _closed(verb: str, reason: Reason, *, with_size: bool = True) -> str:
    """Return a reason's text, prefixed by `verb` and the ground it closes. Setbacks and questions get no prefix."""
    if not verb or not reason.acres or reason.cause in (Cause.FEATURE, Cause.UNKNOWN):
        return reason.text
    if not with_size and verb != SKIP:
        return reason.text
    ground = (part_of(reason.acres) if with_size else "the rest") + in_the(reason.where)
    if verb == SKIP:
        ground += ", or change the job" if reason.cause.is_of_the_job else " (see the map)" * (not reason.where)
    return f"{verb} {ground}: {continuing(reason.text)}."


def in_the(side: str) -> str:
    return side and f" in the {side}"
