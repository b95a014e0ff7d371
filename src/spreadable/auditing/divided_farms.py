"""A farm whose passes lie in several files. Those files are audited together, so that its totals add up."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from spreadable.facts import soil, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.glossary import FACTS
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.farm.names import farm_key, used
from spreadable.logic.columns import Choices, Mask, Texts, loose_key, name_key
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
_NO = work.was_spread.bits("no")


def sharing_a_farm(farms: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Yield each set of two or more files that are linked by a farm. `farms` holds the names in each file."""
    files = defaultdict(list)
    for file, names in farms.items():
        for name in names:
            files[farm_key(name)].append(file)
    seen = set[str]()
    for first in farms:
        linked = [] if first in seen else [first]
        seen.add(first)
        for file in linked:
            new = {other for name in farms[file] for other in files.pop(farm_key(name), ())} - seen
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
    own, alike = (
        np.array([key(each) == key(farm) for each in names.labels])[names.codes] for key in (loose_key, farm_key)
    )
    return _in_doubt(passes, ~own).take(np.flatnonzero(own | alike | ~names.stated))


def copied_rows(files: Mapping[Path, Rows], farms: Collection[Path]) -> Iterator[tuple[Path, Path, Mask]]:
    """Yield each file that is mostly a copy of another, that other, and the rows in which they agree.

    A farm file is preferred as the original, then the longer file. A farm file is a copy only if all its rows are.
    """
    originals: list[Path] = []
    for file in sorted(files, key=lambda each: (each not in farms, -files[each].size, len(each.name))):
        own = files[file]
        for original in originals if own.size > 1 else ():
            copied = _repeated(own, files[original])
            if copied.all() if file in farms else 2 * copied.sum() > own.size:
                yield file, original, copied
                break
        else:
            originals.append(file)


def _repeated(own: Rows, other: Rows) -> Mask:
    """Return the rows that agree with one of `other`, one to one, in every fact that both tables have."""
    shared = (fact for fact in FACTS.values() if fact in own.columns and fact in other.columns and fact is not work.id_)
    facts = list(dict.fromkeys((*_SAME_PASS, *shared)))
    left, found = Counter(_keys(other, facts)), np.zeros(own.size, np.bool_)
    for row, key in enumerate(_keys(own, facts)):
        found[row] = left[key] > 0
        left[key] -= 1
    return found


def with_corrections_in_doubt(copy: Rows, original: Rows, copied: Mask) -> tuple[Rows, Rows]:
    """Return a copy and its original, marking the rows that differ under one id: either may be the true one."""
    own, theirs = ([each.at(row) for row in range(len(each.codes))] for each in (copy[work.id_], original[work.id_]))
    changed = (set(compress(own, ~copied)) - set(compress(own, copied))).intersection(theirs) - {""}
    in_copy, in_original = (np.array([each in changed for each in ids], np.bool_) for ids in (own, theirs))
    return _in_doubt(copy, in_copy), _in_doubt(original, in_original)


def without(passes: Rows, rows: Mask) -> Rows:
    """Return `passes` with `rows` marked as not spread, so that they are neither judged nor counted."""
    bits = passes.given(work.was_spread).bits
    return passes.changed({work.was_spread: Choices(np.where(rows, _NO, bits).astype(bits.dtype))})


def with_repeats_in_doubt(files: Mapping[Path, Rows]) -> dict[Path, Rows]:
    """Return each file's passes, marking those that two files hold as perhaps not spread: they may be one pass."""
    keys = {file: _keys(passes, _SAME_PASS) for file, passes in files.items()}
    counts = {file: passes.given(work.was_spread).bits != _NO for file, passes in files.items()}
    holders = Counter(key for file, own in keys.items() for key in set(compress(own, counts[file])))
    return {file: _in_doubt(files[file], np.array([holders[key] > 1 for key in own])) for file, own in keys.items()}


def _keys(passes: Rows, facts: Sequence[AnyFact]) -> list[object]:
    rows = spelled(Rows(passes.size, {fact: passes.columns[fact] for fact in facts if fact in passes.columns}))
    return [tuple(name_key(cells.get(fact.name, "")) for fact in facts) for cells in rows]


def _in_doubt(passes: Rows, doubtful: Mask) -> Rows:
    if not doubtful.any():
        return passes
    bits = passes.given(work.was_spread).bits
    either = np.where(doubtful & (bits != _NO), work.was_spread.bits("no", "yes"), bits)
    return passes.changed({work.was_spread: Choices(either.astype(bits.dtype))})
