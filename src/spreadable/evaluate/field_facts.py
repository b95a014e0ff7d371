"""What a table of fields, and the farm file, state about each job's field."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from spreadable.errors import Problem
from spreadable.evaluate.jobs import Jobs, PlacedRows
from spreadable.evaluate.layering import FARM_ANSWERS, FARM_FIELDS, layer
from spreadable.evaluate.resolving import ResolvedNames
from spreadable.facts.soil import field
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.facts.work import id_
from spreadable.farm.names import NOWHERE, Names, used
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known
from spreadable.judging.runs import farm_number, field_name, fields_meant, strangely_named
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows

LISTED = 100
"""How many missing fields are named."""
_NAMES = (farm_name, field, id_)


class FieldFacts(Struct, frozen=True):
    origin: str
    rows: Rows
    """One for each pass."""
    warnings: Sequence[Problem]
    problems: Sequence[Problem] = ()


def tables(
    farm: FarmSnapshot, jobs: Jobs, resolved: ResolvedNames, passes: Rows, places: Ints, has_ended: Mask
) -> Iterator[FieldFacts]:
    """Yield each pass's facts from the jobs' own table of fields, and then from the farm's.

    `places` has the index of each pass's field among the names, or `NOWHERE` for another farm's. A pass on a former
    boundary (`has_ended`) gets nothing from the farm's table: its facts come from its pieces.
    """
    if jobs.fields:
        yield _from_table(jobs.fields, jobs, resolved.names, passes)
    if farm.name:
        rows = np.where((places < farm.fields.size) & ~has_ended, places, NOWHERE)
        lacking = _lacking("The farm", Names(used(farm.fields[field])), jobs, passes, (rows == NOWHERE) & ~has_ended)
        yield FieldFacts(FARM_FIELDS, _facts_at(farm.fields, rows), list(lacking))


def of_fields(farm: FarmSnapshot, jobs: Jobs, resolved: ResolvedNames, fields: Ints) -> Iterator[Rows]:
    """Yield all the rows that any table has for some `fields`, with what they imply."""
    for table in (farm.fields, farm.answers, *([jobs.fields.rows] if jobs.fields else [])):
        yield layer(table.take(np.flatnonzero(np.isin(resolved.names.places(table[field]), fields))), "")[0].rows
    if pieces := [piece for place in fields.tolist() for piece in farm.pieces.ever_in(place)]:
        yield from (
            layer(table.take(np.array(pieces)), "")[0].rows for table in (farm.pieces.facts, farm.pieces.answers)
        )


def kept_answers(farm: FarmSnapshot, places: Ints) -> Known:
    """Return the answers that the farm file keeps for each pass's field."""
    if not farm.answers.size:
        return Known.nothing(len(places))
    named = farm.answers[field]
    row_of = {
        place: row
        for row, place in enumerate(farm.field_names.places(named).tolist())
        if named.at(row) not in farm.field_names.aliases
    }
    row_of.pop(NOWHERE, None)
    rows = np.array([row_of.get(place, NOWHERE) for place in places.tolist()], np.int64)
    return layer(_facts_at(farm.answers, rows), FARM_ANSWERS)[0]


def _from_table(table: PlacedRows, jobs: Jobs, names: Names, passes: Rows) -> FieldFacts:
    """Return each pass's facts from a table of fields, matched by farm and field.

    A row that names no farm matches every farm. If the log and the table each have one farm, the names may differ.
    """
    file, farms = table.tables[0].file, Names().adding(passes[farm_name], table.rows[farm_name])
    listed: dict[tuple[int, int], list[int]] = {}
    keys = zip(farms.places(table.rows[farm_name]).tolist(), names.places(table.rows[field]).tolist(), strict=True)
    for row, key in enumerate(keys):
        if key[1] != NOWHERE:
            listed.setdefault(key, []).append(row)
    contested = {key for key, rows in listed.items() if any(_differ(table.rows, rows[0], row) for row in rows[1:])}

    pairs = farms.places(passes[farm_name]) * (len(names) + 1) + passes[field_name].codes
    distinct, pair_of = np.unique(pairs, return_inverse=True)
    own_farms, own_fields = np.divmod(distinct, len(names) + 1)
    listed_farms = {farm for farm, _ in listed}
    any_name = list(listed_farms) if len(listed_farms) == len(set(own_farms.tolist())) == 1 else []
    found = [
        next((key for each in (farm, NOWHERE, *any_name) if (key := (each, code - 1)) in listed), None)
        for farm, code in zip(own_farms.tolist(), own_fields.tolist(), strict=True)
    ]
    rows = np.array([listed[key][0] if key and key not in contested else NOWHERE for key in found])[pair_of]
    is_lacking = np.array([key is None for key in found])[pair_of]
    problems = [
        table.problem(
            listed[key][1],
            f'The field "{table.rows[field].at(listed[key][0])}" is listed again with other facts, so none count.',
            "Keep one row for it, with its worst ground; or give its parts different names, here and in the log.",
        )
        for key in listed
        if key in contested
    ]
    lacking = _lacking(file, Names(used(table.rows[field])), jobs, passes, is_lacking)
    return FieldFacts(file, _facts_at(table.rows, rows), list(lacking), problems)


def _differ(table: Rows, one: int, other: int) -> bool:
    columns = (column for fact, column in table.columns.items() if fact not in _NAMES)
    return any(repr(column.at(one)) != repr(column.at(other)) for column in columns)


def _facts_at(table: Rows, rows: Ints) -> Rows:
    if not table.size:
        return Rows(len(rows), {})
    facts = Rows(table.size, {fact: column for fact, column in table.columns.items() if fact not in _NAMES})
    return facts.take(rows).only_in(rows != NOWHERE)


def _lacking(source: str, listed: Names, jobs: Jobs, passes: Rows, is_lacking: Mask) -> Iterator[Problem]:
    """Yield a warning for the first job on each field that `source` lacks."""
    rows = np.flatnonzero((is_lacking & ~passes.stated(fields_meant) & ~passes.stated(strangely_named))[: jobs.size])
    fields = passes[farm_number].low[rows] * len(passes[field_name].labels) + passes[field_name].codes[rows]
    firsts = np.sort(rows[np.unique(fields, return_index=True)[1]])
    for row in firsts[:LISTED].tolist():
        name, cure = passes[field_name].at(row), "Correct the name, or add the field."
        if not name:
            message, cure = f"{source} can say nothing of a row that names no field.", "Name the field."
        elif listed.place(name) != NOWHERE:
            message = f'{source} has no field "{name}" for the farm "{passes[farm_name].at(row)}".'
            cure = "Name the farm alike in both."
        else:
            message = f'{source} has no field "{name}".' + f' The nearest is "{listed.nearest(name)}".' * bool(listed)
        yield jobs.problem(row, message, cure)
    if len(firsts) > LISTED:
        yield Problem(f"{source} lacks {len(firsts) - LISTED:,} more fields.")
