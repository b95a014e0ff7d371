"""The report of a year's plan. Its CSV is a log."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import cycle, starmap
from statistics import median
from typing import Any

import shapely

from spreadable.actions import SetFact
from spreadable.facts.asking import question_ahead
from spreadable.facts.glossary import EVERY_FACT
from spreadable.law.rule import Provision, marked
from spreadable.logic.units import COUNT
from spreadable.planning.year.obstacles import Obstacle
from spreadable.planning.year.plan import Line, Outcome, Plan
from spreadable.reports.document import (
    Blocks,
    Cell,
    Document,
    Item,
    Listing,
    Medium,
    Picture,
    Prose,
    Table,
    detail,
    only,
)
from spreadable.reports.drawing import SOFT, Drawing, Hatch, Mark, Pen, Shape, Style, Text
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import RATE_SIZE, Basemap, Legend, framed, sheets
from spreadable.reports.sentences import checked_against, farm_keys, first_few, law_keys, letterhead, more_on_request
from spreadable.reports.serialiser import CsvRows

_LISTED = 8
_ASSUMED = {
    "depth_in": "{} in deep",
    "incorporation_hours": "tilled in within {} h",
    "pre_tillage_in": "after tillage to {} in",
    "soil_condition": "{} ground",
    "rain_24h_in": "{} in of rain forecast",
}
_NONE = {"incorporation_hours": "tilled in at once", "rain_24h_in": "no rain forecast"}

_FIRST = ("id", "field", "date", "source", "method", "rate_gal_ac", "rate_ton_ac", "acres", "total_gal", "total_ton")

_STYLES = (
    symbols.LOWER_RATE,
    *(
        Style(fill, hatch=Hatch(Pen(SOFT, 0.3), 4, degrees))
        for fill, degrees in (("#cfe8c4", 0), ("#f6e0b5", 90), ("#e8def2", 135), ("#f5d0dc", 45))
    ),
)


def document(plan: Plan) -> Document:
    title = f"{plan.farm.name}: manure plan for crop year {plan.terms.year}"
    return Document(title, list(_blocks(plan)), letterhead(plan.farm))


def _blocks(plan: Plan) -> Blocks:
    yield from map(Prose, _outcome(plan))
    yield Prose(
        f"{checked_against(plan.law)}. Each pass is allowed on its acres and date, under its conditions.", soft=True
    )
    yield only(Medium.TEXT, lambda: _numbered(_passes(plan)))
    yield only(Medium.FILES, lambda: [_passes(plan)])
    yield _cautions(plan)
    yield _questions(plan)
    yield detail(lambda: [_sources(plan), _comparison(plan), *_obstacles(plan), _terms(plan)])
    yield more_on_request("the sources, the costs, the rules that bind most and the plan's terms")
    yield only(Medium.DRAWN, lambda: starmap(Picture, _maps(plan)))


def _outcome(plan: Plan) -> Iterator[str]:
    if not plan.unplaced:
        yield f"The manure fits, in {len(plan.lines):,} passes."
    for (source, left), acres in zip(plan.unplaced.items(), acres_to_find(plan).values(), strict=True):
        yield f"Find {math.ceil(acres):,} more acres. {source.name} does not fit: {amount(left, source.unit)} is left."
    for source, overflow in zip(plan.sources, plan.outcome.overflow, strict=True):
        if overflow or source.stored > source.capacity:
            yield f"{source.name} overflows, by {amount(max(overflow, source.stored - source.capacity), source.unit)}."


def _passes(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [
            *(str(each.of.facts["field"]), plan.terms.windows[each.of.window].name, each.of.day.isoformat()),
            *(plan.sources[each.of.supply].name, each.of.method, each.rate, f"{each.unit}/ac", each.acres),
            *(round(each.rate * each.acres), round(each.miles), conditions(each)),
        ]
        for each in plan.lines
    ]
    columns = ("Field", "Window", "Date", "Source", "Method", "Rate", "Unit", "Acres", "Amount", "Miles", "Assumes")
    return Table("Passes", columns, rows, brief=[each for each in columns if each not in ("Window", "Miles")], shown=60)


def _numbered(passes: Table) -> Blocks:
    """Yield the passes with a number for their conditions, which are long and much alike; and then the key."""
    numbers = {str(words): number for number, words in enumerate(dict.fromkeys(row[-1] for row in passes.rows), 1)}
    yield replace(passes, rows=[[*row[:-1], numbers[str(row[-1])]] for row in passes.rows])
    yield Listing("What the passes assume", [Item("", f"{number}: {words}") for words, number in numbers.items()])


def conditions(line: Line) -> str:
    facts = {name: line.of.facts[name] for name in _ASSUMED if name in line.of.facts}
    words = (_NONE.get(name) if value == 0 else _ASSUMED[name].format(value) for name, value in facts.items())
    return ", ".join([*filter(None, words), *["high-risk field"] * line.is_risky])


def amount(figure: float, unit: str) -> str:
    return f"{figure:,.0f} {unit}"


def acres_to_find(plan: Plan) -> dict[str, float]:
    """For each source that does not fit, at its usual rate in the plan, or else at the spreader's greatest."""
    return {
        source.name: left
        / median(
            [each.rate for each in plan.lines if plan.sources[each.of.supply] is source]
            or [plan.terms.spreader(source.unit).most]
        )
        for source, left in plan.unplaced.items()
    }


