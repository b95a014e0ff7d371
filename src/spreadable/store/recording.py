"""Adding to the log: a spreadsheet, one application, a correction or a withdrawal."""

import math
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from spreadable.actions import Correct, GiveOption, Remove, SetFact
from spreadable.errors import InputError, Problem
from spreadable.evaluate.hauling_jobs import TOTALS, job_offers
from spreadable.facts import soil, work
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE
from spreadable.law.nr243.winter import EMERGENCY_REPORT_IN
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.phrases import counted, some
from spreadable.store import map_layers, provenance
from spreadable.store.fact_text import Spelled, parse, spell, spelled
from spreadable.store.geopackage import BY_HAND, StoredTable
from spreadable.store.keyed_rows import Selection
from spreadable.store.log_entries import AMOUNTS, History, Version, append, doubt_about, doubted
from spreadable.store.log_matching import match
from spreadable.store.name_warnings import Mention, mentions, unknown_names
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt, RowCounts
from spreadable.store.typed_facts import Changes

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable


_NEVER_LOST = (("id",), ("field",), ("date",), AMOUNTS)
"""Groups of facts. A correction may not remove an entry's last fact of any group."""


def import_log(db: sqlite3.Connection, origin: Origin, sheets: Sequence["ParsedTable"], *, replace: bool) -> Receipt:
    """Add a spreadsheet's new rows to the log, and its changed ones as corrections. `replace` withdraws the rest."""
    history, imports = History.read(db), provenance.read(db, TableKind.LOG)
    rows = [row for sheet in sheets for row in spelled(sheet.facts)]
    places = [
        f"{sheet.file}{f' sheet {sheet.sheet}' if sheet.sheet else ''} row {line}"
        for sheet in sheets
        for line in sheet.lines.tolist()
    ]
    matches = match(history, imports, [origin], rows, map_layers.field_names(db))
    import_id = provenance.record(db, origin, in_place_of=next(iter(matches.earlier_imports), None))
    columns = {name for sheet in sheets for facts in sheet.understood.values() for name in facts}

    names, versions = {each.name for each in history.latest.values()}, list[Version]()
    for place, row in enumerate(rows):
        facts = {name: cell for name, cell in row.items() if name != work.restates.name}
        if not (old := matches.pairs.get(place)):
            new = Version(_with_due_date({"id": _unused_name(places[place], names), **facts}), import_id=import_id)
            versions.append(doubted(new, matches.doubtful[place]) if place in matches.doubtful and not replace else new)
        elif (said := _restated(old, facts, columns)) != {"id": old.name, **old.facts}:
            source, latest = BY_HAND if work.restates.name in row else import_id, history.latest[old.entry]
            versions.append(Version(said, old.entry, f"Changed in {places[place]}", latest.withdrawn, source))
            if (kept := _with_corrections(said, old.facts, latest.facts)) != said:
                versions.append(Version(kept, old.entry, "Kept the earlier correction", latest.withdrawn))
    entries = append(db, versions)
    paired = {each.entry for each in matches.pairs.values()}
    others = [each for each in history.standing if each.entry not in paired]
    if replace:
        append(db, [Version(each.facts, each.entry, f"Not in {origin.file}", withdrawn=True) for each in others])
        for each in imports.keys() - {import_id} - {each.import_id for each in matches.pairs.values()}:
            provenance.forget(db, each)

    changed = len({each.entry for each in versions} - {None})
    gone = len(others) * replace
    counts = RowCounts(len(rows) - len(paired), changed, len(paired) - changed, gone, len(others) - gone)
    note = f"Imported log from {origin}: {counted(len(rows), 'row')}" + f"; {counts}" * bool(history.rowids) + "."
    warnings = list(unknown_names(db, TableKind.LOG, mentions(sheets)))
    if not replace and (dropped := [each.name for each in matches.dropped]):
        message, withdrawal = f"It no longer has {some(dropped)}. The log keeps them.", Remove(TableKind.LOG, name="ID")
        warnings.insert(0, Problem(message, "Withdraw any that is wrong.", origin.file, actions=(withdrawal,)))
    stored = [each._replace(entry=entry) for each, entry in zip(versions, entries, strict=True) if not each.withdrawn]
    entries = list(dict.fromkeys(each.entry for each in stored if each.entry))
    return Receipt([note], warnings, entries=entries, next_steps=list(_next_steps(db, stored)), counts=counts)


