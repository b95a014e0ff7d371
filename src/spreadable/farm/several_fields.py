"""A row that names several fields, such as "Home, Church" or "N1 & 2", is on each of them."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from spreadable.facts import soil, work
from spreadable.farm.names import NOWHERE, Names, named_within, stands_for_any, used
from spreadable.judging.known import Known
from spreadable.logic.columns import Column, Floats, Ints, Mask, Numbers, Texts
from spreadable.logic.terms import Input, Rows

SIZES = (work.acres, work.loads, work.total_gal, work.total_ton)
"""The facts that say how big a job is, and so must be divided among its fields."""
AMOUNTS = (*SIZES, work.load_gal, work.load_ton, work.rate_gal_ac, work.rate_ton_ac)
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


def on_each_field(
    rows: Rows, listed: Names, size_of: Callable[[str], float | None] = lambda _: None
) -> tuple[Rows, Ints | None]:
    """Return `rows` with one for each field named, and the row that each came from (None if none was split).

    A name is split if all its parts are `listed`. If no fields are listed, it is split if some part is another row's
    whole name. `size_of` gives a field's acres, against which a row's amounts are checked.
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
    own = np.array([size_of(name) or np.nan for name in fields.labels])[fields.codes]
    rows = rows.take(origin).changed({soil.field: fields})
    whole = np.bincount(origin, own).astype(float)[origin]
    return rows.changed(_shared_out(rows, counts[origin] > 1, own, whole)), origin


def _shared_out(rows: Rows, shared: Mask, own: Floats, whole: Floats) -> dict[Input[Any], Column]:
    """Return the amounts of the `shared` rows, on a field of `own` acres among fields of `whole` acres (or NaN).

    Acres that cover all the fields are divided by size, with the totals. Otherwise the totals become a rate, which
    holds on each field, and the acres are what the other fields cannot have held.
    """
    if not any(fact in rows.columns for fact in SIZES):
        return {}
    from spreadable.judging.amounts import GALLONS, TONS, with_rates  # Loads the law.

    acres, blank = rows.given(work.acres), work.acres.blanks(rows.size)
    is_covered, share = shared & (acres.low >= whole), Numbers.exactly(own / whole)
    rated = with_rates(Known(rows.changed({soil.field_acres: Numbers.exactly(whole)}), {}))[0].rows
    columns: dict[Input[Any], Column] = {}
    for measure in (GALLONS, TONS):
        rate: Numbers = rated.given(measure.rate)
        columns[measure.rate] = rate.where(shared & ~is_covered & measure.given(rows), rows.given(measure.rate))
    least = acres.low - (whole - own)
    unplaced = {work.acres: Numbers(least, np.minimum(acres.high, own)).where(least > 0, blank)}
    for fact in SIZES:
        given = rows.given(fact)
        divided = (given * share).where(is_covered & given.stated, unplaced.get(fact, blank))
        columns[fact] = divided.where(shared, given)
    return columns
