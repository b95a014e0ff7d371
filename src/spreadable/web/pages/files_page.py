"""Imports dropped files and fetches public layers, and lists what the farm holds and lacks."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from nicegui import ui

from spreadable.api.farm_summary import FarmSummary, Holding, summary
from spreadable.api.form_values import likely_kind
from spreadable.api.new_files import template
from spreadable.errors import Problem
from spreadable.farm.kinds import Kind, TableKind
from spreadable.land.site import MEASURED, Layer
from spreadable.web.parts.cures import Cures, DroppedFile
from spreadable.web.parts.panes import Pane, busy, download, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.uploads import drop_zone, show_preview
from spreadable.web.parts.widgets import LOOK, box, button, choice, folded, kind_name, link_button, text
from spreadable.web.workers import import_copy, saved_bytes

if TYPE_CHECKING:
    from spreadable.store.import_preview import Preview

_UNITS = {"ft": "Feet", "in": "Inches", "cm": "Centimetres", "m": "Metres"}
_KINDS: dict[str, Kind] = {kind.value: kind for kinds in (Layer, TableKind) for kind in kinds}
_FORMATS = "shapefile, KML, GeoJSON, GeoPackage, GeoTIFF, CSV or Excel"


class _Stock(NamedTuple):
    farm: FarmSummary
    missing: list[Problem]
    fetchable: list[str]


async def show_files(session: FarmSession) -> None:
    """A `kind` in the address says what the user came to add."""

    async def receive(file: Path) -> None:
        with pending:
            await _PendingImport(session, file, likely_kind(file) or wanted).preview()

    async def refresh() -> None:
        farm = session.farm
        stock = session.in_thread(lambda: _Stock(summary(farm), farm.show().missing, farm.fetchable()))
        await held.show(stock, partial(_show_stock, session))

    wanted = kind if (kind := session.query.get("kind")) in _KINDS else None
    text("Files", tag="h1")
    text("Field boundaries come first. Then wells, bedrock, soils, crops, soil tests, analyses and your log.", "soft")
    what = f"the {kind_name(wanted)}" if wanted else "files"
    drop_zone(f"Drop {what} here, or choose them: {_FORMATS}", receive, several=True)
    pending, held = box("stack"), Pane(session.cures)
    session.follow(refresh)
    await refresh()


def _show_stock(session: FarmSession, stock: _Stock) -> None:
    with box("columns"):
        with box("card stack"):
            text("What the farm holds", tag="h2")
            with box(""):
                for kind, held in stock.farm.holdings.items():
                    with box("line"), folded(f"{kind_name(kind).capitalize()}: {held.amount}"):
                        _show_holding(session, kind, held)
            if not stock.farm.fields:
                text("No fields yet. Drop in your field boundaries, or draw them on the map.", "soft")
            with box("actions"):
                link_button("See the map", "/", "map", main=True)
                blank = partial(session.in_process, saved_bytes, template, "log.xlsx")
                download("A blank log", "log.xlsx", blank, session.cures)
        with box("stack"):
            with box("card stack"):
                text("Still missing" if stock.missing else "Nothing is missing", tag="h2")
                for gap in stock.missing:
                    session.cures.show(gap, "small")
            if stock.farm.has_boundaries:
                _offer_public_layers(session, stock.fetchable)


def _show_holding(session: FarmSession, kind: Kind, held: Holding) -> None:
    for origin in held.imports:
        with box("heading apart"):
            text(f"{origin.file}, {origin.time[:10]}", "small")
            remove = partial(session.farm.remove, kind, file=origin.path)
            button("Remove", partial(session.attempt, remove), "delete").props("flat dense", remove="outline")
    if held.size and kind is not TableKind.TRACK:
        name = f"{kind}{'.gpkg' if isinstance(kind, Layer) else '.xlsx'}"
        export = partial(session.in_process, saved_bytes, partial(session.farm.export, kind), name)
        download("Export", name, export, session.cures).props("dense")


def _offer_public_layers(session: FarmSession, kinds: list[str]) -> None:
    async def fetch(kind: str) -> None:
        with busy(controls[kind], errors):
            await session.change(partial(session.farm.fetch, kind), is_long=True)

    with box("card stack"):
        text("Fetch public maps", tag="h2")
        words = "This needs the internet, and sends the place of your fields to the USDA, the USGS or the DNR."
        text(words, "soft small")
        with box("actions"):
            controls = {kind: button(kind.capitalize(), partial(fetch, kind), "cloud_download") for kind in kinds}
        errors = Pane(session.cures)


class _PendingImport:
    """The card of a file that is not yet imported."""

    def __init__(self, session: FarmSession, path: Path, kind: str | None) -> None:
        self._session, self._file = session, DroppedFile(path, self.preview)
        with box("card stack", "section") as self._card:
            self._card.props["aria-label"] = path.name
            text(path.name, tag="h2")
            with box("actions"):
                kinds = {each: kind_name(each).capitalize() for each in _KINDS}
                self._kind = choice(kinds, "What it holds", kind, on_change=self._start_over)
                self._crs, self._layer = (
                    ui.input(label, on_change=self.preview).props(f"{LOOK} debounce=700")
                    for label in ("Coordinate system, if it names none", "Layer, if it has several")
                )
                self._unit = choice(_UNITS, "Unit, if it names none", on_change=self.preview, clearable=True)
            self._cures = Cures(session, {"crs": self._crs, "layer": self._layer, "unit": self._unit}, self._file)
            self._pane = Pane(self._cures)
            with box("actions"):
                self._import = button("Import", self._store, "check", main=True)
                button("Discard", self._card.delete)
            self._errors = Pane(self._cures)

    async def preview(self) -> None:
        def draw(found: "Preview") -> None:
            show_preview(found, self._file, self._cures)
            self._import.set_enabled(not found.refusal)

        self._import.disable()
        self._errors.reset()
        session, kind = self._session, _KINDS.get(self._kind.value)
        self._crs.set_visibility(isinstance(kind, Layer) or kind is TableKind.TRACK)
        self._layer.set_visibility(isinstance(kind, Layer))
        self._unit.set_visibility(kind in MEASURED)
        if kind:
            reading = session.in_process(session.farm.preview, kind, self._file.path, **self._options)
            await self._pane.show(reading, draw, "Reading it…")
        else:
            with self._pane.reset():
                text("Say what it holds, to see what is understood.", "soft")

    @property
    def _options(self) -> dict[str, Any]:
        crs, layer = (each.value.strip() or None if each.visible else None for each in (self._crs, self._layer))
        of_a_map = {"crs": crs, "layer": layer, "unit": self._unit.value if self._unit.visible else None}
        return {"set": dict(self._file.facts), "columns": dict(self._file.columns), **of_a_map}

    async def _start_over(self) -> None:
        self._file.columns, self._file.facts = {}, {}
        await self.preview()

    async def _store(self) -> None:
        if is_second_click(self._import):
            return
        with busy(self._import, self._errors):
            work = partial(import_copy, self._session.farm, self._kind.value, self._file.path, self._options)
            await self._session.change(work, is_long=True, then=self._card.delete)
