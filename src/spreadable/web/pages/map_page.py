"""The home page: a job, and every field coloured by zone."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import is_
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from nicegui import ui

from spreadable.api import geojson, job_views
from spreadable.api.farm_summary import FarmSummary, summary
from spreadable.api.job_views import FieldVerdict, PickedGround
from spreadable.errors import InputError, Problem
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Layer
from spreadable.phrases import spoken, spoken_acres
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.map_canvas import DRAWN, FeatureForm, MapCanvas, packed, place_finder
from spreadable.web.parts.panes import Pane, download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.verdict_card import ICONS, show_result
from spreadable.web.parts.widgets import box, button, empty, folded, kind_name, link_button, text
from spreadable.web.workers import report_bytes

if TYPE_CHECKING:
    from spreadable.planning.farm_maps import JobMap

_SYMBOLS = {"wells": "Well", "community": "Community well", "conduits": "Sinkhole", "bedrock": "Probe"}
_NO_ZONES = {"corners": "", "sizes": [], "zones": []}


class _Judged(NamedTuple):
    """One job on the farm as it stood at `stamp`."""

    stamp: object
    facts: dict[str, str]
    job: "JobMap"
    verdicts: list[Verdict]
    acres: dict[Verdict, float]
    fields: list[FieldVerdict]
    assumes: str
    warnings: list[Problem]

    def has_ground_of(self, other: "_Judged | None") -> bool:
        """Whether the two would be drawn with the same layers and zones."""
        if other is None or other.stamp != self.stamp:
            return False
        return len(self.verdicts) == len(other.verdicts) and all(map(is_, self.job.shapes, other.job.shapes))


class _Screen(NamedTuple):
    judged: _Judged | None
    """None if the farm has no fields."""
    ground: tuple[FarmSummary, object, object] | None
    """The farm, its layers and its zones, unless the browser has them."""
    picked: PickedGround | None


async def show_map(session: FarmSession) -> None:
    await _MapPage(session, await session.summary()).refresh("Cutting the fields into zones…")


class _MapPage:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session = session
        self._target: str | dict[str, Any] | None = session.query.get("field")
        """The chosen field's name, or the point that was clicked."""
        self._shown: _Judged | None = None
        with box("job stack", "aside"):
            text("The job", "title", "h1")
            self._form = session.job_form(farm, self.refresh)
            self._cures = Cures(session, self._form.controls)
            with folded("For every field"):
                self._offer_downloads([], "all fields")
                maps = partial(session.in_process, report_bytes, partial(session.farm.map, **session.law), ".pdf")
                download("Restriction maps", "restriction maps.pdf", maps, self._cures)
            self._confirmations = box("stack")
        with box("sheet"):
            toolbar = box("toolbar actions")
            self._canvas = MapCanvas()
            self._legend = box("legend")
        with box("side stack", "aside"):
            self._feature = FeatureForm(session, self._canvas)
            self._side = Pane(self._cures)
        with toolbar:
            for layer, name in DRAWN.items():
                control = button(name, partial(self._feature.begin, layer), "add")
                control.props(f"dense padding='2px 8px' aria-label='Draw a {name.lower()}'")
            ui.switch("Aerial photo", on_change=lambda event: self._canvas.call("aerial", event.value)).props("dense")
        self._canvas.on(pick=self._choose, edit=self._feature.edit, drawn=self._feature.placed)
        session.follow(self.refresh)

    async def refresh(self, doing: str = "") -> None:
        async def look(facts: dict[str, str]) -> _Screen:
            await self._canvas.ready()
            try:
                return await self._session.in_thread(self._screen, facts, self._target, self._shown)
            except InputError:
                self._clear_verdicts()
                raise

        if (facts := self._form.facts) is None:
            with self._side.reset():
                empty("The job cannot be read", "Correct what is marked in the form.")
            await self._canvas.ready()
            self._clear_verdicts()
        else:
            await self._side.show(look(facts), self._show, doing)

    def _clear_verdicts(self) -> None:
        """Leave no colour on the map that is the answer to another job."""
        self._canvas.call("paint", [])
        self._legend.clear()

    async def _choose(self, target: str | dict[str, Any] | None) -> None:
        self._target = target
        self._session.remember(field=target if isinstance(target, str) else None)
        self._feature.leave_for(target)
        await self.refresh()

    def _screen(self, facts: dict[str, str], target: object, shown: _Judged | None) -> _Screen:
        """Work out all that the page shows. A click is looked up in the answer that is `shown`, if that still holds."""
        farm = self._session.farm
        stamp = farm.stamp
        if not farm.fields:
            return _Screen(None, (summary(farm), geojson.layers(farm), _NO_ZONES), None)
        judged = shown if shown and (shown.stamp, shown.facts) == (stamp, facts) else self._judge(stamp, facts)
        job, ground = judged.job, None
        if not judged.has_ground_of(shown):
            ground = summary(farm), geojson.layers(farm), packed(geojson.zone_rings(job))
        if isinstance(target, str):
            return _Screen(judged, ground, job_views.pick_field(job, target))
        return _Screen(judged, ground, job_views.pick_zone(job, target) if target else None)

    def _judge(self, stamp: object, facts: dict[str, str]) -> _Judged:
        job = self._session.farm.job_map(set=facts, **self._session.law)
        acres, fields = job_views.acres_by_verdict(job), job_views.field_verdicts(job)
        assumes, warnings = job_views.job_conditions(job), job_views.job_warnings(job)
        return _Judged(stamp, facts, job, job.verdicts, acres, fields, assumes, warnings)

    def _show(self, screen: _Screen) -> None:
        judged, ground, picked = screen
        self._shown = judged
        if ground:
            self._canvas.call("show", *ground[1:])
            with self._confirmations.clear():
                _show_confirmations(self._session, ground[0])
        self._canvas.call("paint", judged.verdicts if judged else [])
        self._canvas.call("outline", picked and (picked.zone or picked.boundary), isinstance(self._target, str))
        with self._legend.clear():
            _show_legend(judged.acres if judged else {})
        if not judged:
            words = "Bring in your boundaries, or go to the farm and draw a field."
            empty("No fields yet", words, ("Add files", "/files?kind=fields"))
            place_finder(self._session, self._canvas)
            return
        self._cures.show_all(judged.warnings)
        if picked:
            self._show_picked(picked, judged.assumes)
        else:
            self._show_fields(judged)

    def _show_fields(self, judged: _Judged) -> None:
        text("Click a field for its verdict, on the map or here. The acres are those allowed.", "soft small")
        if unknown := judged.acres[Verdict.CANNOT_TELL]:
            ui.link(f"{spoken_acres(unknown)} acres wait on an answer", "/questions")
        text(judged.assumes, "assumes")
        _FieldList(judged.fields, self._choose)

    def _show_picked(self, picked: PickedGround, assumes: str) -> None:
        result, name = picked.result, picked.result.field or ""
        with box("actions apart"):
            button("All fields", partial(self._choose, None), "arrow_back").props("flat dense", remove="outline")
            if picked.zone:
                button("Whole field", partial(self._choose, name)).props("flat dense", remove="outline")
        title = f"{name}: these {spoken_acres(sum((result.acres or {}).values()))} acres" if picked.zone else name
        show_result(result, assumes, title, self._form.put)
        if result.needs:
            ui.link("Answer the open questions", "/questions")
        with box("actions"):
            link_button("Record it", f"/log?field={quote(name, safe='')}", "edit_note", main=True)
            if picked.boundary:
                field = {"layer": Layer.FIELDS, "name": name, "geometry": picked.boundary}
                button("Edit field", partial(self._feature.edit, field), "edit")
        if picked.boundary:
            self._offer_downloads([name], name)

    def _offer_downloads(self, fields: list[str], stem: str) -> None:
        async def make(kind: str, ending: str) -> bytes:
            report = partial(session.farm.report, kind, fields=fields, set=self._form.typed, **session.law)
            return await session.in_process(report_bytes, report, ending, kind)

        session, sheets = self._session, "Job sheet" if fields else "Job sheets"
        with box("actions"):
            download(sheets, f"job sheet, {stem}.pdf", partial(make, "job-sheet", ".pdf"), self._cures)
            download("KMZ", f"job, {stem}.kmz", partial(make, "job-sheet", ".kmz"), self._cures)
            download("Prescription", f"prescription, {stem}.zip", partial(make, "prescription", ".zip"), self._cures)


