"""Crops and their yields, as people write them."""

import re
from functools import cache, lru_cache

from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.words import key, suggestion
from spreadable.logic.ranges import Range
from spreadable.nutrients.tables import CROPS, table

_WORDS = {
    **dict.fromkeys(("sil", "silg", "slg", "forage", "chopped"), "silage"),
    **dict.fromkeys(("gr", "grn"), "grain"),
    **dict.fromkeys(("seeded", "seedling", "new", "establishment"), "seeding"),
    **dict.fromkeys(("alf", "alfa"), "alfalfa"),
    **dict.fromkeys(("for", "with", "w", "and", "+", "the", "direct", "established", "est"), ""),
    "potatoes": "potato",
}
_SPELLINGS = {
    "corn grain": "corn, cg, field corn, shell corn, shelled corn, high moisture corn, hmc, hmsc",
    "corn silage": "cs, csl",
    "soybean": "soy, sb, soy bean, soybean grain",
    "wheat": "winter wheat, ww, wheat grain, winter wheat grain",
    "wheat with straw": "winter wheat straw, wheat grain straw",
    "alfalfa": "alfalfa hay, alfalfa haylage",
    "oat": "oat grain",
    "barley": "barley grain",
    "rye": "rye grain, winter rye, cereal rye",
    "rye silage": "ryelage, winter rye silage",
    "small grain silage": "oatlage, oat silage, barley silage, triticale silage, wheat silage",
    "small grain silage with alfalfa": "oatlage alfalfa, oat silage alfalfa",
    "sorghum-sudan": "sorghum sudangrass, sorghum sudan silage",
    "grain sorghum": "milo",
    "reed canarygrass": "reed canary grass",
    "snap bean": "green bean",
}
_THEN = re.compile(r"(?<!\bw)/|[;,>]|\bthen\b|\bfollowed by\b|\bfb\b", re.IGNORECASE)
_YIELD_UNITS = {"bu": "bu|bushels?", "ton": "t|tons?", "cwt": "cwt", "lb": "lbs?|pounds|#"}
_MOST = {"bu": 400, "ton": 15, "cwt": 1_000, "lb": 10_000, "corn silage": 50}
"""Yields above these are surely in another unit."""


def _words(text: str) -> frozenset[str]:
    return frozenset(
        _WORDS.get(word, word).removesuffix("s") if word != "cs" else word for word in key(text).split()
    ) - {""}


_NAMES = {_words(each): name for name in CROPS for each in (name, *_SPELLINGS.get(name, name).split(", "))}


def crop_named(text: str) -> str:
    """The name in the tables, whatever the order of the words."""
    if name := _NAMES.get(_words(text)):
        return name
    nearest = suggestion(text, CROPS, 0.3) or "See the page of tables for their names."
    raise Unreadable(f'"{text.strip()}" is no crop in the tables of A2809.', nearest)


@lru_cache(maxsize=1024)
def each_crop(text: str) -> list[str]:
    """The crops of a cell, still as written: "rye / corn silage" has two, and "corn, silage" one."""
    parts = [part.strip(" -") for part in _THEN.split(text) if key(part)]
    return [text] if _words(text) in _NAMES or not parts else parts


def is_bare_corn(text: str) -> bool:
    return key(text) == "corn"


def yield_unit(text: str) -> str | None:
    return next((unit for unit, names in _YIELD_UNITS.items() if re.search(rf"\b(?:{names})\b", key(text))), None)


def check_yield(crop: str, amount: Range, unit: str) -> None:
    """Raises unless the yield is in the unit of the crop's removal. `unit` is as written, or blank."""
    wanted = _removal_units().get(CROPS[crop].removal_row)
    if not wanted:
        return
    other_basis = re.search(
        r"\b(?:ha|hectares?|dm|dry)\b" if crop == "corn silage" else r"\b(?:ha|hectares?|wet)\b", unit
    )
    cure = f"Give it in {wanted}/ac{' at 65% moisture' * (crop == 'corn silage')}, or correct the crop."
    if unit and (yield_unit(unit) != wanted or other_basis):
        raise Unreadable(f'"{unit}" is no unit for the yield of {crop}.', cure)
    if amount.low > _MOST.get(crop, _MOST[wanted]):
        raise Unreadable(f"{amount.low:g} {wanted}/ac is not plausible for {crop}.", cure)


@cache
def _removal_units() -> dict[str, str]:
    return {row["row"]: row["unit"] for row in table("removal")}
