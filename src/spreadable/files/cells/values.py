"""Reads any fact's value from a cell, and the choices in phrases such as "broadcast, disked in 4 in"."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_

from spreadable.facts.crop import rotation
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.soil import table1_texture, texture
from spreadable.facts.work import depth_in, form, incorporation_hours, material, method, part, was_spread
from spreadable.files import opening
from spreadable.files.cells.crop_cells import read_rotation
from spreadable.files.cells.date_cells import DateReader
from spreadable.files.cells.number_cells import AmountReader
from spreadable.files.cells.words import (
    WHOLE_FIELD,
    YES_NO,
    Reading,
    Unreadable,
    as_text,
    is_blank,
    key,
    listed,
    squeezed,
    suggestion,
    tidy,
    yes_or_no,
)
from spreadable.files.cells.work_cells import read_status
from spreadable.judging.known import Value
from spreadable.logic.terms import NO_YES
from spreadable.logic.units import DATE

_ONE_OF = re.compile(r"\bor\b|[/|,;]")
_ALL_OF = re.compile(r"\band\b|\boptions?\b|\.0\b|[\s,;/&+|#()\[\]]")
_COUNTY = re.compile(r"(?: (?:county|co|cty))?(?: (?:wi|wis|wisconsin))?$")


@cache
def spellings(fact: ChoiceFact) -> dict[str, int]:
    """Return the option bits for each spelling's key. A spelling listed under two options stands for either."""
    bits: dict[str, int] = {}
    for option in fact.options:
        for spelling in map(key, (option, *fact.spellings.get(option, ()))):
            bits[spelling] = bits.get(spelling, 0) | fact.bits(option)
    if fact.options == NO_YES:
        bits |= {spelling: fact.bits(option) for spelling, option in YES_NO.items()}
    return bits


def spelled(fact: ChoiceFact, text: str) -> int:
    """Return the bits of the options that `text` lists, or 0 if any part of it is not an option."""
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
    return Unreadable(f'"{text}" is not an answer for {fact.label}.', cure)


def read_name(fact: TextFact, text: str) -> str:
    if fact is rotation:
        return read_rotation(text)
    if not fact.allowed:
        return text.strip()
    name = _COUNTY.sub("", key(text)).replace("saint ", "st ")
    if allowed := _allowed(fact).get(squeezed(name)):
        return allowed
    raise Unreadable(f'"{text}" is no Wisconsin {fact.name}.', suggestion(name, fact.allowed) or "Check its spelling.")


@cache
def _allowed(fact: TextFact) -> dict[str, str]:
    return {squeezed(name): name for name in fact.allowed}


_DIGITS = r"(?:\d+ \d/\d|\d/\d|\d+(?:[.,]\d+)*k?|\.\d+)"
AMOUNT = (
    r"(?:(?:[<>]=?|within|under|less than|more than|up to|at least) ?)?"
    rf"(?<![\w.,/]){_DIGITS}(?:(?: ?- ?| to ){_DIGITS})?\+?"
)
"""A number or a range within a sentence, without its unit."""
CLAUSE_BREAK = re.compile(r"[;()]|,(?!\d)|(?<!\d),|\.(?: |$)|\b(?:and|then|plus|but)\b| \+ ")

