"""Matches the names that people type to a farm's fields or sources.

Elsewhere, `name_key` only compares names that are already resolved, or that come from one file.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from itertools import chain

import numpy as np

from spreadable.logic.columns import Ints, Mask, Texts, loose_key, name_key, name_tokens

NOWHERE = -1
"""The place of a blank, or of a name that is not listed."""
_LONGEST = 100
_ALIKE = 0.75
"""The similarity ratio at which one name counts as a possible typo for another."""
_ANY_FIELD = re.compile(r"(?i)\W*(?:(?:all|various|several|multiple)(?: fields)?|(?:whole|entire) farm)\W*")
_SIDE = r"(?:north|south|east|west|[nsew]|n[ew]|s[ew]|top|bottom|front|back|upper|lower|far|near)"
_WITH_AN_ASIDE = re.compile(
    rf"(?i)([\s\S]+?)(?=\W)(?:\s*[(\[].*|\s+[-\u2013]\s+\D.*|\W+[\d.]+ ?ac(?:res?)?\W*|(?<=\d)\.0"
    rf"|\W+(?:{_SIDE} )?(?:half|end|side|corner|part|headlands?)\W*"
    r"|\W+(?:again|cont(?:'?d|inued)?|finish(?:ed)?|rest|remainder|(?:day|pass) ?\d|(?:\d\w\w|second) (?:day|pass))\W*)"
)
"""Matches a field's name followed by a remark that does not make it another field, such as "(east)"."""
_AROUND_NAMES = re.compile(r"(?i) or |^no\.? ?(?=\d)|^(?:rest of|finish(?:ed)?) ")
_SPAN = re.compile(r"(?i)([^\W\d]*) ?(\d{1,3}) ?(?:(-|\u2013|to|thru|through) ?\1?|(?=\D)\1(?<=\D)) ?(\d{1,3})")
_EITHER = re.compile(r"(?i)(.*?[\d ])([a-z]{1,5}) ?(?:[&+/]|\band\b|\bor\b) ?([a-z]{1,5})")
"""Two names with one stem: "12A&B", "Home E/W"."""
_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_OF_ANY_FARM = {"farm", "farms", "dairy", "dairies", "family", "llc", "llp", "inc", "co", "ltd", "s"}
_OF_ANY_FARM |= {"and", "bros", "brothers", "son", "sons"}


class Names(Sequence[str]):
    """Distinct names in their first spelling, each known by its place.

    A name matches whatever its case, spacing, punctuation and leading zeros, unless both spellings are listed.
    An alias has the place of the name that it means.
    """

    def __init__(self, listed: Iterable[str] = (), aliases: Mapping[str, str] | None = None) -> None:
        self._names: list[str] = []
        self._exact: dict[str, int] = {}
        self._loose: dict[str, list[int]] = {}
        for name in listed:
            if name and name_key(name) not in self._exact:
                self._add(name)
        self.aliases: dict[str, str] = {}
        for alias, name in (aliases or {}).items():
            if (place := self._exact.get(name_key(name))) is not None and self.place(alias) == NOWHERE:
                self._exact[name_key(alias)], self.aliases[alias] = place, name
                self._loose.setdefault(loose_key(alias), [place])

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, place: int) -> str:  # type: ignore[override]
        return self._names[place]

    def place(self, name: str) -> int:
        if (place := self._exact.get(name_key(name))) is not None:
            return place
        alike = self._loose.get(loose_key(name), ())
        return alike[0] if len(alike) == 1 else NOWHERE

    def places(self, column: Texts) -> Ints:
        """Return the place of each row's name."""
        return np.array(list(map(self.place, column.labels)), np.int64)[column.codes]

    def spelling(self, name: str) -> str:
        """Return the listed spelling of `name`, or `name` itself if it is not listed."""
        return name if (place := self.place(name)) == NOWHERE else self._names[place]

    def column(self, places: Ints) -> Texts:
        """Return the names at `places`, with a blank for `NOWHERE`."""
        return Texts(places + 1, ["", *self._names])

    def adding(self, *columns: Texts) -> "Names":
        """Return these names, followed by those in `columns` that match none before them."""
        names = self
        for name in chain(*map(used, columns)):
            if names.place(name) == NOWHERE:
                names = Names(self._names, self.aliases) if names is self else names
                names._add(name)
        return names

    def only(self, places: Iterable[int]) -> "Names":
        """Return the names at some `places`, with their aliases."""
        return Names(map(self._names.__getitem__, places), self.aliases)

    def nearest(self, name: str) -> str:
        """Return the listed name most like `name`, or "" if none is listed."""
        found = get_close_matches(name_key(name), self._exact, 1, 0)
        return self._names[self._exact[found[0]]] if found else ""

    def could_mean(self, name: str) -> list[int]:
        """Return the places of the names that an unlisted `name` may stand for. N1 never stands for N11."""
        words, numbers = _words_and_numbers(name)
        ends = re.fullmatch(r"\D*(\d+)\s*(?:-|\u2013|to|thru|through)\D*(\d+)\D*", name.casefold())
        found = {
            place
            for place, (own_words, own_numbers) in self._parsed
            if _may_be_one(words, numbers, own_words, own_numbers)
            or (ends and len(own_numbers) == 1 and int(ends[1]) <= int(own_numbers[0]) <= int(ends[2]))
        }
        return sorted(found)

    def has_series_of(self, name: str) -> bool:
        """Return whether `name` differs from a listed one only in a number, as N11 does from N1."""
        words, numbers = _words_and_numbers(name)
        return bool(numbers) and tuple(words) in self._series

    @cached_property
    def _series(self) -> set[tuple[str, ...]]:
        return {tuple(words) for _, (words, numbers) in self._parsed if numbers}

    @cached_property
    def _parsed(self) -> list[tuple[int, tuple[list[str], list[str]]]]:
        every = [*enumerate(self._names), *((self.place(alias), alias) for alias in self.aliases)]
        return [(place, _words_and_numbers(name)) for place, name in every]

    def _add(self, name: str) -> None:
        self._exact[name_key(name)] = len(self._names)
        self._loose.setdefault(loose_key(name), []).append(len(self._names))
        self._names.append(name)


