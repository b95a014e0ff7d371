"""All that is only recalled, as a sheet that someone who holds the official code can tick off."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from itertools import groupby

from spreadable.law.rule import RECALLED, Clause, Provision
from spreadable.reports.documents import Document, Table
from spreadable.reports.layout import paragraph

TITLE = "Not yet checked against the official code"
_HOW = (
    "Open each paragraph in turn. Tick a line if the code agrees, and else write down what it says. A wording is our "
    "paraphrase: compare its sense, and its paragraph number."
)
_BOX = "[ ]"
_COLUMNS = {"Agrees": 8, "Paragraph": 25, "Check": 9, "We have": 54, "If not, the code says": 28, "Rules": 25}
_RULES_NAMED = 2


@dataclass(frozen=True)
class ToConfirm:
    citation: str
    kind: str
    ours: str


def items(provisions: Iterable[Provision]) -> dict[ToConfirm, list[str]]:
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


def lines(found: dict[ToConfirm, list[str]]) -> Iterator[str]:
    yield TITLE
    for note in _notes(found):
        yield from paragraph(note)
    for citation, under in groupby(found, lambda item: item.citation):
        yield from ("", citation)
        for item in under:
            yield from paragraph(f"{_BOX} {item.ours}", indent=2)


def document(found: dict[ToConfirm, list[str]]) -> Document:
    rows = [("", *astuple(item), "", _some(names)) for item, names in found.items()]
    return Document(TITLE, _notes(found), [Table("Checklist", _COLUMNS, rows)])


def _notes(found: dict[ToConfirm, list[str]]) -> list[str]:
    figures = sum(item.kind == "figure" for item in found)
    return [f"Figures: {figures}. Wordings: {len(found) - figures}.", _HOW]


def _some(names: list[str]) -> str:
    more = len(names) - _RULES_NAMED
    return ", ".join(names[:_RULES_NAMED]) + (f" and {more} more" if more > 0 else "")
