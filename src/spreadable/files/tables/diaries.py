"""Tells a diary from an ordinary log, and keeps only a diary's applications."""

import numpy as np
import polars as pl

from spreadable.facts import work
from spreadable.files.cells.notes import FIELDWORK, MANURE, Entry, classify, read_note, summary
from spreadable.files.tables.account import Account
from spreadable.files.tables.columns import distinct
from spreadable.files.tables.gathering import Gatherer
from spreadable.files.tables.headers import Role
from spreadable.files.tables.kinds import AMOUNTS
from spreadable.files.tables.layout import Table, filled_cells

_WORK = AMOUNTS | {work.method}
_PROSE = (Role.ACTIVITY, Role.NOTE)


def diary_columns(table: Table) -> list[str]:
    """The columns of free text that tell of the work. An ordinary log has none, whatever its notes say."""
    prose = {name: heading for name, heading in table.headings.items() if heading.role in _PROSE}
    if chosen := [name for name, heading in prose.items() if heading.chosen]:
        return chosen
    ordinary = table.facts & {*_WORK, work.form, work.material, work.source}
    telling = [name for name, heading in prose.items() if heading.role is Role.ACTIVITY or not ordinary]
    signs = MANURE if ordinary else f"{MANURE}|{FIELDWORK}"
    return list(prose) if any(table.cells[name].str.contains(signs).any() for name in telling) else []


def _diary_text(table: Table, columns: list[str]) -> pl.Series:
    parts = [table.cells[name] for name in columns]
    return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series().alias(columns[0])


def only_applications(table: Table, columns: list[str], account: Account) -> Table:
    codes, notes = distinct(_diary_text(table, columns))
    entries = np.array([classify(note).value for note in notes])[codes]
    figures = [name for name, heading in table.headings.items() if _WORK & set(heading.facts)]
    has_figures = filled_cells(table.cells[figures]) > 0 if figures else False
    keep = (entries == Entry.APPLICATION.value) | ((entries == Entry.UNCLEAR.value) & has_figures)
    mentions = entries == Entry.ONLY_MENTION.value
    account.warn_of_rows(
        table.lines[mentions],
        "Left out, as manure is mentioned but none seems to have been spread",
        'Where it was spread, write "manure applied".',
    )
    account.warn_of_rows(table.lines[~keep & ~mentions], "Left out of the diary as other work")
    return table.keep(keep)


def read_diary(gatherer: Gatherer, columns: list[str]) -> dict[int, str]:
    """Adds the facts in a diary's notes, and says what was read from each."""
    texts = _diary_text(gatherer.table, columns)
    readings = {text: read_note(text) for text in texts.unique()}
    gatherer.add(texts.name, gatherer.reader.read_each(texts, readings.__getitem__, []))
    gatherer.understood |= dict.fromkeys(columns, gatherer.understood[texts.name])
    summaries = {text: summary(reading) for text, reading in readings.items()}
    return {row: summaries[text] for row, text in enumerate(texts)}
