"""What is entered by hand: the farm's own facts, answers about its fields, and shapes drawn on the map."""

import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact, Fact
from spreadable.facts.features import location_error_ft
from spreadable.facts.soil import field_acres
from spreadable.files.settings import read_changes
from spreadable.judging.known import Value, column_of
from spreadable.land.counties import in_wisconsin
from spreadable.land.site import ACRE, Features, Layer
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.phrases import some
from spreadable.store import changes, completeness, database, geopackage, keyed_rows, map_layers, provenance
from spreadable.store.changes import Receipt
from spreadable.store.fact_text import STORABLE, parse, spell, spell_rows, spelled
from spreadable.store.field_changes import ANSWERS
from spreadable.store.field_ground import read_answers
from spreadable.store.geopackage import BY_HAND

_ONE_FEATURE = {
    Layer.BEDROCK: "a depth to bedrock",
    Layer.SOILS: "a soil area",
    Layer.CONDUITS: "a sinkhole or bare rock",
    Layer.CHANNELS: "a flow channel",
    Layer.DEPRESSIONS: "a closed depression",
    Layer.WATER_CONDUITS: "a ditch or tile inlet",
    Layer.WELL_COMPENSATION_AREAS: "a well compensation area",
    Layer.CONDUIT_DRAINAGE: "an area that drains to a sinkhole",
    Layer.ENTRANCES: "a field entrance",
}
"""What one feature of a layer is called, where that is not simply the layer's name in the singular."""


@dataclass(frozen=True)
class Sketch:
    """A shape drawn by hand, in EPSG:3071. It is stored as one drawn in QGIS is."""

    layer: Layer
    shape: BaseGeometry
    name: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)
    id: int | None = None
    """The row that it is stored in, if it is not new. A field goes by its name instead."""

    @property
    def features(self) -> Features:
        """The sketch as one valid feature. Raises `InputError` if it cannot be stored."""
        from spreadable.files.maps.layer_columns import layer_settings
        from spreadable.files.maps.projections import kept_dimensions, sorts_of  # Loads GDAL.

        shape = shapely.make_valid(self.shape, method="structure", keep_collapsed=False)
        if shape.is_empty or shapely.get_dimensions(shape) not in kept_dimensions(self.layer):
            raise InputError(f"The {self.layer} must be {sorts_of(self.layer)}. Draw it again.")
        shapes = np.array([shape], object)
        if not in_wisconsin(shapes).all():
            raise InputError("That place is outside Wisconsin. Check the latitude and longitude.")
        if self.layer is Layer.FIELDS and not self.name.strip():
            raise InputError("A field needs a name: the one that the log uses for it.")
        if self.layer is Layer.FIELDS and (acres := shape.area / ACRE) > field_acres.plausible.high:
            raise InputError(f"No field has {acres:,.0f} acres. Zoom in, and draw it again.")
        values = layer_settings(self.layer, self.facts)
        facts = Rows(1, {fact: column_of(fact, [value]) for fact, value in values.items()})
        return Features(shapes, [self.name.strip()], facts)


def read_pieces(pieces: str | PathLike[str] | Mapping[str, BaseGeometry], crs: str | None) -> Features:
    """Return the pieces of a field: those in a file, or shapes by name."""
    if isinstance(pieces, Mapping):
        shapes = [Sketch(Layer.FIELDS, shape, name).features.shapes[0] for name, shape in pieces.items()]
        return Features(np.fromiter(shapes, object), [name.strip() for name in pieces], Rows(len(pieces), {}))
    from spreadable.files.maps.layer_reader import read_layer  # Loads GDAL.

    read = read_layer(Layer.FIELDS, Path(pieces).expanduser(), crs=crs)
    if read.problems:
        raise read.problems[0].error()
    return read.features


