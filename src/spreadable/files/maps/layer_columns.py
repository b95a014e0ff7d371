"""What the columns and the name of each kind of map layer mean, including SSURGO's and DATCP's."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from functools import cache, partial
from typing import Any, cast

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, ChoiceFact, Level, NumberFact, TextFact
from spreadable.facts.features import location_error_ft, well_type
from spreadable.facts.glossary import FACTS
from spreadable.files.cells.words import as_text, key, listed, squeezed
from spreadable.files.maps.layer_request import LayerRequest
from spreadable.files.maps.soil_classes import CLASS_COLUMNS, SOIL_CLASSES
from spreadable.files.settings import read_settings
from spreadable.files.tables.cell_grid import frame_grid
from spreadable.files.tables.headers import FIELDS, TableSchema, find_fact, stand_in
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_columns import column_of, overlaid
from spreadable.files.tables.table_reader import read_attributes
from spreadable.judging.known import Value
from spreadable.land.site import Layer
from spreadable.logic.columns import Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import ACRES

DBASE_NAME = 10
"""A shapefile cuts the name of a column to this length."""
SHORT_NAMES = {
    "immediate_hours": "immed_hour",
    "community_well_ft": "comwell_ft",
    "upslope_of_well": "upslp_well",
    "upslope_of_conduit": "upslp_cond",
    "drains_to_depression": "drain_depr",
    "drains_to_conduit": "drain_cond",
    "a2809_gal_ac": "a2809galac",
    "a2809_ton_ac": "a2809tonac",
    "four_year_p_index": "p_index4yr",
}
"""What a shapefile's columns are called, where a name that is cut short would not tell which fact it is."""


def _in_degrees(*names: str) -> str:
    units = ("", " dd", " deg", " degrees", " decimal degrees", " dms", " wgs84", " n", " w")
    return ", ".join(f"{source}{name}{unit}" for name in names for source in ("", "gps ", "well ") for unit in units)


title = stand_in(
    "name", "well name, row name, waterbody name, gnis name, lake name, stream name, road name, label, title"
)
serial = stand_in("id", "well id, well, well no, well number, wuwn, site, site id, site no, site seq0, point, probe")
state_number = stand_in("wi_unique_well_no", "wi unique")
well_status = stand_in("well_status", "well statu, status")
location_method = stand_in("location_method", "location m")
latitude = stand_in("latitude", _in_degrees("latitude", "lat"))
longitude = stand_in("longitude", _in_degrees("longitude", "lon", "long", "lng"))
position = stand_in("coordinates", "lat lon, lat long, lat lng, latitude longitude, gps, gps coordinates")
easting = stand_in("x", "easting, point x, x coord, x coordinate, utm x, wtm x, x m, x ft")
northing = stand_in("y", "northing, point y, y coord, y coordinate, utm y, wtm y, y m, y ft")
outline = stand_in("wkt", "geometry, geom, the geom, wkt geom")
outline_in_degrees = stand_in("wkt_wgs84", "wkt 4326")
tract = stand_in("tract", "tractnbr, tract number, tract numb, tract nbr, tract no")
land_unit = stand_in("clu", "clunbr, clu number, clu nbr, clu no")
land_class = stand_in("land_class", "cluclscd, clu classification code, clu classi")
map_unit = stand_in("muname", "map unit name, mapunit name, soil name")
surface_texture = stand_in("texdesc", "texcl, surftex")
water_table_cm = stand_in("wtdepannmin", "wtdepannmi")
bedrock_cm = stand_in("brockdepmin", "brockdepmi")
stated_acres = NumberFact(
    name="stated_acres", label="the stated size", unit=ACRES, plausible=Range(), level=Level.FIELD, question=""
)

