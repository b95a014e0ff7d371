"""The winter spreading plan: where manure may go on frozen or snowy ground."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from spreadable.evaluate.assumptions import ASSUMED
from spreadable.evaluate.results import Result
from spreadable.facts.crop import fall_tillage
from spreadable.facts.forecast import today
from spreadable.facts.glossary import EVERY_FACT
from spreadable.law.nr243.plan_figures import WINTER_QUANTITY
from spreadable.phrases import DISCLAIMER, counted, first_few, spoken_date
from spreadable.planning.farm_maps import JobMap
from spreadable.planning.papers.farm_year import FarmYear
from spreadable.planning.papers.winter_fields import WinterField, WinterOption, winter_end
from spreadable.reports.document import Blocks, Cell, Document, Item, Listing, Medium, Prose, Table, detail, only
from spreadable.reports.maps import map_book
from spreadable.reports.maps.restrictions import Restrictions
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import farm_keys, law_keys, letterhead, printed_rate, rounded_down, says, spoken_rate

_APPROVAL = (
    "This list approves nothing. A permitted farm needs DNR to approve each winter field first, by its winter acute "
    "loss index, which is not worked out here. Liquid also needs DNR's word for each emergency. "
    "Check the job on the day."
)
_ASSUMES = (
    "Assumes manure left on the surface of frozen ground under 2 in of snow, with no melt, no saturated soil and no "
    "rain forecast; chisel plowing in the fall, where no crop stands and no tillage is stated; and the source "
    "richest in P2O5. It counts the log, and the passes planned before April. A field that takes winter manure "
    "needs its later passes planned again. Each month is tried on its 15th, or after its last pass."
)
_ORDER = "Fields are listed least risky first: by the farm's rank of risk to groundwater, then slope, then soil depth."
_COLUMNS = ("form", "season", "rank", "field", "acres", "max_rate", "unit", "risk_rank", "slope_pct", "bedrock_ft")


def document(paper: FarmYear) -> Document:
    title = f"{paper.farm.name}: winter spreading plan for {paper.year - 1}-{paper.year % 100:02}"
    return Document(title, list(blocks(paper)), letterhead(paper.farm, paper.settings), footer=DISCLAIMER)


def blocks(paper: FarmYear) -> Blocks:
    yield from (Prose(summary(paper, each)) for each in paper.winter)
    yield from (Prose(_APPROVAL), Prose(_ASSUMES, soft=True), Prose(_ORDER, soft=True))
    yield from (_fields(paper, each) for each in paper.winter)
    yield _questions(paper.winter)
    yield detail(lambda: _closing_rules(paper.winter))
    yield only(Medium.DRAWN, lambda: _maps(paper))


def open_jobs(paper: FarmYear) -> list[JobMap]:
    return [each.job for each in paper.winter if each.fields]


def restrictions(paper: FarmYear, jobs: Sequence[JobMap]) -> Restrictions | None:
    drawn = paper.drawn(jobs)
    return Restrictions(drawn, today()) if drawn else None


def _maps(paper: FarmYear) -> Blocks:
    """Yield the farm's overview, and a page for each field that the plan lists."""
    if found := restrictions(paper, open_jobs(paper)):
        listed = {each.result.field_place for option in paper.winter for each in option.fields}
        yield from map_book.pages(found, [each for each in found.places if each in listed])


def summary(paper: FarmYear, option: WinterOption) -> str:
    more = f" {option.undecided:,.0f} acres lack a fact." * (option.undecided >= 1)
    if not option.fields:
        return f"{option.title}: no field is {'sure to be ' * bool(more)}open.{more}"
    room = f", with room for {math.floor(option.amount):,} {option.unit}" * bool(option.amount)
    words = f"{option.title}: {math.floor(option.acres):,} acres on {counted(len(option.fields), 'field')}{room}."
    if needed := paper.winter_quantity(option.unit):
        covers = "covers" if option.amount >= needed else "is short of"
        words += f" That {covers} the {needed:,.0f} {option.unit} made in {WINTER_QUANTITY}."
    return words + more


