"""The report of a year's plan. Its CSV is a log."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from spreadable.actions import SetFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import question_ahead
from spreadable.law.rule import Provision, marked
from spreadable.logic.units import COUNT
from spreadable.phrases import counted, first_few, spoken_date
from spreadable.planning.year.obstacles import Obstacle, ways_to_answer
from spreadable.planning.year.plan_results import ChosenLine, HaulingTotals, Plan, YearPlan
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
from spreadable.reports.plans.kept_plan_report import conditions, crop_years, fertilizer_totals
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import checked_against, farm_keys, law_keys, letterhead, more_on_request

_LISTED = 8
_COLUMNS = (
    *("Line", "Field", "Window", "Date", "Source", "Method"),
    *("Rate", "Unit", "Acres", "Amount", "Miles", "Assumes"),
)
_FIRST = ("id", "field", "date", "source", "method", "rate_gal_ac", "rate_ton_ac", "acres", "total_gal", "total_ton")


def document(plan: Plan) -> Document:
    title = f"{plan.farm.name}: manure plan for {crop_years(plan.span)}"
    return Document(title, list(_blocks(plan)), letterhead(plan.farm))


def _blocks(plan: Plan) -> Blocks:
    first = plan.asking
    yield from map(Prose, outcome(plan))
    yield from (Prose.of(each, "Warning") for each in plan.warnings)
    yield Prose(
        f"{checked_against(plan.law)}. Each pass is allowed on its acres and date, under its conditions.", soft=True
    )
    yield only(Medium.TEXT, lambda: _numbered(_passes(plan)))
    yield only(Medium.FILES, lambda: [_passes(plan)])
    yield fertilizer_totals(plan.fertilizer)
    yield _cautions(plan)
    questions = only(Medium.TEXT, lambda: [_to_answer(first)]), only(Medium.FILES, lambda: [_questions(first)])
    yield from questions if first.unplaced else [detail(lambda: questions)]
    yield detail(lambda: [_fertilizer(plan), *_of_each_year(plan), *_obstacles(first), _terms(first)])
    yield more_on_request("each field's fertilizer, the sources, the costs, the rules that bind most and the terms")
    yield only(Medium.DRAWN, lambda: _maps(plan))


def _of_each_year(plan: Plan) -> Iterator[Table]:
    for year in plan.years:
        for table in (_sources(year), _comparison(year)):
            yield replace(table, title=f"{year.terms.year}: {table.title}") if len(plan.years) > 1 else table


def _fertilizer(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [str(each.year), each.field, each.product, each.lb_ac or "unknown", each.tons, each.cost and round(each.cost)]
        for each in plan.fertilizer
    ]
    return Table("Fertilizer by field", ("Year", "Field", "Product", "Nutrient, lb/ac", "Tons", "Cost, $"), rows)


def outcome(plan: Plan) -> Iterator[str]:
    """Yield whether each year's manure fits, and the version under which the plan was kept."""
    for year in plan.years:
        said = _outcome(year, plan.asking.questions)
        yield from (f"{year.terms.year}: " * (len(plan.years) > 1) + each for each in said)
    if plan.version:
        yield f"Kept as version {plan.version}."


def _outcome(plan: YearPlan, questions: Sequence[Obstacle]) -> Iterator[str]:
    if not plan.unplaced:
        fits = "The fields can take the manure" if any(plan.overflows) else "The manure fits"
        yield f"{fits}, in {counted(len(plan.lines), 'pass')}."
    for source, left in plan.unplaced.items():
        more = counted(math.ceil(plan.acres_to_find[source]), "more acre")
        find = "Answer the open questions, or find" if any(each.unit == source.unit for each in questions) else "Find"
        yield f"{find} {more}. {source.name} does not fit: {amount(left, source.unit)} is left."
    yield from overflows(plan)


def overflows(plan: YearPlan) -> Iterator[str]:
    for source, over in zip(plan.sources, plan.overflows, strict=True):
        if over:
            yield f"{source.name} overflows from {spoken_date(over.day)}, by up to {amount(over.amount, source.unit)}."


def _overflow_amounts(plan: YearPlan) -> list[float]:
    return [each.amount if each else 0.0 for each in plan.overflows]


def _passes(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [
            *(each.id.removeprefix("plan "), each.field, each.window, each.day.isoformat()),
            *(each.source, each.method, each.rate, f"{each.unit}/ac", each.acres),
            *(round(each.amount), round(each.miles), _assumes(each)),
        ]
        for each in plan.lines
    ]
    brief = [each for each in _COLUMNS if each not in ("Window", "Miles")]
    return Table("Passes", _COLUMNS, rows, brief=brief, shown=60)


def _numbered(passes: Table) -> Blocks:
    """Yield the passes with a number for their conditions, which are long and much alike; and then the key."""
    numbers = {str(words): number for number, words in enumerate(dict.fromkeys(row[-1] for row in passes.rows), 1)}
    yield replace(passes, rows=[[*row[:-1], numbers[str(row[-1])]] for row in passes.rows])
    yield Listing("What the passes assume", [Item("", f"{number}: {words}") for words, number in numbers.items()])


def _assumes(line: ChosenLine) -> str:
    return ", ".join([*conditions(line), *["high-risk field"] * line.is_risky])


def amount(figure: float, unit: str) -> str:
    return f"{figure:,.0f} {unit}"


