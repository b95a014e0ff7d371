"""Runs work in another process, under a bar that shows how far it has got."""

import multiprocessing
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from nicegui import ui

from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, text
from spreadable.web.workers import send_progress

T = TypeVar("T")
_LOOK_EVERY_S = 0.2


async def with_progress(session: FarmSession, place: ui.element, doing: str, work: Callable[..., T]) -> T:
    """Return `work(progress=...)`. Meanwhile the words `doing` and a bar are shown in `place`."""
    done = 0

    def advance() -> None:
        nonlocal done
        while not receiver.closed and receiver.poll():
            more, total = receiver.recv()
            done += more
            bar.set_value(done / total)
            bar.props(remove="indeterminate") if done < total else bar.props("indeterminate")

    receiver, sender = multiprocessing.Pipe(duplex=False)
    with place, box("card stack working").props("role=status") as shown:
        text(doing)
        bar = ui.linear_progress(show_value=False, size="8px").props("indeterminate rounded")
        ui.timer(_LOOK_EVERY_S, advance)
    try:
        with receiver, sender:
            return await session.in_process(work, progress=partial(send_progress, sender.send))
    finally:
        if not shown.is_deleted:
            shown.delete()
