"""Modus 1 soil results, laid out as a table whose headers carry each result's method code and unit."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from spreadable.errors import InputError
from spreadable.files.sheets import limits
from spreadable.files.sheets.grid import Grid

MOST_BYTES = 50_000_000
_ELEMENTS = ("p", "k", "om", "ph")


def read_modus(path: Path) -> Grid:
    """A row for each depth of each sample, numbered from 1."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is over the limit of {MOST_BYTES // 10**6} MB for XML. Export fewer fields.")
    try:
        root = fromstring(path.read_bytes().lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise InputError(f"{path.name} declares a DTD or entities, which Modus has not. Take them out.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path.name} is damaged XML ({error}). Export it again.") from None
    samples = [sample for event in root.iterfind(".//{*}Event") for sample in _samples(event)]
    if not samples:
        raise InputError(f"{path.name} holds no Modus soil samples. Ask the laboratory for Modus 1 XML, or for CSV.")
    header = list(dict.fromkeys(name for sample in samples for name, cell in sample.items() if cell))
    limits.check_shape(path.name, len(samples), len(header))
    rows = [header, *([sample.get(name) or None for name in header] for sample in samples)]
    schema = dict.fromkeys(map(str, range(len(header))), pl.String)
    return Grid(path.name, pl.DataFrame(rows, schema, orient="row"), first_line=0)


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
