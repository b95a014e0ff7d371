"""Finds the names in the sources table that may be one source's, such as "Pit" and "Pit (agitated)"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from spreadable.facts import records, work
from spreadable.facts.row import Row, each_row
from spreadable.farm.names import NOWHERE, Names, grouped
from spreadable.logic.columns import name_tokens
from spreadable.logic.terms import Rows

_SIZES = (records.capacity_gal, records.capacity_ton, records.stored_gal, records.stored_ton)


def namesakes(table: Rows, names: Names) -> dict[str, list[str]]:
    """Map each source in `table` to the others that may be the same source, spelt as in `names`."""
    rows = list(each_row(table))
    places = grouped(names.places(table[work.source]))
    own = {names[place]: [rows[row] for row in group] for place, group in places.items() if place != NOWHERE}
    found: dict[str, list[str]] = {}
    for short, long in _extended(own):
        if not _are_two(own[short], own[long]):
            found.setdefault(short, []).append(long)
            found.setdefault(long, []).append(short)
    return found


def _extended(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield (short, long) where `long` has all the words of `short` and more, unless it adds only a number: "Pit 2"."""
    words, having = {name: set(name_tokens(name)) for name in names}, defaultdict[str, list[str]](list)
    for name, own in words.items():
        for word in own:
            having[word].append(name)
    for short, fewer in words.items():
        for long in min(map(having.__getitem__, fewer), key=len, default=[]):
            added = words[long] - fewer
            is_numbered = len(added) == 1 and any(each.isdigit() and 1 < int(each[:3]) < 100 for each in added)
            if fewer < words[long] and not is_numbered:
                yield short, long


def _are_two(ours: Sequence[Row], theirs: Sequence[Row]) -> bool:
    """Return whether two sources surely differ: in form or species, or in that each has a capacity or a stock."""
    kinds = (
        [{option for row in rows for option in row.options(fact)} for rows in (ours, theirs)]
        for fact in (work.form, records.species)
    )
    are_sized = all(any(row.range(fact) for row in rows for fact in _SIZES) for rows in (ours, theirs))
    return are_sized or any(one.isdisjoint(other) for one, other in kinds)
