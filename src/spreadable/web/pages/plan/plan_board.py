"""Draws a plan: its fields by years, each source with its storage's curve, and the form of one line."""

import datetime as dt
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

from spreadable.api.screens.form_values import unreadable
from spreadable.api.screens.plan_needs import USUAL_TERMS
from spreadable.api.screens.plan_views import LineStanding, LineView, PlanView, SourceView
from spreadable.facts.glossary import FACTS
from spreadable.phrases import counted
from spreadable.web.parts.forms import after_typing, fact_control
from spreadable.web.parts.widgets import box, choice, figures, text

if TYPE_CHECKING:
    from spreadable.planning.papers.storage_levels import Storage

_TONES = {
    LineStanding.ALLOWED: "allowed",
    LineStanding.PROHIBITED: "prohibited",
    LineStanding.CANNOT_TELL: "cannot-tell",
}
_STATES = {"free": "Free", "pinned": "Pinned", "barred": "Barred"}
_STATE_WORDS = {
    "free": "Planning again may change it.",
    "pinned": "Planning again keeps it as it is.",
    "barred": "It is not hauled, and planning again gives the field nothing in that season.",
}
_WIDTH, _HEIGHT = 300, 64


def _tone(standing: LineStanding) -> str:
    return _TONES.get(standing, "idle")


def _day(day: dt.date) -> str:
    return f"{day.day} {day:%b}"


class PlanGrid(ui.element, component="plan_grid.js"):
    """The grid of fields by years. It emits "pick" (field, year, line id or blank) and "year"."""

    def __init__(self, wanted: str) -> None:
        """`wanted` is the initial text of its search box."""
        super().__init__()
        self._props.update(years=[], year=0, fieldsJson="[]", picked="", wanted=wanted)

    def show(self, view: PlanView, years: range, year: int, bars: Sequence[str], picked: str) -> None:
        fields = [
            {
                "name": each.name,
                "note": f"{each.acres or 0:,.0f} ac" * bool(each.acres) + ", barred" * (each.name in bars),
                "years": [
                    {"crop": each.crops.get(own), "lines": [_cell(one) for one in each.lines if one.line.year == own]}
                    for own in years
                ],
            }
            for each in view.fields
        ]
        self._props.update(years=list(years), year=year, fieldsJson=json.dumps(fields), picked=picked)
        self.update()


def _cell(found: LineView) -> dict[str, object]:
    line = found.line
    return {
        "id": line.id,
        "rate": f"{line.rate:,g} {line.unit}/ac",
        "about": f"{line.source}, {_day(line.day)}, {line.acres:,.0f} ac",
        "standing": found.standing.value,
        "tone": _tone(found.standing),
        "fails": found.fails,
        "pinned": line.state == "pinned",
    }


def show_verdict(found: LineView) -> None:
    line = found.line
    with box(f"result {_tone(found.standing)}").props("role=status aria-label='The pass'"):
        with box("heading"):
            text(found.standing.value, f"badge {_tone(found.standing)}", "span")
            text(f"{line.amount:,.0f} {line.unit} on {line.acres:,g} acres", tag="span")
        for words in found.why:
            text(words, "small")
    text(_STATE_WORDS[line.state], "soft small")


def show_totals(view: PlanView, year: int, only: str = "") -> None:
    """Add the acres left in `year`; and each source, or `only` one."""
    acres = {"Acres with manure": view.acres - view.acres_left, "Acres left": view.acres_left}
    figures({f"{label} in {year}": f"{each:,.0f}" for label, each in acres.items()})
    for source in [each for each in view.sources if each.name == only] or view.sources:
        with box("source", "section") as card:
            card.props["aria-label"] = source.name
            _show_source(source)


