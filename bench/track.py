"""A machine's track of half a million points, on the made-up farm of 150 fields."""

from collections.abc import Iterator
from pathlib import Path

from farm import DOWN, JOB, SIDE, SOUTH, WEST, write_farm
from timing import Timing, apart, command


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


def measure(folder: Path) -> Iterator[Timing]:
    apart(write_farm, folder)
    apart(write_track, folder / "track.csv")
    importing = "import", "farm.gpkg", "track", "track.csv", *JOB
    yield command("Importing a track of 500,000 points", folder, *importing).within(15, 1.5)
    yield command("The audit with that track", folder, "audit", "farm.gpkg", "-o", "audit.json").within(15, 1.5)
