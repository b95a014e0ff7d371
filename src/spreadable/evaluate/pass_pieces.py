"""Where passes lie: each on one field of the map; or, where fields were edited, on the pieces of its boundary."""

from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct

from spreadable.evaluate.layering import layer
from spreadable.farm.names import NOWHERE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known
from spreadable.judging.runs import Runs
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows


class PassPieces(Struct, frozen=True, dict=True):
    """A row for each piece of each pass, in order. A pass on a field that is not cut has one."""

    runs: Runs
    shapes: Ints
    """Each row's index among the map's fields followed by the pieces, or `NOWHERE` off the map."""
    pieces: Ints
    boundaries: Ints
    """Each row's piece and boundary. Both are `NOWHERE` on a field that is not cut."""
    is_repeat: Mask
    """For a pass `on_strips`, the rows that are not strips. They supply its acres, but count as not spread."""

    @classmethod
    def of(cls, farm: FarmSnapshot, places: Ints, boundaries: Ints, on_strips: Mask) -> Self:
        """Return the pieces under each pass: those of its boundary, or else its whole field in `places`.

        A pass marked `on_strips` also lies on the strips later drawn along its boundary, which come first.
        """
        mapped = len(farm.site.fields)
        shapes = np.where(places < mapped, places, NOWHERE)
        if not len(cut := np.flatnonzero(boundaries != NOWHERE)):
            return cls(Runs.of_one(len(places)), shapes, boundaries, boundaries, on_strips)
        own = (farm.pieces.boundaries[at] for at in boundaries[cut].tolist())
        found = [each.beyond * bool(strips) + each.pieces for each, strips in zip(own, on_strips[cut], strict=True)]
        lengths = np.ones(len(places), np.int64)
        lengths[cut] = list(map(len, found))
        runs = Runs(lengths)
        pieces = np.full(len(runs.owner), NOWHERE)
        pieces[runs.rows(cut)] = np.concatenate(found)
        shapes, owner = np.where(pieces == NOWHERE, shapes[runs.owner], mapped + pieces), runs.owner
        strips = np.array([len(each.beyond) for each in farm.pieces.boundaries])[boundaries[owner]]
        is_repeat = on_strips[owner] & (np.arange(len(owner)) - runs.first[owner] >= strips)
        return cls(runs, shapes, pieces, boundaries[owner], is_repeat)

    @classmethod
    def today(cls, farm: FarmSnapshot, places: Ints) -> Self:
        """Return the pieces of the current boundary of each field in `places`, as one pass on each."""
        endless = np.full(len(places), np.inf)
        return cls.of(farm, places, farm.pieces.of_passes(places, endless, endless), np.zeros(len(places), np.bool_))

    @cached_property
    def is_cut(self) -> Mask:
        return np.asarray(self.pieces != NOWHERE)

    def over_pieces(self, of_pieces: Rows, origin: str) -> Known:
        """Return each row's facts from `of_pieces`, a table with a row for each piece. Blank on an uncut field."""
        if not self.is_cut.any():
            return Known.nothing(len(self.pieces))
        return layer(of_pieces.take(self.pieces).only_in(self.is_cut), origin)[0]
