"""Derive the county outlines that Spreadable ships from the US Census Bureau's 1:500,000 cartographic boundaries.

python scripts/county_outlines.py cb_2016_us_county_500k.shp > src/spreadable/land/counties.tsv
"""

import argparse

import geopandas
import shapely

from spreadable.land.counties import SIMPLIFIED_M, UNIT_M
from spreadable.land.site import EPSG

WISCONSIN = "55"
HEADER = f"""\
# Wisconsin's counties, from the US Census Bureau's 2016 cartographic boundaries at 1:500,000 (public domain).
# Simplified by scripts/county_outlines.py. Coordinates are EPSG:{EPSG}, in units of {UNIT_M} m."""


def outline(county: shapely.Geometry) -> str:
    """Rounding moves a corner by less than one unit, so simplifying may use up the rest of the allowance."""
    simple = shapely.simplify(county, SIMPLIFIED_M - UNIT_M)
    rounded = shapely.set_precision(shapely.transform(simple, lambda metres: metres / UNIT_M), 1)
    return shapely.to_wkt(rounded, rounding_precision=0).replace(", ", ",")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boundaries", help="the Census Bureau's county file")
    counties = geopandas.read_file(parser.parse_args().boundaries)
    counties = counties[counties.STATEFP == WISCONSIN].to_crs(EPSG).sort_values("NAME")
    print(HEADER)
    for name, county in zip(counties.NAME, counties.geometry, strict=True):
        print(name, outline(county), sep="\t")


if __name__ == "__main__":
    main()
