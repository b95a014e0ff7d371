"""A review as one page that needs no network."""

from dataclasses import replace
from typing import BinaryIO

from spreadable.auditing.review.review import Review
from spreadable.reports.documents import html
from spreadable.reports.review.summary import document

_NO_ROOM_FOR = ("Partly allowed", "Allowed")


def write_html(review: Review, out: BinaryIO) -> None:
    whole = document(review)
    tables = [each.only(*(name for name in each.widths if name not in _NO_ROOM_FOR)) for each in whole.tables]
    html.write_html(replace(whole, tables=tables), out)
