"""A row that names several fields, such as "Home, Church" or "N1 & 2", is on each of them."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from spreadable.facts import soil, work
from spreadable.farm.names import NOWHERE, Names, named_within, stands_for_any, used
from spreadable.judging.known import Known
from spreadable.logic.columns import Column, Ints, Mask, Numbers, Texts
from spreadable.logic.terms import Input, Rows

_SIZES = (work.acres, work.loads, work.total_gal, work.total_ton)
AMOUNTS = (*_SIZES, work.load_gal, work.load_ton, work.rate_gal_ac, work.rate_ton_ac)
"""The facts from which the rate of a row on several fields is worked out."""
_BETWEEN = re.compile(r"[,;&+\n/]|\b[Aa][Nn][Dd]\b")
_AS_ZEROS = str.maketrans("123456789", "000000000")


def is_plain(name: str) -> bool:
    """Return whether a name can only be one field's, unlike "A, B", "N1-N3" or "various". Digits are ignored."""
    return _is_plain(name.translate(_AS_ZEROS))


@lru_cache(maxsize=4_096)
def _is_plain(name: str) -> bool:
    return not (_BETWEEN.search(name) or named_within(name) or stands_for_any(name))


def pieces(name: str, names: Names) -> list[str]:
    """Split a list of names. "N1 & 2" gives N1 and N2, unless "2" is among `names` and N2 is not."""
    found: list[str] = []
    for piece in filter(None, map(str.strip, _BETWEEN.split(name))):
        letters = re.fullmatch(r"(\D+)\d+", found[-1]) if found and piece.isdigit() else None
        if letters and (names.place(piece) == NOWHERE or names.place(letters[1] + piece) != NOWHERE):
            found.append(letters[1] + piece)
        else:
            found.append(piece)
    return list(dict.fromkeys(found))


def on_each_field(rows: Rows, listed: Names) -> tuple[Rows, Ints | None]:
    """Return `rows` with one for each field named, and the row that each came from (None if none was split).

    A name is split if all its parts are `listed`. If no fields are listed, it is split if some part is another row's
    whole name.
    """
    column = rows[soil.field]
    lists = [name for name in used(column) if _BETWEEN.search(name) and listed.place(name) == NOWHERE]
    if not lists:
        return rows, None
    alone = listed or Names(set(used(column)) - set(lists))
    enough = all if listed else any
    split = {
        name: found
        for name in lists
        if len(found := pieces(name, alone)) > 1 and enough(alone.place(each) != NOWHERE for each in found)
    }
    if not split:
        return rows, None
    names = [split.get(label, [label]) for label in column.labels]
    counts = np.array(list(map(len, names)))[column.codes]
    origin = np.repeat(np.arange(rows.size), counts)
    fields = Texts.of(name for code in column.codes.tolist() for name in names[code])
    return rows.changed(_shared_out(rows, counts > 1)).take(origin).changed({soil.field: fields}), origin


def _shared_out(rows: Rows, shared: Mask) -> dict[Input[Any], Column]:
    """Return columns that replace the totals and acres of `shared` rows with a rate, which holds on each field."""
    if not any(fact in rows.columns for fact in _SIZES):
        return {}
    from spreadable.judging.amounts import GALLONS, TONS, with_rates  # Loads the law.

    unsized = Rows(rows.size, {fact: each for fact, each in rows.columns.items() if fact is not soil.field_acres})
    rated = with_rates(Known(unsized, {}))[0].rows
    columns: dict[Input[Any], Column] = {}
    for measure in (GALLONS, TONS):
        rate: Numbers = rated.given(measure.rate)
        columns[measure.rate] = rate.where(shared & measure.given(rows), rows.given(measure.rate))
    return columns | {fact: fact.blanks(rows.size).where(shared, rows.given(fact)) for fact in _SIZES}
