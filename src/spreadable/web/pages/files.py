"""Bringing files in, and what the farm holds."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.farm.kinds import Kind, TableKind, entry, kind_named
from spreadable.land.site import Layer
from spreadable.phrases import counted
from spreadable.services.downloads import fetchable
from spreadable.store.importing import Preview, likely_kind, meanings, preview
from spreadable.store.loading import StoredFarm
from spreadable.web import tasks
from spreadable.web.parts.columns import show_preview
from spreadable.web.parts.forms import LOOK, choice
from spreadable.web.parts.layers import name_of
from spreadable.web.parts.notices import Pane, box, busy, button, download, error_line, text
from spreadable.web.parts.tab import Tab
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.verdicts import folded
from spreadable.web.wording import for_the_page

_KINDS: list[Kind] = [*Layer, *TableKind]


async def show(tab: Tab) -> None:
    await _FilesPage(tab).build()


class _FilesPage:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def build(self) -> None:
        text("Files", tag="h1")
        text(
            "Field boundaries come first. Then wells, bedrock, soils, crops, soil tests, analyses and your log.", "soft"
        )
        drop_zone(
            "Drop files here, or choose them: shapefile, KML, GeoJSON, GeoPackage, GeoTIFF, CSV or Excel",
            self._receive,
            several=True,
        )
        self._arrivals, self._held = box("stack"), Pane()
        self._tab.follow(self._refresh)
        await self._refresh()

    async def _receive(self, file: Path) -> None:
        with self._arrivals:
            await Arrival(self._tab, file).look()

    async def _refresh(self) -> None:
        def look() -> tuple[StoredFarm, list[str]]:
            farm = self._tab.farm.stored()
            return farm, list(map(str, farm.snapshot.missing))

        await self._held.show(self._tab.quick(look), lambda found: self._show(*found))

    def _show(self, farm: StoredFarm, missing: list[str]) -> None:
        with box("columns"):
            with box("card stack"):
                text("What the farm holds", tag="h2")
                with box(""):
                    for kind in _KINDS:
                        self._show_kind(farm, kind)
                if not farm.snapshot.fields.size:
                    text("Nothing yet. Drop in your field boundaries, or draw them on the map.", "soft")
                with box("actions"):
                    button("See the map", icon="map", main=True).props("href=/")
                    download("A blank log", "log.xlsx", partial(self._tab.apart, tasks.template))
            with box("stack"):
                with box("card stack"):
                    text("Still missing" if missing else "Nothing is missing", tag="h2")
                    for gap in missing:
                        text(for_the_page(gap) + ".", "small")
                if len(farm.snapshot.site.fields):
                    self._offer_public_layers()

    def _show_kind(self, farm: StoredFarm, kind: Kind) -> None:
        tab = self._tab
        if isinstance(kind, Layer):
            held = farm.layers[kind]
            count, imports = farm.snapshot.fields.size if kind is Layer.FIELDS else len(held.table.rows), held.imports
        else:
            count, imports = farm.tables[kind].rows.size, farm.tables[kind].imports
        if not count and not imports:
            return
        with (
            box("line"),
            folded(f"{name_of(kind).capitalize()}: {counted(count, entry(kind)) if count else 'a raster'}"),
        ):
            for origin in imports.values():
                with box("heading apart"):
                    text(f"{origin.file}, {origin.time[:10]}", "small")
                    remove = partial(Farm(tab.farm.path).remove, kind, file=origin.path)
                    button("Remove", partial(tab.attempt, remove), "delete").props("flat dense", remove="outline")
            if count and kind is not TableKind.TRACK:
                ending = ".gpkg" if isinstance(kind, Layer) else ".xlsx"
                download(
                    "Export", f"{kind}{ending}", partial(tab.apart, tasks.export, tab.farm.path, kind, ending)
                ).props("dense")

    def _offer_public_layers(self) -> None:
        async def fetch(kind: str) -> None:
            with busy(controls[kind], errors):
                await self._tab.change(partial(Farm(self._tab.farm.path).fetch, kind), is_long=True)

        with box("card stack"):
            text("Fetch public maps", tag="h2")
            text(
                "This needs the internet, and sends the place of your fields to the USDA, the USGS or the DNR.",
                "soft small",
            )
            with box("actions"):
                controls = {
                    str(kind): button(kind.capitalize(), partial(fetch, kind), "cloud_download")
                    for kind in fetchable([])
                }
            errors = error_line()


class Arrival:
    """A file that is not yet imported."""

    def __init__(self, tab: Tab, file: Path) -> None:
        self._tab, self._file, self._columns = tab, file, dict[str, str]()
        with box("card stack", "section") as self._card:
            self._card.props["aria-label"] = file.name
            text(file.name, tag="h2")
            with box("actions"):
                kinds = {kind.value: name_of(kind).capitalize() for kind in _KINDS}
                self._kind = choice(kinds, "What it holds", likely_kind(file.name), on_change=self._start_over)
                self._crs, self._layer = (
                    ui.input(label, on_change=self.look).props(f"{LOOK} debounce=700")
                    for label in ("Coordinate system, if it names none", "Layer, if it has several")
                )
            self._pane = Pane()
            with box("actions"):
                self._import = button("Import", self._store, "check", main=True)
                button("Discard", self._card.delete)
            self._errors = error_line()

    async def look(self) -> None:
        self._import.disable()
        kind = self._kind.value and kind_named(self._kind.value)
        self._crs.set_visibility(isinstance(kind, Layer) or kind is TableKind.TRACK)
        self._layer.set_visibility(isinstance(kind, Layer))
        if not kind:
            with self._pane.reset():
                text("Say what it holds, to see what is understood.", "soft")
            return

        def draw(found: Preview) -> None:
            show_preview(found, meanings(kind), self._columns, self.look)
            self._import.set_enabled(not found.refusal)

        await self._pane.show(
            self._tab.apart(preview, self._tab.farm.path, kind, self._file, **self._options), draw, "Reading it…"
        )

    @property
    def _options(self) -> dict[str, Any]:
        crs, layer = (each.value.strip() or None if each.visible else None for each in (self._crs, self._layer))
        return {"columns": dict(self._columns), "crs": crs, "layer": layer}

    async def _start_over(self) -> None:
        self._columns.clear()
        await self.look()

    async def _store(self) -> None:
        farm = self._tab.farm
        with busy(self._import, self._errors):
            work = partial(tasks.import_, farm.path, self._kind.value, self._file, farm.uploads, self._options)
            await self._tab.change(work, is_long=True, then=self._card.delete)
