"""The pages and the API, put together and run."""

import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import uvicorn
from nicegui import app, ui

from spreadable.web.api import api
from spreadable.web.desk import Desk
from spreadable.web.guard import Guard
from spreadable.web.pages import check, files, log, questions, reports, rules, start
from spreadable.web.pages import map as map_
from spreadable.web.parts.frame import STATIC, Show, framed

PAGES: dict[str, Show] = {
    "/": map_.show,
    "/questions": questions.show,
    "/week": reports.week,
    "/budget": reports.budget,
    "/plan": reports.plan,
    "/log": log.show,
    "/audit": reports.audit,
    "/files": files.show,
}
"""Those that need a farm."""


def run(desk: Desk, listener: socket.socket, ready: Callable[[], None]) -> None:
    for path, show in PAGES.items():
        ui.page(path)(framed(desk, path, show, without_a_farm=partial(start.show, desk)))
    for path, page in {"/start": start.show, "/check": check.show, "/rules": rules.show}.items():
        ui.page(path)(framed(desk, path, None, without_a_farm=partial(page, desk)))
    app.add_static_files(STATIC, Path(__file__).with_name("static"))
    app.colors(primary="#17506e", negative="#a3260f", positive="#0b4f77", warning="#f2cc55")
    app.on_startup(ready)
    app.on_startup(desk.prepare)
    app.on_shutdown(desk.workers.close)

    whole = api(desk)
    icon = Path(__file__).with_name("static") / "icon.svg"
    ui.run_with(
        whole,
        title="Spreadable",
        favicon=icon,
        language="en-US",
        tailwind=False,
        reconnect_timeout=30,
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        Guard(whole, desk.access), log_config=None, ws_max_size=Guard.LARGEST, timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    desk.quit = partial(setattr, server, "should_exit", True)
    with suppress(KeyboardInterrupt):
        server.run([listener])
