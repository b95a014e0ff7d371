"""Reads rasters of elevation and of depth to bedrock, and aerial photos."""

import math
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import shapely
from msgspec.structs import replace
from numpy.typing import NDArray
from pyogrio import read_info
from pyogrio.errors import DataSourceError
from pyproj import CRS
from rasterio.enums import ColorInterp, Resampling
from rasterio.errors import RasterioError
from rasterio.transform import Affine
from rasterio.warp import reproject
from rasterio.windows import Window

from spreadable.facts import soil
from spreadable.farm.backdrop import Photo
from spreadable.files.maps import depth_units, layer_columns, photo_files, projections
from spreadable.files.maps.geodatabase_rasters import GeodatabaseRaster
from spreadable.files.maps.layer_request import LayerRequest, ListedRaster, ParsedLayer, shape_array
from spreadable.land.counties import in_wisconsin
from spreadable.land.site import EPSG, FOOT, NO_FEATURES, Layer, Raster
from spreadable.logic.terms import Rows

MOST_CELLS = 40_000_000
FINEST_M, COARSEST_M = 3.0, 10.0
"""Finer elevation than FINEST_M shows furrows, not slopes. Cells may grow to COARSEST_M to fit `MOST_CELLS`."""
_LOWEST_M, _HIGHEST_M = 150, 600
"""Wisconsin runs from Lake Michigan, at 176 m, to Timms Hill, at 595 m."""
_DEEPEST_FT = 450
"""A raster whose median is above this is taken to hold the rock's height above sea level, and is refused."""
_GAP_CODES = (99_999, 65_535, 32_767, 9_999, 999, 255)
"""Common undeclared no-data values. One is taken for a real depth only if other cells come near it."""
_SILURIAN_MAP = re.compile("silurian|ds004", re.IGNORECASE)
"""The state's map covers Silurian bedrock and no other."""

Cells = NDArray[np.float32]


def read_raster(request: LayerRequest, image: ListedRaster) -> ParsedLayer:
    if request.kind not in (Layer.BEDROCK, Layer.ELEVATION, Layer.PHOTO):
        raise request.refusal(
            f"It is a raster, but {request.kind} must be shapes.", "Import it as bedrock or elevation, or as a photo."
        )
    if request.settings.keys() & {soil.bedrock_ft, soil.depth_class}:
        raise request.refusal("A raster gives its own depths, and its gaps are unknown.", "Set no depth for it.")
    if isinstance(image.source, GeodatabaseRaster):
        if request.kind is Layer.BEDROCK and _SILURIAN_MAP.search(f"{request.file} {image.name}"):
            request = replace(request, settings={soil.silurian: soil.silurian.bits("yes"), **request.settings})
        with warnings.catch_warnings(action="ignore"):
            return _read(request, image.name, image.source)
    try:
        with warnings.catch_warnings(action="ignore"), rasterio.open(image.source, driver="GTiff") as dataset:
            if request.kind is not Layer.PHOTO and dataset.count <= 2:
                _require_plain_values(request, image.source, dataset)
            return _read(request, image.name, dataset)
    except (RasterioError, DataSourceError) as error:
        raise request.refusal(f"It cannot be read ({error}).", "Export it again, or get a new copy.") from None


def _require_plain_values(request: LayerRequest, path: Path, dataset: Any) -> None:
    """Refuse a GeoTIFF whose cells may be something other than the depths or heights themselves."""
    first, *others = dataset.colorinterp
    tables = (each for each in path.parent.iterdir() if each.name.lower() == f"{path.name}.vat.dbf".lower())
    scale = {tag.lower(): text for tag, text in (dataset.tags() | dataset.tags(1)).items()}.get("scale_factor", "1")
    if others not in ([], [ColorInterp.alpha]):
        fault = "It has two bands of values."
    elif first is ColorInterp.palette or any("object" in read_info(each)["dtypes"] for each in tables):
        fault = "Its cells are the numbers of classes or colours."
    elif request.kind is Layer.ELEVATION and dataset.dtypes[0] == "uint8" and dataset.scales[0] == 1:
        fault = "It is a shaded picture."
    elif dataset.scales[0] == 1 and not re.fullmatch(r"1(?:\.0*)?", scale):
        fault = f"It notes a scale of {scale}, which its cells may or may not have had."
    else:
        return
    what = "heights" if request.kind is Layer.ELEVATION else "depths"
    raise request.refusal(fault, f"Export one band of the {what} themselves.")


