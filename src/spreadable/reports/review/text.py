"""A review for the terminal."""

from dataclasses import replace
from typing import BinaryIO

from spreadable.auditing.review.review import Review
from spreadable.reports.documents import text
from spreadable.reports.review.summary import document

_SHOWN = 15
_BRIEF = {
    "Farms": ("Rank", "Farm", "Applications", "In breach", "Only by a recalled figure", "Cannot tell", "Suspect"),
    "Unreadable cells": ("File", "Why"),
    "Paragraphs": ("Paragraph", "Applications", "Farms", "Evidence"),
    "Recalled paragraphs": ("Paragraph", "Applications", "Farms"),
    "What the records cannot show": ("Fact", "Applications", "Farms"),
}


def write_text(review: Review, out: BinaryIO) -> None:
    whole = document(review)
    tables = [each.only(*_BRIEF[each.name]).first(_SHOWN) if each.name in _BRIEF else each for each in whole.tables]
    text.write_text(replace(whole, tables=tables), out)