_QUALIFIER = re.compile(r"\b(?:no|not|non|semi|sandy|silty|loamy|clayey|mucky|like|without)\b")
_TILLAGE = r"(?<!no.)\b(?:till(?:ed|age)|chisel\w*|dis[ck](?:ed|ing)?|plow\w*|ripp\w+|cultivat\w+|harrow\w*)\b"
_WAYS = {
    "injected": r"\b(?:inject\w*|knif\w+|knives)",
    "incorporated": r"\b(?:incorp\w*|(?:tilled|worked|dis[ck]ed|chiseled|plowed) (?:in|under)\b)",
    "surface": r"\b(?:surface|broadcast\w*|top.?dress\w*|splash plate|irrigat\w+)",
    "stacked": r"\b(?:stack\w*|stockpil\w+|piled)",
    "grazed": r"\bgraz\w+",
}
_LEFT_LYING = {"stacked", "grazed"}
_NOT_THE_WORK = re.compile(
    r"\b(?:from|off|out of) (?:[\w-]+ ){0,2}?(?:stack|stockpil)\w*"
    r"|\b(?:on|onto|over|after|before) (?:[\w-]+ ){0,2}?graz\w+"
    r"|\b(?:incorp\w*|worked in) (?:by|with|via) (?:the )?(?:rain|snow|irrigat)\w*"
)
"""Where the manure came from, what it went on, and what the weather did."""
_SPREAD = re.compile(r"\b(?:spread(?:ing)?|appl(?:y|ied|ying))\b")
_NOT = r"(?:\b(?:no|not|never|without|w/o|cannot|unable to)\b|n't)(?:[ -](?!no.?till)\w+){0,2}?[ -]|\b(?:un|non-?)"
_DEED = r"(?:inject|knif|incorp|till|work|dis[ck]|chisel|plow)\w*"
_DENIED = re.compile(
    rf"(?:{_NOT}){_DEED}(?: n?or \w+)?|{_DEED}(?:[:?]| -| was)? (?:(?:no|n|none)(?=$|[,;.])|not (?:done|possible))"
)
_EARLIER = re.compile(
    r"\b(?:pre.?till\w*|previous\w*|prior|before|after(?! \d|$| appl| spread)"
    r"|ahead|already|ground|earlier|last|first)\b"
    r"|\b(?:on|onto|over) (?:[a-z]+[ -]){0,2}?(?:tilled|chisel+ed|dis[ck]ed|plowed|ripped|cultivated|harrowed)\b"
    r"(?! (?:in|under)\b)"
)
_DOUBT = re.compile(
    r"\?|\b(?:or|fail\w*|will|to be|plan(?:s|ned)? to|should|maybe|if|part(?:ly|ially)?|half|some|rest)\b"
)
_NOT_TILLAGE = re.compile(
    r"\b(?:rain\w*|snow\w*|frost|spac\w+|centers|rows?|tall|high|wide|hose|sweeps? of|plant\w*)\b"
)
_DEPTH = re.compile(rf"{AMOUNT}[ -]?(?:\"|''|(?:inch(?:es)?|in(?! (?:the|a|an|[\d.]+)\b)|cm)\b)")
_DELAY = re.compile(rf"{AMOUNT} ?(?:h|hrs?|hours?|days?|min|minutes|weeks?)\b")
_NOT_A_DELAY = re.compile(r"\b(?:before|prior|earlier|ago|took|for)\b")
_DELAY_WORDS = [word for word, hours in incorporation_hours.words.items() if math.isfinite(hours.high)]
_MANURE_WORDS = {"manure", "slurry", "litter", "digestate", "compost", "pack"}
_BELOW_GROUND = {"incorporated", "injected"}
_EQUIPMENT = re.compile(r"\b(?:drag ?(?:line|hose)|hose|tank(?:er)?|spread(?:er)?|truck|aerway|dribble bar)\b")


def mentioned(fact: ChoiceFact, text: str) -> int:
    """Return the bits of the options named within a phrase, or 0 if a word such as "not" may alter them."""
    pattern, words = _names(fact), key(text)
    if _QUALIFIER.search(pattern.sub("", words)):
        return 0
    return reduce(or_, (spellings(fact)[name] for name in pattern.findall(words)), 0)


