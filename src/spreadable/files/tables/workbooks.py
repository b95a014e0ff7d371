"""Reads xlsx, xls and ods workbooks.

The loader gives a cell shown as 8% as 0.08, and a failed formula as a blank. Either could pass for a lawful value,
so a workbook's XML is scanned first for those cells, and for its size. The scan also finds what the loader does not
report: merged cells, and the year from which days are counted.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, repeat
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl
from msgspec import Struct

from spreadable.errors import InputError
from spreadable.files import opening
from spreadable.files.tables.cell_grid import CellGrid

_CHUNK = 1 << 22
_BUILT_IN_PERCENT = {"9", "10"}
_XLSX_CELL = r"<(?:\w+:)?c\s[^>]*[^/>]>(?:<(?:\w+:)?f[ >][^<]*</(?:\w+:)?f>(?:<v ?/>|<v></v>|</c>))?"
_ODS_TAG = re.compile(r"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?>")
_REPEATED = re.compile(r'-repeated="(\d+)"')
_MERGED = re.compile(r'mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
_XLS_FROM_1904 = b"\x22\x00\x02\x00\x01\x00\x0e\x00"
"""An xls file's Date1904 record when it is set, and the start of the record that always follows."""


class _LostCells(Struct):
    """One sheet's percentages, failed formulas and merged cells, by row and column from 0."""

    first_column: int = opening.COLUMNS
    """The loader starts at the first column that has a value."""
    cells: list[pl.DataFrame] = []
    merged: list[tuple[range, range]] = []

    def merged_as_loaded(self) -> list[tuple[range, range]]:
        first = self.first_column
        return [(rows, range(columns.start - first, columns.stop - first)) for rows, columns in self.merged]

    def restore(self, cells: pl.DataFrame) -> pl.DataFrame:
        if not self.cells:
            return cells
        lost = pl.concat(self.cells).filter(pl.col("row") < cells.height)
        for (column, failed), group in lost.group_by("column", "failed"):
            if 0 <= column - self.first_column < cells.width:
                texts, rows = cells.to_series(column - self.first_column), group["row"]
                old = texts.gather(rows)
                percent = (old.cast(pl.Float64, strict=False) * 100).round(9).cast(pl.String).str.strip_suffix(".0")
                new = old.fill_null("#FORMULA!") if failed else (percent + "%").fill_null(old)
                cells = cells.with_columns(texts.scatter(rows, new))
        return cells


def _scan_xlsx(name: str, archive: ZipFile) -> list[_LostCells]:
    percent_styles = _percent_styles(archive)
    found = []
    for title, part in _sheet_parts(archive):
        lost, rows, columns, filled = _LostCells(), 0, 0, 0
        for chunk in _chunks(archive, part):
            lost.merged += [
                (range(int(top) - 1, int(bottom)), range(_column_number(left), _column_number(right) + 1))
                for left, top, right, bottom in _MERGED.findall(chunk)
            ]
            cells = _xlsx_cells(chunk, percent_styles)
            if cells.height:
                row, column = cells["row"].to_numpy(), cells["column"].to_numpy()
                rows, columns = max(rows, row.max() + 1), max(columns, column.max() + 1)
                filled += cells.height
                opening.check_shape(f"{name}, sheet {title},", rows, columns)
                lost.first_column = np.min(column[~cells["unsaved"].to_numpy()], initial=lost.first_column)
                lost.cells.append(cells.filter(pl.col("failed") | pl.col("percent")))
        opening.check_sheet(f"{name}, sheet {title},", rows, columns, filled)
        found.append(lost)
    return found


def _xlsx_cells(xml: str, percent_styles: list[str]) -> pl.DataFrame:
    tag, letters = pl.col("tag"), pl.col("letters")
    tags = pl.DataFrame({"tag": pl.Series([xml]).str.extract_all(_XLSX_CELL)[0]})
    places = tags.with_columns(
        letters=tag.str.extract(r'\sr="([A-Z]{1,3})\d'), row=tag.str.extract(r'\sr="[A-Z]+(\d{1,9})').cast(pl.Int64) - 1
    ).drop_nulls()
    numbers = {each: _column_number(each) for each in places["letters"].unique()}
    unsaved = tag.str.contains("f>") & ~tag.str.contains('t="str"')
    return places.select(
        "row",
        column=letters.replace_strict(numbers, return_dtype=pl.Int64),
        unsaved=unsaved,
        failed=unsaved | tag.str.contains(' t="e"'),
        percent=tag.str.contains(f' s="(?:{"|".join(percent_styles)})"'),
    )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _sheet_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        target = next(targets[value] for attribute, value in sheet.items() if attribute.endswith("}id"))
        yield sheet.attrib["name"], target[1:] if target.startswith("/") else f"xl/{target}"


