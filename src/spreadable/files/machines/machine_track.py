"""A machine's log as it was read, and then checked: where, when, how wide and how much at every point."""

import datetime as dt
import hashlib

import numpy as np
import polars as pl
import shapely
from msgspec import Struct
from pyproj import CRS

from spreadable.actions import Action, SetFact
from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import DAY, HOUR, WISCONSIN
from spreadable.facts.records import swath_ft
from spreadable.facts.work import rate_gal_ac, rate_ton_ac
from spreadable.files.maps import projections
from spreadable.land.site import FOOT, Shapes
from spreadable.logic.columns import Floats, Ints, Mask


class Track(Struct, frozen=True):
    file: str
    lines: Ints
    """Each point's row or record."""
    points: Floats
    """East and north, in `crs`. NaN where the GPS had no fix."""
    crs: CRS
    polygons: Shapes | None = None
    """The polygons covered, if the machine logged those. `points` then holds their centres."""
    gps_time: Floats | None = None
    clock: Floats | None = None
    """The terminal's clock. This and `gps_time` are local times, in seconds since 1970."""
    rates: Floats | None = None
    unit: str | None = None
    working: Floats | None = None
    """The machine's work state at each point: 0 where it was shut off."""
    widths_m: Floats | None = None
    sections: Ints | None = None
    warnings: list[Problem] = []
    unclear_date: Problem | None = None
    """The ambiguous date, if any, for which `gps_time` or `clock` could not be read."""

    def refusal(self, message: str, cure: str, *actions: Action, point: int | None = None) -> InputError:
        row = None if point is None else self.lines.item(point)
        return Problem(message, cure, self.file, row=row, actions=actions).error()


def on_the_local_clock(utc: Floats) -> Floats:
    """Convert seconds since 1970 from UTC to Wisconsin's clock. A time that no calendar has becomes NaN."""
    millis = pl.Series(np.where(np.abs(utc) < 1e11, utc, np.nan) * 1_000, nan_to_null=True).cast(pl.Int64)
    local = millis.cast(pl.Datetime("ms", "UTC")).dt.convert_time_zone(WISCONSIN.key).dt.replace_time_zone(None)
    return np.asarray(local.cast(pl.Int64).cast(pl.Float64).to_numpy() / 1_000)


def spoken_time(seconds: float) -> str:
    return f"{dt.datetime(1970, 1, 1) + dt.timedelta(seconds=seconds):%Y-%m-%d %H:%M}"


NO_POSITIONS = "It logs no positions, so it cannot show where manure went."
_FASTEST = 45
"""The greatest believable speed in metres a second, which is 100 mph."""
_LEAST_LEAP = 50
_EARLIEST = 946_684_800
"""The earliest believable time, 1 January 2000. A GPS week rollover puts a receiver about 20 years behind."""
_LONGEST_PAUSE = 180 * DAY
_SKIP = SetFact("skip_wild_points", "yes")


class TrackSettings(Struct, frozen=True):
    """What the user says of a track."""

    swath_ft: float | None = None
    day: int | None = None
    skip_wild_points: bool = False


class CheckedTrack(Struct, frozen=True):
    """A track's usable points in EPSG:3071, in the order driven, one section after another."""

    points: Floats
    polygons: Shapes | None
    time: Floats
    rates: Floats
    """0 where the machine was off. If it logged no rate, 1 wherever it was on."""
    unit: str | None
    widths: Floats
    joined: Mask
    """For each point but the last, whether the next one continues it: in the same section, and within an hour."""
    warnings: list[Problem]

    @property
    def fingerprint(self) -> bytes:
        """A hash that is the same for two copies of one log, however each was saved."""
        columns = (self.points.round(1), self.time.round(), self.rates.round(2), self.widths.round(2))
        return hashlib.sha256(b"".join(each.astype(float).tobytes() for each in columns)).digest()


def check_track(track: Track, given: TrackSettings, now: float) -> CheckedTrack:
    """Return the track with a place, time, rate and width at each point. Wild points are refused or skipped."""
    if not (np.isfinite(track.points).all(axis=1) & track.points.any(axis=1)).any():
        raise track.refusal(NO_POSITIONS, "Check the terminal's GPS, and enter this job in the log.")
    warnings = list(track.warnings)
    rates, time = _rates(track), _time(track, given, warnings)
    points = projections.moved_points(track.points, track.crs, projections.STATE)
    placed = np.asarray(shapely.contains_xy(projections.REGION, points))
    if not placed.any():
        east, north = track.points[np.isfinite(track.points).all(axis=1).argmax()]
        where = f"It holds {len(points):,} points, and none is in Wisconsin: they begin at {north:.4f}, {east:.4f}."
        raise track.refusal(" ".join([where, *(each.message for each in warnings)]), "Check that it is the right file.")

    sections = np.zeros(len(points), np.int64) if track.sections is None else track.sections
    order = np.lexsort((time, sections))
    faults = {
        "has no position in Wisconsin": ~placed,
        "has no time, or one that cannot be right": ~_is_timely(time, now),
        "lies far off the track, which no machine could reach in the time": _leaps(
            track, points, time, order[placed[order]]
        ),
    }
    for fault, wild in faults.items():
        if (wild_and_on := wild & (rates > 0)).any():
            first, count = int(wild_and_on.argmax()), int(wild_and_on.sum())
            if not given.skip_wild_points:
                more = f" So do {count - 1:,} more." * (count > 1)
                clock = "If the clock was wrong, give the job's date. " * ("time," in fault)
                raise track.refusal(
                    f"This point {fault}.{more}", f"{clock}Such points can be left out.", _SKIP, point=first
                )
            message = f"Left out: {count:,} of the points, like this one, which {fault}."
            warnings.append(Problem(message, file=track.file, row=track.lines.item(first)))
        order = order[~wild[order]]

    polygons = None if track.polygons is None else projections.moved(track.polygons[order], track.crs)
    joined = (np.diff(sections[order]) == 0) & (np.abs(np.diff(time[order])) < HOUR)
    widths = _widths(track, given, rates)[order]
    return CheckedTrack(points[order], polygons, time[order], rates[order], track.unit, widths, joined, warnings)


