"""A job for a machine: a prescription for the rate controller, or a KMZ for Google Earth or a phone."""

import zipfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, tostring

from spreadable.files.machines.prescription_files import (
    Prescription,
    polygons_in_degrees,
    write_isoxml,
    write_shapefile,
)
from spreadable.files.maps.layer_writer import NOT_XML, draw_in_kml
from spreadable.files.safe_writing import saving
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports import driver_words as wording
from spreadable.reports import job_sheet_report
from spreadable.reports.renderers.text_renderer import text_lines

DISPLAY_FOLDERS = {"Rx": "John Deere", "AgGPS/Prescriptions": "Trimble FM-1000", "SHP": "Müller-Elektronik"}
"""Where each display looks for a shapefile, other than at the top. The manual gives the source of each."""
_COLOURS = {"closed": "b00f1ddc", "lower": "70ea9e3e", "open": "40f8d0a0"}
"""Alpha, blue, green and red."""


def write_kmz(sheets: JobSheets, out: BinaryIO) -> None:
    """Write a KMZ. Each polygon is a placemark, with closed ground on top, since some readers drop holes and parts."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _named(root, "Document", f"{sheets.evaluation.farm.name}: job")
    for name, colour in _COLOURS.items():
        SubElement(SubElement(SubElement(document, "Style", id=name), "PolyStyle"), "color").text = colour
    for sheet in sheets.mapped:
        folder, told = _named(document, "Folder", sheet.field), _description(sheet)
        for rate, ground in reversed(sheet.ground.items()):
            for part in polygons_in_degrees(ground):
                name = f"{sheet.field}: {wording.rate(sheet, rate) if rate else wording.NO_GO}"
                mark = _named(folder, "Placemark", name)
                SubElement(mark, "description").text = told if rate else str(wording.SPILL)
                SubElement(mark, "styleUrl").text = (
                    "#closed" if not rate else "#lower" if rate < sheet.rate else "#open"
                )
                draw_in_kml(mark, part)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", tostring(root, "utf-8", xml_declaration=True))


def _named(parent: Element, tag: str, name: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "name").text = NOT_XML.sub(" ", name)
    return element


def _description(sheet: JobSheet) -> str:
    lines = (
        *(*wording.differences(sheet), *wording.emergency(sheet)),
        *(wording.day(sheet), *wording.way(sheet), wording.amount(sheet), *wording.keep_out(sheet)),
        *(wording.ONLY_IF, *wording.conditions(sheet), wording.STOP_IF, *wording.STOPS, wording.SPILL),
    )
    return "<br>".join(escape(str(line)) for line in lines)


def _prescription(sheet: JobSheet) -> Prescription:
    is_lowered = bool(sheet.asked and min(sheet.acres, default=0) < sheet.asked)
    return Prescription(sheet.field, sheet.unit, sheet.ground, f"below {sheet.asked:,g} asked" if is_lowered else "")


def _read_me(sheets: JobSheets) -> Iterator[str]:
    """Yield the lines of the zip's README: the job as text, and which folder is for which display."""
    if left_out := [each.field for each in sheets.sheets if each.is_beside_others or not each.is_mapped]:
        yield from (f"NOT IN THESE FILES, so use the job sheet: {', '.join(dict.fromkeys(left_out))}", "")
    yield from text_lines(job_sheet_report.document(sheets), every_row=True)
    yield from ("", "Unpack this on a USB stick. Each folder holds the same job:", "  TASKDATA: ISOBUS terminals")
    yield from (f"  {folder}: {display}" for folder, display in DISPLAY_FOLDERS.items())


def save_prescription(sheets: JobSheets, path: Path) -> None:
    """Write a shapefile, ISOXML, or a zip to unpack on a USB stick. Nothing is written unless all of it can be."""
    fields, ending = list(map(_prescription, sheets.for_machines)), path.suffix.lower()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if ending != ".shp":
            main = folder / ("TASKDATA/TASKDATA.XML" if ending == ".zip" else path.name)
            main.parent.mkdir(exist_ok=True)
            write_isoxml(main, sheets.evaluation.farm.name, fields)
        if ending != ".xml":
            write_shapefile(folder / f"{path.stem}.shp", fields)
        files = sorted(each for each in folder.rglob("*") if each.is_file())
        if ending == ".zip":
            with saving(path) as out, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("README.txt", "".join(f"{line}\r\n" for line in _read_me(sheets)))
                for file in files:
                    archive.write(file, file.relative_to(folder))
                    for display in DISPLAY_FOLDERS if file.parent == folder else ():
                        archive.write(file, f"{display}/{file.name}")
            return
        for file in files:
            with saving(path.with_name(file.name)) as out:
                out.write(file.read_bytes())
