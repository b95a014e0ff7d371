"""Headers whose meaning depends on the cells below them, or on the headers beside them."""

from dataclasses import replace

import polars as pl

from spreadable.facts.fact import AnyFact, TextFact
from spreadable.facts.work import date
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.values import read_cell, reader_for
from spreadable.files.cells.words import is_blank, squeezed
from spreadable.files.tables.account import Account
from spreadable.files.tables.headers import Heading, Role
from spreadable.files.tables.layout import Table

_SAMPLE_ROWS = 200


def settled(table: Table, account: Account) -> Table:
    headings = {}
    for name, heading in table.headings.items():
        if heading.role is Role.TIME and date not in table.facts and _bears_out(table.cells[name], date):
            headings[name] = Heading((date,))
        elif heading.loose and not _bears_out(table.cells[name], heading.facts[0]):
            continue
        elif better := _better_column(table, name):
            message = f'This column was ignored, as "{better}" gives {heading.facts[0].label}.'
            account.warn(message, f'To use it instead, add --column "{name}={heading.facts[0].name}".', column=name)
        elif heading.role is not Role.NOTHING:
            headings[name] = heading
    return replace(table, headings=headings)


def _bears_out(cells: pl.Series, fact: AnyFact) -> bool:
    """Whether most of the column's distinct cells read as the fact."""
    texts = [text for text in cells.drop_nulls().head(_SAMPLE_ROWS).unique() if not is_blank(text)]
    readable = 0
    for text in texts:
        try:
            readable += bool(read_cell(reader_for(fact), text))
        except Unreadable:
            continue
    return readable * 2 >= len(texts) > 0


def _better_column(table: Table, name: str) -> str | None:
    """The user's choice beats a header. "Field name" and "Field ID" rightly differ: the earlier alias wins."""
    facts = table.headings[name].facts
    if not facts:
        return None

    def rank(column: str) -> tuple[bool, int]:
        fact = facts[0]
        names = [squeezed(each) for each in (fact.name, *fact.aliases)] if isinstance(fact, TextFact) else []
        return not table.headings[column].chosen, names.index(squeezed(column)) if squeezed(column) in names else 0

    best = min((each for each, heading in table.headings.items() if heading.facts == facts), key=rank)
    return best if rank(best) < rank(name) else None