def _sources(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [each.name, each.unit, *map(round, (each.stored, each.expected, placed, plan.left[each], overflow))]
        for each, placed, overflow in zip(plan.sources, plan.outcome.placed, plan.outcome.overflow, strict=True)
    ]
    return Table(
        "Sources",
        ("Source", "Unit", "Stored", "Expected", "Placed", "Left", "Overflow"),
        rows,
    )


def _comparison(plan: Plan) -> Table:
    def row(name: str, outcome: Outcome) -> list[Cell]:
        units = dict.fromkeys(each.unit for each in plan.sources)
        totals = {
            unit: sum(placed for each, placed in zip(plan.sources, outcome.placed, strict=True) if each.unit == unit)
            for unit in units
        }
        figures = (outcome.value, outcome.miles, outcome.cost, outcome.value - outcome.cost)
        return [name, " and ".join(amount(total, unit) for unit, total in totals.items()), *map(round, figures)]

    gaps = plan.solution.placing_gap, plan.solution.dollars_gap
    return Table(
        "Beside the nearest fields first",
        ("Way", "Placed", "Nutrients, $", "Miles", "Cost, $", "Net, $"),
        [row("This plan", plan.outcome), row("Nearest fields first", plan.nearest_first)],
        "This plan is within {:.2%} of the bound on manure placed, and {:.2%} of the bound on dollars.".format(*gaps),
    )


def _cautions(plan: Plan) -> Listing:
    fields = defaultdict[Provision, dict[str, None]](dict)
    for line in plan.lines:
        for caution in line.cautions:
            fields[caution][str(line.of.facts["field"])] = None
    items = [
        Item(each.cite, f"{first_few(names)}: {marked(each.summary, recalled=each.has_recalled)}")
        for each, names in fields.items()
    ]
    return Listing("Legal, but worth a look", items)


def _held_back(found: Sequence[Obstacle]) -> list[list[Cell]]:
    return [[each.name, amount(each.amount, each.unit) if each.amount else "", each.fields] for each in found[:_LISTED]]


def _obstacles(plan: Plan) -> Iterator[Table]:
    yield Table("Rules that bind most", ("Paragraph", "Holds back", "Fields"), _held_back(plan.rules))
    yield Table("Methods that would help", ("Method", "WrittenSpace for", "Fields"), _held_back(plan.methods))


def _questions(plan: Plan) -> Table:
    rows = [[*rest, question_ahead(EVERY_FACT[str(name)])] for name, *rest in _held_back(plan.questions)]
    about = "Unknown ground gets nothing. Where two questions hold the same ground, both must be answered."
    return Table("Open questions", ("Frees up to", "Fields", "Question"), rows, about, shown=3)


