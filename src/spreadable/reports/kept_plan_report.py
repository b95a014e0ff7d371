"""The plan that a farm has kept, as a document or as part of another."""

from collections.abc import Sequence

from spreadable.farm.kept_plan import KeptPlan, LineState, PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.reports.document import Blocks, Cell, Document, Prose, Table
from spreadable.reports.sentences import letterhead


def kept_plan_document(farm: FarmSnapshot, plan: KeptPlan) -> Document:
    return Document(
        f"{farm.name}: manure plan for {crop_years(plan.years)}", list(kept_plan_blocks(plan)), letterhead(farm)
    )


def kept_plan_blocks(plan: KeptPlan) -> Blocks:
    """Yield the plan's version, a table of passes for each year, and its terms."""
    yield Prose(f"Version {plan.number} of the plan, kept on {plan.time[:10]}.")
    for year in plan.years:
        yield lines_table(f"Passes for {year}", [each for each in plan.passes if each.year == year])
    yield Table("Terms", ("Setting", "Value"), [*plan.terms.items(), *(("barred", each) for each in plan.bars)])


def crop_years(years: range) -> str:
    return f"crop year {years[0]}" if len(years) == 1 else f"crop years {years[0]} to {years[-1]}"


def lines_table(title: str, lines: Sequence[PlanLine]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(each.id + f" ({each.state})" * (each.state is not LineState.FREE), each.field, each.day.isoformat()),
            *(each.source, each.method, each.rate, f"{each.unit}/ac", each.acres, round(each.amount)),
        ]
        for each in lines
    ]
    return Table(
        title, ("Line", "Field", "Date", "Source", "Method", "Rate", "Unit", "Acres", "Amount"), rows, shown=60
    )
