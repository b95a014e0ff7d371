"""Finds the rows of a file that only repeat others: copies of them, and sums of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spreadable.facts import soil, work
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.files.tables.tally import least_hauled
from spreadable.judging.amounts import GALLONS, RATES, TONS
from spreadable.logic.columns import Column, Floats, Mask, Numbers, Texts, name_key
from spreadable.logic.terms import Input, Rows, joined

_COPY_TITLE = re.compile(r"(?i)copy|back ?up|duplicate|print|sorted|filtered|\bold\b|\bby \w+|\(\d\)")


def copied_rows(table: ParsedTable, others: Sequence[ParsedTable]) -> Mask:
    """Return the rows that agree with a row of another table, one to one, in every fact that the two tables share."""
    copied = np.zeros(table.facts.size, bool)
    for other in others:
        shared = [fact for fact in table.facts.columns if fact in other.facts.columns and fact is not work.was_spread]
        placing = {soil.field, work.date} & {*table.facts.columns, *other.facts.columns}
        if len(shared) < 2 or not placing <= set(shared) or len(shared) <= len(placing):
            continue
        unread = [name for name in table.ignored if name in other.ignored]
        theirs, ours = (_row_keys(each, shared, unread) for each in (other, table))
        left = Counter(theirs[other.facts.given(work.was_spread).bits != work.was_spread.bits("no")].tolist())
        for row in np.flatnonzero(np.isin(ours, theirs) & ~copied).tolist():
            copied[row] = left[key := int(ours[row])] > 0
            left[key] -= 1
    return copied


def _row_keys(table: ParsedTable, facts: Sequence[Input[Any]], columns: Sequence[str]) -> NDArray[np.uint64]:
    parts = [pl.Series(part) for fact in facts for part in _parts(table.facts.columns[fact])]
    parts += [table.cells[name] for name in columns]
    return pl.DataFrame({str(place): part for place, part in enumerate(parts)}).hash_rows().to_numpy()


def _parts(column: Column) -> Sequence[NDArray[Any] | pl.Series]:
    if isinstance(column, Texts):
        return [pl.Series([name_key(label) for label in column.labels]).gather(column.codes)]
    return [column.low, column.high] if isinstance(column, Numbers) else [column.bits]


def is_plainly_a_copy(source: HeadedTable) -> bool:
    """Return whether rows of `source` that repeat others are surely copies. Two drivers' sheets may well be alike."""
    return source.grid.hidden or bool(_COPY_TITLE.search(source.caption))


def figures_of(rows: Rows) -> list[Floats]:
    """Return each row's gallons, tons, loads and rates, with 0 for those that it lacks."""
    stated = [np.nan_to_num(rows.given(fact).low) for fact in (work.loads, *RATES)]
    return [least_hauled(rows, GALLONS), least_hauled(rows, TONS), *stated]


def adds_up(rows: Rows, figures: Sequence[Floats], logs: Sequence[ParsedTable]) -> bool:
    """Return whether a column of `figures` gives the sums of the `logs`, by field or day as `rows` does, or in all."""
    if not logs or not rows.size:
        return False
    log = joined([each.facts for each in logs])
    by_field, by_day = (bool(rows.stated(fact).any()) for fact in (soil.field, work.date))
    if by_field and by_day and rows.size >= log.size:
        return False
    ours, theirs = (list(_groups(each, by_field=by_field, by_day=by_day)) for each in (rows, log))
    sizes = Counter(theirs)
    if rows.size == 1 == sizes[ours[0]] or (by_field and by_day and max(sizes[each] for each in ours) < 2):
        return False  # Another pass may well be just like one in the log.
    is_split = not by_field and not by_day
    if not is_split and len(set(ours)) < len(ours):
        return False
    for amounts in figures_of(log)[: 3 if by_day else None]:
        sums: defaultdict[Hashable, float] = defaultdict(float)
        for group, amount in zip(theirs, amounts.tolist(), strict=True):
            sums[group] += amount
        wanted = [sums[ours[0]]] if is_split else [sums[each] for each in ours]
        if any(wanted) and any(np.allclose(each.sum() if is_split else each, wanted, atol=0.5) for each in figures):
            return True
    return False


def _groups(rows: Rows, *, by_field: bool, by_day: bool) -> Iterator[Hashable]:
    fields, days = rows.given(soil.field), np.nan_to_num(np.floor(rows.given(work.date).low))
    return ((by_field and name_key(fields.at(row)), by_day and days.item(row)) for row in range(rows.size))
