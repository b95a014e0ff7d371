"""Which rows of a spreadsheet are entries that the log already has. Each entry answers for one row at most."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from spreadable.farm.log.history import History, Spelled, Version
from spreadable.farm.store.origins import Origin
from spreadable.logic.columns import name_key

_AMOUNTS = ("rate_gal_ac", "rate_ton_ac", "total_gal", "total_ton", "loads")

_Key = Callable[[Spelled], Hashable]
"""Rows with the same key are one application. None matches nothing."""


def _key(*parts: str) -> _Key:
    def key(facts: Spelled) -> Hashable:
        values: dict[str, Hashable] = {
            "id": name_key(facts.get("id", "")),
            "day": facts.get("date", "")[:10],
            "field": name_key(facts.get("field", "")),
            "amount": tuple((name, facts[name]) for name in _AMOUNTS if name in facts),
            "all": frozenset(each for each in facts.items() if each[0] != "id"),
        }
        vital = [part for part in parts if part == "id"] or parts[:1]
        return tuple(values[part] for part in parts) if all(values[part] for part in vital) else None

    return key


_NAMED = _key("id", "day", "field")
_ALIKE = (_key("all"), _key("day", "field", "amount"))
_CORRECTED = (_key("id", "field"), _key("id", "day"), _key("day", "field"))
_MISTYPED = (_key("id"), _key("day", "amount"), _key("field", "amount"))


@dataclass(frozen=True)
class Matches:
    pairs: dict[int, Version]
    """By each row's place, the entry as it was last imported, or else as it stands."""
    kin: list[int]
    """The imports that are earlier versions of the spreadsheet."""
    dropped: list[Version]
    """Their standing entries that it no longer has."""
    twins: dict[int, Version]
    """For rows that are new, entries from elsewhere that look the same."""


def match(history: History, imports: Mapping[int, Origin], files: Sequence[Origin], rows: Sequence[Spelled]) -> Matches:
    """An earlier version of a spreadsheet is the same file, or any file of which it repeats half the rows or more."""
    by_import = defaultdict(list)
    for each in history.as_imported.values():
        if each.import_id in imports:
            by_import[each.import_id].append(each)
    kin = [
        import_id
        for import_id, origin in imports.items()
        if any(file.is_same_file(origin) for file in files)
        or 2 * len(_paired({}, by_import[import_id], rows, *_ALIKE)) >= max(len(by_import[import_id]), 1)
    ]
    earlier, standing = [each for import_id in kin for each in by_import[import_id]], history.standing
    theirs = {each.entry for each in earlier}
    others = [each for each in standing if each.entry not in theirs]

    pairs = _paired(_paired({}, [*earlier, *others], rows, _NAMED), earlier, rows, *_ALIKE, *_CORRECTED)
    if 2 * len(pairs) >= len(earlier):  # Or else the file's name was used again, for other applications.
        pairs = _paired(pairs, earlier, rows, *_MISTYPED)
    unmatched = theirs - {each.entry for each in pairs.values()}
    twins = {row: each for row, each in _paired(pairs, others, rows, *_ALIKE).items() if row not in pairs}
    return Matches(pairs, kin, [each for each in standing if each.entry in unmatched], twins)


def _paired(
    pairs: Mapping[int, Version], entries: Sequence[Version], rows: Sequence[Spelled], *keys: _Key
) -> dict[int, Version]:
    """With more pairs, by each key in turn."""
    pairs = dict(pairs)
    for key in keys:
        taken, free = {each.entry for each in pairs.values()}, defaultdict[Hashable, deque[Version]](deque)
        for each in entries:
            if each.entry not in taken and (value := key(each.facts)):
                free[value].append(each)
        for place, row in enumerate(rows if free else ()):
            if place not in pairs and (alike := free.get(key(row))):
                pairs[place] = alike.popleft()
    return pairs
