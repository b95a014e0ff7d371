"""A made-up county of 10,000 fields as one farm file, with an application on every field."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from farm import FACTS, LAYERS, LOGGED
from timing import Timing, apart, command, python

DEPTHS = ("0-2", "2-3", "3-5", "5-20", ">20")
TEXTURES = ("sand", "sandy loam", "loam", "silt loam", "clay loam", "clay")


def write_farm(folder: Path) -> None:
    import polars as pl

    from spreadable import Farm
    from spreadable.files.maps.layer_writer import write_features

    importlib.import_module("make_county").main(folder)
    county, farm = importlib.import_module("baseline_geopandas").load(folder), Farm.create(folder / "farm.gpkg", FACTS)
    county["conduits"] = county["sinkholes"]
    names = [f"Field {number}" for number in county["fields"].field_id]
    textures = [TEXTURES[each % len(TEXTURES)] for each in county["soils"].soil]
    layers = {
        "fields": {"field": names, "slope_pct": [2] * len(names)},
        "wells": {"well_type": ["community" if each else "private" for each in county["wells"].community]},
        **{kind: {} for kind in ("conduits", "streams", "lakes")},
        "bedrock": {"bedrock_ft": [DEPTHS[each] for each in county["bedrock"].depth]},
        "soils": {"texture": textures, "water_table_in": [">48"] * len(textures)},
    }
    for kind, columns in layers.items():
        write_features(folder / f"{kind}.gpkg", kind, county[kind].geometry.to_numpy(), columns)
        farm.import_(kind, folder / f"{kind}.gpkg")
    farm.confirm(*LAYERS)
    pl.DataFrame({"field": names, "date": "2026-10-14", "rate_gal_ac": 9_000, **LOGGED}).write_csv(folder / "log.csv")


def measure(folder: Path) -> Iterator[Timing]:
    apart(write_farm, folder)
    verdicts = "spreadable.check('log.csv', farm='farm.gpkg').verdicts"
    yield python("The county, from farm file to verdicts", folder, verdicts).within(15, 2)
    yield command("The same to CSV, with highest rates", folder, "check", "log.csv", "--farm=farm.gpkg", "--format=csv")
