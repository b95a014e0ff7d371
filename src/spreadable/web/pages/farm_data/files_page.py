"""Imports dropped files and gathers public layers, and lists what the farm holds and lacks."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from spreadable.api.new_files import template
from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.form_values import likely_kind
from spreadable.errors import Problem
from spreadable.farm.kinds import KINDS, Kind, TableKind, spoken_kind
from spreadable.land.site import Layer
from spreadable.web.pages.farm_data.import_card import ImportCard
from spreadable.web.parts.gathering import gather_button
from spreadable.web.parts.panes import Pane, download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.table_editor import TABLE_NAMES
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.widgets import box, button, confirmed, folded, link_button, text
from spreadable.web.workers import saved_bytes

_FORMATS = "shapefile, KML, GeoJSON, GeoPackage, GeoTIFF, CSV or Excel"


class _Inventory(NamedTuple):
    farm: FarmSummary
    missing: list[Problem]


async def show_files(session: FarmSession) -> None:
    """A `kind` in the address says what the user came to add."""

    async def receive(file: Path) -> None:
        with pending:
            await ImportCard(session, file, likely_kind(file) or wanted).preview()

    async def refresh() -> None:
        farm = session.farm
        inventory = session.in_thread(lambda: _Inventory(summary(farm), farm.show().missing))
        await held.show(inventory, partial(_show_inventory, session))

    wanted = kind if (kind := session.query.get("kind")) in KINDS else None
    text("Files", tag="h1")
    text("Boundaries come first. You see what a file would add and change before anything is stored.", "soft")
    what = f"the {spoken_kind(wanted)}" if wanted else "files"
    drop_zone(f"Drop {what} here, or choose them: {_FORMATS}", receive, several=True)
    pending, held = box("stack"), Pane(session.cures)
    session.follow(refresh)
    await refresh()


def _show_inventory(session: FarmSession, inventory: _Inventory) -> None:
    with box("columns"):
        with box("card stack"):
            text("What the farm holds", tag="h2")
            with box(""):
                for kind, held in inventory.farm.holdings.items():
                    with box("line"), folded(f"{spoken_kind(kind).capitalize()}: {held.amount}"):
                        _show_holding(session, inventory.farm, kind)
            if not inventory.farm.fields:
                text("No fields yet. Drop in your field boundaries, or draw them on the map.", "soft")
            with box("actions"):
                link_button("See the map", "/", "map", main=True)
                blank = partial(session.in_process, saved_bytes, template, "log.xlsx")
                download("A blank log", "log.xlsx", blank, session.cures)
        with box("stack"):
            with box("card stack"):
                text("Still missing" if inventory.missing else "Nothing is missing", tag="h2")
                for gap in inventory.missing:
                    session.cures.show(gap, "small")
            if inventory.farm.has_boundaries:
                with box("card stack"):
                    text("Public maps", tag="h2")
                    gather_button(session)


def _show_holding(session: FarmSession, farm: FarmSummary, kind: Kind) -> None:
    async def remove(file: str, path: str) -> None:
        if await confirmed(f"Remove what {file} brought?", "Undo brings it back.", "Remove"):
            await session.attempt(partial(session.farm.remove, kind, file=path))

    held = farm.holdings[kind]
    for origin in held.imports:
        with box("heading apart"):
            text(f"{origin.file}, {origin.time[:10]}", "small")
            button("Remove", partial(remove, origin.file, origin.path), "delete").props("flat dense", remove="outline")
    with box("actions quiet"):
        if kind in TABLE_NAMES:
            link_button("Edit", f"/tables?table={kind}", "edit")
        if held.size and kind is not TableKind.TRACK:
            ending = ".gpkg" if isinstance(kind, Layer) else ".xlsx"
            export = partial(session.in_process, saved_bytes, partial(session.farm.export, kind), kind + ending)
            download("Export", f"{farm.name}, {spoken_kind(kind)}{ending}", export, session.cures)