def draw(farm: Path, sketch: Sketch) -> Receipt:
    """Add a shape. A layer that held every feature still does, so its confirmation stands."""
    layer, new = sketch.layer, sketch.features
    with database.writing(farm, f"Added {_called(sketch)}") as db:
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
    """Replace a shape. A field keeps its facts. Moving anything else voids its layer's confirmation."""
    layer, new = sketch.layer, sketch.features
    with database.writing(farm, f"Changed {_called(sketch)}") as db:
        receipt, table = Receipt([f"Changed {_called(sketch)}."]), map_layers.read(db, layer)
        if layer is Layer.FIELDS:
            receipt.warnings.extend(changes.overlaps(new, map_layers.read_fields(db)))
            for row in np.flatnonzero(~np.isin(table.imports, list(provenance.read(db, layer)))).tolist():
                if name_key(table.rows.names[row]) == name_key(sketch.name):
                    db.execute("UPDATE fields SET geom = NULL WHERE rowid = ?", [table.ids.item(row)])
            map_layers.insert(db, layer, BY_HAND, new)
        else:
            own = np.flatnonzero(table.ids == _stored_id(db, sketch))
            cells: dict[str, object] = dict.fromkeys(spell_rows(table.rows.facts.take(own)))
            if location_error_ft.name not in sketch.facts:  # Only a move or the user's word settles its place.
                cells.pop(location_error_ft.name, None)
            cells |= {"name": new.names[0], **spelled(new.facts)[0]}
            map_layers.provide(db, layer, cells)
            if not len(map_layers.same_shapes(new.shapes, table.rows.shapes[own])[0]):
                cells["geom"] = geopackage.encode(new.shapes)[0]
                if table.rows.facts.stated(location_error_ft)[own].any():  # Its true place outlasts the next fetch.
                    cells |= {location_error_ft.name: None, "import_id": BY_HAND}
            geopackage.update(db, layer, table.ids[own].tolist(), cells)
            receipt.next_steps.extend(changes.voided(db, layer))
    return receipt


def erase(farm: Path, sketch: Sketch) -> Receipt:
    with database.writing(farm, f"Removed {_called(sketch)}") as db:
        if sketch.layer is Layer.FIELDS:
            keyed_rows.remove(db, sketch.layer, keyed_rows.Selection(names=[sketch.name]))
        else:
            geopackage.delete(db, sketch.layer, np.array([_stored_id(db, sketch)]))
        return Receipt([f"Removed {_called(sketch)}."], next_steps=list(changes.voided(db, sketch.layer)))


def _stored_id(db: sqlite3.Connection, sketch: Sketch) -> int:
    if sketch.id is None or sketch.id not in geopackage.read(db, sketch.layer).ids:
        raise InputError("That was changed or removed elsewhere in the meantime. Look at the map again.")
    return sketch.id


def _called(sketch: Sketch) -> str:
    """Return its name in quotes, or else what it is, such as "a well"."""
    return f'"{sketch.name}"' if sketch.name else _ONE_FEATURE.get(sketch.layer, f"a {sketch.layer.removesuffix('s')}")


def write_settings(db: sqlite3.Connection, values: Mapping[AnyFact, Value | None]) -> None:
    for fact, value in values.items():
        db.execute("DELETE FROM spreadable_facts WHERE fact = ?", [fact.name])
        if value is not None:
            db.execute("INSERT INTO spreadable_facts (fact, value) VALUES (?, ?)", [fact.name, spell(fact, value)])


def read_settings(db: sqlite3.Connection) -> dict[Fact[Any], Value]:
    rows = db.execute("SELECT fact, value FROM spreadable_facts ORDER BY fact")
    values = {STORABLE[name]: parse(STORABLE[name], text) for name, text in rows if name in STORABLE}
    return {fact: value for fact, value in values.items() if value is not None}


def answer(farm: Path, fields: Collection[str], facts: Mapping[str, object]) -> Receipt:
    """Store facts of `fields` that fill only what their own facts and the map leave blank. A blank clears one."""
    values = read_changes(facts)
    what = f"Changed {', '.join(fact.label for fact in values)} for {some(list(fields))}"
    with database.writing(farm, what) as db:
        if not geopackage.columns_of(db, ANSWERS):
            geopackage.add_table(db, ANSWERS, "field TEXT NOT NULL, fact TEXT NOT NULL, value TEXT")
        names, stored = map_layers.field_names(db), read_answers(db)
        chosen = {name_key(names.spelling(name)) for name in fields}
        changed = {fact.name for fact in values}
        going = (id_ for id_, name, fact, _ in stored if fact in changed and name_key(names.spelling(name)) in chosen)
        db.executemany(f"DELETE FROM {ANSWERS} WHERE rowid = ?", zip(going))
        db.executemany(
            f"INSERT INTO {ANSWERS} VALUES (NULL, ?, ?, ?)",
            [
                (name, fact.name, spell(fact, value))
                for name in fields
                for fact, value in values.items()
                if value is not None
            ],
        )
    return Receipt([f"{what}."])
