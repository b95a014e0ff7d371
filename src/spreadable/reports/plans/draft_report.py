"""The report of a plan that may have been changed by hand since it was solved. Its CSV is a log."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spreadable.farm.kept_plan import KeptPlan
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.law.books import Law
from spreadable.planning.fertilizer import Purchase
from spreadable.planning.kept_lines import kept_log
from spreadable.reports.document import Blocks, Document, Item, Listing, Prose
from spreadable.reports.plans.kept_plan_report import crop_years, fertilizer_totals, passes_by_year
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import checked_against, farm_keys, law_keys, letterhead


class DraftContent(NamedTuple):
    farm: FarmSnapshot
    law: Law
    plan: KeptPlan
    """Its number is 0 unless it is a kept version."""
    failing: Mapping[str, str]
    """Why each line that does not hold fails, by its id."""
    purchases: Sequence[Purchase]


def document(draft: DraftContent) -> Document:
    title = f"{draft.farm.name}: manure plan for {crop_years(draft.plan.years)}"
    return Document(title, list(_blocks(draft)), letterhead(draft.farm))


def _blocks(draft: DraftContent) -> Blocks:
    plan = draft.plan
    yield Prose(f"Version {plan.number} of the plan." if plan.number else "A draft, which has not been kept.")
    failing = [
        Item(f"{each.field}, {each.day}", draft.failing[each.id]) for each in plan.passes if each.id in draft.failing
    ]
    yield Listing("Not allowed as planned: do not haul these", failing)
    yield Prose(f"{checked_against(draft.law)}. Each pass holds only under what it assumes.", soft=True)
    yield from passes_by_year(plan)
    yield fertilizer_totals(draft.purchases)


def _log(draft: DraftContent) -> list[dict[str, object]]:
    rows = zip(draft.plan.passes, kept_log(draft.law, draft.farm), strict=True)
    return [{**facts, "window": line.window} for line, facts in rows]


def as_csv(draft: DraftContent) -> CsvRows:
    rows = _log(draft)
    return CsvRows.of(list(dict.fromkeys(("id", "field", "date", *(name for row in rows for name in row)))), rows)


def as_json(draft: DraftContent) -> dict[str, Any]:
    return {
        **farm_keys(letterhead(draft.farm)),
        **law_keys(draft.law),
        "version": draft.plan.number or None,
        "applications": _log(draft),
        "not_allowed": dict(draft.failing),
        "fertilizer": [each._asdict() for each in draft.purchases],
    }
