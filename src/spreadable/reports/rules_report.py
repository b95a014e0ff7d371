"""The report of some provisions: a list, a page for each, or a checklist of all that is only recalled."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from spreadable.facts.question_wording import spoken_name
from spreadable.law.books import Law
from spreadable.law.rule import RECALLED, Clause, Provision, marked
from spreadable.phrases import first_few
from spreadable.reports.document import Block, Blocks, Document, Item, Listing, Medium, Part, Prose, Table, only
from spreadable.reports.reference import about, conditions, fact_names
from spreadable.reports.renderers.serialiser import CsvRows

_HOW = (
    "Open each paragraph in turn. Tick a line if the code agrees, and else write down what it says. A wording is our "
    "paraphrase: compare its sense, and its paragraph number."
)
_COLUMNS = ("rule", "citation", "kind", "evidence", "summary", "reading")
_CHECKLIST_COLUMNS = ("Agrees", "Paragraph", "Check", "We have", "If not, the code says", "Rules")


class RulesAsked(NamedTuple):
    """Some provisions of a law, and how to show them."""

    law: Law
    provisions: list[Provision]
    view: Literal["list", "pages", "checklist"]


class ToConfirm(Struct, frozen=True):
    citation: str
    kind: str
    ours: str


def document(found: RulesAsked) -> Document:
    if found.view == "checklist":
        return _checklist(found)
    show = _pages if found.view == "pages" else _list
    blocks = [only(Medium.READ, lambda: show(found.provisions)), only(Medium.WORKBOOK, lambda: [_table(found)])]
    return Document("Rules", blocks, footer="Each is a paraphrase, not the law's own words.")


def _list(provisions: list[Provision]) -> Blocks:
    summaries = (marked(f"[{each.kind.value}] {each.summary}", recalled=each.has_recalled) for each in provisions)
    yield Listing("", [Item(each.cite, words) for each, words in zip(provisions, summaries, strict=True)])


def _pages(provisions: list[Provision]) -> Blocks:
    for provision in provisions:
        outline = (line for each in conditions(provision) for line in each.lines())
        names = "; ".join(dict.fromkeys(map(spoken_name, fact_names(provision))))
        items = [
            Item("", marked(provision.summary, recalled=provision.evidence is RECALLED)),
            *(Item("", "\N{NO-BREAK SPACE}" * 2 * depth + "- " * bool(depth) + words) for depth, words in outline),
            *[Item("Our reading", _in_plain_words(provision.reading))] * bool(provision.reading),
            *(Item(str(figure), about(figure)) for figure in provision.figures),
            *[Item("It reads", names)] * bool(names),
        ]
        yield Listing(f"{provision.cite}  {provision.name}  ({provision.kind.value}, {provision.evidence})", items)


def _in_plain_words(reading: str) -> str:
    """Return `reading` with each fact's name in backticks replaced by its label in quotes."""
    return re.sub(r"`(\w+)`", lambda found: f'"{spoken_name(found[1])}"', reading)


def _checklist(found: RulesAsked) -> Document:
    recalled = _to_confirm(found.provisions)
    figures = sum(item.kind == "figure" for item in recalled)
    boxes = (
        Listing(citation, [Item("", f"[ ] {item.ours}") for item in under])
        for citation, under in groupby(recalled, lambda item: item.citation)
    )
    blocks: list[Block | Part] = [
        Prose(f"Figures: {figures}. Wordings: {len(recalled) - figures}."),
        Prose(_HOW),
        only(Medium.TEXT, list(boxes).copy),
        only(Medium.FILES, lambda: [_table(found)]),
    ]
    return Document("Not yet checked against the official code", blocks, footer="")


def _to_confirm(provisions: Iterable[Provision]) -> dict[ToConfirm, list[str]]:
    """Return each recalled figure or wording once, in the order of the code, with the rules that rest on it."""
    found: dict[ToConfirm, list[str]] = {}
    worded: dict[str, ToConfirm] = {}
    for provision in provisions:
        for item in dict.fromkeys(_recalled(provision, worded)):
            found.setdefault(item, []).append(provision.name)
    return dict(sorted(found.items(), key=lambda pair: _order(pair[0].citation)))


def _recalled(provision: Provision, worded: dict[str, ToConfirm]) -> Iterator[ToConfirm]:
    """Yield a provision's recalled parts. A clause borrows the summary of the first provision that holds it."""
    if provision.evidence is RECALLED:
        yield ToConfirm(provision.cite, "wording", provision.summary)
    for each in provision.walk():
        if isinstance(each, Clause) and each.evidence is RECALLED:
            yield worded.setdefault(
                each.cite, ToConfirm(each.cite, "wording", f"Its part in this: {provision.summary}")
            )
    for figure in provision.figures:
        if figure.evidence is RECALLED:
            yield ToConfirm(figure.cite, "figure", f"{figure}: {figure.about}")


def _order(citation: str) -> list[str]:
    return [part.zfill(4) if part.isdigit() else part for part in re.findall(r"\.\d+|\d+|[A-Za-z]+", citation)]


def _table(found: RulesAsked) -> Table:
    if found.view == "checklist":
        rows = [("", *astuple(item), "", first_few(names, 2)) for item, names in _to_confirm(found.provisions).items()]
        return Table("Checklist", _CHECKLIST_COLUMNS, rows)
    described = (_described(each) | {"reading": _in_plain_words(each.reading)} for each in found.provisions)
    return Table("Rules", _COLUMNS, [[each[key] for key in _COLUMNS] for each in described])


def as_csv(found: RulesAsked) -> CsvRows:
    table = _table(found)
    return CsvRows(table.columns, table.rows)


def as_json(found: RulesAsked) -> dict[str, object]:
    return {"edition": found.law.edition, "provisions": list(map(_described, found.provisions))}


def _described(provision: Provision) -> dict[str, Any]:
    return {
        "rule": provision.name,
        "citation": provision.cite,
        "kind": provision.kind.value,
        "summary": provision.summary,
        "evidence": provision.evidence,
        "reading": provision.reading,
        "paragraphs": provision.paragraphs,
        "figures": [
            {"figure": str(each), "about": each.about, "citation": each.cite, "evidence": each.evidence}
            for each in provision.figures
        ],
        "facts": fact_names(provision),
    }
