"""One question as it is put to a person, and the reading of the reply."""

import datetime as dt

from msgspec import Struct

from spreadable.evaluate.answers import DONT_KNOW, Answer, may_answer_for_all
from spreadable.evaluate.subjects import Subject
from spreadable.facts import soil, work
from spreadable.facts.fact import AnyFact, NumberFact, TextFact
from spreadable.facts.forecast import today
from spreadable.files.cells.number_cells import AmountReader
from spreadable.files.cells.values import read_cell, read_value
from spreadable.files.cells.words import Unreadable, is_blank, key, suggestion
from spreadable.judging.amounts import RATES
from spreadable.judging.known import Value, words
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.logic.units import DATE

Reply = dict[AnyFact, Answer]
"""What one reply says. It may speak of another fact than the one asked: tons, where the question was gallons."""

AMOUNTS = (*RATES, work.total_gal, work.total_ton, work.loads)
UNKNOWN = Answer(DONT_KNOW, None)
_SHRUGS = ("dk", "idk", "dunno", "no idea", "i don t know", "i dont know", "skip")
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}


class Prompt(Struct, frozen=True):
    fact: AnyFact
    words: str
    choices: tuple[str, ...] = ()
    """Replies to offer. For a name, such as a field's, they are the only ones taken."""
    note: str = ""
    default: str = ""
    about: str = ""
    """The field, day or way of spreading that is meant, where there may be several."""
    subject: Subject = ()
    others: tuple[Subject, ...] = ()
    """The other subjects (fields, days or methods) that need the same question answered."""
    known: Value | None = None
    """What is already stated, too loosely to decide."""

    @property
    def may_stand_for_others(self) -> bool:
        """Whether one answer may be given for `others` too. ("Don't know" is accepted for them regardless.)"""
        return bool(self.others) and may_answer_for_all(self.fact)

    def read(self, text: str) -> Reply:
        """Parse `text` as a reply to this prompt. Raises `Unreadable` if it cannot be understood."""
        fact, text = self.fact, text.strip()
        if fact is soil.field_meant and key(text) in ("yes", "y", "no", "n"):
            text = "none" if key(text)[0] == "n" else self.choices[0] if len(self.choices) == 2 else text
        if named := [each for each in self.choices if name_key(each) == name_key(text)]:
            text = named[0]
        elif is_unknown(text):
            return dict.fromkeys(RATES if fact in RATES else [fact], UNKNOWN)
        elif isinstance(fact, TextFact) and self.choices and not fact.allowed:
            cure = suggestion(text, self.choices) or "Check its spelling."
            raise Unreadable(f'The farm has no {fact.name} "{text}".', cure)
        elif fact in RATES and self.known is None:
            return read_amount(text, RATES)
        elif isinstance(fact, NumberFact) and fact.unit is DATE and key(text) in _DAYS_AHEAD:
            text = (today() + dt.timedelta(_DAYS_AHEAD[key(text)])).isoformat()

        value = read_value(fact, text)
        if value is None and not isinstance(fact, TextFact):
            raise Unreadable(f'"{text}" does not say what {fact.label} is.', "Put it another way.")
        if value is None or self.known is None:
            return {fact: Answer(text, value)}
        if not (both := overlap(value, self.known)):
            known = words(fact, self.known)
            raise Unreadable(f'"{text}" is at odds with what is known: {known}.', "An answer can only narrow that.")
        return {fact: Answer(text if both == value else words(fact, both), both)}


def is_unknown(text: str) -> bool:
    return is_blank(text) or key(text) in _SHRUGS


def read_amount(text: str, facts: tuple[NumberFact, ...]) -> Reply:
    """Parse `text` as gallons or tons, going by its unit, or by its size if it has none."""
    try:
        values = read_cell(AmountReader(facts), text).values
    except Unreadable as error:
        raise Unreadable(error.message, 'Give a figure and its unit, as "13,500 gal" or "20 tons".') from None
    return {fact: Answer(words(fact, value), value) for fact, value in values.items()}


def overlap(a: Value, b: Value) -> Value | None:
    if isinstance(a, Range) and isinstance(b, Range):
        both = Range(max(a.low, b.low), min(a.high, b.high))
        return both if both.low <= both.high else None
    return a & b or None if isinstance(a, int) and isinstance(b, int) else a
