"""The files that the made-up dairy's adviser would have."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from spreadable.demo_dairy import landscape as land
from spreadable.demo_dairy import roads
from spreadable.files.maps.layer_writer import write_features, write_raster
from spreadable.land.site import Layer

FARM, LOG = "farm.gpkg", "log.csv"
FARM_FACTS = {
    "farm": "Made-up Dairy",
    "permit": "WI-0000000 (made up)",
    "planner": "Made-up Crop Consulting",
    "cafo": "yes",
    "swqma_option": "1",
    "plan_followed": "yes",
}
_TABLES = {
    "sources.csv": "sources",
    "herd.csv": "herd",
    "crops.csv": "crops",
    "soil-tests.csv": "soil-tests",
    "fertilizer.csv": "fertilizer",
    "log-2026.csv": "log",
    "log-2027.csv": "log",
}


def write_dairy(folder: Path) -> list[tuple[str, Path]]:
    """Write the files, and return those to import, each after its kind. The jobs in `LOG` are only to be checked."""
    for name in ("README.txt", "fields.csv", LOG, *_TABLES):
        (folder / name).write_bytes(files(__package__).joinpath(name).read_bytes())
    return [*_layers(folder), *((kind, folder / name) for name, kind in _TABLES.items())]


def _layers(folder: Path) -> Iterator[tuple[Layer, Path]]:
    fields, bedrock = land.fields(), land.bedrock()
    yield Layer.FIELDS, _write(folder / "boundaries.zip", fields.values(), field=fields)
    yield Layer.FIELDS, folder / "fields.csv"

    points, kinds = zip(*land.WELLS.values(), strict=True)
    yield Layer.WELLS, _write(folder / "wells.csv", points, name=land.WELLS, well_type=kinds)
    yield Layer.CONDUITS, _write(folder / "sinkholes.kml", land.SINKHOLES.values(), name=land.SINKHOLES)
    yield Layer.CHANNELS, _write(folder / "channels.geojson", [land.CHANNEL], name=["Run to the swallet"])
    yield Layer.DEPRESSIONS, _write(folder / "depressions.geojson", [land.DEPRESSION], name=["The kettle"])
    yield Layer.STREAMS, _write(folder / "streams.geojson", [land.CREEK], name=["Made-up Creek"])
    yield Layer.LAKES, _write(folder / "lakes.geojson", [land.LAKE], name=["Made-up Lake"])
    yield Layer.WATER_CONDUITS, _write(folder / "ditches.kml", [land.DITCH], name=["Line ditch"])
    yield Layer.WETLANDS, _write(folder / "wetlands.geojson", [land.WETLAND], name=["The marsh"])

    dolomite = ["yes"] * len(bedrock)
    yield Layer.BEDROCK, _write(folder / "bedrock.gpkg", bedrock.values(), bedrock_ft=bedrock, silurian=dolomite)
    yield Layer.BEDROCK, _write(folder / "probes.csv", land.PROBES, bedrock_ft=land.PROBES.values())
    shapes, texture, slope, water = zip(*land.soils(), strict=True)
    yield Layer.SOILS, _write(folder / "soils.gpkg", shapes, texture=texture, slope_pct=slope, water_table_in=water)
    write_raster(folder / "elevation.tif", land.elevation())
    yield Layer.ELEVATION, folder / "elevation.tif"

    yield Layer.ROADS, _write(folder / "roads.geojson", roads.ROADS.values(), name=roads.ROADS)
    yield Layer.SECTIONS, _write(folder / "sections.geojson", roads.SECTIONS.values(), name=roads.SECTIONS)
    yield Layer.ENTRANCES, _write(folder / "entrances.geojson", roads.entrances(fields))


def _write(path: Path, shapes: Iterable[BaseGeometry], **columns: Iterable[object]) -> Path:
    placed = [land.on_the_ground(shape) for shape in shapes]
    write_features(path, path.stem, placed, {header: list(cells) for header, cells in columns.items()})
    return path
