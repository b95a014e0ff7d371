"""An audit as a workbook."""

from typing import BinaryIO

from spreadable.auditing.audit import Audit
from spreadable.reports.audit.summary import document
from spreadable.reports.documents import workbook


def write_workbook(audit: Audit, out: BinaryIO) -> None:
    workbook.write_workbook(document(audit), out)
