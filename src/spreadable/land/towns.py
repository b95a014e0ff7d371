"""Finds a Wisconsin city, village, town or county by its name, however it is spelled."""

import csv
import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import NamedTuple

Bounds = tuple[tuple[float, float], tuple[float, float]]
"""The latitude and longitude of the south-west corner, and of the north-east."""

_KINDS = ("city", "village", "town", "CDP")
"""The order in which to offer places that share a name, the likeliest first."""
_SHORT = {"saint": "st", "mount": "mt", "fort": "ft"}
_STATE = re.compile(r"(?:[ ,]+(?:wi|wis|wisc|usa?|united states|\d{5}(?: \d{4})?)|(?<!lake)[ ,]+wisconsin)+[ ,]*$")
_KIND = re.compile(r"^(city|village|town)(?:ship)? of | (town)ship\b| (twp)\b")
_COUNTY = re.compile(r" (?:county|co)$")
_LIKE = 0.75
_MOST = 15


class Place(NamedTuple):
    name: str
    kind: str
    """A city, village, town, CDP (a named place with no government), county, point, section or township."""
    county: str
    """Blank for a point or a section that may lie in either of two."""
    latitude: float
    longitude: float
    bounds: Bounds | None = None

    def __str__(self) -> str:
        name = f"{self.kind.title()} of {self.name}" if self.kind in ("city", "village", "town") else self.name
        return f"{name}, {self.county} County" if self.county and self.kind != "county" else name


def towns_named(text: str) -> list[Place]:
    """Return the places that `text` may name, best first. It may add a county, as in "Lincoln, Kewaunee"."""
    words = _STATE.sub("", _plain(text)).strip(" ,")
    kind = (said[1] or "town") if (said := _KIND.search(words)) else ""
    words = _KIND.sub("", words)
    if "," not in words and _COUNTY.search(words) and (county := _county(words, like=0.9)):
        return [_whole_county(county)]
    name, county = _name_and_county(words)
    listed = [each for each in every_town() if each.county == county]
    found = _like(name, listed) or _like(name, every_town())
    if not found and (county := _county(words)):
        return [_whole_county(county)]
    return sorted(found, key=lambda each: (_key(each.name) != _key(name), each.kind != kind))[:_MOST]


def _name_and_county(words: str) -> tuple[str, str]:
    name, comma, rest = words.partition(",")
    if comma:
        return name, _county(rest)
    parts = words.split()
    if not any(_key(each.name) == _key(words) for each in every_town()):
        for place in range(1, len(parts)):
            if county := _county(" ".join(parts[place:]), like=0.85):
                return " ".join(parts[:place]), county
    return words, ""


def _like(name: str, places: list[Place]) -> list[Place]:
    """Return the places of that very name; or failing those, of a name that is spelled like it or begins with it."""
    by_key: dict[str, list[Place]] = {}
    for each in places:
        by_key.setdefault(_key(each.name), []).append(each)
    if (key := _key(name)) in by_key:
        return by_key[key]
    begun = [each for each in by_key if len(key) > 2 and each.startswith(key)]
    close = get_close_matches(key, by_key, 5, _LIKE)
    return [place for each in dict.fromkeys([*close, *begun]) for place in by_key[each]]


def _county(words: str, like: float = _LIKE) -> str:
    counties = {_key(name): name for name in {each.county for each in every_town()}}
    close = get_close_matches(_key(_COUNTY.sub("", words.strip(" ,"))), counties, 1, like)
    return counties[close[0]] if close else ""


def _whole_county(county: str) -> Place:
    norths, easts = zip(
        *((each.latitude, each.longitude) for each in every_town() if each.county == county), strict=True
    )
    middle = (round((min(each) + max(each)) / 2, 5) for each in (norths, easts))
    bounds = (min(norths), min(easts)), (max(norths), max(easts))
    return Place(f"{county} County", "county", county, next(middle), next(middle), bounds)


def _plain(text: str) -> str:
    return " ".join(_SHORT.get(word, word) for word in re.sub(r"[^\w,]", " ", text.lower()).split())


@cache
def _key(name: str) -> str:
    return _plain(name).replace(" ", "")


@cache
def every_town() -> list[Place]:
    """Return the bundled places: cities first, then villages, towns and the rest."""
    lines = files("spreadable.land").joinpath("towns.csv").read_text("utf-8").splitlines()
    _, *rows = csv.reader(line for line in lines if not line.startswith("#"))
    places = (Place(name, kind, county, float(north), float(east)) for name, kind, county, north, east in rows)
    return sorted(places, key=lambda each: _KINDS.index(each.kind))
