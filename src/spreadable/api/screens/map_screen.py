"""What a map on a screen shows of a farm and a job, and the job sheets of exactly that."""

from collections.abc import Collection, Mapping, Sequence
from operator import is_
from typing import Any

import numpy as np
import shapely
from msgspec import Struct
from shapely.geometry.base import BaseGeometry

from spreadable.api.farm import Farm
from spreadable.api.report_types import JobSheetReport
from spreadable.api.screens import geojson, job_views
from spreadable.api.screens.job_views import FieldVerdict
from spreadable.api.screens.sketches import drawable_for
from spreadable.errors import InputError, Problem
from spreadable.judging.known import words
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import BACKDROP, Layer
from spreadable.planning.farm_maps import JobMap
from spreadable.planning.job_sheets import judged_sheets
from spreadable.reports.geojson_shapes import Json, collection
from spreadable.store.completeness import CONFIRMABLE
from spreadable.store.fact_text import spelled
from spreadable.store.map_layers import LayerRows

COVERS = {Layer.SOILS: "soil-areas", Layer.BEDROCK: "depth-areas"}
"""The layers whose areas cover the fields, and so are shown only on request, under these names."""
_SHOWN = (*(each for each in BACKDROP if each is not Layer.PHOTO), *CONFIRMABLE, Layer.BEDROCK)


class JudgedJob(Struct, frozen=True, eq=False):
    """One job on the farm as it stood at `stamp`. All but `job` may be read on any thread."""

    stamp: object
    facts: Mapping[str, str]
    job: JobMap
    title: str
    assumes: str
    acres: dict[Verdict, float]
    fields: list[FieldVerdict]
    warnings: list[Problem]


def judge(farm: Farm, facts: Mapping[str, str], law: Mapping[str, Any], last: JudgedJob | None = None) -> JudgedJob:
    """Judge a job on every field, or on the one that it names. Return `last` if the job and farm are unchanged."""
    stamp = farm.stamp
    if last and (last.stamp, last.facts) == (stamp, facts):
        return last
    job = farm.job_map(set=facts, **law)
    title, assumes, warnings = job_views.job_title(job), job_views.job_conditions(job), job_views.job_warnings(job)
    acres, fields = job_views.acres_by_verdict(job), job_views.field_verdicts(job)
    return JudgedJob(stamp, facts, job, title, assumes, acres, fields, warnings)


def shown_sheets(
    report: type[JobSheetReport],
    farm: Farm,
    stamp: object,
    facts: Mapping[str, str],
    law: Mapping[str, Any],
    fields: Sequence[str],
) -> JobSheetReport:
    """Return the job sheets or the prescription of a `JudgedJob`, given its `stamp` and `facts`, for some `fields`.

    Allowed ground gets the job's own rate, and the rest gets none. Raises `InputError` if the farm has changed.
    """
    judged = judge(farm, facts, law)
    if not stamp == judged.stamp == farm.stamp:
        raise InputError("The farm has changed since this answer was shown. Look at the new answer, and ask again.")
    places = [at for at, each in enumerate(judged.fields) if each.allowed_acres and each.name in fields]
    if not places:
        raise InputError("This job is allowed on none of that ground. Change the job, or answer what is still open.")
    sheets = judged_sheets(judged.job.evaluation, np.array(places))
    return report(sheets, [farm.path], warnings=sheets.warnings)


class MapContents(Struct, frozen=True, eq=False):
    """What the map on a screen shows, and what changed since the last update. `MapContents()` is a blank map."""

    tables: Mapping[str, LayerRows | None] = {}
    """What each layer was drawn from."""
    shapes: Sequence[BaseGeometry] = ()
    """The coloured shapes, followed by uncoloured zones that are kept in case another job needs them."""
    verdicts: Sequence[Verdict] = ()
    """The verdicts of `shapes[:len(verdicts)]`. Later shapes are not coloured."""
    new_layers: Mapping[str, Json] = {}
    new_zones: Sequence[int | list[str]] | None = None
    """For each shape, its index in the previous `shapes`, or its `geojson.zone_rings` if new. None if unchanged."""
    photo_credit: str | None = None
    """None if the farm has no photo."""

    def next(self, farm: Farm, job: JobMap | None, covers: Collection[Layer] = ()) -> "MapContents":
        """Return the contents for the farm as it now is, with the zones of `job` and the areas of some `covers`."""
        stored = farm.stored
        kinds = {layer.value: layer for layer in (Layer.FIELDS, *_SHOWN)} | {
            name: each for each, name in COVERS.items()
        }
        hidden = {name for layer, name in COVERS.items() if layer not in covers}
        tables = {name: None if name in hidden else stored.layers[layer].table for name, layer in kinds.items()}
        layers = {
            name: _fields(farm)
            if name == Layer.FIELDS
            else _features(kinds[name], table, areas=name in COVERS.values())
            for name, table in tables.items()
            if table is not self.tables.get(name)
        }
        shapes, verdicts = job_views.coloured_ground(job) if job else ([], [])
        photo = stored.snapshot.backdrop.photo()
        spare = set(map(id, job.shapes.tolist() if job else ())).difference(map(id, shapes))
        shapes += [each for each in self.shapes if id(each) in spare]
        return MapContents(tables, shapes, verdicts, layers, self._zones_for(shapes), photo.credit if photo else None)

    def _zones_for(self, shapes: Sequence[BaseGeometry]) -> list[int | list[str]] | None:
        if len(shapes) == len(self.shapes) and all(map(is_, shapes, self.shapes)):
            return None
        places = {id(each): place for place, each in enumerate(self.shapes)}
        new = iter(geojson.zone_rings([each for each in shapes if id(each) not in places]))
        return [places[key] if key in places else next(new) for key in map(id, shapes)]


def _fields(farm: Farm) -> Json:
    fields = farm.snapshot.site.fields
    return collection(fields.shapes, ({"name": name} for name in fields.names))


def _features(layer: Layer, table: LayerRows | None, *, areas: bool) -> Json:
    """Return a layer as GeoJSON, with what is needed to edit each feature.

    For a layer in `COVERS`, it has only the polygons if `areas`, and otherwise only the other shapes.
    """
    if table is None:
        return {"type": "FeatureCollection", "features": []}
    dimensions = shapely.get_dimensions(table.rows.shapes)
    shown = np.flatnonzero(table.has_place & (((dimensions == 2) == areas) | (layer not in COVERS)))
    rows = table.rows.take(shown)
    if layer is Layer.SECTIONS:
        return collection(rows.shapes, ({"name": name} for name in rows.names))

    ids, spellings = table.ids[shown].tolist(), spelled(rows.facts)

    def about(row: int) -> Json:
        dimension, name = dimensions.item(shown[row]), rows.names[row]
        what = drawable_for(layer, dimension)
        own = {"kind": layer, "id": ids[row], "dimension": dimension, "what": what.name, "name": name}
        if areas and (fact := what.facts[0]).name in spellings[row]:
            own["label"] = words(fact, rows.facts.columns[fact].at(row))
        return own | {"facts": spellings[row]}

    return collection(rows.shapes, map(about, range(len(rows))))
