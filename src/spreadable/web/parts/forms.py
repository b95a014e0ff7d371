"""Controls for facts, made from the glossary."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

from nicegui import ui

from spreadable.api.screens.form_values import option_words, unreadable
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.logic.units import DATE
from spreadable.web.parts.spanish import say
from spreadable.web.parts.widgets import LOOK, box, choice

Control = ui.input | ui.select

_LABELS = {
    "method": "Method",
    "date": "Date",
    "depth_in": "Depth",
    "incorporation_hours": "Tilled in after",
    "pre_tillage_in": "Pre-tillage",
    "soil_condition": "Ground",
    "rain_24h_in": "Rain forecast, 24 h",
    "acres": "Acres covered",
    "cafo": "Permitted CAFO",
    "well_type": "Kind of well",
    "bedrock_ft": "Depth to bedrock",
    "load_gal": "Tanker size",
    "load_ton": "Load size",
    "weather": "Weather now",
    "weather_before": "Weather, 24 h before",
    "weather_after": "Weather, 24 h after",
    "frozen": "Frozen ground",
    "snow_in": "Snow",
    "emergency_approved": "Approved emergency",
}
_PAUSE_S = 0.15


def label_of(name: str) -> str:
    """Return the label for the fact, or the keyword, called `name`."""
    fact = EVERY_FACT.get(name)
    words = _LABELS.get(name) or (fact.label.removeprefix("the ") if fact else name.replace("_", " "))
    return words[0].upper() + words[1:]


def fact_control(fact: AnyFact, value: str = "", *, label: str = "", offers: Iterable[str] = ()) -> Control:
    """Add a select or an input for `fact`, in which a blank is unknown. The last of `offers` is shown as a hint."""
    label = say(label or label_of(fact.name))
    if options := fact.options if isinstance(fact, ChoiceFact) else fact.allowed if isinstance(fact, TextFact) else ():
        words = option_words(fact)
        listed = {each: words.get(each) or say(each) for each in filter(None, (*options, value))}
        typing = "add-unique" if isinstance(fact, ChoiceFact) and fact.several else None
        return choice(listed, label, value or None, clearable=True, with_input=len(listed) > 15, new_value_mode=typing)
    typed = ui.input(label, value=value, validation=partial(unreadable, fact)).props(LOOK)
    if isinstance(fact, NumberFact) and fact.unit is DATE:
        return typed.props("type=date" if len(value) in (0, len("2026-10-14")) else "")
    if isinstance(fact, NumberFact):
        typed.props["suffix"] = fact.unit.symbol
    if hint := list(offers):
        typed.props["hint"] = f"A figure, or a range such as {hint[-1]}"
    return typed


def after_typing(react: Callable[[], Any]) -> Callable[..., Awaitable[None]]:
    """Return a debounced handler that calls `react` once typing pauses. The input's value is always up to date.

    Calling the handler with `has_ended` makes a pending `react` run at once.
    """
    pause: asyncio.Task[None] | None = None

    async def handle(*, has_ended: bool = False) -> None:
        nonlocal pause
        if has_ended:
            if pause:
                pause.cancel()
            return
        mine = pause = asyncio.create_task(asyncio.sleep(_PAUSE_S))
        await asyncio.wait([mine])
        if mine is pause and isawaitable(reaction := react()):
            await reaction

    return handle


def on_answer(control: Control, answer: Callable[[str], Any]) -> Control:
    """Call `answer` with the control's value, once the user has chosen one or finished typing one that can be read."""

    def finish() -> Any:
        return answer(control.value) if control.value and control.validate() else None

    if isinstance(control, ui.select):
        return control.on_value_change(finish)
    return control.on("blur", finish).on("keydown.enter", finish)


def fact_chips(facts: Mapping[str, str], remove: Callable[[str], Any]) -> None:
    """Add a chip for each fact. Taking one off calls `remove` with its name."""
    with box("chips whole"):
        for name, value in sorted(facts.items()):
            chip = ui.chip(f"{label_of(name)}: {value}", color=None, removable=True).props("outline")
            chip.on_value_change(partial(remove, name))