def _read(request: LayerRequest, name: str, dataset: Any) -> ParsedLayer:
    is_photo = request.kind is Layer.PHOTO
    if is_photo and (dataset.count < 3 or dataset.dtypes[0] != "uint8" or dataset.transform.is_identity):
        cure = "Export it as a GeoTIFF of red, green and blue, 8 bits each, with its coordinates."
        raise request.refusal("It is not a colour photo that has a place.", cure)
    if not is_photo and (dataset.count > 2 or dataset.transform.is_identity):
        cure = f"Export the {request.kind} as a GeoTIFF with one band and its coordinates."
        raise request.refusal("It is a picture, not a grid of values that has a place.", cure)
    crs = projections.system_of(request, dataset.crs and dataset.crs.to_wkt())
    whole = Window(0, 0, dataset.width, dataset.height)
    own_box = _box(dataset.transform, whole)
    extent = projections.moved_box(own_box, crs)
    is_close = request.near is not None and shapely.intersects(request.near, extent)
    if extent is None or not (is_close or _reaches_wisconsin(extent)):
        raise projections.outside(request, shape_array([shapely.box(*own_box).centroid]), crs)
    window = whole if request.near is None else _window(dataset, request.near, crs) if is_close else None
    raster = (
        _raster(request, dataset, crs, window, _unit(request, name, dataset, crs)) if window and not is_photo else None
    )
    if not is_photo and (raster is None or np.isnan(raster.values).all()):
        request.warn(f"It has no value near the fields, so their {request.kind} stays unknown.")
    return ParsedLayer(
        features=NO_FEATURES,
        raster=raster,
        extent=extent,
        clipped=window != whole,
        layers=[name],
        crs=f"EPSG:{EPSG}" if _is_state(crs, own_box) else projections.label(crs),
        understood={},
        ignored=[],
        placeless=[],
        problems=request.problems,
        warnings=request.warnings,
        photo=_photo(request, dataset, crs, own_box, extent) if is_photo else None,
    )


def _photo(request: LayerRequest, dataset: Any, crs: CRS, own_box: projections.Box, extent: shapely.Geometry) -> Photo:
    ground = extent if request.near is None else shapely.intersection(extent, photo_files.worth_a_photo(request.near))
    wanted = photo_files.squares(ground, _cell_size(dataset.transform, own_box, crs)) if shapely.area(ground) else []
    if not (pieces := list(photo_files.cut(dataset, crs.to_2d().to_wkt(), wanted))):
        raise request.refusal("It shows none of the fields.", "Check that it is the right file.")
    return Photo(pieces)


def _reaches_wisconsin(extent: shapely.Geometry) -> bool:
    if (common := shapely.intersection(extent, projections.REGION)).is_empty:
        return False
    west, south, east, north = common.bounds
    x, y = np.meshgrid(np.linspace(west, east, 12), np.linspace(south, north, 12))
    return bool(in_wisconsin(np.asarray(shapely.points(x.ravel(), y.ravel()))).any())


def _box(transform: Affine, window: Window) -> projections.Box:
    rows, columns = window.toranges()
    x, y = zip(*(transform * (column, row) for row in rows for column in columns), strict=True)
    return min(x), min(y), max(x), max(y)


def _window(dataset: Any, near: shapely.Geometry, crs: CRS) -> Window | None:
    """Return the cells that touch the box around `near`, with one more on each side."""
    box = projections.moved_box(tuple(shapely.bounds(near)), projections.STATE, crs)
    columns, rows = ~dataset.transform * tuple(shapely.get_coordinates(box).T)
    left, right = max(math.floor(columns.min()) - 1, 0), min(math.ceil(columns.max()) + 1, dataset.width)
    top, bottom = max(math.floor(rows.min()) - 1, 0), min(math.ceil(rows.max()) + 1, dataset.height)
    return Window(left, top, right - left, bottom - top) if left < right and top < bottom else None


def _is_state(crs: CRS, box: projections.Box) -> bool:
    """Return whether `crs` places `box` as EPSG:3071 does. That system has several names, and often none."""
    corners = np.asarray(shapely.points([box[:2], box[2:]]))
    return bool((shapely.distance(corners, projections.moved(corners, crs)) < 0.01).all())


def _raster(request: LayerRequest, dataset: Any, crs: CRS, window: Window, unit: float | None) -> Raster:
    own_box = _box(dataset.transform, window)
    box = projections.moved_box(own_box, crs) or projections.REGION
    native = _cell_size(dataset.transform, own_box, crs)
    cell = _fitting_cell(request, native, box.area)
    values, grid = _values(request, dataset, window, step=max(1, int(cell / native)))
    values = (_as_metres if request.kind is Layer.ELEVATION else _as_feet)(request, values, unit)
    facts = layer_columns.assuming(Rows(1, {}), request.settings)
    is_upright = grid.b == grid.d == 0 < grid.a and math.isclose(grid.a, -grid.e, rel_tol=1e-7)
    if cell == native and is_upright and _is_state(crs, own_box):
        return Raster(values, grid.c, grid.f, grid.a, facts)
    west, south, east, north = box.bounds
    shape = (math.ceil((north - south) / cell - 1e-6), math.ceil((east - west) / cell - 1e-6))
    warped = np.full(shape, np.nan, np.float32)
    reproject(
        values,
        warped,
        src_transform=grid,
        src_crs=crs.to_2d().to_wkt(),
        src_nodata=np.nan,
        dst_transform=Affine(cell, 0, west, 0, -cell, north),
        dst_crs=projections.STATE.to_wkt(),
        dst_nodata=np.nan,
        resampling=Resampling.bilinear if request.kind is Layer.ELEVATION else Resampling.nearest,
    )
    return Raster(warped, west, north, cell, facts)


