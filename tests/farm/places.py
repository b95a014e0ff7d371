"""Made-up ground in Kewaunee County, measured in metres east and north of one corner."""

import sqlite3
from contextlib import closing

import shapely

EAST, NORTH = 705_000, 450_000


def square(east, north=0, side=400):
    return shapely.box(EAST + east, NORTH + north, EAST + east + side, NORTH + north + side)


def point(east, north=0):
    return shapely.Point(EAST + east, NORTH + north)


def line(*points):
    return shapely.LineString([point(*each) for each in points])


def sql(path, statement, *values):
    """Run a statement as another program would."""
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())
