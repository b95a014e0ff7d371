"""One question as it is put to a person, and the reading of the reply."""

import datetime as dt
from dataclasses import dataclass

from spreadable.evaluate.answers import DONT_KNOW, Answer, may_answer_for_all
from spreadable.evaluate.subjects import Subject
from spreadable.facts import crop, fertility, soil, surroundings, weather, work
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


_AHEAD: dict[AnyFact, str] = {
    work.date: "On what date will it be spread?",
    work.source: "Which pit, pack or pile will it come from?",
    work.acres: "How many acres will it cover?",
    work.part: "Which part of the field will it cover? Use one name for the same ground, and another for other ground.",
    work.material: "Is it manure, or process wastewater with no manure in it?",
    work.form: "Is the manure liquid or solid?",
    work.rate_gal_ac: "How many gallons will go on each acre?",
    work.rate_ton_ac: "How many tons will go on each acre?",
    work.loads: "How many loads will go on?",
    work.method: "Will it be left on the surface, incorporated (tilled in) or injected?",
    work.incorporation_hours: "How many hours will pass before it is tilled in? The same pass is 0.",
    work.depth_in: "How deep will it be injected or tilled in?",
    work.before_rain: "Will it be tilled in before the next rain?",
    work.pre_tillage_in: "How deep will the ground be tilled before spreading?",
    crop.crop_cover: "Will a perennial or an established crop be growing and covering the soil?",
    crop.residue_pct: "How much of the ground will crop residue cover?",
    soil.bedrock_ft: "How deep is the soil over bedrock, at its thinnest where manure will go?",
    soil.bedrock_source: "Does the depth to bedrock come from a map, from checks in the field, or neither?",
    soil.depth_class: "What does the Silurian bedrock map (SnapMaps) show, at its thinnest where manure will go?",
    soil.slope_pct: "How steep is the steepest ground to be spread?",
    soil.water_table_in: "How far down is the water table?",
    surroundings.setbacks_kept: "Will you keep every no-spread distance from wells, sinkholes, channels and water?",
    fertility.plan_followed: "Will the manure go on as the farm's approved nutrient management plan says?",
    weather.frozen: "Will the ground be frozen?",
    weather.snow_in: "How much snow will lie on the ground, if any?",
    weather.saturated: "Will the soil be saturated?",
    weather.snowmelt_running: "Will snow be melting, with water running off the field?",
    weather.soil_condition: "Will the soil be dry, wet, saturated, frozen or snow covered?",
    weather.rain_24h_in: "How much rain is forecast for the 24 hours after spreading?",
    weather.runoff_forecast: "Is enough rain forecast for the 24 hours after spreading to cause runoff?",
}
"""The glossary's questions, reworded for a job that is not yet done."""


@dataclass(frozen=True)
class Prompt:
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
    """Those that wait on the same question."""
    known: Value | None = None
    """What is already stated, too loosely to decide."""

    @property
    def may_stand_for_others(self) -> bool:
        """ "Don't know" always may."""
        return bool(self.others) and may_answer_for_all(self.fact)

    def read(self, text: str) -> Reply:
        """Raises `Unreadable`."""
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


def question_ahead(fact: AnyFact) -> str:
    """Return the question for a fact of a job that is not yet done."""
    return _AHEAD.get(fact) or fact.question.replace("did manure", "will manure").replace("went?", "will go?")


def is_unknown(text: str) -> bool:
    return is_blank(text) or key(text) in _SHRUGS


def read_amount(text: str, facts: tuple[NumberFact, ...]) -> Reply:
    """Gallons or tons, as the unit or else the size tells."""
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
