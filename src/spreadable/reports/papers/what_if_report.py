"""A plan as it stands, beside the plan after some change to the farm."""

import math
from collections.abc import Iterator
from typing import Any

from spreadable.farm.kept_plan import PlanLine
from spreadable.planning.papers.what_if import Scenario, WhatIf
from spreadable.reports.document import Block, Cell, Document, Prose, Table
from spreadable.reports.plans.plan_report import overflows
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import farm_keys, letterhead

_COLUMNS = ("Figure", "Now", "Then", "Change")
_OF_A_SOURCE = {"produced": "made in a year", "placed": "placed", "left": "left", "days_of_storage": "days of storage"}
_OF_THE_FARM = {
    **{"animal_units": "Animal units", "acres_needed": "Acres needed", "acres_spreadable": "Acres spreadable"},
    "cost": "Cost of hauling, $",
}


def document(found: WhatIf) -> Document:
    paper = found.before.paper
    now = (
        f"version {paper.farm.plan.number} of the plan, brought up to today"
        if paper.farm.plan and paper.is_planned
        else "a new plan, as none is kept for the year"
    )
    lines = [
        [line.field, line.window, line.source, _words(was), _words(then)]
        for was, then in found.changed_lines
        if (line := was or then)
    ]
    blocks: list[Block] = [
        Prose(f"What if {', and '.join(found.changes)}? The farm is not changed."),
        *(
            Prose(f"Then {left:,.0f} {source.unit} of {source.name} would have nowhere to go.")
            for source, left in found.after.plan.unplaced.items()
        ),
        *(Prose(f"Then {each}") for each in overflows(found.after.plan)),
        *(Prose.of(each, "Warning") for each in found.after.paper.warnings if each not in paper.warnings),
        Table("Figures", _COLUMNS, list(_rows(found)), f'"Now" is {now}.', figures=_COLUMNS[1:]),
        Table("Lines that change", ("Field", "Window", "Source", "Now", "Then"), lines, shown=15)
        if lines
        else Prose("No line of the plan changes."),
    ]
    return Document(f"{paper.farm.name}: what if, in {paper.year}", blocks, letterhead(paper.farm))


def _words(line: PlanLine | None) -> str:
    return f"{line.rate:,.10g} {line.unit}/ac {line.method} on {line.acres:,.1f} ac" if line else "none"


def _figures(scenario: Scenario) -> dict[str, Any]:
    paper, plan = scenario
    left = {each.name: round(amount) for each, amount in plan.left.items()}
    placed = dict(zip(left, map(round, plan.totals.placed), strict=True))
    sources = [
        {
            **{"source": each.source, "unit": each.unit, "produced": each.made and round(each.made.amount)},
            **{"placed": placed.get(each.source), "left": left.get(each.source)},
            "days_of_storage": each.days and math.floor(each.days),
        }
        for each in paper.storages
    ]
    return {
        "animal_units": paper.animal_units,
        "acres_needed": paper.acreage.needed and math.ceil(paper.acreage.needed),
        "acres_spreadable": math.floor(paper.acreage.spreadable),
        "cost": round(plan.totals.cost),
        "sources": sources,
    }


def _rows(found: WhatIf) -> Iterator[list[Cell]]:
    def row(label: str, was: float | None, then: float | None) -> list[Cell]:
        change = "" if was is None or then is None or was == then else f"{then - was:+,.10g}"
        return [label, *("unknown" if each is None else each for each in (was, then)), change]

    before, after = _figures(found.before), _figures(found.after)
    yield from (row(label, before[key], after[key]) for key, label in _OF_THE_FARM.items())
    for was, then in zip(before["sources"], after["sources"], strict=True):
        for key, label in _OF_A_SOURCE.items():
            unit = f", {was['unit']}" * (key != "days_of_storage")
            yield row(f"{was['source']}: {label}{unit}", was[key], then[key])


def as_json(found: WhatIf) -> dict[str, object]:
    paper = found.before.paper
    return {
        **farm_keys(letterhead(paper.farm)),
        "year": paper.year,
        "changes": list(found.changes),
        "plan_version": paper.farm.plan and paper.farm.plan.number,
        "before": _figures(found.before),
        "after": _figures(found.after),
        "lines": [
            {"before": was and dict(was.facts), "after": then and dict(then.facts)} for was, then in found.changed_lines
        ],
    }


def as_csv(found: WhatIf) -> CsvRows:
    return CsvRows([each.lower() for each in _COLUMNS[:3]], (row[:3] for row in _rows(found)))
