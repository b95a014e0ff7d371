"""Reads ISOXML time logs as tracks. A terminal may split one pass over several logs, which are joined."""

import datetime as dt
import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import DAY
from spreadable.files.machines.isoxml import EXPORT_AGAIN, whole_number
from spreadable.files.machines.isoxml_devices import DeviceElement, Logged, MachineWork, read_device
from spreadable.files.machines.machine_track import NO_POSITIONS, Track, on_the_local_clock
from spreadable.files.maps.projections import DEGREES
from spreadable.files.xml_files import parse_xml
from spreadable.logic.columns import Floats, Ints
from spreadable.logic.units import day_number

_POSITION = {"A": "i", "B": "i", "C": "i", "D": "B", "E": "H", "F": "H", "G": "B", "H": "I", "I": "H"}
"""Struct codes of north, east, up, status, PDOP, HDOP, satellites, GPS time and date. Logged if empty in the header."""
_VALUE = struct.Struct("<Bi")
_FIRST_DAY = day_number(dt.date(1980, 1, 1))
_NO_FIX = (0, 14)
_SAME_PLACE = 5e-5
"""Two logs whose median distance apart is under this many degrees (about 5 m) were in the same place."""


class _TimeLog(Struct, frozen=True):
    file: str
    lines: Ints
    points: Floats
    gps_time: Floats
    clock: Floats
    """The terminal's clock. It is NaN where it was not logged, as are `points` and `gps_time`."""
    values: Logged

    @property
    def time(self) -> Floats:
        return self.gps_time if np.isnan(self.clock).any() else self.clock

    @property
    def has_positions(self) -> bool:
        return bool(np.isfinite(self.points).any())

    def latest_at(self, times: Floats) -> Ints:
        """Return the last record at or before each time, or -1."""
        order = np.argsort(self.time, kind="stable")
        return np.append(-1, order)[np.searchsorted(self.time[order], times, "right")]


def time_logs(folder: Path) -> list[Path]:
    return sorted(each for each in folder.rglob("*") if each.name.upper().startswith("TLG") and _ends(each, ".xml"))


def read_time_logs(headers: Sequence[Path]) -> list[Track]:
    """Return a track for each pass. A log with no position is left out with a warning, unless all are so."""
    tracks, placeless = list[Track](), list[_TimeLog]()
    for folder in dict.fromkeys(each.parent for each in headers):
        devices = _devices(folder)
        for logs in _passes([_read(each) for each in headers if each.parent == folder]):
            if logs[0].has_positions:
                tracks.append(_track(_joined(logs), devices))
            else:
                placeless += logs
    if not tracks:
        return [_track(each, []) for each in placeless]
    cure = "It is left out. If it was a job, enter it in the log."
    left_out = [Problem(NO_POSITIONS, cure, each.file) for each in placeless]
    return [replace(each, warnings=[*left_out, *each.warnings]) for each in tracks[:1]] + tracks[1:]


def _devices(folder: Path) -> list[DeviceElement]:
    files = (each for each in folder.iterdir() if each.stem.upper().startswith(("DVC", "TASKDATA")))
    return [read_device(device) for each in files if _ends(each, ".xml") for device in parse_xml(each).iter("DVC")]


def _passes(logs: Sequence[_TimeLog]) -> list[list[_TimeLog]]:
    """Return the logs grouped by pass, those with positions first."""
    passes: list[list[_TimeLog]] = []
    for log in sorted((each for each in logs if len(each.lines)), key=lambda each: not each.has_positions):
        if together := next((group for group in passes if any(_is_same_pass(each, log) for each in group)), None):
            together.append(log)
        else:
            passes.append([log])
    return passes


def _is_same_pass(one: _TimeLog, other: _TimeLog) -> bool:
    """Return whether two logs ran at the same time, and not in different places."""
    if not (one.time.min() < other.time.max() and other.time.min() < one.time.max()):
        return False
    sparse, dense = sorted((one, other), key=lambda each: len(each.lines))
    order = np.argsort(dense.time)
    there = [np.interp(sparse.time, dense.time[order], axis[order], np.nan, np.nan) for axis in dense.points.T]
    apart = np.hypot(*(sparse.points.T - there))
    return bool(np.isnan(apart).all() or np.nanmedian(apart) < _SAME_PLACE)


