"""Starting the app, or finding the one that is already running."""

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx

from spreadable.errors import InputError
from spreadable.web.desk import Desk, OpenFarm, key_of
from spreadable.web.guard import LOOPBACK, Access
from spreadable.web.tasks import LawChoice

PORTS = range(8590, 8600)


def serve(
    folder: Path,
    farm: Path | None = None,
    *,
    law: LawChoice = LawChoice(),  # noqa: B008
    host: str = LOOPBACK,
    port: int | None = None,
    browser: bool = True,
    announce: Callable[[Access | str], None] = lambda _: None,
) -> None:
    """Runs until it is stopped. `announce` is told how to reach it, or the address of the one that was there first."""
    opened, _ = farm and OpenFarm(farm, law), law.load()
    for each in PORTS if port is None else [port]:
        if listener := _listening(host, each):
            break
        if host == LOOPBACK and _is_ours(link := f"http://{LOOPBACK}:{each}/", farm):
            announce(link)
            if browser:
                webbrowser.open(link)
            return
    else:
        raise InputError(f"Port {port or PORTS[0]} on {host} is taken. Name another with --port.")

    from spreadable.web.app import run  # Slow to import.

    access = Access.to(host, listener.getsockname()[1])

    def ready() -> None:
        announce(access)
        if browser:
            webbrowser.open(access.link)

    with listener:
        run(Desk(folder, law, access, opened or None), listener, ready)


def _listening(host: str, port: int) -> socket.socket | None:
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, 0), family=family).close()
    except OSError:
        raise InputError(f"--host {host} is not an address of this computer. 0.0.0.0 stands for all of them.") from None
    with suppress(OSError):
        listener = socket.create_server((host, port), family=family)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    return None


def _is_ours(link: str, farm: Path | None) -> bool:
    """Whether Spreadable answers there, with the farm open if one is wanted."""
    with suppress(httpx.HTTPError, ValueError, AttributeError):
        about = httpx.get(f"{link}api/about", timeout=8, trust_env=False).json()
        return bool(about.get("app") == "spreadable" and (farm is None or about.get("key") == key_of(farm)))
    return False
