"""What the glossary says of each fact."""

import math
from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import Any

from spreadable.logic.columns import Choices, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import C, ChoiceInput, Input, NumberInput, TextInput, term_class


class Level(StrEnum):
    """What one answer covers, and so how often the question is asked."""

    FARM = "farm"
    FIELD = "field"
    CROP = "crop"
    """One field in one crop year."""
    METHOD = "method"
    """One way of spreading."""
    DAY = "day"
    PASS = "application"
    RECORD = "record"
    """A row of one of the farm's tables."""

    @property
    def is_standing(self) -> bool:
        """Whether such a fact is of the farm, a field or a crop, and so holds whatever the job."""
        return self in (Level.FARM, Level.FIELD, Level.CROP)


@term_class
class Fact(Input[C]):
    name: str
    level: Level
    question: str
    aliases: tuple[str, ...] = ()
    """Other headers that mean this fact."""
    claim: bool = False
    """Whether it holds only when stated, so that a blank is not unknown."""
    behind: "Fact[Any] | None" = None
    """A fact to ask first, since this one matters only for some answers to that one."""

    def __repr__(self) -> str:
        return self.name


@term_class
class NumberFact(NumberInput, Fact[Numbers]):
    plausible: Range
    """A value wholly outside this is more likely a slip, or in another unit, than true."""
    zero_is_plausible: bool = False
    """Whether 0 is accepted though it lies below `plausible`."""
    words: Mapping[str, Range] = field(default_factory=dict)
    """Words that stand for a value, such as "none"."""
    classes: bool = False
    """Whether "a-b" names a mapped class, which leaves out both its ends."""
    offers: tuple[str, ...] = ()
    """Answers for a drop-down, where the rules compare against no fixed figure."""

    @property
    def anything(self) -> Range:
        """The value of a cell that could not be read."""
        return Range(min(self.blank.low, 0), math.inf)


@term_class
class ChoiceFact(ChoiceInput, Fact[Choices]):
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other ways to write each option."""
    several: bool = False
    """Whether a value lists options that all hold, rather than options of which one does."""
    implies: Mapping[str, Mapping[Fact[Any], Range | str]] = field(default_factory=dict)
    """What each option says of other facts, where those are blank."""

    @property
    def anything(self) -> int:
        """The value of a cell that could not be read. A list that could not be read is a blank."""
        return 0 if self.several else self.bits(*self.options)


@term_class
class TextFact(TextInput, Fact[Texts]):
    allowed: tuple[str, ...] = ()
    """The only texts that make sense, if there is such a list."""


AnyFact = NumberFact | ChoiceFact | TextFact
