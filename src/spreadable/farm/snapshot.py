"""A farm as it stood at one moment: its facts, its map, its tables and its log."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.actions import Import
from spreadable.errors import InputError, Problem
from spreadable.facts import soil, work
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.forecast import Forecast
from spreadable.farm.kinds import TableKind
from spreadable.judging.known import Value
from spreadable.land.site import Features, Raster, Site, Zones
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows


@dataclass(frozen=True, eq=False)
class KeptForecast:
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

    def served(self, name: str) -> bool:
        return name_key(name) in self._keys

    @cached_property
    def _keys(self) -> set[str]:
        return set(map(name_key, self.fields))


def _no_rows() -> Rows:
    return Rows(0, {})


@dataclass(frozen=True, eq=False)
class FarmSnapshot:
    """All that a verdict may rest on. `FarmSnapshot()` is a farm that holds nothing."""

    name: str = ""
    file: str = ""
    """The name of the farm's file, which an answer gives as the source of a field's facts."""
    settings: Mapping[Fact[Any], Value] = field(default_factory=dict)
    """The farm's own facts, which yield to those from anywhere else."""
    site: Site = field(default_factory=lambda: Site(Features(np.empty(0, object), [], _no_rows())))
    fields: Rows = field(default_factory=_no_rows)
    """Every field's name and facts: first the site's, in its order, and then those with no boundary."""
    tables: Mapping[str, Rows] = field(default_factory=lambda: {kind: _no_rows() for kind in TableKind})
    """Each plain table by its kind. The log ends with the passes that only a track shows."""
    entries: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """For each row of the log, the number of its entry. A track's pass has 0."""
    answers: Rows = field(default_factory=_no_rows)
    """A row for each field that has answers. They fill only what its facts and the map leave blank."""
    forecasts: Sequence[KeptForecast] = ()
    """In the order issued."""
    coverages: Sequence[Callable[[], tuple[Raster, bool]]] = ()
    """For each row of the track table: unpacks the ground covered, and whether its cells are rates or counts."""
    missing: Sequence[Problem] = ()
    """What the farm lacks."""
    origins: Sequence[str] = ()
    """A line for each import of a layer, with its file and date."""
    zoned: tuple[Mapping[NumberFact, Sequence[float]], Zones] | None = None
    """Some cuts, and every field's zones at them, where many jobs are to be judged on one map."""

    @property
    def unbounded(self) -> list[str]:
        """The names of the fields that have no boundary."""
        return [self.fields[soil.field].at(row) for row in range(len(self.site.fields), self.fields.size)]

    def places_of(self, chosen: Sequence[str]) -> list[int]:
        """Return the rows of `fields` that have the chosen names; or every row, if none is chosen."""
        names = [self.fields[soil.field].at(row) for row in range(self.fields.size)]
        if not names:
            raise InputError("The farm has no fields. Import them first.", Import("fields"))
        places = {name_key(name): place for place, name in enumerate(names)}
        for name in chosen:
            if name_key(name) not in places:
                (nearest,) = get_close_matches(name, names, 1, 0)
                raise InputError(f'The farm has no field "{name}". The nearest is "{nearest}".')
        return list(dict.fromkeys(places[name_key(name)] for name in chosen or names))


def occasions(rows: Rows) -> list[tuple[str, float]]:
    """Return each row's field and day. A track and an entry of the log that share them are one application."""
    days, names = np.floor(rows[work.date].low).tolist(), rows[soil.field]
    return [(name_key(names.at(row)), day) for row, day in enumerate(days)]


def unlogged(tracks: Rows, log: Rows) -> Ints:
    """Return the rows of `tracks` that the log has no entry for. They count as applications of their own."""
    logged = set(occasions(log)) if tracks.size else set()
    return np.flatnonzero([each not in logged for each in occasions(tracks)])
