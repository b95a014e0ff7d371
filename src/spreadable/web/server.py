"""Starts the app, or finds the one that is already running."""

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx

from spreadable.actions import GiveOption
from spreadable.api.farm import Farm
from spreadable.api.rule_books import Books, read_law
from spreadable.errors import InputError
from spreadable.web.app_state import AppState, farm_key
from spreadable.web.guard import LOOPBACK, Access
from spreadable.web.workers import LawOptions

PORTS = range(8590, 8600)


def serve(
    folder: Path,
    farm: Path | None = None,
    *,
    rules: Books = None,
    edition: str = "in-force",
    local: tuple[str, ...] = (),
    host: str = LOOPBACK,
    port: int | None = None,
    browser: bool = True,
    announce: Callable[[Access | str], None] = lambda _: None,
) -> None:
    """Run the app until it is stopped, with `farm` open. New farms are made in `folder`.

    `announce` is given its `Access`. If the app is already running, `announce` is given its URL, and this returns.
    """
    law = LawOptions(rules=rules, edition=edition, local=local)
    read_law(**law)
    opened = Farm(farm.absolute()) if farm else None
    for each in PORTS if port is None else [port]:
        if listener := _listening(host, each):
            break
        if host == LOOPBACK and _is_ours(link := f"http://{LOOPBACK}:{each}/", farm):
            announce(link)
            if browser:
                webbrowser.open(link)
            return
    else:
        raise InputError(
            f"Port {port or PORTS[0]} on {host} is taken. Name another.", GiveOption("port", str(PORTS.stop))
        )

    from spreadable.web.app import run  # Slow to import.

    access = Access.to(host, listener.getsockname()[1])

    def ready() -> None:
        announce(access)
        if browser:
            webbrowser.open(access.link)

    with listener:
        run(AppState(folder, law, access, opened), listener, ready)


def _listening(host: str, port: int) -> socket.socket | None:
    """Return a socket that listens on `port`, or None if that is taken."""
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, 0), family=family).close()
    except OSError:
        message = f"{host} is not an address of this computer. 0.0.0.0 stands for all of them."
        raise InputError(message, GiveOption("host")) from None
    with suppress(OSError):
        listener = socket.create_server((host, port), family=family)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    return None


def _is_ours(link: str, farm: Path | None) -> bool:
    """Whether Spreadable answers there, with the farm open if one is wanted."""
    with suppress(httpx.HTTPError, ValueError, AttributeError):
        about = httpx.get(f"{link}api/about", timeout=8, trust_env=False).json()
        return bool(about.get("app") == "spreadable" and (farm is None or about.get("key") == farm_key(farm)))
    return False
