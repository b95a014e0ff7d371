"""Reads a laboratory's soil tests in Modus 1 XML."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import polars as pl

from spreadable.errors import InputError
from spreadable.files import opening
from spreadable.files.tables.cell_grid import CellGrid
from spreadable.files.xml_files import parse_xml

MOST_BYTES = 50_000_000
_ELEMENTS = ("p", "k", "om", "ph")


def read_modus(path: Path) -> CellGrid:
    """Return Modus 1 XML as a grid, with a row for each depth of each sample, and method codes in the headers."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is over the limit of {MOST_BYTES // 10**6} MB for XML. Export fewer fields.")
    samples = [sample for event in parse_xml(path).iterfind(".//{*}Event") for sample in _samples(event)]
    if not samples:
        raise InputError(f"{path.name} holds no Modus soil samples. Ask the laboratory for Modus 1 XML, or for CSV.")
    header = list(dict.fromkeys(name for sample in samples for name, cell in sample.items() if cell))
    opening.check_shape(path.name, len(samples), len(header))
    rows = [header, *([sample.get(name) or None for name in header] for sample in samples)]
    schema = dict.fromkeys(map(str, range(len(header))), pl.String)
    return CellGrid(path.name, pl.DataFrame(rows, schema, orient="row"), first_line=0)


def _text(element: Element, name: str) -> str:
    return element.findtext(f".//{{*}}{name}", "").strip()


def _samples(event: Element) -> Iterator[dict[str, str]]:
    field = event.find(".//{*}FMISProfile/{*}Field")
    shared = {
        "Field": "" if field is None else (field.text or "").strip() or field.get("ID", ""),
        "Date": (_text(event, "EventDate") or _text(event, "ReceivedDate"))[:10],
    }
    depths = {
        each.get("DepthID"): f"{_text(each, 'StartingDepth')} to {_text(each, 'EndingDepth')}"
        for each in event.iterfind(".//{*}DepthRef")
    }
    for sample in event.iterfind(".//{*}SoilSample"):
        for depth in sample.iterfind(".//{*}Depth"):
            place = {"Sample": _text(sample, "SampleNumber"), "Depth": depths.get(depth.get("DepthID"), "")}
            yield shared | place | dict(_results(depth))


def _results(depth: Element) -> Iterator[tuple[str, str]]:
    for result in depth.iterfind(".//{*}NutrientResult"):
        element, unit = _text(result, "Element"), _text(result, "ValueUnit")
        if element.lower() in _ELEMENTS:
            method = _text(result, "ModusTestID") or ("by no stated method" if len(element) == 1 else "")
            header = f"{element} {method}" if unit.lower() in ("", "none") else f"{element} {method} ({unit})"
            yield header, _text(result, "Value")
