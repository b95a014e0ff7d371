"""The map book of every usual job, on made-up farms of 150 and 600 fields with every kind of layer, and roads."""

from collections.abc import Iterator
from pathlib import Path

from farm import ACROSS, DOWN, SIDE, SOUTH, WEST, import_log, write_farm
from timing import Timing, apart, command

GOALS = {1: (15, 0), 4: (60, 1)}
"""The seconds and the gigabytes, by the farm's scale."""


def write_with_roads(folder: Path, scale: int) -> None:
    """A road runs round each section of 16 fields."""
    import shapely

    from spreadable import Farm
    from spreadable.files.maps.layer_writer import write_features

    write_farm(folder, scale)
    import_log(folder)
    east, mile = WEST + ACROSS * SIDE, 4 * SIDE
    corners = [
        (x - 5, SOUTH + y - 5) for x in range(east - ACROSS * scale * SIDE, east, mile) for y in (0, mile, 2 * mile)
    ]
    sections = [shapely.box(x, y, x + mile, y + mile) for x, y in corners]
    for kind, shapes in (("sections", sections), ("roads", shapely.boundary(sections))):
        names = [f"{kind[:-1].capitalize()} {number}" for number in range(len(corners))]
        write_features(folder / f"{kind}.gpkg", kind, shapes, {"name": names})
        Farm(folder / "farm.gpkg").import_(kind, folder / f"{kind}.gpkg")


def measure(folder: Path) -> Iterator[Timing]:
    for scale, goal in GOALS.items():
        (own := folder / str(scale)).mkdir()
        apart(write_with_roads, own, scale)
        yield command(f"A map book of {ACROSS * DOWN * scale} fields", own, "map", "farm.gpkg", "-o", "map.pdf").within(
            *goal
        )
