"""A farm's whole plan as one document, and the tables and shapefiles that go with it."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Import, SetFarmFact
from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.forecast import today
from spreadable.facts.row import each_row
from spreadable.farm.kinds import TableKind
from spreadable.files.safe_writing import saving
from spreadable.land.site import Layer
from spreadable.law.nr243.general import SOIL_TEST_LIFE
from spreadable.phrases import counted, some, spoken_date
from spreadable.planning.kept_lines import kept_log
from spreadable.planning.papers.checklist import Checklist, Status
from spreadable.planning.papers.farm_year import FarmYear
from spreadable.reports import budget_report
from spreadable.reports.document import (
    Block,
    Blocks,
    Cell,
    Chart,
    Document,
    Item,
    Listing,
    Medium,
    Part,
    Prose,
    Table,
    only,
)
from spreadable.reports.map_report import write_zones
from spreadable.reports.maps import map_book
from spreadable.reports.maps.restrictions import Restrictions
from spreadable.reports.papers import checklist_report, five_years_report, storage_report, winter_report
from spreadable.reports.records import annual_report, record_reports
from spreadable.reports.records.logged_passes import figure_cell
from spreadable.reports.renderers.serialiser import CsvRows, write_csv
from spreadable.reports.sentences import checked_against, farm_keys, letterhead, rounded_down
from spreadable.store.exporting import write_layer, write_table
from spreadable.store.fact_text import spell_rows

_TABLES = (TableKind.HERD, TableKind.SOURCES, TableKind.SOIL_TESTS, TableKind.CROPS, TableKind.FERTILIZER)
_IN_THE_FOLDER = ("Arithmetic", "From each source", "Applications", "Laboratory results", "Herd", "Ground and weather")
"""The tables of the year's records that are too long to read, or that another part already shows."""
_MAPPED = (
    "For the largest source of this form, worked in to the usual depth on a dry 1 May with no rain forecast, before "
    "any of the crop year's manure."
)
_SIGNATURE = "Planner: ______________________________   Qualification: ______________________   Date: ______________"


class Package(Struct, frozen=True, eq=False, dict=True):
    paper: FarmYear

    @cached_property
    def checklist(self) -> Checklist:
        return Checklist(self.paper)

    @cached_property
    def accounts(self) -> budget_report.Accounts:
        return budget_report.Accounts(self.paper.budget)

    @cached_property
    def records(self) -> tuple[Document, Document]:
        """The year's daily log and annual report."""
        asked = self.paper.law, self.paper.farm, self.paper.settings, (), self.paper.year
        return record_reports.daily_log(*asked)[0], annual_report.annual(*asked)[0]

    @cached_property
    def restrictions(self) -> Restrictions | None:
        """The map of each form's largest source."""
        by_size = sorted(self.paper.acreage.sources, key=lambda each: each.made.amount)
        jobs = {each.made.unit: each.job for each in by_size}
        return winter_report.restrictions(self.paper, [jobs[each] for each in sorted(jobs)] or self.paper.acreage.jobs)

    @cached_property
    def missing(self) -> list[Problem]:
        return list(self._missing())

    def _missing(self) -> Iterator[Problem]:
        paper, farm = self.paper, self.paper.farm
        head = letterhead(farm, paper.settings)
        if not farm.plan:
            yield Problem(f"No plan is kept. Plan {paper.years[0]} to {paper.years[-1]}, and keep the plan.")
        elif unplanned := [str(each) for each in paper.years if each not in farm.plan.years]:
            yield Problem(f"The kept plan leaves out {', '.join(unplanned)}.")
        if broken := [each.id for each in self.checklist.broken_lines]:
            yield Problem(f"A plan that holds. The farm has changed, and {some(broken)} can no longer go. Plan again.")
        for source, over in paper.later_overflows.items():
            yield Problem(f"Land or storage for {source}. Under the plan it is too full from {spoken_date(over.day)}.")
        if not head.planner:
            yield Problem("The planner's name.", actions=(SetFarmFact("planner", "NAME"),))
        if not head.permit and paper.has_permit is not False:
            yield Problem("The permit's number.", actions=(SetFarmFact("permit", "NUMBER"),))
        if not paper.herd:
            yield Problem("The herd.", actions=(Import("herd"),))
        yield from (*farm.missing, *paper.warnings)
        budgets, analysis = paper.budget.fields, farm.agronomy.practice(farm.settings).analysis
        if untested := [each.field.name for each in budgets if not each.soil_test.p_ppm]:
            yield Problem(f"A soil test for {some(untested)}.", actions=(Import("soil-tests"),))
        if open_ := [each.name for each in self.accounts.accounts if each.needs and each.name not in untested]:
            yield Problem(f"A fact for the nutrient budget of {some(open_)}. The budget's own report says which.")
        if bare := [each.field.name for each in budgets if not all(each.in_year(year).crop for year in paper.years)]:
            yield Problem(f"A crop in each of the five years for {some(bare)}.", actions=(Import("crops"),))
        if unsampled := [each.source for each in paper.storages if not analysis(each.source, None).samples]:
            yield Problem(f"A laboratory analysis of {some(unsampled)}.", actions=(Import("sources"),))
        if paper.has_permit and (untold := [each.field for each in self.checklist.practices if not each.tiled]):
            yield Problem(f"Whether there is drain tile in {some(untold)}.")


