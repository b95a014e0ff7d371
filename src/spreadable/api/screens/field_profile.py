"""All that a farm knows of one field, as plain values for its own page."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from spreadable.api.farm import Farm
from spreadable.api.screens.budget_summary import Glance, field_budget
from spreadable.api.screens.form_values import present_crop_year
from spreadable.facts import crop, records, soil, work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import words
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import ACRE
from spreadable.logic.terms import Rows
from spreadable.phrases import spoken_acres, spoken_limit
from spreadable.planning.farm_maps import WAYS, JobMap

_AMOUNTS = (work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton)


class DatedLine(NamedTuple):
    """One line of a field's crops, history or plan."""

    when: str
    what: str


class FieldProfile(NamedTuple):
    name: str
    other_names: list[str]
    acres: float | None
    """None if it has no boundary."""
    crop_year: int
    budget: Glance | None
    """For that crop year."""
    crops: list[DatedLine]
    history: list[DatedLine]
    """The passes on its ground, under any name that the ground has had. Newest first, as are the crops."""
    plan: list[DatedLine] | None
    """None if no plan is kept."""
    is_former: bool
    """Whether it was retired, split or merged."""


class WayToSpread(NamedTuple):
    method: str
    verdict: Verdict
    room: str
    """The highest rate that is sure to be allowed and the acres that can take it, in words."""


def field_profile(farm: Farm, name: str) -> FieldProfile:
    """Return the field that has `name` among its names. Raises `InputError` if none has."""
    snapshot, year = farm.snapshot, present_crop_year()
    is_former = snapshot.fields.size <= (place := snapshot.known_fields.place(name))
    (place,) = [place] if is_former else snapshot.places_of([name])
    name, bounded = snapshot.field_names[place], snapshot.site.fields
    return FieldProfile(
        name,
        [alias for alias, meant in snapshot.known_fields.aliases.items() if meant == name],
        bounded.shapes[place].area / ACRE if place < len(bounded) else None,
        year,
        None if is_former else field_budget(farm, name, year),
        _lines(snapshot, snapshot.tables[TableKind.CROPS], place, crop.crop_year, (records.crop,))[::-1],
        _passes(snapshot, snapshot.log, place)[::-1],
        _passes(snapshot, snapshot.plan.lines, place) if snapshot.plan else None,
        is_former,
    )


def ways_to_spread(farm: Farm, job: JobMap, facts: Mapping[str, str], law: Mapping[str, Any]) -> list[WayToSpread]:
    """Return what one field can take by each method, with the other `facts` unchanged. `job` is `facts`, judged."""

    def way(method: str) -> WayToSpread:
        unused = {
            "surface": (work.depth_in.name, work.incorporation_hours.name),
            "injected": (work.incorporation_hours.name,),
        }
        changed = {name: value for name, value in facts.items() if name not in unused.get(method, ())}
        results = (job if method == job.method else farm.job_map(set=changed | {"method": method}, **law)).results
        limit, acres = results[0].max_rate, results.open_acres.item(0)
        if limit.value == 0:
            is_closed = results[0].rate_cap.value == 0
            return WayToSpread(
                method, Verdict.PROHIBITED if is_closed else Verdict.CANNOT_TELL, "None" if is_closed else "Cannot tell"
            )
        most = "No rule caps the rate" if limit.value is None else f"Up to {spoken_limit(limit.value, limit.unit)}"
        return WayToSpread(
            method, Verdict.ALLOWED, most if np.isnan(acres) else f"{most} on {spoken_acres(acres)} acres"
        )

    return list(map(way, WAYS.get(job.form, ())))


def _passes(farm: FarmSnapshot, rows: Rows, place: int) -> list[DatedLine]:
    return _lines(farm, rows, place, work.date, (work.source, *_AMOUNTS, work.method, work.acres))


def _lines(farm: FarmSnapshot, rows: Rows, place: int, when: NumberFact, what: tuple[AnyFact, ...]) -> list[DatedLine]:
    """Return a line for each row on a field's ground, oldest first. One under another field's name gives that name."""
    if not rows.size:
        return []
    places = farm.field_names.places(rows[soil.field])
    own = np.flatnonzero(np.isin(places, list(farm.pieces.sharing([place]))))

    def said(fact: AnyFact, row: int) -> str:
        return words(fact, rows.columns[fact].at(row)) if rows.stated(fact)[row] else ""

    def line(row: int) -> DatedLine:
        other = f'as "{farm.field_names[places.item(row)]}"' * (places.item(row) != place)
        return DatedLine(
            said(when, row) or "No date", ", ".join(filter(None, (*(said(each, row) for each in what), other)))
        )

    return list(map(line, own[np.argsort(rows.given(when).low[own], kind="stable")].tolist()))