@cache
def _names(fact: ChoiceFact) -> re.Pattern[str]:
    names = sorted((name for name in spellings(fact) if len(name) > 3), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")


def read_manure(text: str) -> dict[AnyFact, Value]:
    """Return the form and material in a phrase such as "liquid dairy manure". Wastewater with manure is manure."""
    values: dict[AnyFact, Value] = {fact: bits for fact in (form, material) if (bits := mentioned(fact, text))}
    if material in values and _MANURE_WORDS & set(key(text).split()):
        values[material] = material.bits("manure")
    return values


def names_equipment(text: str) -> bool:
    """Return whether `text` names a machine, such as a drag line, that does not settle the method."""
    return bool(_EQUIPMENT.search(tidy(text)))


def read_work(text: str) -> Reading:
    """Return the method that a phrase names, with the depth and the delay if it gives them."""
    text = tidy(text)
    denied = " ".join(_DENIED.findall(text))
    clauses = CLAUSE_BREAK.split(_NOT_THE_WORK.sub(" ", _DENIED.sub(" ", text)))
    ways = _ways(clauses, denied, doubtful=bool(_DOUBT.search(text)))
    if not ways:
        return Reading({})
    values: dict[AnyFact, Value] = {method: method.bits(*ways)}
    if not ways <= _BELOW_GROUND:
        return Reading(values)
    about_work = [each for each in clauses if not _NOT_TILLAGE.search(each) and not _is_earlier_tillage(each)]
    depths = {found for clause in about_work for found in _DEPTH.findall(clause)}
    delays = {found for clause in about_work for found in _DELAY.findall(clause) if not _NOT_A_DELAY.search(clause)}
    delays |= {word for word in _DELAY_WORDS if re.search(rf"\b{word}\b", " ".join(about_work))}
    trouble = None
    for fact, found in ((depth_in, depths), (incorporation_hours, delays if ways == {"incorporated"} else set())):
        try:
            values |= one_amount(fact, found)
        except Unreadable as error:
            values[fact], trouble = fact.anything, error
    return Reading(values, trouble=trouble)


def one_amount(fact: NumberFact, found: set[str]) -> dict[AnyFact, Value]:
    """Return the value of `fact` from its mentions in a phrase. Raises `Unreadable` if they disagree."""
    values = {AmountReader([fact]).read(text).values[fact] for text in found}
    if len(values) > 1:
        figures = " and ".join(sorted(found))
        raise Unreadable(f"There are several figures for {fact.label}: {figures}.", "Give each pass a row of its own.")
    return {fact: values.pop()} if values else {}


def _is_earlier_tillage(clause: str) -> bool:
    """Return whether a clause tells of tillage before the manure went on, which does not incorporate it."""
    if "pretill" in clause.replace("-", "").replace(" ", ""):
        return True
    return bool(_EARLIER.search(clause)) and not any(re.search(_WAYS[way], clause) for way in _BELOW_GROUND)


def _ways(clauses: list[str], denied: str, *, doubtful: bool) -> set[str]:
    ways = {way for way, pattern in _WAYS.items() if any(re.search(pattern, clause) for clause in clauses)}
    tillage = [clause for clause in clauses if re.search(_TILLAGE, clause)]
    if "injected" not in ways and not all(map(_is_earlier_tillage, tillage)):
        ways.add("incorporated")
    if ways and ways <= _LEFT_LYING and any(map(_SPREAD.search, clauses)):
        return ways | _BELOW_GROUND | {"surface"}  # "Spread stockpile" must not escape the rules for spreading.
    if doubtful:
        return ways | {"surface"} if len(ways) == 1 else ways
    if "incorporated" in ways:
        return (ways | {"surface"}) if re.search("incorp", denied) else ways - {"surface"}
    if ways == {"surface"} and tillage and not denied:
        return {"surface", "incorporated"}
    if ways or not denied:
        return ways
    return {"surface"} if re.search("incorp|work|dis[ck]|chisel|plow", denied) else set()


_GRAINS = ("sand", "sandy", "silt", "silty", "clay", "loam", "loamy")
_TEXTURE_WORDS = {*_GRAINS, "to", "or", "and"}


@dataclass(frozen=True)
class WordReader:
    """Reads a choice or a name. A phrase may state other facts too: "injected 6 in" gives the depth."""

    fact: ChoiceFact | TextFact

    def read(self, text: str) -> Reading:
        fact = self.fact
        if fact is part and re.match(WHOLE_FIELD, text):
            return Reading({})
        if isinstance(fact, TextFact):
            return Reading({fact: read_name(fact, text)})
        if bits := spelled(fact, text):
            return Reading({fact: bits})
        if fact is was_spread:
            return Reading({fact: read_status(text)})
        if fact in (texture, table1_texture) and (bits := _texture(fact, text)):
            return Reading({fact: bits})
        if fact in (form, material) and (values := read_manure(text)):
            return Reading(values)
        if fact is method and ((work := read_work(text)).values or names_equipment(text)):
            return work
        raise not_an_option(fact, text)


Reader = AmountReader | DateReader | WordReader


def read_value(fact: AnyFact, value: object) -> Value | None:
    """Return the value of `fact` in a text or a Python value, or None if it is blank. Raises `Unreadable`."""
    text, reader = as_text(value) or "", reader_for(fact)
    if isinstance(reader, DateReader) and "." in text:
        reader = DateReader(reader.fact, day_first=None)
    return read_cell(reader, text).values.get(fact)


def reader_for(fact: AnyFact) -> Reader:
    if not isinstance(fact, NumberFact):
        return WordReader(fact)
    return DateReader(fact) if fact.unit is DATE else AmountReader([fact])


def read_cell(reader: Reader, text: str) -> Reading:
    if len(text) > opening.CELL_CHARACTERS:
        raise Unreadable(f"The cell is over {opening.CELL_CHARACTERS:,} characters long.", "Shorten it.")
    return Reading({}) if is_blank(text) else reader.read(text.strip())


def unknown(facts: Iterable[AnyFact]) -> dict[AnyFact, Value]:
    """Return the values that stand for an unreadable cell: each fact may be anything."""
    return {fact: "" if isinstance(fact, TextFact) else fact.anything for fact in facts}


def _texture(fact: ChoiceFact, text: str) -> int:
    """Return the bits of the textures in a phrase, or 0. "Silty clay loam" never counts as Table 1's "clay loam"."""
    unknown_words = set(key(text).split()) - _TEXTURE_WORDS
    if any(word.isalpha() and (len(word) <= 3 or suggestion(word, _GRAINS, 0.7)) for word in unknown_words):
        return 0  # "Slit loam" and "sdy loam" are not loam.
    names = texture.named(mentioned(texture, text))
    return fact.bits(*names) if set(names) <= set(fact.options) else 0
