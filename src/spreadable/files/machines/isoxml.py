"""Reads machines' XML and GPX tracks, and lists the ISOBUS data codes (DDIs) of rates."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import parse

from spreadable.errors import InputError
from spreadable.files import opening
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


def whole_number(element: Element, attribute: str, base: int = 10) -> int:
    try:
        return int(element.get(attribute) or "0", base)
    except ValueError:
        raise InputError(
            f"The task data has a {element.tag} whose {attribute} is not a number. {EXPORT_AGAIN}"
        ) from None
