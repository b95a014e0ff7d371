"""Puts the pages, their frame and the routes together, and runs them."""

import asyncio
import gc
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import segno
import uvicorn
from nicegui import app, ui

from spreadable import __version__
from spreadable.api.screens.base_maps import tile_servers
from spreadable.errors import InputError
from spreadable.phrases import DISCLAIMER
from spreadable.web.app_state import AppState
from spreadable.web.guard import Guard
from spreadable.web.map_routes import map_routes
from spreadable.web.pages import check_page, report_pages, rules_page
from spreadable.web.pages.farm_data import files_page, tables_page
from spreadable.web.pages.hauling import cab_page, log_page, week_page
from spreadable.web.pages.map import field_page, map_page, questions_page
from spreadable.web.pages.map.map_canvas import LEAFLET
from spreadable.web.pages.plan import plan_page
from spreadable.web.pages.start_page import offer_shortcut, show_start
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, button, empty, open_dialog, text
from spreadable.web.routes import routes

_STATIC, _STATIC_FOLDER = f"/static-{__version__}", Path(__file__).with_name("static")
_HEAD = "".join(
    [
        *(f'<link rel="stylesheet" href="{_STATIC}/{each.name}">' for each in sorted(_STATIC_FOLDER.glob("*.css"))),
        *(f'<script src="{_STATIC}/{each.name}"></script>' for each in sorted(_STATIC_FOLDER.glob("*.js"))),
    ]
)
_FARM_PAGES: dict[str, tuple[str, Callable[[FarmSession], Awaitable[None]]]] = {
    "/": ("Map", map_page.show_map),
    "/field": ("", field_page.show_field),
    "/questions": ("", questions_page.show_questions),
    "/cab": ("Cab", cab_page.show_cab),
    "/week": ("Week", week_page.show_week),
    "/log": ("Log", log_page.show_log),
    "/plan": ("Plan", plan_page.show_plan),
    "/tables": ("Tables", tables_page.show_tables),
    "/reports": ("Reports", report_pages.show_reports),
    "/budget": ("", partial(report_pages.show_reports, first="budget")),
    "/audit": ("", partial(report_pages.show_reports, first="audit")),
    "/files": ("Files", files_page.show_files),
}
"""By path, each page's label in the top bar (or a blank) and its builder. With no farm, each shows the start page."""
_OTHER_PAGES: dict[str, tuple[str, Callable[[AppState], Awaitable[None]]]] = {
    "/check": ("Quick check", check_page.show_check),
    "/rules": ("Rules", rules_page.show_rules),
}


def run(state: AppState, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve on `listener` until the app is stopped. `ready` is called once it answers."""
    for path in (*_FARM_PAGES, *_OTHER_PAGES, "/start"):
        ui.page(path)(_page(state, path))
    app.add_static_files(_STATIC, _STATIC_FOLDER)
    app.colors(primary="#17506e", negative="#a3260f", positive="#0b4f77", warning="#f2cc55")
    app.on_startup(ready)
    app.on_startup(state.warm_up)
    app.on_shutdown(state.workers.close)

    whole = routes(state)
    whole.include_router(map_routes(state))
    ui.run_with(
        whole,
        title="Spreadable",
        favicon=_STATIC_FOLDER / "icon.svg",
        language="en-US",
        tailwind=False,
        reconnect_timeout=30,
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        Guard(whole, state.access, tile_servers()),
        log_config=None,
        ws_max_size=Guard.LARGEST,
        ws_per_message_deflate=False,  # On one computer or a farm's network, packing takes longer than sending.
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    state.quit = partial(setattr, server, "should_exit", True)
    # A judged map is a few objects that hold large arrays and refer to one another, so garbage must be sought often.
    gc.freeze()
    gc.set_threshold(10_000, 1, 1)
    with suppress(KeyboardInterrupt):
        server.run([listener])


def _page(state: AppState, path: str) -> Callable[[], Awaitable[None]]:
    """Return what builds the page at `path`, under the bar of links."""

    async def page() -> None:
        key = ui.context.client.request.query_params.get("farm")
        farm = await state.workers.in_thread(state.farm_with, key) if key else state.farm
        labels = {address: label for address, (label, _) in _FARM_PAGES.items() if label} if farm else {"/": "Start"}
        labels |= {address: label for address, (label, _) in _OTHER_PAGES.items()}
        ui.add_head_html(_HEAD + LEAFLET * (path in ("/", "/field")))
        ui.page_title(f"{labels.get(path, 'Start')} · Spreadable")
        with box("bar", "header"):
            with ui.link(target="/start").classes("brand"):
                ui.element("img").props(f'src={_STATIC}/icon.svg alt=""')
                name = ui.label("Spreadable")
            with box("", "nav"):
                for address, label in labels.items():
                    link = ui.link(label, address).props("aria-current=page" * (address == path))
                    link.classes("in-menu" * bool(farm and address in _OTHER_PAGES))
            tools = box("tools")
        main = box("page wide" if path == "/" and farm else "page")
        ui.skip_link("Skip to the page", target=main)

        async def fill() -> None:
            with main:
                session = await FarmSession.open(state, farm) if farm else None
                with tools:
                    _tools(state, session)
                if session:
                    with suppress(InputError):  # A page that needs the farm says why, and the others still open.
                        name.set_text(await session.name())
                elif key:
                    Cures().show(InputError("The farm in this link is not here. Choose one below."))
                try:
                    if session and path in _FARM_PAGES:
                        await _FARM_PAGES[path][1](session)
                    else:
                        await (_OTHER_PAGES[path][1] if path in _OTHER_PAGES else show_start)(state)
                except InputError as error:
                    empty("The farm cannot be read", str(error), ("Open another", "/start"))

        # Waiting for the socket sends the frame. The rest is worked out while the browser loads its scripts.
        await asyncio.gather(ui.context.client.connected(timeout=30), fill())

    return page


def _tools(state: AppState, session: FarmSession | None) -> None:
    if session:
        ui.button("Undo", icon="undo", on_click=session.undo, color=None).props("flat no-caps")
    with ui.button(icon="more_vert", color=None).props("flat round aria-label=Menu"), ui.menu():
        for address, label in {
            "/start": "All farms",
            **{each: name for each, (name, _) in _OTHER_PAGES.items()},
        }.items():
            ui.menu_item(label).props(f"href={address}")
        ui.menu_item("Put a shortcut on the desktop", offer_shortcut)
        if state.access.token:
            ui.menu_item("Open on a phone", lambda: _show_link(state.access.link, session))
        ui.menu_item("Quit Spreadable", lambda: _quit(state))
        text(f"Version {__version__}. {DISCLAIMER}", "soft small about")


def _show_link(link: str, session: FarmSession | None) -> None:
    """Show a QR code that opens this farm and job."""
    link += f"&{urlencode(session.query)}" if session else ""
    with open_dialog() as dialog:
        text("Open on a phone", tag="h2")
        code = segno.make(link, micro=False).svg_data_uri(scale=6)
        ui.element("img").props("alt='A QR code of the link'").props["src"] = code
        text(link, "small")
        button("Close", dialog.close)


async def _quit(state: AppState) -> None:
    await ui.run_javascript(
        "window.socket.io.reconnection(false);"
        "for (const part of document.body.children) part.style.display = 'none';"
        "document.body.append('Spreadable has stopped. You can close this tab.')"
    )
    state.quit()
