"""Reads ISOXML time logs and GPX tracks, and lists the ISOBUS data codes (DDIs) that are used."""

import datetime as dt
import struct
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import numpy as np
import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import parse

from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import DAY
from spreadable.files import opening
from spreadable.files.machines.machine_track import Track, on_the_local_clock
from spreadable.files.maps.projections import DEGREES
from spreadable.land.site import ACRE
from spreadable.logic.columns import Floats
from spreadable.logic.units import day_number

LARGEST = 2**31 - 1
WORKING_WIDTH_MM = 67
WORK_STATE = 141


@dataclass(frozen=True)
class RateCodes:
    setpoint: int
    actual: int
    steps: float
    """In one of our units."""


RATES = {
    "gal/ac": RateCodes(1, 2, 3_785_411.784 * 100 / ACRE),  # A step is 0.01 mm³/m².
    "ton/ac": RateCodes(6, 7, 907_184_740 / ACRE),  # A step is 1 mg/m².
}


def parse_xml(path: Path) -> Element:
    opening.check_bytes(path.name, path.stat().st_size)
    try:
        root: Element | None = parse(path).getroot()
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"{path.name} is cut off or damaged ({error}). Export it again.") from None
    assert root is not None
    return root


def gpx_table(path: Path) -> pl.DataFrame:
    """Return a row for each point of a GPX file. Each segment counts as a section, so that no swath joins two."""
    rows = [
        (point.get("lat"), point.get("lon"), point.findtext("{*}time"), str(number))
        for number, segment in enumerate(parse_xml(path).iterfind(".//{*}trkseg"))
        for point in segment.iterfind("{*}trkpt")
    ]
    return pl.DataFrame(rows, dict.fromkeys(("latitude", "longitude", "gps time", "section"), pl.String), orient="row")


_POSITION = {"A": "i", "B": "i", "C": "i", "D": "B", "E": "H", "F": "H", "G": "B", "H": "I", "I": "H"}
"""North, east, up, status, two precisions, satellites, and the GPS's time and date. An empty one is in the records."""
_VALUE = struct.Struct("<Bi")
_FIRST_DAY = day_number(dt.date(1980, 1, 1))
_NO_FIX = (0, 14)
_AGAIN = "Export the task from the terminal again."


def time_logs(folder: Path) -> list[Path]:
    return sorted(each for each in folder.rglob("*") if each.name.upper().startswith("TLG") and _ends(each, ".xml"))


def read_time_log(header: Path) -> Track:
    """Return the track in a time log. Its XML header says which values each binary record holds."""
    beside = list(header.parent.iterdir())
    binary = next((each for each in beside if each.stem == header.stem and _ends(each, ".bin")), None)
    template = parse_xml(header)
    position = template.find("PTN")
    if binary is None or position is None or position.get("A") != "" or position.get("B") != "":
        raise InputError(f"{header.name} {'logs no positions' if binary else 'has no .BIN beside it'}. {_AGAIN}")
    layout = {"time": "I", "day": "H"} if template.get("A") == "" else {}
    layout |= {name: code for name, code in _POSITION.items() if position.get(name) == ""}
    listed = template.findall("DLV")
    fixed, values = _records(binary, layout, len(listed))

    by_ddi: dict[int, list[Floats]] = {}
    for element, column in zip(listed, values, strict=True):
        by_ddi.setdefault(_number(element, "A", 16), []).append(
            np.where(np.isnan(column), _number(element, "B"), column)
        )
    rates = [
        (unit, each.steps, by_ddi[ddi])
        for unit, each in RATES.items()
        for ddi in (each.actual, each.setpoint)
        if ddi in by_ddi
    ]
    unit, steps, of_parts = rates[0] if rates else (None, 1, [])
    several = Problem("It logs a rate for each part of the machine. The highest is used for all.", file=binary.name)

    points = np.column_stack([fixed["B"], fixed["A"]]) / 1e7
    points[np.isin(fixed.get("D", np.ones(len(points))), _NO_FIX)] = np.nan
    widths = by_ddi.get(WORKING_WIDTH_MM) or _stated_widths(beside, len(points))
    return Track(
        binary.name,
        np.arange(1, len(points) + 1),
        points,
        DEGREES,
        gps_time=on_the_local_clock(_seconds(fixed["I"], fixed["H"])) if {"H", "I"} <= fixed.keys() else None,
        clock=_seconds(fixed["day"], fixed["time"]) if "day" in fixed else None,
        rates=np.max(of_parts, axis=0) / steps if of_parts else None,
        unit=unit,
        working=np.max(by_ddi[WORK_STATE], axis=0) if WORK_STATE in by_ddi else None,
        widths_m=np.max(widths, axis=0) / 1_000 if widths else None,
        warnings=[several] * (len(of_parts) > 1),
    )


def _records(file: Path, layout: dict[str, str], listed: int) -> tuple[dict[str, Floats], list[Floats]]:
    """Return the fixed part of each record, and each listed value. A value holds until it is logged again."""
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
        raise InputError(f"{file.name} is cut off after about {len(heads):,} records. {_AGAIN}") from None
    record, index, value = np.array(changes, np.int64).reshape(-1, 3).T
    if (index >= listed).any():
        raise InputError(f"{file.name}, record {record[index >= listed][0] + 1:,}, does not fit its header. {_AGAIN}")
    values = []
    for each in range(listed):
        latest = np.searchsorted(record[index == each], np.arange(len(heads)), "right")
        values.append(np.append(np.nan, value[index == each])[latest])
    return dict(zip(layout, np.array(heads, float).reshape(-1, len(layout) + 1).T, strict=False)), values


def _seconds(days: Floats, millis: Floats) -> Floats:
    return np.where((days == 0) | (days == 0xFFFF), np.nan, (days + _FIRST_DAY) * DAY + millis / 1_000)


def _stated_widths(files: list[Path], size: int) -> list[Floats]:
    """Return the working widths in the machine's description, in mm, each repeated for `size` points."""
    documents = (
        parse_xml(each) for each in files if each.stem.upper().startswith(("DVC", "TASKDATA")) and _ends(each, ".xml")
    )
    properties = (each for document in documents for each in document.iter("DPT"))
    return [np.full(size, _number(each, "C")) for each in properties if _number(each, "B", 16) == WORKING_WIDTH_MM]


def _number(element: Element, attribute: str, base: int = 10) -> int:
    try:
        return int(element.get(attribute) or "0", base)
    except ValueError:
        raise InputError(f"The task data has a {element.tag} whose {attribute} is not a number. {_AGAIN}") from None


def _ends(path: Path, ending: str) -> bool:
    return path.suffix.lower() == ending
