"""The home page: a job, and every field coloured by zone."""

from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import shapely
from nicegui import ui

from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.outcomes import Result, Verdict
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key
from spreadable.planning.prospect import FieldProspect
from spreadable.reports import features
from spreadable.reports.digest import spoken, spoken_acres
from spreadable.web import tasks
from spreadable.web.pages.drawing import DRAWN, Drawing
from spreadable.web.parts.farm_map import FarmMap, layers_of, packed
from spreadable.web.parts.field_list import FieldList
from spreadable.web.parts.forms import JobForm, sources_of, usual_job
from spreadable.web.parts.layers import show_confirmations
from spreadable.web.parts.notices import Pane, box, button, download, empty, text
from spreadable.web.parts.tab import Tab
from spreadable.web.parts.verdicts import folded, show_result

_SYMBOLS = {"wells": "Well", "community": "Community well", "conduits": "Sinkhole", "bedrock": "Probe"}


class Picked(NamedTuple):
    result: Result
    title: str
    outline: features.Json | None


class View(NamedTuple):
    farm: FarmSnapshot
    shapes: tuple[object, object] | None
    """The layers and the zones, unless the browser has them."""
    zones: object
    verdicts: list[Verdict]
    acres: dict[Verdict, float]
    fields: list[FieldProspect]
    picked: Picked | None


async def show(tab: Tab) -> None:
    await _MapPage(tab).build()


