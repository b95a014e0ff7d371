"""Made-up farms in Kewaunee County: square fields in a row, each a quarter of a mile on a side."""

import csv
import datetime as dt
import json
import random
from dataclasses import dataclass

import shapely

import spreadable

WEST, SOUTH, SIDE = 710_000, 450_000, 1_320 * 0.3048
THINGS = ("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")
NAMES = ("N1", "N2", "Home 07", "Church")
INJECTED = {"method": "injected", "depth_in": 4, "pre_tillage_in": 6, "soil_condition": "dry", "rain_24h_in": 0}
THIN = {
    **{"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_ft": 4, "bedrock_source": "infield"},
    **{"risk_rank": "low", "texture": "loam", "water_table_in": 60, "slope_pct": 1, "county": "Door"},
    **{"crop_cover": "none", "no_till_years": 0, "a2809_gal_ac": 25_000, "planting_date": "2027-05-10"},
    **{"drains_to_depression": "no", "drains_to_conduit": "no", "well_compensation_area": "no"},
    **{"p_ppm": 20, "p_index": 2, "setbacks_kept": "yes", **INJECTED},
}
"""Facts under which only Table 1 binds: 13,500 gal/ac in 7 days."""


def box(west=0.0, east=1.0, south=0.0, north=1.0):
    return shapely.box(WEST + west * SIDE, SOUTH + south * SIDE, WEST + east * SIDE, SOUTH + north * SIDE)


def point(east, north):
    return shapely.Point(WEST + east * SIDE, SOUTH + north * SIDE)


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def add_layer(farm, kind, *features):
    """Import shapes, each with its facts."""
    listed = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": facts} for shape, facts in features
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:3071"}}
    path = farm.path.with_name(f"{kind}.geojson")
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": listed}))
    return farm.import_(kind, path)


def add_table(farm, kind, rows):
    return farm.import_(kind, write_csv(farm.path.with_name(f"{kind}.csv"), rows))


@dataclass
class RandomFarm:
    facts: dict
    layers: dict
    tables: dict
    log: list

    @classmethod
    def of(cls, seed):
        """Four fields over thin and deep soil, with wells, a stream, a budget and a log that is often over a limit."""
        pick = random.Random(seed)
        facts = {"cafo": pick.choice(["yes", "no"]), "swqma_option": "1", "in_plan": "yes", "risk_rank": "low"}
        facts |= {"texture": "silt loam", "water_table_in": 60, "slope_pct": 2, "no_till_years": 0, "tiled": "no"}
        facts |= {"upslope_of_well": "no", "upslope_of_conduit": "no", "drains_to_conduit": "no", "crop_cover": "none"}
        facts |= {"soil_group": "loamy", "yield_potential": "high", "irrigated": "no", "plan_followed": "yes"}
        edges = [-1, *sorted(pick.uniform(0, 4) for _ in range(3)), 5]
        depths = [pick.choice(["0-2", "2-3", "3-5", "3-5", "5-20", ">20"]) for _ in edges[1:]]
        layers = {
            "fields": [(box(place, place + 1), {"field": name}) for place, name in enumerate(NAMES)],
            "bedrock": [
                (box(west, east, -1, 2), {"bedrock_ft": depth, "silurian": "yes"})
                for west, east, depth in zip(edges, edges[1:], depths, strict=False)
            ],
            "wells": [(point(pick.uniform(0, 4), pick.random()), {"well_type": "private"}) for _ in range(2)],
            "streams": [(shapely.LineString([point(-1, -0.05), point(pick.uniform(0, 5), -0.05)]), {})],
        }
        crops = ("corn grain", "corn silage", "alfalfa")
        tables = {
            "sources": [
                {
                    "source": "Pit",
                    "date": "2026-09-20",
                    "species": "dairy",
                    "form": "liquid",
                    "n": pick.choice([12, 24]),
                    "p2o5": 6,
                    "k2o": 15,
                }
            ],
            "crops": [
                {"field": name, "crop_year": year, "crop": crop, "yield_goal": goal, "stand": "good", "regrowth_in": 4}
                for name in NAMES
                for year in range(2024, 2029)
                for crop in [pick.choice(crops[: 2 + (year < 2026)])]
                for goal in [{"corn grain": 180, "corn silage": 22, "alfalfa": 5}[crop]]
            ],
            "soil-tests": [
                {
                    "field": name,
                    "date": "2025-10-01",
                    "p_ppm": pick.choice([15, 30, 30, 250]),
                    "k_ppm": 100,
                    "om_pct": 3,
                }
                for name in NAMES
            ],
            "fertilizer": [{"field": pick.choice(NAMES), "date": "2027-05-01", "n_lb_ac": 60}],
        }
        return cls(facts, layers, tables, [random_pass(pick) for _ in range(10)])

    def written(self, path):
        """Return it as a farm file, with no log."""
        farm = spreadable.Farm.create(path, self.facts)
        for kind, features in self.layers.items():
            add_layer(farm, kind, *features)
        for kind, rows in self.tables.items():
            add_table(farm, kind, rows)
        farm.confirm(*THINGS)
        return farm


def random_pass(pick):
    day = dt.date(2026, 10, 5) + dt.timedelta(pick.randrange(14))
    rate = pick.choice([3_000, 5_000, 8_000, 12_000])
    return {"field": pick.choice(NAMES), "date": f"{day}", "source": "Pit", "rate_gal_ac": rate, **INJECTED}
