"""Renaming a source of manure, in every record that names it."""

import sqlite3
from collections.abc import Mapping

from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.facts.work import source
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE, Names
from spreadable.store import geopackage, plan_versions
from spreadable.store.log_entries import History, Version, append
from spreadable.store.receipts import Receipt


def rename(db: sqlite3.Connection, names: Names, old: str, new: str) -> Receipt:
    """Rename one of the farm's source `names`. The log's entries are corrected, and a kept plan gains a version."""
    if (place := names.place(old)) == NOWHERE:
        raise InputError(f'The farm has no source "{old}".' + f' The nearest is "{names.nearest(old)}".' * bool(names))
    if not (new := new.strip()) or names.place(new) not in (NOWHERE, place):
        raise InputError(f'"{new}" is blank, or the name of another source. Choose another.')

    def is_its(facts: Mapping[str, object]) -> bool:
        return names.place(str(facts.get(source.name, ""))) == place

    renamed, said = {source.name: new}, f'Renamed the source "{names[place]}" to "{new}"'
    for kind in (each for each in TableKind if each is not TableKind.LOG):
        stored = geopackage.read(db, kind)
        named = zip(stored.ids.tolist(), stored.texts(source.name), strict=True)
        if rows := [row for row, name in named if names.place(name) == place]:
            geopackage.update(db, kind, rows, renamed)
    entries = (each for each in History.read(db).standing if is_its(each.facts))
    append(db, [Version({**each.facts, **renamed}, each.entry, said) for each in entries])
    if (plan := plan_versions.latest(db)) and any(is_its(each.facts) for each in plan.all_lines):
        lines = [
            replace(each, facts={**each.facts, **renamed}) if is_its(each.facts) else each for each in plan.all_lines
        ]
        plan_versions.add(db, plan.years, plan.terms, plan.bars, lines)
    return Receipt([f"{said}."])
