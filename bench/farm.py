"""Time whole commands on a made-up farm of 150 fields, with every kind of layer.

python bench/farm.py
"""

import datetime as dt
import json
import tempfile
from pathlib import Path

from timing import HEADER, apart, timed

ACROSS, DOWN, SIDE = 15, 10, 400
WEST, SOUTH = 706_000, 446_000
NOW = "2026-10-16T12:00:00+00:00"
JOB = [
    f"--set={each}"
    for each in ("method=injected", "depth_in=4", "pre_tillage_in=6", "rate_gal_ac=6000", "soil_condition=dry")
]


def write_farm(folder: Path) -> None:
    import numpy as np
    import polars as pl
    import shapely

    from spreadable import Farm
    from spreadable.files.maps.writer import write_features, write_raster
    from spreadable.land.site import Raster

    random, size = np.random.default_rng(1), np.array([ACROSS, DOWN]) * SIDE
    facts = {"cafo": "yes", "swqma_option": 1, "in_plan": "yes", "silurian": "yes", "risk_rank": "low"}
    farm = Farm.create(folder / "farm.gpkg", facts | {"a2809_gal_ac": 20_000, "crop_cover": "none"})

    def add(kind: str, shapes: object, **columns: object) -> None:
        write_features(folder / f"{kind}.gpkg", kind, np.asarray(shapes), columns)
        farm.import_(kind, folder / f"{kind}.gpkg")

    def scatter(count: int) -> np.ndarray:
        return random.uniform(-200, size + 200, (count, 2)) + np.array([WEST, SOUTH])

    def patches(count: int) -> np.ndarray:
        frame = shapely.box(WEST - 300, SOUTH - 300, *(size + np.array([WEST, SOUTH]) + 300))
        return shapely.intersection(
            shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(scatter(count)))), frame
        )

    def meanders(count: int) -> list[shapely.LineString]:
        headings = random.uniform(0, 7, (count, 1)) + np.cumsum(random.normal(0, 0.15, (count, 150)), axis=1)
        steps = 15 * np.stack([np.cos(headings), np.sin(headings)], axis=2)
        return list(shapely.linestrings(scatter(count)[:, None] + np.cumsum(steps, axis=1)))

    x, y = (each.ravel() * SIDE for each in np.meshgrid(range(ACROSS), range(DOWN)))
    names = [f"Field {number}" for number in range(len(x))]
    add("fields", shapely.box(WEST + x, SOUTH + y, WEST + x + SIDE - 10, SOUTH + y + SIDE - 10), field=names)
    add("wells", shapely.points(scatter(60)), well_type=["community"] + ["private"] * 59)
    add("conduits", shapely.points(scatter(8)))
    add("streams", meanders(6))
    add("lakes", shapely.buffer(shapely.points(scatter(2)), 120))
    add("bedrock", patches(60), bedrock_ft=random.choice(["0-2", "2-5", "5-20", "5-20", ">20"], 60).tolist())
    textures = random.choice(["silt loam", "loam", "clay loam"], 300).tolist()
    add("soils", patches(300), texture=textures, water_table_in=[">48"] * 300)
    east, north = np.meshgrid(*(np.arange(each + 2_000, step=10) for each in size))
    hills = 230 + 6 * np.sin(east / 170) * np.cos(north / 230) + 3 * np.sin((east + north) / 90)
    write_raster(folder / "dem.tif", Raster(hills.astype(np.float32), WEST - 1_000, SOUTH + size[1] + 1_000, 10))
    farm.import_("elevation", folder / "dem.tif")
    farm.confirm("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")

    log = pl.DataFrame({"field": names * 2, "date": ["2026-04-20"] * len(names) + ["2026-10-14"] * len(names)})
    job = {"method": "injected", "depth_in": 4, "pre_tillage_in": 6, "soil_condition": "dry", "rain_24h_in": 0}
    rates = pl.Series(random.integers(8, 30, log.height) * 500)
    log.with_columns(rate_gal_ac=rates, **{name: pl.lit(value) for name, value in job.items()}).write_csv(
        folder / "log.csv"
    )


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


def write_track(path: Path) -> None:
    """Half a million points, a second and 2.5 m apart, with a jittery GPS and a noisy flow meter."""
    import numpy as np
    import polars as pl
    from pyproj import Transformer

    random, point = np.random.default_rng(2), np.arange(500_000)
    field, row, step = point // (31 * 150), point // 150 % 31, point % 150
    east = WEST + field // DOWN * SIDE + 8 + 2.5 * np.where(row % 2, 149 - step, step)
    north = SOUTH + field % DOWN * SIDE + 10 + 12.2 * row
    jitter = random.normal(0, 0.3, (2, len(point)))
    longitude, latitude = Transformer.from_crs(3071, 4326, always_xy=True).transform(
        *(jitter + np.array([east, north]))
    )
    times = np.datetime64("2026-10-20T13:00:00", "ms") + 1_000 * (point + field // 10 * (86_400 - 46_500))
    rates = random.normal(9_000, 300, len(point)).round()
    track = {"latitude": latitude, "longitude": longitude, "gps_time": times, "rate_gal_ac": rates, "swath_ft": 40}
    pl.DataFrame(track).write_csv(path)


def main() -> None:
    print(HEADER)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        apart(write_farm, folder)
        write_forecast(folder / "forecast.json")
        for format_ in ("text", "csv", "json"):
            timing = timed(folder, "check", "log.csv", "--farm", "farm.gpkg", "--format", format_)
            print(timing.row(f"Check to {format_}", 3, 0.5), flush=True)
        timed(folder, "import", "farm.gpkg", "log", "log.csv", runs=1)
        for format_ in ("text", "json"):
            timing = timed(
                folder, "week", "farm.gpkg", "--forecast=forecast.json", "--now", NOW, *JOB, "--format", format_
            )
            print(timing.row(f"Week to {format_}", 4), flush=True)
        timing = timed(
            folder, "report", "farm.gpkg", "job-sheet", *JOB, "--set=date=2026-10-26", "-o", "sheets.pdf", runs=3
        )
        print(timing.row("Job sheets", 30), flush=True)
        apart(write_track, folder / "track.csv")
        print(
            timed(folder, "import", "farm.gpkg", "track", "track.csv", *JOB, runs=3).row("Track", 15, 1.5), flush=True
        )
        print(timed(folder, "audit", "farm.gpkg", "-o", "audit.json", runs=3).row("Audit with that track", 15, 1.5))


if __name__ == "__main__":
    main()
