"""The report of planned against applied."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spreadable.actions import Confirm
from spreadable.farm.kinds import spoken_kind
from spreadable.land.coverages import SETTLING_LAYERS
from spreadable.phrases import counted, listed
from spreadable.planning.kept_lines import why_broken
from spreadable.planning.plan_progress import FieldProgress, PlanProgress
from spreadable.reports.document import Blocks, Cell, Document, Item, Listing, Prose, Table
from spreadable.reports.plans.kept_plan_report import lines_table
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import checked_against, farm_keys, law_keys, letterhead

_FIGURES = ("planned", "applied", "left")


def document(progress: PlanProgress) -> Document:
    title = f"{progress.farm.name}: planned and applied, crop year {progress.year}"
    return Document(title, list(_blocks(progress)), letterhead(progress.farm))


def _blocks(progress: PlanProgress) -> Blocks:
    if waiting := [each for each in progress.broken if each.is_in_doubt]:
        needs = dict.fromkeys(name for each in waiting for name in each.result.needs)
        layers = dict.fromkeys(layer for fact, layer in SETTLING_LAYERS.items() if fact.name in needs)
        unconfirmed = [each for each in layers if not progress.farm.site.complete[each].all()]
        what = f"Confirm the {listed(list(map(spoken_kind, unconfirmed)))}" if unconfirmed else "Answer what is open"
        yield Prose(f"{what}: {counted(len(waiting), 'line')} may still hold.", tuple(map(Confirm, unconfirmed[:1])))
    broken = [each for each in progress.broken if not each.is_in_doubt]
    faults = {"can no longer go as planned": broken, "missed the season": progress.missed}
    if said := [f"{counted(len(lines), 'line')} {fault}" for fault, lines in faults.items() if lines]:
        yield Prose(f"Plan again: {', and '.join(said)}.")
    yield Prose(f"Left to haul as planned: {counted(len(progress.to_haul), 'line')} of version {progress.plan.number}.")
    items = [
        Item(each.line.id, f"{each.line.field}, {each.line.day}: {why_broken(each)}") for each in (*broken, *waiting)
    ]
    yield Listing("Lines that no longer hold", items, shown=10)
    columns = ("Unit", "Planned", "Applied", "Left")
    by_source = [[each["source"], *_figures(each)] for each in _summed(progress.amounts, "source")]
    about = "Applied is the whole crop year's, even from before the plan was kept. Left is of the planned passes."
    yield Table("By source", ("Source", *columns), by_source, about)
    by_field = [[each.field, each.source, *_figures(each._asdict())] for each in progress.amounts]
    yield Table("By field", ("Field", "Source", *columns), by_field, shown=60)
    yield lines_table("Left to haul", progress.to_haul)
    yield lines_table("Missed", progress.missed)
    rows: list[list[Cell]] = [
        [each.field, each.source, each.window, each.rate, f"{each.unit}/ac", each.amount] for each in progress.openings
    ]
    about = "One more pass on a field that has no line left. A field can take one of its rows, and not all."
    yield Table("Where else it can go", ("Field", "Source", "Window", "Rate", "Unit", "Amount"), rows, about, shown=10)
    yield Prose(f"{checked_against(progress.law)}. Applied is the least that the log shows.", soft=True)


def _figures(entry: dict[str, Any]) -> list[Cell]:
    return [entry["unit"], *(round(entry[name]) for name in _FIGURES)]


def _summed(amounts: Iterable[FieldProgress], by: str) -> list[dict[str, Any]]:
    """Return the totals of each "field" or "source", with an entry for each of its units."""
    groups = defaultdict(list)
    for each in amounts:
        groups[getattr(each, by), each.unit].append(each)
    return [
        {by: name, "unit": unit} | {key: round(sum(getattr(each, key) for each in own), 1) for key in _FIGURES}
        for (name, unit), own in groups.items()
    ]


def as_json(progress: PlanProgress) -> dict[str, Any]:
    return {
        **farm_keys(letterhead(progress.farm)),
        **law_keys(progress.law),
        "year": progress.year,
        "version": progress.plan.number,
        "fields": _summed(progress.amounts, "field"),
        "sources": _summed(progress.amounts, "source"),
        "to_haul": [dict(each.facts) for each in progress.to_haul],
        "missed": [dict(each.facts) for each in progress.missed],
        "broken": [
            {"id": each.line.id, "field": each.line.field, "date": str(each.line.day), "why": why_broken(each)}
            for each in progress.broken
        ],
        "openings": [each._asdict() for each in progress.openings],
    }


def as_csv(progress: PlanProgress) -> CsvRows:
    return CsvRows.of(FieldProgress._fields, [each._asdict() for each in progress.amounts])
