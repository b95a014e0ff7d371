"""One of a fact's options, or one of its allowed names."""

import re
from functools import cache, reduce
from operator import or_

from spreadable.facts.fact import ChoiceFact, TextFact
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.words import key, listed, squeezed, suggestion, tidy
from spreadable.logic.terms import NO_YES

_YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "x", "yep", "\u2713", "\u2714"), "yes"),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "none", "nope"), "no"),
}
_ONE_OF = re.compile(r"\bor\b|[/|,;]")
_ALL_OF = re.compile(r"\band\b|\boptions?\b|\.0\b|[\s,;/&+|#()\[\]]")
_COUNTY = re.compile(r"(?: (?:county|co|cty))?(?: (?:wi|wis|wisconsin))?$")


def yes_or_no(text: str) -> str | None:
    return _YES_NO.get(key(text))


@cache
def spellings(fact: ChoiceFact) -> dict[str, int]:
    """The bits that each key stands for. A spelling listed under two options stands for either."""
    bits: dict[str, int] = {}
    for option in fact.options:
        for spelling in map(key, (option, *fact.spellings.get(option, ()))):
            bits[spelling] = bits.get(spelling, 0) | fact.bits(option)
    if fact.options == NO_YES:
        bits |= {spelling: fact.bits(option) for spelling, option in _YES_NO.items()}
    return bits


def spelled(fact: ChoiceFact, text: str) -> int:
    """The options that the text spells out, or 0 if any part of it is something else."""
    known = spellings(fact)

    def one(part: str) -> int:
        return known.get(key(part)) or known.get(yes_or_no(part) or "", 0)

    if text.lstrip().startswith("-") or "?" in text:
        return 0
    if not fact.several and (bits := one(text)):
        return bits
    parts = [one(part) for part in (_ALL_OF if fact.several else _ONE_OF).split(tidy(text)) if part.strip()]
    return reduce(or_, parts, 0) if all(parts) else 0


def not_an_option(fact: ChoiceFact, text: str) -> Unreadable:
    cure = suggestion(text, fact.options) or f"Write {listed(fact.options, 'or', most=20)}."
    return Unreadable(f'"{text}" is not an answer for {fact.name}.', cure)


def read_name(fact: TextFact, text: str) -> str:
    if not fact.allowed:
        return text.strip()
    name = _COUNTY.sub("", key(text)).replace("saint ", "st ")
    if allowed := _allowed(fact).get(squeezed(name)):
        return allowed
    raise Unreadable(f'"{text}" is no Wisconsin {fact.name}.', suggestion(name, fact.allowed) or "Check its spelling.")


@cache
def _allowed(fact: TextFact) -> dict[str, str]:
    return {squeezed(name): name for name in fact.allowed}
