"""All that a farm file adds to a check: its log, its fields, its map and its nutrient budget."""

from collections.abc import Sequence

import numpy as np

from spreadable.checking.fields import FieldsTable
from spreadable.checking.gathering import Gatherer
from spreadable.checking.mapping import Placed, cuts, farm_facts, on_the_map
from spreadable.facts.farm import farm as farm_name
from spreadable.facts.soil import field
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.runs import Runs
from spreadable.law.books import Law
from spreadable.logic.columns import Mask, Texts, name_key
from spreadable.logic.terms import Rows
from spreadable.progress import Progress


def with_farm(law: Law, gathered: Gatherer, farm: FarmSnapshot, progress: Progress | None) -> Placed:
    """Under what is gathered go the farm's facts for each field, then its map, and then its settings."""
    file, size = farm.file, gathered.known.rows.size
    named = farm.fields.changed({farm_name: Texts.constant(farm.name, farm.fields.size)})
    places = gathered.add_fields(FieldsTable(named, file))
    placed = on_the_map(gathered.known, farm, places, cuts(law, gathered.known, farm), progress)
    gathered.warn_of_overrides(placed.of_the_map, "the map", placed.runs)
    gathered.warn_of_overrides(farm_facts(farm, size), file, Runs.of_one(size))
    return placed


def logged_before(farm: FarmSnapshot, checked: Gatherer, repeated: Sequence[int]) -> Rows:
    """The farm's logged applications that may share a field with those checked, and are not among them."""
    log, names = farm.tables["log"], checked.known.rows[field]
    if not log.size:
        return log
    fields = {name_key(names.labels[code]) for code in np.unique(names.codes).tolist()}
    shared = _among(log[field].names(), fields | {""}) | ("" in fields)
    shared &= ~np.isin(farm.entries, repeated)
    return log.take(np.flatnonzero(shared))


def _among(column: Texts, texts: set[str]) -> Mask:
    return np.array([label in texts for label in column.labels])[column.codes]
