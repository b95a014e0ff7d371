"""A plan as tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import median

from spreadable.actions import SetFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.law.rule import Provision, marked
from spreadable.logic.units import COUNT
from spreadable.phrases import DISCLAIMER, some
from spreadable.planning.year.obstacles import Obstacle
from spreadable.planning.year.plan import Line, Outcome, Plan
from spreadable.questions.prompts import question_ahead
from spreadable.reports.digest import checked_against
from spreadable.reports.documents import Cell, Document, Table

_LISTED = 8
_ASSUMED = {
    "depth_in": "{} in deep",
    "incorporation_hours": "tilled in within {} h",
    "pre_tillage_in": "after tillage to {} in",
    "soil_condition": "{} ground",
    "rain_24h_in": "{} in of rain forecast",
}
_NONE = {"incorporation_hours": "tilled in at once", "rain_24h_in": "no rain forecast"}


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


def document(plan: Plan) -> Document:
    tables = [_lines(plan), _sources(plan), _comparison(plan), _cautions(plan), *_obstacles(plan), _terms(plan)]
    return Document(
        f"{plan.farm.name}: manure plan for crop year {plan.terms.year}",
        list(_notes(plan)),
        [each for place, each in enumerate(tables) if each.rows or not place],
    )


def _notes(plan: Plan) -> Iterator[str]:
    if not plan.unplaced:
        yield f"The manure fits, in {len(plan.lines):,} passes."
    for (source, left), acres in zip(plan.unplaced.items(), acres_to_find(plan).values(), strict=True):
        yield f"{source.name} does not fit: {amount(left, source.unit)} is left, for {math.ceil(acres):,} more acres."
    for source, overflow in zip(plan.sources, plan.outcome.overflow, strict=True):
        if overflow or source.stored > source.capacity:
            yield f"{source.name} overflows, by {amount(max(overflow, source.stored - source.capacity), source.unit)}."
    gaps = plan.solution.placing_gap, plan.solution.dollars_gap
    yield "It is within {:.2%} of the bound on manure placed, and {:.2%} of the bound on dollars.".format(*gaps)
    yield f"{checked_against(plan.law)}. Each line is allowed on its acres and its date, under its conditions."
    yield DISCLAIMER


def _lines(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [
            *(str(each.of.facts["field"]), plan.terms.windows[each.of.window].name, each.of.day.isoformat()),
            *(plan.sources[each.of.supply].name, each.of.method, each.rate, f"{each.unit}/ac", each.acres),
            *(round(each.rate * each.acres), round(each.miles), conditions(each)),
        ]
        for each in plan.lines
    ]
    widths = {"Field": 20, "Window": 9, "Date": 12, "Source": 16, "Method": 14, "Rate": 9, "Unit": 8, "Acres": 8}
    return Table("Passes", widths | {"Amount": 12, "Miles": 8, "Assumes": 70}, rows)


def _sources(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [each.name, each.unit, *map(round, (each.stored, each.expected, placed, plan.left[each], overflow))]
        for each, placed, overflow in zip(plan.sources, plan.outcome.placed, plan.outcome.overflow, strict=True)
    ]
    return Table(
        "Sources",
        {"Source": 20, "Unit": 7} | dict.fromkeys(("Stored", "Expected", "Placed", "Left", "Overflow"), 13),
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

    widths = {"Way": 22, "Placed": 30, "Nutrients, $": 14, "Miles": 10, "Cost, $": 14, "Net, $": 12}
    return Table(
        "Beside the nearest fields first",
        widths,
        [row("This plan", plan.outcome), row("Nearest fields first", plan.nearest_first)],
    )


def _cautions(plan: Plan) -> Table:
    fields = defaultdict[Provision, dict[str, None]](dict)
    for line in plan.lines:
        for caution in line.cautions:
            fields[caution][str(line.of.facts["field"])] = None
    rows: list[list[Cell]] = [
        [each.cite, marked(each.summary, recalled=each.has_recalled), some(list(names))]
        for each, names in fields.items()
    ]
    return Table("Legal, but worth a look", {"Paragraph": 24, "Caution": 80, "Fields": 40}, rows)


def _obstacles(plan: Plan) -> Iterator[Table]:
    def rows(found: Sequence[Obstacle]) -> list[list[Cell]]:
        return [
            [each.name, amount(each.amount, each.unit) if each.amount else "", each.fields] for each in found[:_LISTED]
        ]

    yield Table("Rules that bind most", {"Paragraph": 26, "Holds back": 18, "Fields": 8}, rows(plan.rules))
    yield Table("Methods that would help", {"Method": 26, "Room for": 18, "Fields": 8}, rows(plan.methods))
    questions = [
        [*row, question_ahead(EVERY_FACT[each.name])]
        for row, each in zip(rows(plan.questions), plan.questions, strict=False)
    ]
    about = "Unknown ground gets nothing. Where two questions hold the same ground, both must be answered."
    yield Table("Open questions", {"Fact": 22, "Frees up to": 18, "Fields": 8, "Question": 80}, questions, about)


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
    return Table(
        "Terms", {"Setting": 20, "Value": 40}, rows, "Any of these can be changed.", (SetFact("NAME", "VALUE"),)
    )
