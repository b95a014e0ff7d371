"""A machine's log, as each format's reader hands it on."""

import datetime as dt
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from pyproj import CRS

from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import WISCONSIN
from spreadable.land.site import Shapes
from spreadable.logic.columns import Floats, Ints


@dataclass(frozen=True)
class Track:
    file: str
    lines: Ints
    """Each point's row or record."""
    points: Floats
    """East and north, in `crs`. NaN where the GPS had no fix."""
    crs: CRS
    polygons: Shapes | None = None
    """Where the machine logged the ground that it covered, each with its centre among the points."""
    gps_time: Floats | None = None
    clock: Floats | None = None
    """The terminal's own. Both are local, in seconds since 1970."""
    rates: Floats | None = None
    unit: str | None = None
    working: Floats | None = None
    """0 where it was shut off."""
    widths_m: Floats | None = None
    sections: Ints | None = None
    warnings: list[Problem] = field(default_factory=list)

    def refusal(self, message: str, cure: str, point: int | None = None) -> InputError:
        return InputError(str(Problem(message, cure, self.file, row=None if point is None else self.lines.item(point))))


def on_the_local_clock(utc: Floats) -> Floats:
    """From seconds since 1970 in UTC. NaN stays NaN, and so becomes a time that no calendar has."""
    millis = pl.Series(np.where(np.abs(utc) < 1e11, utc, np.nan) * 1_000, nan_to_null=True).cast(pl.Int64)
    local = millis.cast(pl.Datetime("ms", "UTC")).dt.convert_time_zone(WISCONSIN.key).dt.replace_time_zone(None)
    return np.asarray(local.cast(pl.Int64).cast(pl.Float64).to_numpy() / 1_000)


def spoken_time(seconds: float) -> str:
    return f"{dt.datetime(1970, 1, 1) + dt.timedelta(seconds=seconds):%Y-%m-%d %H:%M}"
