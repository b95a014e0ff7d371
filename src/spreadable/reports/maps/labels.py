"""Finding room for words on a map."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.reports.maps.drawing import Place
from spreadable.reports.maps.sheets import HEIGHT, WIDTH

Box = tuple[float, float, float, float]


@dataclass
class Room:
    """The parts of a sheet that are already written on."""

    taken: list[Box] = field(default_factory=list)

    def copy(self) -> "Room":
        return Room(list(self.taken))

    def take(self, places: Iterable[Place], width: float, height: float) -> Place | None:
        """The first of the places on which a label of this size can be centred."""
        for x, y in places:
            left, top, right, bottom = box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            on_sheet = left >= 1 and top >= 1 and right < WIDTH and bottom < HEIGHT
            if on_sheet and not any(left < e and right > w and top < s and bottom > n for w, n, e, s in self.taken):
                self.taken.append(box)
                return x, y
        return None


def heart(shape: BaseGeometry) -> Place:
    """The centroid if that lies well inside, or else the point farthest from any edge."""
    areas = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon)]
    spoke = shapely.maximum_inscribed_circle(shapely.MultiPolygon(areas), 0.25)
    centre = shape.centroid
    deep = shape.contains(centre) and shape.boundary.distance(centre) > 0.7 * spoke.length
    x, y = (centre if deep else spoke).coords[0]
    return x, y


def around(centre: Place, reach: float) -> Iterator[Place]:
    """Places ever farther from the centre."""
    yield centre
    for radius in range(3, int(reach), 3):
        for turn in (3, 9, 0, 6, 2, 4, 8, 10, 1, 5, 7, 11):
            angle = turn * math.tau / 12
            yield centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


def box_at(place: Place, width: float, height: float) -> shapely.Polygon:
    x, y = place
    return shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def beside(shape: BaseGeometry, width: float, height: float, reach: float = WIDTH) -> Iterator[Place]:
    """Places for a label that would hide its shape, the nearest first."""
    return (place for place in around(heart(shape), reach) if not shape.intersects(box_at(place, width, height)))


def inside(shape: BaseGeometry) -> Iterator[Place]:
    """Places in a shape, the most central first."""
    left, top, right, bottom = shape.bounds
    reach = max(right - left, bottom - top) / 2
    return (place for place in around(heart(shape), reach) if shapely.contains_xy(shape, *place))
