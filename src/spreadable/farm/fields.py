"""One row for each field, from all the imports that name it."""

import sqlite3
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import shapely
from shapely import Geometry

from spreadable.facts.fact import AnyFact
from spreadable.facts.soil import field
from spreadable.farm.store import layers, origins
from spreadable.farm.store.layers import Table
from spreadable.farm.store.origins import Origin
from spreadable.farm.store.spelling import unknown
from spreadable.judging.known import column_of
from spreadable.land.site import Features, Layer, Shapes
from spreadable.logic.columns import Column, Ints, Texts, name_key
from spreadable.logic.terms import Input, Rows

_PROPOSED = -1


def merged(table: Table, imports: Mapping[int, Origin]) -> Features:
    """Fields with a boundary, then those with None. A later import wins, and our own proposals yield to every other.

    Rows of one name and one import are parts of a field, as after a split in QGIS. Their boundaries are joined, and a
    fact on which they differ is unknown.
    """
    names = [name.strip() or f"Unnamed {id_}" for name, id_ in zip(table.rows.names, table.ids.tolist(), strict=True)]
    standing = _standing(table, imports)
    has_boundary = shapely.area(table.rows.shapes) > 0
    rows_by_name: dict[str, list[int]] = {}
    for row in np.argsort(standing == _PROPOSED, kind="stable").tolist():
        if standing[row] != _PROPOSED or name_key(names[row]) in rows_by_name:
            rows_by_name.setdefault(name_key(names[row]), []).append(row)
    groups = sorted(rows_by_name.values(), key=lambda rows: not any(map(has_boundary.item, rows)))

    def deciding(stated: list[bool]) -> list[list[int]]:
        """For each field, the rows of highest standing that state a thing."""
        stating = ([row for row in rows if stated[row]] for rows in groups)
        return [rows if len(rows) < 2 else _highest(rows, standing) for rows in stating]

    shapes = np.array([_joined(table.rows.shapes, rows) for rows in deciding(has_boundary.tolist())], object)
    facts: dict[Input[Any], Column] = {
        fact: _agreed(fact, column, deciding(column.stated.tolist()))
        for fact, column in table.rows.facts.columns.items()
        if isinstance(fact, AnyFact)
    }
    own_names = [names[rows[0]] for rows in groups]
    return Features(shapes, own_names, Rows(len(groups), {**facts, field: Texts.of(own_names)}))


def with_boundaries(fields: Features) -> Features:
    return fields.take(np.flatnonzero(shapely.is_geometry(fields.shapes)))


def read(db: sqlite3.Connection) -> Features:
    """The fields that have a boundary."""
    return with_boundaries(merged(layers.read(db, Layer.FIELDS), origins.read(db, Layer.FIELDS)))


def _standing(table: Table, imports: Mapping[int, Origin]) -> Ints:
    """What was drawn in QGIS comes after every import."""
    by_import = {id_: _PROPOSED if origin.is_proposal else id_ for id_, origin in imports.items()}
    drawn = max(imports, default=0) + 1
    return np.array([by_import.get(id_, drawn) for id_ in table.imports.tolist()], np.int64)


def _highest(rows: list[int], standing: Ints) -> list[int]:
    top = max(map(standing.item, rows))
    return [row for row in rows if standing.item(row) == top]


def _joined(shapes: Shapes, rows: list[int]) -> Geometry | None:
    return reduce(shapely.union, (shapes[row] for row in rows)) if rows else None


def _agreed(fact: AnyFact, column: Column, deciding: list[list[int]]) -> Column:
    said = ({column.at(row) for row in rows} for rows in deciding)
    return column_of(fact, [unknown(fact) if len(values) > 1 else next(iter(values), None) for values in said])
