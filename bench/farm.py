"""Checks, the week and job sheets on a made-up farm of 150 fields, with every kind of layer."""

import datetime as dt
import json
from collections.abc import Iterator
from pathlib import Path

from timing import Timing, apart, command, seconds

ACROSS, DOWN, SIDE = 15, 10, 400
WEST, SOUTH = 706_000, 446_000
NOW = "2026-10-16T12:00:00+00:00"
JOB = [
    f"--set={each}"
    for each in ("method=injected", "depth_in=4", "pre_tillage_in=6", "rate_gal_ac=6000", "soil_condition=dry")
]
FACTS = {"cafo": "yes", "swqma_option": 1, "in_plan": "yes", "silurian": "yes", "risk_rank": "low"}
FACTS |= {"a2809_gal_ac": 20_000, "crop_cover": "none"}
CROPPED = {"soil_group": "loamy", "yield_potential": "high", "p_index": 2, "no_till_years": 0}
LOGGED = {"method": "injected", "depth_in": 4, "pre_tillage_in": 6, "soil_condition": "dry", "rain_24h_in": 0}
ROTATION = (
    {"crop": "corn silage", "yield_goal": 22},
    {"crop": "corn grain", "yield_goal": 180},
    {"crop": "soybean", "yield_goal": 50},
    {"crop": "wheat", "yield_goal": 80},
)
LAYERS = (
    "wells",
    "conduits",
    "channels",
    "depressions",
    "streams",
    "lakes",
    "water-conduits",
    "wetlands",
    "well-compensation-areas",
    "conduit-drainage",
)


def write_farm(folder: Path, scale: int = 1, facts: dict[str, object] = FACTS) -> None:
    """A larger one reaches further west."""
    import numpy as np
    import polars as pl
    import shapely

    from spreadable import Farm
    from spreadable.files.maps.layer_writer import write_features, write_raster
    from spreadable.land.site import Raster

    random, size = np.random.default_rng(1), np.array([across := ACROSS * scale, DOWN]) * SIDE
    farm, west = Farm.create(folder / "farm.gpkg", facts), WEST - (across - ACROSS) * SIDE

    def add(kind: str, shapes: object, **columns: object) -> None:
        write_features(folder / f"{kind}.gpkg", kind, np.asarray(shapes), columns)
        farm.import_(kind, folder / f"{kind}.gpkg")

    def scatter(count: int) -> np.ndarray:
        return random.uniform(-200, size + 200, (count * scale, 2)) + np.array([west, SOUTH])

    def patches(count: int) -> np.ndarray:
        frame = shapely.box(west - 300, SOUTH - 300, *(size + np.array([west, SOUTH]) + 300))
        return shapely.intersection(
            shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(scatter(count)))), frame
        )

    def meanders(count: int) -> list[shapely.LineString]:
        headings = random.uniform(0, 7, (count * scale, 1)) + np.cumsum(
            random.normal(0, 0.15, (count * scale, 150)), axis=1
        )
        steps = 15 * np.stack([np.cos(headings), np.sin(headings)], axis=2)
        return list(shapely.linestrings(scatter(count)[:, None] + np.cumsum(steps, axis=1)))

    x, y = (each.ravel() * SIDE for each in np.meshgrid(range(across), range(DOWN)))
    names = [f"Field {number}" for number in range(len(x))]
    add("fields", shapely.box(west + x, SOUTH + y, west + x + SIDE - 10, SOUTH + y + SIDE - 10), field=names)
    add("wells", shapely.points(scatter(60)), well_type=(["community"] + ["private"] * 59) * scale)
    add("conduits", shapely.points(scatter(8)))
    add("streams", meanders(6))
    add("lakes", shapely.buffer(shapely.points(scatter(2)), 120))
    add("bedrock", patches(60), bedrock_ft=random.choice(["0-2", "2-5", "5-20", "5-20", ">20"], 60 * scale).tolist())
    textures = random.choice(["silt loam", "loam", "clay loam"], 300 * scale).tolist()
    add("soils", patches(300), texture=textures, water_table_in=[">48"] * len(textures))
    east, north = np.meshgrid(*(np.arange(each + 2_000, step=10) for each in size))
    hills = 230 + 6 * np.sin(east / 170) * np.cos(north / 230) + 3 * np.sin((east + north) / 90)
    write_raster(folder / "dem.tif", Raster(hills.astype(np.float32), west - 1_000, SOUTH + size[1] + 1_000, 10))
    farm.import_("elevation", folder / "dem.tif")
    farm.confirm(*LAYERS)

    log = pl.DataFrame({"field": names * 2, "date": ["2026-04-20"] * len(names) + ["2026-10-14"] * len(names)})
    rates = pl.Series(random.integers(8, 30, log.height) * 500)
    log.with_columns(rate_gal_ac=rates, **{name: pl.lit(value) for name, value in LOGGED.items()}).write_csv(
        folder / "log.csv"
    )