def stands_for_any(name: str) -> bool:
    """Return whether a name such as "various" says only that some fields were meant."""
    return bool(_ANY_FIELD.fullmatch(name))


def named_within(name: str) -> list[str]:
    """Return the names that a longer one may stand for: N1 for "N1 (east)", and N1, N2 and N3 for "N1-N3"."""
    if span := _SPAN.fullmatch(name):
        ends = int(span[2]), int(span[4])
        return [f"{span[1]}{number}" for number in (range(ends[0], ends[1] + 1) if span[3] else ends)]
    if either := _EITHER.fullmatch(name[:_LONGEST]):
        return [either[1] + word for end in either.groups()[1:] for word in (end, _COMPASS.get(end.lower(), end))]
    if len(choices := _AROUND_NAMES.split(name)) > 1:
        return list(filter(None, choices))
    return [found[1]] if (found := _WITH_AN_ASIDE.fullmatch(name[:_LONGEST])) else []


def farm_key(name: str) -> str:
    """Return a key that is equal for names that may be one farm's, such as "Bob Smith" and "Smith, Bob, LLC"."""
    tokens = sorted(name_tokens(name))
    return " ".join(each for each in tokens if each not in _OF_ANY_FARM) or loose_key(name)


def may_be_farm(column: Texts, name: str) -> Mask:
    """Return the rows whose farm may be the one called `name`."""
    wanted = farm_key(name)
    alike = [bool(each) and (loose_key(each) == loose_key(name) or farm_key(each) == wanted) for each in column.labels]
    return np.array(alike)[column.codes]


def used(column: Texts) -> Iterator[str]:
    """Yield each text that some row of `column` has, but for the blank."""
    return filter(None, map(column.labels.__getitem__, np.flatnonzero(np.bincount(column.codes)).tolist()))


def grouped(places: Ints) -> dict[int, list[int]]:
    """Map each value in `places` to the indices at which it occurs, in order."""
    rows: dict[int, list[int]] = {}
    for row, place in enumerate(places.tolist()):
        rows.setdefault(place, []).append(row)
    return rows


def _words_and_numbers(name: str) -> tuple[list[str], list[str]]:
    tokens = name_tokens(name)
    return [each for each in tokens if not each.isdigit()], [each for each in tokens if each.isdigit()]


def _may_be_one(words: list[str], numbers: list[str], other_words: list[str], other_numbers: list[str]) -> bool:
    """Return whether a typed name may mean a listed one: by a typo, an abbreviation, or with something added."""
    ours, theirs = "".join(words), "".join(other_words)
    if numbers and other_numbers:
        if numbers == other_numbers:
            return not ours or not theirs or max(len(ours), len(theirs)) <= 2 or _similar(words, other_words)
        return set(other_numbers) < set(numbers) and set(other_words) <= set(words)
    return bool(ours and theirs) and _similar(words, other_words)


def _similar(words: list[str], other_words: list[str]) -> bool:
    short, long = sorted(("".join(words), "".join(other_words)), key=len)
    letters = iter(long)
    is_shortened = short[0] == long[0] and all(letter in letters for letter in short)
    has_its_words = set(words) <= set(other_words) or set(other_words) <= set(words)
    is_anagram = sorted(short) == sorted(long)
    return is_shortened or has_its_words or is_anagram or SequenceMatcher(None, short, long).ratio() >= _ALIKE
