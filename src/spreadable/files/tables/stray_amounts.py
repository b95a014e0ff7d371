"""Finds amounts of manure outside a log's own tables: under unrecognized headers, under none, or in a note.

Nothing here is sure, so each row found is a problem, and is possibly counted with the rest of its facts unknown.
"""

import re
from collections.abc import Set

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.actions import NameColumn
from spreadable.facts import soil, work
from spreadable.facts.fact import AnyFact, Level
from spreadable.files.cells.words import Unreadable, key, squeezed
from spreadable.files.cells.work_cells import POSSIBLY
from spreadable.files.tables.cell_grid import matching
from spreadable.files.tables.diaries import MANURE, read_note, tells_of_a_pass
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import AMOUNTS, ColumnMeaning
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.table_columns import column_of
from spreadable.files.tables.table_layout import HeadedTable, holds_dates
from spreadable.judging.amounts import RATES
from spreadable.logic.columns import Choices, Floats, Mask
from spreadable.logic.terms import Rows

_OTHER_TITLE = (
    r"(?i)soil|\btests?\b|analys|\blabs?\b|fertili[sz]|\blime|spray|\bseed|yield|harvest|\bcrops?\b|rotation|\bherd|"
    r"\bfeed|\bmilk|weather|\brain|storage|inventory|levels?\b|sources|equipment|fuel|price|legend|\blists?\b|limits|"
    r"^\W*fields?(?: (?:list|info\w*|data|table))?\W*$"
)
_OTHER_TABLE = (
    r"\b(?:p ?h|om|ppm|bray|cec|p 2 o 5|k 2 o|yield|bu|lbs?|variety|hybrid|prcp|tmax|freeboard|level|capacity|stored)\b"
)
_OTHER_COLUMN = (
    r"\b(?:id|tract|fsa|clu|year|yr|zip|phone|price|cost|rent|paid|invoice|hours?|hrs|miles|temp\w*|rain\w*|depth|ft|"
    r"elev\w*|lat\w*|lon\w*|max\w*|limit|allowed|recommended|target|goal|head|yield|lbs?|n|p|k)\b|%"
)
_OTHER_UNLESS_OF_MANURE = r"\b(?:no|number|in|acres)\b|#"
_OF_MANURE = r"\b(?:gal\w*|gpa|tons?|tpa|loads?|manure|slurry)\b"
_LEADING_FIGURE = r"(?i)^[\s~<>]*(\d[\d,]*\.?\d*)\s*(?:(?:-|to)\s*[\d,.]+\s*)?(?:k\b|g|t|l|$)"
_WITH_UNIT = r"(?i)\d\s*(?:gal|gpa|tons?\b|t/a|loads?\b)"
_TOTAL_LABEL = r"(?i)^\W*(?:grand |sub ?)?totals?\W*$"
_FORM_LABEL = r"(?i):\s*$|^\W*(?:permit|printed|report|(?:grand )?total|phone|invoice|account)\D*$"
"""Matches the labels of a form's details, such as "Permit no:", which often stand above a table's header."""
_LIQUID_FROM = 1_000
"""A bare figure this large may be gallons. A smaller one counts only with both a date and a field beside it."""


def is_of_other_things(table: HeadedTable) -> bool:
    """Return whether a table's title, or its having no dates, shows that its amounts are not passes of manure."""
    if work.date not in table.facts:
        describes_fields = any(fact.level is Level.FIELD for fact in table.facts - {soil.field, soil.field_acres})
        lists_sources = work.source in table.facts and soil.field not in table.facts
        if (describes_fields and work.method not in table.facts) or lists_sources:
            return True
    title = table.caption
    if not re.search(_OTHER_TITLE, title) or re.search(rf"{MANURE}(?! (?:anal|test|stor|inv|sour))", title):
        return False
    if not {soil.field, work.date} <= table.facts:
        return True
    rates = (
        leading_figures(table.cells[name])
        for name in table.columns_of(work.rate_gal_ac) + table.columns_of(work.total_gal)
    )
    of_manure = any(cells.str.contains(MANURE).any() for cells in table.cells) or any(
        (each >= _LIQUID_FROM).any() for each in rates
    )
    return not of_manure and work.method not in table.facts and work.rate_ton_ac.name not in table.cells.columns


def leading_figures(cells: pl.Series) -> Floats:
    """Return the number with which each cell starts, or 0."""
    return (
        cells.str.extract(_LEADING_FIGURE)
        .str.replace_all(",", "")
        .cast(pl.Float64, strict=False)
        .fill_null(0)
        .to_numpy()
    )


