"""A soil's group and yield potential (UW A2809, chapter 4) and its NRCS 590 class, from SSURGO's own columns.

What the columns do not settle stays blank, and is asked.
"""

import re
from collections.abc import Mapping
from typing import Any

from spreadable.facts import soil
from spreadable.facts.fact import ChoiceFact, TextFact
from spreadable.facts.fertility import n_restricted_soil, soil_group, yield_potential
from spreadable.facts.row import Row, each_row
from spreadable.files.cells.words import key
from spreadable.files.tables.headers import stand_in
from spreadable.law.nrcs590.definitions import R_SOIL, W_SOIL
from spreadable.logic.columns import Choices, Column
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows
from spreadable.nutrients.budget_inputs import GROUPS_BY_TEXTURE

SHALLOW_FT = 30 / 12
DROUGHTY_CM = 6 * 2.54
"""Available water in the top 60 in. A soil with less rock-free depth, or no more water, has medium yield potential."""
_SOUND_DRAINAGE = ("well drained", "moderately well drained", "somewhat poorly drained")
_LIMITING_DRAINAGE = ("excessively drained", "somewhat excessively drained", "poorly drained", "very poorly drained")

_order = stand_in("taxorder", label="the soil order")
_taxon = stand_in("taxclname", label="the taxonomic class")
_regime = stand_in("taxtempregime", "taxtempreg, taxtempcl", "the temperature regime")
_drainage = stand_in("drclassdcd", "drainagecl", "the drainage class")
_water = stand_in("aws0150wta", label="the available water")
_hydrologic_group = stand_in("hydgrpdcd", "hydgrp", "the hydrologic group")

CLASS_COLUMNS = (_order, _taxon, _regime, _drainage, _water, _hydrologic_group)
SOIL_CLASSES = (soil_group, yield_potential, n_restricted_soil)


def with_soil_classes(rows: Rows, map_unit: TextFact) -> Rows:
    """Return a soil map's facts, with the classes that they settle. Its water table must be the seasonal high."""
    found = [_classes(row, row.text(map_unit)) for row in each_row(rows)]
    columns: dict[Input[Any], Column] = {}
    for fact in SOIL_CLASSES:
        derived = Choices.of(fact.bits(*each[fact]) if each[fact] else 0 for each in found)
        columns[fact] = rows.given(fact).where(rows.stated(fact), derived)
    return rows.changed(columns)


def _classes(row: Row, name: str) -> Mapping[ChoiceFact, tuple[str, ...]]:
    taxonomy = key(" ".join(map(row.text, (_order, _taxon, _regime))))
    by_order = _groups_by_order(taxonomy)
    by_texture = {GROUPS_BY_TEXTURE.get(each, "loamy") for each in row.options(soil.texture)}
    groups = set(row.stated(soil_group)) or by_texture.intersection(by_order or by_texture) or set(by_order)
    is_complex = bool(re.search(r"-|\b(?:and|complex|association)\b", name.partition(",")[0]))
    return {
        soil_group: by_order,
        yield_potential: _yield_potential(row, groups, taxonomy.split(), is_complex=is_complex),
        n_restricted_soil: _restricted(row, groups),
    }


def _groups_by_order(taxonomy: str) -> tuple[str, ...]:
    """Return the soil groups that a taxonomy allows. Only histosols are organic. The rest are loamy or sandy."""
    if re.search(r"histosol|ists?\b", taxonomy):
        return ("organic",)
    return ("loamy", "sandy") if re.search(r"(?:sol|alf|oll|ent|ept|od|ult|ert)s?\b", taxonomy) else ()


def _yield_potential(row: Row, groups: set[str], taxonomy: list[str], *, is_complex: bool) -> tuple[str, ...]:
    """Return the yield potential, if it is settled. A loamy soil is high only with no limit and a mesic regime.

    The survey gives the shallowest rock of any major soil, which in a complex may not be the main one.
    """
    if groups == {"organic"}:
        return ("high",) if "mesic" in taxonomy else ("medium",) * ("frigid" in taxonomy)
    if groups != {"loamy"}:
        return ()
    drainage, water, rock = (
        key(row.text(_drainage)),
        _centimetres(row.text(_water)),
        row.range(soil.bedrock_ft) or Range(),
    )
    if drainage in _LIMITING_DRAINAGE or water.high <= DROUGHTY_CM or (rock.high < SHALLOW_FT and not is_complex):
        return ("medium",)
    is_sound = drainage in _SOUND_DRAINAGE and water.low > DROUGHTY_CM and rock.low >= SHALLOW_FT
    return ("high",) * (is_sound and "mesic" in taxonomy)


def _centimetres(text: str) -> Range:
    """Return a cell's figure. 0 is read as unknown, since a shapefile writes a blank as 0."""
    return Range.exactly(float(text)) if re.fullmatch(r"\d+(?:\.\d+)?", text) and float(text) else Range()


def _restricted(row: Row, groups: set[str]) -> tuple[str, ...]:
    """Return whether 590 restricts N: rock or water is shallow (R, W), or it is sand in hydrologic group A (P)."""
    rock, water = (row.range(fact) or Range() for fact in (soil.bedrock_ft, soil.water_table_in))
    shallow_rock, shallow_water = R_SOIL.to(soil.bedrock_ft.unit), W_SOIL.to(soil.water_table_in.unit)
    drained = row.text(_hydrologic_group).strip().upper().partition("/")[0]
    if rock.high < shallow_rock or water.high < shallow_water or (drained == "A" and groups == {"sandy"}):
        return ("yes",)
    if drained == "A":
        return ("no", "yes")
    return ("no",) * (drained in ("B", "C", "D") and rock.low >= shallow_rock and water.low >= shallow_water)
