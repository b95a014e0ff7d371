"""A change by hand to a line of a plan, and the warnings if it is lawful but not what the planner would advise."""

import datetime as dt
from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.facts import work
from spreadable.facts.forecast import today
from spreadable.facts.row import each_row
from spreadable.farm.kept_plan import LineState, PlanLine, amount_cells
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_rows, read_settings
from spreadable.judging.amounts import GALLONS, TONS
from spreadable.logic.units import date_of
from spreadable.planning.kept_lines import JudgedLine, is_warning, require_plan, usual_cells
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.trial_passes import has_winter_crop

_PLANTED_BY = (6, 15)
"""The month and day by which a crop with no planting date is taken to be in the ground."""


def changed_line(farm: FarmSnapshot, line_id: str, changes: Mapping[str, object], state: LineState) -> PlanLine:
    """Return the kept plan's line `line_id` with `changes` applied, and in `state`."""
    plan = require_plan(farm)
    wanted = line_id.strip().removeprefix("plan ")
    if not (line := next((each for each in plan.all_lines if each.id.removeprefix("plan ") == wanted), None)):
        example = f', such as "{plan.all_lines[0].id}"' if plan.all_lines else ""
        raise InputError(f'The kept plan has no line "{line_id}". Give a line\'s id{example}.')
    given = {fact.name: text for name, text in changes.items() for fact in read_settings({name: text})}
    row = next(each_row(read_rows([{**line.facts, **given}])))
    other_rate = "rate_ton_ac" if line.unit == "gal" else "rate_gal_ac"
    if fixed := sorted(given.keys() & {"id", "field", "crop_year", "form", "total_gal", "total_ton", other_rate}):
        raise InputError(f"A line's {fixed[0]} cannot be changed. Bar the line, and plan again with a pin.")
    rate, acres = row.number((TONS if line.unit == "ton" else GALLONS).rate), row.number(work.acres)
    day, methods = row.day(work.date), row.options(work.method)
    if not (rate and acres and day and len(methods) == 1):
        raise InputError("A line needs one date, one method, and a rate and acres over 0. Give exact values.")
    if not dt.date(line.year - 1, 7, 1) <= day <= dt.date(line.year, 8, 31):
        raise InputError(f"{day} is not in crop year {line.year}. Give a date that is.")
    if day != line.day and day < today():
        raise InputError(f"{day} is past. Give a day to come, or record the pass if it has been made.")
    source = farm.source_names.spelling(row.text(work.source))
    if (
        source not in farm.source_names
        or line.facts["form"] not in farm.agronomy.practice({}).analysis(source, day).form
    ):
        raise InputError(f'The farm has no source of {line.facts["form"]} manure called "{source}". Check the name.')
    of_method = () if methods[0] == line.method else ("depth_in", "incorporation_hours", "pre_tillage_in")
    facts = {name: value for name, value in line.facts.items() if name not in of_method}
    facts |= (usual_cells(methods[0]) if of_method else {}) | given
    facts |= {"date": day.isoformat(), "method": methods[0], "source": source, **amount_cells(line.unit, rate, acres)}
    return replace(line, facts=facts, state=state)


def line_warnings(farm: FarmSnapshot, terms: Mapping[str, str], found: JudgedLine) -> Iterator[str]:
    """Yield a sentence for each caution of the law that the line draws, and for any harm to the crop."""
    if found.is_warned:
        remarks = found.results.remarks.items()
        yield from (f"{each.summary} ({each.cite})" for each, rows in remarks if is_warning(each) and rows[found.place])
    yield from _harm_to_the_crop(farm, terms, found.line)


def _harm_to_the_crop(farm: FarmSnapshot, terms: Mapping[str, str], line: PlanLine) -> Iterator[str]:
    place = farm.field_names.place(line.field)
    if not 0 <= place < farm.fields.size:
        return
    crops, (field,) = farm.agronomy.crops(place), each_row(farm.fields.take(np.array([place])))
    if has_winter_crop(field, crops, line.year):
        most = PlanTerms.of(line.year, terms).spreader(line.unit).most_on_hay
        if line.rate > most:
            yield f"Over {most:,g} {line.unit}/ac may smother the hay or winter grain on this field."
        return
    planted = [date_of(each.planted.low) for each in crops.grown(line.year) if each.planted]
    if line.day >= max(planted, default=dt.date(line.year, *_PLANTED_BY)):
        yield "The crop will be in the ground by then. Make sure that this pass can go between its rows."
