"""A farm's tables as a screen shows them: columns in words with their units, and cells as they would be typed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import shapely

from spreadable.api.farm_file import FarmFile
from spreadable.facts import crop, records, soil, work
from spreadable.facts.fact import AnyFact, ChoiceFact, Level, NumberFact, TextFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.farm.herd import listed_sources
from spreadable.farm.kinds import Kind, TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import ACRE, Layer
from spreadable.logic.units import DATE
from spreadable.nutrients.tables import CROPS
from spreadable.store.fact_text import spell, spelled

_ALWAYS_SHOWN: dict[Kind, str] = {
    Layer.FIELDS: "field field_acres county soil_group yield_potential tiled rotation rotation_start",
    TableKind.CROPS: "field crop_year crop yield_goal actual_yield p_index",
    TableKind.SOIL_TESTS: "field date p_ppm k_ppm om_pct ph",
    TableKind.SOURCES: "source date species form solids_pct n p2o5 k2o stored_gal stored_ton capacity_gal capacity_ton",
    TableKind.FERTILIZER: "field date n_lb_ac p2o5_lb_ac k2o_lb_ac",
    TableKind.HERD: "group animal head weight_lb source collected_pct crop_year",
}
EDITABLE = tuple(_ALWAYS_SHOWN)
_REQUIRED: dict[Kind, str] = {
    Layer.FIELDS: "field",
    TableKind.CROPS: "field crop_year crop",
    TableKind.SOIL_TESTS: "field date",
    TableKind.SOURCES: "source",
    TableKind.FERTILIZER: "field",
    TableKind.HERD: "group animal head source",
}
_PER_AMOUNT = "lb/1,000 gal or lb/ton"
_HEADINGS = {
    "field": "Field",
    "field_acres": "Size",
    "source": "Source",
    "date": "Date",
    "form": "Form",
    "solids_pct": "Solids",
    "crop_year": "Crop year",
    "head": "Head",
    "ph": "pH",
    "tiled": "Tiled",
    "irrigated": "Irrigated",
    "in_plan": "In the nutrient plan",
    "risk_rank": "Groundwater risk",
    "rotation_start": "Rotation starts",
    "drainageway_ft": "To a drainageway",
    "stored_gal": "In store",
    "stored_ton": "In store",
    "capacity_gal": "Capacity",
    "capacity_ton": "Capacity",
    "other_gal": "Wash water and rain, a year",
    "latitude": "Latitude",
    "longitude": "Longitude",
}
_UNITS = {
    **dict.fromkeys(("n", "p2o5", "k2o", "nh4_n"), _PER_AMOUNT),
    **dict.fromkeys(("yield_goal", "actual_yield"), "bu or ton/ac"),
    "weight_lb": "lb a head",
}
_IN_ONE_TABLE: dict[tuple[Kind, str], str] = {
    (TableKind.HERD, "crop_year"): "From crop year",
    (TableKind.HERD, "source"): "Manure goes to",
    (TableKind.SOURCES, "date"): "Sampled on",
    (TableKind.SOIL_TESTS, "date"): "Sampled on",
}
_FORMS = {"gal": "liquid", "ton": "solid"}
_NOT_COLUMNS = ("field_meant",)


class TableColumn(NamedTuple):
    name: str
    """The name of its fact."""
    heading: str
    unit: str
    holds: Literal["number", "date", "choice", "text"]
    options: Sequence[str]
    """All that a choice may be, or what a text is likely to be."""
    is_required: bool
    form: str
    """"liquid" or "solid", if only a source of that form has it."""


class TableRow(NamedTuple):
    number: int
    """As `Farm.set_row` takes it."""
    cells: Mapping[str, str]
    implied: Mapping[str, str]
    """What stands in for a blank cell: an answer, a fact of the whole farm, or the map's acres."""


class TableView(NamedTuple):
    kind: Kind
    columns: list[TableColumn]
    """The usual ones, and any other that a row fills."""
    other_columns: list[TableColumn]
    rows: list[TableRow]


def heading_of(name: str, kind: Kind | None = None) -> str:
    """Return a short name in words for the column of a fact."""
    words = (kind and _IN_ONE_TABLE.get((kind, name))) or _HEADINGS.get(name)
    if not words:
        words = EVERY_FACT[name].label.removeprefix("the ") if name in EVERY_FACT else name.replace("_", " ")
        words = words[0].upper() + words[1:]
    return words


def unit_of_column(name: str) -> str:
    fact = EVERY_FACT.get(name)
    return _UNITS.get(name) or (fact.unit.symbol if isinstance(fact, NumberFact) and fact.unit is not DATE else "")


