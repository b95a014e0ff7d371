"""Finds a place from a name, from coordinates, or from a section of the land survey."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spreadable.api.base_report import AnyPath, BaseReport, Builder
from spreadable.errors import InputError, ServiceError
from spreadable.files.cells.place_cells import OUTSIDE, Section, read_position, read_section
from spreadable.land.towns import Place, towns_named

if TYPE_CHECKING:
    from shapely import Geometry

_LONGEST = 2_000
_LONGEST_NAME = 100
_HOW = 'Give a town, as in "Lincoln, Kewaunee"; coordinates, as in 44.555, -87.618; or a section, as in T24N R24E S12.'


class PlaceReport(BaseReport[Sequence[Place]]):
    """The places that some words may mean."""

    @property
    def places(self) -> list[Place]:
        """At least one, best first."""
        return list(self._content)

    def _builder(self) -> Builder[Sequence[Place]]:
        from spreadable.reports import place_report

        return place_report


def place(text: str, *, services: AnyPath | None = None) -> PlaceReport:
    """Find a town, a village, a county or coordinates, with no network; or a section, from the state's service.

    Raises `InputError` if `text` means no place in Wisconsin. `services` is a file of other addresses.
    """
    if not text.strip() or len(text) > _LONGEST:
        raise InputError(_HOW)
    if section := read_section(text):
        return PlaceReport(_sections(section, Path(services) if services else None))
    if position := read_position(text):
        return PlaceReport([_point(*position)])
    if len(text) > _LONGEST_NAME or not (towns := towns_named(text)):
        raise InputError(f'No place in Wisconsin is called "{text.strip()[:_LONGEST_NAME]}". {_HOW}')
    return PlaceReport(towns)


def _point(latitude: float, longitude: float) -> Place:
    import numpy as np
    import shapely

    from spreadable.files.maps.projections import DEGREES, moved
    from spreadable.land.counties import county_of, in_wisconsin

    point = moved(np.array([shapely.Point(longitude, latitude)]), DEGREES)
    if not in_wisconsin(point).all():
        raise InputError(OUTSIDE)
    name = f"{latitude:.5f}, {longitude:.5f}"
    return Place(name, "point", county_of(point)[0], round(latitude, 7), round(longitude, 7))


def _sections(wanted: Section, services: Path | None) -> list[Place]:
    from spreadable.services.land_survey import find_section  # Loads the web client.
    from spreadable.services.service_settings import read_settings

    try:
        found = find_section(wanted, read_settings(services))
    except ServiceError as error:
        message = "Finding a section needs the state's service, online. A town or coordinates can be found without it."
        raise ServiceError(f"{message} {error}", *error.actions) from None
    if not found:
        raise InputError(f"The state's survey has no {wanted}. Check the numbers, and whether the range is E or W.")
    return [_surveyed(section, ground) for section, ground in found.items()]


def _surveyed(section: Section, ground: "Geometry") -> Place:
    import numpy as np
    import shapely

    from spreadable.files.maps.projections import DEGREES, STATE, moved
    from spreadable.land.counties import county_of

    west, south, east, north = shapely.bounds(moved(np.array([ground]), STATE, DEGREES)[0]).round(6).tolist()
    (county,) = county_of(np.array([shapely.centroid(ground)]))
    middle = round((south + north) / 2, 6), round((west + east) / 2, 6)
    kind = "section" if section.number else "township"
    return Place(str(section), kind, county, *middle, ((south, west), (north, east)))