def _sources(plan: YearPlan) -> Table:
    rows: list[list[Cell]] = [
        [each.name, each.unit, *map(round, (each.stored, each.expected, each.hauled, placed, plan.left[each], over))]
        for each, placed, over in zip(plan.sources, plan.totals.placed, _overflow_amounts(plan), strict=True)
    ]
    return Table("Sources", ("Source", "Unit", "Stored", "Expected", "Hauled", "Placed", "Left", "Overflow"), rows)


def _comparison(plan: YearPlan) -> Table:
    def row(name: str, outcome: HaulingTotals) -> list[Cell]:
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
        [row("This plan", plan.totals), row("Nearest fields first", plan.nearest_first)],
        "This plan is within {:.2%} of the bound on manure placed, and {:.2%} of the bound on dollars.".format(*gaps),
    )


def _cautions(plan: Plan) -> Listing:
    fields = defaultdict[Provision, dict[str, None]](dict)
    for line in plan.lines:
        for caution in line.cautions:
            fields[caution][line.field] = None
    items = [
        Item(each.cite, f"{first_few(names)}: {marked(each.summary, recalled=each.has_recalled)}")
        for each, names in fields.items()
    ]
    return Listing("Legal, but worth a look", items)


def _held_back(found: Sequence[Obstacle]) -> list[list[Cell]]:
    return [[each.name, amount(each.amount, each.unit) if each.amount else "", each.fields] for each in found[:_LISTED]]


def _obstacles(plan: YearPlan) -> Iterator[Table]:
    yield Table("Rules that bind most", ("Paragraph", "Holds back", "Fields"), _held_back(plan.rules))
    yield Table("Methods that would help", ("Method", "Room for", "Fields"), _held_back(plan.methods))


def _questions(plan: YearPlan) -> Table:
    rows = [[*rest, question_ahead(EVERY_FACT[str(name)])] for name, *rest in _held_back(plan.questions)]
    about = "Unknown ground gets nothing. Where two questions hold the same ground, both must be answered."
    return Table("Open questions", ("Frees up to", "Fields", "Question"), rows, about)


def _to_answer(plan: YearPlan) -> Listing:
    def item(question: Obstacle) -> Item:
        fields = first_few(name for each in plan.questions if each.name == question.name for name in each.field_names)
        asked = question_ahead(EVERY_FACT[question.name]) + f" For {fields}." * bool(fields)
        return Item("", asked, ways_to_answer(question))

    items = list(map(item, {each.name: each for each in plan.questions}.values()))
    return Listing("Open questions: unknown ground gets nothing", items, shown=3 if plan.lines else _LISTED)


def _terms(plan: YearPlan) -> Table:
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


def _maps(plan: Plan) -> Blocks:
    from spreadable.reports.maps.plan_maps import window_maps  # Loads the fonts.

    yield from (Picture(*each) for year in plan.years for each in window_maps(plan.farm, year))


def log(plan: Plan) -> list[dict[str, Any]]:
    return [{**each.facts, "window": each.window, "assumes": _assumes(each)} for each in plan.applications]


def as_csv(plan: Plan) -> CsvRows:
    rows = log(plan)
    stated = dict.fromkeys(name for row in rows for name in row) or dict.fromkeys(_FIRST)
    header = sorted(
        stated, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST) + (name == "assumes")
    )
    return CsvRows.of(header, rows)


def as_json(plan: Plan) -> dict[str, Any]:
    """Return the plan for JSON. Top-level figures are the first year's, except the lines, fertilizer and sources.

    The questions, binding rules and other methods are those of `questions_year`.
    """
    years, first = list(map(_year_json, plan.years)), plan.asking
    sources = [
        own[-1] | {"placed": sum(each["placed"] for each in own), "overflow": max(each["overflow"] for each in own)}
        for own in zip(*(year["sources"] for year in years), strict=True)
    ]
    return {
        **farm_keys(letterhead(plan.farm)),
        **law_keys(plan.law),
        **years[0],
        "version": plan.version,
        "assumed": plan.assumed.to_dict(),
        "warnings": [each.to_dict() for each in plan.warnings],
        "applications": log(plan),
        "sources": sources,
        "years": years,
        "fertilizer": [each._asdict() for each in plan.fertilizer],
        "questions_year": first.terms.year,
        "questions": list(map(_obstacle_json, first.questions)),
        "binding_rules": list(map(_obstacle_json, first.rules)),
        "other_methods": list(map(_obstacle_json, first.methods)),
    }


def _obstacle_json(each: Obstacle) -> dict[str, object]:
    return {"name": each.name, "amount": each.amount, "unit": each.unit, "fields": each.fields}


def _year_json(plan: YearPlan) -> dict[str, Any]:
    return {
        "year": plan.terms.year,
        "sources": [
            {"source": each.name, "unit": each.unit, "placed": placed, "left": round(plan.left[each], 1)}
            | {"hauled": round(each.hauled, 1), "overflow": overflow}
            | {"acres_to_find": round(plan.acres_to_find.get(each, 0), 1)}
            for each, placed, overflow in zip(plan.sources, plan.totals.placed, _overflow_amounts(plan), strict=True)
        ],
        "gap": round(plan.solution.dollars_gap, 6),
        "placing_gap": round(plan.solution.placing_gap, 6),
        **_worth(plan.totals),
        "nearest_first": {"placed": plan.nearest_first.placed, **_worth(plan.nearest_first)},
    }


def _worth(outcome: HaulingTotals) -> dict[str, float]:
    return {"value": round(outcome.value, 2), "miles": round(outcome.miles, 1), "cost": round(outcome.cost, 2)}
