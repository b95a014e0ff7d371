"""Reads a place as people type or paste it: coordinates, a link to a web map, or a section of the land survey."""

import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from spreadable.errors import InputError

_PAIR = r"(-?\d+\.\d+[, ~/]+-?\d+\.\d+)"
_IN_LINKS = (
    r".*!3d(-?[\d.]+!4d-?[\d.]+)",  # Google's pin. Its "@" is only the middle of the view.
    rf"[?&](?:q|query|ll|cp|center|coordinate|destination)=(?:loc:)?{_PAIR}",
    r"/(?:place|search)/(-?\d[^/?a-df-mo-vx-z]+)(?:[/?]|$)",
    rf"(?:@|geo:|#map=\d+/){_PAIR}",
)
_LINK = re.compile(r"://|^geo:|^[\w.]+\.(?:com|gl|org)/")
_ANGLE_WORDS = re.compile(
    r"lat(?:itude)?|lo?ng(?:itude)?|lon|north|south|east|west|deg(?:rees)?|min(?:utes)?|sec(?:onds)?|gps|[nsewdmoxyº]"
)
_ELSEWHERE = re.compile(r"(?<![a-z])(?:e|east|south)(?![a-z])|\.\d+[ °]*s\b[ ,]*-?\d+\.|(?<![\d.])-4\d\.")
_NUMBER = re.compile(r"\d+(?:\.\d*)?")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d\d),(\d{2,})(?![\d.])")
_LATITUDES, _LONGITUDES = (42, 48), (86, 94)

OUTSIDE = "That place is outside Wisconsin, where latitudes run from 42 to 47, and longitudes from -93 to -87."


def read_position(text: str) -> tuple[float, float] | None:
    """Return the latitude and longitude in `text`, or None if it holds none. Raises `InputError` if they are faulty.

    Wisconsin's latitudes and longitudes cannot be mistaken for each other, so neither order nor sign is needed.
    """
    text = text.lower().strip()
    if _LINK.search(text):
        text = _in_link(unquote_plus(text))
    if len(_DECIMAL_COMMA.findall(text)) == 2:
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    numbers = [float(each) for each in _NUMBER.findall(text)]
    if len(numbers) < 2 or any(each.isalpha() for each in _ANGLE_WORDS.sub("", text)):
        return None
    second = next((at for at, each in enumerate(numbers) if at and _is_within(each, _LONGITUDES)), len(numbers) // 2)
    latitude, longitude = sorted(map(_degrees, (numbers[:second], numbers[second:])))
    if _ELSEWHERE.search(text) or not (_is_within(latitude, _LATITUDES) and _is_within(longitude, _LONGITUDES)):
        raise InputError(OUTSIDE)
    return latitude, -longitude


def _in_link(link: str) -> str:
    for pattern in _IN_LINKS:
        if found := re.search(pattern, link):
            return found[1].replace("!4d", " ")
    raise InputError("That link holds no coordinates. Open it, right-click the place, and copy the two numbers shown.")


def _degrees(parts: list[float]) -> float:
    if len(parts) > 3 or any(each >= 60 for each in parts[1:]) or not all(each.is_integer() for each in parts[:-1]):
        raise InputError("Those are not a latitude and a longitude. Give both, as in 44.555, -87.618.")
    return sum(part / 60**place for place, part in enumerate(parts))


def _is_within(number: float, ends: tuple[int, int]) -> bool:
    return ends[0] <= number < ends[1]


class Section(NamedTuple):
    """A square mile of the Public Land Survey. All of Wisconsin's townships lie north of their base line."""

    township: int
    range: int
    side: str
    """The side of the Fourth Principal Meridian: "E", "W", or blank if it was not given."""
    number: int | None
    """None for the whole township."""

    def __str__(self) -> str:
        return f"T{self.township}N R{self.range}{self.side}" + f" S{self.number}" * bool(self.number)


_QUARTERS = re.compile(r"\b(?:[ns][ew]){1,2}(?![a-z])(?: ?(?:1/4|¼|/4|quarter|qtr))?|\b[nsew] ?(?:1/2|½)")
_LABELLED = re.compile(
    r"(?<![a-z])t(?:wp|wn|own(?:ship)?)? ?(\d+) ?(?:n(?:orth)?)? ?r(?:ng|ge|ange)? ?(\d+)(?: ?([ew])(?:ast|est)?)?"
)
_BARE = re.compile(r"(?<!\d)(\d\d?) ?n ?([0-2]?\d|30) ?([ew])")
_SECTION = re.compile(r"(?<![a-z])s(?:ec(?:t|tion)?)? ?(\d+)")
_TOWNSHIPS, _RANGES, _SECTIONS = 53, 30, 36


def read_section(text: str) -> Section | None:
    """Return the section in "T24N R24E S12", "Sec. 12, T24N, R24E" or "12-24N-24E"; or None if it names none."""
    words = " ".join(re.sub(r"[\W_]", " ", _QUARTERS.sub(" ", text.lower())).split())
    if _LINK.search(text) or not (found := _LABELLED.search(words) or _BARE.search(words)):
        return None
    rest = f"{words[: found.start()]} {words[found.end() :]}"
    numbers = [int(each) for each in _SECTION.findall(rest) or re.findall(r"\d+", rest)]
    if found.re is _BARE and len(numbers) > 1:
        return None
    section = Section(int(found[1]), int(found[2]), (found[3] or "").upper(), numbers[0] if numbers else None)
    limits = (section.township, _TOWNSHIPS), (section.range, _RANGES), *((each, _SECTIONS) for each in numbers)
    if len(numbers) > 1 or not all(1 <= number <= most for number, most in limits):
        raise InputError(
            f"That is no section in Wisconsin, whose townships run to {_TOWNSHIPS}, ranges to {_RANGES} and sections "
            f"to {_SECTIONS}. Write one, as in T24N R24E S12."
        )
    return section
