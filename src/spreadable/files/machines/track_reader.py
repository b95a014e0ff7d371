"""Reads a machine's as-applied file, whatever its format and the names that its terminal gives the columns."""

import json
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pyogrio
import shapely
from msgspec.structs import replace
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from spreadable.actions import NameColumn, SetFact
from spreadable.errors import InputError, Problem
from spreadable.files.cells.date_cells import date_order, with_iso_dates
from spreadable.files.cells.number_cells import unit_named
from spreadable.files.cells.words import Unreadable, key, listed, squeezed
from spreadable.files.machines.isoxml_logs import read_time_logs, time_logs
from spreadable.files.machines.machine_track import Track, on_the_local_clock
from spreadable.files.maps import projections
from spreadable.files.maps.datasets import Dataset, MapFormat, opened, unpacked
from spreadable.files.maps.gdal_layers import every_row, safe_geojson
from spreadable.files.maps.layer_request import LayerRequest
from spreadable.files.opening import decode
from spreadable.files.tables.headers import HeaderPattern, Headers, TableSchema, stand_in
from spreadable.files.tables.table_layout import meanings
from spreadable.files.tables.table_reader import read_grids
from spreadable.files.xml_files import parse_xml
from spreadable.land.site import FOOT, Layer
from spreadable.logic.columns import Floats
from spreadable.logic.units import FEET, GAL_PER_ACRE, TON_PER_ACRE, Quantity, Unit

_TARGET = "(?:target|tgt|control)(?:rate?)?"
_NAMES = {
    "latitude": ("lat(?:itude)?(?:deg|dd)?", "y|northing"),
    "longitude": ("(?:lon|lng|long|longitude)(?:deg|dd)?", "x|easting"),
    "gps_time": ("isotime|(?:gps|utc)(?:date)?time(?:stamp)?|(?:date)?time(?:stamp)?utc|utc",),
    "gps_date": ("(?:gps|utc)date",),
    "time": ("(?:local|terminal)?(?:date)?time(?:stamp)?(?:local)?|clock",),
    "date": ("(?:local)?date",),
    "rate": (
        "(?:as)?applied(?:rate?)?|actual(?:rate?)?|app(?:lication)?rate|rtapd(?:liq|ms)?",
        "rate|",
        _TARGET,
    ),
    "swath": ("(?:swath|spread|implement|boom)(?:wi?dth|wid)?|working(?:wi?dth|wid)|swthwdth|width",),
    "section": ("section(?:id)?",),
    "working": ("(?:work|applying|spreading|master|section)?(?:state|status)|working|applying|spreading|on|onoff",),
}
"""For each kind of column, the patterns of its header without its unit, the best first."""
_TRIMBLE_SWATH = "swathwdth"
_OFF = ("0", "0.0", "off", "no", "n", "false", "stopped", "closed", "up")
_STAMPS = (
    *("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y/%m/%d %H:%M:%S%.f", "%Y/%m/%d"),
    *("%Y-%m-%d %I:%M:%S%.f %p", "%Y-%m-%d %I:%M %p"),
    *("%Y%m%d %H:%M:%S%.f", "%Y%m%d %H%M%S", "%Y%m%d"),
)
_OFFSET = r"(?:Z|UTC|[+-]\d\d:?\d\d)$"
_SURELY_GALLONS = 3_000
"""A unitless rate this high is read as gal/ac. A lower one may be tons, cubic metres or gallons a minute."""
_LIKELY_FEET, _SURELY_FEET = 20, 40
"""The least unitless width read as feet: if the rates are in US units, and otherwise. No boom is 40 m wide."""


def _header_words(header: str) -> Iterator[tuple[str, Unit | None]]:
    """Yield the header without spaces, whole and then split from each unit it may end in. Only a rate's may be bare."""
    words = key(header).split()
    for cut in range(len(words), -1, -1):
        unit = unit_named(" ".join(words[cut:])) if words[cut:] else None
        if (unit or not words[cut:]) and (cut or _is_rate(unit)):
            yield "".join(words[:cut]), unit


