"""The ground of fields that were split, merged, redrawn or retired, cut into pieces that each had one history.

Totals and records are kept by piece. A field that was never edited is not cut: its ground number is its own index.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct, field

from spreadable.facts.soil import WELL_OVER
from spreadable.farm.names import NOWHERE
from spreadable.land.site import Site
from spreadable.logic.columns import Floats, Ints, Mask
from spreadable.logic.terms import NumberInput, Rows
from spreadable.logic.units import COUNT

FIRST_PIECE = 1 << 24
"""The ground number of the first piece. It is greater than the index of any name."""

row_mark = NumberInput(label="a stored row, as it then read", unit=COUNT)


class Ending(Struct, frozen=True):
    """The edit that ended a boundary, and the records stored by then, which stay with the old ground."""

    edit: int
    day: float
    """Days since 1970. What is dated before this was on the old ground, whenever it is stored."""
    last_entry: int = 0
    last_answer: int = 0
    marks: frozenset[int] = frozenset()
    """The `row_mark` of each of the field's crops, soil tests and dressings."""


class CutBoundary(Struct, frozen=True):
    """One boundary that a field has had."""

    place: int
    """The index of its field among the farm's names."""
    ending: Ending | None
    pieces: tuple[int, ...]
    strips: tuple[int, ...]
    """Pieces that were drawn along it later, and share its history."""
    acres: float
    smallest_share: float
    trimmed: tuple[int, ...] = ()
    """Pieces cut off before there was a log. That may not have been a correction, so its passes count there too."""

    @property
    def beyond(self) -> tuple[int, ...]:
        """The pieces outside it on which its passes count too."""
        return self.strips + self.trimmed


def _no_rows() -> Rows:
    return Rows(0, {})


