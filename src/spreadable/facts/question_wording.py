"""Puts facts, their values and their questions into a farmer's words."""

from collections.abc import Container, Iterable, Mapping

from spreadable.facts import crop, fertility, soil, surroundings, weather, work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.phrases import first_few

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


def question_ahead(fact: AnyFact) -> str:
    """Return the question for a fact of a job that is not yet done."""
    return _AHEAD.get(fact) or fact.question.replace("did manure", "will manure").replace("went?", "will go?")


def first_question(text: str) -> str:
    """Return a fact's question without the advice that follows it."""
    question, mark, _ = text.partition("?")
    return question + mark if mark else f"Is this right: {text.partition('. ')[0].lower()}?"


def spoken_name(name: str) -> str:
    """Return what a fact is called in a list: "rate" for "rate_gal_ac"."""
    return EVERY_FACT[name].label.removeprefix("the ") if name in EVERY_FACT else name.replace("_", " ")


def spoken_cell(name: str, cell: str) -> str:
    """Return a fact's value as it was stored, with its unit: "9000 gal/ac"."""
    fact = EVERY_FACT.get(name)
    return f"{cell} {fact.unit.symbol}".rstrip() if isinstance(fact, NumberFact) and cell[-1:].isdigit() else cell


def spoken_changes(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """Return how some stored facts were changed: "rate from 9000 gal/ac to 900 gal/ac"."""
    changed = (name for name in {**old, **new} if old.get(name) != new.get(name))
    return "; ".join(
        f"{spoken_name(name)} from {spoken_cell(name, old.get(name, 'blank'))} "
        f"to {spoken_cell(name, new.get(name, 'blank'))}"
        for name in changed
    )


def spoken_facts(cells: Mapping[str, str], without: Container[str] = ()) -> str:
    """Return stored facts in words: "method: injected; rate: 9000 gal/ac"."""
    return "; ".join(
        f"{spoken_name(name)}: {spoken_cell(name, cell)}" for name, cell in cells.items() if name not in without
    )


def spoken_need(need: str) -> str:
    """Return one of a result's `needs` in words: "the rate (of row 7)" for "rate_gal_ac (row 7)"."""
    name, _, which = need.partition(" (")
    return EVERY_FACT[name].label + f" (of {spoken_row(which)}" * bool(which)


def spoken_row(which: str) -> str:
    """Return "row 7" as it is, but "entry 7" for "row entry 7" and "log.csv row 7" for "row log.csv row 7"."""
    id_ = which.partition(" ")[2]
    return id_ if id_.startswith("entry ") or " row " in id_ else which


def spoken_needs(needs: Iterable[str], most: int = 4) -> str:
    """Return the first few of a result's `needs` in words, and how many more there are."""
    return first_few(map(spoken_need, needs), most)