def _cell_size(grid: Affine, box: projections.Box, crs: CRS) -> float:
    """Return the shorter side of a cell, in metres."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    corner, *ends = projections.moved(
        np.asarray(shapely.points([x, x + grid.a, x + grid.b], [y, y + grid.d, y + grid.e])), crs
    )
    return round(float(shapely.distance(corner, ends).min()), 3)


def _fitting_cell(request: LayerRequest, native: float, area: float) -> float:
    is_elevation = request.kind is Layer.ELEVATION
    cell = FINEST_M if is_elevation and native < 0.9 * FINEST_M else native
    if area <= MOST_CELLS * cell**2:
        return cell
    coarse = math.ceil(math.sqrt(area / MOST_CELLS))
    if not is_elevation or request.near is None or coarse > COARSEST_M:
        raise request.too_large(f"{area / cell**2:,.0f} cells")
    request.warn(f"The fields lie far apart, so its cells were coarsened to {coarse} m.")
    return coarse


def _values(request: LayerRequest, dataset: Any, window: Window, step: int) -> tuple[Cells, Affine]:
    """Return about every `step`th cell, with NaN for gaps whether or not the file declares them, and their grid."""
    height, width = math.ceil(window.height / step), math.ceil(window.width / step)
    band = dataset.read(1, window=window, out_shape=(height, width), masked=True, resampling=Resampling.nearest)
    values: Cells = band.astype(np.float32).filled(np.nan)
    if band.dtype.kind in "iu":
        values[band.data == np.iinfo(band.dtype).max] = np.nan
    if request.kind is Layer.BEDROCK:
        for code in _GAP_CODES:
            if (is_code := values == code).any() and not (values[~is_code] > 0.9 * code).any():
                values[is_code] = np.nan
    values *= dataset.scales[0]
    values += dataset.offsets[0]
    values[(values <= 0 if request.kind is Layer.ELEVATION else values < 0) | (values > 1e6)] = np.nan
    shrunk = Affine.scale(window.width / width, window.height / height)
    return values, dataset.transform * Affine.translation(window.col_off, window.row_off) * shrunk


def _unit(request: LayerRequest, name: str, dataset: Any, crs: CRS) -> float | None:
    """Return the metres in one unit of the values, if the file or the user says. Depths must have one."""
    tags = (text for tag, text in (dataset.tags() | dataset.tags(1)).items() if tag.lower() in ("unit", "units"))
    stated = [*map(depth_units.length_named, (dataset.units[0], *tags))]
    if request.kind is Layer.BEDROCK:
        stated.append(depth_units.unit_in_name(name) or depth_units.unit_in_name(Path(request.file).stem))
    if unit := depth_units.agreed_unit(request, stated):
        return depth_units.METRES_IN[unit]
    if request.kind is Layer.BEDROCK:
        raise request.refusal("Its depths have no unit.", depth_units.SAY_UNIT, depth_units.GIVE_UNIT)
    return next((axis.unit_conversion_factor for axis in crs.axis_info if axis.direction == "up"), None)


def _median(values: Cells) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known[:: 1 + known.size // 100_000])) if known.size else math.nan


def _as_metres(request: LayerRequest, values: Cells, unit: float | None) -> Cells:
    values *= unit or 1
    values[values > _HIGHEST_M / FOOT] = np.nan
    if unit in (None, 1) and (values > _HIGHEST_M).sum() > 0.001 * (values > 0).sum():
        request.warn("Its heights were read as feet, as they pass Wisconsin's highest point of 595 m.")
        values *= FOOT
    if _median(values) < _LOWEST_M:
        cure = "Import heights above sea level, rather than depths, slopes or a shaded picture."
        raise request.refusal("Its values lie below any ground in Wisconsin.", cure)
    values[values > _HIGHEST_M] = np.nan
    return values


def _as_feet(request: LayerRequest, values: Cells, unit: float | None) -> Cells:
    if unit and not math.isclose(unit, FOOT, rel_tol=1e-4):
        request.warn("Its depths were converted to feet.")
        values *= unit / FOOT
    if _median(values) > _DEEPEST_FT:
        cure = "Import the depth of soil over bedrock, and check its unit."
        raise request.refusal("Its values look like heights above sea level, not depths.", cure)
    values[values > soil.bedrock_ft.plausible.high] = np.nan
    return values
