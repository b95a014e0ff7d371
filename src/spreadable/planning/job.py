"""A job to judge on some fields: what the user sets, and the usual job where they describe none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from spreadable.checking.layers import for_every_row
from spreadable.checking.options import SETTING, today
from spreadable.errors import InputError
from spreadable.facts import work
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.amounts import RATES
from spreadable.judging.known import Value, constant
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import day_number

LAST_MINUTE = 1 - 1 / (24 * 60)
"""Of a day. A job is dated then, so that all that the log has for its day counts."""
USUAL_WAY = {"method": "incorporated", "incorporation_hours": 0, "depth_in": 4, "pre_tillage_in": 6}
_AMOUNTS = {*RATES, work.total_gal, work.total_ton, work.loads}
_MANURE = {work.source, work.form, work.solids_pct, work.material}


@dataclass(frozen=True)
class Job:
    stated: Mapping[Fact[Any], Value]
    assumed: Mapping[Fact[Any], Value]
    has_rate: bool
    """If not, the question is whether any rate at all is allowed."""
    fields: list[int]
    """Places among the farm's fields."""

    @classmethod
    def on(cls, farm: FarmSnapshot, settings: Mapping[str, object], names: Sequence[str] = ()) -> Self:
        """On the fields that `names` or the settings name, or else on all."""
        stated = read_settings(settings)
        fields = farm.places_of([*names, *([str(stated.pop(field))] if field in stated else [])])
        given = {*stated, *farm.settings, *(fact for fact in farm.fields.columns if farm.fields.stated(fact).any())}
        has_rate = not given.isdisjoint(_AMOUNTS)
        usual: dict[str, object] = {}
        if not has_rate and given.isdisjoint(_MANURE):
            sources = farm.tables["sources"]
            first = sources[work.source].at(0) if sources.size and work.method not in given else ""
            usual = {"source": first} if first else {"form": "liquid"}
        if not has_rate and work.method not in given:
            usual |= USUAL_WAY
        assumed = {fact: value for fact, value in read_settings(usual).items() if fact not in given}
        return cls(stated, assumed, has_rate, fields)

    def rows(self, farm: FarmSnapshot, fields: Sequence[int]) -> Rows:
        """A row for each of some fields, dated today unless the job has a day."""
        when = self.stated.get(work.date, Range.exactly(day_number(today())))
        if not isinstance(when, Range) or when.high - when.low >= 1:
            raise InputError(f"A job is for one day. Give it as in {SETTING} date={today()}.")
        last = constant(Range.exactly(math.floor(when.low) + LAST_MINUTE), len(fields))
        return Rows(len(fields), {field: farm.fields[field].take(np.array(fields)), work.date: last})

    def says(self, fact: Fact[Any]) -> bool:
        """Whether the user has set a fact, or another that implies it."""
        return bool(for_every_row(self.stated, 1, SETTING).rows.stated(fact).any())