def _terms(plan: Plan) -> Table:
    terms, units = plan.terms, {each.unit for each in plan.sources}
    figures = {
        name: value
        for name, value in asdict(terms.figures).items()
        if not ({"gal", "ton"} - units) & set(name.split("_"))
    }
    rows: list[list[Cell]] = [[each.name, f"{each.first} to {each.last}"] for each in terms.windows]
    rows.append(["methods", ", ".join(terms.methods)])
    rows += ([name, COUNT.digits(value)] for name, value in figures.items())
    return Table("Terms", ("Setting", "Value"), rows, "Any of these can be changed.", (SetFact("NAME", "VALUE"),))


def _maps(plan: Plan) -> Iterator[tuple[str, Drawing]]:
    bases = [Basemap(plan.farm.site, sheet) for sheet in sheets(plan.farm.site.fields.shapes)]
    styles = dict(zip(range(len(plan.sources)), cycle(_STYLES), strict=False))
    for number, window in enumerate(plan.terms.windows):
        for base in bases:
            lines = [each for each in plan.lines if each.of.window == number and each.of.field in base.outlines]
            if not lines:
                continue
            marks: list[Mark] = []
            legend = Legend()
            legend.heading("Source")
            for supply in sorted({each.of.supply for each in lines}):
                legend.swatch(styles[supply], plan.sources[supply].name[:30])
            legend.swatch(symbols.BLANK, "No manure")
            legend.remark("Numbers are rates, in gal/ac or ton/ac.")
            for each in lines:
                told = (
                    f"{COUNT.digits(each.rate)} {each.unit}/ac of {plan.sources[each.of.supply].name}, {each.of.method}"
                )
                ground = base.sheet.project(shapely.union_all(each.ground)).simplify(0.05)
                marks.append(Shape(ground, styles[each.of.supply], f"{told}\n{conditions(each)}"))
            marks += (Shape(outline, symbols.BOUNDARY) for outline in base.outlines.values())
            rates = (
                Text(*base.captions[each.of.field], COUNT.digits(each.rate), RATE_SIZE, anchor="middle", halo=True)
                for each in lines
            )
            yield window.name.capitalize(), framed(base, marks, legend, rates)


def log(plan: Plan) -> list[dict[str, Any]]:
    return [
        {"id": f"plan {plan.terms.year}-{number}", **each.facts}
        | {"window": plan.terms.windows[each.of.window].name, "assumes": conditions(each)}
        for number, each in enumerate(plan.lines, 1)
    ]


def as_csv(plan: Plan) -> CsvRows:
    rows = log(plan)
    stated = dict.fromkeys(name for row in rows for name in row) or dict.fromkeys(_FIRST)
    header = sorted(
        stated, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST) + (name == "assumes")
    )
    return CsvRows.of(header, rows)


def as_json(plan: Plan) -> dict[str, Any]:
    to_find = acres_to_find(plan)
    return {
        **farm_keys(letterhead(plan.farm)),
        "year": plan.terms.year,
        **law_keys(plan.law),
        "assumed": plan.assumed.to_dict(),
        "applications": log(plan),
        "sources": [
            {"source": each.name, "unit": each.unit, "placed": placed, "left": round(plan.left[each], 1)}
            | {"overflow": overflow, "acres_to_find": round(to_find.get(each.name, 0), 1)}
            for each, placed, overflow in zip(plan.sources, plan.outcome.placed, plan.outcome.overflow, strict=True)
        ],
        "gap": round(plan.solution.dollars_gap, 6),
        "placing_gap": round(plan.solution.placing_gap, 6),
        **_worth(plan.outcome),
        "nearest_first": {"placed": plan.nearest_first.placed, **_worth(plan.nearest_first)},
        "questions": list(map(asdict, plan.questions)),
        "binding_rules": list(map(asdict, plan.rules)),
        "other_methods": list(map(asdict, plan.methods)),
    }


def _worth(outcome: Outcome) -> dict[str, float]:
    return {"value": round(outcome.value, 2), "miles": round(outcome.miles, 1), "cost": round(outcome.cost, 2)}
