"""Imports dropped files and gathers public layers, and lists what the farm holds and lacks."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from spreadable.api.new_files import template
from spreadable.api.screens.farm_summary import Holding, summary
from spreadable.api.screens.form_values import likely_kind
from spreadable.errors import Problem
from spreadable.farm.kinds import KINDS, Kind, TableKind, spoken_kind
from spreadable.land.site import Layer
from spreadable.web.pages.farm_data.import_card import ImportCard
from spreadable.web.parts.fetch_button import gather_button
from spreadable.web.parts.panes import download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.table_editor import TABLE_NAMES
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.widgets import SteadyBox, box, button, confirmed, folded, link_button, text
from spreadable.web.workers import saved_bytes

_FORMATS = "shapefile, KML, GeoJSON, GeoPackage, GeoTIFF, CSV or Excel"


async def show_files(session: FarmSession) -> None:
    """Build the Files page. A `kind` in the URL says what the user came to add."""

    async def receive(file: Path) -> None:
        with pending:
            await ImportCard(session, file, likely_kind(file) or wanted).preview()

    async def refresh() -> None:
        farm = session.farm
        held, missing = await session.in_thread(lambda: (summary(farm), farm.show().missing))
        holdings.show(_show_holdings, session, held.name, held.holdings)
        gaps.show(_show_gaps, session, missing)
        public.set_visibility(held.has_boundaries)

    wanted = kind if (kind := session.query.get("kind")) in KINDS else None
    text("Files", tag="h1")
    text("Boundaries come first. You see what a file would add and change before anything is stored.", "soft")
    what = f"the {spoken_kind(wanted)}" if wanted else "files"
    drop_zone(f"Drop {what} here, or choose them: {_FORMATS}", receive, several=True)
    pending = box("stack")
    with box("columns"):
        holdings = SteadyBox("card stack")
        with box("stack"):
            gaps = SteadyBox("card stack")
            with box("card stack").set_visibility(False) as public:
                text("Public maps", tag="h2")
                gather_button(session)
    session.follow(refresh)
    await refresh()


def _show_holdings(session: FarmSession, farm: str, holdings: Mapping[Kind, Holding]) -> None:
    text("What the farm holds", tag="h2")
    with box(""):
        for kind, held in holdings.items():
            with box("line"), folded(f"{spoken_kind(kind).capitalize()}: {held.amount}"):
                _show_holding(session, farm, kind, held)
    if Layer.FIELDS not in holdings:
        text("No fields yet. Drop in your field boundaries, or draw them on the map.", "soft")
    with box("actions"):
        link_button("See the map", "/", "map", main=True)
        blank = partial(session.in_process, saved_bytes, template, "log.xlsx")
        download("A blank log", "log.xlsx", blank, session.cures)


def _show_gaps(session: FarmSession, missing: Sequence[Problem]) -> None:
    text("Still missing" if missing else "Nothing is missing", tag="h2")
    for gap in missing:
        session.cures.show(gap, "small")


def _show_holding(session: FarmSession, farm: str, kind: Kind, held: Holding) -> None:
    async def remove(file: str, path: str) -> None:
        if await confirmed(f"Remove what {file} brought?", "Undo brings it back.", "Remove"):
            await session.attempt(partial(session.farm.remove, kind, file=path))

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
            download("Export", f"{farm}, {spoken_kind(kind)}{ending}", export, session.cures)
