"""A sloppier copy of a farm and its log never makes a verdict allowed, and never raises a highest rate."""

import copy
import math
import random

import openpyxl
import pytest
from made_up_farms import RandomFarm, write_csv


def respell(pick, farm):
    row = pick.choice(farm.log + farm.tables["fertilizer"] + farm.tables["soil-tests"] + farm.tables["crops"][:9])
    name, at = row["field"], pick.randrange(max(len(row["field"]), 1))
    ways = (
        name.lower(),
        f"{name[:at]}-{name[at:]}" if not name[at - 1 : at + 1].isdigit() else name,
        f"{name}x",
        f"Field {name}",
        name.replace("0", ""),
    )
    row["field"] = pick.choice(ways)


def blank(pick, farm):
    row = pick.choice(farm.log)
    row[pick.choice(sorted(row.keys() - {"id"}))] = ""


def widen(pick, farm):
    row, name = pick.choice(
        [
            (pick.choice(farm.log), "rate_gal_ac"),
            (pick.choice(farm.tables["soil-tests"]), "p_ppm"),
            (farm.tables["sources"][0], "n"),
        ]
    )
    if isinstance(value := row[name], int):
        row[name] = pick.choice([f"{value // 2}-{value + 5}", f">{value // 2}", f"<{value * 2}"])


def widen_date(pick, farm):
    row = pick.choice(farm.log)
    row["date"] = f"2026-10-01 to {row['date']}" if len(row["date"]) == 10 else row["date"]


def spoil(pick, farm):
    rows = pick.choice([farm.log, farm.tables["soil-tests"], farm.tables["fertilizer"], farm.tables["sources"]])
    row = pick.choice(rows)
    name = pick.choice(sorted(row.keys() & {"rate_gal_ac", "date", "depth_in", "p_ppm", "n_lb_ac", "n"}))
    row[name] = f"{row[name]}O?x"


def leave_out_a_year(pick, farm):
    year = pick.choice([2025, 2026, 2027])
    farm.tables["crops"] = [row for row in farm.tables["crops"] if row["crop_year"] != year]


def reorder(pick, farm):
    """Passes of one day keep their order, since that says which came first."""
    days = {row["date"]: pick.random() for row in farm.log}
    farm.log.sort(key=lambda row: days[row["date"]])
    for rows in farm.tables.values():
        pick.shuffle(rows)


def saved(pick, log, folder):
    """Return the log as one file, as two, or as two sheets of which one may be hidden."""
    half = len(log) // 2
    match pick.choice(["one", "files", "sheets"]):
        case "one":
            return write_csv(folder / "log.csv", log)
        case "files":
            return [write_csv(folder / "a.csv", log[:half]), write_csv(folder / "b.csv", log[half:])]
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, log[:half]), (book.create_sheet("More"), log[half:])):
        for cells in (list(log[0]), *(list(row.values()) for row in rows)):
            sheet.append(cells)
    book["More"].sheet_state = pick.choice(["hidden", "visible"])
    book.save(folder / "log.xlsx")
    return folder / "log.xlsx"


def answers(made_up, log, folder):
    return {each.id: each for each in made_up.written(folder / "farm.gpkg").check(log).results}


def rate(result):
    return math.inf if result.max_rate.value is None else result.max_rate.value


@pytest.mark.parametrize("seed", range(5))
def test_sloppiness_opens_nothing(seed, tmp_path, thorough):
    careful = RandomFarm.of(seed)
    careful.log = [{"id": f"pass {number}", **row} for number, row in enumerate(careful.log)]
    before = answers(careful, careful.log, tmp_path)
    for attempt in range(40 if thorough else 3):
        pick, sloppy = random.Random(f"{seed} {attempt}"), copy.deepcopy(careful)
        slips = pick.choices([respell, blank, widen, widen_date, spoil, leave_out_a_year, reorder], k=2)
        for slip in slips:
            slip(pick, sloppy)
        (folder := tmp_path / str(attempt)).mkdir()
        after = answers(sloppy, saved(pick, sloppy.log, folder), folder)
        assert after.keys() == before.keys()
        for name, result in after.items():
            what = attempt, [each.__name__ for each in slips], name
            assert result.verdict != "allowed" or before[name].verdict == "allowed", what
            open_acres = (result.acres or {}).get("allowed", 0)
            assert open_acres <= before[name].acres["allowed"] + 0.01, what
            if result.open_acres == pytest.approx(before[name].open_acres, abs=0.01) or not result.acres:
                assert rate(result) <= rate(before[name]) + 0.01, what
