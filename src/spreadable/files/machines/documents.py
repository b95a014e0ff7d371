"""XML from a machine, and the tracks in a GPX file."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import parse

from spreadable.errors import InputError
from spreadable.files.sheets import limits


def parsed(path: Path) -> Element:
    limits.check_bytes(path.name, path.stat().st_size)
    try:
        root: Element | None = parse(path).getroot()
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"{path.name} is cut off or damaged ({error}). Export it again.") from None
    assert root is not None
    return root


def gpx_table(path: Path) -> pl.DataFrame:
    """A row for each point. Each segment counts as a section, so that no swath joins two."""
    rows = [
        (point.get("lat"), point.get("lon"), point.findtext("{*}time"), str(number))
        for number, segment in enumerate(parsed(path).iterfind(".//{*}trkseg"))
        for point in segment.iterfind("{*}trkpt")
    ]
    return pl.DataFrame(rows, dict.fromkeys(("latitude", "longitude", "gps time", "section"), pl.String), orient="row")