def _percent_styles(archive: ZipFile) -> list[str]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN_PERCENT | {
        each.attrib["numFmtId"]
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in re.sub(r'"[^"]*"|\\.', "", each.attrib["formatCode"])
    }
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return [str(place) for place, style in enumerate(cell_styles) if style.get("numFmtId") in formats]


def _scan_ods(name: str, archive: ZipFile) -> list[_LostCells]:
    """Return each sheet's merged cells, or refuse a file that is too large: a few bytes can repeat a row endlessly."""
    sheets: list[_LostCells] = []
    row = column = height = rows = columns = filled = 0
    for chunk in _chunks(archive, "content.xml"):
        for kind, attributes in _ODS_TAG.findall(chunk):
            times = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
            if kind == "table":
                opening.check_sheet(name, rows, columns, filled)
                row = rows = columns = filled = 0
                sheets.append(_LostCells())
            elif kind == "table-row":
                row, column, height = row + times, 0, times
            else:
                column += times
                if "value-type" in attributes and sheets:
                    sheets[-1].first_column = min(sheets[-1].first_column, column - times)
                    if spans := dict(re.findall(r'(rows|columns)-spanned="(\d+)"', attributes)):
                        tall, wide = (int(spans.get(way, 1)) for way in ("rows", "columns"))
                        sheets[-1].merged.append((range(row - 1, row - 1 + tall), range(column - 1, column - 1 + wide)))
                    rows, columns, filled = row, max(columns, column), filled + min(times * height, opening.COLUMNS)
    opening.check_sheet(name, rows, columns, filled)
    return sheets


def _chunks(archive: ZipFile, part: str) -> Iterator[str]:
    """Yield the text of a file in the archive, in pieces that are cut between rows."""
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(_CHUNK):
            block = rest + block
            cut = max(block.rfind(b"<row "), block.rfind(b"<table:table-row"))
            cut = cut if cut > 0 else max(block.rfind(b"<"), 0) or len(block)
            yield block[:cut].decode(errors="ignore")
            rest = block[cut:]
    yield rest.decode(errors="ignore")


_MIDNIGHT_OR_NO_DAY = r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-3[01] (\d\d:\d\d:\d\d)(?:\.\d+)?$"
_DAMAGE = (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ParseError, LookupError, EOFError, RuntimeError)


def read_workbook(name: str, data: bytes) -> list[CellGrid]:
    try:
        return list(_sheets(name, data))
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({str(error).partition(chr(10))[0]}). "
            "If it has a password, remove that; otherwise open it and save it again as xlsx or CSV."
        ) from None


class _Scan(Struct, frozen=True):
    sheets: list[_LostCells]
    """What the scan found in each sheet, in the workbook's order. Empty for an xls file, which is not scanned."""
    from_1904: bool
    hides_percent: bool


def _sheets(name: str, data: bytes) -> Iterator[CellGrid]:
    scan = _scan(name, data) if data.startswith(b"PK") else _Scan([], _XLS_FROM_1904 in data, hides_percent=True)
    book = fastexcel.read_excel(data)
    for title, lost in zip(book.sheet_names, chain(scan.sheets, repeat(_LostCells())), strict=False):
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        cells = pl.DataFrame(sheet).rename(lambda column: re.sub(r"\D", "", column))
        cells = cells.select(pl.all().str.replace(_MIDNIGHT_OR_NO_DAY, "${1}${2}").replace("", None))
        yield CellGrid(
            name,
            lost.restore(cells),
            title,
            hides_percent=scan.hides_percent,
            hidden=sheet.visible != "visible",
            merged=lost.merged_as_loaded(),
            from_1904=scan.from_1904,
        )


def _scan(name: str, data: bytes) -> _Scan:
    """Return what loading a zipped workbook will lose, or refuse one that is too large."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        opening.check_unpacked(name, len(data), sum(part.file_size for part in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            from_1904 = re.search(rb'date1904="(?:1|true)"', archive.read("xl/workbook.xml"))
            return _Scan(_scan_xlsx(name, archive), bool(from_1904), hides_percent=False)
        if "content.xml" in archive.namelist():
            sheets = _scan_ods(name, archive)
            settings = next(_chunks(archive, "content.xml"))
            return _Scan(sheets, bool(re.search('null-date [^>]*"1904-', settings)), hides_percent=True)
    raise InputError(f"{name} is a zip file, but no xlsx or ods workbook. Unpack it, or save the table as xlsx or CSV.")
