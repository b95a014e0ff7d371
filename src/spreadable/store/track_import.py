"""Importing a machine's as-applied file."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from spreadable.actions import Import
from spreadable.errors import InputError, Problem
from spreadable.facts import records, soil, work
from spreadable.facts.fact import AnyFact, ChoiceFact, Fact, Level
from spreadable.facts.forecast import DAY
from spreadable.farm.kinds import TableKind
from spreadable.files.machines.machine_track import CheckedTrack, TrackSettings, check_track
from spreadable.files.machines.track_reader import read_tracks
from spreadable.files.settings import read_settings
from spreadable.judging.known import Value
from spreadable.land.grids import Edges
from spreadable.land.site import Features
from spreadable.land.swaths import GPS_ERROR_FT, NO_FIELD, Strips, TrackedPass, fields_under, passes, swaths
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of
from spreadable.phrases import counted
from spreadable.store import database, field_records, geopackage, map_layers, provenance
from spreadable.store.fact_text import spell
from spreadable.store.field_ground import FieldGround
from spreadable.store.import_request import ImportRequest
from spreadable.store.layer_import import replace_earlier
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt
from spreadable.store.repeated_tracks import without_repeats

OFF_THE_MAP = "(no field)"
_WIDEST_M = 5_000
_SKIP = ChoiceFact(name="skip_wild_points", label="skipping wild points", level=Level.RECORD, question="")

Facts = dict[Fact[Any], Value]


def import_track(farm: Path, request: ImportRequest, *, only: bool) -> Receipt:
    file, facts = request.file, read_settings(request.facts, also=(records.swath_ft, records.gps_error_ft, _SKIP))
    swath, day = (_exactly(fact, facts.pop(fact, None)) for fact in (records.swath_ft, work.date))
    said = TrackSettings(swath, None if day is None else int(day), facts.pop(_SKIP, None) == _SKIP.bits("yes"))
    error = _exactly(records.gps_error_ft, facts.setdefault(records.gps_error_ft, Range.exactly(GPS_ERROR_FT)))

    checked = (check_track(track, said, time.time()) for track in read_tracks(file, request.crs, request.columns))
    runs = list({run.fingerprint: run for run in checked}.values())  # A folder may hold one log twice.
    if len({run.unit for run in runs}) > 1:
        raise InputError(f"{file.name} holds logs in different units. Unzip it, and import them one at a time.")
    with database.reading(farm, with_history=True) as db:
        ground = FieldGround(map_layers.merged_fields(db), field_records.read(db))
    mapped = map_layers.with_boundaries(ground.drawn)
    if ground.history.is_edited:
        stood = ground.history.held_on(min(run.time.min(initial=np.inf) for run in runs) / DAY)
        mapped = Features(np.fromiter(stood.values(), object), list(stood), Rows(len(stood), {}))
    if not len(mapped):
        raise InputError("A track is laid on the fields, so import those first.", Import("fields"))
    warnings = [each for run in runs for each in run.warnings]
    named = facts.pop(soil.field, None)
    found = _passes(file, runs, mapped, None if named is None else ground.names().spelling(str(named)), warnings)

    rows = [_row(file, each, mapped, runs[0].unit, facts) for each in found]
    points = counted(sum(len(run.points) for run in runs), "point" if runs[0].polygons is None else "polygon")
    origin = Origin.of(TableKind.TRACK, file, farm)
    notes = [f"Imported track from {origin}: {points}, allowing for a GPS error of {error:g} ft."]
    receipt = Receipt([*notes, *map(_summary, rows, found)], warnings, tracked=True)
    with database.writing(farm, f"Imported track from {origin}") as db:
        replace_earlier(db, TableKind.TRACK, origin, receipt, only=only)
        import_id = provenance.record(db, origin)
        for row, each in zip(rows, found, strict=True):
            cells = {**row, "coverage": map_layers.pack_coverage(each.coverage, has_rates=bool(runs[0].unit))}
            geopackage.provide(db, TableKind.TRACK, cells)
            geopackage.insert(db, TableKind.TRACK, import_id, {name: [cell] for name, cell in cells.items()})
        held = geopackage.read(db, TableKind.TRACK)
    if len(without_repeats(held).ids) < len(held.ids):
        receipt.notes.append("A pass that two of the farm's tracks show counts once.")
    return receipt


def _exactly(fact: AnyFact, value: Value | None) -> float | None:
    if isinstance(value, Range) and value.high - value.low >= 1:
        raise InputError(f"A track needs one value for {fact.label}, not a range.")
    return value.low if isinstance(value, Range) else None


def _passes(
    file: Path, runs: Sequence[CheckedTrack], mapped: Features, named: Value | None, warnings: list[Problem]
) -> list[TrackedPass]:
    strips = _end_to_end([_strips(run) for run in runs])
    if named is None:
        under = fields_under(strips.centres, mapped.shapes)
    elif (key := name_key(str(named))) in (keys := list(map(name_key, mapped.names))):
        place = keys.index(key)
        under = np.where(fields_under(strips.centres, mapped.shapes[place : place + 1]) == NO_FIELD, NO_FIELD, place)
    else:
        raise InputError(f'The farm has no boundary for "{named}". Name no field: the track shows its own.')
    if np.abs(strips.edges.a - strips.centres[strips.edges.owner]).max(initial=0) > _WIDEST_M / 2:
        raise InputError(f"{file.name} has a swath that is miles long. Check its coordinates.")
    found = list(passes(strips, under))
    if not runs[0].unit and any(each.field == NO_FIELD for each in found):
        message = "It logs no rate, so its points away from the fields are taken as travel, and left out."
        warnings.append(Problem(message, file=file.name))
        found = [each for each in found if each.field != NO_FIELD]
    if not found:
        raise InputError(f"{file.name} shows no manure on or beside a field. Check the file, and the farm's fields.")
    return found


def _strips(run: CheckedTrack) -> Strips:
    if run.polygons is None:
        found = swaths(run.points, run.rates, run.widths, run.joined)
        return Strips(
            Edges.of_corners(found.corners), found.corners.mean(axis=1), found.rates, run.time[found.point] / DAY
        )
    on = np.flatnonzero(run.rates > 0)
    shapes = run.polygons[on]
    invalid = ~shapely.is_valid(shapes)
    shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure", keep_collapsed=False)
    return Strips(Edges.of_shapes(shapes), run.points[on], run.rates[on], run.time[on] / DAY)


def _end_to_end(parts: Sequence[Strips]) -> Strips:
    before = np.cumsum([0, *(len(each.rates) for each in parts)])
    columns = (
        (each.edges.a, each.edges.b, each.edges.owner + offset, each.centres, each.rates, each.times)
        for each, offset in zip(parts, before, strict=False)
    )
    a, b, owner, *rest = map(np.concatenate, zip(*columns, strict=True))
    return Strips(Edges(a, b, owner), *rest)


def _row(file: Path, found: TrackedPass, mapped: Features, unit: str | None, given: Facts) -> dict[str, str]:
    name = OFF_THE_MAP if found.field == NO_FIELD else mapped.names[found.field]
    facts: Facts = {
        work.id_: f"{file.name} {name} {date_of(found.start)}",
        **given,
        soil.field: name,
        work.date: Range.exactly(np.floor(found.start * 1_440 + 1e-6).item() / 1_440),
        work.acres: Range.exactly(max(round(found.acres, 2), 0.01)),
    }
    if unit:
        rate = work.rate_ton_ac if unit == "ton/ac" else work.rate_gal_ac
        facts = {fact: value for fact, value in facts.items() if fact not in (work.rate_gal_ac, work.rate_ton_ac)}
        facts[rate] = Range.exactly(round(found.mean_rate, 1))
    return {fact.name: spell(fact, value) for fact, value in facts.items()}


def _summary(row: Mapping[str, str], found: TrackedPass) -> str:
    rates = {work.rate_gal_ac.name: "gal/ac", work.rate_ton_ac.name: "ton/ac"}
    rate = "".join(f" at {row[name]} {unit}" for name, unit in rates.items() if name in row)
    return f"  {row['field']}, {row['date']}: {found.acres:,.1f} acres{rate}"
