"""A review for the terminal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from spreadable.auditing.review.review import Review
from spreadable.phrases import PLAIN, Wording
from spreadable.reports.documents import text
from spreadable.reports.review.summary import document

_SHOWN = 15
_BRIEF = {
    "Farms": ("Rank", "Farm", "Applications", "In breach", "Only by a recalled figure", "Cannot tell", "Suspect"),
    "Unreadable cells": ("File", "Why"),
    "Withdrawn or corrected": ("Farm", "Id", "Change", "Why"),
    "Paragraphs": ("Paragraph", "Applications", "Farms", "Evidence"),
    "Recalled paragraphs": ("Paragraph", "Applications", "Farms"),
    "What the records cannot show": ("Fact", "Applications", "Farms"),
}


def lines(review: Review, wording: Wording = PLAIN) -> Iterator[str]:
    whole = document(review)
    tables = [each.only(*_BRIEF[each.name]).first(_SHOWN) if each.name in _BRIEF else each for each in whole.tables]
    return text.lines(replace(whole, tables=tables), wording)


def write_text(review: Review, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(review))
