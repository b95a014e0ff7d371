"""What a farm lacks, each thing with the actions that would supply it."""

from collections.abc import Iterator, Mapping
from itertools import compress

import numpy as np
import shapely

from spreadable.actions import Action, Confirm, Import, SetFarmFact
from spreadable.errors import Problem
from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.fact import AnyFact
from spreadable.facts.soil import bedrock_ft, depth_class, field, silurian, slope_pct, texture, water_table_in
from spreadable.facts.whole_farm import cafo
from spreadable.farm.kinds import TableKind, spoken_kind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land import distances
from spreadable.land.complete_layers import none_near
from spreadable.land.coverages import AREAS
from spreadable.land.site import Features, Layer, Raster, Site
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Mask
from spreadable.phrases import counted, some
from spreadable.store.completeness import CONFIRMABLE, StoredLayer, lost, reached

_SLIVER = 0.01
"""The share of a field that may lie off a map without being reported here. Verdicts still treat it as unknown."""


def what_is_missing(farm: FarmSnapshot, layers: Mapping[Layer, StoredLayer]) -> Iterator[Problem]:
    """Yield each thing that the farm lacks, with the actions that would supply it."""
    site = farm.site
    if cafo not in farm.settings:
        yield _lack("Whether the farm is a permitted CAFO: yes or no.", SetFarmFact(cafo.name, "yes"))
    if not farm.fields.size:
        yield _lack("No fields.", Import(Layer.FIELDS))
    if unbounded := farm.unbounded:
        yield _lack(f"No boundary for {some(unbounded)}.", Import(Layer.FIELDS))
    if (bare := _without_depth(farm)).any():
        yield _lack(f"No depth to bedrock for all or part of {_named(site, bare)}.", Import(Layer.BEDROCK))
    if _rock_is_unnamed(farm):
        message = "Whether the bedrock is Silurian dolomite, which its map does not say: yes or no."
        yield _lack(message, SetFarmFact(silurian.name, "yes"))
    for layer in CONFIRMABLE:
        yield from _incomplete(farm, layer, layers[layer])
    yield from _placeless(Layer.BEDROCK, layers[Layer.BEDROCK])
    if Layer.WELLS in site.features and (wells := distances.untyped(site.features[Layer.WELLS]).names):
        named = some([name or "(no name)" for name in wells])
        message = f"The kind of well for {named}: private, non-community, community or irrigation."
        yield _lack(f"{message} Give it on the map, or as a column in a file of wells.", Import(Layer.WELLS))
    if Layer.WELLS in site.features and (wells := distances.misplaced(site.features[Layer.WELLS]).names):
        message = f"The true place of the wells {some([name or '(no name)' for name in wells])}, shown only roughly."
        yield _lack(f"{message} Move each on the map, or give its place in a file, by name.", Import(Layer.WELLS))
    if Layer.SOILS in site.features:
        yield from _gaps_in_soils(farm, site.features[Layer.SOILS])
    for layer in (Layer.SOILS, Layer.ELEVATION):
        if layers[layer].is_empty:
            yield _lack(f"No {layer}.", Import(layer))
    for stored in layers.values():
        for origin in stored.imports.values():
            if (beyond := ~reached([origin], site.fields.shapes)).any():
                yield _lack(f"{origin} was not read near {_named(site, beyond)}. Bring it in again.", origin.renewal)
    if not _has_typed_rates(farm):
        for kind in (TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.SOURCES):
            if not farm.tables[kind].size:
                yield _lack(f"No {spoken_kind(kind)}, from which to work out the A2809 rate.", Import(kind))


def _lack(message: str, *actions: Action) -> Problem:
    return Problem(message, actions=actions)


def _rock_is_unnamed(farm: FarmSnapshot) -> bool:
    """Whether the bedrock layer gives only depths, and some field does not say whether its rock is Silurian."""
    site = farm.site
    maps = [raster.facts for raster in site.rasters.get(Layer.BEDROCK, ())]
    if features := site.features.get(Layer.BEDROCK):
        maps.append(features.facts)
    if not maps or silurian in farm.settings or depth_class in farm.settings:
        return False
    of_fields, *of_maps = (facts.stated(silurian) | facts.stated(depth_class) for facts in (site.fields.facts, *maps))
    return not of_fields.all() and not any(named.any() for named in of_maps)


def _has_typed_rates(farm: FarmSnapshot) -> bool:
    """Whether every field has an A2809 rate, its own or the farm's."""
    if a2809_gal_ac in farm.settings or a2809_ton_ac in farm.settings:
        return True
    typed = farm.fields.stated(a2809_gal_ac) | farm.fields.stated(a2809_ton_ac)
    return bool(typed.size and typed.all())