PLACES = (latitude, longitude, position, easting, northing, outline, outline_in_degrees)
_CLUES = {
    Layer.FIELDS: (title, tract, land_unit, land_class),
    Layer.SOILS: (title, map_unit, surface_texture, water_table_cm, bedrock_cm, *CLASS_COLUMNS),
    Layer.BEDROCK: (title, serial, bedrock_cm),
    Layer.WELLS: (title, serial, state_number, well_status, location_method),
}
_FACTS: dict[Layer, tuple[AnyFact, ...]] = {
    Layer.FIELDS: (soil.field, *(f for f in FACTS.values() if f.level in (Level.FARM, Level.FIELD, Level.CROP))),
    Layer.WELLS: (well_type, location_error_ft),
    Layer.BEDROCK: (soil.bedrock_ft, soil.depth_class, soil.silurian, soil.maquoketa, soil.bedrock_source),
    Layer.SOILS: (
        soil.texture,
        soil.table1_texture,
        soil.slope_pct,
        soil.water_table_in,
        soil.bedrock_ft,
        *SOIL_CLASSES,
    ),
}
_HEADERS: dict[Layer, Mapping[str, AnyFact | None]] = {
    Layer.FIELDS: dict.fromkeys(("fld name", "field nm", "field nbr", "field num"), soil.field),
    Layer.WELLS: {name: fact for fact in _FACTS[Layer.WELLS] for name in (fact.name, *fact.aliases)},
    Layer.BEDROCK: dict.fromkeys(("depth", "probe depth", "rock depth", "dtb", "depth to refusal"), soil.bedrock_ft),
    Layer.SOILS: dict.fromkeys(("slopegraddcp", "slopegradd", "slope r"), soil.slope_pct),
}
_ACRES = "acres, ac, acreage, field_acres, field acre, gis acres, calcacres, calculated acres, clu calculated acreage"


def facts_of(kind: Layer) -> tuple[AnyFact, ...]:
    """Return the facts that the features of this kind of layer may have."""
    return _FACTS.get(kind, ())


@cache
def attribute_kind(kind: Layer) -> TableSchema:
    """Return the schema for columns that come with shapes, where "area" is seldom in acres."""
    sizes: dict[str, AnyFact | None] = dict.fromkeys(_ACRES.split(", "), stated_acres) | {"field area": None}
    return _kind(kind, sizes if kind is Layer.FIELDS else {})


@cache
def table_kind(kind: Layer) -> TableSchema:
    """Return the schema for a table whose own columns say where each row is."""
    return _kind(kind, {**(FIELDS.meanings if kind is Layer.FIELDS else {}), **_by_header(PLACES)})


def _kind(kind: Layer, more: Mapping[str, AnyFact | None]) -> TableSchema:
    def suits(facts: Set[AnyFact]) -> bool:
        return not facts.isdisjoint(PLACES) or (kind is Layer.FIELDS and not facts.isdisjoint({soil.field, title}))

    own = facts_of(kind)
    meanings = {**_cut_short(own), **_HEADERS.get(kind, {}), **more, **_by_header(_CLUES.get(kind, (title, serial)))}
    example = FIELDS.example if kind is Layer.FIELDS else "Name, Latitude and Longitude"
    return TableSchema(f"table of {kind}", example, suits, meanings=meanings, admits=own.__contains__)


def _by_header(clues: Iterable[TextFact]) -> dict[str, AnyFact]:
    return {header: clue for clue in clues for header in (clue.name, *clue.aliases)}


def _cut_short(facts: Iterable[AnyFact]) -> dict[str, AnyFact]:
    stumps = [(SHORT_NAMES.get(each.name, each.name[:DBASE_NAME]), each) for each in facts if each.name[DBASE_NAME:]]
    counts = Counter(stump for stump, _ in stumps)
    return {stump: fact for stump, fact in stumps if counts[stump] == 1 and not stump.endswith("_")}


def layer_fact(kind: Layer, name: str) -> AnyFact:
    """Return the fact of this kind of layer that `name` means, or raise `InputError`."""
    own = {squeezed(each.name): each for each in facts_of(kind)} | {"type": well_type} if kind is Layer.WELLS else {}
    fact = own.get(squeezed(name)) or find_fact(name)
    if fact not in facts_of(kind):
        known = listed(each.name for each in facts_of(kind))
        cure = f"Set only {known}." if known else "Leave it out."
        raise InputError(f'"{name}" is not a fact about {kind}. {cure}')
    return fact


