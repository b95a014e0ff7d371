"""Reads soil tests by the methods on which A2809 rests, from a laboratory's table or SnapPlus's CSV."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.actions import NameColumn
from spreadable.errors import InputError
from spreadable.facts import fertility, records, work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import Unreadable, key, squeezed
from spreadable.files.records.record_sheet import FIELD, K, P, RecordRow, RecordSheet, with_word
from spreadable.files.tables.cell_grid import CellGrid
from spreadable.files.tables.headers import HeaderPattern, Headers, stand_in
from spreadable.files.tables.missing_header import WHOLE_DATE, numbered_columns, under_header
from spreadable.files.tables.table_layout import Row, filled_cells, meanings

_DEPTH, _METHOD = stand_in("depth"), stand_in("method")
_NO_LEVEL = (
    r"%|pct|percent|sat|saturation|rec|recommend\w*|need\w*|removal|rating|level|category|class|status|interp\w*|"
    r"ratio|index|2 o|bs"
)
"""Words with which a header gives something about P or K other than its ppm."""

PATTERNS = (
    *FIELD,
    HeaderPattern(work.date, r"(?:soil )?(?:sampl(?:e|ed|ing)|smpl) ?date|date ?sampl(?:ed)?|sampled"),
    HeaderPattern(work.date, r"(?:soil )?(?:test )?date|date tested"),
    HeaderPattern(work.date, r"(?:report|received|analysis|lab) date|date ?(?:sub|submitted|received|reported)"),
    HeaderPattern(
        records.om_pct,
        r"(?!.* (?:kg|ppm))(?:% )?(?:s?om|o m|organic matter)(?: %| pct| percent| loi| s som .*| l modv .*)*",
    ),
    HeaderPattern(records.ph, r"(?:soil |water |1 1 )*p ?h(?: water| 1 1| s ph 1 1\b.*)*"),
    HeaderPattern(_METHOD, r"(?:p |test |extraction )?(?:method|extractant|extraction|units?)"),
    HeaderPattern(records.k_ppm, with_word(f"{K}|stk", _NO_LEVEL)),
    HeaderPattern(fertility.p_ppm, with_word(f"{P}|stp|bray|olsen", _NO_LEVEL)),
    HeaderPattern(_DEPTH, r"(?:sample )?depth(?: range)?(?: in)?"),
)

_BRAY_1 = r"\bs [pk] b 1 1 10[. \d]*|\bl modv 2 soil (?:p 004|k 007)\b|\bbray(?: [pk])?(?: 1| i)?\b|\bp 1\b"
"""Matches the Bray 1 test, by its Modus method codes or by name."""
_BRAY_1_IN_PPM = rf"\b(?:{P}|{K}|st[pk]|soil|test|avg|average|in|ppm|mg kg|grid|zone|composite)\b"


def entries(sheet: RecordSheet) -> list[RecordRow]:
    for fact in (fertility.p_ppm, records.k_ppm):
        filled = [name for name in sheet.columns(fact) if not sheet.is_empty(name)]
        sheet.drop_doubtful(fact, partial(_doubt, fact, len(filled) > 1))
        for name in set(filled) & set(sheet.columns(fact)):
            if not sheet.is_chosen(name) and not _says_bray_1(fact, name):
                message = "No method is named, so this was read as Bray 1, in ppm."
                cure = "If it is by another method, ignore the column."
                sheet.feedback.warn(message, cure, NameColumn(name, "ignore"), column=name)
    if not sheet.table.columns_of(fertility.p_ppm):
        sheet.feedback.warn("No column gives soil test P.", "If one does, say which.", NameColumn("Result", "p_ppm"))
    sheet.read_plain_columns(but=[_DEPTH, _METHOD])
    return [_sample(sheet, row) for row in _topsoil(sheet)]


def _sample(sheet: RecordSheet, row: int) -> RecordRow:
    """Read one row. If a column of methods or units names anything but Bray 1 in ppm, its P and K are unknown."""
    entry = RecordRow(row, {})
    for name in sheet.columns(_METHOD):
        if _names_another_test(method := sheet.text(row, name)):
            cure = "Ask the laboratory for that test. If this is not about P, ignore the column."
            sheet.complain(row, name, Unreadable(f'"{method}" is not Bray 1 in ppm.', cure, NameColumn(name, "ignore")))
            entry.values |= unknown([fertility.p_ppm, records.k_ppm])
    return entry


def _names_another_test(text: str) -> bool:
    """Return whether `text` says anything but P or K, Bray 1 and ppm."""
    return bool(re.sub(_BRAY_1_IN_PPM, "", re.sub(_BRAY_1, "", key(text))).strip())


def _says_bray_1(fact: NumberFact, header: str) -> bool:
    return header == fact.name or bool(re.search(_BRAY_1, key(header)))


def _doubt(fact: NumberFact, has_rival: bool, header: str) -> Unreadable | None:
    cure = "Ask the laboratory for that test, or say so if this is Bray 1 in ppm."
    claim = NameColumn(header, fact.name)
    if _names_another_test(header):
        return Unreadable(f"This is not known to be {fact.label} by Bray 1, in ppm.", cure, claim)
    if has_rival and not _says_bray_1(fact, header):
        return Unreadable(f"Several columns give {fact.label}, and this one names no method.", cure, claim)
    return None


def _topsoil(sheet: RecordSheet) -> list[int]:
    """Return the rows to keep. Where some samples start at the surface, those that start below it are left out."""
    columns = sheet.columns(_DEPTH)
    spans = (re.match(r"([\d.]*\d) *(?:-|to) *\d", sheet.text(row, *columns)) for row in sheet.rows)
    at_surface = [not span[1].strip("0.") if span else None for span in spans]
    deep = {row for row in sheet.rows if at_surface[row] is False} if any(at_surface) else set()
    sheet.feedback.warn_of_rows(sheet.table.lines[sorted(deep)], "Left out as a sample of the subsoil")
    return [row for row in sheet.rows if row not in deep]


_LEADING = ("ignore", "ignore", "date", "ignore", "ignore", "field")
_MISSING = r"^\s*[-\u2212\u2013]99(?:\.0*)?\s*$"


def without_marks(grid: CellGrid) -> CellGrid:
    """Return the grid with blanks for SnapPlus's comments and for its -99, which is a missing number."""
    if not grid.cells.width:
        return grid
    comment = pl.first().str.contains(r"^\s*//").fill_null(False)
    return replace(grid, cells=grid.cells.select(pl.when(~comment & ~pl.all().str.contains(_MISSING)).then(pl.all())))


