"""What the columns of each kind of layer may mean."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from functools import cache

from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, Level, NumberFact, TextFact
from spreadable.facts.features import well_type
from spreadable.facts.glossary import FACTS
from spreadable.files.cells.reading import Unreadable, Value
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import listed, squeezed
from spreadable.files.tables.headers import find_fact
from spreadable.files.tables.kinds import FIELDS, Kind
from spreadable.land.site import Layer
from spreadable.logic.ranges import Range
from spreadable.logic.units import ACRES

_DBASE_NAME = 10
"""A shapefile cuts the name of a column to this length."""


def _clue(name: str, aliases: str) -> TextFact:
    """A column that helps to read a layer, but is not handed on. Of two such columns, the earlier alias wins."""
    label = f"the {name.replace('_', ' ')}"
    return TextFact(name=name, label=label, level=Level.FIELD, question="", aliases=tuple(aliases.split(", ")))


def _in_degrees(*names: str) -> str:
    units = ("", " dd", " deg", " degrees", " decimal degrees", " dms", " wgs84", " n", " w")
    return ", ".join(f"{source}{name}{unit}" for name in names for source in ("", "gps ", "well ") for unit in units)


title = _clue("name", "well name, row name, waterbody name, gnis name, lake name, stream name, label, title")
serial = _clue("id", "well id, well, well no, well number, wuwn, site, site id, site no, site seq0, point, probe")
latitude = _clue("latitude", _in_degrees("latitude", "lat"))
longitude = _clue("longitude", _in_degrees("longitude", "lon", "long", "lng"))
position = _clue("coordinates", "lat lon, lat long, lat lng, latitude longitude, gps, gps coordinates")
easting = _clue("x", "easting, point x, x coord, x coordinate, utm x, wtm x, x m, x ft")
northing = _clue("y", "northing, point y, y coord, y coordinate, utm y, wtm y, y m, y ft")
outline = _clue("wkt", "geometry, geom, the geom, wkt geom")
outline_in_degrees = _clue("wkt_wgs84", "wkt 4326")
tract = _clue("tract", "tractnbr, tract number, tract numb, tract nbr, tract no")
land_unit = _clue("clu", "clunbr, clu number, clu nbr, clu no")
land_class = _clue("land_class", "cluclscd, clu classification code, clu classi")
map_unit = _clue("muname", "map unit name, mapunit name, soil name")
surface_texture = _clue("texdesc", "texcl, surftex")
water_table_cm = _clue("wtdepannmin", "wtdepannmi")
bedrock_cm = _clue("brockdepmin", "brockdepmi")
stated_acres = NumberFact(
    name="stated_acres", label="the stated size", unit=ACRES, plausible=Range(), level=Level.FIELD, question=""
)

PLACES = (latitude, longitude, position, easting, northing, outline, outline_in_degrees)
_CLUES = {
    Layer.FIELDS: (title, tract, land_unit, land_class),
    Layer.SOILS: (title, map_unit, surface_texture, water_table_cm, bedrock_cm),
    Layer.BEDROCK: (title, serial, bedrock_cm),
}
_FACTS: dict[Layer, tuple[AnyFact, ...]] = {
    Layer.FIELDS: (soil.field, *(f for f in FACTS.values() if f.level in (Level.FARM, Level.FIELD, Level.CROP))),
    Layer.WELLS: (well_type,),
    Layer.BEDROCK: (soil.bedrock_ft, soil.depth_class, soil.silurian, soil.maquoketa, soil.bedrock_source),
    Layer.SOILS: (soil.texture, soil.table1_texture, soil.slope_pct, soil.water_table_in, soil.bedrock_ft),
}
_HEADERS: dict[Layer, Mapping[str, AnyFact | None]] = {
    Layer.FIELDS: dict.fromkeys(("fld name", "field nm", "field nbr", "field num"), soil.field),
    Layer.WELLS: dict.fromkeys((well_type.name, *well_type.aliases), well_type),
    Layer.BEDROCK: dict.fromkeys(("depth", "probe depth", "rock depth", "dtb", "depth to refusal"), soil.bedrock_ft),
    Layer.SOILS: dict.fromkeys(("slopegraddcp", "slopegradd", "slope r"), soil.slope_pct),
}
_ACRES = "acres, ac, acreage, field_acres, field acre, gis acres, calcacres, calculated acres, clu calculated acreage"


def facts_of(kind: Layer) -> tuple[AnyFact, ...]:
    """The facts that a layer of this kind hands on."""
    return _FACTS.get(kind, ())


@cache
def attribute_kind(kind: Layer) -> Kind:
    """For the columns that come with shapes. There, "area" is seldom in acres, nor "depth" a depth to bedrock."""
    sizes: dict[str, AnyFact | None] = dict.fromkeys(_ACRES.split(", "), stated_acres) | {"field area": None}
    return _kind(kind, sizes if kind is Layer.FIELDS else {})


@cache
def table_kind(kind: Layer) -> Kind:
    """For a table whose own columns say where each row is."""
    return _kind(kind, {**(FIELDS.meanings if kind is Layer.FIELDS else {}), **_by_header(PLACES)})


def _kind(kind: Layer, more: Mapping[str, AnyFact | None]) -> Kind:
    def suits(facts: Set[AnyFact]) -> bool:
        return not facts.isdisjoint(PLACES) or (kind is Layer.FIELDS and not facts.isdisjoint({soil.field, title}))

    own = facts_of(kind)
    meanings = {**_cut_short(own), **_HEADERS.get(kind, {}), **more, **_by_header(_CLUES.get(kind, (title, serial)))}
    example = FIELDS.example if kind is Layer.FIELDS else "Name, Latitude and Longitude"
    return Kind(f"table of {kind}", example, suits, meanings=meanings, admits=own.__contains__)


def _by_header(clues: Iterable[TextFact]) -> dict[str, AnyFact]:
    return {header: clue for clue in clues for header in (clue.name, *clue.aliases)}


def _cut_short(facts: Iterable[AnyFact]) -> dict[str, AnyFact]:
    stumps = [(fact.name[:_DBASE_NAME], fact) for fact in facts if len(fact.name) > _DBASE_NAME]
    counts = Counter(stump for stump, _ in stumps)
    return {stump: fact for stump, fact in stumps if counts[stump] == 1 and not stump.endswith("_")}


def read_settings(kind: Layer, settings: Mapping[str, object]) -> dict[AnyFact, Value]:
    values = {}
    for name, text in settings.items():
        fact = well_type if squeezed(name) in ("welltype", "type") and kind is Layer.WELLS else find_fact(name)
        if fact not in facts_of(kind):
            known = listed(each.name for each in facts_of(kind))
            cure = f"Set only {known}." if known else "Leave out --set."
            raise InputError(f"--set {name}: that is not a fact about {kind}. {cure}")
        try:
            value = read_value(fact, text)
        except Unreadable as error:
            raise InputError(f"--set {name}={text}: {error}") from None
        if value is not None:
            values[fact] = value
    return values
