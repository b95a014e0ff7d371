"""Counts the answers that settle a made-up five-column log of 60 fields. Run: python bench/answers.py [COMMAND]

The user fills the answer sheet's short cuts first. Then each open column gets its usual answer in the row for all, and
the exceptions beneath, until no verdict is left open.
"""

import csv
import datetime as dt
import io
import random
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import openpyxl
from timing import COMMAND

ALL = "(all)"
TABS = ("Farm", "Fields", "Crops", "Days", "Methods", "Applications")
SHORT_CUTS = {"cafo", "depth_class", "soil_condition", "setbacks_kept", "plan_followed", "whole_field"}
USUAL = {
    **dict.fromkeys(("in_plan", "setbacks_kept", "plan_followed", "whole_field"), "yes"),
    **dict.fromkeys(("drains_to_depression", "drains_to_conduit", "incorporation_required", "tiled"), "no"),
    **dict.fromkeys(("stream_ft", "lake_ft", "water_conduit_ft", "depression_ft", "crop_cover"), "none"),
    **{"swqma_option": "1", "immediate_hours": "4", "risk_rank": "low", "texture": "silt loam", "bedrock_ft": "30"},
    **{"water_table_in": "60", "no_till_years": "0", "a2809_gal_ac": "20000", "residue_pct": "10", "slope_pct": "2"},
    **{"soil_condition": "dry", "rain_24h_in": "0", "depth_in": "4", "pre_tillage_in": "6", "incorporation_hours": "1"},
    **{"planting_date": "2026-05-20", "county": "Brown"},
}
FARMS = {
    "A CAFO over Silurian bedrock": {"cafo": "yes", "depth_class": "5-20 ft"},
    "No permit, over Silurian bedrock": {"cafo": "no", "depth_class": "5-20 ft"},
    "No permit, elsewhere": {"cafo": "no", "depth_class": "not Silurian"},
}
RATES = {"Light": (3_000, 4_000, 5_000, 6_000), "Heavy": (4_000, 6_000, 9_000, 15_000)}
"""The gal/ac of a pass. In the heavy log, many fields get more in a year than the plan allows."""
_MOST_ROUNDS = 8

Facts = dict[str, str]


def write_log(path: Path, rates: tuple[int, ...]) -> dict[str, Facts]:
    """Write 200 passes, and return the facts in which each field differs from the usual."""
    chance = random.Random(7)
    sizes = {f"Made-up {number}": chance.randrange(12, 80) for number in range(60)}
    seasons = (dt.date(2025, 10, 1), dt.date(2026, 4, 15), dt.date(2026, 10, 1))
    with path.open("w", encoding="utf-8", newline="") as file:
        log = csv.writer(file)
        log.writerow(["Date", "Field", "Gallons", "Acres", "Method"])
        for field in [*sizes, *chance.choices(list(sizes), k=140)]:
            day = chance.choice(seasons) + dt.timedelta(chance.randrange(25))
            gallons = sizes[field] * chance.choice(rates)
            log.writerow([day, field, gallons, sizes[field], chance.choice(["Injected", "Incorporated", "Surface"])])
    return {
        field: {"field_acres": str(acres)} | ({"texture": "clay loam"} if chance.random() < 0.3 else {})
        for field, acres in sizes.items()
    }


def fill(path: Path, usual: Facts, fields: dict[str, Facts]) -> int:
    """Answer the sheet's open short cuts, or if it has none its other open cells. Return how many were filled."""
    book, answers = openpyxl.load_workbook(path), []
    for sheet in (book[tab] for tab in TABS if tab in book):
        names = [str(cell.value) for cell in sheet[2]]
        for row in sheet.iter_rows(min_row=3):
            truth = usual if row[0].value == ALL else fields.get(str(row[0].value), {})
            cells = zip(names, row, strict=True)
            answers += [(name, cell, truth[name]) for name, cell in cells if name in truth and not cell.value]
    chosen = [each for each in answers if each[0] in SHORT_CUTS] or answers
    for _, cell, answer in chosen:
        cell.value = answer
    book.save(path)
    return len(chosen)


def count(command: str, folder: Path, usual: Facts, rates: tuple[int, ...]) -> int:
    fields, sheet, answers = write_log(folder / "log.csv", rates), folder / "sheet.xlsx", 0
    for _ in range(_MOST_ROUNDS):
        arguments = [
            "check",
            "log.csv",
            "--format=csv",
            f"--questions={sheet}",
            *[f"--answers={sheet}"] * bool(answers),
        ]
        printed = subprocess.run([command, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout
        needs = {row["needs"] for row in csv.DictReader(io.StringIO(printed)) if row["verdict"] == "cannot-tell"}
        if not needs:
            return answers
        answers += fill(sheet, usual, fields)
    raise RuntimeError(f"The log still needs {needs}.")


def main(command: str = str(COMMAND)) -> None:
    print("| Farm | Log | Answers |\n|---|---|--:|")
    for (name, facts), (log, rates) in product(FARMS.items(), RATES.items()):
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {name} | {log} | {count(command, Path(folder), USUAL | facts, rates)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