def _restated(old: Version, row: Spelled, columns: Collection[str]) -> Spelled:
    """Return an entry's facts as a `row` corrects them. It keeps those that the file has no column for."""
    if old.is_doubted and row.get(work.was_spread.name, "yes") == "yes":
        row = {**row, work.was_spread.name: old.facts[work.was_spread.name]}
    facts = {"id": old.name, **old.facts}
    kept = {name: cell for name, cell in facts.items() if name not in columns}
    for names in _NEVER_LOST:
        if not row.keys().isdisjoint(names):
            kept = {name: cell for name, cell in kept.items() if name not in names}
        else:
            kept |= {name: facts[name] for name in names if name in facts}
    return _with_due_date({**kept, **row})


def _with_corrections(said: Spelled, said_before: Spelled, latest: Spelled) -> Spelled:
    """Return a file's new cells `said`, with the `latest` value wherever they are the same as `said_before`."""
    unchanged = (name for name in {*said, *latest} if said.get(name) == said_before.get(name))
    return _changed(said, {name: latest.get(name) for name in unchanged})


def _changed(facts: Spelled, changes: Mapping[str, str | None]) -> Spelled:
    """Return `facts` with some `changes`, in which None clears one. An id is never cleared."""
    merged = {**facts, **changes, "id": changes.get("id") or facts.get("id")}
    return _with_due_date({name: cell for name, cell in merged.items() if cell})


def _with_due_date(facts: Spelled) -> Spelled:
    """Return `facts` with the day on which an emergency's written account is due, counted from its first day."""
    due = work.emergency_report_due
    if due.name in facts:
        facts = {name: cell for name, cell in facts.items() if name != due.name}
    day = parse(work.date, facts.get("date")) if facts.get(work.emergency_approved.name) == "yes" else None
    if not isinstance(day, Range) or math.isinf(day.low):
        return facts
    return {**facts, due.name: spell(due, Range.exactly(math.floor(day.low) + EMERGENCY_REPORT_IN.value))}


def _next_steps(db: sqlite3.Connection, stored: Sequence[Version]) -> Iterator[Problem]:
    """Yield what some new versions leave to settle: doubtful repeats, likely jobs and emergencies."""
    yield from (doubt_about(each) for each in stored if each.is_doubted)
    totals = [fact.name for fact in TOTALS]
    if any("acres" not in each.facts and not each.facts.keys().isdisjoint(totals) for each in stored):
        log = StoredTable.of(History.read(db).current, {})
        numbers = [f"entry {each}" for each in log.ids.tolist()]
        fields = map_layers.field_names(db).adding(log.rows[soil.field]).places(log.rows[soil.field])
        touched = np.isin(fields, fields[np.isin(log.ids, [each.entry or 0 for each in stored])])
        yield from job_offers(log.rows, np.where(touched, fields, NOWHERE), numbers)
    approval = {work.emergency_approved_by.name: "NAME", work.emergency_approved_on.name: "DATE"}
    for each in stored:
        if due := each.facts.get(work.emergency_report_due.name):
            lacking = {name: example for name, example in approval.items() if name not in each.facts}
            yield Problem(
                f'Send DNR a written account of the emergency "{each.name}" by {due} ({EMERGENCY_REPORT_IN.cite}).',
                "Record who approved it, and when." * bool(lacking),
                actions=(Correct([f"entry {each.entry}"], lacking),) * bool(lacking),
            )


