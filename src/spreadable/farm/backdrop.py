"""What a farm's maps show to help people find their way: roads, sections, entrances and an aerial photo.

No verdict reads any of it, so it is read from the file only when a map asks.
"""

import io
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.errors import InputError
from spreadable.land.site import NO_FEATURES, Features, Layer

if TYPE_CHECKING:
    from PIL.Image import Image

PIECE_PIXELS = 512

Corner = tuple[float, float]


class PhotoPiece(NamedTuple):
    """A square of a photo, `PIECE_PIXELS` across, with north up in EPSG:3071."""

    west: float
    north: float
    cell: float
    """Metres to a pixel."""
    webp: bytes
    """It is transparent where there is no photo."""
    credit: str = ""

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        side = PIECE_PIXELS * self.cell
        return self.west, self.north - side, self.west + side, self.north

    def image(self) -> "Image":
        from PIL import Image

        try:
            return Image.open(io.BytesIO(self.webp), formats=["WEBP"]).convert("RGBA")
        except (OSError, TypeError):
            raise InputError("The farm's photo is damaged. Remove it, and bring it in again.") from None


class Photo(Struct, frozen=True):
    """An aerial photo, in pieces, since fields may lie miles apart. A later piece lies over an earlier one."""

    pieces: Sequence[PhotoPiece] = ()

    def __bool__(self) -> bool:
        return bool(self.pieces)

    @property
    def credit(self) -> str:
        return "; ".join(dict.fromkeys(each.credit for each in self.pieces if each.credit))

    def picture(
        self, top_left: Corner, top_right: Corner, bottom_left: Corner, size: tuple[int, int]
    ) -> "Image | None":
        """Return the ground between three corners as an RGBA image of `size` pixels; or None if no piece reaches it."""
        from PIL import Image

        origin, across, down = np.array(top_left), np.subtract(top_right, top_left), np.subtract(bottom_left, top_left)
        to_ground = np.column_stack([across / size[0], down / size[1]])
        to_pixels, canvas = np.linalg.inv(to_ground), None
        for piece in self.pieces:
            west, south, east, north = piece.bounds
            corners = ([(west, south), (west, north), (east, south), (east, north)] - origin) @ to_pixels.T
            start = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
            span = np.minimum(np.ceil(corners.max(axis=0)), size).astype(int) - start
            if (span <= 0).any():
                continue
            shrink = 2 ** int(np.clip(np.log2(np.hypot(*to_ground[:, 0]) / piece.cell), 0, 6))
            offset = origin + to_ground @ start - (west, north)
            to_piece = np.column_stack([to_ground, offset]) * [[1], [-1]] / (piece.cell * shrink)
            part = piece.image().reduce(shrink)
            part = part.transform(span.tolist(), Image.Transform.AFFINE, to_piece.ravel(), Image.Resampling.BILINEAR)
            canvas = canvas or Image.new("RGBA", size)
            canvas.alpha_composite(part, tuple(start.tolist()))
        return canvas


def _no_features(_: Layer) -> Features:
    return NO_FEATURES


class Backdrop(Struct, frozen=True, eq=False):
    """Functions that load a farm's backdrop. `Backdrop()` is empty."""

    features: Callable[[Layer], Features] = _no_features
    """Returns the roads, the sections or the entrances."""
    photo: Callable[[], Photo] = Photo