def document(package: Package) -> Document:
    paper, checklist = package.paper, package.checklist
    unknown = [
        Item(each.cite, f"To confirm: {each.asks}.") for each in checklist.items if each.status is Status.UNKNOWN
    ]
    blocks: list[Block | Part] = [
        Prose(
            f"Prepared on {spoken_date(today())} from the farm's own records. It is not a form of DNR, "
            "DATCP or NRCS, and no agency has approved it."
        ),
        Listing(
            "What is missing", list(map(Item.of, package.missing)) or [Item("", "Nothing that a farm file holds.")]
        ),
        replace(checklist_report.listing("What is not met", checklist, Status.NOT_MET), shown=None),
        *map(Prose, storage_report.overflows(paper)),
        Listing("For the planner to settle and sign", unknown),
        Prose(
            "The checklist says why each is open. Attach what no farm file holds: soil loss, spreader calibration, "
            "landowners' agreements and DNR's approvals. The folder beside the PDF has the tables and the shapefiles."
        ),
        only(Medium.DRAWN, lambda: [Prose(" "), Prose(_SIGNATURE)]),
        only(Medium.FILES, lambda: _parts(package)),
    ]
    title = f"{paper.farm.name}: nutrient management plan, {paper.years[0]} to {paper.years[-1]}"
    return Document(title, blocks, letterhead(paper.farm, paper.settings), footer=storage_report.FOOTER)


def _parts(package: Package) -> Iterator[Document]:
    paper, (log, annual) = package.paper, package.records

    def part(title: str, blocks: Iterable[Block | Part]) -> Document:
        return Document(title, list(blocks), footer="")

    yield part("Narrative and herd", _narrative(package))
    yield part("Storage and acres", storage_report.storage_blocks(paper))
    if package.restrictions:
        yield part("Maps", map_book.pages(package.restrictions, package.restrictions.places, _MAPPED))
    yield part("Fields, soil tests and crops", [_fields(package), _crops(package)])
    yield part("The five years", five_years_report.plan_blocks(paper))
    yield part("Nutrient budgets", five_years_report.budget_blocks(paper))
    yield part("Winter spreading plan", winter_report.blocks(paper))
    yield part("Checklist", checklist_report.blocks(package.checklist))
    yield part(f"Daily log for {paper.year}", [each for each in _readable(log) if not _is_breaches(each)])
    yield part(f"Annual report for {paper.year}", _readable(annual))


def _readable(report: Document) -> list[Block]:
    """Return a report's blocks without its charts, its longest tables, and what the first page already asks for."""
    return [
        each
        for each in report.drawn(Medium.PDF)
        if not isinstance(each, Chart)
        and not (isinstance(each, Table) and each.title in _IN_THE_FOLDER)
        and not (isinstance(each, Prose) and any(isinstance(action, SetFarmFact) for action in each.actions))
    ]


def _is_breaches(block: Block) -> bool:
    return isinstance(block, Table) and block.title == "Breaches"