def _gaps_in_soils(farm: FarmSnapshot, soils: Features) -> Iterator[Problem]:
    """Name the fields on which the soil map leaves a fact blank that nothing else states."""
    site = farm.site
    facts: list[AnyFact] = [texture, water_table_in, *([] if Layer.ELEVATION in site.rasters else [slope_pct])]
    untyped = {fact: ~_is_typed(farm, fact) for fact in facts}
    cover = _Cover(site.fields, np.any([*untyped.values()], axis=0), soils)
    for fact in facts:
        if (bare := untyped[fact] & ~cover.gives(fact)).any():
            blank = soils.take(np.flatnonzero(~soils.facts.stated(fact)))
            _, under = shapely.STRtree(blank.shapes).query(site.fields.shapes[bare], "intersects")
            units = list(dict.fromkeys(filter(None, blank.take(np.unique(under)).names)))
            where = f", where it shows {some(units)}" if units else ""
            message = f"The soil map does not give {fact.label} for all or part of {_named(site, bare)}{where}."
            yield _lack(f"{message} State {fact.label} in a table of fields.", Import(Layer.FIELDS))


def _is_typed(farm: FarmSnapshot, fact: AnyFact) -> Mask:
    """Return the mapped fields for which the farm, the field or an answer states a fact."""
    fields = farm.site.fields
    answered = farm.field_names.places(farm.answers[field])[farm.answers.stated(fact)]
    return np.asarray(fields.facts.stated(fact) | np.isin(np.arange(len(fields)), answered) | (fact in farm.settings))


def _placeless(layer: Layer, stored: StoredLayer) -> list[Problem]:
    names = lost(layer, stored.table)
    message = f"No place for the {spoken_kind(layer)} {some(names)}. Locate them in their file, and import it again."
    return [_lack(message, Import(layer))] if names else []


def _incomplete(farm: FarmSnapshot, layer: Layer, stored: StoredLayer) -> Iterator[Problem]:
    site = farm.site
    lacking = ~site.complete[layer]
    if layer in AREAS:
        lacking &= ~_is_typed(farm, AREAS[layer])
    if layer is Layer.CONDUIT_DRAINAGE:
        lacking &= ~none_near(site, Layer.CONDUITS, np.arange(len(lacking)))
    if placeless := _placeless(layer, stored):
        yield from placeless
    elif stored.is_empty and not stored.confirmation:
        if lacking.any() or not len(lacking):
            message = f"No {spoken_kind(layer)}. Import them, or confirm that there are none."
            yield _lack(message, Import(layer), Confirm(layer))
    elif lacking.any() or not (len(lacking) or stored.confirmation):
        near = f" near {_named(site, lacking)}" if lacking.any() else ""
        message = f"The {spoken_kind(layer)} are not confirmed{near}. Confirm them once the map holds every one."
        yield _lack(message, Confirm(layer))


def _named(site: Site, which: Mask) -> str:
    if which.all() and len(which) > 1:
        return f"the {counted(len(which), 'field')}"
    return some(list(compress(site.fields.names, which)))


def _without_depth(farm: FarmSnapshot) -> Mask:
    """Return the mapped fields that have no depth to bedrock for some of their ground."""
    site, no = farm.site, silurian.bits("no")
    fields = site.fields
    if bedrock_ft in farm.settings or farm.settings.get(silurian) == no:
        return np.zeros(len(fields), np.bool_)
    bare = ~fields.facts.stated(bedrock_ft) & (fields.facts.given(silurian).bits != no)
    if mapped := site.features.get(Layer.BEDROCK):
        bare &= ~_Cover(fields, bare, mapped).gives(bedrock_ft)
    for raster in site.rasters.get(Layer.BEDROCK, ()):
        bare[bare] = [not _has_values(raster, *box) for box in shapely.bounds(fields.shapes[bare])]
    return np.asarray(bare)


class _Cover:
    """How much of some fields each polygon of a map covers. Overlaps count twice, but no verdict rests on this."""

    def __init__(self, fields: Features, which: Mask, mapped: Features) -> None:
        self._facts, self._areas = mapped.facts, shapely.area(fields.shapes)
        tree = shapely.STRtree(np.where(which, fields.shapes, np.array(None)))
        whole, touching = (tree.query(mapped.shapes, how) for how in ("covers", "intersects"))
        pairs, whole_pairs = (polygon * len(fields) + field for polygon, field in (touching, whole))
        partial = touching[:, ~np.isin(pairs, whole_pairs, assume_unique=True)]
        polygons, under = mapped.shapes[partial[0]], fields.shapes[partial[1]]
        batches = in_batches(lambda at: shapely.area(shapely.intersection(polygons[at], under[at])), len(under))
        self._polygon, self._field = np.hstack([whole, partial])
        self._shared = np.concatenate([self._areas[whole[1]], *(areas for _, areas in batches)])

    def gives(self, fact: AnyFact) -> Mask:
        """Return the fields that lie under polygons with a fact."""
        shared = self._shared * self._facts.stated(fact)[self._polygon]
        return np.asarray(np.bincount(self._field, shared, len(self._areas)) >= (1 - _SLIVER) * self._areas)


def _has_values(raster: Raster, west: float, south: float, east: float, north: float) -> bool:
    left, right = int((west - raster.west) // raster.cell), -int((raster.west - east) // raster.cell)
    top, bottom = int((raster.north - north) // raster.cell), -int((south - raster.north) // raster.cell)
    height, width = raster.values.shape
    within = left >= 0 and top >= 0 and right <= width and bottom <= height
    return within and not np.isnan(raster.values[top:bottom, left:right]).any()
