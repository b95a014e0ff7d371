"""P2O5 and K2O: what a crop needs (chapter 7), and what its harvest removes (chapter 4)."""

import math
from functools import cache, partial
from itertools import count, takewhile

from spreadable.logic.ranges import Range
from spreadable.nutrients.budget_inputs import Field, Planting
from spreadable.nutrients.pounds import Amount, either, over
from spreadable.nutrients.tables import CROPS, Crop, rows

CATEGORIES = {"VL": "very low", "L": "low", "O": "optimum", "H": "high", "VH": "very high", "EH": "excessively high"}
TESTS = {"p2o5": "p_ppm", "k2o": "k_ppm"}
_OF_REMOVAL = {"H": 1 / 2, "VH": 1 / 4}
OLD_ALFALFA_YEARS, OLD_ALFALFA_K2O = 3, 1.2
_ABOVE_EVERY_CATEGORY = 10_000


def need(nutrient: str, field: Field, planting: Planting, ppm: Range | None) -> Amount:
    """Return the lb/ac that a crop needs at a soil test of `ppm`."""
    if planting.crop is None or ppm is None:
        given = {"crop": planting.crop, TESTS[nutrient]: ppm}
        return Amount.unknown(*(name for name, value in given.items() if value is None))
    level = max(CROPS[each.crop].level for each in (planting, *field.crops.plantings) if each.crop)
    amount = _need(
        nutrient,
        CROPS[planting.crop],
        planting.yield_goal,
        tuple({math.floor(min(end, _ABOVE_EVERY_CATEGORY) + 0.5) for end in (ppm.low, ppm.high)}),
        level,
        field.soil_group,
        field.irrigated,
    )
    if nutrient == "k2o" and planting.crop == "alfalfa" and _years_in_alfalfa(field, planting.year) > OLD_ALFALFA_YEARS:
        return amount * Amount.exactly(
            OLD_ALFALFA_K2O, f"x {OLD_ALFALFA_K2O:.0%} for alfalfa kept over {OLD_ALFALFA_YEARS} years"
        )
    return amount


def _years_in_alfalfa(field: Field, year: int) -> int:
    def is_alfalfa(when: int) -> bool:
        return any(each.crop and CROPS[each.crop].family == "alfalfa" for each in field.crops.grown(when))

    return len(list(takewhile(is_alfalfa, count(year, -1))))


@cache
def _need(
    nutrient: str,
    crop: Crop,
    goal: Range | None,
    ppms: tuple[int, ...],
    level: str,
    groups: tuple[str, ...],
    irrigated: tuple[bool, ...],
) -> Amount:
    goals = {goal.low, goal.high} if goal else {0, math.inf}
    tops = (float(each["to"]) for each in rows("rates", row=crop.rates_row))
    goals |= {top for top in tops if min(goals) < top < max(goals)}
    options = {TESTS[nutrient]: ppms, "yield_goal": sorted(goals), "soil_group": groups, "irrigated": irrigated}
    amount = over(partial(_rate, nutrient, crop, level), options)
    if goal and math.isinf(amount.low):
        amount = Amount.unknown("yield_goal")
    if math.isfinite(amount.high):
        return amount
    if math.isinf(max(goals)) and (crop.rates_row or crop.removal_row):
        return Amount(amount.low, math.inf, amount.steps[:1], amount.lacks) if goal else Amount.unknown("yield_goal")
    return Amount.unknown(why=f"Table 7.4's row for {crop.name} is not in this program")


def category(nutrient: str, ppm: int, level: str, group: str) -> str:
    (tops,) = rows("categories", nutrient=nutrient, level=level, soil="loamy" if group == "loamy" else "sandy")
    return next(name for name in CATEGORIES if tops[name] and ppm <= float(tops[name]))


def _rate(
    nutrient: str, crop: Crop, level: str, ppm: int, goal: float, group: str, irrigated: bool
) -> tuple[float, str]:
    """Return the recommended lb/ac and its source. Irrigation raises demand level 1 to 2."""
    level = max(level, "2") if irrigated else level
    name = category(nutrient, ppm, level, group)
    table = "7.1" if nutrient == "p2o5" else "7.2"
    soil = f"{ppm} ppm is {CATEGORIES[name]} on {group} soil at demand level {level} (Table {table})"
    bands = rows("rates", row=crop.rates_row)
    if name == "EH":
        return 0, f"0, as {soil}"
    if math.isinf(goal) or not (bands or (crop.removal_row and name not in ("VL", "L"))):
        return math.inf, ""
    if band := next((each for each in bands if goal <= float(each["to"])), None):
        rate = band[f"{nutrient}_{name}"]
        return float(rate), f"{rate} for {crop.name} at a goal of {goal:g} (Table 7.4); {soil}"
    removed = _removed(nutrient, crop, goal)
    if name in ("VL", "L"):
        build_up = float(bands[-1][f"{nutrient}_{name}"]) - float(bands[-1][f"{nutrient}_O"])
        return removed.high + build_up, f"{removed.steps[0]}, + {build_up:g} to build the soil; {soil}"
    return removed.high * _OF_REMOVAL.get(name, 1), f"{_OF_REMOVAL.get(name, 1):.0%} of {removed.steps[0]}; {soil}"


def removal(nutrient: str, planting: Planting) -> Amount:
    """Return the lb/ac that the harvest removes: by the actual yield once it is known, and until then by the goal."""
    harvest = planting.actual_yield or planting.yield_goal
    if planting.crop is None or harvest is None:
        return Amount.unknown("crop" if planting.crop is None else "yield_goal")
    if not CROPS[planting.crop].removal_row:
        return Amount.unknown(why=f"Table 4.2's row for {planting.crop} is not in this program")
    return _removal(nutrient, planting.crop, harvest, "actual_yield" if planting.actual_yield else "yield_goal")


@cache
def _removal(nutrient: str, name: str, harvest: Range, fact: str) -> Amount:
    """Return the lb/ac that `harvest` removes. A yield goal within one band of Table 7.4 is not reported as lacking."""
    crop = CROPS[name]
    bands = (Range(float(each["from"]), float(each["to"])) for each in rows("rates", row=crop.rates_row))
    in_a_band = fact == "yield_goal" and any(harvest.low in band and harvest.high in band for band in bands)
    return either([_removed(nutrient, crop, end) for end in {harvest.low, harvest.high}], *[fact] * (not in_a_band))


@cache
def _removed(nutrient: str, crop: Crop, harvest: float) -> Amount:
    parts = [(crop.removal_row, harvest), *[(crop.straw_row, float(crop.straw_tons or 0))] * bool(crop.straw_row)]
    each = [(amount, rows("removal", row=name)[0]) for name, amount in parts]
    removed = round(sum(amount * float(row[nutrient]) for amount, row in each), 9)
    words = " + ".join(f"{amount:g} {row['unit']} x {row[nutrient]}" for amount, row in each)
    return Amount.exactly(removed, f"{words} = {removed:g} removed by {crop.name} (Table 4.2)")
