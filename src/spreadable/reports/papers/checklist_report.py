"""The plan's checklist, with what each field's plan must name."""

from collections import Counter

from spreadable.judging.outcomes import Verdict
from spreadable.phrases import counted, spoken
from spreadable.planning.papers.checklist import Checklist, ChecklistItem, Status
from spreadable.reports.document import Blocks, Cell, Document, Item, Listing, Prose, RichCell, Table, brief, detail
from spreadable.reports.papers.storage_report import FOOTER
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import farm_keys, letterhead, more_on_request

_TONES = {Status.NOT_MET: Verdict.PROHIBITED, Status.UNKNOWN: Verdict.CANNOT_TELL, Status.MET: Verdict.ALLOWED}
_ORIGIN = (
    "The items are paraphrased. DATCP's are from memory of its checklist ARM-LWR-480, and DNR's from a copy of 2014, "
    "so compare them with today's forms. An unknown item is for the planner to settle and sign."
)


def document(checklist: Checklist) -> Document:
    paper = checklist.paper
    title = f"{paper.farm.name}: plan checklist for {paper.year}"
    return Document(title, list(blocks(checklist)), letterhead(paper.farm, paper.settings), footer=FOOTER)


def tally(checklist: Checklist) -> str:
    counts = Counter(each.status for each in checklist.items)
    each = ", ".join(f"{counts[status]} {spoken(status)}" for status in Status if counts[status])
    return f"{counted(len(checklist.items), 'item')}: {each}."


def listing(title: str, checklist: Checklist, status: Status) -> Listing:
    items = [Item(each.cite, f"{each.asks}. {each.why}") for each in checklist.items if each.status is status]
    return Listing(title, items, shown=10)


def blocks(checklist: Checklist) -> Blocks:
    yield from (Prose(tally(checklist)), Prose(_ORIGIN, soft=True))
    yield brief(lambda: [listing("Not met", checklist, Status.NOT_MET), listing("Unknown", checklist, Status.UNKNOWN)])
    yield more_on_request("every item, and each field's SWQMA option, method and tile")
    rows: list[list[Cell]] = [
        [each.cite, each.asks, RichCell(spoken(each.status), _TONES.get(each.status)), each.why]
        for each in checklist.items
    ]
    fields = [
        [each.field, each.swqma_option or "not stated", each.methods or "no pass", each.tiled or "not stated"]
        for each in checklist.practices
    ]
    about = "As NR 243.14(4)(b), (2)(d) and (2)(e) ask. The methods are those of the year's logged and planned passes."
    yield detail(
        lambda: [
            Table("Items", ("Item", "Asks that", "Status", "Why"), rows),
            Table("Each field's practices", ("Field", "SWQMA option", "Method", "Tiled"), fields, about),
        ]
    )


def _record(each: ChecklistItem) -> dict[str, str]:
    return {"item": f"{each.cite}: {each.asks}", "status": each.status, "why": each.why, "citation": each.cite}


def as_json(checklist: Checklist) -> dict[str, object]:
    paper = checklist.paper
    return {
        **farm_keys(letterhead(paper.farm, paper.settings)),
        "year": paper.year,
        "items": list(map(_record, checklist.items)),
        "fields": [{key: value or None for key, value in each._asdict().items()} for each in checklist.practices],
    }


def as_csv(checklist: Checklist) -> CsvRows:
    return CsvRows.of(("item", "status", "why"), map(_record, checklist.items))
