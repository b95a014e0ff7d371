"""Things drawn on the map by hand. They are stored as those drawn in QGIS are."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.errors import InputError
from spreadable.files.maps.layer_columns import layer_settings
from spreadable.files.maps.projections import DIMENSIONS, sorts_of
from spreadable.judging.known import column_of
from spreadable.land.counties import in_wisconsin
from spreadable.land.site import Features, Layer
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.store import changes, completeness, database, map_layers, provenance, table_rows
from spreadable.store.changes import Receipt
from spreadable.store.table_rows import BY_HAND


@dataclass(frozen=True)
class Sketch:
    layer: Layer
    shape: BaseGeometry
    name: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)
    id: int | None = None
    """The row that it is stored in, if it is not new. A field goes by its name instead."""

    @property
    def features(self) -> Features:
        """Raises `InputError` if it cannot be stored."""
        shape = shapely.make_valid(self.shape, method="structure", keep_collapsed=False)
        if shape.is_empty or shapely.get_dimensions(shape) not in DIMENSIONS[self.layer]:
            raise InputError(f"The {self.layer} must be {sorts_of(self.layer)}. Draw it again.")
        shapes = np.array([shape], object)
        if not in_wisconsin(shapes).all():
            raise InputError("That place is outside Wisconsin. Check the latitude and longitude.")
        if self.layer is Layer.FIELDS and not self.name.strip():
            raise InputError("A field needs a name: the one that the log uses for it.")
        values = layer_settings(self.layer, self.facts)
        facts = Rows(1, {fact: column_of(fact, [value]) for fact, value in values.items()})
        return Features(shapes, [self.name.strip()], facts)


def draw(farm: Path, sketch: Sketch) -> Receipt:
    """A layer that held every one still does, so its confirmation stands."""
    layer, new = sketch.layer, sketch.features
    with database.writing(farm) as db:
        present, receipt = map_layers.read_fields(db), Receipt([f"Added {_called(sketch)}."])
        if layer is Layer.FIELDS:
            if name_key(sketch.name) in map(name_key, present.names):
                raise InputError(
                    f'The farm already has a field "{sketch.name}". Choose another name, or edit that one.'
                )
            receipt.warnings.extend(changes.overlaps(new, present))
            completeness.bind(db, new.shapes)
        confirmed = completeness.confirmation(db, layer, map_layers.read(db, layer))
        map_layers.insert(db, layer, BY_HAND, new)
        if confirmed:
            completeness.confirm(db, layer, map_layers.read(db, layer), confirmed.fields)
    return receipt


def redraw(farm: Path, sketch: Sketch) -> Receipt:
    """A field keeps its facts. A moved thing may have left a gap, so its layer must be confirmed again."""
    layer, new = sketch.layer, sketch.features
    with database.writing(farm) as db:
        receipt, table = Receipt([f"Changed {_called(sketch)}."]), map_layers.read(db, layer)
        if layer is Layer.FIELDS:
            receipt.warnings.extend(changes.overlaps(new, map_layers.read_fields(db)))
            for row in np.flatnonzero(~np.isin(table.imports, list(provenance.read(db, layer)))).tolist():
                if name_key(table.rows.names[row]) == name_key(sketch.name):
                    db.execute("UPDATE fields SET geom = NULL WHERE rowid = ?", [table.ids.item(row)])
            map_layers.insert(db, layer, BY_HAND, new)
        else:
            import_id = _take_out(db, sketch)
            map_layers.insert(db, layer, import_id, new)
            if not completeness.confirmation(db, layer, map_layers.read(db, layer)):
                receipt.notes.extend(changes.voided(db, farm, layer))
    return receipt


def erase(farm: Path, sketch: Sketch) -> Receipt:
    with database.writing(farm) as db:
        if sketch.layer is Layer.FIELDS:
            changes.remove(db, farm, sketch.layer, None, [sketch.name])
        else:
            _take_out(db, sketch)
        return Receipt([f"Removed {_called(sketch)}.", *changes.voided(db, farm, sketch.layer)])


def _take_out(db: sqlite3.Connection, sketch: Sketch) -> int:
    """Returns the import that had brought it."""
    stored = table_rows.read(db, sketch.layer)
    if not (found := stored.ids == sketch.id).any():
        raise InputError("That was changed or removed elsewhere in the meantime. Look at the map again.")
    table_rows.delete(db, sketch.layer, stored.ids[found])
    return int(stored.imports[found][0])


def _called(sketch: Sketch) -> str:
    return (
        f'"{sketch.name}"'
        if sketch.name
        else f"one of the {sketch.layer}" + " points" * (sketch.layer is Layer.BEDROCK)
    )
