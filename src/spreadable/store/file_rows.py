"""A file's features as the rows that an import would store, to compare with the rows that a layer holds."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product

import numpy as np
import shapely
from msgspec import Struct

from spreadable.land.site import Features, Shapes
from spreadable.store import geopackage, map_layers
from spreadable.store.change_journal import Row, Step, digest
from spreadable.store.fact_text import spelled

NAMELESS = "(no name)"
_NEAREST, _MOST_BLENDS = 8, 4_096
_MOST_NEW = 1_000
"""At most this many of a file's new features are compared with the rows that a GIS erased."""


class FileRows(Struct, frozen=True, dict=True):
    features: Features
    held: Mapping[int, Row]

    @cached_property
    def _rows(self) -> list[Row]:
        new = self.features
        cells = zip(geopackage.encode(new.shapes), new.names, spelled(new.facts), strict=True)
        return [_filled({**facts, "geom": blob, "name": name, "field": None}) for blob, name, facts in cells]

    @cached_property
    def _in_place_of(self) -> dict[object, list[int]]:
        """For each stored row's id, the indices of the file's features with the same shape."""
        ids, found = list(self.held), dict[object, list[int]]()
        for row, feature in in_one_place(list(self.held.values()), self._rows):
            found.setdefault(ids[row], []).append(feature)
        return found

    @cached_property
    def _absent(self) -> list[int]:
        """The indices of the file's features whose shape matches no stored row."""
        return sorted(set(range(len(self._rows))).difference(*self._in_place_of.values()))

    @cached_property
    def _absent_places(self) -> tuple[np.ndarray, np.ndarray]:
        absent = self.features.take(np.array(self._absent, np.int64))
        return np.array(absent.names, object), shapely.bounds(absent.shapes)

    def _likely(self, row: Row) -> list[Row]:
        """Return the features that `row` may be: same shape first, then unmatched ones by name and by distance."""
        names, bounds = self._absent_places
        distances = np.abs(bounds - shapely.bounds(_shapes([row]))).sum(axis=1)
        nearest = np.lexsort((distances, names != row.get("name")))[:_NEAREST]
        return [
            self._rows[at] for at in (*self._in_place_of.get(row["fid"], ()), *(self._absent[at] for at in nearest))
        ]

    def restored(self, row: Row, wanted: str, earlier: Row) -> Row:
        """Reconstruct `row` as it was before a GIS changed it, when its digest was `wanted`.

        Every mix of cells from `row`, the file and an `earlier` version is tried. If none fits, the file and the GIS
        have both changed one cell, and `{}` is returned.
        """
        if digest(row) == wanted:
            return row
        ids = {name: row[name] for name in ("fid", "import_id")}
        blends = (blend for each in self._likely(row) for blend in _blends(row, each | ids, earlier or row))
        return next((each for each in blends if digest(each) == wanted), {})

    def disputes(self, row: Row) -> bool:
        """Return whether the file has other facts, or another place, for a row that is older than the journal."""
        if row.get("geom"):
            own = [each for each in self._likely(row) if in_one_place([row], [each])]
            if not own:
                return any(self._rows[at].get("geom") for at in self._absent)
        elif not (own := [each for each in self._likely(row) if each.get("name") == row.get("name")]):
            return False
        return all((differing(row, each) & row.keys() & each.keys()) - {"geom", "name"} for each in own)

    def erased(self, gone: Mapping[int, Sequence[Step]]) -> list[int]:
        """Return the indices of the file's features that match a deleted row in `gone`, as last seen or as imported."""
        if not gone:
            return []
        others, last_seen = set(self._absent), [steps[-1].before for steps in gone.values()]
        for row, at in in_one_place(last_seen, self._rows):
            if differing(last_seen[row], self._rows[at]) <= {"geom"}:
                others.discard(at)
        for id_, (first, *_) in gone.items():
            for at, import_id in product(islice(others, _MOST_NEW), first.imports):
                if digest(self._rows[at] | {"fid": id_, "import_id": import_id}) == first.after:
                    others.remove(at)
                    break
        return [at for at in self._absent if at not in others]


def _blends(*rows: Row) -> Iterator[Row]:
    """Yield the rows in which each cell is that of one of `rows`."""
    choices = {name: dict.fromkeys(row.get(name) for row in rows) for each in rows for name in each}
    for cells in islice(product(*choices.values()), _MOST_BLENDS):
        yield _filled(dict(zip(choices, cells, strict=True)))


def _filled(row: Mapping[str, object]) -> Row:
    return {name: cell for name, cell in row.items() if cell is not None}


def _shapes(rows: Sequence[Row]) -> Shapes:
    return geopackage.decode([row.get("geom") for row in rows])


def as_we_store(row: Row) -> Row:
    """Return `row` with its shape re-encoded as we would, since a GIS rewrites the bytes of an unmoved shape."""
    return _filled(row | {"geom": geopackage.encode(_shapes([row]))[0]})


def differing(one: Row, other: Row) -> set[str]:
    cells = (one.keys() | other.keys()) - {"fid", "import_id"}
    return {name for name in cells if (one.get(name) or None) != (other.get(name) or None)}


def in_one_place(ours: Sequence[Row], theirs: Sequence[Row]) -> list[tuple[int, int]]:
    """Return index pairs (in `ours`, in `theirs`) of rows that have the same shape."""
    one, other = map_layers.same_shapes(_shapes(ours), _shapes(theirs))
    return list(zip(one.tolist(), other.tolist(), strict=True))


def name_of(row: Row) -> str:
    return str(row.get("name") or NAMELESS)