class _FieldList(ui.element, component="field_list.js"):
    """Every field with its verdict, as buttons."""

    def __init__(self, fields: Iterable[FieldVerdict], choose: Callable[[str], Any]) -> None:
        super().__init__()
        self._props["fields"] = [
            {
                "name": name,
                "acres": "no boundary" if acres is None else f"{acres:,.1f} ac" * bool(acres),
                "verdict": verdict,
                "words": spoken(verdict),
                "icon": ICONS[verdict],
            }
            for name, verdict, acres in fields
        ]
        self.classes("fields").on("choose", lambda event: choose(event.args))


def _show_confirmations(session: FarmSession, farm: FarmSummary) -> None:
    if not farm.has_boundaries:
        return
    text("Is everything on the map?", tag="h2")
    if not farm.unconfirmed:
        text("Yes: every layer is confirmed near every field.", "soft small")
        return
    text("Ground stays in doubt until you confirm that the map has every one of these within 2,000 ft.", "soft small")
    with box(""):
        for layer, count in farm.unconfirmed.items():
            with box("line"):
                text(kind_name(layer).capitalize(), tag="span")
                session.confirm_button(layer, count).props("dense padding='0 8px'")


def _show_legend(acres: dict[Verdict, float]) -> None:
    for verdict, size in acres.items():
        with box("", "span"):
            box(f"swatch {verdict}", "span")
            text(f"{spoken(verdict).capitalize()}, {size:,.1f} ac", "limit", "span")
    for symbol, name in _SYMBOLS.items():
        with box("", "span"):
            box(f"symbol {symbol}", "span")
            text(name, tag="span")
