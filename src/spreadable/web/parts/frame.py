"""What surrounds every page: the bar of links, Undo, and the menu."""

import inspect
from collections.abc import Awaitable, Callable

import segno
from nicegui import app, ui

from spreadable import __version__
from spreadable.errors import InputError
from spreadable.reports.digest import DISCLAIMER
from spreadable.web.desk import Desk
from spreadable.web.parts.notices import box, button, complain, empty, text
from spreadable.web.parts.tab import Memory, Tab
from spreadable.web.shortcut import add_shortcut
from spreadable.web.wording import for_the_page

STATIC = f"/static-{__version__}"
Show = Callable[[Tab], object]
"""Builds a page. What it returns is awaited, if it can be."""

_OF_A_FARM = {
    "/": "Map",
    **{f"/{name.lower()}": name for name in ("Questions", "Week", "Budget", "Plan", "Log", "Audit", "Files")},
}
_ALWAYS = {"/check": "Quick check", "/rules": "Rules"}


def framed(
    desk: Desk, path: str, show: Show | None, without_a_farm: Callable[[], object]
) -> Callable[[], Awaitable[None]]:
    async def page() -> None:
        farm, links = desk.farm, (_OF_A_FARM if desk.farm else {"/": "Start"}) | _ALWAYS
        ui.add_head_html(
            f'<link rel="stylesheet" href="{STATIC}/style.css"><script defer src="{STATIC}/map.js"></script>'
        )
        ui.page_title(f"{links.get(path, 'Start')} · Spreadable")
        with box("bar", "header"):
            with ui.link(target="/start").classes("brand"):
                ui.element("img").props(f'src={STATIC}/icon.svg alt=""')
                name = ui.label("Spreadable")
            with box("", "nav"):
                for target, label in links.items():
                    ui.link(label, target).props("aria-current=page" * (target == path))
            tools = box("tools")
        main = box("page wide" if path == "/" and farm else "page")
        ui.skip_link("Skip to the page", target=main)
        await ui.context.client.connected(timeout=30)
        tab = Tab(desk, farm, app.storage.tab.setdefault(str(farm.path), Memory())) if farm else None
        with tools:
            _tools(desk, tab)
        with main:
            try:
                if tab:
                    name.set_text((await tab.quick(tab.farm.contents)).name)
                if inspect.isawaitable(built := show(tab) if show and tab else without_a_farm()):
                    await built
            except InputError as error:
                empty("The farm cannot be read", for_the_page(str(error)), ("Open another", "/start"))

    return page


def _tools(desk: Desk, tab: Tab | None) -> None:
    if tab:
        undo = ui.button("Undo", icon="undo", on_click=tab.undo, color=None).props("flat no-caps")
        undo.bind_enabled_from(tab.memory, "done", bool)
    with ui.button(icon="more_vert", color=None).props("flat round aria-label=Menu"), ui.menu():
        ui.menu_item("Open another farm", lambda: ui.navigate.to("/start"))
        ui.menu_item("Put a shortcut on the desktop", offer_shortcut)
        if desk.access.token:
            ui.menu_item("Open on a phone", lambda: _show_link(desk))
        ui.menu_item("Quit Spreadable", lambda: _quit(desk))
        text(f"Version {__version__}. {DISCLAIMER}", "soft small about")


def offer_shortcut() -> None:
    try:
        ui.notify(f"{add_shortcut()} is now on the desktop.")
    except InputError as error:
        complain(error)


def _show_link(desk: Desk) -> None:
    with ui.context.client.content, ui.dialog(value=True) as dialog, box("card stack"):
        text("Open on a phone", tag="h2")
        code = segno.make(desk.access.link, micro=False).svg_data_uri(scale=6)
        ui.element("img").props("alt='A QR code of the link'").props["src"] = code
        text(desk.access.link, "small")
        button("Close", dialog.close)


async def _quit(desk: Desk) -> None:
    await ui.run_javascript(
        "window.socket.io.reconnection(false);"
        "for (const part of document.body.children) part.style.display = 'none';"
        "document.body.append('Spreadable has stopped. You can close this tab.')"
    )
    desk.quit()
