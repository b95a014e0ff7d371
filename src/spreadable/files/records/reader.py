"""Reads any of the farm's plain tables, by its `import` kind."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

from spreadable.errors import InputError
from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import key, listed
from spreadable.files.records import crops, fertilizer, snapplus, soil_tests, sources, storage, weather
from spreadable.files.records.crop_names import crop_named
from spreadable.files.records.products import NUTRIENTS
from spreadable.files.records.sheet import Entry, Sheet, Values
from spreadable.files.records.vocabulary import Term, Vocabulary
from spreadable.files.sheets.grid import Grid
from spreadable.files.tables.columns import column_of
from spreadable.files.tables.headers import find_fact
from spreadable.files.tables.kinds import Kind
from spreadable.files.tables.layout import Table
from spreadable.files.tables.merging import overlaid
from spreadable.files.tables.reader import Source, grids_of, read_log, read_sheets
from spreadable.files.tables.records import Records
from spreadable.logic.terms import Rows

_NONE: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True)
class _Form:
    name: str
    example: str
    terms: Sequence[Term]
    entries: Callable[[Sheet], list[Entry]]
    needed: Sequence[AnyFact]
    """What says whose entry a row is."""
    telling: Sequence[AnyFact]
    """A sheet with any of these is plainly of this kind."""
    others: Sequence[AnyFact]
    """The rest of its facts."""
    plain: Callable[[str], str] = key
    """The words of a header that the terms must match."""

    def vocabulary(self, columns: Mapping[str, str]) -> Vocabulary:
        kind = Kind(self.name, self.example, lambda facts: not facts.isdisjoint(self.telling))
        return Vocabulary(kind, self.terms, columns, self.plain)


_FORMS = {
    "sources": _Form(
        "sources table",
        "Source, Species, Form, N, P2O5 and K2O",
        sources.TERMS,
        sources.entries,
        needed=[work.source],
        telling=[records.species, work.solids_pct, records.stored_gal, records.stored_ton, records.nh4_n],
        others=[work.date, work.form, records.n, records.p2o5, records.k2o, *sources.FOR_PLANNING],
    ),
    "crops": _Form(
        "crops table",
        "Field, Year, Crop and Yield goal",
        crops.TERMS,
        crops.entries,
        needed=[soil.field, crop.crop_year],
        telling=[records.crop, records.yield_goal, records.actual_yield],
        others=[
            crop.planting_date,
            records.harvest_date,
            records.stand,
            records.regrowth_in,
            fertility.p_index,
            records.psnt_ppm,
        ],
        plain=crops.without_year,
    ),
    "soil-tests": _Form(
        "soil tests table",
        "Field, Date, Bray 1 P, Bray 1 K, OM and pH",
        soil_tests.TERMS,
        soil_tests.entries,
        needed=[soil.field],
        telling=[fertility.p_ppm, records.k_ppm, records.om_pct, records.ph],
        others=[work.date],
    ),
    "fertilizer": _Form(
        "fertilizer table",
        "Field, Date, Product and Rate (lb/ac)",
        fertilizer.TERMS,
        fertilizer.entries,
        needed=[soil.field],
        telling=[*NUTRIENTS, fertilizer.PRODUCT],
        others=[work.date, crop.crop_year],
    ),
    "storage": _Form(
        "storage table",
        "Source, From, To and Gallons removed",
        storage.TERMS,
        storage.entries,
        needed=[work.source, work.date],
        telling=[records.removed_gal, records.removed_ton],
        others=[records.end_date],
    ),
    "weather": _Form(
        "weather table",
        "DATE, PRCP, SNOW and SNWD",
        weather.TERMS,
        weather.entries,
        needed=[work.date],
        telling=weather.FACTS,
        others=[],
    ),
}


def names_in(kind: str) -> list[str]:
    """The facts that a kind of table holds."""
    if kind == "log":
        return [*FACTS, "note"]
    form = _FORMS[kind]
    return [fact.name for fact in (*form.needed, *form.telling, *form.others)]


def read_table(
    kind: str, path: Source, *, columns: Mapping[str, str] = _NONE, settings: Mapping[str, object] = _NONE
) -> list[Records]:
    """The entries in each sheet. `columns` maps the user's headers to facts, and `settings` fills the blanks."""
    if kind == "log":
        values = _settings(settings, find_fact)
        return [_filled(each, values) for each in read_log(path, columns)]
    if kind not in _FORMS:
        raise InputError(f'There is no kind of table called "{kind}". Name {listed([*_FORMS, "log"], "or")}.')
    form = _FORMS[kind]
    values = _settings(settings, form.vocabulary({}).fact)
    grids, columns = _soil_grids(path, form, columns) if kind == "soil-tests" else (grids_of(path), columns)

    def read(table: Table, words: Vocabulary, name: str | None) -> Records:
        sheet = Sheet(table, words, name, values)
        owner = form.needed[0]
        if owner not in values and all(map(sheet.is_empty, sheet.columns(owner))):
            raise InputError(
                f"{table.grid.file} names no {owner.name}. If it is all for one, add --set {owner.name}=NAME. "
                f'If a column names them, say which, as in --column "Name={owner.name}".'
            )
        facts = [fact for fact in (*form.needed, *form.telling, *form.others) if fact.name in EVERY_FACT]
        return sheet.records(form.entries(sheet), facts, form.needed)

    return read_sheets(grids, form.vocabulary(columns), read)


def _soil_grids(path: Source, form: _Form, columns: Mapping[str, str]) -> tuple[list[Grid], Mapping[str, str]]:
    if isinstance(path, str | os.PathLike) and _is_xml(file := Path(path).expanduser()):
        from spreadable.files.records.modus import read_modus  # Other tables need no XML parser.

        return [read_modus(file)], columns
    grids = [snapplus.without_marks(grid) for grid in grids_of(path)]
    if len(grids) == 1:
        grids[0], columns = snapplus.by_position(grids[0], form.vocabulary({}), columns)
    return grids, columns


def _is_xml(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return stream.read(200).lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"<")
    except OSError:
        return False  # The reader of tables will say why.


def _settings(settings: Mapping[str, object], fact_named: Callable[[str], AnyFact]) -> Values:
    values: Values = {}
    for name, text in settings.items():
        fact = fact_named(name)
        try:
            value = crop_named(str(text)) if fact is records.crop else read_value(fact, text)
        except Unreadable as error:
            raise InputError(f"--set {name}={text}: {error}") from None
        if value is not None:
            values[fact] = value
    return values


def _filled(log: Records, values: Values) -> Records:
    facts = dict(log.facts.columns)
    for fact, value in values.items():
        constant = column_of(fact, [value] * log.facts.size)
        facts[fact] = overlaid(facts[fact], constant) if fact in facts else constant
    return replace(log, facts=Rows(log.facts.size, facts))
