"""How much N a crop needs (chapter 6), and what earlier legumes leave for it (chapter 9)."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import product
from typing import NamedTuple

from spreadable.logic.ranges import HAIR, Range
from spreadable.nutrients.budget_inputs import STANDS, Field, Planting
from spreadable.nutrients.pounds import NOTHING, Amount, across, either, over, total
from spreadable.nutrients.tables import CROPS, FORAGE_LEGUMES, Crop, rows

_ORGANIC_MATTER = {"under_2": "under 2%", "under_10": "2 to 9.9%", "to_20": "10 to 20%", "over_20": "over 20%"}
_A_VALUE_IN_EACH = {
    1.0: Range.under(2),
    5.0: Range(2, 10 - HAIR),
    10.0: Range.exactly(10),
    15.0: Range(10 + HAIR, 20),
    25.0: Range.over(20),
}
"""The ranges of organic matter that the tables distinguish, each keyed by a representative value."""
_POTATO_ROWS = {350: "250-350", 450: "351-450", 550: "451-550", 650: "551-650"}
_EITHER_ROW = ("corn", "soybean")
LOWEST_RATIO = 0.05
TALL_REGROWTH_IN = 8
CLOVER_SHARE = 0.8
GRAIN_LEGUME_CREDIT = 20
LEGUME_CAPS = {"seeding": 100, "established": 155}
"""Manure N that a legume can take up. A2809 sets no cap: these come from a Wisconsin field model, and never ban."""


class _Soil(NamedTuple):
    """The possible values of each fact of a field's main soil."""

    groups: tuple[str, ...]
    potentials: tuple[str, ...]
    irrigated: tuple[bool, ...]
    matter: tuple[float, ...]


class _Sown(NamedTuple):
    """The facts of a planting that affect N."""

    crop: str | None
    stand: tuple[str, ...] = STANDS
    tall: tuple[bool, ...] = (False, True)
    goals: tuple[int, ...] = (0,)
    """For potato, the top of each band that its goal may lie in."""


_Year = tuple[_Sown, ...]
_STAND_INS = (_Sown("corn grain"), _Sown("soybean"), _Sown("alfalfa", ("good",), (True,)))
"""Substitutes for an unknown earlier crop. They span the least and the most N that any crop can leave."""


class Nitrogen(NamedTuple):
    """A crop year's N, before any manure or fertilizer."""

    recommended: Amount
    limit: Amount
    """The most that may be supplied."""
    legume: Amount
    recommended_less_legume: Amount
    """Narrower than `recommended - legume` if an earlier crop is unknown, as it sets both the rate and the credit."""
    limit_less_legume: Amount
    binds: tuple[bool, ...]
    """The possible answers to whether the year has a crop other than a legume."""


def nitrogen(field: Field, year: int, om_pct: Range | None, ratio: float) -> Nitrogen:
    """Return a year's N figures, as ranges over the possible crops of that year and the two before."""
    soil = _Soil(field.soil_group, field.yield_potential, field.irrigated, _matter(om_pct or Range()))
    years = (tuple(tuple(map(_sown, each)) for each in field.crops.versions(year - back)) for back in range(3))
    return _over_histories(soil, ratio, year, *years)


@cache
def _matter(om_pct: Range) -> tuple[float, ...]:
    return tuple(
        value for value, each in _A_VALUE_IN_EACH.items() if om_pct.low <= each.high and each.low <= om_pct.high
    )


def _sown(planting: Planting) -> _Sown:
    if planting.crop == "potato":
        goal, tops = planting.yield_goal or Range(), list(_POTATO_ROWS)
        first, last = (next((top for top in tops if end <= top), tops[-1]) for end in (goal.low, goal.high))
        return _Sown(planting.crop, goals=tuple(top for top in tops if first <= top <= last))
    regrowth = planting.regrowth_in
    return _Sown(
        planting.crop, planting.stand, tuple({regrowth.low >= TALL_REGROWTH_IN, regrowth.high >= TALL_REGROWTH_IN})
    )


@lru_cache(maxsize=16_384)
def _over_histories(soil: _Soil, ratio: float, year: int, *versions: tuple[_Year, ...]) -> Nitrogen:
    names = ["crop", "previous_crop", "crop_before_last"]
    now = [each or (_Sown(None),) for each in versions[0]]
    earlier = [list(dict.fromkeys(case for each in own for case in _filled_in(each))) for own in versions[1:]]
    unlisted = [back for back in range(3) if not versions[back][0] or not all(each.crop for each in versions[back][0])]
    options = dict(zip(names, [now, *earlier], strict=True))

    def span(figure: Callable[[Nitrogen], Amount]) -> Amount:
        amount = across(lambda *history: figure(_in_one_history(soil, ratio, *history)), options)
        open_ = [back for back in unlisted if back and names[back] in amount.lacks]
        strayed = {names[back] for back in range(3) if len(versions[back]) > 1 and back not in unlisted}
        lacks = dict.fromkeys("field_and_year" if name in strayed else name for name in amount.lacks)
        notes = (f"The crop of {year - back} is not known, so add it to the crops table" for back in open_)
        return Amount(amount.low, amount.high, (*notes, *amount.steps), tuple(lacks))

    return Nitrogen(
        span(lambda each: each.recommended),
        span(lambda each: each.limit),
        span(lambda each: each.legume),
        span(lambda each: each.recommended_less_legume),
        span(lambda each: each.limit_less_legume),
        tuple({_binds(each) for each in now}),
    )


