"""A farm as it stood at one moment: its facts, its map, its tables and its log."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, field

from spreadable.actions import Import
from spreadable.errors import InputError, Problem
from spreadable.facts import soil, work
from spreadable.facts.fact import Fact
from spreadable.facts.forecast import Forecast
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.farm.agronomy import Agronomy
from spreadable.farm.backdrop import Backdrop
from spreadable.farm.field_pieces import FieldPieces
from spreadable.farm.kept_plan import KeptPlan
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE, Names, may_be_farm, used
from spreadable.judging.known import Value
from spreadable.land.site import ACRE, Features, Raster, Site
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of, day_number


class KeptForecast(Struct, frozen=True, eq=False, dict=True):
    """A reply of the Weather Service that the farm has kept."""

    cell: str
    issued: float
    source: str
    digest: str
    fields: Sequence[str]
    """The names of the fields that it served."""
    unpack: Callable[[], Forecast]

    @cached_property
    def forecast(self) -> Forecast:
        return self.unpack()


def _no_rows() -> Rows:
    return Rows(0, {})


class FarmSnapshot(Struct, frozen=True, eq=False, dict=True):
    """All that a verdict may rest on. `FarmSnapshot()` is a farm that holds nothing."""

    name: str = ""
    settings: Mapping[Fact[Any], Value] = {}
    """The farm's own facts. Any other source overrides them."""
    site: Site = field(default_factory=lambda: Site(Features(np.empty(0, object), [], _no_rows())))
    fields: Rows = field(default_factory=_no_rows)
    """Every field's name and facts: first the site's, in its order, and then those with no boundary."""
    listed: Names | None = None
    """The names of `fields` and then of former fields, with their aliases, if the farm has any of either."""
    lost: Sequence[str] = ()
    """The names of fields with no boundary that may since have been renamed."""
    pieces: FieldPieces = field(default_factory=FieldPieces)
    tables: Mapping[str, Rows] = field(default_factory=lambda: {kind: _no_rows() for kind in TableKind})
    """Each plain table by its kind. The log ends with the passes that only a track shows."""
    entries: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """For each row of the log, the number of its entry. A track's pass has 0."""
    answers: Rows = field(default_factory=_no_rows)
    """A row for each field that has answers. They fill only what its facts and the map leave blank."""
    forecasts: Sequence[KeptForecast] = ()
    """In the order issued."""
    coverages: Sequence[Callable[[], tuple[Raster, bool]]] = ()
    """For each row of the track table, a function that returns its raster and whether the cells hold rates."""
    missing: Sequence[Problem] = ()
    """What the farm lacks."""
    origins: Sequence[str] = ()
    """A line for each import of a layer, with its file and date."""
    plan: KeptPlan | None = None
    """The latest version that was kept."""
    backdrop: Backdrop = field(default_factory=Backdrop)

    def __repr__(self) -> str:
        return f"<FarmSnapshot: {self.name}>"

    @property
    def log(self) -> Rows:
        return self.tables[TableKind.LOG]

    @cached_property
    def known_fields(self) -> Names:
        """Today's fields in their order, and then the former ones."""
        return self.listed or Names(self.fields[soil.field].at(row) for row in range(self.fields.size))

    @cached_property
    def field_names(self) -> Names:
        """The known fields, and then every other name that a table gives a field."""
        return self.known_fields.adding(*(rows[soil.field] for rows in self.tables.values()))

    def strange_among(self, names: Names) -> set[int]:
        """Return the indices of unlisted names that may be any field: `lost`, or with no crops and in no series."""
        if not self.known_fields:
            return set()
        cropped = set(map(names.place, used(self.tables[TableKind.CROPS][soil.field])))
        others = set(range(len(self.known_fields), len(names)))
        unlike = {place for place in others - cropped if not self.known_fields.has_series_of(names[place])}
        return unlike | others.intersection(map(names.place, self.lost))

    @cached_property
    def source_names(self) -> Names:
        return Names().adding(*(rows[work.source] for rows in self.tables.values()))

    @cached_property
    def log_fields(self) -> Ints:
        """For each row of the log, the place of its field."""
        return self.field_names.places(self.log[soil.field])

    @cached_property
    def own_entries(self) -> Mask:
        """The rows of the log that may name this farm; or all if none surely does, as they then name tracts."""
        named = Names([self.name]).places(self.log[farm_name]) != NOWHERE
        return np.asarray(may_be_farm(self.log[farm_name], self.name) | ~named.any())

    @cached_property
    def served_by(self) -> dict[KeptForecast, set[int]]:
        """The ground that each forecast served: the places of its fields, and the numbers of their pieces."""
        places = {each: set(map(self.field_names.place, each.fields)) - {NOWHERE} for each in self.forecasts}
        return {each: own.union(self.pieces.grounds(own)) for each, own in places.items()}

    @cached_property
    def agronomy(self) -> Agronomy:
        return Agronomy(self)

    def after_its_passes(self, day: dt.date, end: dt.date) -> dt.date:
        """Return `day`, or that of the last pass before `end` if it is later. A job on it then counts them all."""
        logged = self.log[work.date].high
        return date_of(logged[logged < day_number(end)].max(initial=day_number(day)))

    def acres_of(self, place: int) -> float | None:
        """Return the size of one of today's fields: as mapped, or else as typed."""
        if place < len(self.site.fields):
            return float(self.site.fields.shapes[place].area / ACRE)
        typed = self.fields.given(soil.field_acres)
        return typed.high.item(place) if place < self.fields.size and typed.stated[place] else None

    def lasting_size(self, name: str) -> float | None:
        """Return a field's acres, if they are known and its boundary has never changed."""
        place = self.known_fields.place(name)
        is_edited = any(each.place == place for each in self.pieces.boundaries)
        return None if place == NOWHERE or is_edited else self.acres_of(place)

    @property
    def unbounded(self) -> list[str]:
        """The names of the fields that have no boundary."""
        return [self.fields[soil.field].at(row) for row in range(len(self.site.fields), self.fields.size)]

    def places_of(self, chosen: Sequence[str]) -> list[int]:
        """Return the rows of `fields` that have the chosen names; or every row, if none is chosen."""
        if not self.fields.size:
            raise InputError("The farm has no fields. Import them first.", Import("fields"))
        places = list(map(self.field_names.place, chosen))
        for name, place in zip(chosen, places, strict=True):
            if not 0 <= place < self.fields.size:
                nearest = Names().adding(self.fields[soil.field]).nearest(name)
                raise InputError(f'The farm has no field "{name}". The nearest is "{nearest}".')
        return list(dict.fromkeys(places or range(self.fields.size)))
