"""A job for a machine: a prescription for the rate controller, or a KMZ for Google Earth or a phone."""

import zipfile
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

_COLOURS = {"closed": "b00f1ddc", "lower": "70ea9e3e", "open": "40f8d0a0"}
"""Alpha, blue, green and red."""


def write_kmz(orders: JobSheets, out: BinaryIO) -> None:
    """Some readers drop holes and multiple shapes. So each part stands alone, and closed ground is on top."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _named(root, "Document", f"{orders.evaluation.farm.name}: job")
    for name, colour in _COLOURS.items():
        SubElement(SubElement(SubElement(document, "Style", id=name), "PolyStyle"), "color").text = colour
    for order in orders.sheets:
        folder, told = _named(document, "Folder", order.field), _description(order)
        for rate, ground in reversed(order.ground.items()):
            for part in polygons_in_degrees(ground):
                name = f"{order.field}: {wording.rate(order, rate) if rate else wording.NO_GO}"
                mark = _named(folder, "Placemark", name)
                SubElement(mark, "description").text = told if rate else str(wording.SPILL)
                SubElement(mark, "styleUrl").text = (
                    "#closed" if not rate else "#lower" if rate < order.rate else "#open"
                )
                draw_in_kml(mark, part)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", tostring(root, "utf-8", xml_declaration=True))


def _named(parent: Element, tag: str, name: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "name").text = NOT_XML.sub(" ", name)
    return element


def _description(order: JobSheet) -> str:
    lines = (
        *(wording.day(order), *wording.way(order), wording.amount(order)),
        *(wording.ONLY_IF, *wording.conditions(order), wording.STOP_IF, *wording.STOPS, wording.SPILL),
    )
    return "<br>".join(escape(str(line)) for line in lines)


def save_prescription(orders: JobSheets, path: Path) -> None:
    """A zip holds both formats. Nothing is written unless all of it can be."""
    fields, ending = [Prescription(each.field, each.unit, each.ground) for each in orders.sheets], path.suffix.lower()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if ending != ".shp":
            main = folder / ("TASKDATA/TASKDATA.XML" if ending == ".zip" else path.name)
            main.parent.mkdir(exist_ok=True)
            write_isoxml(main, orders.evaluation.farm.name, fields)
        if ending != ".xml":
            write_shapefile(folder / f"{path.stem}.shp", fields)
        files = sorted(each for each in folder.rglob("*") if each.is_file())
        if ending == ".zip":
            with saving(path) as out, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
                for file in files:
                    archive.write(file, file.relative_to(folder))
            return
        for file in files:
            with saving(path.with_name(file.name)) as out:
                out.write(file.read_bytes())
