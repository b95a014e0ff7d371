"""The report of a farm's herd, its days of storage, and its acres."""

import math
from collections.abc import Iterator

from spreadable.actions import Import
from spreadable.farm.herd import herd_in
from spreadable.judging.outcomes import Verdict
from spreadable.law.nr243.plan_figures import LARGE_CAFO, LIQUID_STORAGE, SOLID_STORAGE
from spreadable.nutrients.livestock import animal_units
from spreadable.phrases import spoken_date
from spreadable.planning.papers.acreage import MOST_RATE
from spreadable.planning.papers.farm_year import FarmYear
from spreadable.planning.papers.storage_levels import Storage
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
    Plot,
    Prose,
    RichCell,
    Table,
    detail,
    only,
)
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import farm_keys, letterhead

FOOTER = "Worked out from the farm's own records. This is no agency's form, and is not legal advice."
_COLUMNS = ("source", "unit", "produced", "basis", "capacity", "days_of_storage", "days_required", "overflows")


def document(paper: FarmYear) -> Document:
    blocks: list[Block | Part] = [
        *map(Prose, (*overflows(paper), *findings(paper))),
        Listing("To check", list(map(Item.of, paper.warnings))),
        *storage_blocks(paper),
        detail(lambda: herd_blocks(paper)),
    ]
    title = f"{paper.farm.name}: storage and acres for {paper.year}"
    return Document(title, blocks, letterhead(paper.farm, paper.settings), footer=FOOTER)


def overflows(paper: FarmYear) -> Iterator[str]:
    for each in paper.storages:
        if each.overflows:
            when = f"{'on' if each.measured else 'by'} {spoken_date(each.overflows)}"
            fills = "overflow" if each.unit == "gal" else "be full"
            yield f"{each.source} would {fills} {when}, unless more is hauled before then."


def findings(paper: FarmYear) -> Iterator[str]:
    """Yield a sentence on the herd, on its storage, and on the acres."""
    if (units := paper.animal_units) is not None:
        size = "is a large CAFO" if units >= LARGE_CAFO.value else "is not a large CAFO by its size"
        yield f"The herd is {units:,.10g} animal units, so the farm {size} ({LARGE_CAFO} or more, {LARGE_CAFO.cite})."
    for each in paper.storages:
        if each.is_enough is False:
            yield (
                f"{each.source} holds {math.floor(each.days or 0):,} days, short of the {each.required} that a "
                f"permitted farm needs ({each.required.cite})."
            )
    if paper.storages and all(each.is_enough for each in paper.storages):
        yield "Every source has the days of storage that a permitted farm needs."
    acreage = paper.acreage
    spreadable = f"{math.floor(acreage.spreadable):,} acres are spreadable"
    spreadable += f", and {acreage.undecided:,.0f} more may be" * (acreage.undecided >= 1)
    if acreage.needed is None:
        yield f"{spreadable}. The acres needed are not known without the manure made, the crops and the soil tests."
    else:
        verdict = {True: "", False: " That is too little land.", None: " It is not sure that this is enough."}
        needed = f"The year's manure needs at least {math.ceil(acreage.needed):,}"
        yield f"{spreadable}. {needed}.{verdict[acreage.is_enough]}"


def herd_blocks(paper: FarmYear) -> Blocks:
    if not paper.herd:
        yield Prose(f"The farm has no herd for {paper.year}. Import it.", (Import("herd"),))
        return
    rows: list[list[Cell]] = [
        [
            *(each.name, each.animal, each.weight_lb or "the book's", each.head, each.source, each.collected_pct),
            f"{each.factors['mixed']}" + " *" * (each.factors["evidence"] == "recalled"),
            each.mixed_units,
        ]
        for each in paper.herd
    ]
    columns = ("Group", "Animal", "Weight, lb", "Head", "Source", "Collected, %", "Factor", "Animal units")
    about = (
        f"The factors are those of {LARGE_CAFO.cite} for mixed animals. The farm's count is their sum, or the largest "
        "single type's own count if that is higher. * Not yet checked against the official code."
    )
    total = ["All", "", "", sum(each.head for each in paper.herd), "", "", "", sum(e.mixed_units for e in paper.herd)]
    yield Table(f"Herd in {paper.year}", columns, rows, about, figures=["Factor"], total=total)
    herds = {year: herd_in(paper.farm, year) for year in paper.years}
    growth: list[list[Cell]] = [
        ["Head", *(sum(each.head for each in herd) for herd in herds.values())],
        ["Animal units", *map(animal_units, herds.values())],
    ]
    yield Table("Herd by year", ("Crop year", *map(str, herds)), growth)


