"""The plan's years in the package: the manure made and placed, the passes, and each field's budgets."""

from collections import defaultdict

from spreadable.facts.forecast import today
from spreadable.farm.herd import manure_made
from spreadable.planning.fertilizer import PlannedBudget
from spreadable.planning.kept_lines import logged_amounts
from spreadable.planning.papers.farm_year import FarmYear
from spreadable.reports.budget_figures import pounds
from spreadable.reports.document import Blocks, Cell, Table
from spreadable.reports.plans.kept_plan_report import fertilizer_totals, kept_plan_blocks
from spreadable.reports.renderers.serialiser import CsvRows

_FIGURES = (
    *("N need", "N limit", "Legume N", "Earlier manure N", "Manure N", "Fertilizer N", "N to buy"),
    *("P2O5 need", "P2O5 given", "P2O5 to buy", "P2O5 balance", "K2O need", "K2O given", "K2O to buy"),
)
_ABOUT = (
    "Pounds an acre by UW-Extension A2809, averaged over the field, after the log and the planned passes. Given is "
    "from manure and recorded fertilizer. The balance is what was given less what was removed, over the rotation "
    "so far. A range is a credit whose facts are not yet known, such as an alfalfa stand. Where manure covers "
    "only part of a field, the fertilizer goes first to the rest."
)


def plan_blocks(paper: FarmYear) -> Blocks:
    yield _manure(paper)
    if paper.farm.plan:
        yield from kept_plan_blocks(paper.farm.plan)


def _manure(paper: FarmYear) -> Table:
    farm, (hauled, planned) = paper.farm, (defaultdict[tuple[int, str], float](float) for _ in range(2))
    for logged in logged_amounts(paper.law, farm, paper.years):
        hauled[logged.year, logged.source] += logged.amount
    for line in paper.coming:
        planned[line.year, farm.source_names.spelling(line.source)] += line.amount
    rows: list[list[Cell]] = [
        [str(year), source, made.unit, *map(round, (made.amount, hauled[year, source], planned[year, source]))]
        for year in paper.years
        for source, made in manure_made(farm, year, today()).items()
    ]
    about = "What is hauled and planned differs from what is made by the change in what is stored."
    return Table("Manure by year", ("Year", "Source", "Unit", "Made", "Hauled", "Planned"), rows, about)


def budget_blocks(paper: FarmYear) -> Blocks:
    for year in paper.years:
        rows = [_budget_row(each) for each in paper.planned_budgets if each.budget.year == year]
        about = _ABOUT * (year == paper.year)
        yield Table(f"Budgets for {year}", ("Field", "Crop", *_FIGURES), rows, about, figures=_FIGURES)
    yield fertilizer_totals([purchase for each in paper.planned_budgets for purchase in each.purchases])


def budgets_csv(paper: FarmYear) -> CsvRows:
    rows = ([each.budget.year, *_budget_row(each)] for each in paper.planned_budgets)
    return CsvRows(("Crop year", "Field", "Crop", *_FIGURES), rows)


def _budget_row(planned: PlannedBudget) -> list[str]:
    own = planned.budget
    buy = {each.nutrient: "unknown" if each.lb_ac is None else f"{each.lb_ac:g}" for each in planned.purchases}
    nitrogen = own.n_recommended, own.n_limit, own.legume_n, own.earlier_manure_n, own.manure_n, own.fertilizer_n
    return [
        *(own.field.name, own.crop or "", *map(pounds, nitrogen), buy.get("N", "0")),
        *(pounds(own.recommended("p2o5")), pounds(own.applied("p2o5")), buy.get("P2O5", "0")),
        pounds(own.balance("p2o5")),
        *(pounds(own.recommended("k2o")), pounds(own.applied("k2o")), buy.get("K2O", "0")),
    ]
