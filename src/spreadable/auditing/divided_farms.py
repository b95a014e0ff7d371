"""A farm whose passes lie in several files. Those files are audited together, so that its totals add up."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np

from spreadable.facts import soil, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.farm import farm as farm_name
from spreadable.farm.names import used
from spreadable.logic.columns import Choices, Mask, Texts, name_key
from spreadable.logic.terms import Rows
from spreadable.store.fact_text import spelled

_SAME_PASS: tuple[AnyFact, ...] = (
    farm_name,
    soil.field,
    work.date,
    work.rate_gal_ac,
    work.rate_ton_ac,
    work.total_gal,
    work.total_ton,
)


def sharing_a_farm(farms: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Yield each set of two or more files that are linked by a farm. `farms` holds the names in each file."""
    files = defaultdict(list)
    for file, names in farms.items():
        for name in names:
            files[name_key(name)].append(file)
    seen = set[str]()
    for first in farms:
        linked = [] if first in seen else [first]
        seen.add(first)
        for file in linked:
            new = {other for name in farms[file] for other in files.pop(name_key(name), ())} - seen
            seen |= new
            linked += new
        if len(linked) > 1:
            yield sorted(linked)


def with_farm(passes: Rows, otherwise: str) -> Rows:
    """Return a file's `passes`, each with its farm: the only one that the file names, or if none, `otherwise`."""
    names = list(used(passes[farm_name]))
    if len(set(map(name_key, names))) > 1:
        return passes
    return all_of_farm(passes, names[0] if names else otherwise)


def all_of_farm(passes: Rows, farm: str) -> Rows:
    return passes.changed({farm_name: Texts(np.ones(passes.size, np.int64), ["", farm])})


def of_farm(passes: Rows, farm: str) -> Rows:
    """Return those of `passes` that are, or may be, a farm's."""
    names = passes[farm_name]
    own = np.array([name_key(each) == name_key(farm) for each in names.labels])[names.codes]
    return _in_doubt(passes, ~passes.stated(farm_name)).take(np.flatnonzero(own | ~passes.stated(farm_name)))


def copies(files: Mapping[Path, Rows]) -> list[Path]:
    """Return the files of several passes that another holds every one of, as a backup or a later version does."""
    kept: list[Counter[object]] = []
    found = []
    for file, passes in sorted(files.items(), key=lambda item: -item[1].size):
        own = Counter(_keys(passes))
        if passes.size > 1 and any(own <= other for other in kept):
            found.append(file)
        else:
            kept.append(own)
    return found


def with_repeats_in_doubt(files: Mapping[Path, Rows]) -> dict[Path, Rows]:
    """A pass that two files hold may be one pass or two, so each counts toward the other only possibly."""
    keys = {file: _keys(passes) for file, passes in files.items()}
    holders = Counter(key for own in keys.values() for key in set(own))
    return {file: _in_doubt(files[file], np.array([holders[key] > 1 for key in own])) for file, own in keys.items()}


def _keys(passes: Rows) -> list[object]:
    rows = spelled(Rows(passes.size, {fact: passes.columns[fact] for fact in _SAME_PASS if fact in passes.columns}))
    return [tuple(map(name_key, (cells.get(fact.name, "") for fact in _SAME_PASS))) for cells in rows]


def _in_doubt(passes: Rows, doubtful: Mask) -> Rows:
    if not doubtful.any():
        return passes
    bits, no = passes.given(work.was_spread).bits, work.was_spread.bits("no")
    either = np.where(doubtful & (bits != no), work.was_spread.bits("no", "yes"), bits)
    return passes.changed({work.was_spread: Choices(either.astype(bits.dtype))})
