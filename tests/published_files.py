"""Made-up files in the form of USDA's crop boundaries and of the state's depth to Silurian bedrock."""

import shutil
import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pyogrio
import shapely
from farm.places import EAST, NORTH, line, square
from pyproj import CRS, Transformer

PLACE = "{:.6f}, {:.6f}".format(*Transformer.from_crs(3071, 4326).transform(EAST + 200, NORTH + 200))
"""The middle of the first boundary."""
CODES = {"CDL2023": [36, 36, 37, 1], "CDL2024": [1, 5, 999, 1]}


def boundaries(crs=5070):
    """Return three forties side by side, and one ten miles off."""
    shapes = [square(0), square(400), square(800), square(0, 16_000)]
    return shapely.transform(shapes, Transformer.from_crs(3071, crs, always_xy=True).transform, interleaved=False)


def write_layer(path, name, shapes, columns, crs):
    cells = [np.array(each, np.int32) for each in columns.values()]
    sort = f"Multi{shapes[0].geom_type}"
    options = {"driver": "OpenFileGDB", "geometry_type": sort, "promote_to_multi": True, "crs": f"EPSG:{crs}"}
    pyogrio.raw.write(path, shapely.to_wkb(shapes), cells, list(columns), layer=name, **options)


def zipped(geodatabase, name):
    """Zip the folder that holds a geodatabase, and delete it."""
    folder = geodatabase.parent
    shutil.make_archive(folder.with_name(name), "zip", folder.parent, folder.name)
    shutil.rmtree(folder)
    return folder.with_name(f"{name}.zip")


def crop_boundaries_zip(folder):
    (path := folder / "national" / "CSB1724.gdb").parent.mkdir()
    write_layer(path, "national1724", boundaries(), CODES, 5070)
    return zipped(path, "NationalCSB")


def write_raster(path, name, cells):
    """Add 10 m cells whose top left corner is 400 m west and 800 m north of `square(0)`'s origin.

    The blocks of 32 cells begin 5 cells left of that and 3 above, as they do in a raster that was clipped.
    """
    high, wide = cells.shape
    x, y = EAST - 395.0, NORTH + 795.0
    whole = {"sequence_nbr": 1, "raster_id": 1, "band_width": wide, "band_height": high, "block_width": 32}
    whole |= {"block_height": 32, "band_types": 32 << 19 | 2 << 16 | 4 << 8, "srid": srid(path)}
    real = {"eminx": x, "emaxy": y, "emaxx": x + 10 * (wide - 1), "eminy": y - 10 * (high - 1)}
    grid = whole | real | {"block_origin_x": x - 50, "block_origin_y": y + 30}
    padded = np.pad(cells, ((3, -(high + 3) % 32), (5, -(wide + 5) % 32)), constant_values=np.nan)
    blocks = [
        {
            **{"rasterband_id": 1, "rrd_factor": level, "row_nbr": row, "col_nbr": column},
            "block_key": f"00000001{level:02X}{row:04X}{column:04X}",
            "block_data": zlib.compress(
                np.nan_to_num(block + level * 50, nan=77).astype(">f4").tobytes()
                + np.packbits(block == block).tobytes()
            ),
        }
        for level in (0, 1)
        for row, strip in enumerate(np.vsplit(padded, len(padded) // 32))
        for column, block in enumerate(np.hsplit(strip, padded.shape[1] // 32))
    ]
    write_table(path, f"fras_bnd_{name}", "rasterband_id", [grid])
    write_table(path, f"fras_blk_{name}", "OBJECTID", blocks)


def write_table(path, name, key, rows):
    """pyogrio writes bytes only from an Arrow stream, which it can make of a SQLite table."""
    types = {int: "INTEGER", float: "FLOAT", str: "VARCHAR", bytes: "BLOB"}
    with closing(sqlite3.connect(scratch := path.with_name("scratch.sqlite"))) as db, db:
        db.execute(f"CREATE TABLE t ({', '.join(f'{column} {types[type(cell)]}' for column, cell in rows[0].items())})")
        db.executemany(f"INSERT INTO t VALUES ({', '.join(f':{column}' for column in rows[0])})", rows)
    with pyogrio.open_arrow(scratch) as (_, stream):
        pyogrio.write_arrow(stream, path, name, "OpenFileGDB", layer_options={"FID": key})
    scratch.unlink()


def srid(path):
    _, ids, _, (texts,) = pyogrio.raw.read(
        path, "GDB_SpatialRefs", columns=["SRTEXT"], return_fids=True, LIST_ALL_TABLES="YES"
    )
    return next(int(id_) for id_, text in zip(ids, texts, strict=True) if "[" in text and CRS(text).is_projected)


def depth_map_zip(folder, per_foot=1.0):
    """Soil deepens eastward across `square(0)`, by 1 ft in 10 m from its west side. Its top row has no value."""
    (path := folder / "published" / "map.gdb").parent.mkdir()
    contours = [line((10 * feet, -300), (10 * feet, 100), (10 * feet, 700)) for feet in (5, 20)]
    write_layer(path, "contours", contours, {"Contour": [5, 20]}, 3071)
    feet = np.tile(np.clip(np.arange(120) - 39.5, 0.5, None), (120, 1))
    feet[40] = np.nan
    write_raster(path, "model_error", np.full(feet.shape, 2.0))
    write_raster(path, "surface", feet * per_foot)
    return zipped(path, "DS004-dataset01")
