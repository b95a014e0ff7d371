"""Reads any fact's value from a cell: a choice, a name, a number or a date."""

import re
from collections.abc import Iterable
from functools import cache, reduce
from operator import or_

from msgspec import Struct

from spreadable.facts.crop import crop_cover, rotation
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.soil import table1_texture, texture
from spreadable.facts.weather import soil_condition
from spreadable.facts.work import form, material, method, part, was_spread
from spreadable.files import opening
from spreadable.files.cells.crop_cells import read_rotation
from spreadable.files.cells.date_cells import DateReader
from spreadable.files.cells.method_cells import names_equipment, read_work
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


_QUALIFIER = re.compile(r"\b(?:no|not|non|semi|sandy|silty|loamy|clayey|mucky|like|without)\b")
_MANURE_WORDS = {"manure", "slurry", "litter", "digestate", "compost", "pack"}


def mentioned(fact: ChoiceFact, text: str) -> int:
    """Return the bits of the options named within a phrase, or 0 if a word such as "not" may alter them."""
    pattern, words = _names(fact), key(text)
    if _QUALIFIER.search(pattern.sub("", words)):
        return 0
    return reduce(or_, (spellings(fact)[name] for name in pattern.findall(words)), 0)


@cache
def _names(fact: ChoiceFact) -> re.Pattern[str]:
    names = sorted(
        (name for name in spellings(fact) if len(name) > 3 or name in ("hay", "sod", "rye")), key=len, reverse=True
    )
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")


def read_manure(text: str) -> dict[AnyFact, Value]:
    """Return the form and material in a phrase such as "liquid dairy manure". Wastewater with manure is manure."""
    values: dict[AnyFact, Value] = {
        fact: bits for fact in (form, material) if (bits := spelled(fact, text) or mentioned(fact, text))
    }
    if material in values and _MANURE_WORDS & set(key(text).split()):
        values[material] = material.bits("manure")
    return values


_FIT_GROUND = re.compile(
    r"\b(?:(?:very )?good|fine|fit|ok|excellent|ideal|normal|firm|thawed|slightly|soil|and|"
    r"(?:not |non |un)(?:frozen|saturated))\b"
)
"""Words for the soil's condition that neither name a state nor tell of a hazard."""
_PLAIN_COVER = re.compile(r"(?:(?:winter|cereal|field|ground|mix|mixed|and|cover) *)*")
"""Words beside a crop's name that do not say, as "plowed" does, that it is gone."""
_GRAINS = ("sand", "sandy", "silt", "silty", "clay", "loam", "loamy")
_TEXTURE_WORDS = {*_GRAINS, "to", "or", "and"}


class WordReader(Struct, frozen=True):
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
        if fact in (crop_cover, soil_condition) and (bits := mentioned(crop_cover, text)):
            rest = _names(crop_cover).sub(" ", key(text)).strip()
            if fact is soil_condition:
                return self.read(rest) if rest else Reading({})
            if _PLAIN_COVER.fullmatch(rest) and "?" not in text:
                return Reading(
                    {
                        fact: fact.bits("none")
                        if re.search("stubble|stalks", key(text)) and not bits & fact.bits("perennial")
                        else bits
                    }
                )
        if fact is soil_condition and (rest := _FIT_GROUND.sub(" ", key(text))) != key(text) and "?" not in text:
            return self.read(rest.strip()) if rest.strip() else Reading({})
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
