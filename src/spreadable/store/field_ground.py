"""Makes a snapshot's fields from the layer and its history: today's, the former ones, and the pieces of both."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace

from spreadable.facts import soil
from spreadable.farm.field_history import TRIMMED, Boundary, Cells, FieldHistory, FieldRecord, inherited
from spreadable.farm.field_pieces import CutBoundary, Ending, FieldPieces
from spreadable.farm.names import NOWHERE, Names, grouped
from spreadable.land.boundary_pieces import Piece, overlapping, pieces_of
from spreadable.land.site import ACRE, Features, Site, smallest_piece_share
from spreadable.logic.terms import joined
from spreadable.store import field_changes
from spreadable.store.fact_text import from_cells, spelled
from spreadable.store.typed_facts import StoredAnswer, meanings


class FieldGround(Struct, frozen=True, eq=False, dict=True):
    """The fields layer, and a history that is up to date with it."""

    drawn: Features
    history: FieldHistory

    @cached_property
    def former(self) -> list[str]:
        """The names of the fields that were retired, removed, split or merged."""
        return [each.name for each in self.history.records if each.boundaries and not each.is_listed]

    def names(self, answers: Sequence[StoredAnswer] = ()) -> Names:
        """Return today's fields and then the former ones. A name whose meaning was answered is an alias too."""
        aliases = {other: each.name for each in self.history.records for other in each.other_names}
        known = Names([*self.drawn.names, *self.former], aliases)
        said = {name: known.spelling(meant) for name, meant in meanings(answers).items()}
        return Names(known, {**said, **aliases}) if said else known

    @cached_property
    def fields(self) -> Features:
        """Today's fields, each with its own facts and those that all its pieces inherit from earlier fields."""
        if not self._boundaries:
            return self.drawn
        rows = spelled(self.drawn.facts)
        for each in self._cut:
            if not each.ending:
                first, *others = (self._facts[piece].items() for piece in each.pieces)
                rows[each.place] = {**dict(set(first).intersection(*others)), **rows[each.place]}
        return replace(self.drawn, facts=from_cells(rows))

    def site(self, make: Callable[[Features], Site], mapped: Features) -> Site | None:
        """Return the `Site` that `make` builds from the `mapped` fields and then the pieces. None with no pieces."""
        if not (size := len(self._pieces)):
            return None
        shapes = np.concatenate([mapped.shapes, np.fromiter((each.shape for each in self._pieces), object)])
        return make(Features(shapes, [*mapped.names, *[""] * size], joined([mapped.facts, from_cells(self._facts)])))

    def pieces(self, site: Site | None, answers: Sequence[StoredAnswer]) -> FieldPieces:
        if not self._boundaries:
            return FieldPieces()
        found = FieldPieces(self._cut, site, from_cells(self._facts))
        names, said = self.names(answers), [dict[str, str]() for _ in self._cut]
        for id_, name, fact, value in answers:
            if (place := names.place(name)) != NOWHERE and (own := self._by_place.get(place)):
                held = (at for at in own if (ending := self._cut[at].ending) and id_ <= ending.last_answer)
                if fact != soil.field_meant.name:
                    said[next(held, own[-1])][fact] = value
        return replace(found, answers=from_cells([inherited([said[at] for at in own]) for own in found.under]))

    @cached_property
    def _by_place(self) -> Mapping[int, list[int]]:
        return grouped(np.array([place for place, _ in self._boundaries], np.int64))

    @cached_property
    def _boundaries(self) -> list[tuple[int, Boundary]]:
        """Each boundary that an edit drew, ended or overlapped, oldest first, with the place of its field."""
        if not self.history.is_edited:
            return []
        names = self.names()
        every = [
            (names.place(record.name), each)
            for record in self.history.records
            for each in _parted_at_trimming(self._of(record))
        ]
        shapes = np.fromiter((each.shape for _, each in every), object)
        edited = np.array([bool(each.edit or each.ending) for _, each in every])
        edited[np.flatnonzero(~edited)[overlapping(shapes[edited], shapes[~edited])[1]]] = True
        kept = [every[at] for at in np.flatnonzero(edited).tolist()]
        return sorted(kept, key=lambda each: (each[1].edit, not each[1].ending))

    def _of(self, record: FieldRecord) -> Sequence[Boundary]:
        """Return a field's boundaries. If it is listed but has none now, its last one gets its typed facts."""
        if not (record.boundaries and record.is_listed) or record.present:
            return record.boundaries
        *earlier, last = record.boundaries
        return [*earlier, replace(last, facts={**last.facts, **self._typed.get(record.name, {})})]

    @cached_property
    def _typed(self) -> dict[str, Cells]:
        return {each.name: each.facts for each in field_changes.drawn_fields(self.drawn)}

    @cached_property
    def _pieces(self) -> list[Piece]:
        own = [each for _, each in self._boundaries]
        shapes = np.fromiter((each.shape for each in own), object)
        return pieces_of(shapes, lambda one, other: own[one].held_with(own[other])) if own else []

    @cached_property
    def _facts(self) -> list[dict[str, str]]:
        """Each piece's typed facts."""
        layers = (sorted((*each.within, *each.beside)) for each in self._pieces)
        return [inherited([self._boundaries[at][1].facts for at in own]) for own in layers]

    @cached_property
    def _cut(self) -> list[CutBoundary]:
        within: dict[int, list[int]] = {}
        beside: dict[int, list[int]] = {}
        for number, piece in enumerate(self._pieces):
            for found, boundaries in ((within, piece.within), (beside, piece.beside)):
                for at in boundaries:
                    found.setdefault(at, []).append(number)
        shapes = np.fromiter((each.shape for _, each in self._boundaries), object)
        sizes = zip((shapely.area(shapes) / ACRE).tolist(), smallest_piece_share(shapes).tolist(), strict=True)
        cut, trimmed = list[CutBoundary](), dict[int, set[int]]()
        for at, ((place, each), size) in enumerate(zip(self._boundaries, sizes, strict=True)):
            own, strips, lost = within[at], beside.get(at, ()), set[int]()
            if TRIMMED in each.facts:
                trimmed.setdefault(place, set()).update(own)
            elif not each.ending or each.ending.day > -np.inf:
                lost = trimmed.pop(place, lost).difference(own, strips)
            cut.append(CutBoundary(place, each.ending, tuple(own), tuple(strips), *size, tuple(sorted(lost))))
        return cut


def _parted_at_trimming(boundaries: Sequence[Boundary]) -> Iterator[Boundary]:
    """Yield a field's boundaries, with the one left by a trimming twice: for the days before it, and after."""
    last = None
    for each in boundaries:
        if TRIMMED in each.facts:
            last = each
        elif last and last.ending and not (each.ending and each.ending.day == -np.inf):
            day = min(float(last.facts[TRIMMED]), each.ending.day if each.ending else np.inf)
            yield Boundary(each.shape, {}, last.edit, Ending(last.ending.edit, day))
            last = None
        yield each