def _rates(track: Track) -> Floats:
    rates = np.ones(len(track.points)) if track.rates is None else track.rates
    rates = rates if track.working is None else np.where(track.working == 0, 0, rates)
    plausible = (rate_ton_ac if track.unit == "ton/ac" else rate_gal_ac).plausible
    if track.unit and 0 < np.nanmax(rates, initial=0) < plausible.low:
        raise track.refusal(f"Its rates are too low to be {track.unit}.", "Check their unit, and their decimal mark.")
    most = plausible.high
    if (absurd := ~((rates >= 0) & (rates <= most))).any():
        message = f"The rate is missing, or is not from 0 to {most:,} {track.unit}."
        raise track.refusal(message, "Correct it. Write 0 where the machine was off.", point=int(absurd.argmax()))
    return rates


def _time(track: Track, given: TrackSettings, warnings: list[Problem]) -> Floats:
    """Return each point's time: the user's date, or else the GPS's time, or else the terminal's clock."""
    gps, clock = (None if each is None or np.isnan(each).all() else each for each in (track.gps_time, track.clock))
    time = clock if gps is None else gps
    if gps is not None and clock is not None and (both := np.isfinite(gps + clock)).any():
        ahead = float(np.median((clock - gps)[both]))
        time = np.where(np.isnan(gps), clock - ahead, gps)
        if abs(ahead) > HOUR / 2 and (clock[both] % DAY).any():
            message = f"The terminal's clock is {abs(ahead) / HOUR:,.0f} hours from GPS time."
            warnings.append(
                Problem(f"{message} GPS time is used: {spoken_time(gps[both][0])}, Central.", file=track.file)
            )
    if given.day is not None:
        return np.full(len(track.points), float(given.day * DAY))
    if time is None and track.unclear_date:
        raise track.unclear_date.error()
    if time is None:
        raise track.refusal("It has no times.", "Give its day.", SetFact("date", "2026-10-14"))
    return time


def _is_timely(time: Floats, now: float) -> Mask:
    timely = (time >= _EARLIEST) & (time <= now + 2 * 365 * DAY)
    return timely & (np.abs(time - np.median(time[timely])) < _LONGEST_PAUSE) if timely.any() else timely


def _leaps(track: Track, points: Floats, time: Floats, order: Ints) -> Mask:
    """Return the points that are far from both neighbours while those are near each other, and any far-off end."""
    wild = np.zeros(len(points), np.bool_)
    if len(order) < 4 or track.polygons is not None:
        return wild
    path, seconds = points[order], np.abs(np.diff(time[order]))
    steps, across = np.hypot(*np.diff(path, axis=0).T), np.hypot(*(path[2:] - path[:-2]).T)
    far = (steps > max(_LEAST_LEAP, 10 * np.median(steps))) & ~(steps < _FASTEST * seconds)
    wild[order[1:-1]] = far[:-1] & far[1:] & (across < np.minimum(steps[:-1], steps[1:]) / 2)
    for end, step, inner in ((0, 0, 1), (-1, -1, -2)):
        wild[order[end]] = far[step] and not far[inner] and steps[step] > 20 * _LEAST_LEAP
    return wild


def _widths(track: Track, given: TrackSettings, rates: Floats) -> Floats:
    if track.polygons is not None:
        return np.zeros(len(rates))
    cure = "Give the swath, in feet.", SetFact(swath_ft.name, "40")
    if track.widths_m is None and not given.swath_ft:
        raise track.refusal("It does not say how wide the machine spreads.", *cure)
    widths = np.zeros(len(rates)) if track.widths_m is None else track.widths_m
    widths = np.where(widths > 0, widths, (given.swath_ft or 0) * FOOT)
    if (absurd := (rates > 0) & ((widths <= 0) | (widths > swath_ft.plausible.high * FOOT))).any():
        raise track.refusal("The swath is missing, or too wide to be true.", *cure, point=int(absurd.argmax()))
    return widths
