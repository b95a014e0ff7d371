"""Stores a layer that was read from a file or fetched, in place of its earlier copy."""

import sqlite3
from collections.abc import Sequence

import numpy as np
import shapely
from msgspec.structs import replace

from spreadable.actions import Remove
from spreadable.errors import InputError, Problem
from spreadable.farm.backdrop import Photo
from spreadable.farm.kinds import Kind, entry, spoken_kind
from spreadable.land.site import Features, Layer, Raster
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.phrases import counted, some
from spreadable.store import completeness, geopackage, hand_edits, kept_edits, map_layers, provenance
from spreadable.store.fact_text import spelled
from spreadable.store.map_layers import LayerRows
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt, RowCounts

_MOST_PHOTO_PIECES = 1_024
"""The limit for all of a farm's photos together: about 40 MB."""


def store(
    db: sqlite3.Connection,
    origin: Origin,
    features: Features,
    raster: Raster | None = None,
    placeless: Sequence[str] = (),
    *,
    only: bool = False,
) -> Receipt:
    """Store any layer but the fields, replacing an earlier import of its file; or, with `only`, every import."""
    layer, receipt = Layer(origin.kind), Receipt()
    before = map_layers.read(db, layer)
    confirmed = completeness.confirmation(db, layer, before)
    done = hand_edits.HandEdits() if only else hand_edits.read(db, origin, features)
    if done.erased and any(map(origin.supersedes, provenance.read(db, layer).values())):
        features = _less_erased(origin, features, done.erased, receipt)
    replace_earlier(db, layer, origin, receipt, only=only)
    if layer in completeness.CONFIRMABLE and layer not in completeness.SURVEYED:
        _replace_same_features(db, layer, features)
    if origin.near and not raster and not shapely.intersects(origin.near, features.shapes).any():
        cure = "Check that it is the right file, in the right coordinate system."
        receipt.warnings.append(Problem("Nothing in it lies near the fields.", cure, origin.file))

    import_id = insert(db, origin, features, placeless)
    kept_edits.carry_over(db, origin, import_id, done.edits, receipt)
    if raster:
        map_layers.insert_raster(db, layer, import_id, raster)
    after = map_layers.read(db, layer)
    if confirmed and _nothing_moved(before, after):
        completeness.confirm(db, layer, after, confirmed.fields)
    receipt.next_steps.extend(completeness.voided(db, layer))
    counts = _counts(before, after, import_id)
    if raster:
        amount = "a raster of {:,} by {:,} cells".format(*raster.values.shape)
    else:
        amount = counted(len(features), "feature") + f"; {counts}" * bool(len(before.ids))
    receipt.notes.insert(0, f"Imported {spoken_kind(layer)} from {origin}: {amount}.")
    return replace(receipt, counts=counts)


def _less_erased(origin: Origin, features: Features, erased: Sequence[int], receipt: Receipt) -> Features:
    """Return `features` without those that the user `erased`, and warn. Hazards are kept, as they only close ground."""
    names = [features.names[row] or "(no name)" for row in erased]
    if origin.kind in completeness.CONFIRMABLE:
        cure = "If they are wrong, remove them again, and take them out of the file."
        receipt.warnings.append(Problem(f"It brings back what you had removed: {some(names)}.", cure))
        return features
    cure, removal = "To have them back, remove this import and make it again.", Remove(origin.kind, file=origin.path)
    receipt.warnings.append(Problem(f"Left out, as you had removed them: {some(names)}.", cure, actions=(removal,)))
    return features.take(np.setdiff1d(np.arange(len(features)), erased))


def store_photo(db: sqlite3.Connection, origin: Origin, photo: Photo, *, only: bool = False) -> Receipt:
    """Store a photo, replacing an earlier import of its file; or, with `only`, every photo."""
    receipt = Receipt()
    replace_earlier(db, Layer.PHOTO, origin, receipt, only=only)
    if len(map_layers.read_photo(db).pieces) + len(photo.pieces) > _MOST_PHOTO_PIECES:
        raise InputError("The farm has no room for another photo. Remove one first.", Remove(Layer.PHOTO))
    map_layers.insert_photo(db, provenance.record(db, origin), photo)
    amount = f"{counted(len(photo.pieces), 'piece')}, {photo.pieces[0].cell:g} m to a pixel"
    receipt.notes.insert(0, f"Imported photo from {origin}: {amount}.")
    return receipt