class FieldPieces(Struct, frozen=True, eq=False, dict=True):
    """The boundaries and pieces of a farm's edited fields. It is falsy if no field was ever edited."""

    boundaries: Sequence[CutBoundary] = ()
    """Oldest first."""
    site: Site | None = None
    """The farm's map, with the pieces after its fields."""
    facts: Rows = field(default_factory=_no_rows)
    """For each piece, the newest of each fact that was typed for any field on it."""
    answers: Rows = field(default_factory=_no_rows)
    """For each piece, the newest of each answer that was given for any field on it."""

    def __bool__(self) -> bool:
        return bool(self.boundaries)

    def of_passes(self, places: Ints, days: Floats, entries: Floats) -> Ints:
        """Return the index of each pass's boundary, or `NOWHERE` if its field is not cut.

        `days` has each pass's latest date, and `entries` its number in the log. Pass infinity in both for today's
        ground.
        """
        if not self:
            return np.full(len(places), NOWHERE)
        ends = [each.ending or Ending(0, np.inf) for each in self.boundaries]
        until, last = np.array([each.day for each in ends]), np.array([each.last_entry for each in ends])
        first, following = np.full(places.max(initial=0) + 2, NOWHERE), np.full(len(ends), NOWHERE)
        for place, own in self._by_place.items():
            following[own[:-1]] = own[1:]
            if place < len(first) - 1:
                first[place] = own[0]
        at = first[places]
        while (
            later := (at != NOWHERE) & (following[at] != NOWHERE) & ~(days < until[at]) & (entries > last[at])
        ).any():
            at[later] = following[at[later]]
        return at

    def with_room_for(self, boundaries: Ints, acres: Floats) -> Ints:
        """Return each pass's boundary; or, if that cannot hold its `acres`, the larger one that it was cut from."""
        found, sizes = boundaries.copy(), np.array([*(each.acres for each in self.boundaries), np.inf])
        for row in np.flatnonzero(acres > WELL_OVER * sizes[boundaries]).tolist():
            own = self.boundaries[at := boundaries.item(row)]
            for earlier in (each for each in self._by_place[own.place] if each < at):
                was = self.boundaries[earlier]
                if acres[row] <= WELL_OVER * was.acres and set(own.pieces) <= {*was.pieces, *was.strips}:
                    found[row] = earlier
        return found

    def before_trimming(self, boundaries: Ints, chosen: Mask) -> Ints:
        """Return `boundaries`, with those `chosen` replaced by the untrimmed one if the lost ground is now in use."""
        found = boundaries.copy()
        for at, own in ((at, each) for at, each in enumerate(self.boundaries) if each.trimmed):
            if used := {piece for piece in own.trimmed if not self.has_ended(np.array(self.under[piece])).all()}:
                earlier = (each for each in reversed(self._by_place[own.place]) if each < at)
                whole = (each for each in earlier if used.union(own.pieces) <= set(self.boundaries[each].pieces))
                found[chosen & (boundaries == at)] = next(whole, at)
        return found

    def holds_on(self, piece: int, place: int, day: float, mark: float | None) -> int | None:
        """Return the boundary through which a row of field `place` applies to `piece`, or None if it does not apply.

        The row is of crops, soil tests or fertilizer; `day` is its date and `mark` its `row_mark`. A row that was
        stored after an edit also gives the past of ground that belonged to no field before.
        """
        *earlier, latest = self._by_place[place]
        endings = {at: ending for at in earlier if (ending := self.boundaries[at].ending)}
        stored_in = next((at for at, each in endings.items() if mark in each.marks), latest)
        dated_in = next((at for at, each in endings.items() if day < each.day), latest)
        own, at = self.under[piece], min(stored_in, dated_in)
        if at in own:
            return at
        return own[0] if at < own[0] <= stored_in and self.boundaries[own[0]].place == place else None

    def held_on(self, place: int, day: float) -> bool:
        """Return whether a field existed on `day`: it had not ended, and any split or merge that made it was done."""
        if not (own := self._by_place.get(place)):
            return True
        first, last = self.boundaries[own[0]], self.boundaries[own[-1]]
        earlier = (self.boundaries[at].ending for piece in first.pieces for at in self.under[piece] if at < own[0])
        return not (last.ending and last.ending.day <= day) and not any(each and day < each.day for each in earlier)

    def stood_as(self, place: int, day: float) -> int:
        """Return `place`; or, for an alias that a later split left behind, the field that it meant on `day`."""
        own = self._by_place.get(place)
        if not (own and (ending := (last := self.boundaries[own[-1]]).ending) and last.pieces):
            return place
        twins = (each for at in self.under[last.pieces[0]] if (each := self.boundaries[at]).pieces == last.pieces)
        stood = (each for each in twins if each.ending and each.ending.edit == ending.edit and day < each.ending.day)
        return next(stood, last).place

    def has_ended(self, boundaries: Ints) -> Mask:
        return np.array([*(bool(each.ending) for each in self.boundaries), False])[boundaries]

    def has_strips(self, boundaries: Ints) -> Mask:
        return np.array([*(bool(each.beyond) for each in self.boundaries), False])[boundaries]

    @cached_property
    def under(self) -> list[list[int]]:
        """For each piece, the boundaries whose history it has, oldest first."""
        found: list[list[int]] = [[] for _ in range(self.facts.size)]
        for at, boundary in enumerate(self.boundaries):
            for piece in (*boundary.pieces, *boundary.strips):
                found[piece].append(at)
        return found

    def places_on(self, piece: int) -> list[int]:
        """Return the fields that a piece has been a part of, oldest first."""
        return list(dict.fromkeys(self.boundaries[at].place for at in self.under[piece]))

    def ever_in(self, place: int) -> list[int]:
        """Return the pieces that have any of a field's history."""
        own = (self.boundaries[at] for at in self._by_place.get(place, ()))
        return sorted({piece for each in own for piece in (*each.pieces, *each.strips)})

    def grounds(self, places: Iterable[int]) -> list[int]:
        """Return the ground numbers of all the pieces that `places` have had. An uncut field's is its own index."""
        found = ([FIRST_PIECE + piece for piece in self.ever_in(place)] or [place] for place in places)
        return sorted(set[int]().union(*found))

    def sharing(self, places: Iterable[int]) -> set[int]:
        """Return `places`, and the fields that have had any of their ground."""
        own = set(places)
        return own.union(*(self.places_on(piece) for place in own for piece in self.ever_in(place)))

    @cached_property
    def _by_place(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for at, boundary in enumerate(self.boundaries):
            found.setdefault(boundary.place, []).append(at)
        return found