_PATTERNS = [HeaderPattern(stand_in(name), pattern) for name, patterns in _NAMES.items() for pattern in patterns]
_TRACK = TableSchema(
    "track", "Latitude, Longitude and Rate", bool, patterns=_PATTERNS, words=_header_words, chosen_by_pattern=True
)


def _is_rate(unit: Unit | None) -> bool:
    return unit is not None and unit.dimension in (GAL_PER_ACRE.dimension, TON_PER_ACRE.dimension)


class _TrackColumns:
    def __init__(self, file: str, cells: pl.DataFrame, lines: np.ndarray, chosen: Mapping[str, str]) -> None:
        """`chosen` says what some headers mean, as in "rate (L/ha)"."""
        self._file, self._cells, self._lines = file, cells, lines
        self._found: dict[str, tuple[int, str, Unit | None]] = {}
        headers = Headers(_TRACK, chosen)
        for header in cells.columns:
            if (meaning := headers.read(header)) and meaning.facts:
                name, best = meaning.facts[0].name, (meaning.rank, header, meaning.unit)
                self._found[name] = min(self._found.get(name, best), best, key=lambda each: each[0])
        self.warnings: list[Problem] = []
        self._unclear_date: Problem | None = None

    def __contains__(self, name: str) -> bool:
        return name in self._found

    def numbers(self, name: str) -> Floats:
        """Return a column as numbers, with NaN for an empty cell."""
        cells = self._cells[self._found[name][1]]
        if cells.dtype.is_numeric():
            return cells.cast(pl.Float64).to_numpy().copy()
        texts = cells.cast(pl.String).str.strip_chars().replace(["", "NA", "NaN", "null", "NULL"], None)
        texts = texts.str.replace("^[\u2010-\u2014\u2212]", "-")
        grouped = texts.str.contains(r"^\d{1,3}(,\d{3})+(\.\d*)?$") & (name == "rate")
        plain = texts.str.replace_all(",", "").zip_with(grouped.fill_null(False), texts.str.replace(",", "."))
        values = plain.cast(pl.Float64, strict=False)
        self._refuse(texts, values, "is not a number")
        return values.to_numpy().copy()

    def _refuse(self, texts: pl.Series, values: pl.Series, fault: str) -> None:
        if len(bad := (texts.is_not_null() & values.is_null()).arg_true()):
            message, row = f'"{texts[bad[0]][:40]}" {fault}.', self._lines.item(bad[0])
            raise Problem(message, "Correct it, or delete the row.", self._file, None, row, texts.name).error()

    def described(self, track: Track) -> Track:
        """Return `track` with the times, rates, widths and sections in the columns."""
        gps_time, clock = self._times("gps_date", "gps_time", utc=True), self._times("date", "time", utc=False)
        rates, unit = self._rates() if "rate" in self else (None, None)
        working = ~self._texts("working").str.to_lowercase().is_in(_OFF).fill_null(False) if "working" in self else None
        return replace(
            track,
            gps_time=gps_time,
            clock=clock,
            rates=rates,
            unit=unit,
            working=None if working is None else working.cast(pl.Float64).to_numpy(),
            widths_m=self._widths() if "swath" in self else None,
            sections=self._texts("section").fill_null("").rank("dense").to_numpy() if "section" in self else None,
            warnings=self.warnings,
            unclear_date=self._unclear_date,
        )

    def _texts(self, name: str) -> pl.Series:
        return self._cells[self._found[name][1]].cast(pl.String).str.strip_chars().replace("", None)

    def _times(self, day: str, time: str, *, utc: bool) -> Floats | None:
        """Return local seconds since 1970. A stamp's own offset overrules `utc`."""
        if time in self and (day in self or (utc and "date" in self)):
            days, times = self._texts(day if day in self else "date"), self._texts(time)
            texts = times if times.str.contains(r"\d[-/.]\d+[-/.]\d").any() else (days + " " + times).alias(times.name)
        elif time in self or day in self:
            texts = self._texts(time if time in self else day)
        else:
            return None
        if (seconds := texts.cast(pl.Float64, strict=False)).is_between(1e9, 1e13).all(ignore_nulls=False):
            return on_the_local_clock(np.asarray(seconds.to_numpy() / (1_000 if seconds[0] > 1e11 else 1)))
        offsets, stamps = texts.str.extract(rf":\d\d(?:\.\d+)? ?({_OFFSET})"), texts.str.replace(r"(\d)T(\d)", "$1 $2")
        stamps = stamps.str.replace(rf" ?{_OFFSET}", "").zip_with(offsets.is_not_null(), stamps)
        # A terminal may be set for any country. Only its clock shows that it keeps American habits.
        day_first, _ = date_order(stamps, foreign=not stamps.str.contains(r"(?i)[ap]m$").any())
        try:
            stamps = with_iso_dates(stamps, day_first)
        except Unreadable as why:
            row, action = self._lines.item(texts.is_not_null().arg_max() or 0), SetFact("date", "2026-10-14")
            self._unclear_date = Problem(
                why.message, "Give its day.", self._file, None, row, texts.name, actions=(action,)
            )
            return None
        parsed = pl.Series([None] * len(texts), dtype=pl.Datetime("ms"))
        for stamp in _STAMPS:
            if parsed.null_count() > texts.null_count():
                parsed = parsed.fill_null(stamps.str.to_datetime(stamp, time_unit="ms", strict=False))
        self._refuse(texts, parsed, "is not a date and time")
        local = parsed.cast(pl.Int64).cast(pl.Float64).to_numpy() / 1_000
        hhmm = offsets.str.replace(":", "").cast(pl.Int64, strict=False).fill_null(0).to_numpy()
        in_utc = local - np.sign(hhmm) * (np.abs(hhmm) // 100 * 3_600 + np.abs(hhmm) % 100 * 60)
        is_utc = offsets.is_not_null().to_numpy() | (utc & stamps.str.contains(r"[: ]").fill_null(False).to_numpy())
        return np.where(is_utc, on_the_local_clock(in_utc), local)

    def _rates(self) -> tuple[Floats, str]:
        (rank, header, unit), rates = self._found["rate"], self.numbers("rate")
        if rank >= 0 and _PATTERNS[rank].pattern == _TARGET:
            message = f'"{header}" is the rate that was asked for, not one that was measured.'
            self.warnings.append(Problem(message, file=self._file))
        if unit is None or not _is_rate(unit):
            if 0 < np.nanmax(rates, initial=0) < _SURELY_GALLONS:
                raise self._no_unit(header, "rate", "ton/ac", "gal/ac", "m3/ha")
            unit = GAL_PER_ACRE
            self._warn_of_unit(header, "gal/ac", "rate (L/ha)")
        ours = GAL_PER_ACRE if unit.dimension == GAL_PER_ACRE.dimension else TON_PER_ACRE
        return rates * Quantity(1, unit).to(ours), ours.symbol

    def _widths(self) -> Floats:
        (_, header, unit), widths = self._found["swath"], self.numbers("swath")
        if unit is not None and unit.dimension == FEET.dimension:
            return widths * Quantity(1, unit).to(FEET) * FOOT
        if squeezed(header) == _TRIMBLE_SWATH:
            self._warn_of_unit(header, "metres", "swath (ft)")
            return widths
        is_american = "rate" in self and self._found["rate"][2] in (GAL_PER_ACRE, TON_PER_ACRE)
        if 0 < np.nanmax(widths, initial=0) < (_LIKELY_FEET if is_american else _SURELY_FEET):
            raise self._no_unit(header, "swath", "ft", "m")
        self._warn_of_unit(header, "feet", "swath (m)")
        return widths * FOOT

    def _no_unit(self, header: str, name: str, *units: str) -> InputError:
        actions = tuple(NameColumn(header, f"{name} ({each})") for each in units)
        message = f'Say what unit "{header}" is in.'
        return Problem(message, f"It may be {listed(units, 'or')}.", self._file, actions=actions).error()

    def _warn_of_unit(self, header: str, unit: str, otherwise: str) -> None:
        message, action = f'"{header}" was read as {unit}.', NameColumn(header, otherwise)
        self.warnings.append(Problem(message, "If it is not, name its unit.", self._file, actions=(action,)))


_HEADER_WITHIN = 30
_AGAIN = "Export it from the terminal again."


def read_tracks(path: Path, crs: str | None = None, columns: Mapping[str, str] | None = None) -> list[Track]:
    """Return every log in a file, a folder or a zip. Raises `InputError` unless all of them are whole."""
    with TemporaryDirectory(prefix="spreadable-", ignore_cleanup_errors=True) as scratch:
        is_zip = path.suffix.lower() == ".zip" and zipfile.is_zipfile(path)
        try:
            found = _tracks(unpacked(path, Path(scratch)) if is_zip else path, path.name, crs, columns or {})
            tracks = [track for track in found if len(track.points)]
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror or error}. Check its name.") from None
    if not tracks:
        raise InputError(f"{path.name} holds no track. It needs a shapefile, a CSV, a GPX or an ISOXML time log.")
    return tracks


