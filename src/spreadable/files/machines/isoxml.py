"""Reads GPX tracks and ISOXML's numbers, and lists the ISOBUS data codes (DDIs) of rates."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import polars as pl

from spreadable.errors import InputError
from spreadable.files.xml_files import parse_xml
from spreadable.land.site import ACRE

LARGEST = 2**31 - 1
EXPORT_AGAIN = "Export the task from the terminal again."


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


def gpx_table(path: Path) -> pl.DataFrame:
    """Return a row for each point of a GPX file. Each segment counts as a section, so that no swath joins two."""
    rows = [
        (point.get("lat"), point.get("lon"), point.findtext("{*}time"), str(number))
        for number, segment in enumerate(parse_xml(path).iterfind(".//{*}trkseg"))
        for point in segment.iterfind("{*}trkpt")
    ]
    return pl.DataFrame(rows, dict.fromkeys(("latitude", "longitude", "gps time", "section"), pl.String), orient="row")


def whole_number(element: Element, attribute: str, base: int = 10) -> int:
    try:
        return int(element.get(attribute) or "0", base)
    except ValueError:
        raise InputError(
            f"The task data has a {element.tag} whose {attribute} is not a number. {EXPORT_AGAIN}"
        ) from None
