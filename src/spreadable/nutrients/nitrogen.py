"""How much N a crop needs (chapter 6), and what earlier legumes leave for it (chapter 9)."""

from collections.abc import Sequence
from functools import cache, partial

from spreadable.nutrients.budget_inputs import Field, Planting
from spreadable.nutrients.pounds import NOTHING, Amount, over
from spreadable.nutrients.tables import CROPS, FORAGE_LEGUMES, Crop, rows

_ORGANIC_MATTER = {"under_2": "under 2%", "under_10": "2 to 9.9%", "to_20": "10 to 20%", "over_20": "over 20%"}
_A_VALUE_IN_EACH = (1.0, 5.0, 10.0, 15.0, 25.0)
_POTATO_ROWS = {350: "250-350", 450: "351-450", 550: "451-550", 650: "551-650"}
LOWEST_RATIO = 0.05
TALL_REGROWTH_IN = 8
CLOVER_SHARE = 0.8
GRAIN_LEGUME_CREDIT = 20
LEGUME_CAPS = {"seeding": 100, "established": 155}
"""Manure N that a legume can take up. A2809 sets no cap: these come from a Wisconsin field model, and only caution."""


def need(
    field: Field, planting: Planting, before: Planting | None, om_pct: float | None, ratio: float
) -> tuple[Amount, Amount]:
    """Return the recommended rate, and the most that may be supplied."""
    if planting.crop is None:
        return Amount.unknown("crop"), Amount.unknown("crop")
    previous = CROPS[before.crop].family if before and before.crop else None
    after = (
        ("corn", "soybean") if previous is None else ("soybean" if previous in ("soybean", "small grain") else "corn",)
    )
    goal = planting.yield_goal if planting.crop == "potato" else None
    return _need(
        CROPS[planting.crop], field.soil_group, field.yield_potential, field.irrigated, after, om_pct, goal, ratio
    )


@cache
def _need(
    crop: Crop,
    groups: tuple[str, ...],
    potentials: tuple[str, ...],
    irrigated: tuple[bool, ...],
    after: tuple[str, ...],
    om_pct: float | None,
    goal: float | None,
    ratio: float,
) -> tuple[Amount, Amount]:
    matter = _A_VALUE_IN_EACH if om_pct is None else (om_pct,)
    if crop.n_row not in ("corn", "wheat"):
        goals = (goal,) if goal or crop.name != "potato" else tuple(_POTATO_ROWS)
        rate = over(partial(_by_organic_matter, crop), {"om_pct": matter, "yield_goal": goals})
        if not crop.fixes_nitrogen:
            return rate, rate
        cap = LEGUME_CAPS["seeding" if "seeding" in crop.name else "established"]
        return rate, Amount.exactly(cap, f"{cap} for {crop.name}: not from A2809, and only a caution")
    options: dict[str, Sequence[object]] = {"soil_group": groups, "previous_crop": after, "om_pct": matter}
    if crop.n_row == "corn":
        options |= {"yield_potential": potentials, "irrigated": irrigated}
    look_up = _corn if crop.n_row == "corn" else partial(_wheat, crop)
    return over(partial(look_up, ratio, "rate"), options), over(partial(look_up, LOWEST_RATIO, "high"), options)


def _by_organic_matter(crop: Crop, om_pct: float, goal: float | None) -> tuple[float, str]:
    column = list(_ORGANIC_MATTER)[(om_pct >= 2) + (om_pct >= 10) + (om_pct > 20)]
    name = crop.n_row
    if goal:
        name = (
            f"potato, {_POTATO_ROWS[min((top for top in _POTATO_ROWS if goal <= top), default=max(_POTATO_ROWS))]} cwt"
        )
    rate = rows("other_n", row=name)[0][column]
    return float(rate), f"{rate} for {name} at {_ORGANIC_MATTER[column]} organic matter (Table 6.3)"


def _mrtn(name: str, soil: str, after: str, ratio: float, end: str) -> tuple[float, str]:
    """Return the MRTN rate and its source. A price ratio between two columns takes the nearer."""
    row = min(rows(name, soil=soil, after=after), key=lambda each: abs(float(each["ratio"]) - ratio))
    which = {"rate": "the MRTN rate", "low": "the low end of the range", "high": "the top of the range"}[end]
    return float(row[end]), f"{row[end]}, {which} at a price ratio of {row['ratio']}"


def _after(previous: str) -> str:
    return "after soybean or a small grain" if previous == "soybean" else "after corn, a forage or another crop"


def _corn(
    ratio: float, end: str, group: str, after: str, om_pct: float, potential: str, irrigated: bool
) -> tuple[float, str]:
    if group != "sandy":
        rate, words = _mrtn("corn_n", potential, after, ratio, "low" if (group, end) == ("organic", "rate") else end)
        return rate, f"{words}, for corn on {group} soil of {potential} yield potential {_after(after)} (Table 6.1)"
    if om_pct > 20:
        return 80, "80 for corn on sand with over 20% organic matter (Table 6.1)"
    soil = "irrigated" if irrigated and om_pct < 10 else "dry"
    rate, words = _mrtn("corn_n", soil, "any", ratio, end)
    return rate, f"{words}, for corn on {soil} sand (Table 6.1)"


