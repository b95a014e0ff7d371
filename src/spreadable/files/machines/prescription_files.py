"""Writes prescriptions, as a shapefile and as ISOXML (ISO 11783-10, version 3)."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
import shapely
from msgspec import Struct
from rasterio.features import rasterize
from rasterio.transform import Affine
from shapely import Geometry

from spreadable import __version__
from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.files.machines.isoxml import LARGEST, RATES
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.layer_writer import NOT_XML, through_gdal
from spreadable.files.maps.projections import DEGREES, STATE, moved
from spreadable.land.prescriptions import simplified

_CELL_NORTH, _CELL_EAST = 0.000018, 0.000025
"""The size of an ISOXML grid cell in degrees, about 2 m each way."""
_NAME_LENGTH = 32
_MOST_ZONES = 254


class Prescription(Struct, frozen=True):
    field: str
    unit: str
    ground: Mapping[float, Geometry]
    """The whole field, by rate."""
    note: str = ""
    """A few words for the display to show with the field's name."""

    @property
    def boundary(self) -> Geometry:
        return shapely.union_all(list(self.ground.values()))


def polygons_in_degrees(ground: Geometry) -> list[Geometry]:
    """Return the ground as valid polygons in WGS 84, which stay valid when written to eight decimals.

    Rings that touch or nearly touch on the state's map may cross once their corners are moved or rounded.
    """
    mended = shapely.make_valid(moved(shape_array([ground]), STATE, DEGREES), method="structure", keep_collapsed=False)
    return [each for each in shapely.get_parts(shapely.set_precision(mended, 1e-8)) if each.area]


def write_shapefile(path: Path, fields: Sequence[Prescription]) -> None:
    """Write plain polygons in WGS 84 that leave no gap, with the unit in the name of the rate's column."""
    if len({each.unit for each in fields}) > 1:
        raise InputError(
            "A shapefile holds gallons or tons, but not both. Choose fields of one kind.", GiveOption("fields")
        )
    parts = [
        (each.field, rate, part)
        for each in fields
        for rate, shape in simplified(each.ground).items()
        for part in shapely.get_parts(shape)
        if rate
    ]
    _refuse_overlaps(parts)
    frames = shapely.union_all([shapely.envelope(simplified({0: each.boundary})[0]) for each in fields])
    rest = shapely.difference(frames, shapely.union_all([part for _, _, part in parts]))
    polygons = [
        (name, rate, each) for name, rate, part in (*parts, ("", 0, rest)) for each in polygons_in_degrees(part)
    ]
    names, rates, shapes = zip(*polygons, strict=True)
    columns = {fields[0].unit.upper().replace("/", "_"): list(map(float, rates)), "FIELD": names}
    if any((notes := {each.field: each.note for each in fields}).values()):
        columns["NOTE"] = [notes.get(name, "") for name in names]
    through_gdal(path, path.stem, shape_array(shapes), columns, driver="ESRI Shapefile", crs="EPSG:4326")


def _refuse_overlaps(parts: Sequence[tuple[str, float, Geometry]]) -> None:
    shapes = shape_array(part for _, _, part in parts)
    for one, other in shapely.STRtree(shapes).query(shapes, "intersects").T.tolist():
        if parts[one][0] < parts[other][0] and shapely.intersection(shapes[one], shapes[other]).area > 1:
            name = parts[one][0]
            message = f'"{name}" overlaps "{parts[other][0]}". Write each its own file.'
            raise InputError(message, GiveOption("fields", name))


def write_isoxml(path: Path, farm: str, fields: Sequence[Prescription]) -> None:
    """Write a task for each field, with its grid in a file beside `path`."""
    root = Element(
        "ISO11783_TaskData",
        VersionMajor="3",
        VersionMinor="3",
        ManagementSoftwareManufacturer="Spreadable",
        ManagementSoftwareVersion=__version__,
        DataTransferOrigin="1",
    )
    SubElement(root, "CTR", A="CTR1", B=_designator(farm))
    SubElement(root, "FRM", A="FRM1", B=_designator(farm), I="CTR1")
    SubElement(root, "PDT", A="PDT1", B="Manure")
    for number, each in enumerate(fields, 1):
        _add_field(root, number, each)
        _add_task(root, number, each, path.parent)
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _designator(name: str) -> str:
    return NOT_XML.sub(" ", name)[:_NAME_LENGTH]


def _add_field(root: Element, number: int, field: Prescription) -> None:
    area = str(round(shapely.area(field.boundary)))
    element = SubElement(root, "PFD", A=f"PFD{number}", C=_designator(field.field), D=area, E="CTR1", F="FRM1")
    for part in polygons_in_degrees(shapely.simplify(field.boundary, 0.1)):
        polygon = SubElement(element, "PLN", A="1")
        for place, ring in enumerate(shapely.get_rings(part)):
            line = SubElement(polygon, "LSG", A="2" if place else "1")
            for east, north in ring.coords:
                SubElement(line, "PNT", A="2", C=f"{north:.9f}", D=f"{east:.9f}")


def _add_task(root: Element, number: int, field: Prescription, folder: Path) -> None:
    """Add a field's task and write its grid. Zone 0 has rate 0, and serves outside the field and with no GPS fix."""
    quantity, rates = RATES[field.unit], sorted({0.0, *field.ground})
    if rates[-1] * quantity.steps > LARGEST or len(rates) > _MOST_ZONES:
        raise InputError(
            f'ISOXML holds at most {math.floor(LARGEST / quantity.steps):,} {field.unit}, and "{field.field}" needs '
            f"{rates[-1]:,g}. Set a lower rate, or write only a shapefile, to a name that ends in .shp."
        )
    note = f", {field.note}" * bool(field.note)
    about = {
        "B": _designator(field.field[: max(_NAME_LENGTH - len(note), 12)] + note),
        "C": "CTR1",
        "D": "FRM1",
        "E": f"PFD{number}",
    }
    task = SubElement(root, "TSK", about, A=f"TSK{number}", G="1", H="0", I="0", J="0")
    for code, rate in enumerate(rates):
        zone = SubElement(task, "TZN", A=str(code), B=f"{rate:g} {field.unit}")
        SubElement(zone, "PDV", A=f"{quantity.setpoint:04X}", B=str(math.floor(rate * quantity.steps)), C="PDT1")

    bands = simplified(field.ground)
    shapes = dict(zip(bands, moved(shape_array(bands.values()), STATE, DEGREES), strict=True))
    west, south, east, north = np.round(shapely.bounds(moved(shape_array([field.boundary]), STATE, DEGREES)[0]), 7)
    rows, columns = math.ceil((north - south) / _CELL_NORTH), math.ceil((east - west) / _CELL_EAST)
    lowest_last = [(shapes[rate], rates.index(rate)) for rate in sorted(shapes, reverse=True)]
    upward = Affine(_CELL_EAST, 0, west, 0, _CELL_NORTH, south)
    cells = rasterize(lowest_last, (rows, columns), transform=upward, all_touched=True, dtype="uint8")
    (folder / f"GRD{number:05}.BIN").write_bytes(cells.tobytes())
    corner = {"A": f"{south:.7f}", "B": f"{west:.7f}", "C": f"{_CELL_NORTH:.6f}", "D": f"{_CELL_EAST:.6f}"}
    SubElement(task, "GRD", corner, E=str(columns), F=str(rows), G=f"GRD{number:05}", H=str(cells.size), I="1")