def insert(db: sqlite3.Connection, origin: Origin, features: Features, placeless: Sequence[str]) -> int:
    """Store an import with its features, and the names of those that have no place. Return its id."""
    layer, size = Layer(origin.kind), len(placeless)
    import_id = provenance.record(
        db, replace(origin, placeless=size, fingerprint=map_layers.fingerprint(features.shapes))
    )
    map_layers.insert(db, layer, import_id, features)
    map_layers.insert(db, layer, import_id, Features(np.full(size, None), placeless, Rows(size, {})))
    return import_id


def replace_earlier(db: sqlite3.Connection, kind: Kind, new: Origin, receipt: Receipt, *, only: bool) -> None:
    """Remove the earlier imports that `new` supersedes, and say so in `receipt`. With `only`, remove them all."""
    stored = geopackage.read(db, kind)
    if only:
        geopackage.delete(db, kind, stored.ids)
        for import_id in provenance.read(db, kind):
            provenance.forget(db, import_id)
        return
    for import_id, old in provenance.read(db, kind).items():
        removal = Remove(kind, file=old.path)
        if new.supersedes(old):
            brought = stored.ids[stored.imports == import_id]
            geopackage.delete(db, kind, brought)
            provenance.forget(db, import_id)
            amount = f" and its {counted(len(brought), entry(kind))}" if len(brought) else ""
            receipt.notes.append(f"This replaces the earlier import of {old}{amount}.")
        elif new.is_same_file(old) and set(new.layers) & set(old.layers):
            raise InputError(
                f"That layer came in with others of {old}. Name no layer, or remove that import first.", removal
            )
        elif new.file == old.file and not new.is_same_file(old):
            message = f"The farm also holds {old}, a different file of the same name. Both are kept."
            receipt.warnings.append(
                Problem(message, "Remove that one if it is out of date.", new.path, actions=(removal,))
            )


def _replace_same_features(db: sqlite3.Connection, layer: Layer, new: Features) -> None:
    """Remove each stored feature that a new one restates: in the same place, with its name or else its facts."""
    held = map_layers.read(db, layer)
    ours, theirs = spelled(new.facts), spelled(held.rows.facts)
    restated = [
        old
        for row, old in zip(*map_layers.same_shapes(new.shapes, held.rows.shapes), strict=True)
        if name_key(new.names[row]) == name_key(held.rows.names[old]) or ours[row] == theirs[old]
    ]
    geopackage.delete(db, layer, held.ids[restated])


def _nothing_moved(before: LayerRows, after: LayerRows) -> bool:
    old, new = map_layers.same_shapes(before.rows.shapes, after.rows.shapes)
    has_all = (len(set(old)), len(set(new))) == (before.has_place.sum(), after.has_place.sum())
    return has_all and sorted(before.placeless) == sorted(after.placeless)


def _counts(before: LayerRows, after: LayerRows, import_id: int) -> RowCounts:
    """Compare an import's features with those that the layer held in the same places."""
    new, old = after.rows.take(np.flatnonzero(after.imports == import_id)), before.rows
    unmoved = dict(zip(*(each.tolist() for each in map_layers.same_shapes(new.shapes, old.shapes)), strict=True))
    ours, theirs = spelled(new.facts), spelled(old.facts)
    same = sum((new.names[row], ours[row]) == (old.names[at], theirs[at]) for row, at in unmoved.items())
    others = np.setdiff1d(before.ids, before.ids[list(unmoved.values())])
    left = int(np.isin(others, after.ids).sum())
    return RowCounts(len(new) - len(unmoved), len(unmoved) - same, same, len(others) - left, left)