def _unused_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, with a number after it if it is taken."""
    return next(each for number in count(1) if (each := name + f" ({number})" * (number > 1)) not in taken)


def record(db: sqlite3.Connection, values: Changes, corrects: Sequence[str], reason: str, *, restore: bool) -> Receipt:
    """Add an entry, or correct some. A correction keeps the facts that it does not name."""
    changes = {fact.name: None if value is None else spell(fact, value) for fact, value in values.items()}
    if corrects and not reason.strip():
        raise InputError("A correction needs its reason.", GiveOption("reason", "The meter was misread"))
    if restore and not corrects:
        raise InputError("Say which entry to bring back.", GiveOption("correct", "ID"))
    history = History.read(db) if len(corrects) > 1 else History.read_named(db, "".join(corrects))
    olds = {each.entry: each for each in map(history.the_one, corrects)}
    versions = [_corrected(each, changes, reason, restore=restore) for each in olds.values()]
    if not corrects:
        versions = [Version(_changed({}, changes), reason=reason)]
        if lacking := [name for name in ("field", "date") if name not in versions[0].facts]:
            raise InputError(f"A record needs its {' and '.join(lacking)}.", *map(SetFact, lacking))
    if (id_ := changes.get("id")) and (len(olds) > 1 or _is_taken(db, id_, but_for=olds)):
        raise InputError(
            f'The id "{id_}" is taken, so nothing was stored. Give this application another id, or correct that entry.',
            Correct([id_], {"FACT": "VALUE"}),
        )
    entries = append(db, versions)
    stored = [each._replace(entry=entry) for each, entry in zip(versions, entries, strict=True)]
    note = f"{'Corrected' if corrects else 'Recorded'} {some([each.name for each in stored])}."
    warnings = list(unknown_names(db, TableKind.LOG, [Mention(each.facts) for each in stored]))
    counts = RowCounts(added=int(not corrects), changed=len(olds))
    return Receipt([note], warnings, entries=entries, next_steps=list(_next_steps(db, stored)), counts=counts)


def _is_taken(db: sqlite3.Connection, id_: str, but_for: Collection[int | None]) -> bool:
    return any(
        name_key(id_) in each.keys and each.entry not in but_for for each in History.read_named(db, id_).standing
    )


def _corrected(old: Version, changes: Mapping[str, str | None], reason: str, *, restore: bool) -> Version:
    """Return the version that corrects `old`. Raises `InputError` if it would lose too much, or revive it unasked."""
    if old.withdrawn and not restore:
        message = f'"{old.name}" was withdrawn ({old.reason}), so it was not corrected. Say if it is to come back.'
        raise InputError(message, GiveOption("restore"))
    facts = _changed(old.facts, changes)
    for names in (*_NEVER_LOST, (*AMOUNTS[:-1], "load_gal", "load_ton")):
        if facts.keys().isdisjoint(names) and (lost := [name for name in names if name in old.facts]):
            what = names[0] if len(names) == 1 else "amount"
            message = f'That would leave "{old.name}" with no {what}. Give another, or withdraw the entry.'
            raise InputError(message, SetFact(lost[0]), Remove(TableKind.LOG, name=old.name))
    return Version(facts, old.entry, reason)


def withdraw(db: sqlite3.Connection, chosen: Selection, reason: str) -> Receipt:
    """Withdraw entries. A whole file comes back if it is imported again; an entry withdrawn by name does not."""
    chosen.vet(TableKind.LOG)
    history, imports = History.read(db), provenance.read(db, TableKind.LOG)
    going, names = history.standing, [*chosen.names, *[f"entry {chosen.number}"] * (chosen.number is not None)]
    for fact, value in chosen.key.items():
        if fact is not work.id_:
            raise InputError("An entry of the log is withdrawn by its id.", Remove(TableKind.LOG, name="ID"))
        names.append(str(value))
    if chosen.file is not None:
        imports = provenance.of_file(imports, TableKind.LOG, chosen.file)
        brought = {entry for entry, each in history.as_imported.items() if each.import_id in imports}
        going = [each for each in going if each.entry in brought]
    if names:
        takes_several = chosen.all or chosen.file is not None
        wanted = {
            each.entry for name in names for each in (history.named(name) if takes_several else [history.the_one(name)])
        }
        going, imports = [each for each in going if each.entry in wanted], {}
    append(db, [Version(each.facts, each.entry, reason or "Removed", withdrawn=True) for each in going])
    for import_id in imports:
        provenance.forget(db, import_id)
    note = f"Withdrew from the log: {counted(len(going), 'application')}. Its history keeps them."
    return Receipt([note], counts=RowCounts(removed=len(going)))