def _wheat(crop: Crop, ratio: float, end: str, group: str, after: str, om_pct: float) -> tuple[float, str]:
    if group == "organic":
        return 0, "0 for wheat on organic soil (Table 6.2)"
    rate, words = _mrtn("wheat_n", group, after if group == "loamy" else "any", ratio, end)
    changes = {
        "organic matter under 2%": 30 * (group == "loamy" and om_pct < 2),
        "organic matter over 10%": -30 * (group == "loamy" and om_pct > 10),
        "spring wheat": -10 * (crop.name == "spring wheat"),
    }
    changed = "".join(f", {change:+} for {why}" for why, change in changes.items() if change)
    return max(
        rate + sum(changes.values()), 0
    ), f"{words}, for wheat on {group} soil {_after(after)}{changed} (Table 6.2)"


def legume_credit(field: Field, year: int) -> Amount:
    """Return the first year's credit from last year's last crop, and the second year's from the forage before that."""
    grown, last, before = field.grown(year), field.grown(year - 1), field.grown(year - 2)
    crops = [CROPS[each.crop] for each in grown if each.crop]
    if crops and all(crop.fixes_nitrogen for crop in crops):
        return NOTHING.because("A legume takes no legume credit")
    if not last or last[-1].crop is None:
        most = max(float(row["loamy_tall"]) for row in rows("legumes"))
        return Amount(
            0, most, (f"Anything up to {most:g}, since the crop of {year - 1} is not known",), ("previous_crop",)
        )
    credit = NOTHING
    for earlier, later in zip([last[-1], *grown], grown or [Planting(year, None)], strict=False):
        credit += _first_year(field, earlier, later)
    if follows_a_cutting(last):
        credit += over(_second_year, {"soil_group": field.soil_group, "stand": last[-2].stand})
    elif before and _is_forage(before[-1]) and not any(map(_is_forage, last)):
        credit += over(_second_year, {"soil_group": field.soil_group, "stand": before[-1].stand})
    elif before and before[-1].crop is None and not any(map(_is_forage, last)):
        most = max(_second_year(group, "good")[0] for group in field.soil_group)
        credit += Amount(0, most, (f"Up to {most:g}, since the crop of {year - 2} is not known",), ("previous_crop",))
    if not before:
        credit += NOTHING.because(f"No crop is listed for {year - 2}, so it is taken not to have been a forage legume")
    return credit if credit.high else credit.because("No legume credit is due", *credit.steps)


def _is_forage(planting: Planting) -> bool:
    return planting.crop is not None and CROPS[planting.crop].family in FORAGE_LEGUMES


def follows_a_cutting(grown: Sequence[Planting]) -> bool:
    """Return whether a year's forage legume is killed for a summer crop, as when corn follows the first cut."""
    if len(grown) < 2 or not _is_forage(grown[-2]) or grown[-1].crop is None:
        return False
    return CROPS[grown[-1].crop].family in ("corn", "other")


def _first_year(field: Field, earlier: Planting, later: Planting) -> Amount:
    if later.crop and CROPS[later.crop].fixes_nitrogen:
        return NOTHING
    family = CROPS[earlier.crop].family if earlier.crop else ""
    if family in FORAGE_LEGUMES:
        regrowth = earlier.regrowth_in
        tall = tuple({regrowth.low >= TALL_REGROWTH_IN, regrowth.high >= TALL_REGROWTH_IN})
        return over(
            partial(_forage, family), {"soil_group": field.soil_group, "stand": earlier.stand, "regrowth_in": tall}
        )
    in_the_rate = family == "soybean" and later.crop is not None and CROPS[later.crop].n_row in ("corn", "wheat")
    if family in ("soybean", "vegetable legume") and not in_the_rate:
        return over(partial(_grain_legume, earlier.crop or ""), {"soil_group": field.soil_group})
    return NOTHING


def _column(group: str, *, tall: bool) -> str:
    """Return the column of the legume table. Organic soils have none, and take the higher credit of loamy ones."""
    return f"{'sandy' if group == 'sandy' else 'loamy'}_{'tall' if tall else 'short'}"


def _forage(family: str, group: str, stand: str, tall: bool) -> tuple[float, str]:
    cell = float(rows("legumes", row="vetch" if family == "vetch" else stand)[0][_column(group, tall=tall)])
    share = CLOVER_SHARE if family == "clover" else 1
    regrowth = f"{TALL_REGROWTH_IN} in of regrowth or more" if tall else f"under {TALL_REGROWTH_IN} in of regrowth"
    credit = f"{cell:g}" if share == 1 else f"{share:.0%} of {cell:g}"
    return cell * share, f"{credit} after a {stand} {family} stand with {regrowth}, on {group} soil (Table 9.4)"


def _second_year(group: str, stand: str) -> tuple[float, str]:
    credit = 0 if stand == "poor" else float(rows("legumes", row="second year")[0][_column(group, tall=True)])
    return credit, f"{credit:g} in the second year after a {stand} forage stand on {group} soil (Table 9.4)"


def _grain_legume(crop: str, group: str) -> tuple[float, str]:
    credit = GRAIN_LEGUME_CREDIT * (group != "sandy")
    return credit, f"{credit} after {crop} on {group} soil (Table 9.6)"


def sidedress_credit(field: Field, planting: Planting, limit: Amount) -> Amount | None:
    """Return what a pre-sidedress nitrate test finds. It is calibrated for corn on loamy soil."""
    if planting.psnt_ppm is None or field.soil_group != ("loamy",) or "corn" not in (planting.crop or "").split():
        return None
    ppm = planting.psnt_ppm
    row = [each for each in rows("sidedress") if float(each["from"]) <= ppm + 0.5][-1]

    def credit(potential: str) -> tuple[float, str]:
        found = min(float(row[potential]), limit.high)
        return found, f"{found:g} for a pre-sidedress test of {ppm:g} ppm at {potential} yield potential (Table 6.6)"

    return over(credit, {"yield_potential": field.yield_potential})
