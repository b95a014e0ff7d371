"""Each field's identity: its names, and the boundaries that it has had."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.facts.soil import field_acres
from spreadable.farm import several_fields
from spreadable.farm.field_pieces import Ending
from spreadable.farm.names import NOWHERE, Names
from spreadable.land.boundary_pieces import STRIP, overlapping
from spreadable.land.site import Shapes
from spreadable.logic.columns import name_key

SAME_GROUND = 0.9
"""Two boundaries are the same field if each has at least this share of its area inside the other."""
UNMOVED = 0.15
"""Metres that a boundary may shift and count as unmoved. Degrees to six places are this coarse."""

TRIMMED = "trimmed on"
"""The key in a boundary's facts for the day on which it was cut down, if that was before there was a log."""

Cells = Mapping[str, str]
"""Facts as they are stored."""


class Boundary(Struct, frozen=True):
    shape: BaseGeometry
    facts: Cells = {}
    """The facts that were typed for the field while it had this boundary."""
    edit: int = 0
    """The number of the edit that drew it, or 0 if it counts as having always been there."""
    ending: Ending | None = None

    def held_with(self, other: "Boundary") -> bool:
        return all(not one.ending or two.edit < one.ending.edit for one, two in ((self, other), (other, self)))


class FieldRecord(Struct, frozen=True):
    id: int
    name: str
    other_names: tuple[str, ...] = ()
    boundaries: tuple[Boundary, ...] = ()
    """Oldest first. All but the last have ended."""
    is_listed: bool = True
    """Whether it is one of today's fields."""

    @property
    def present(self) -> Boundary | None:
        return self.boundaries[-1] if self.boundaries and not self.boundaries[-1].ending else None

    @property
    def is_lost(self) -> bool:
        """Whether it had no boundary and was removed without being retired, so that it may now be any field."""
        return not (self.is_listed or self.boundaries) and self.name in self.other_names

    def called(self, name: str) -> "FieldRecord":
        """Return a copy renamed to `name`, with the old name as an alias."""
        others = (each for each in (*self.other_names, self.name) if name_key(each) != name_key(name))
        return replace(self, name=name, other_names=tuple(others))

    def also_called(self, *names: str) -> "FieldRecord":
        return replace(self, other_names=(*self.other_names, *names))

    def no_longer_called(self, name: str) -> "FieldRecord":
        return replace(self, other_names=tuple(each for each in self.other_names if not is_spelling(each, name)))

    def ended(self, ending: Ending | None) -> "FieldRecord":
        """Return a copy whose present boundary has `ending`, or is dropped if `ending` is None."""
        if not self.present:
            return self
        kept = (replace(self.present, ending=ending),) if ending else ()
        return replace(self, boundaries=(*self.boundaries[:-1], *kept))


class FieldHistory(Struct, frozen=True, dict=True):
    records: Sequence[FieldRecord] = ()
    """Today's fields and former ones."""

    @cached_property
    def names(self) -> Names:
        """A name for each record, in order, with the others as aliases."""
        aliases = {other: each.name for each in self.records for other in each.other_names}
        return Names((each.name for each in self.records), aliases)

    def named(self, name: str) -> FieldRecord | None:
        """Return the field that a name means."""
        return None if (place := self.names.place(name)) == NOWHERE else self.records[place]

    def with_records(self, *changed: FieldRecord) -> "FieldHistory":
        """Return a copy in which each of `changed` replaces the record with the same id."""
        by_id = {each.id: each for each in changed}
        return FieldHistory([by_id.get(each.id, each) for each in self.records])

    def listed_in(self, name: str) -> list[FieldRecord]:
        """Return the fields that a name such as "N1, N2" lists, unless it is one field's own."""
        meant = [] if self.named(name) else list(map(self.named, several_fields.pieces(name, self.names)))
        return list(filter(None, meant)) if len(meant) > 1 and all(meant) else []

    def with_found(self, record: FieldRecord, name: str) -> "FieldHistory":
        """Return a copy in which `record` absorbs the names of the former field `name`, if that had no boundary."""
        if not (lost := self.named(name)) or lost.is_listed or lost.boundaries:
            return self
        others = FieldHistory([each for each in self.records if each is not lost])
        return others.with_records(record.also_called(*dict.fromkeys((lost.name, *lost.other_names))))

    @cached_property
    def succeeded(self) -> Names:
        """The former fields whose ground now belongs to another field, as after a split or a merge."""
        former = [each for each in self.records if each.boundaries and not each.is_listed]
        present = as_shapes([each.present.shape for each in self.records if each.present])
        covered = overlapping(as_shapes([each.boundaries[-1].shape for each in former]), present, STRIP)[0]
        return self.names.only(self.names.place(former[at].name) for at in covered.tolist())

    @property
    def next_edit(self) -> int:
        every = (each for record in self.records for each in record.boundaries)
        return 1 + max((each.ending.edit if each.ending else each.edit for each in every), default=0)

    def held_on(self, day: float) -> dict[str, BaseGeometry]:
        """Return each field that existed on `day`, with the boundary that it had then."""
        held = {
            record.name: each
            for record in self.records
            for each in reversed(record.boundaries)
            if not each.ending or day < each.ending.day
        }
        own, shapes = list(held.values()), as_shapes([each.shape for each in held.values()])
        pairs = zip(*overlapping(shapes, shapes, STRIP)[:2], strict=True)
        later = {one for one, other in pairs if (ending := own[other].ending) and ending.edit <= own[one].edit}
        return {name: shapes[at] for at, name in enumerate(held) if at not in later}

    @property
    def is_edited(self) -> bool:
        """Whether any ground has had two fields, or two boundaries."""
        return self.next_edit > 1


def is_spelling(name: str, listed: str) -> bool:
    """Return whether `name` is a spelling of `listed`, ignoring aliases."""
    return Names([listed]).place(name) != NOWHERE


def same_ground(ours: Shapes, theirs: Shapes) -> Iterator[tuple[int, int]]:
    """Yield index pairs (in `ours`, in `theirs`) of boundaries that are the same field, by `SAME_GROUND`."""
    one, other, shared = overlapping(ours, theirs)
    same = shapely.area(shared) >= SAME_GROUND * np.maximum(shapely.area(ours[one]), shapely.area(theirs[other]))
    return zip(one[same].tolist(), other[same].tolist(), strict=True)


def is_unmoved(was: BaseGeometry, now: BaseGeometry) -> bool:
    return bool(was == now or was.symmetric_difference(now).buffer(-UNMOVED / 2).is_empty)


def inherited(layers: Sequence[Cells]) -> dict[str, str]:
    """Merge `layers` of facts, oldest first, so that the newest wins. `field_acres` is left out."""
    return {fact: cell for each in layers for fact, cell in each.items() if fact != field_acres.name}


def as_shapes(shapes: Sequence[BaseGeometry | None]) -> Shapes:
    return np.fromiter(shapes, object)
