"""A review as one page that needs no network."""

from typing import BinaryIO

from spreadable.auditing.review.review import Review
from spreadable.reports.documents import html
from spreadable.reports.review.summary import document


def write_html(review: Review, out: BinaryIO) -> None:
    html.write_html(document(review), out)
