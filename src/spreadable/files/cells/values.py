"""The value of a fact, from one cell or one `--set`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.soil import table1_texture, texture
from spreadable.facts.work import form, material, method, part
from spreadable.files.cells.amounts import AmountReader
from spreadable.files.cells.choices import not_an_option, read_name, spelled
from spreadable.files.cells.dates import DateReader
from spreadable.files.cells.phrases import mentioned, names_equipment, read_manure, read_work
from spreadable.files.cells.reading import Reading, Unreadable, Value
from spreadable.files.cells.words import WHOLE_FIELD, is_blank, key, suggestion
from spreadable.files.sheets import limits
from spreadable.files.sheets.frames import as_text
from spreadable.logic.units import DATE

__all__ = ["Unreadable", "read_value"]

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
        if fact in (texture, table1_texture) and (bits := _texture(fact, text)):
            return Reading({fact: bits})
        if fact in (form, material) and (values := read_manure(text)):
            return Reading(values)
        if fact is method and ((work := read_work(text)).values or names_equipment(text)):
            return work
        raise not_an_option(fact, text)


Reader = AmountReader | DateReader | WordReader


def read_value(fact: AnyFact, value: object) -> Value | None:
    """What the value says of the fact, or None if it is blank. Raises `Unreadable`."""
    text, reader = as_text(value) or "", reader_for(fact)
    if isinstance(reader, DateReader) and "." in text:
        reader = DateReader(reader.fact, day_first=None)
    return read_cell(reader, text).values.get(fact)


def reader_for(fact: AnyFact) -> Reader:
    if not isinstance(fact, NumberFact):
        return WordReader(fact)
    return DateReader(fact) if fact.unit is DATE else AmountReader([fact])


def read_cell(reader: Reader, text: str) -> Reading:
    if len(text) > limits.CELL_CHARACTERS:
        raise Unreadable(f"The cell is over {limits.CELL_CHARACTERS:,} characters long.", "Shorten it.")
    return Reading({}) if is_blank(text) else reader.read(text.strip())


def unknown(facts: Iterable[AnyFact]) -> dict[AnyFact, Value]:
    """What stands for a cell that could not be read."""
    return {fact: "" if isinstance(fact, TextFact) else fact.anything for fact in facts}


def _texture(fact: ChoiceFact, text: str) -> int:
    """Sought among all the textures, lest "silty clay loam" be taken for Table 1's "clay loam"."""
    unknown_words = set(key(text).split()) - _TEXTURE_WORDS
    if any(word.isalpha() and (len(word) <= 3 or suggestion(word, _GRAINS, 0.7)) for word in unknown_words):
        return 0  # "Slit loam" and "sdy loam" are not loam.
    names = texture.named(mentioned(texture, text))
    return fact.bits(*names) if set(names) <= set(fact.options) else 0
