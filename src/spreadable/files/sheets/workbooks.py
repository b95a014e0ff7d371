"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from spreadable.errors import InputError
from spreadable.files.sheets import limits, surveys
from spreadable.files.sheets.grid import Grid

_MIDNIGHT_OR_NO_DAY = r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-3[01] (\d\d:\d\d:\d\d)(?:\.\d+)?$"
_DAMAGE = (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ParseError, LookupError, EOFError, RuntimeError)


def read_workbook(name: str, data: bytes) -> list[Grid]:
    try:
        return list(_visible_sheets(name, data))
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({str(error).partition(chr(10))[0]}). "
            "If it has a password, remove that; otherwise open it and save it again as xlsx or CSV."
        ) from None


def _visible_sheets(name: str, data: bytes) -> Iterator[Grid]:
    lost = _survey(name, data) if data.startswith(b"PK") else None
    book = fastexcel.read_excel(data)
    for title in book.sheet_names:
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        if sheet.visible == "visible":
            cells = pl.DataFrame(sheet).rename(lambda column: re.sub(r"\D", "", column))
            cells = cells.select(pl.all().str.replace(_MIDNIGHT_OR_NO_DAY, "${1}${2}").replace("", None))
            if lost and title in lost:
                cells = lost[title].restore(cells)
            yield Grid(name, cells, title, hides_percent=lost is None)


def _survey(name: str, data: bytes) -> dict[str, surveys.Lost] | None:
    """Refuses a zipped workbook that is too large to load. For xlsx, finds what loading will lose."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked(name, len(data), sum(part.file_size for part in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            return surveys.survey_xlsx(name, archive)
        if "content.xml" in archive.namelist():
            surveys.survey_ods(name, archive)
            return None
    raise InputError(f"{name} is a zip file, but no xlsx or ods workbook. Unpack it, or save the table as xlsx or CSV.")
