"""One button that gathers the public layers, and the way to the depth map that no service holds."""

import asyncio
from functools import partial
from pathlib import Path
from threading import Event

from nicegui import ui

from spreadable.actions import GiveOption
from spreadable.api.public_data import SILURIAN_MAP, Gathered
from spreadable.api.screens.import_trial import DEPTH_UNITS
from spreadable.errors import InputError
from spreadable.farm.kinds import spoken_kind
from spreadable.web.parts.large_files import large_file_chooser
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, button, choice, folded, text


def gather_button(session: FarmSession) -> None:
    """Add the button. Its progress is shown over the page, so that it outlasts any redrawing of the button."""

    async def start() -> None:
        if not is_second_click(control):
            with busy(control, session.cures):
                session.cures.pin([])
                await _Gathering(session).run()

    control = button("Gather public maps", start, "cloud_download", main=True)
    text("Soils, water, wells, slopes, roads and a photo. Only a box around your fields is sent.", "soft small")
    with folded("Depth to bedrock is a download"):
        _depth_map(session)


class _Gathering:
    """The list of what came and what did not, as it happens."""

    def __init__(self, session: FarmSession) -> None:
        self._session, self._cancel = session, Event()
        self._outcomes: dict[str, Gathered | None] = {}
        with ui.context.client.content, ui.dialog(value=True).props("persistent") as self._dialog:
            card = box("card stack").props("role=region aria-label='Public maps'").style("width: 36rem")
        with card:
            self._title = ui.label("Gathering public maps").props("role=status").classes("text-h6")
            self._bar = ui.linear_progress(0, show_value=False, size="6px").props("aria-label=Progress")
            self._list, self._buttons = box("stack"), box("actions")

    async def run(self, *kinds: str) -> None:
        """Fetch these kinds, or all."""
        farm, loop = self._session.farm, asyncio.get_running_loop()
        self._cancel = cancel = Event()
        with self._buttons.clear():
            button("Cancel", cancel.set)
        try:
            self._outcomes |= dict.fromkeys(await asyncio.to_thread(farm.fetchable, *kinds))
            self._show()
            # It waits on the network, so it has a thread of its own.
            await asyncio.to_thread(
                farm.gather, *kinds, each=lambda outcome: loop.call_soon_threadsafe(self._note, outcome), cancel=cancel
            )
        except InputError:
            self._dialog.delete()
            raise
        finally:
            cancel.set()
        # Or the next step would ask to confirm that there are no streams, when some have just come.
        await self._session.catch_up()
        if not self._dialog.is_deleted:
            with self._buttons.clear():
                button("Done", self._dialog.delete, main=True)
                if failed := [kind for kind, each in self._outcomes.items() if each and each.error]:
                    button("Try those again", partial(self.run, *failed), "refresh")

    def _note(self, outcome: Gathered) -> None:
        self._outcomes[outcome.kind] = outcome
        self._show()

    def _show(self) -> None:
        if self._dialog.is_deleted:
            return
        ended, total = [each for each in self._outcomes.values() if each], len(self._outcomes)
        came = sum(each.receipt is not None for each in ended)
        self._title.text = (
            f"{came} of {total} maps came" if len(ended) == total else f"Gathering: {len(ended)} of {total}"
        )
        self._bar.value = len(ended) / total
        with self._list.clear():
            for kind, outcome in self._outcomes.items():
                with ui.row(wrap=False).classes("gap-2") as row:
                    row.props["aria-label"] = kind
                    self._line(kind, outcome)

    def _line(self, kind: str, outcome: Gathered | None) -> None:
        name = spoken_kind(kind).capitalize()
        if outcome is None:
            ui.spinner(size="20px")
            text(f"{name}: waiting")
            return
        ui.icon(
            "check_circle" if outcome.receipt else "error",
            size="20px",
            color="primary" if outcome.receipt else "negative",
        )
        with box("grow").style("min-width: 0; overflow-wrap: anywhere"):
            if receipt := outcome.receipt:
                text(f"{name}: {receipt.notes[0].partition(': ')[2]}")
                for each in (*receipt.warnings, *receipt.next_steps):
                    text(str(each), "soft small")
            else:
                text(f"{name}: did not come, so nothing has changed.")
                text(str(outcome.error), "soft small")


def _depth_map(session: FarmSession) -> None:
    async def take(file: Path, unit: str | None = None) -> None:
        units.clear()
        await status.show(
            store(file, unit),
            lambda _: text("The farm now has the depth map.", "small"),
            f"Reading {file.name}. A large file takes a minute.",
        )

    async def store(file: Path, unit: str | None) -> None:
        try:
            await session.change(partial(session.farm.import_, "bedrock", file, unit=unit), is_long=True)
        except InputError as error:
            if any(isinstance(each, GiveOption) and each.name == "unit" for each in error.actions):
                with units:
                    choice(DEPTH_UNITS, "Its depths are in", on_change=lambda event: take(file, event.value))
            raise

    with box("stack"):
        ui.link("Download the state's map of depth to Silurian bedrock", SILURIAN_MAP, new_tab=True)
        large_file_chooser(session, take)
        status, units = Pane(session.cures), box("form")