def _show_source(source: SourceView) -> None:
    left, storage = source.to_place - source.placed, source.storage
    if source.is_overdrawn:
        tone, words = "prohibited", f"{-left:,.0f} {source.unit} short"
    elif source.acres_to_find:
        tone, words = "cannot-tell", f"{left:,.0f} {source.unit} left"
    else:
        tone, words = "allowed", "All placed"
    with box("heading apart"):
        text(source.name, tag="h3")
        text(words, f"badge {tone}", "span")
    to_find = f" The rest needs {counted(source.acres_to_find, 'more acre')}." * bool(source.acres_to_find)
    text(f"{source.placed:,.0f} of {source.to_place:,.0f} {source.unit} planned.{to_find}", "soft small")
    if not (storage and storage.levels):
        ui.link("To see its level through the year, list the herd.", "/tables?table=herd").classes("small")
        return
    _draw_levels(storage)
    if day := storage.overflows:
        text(f"It overflows on {_day(day)} {day.year}.", "error small")


def _draw_levels(storage: "Storage") -> None:
    """Add the level through the crop year, under a dashed line at the capacity."""
    days, peak = list(storage.levels), max(storage.levels.values())
    top = 1.08 * max(peak, storage.capacity or 0, 1)

    def at(day: dt.date, level: float) -> tuple[float, float]:
        return round(_WIDTH * (day - days[0]).days / len(days), 1), round(_HEIGHT * (1 - level / top), 1)

    def shape(tag: str, classes: str, words: str = "", **attributes: object) -> None:
        TextElement(tag=tag, text=words).classes(classes).props.update(attributes)

    with box("curve", "svg") as chart:
        chart.props.update(viewBox=f"0 -10 {_WIDTH} {_HEIGHT + 23}", role="img")
        chart.props["aria-label"] = f"Its level peaks at {peak:,.0f} {storage.unit}"
        outline = (at(days[0], 0), *(at(*each) for each in storage.levels.items()), at(days[-1], 0))
        shape("polygon", "level", points=" ".join(f"{x},{y}" for x, y in outline))
        if storage.capacity:
            _, y = at(days[0], storage.capacity)
            shape("line", "full", x1=0, x2=_WIDTH, y1=y, y2=y)
            shape("text", "", f"Full: {storage.capacity:,.0f} {storage.unit}", x=0, y=y - 3)
        for day in (each for each in days[:-20] if each.day == 1 and each.month % 2):
            shape("text", "", f"{day:%b}", x=at(day, 0)[0], y=_HEIGHT + 11)


class LineForm:
    """The inputs for one line of the plan. Any edit pins the line."""

    def __init__(
        self, found: LineView, sources: Sequence[str], change: Callable[[Mapping[str, str], str], Awaitable[object]]
    ) -> None:
        """`change` is given the line's new facts and its state, whenever all of them can be read."""
        line, self._change = found.line, change
        rate = f"rate_{line.unit}_ac"
        with box("form"):
            self._controls = {
                rate: fact_control(FACTS[rate], f"{line.rate:,g}", label="Rate").props("inputmode=decimal"),
                "acres": fact_control(FACTS["acres"], f"{line.acres:g}", label="Acres").props(remove="suffix"),
                "date": fact_control(FACTS["date"], line.day.isoformat()),
                "method": choice(USUAL_TERMS["methods"].split(","), "Method", line.method),
                "source": choice(dict.fromkeys([line.source, *sources]).keys(), "Source", line.source).classes("whole"),
            }
        self._state = ui.toggle(_STATES, value=line.state.value).props("no-caps unelevated spread dense")
        self._state.classes("states").on("update:model-value", lambda: change({}, self._state.value), [])
        edited = after_typing(self._edited)
        for control in self._controls.values():
            control.on_value_change(edited)

    async def _edited(self) -> None:
        typed = {name: control.value or "" for name, control in self._controls.items()}
        if not self._state.is_deleted and not any(unreadable(FACTS[name], each) for name, each in typed.items()):
            self._state.set_value("pinned")
            await self._change(typed, "pinned")