def layer_settings(kind: Layer, settings: Mapping[str, object]) -> dict[AnyFact, Value]:
    """Return the facts that `settings` gives for every feature. Only those of this kind of layer are allowed."""
    return cast(dict[AnyFact, Value], read_settings(settings, find=partial(layer_fact, kind)))


_CLASS = re.compile(r"silurian (\d+) (?:to )?(\d+)(?: ?ft)?$")
_BOUND = re.compile(r"(?:silurian|bedrock) (lt|gt) (\d+)(?: ?ft)?$")


class NamedDepth(Struct, frozen=True):
    facts: Mapping[AnyFact, Value]
    is_class: bool = False
    """Whether it is one of a set of layers that together make up the state's Silurian map."""


def depth_in_name(layer: str) -> NamedDepth:
    """Return the facts in a layer's name, such as SILURIAN_2_5 or NM_590_DEPTH_BEDROCK_LT5FT."""
    words = key(layer)
    if (match := _CLASS.search(words)) and int(match[1]) < int(match[2]) <= 100:
        depth = Range.inside(int(match[1]), int(match[2]))
    elif match := _BOUND.search(words):
        depth = (Range.under if match[1] == "lt" else Range.over)(int(match[2]))
    else:
        return NamedDepth({})
    facts: dict[AnyFact, Value] = {soil.bedrock_ft: depth, soil.bedrock_source: soil.bedrock_source.bits("map")}
    if "silurian" not in words:
        return NamedDepth(facts)
    return NamedDepth(facts | {soil.silurian: soil.silurian.bits("yes")}, is_class=True)


def filled(rows: Rows, columns: Mapping[AnyFact, Column]) -> Rows:
    """Return `rows`, with their blanks filled from `columns`."""
    return rows.changed({fact: overlaid(rows.given(cast(Any, fact)), column) for fact, column in columns.items()})


def assuming(rows: Rows, values: Mapping[AnyFact, Value], among: Mask | None = None) -> Rows:
    """Return `rows`, with their blanks filled by `values`: in every row, or in those that `among` marks."""
    codes = (np.ones(rows.size, bool) if among is None else among).astype(np.int64)
    return filled(rows, {fact: column_of(fact, [None, value]).take(codes) for fact, value in values.items()})


def with_classes_spelled_out(rows: Rows) -> Rows:
    """Replace each depth class by the facts that it implies. Where a stated depth differs, either may be true."""
    implied = Rows(rows.size, {})
    for option, facts in soil.depth_class.implies.items():
        values = {
            fact: fact.bits(value) if isinstance(fact, ChoiceFact) and isinstance(value, str) else value
            for fact, value in facts.items()
        }
        if (among := rows.given(soil.depth_class).bits == soil.depth_class.bits(option)).any():
            implied = assuming(implied, cast(dict[AnyFact, Value], values), among)
    stated, mapped = rows.given(soil.bedrock_ft), implied.given(soil.bedrock_ft)
    either = Numbers(np.fmin(stated.low, mapped.low), np.fmax(stated.high, mapped.high))
    depth = either.where((stated.high < mapped.low) | (stated.low > mapped.high), stated)
    rest = {fact: column for fact, column in rows.columns.items() if fact is not soil.depth_class}
    return filled(Rows(rows.size, rest | {soil.bedrock_ft: depth}), cast(dict[AnyFact, Column], implied.columns))


def read_layer_attributes(
    request: LayerRequest, layer: str, size: int, columns: Mapping[str, Iterable[object]]
) -> ParsedTable:
    """Return the facts in the attributes of a layer of `size` features."""
    texts = {name: [as_text(value) or None for value in values] for name, values in columns.items() if name}
    grid = frame_grid(pl.DataFrame(texts, dict.fromkeys(texts, pl.String)), request.file)
    sheet = None if request.file.startswith(f"{layer}.") else layer
    records = read_attributes(attribute_kind(request.kind), replace(grid, sheet=sheet), request.columns)
    return records if texts else replace(records, lines=np.arange(1, size + 1), facts=Rows(size, {}))