def write_cropped_farm(folder: Path, scale: int, years: range) -> Path:
    """Write a farm whose rates come from its budget: analyses, crops and soil tests for `years`. Return its path."""
    import numpy as np

    from spreadable import Farm

    facts = {name: value for name, value in FACTS.items() if name != "a2809_gal_ac"}
    write_farm(folder, scale, facts | CROPPED)
    names, random = Farm(path := folder / "farm.gpkg").fields, np.random.default_rng(2)
    analysis = {"species": "dairy", "form": "liquid", "solids_pct": 6, "n": 24, "p2o5": 9, "k2o": 20}
    _import(path, "sources", [{"source": "Main pit", "date": f"{year}-01-15", **analysis} for year in years])
    crops = [
        {"field": name, "crop_year": year, **ROTATION[(place + year) % len(ROTATION)]}
        for place, name in enumerate(names)
        for year in range(years.start - 1, years.stop + 1)
    ]
    _import(path, "crops", crops)
    tests = [
        {"field": name, "date": f"{year - 1}-10-01", "p_ppm": int(random.integers(15, 60)), "k_ppm": 120, "om_pct": 3}
        for name in names
        for year in years[::4]
    ]
    _import(path, "soil-tests", tests)
    return path


def _import(farm: Path, kind: str, rows: list[dict[str, object]]) -> None:
    import polars as pl

    from spreadable import Farm

    pl.DataFrame(rows).write_csv(file := farm.with_name(f"{kind}.csv"))
    Farm(farm).import_(kind, file)


def decade(folder: Path) -> Path:
    """Write a farm of 600 fields with ten years of crops, soil tests and 30,000 passes, and return its path."""
    import numpy as np

    path, random = write_cropped_farm(folder, 4, years := range(2017, 2027)), np.random.default_rng(3)
    names = [f"Field {number}" for number in range(ACROSS * DOWN * 4)]
    passes = sorted(
        (dt.date(year, month, int(random.integers(1, 29))), name, int(random.integers(4, 16)) * 250)
        for name in names
        for year in years
        for month in (4, 5, 8, 9, 10)
    )
    rows = [
        {"field": name, "date": day, "source": "Main pit", "rate_gal_ac": rate, **LOGGED} for day, name, rate in passes
    ]
    _import(path, "log", rows)
    return path


def write_forecast(path: Path) -> None:
    """Showers in blocks of six hours for the whole week, and a frost on the last night."""

    def layer(unit: str, values: list[float]) -> dict[str, object]:
        starts = (dt.datetime.fromisoformat(NOW) + dt.timedelta(hours=6 * block) for block in range(len(values)))
        blocks = [
            {"validTime": f"{at.isoformat()}/PT6H", "value": value} for at, value in zip(starts, values, strict=True)
        ]
        return {"uom": f"wmoUnit:{unit}", "values": blocks}

    layers = {
        "quantitativePrecipitation": layer("mm", [0, 0, 0, 0, 0, 3, 14, 15] * 4),
        "temperature": layer("degC", [8] * 25 + [-2]),
    }
    path.write_text(json.dumps({"properties": {"updateTime": NOW, **layers}}))


def import_log(folder: Path) -> None:
    from spreadable import Farm

    Farm(folder / "farm.gpkg").import_("log", folder / "log.csv")


def in_one_process(folder: Path, fields: str) -> list[Timing]:
    from spreadable import Farm

    farm, job = Farm(folder / "farm.gpkg"), {**LOGGED, "date": "2026-10-26"}

    def check(run: int) -> object:
        return farm.check(set=job | {"field": f"Field {run}", "rate_gal_ac": 3_000}).results[0].headline

    def map_(run: int) -> object:
        return [each.verdict for each in farm.job_map(set=job | {"rate_gal_ac": 3_000 + 2_000 * run}).results]

    map_(0)
    return [
        Timing(f"{fields}: one job on one field, in a running process", seconds(check, 21)).within(0.05),
        Timing(f"{fields}: another job on the whole map, likewise", seconds(map_, 9)).within(0.3),
    ]


def measure(folder: Path, scale: int) -> Iterator[Timing]:
    apart(write_farm, folder, scale)
    write_forecast(folder / "forecast.json")
    fields, check = f"{ACROSS * DOWN * scale:,} fields", ("check", "log.csv", "--farm=farm.gpkg")
    yield command(f"{fields}: check to csv", folder, *check, "--format=csv").within(3, 0.5)
    for format_ in ("text", "json"):
        yield command(f"{fields}: check to {format_}", folder, *check, "--format", format_).within(5, 0.5)
    apart(import_log, folder)
    yield from apart(in_one_process, folder, fields)
    week = "week", "farm.gpkg", "--forecast=forecast.json", "--now", NOW, *JOB, "--format=json"
    yield command(f"{fields}: the week", folder, *week).within(4)
    for format_ in ("text", "json"):
        yield command(f"{fields}: the standing map as {format_}", folder, "map", "farm.gpkg", "--format", format_)
    sheets = "report", "farm.gpkg", "job-sheet", *JOB, "--set=date=2026-10-26", "-o", "sheets.pdf"
    yield command(f"{fields}: job sheets", folder, *sheets).within(30)
