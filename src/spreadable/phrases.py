"""Lists, counts and users' text as they read in a sentence, and a front end's own way of wording."""

import datetime as dt
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spreadable.actions import Action
from spreadable.errors import Problem

DISCLAIMER = '"Allowed" means that no rule checked here is broken. This is not legal advice.'
_NAMED = 5
_CONTROL = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], " ")


class Wording(NamedTuple):
    """What a front end adds to plain text. `Wording()` adds nothing."""

    cure: Callable[[str, Iterable[Action]], str] = lambda text, _actions: text
    """Adds to a sentence how to carry out its actions."""
    paint: Callable[[str, str | None], str] = lambda text, _verdict: text
    """Sets off a heading, or a verdict's name."""

    def hint(self, text: str, *actions: Action) -> str:
        return self.cure(text, actions)

    def said(self, note: str | Problem) -> str:
        return note if isinstance(note, str) else self.cure(str(note), note.actions)


PLAIN = Wording()


def plain(text: str) -> str:
    """Return a user's text with nothing in it that a terminal would obey."""
    return text.translate(_CONTROL)


def some(names: Sequence[str]) -> str:
    """Return the first few names in quotes, and how many more there are."""
    shown = ", ".join(f'"{name}"' for name in names[:_NAMED])
    return f"{shown} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else shown


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 'es' if thing.endswith('ss') else 's'}"


def spoken(verdict: str) -> str:
    return verdict.replace("-", " ")


def spoken_acres(acres: float) -> str:
    return f"{acres:,.1f}" if acres >= 0.05 else "under 0.1"


def one_of(names: Sequence[str]) -> str:
    """Return the first few names as alternatives: "N1, N2 or N3"."""
    *most, last = [*names[:_NAMED], *["another"] * (len(names) > _NAMED)]
    return f"{', '.join(most)} or {last}" if most else last


def listed(parts: Sequence[str], last: str = " and ") -> str:
    """Return "a, b and c"."""
    *most, final = parts
    return f"{', '.join(most)}{last}{final}" if most else final


def continuing(sentence: str) -> str:
    """Return a sentence as the rest of another."""
    return sentence[:1].lower() + sentence[1:].removesuffix(".")


def part_of(acres: float, whole: float | None = None, *, down: bool = False) -> str:
    """Return "4.8 of 75 acres", "12 acres" or "a sliver". It is rounded up, or `down`, and from 10 to the acre."""
    if acres < 0.05:
        return "a sliver"
    scale = 10 if acres < 10 else 1
    size = max((math.floor if down else math.ceil)(round(acres * scale, 3)) / scale, 0.1)
    if whole is None:
        return f"{size:,g} acre" + "s" * (size != 1)
    return f"{size:,g} of {round(whole, int(whole < 10 or round(whole) <= size)):,g} acres"


def spoken_limit(rate: float, unit: str) -> str:
    """Return a highest rate, rounded down: gallons to the gallon, tons to the tenth."""
    tenths = int(round(rate * 10, 6))
    return f"{tenths / 10:,g} {unit}" if unit == "ton/ac" else f"{tenths // 10:,} {unit}"


def first_few(names: Iterable[str], most: int = 4) -> str:
    """Return the first few distinct `names`, and how many more there are."""
    distinct = list(dict.fromkeys(filter(None, names)))
    return ", ".join(distinct[:most]) + f" and {len(distinct) - most:,} more" * (len(distinct) > most)


def spoken_date(day: dt.date | str | None) -> str:
    """Return a day, which may be in ISO 8601, as "14 Oct 2026"; or "" for none."""
    if not day:
        return ""
    day = dt.date.fromisoformat(day) if isinstance(day, str) else day
    return f"{day.day} {day:%b %Y}"
