"""What is still unknown about the job, by the acres that wait on it."""

from functools import partial
from typing import Any

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.checking.asking.foreseen import foreseen
from spreadable.errors import InputError
from spreadable.facts.fact import Level
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import bedrock_ft
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.phrases import counted, some
from spreadable.planning.prospect import Unknown
from spreadable.store import editing
from spreadable.store.fact_text import spell
from spreadable.store.log_entries import spelled
from spreadable.web.parts.forms import JobForm, choice, fact_control, label_of, sources_of, usual_job
from spreadable.web.parts.layers import confirm_button, name_of
from spreadable.web.parts.notices import Pane, box, busy, button, empty, error_line, text
from spreadable.web.parts.tab import Tab
from spreadable.web.parts.verdicts import folded, spoken_needs


async def show(tab: Tab) -> None:
    await _QuestionsPage(tab).build()


class _QuestionsPage:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def build(self) -> None:
        tab = self._tab
        farm = await tab.quick(tab.farm.contents)
        text("Questions", tag="h1")
        if not farm.fields.size:
            empty("No fields yet", "The questions are about your fields, so add those first.", ("Add files", "/files"))
            return
        text("Only what could change a verdict on this job is asked. What holds up most ground comes first.", "soft")
        tab.memory.job = tab.memory.job or await tab.quick(usual_job, farm)
        with box("card spread"), folded("The job"):
            self._form = JobForm(tab.memory.job, await tab.quick(sources_of, farm), self._refresh)
        self._pane = Pane()
        tab.follow(self._refresh)
        await self._refresh("Looking for what is unknown…")

    async def _refresh(self, doing: str = "") -> None:
        def look() -> tuple[FarmSnapshot, list[Unknown], list[str]]:
            prospect = self._tab.farm.prospect(self._form.typed)
            return self._tab.farm.contents(), prospect.unknowns, prospect.gaps_in_the_log

        await self._pane.show(self._tab.quick(look), lambda found: self._show(*found), doing)

    def _show(self, farm: FarmSnapshot, unknowns: list[Unknown], gaps: list[str]) -> None:
        if not unknowns and not gaps:
            empty(
                "Nothing is unknown", "For this job, every acre is either allowed or prohibited.", ("See the map", "/")
            )
        layers = set()
        for each in unknowns:
            if each.layer is None or each.layer not in layers:
                layers.add(each.layer)
                with box("card stack", "section") as card:
                    card.props["aria-label"] = each.fact.name
                    self._ask(farm, each)
        if gaps:
            with box("card stack"):
                text("The log leaves earlier manure in doubt", tag="h2")
                text(f"It lacks {spoken_needs(gaps)}.")
                ui.link("Correct those entries in the log", "/log")
        self._show_answers(farm)

    def _ask(self, farm: FarmSnapshot, unknown: Unknown) -> None:
        fact, fields, layer = unknown.fact, list(dict.fromkeys(unknown.blank + unknown.loose)), unknown.layer
        unmapped = [name for name in unknown.blank if name in farm.unbounded]
        by_layer = layer is not None and len(unmapped) < len(fields) and not farm.site.complete[layer].all()
        with box("heading apart"):
            text(
                f"Does the map hold all the {name_of(layer)} near your fields?"
                if layer and by_layer
                else foreseen(fact),
                tag="h2",
            )
            text(f"{unknown.acres:,.0f} acres · {counted(len(fields), 'field')}", "badge cannot-tell", "span")
        if layer and by_layer:
            with box("actions"):
                confirm_button(self._tab, self._tab.farm.stored(), layer)
                ui.link("Draw the others", "/")
                ui.link("Add a file of them", "/files")
        elif fact.level is Level.RECORD:
            text(f"This belongs in the farm's sources, crops or soil tests. It is wanted for {some(fields)}.", "soft")
            ui.link("Add that table", "/files")
        else:
            if unknown.blank or fact.level not in (Level.FIELD, Level.CROP):
                self._answer(unknown)
            if unknown.loose and fact.level in (Level.FIELD, Level.CROP):
                cure = (
                    "Probe there, and draw each point on the map."
                    if fact is bedrock_ft
                    else "Add a finer map, or a fields table."
                )
                text(f"On {some(unknown.loose)} it is known, but too loosely to decide. {cure}", "soft")

    def _answer(self, unknown: Unknown) -> None:
        fact, path = unknown.fact, self._tab.farm.path

        async def save() -> None:
            with busy(control, errors):
                if not value.value or (fields and not fields.value):
                    raise InputError("Give an answer" + ", and choose its fields" * bool(fields) + ".")
                if fields:
                    await self._tab.change(partial(editing.answer, path, fields.value, {fact.name: value.value}))
                elif fact.level is Level.FARM:
                    await self._tab.change(lambda: Farm(path).set({fact.name: value.value}), f"Changed {fact.label}.")
                else:
                    await self._form.put({fact.name: value.value})

        with box("actions"):
            value, fields = fact_control(fact, label="Answer", offers=unknown.choices), None
            if fact.level in (Level.FIELD, Level.CROP):
                fields = choice(unknown.blank, "For these fields", list(unknown.blank), multiple=True, clearable=True)
            control = button("Save", save, main=True)
        if fact.level is Level.CROP:
            text(
                "It holds in every crop year, until you take it back.",
                "soft small",
            )
        errors = error_line()

    def _show_answers(self, farm: FarmSnapshot) -> None:
        given: dict[tuple[str, str], list[str]] = {}
        for row in map(dict, spelled(farm.answers)):
            name = row.pop("field")
            for answer in row.items():
                given.setdefault(answer, []).append(name)
        own = {
            (fact.name, spell(fact, value)): list[str]() for fact, value in farm.settings.items() if fact.name != "farm"
        }
        if not given and not own:
            return
        with box("card"), folded("Answers so far"):
            for (name, value), fields in (*own.items(), *given.items()):
                path, blank = self._tab.farm.path, {name: ""}
                clear = partial(editing.answer, path, fields, blank) if fields else partial(_clear, path, blank)
                with box("line"):
                    text(f"{label_of(FACTS[name])}: {value}, for {some(fields) or 'the farm'}", tag="span")
                    button("Take back", partial(self._tab.attempt, clear, f"Took back {FACTS[name].label}.")).props(
                        "dense flat"
                    )


def _clear(path: Any, blank: dict[str, str]) -> None:
    Farm(path).set(blank)