class _MapPage:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._target: str | shapely.Point | None = tab.query.get("field")
        self._drawn: tuple[FarmSnapshot, object] | None = None

    async def build(self) -> None:
        tab = self._tab
        farm = await tab.quick(tab.farm.contents)
        tab.memory.job = tab.memory.job or await tab.quick(usual_job, farm)
        with box("job stack", "aside"):
            text("The job", tag="h1").classes("title")
            self._form = JobForm(tab.memory.job, await tab.quick(sources_of, farm), self._refresh)
            with folded("For every field"):
                self._downloads([], "all fields")
                download(
                    "Restriction maps",
                    "restriction maps.pdf",
                    partial(tab.apart, tasks.restriction_maps, tab.farm.path, tab.desk.law, ".pdf"),
                )
            self._layers = box("stack")
        with box("sheet"):
            toolbar = box("toolbar actions")
            self._map = FarmMap()
            self._legend = box("legend")
        with box("side stack", "aside"):
            drawing = self._drawing = Drawing(tab, self._map)
            self._side = Pane()
        with toolbar:
            for layer, name in DRAWN.items():
                button(name, partial(drawing.begin, layer), "add").props(
                    f"dense padding='2px 8px' aria-label='Draw a {name.lower()}'"
                )
            ui.switch("Aerial photo", on_change=lambda event: self._map.call("aerial", event.value)).props("dense")
        self._map.on(pick=self._pick, edit=drawing.edit, drawn=drawing.placed)
        tab.follow(self._refresh)
        await self._refresh("Cutting the fields into zones…")

    async def _refresh(self, doing: str = "") -> None:
        async def look(job: dict[str, str]) -> View:
            view = await self._tab.quick(self._view, job)
            await self._map.ready()
            return view

        if (job := self._form.facts) is None:
            await self._map.ready()
            self._map.call("paint", [])
            with self._side.reset():
                empty("The job cannot be read", "Correct what is marked in the form.")
        else:
            await self._side.show(look(job), self._show, doing)

    async def _pick(self, geometry: object) -> None:
        self._target = shapely.centroid(features.on_the_state_map(geometry))
        await self._refresh()

    async def _choose(self, name: str | None) -> None:
        self._target = name
        await self._refresh()

    def _view(self, job: dict[str, str]) -> View:
        """Off the event loop."""
        farm = self._tab.farm.zoned()
        if not farm.fields.size:
            return View(
                farm, (layers_of(self._tab.farm.stored()), packed(farm.site.fields.shapes)), None, [], {}, [], None
            )
        prospect, target, picked = self._tab.farm.prospect(job), self._target, None
        if isinstance(target, shapely.Point) and (zone := prospect.zone_at(target)) is not None:
            result = prospect.of_zone(zone)
            title = f"{result.field}: these {spoken_acres(sum((result.acres or {}).values()))} acres"
            picked = Picked(result, title, features.geometries(prospect.shapes[[zone]])[0])
        elif isinstance(target, str) and target in [each.name for each in prospect.fields]:
            picked = Picked(prospect.of_field(target), target, _boundary(farm, target))
        is_drawn = self._drawn is not None and self._drawn[0] is farm and self._drawn[1] is prospect.cut
        shapes = None if is_drawn else (layers_of(self._tab.farm.stored()), packed(prospect.shapes))
        return View(farm, shapes, prospect.cut, prospect.verdicts, prospect.acres, prospect.fields, picked)

    def _show(self, view: View) -> None:
        if view.shapes:
            self._map.call("show", *view.shapes)
            self._drawn = view.farm, view.zones
            with self._layers.clear():
                show_confirmations(self._tab, self._tab.farm.stored())
        self._map.call("paint", view.verdicts)
        self._map.call("outline", view.picked and view.picked.outline, isinstance(self._target, str))
        with self._legend.clear():
            _legend(view.acres)
        if view.picked:
            self._show_picked(view.farm, view.picked)
        elif view.fields:
            self._show_fields(view)
        else:
            empty(
                "No fields yet",
                "Bring in your boundaries, or go to the farm and draw a field.",
                ("Add files", "/files"),
            )
            self._drawing.offer_to_go()

    def _show_fields(self, view: View) -> None:
        text(
            "Click anywhere on a field for its verdict, or choose one here. The acres are those allowed.", "soft small"
        )
        if unknown := view.acres[Verdict.CANNOT_TELL]:
            ui.link(f"{spoken_acres(unknown)} acres wait on an answer", "/questions")
        FieldList(view.fields, self._choose)

    def _show_picked(self, farm: FarmSnapshot, picked: Picked) -> None:
        name = picked.result.field or ""
        with box("actions apart"):
            button("All fields", partial(self._choose, None), "arrow_back").props("flat dense", remove="outline")
            if not isinstance(self._target, str):
                button("Whole field", partial(self._choose, name)).props("flat dense", remove="outline")
        show_result(picked.result, picked.title, self._form.put)
        if picked.result.needs:
            ui.link("Answer the open questions", "/questions")
        with box("actions"):
            button("Record it", icon="edit_note", main=True).props["href"] = f"/log?field={quote(name, safe='')}"
            if boundary := _boundary(farm, name):
                button(
                    "Edit field",
                    partial(self._drawing.edit, {"layer": Layer.FIELDS, "name": name, "geometry": boundary}),
                    "edit",
                )
        if boundary:
            self._downloads([name], name)

    def _downloads(self, fields: list[str], stem: str) -> None:
        def orders(ending: str) -> Any:
            return self._tab.apart(
                tasks.orders, self._tab.farm.path, self._tab.desk.law, self._form.typed, fields, ending
            )

        with box("actions"):
            download("Job sheet" + "s" * (not fields), f"job sheet, {stem}.pdf", partial(orders, ".pdf"))
            download("KMZ", f"job, {stem}.kmz", partial(orders, ".kmz"))
            download("Prescription", f"prescription, {stem}.zip", partial(orders, ".zip"))


def _boundary(farm: FarmSnapshot, name: str) -> features.Json | None:
    fields = farm.site.fields
    places = [place for place, each in enumerate(fields.names) if name_key(each) == name_key(name)]
    return features.geometries(fields.shapes[places])[0] if places else None


def _legend(acres: dict[Verdict, float]) -> None:
    for verdict, size in acres.items():
        with box("", "span"):
            box(f"swatch {verdict}", "span")
            text(f"{spoken(verdict).capitalize()}, {size:,.1f} ac", "limit", "span")
    for symbol, name in _SYMBOLS.items():
        with box("", "span"):
            box(f"symbol {symbol}", "span")
            text(name, tag="span")
