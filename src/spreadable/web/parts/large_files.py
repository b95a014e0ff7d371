"""Chooses a map that may be too large to upload, from the files that lie in the app's folder."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from nicegui import ui

from spreadable.web.app_state import AppState
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.widgets import box, button, text

_ENDINGS = (".zip", ".gdb", ".parquet", ".geoparquet", ".gpkg", ".geojson", ".shp", ".tif", ".tiff")
_MOST = 12


def large_file_chooser(session: FarmSession, receive: Callable[[Path], Awaitable[object]]) -> None:
    """Add a button for each map in the app's folder, and a place to drop a small one. `receive` is given the choice."""

    async def look() -> None:
        found = await session.in_thread(_maps, session.state)
        with listing.clear():
            for path in found:
                control = button(path.name, partial(receive, path), "description")
                control.props("dense padding='2px 8px'").style("overflow-wrap: anywhere")
            button("Look again", look, "refresh").props("dense flat padding='2px 8px'")

    text(f"Put it in {session.state.folder.resolve()}, and choose it:", "soft small").style("overflow-wrap: anywhere")
    listing = box("actions")
    drop_zone("Or drop a small file here", receive, several=True)
    ui.timer(0, look, once=True)


def _maps(state: AppState) -> list[Path]:
    """Return the newest maps in the folder, and any geodatabase that was unzipped to a folder within it."""
    farms = {each.path for each in state.farms()}
    paths = [*state.folder.glob("*"), *state.folder.glob("*/*.gdb")]
    maps = (path for path in paths if path.suffix.lower() in _ENDINGS and path not in farms and path.exists())
    return sorted(maps, key=lambda path: -path.stat().st_mtime)[:_MOST]
