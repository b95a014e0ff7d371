"""The plan of a made-up farm of 500 fields and 3 sources: the solving alone, and then the whole process."""

import csv
import random
import time
from collections.abc import Iterator
from pathlib import Path

from timing import Timing, apart, command

YEAR, FIELDS, DOWN, SIDE = 2028, 500, 20, 400
SUPPLIES = {"room to spare": 40e6, "more than fits": 200e6}
"""Gallons in each of the two pits."""


def write_farm(folder: Path, gallons: float, scale: int) -> None:
    from spreadable import Farm

    pick, rows = random.Random(1), dict[str, list[dict[str, object]]]()
    for number in range(FIELDS * scale):
        name, west, south = f"Field {number}", 712_000 - (number // DOWN + 1) * SIDE, 446_000 + number % DOWN * SIDE
        east, north = west + pick.randint(150, 390), south + 390
        boundary = f"POLYGON(({west} {south},{east} {south},{east} {north},{west} {north},{west} {south}))"
        soil = {
            "bedrock_ft": pick.choice([2.5, 4, 12, 40, 40]),
            "texture": pick.choice(["silt loam", "loam", "clay loam"]),
        }
        risk = pick.choice(["low"] * 9 + ["high"])
        rows.setdefault("fields", []).append({"field": name, "wkt": boundary, "risk_rank": risk, **soil})
        test = {"date": "2026-10-01", "p_ppm": pick.randint(10, 90), "k_ppm": pick.randint(70, 180), "om_pct": 3}
        rows.setdefault("soil-tests", []).append({"field": name, **test})
        for year in range(YEAR - 2, YEAR + 2):
            crop, goal = pick.choice([("corn grain", 180), ("corn silage", 22), ("wheat", 70)])
            rows.setdefault("crops", []).append({"field": name, "crop_year": year, "crop": crop, "yield_goal": goal})
    liquid = {"species": "dairy", "form": "liquid", "stored_gal": gallons / 2, "expected_gal": gallons / 2}
    rows["sources"] = [
        {"source": "Pit", "n": 24, "p2o5": 8, "k2o": 19, "latitude": 44.48, "longitude": -87.69, **liquid},
        {"source": "Lagoon", "n": 14, "p2o5": 4, "k2o": 14, "latitude": 44.52, "longitude": -87.61, **liquid},
        {"source": "Pack", "n": 10, "p2o5": 5, "k2o": 9, "species": "dairy", "form": "solid", "stored_ton": 20_000},
    ]
    facts = {"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_source": "infield", "water_table_in": 60}
    facts |= {"crop_cover": "none", "no_till_years": 0, "setbacks_kept": "yes", "yield_potential": "high"}
    farm = Farm.create(folder / "farm.gpkg", facts)
    for kind, table in rows.items():
        with (folder / f"{kind}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(name for row in table for name in row)))
            writer.writeheader()
            writer.writerows(table)
        farm.import_(kind, folder / f"{kind}.csv", crs="EPSG:3071" if kind == "fields" else None)


def solving(folder: Path) -> Timing:
    from spreadable.law import books
    from spreadable.planning.year.plan import choices_for
    from spreadable.planning.year.solver import solve
    from spreadable.planning.year.terms import Terms
    from spreadable.store.loading import load

    problem = choices_for(load(folder / "farm.gpkg").snapshot, books.load(), Terms.of(YEAR, {}), [], []).allocation
    start = time.perf_counter()
    solution = solve(problem)
    seconds, gap = time.perf_counter() - start, max(solution.placing_gap, solution.dollars_gap)
    return Timing(f"Solving it, to within {gap:.2%} of the bound", seconds, 0, "5 s, 1%", seconds < 5 and gap < 0.01)


def measure(folder: Path, scale: int) -> Iterator[Timing]:
    for case, gallons in SUPPLIES.items():
        (own := folder / case).mkdir()
        apart(write_farm, own, gallons * scale, scale)
        work = f"The plan of {FIELDS * scale:,} fields, {case}"
        timing = command(work, own, "plan", "farm.gpkg", "--year", YEAR, "-o", "plan.csv")
        yield timing._replace(goal="1 GB", met=timing.peak_gb < 1)
        yield apart(solving, own)
