"""The passes that machines logged: a row of facts for each field and day, with the ground that it covered."""

import struct
import zlib

import numpy as np

from spreadable.errors import InputError
from spreadable.facts.soil import field
from spreadable.facts.work import date
from spreadable.land.site import Raster
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows

_HEAD = struct.Struct("<iii?")


def packed(coverage: Raster, *, has_rates: bool) -> bytes:
    head = _HEAD.pack(int(coverage.west), int(coverage.north), coverage.values.shape[1], has_rates)
    return head + zlib.compress(coverage.values.astype("<f4").tobytes(), level=1)


def unpacked(blob: object) -> tuple[Raster, bool]:
    """The coverage; and whether it holds rates, rather than how many times each spot was covered."""
    try:
        assert isinstance(blob, bytes)
        west, north, width, has_rates = _HEAD.unpack_from(blob)
        values = np.frombuffer(zlib.decompress(blob[_HEAD.size :]), "<f4").astype(np.float32).reshape(-1, width)
    except (AssertionError, struct.error, zlib.error, ValueError):
        raise InputError("A row of the farm's tracks is damaged. Remove the track, and import it again.") from None
    return Raster(values, west, north, 1), has_rates


def occasions(rows: Rows) -> list[tuple[str, float]]:
    """Each row's field and day. A track and an entry of the log that share them are one application."""
    days = np.floor(rows[date].low).tolist()
    return [(name_key(rows[field].at(row)), day) for row, day in enumerate(days)]


def unlogged(tracks: Rows, log: Rows) -> Ints:
    """The passes that the log has no entry for. They count as applications of their own."""
    logged = set(occasions(log)) if tracks.size else set()
    return np.flatnonzero([each not in logged for each in occasions(tracks)])
