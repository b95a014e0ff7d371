"""The budget of a made-up farm of 600 fields over 8 years."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

from timing import Timing, apart, command

FIELDS, YEARS = 600, range(2020, 2028)
GOALS = {"corn silage": 22, "corn grain": 180, "soybean": 50, "wheat": 80, "alfalfa seeding": 2, "alfalfa": 5}
ROTATION = ("corn silage", "corn grain", "soybean", "wheat", "corn silage", "alfalfa seeding", "alfalfa", "alfalfa")
SOURCES = ("North pit", "South pit", "Lagoon")

Row = dict[str, object]


def records(fields: int) -> Iterator[tuple[str, Row]]:
    """Every field has fertilizer and two passes of manure each year, and five soil samples every fourth."""
    draw = random.Random(1).randint
    for source in SOURCES:
        for year in YEARS:
            analysis = {"solids_pct": draw(3, 9), "n": draw(14, 28), "p2o5": draw(4, 10), "k2o": draw(12, 24)}
            yield (
                "sources",
                {"source": source, "date": f"{year - 1}-09-01", "species": "dairy", "form": "liquid"} | analysis,
            )
    for place in range(fields):
        field = f"Field {place}"
        yield "fields", {"field": field, "field_acres": draw(10, 80), "soil_group": "loamy", "yield_potential": "high"}
        for year in YEARS:
            crop = ROTATION[(place + year) % len(ROTATION)]
            stand = {"stand": "good", "regrowth_in": 6} if crop == "alfalfa" else {"stand": "", "regrowth_in": ""}
            yield "crops", {"field": field, "crop_year": year, "crop": crop, "yield_goal": GOALS[crop]} | stand
            yield "fertilizer", {"field": field, "date": f"{year}-05-01", "n_lb_ac": draw(5, 30), "p2o5_lb_ac": 20}
            for day in (f"{year - 1}-11-{draw(1, 20):02}", f"{year}-04-{draw(1, 30):02}"):
                job = {"source": SOURCES[draw(0, 2)], "rate_gal_ac": 100 * draw(30, 80), "method": "injected"}
                yield "log", {"field": field, "date": day} | job
        for year in [*YEARS[::4]] * 5:
            results = {"p_ppm": draw(10, 90), "k_ppm": draw(70, 200), "om_pct": draw(20, 45) / 10}
            yield "soil-tests", {"field": field, "date": f"{year - 1}-10-01"} | results


def write_farm(folder: Path, fields: int) -> None:
    from spreadable import Farm

    tables: dict[str, list[Row]] = {}
    for kind, row in records(fields):
        tables.setdefault(kind, []).append(row)
    farm = Farm.create(folder / "farm.gpkg", {"cafo": "yes"})
    for kind, rows in tables.items():
        with (folder / f"{kind}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        farm.import_(kind, folder / f"{kind}.csv")


def measure(folder: Path, scale: int) -> Iterator[Timing]:
    apart(write_farm, folder, fields := FIELDS * scale)
    for ending in ("json", "html", "xlsx"):
        arguments = "budget", "farm.gpkg", "--year", YEARS[-1], "-o", f"budget.{ending}"
        yield command(f"The budget of {fields:,} fields over 8 years, to {ending}", folder, *arguments).within(2)
