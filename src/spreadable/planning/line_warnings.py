"""Warnings for a hand-edited plan line that is lawful, but not what the planner would advise."""

import datetime as dt
from collections.abc import Iterator, Mapping

import numpy as np

from spreadable.facts.row import each_row
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.logic.units import date_of
from spreadable.planning.kept_lines import JudgedLine, is_warning
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.trial_passes import has_winter_crop

_PLANTED_BY = (6, 15)
"""The month and day by which a crop with no planting date is taken to be in the ground."""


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