def table_of(fact: AnyFact) -> Kind | None:
    """Return the table of records in which a fact is given, if it is one of theirs."""
    if fact in (records.previous_crop, records.crop_before_last, records.field_and_year):
        return TableKind.CROPS
    if fact is records.manure_analysis:
        return TableKind.SOURCES
    if fact.level not in (Level.RECORD, Level.CROP):
        return None
    return next((kind for kind in EDITABLE[::-1] if kind is not Layer.FIELDS and fact.name in _names_in(kind)), None)


def table_view(farm: FarmFile, kind: Kind, also: str = "") -> TableView:
    """Return one of the `EDITABLE` tables. The column `also` is shown although it may be empty."""
    snapshot, rows = farm.snapshot, table_rows(farm, kind)
    usual, filled = _ALWAYS_SHOWN[kind].split(), {name for row in rows for name in row.cells}
    columns = [_column(snapshot, kind, EVERY_FACT[name]) for name in dict.fromkeys([*usual, *_names_in(kind)])]
    shown = [each for each in columns if each.name in (*usual, *filled, also)]
    return TableView(kind, shown, [each for each in columns if each not in shown], rows)


def table_rows(farm: FarmFile, kind: Kind) -> list[TableRow]:
    if kind is Layer.FIELDS:
        return _field_rows(farm.snapshot, farm.table(kind)["row"].to_list())
    table = farm.stored.tables[TableKind(kind)]
    numbered = zip(table.ids.tolist(), spelled(table.rows), strict=True)
    return [TableRow(number, _as_typed(cells), {}) for number, cells in numbered]


def farm_facts(farm: FarmFile) -> dict[str, str]:
    """Return each fact of the farm itself, given or blank, and then any that it states of all its fields."""
    own = {name: "" for name, fact in FACTS.items() if fact.level is Level.FARM}
    return {"farm": farm.snapshot.name, **own, **_settings(farm.snapshot)}


def _settings(farm: FarmSnapshot) -> dict[str, str]:
    return {fact.name: spell(fact, value) for fact, value in farm.settings.items()}


def _field_rows(farm: FarmSnapshot, numbers: Sequence[int]) -> list[TableRow]:
    answers = {farm.field_names.spelling(each[soil.field.name]): each for each in spelled(farm.answers)}
    acres = dict(zip(farm.site.fields.names, shapely.area(farm.site.fields.shapes) / ACRE, strict=True))
    settings, rows = _settings(farm), []
    for number, cells in zip(numbers, spelled(farm.fields), strict=True):
        name = cells[soil.field.name]
        mapped = {soil.field_acres.name: f"{acres[name]:,.1f}"} if name in acres else {}
        typed = {fact: cell for fact, cell in cells.items() if fact not in mapped}
        rows.append(TableRow(number, _as_typed(typed), {**settings, **answers.get(name, {}), **mapped}))
    return rows


def _as_typed(cells: Mapping[str, str]) -> dict[str, str]:
    """Return stored cells with commas in their long numbers."""
    return {
        name: f"{int(cell):,}" if len(cell) > 4 and cell.isdecimal() and unit_of_column(name) else cell
        for name, cell in cells.items()
    }


def _names_in(kind: Kind) -> Iterable[str]:
    if kind is Layer.FIELDS:
        return (each for each in FACTS if FACTS[each].level in (Level.FIELD, Level.CROP) and each not in _NOT_COLUMNS)
    from spreadable.files.records.record_reader import names_in  # Loads Polars.

    return filter(EVERY_FACT.__contains__, names_in(kind))


def _column(farm: FarmSnapshot, kind: Kind, fact: AnyFact) -> TableColumn:
    holds: Literal["number", "date", "choice", "text"] = "text"
    options: Sequence[str] = ()
    if isinstance(fact, NumberFact):
        holds = "date" if fact.unit is DATE else "number"
    elif isinstance(fact, ChoiceFact):
        holds, options = "choice", fact.options
    elif fact is records.crop:
        holds, options = "choice", sorted(CROPS)
    elif fact is soil.field and kind is not Layer.FIELDS:
        options = [farm.field_names[place] for place in range(farm.fields.size)]
    elif fact is work.source:
        options = listed_sources(farm)
    elif isinstance(fact, TextFact):
        options = fact.allowed
    form = _FORMS.get(fact.name.rpartition("_")[2], "") if kind is TableKind.SOURCES else ""
    unit = "" if fact is crop.crop_year else unit_of_column(fact.name)
    is_required = fact.name in _REQUIRED[kind].split()
    return TableColumn(fact.name, heading_of(fact.name, kind), unit, holds, list(options), is_required, form)