def _tracks(path: Path, name: str, crs: str | None, columns: Mapping[str, str]) -> Iterator[Track]:
    is_task = path.name.upper().startswith(("TASKDATA", "TLG")) and path.suffix.lower() in (".xml", ".bin")
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    if logs := time_logs(path.parent) if is_task else time_logs(path) if path.is_dir() else []:
        yield from read_time_logs(logs)
    elif gpx := [each for each in files if each.suffix.lower() == ".gpx"]:
        for each in gpx:
            table = _gpx_table(each)
            yield _of_table(each.name, table, np.arange(1, table.height + 1), None, {})
    elif not is_task and not any(each.name.upper() == "TASKDATA.XML" for each in files):
        system = projections.named_system(crs) if crs else None
        with opened(path) as sources:
            for source in sources:
                if source.format is MapFormat.TABLE:
                    yield from _of_sheets(source.path, system, columns)
                elif (about := _metadata(source.path)).get("ShapeDataType") != "Boundary":
                    yield _of_layer(
                        source, LayerRequest(Layer.FIELDS, name, None, system, {}, {}), {**_units(about), **columns}
                    )


def _gpx_table(path: Path) -> pl.DataFrame:
    """Return a row for each point of a GPX file. Each segment counts as a section, so that no swath joins two."""
    rows = [
        (point.get("lat"), point.get("lon"), point.findtext("{*}time"), str(number))
        for number, segment in enumerate(parse_xml(path).iterfind(".//{*}trkseg"))
        for point in segment.iterfind("{*}trkpt")
    ]
    return pl.DataFrame(rows, dict.fromkeys(("latitude", "longitude", "gps time", "section"), pl.String), orient="row")


