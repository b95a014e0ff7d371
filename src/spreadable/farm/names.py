"""Matches the names that people type to a farm's fields or sources. No other module compares such names."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from spreadable.logic.columns import Ints, Texts, name_key

NOWHERE = -1
"""The place of a blank, or of a name that is not listed."""


class Names(Sequence[str]):
    """Distinct names in their first spelling, each known by its place. Case and spacing do not matter."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        spellings: dict[str, str] = {}
        for name in filter(None, names):
            spellings.setdefault(name_key(name), name)
        self._names = list(spellings.values())
        self._places = {key: place for place, key in enumerate(spellings)}

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, place: int) -> str:  # type: ignore[override]
        return self._names[place]

    def place(self, name: str) -> int:
        return self._places.get(name_key(name), NOWHERE)

    def places(self, column: Texts) -> Ints:
        """Return the place of each row's name."""
        return np.array(list(map(self.place, column.labels)), np.int64)[column.codes]

    def spelling(self, name: str) -> str:
        """Return the listed spelling of `name`, or `name` itself if it is not listed."""
        return name if (place := self.place(name)) == NOWHERE else self._names[place]

    def column(self, places: Ints) -> Texts:
        """Return the names at `places`, with a blank for `NOWHERE`."""
        return Texts(places + 1, ["", *self._names])

    def adding(self, *columns: Texts) -> "Names":
        """Return these names, followed by those in `columns` that are not among them."""
        used = (each.labels[code] for each in columns for code in np.flatnonzero(np.bincount(each.codes)).tolist())
        new = [name for name in used if name and self.place(name) == NOWHERE]
        return Names([*self._names, *new]) if new else self

    def nearest(self, name: str) -> str:
        """Return the listed name most like `name`, or "" if none is listed."""
        found = get_close_matches(name_key(name), self._places, 1, 0)
        return self._names[self._places[found[0]]] if found else ""


def grouped(places: Ints) -> dict[int, list[int]]:
    """Return the rows that have each place, in order."""
    rows: dict[int, list[int]] = {}
    for row, place in enumerate(places.tolist()):
        rows.setdefault(place, []).append(row)
    return rows
