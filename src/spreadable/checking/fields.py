"""Each application's row in the fields table."""

import difflib
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from spreadable.checking.asking.subjects import subjects
from spreadable.checking.log import Log
from spreadable.errors import Problem
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.facts.work import id_
from spreadable.judging.coded import Coded
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows

Key = tuple[str, str]
_NAMES = (farm, field, id_)
LISTED = 100
"""How many missing fields are named."""


class FieldsTable:
    """Names match whatever their case and spacing. A row that names no farm serves every farm."""

    def __init__(self, rows: Rows, file: str, table: Log | None = None) -> None:
        self.file, self._rows, self._table = file, rows, table or Log([])
        self._places: dict[Key, list[int]] = {}
        for row in np.flatnonzero(rows[field].stated).tolist():
            self._places.setdefault((name_key(rows[farm].at(row)), name_key(rows[field].at(row))), []).append(row)

    @cached_property
    def problems(self) -> list[Problem]:
        return [
            self._table.warning(
                places[1],
                f'The field "{self._rows[field].at(places[0])}" is listed again with other facts, so none count.',
                "Keep one row for it, with its worst ground; or give its parts different names, here and in the log.",
            )
            for places in self._places.values()
            if self._is_contested(places)
        ]

    def _is_contested(self, places: list[int]) -> bool:
        def facts(row: int) -> list[object]:
            values = (column.at(row) for fact, column in self._rows.columns.items() if fact not in _NAMES)
            return list(map(repr, values))

        return any(facts(row) != facts(places[0]) for row in places[1:])

    def places(self, log: Log, rows: Rows) -> tuple[Ints, list[Problem]]:
        """Each application's row in the table or else -1, and a warning for each field that it lacks."""
        named = subjects(rows[farm], rows[field])
        any_farm = len({farm_name for farm_name, _ in named.values}) == 1
        found = [self._find(*subject, any_farm=any_farm) for subject in named.values]
        place = np.array([-1 if places is None or self._is_contested(places) else places[0] for places in found])
        lacking = [code for code, places in enumerate(found) if places is None]
        return place[named.codes], list(self._lacks(log, named, lacking))

    def facts_at(self, places: Ints) -> Rows:
        if not self._rows.size:
            return Rows(len(places), {})
        facts = Rows(self._rows.size, {fact: each for fact, each in self._rows.columns.items() if fact not in _NAMES})
        return facts.take(places).only_in(places >= 0)

    def _find(self, farm_name: str, field_name: str, *, any_farm: bool) -> list[int] | None:
        """A log of one farm may use a table of one farm, whatever each calls it."""
        farms = (name_key(farm_name), "", *[self._only_farm] * any_farm)
        return next(filter(None, (self._places.get((each, name_key(field_name))) for each in farms)), None)

    @cached_property
    def _only_farm(self) -> str:
        farms = {farm_key for farm_key, _ in self._places}
        return farms.pop() if len(farms) == 1 else ""

    def _lacks(self, log: Log, named: Coded[tuple[str, ...]], lacking: list[int]) -> Iterator[Problem]:
        if not lacking:
            return
        names = {key: self._rows[field].at(places[0]) for (_, key), places in self._places.items()}
        first_rows = np.unique(named.codes, return_index=True)[1]
        file = self.file
        lacking = [code for code in lacking if first_rows[code] < log.size]
        for code in lacking[:LISTED]:
            farm_name, name = named.values[code]
            nearest = difflib.get_close_matches(name_key(name), names, 1, 0)
            if not name:
                message, cure = f"No field is named, so {file} cannot say anything of it.", "Name the field."
            elif name_key(name) in names:
                message, cure = (
                    f'{file} has no field "{name}" for the farm "{farm_name}".',
                    "Name the farm alike in both.",
                )
            else:
                message = f'{file} has no field "{name}".' + "".join(
                    f' The nearest is "{names[key]}".' for key in nearest
                )
                cure = "Correct the name, or add the field."
            yield log.warning(first_rows.item(code), message, cure)
        if len(lacking) > LISTED:
            yield Problem(f"{file} lacks {len(lacking) - LISTED:,} more fields.")
