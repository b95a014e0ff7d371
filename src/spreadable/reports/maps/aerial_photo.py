"""The farm's aerial photo, cut to a sheet; and what to say where it falls short of a field."""

import io

import numpy as np
import shapely
from PIL import Image

from spreadable.errors import InputError
from spreadable.farm.backdrop import Photo
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.reports.document import Box
from spreadable.reports.drawing import PAPER, Photograph
from spreadable.reports.maps.basemap import Sheet

IN_PART = "covers only part of"
_PIXELS_PER_POINT = 2
_DARKEST = 0.75
"""The photo is paled, so that lines and hatching stand out on it in grey too."""
_SAMPLES = 48
"""How many points across a field are sampled to see whether the photo covers it."""
_ENOUGH = 0.99


def photograph(farm: FarmSnapshot, sheet: Sheet) -> Photograph | None:
    """Return the photo of a sheet's ground, which is white where there is none; or None if it shows none of it."""
    left, top, right, bottom = sheet.frame
    size = round((right - left) * _PIXELS_PER_POINT), round((bottom - top) * _PIXELS_PER_POINT)
    try:
        picture = _picture(farm, sheet.bounds, size)
    except InputError:  # A piece beside the field is damaged.
        return None
    if picture is None:
        return None
    flat = Image.alpha_composite(Image.new("RGBA", size, PAPER), picture)
    paled = flat.convert("RGB").point(lambda level: round(255 - (255 - level) * _DARKEST))
    paled.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return Photograph(jpeg.getvalue(), sheet.frame)


def shortfall(farm: FarmSnapshot, field: int) -> str:
    """Return what is wrong with the photo of a field, such as "does not cover"; or nothing if the farm has none."""
    shape = farm.site.fields.shapes[field]
    west, south, east, north = shape.bounds
    try:
        if not farm.backdrop.photo():
            return ""
        picture = _picture(farm, shape.bounds, (_SAMPLES, _SAMPLES))
    except InputError:
        return "is damaged at"
    steps = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    within = shapely.contains_xy(shape, *np.meshgrid(west + steps * (east - west), north - steps * (north - south)))
    seen = (np.asarray(picture)[..., 3] > 0)[within].sum() if picture else 0
    return "does not cover" if not seen else IN_PART if seen < _ENOUGH * within.sum() else ""


def _picture(farm: FarmSnapshot, bounds: Box, size: tuple[int, int]) -> Image.Image | None:
    west, south, east, north = bounds
    pieces = [
        each
        for each in farm.backdrop.photo().pieces
        if each.west < east and each.north > south and each.bounds[2] > west and each.bounds[1] < north
    ]
    return Photo(pieces).picture((west, north), (east, north), (west, south), size)
