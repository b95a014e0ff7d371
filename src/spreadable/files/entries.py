"""Tells a diary from an ordinary log, and keeps only a diary's applications."""

import numpy as np
import polars as pl

from spreadable.facts import work
from spreadable.files.account import Account
from spreadable.files.columns import distinct
from spreadable.files.diaries import MANURE, Entry, classify
from spreadable.files.headers import Role
from spreadable.files.kinds import AMOUNTS
from spreadable.files.layout import Table, filled_cells

_WORK = AMOUNTS | {work.method}
_PROSE = (Role.ACTIVITY, Role.NOTE)


def diary_columns(table: Table) -> list[str]:
    """The columns of free text that tell of the work. An ordinary log has none, whatever its notes say."""
    prose = {name: heading for name, heading in table.headings.items() if heading.role in _PROSE}
    if chosen := [name for name, heading in prose.items() if heading.chosen]:
        return chosen
    ordinary = table.facts & {*_WORK, work.form, work.material, work.source}
    telling = [name for name, heading in prose.items() if heading.role is Role.ACTIVITY or not ordinary]
    return list(prose) if any(table.cells[name].str.contains(MANURE).any() for name in telling) else []


def diary_text(table: Table, columns: list[str]) -> pl.Series:
    parts = [table.cells[name] for name in columns]
    return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series().alias(columns[0])


def only_applications(table: Table, columns: list[str], account: Account) -> Table:
    codes, notes = distinct(diary_text(table, columns))
    entries = np.array([classify(note).value for note in notes])[codes]
    figures = [name for name, heading in table.headings.items() if _WORK & set(heading.facts)]
    has_figures = filled_cells(table.cells[figures]) > 0 if figures else False
    keep = (entries == Entry.APPLICATION.value) | ((entries == Entry.UNCLEAR.value) & has_figures)
    mentions = entries == Entry.ONLY_MENTION.value
    account.warn_of_rows(
        table.lines[mentions],
        "Left out, as they speak of manure but not of spreading it",
        'Where it was spread, write "manure applied".',
    )
    account.warn_of_rows(table.lines[~keep & ~mentions], "Read as a diary. Left out as other work than manure")
    return table.keep(keep)