def _filled_in(year: _Year) -> Iterator[_Year]:
    """Yield each version of a past year's crops that replaces the unknown ones with `_STAND_INS`."""
    return product(*([each] if each.crop else _STAND_INS for each in year or (_Sown(None),)))


def _family(sown: _Sown) -> str:
    return CROPS[sown.crop].family if sown.crop else ""


def _binds(year: _Year) -> bool:
    return not all(each.crop and CROPS[each.crop].fixes_nitrogen for each in year)


@lru_cache(maxsize=16_384)
def _in_one_history(soil: _Soil, ratio: float, now: _Year, last: _Year, before: _Year) -> Nitrogen:
    needs = [_need(soil, ratio, each, earlier) for earlier, each in zip([last[-1], *now], now, strict=False)]
    recommended = total(rate for rate, _ in needs)
    limit = total(most for _, most in (needs[-1:] if _follows_a_cutting(now) else needs))
    legume = _legume_credit(soil, now, last, before)
    return Nitrogen(recommended, limit, legume, recommended - legume, limit - legume, (_binds(now),))


@cache
def _need(soil: _Soil, ratio: float, sown: _Sown, earlier: _Sown) -> tuple[Amount, Amount]:
    """Return the recommended rate, and the most that may be supplied."""
    if sown.crop is None:
        return Amount.unknown("crop"), Amount.unknown("crop")
    crop = CROPS[sown.crop]
    if crop.n_row not in ("corn", "wheat"):
        rate = over(partial(_by_organic_matter, crop), {"om_pct": soil.matter, "yield_goal": sown.goals})
        if not crop.fixes_nitrogen:
            return rate, rate
        cap = LEGUME_CAPS["seeding" if "seeding" in crop.name else "established"]
        return rate, Amount.exactly(cap, f"{cap} for {crop.name}: not from A2809, and the plan's own rate overrules it")
    after = ("soybean" if _family(earlier) in ("soybean", "small grain") else "corn",) if earlier.crop else _EITHER_ROW
    options: dict[str, Sequence[object]] = {"soil_group": soil.groups, "crop": after, "om_pct": soil.matter}
    if crop.n_row == "corn":
        options |= {"yield_potential": soil.potentials, "irrigated": soil.irrigated}
    look_up = _corn if crop.n_row == "corn" else partial(_wheat, crop)
    return over(partial(look_up, ratio, "rate"), options), over(partial(look_up, LOWEST_RATIO, "high"), options)


def _by_organic_matter(crop: Crop, om_pct: float, goal: int) -> tuple[float, str]:
    column = list(_ORGANIC_MATTER)[(om_pct >= 2) + (om_pct >= 10) + (om_pct > 20)]
    name = f"potato, {_POTATO_ROWS[goal]} cwt" if goal else crop.n_row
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
    words += f", for wheat on {group} soil {_after(after)}{changed} (Table 6.2)"
    return max(rate + sum(changes.values()), 0), words


def _legume_credit(soil: _Soil, now: _Year, last: _Year, before: _Year) -> Amount:
    """Return the first year's credit from last year's last crop, and the second year's from the forage before that."""
    if not _binds(now):
        return NOTHING.because("A legume takes no legume credit")
    credit = total(_first_year(soil, earlier, later) for earlier, later in zip([last[-1], *now], now, strict=False))
    if _follows_a_cutting(last):
        credit += over(_second_year, {"soil_group": soil.groups, "stand": last[-2].stand})
    elif _is_forage(before[-1]) and not any(map(_is_forage, last)):
        credit += over(_second_year, {"soil_group": soil.groups, "stand": before[-1].stand})
    return credit if credit.high else credit.because("No legume credit is due", *credit.steps)


def _is_forage(sown: _Sown) -> bool:
    return _family(sown) in FORAGE_LEGUMES


def _follows_a_cutting(year: _Year) -> bool:
    """Return whether a year's forage legume is killed for a summer crop, as when corn follows the first cut."""
    return len(year) >= 2 and _is_forage(year[-2]) and _family(year[-1]) in ("corn", "other")


def _first_year(soil: _Soil, earlier: _Sown, later: _Sown) -> Amount:
    if later.crop and CROPS[later.crop].fixes_nitrogen:
        return NOTHING
    if earlier.crop is None:
        return either([_first_year(soil, each, later) for each in _STAND_INS], "crop")
    if (family := _family(earlier)) in FORAGE_LEGUMES:
        options = {"soil_group": soil.groups, "stand": earlier.stand, "regrowth_in": earlier.tall}
        return over(partial(_forage, family), options)
    in_the_rate = family == "soybean" and later.crop is not None and CROPS[later.crop].n_row in ("corn", "wheat")
    if family in ("soybean", "vegetable legume") and not in_the_rate:
        return over(partial(_grain_legume, earlier.crop), {"soil_group": soil.groups})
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
