"""Adding to the log: a spreadsheet, one application, a correction or a withdrawal."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING

from spreadable.actions import GiveOption, Remove, SetFact
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import AnyFact
from spreadable.farm.kinds import TableKind
from spreadable.judging.known import Value
from spreadable.phrases import counted, some
from spreadable.store import provenance
from spreadable.store.changes import Receipt, mentions, of_file, unknown_names
from spreadable.store.fact_text import spell
from spreadable.store.log_entries import History, Matches, Spelled, Version, append, match, spelled
from spreadable.store.provenance import Origin

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable


def import_log(db: sqlite3.Connection, origin: Origin, sheets: Sequence["ParsedTable"]) -> Receipt:
    """Add a spreadsheet's new rows to the log, and store its changed ones as corrections."""
    history, imports = History.read(db), provenance.read(db, TableKind.LOG)
    rows = [row for sheet in sheets for row in spelled(sheet.facts)]
    places = [
        f"{sheet.file}{f' sheet {sheet.sheet}' if sheet.sheet else ''} row {line}"
        for sheet in sheets
        for line in sheet.lines.tolist()
    ]
    matches = match(history, imports, [origin], rows)
    import_id = provenance.record(db, origin, in_place_of=next(iter(matches.earlier_imports), None))

    names, versions = {each.name for each in history.latest.values()}, []
    for place, row in enumerate(rows):
        old = matches.pairs.get(place)
        if old is None:
            versions.append(Version({"id": _unused_name(places[place], names), **row}, import_id=import_id))
        elif (facts := {"id": old.name, **row}) != {"id": old.name, **old.facts}:
            versions.append(Version(facts, old.entry, f"Changed in {places[place]}", import_id=import_id))
    entries = append(db, versions)

    new, same = len(rows) - len(matches.pairs), len(rows) - len(versions)
    tally = f"{new:,} new, {len(versions) - new:,} corrected and {same:,} already in the log"
    notes = [f"Imported log from {origin}: {counted(len(rows), 'row')}" + f"; {tally}" * bool(matches.pairs) + "."]
    warnings = [*_mismatches(origin, matches, places), *unknown_names(db, TableKind.LOG, mentions(sheets))]
    return Receipt(notes, warnings, entries=entries)


def _unused_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, with a number after it if it is taken."""
    return next(each for number in count(1) if (each := name + f" ({number})" * (number > 1)) not in taken)


def _mismatches(origin: Origin, matches: Matches, places: Sequence[str]) -> Iterator[Problem]:
    """Warn of entries that the file has dropped, and of new rows that look like entries from elsewhere."""
    withdraw = (Remove(TableKind.LOG, name="ID"),)
    if dropped := [each.name for each in matches.dropped]:
        yield Problem(
            f"It no longer has {some(dropped)}. The log keeps them.",
            "Withdraw any that is wrong.",
            origin.file,
            actions=withdraw,
        )
    if lookalikes := [f"{places[row]}, like {each.name}" for row, each in matches.lookalikes.items()]:
        message = f"Some new rows look like entries from elsewhere, and both are kept: {some(lookalikes)}."
        yield Problem(message, "If two are one application, withdraw one.", origin.file, actions=withdraw)


def record(
    db: sqlite3.Connection, values: Mapping[AnyFact, Value | None], corrects: str | None, reason: str
) -> Receipt:
    """Add an entry, or correct one. A correction keeps the facts that it does not name, and undoes a withdrawal."""
    old = None if corrects is None else History.read_named(db, corrects).the_one(corrects)
    if old and not reason.strip():
        raise InputError("A correction needs its reason.", GiveOption("reason", "The meter was misread"))
    changes = {fact.name: None if value is None else spell(fact, value) for fact, value in values.items()}
    facts: Spelled = {name: cell for name, cell in {**(old.facts if old else {}), **changes}.items() if cell}
    if lacking := [name for name in ("field", "date") if name not in facts and not old]:
        raise InputError(f"A record needs its {' and '.join(lacking)}.", *map(SetFact, lacking))
    (entry,) = append(db, [Version(facts, old.entry if old else None, reason)])
    name = Version(facts, entry).name
    warnings = list(unknown_names(db, TableKind.LOG, [(facts, None, None, None)]))
    return Receipt([f'{"Corrected" if old else "Recorded"} "{name}".'], warnings, entries=[entry])


def withdraw(db: sqlite3.Connection, file: str | None, names: Collection[str], reason: str) -> Receipt:
    """Withdraw entries. Importing their file again brings back a whole file, but not one withdrawn by name."""
    history, imports = History.read(db), provenance.read(db, TableKind.LOG)
    going = history.standing
    if file is not None:
        imports = of_file(imports, TableKind.LOG, file)
        brought = {entry for entry, each in history.as_imported.items() if each.import_id in imports}
        going = [each for each in going if each.entry in brought]
    if names:
        wanted = {each.entry for name in names for each in history.named(name)}
        going, imports = [each for each in going if each.entry in wanted], {}
    append(db, [Version(each.facts, each.entry, reason or "Removed", withdrawn=True) for each in going])
    for import_id in imports:
        provenance.forget(db, import_id)
    return Receipt([f"Withdrew from the log: {counted(len(going), 'application')}. Its history keeps them."])