def with_guessed_headings(table: HeadedTable, fields: Set[str]) -> HeadedTable:
    """Return the table without its totals, and with its date and field known by their cells if not by their headers.

    `fields` holds the squeezed names in the log. A first row that holds figures is no header, and joins the rest.
    """
    top = pl.Series(table.header, dtype=pl.String)
    has_figures = top.filter(~top.str.contains(r"\d[-/]\d")).str.contains(r"^\s*\d").any()
    if table.is_preamble or has_figures or any(map(tells_of_a_pass, top.drop_nulls())):
        first = pl.DataFrame([table.header], table.cells.schema, orient="row")
        cells = pl.concat([first, table.cells])
        cells.columns = [f"column {place}" for place in range(1, cells.width + 1)]
        positions = np.insert(table.positions, 0, table.header_at)
        table = replace(table, header=[None] * cells.width, headings={}, cells=cells, positions=positions)
    label = _FORM_LABEL if table.is_preamble else _TOTAL_LABEL
    labelled = table.cells.select(pl.any_horizontal(pl.all().str.contains(label))).to_series()
    table = table.keep(~labelled.fill_null(False).to_numpy())
    dates = table.columns_of(work.date) or [cells.name for cells in table.cells if holds_dates(cells)]
    named = table.columns_of(soil.field) or [
        cells.name
        for cells in table.cells
        if any(squeezed(text) in fields for text in cells.drop_nulls().head(500).unique() if not text.isdigit())
    ]
    found: dict[AnyFact, list[str]] = {work.date: dates, soil.field: named}
    others = {name: heading for name, heading in table.headings.items() if not set(heading.facts) & set(found)}
    places = {names[0]: ColumnMeaning((fact,)) for fact, names in found.items() if len(names) == 1}
    return replace(table, headings=others | places)


def amount_columns(table: HeadedTable) -> list[str]:
    """Return the columns that seem to hold amounts of manure.

    The less a column's header says, the more its rows must look like passes, with a date and a field.
    """
    is_other = any(re.search(_OTHER_TABLE, key(name)) for name in table.shown)
    places = (work.date in table.facts or any(map(holds_dates, table.cells))) + (soil.field in table.facts)
    numbers = {name: leading_figures(table.cells[name]) for name in table.shown if not holds_dates(table.cells[name])}
    has_strange_names = any(name not in table.headings and not each.any() for name, each in numbers.items())
    is_bare = not table.facts - {soil.field, work.date, work.acres, work.method, work.source, work.form}

    def seems_manure(name: str) -> bool:
        words = key(name)
        if heading := table.headings.get(name):
            is_amount = not (AMOUNTS - {work.load_gal, work.load_ton}).isdisjoint(heading.facts)
            return is_amount and (places > 0 or has_strange_names)
        if re.search(_OTHER_COLUMN, words):
            return False
        if re.search(_OF_MANURE, words) or table.cells[name].str.contains(_WITH_UNIT).any():
            return places > 0
        if is_other or re.search(_OTHER_UNLESS_OF_MANURE, words):
            return False
        is_great = numbers[name].max() >= _LIQUID_FROM and not np.isin(numbers[name], [0, *range(1990, 2060)]).all()
        return places == 2 or (places == 1 and is_great and is_bare)

    return [] if is_other and places < 2 else [name for name in numbers if numbers[name].any() and seems_manure(name)]


def _noted_passes(cells: pl.DataFrame) -> list[str | None]:
    """Return for each row the text of any cell that tells of a pass in words."""
    texts = cells.select(pl.concat_str(pl.all(), separator="; ", ignore_nulls=True)).to_series()
    likely = texts.str.contains(_WITH_UNIT)
    return [text if seems and tells_of_a_pass(text) else None for text, seems in zip(texts, likely, strict=True)]


def read_strays(table: HeadedTable, columns: list[str], sheet: str | None) -> ParsedTable | None:
    """Return the rows that have a figure in `columns` or tell of a pass, or None if none does."""
    in_columns: Mask = np.any([matching(table.cells[name], r"\d") for name in columns], axis=0)
    notes = _noted_passes(table.cells)
    keep = in_columns | np.array([note is not None for note in notes], bool)
    if not keep.any():
        return None
    places = {name: each for name, each in table.headings.items() if each.facts in ((work.date,), (soil.field,))}
    table = replace(table.keep(keep), headings=places)
    reader = FactReader(table, Feedback(table.grid.file, sheet))  # One problem stands for all of the table's.
    reader.read_columns()
    texts = [
        note or " ".join(row[name] or "" for name in columns)
        for note, row in zip(np.array(notes, object)[keep], table.cells.iter_rows(named=True), strict=True)
    ]
    said = [read_note(text).values if len(columns) < 2 else {} for text in texts]
    for rate in RATES:
        values = [each.get(rate) if each.keys() & set(RATES) else rate.anything for each in said]
        reader.facts[rate] = column_of(rate, values)
    reader.facts[work.was_spread] = Choices.constant(POSSIBLY, table.cells.height)
    feedback = Feedback(table.grid.file, sheet)
    if columns:
        why = Unreadable(
            "This table seems to hold amounts of manure, but its headers are not understood. Its rows possibly count.",
            "Say what its headers mean, or that the column is to be ignored.",
            NameColumn(columns[0], "rate"),
        )
        feedback.complain(columns[0], 1, [(table.lines[0], None, why)])
    else:
        why = Unreadable("This note seems to tell of a pass, which possibly counts.", "Give the pass a row in the log.")
        feedback.complain(None, len(texts), ((line, text, why) for line, text in zip(table.lines, texts, strict=True)))
    return ParsedTable(
        file=table.grid.file,
        sheet=sheet,
        lines=table.lines,
        facts=Rows(table.cells.height, dict(reader.facts.items())),
        cells=table.cells[table.shown],
        understood=reader.understood,
        ignored=[name for name in table.shown if name not in reader.understood],
        problems=feedback.problems,
        is_guessed=True,
    )