def _joined(logs: Sequence[_TimeLog]) -> _TimeLog:
    """Return one log with a record for each time that any has a position for, and the values of them all."""
    if len(logs) == 1:
        return logs[0]
    placed = [each for each in logs if each.has_positions]
    times, kept = np.unique(np.concatenate([each.time for each in placed]), return_index=True)
    values: dict[str, dict[int, Floats]] = {}
    for log in sorted(logs, key=lambda each: each.time.min()):
        latest = log.latest_at(times)
        for element, columns in log.values.items():
            held = values.setdefault(element, {})
            for ddi, column in columns.items():
                own = np.append(column, np.nan)[latest]
                held[ddi] = np.where(np.isnan(own), held.get(ddi, np.nan), own)
    return _TimeLog(
        " + ".join(each.file for each in logs),
        np.concatenate([each.lines for each in placed])[kept],
        np.concatenate([each.points for each in placed])[kept],
        np.concatenate([each.gps_time for each in placed])[kept],
        np.concatenate([each.clock for each in placed])[kept],
        values,
    )


def _track(log: _TimeLog, devices: Sequence[DeviceElement]) -> Track:
    work = MachineWork(devices, log.values, len(log.lines))
    return Track(
        log.file,
        log.lines,
        log.points,
        DEGREES,
        gps_time=log.gps_time,
        clock=log.clock,
        rates=work.rates,
        unit=work.unit,
        working=work.working,
        widths_m=work.widths_m,
        warnings=[Problem(each, file=log.file) for each in work.doubts],
    )


def _read(header: Path) -> _TimeLog:
    """Return a time log. Its XML header says which values each binary record holds."""
    binary = next((each for each in header.parent.iterdir() if each.stem == header.stem and _ends(each, ".bin")), None)
    if binary is None:
        raise InputError(f"{header.name} has no .BIN beside it. {EXPORT_AGAIN}")
    template = parse_xml(header)
    position = next((each.attrib for each in template.iter("PTN")), {})
    layout = {"time": "I", "day": "H"} if template.get("A") == "" else {}
    layout |= {name: code for name, code in _POSITION.items() if position.get(name) == ""}
    listed = template.findall("DLV")
    fixed, columns, size = _records(binary, layout, len(listed))

    values: dict[str, dict[int, Floats]] = {}
    for each, logged in zip(listed, columns, strict=True):
        column = np.where(np.isnan(logged), whole_number(each, "B"), logged) if each.get("B") else logged
        if not np.isnan(column).all():
            values.setdefault(each.get("C", ""), {})[whole_number(each, "A", 16)] = column
    fixed = dict.fromkeys((*_POSITION, "time", "day"), np.full(size, np.nan)) | fixed
    points = np.column_stack([fixed["B"], fixed["A"]]) / 1e7
    points[np.isin(fixed["D"], _NO_FIX)] = np.nan
    gps_time, clock = on_the_local_clock(_seconds(fixed["I"], fixed["H"])), _seconds(fixed["day"], fixed["time"])
    return _TimeLog(binary.name, np.arange(1, size + 1), points, gps_time, clock, values)


def _records(file: Path, layout: dict[str, str], listed: int) -> tuple[dict[str, Floats], list[Floats], int]:
    """Return the fixed part of each record, each listed value, and the count. A value holds until logged again."""
    data, head = file.read_bytes(), struct.Struct(f"<{''.join(layout.values())}B")
    heads, changes, at = [], [], 0
    try:
        while at < len(data):
            heads.append(fields := head.unpack_from(data, at))
            at += head.size
            for _ in range(fields[-1]):
                changes.append((len(heads) - 1, *_VALUE.unpack_from(data, at)))
                at += _VALUE.size
    except struct.error:
        raise InputError(f"{file.name} is cut off after about {len(heads):,} records. {EXPORT_AGAIN}") from None
    record, index, value = np.array(changes, np.int64).reshape(-1, 3).T
    if (index >= listed).any():
        raise InputError(
            f"{file.name}, record {record[index >= listed][0] + 1:,}, does not fit its header. {EXPORT_AGAIN}"
        )
    values = []
    for each in range(listed):
        latest = np.searchsorted(record[index == each], np.arange(len(heads)), "right")
        values.append(np.append(np.nan, value[index == each])[latest])
    return dict(zip(layout, np.array(heads, float).reshape(-1, len(layout) + 1).T, strict=False)), values, len(heads)


def _seconds(days: Floats, millis: Floats) -> Floats:
    return np.where((days == 0) | (days == 0xFFFF), np.nan, (days + _FIRST_DAY) * DAY + millis / 1_000)


def _ends(path: Path, ending: str) -> bool:
    return path.suffix.lower() == ending