def by_position(grid: CellGrid, headers: Headers, columns: Mapping[str, str]) -> tuple[CellGrid, Mapping[str, str]]:
    """Return SnapPlus's CSV with a header, and the meanings of its first six columns. Other grids are unchanged."""
    used = np.flatnonzero(filled_cells(grid.cells))
    if not len(used) or grid.cells.width <= len(_LEADING):
        return grid, columns
    at = int(used[0])
    first = grid.cells.row(at)
    header = numbered_columns(grid)
    if _is_header(first, headers):
        header = [cell if cell and first.count(cell) == 1 else name for cell, name in zip(first, header, strict=True)]
        grid = replace(grid, cells=pl.concat([grid.cells[:at], _row(grid, header), grid.cells[at + 1 :]]))
    elif WHOLE_DATE.match(first[2] or "") and first[5] and len(meanings(first, headers)) < 2:
        if not columns:
            raise InputError(
                f"{grid.file} looks like SnapPlus's soil tests with no header, so it does not show which column is P. "
                "Name the columns by their positions, counting from 1.",
                NameColumn("13", "p_ppm"),
                NameColumn("14", "k_ppm"),
                NameColumn("12", "om_pct"),
            )
        grid = under_header(grid, header)
    else:
        return grid, columns
    places = {str(place): name for place, name in enumerate(header, 1)}
    chosen = {places.get(theirs.strip(), theirs): ours for theirs, ours in columns.items()}
    leading = {
        name: ours for name, ours in zip(header, _LEADING, strict=False) if ours not in {*chosen.values()} - {"ignore"}
    }
    return grid, leading | chosen


def _is_header(row: Row, headers: Headers) -> bool:
    """Return whether a row is SnapPlus's header. A laboratory's may start with LabID too, but then differs."""
    headings = map(headers.read, row)
    return squeezed(row[0] or "") == "labid" and all(
        not heading or heading.facts[0].name == ours for heading, ours in zip(headings, _LEADING, strict=False)
    )


def _row(grid: CellGrid, cells: list[str]) -> pl.DataFrame:
    return pl.DataFrame([cells], grid.cells.schema, orient="row")
