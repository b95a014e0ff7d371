"""Finds the names in the sources table that may be one source's, such as "Pit" and "Pit (agitated)"."""

from collections.abc import Sequence
from itertools import permutations

from spreadable.facts import records, work
from spreadable.facts.row import Row, each_row
from spreadable.farm.names import NOWHERE, Names, grouped
from spreadable.logic.columns import name_tokens
from spreadable.logic.terms import Rows

_SIZES = (records.capacity_gal, records.capacity_ton, records.stored_gal, records.stored_ton)


def namesakes(table: Rows, names: Names) -> dict[str, list[str]]:
    """Return, for each source of a sources `table` that has any, the others that it may be. Both are as in `names`."""
    rows = list(each_row(table))
    places = grouped(names.places(table[work.source]))
    own = {names[place]: [rows[row] for row in group] for place, group in places.items() if place != NOWHERE}
    found: dict[str, list[str]] = {}
    for one, other in permutations(own, 2):
        if (_extends(one, other) or _extends(other, one)) and not _are_two(own[one], own[other]):
            found.setdefault(one, []).append(other)
    return found


def _extends(long: str, short: str) -> bool:
    """Return whether a name is another with more words. "Pit 2" is a second pit."""
    words, fewer = set(name_tokens(long)), set(name_tokens(short))
    added = words - fewer
    is_numbered = len(added) == 1 and any(each.isdigit() and 1 < int(each[:3]) < 100 for each in added)
    return bool(fewer) and fewer < words and not is_numbered


def _are_two(ours: Sequence[Row], theirs: Sequence[Row]) -> bool:
    """Return whether two sources surely differ: in form or species, or in that each has a capacity or a stock."""
    kinds = (
        [{option for row in rows for option in row.options(fact)} for rows in (ours, theirs)]
        for fact in (work.form, records.species)
    )
    are_sized = all(any(row.range(fact) for row in rows for fact in _SIZES) for rows in (ours, theirs))
    return are_sized or any(one.isdisjoint(other) for one, other in kinds)
