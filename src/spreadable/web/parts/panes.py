"""Shows work while it is under way, and then its result, its file or its error."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Self, TypeVar

from nicegui import ui

from spreadable.actions import Action
from spreadable.api.rule_books import read_law
from spreadable.errors import InputError
from spreadable.web.app_state import AppState, file_name
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.widgets import box, button, text
from spreadable.web.workers import HeldReport, MakeReport, held_bytes, report_bytes, report_page

T = TypeVar("T")
_ACTIONS_OFFERED = 6
_UNDIMMED_S = 0.4
"""The seconds before a waiting pane is dimmed. Any update redraws the whole page, and would delay a quick answer."""


class Pane(ui.element):
    """The place for some work's result or error. Only the latest work that it was given is shown."""

    def __init__(self, cures: Cures, classes: str = "") -> None:
        super().__init__()
        self.classes(f"pane {classes}")
        self.cures, self._turn = cures, 0

    async def show(self, work: Awaitable[T], draw: Callable[[T], object], doing: str = "") -> None:
        """Await `work`, and draw its result. Meanwhile the pane is dimmed, or shows the words `doing` if given."""
        turn = self._turn = self._turn + 1
        asyncio.get_running_loop().call_later(0 if doing else _UNDIMMED_S, self._dim, turn)
        if doing:
            with self.clear(), box("empty").props("role=status"):
                ui.spinner(size="lg")
                text(doing, "soft")
                button("Cancel", self._cancel).props("flat dense", remove="outline")
        try:
            found: T | InputError = await work
        except InputError as error:
            found = error
        if turn == self._turn and not self.is_deleted:
            with self.reset():
                if isinstance(found, InputError):
                    self.cures.show(found)
                else:
                    draw(found)

    def _dim(self, turn: int) -> None:
        if turn == self._turn and not self.is_deleted:
            self.props("aria-busy=true")

    def _cancel(self) -> None:
        with self.reset():
            text("Stopped.", "soft")

    def reset(self) -> Self:
        """Empty the pane, and disregard any work that is under way."""
        self._turn += 1
        return self.clear().props(remove="aria-busy")


def on_single_click(control: ui.button, handler: Callable[[], Any]) -> ui.button:
    """Call `handler` on a click, but not on a double click's second, which may be meant for another button."""
    return control.on("click", handler, js_handler="(event) => event.detail > 1 || emit()")


def is_second_click(control: ui.button) -> bool:
    """Whether `control` is still busy with an earlier click, or has been deleted."""
    return control.is_deleted or "loading" in control.props


@contextmanager
def busy(control: ui.button, errors: Pane | Cures) -> Iterator[None]:
    """Spin `control` while the block runs. An `InputError` is shown in the pane, or else pinned to the window."""
    control.props("loading")
    client = control.client
    if isinstance(errors, Pane):
        errors.reset()
    try:
        yield
    except InputError as error:
        if isinstance(errors, Pane) and not errors.is_deleted:
            with errors.reset():
                errors.cures.show(error)
        else:
            with client:
                (errors.cures if isinstance(errors, Pane) else errors).pin([error])
    finally:
        if not control.is_deleted:
            control.props(remove="loading")


def download(label: str, name: str, make: Callable[[], Awaitable[bytes]], cures: Cures) -> ui.button:
    """Add a button that sends the browser what `make` returns, as a file called `name`."""

    async def send() -> None:
        client = control.client
        with busy(control, cures):
            client.download(await make(), file_name(name))

    control = button(label, send, "download")
    return control


def downloads(state: AppState, make: MakeReport, stem: str, endings: Mapping[str, str], cures: Cures) -> ui.element:
    """Add a `download` for each label in `endings`, of a report that is not on the screen and is made on the click."""
    with box("actions") as row:
        for label, ending in endings.items():
            download(label, stem + ending, partial(state.workers.in_process, report_bytes, make, ending), cures)
    return row


class ReportPane(Pane):
    """The place for one of the interface's reports. Its downloads are of the very report that it shows."""

    def __init__(self, state: AppState, cures: Cures) -> None:
        super().__init__(cures)
        self._state = state
        self.held: HeldReport | None = None
        """The report on the screen."""
        self.client.on_delete(self._release)

    async def run(
        self,
        make: MakeReport,
        stem: str,
        endings: Mapping[str, str],
        doing: str,
        assumes: str,
        zips: Mapping[str, Callable[..., bytes]] | None = None,
    ) -> None:
        """Make the report in another process, and show it under the sentence `assumes`.

        Each label in `endings` downloads it as `stem` with that ending. Each of `zips` packs it as a zip.
        """
        workers, made = self._state.workers, list[HeldReport]()

        def citations() -> set[str]:
            return {cite for each in read_law(**self._state.law).provisions for cite in each.paragraphs}

        async def work() -> tuple[str, list[Action], set[str]]:
            made.append(held := await workers.hold(make))
            return *await held.use(report_page), await workers.in_thread(citations)

        def draw(found: tuple[str, list[Action], set[str]]) -> None:
            page, actions, cited = found
            self.held = held = made.pop()
            with box("actions"):
                for label, ending in endings.items():
                    download(label, stem + ending, partial(held.use, held_bytes, ending), self.cures)
                for label, pack in (zips or {}).items():
                    download(label, f"{stem}.zip", partial(held.use, pack), self.cures)
            text(assumes, "assumes")
            self.cures.offer(actions[:_ACTIONS_OFFERED])
            _ReportView(page, cited).classes("report")

        await self.show(work(), draw, doing)
        for unshown in made:
            unshown.release()

    def reset(self) -> Self:
        self._release()
        return super().reset()

    def _release(self) -> None:
        if self.held:
            self.held.release()
        self.held = None


class _ReportView(ui.element, component="report.js"):
    """A report's HTML inside the page, with each of `citations` linked to its rule."""

    def __init__(self, page: str, citations: set[str]) -> None:
        """`page` must come from our own templates, which escape every user's text."""
        super().__init__()
        self._props["page"] = page
        self._props["citations"] = sorted(citations, key=len, reverse=True)
        self.classes("card")