def _fields(paper: FarmYear, option: WinterOption) -> Table:
    later = {
        each.field: each.day for each in paper.coming if each.year == paper.year and each.day > winter_end(paper.year)
    }

    def row(rank: int, each: WinterField) -> list[Cell]:
        limit = each.result.max_rate
        return [
            *(rank, each.result.field, rounded_down(each.acres, 1), spoken_rate(limit.value, limit.unit)),
            *(each.amount and math.floor(each.amount), each.risk or "not ranked"),
            "unknown" if each.slope_pct is None else round(each.slope_pct, 1),
            "unknown" if each.bedrock_ft is None else each.bedrock_ft,
            _tillage(each.result),
            spoken_date(later.get(each.result.field or "")),
        ]

    columns = ["Rank", "Field", "Open acres", "Highest rate", f"Room, {option.unit}", "Risk"]
    columns += ["Slope up to, %", "Soil at least, ft", "Fall tillage", "Later pass"]
    rows = [row(*each) for each in enumerate(option.fields, 1)]
    return Table(option.title, columns, rows, brief=columns[:4], shown=10, figures=["Highest rate"])


def _tillage(field: Result) -> str:
    given = field.facts[fall_tillage.name]
    return given.value + ", to be done first" * (given.origin == ASSUMED)


def _questions(options: Sequence[WinterOption]) -> Listing:
    fields = defaultdict(list)
    for field in (field for each in options for field in each.job.results):
        for need in field.needs:
            fields[need].append(field.field or "")
    items = [
        Item("", f"{EVERY_FACT[need].question if need in EVERY_FACT else need} For {first_few(fields[need])}.")
        for need in sorted(fields, key=lambda need: -len(fields[need]))
    ]
    return Listing("To open more ground, find out", items[:4])


def _closing_rules(options: Sequence[WinterOption]) -> Blocks:
    """Yield the rules that close part of an open field, and the few that close the most ground elsewhere."""
    partial = {rule for option in options for field in option.fields for rule in field.result.broken}
    fields = (field for option in options for field in option.job.results)
    whole = Counter(rule for field in fields for rule in field.closing if rule not in partial)
    yield Listing(
        "Setbacks and other limits on these fields", sorted({Item(each.cite, says(each)) for each in partial})
    )
    yield Listing("What closes most other fields", [Item(each.cite, says(each)) for each, _ in whole.most_common(3)])


def _records(option: WinterOption) -> Iterator[dict[str, object]]:
    for rank, each in enumerate(option.fields, 1):
        limit = each.result.max_rate
        yield {
            **{"form": option.job.form, "season": option.job.season, "rank": rank, "field": each.result.field},
            **{"acres": rounded_down(each.acres, 2), "max_rate": printed_rate(limit.value, limit.unit)},
            **{"unit": limit.unit, "risk_rank": each.risk or None, "bedrock_ft": each.bedrock_ft},
            "slope_pct": each.slope_pct and round(each.slope_pct, 1),
            "setbacks": list(dict.fromkeys(rule.cite for rule in each.result.broken)),
        }


def as_json(paper: FarmYear) -> dict[str, object]:
    options = [
        {
            **{"form": each.job.form, "season": each.job.season, "emergency": each.unit == "gal", "unit": each.unit},
            **{"acres": rounded_down(each.acres, 2), "acres_undecided": round(each.undecided, 2)},
            **{"room": math.floor(each.amount), "made_in_14_days": paper.winter_quantity(each.unit)},
            **{"assumes": each.job.assumes, "assumed": each.job.evaluation.assumed.to_dict()},
            "fields": list(_records(each)),
            "undecided": [{"field": field.field, "needs": field.needs} for field in each.in_doubt],
        }
        for each in paper.winter
    ]
    head = farm_keys(letterhead(paper.farm, paper.settings))
    return {**head, "year": paper.year, **law_keys(paper.law), "options": options, "note": _APPROVAL}


def as_csv(paper: FarmYear) -> CsvRows:
    return CsvRows.of((*_COLUMNS, "setbacks"), (record for each in paper.winter for record in _records(each)))
