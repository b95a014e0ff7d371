"""The form for a job, or for an entry of the log."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from nicegui import ui

from spreadable.api.screens.form_values import unreadable
from spreadable.facts.glossary import FACTS
from spreadable.facts.weather import soil_condition
from spreadable.web.parts.forms import Control, after_typing, fact_chips, fact_control
from spreadable.web.parts.spanish import say
from spreadable.web.parts.widgets import box, choice

OF_THE_WEATHER = ("soil_condition", "rain_24h_in")
OF_THE_DAY = ("date", *OF_THE_WEATHER)
OF_THE_GROUND = tuple(fact.name for fact in soil_condition.implies["dry"])
OF_THE_WAY = ("method", "depth_in", "incorporation_hours", "pre_tillage_in")
OF_THE_MATERIAL = ("source", "form", "material")
RATES = {"rate_gal_ac": "gal/ac", "rate_ton_ac": "ton/ac"}
TOTALS = {"loads": "loads", "total_gal": "gal in all", "total_ton": "ton in all"}
_MATERIALS = {
    "Liquid manure": {"form": "liquid"},
    "Solid manure": {"form": "solid"},
    "Process wastewater": {"form": "liquid", "material": "process wastewater"},
}
_ONLY_FOR = {"depth_in": ("injected", "incorporated"), "incorporation_hours": ("incorporated",)}
_OTHER_FORM = {"rate_gal_ac": "rate_ton_ac", "total_gal": "total_ton", "load_gal": "load_ton"}
"""Each fact for an amount of liquid, with its counterpart for solid manure."""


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
        """`sources` gives each source's form. `totals` offers loads and whole amounts. The facts `apart` get no chip.

        `edited` is told each change at once, with a blank for a fact taken out. `changed` waits for a pause in typing.
        """
        self.job, self._sources, self._shown = job, sources, tuple(shown)
        self._changed, self._after_typing, self._edited = changed, after_typing(changed), edited
        self._units, self._apart = RATES | (TOTALS if totals else {}), tuple(apart)
        self.controls: dict[str, Control] = {}
        """The controls, by fact name. It stays the same dictionary when the form is redrawn."""
        self._outside: dict[str, Control] = {}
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
        texts = {name: str(value) for name, value in facts.items()}
        if not texts.keys().isdisjoint(self._units):
            self._drop(self._units)
        self.job.update(texts)
        self._draw()
        self._edited(texts)
        return self._changed()

    def add_control(self, name: str, offers: Iterable[str] = ()) -> Control:
        """Add a control for one more of the job's facts, away from the form. It stays as the form is drawn again."""
        control = self._outside[name] = self._bound(
            name, fact_control(FACTS[name], self.job.get(name, ""), offers=offers)
        )
        return control

    def _draw(self) -> None:
        job = self.job
        self._outside = {name: each for name, each in self._outside.items() if not each.is_deleted}
        self.controls.clear()
        self.controls.update(self._outside)
        for name, control in self._outside.items():
            control.value = job.get(name) or (None if isinstance(control, ui.select) else "")
        with self._box.clear():
            self._draw_material()
            self._draw_amount()
            for name in self._shown:
                self._bound(name, fact_control(FACTS[name], job.get(name, "")))
            self._fit_the_method()
            others = job.keys() - {*self.controls, *self._apart, *OF_THE_MATERIAL}
            fact_chips({name: job[name] for name in others if job[name]}, lambda name: self.put({name: ""}))

    def _draw_material(self) -> None:
        given = {each: self.job[each] for each in ("form", "material") if self.job.get(each)}
        chosen = self.job.get("source") or next((name for name, facts in _MATERIALS.items() if facts == given), None)
        materials = {name: name for name in filter(None, (*self._sources, chosen))}
        materials |= {name: say(name) for name in _MATERIALS}
        material = choice(materials, "Material", chosen).classes("whole")
        material.on_value_change(lambda event: self._set_material(event.value))

    def _draw_amount(self) -> None:
        job = self.job
        unit = next((name for name in self._units if name in job), "rate_gal_ac")
        label = "Loads" if unit == "loads" else "Amount" if unit in TOTALS else "Rate"
        amount = fact_control(FACTS[unit], job.get(unit, ""), label=label)
        self._bound(unit, amount.props("inputmode=decimal", remove="suffix"))
        units = {name: say(words) for name, words in self._units.items()}
        choice(units, say("Unit"), unit, on_change=lambda event: self.put({event.value: job.get(unit, "")}))
        if unit == "loads":
            is_solid = (job.get("form") or self._sources.get(job.get("source", ""))) == "solid"
            size = next(
                (each for each in ("load_gal", "load_ton") if job.get(each)), "load_ton" if is_solid else "load_gal"
            )
            self._bound(size, fact_control(FACTS[size], job.get(size, "")).props("inputmode=decimal"))

    def _bound(self, name: str, control: Control) -> Control:
        def keep() -> Any:
            if (typed := control.value or "") == self.job.get(name, ""):
                return None
            self.job[name] = typed
            if name == soil_condition.name and any(map(self.job.get, OF_THE_GROUND)):
                return self.put({name: typed} | dict.fromkeys(OF_THE_GROUND, ""))
            self._edited({name: typed})
            self._fit_the_method()
            return self._changed() if isinstance(control, ui.select) else self._after_typing()

        if isinstance(control, ui.input):
            control.props["data-draft"] = name
            end = partial(self._after_typing, has_ended=True)
            control.on("blur", end, []).on("keydown.enter", end, [])
        self.controls[name] = control.on_value_change(keep)
        return control

    def _fit_the_method(self) -> None:
        for name in _ONLY_FOR.keys() & self.controls.keys():
            self.controls[name].set_visibility(self.job.get("method") in _ONLY_FOR[name])

    def _set_material(self, name: str) -> Any:
        """Change the material, and clear what does not suit it: gallons for tons, or injection for a solid."""
        self._drop(OF_THE_MATERIAL)
        facts = dict(_MATERIALS[name]) if name in _MATERIALS and name not in self._sources else {"source": name}
        form = facts.get("form") or self._sources.get(name, "")
        if not self.job.keys() & self._units.keys():
            self.job["rate_gal_ac"] = ""
        for liquid, solid in _OTHER_FORM.items():
            wrong, right = {"solid": (liquid, solid), "liquid": (solid, liquid)}.get(form, ("", ""))
            if wrong in self.job:
                self._drop([wrong])
                facts[right] = ""
        if form == "solid" and self.job.get("method") == "injected":
            facts["method"] = ""
        return self.put(facts)

    def _drop(self, facts: Iterable[str]) -> None:
        self._edited({name: "" for name in facts if self.job.pop(name, None) is not None})