def storage_blocks(paper: FarmYear) -> Blocks:
    about = (
        f"Days are the usable capacity over a day's inflow. A permitted farm needs {LIQUID_STORAGE} for liquid, and "
        f"February and March for solid ({SOLID_STORAGE.cite}). Book values are from Wisconsin's estimation table, "
        "and are not yet checked against it."
    )
    columns = ("Source", "Unit", "Made in a year", "Capacity", "Days", "Required", "Made, by")
    yield Table("Days of storage", columns, list(map(_storage_row, paper.storages)), about, figures=columns[2:6])
    yield _acres(paper)
    filling = [each for each in paper.storages if each.levels]
    months = sorted({month for each in filling for month in each.monthly_peaks})
    peaks = [each.monthly_peaks for each in filling]
    starts = (
        f"{each.source} starts from {'its level' if each.measured else 'empty, for want of a level,'} "
        f"on {spoken_date(each.start.day)}."
        for each in filling
        if each.start
    )
    after = "the log and the kept plan" if paper.is_planned else "the log alone, as no plan is kept for the year"
    levels = Table(
        "Highest level in each month",
        ("Month", *(f"{each.source}, {each.unit}" for each in filling)),
        [[f"{month:%b %Y}", *(_whole(each.get(month)) for each in peaks)] for month in months],
        f"After {after}. {' '.join(starts)}",
    )
    yield only(Medium.FILES, lambda: (_chart(each) for each in filling if each.unit == "gal" or each.overflows))
    yield detail(lambda: [levels])


def _whole(amount: float | None) -> int | None:
    return None if amount is None else round(amount)


def _storage_row(each: Storage) -> list[Cell]:
    tone = {True: Verdict.ALLOWED, False: Verdict.PROHIBITED, None: Verdict.CANNOT_TELL}[each.is_enough]
    days = RichCell("unknown", tone) if each.days is None else RichCell(f"{math.floor(each.days):,}", tone, each.days)
    made, capacity = round(each.made.amount) if each.made else "unknown", _whole(each.capacity)
    return [
        *(each.source, each.unit, made, "unknown" if capacity is None else capacity, days, each.required.value),
        each.made.basis if each.made else None,
    ]


def _acres(paper: FarmYear) -> Table:
    acreage = paper.acreage
    rows: list[list[Cell]] = [
        [
            *(each.source, each.job.method, f"{each.rate:,.0f} {each.made.unit}/ac" if each.rate else "unknown"),
            *("unknown" if each.needed is None else round(each.needed, 1), math.floor(each.spreadable)),
        ]
        for each in acreage.sources
    ]
    about = (
        "Each source is tried on every field on a dry 1 May, before any of the year's manure. The rate is the mean of "
        f"the highest that the rules allow, up to {MOST_RATE['gal']:,} gal or {MOST_RATE['ton']} tons an acre. A plan "
        "that feeds only what each crop needs takes more acres."
    )
    total = ["The farm", "", "", acreage.needed and round(acreage.needed, 1), math.floor(acreage.spreadable)]
    columns = ("Source", "Method", "Mean rate", "Acres needed", "Spreadable")
    return Table("Acres", columns, rows, about, figures=columns[2:], total=total)


def _chart(each: Storage) -> Chart:
    peaks = each.monthly_peaks
    plots = [Plot("Highest level", list(peaks.values()))]
    plots += [Plot("Capacity", [each.capacity] * len(peaks), "line")] * (each.capacity is not None)
    return Chart(f"Level of {each.source}", each.unit, [f"{month:%b}" for month in peaks], plots)


def _source(each: Storage) -> dict[str, object]:
    return {
        "source": each.source,
        "unit": each.unit or None,
        "produced": each.made and round(each.made.amount, 1),
        "from_records": each.made and each.made.from_records,
        "basis": each.made and each.made.basis,
        "capacity": each.capacity,
        "days_of_storage": each.days and round(each.days, 2),
        "days_required": each.required.value if each.unit else None,
        "overflows": each.overflows and each.overflows.isoformat(),
        "level_measured": each.measured and each.measured.isoformat(),
        "highest_levels": {f"{month:%Y-%m}": round(level) for month, level in each.monthly_peaks.items()},
    }


def as_json(paper: FarmYear) -> dict[str, object]:
    units, acreage = paper.animal_units, paper.acreage
    return {
        **farm_keys(letterhead(paper.farm, paper.settings)),
        "year": paper.year,
        "animal_units": units,
        "large_cafo": None if units is None else units >= LARGE_CAFO.value,
        "sources": list(map(_source, paper.storages)),
        "acres_needed": acreage.needed and round(acreage.needed, 1),
        "acres_spreadable": round(acreage.spreadable, 1),
        "acres_undecided": round(acreage.undecided, 1),
        "warnings": list(map(str, paper.warnings)),
    }


def as_csv(paper: FarmYear) -> CsvRows:
    return CsvRows.of(_COLUMNS, map(_source, paper.storages))
