"""Overlays past and present field boundaries into pieces, each of which lay wholly in the same fields throughout."""

from collections.abc import Callable, Iterator

import numpy as np
import shapely
from msgspec import Struct

from spreadable.land.faces import cut
from spreadable.land.site import Shapes
from spreadable.logic.columns import Ints, Mask

STRIP = 30.0
"""Metres. Ground narrower than this comes of drawing by hand, and goes with the field that it lies along."""
HAIRLINE = 3.0
"""Metres. Boundaries that overlap by less than this were meant to touch."""


class Piece(Struct, frozen=True):
    shape: shapely.Geometry
    within: tuple[int, ...]
    """The indices of the boundaries that contain it, oldest first."""
    beside: tuple[int, ...]
    """For a narrow strip, the older boundaries next to it whose history it takes."""


def is_wider(shapes: Shapes, metres: float) -> Mask:
    """Return a mask of the shapes that are somewhere wider than `metres`."""
    return np.asarray(shapely.area(shapely.buffer(shapes, -metres / 2, quad_segs=2)) > 0)


def overlapping(ours: Shapes, theirs: Shapes, metres: float = HAIRLINE) -> tuple[Ints, Ints, Shapes]:
    """Return the indices of each pair that overlap by more than `metres` or by half of one, and the overlap."""
    one, other = shapely.STRtree(theirs).query(ours, "intersects")
    shared = shapely.intersection(ours[one], theirs[other])
    is_most = 2 * shapely.area(shared) > np.minimum(shapely.area(ours[one]), shapely.area(theirs[other]))
    kept = is_most | is_wider(shared, metres)
    return one[kept], other[kept], shared[kept]


def lying_over_others(shapes: Shapes) -> Ints:
    """Return the indices of the shapes that overlap an earlier one by more than `STRIP`."""
    one, other = shapely.STRtree(shapes).query(shapes, "intersects")
    one, other = one[one > other], other[one > other]
    shared = shapely.intersection(shapes[one], shapes[other])
    roomy = shapely.area(shared) > STRIP**2 / 2
    return np.asarray(one[roomy][is_wider(shared[roomy], STRIP)])


def pieces_of(boundaries: Shapes, held_together: Callable[[int, int], bool]) -> list[Piece]:
    """Return pieces that tile each of `boundaries`, which come oldest first.

    Two boundaries that are `held_together` and overlap only by a strip each get their own piece there.
    """
    patches = shapely.get_parts(shapely.union_all(shapely.buffer(boundaries, 1, join_style="mitre")))
    faces = cut(patches, boundaries, lambda _: None)
    within: list[set[int]] = [set() for _ in range(len(faces))]
    for face, boundary in zip(*(each.tolist() for each in faces.inside(boundaries)), strict=True):
        within[face].add(boundary)
    used = np.flatnonzero(list(map(bool, within)))
    is_broad = is_wider(faces.shapes[used], STRIP)
    broad, strips = used[is_broad], used[~is_broad]
    groups: dict[tuple[tuple[int, ...], tuple[int, ...]], list[int]] = {}
    for face in broad.tolist():
        groups.setdefault((tuple(sorted(within[face])), ()), []).append(face)
    tree = shapely.STRtree(faces.shapes[broad])
    for face, is_wide in zip(strips.tolist(), is_wider(faces.shapes[strips], HAIRLINE).tolist(), strict=True):
        reach = shapely.buffer(faces.shapes[face], STRIP, quad_segs=2)
        near = broad[tree.query(reach, "intersects")]
        near = near[np.argsort(-shapely.area(shapely.intersection(faces.shapes[near], reach)), kind="stable")]
        for key in _shared_out(within[face], [within[each] for each in near], held_together, is_wide=is_wide):
            groups.setdefault(key, []).append(face)
    return [Piece(shapely.union_all(faces.shapes[own]), *key) for key, own in groups.items()]


def _shared_out(
    within: set[int], hosts: list[set[int]], held_together: Callable[[int, int], bool], *, is_wide: bool
) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Yield the `within` and `beside` of each piece that a strip makes. `hosts` are the broad faces along it."""
    left = set(within)
    while left:
        newest = max(left)
        host = next((each for each in hosts if newest in each), left)
        own = left & host
        for other in sorted(left - own, reverse=True) if is_wide else ():
            if not any(held_together(other, each) for each in own):
                own.add(other)
        left = left - own
        yield tuple(sorted(own)), tuple(sorted(each for each in host - within if each < newest))
