"""A review as a workbook."""

from typing import BinaryIO

from spreadable.auditing.review.review import Review
from spreadable.reports.documents import workbook
from spreadable.reports.review.summary import in_full


def write_workbook(review: Review, out: BinaryIO) -> None:
    workbook.write_workbook(in_full(review), out)
