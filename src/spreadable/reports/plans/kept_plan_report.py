"""The plan that a farm has kept, as parts of a document."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence

from spreadable.facts.forecast import WISCONSIN
from spreadable.farm.kept_plan import KeptPlan, LineState, PlanLine
from spreadable.phrases import first_few, spoken_date
from spreadable.planning.fertilizer import Purchase
from spreadable.reports.document import Blocks, Cell, Prose, Table

_ASSUMED = {
    "depth_in": "{} in deep",
    "incorporation_hours": "tilled in within {} h",
    "pre_tillage_in": "after tillage to {} in",
    "soil_condition": "{} ground",
    "rain_24h_in": "{} in of rain forecast",
}
_NONE = {"incorporation_hours": "tilled in at once", "rain_24h_in": "no rain forecast"}


def kept_plan_blocks(plan: KeptPlan) -> Blocks:
    """Yield the plan's version, a table of passes for each year, and its terms."""
    day = dt.datetime.fromisoformat(plan.time).astimezone(WISCONSIN).date()
    yield Prose(f"Version {plan.number} of the plan, kept on {spoken_date(day)}.")
    yield from passes_by_year(plan)
    yield Table("Terms", ("Setting", "Value"), [*plan.terms.items(), *(("barred", each) for each in plan.bars)])


def passes_by_year(plan: KeptPlan) -> Blocks:
    for year in plan.years:
        yield lines_table(f"Passes for {year}", [each for each in plan.passes if each.year == year])


def crop_years(years: range) -> str:
    return f"crop year {years[0]}" if len(years) == 1 else f"crop years {years[0]} to {years[-1]}"


def lines_table(title: str, lines: Sequence[PlanLine]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(each.id + f" ({each.state})" * (each.state is not LineState.FREE), each.field, each.day.isoformat()),
            *(each.source, each.method, each.rate, f"{each.unit}/ac", each.acres, round(each.amount)),
            ", ".join(conditions(each)),
        ]
        for each in lines
    ]
    columns = ("Line", "Field", "Date", "Source", "Method", "Rate", "Unit", "Acres", "Amount", "Assumes")
    return Table(title, columns, rows, brief=columns[:-1], shown=60)


def conditions(line: PlanLine) -> list[str]:
    """Return the depth, tillage and weather on which a line rests, in words."""
    facts = {name: line.facts[name] for name in _ASSUMED if name in line.facts}
    words = (_NONE.get(name) if value == 0 else _ASSUMED[name].format(value) for name, value in facts.items())
    return list(filter(None, words))


def fertilizer_totals(purchases: Sequence[Purchase]) -> Table:
    sums = defaultdict[tuple[int, str], list[float]](lambda: [0, 0])
    for each in purchases:
        if each.tons:
            tons, cost = sums[each.year, each.product]
            sums[each.year, each.product] = [tons + each.tons, cost + (each.cost or 0)]
    rows: list[list[Cell]] = [
        [str(year), name, round(tons, 1), round(cost)] for (year, name), (tons, cost) in sums.items()
    ]
    unknown = dict.fromkeys(each.field for each in purchases if each.tons is None)
    about = f"Not counted, for want of a soil test or a yield goal: {first_few(unknown)}." if unknown else ""
    return Table("Fertilizer to buy", ("Year", "Product", "Tons", "Cost, $"), sorted(rows, key=str), about)
