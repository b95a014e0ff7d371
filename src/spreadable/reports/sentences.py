"""Words and keys that several reports share."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from spreadable.actions import GiveOption, SetFact
from spreadable.facts import whole_farm
from spreadable.facts.question_wording import spoken_name
from spreadable.judging.known import Settings
from spreadable.judging.outcomes import Verdict
from spreadable.law.rule import NOT_YET_CHECKED, Rule, marked
from spreadable.phrases import counted, listed, spoken
from spreadable.reports.document import Letterhead, Part, Prose, RichCell, brief
from spreadable.reports.renderers.serialiser import BETWEEN

if TYPE_CHECKING:
    from spreadable.evaluate.assumptions import Assumptions
    from spreadable.farm.snapshot import FarmSnapshot
    from spreadable.law.books import Law

STAR = f"* {NOT_YET_CHECKED.capitalize()}."


def letterhead(farm: "FarmSnapshot", settings: Settings | None = None) -> Letterhead:
    """Return the farm's name, permit number and planner. `settings` outrank the farm's own."""
    stated = {**farm.settings, **(settings or {})}
    facts = (whole_farm.farm, whole_farm.permit, whole_farm.planner)
    name, permit, planner = (str(stated.get(fact, "")) for fact in facts)
    return Letterhead(farm.name or name, permit, planner)


def farm_keys(head: Letterhead) -> dict[str, str | None]:
    """Return a letterhead for JSON."""
    return {key: value or None for key, value in head._asdict().items()}


def law_keys(law: "Law") -> dict[str, object]:
    """Return the edition and the rule books, for JSON."""
    return {"edition": law.edition, "rules": [book.name for book in law.books]}


def more_on_request(what: str) -> Part:
    """Return a line for short text, which says `what` the details add."""
    return brief(lambda: [Prose(f"The details have {what}.", (GiveOption("details"),))])


def checked_against(law: "Law") -> str:
    return f"Checked against {listed([book.title for book in law.books])}, {law.edition.phrase}"


def assumed_notes(assumed: "Assumptions") -> list[Prose]:
    """Return a paragraph that lists the assumptions, or nothing if there are none."""
    if not (said := stated_facts(assumed.to_dict())):
        return []
    return [Prose(f"Assumed, unless you say otherwise: {said}.", (SetFact("FACT", "VALUE"),), soft=True)]


def stated_facts(values: Mapping[str, str]) -> str:
    """Return facts, given by name, in plain words: "method: injected; soil's condition: dry"."""
    return "; ".join(f"{spoken_name(name)}: {value}" for name, value in values.items())


def tally_of(counts: Mapping[Verdict, int]) -> str:
    """Return a line such as "3 applications: 1 prohibited, 2 allowed"."""
    each = ", ".join(f"{counts[verdict]:,} {spoken(verdict)}" for verdict in Verdict if counts[verdict])
    return f"{counted(sum(counts.values()), 'application')}: {each}"


def verdict_cell(verdict: Verdict) -> RichCell:
    return RichCell(spoken(verdict), verdict)


def citations(rules: Iterable[Rule]) -> str:
    return BETWEEN.join(dict.fromkeys(rule.cite for rule in rules))


def unchecked(rules: Iterable[Rule]) -> str:
    return citations(rule for rule in rules if rule.has_recalled)


def starred(rule: Rule) -> str:
    """Return a rule's citation, with a star if any of its figures is only recalled."""
    return rule.cite + " *" * rule.has_recalled


def says(rule: Rule) -> str:
    return marked(rule.summary, recalled=rule.has_recalled)


def rounded_down(value: float, places: int) -> float:
    scale = 10.0**places
    return math.floor(round(value * scale, 6)) / scale


def tenths(acres: float) -> str:
    return "-" if not acres else "<0.1" if acres < 0.05 else f"{acres:,.1f}"


def printed_rate(value: float | None, unit: str) -> float | None:
    """Return a rate rounded down: gallons to the gallon, tons to the tenth."""
    return None if value is None else rounded_down(value, int(unit == "ton/ac"))


def spoken_rate(value: float | None, unit: str) -> str:
    """Return the highest rate on spreadable ground, in words."""
    if not value:
        return "plan's rate" if value is None else "rate unknown"
    return f"{printed_rate(value, unit):,.10g} {unit}"


def spoken_time(iso: str) -> str:
    """Return a moment that was stored in ISO 8601, to the minute."""
    return iso[:16].replace("T", " ")
