"""Makes a snapshot's fields from the layer and its history: today's, the former ones, and the pieces of both."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace

from spreadable.facts import soil
from spreadable.farm.field_history import Boundary, Cells, FieldHistory, FieldRecord, inherited
from spreadable.farm.field_pieces import CutBoundary, FieldPieces
from spreadable.farm.names import NOWHERE, Names, grouped
from spreadable.land.boundary_pieces import Piece, overlapping, pieces_of
from spreadable.land.site import ACRE, Features, Site, smallest_piece_share
from spreadable.logic.terms import joined
from spreadable.store import field_changes, field_records
from spreadable.store.fact_text import from_cells, spelled
from spreadable.store.typed_facts import StoredAnswer, meanings


class FieldGround(Struct, frozen=True, eq=False, dict=True):
    """The fields layer, reconciled with its history."""

    drawn: Features
    history: FieldHistory

    @classmethod
    def read(cls, db: sqlite3.Connection, fields: Features) -> "FieldGround":
        history = field_records.read(db)
        if field_changes.is_kept(db):
            return cls(fields, history)
        found = field_changes.as_it_stands(db, history, fields)
        if found.dropped:
            rows = [
                {fact: cell for fact, cell in cells.items() if fact not in found.dropped.get(name, ())}
                for name, cells in zip(fields.names, spelled(fields.facts), strict=True)
            ]
            fields = replace(fields, facts=from_cells(rows))
        return cls(fields, found.history)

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
        """Today's fields, each with its own facts and those that all of its ground has from earlier fields."""
        if not self._boundaries:
            return self.drawn
        rows = spelled(self.drawn.facts)
        for each in self._cut:
            if not each.ending:
                first, *others = (self._facts[piece].items() for piece in each.pieces)
                rows[each.place] = {**dict(set(first).intersection(*others)), **rows[each.place]}
        return replace(self.drawn, facts=from_cells(rows))

    def site(self, make: Callable[[Features], Site], mapped: Features) -> Site | None:
        """Return the map that `make` gives for today's `mapped` fields and then the pieces, if there are any."""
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
        every = [(names.place(record.name), each) for record in self.history.records for each in self._of(record)]
        shapes = np.fromiter((each.shape for _, each in every), object)
        edited = np.array([bool(each.edit or each.ending) for _, each in every])
        edited[np.flatnonzero(~edited)[overlapping(shapes[edited], shapes[~edited])[1]]] = True
        kept = [every[at] for at in np.flatnonzero(edited).tolist()]
        return sorted(kept, key=lambda each: (each[1].edit, not each[1].ending))

    def _of(self, record: FieldRecord) -> Sequence[Boundary]:
        """Return a field's boundaries. While it is listed without one, its last has the facts that it is given."""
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
        return [
            CutBoundary(place, each.ending, tuple(within[at]), tuple(beside.get(at, ())), *size)
            for at, ((place, each), size) in enumerate(zip(self._boundaries, sizes, strict=True))
        ]
