"""One browser tab's work on a farm: its address, its changes and their undoing, and following other changes."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlencode

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.form_values import starting_job
from spreadable.errors import InputError
from spreadable.facts.glossary import FACTS
from spreadable.web.app_state import AppState, farm_key
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.job_form import OF_THE_DAY, OF_THE_WAY, RATES, JobForm
from spreadable.web.parts.widgets import confirmed

if TYPE_CHECKING:
    from spreadable.store.change_journal import Change
    from spreadable.store.receipts import Receipt


_JOB = "job."
"""What the name of each of the job's facts starts with, in the address."""
_UNSAID_S = 0.5
"""The longest that a change's toast waits for the page to refresh. Showing it first would delay the refresh."""


class FarmSession:
    def __init__(self, state: AppState, farm: Farm, stamp: object) -> None:
        self.state, self.farm, self.law, self.cures = state, farm, state.law, Cures(self)
        self.query = dict(ui.context.client.request.query_params)
        """The parameters of the tab's address."""
        self.in_thread, self.in_process = state.workers.in_thread, state.workers.in_process
        self._client, self._seen = ui.context.client, stamp
        self._followers: list[Callable[[], Awaitable[object]]] = []
        self._is_undoing = False
        self._under_way = 0
        """The count of this tab's changes and refreshes that have not ended. The timer waits for them."""
        ui.timer(1, self._follow_changes, immediate=False)
        self.remember(farm=farm_key(farm.path))

    @classmethod
    async def open(cls, state: AppState, farm: Farm) -> Self:
        return cls(state, farm, await state.workers.in_thread(lambda: farm.stamp))

    async def name(self) -> str:
        return await self.in_thread(lambda: self.farm.snapshot.name)

    async def summary(self) -> FarmSummary:
        return await self.in_thread(summary, self.farm)

    def remember(self, **parameters: object) -> None:
        """Put `parameters` in the tab's address, so that a reload or a copied link has them. None takes one out."""
        texts = {name: None if value is None else str(value) for name, value in parameters.items()}
        self.query = {name: value for name, value in (self.query | texts).items() if value is not None}
        self._client.run_javascript(f"address.put({json.dumps(texts)})")

    def address(self, path: str, **parameters: object) -> str:
        """Return the URL of another page, for this farm and job. A plain link needs no call: it carries them itself."""
        kept = {name: value for name, value in self.query.items() if name == "farm" or name.startswith(_JOB)}
        return f"{path}?{urlencode(kept | parameters)}"

    @property
    def given(self) -> dict[str, str]:
        """The facts of the job that the user gave, or emptied. The rest of the job is only supposed."""
        named = ((name.removeprefix(_JOB), value) for name, value in self.query.items() if name.startswith(_JOB))
        return {name: value for name, value in named if name in FACTS}

    def job(self, farm: FarmSummary) -> dict[str, str]:
        """Return the job that the address describes."""
        supposed = starting_job(farm.sources)
        if any(map(self.given.get, RATES)):
            supposed |= dict.fromkeys(RATES, "")
        return {name: value for name, value in (supposed | self.given).items() if value}

    def job_form(
        self,
        farm: FarmSummary,
        changed: Callable[[], Any],
        shown: Iterable[str] = (*OF_THE_WAY, *OF_THE_DAY),
        *,
        apart: Collection[str] = (),
    ) -> JobForm:
        """Add a form for the job in the address, which follows each change. The arguments are `JobForm`'s.

        The facts in `apart` are included only if the user gave them, since the form would not show their defaults.
        """

        def edited(facts: Mapping[str, str]) -> None:
            supposed = starting_job(farm.sources)
            self.remember(
                **{_JOB + name: value if value or name in supposed else None for name, value in facts.items()}
            )

        job = {name: text for name, text in self.job(farm).items() if name not in apart or name in self.given}
        return JobForm(job, farm.sources, changed, shown, apart=apart, edited=edited)

    def follow(self, refresh: Callable[[], Awaitable[object]]) -> None:
        """Await `refresh` after each change to the farm, by this tab or by anything else."""
        self._followers.append(refresh)

    async def change(
        self,
        work: Callable[[], "Receipt | None"],
        said: str = "",
        *,
        is_long: bool = False,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Call `work`, which changes the farm, and tell the user what it did. It can then be undone.

        `said` is for work that gives no notes of its own. `then` runs before the page is refreshed.
        """
        with self._holding_the_timer():
            receipt = await (self.in_process if is_long else self.in_thread)(work)
            with self._client:
                self.cures.pin([*receipt.next_steps, *receipt.problems, *receipt.warnings] if receipt else [])
                if then:
                    then()
            catching_up = asyncio.create_task(self.catch_up())
            await asyncio.wait([catching_up], timeout=_UNSAID_S)
            with self._client:
                _say(" ".join(receipt.notes) if receipt and receipt.notes else said)
            await catching_up

    async def attempt(self, work: Callable[[], "Receipt | None"], said: str = "") -> None:
        """Do as `change` does, but pin any error to the window."""
        try:
            await self.change(work, said)
        except InputError as error:
            with self._client:
                self.cures.pin([error])

    async def undo(self) -> None:
        """Ask, and then undo the farm's last change, which may be someone else's. There is no redo."""

        def last() -> "list[Change]":
            return self.farm.last_changes(1, to_undo=True)

        def take_back() -> "Receipt":
            if last() != named:
                raise InputError("The farm has changed in the meantime, so nothing was undone. Press Undo again.")
            return self.farm.undo()

        if self._is_undoing:
            return
        self._is_undoing = True
        try:
            named = await self.in_thread(last)
            if not named or await confirmed(
                "Undo this change?", f"{named[0].what} ({named[0].local_time}).", "Undo it"
            ):
                await self.change(take_back)
        except InputError as error:
            with self._client:
                self.cures.pin([error])
        finally:
            self._is_undoing = False

    async def catch_up(self) -> None:
        """Bring the page up to the farm as it now stands."""
        with self._holding_the_timer(), self._client:
            self._seen = await self.in_thread(lambda: self.farm.stamp)
            for refresh in self._followers:
                try:
                    await refresh()
                except InputError as error:
                    self.cures.pin([error])

    @contextmanager
    def _holding_the_timer(self) -> Iterator[None]:
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    async def _follow_changes(self) -> None:
        if self._client.has_socket_connection:
            stamp = await self.in_thread(lambda: self.farm.stamp)
            if stamp != self._seen and not self._under_way:
                await self.catch_up()


def _say(words: str) -> None:
    if words:
        ui.notify(words, multi_line=True, timeout=4_000, classes="passing")
