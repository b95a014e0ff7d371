"""Sections of the Public Land Survey, from the state's service."""

from collections.abc import Iterable, Mapping

import shapely
from shapely import Geometry

from spreadable.files.cells.place_cells import Section
from spreadable.services.arcgis import Feature, FeatureLayer
from spreadable.services.client import Client
from spreadable.services.service_settings import Settings

_WEST = ("2", "W")


def find_section(wanted: Section, settings: Settings) -> dict[Section, Geometry]:
    """Return the shape of a section or township. If east or west is not given, there may be two matches."""
    numbers = {"township": wanted.township, "range": wanted.range}
    numbers |= {"section": wanted.number} if wanted.number else {}
    parts: dict[Section, list[Geometry]] = {}
    with Client(settings.http) as client:
        for source in settings.sections:
            layer = FeatureLayer(client, source)
            if layer.warnings:
                raise layer.warnings[0].error()
            for feature in layer.having(numbers):
                if found := section_in(feature.cells):
                    parts.setdefault(found._replace(number=wanted.number and found.number), []).append(feature.shape)
    return {
        section: shapely.GeometryCollection(shapes)
        for section, shapes in sorted(parts.items())
        if section == wanted._replace(side=wanted.side or section.side)
    }


def centres_of(sections: Iterable[Feature]) -> Geometry:
    """Return the centre of each section, and of each piece of one that a shore or a county line cuts."""
    groups: dict[Section | None, list[Geometry]] = {}
    for each in sections:
        groups.setdefault(section_in(each.cells), []).append(each.shape)
    shapes = [shape for pieces in groups.values() for shape in (*pieces, shapely.GeometryCollection(pieces))]
    return shapely.MultiPoint([shapely.centroid(each) for each in shapes])


def section_in(cells: Mapping[str, object]) -> Section | None:
    """Return the section that a feature's cells name, if they are all there."""
    township, range_, side, number = (
        str(cells.get(name) or "").removesuffix(".0").upper() for name in ("township", "range", "direction", "section")
    )
    if not (side and township.isdecimal() and range_.isdecimal() and number.isdecimal()):
        return None
    return Section(int(township), int(range_), "W" if side in _WEST else "E", int(number))
