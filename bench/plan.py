"""Five-year plans of made-up farms with 3 sources, and one year planned again, each as a whole process."""

import csv
import datetime as dt
import json
import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from timing import Timing, apart, command

YEAR, DOWN, SIDE = dt.date.today().year + 2, 20, 400
GOALS = {150: 15, 500: 60}
"""The seconds for five years, by the number of fields."""
SUPPLIES = {"room to spare": 80_000, "more than fits": 400_000}
"""Gallons a year in each of the two pits, for each field."""
CROPS = {"corn grain": 180, "corn silage": 22, "wheat": 70, "alfalfa": 5}


def write_farm(folder: Path, fields: int, gallons: float) -> None:
    from spreadable import Farm

    pick, rows = random.Random(1), dict[str, list[dict[str, object]]]()
    for number in range(fields):
        name, west, south = f"Field {number}", 712_000 - (number // DOWN + 1) * SIDE, 446_000 + number % DOWN * SIDE
        east, north = west + pick.randint(150, 390), south + 390
        boundary = f"POLYGON(({west} {south},{east} {south},{east} {north},{west} {north},{west} {south}))"
        soil = {
            "bedrock_ft": pick.choice([2.5, 4, 12, 40, 40]),
            "texture": pick.choice(["silt loam", "loam", "clay loam"]),
        }
        risk = pick.choice(["low"] * 9 + ["high"])
        turn = {"rotation": ", ".join(pick.choices(list(CROPS), k=pick.randint(2, 6))), "rotation_start": YEAR}
        rows.setdefault("fields", []).append({"field": name, "wkt": boundary, "risk_rank": risk, **soil, **turn})
        test = {"date": f"{YEAR - 2}-10-01", "p_ppm": pick.randint(10, 90), "k_ppm": pick.randint(70, 180), "om_pct": 3}
        rows.setdefault("soil-tests", []).append({"field": name, **test})
        for year in range(YEAR - 2, YEAR):
            crop, goal = pick.choice(list(CROPS.items()))
            rows.setdefault("crops", []).append({"field": name, "crop_year": year, "crop": crop, "yield_goal": goal})
    liquid = {"species": "dairy", "form": "liquid", "stored_gal": gallons / 2, "expected_gal": gallons}
    rows["sources"] = [
        {"source": "Pit", "n": 24, "p2o5": 8, "k2o": 19, "latitude": 44.48, "longitude": -87.69, **liquid},
        {"source": "Lagoon", "n": 14, "p2o5": 4, "k2o": 14, "latitude": 44.52, "longitude": -87.61, **liquid},
        {
            "source": "Pack",
            "n": 10,
            "p2o5": 5,
            "k2o": 9,
            "species": "dairy",
            "form": "solid",
            "stored_ton": 40 * fields,
        },
    ]
    facts = {"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_source": "infield", "water_table_in": 60}
    facts |= {"crop_cover": "none", "no_till_years": 0, "setbacks_kept": "yes", "yield_potential": "high"}
    facts |= {"plan_followed": "yes"}
    farm = Farm.create(folder / "farm.gpkg", facts)
    for kind, table in rows.items():
        with (folder / f"{kind}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(name for row in table for name in row)))
            writer.writeheader()
            writer.writerows(table)
        farm.import_(kind, folder / f"{kind}.csv", crs="EPSG:3071" if kind == "fields" else None)


def measure(folder: Path) -> Iterator[Timing]:
    for (fields, seconds), (case, gallons) in product(GOALS.items(), SUPPLIES.items()):
        (own := folder / f"{fields} {case}").mkdir()
        apart(write_farm, own, fields, gallons * fields)
        plan = ("plan", "farm.gpkg", "--year", YEAR)
        anew = ("--years=5", "--fresh", "--keep", "-o", "plan.json")  # Or a second run would start from the first.
        timing = command(f"Five years of {fields:,} fields, {case}", own, *plan, *anew)
        gap = max(
            max(each["gap"], each["placing_gap"]) for each in json.loads((own / "plan.json").read_bytes())["years"]
        )
        met = timing.seconds < seconds and gap < 0.01 and timing.peak_gb < 2
        yield timing._replace(work=f"{timing.work}, within {gap:.2%}", goal=f"{seconds} s, 1%, 2 GB", met=met)
        if fields == min(GOALS):
            again = command("Its first year again", own, *plan, "-o", "again.csv")
            yield again._replace(goal="3 s", met=again.seconds < 3)
