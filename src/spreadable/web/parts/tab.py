"""One browser tab's work on a farm."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nicegui import ui

from spreadable.errors import InputError
from spreadable.store import undo
from spreadable.store.changes import Edit, Receipt
from spreadable.web.desk import Desk, OpenFarm
from spreadable.web.parts.notices import complain, tell
from spreadable.web.wording import for_the_page

_UNDOS_KEPT = 20


@dataclass
class Memory:
    """What a tab keeps from page to page."""

    job: dict[str, str] = field(default_factory=dict)
    done: list[tuple[str, list[Edit]]] = field(default_factory=list)


class Tab:
    def __init__(self, desk: Desk, farm: OpenFarm, memory: Memory) -> None:
        self.desk, self.farm, self.memory = desk, farm, memory
        self.query = ui.context.client.request.query_params
        self.quick, self.apart = desk.workers.quick, desk.workers.apart
        self._client, self._seen = ui.context.client, farm.stamp
        self._followers: list[Callable[[], Any]] = []
        ui.timer(1, self._look)

    def follow(self, refresh: Callable[[], Any]) -> None:
        """Awaits `refresh` after each change to the farm, by this tab or by anything else."""
        self._followers.append(refresh)

    async def change(
        self,
        work: Callable[[], Receipt | None],
        said: str = "",
        *,
        is_long: bool = False,
        then: Callable[[], object] = tuple,
    ) -> Receipt:
        """Makes a change that can be undone, and says so. `then` runs before the page follows it."""
        receipt, edits = await (self.apart if is_long else self.quick)(undo.noting, work)
        receipt = receipt or Receipt([said])
        self.memory.done = [*self.memory.done, (for_the_page(receipt.notes[0]), edits)][-_UNDOS_KEPT:]
        with self._client:
            tell(receipt)
            then()
            await self._look(surely=True)
        return receipt

    async def attempt(self, work: Callable[[], Receipt | None], said: str = "") -> None:
        """A change that has no form beside which to show its error."""
        try:
            await self.change(work, said)
        except InputError as error:
            with self._client:
                complain(error)

    async def undo(self) -> None:
        if not self.memory.done:
            return
        said, edits = self.memory.done.pop()
        try:
            await self.quick(undo.undo, self.farm.path, edits)
            tell(Receipt([f"Undone: {said}"]))
        except InputError as error:
            complain(error)
        await self._look(surely=True)

    async def _look(self, *, surely: bool = False) -> None:
        if surely or (self._client.has_socket_connection and self._seen != self.farm.stamp):
            self._seen = self.farm.stamp
            for refresh in self._followers:
                await refresh()
