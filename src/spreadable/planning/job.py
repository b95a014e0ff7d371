"""The job that a week is judged for: what the user sets, and the usual job where they describe none."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Self

from spreadable.checking.layers import layer
from spreadable.checking.options import SETTING, read_settings
from spreadable.errors import InputError
from spreadable.facts import work
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field
from spreadable.farm.contents import Contents
from spreadable.judging.amounts import RATES
from spreadable.judging.known import Value, constant
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows

_USUAL_WAY = {"method": "incorporated", "incorporation_hours": 0, "depth_in": 4, "pre_tillage_in": 6}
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
    def on(cls, farm: Contents, settings: Mapping[str, object]) -> Self:
        stated = read_settings(settings)
        if work.date in stated:
            raise InputError(f"The week has its own dates, so leave out {SETTING} date. To start it later, use --now.")
        fields = _fields(farm, stated.pop(field, None))
        given = {*stated, *farm.settings, *(fact for fact in farm.fields.columns if farm.fields.stated(fact).any())}
        has_rate = not given.isdisjoint(_AMOUNTS)
        usual: dict[str, object] = {}
        if not has_rate and given.isdisjoint(_MANURE):
            sources = farm.tables["sources"]
            first = sources[work.source].at(0) if sources.size and work.method not in given else ""
            usual = {"source": first} if first else {"form": "liquid"}
        if not has_rate and work.method not in given:
            usual |= _USUAL_WAY
        assumed = {fact: value for fact, value in read_settings(usual).items() if fact not in given}
        return cls(stated, assumed, has_rate, fields)

    def says(self, fact: Fact[Any]) -> bool:
        """Whether the user has set a fact, or another that implies it."""
        rows = Rows(1, {each: constant(value, 1) for each, value in self.stated.items()})
        return bool(layer(rows, SETTING)[0].rows.stated(fact).any())


def _fields(farm: Contents, chosen: Value | None) -> list[int]:
    names = [farm.fields[field].at(row) for row in range(farm.fields.size)]
    if not names:
        raise InputError(f"{farm.path} has no fields. Add them with: spreadable import {farm.path} fields FILE")
    places = [place for place, name in enumerate(names) if chosen is None or name_key(name) == name_key(str(chosen))]
    if not places:
        hint = "".join(f'Did you mean "{name}"? ' for name in get_close_matches(str(chosen), names, 1))
        raise InputError(f'{farm.path} has no field "{chosen}". {hint}Leave out {SETTING} field to see them all.')
    return places
