"""Reads the name of a crop, and a rotation of them."""

import re
from functools import lru_cache

from spreadable.files.cells.words import Unreadable, key, suggestion
from spreadable.nutrients.tables import CROPS

_WORDS = {
    **dict.fromkeys(("sil", "silg", "slg", "forage", "chopped"), "silage"),
    **dict.fromkeys(("gr", "grn"), "grain"),
    **dict.fromkeys(("seeded", "seedling", "new", "establishment"), "seeding"),
    **dict.fromkeys(("alf", "alfa"), "alfalfa"),
    **dict.fromkeys(("for", "with", "w", "and", "+", "the", "direct", "established", "est"), ""),
    "potatoes": "potato",
}
_SPELLINGS = {
    "corn grain": "corn, cg, field corn, shell corn, shelled corn, high moisture corn, hm corn, hmc, hmsc",
    "corn silage": "cs, csl",
    "soybean": "soy, sb, soy bean, soybean grain",
    "wheat": "winter wheat, ww, wheat grain, winter wheat grain",
    "wheat with straw": "winter wheat straw, wheat grain straw, winter wheat grain straw",
    "alfalfa": "alfalfa hay, alfalfa haylage, alfalfa grassy, alfalfa grass",
    "oat": "oat grain",
    "barley": "barley grain",
    "rye": "rye grain, winter rye, cereal rye",
    "rye silage": "ryelage, winter rye silage",
    "small grain silage": "oatlage, oat silage, barley silage, triticale silage, wheat silage",
    "small grain silage with alfalfa": "oatlage alfalfa, oat silage alfalfa, oatlage alfalfa seeding",
    "sorghum-sudan": "sorghum sudangrass, sorghum sudan silage",
    "grain sorghum": "milo",
    "reed canarygrass": "reed canary grass",
    "pea": "canning pea",
    "snap bean": "green bean",
}
_THEN = re.compile(r"(?<!\bw)/|[;,>]|\bthen\b|\bfollowed by\b|\bfb\b", re.IGNORECASE)
_HOW_GROWN = (
    r"\b(?:(?:\d+ ){1,2}in(?:ch)? rows?|no till|organic|bmr|rr|(?:yr|year) [2-9]|[2-9] (?:nd|rd|th) (?:yr|year))\b"
    r"|(?<=seeding) spring\b"
)
"""Words for row width, variety or a stand's age. They are ignored, as A2809's tables do not depend on them."""
_COVER_CROP = r"(?i)(?: to| with| w/|[,+/])(?: ?(?:winter|cereal|rye|oats?|small grain))* ?cover(?: crop)?\s*$"
"""A cover crop after the harvested one."""


def _words(text: str) -> frozenset[str]:
    words = re.sub(_HOW_GROWN, "", key(text)).split()
    return frozenset(_WORDS.get(word, word).removesuffix("s") if word != "cs" else word for word in words) - {""}


_NAMES = {_words(each): name for name in CROPS for each in (name, *_SPELLINGS.get(name, name).split(", "))}


LOOSE_CROPS = {
    **dict.fromkeys(("hay", "haylage", "mixed hay"), 'Write "alfalfa", "red clover" or "grass hay".'),
    "pasture": 'Write "grass pasture", "low-legume pasture", "high-legume pasture" or "unimproved pasture".',
    **dict.fromkeys(("fallow", "idle"), "If it takes manure, give the crop that the manure feeds."),
}
"""Crop names too vague to tell how much N is needed or left, each with advice on what to write instead."""


def crop_named(text: str) -> str:
    """Return the crop's name in the A2809 tables, whatever the order of its words. Raises `Unreadable`."""
    if name := _NAMES.get(_words(text)):
        return name
    nearest = LOOSE_CROPS.get(key(text)) or suggestion(text, CROPS, 0.3) or "See the page of tables for their names."
    raise Unreadable(f'"{text.strip()}" is no crop in the tables of A2809.', nearest)


@lru_cache(maxsize=1024)
def each_crop(text: str) -> list[str]:
    """Split a cell into its crops, as written: "rye / corn silage" has two, and "corn, silage" one."""
    text = re.sub(_COVER_CROP, "", text)
    parts = [part.strip(" -") for part in _THEN.split(text) if key(part)]
    return [text] if _words(text) in _NAMES or not parts else parts


def read_rotation(text: str) -> str:
    """Return a rotation with its crops by their names in the tables. Raises `Unreadable`."""
    years = re.split("[,;]", text.strip(" ,;"))
    if not all(map(key, years)):
        raise Unreadable(f'"{text}" leaves a year without a crop.', "List the crops in order, between commas.")
    return ", ".join(" / ".join(map(crop_named, each_crop(year))) for year in years)
