"""A digest of all that an audit reads. It does not change with the time of an import, or the name of a folder."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import chain

import shapely

from spreadable.evaluate.jobs import Jobs
from spreadable.land.site import Layer
from spreadable.law.books import Law
from spreadable.store.fact_text import spell, spell_rows
from spreadable.store.loading import StoredFarm


def digest(farm: StoredFarm, law: Law, choices: object) -> str:
    """Return a SHA-256 of the farm, the law and `choices`: all else that bears on the result, fit for JSON."""
    return _digest(law, choices, _parts(farm))


def digest_of_a_log(log: Jobs, law: Law, choices: object) -> str:
    return _digest(law, choices, [[table.farm for table in log.tables], spell_rows(log.rows)])


def _digest(law: Law, choices: object, parts: Iterable[object]) -> str:
    whole = hashlib.sha256()
    provisions = [(each.name, each.cite, each.summary) for each in law.provisions]
    for part in chain([[choices, law.edition, provisions]], parts):
        data = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True, default=str).encode()
        whole.update(hashlib.sha256(data).digest())
    return whole.hexdigest()


def _parts(stored: StoredFarm) -> Iterator[object]:
    farm = stored.snapshot
    yield [farm.name, {fact.name: spell(fact, value) for fact, value in farm.settings.items()}]
    yield {
        kind: spell_rows(rows) for kind, rows in {"fields": farm.fields, "answers": farm.answers, **farm.tables}.items()
    }
    yield {layer: fields.tolist() for layer, fields in farm.site.complete.items()}
    for layer, features in {Layer.FIELDS: farm.site.fields, **farm.site.features}.items():
        yield [layer, features.names, spell_rows(features.facts)]
        yield b"".join(shapely.to_wkb(features.shapes, byte_order=1))
    for layer, rasters in farm.site.rasters.items():
        for raster in rasters:
            yield [layer, raster.west, raster.north, raster.cell, raster.values.shape, spell_rows(raster.facts)]
            yield raster.values.astype("<f4").tobytes()
    if farm.known_fields.aliases:
        yield farm.known_fields.aliases
    if farm.pieces.site:
        for each in farm.pieces.boundaries:
            yield [each.place, each.pieces, each.ending and (each.ending.day, each.ending.last_entry)]
        yield spell_rows(farm.pieces.facts)
        yield b"".join(shapely.to_wkb(farm.pieces.site.fields.shapes, byte_order=1))
    yield from stored.packed_coverages
    yield [(each.digest, list(each.fields)) for each in farm.forecasts]
