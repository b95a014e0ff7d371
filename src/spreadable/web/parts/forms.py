"""Controls for facts, made from the glossary; and the form for a job."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

from nicegui import ui

from spreadable.api.form_values import unreadable
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.logic.units import DATE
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
}
_MATERIALS = {
    "Liquid manure": {"form": "liquid"},
    "Solid manure": {"form": "solid"},
    "Process wastewater": {"form": "liquid", "material": "process wastewater"},
}
_OF_THE_MATERIAL = ("source", "form", "material")
_RATES = {"rate_gal_ac": "gal/ac", "rate_ton_ac": "ton/ac"}
_TOTALS = {"total_gal": "gal in all", "total_ton": "ton in all"}
_ONLY_FOR = {"depth_in": ("injected", "incorporated"), "incorporation_hours": ("incorporated",)}
_PAUSE_S = 0.15
OF_THE_DAY = ("date", "soil_condition", "rain_24h_in")
OF_THE_WAY = ("method", "depth_in", "incorporation_hours", "pre_tillage_in")


def label_of(name: str) -> str:
    """Return the label for the fact, or the keyword, called `name`."""
    fact = EVERY_FACT.get(name)
    words = _LABELS.get(name) or (fact.label.removeprefix("the ") if fact else name.replace("_", " "))
    return words[0].upper() + words[1:]


def fact_control(fact: AnyFact, value: str = "", *, label: str = "", offers: Iterable[str] = ()) -> Control:
    """Add a list or a box for `fact`, in which a blank is unknown. The last of `offers` is hinted at."""
    label = label or label_of(fact.name)
    if options := fact.options if isinstance(fact, ChoiceFact) else fact.allowed if isinstance(fact, TextFact) else ():
        listed = dict.fromkeys(filter(None, (*options, value)))
        return choice(list(listed), label, value or None, clearable=True, with_input=len(listed) > 15)
    typed = ui.input(label, value=value, validation=partial(unreadable, fact)).props(LOOK)
    if isinstance(fact, NumberFact) and fact.unit is DATE:
        return typed.props("type=date" if len(value) in (0, len("2026-10-14")) else "")
    if isinstance(fact, NumberFact):
        typed.props["suffix"] = fact.unit.symbol
    if hint := list(offers):
        typed.props["hint"] = f"A figure, or a range such as {hint[-1]}"
    return typed


def after_typing(react: Callable[[], Any]) -> Callable[[], Awaitable[None]]:
    """Return a handler that calls `react` once the typing has paused. The box's value is up to date all along."""
    keystrokes = 0

    async def handle() -> None:
        nonlocal keystrokes
        mine = keystrokes = keystrokes + 1
        await asyncio.sleep(_PAUSE_S)
        if mine == keystrokes and isawaitable(reaction := react()):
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


def stated(job: Mapping[str, str]) -> dict[str, str]:
    """Return `job` without its blanks, and without what its method has no use for."""
    method = job.get("method", "")
    return {name: value for name, value in job.items() if value and method in _ONLY_FOR.get(name, (method,))}


class JobForm:
    """Edits a job in place. Any fact that has no control is shown as a chip, which can be taken off."""

    def __init__(
        self,
        job: dict[str, str],
        sources: Mapping[str, str],
        changed: Callable[[], Any],
        shown: Iterable[str] = (*OF_THE_WAY, *OF_THE_DAY),
        *,
        totals: bool = False,
        apart: Iterable[str] = (),
        edited: Callable[[Mapping[str, str]], object] = lambda _: None,
    ) -> None:
        """`sources` gives each source's form. `totals` offers whole amounts as units. The facts `apart` get no chip.

        `edited` is told each change at once, with a blank for a fact taken out. `changed` waits for a pause in typing.
        """
        self._edited, self._after_typing = edited, after_typing(changed)
        self.job, self._sources, self._changed, self._shown = job, sources, changed, tuple(shown)
        self._units, self._apart = _RATES | (_TOTALS if totals else {}), tuple(apart)
        self.controls: dict[str, Control] = {}
        """By fact. It is the same dictionary after the form is drawn again."""
        self._box = box("form")
        self._draw()

    @property
    def typed(self) -> dict[str, str]:
        return stated(self.job)

    @property
    def facts(self) -> dict[str, str] | None:
        """What is typed, or None while some of it cannot be read."""
        facts = self.typed
        return None if any(unreadable(FACTS[name], value) for name, value in facts.items()) else facts

    def put(self, facts: Mapping[str, object]) -> Any:
        """Change some facts, and return what `changed` does. A blank takes one out."""
        if not facts.keys().isdisjoint(self._units):
            self._drop(self._units)
        self.job.update({name: str(value) for name, value in facts.items()})
        self._edited({name: str(value) for name, value in facts.items()})
        self._draw()
        return self._changed()

    def _draw(self) -> None:
        job = self.job
        self.controls.clear()
        with self._box.clear():
            kinds = (
                name
                for name, facts in _MATERIALS.items()
                if facts == {each: job[each] for each in ("form", "material") if job.get(each)}
            )
            chosen = job.get("source") or next(kinds, None)
            materials = dict.fromkeys(filter(None, (*self._sources, chosen, *_MATERIALS)))
            material = choice(list(materials), "Material", chosen).classes("whole")
            material.on_value_change(lambda event: self._set_material(event.value))
            unit = next((name for name in self._units if name in job), "rate_gal_ac")
            rate = fact_control(FACTS[unit], job.get(unit, ""), label="Amount" if unit in _TOTALS else "Rate")
            self._bind(unit, rate.props("inputmode=decimal", remove="suffix"))
            choice(self._units, "Unit", unit, on_change=lambda event: self.put({event.value: job.get(unit, "")}))
            for name in self._shown:
                self._bind(name, fact_control(FACTS[name], job.get(name, "")))
            self._fit_the_method()
            others = job.keys() - {*self._shown, *self._units, *self._apart, *_OF_THE_MATERIAL}
            fact_chips({name: job[name] for name in others if job[name]}, lambda name: self.put({name: ""}))

    def _bind(self, name: str, control: Control) -> None:
        def keep() -> Any:
            self.job[name] = control.value or ""
            self._edited({name: self.job[name]})
            self._fit_the_method()
            return self._changed() if isinstance(control, ui.select) else self._after_typing()

        self.controls[name] = control
        control.on_value_change(keep)

    def _fit_the_method(self) -> None:
        for name in _ONLY_FOR.keys() & self.controls.keys():
            self.controls[name].set_visibility(self.job.get("method") in _ONLY_FOR[name])

    def _set_material(self, name: str) -> Any:
        """Gallons do not carry over to tons, and a solid cannot be injected."""
        self._drop(_OF_THE_MATERIAL)
        facts = dict(_MATERIALS[name]) if name in _MATERIALS and name not in self._sources else {"source": name}
        form = facts.get("form") or self._sources.get(name)
        in_tons = any("ton" in each for each in self._units if each in self.job)
        if form == ("liquid" if in_tons else "solid"):
            facts["rate_gal_ac" if in_tons else "rate_ton_ac"] = ""
        if form == "solid" and self.job.get("method") == "injected":
            facts["method"] = ""
        return self.put(facts)

    def _drop(self, facts: Iterable[str]) -> None:
        dropped = {name: "" for name in facts if self.job.pop(name, None) is not None}
        self._edited(dropped)