def _of_sheets(path: Path, system: CRS | None, columns: Mapping[str, str]) -> Iterator[Track]:
    for grid in (each for each in read_grids(path) if not each.hidden):
        top = grid.cells.head(_HEADER_WITHIN).rows()
        meant = [{fact.name for each in meanings(row, Headers(_TRACK, columns)) for fact in each.facts} for row in top]
        place = next((at for at, names in enumerate(meant) if {"latitude", "longitude"} <= names), None)
        if place is None:
            raise InputError(
                f"{grid.file} has no latitude and longitude. Say which columns hold them.",
                NameColumn("North", "latitude"),
            )
        headers = {header: column for header, column in zip(top[place], grid.cells.columns, strict=True) if header}
        cells = grid.cells[place + 1 :].select(pl.col(column).alias(header) for header, column in headers.items())
        filled = cells.select(pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")).to_series()
        lines = np.arange(cells.height)[filled.to_numpy()] + grid.first_line + place + 1
        if grid.widths is not None and len(lines) and grid.widths[lines[-1] - grid.first_line] < grid.widths[place]:
            raise InputError(
                f"{grid.file} is cut off in row {lines[-1]:,}. {_AGAIN} Or delete that row, to keep the rest."
            )
        yield _of_table(grid.file, cells.filter(filled), lines, system, columns)


def _of_table(
    file: str, cells: pl.DataFrame, lines: np.ndarray, system: CRS | None, chosen: Mapping[str, str]
) -> Track:
    columns = _TrackColumns(file, cells, lines, chosen)
    if not cells.height:
        raise InputError(f"{file} holds no points. {_AGAIN}")
    points = np.column_stack([columns.numbers("longitude"), columns.numbers("latitude")])
    if system is None and np.median(np.abs(np.nan_to_num(points))) > 360:
        raise InputError(f"{file}: Its coordinates are not degrees. {projections.NAME_IT}", projections.GIVE_CRS)
    return columns.described(Track(file, lines, points, system or projections.DEGREES))


def _of_layer(source: Dataset, request: LayerRequest, chosen: Mapping[str, str]) -> Track:
    file = source.path.name
    if source.format in (MapFormat.KML, MapFormat.GEOTIFF):
        raise InputError(f"{file} is no track. Export it as a shapefile, a CSV, a GPX or ISOXML.")
    if source.format is MapFormat.ISOXML:
        raise InputError(f"{file} is task data. Import its whole TASKDATA folder, which holds the time logs.")
    dataset = safe_geojson(request, source.path) if source.format is MapFormat.GEOJSON else source.for_gdal
    try:
        with warnings.catch_warnings(action="ignore"):
            info = pyogrio.read_info(dataset)
            meta, _, wkb, values = pyogrio.raw.read(
                dataset, where=every_row(dataset, info), force_2d=True, datetime_as_string=True
            )
    except (DataSourceError, DataLayerError, UnicodeError) as error:
        raise InputError(f"{file} is cut off or damaged ({error}). {_AGAIN}") from None
    shapes = shapely.from_wkb(wkb, on_invalid="fix")
    sorts = set(shapely.get_dimensions(shapes).tolist())
    if not len(shapes):
        raise InputError(f"{file} holds no points. {_AGAIN}")
    if len(shapes) < (count := info["features"]) or shapes[-1] is None:
        raise InputError(f"{file} is cut off: some of its {count:,} records are missing. {_AGAIN}")
    if 1 in sorts or sorts >= {0, 2}:
        raise InputError(f"{file} must hold points or polygons, and only one of those. Export it so.")
    centres, lines = shapely.centroid(shapes), np.arange(1, len(shapes) + 1)
    points = shapely.bounds(centres)[:, :2]
    cells = pl.DataFrame([_series(name, column) for name, column in zip(meta["fields"], values, strict=True)])
    track = Track(file, lines, points, projections.system_of(request, meta["crs"]), shapes if 2 in sorts else None)
    return _TrackColumns(file, cells, lines, chosen).described(track)


def _series(name: str, column: np.ndarray) -> pl.Series:
    if column.dtype == object:
        return pl.Series(name, [each if each is None else str(each) for each in column.tolist()], pl.String)
    return pl.Series(name, column, nan_to_null=True)


def _metadata(shapefile: Path) -> dict[str, object]:
    """Return the JSON that John Deere's exports put beside a shapefile, which alone gives their units."""
    beside = (
        each
        for each in shapefile.parent.iterdir()
        if each.name.lower() == f"{shapefile.stem}-deere-metadata.json".lower()
    )
    try:
        return dict(json.loads(decode(next(beside).read_bytes())))
    except (StopIteration, ValueError, TypeError, RecursionError):
        return {}


def _units(metadata: Mapping[str, object]) -> dict[str, str]:
    """Return each column's header with its unit from that JSON, also under the 10 letters that a shapefile keeps."""
    attributes, found = metadata.get("DataAttributes"), dict[str, str]()
    for each in attributes if isinstance(attributes, list) else ():
        match each:
            case {"Name": str(name), "Unit": str(unit)} if not name.lower().startswith(("target", "control")):
                plain = re.sub(r"1([A-Za-z]+)-1$", r"/\1", unit)
                if Headers(_TRACK, {}).read(header := f"{name} ({plain})"):
                    found |= {name: header, name[:10]: header}
    return found