def _narrative(package: Package) -> Blocks:
    paper, farm = package.paper, package.paper.farm
    facts = list(each_row(paper.budget.facts))[: farm.fields.size]
    acres = sum(row.number(soil.field_acres) or 0 for row in facts)
    counties = " and ".join(sorted({row.text(soil.county) for row in facts} - {""}))
    permit = {True: "holds a WPDES permit", False: "holds no WPDES permit", None: "has not said if it holds a permit"}
    yield Prose(
        f"{farm.name} {permit[paper.has_permit]}. It has {counted(farm.fields.size, 'field')} of {acres:,.0f} acres"
        f"{f' in {counties} County' * bool(counties)}."
    )
    yield from map(Prose, storage_report.findings(paper))
    if farm.plan and (lines := [each for each in paper.coming if each.year == paper.year]):
        totals = {unit: sum(each.amount for each in lines if each.unit == unit) for unit in ("gal", "ton")}
        amounts = " and ".join(f"{amount:,.0f} {unit}" for unit, amount in totals.items() if amount)
        fields = counted(len({each.field for each in lines}), "field")
        ways = ", ".join(f"{count} {way}" for way, count in Counter(each.method for each in lines).most_common())
        yield Prose(f"For {paper.year}, {amounts} are still to go on {fields}. Of those passes: {ways}.")
    yield Prose(f"Rates follow UW-Extension A2809. {checked_against(paper.law)}.")
    yield from storage_report.herd_blocks(paper)
    analyses = annual_report.analyses_table(farm)
    about = f"{analyses.about} A source with none takes A2809's book values."
    yield replace(analyses, title="Manure analyses", about=about)


def _fields(package: Package) -> Table:
    paper = package.paper
    rows: list[list[Cell]] = []
    for budget, row, spreadable in zip(
        paper.budget.fields, each_row(paper.budget.facts), paper.acreage.by_field, strict=False
    ):
        test, acres = budget.soil_test, row.number(soil.field_acres)
        due = f"{test.date:%b} {test.date.year + SOIL_TEST_LIFE.value:.0f}" if test.date else "now"
        results = map(figure_cell, (test.p_ppm, test.k_ppm, test.om_pct))
        sampled = test.date.isoformat() if test.date else "none"
        rows.append([budget.field.name, acres and round(acres, 1), rounded_down(spreadable, 1), sampled, *results, due])
    columns = ("Field", "Acres", "Spreadable", "Sampled", "P, ppm", "K, ppm", "Organic matter, %", "Test again by")
    return Table("Acres and soil tests", columns, rows, "P and K are Bray 1.")


def _crops(package: Package) -> Table:
    rows = [
        [each.field.name, *(each.in_year(year).crop or "not stated" for year in package.paper.years)]
        for each in package.paper.budget.fields
    ]
    return Table("Crops", ("Field", *map(str, package.paper.years)), rows)


def as_json(package: Package) -> dict[str, object]:
    paper = package.paper
    return {
        **farm_keys(letterhead(paper.farm, paper.settings)),
        "year": paper.year,
        "missing": list(map(str, package.missing)),
        "plan_version": paper.farm.plan and paper.farm.plan.number,
        "storage": storage_report.as_json(paper),
        "winter_plan": winter_report.as_json(paper),
        "checklist": checklist_report.as_json(package.checklist),
    }


def as_csv(package: Package) -> CsvRows:
    """Return what is missing."""
    return CsvRows(["missing"], ([str(each)] for each in package.missing))


def write_files(package: Package, folder: Path) -> None:
    """Write each table as a CSV file and each map as a shapefile. There is always a "checklist.csv"."""
    paper, farm = package.paper, package.paper.farm
    tables = {
        "checklist": checklist_report.as_csv(package.checklist),
        "storage": storage_report.as_csv(paper),
        "winter-plan": winter_report.as_csv(paper),
        "budgets": budget_report.as_csv(package.accounts),
        "five-year-budgets": five_years_report.budgets_csv(paper),
        "daily-log": record_reports.as_csv(package.records[0]),
    }
    for table in package.records[1].drawn(Medium.WORKBOOK):
        if isinstance(table, Table):
            tables[f"annual-{'-'.join(table.title.lower().split())}"] = CsvRows(table.columns, table.texts)
    for name, rows in tables.items():
        with saving(folder / f"{name}.csv") as out:
            write_csv(rows, out)
    held = {kind.value: farm.tables[kind] for kind in _TABLES}
    if farm.plan:
        held["plan"] = farm.plan.read(kept_log(paper.law, farm))
    for name, facts in held.items():
        if facts.size:
            write_table(folder / f"{name}.csv", spell_rows(facts))
    if package.restrictions:
        write_layer(Layer.FIELDS, farm.site.fields, folder / "fields.zip")
        write_zones(package.restrictions, folder / "restrictions.zip")
    if winter := winter_report.restrictions(paper, winter_report.open_jobs(paper)):
        write_zones(winter, folder / "winter.zip", "winter")
    for archive in list(folder.glob("*.zip")):
        shutil.unpack_archive(archive, folder)
        archive.unlink()
