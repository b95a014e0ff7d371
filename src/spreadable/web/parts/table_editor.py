"""One of the farm's tables, edited in place."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import isawaitable

from nicegui import ui
from nicegui.events import GenericEventArguments

from spreadable.api.screens.table_edits import CellError, add_row, change_cell, remove_row
from spreadable.api.screens.table_views import TableView, table_view
from spreadable.errors import InputError
from spreadable.farm.kinds import Kind, TableKind
from spreadable.land.site import Layer
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import confirmed

Cells = Mapping[str, str]
TABLE_NAMES: dict[Kind, str] = {
    Layer.FIELDS: "Fields",
    TableKind.CROPS: "Crops",
    TableKind.SOIL_TESTS: "Soil tests",
    TableKind.SOURCES: "Manure",
    TableKind.FERTILIZER: "Fertilizer",
    TableKind.HERD: "Herd",
}
TABLE_HINTS: dict[Kind, str] = {
    Layer.FIELDS: "Grey entries come from the map, an answer or the farm. Write a rotation as its crops, with commas.",
    TableKind.CROPS: "A row for each field and year of harvest. The budget also reads the two years before.",
    TableKind.SOIL_TESTS: "Bray 1 P and K. Several samples of one field and day are averaged.",
    TableKind.SOURCES: "A card for each analysis of a pit or pack. The latest amount in store and capacity count. "
    "A new name on one card renames the source everywhere.",
    TableKind.FERTILIZER: "Pounds of nutrient, and not of product, that went on or will.",
    TableKind.HERD: "A row for each group. To plan for growth, add the group again from a later crop year.",
}
_THINGS: dict[Kind, str] = {
    Layer.FIELDS: "a field",
    TableKind.CROPS: "a crop",
    TableKind.SOIL_TESTS: "a soil test",
    TableKind.SOURCES: "a source or analysis",
    TableKind.FERTILIZER: "fertilizer",
    TableKind.HERD: "a group",
}


class TableEditor(ui.element, component="table_grid.js"):
    """An editable grid. Each cell is saved when it loses focus, as a change to the farm that can be undone."""

    def __init__(
        self,
        session: FarmSession,
        view: TableView,
        *,
        field: str = "",
        wanted: Sequence[Cells] = (),
        looked_at: Callable[[Cells], object] = lambda _: None,
    ) -> None:
        """`field` filters the rows. New rows start as each of `wanted`. `looked_at` is given the selected row."""
        super().__init__()
        self._session, self._kind, self._field, self._looked_at = session, view.kind, field, looked_at
        self._wanted = list(wanted)
        self._props.update(thing=_THINGS[view.kind], cards=view.kind is TableKind.SOURCES, opened=bool(wanted))
        self._show(view)
        self.on("edit", self._edit).on("add", self._add).on("remove", self._remove).on("look", self._look)

    async def refresh(self) -> None:
        if self.is_deleted:
            return
        view = await self._session.in_thread(table_view, self._session.farm, self._kind)
        if not self.is_deleted:
            self._show(view)

    def _show(self, view: TableView) -> None:
        narrowed = {"field": self._field} if self._field and view.columns[0].name == "field" else {}
        self._rows = {each.number: each for each in view.rows if narrowed.items() <= each.cells.items()}
        lacking = (each for each in self._wanted if not any(each.items() <= row.cells.items() for row in view.rows))
        self._props.update(
            columns=[each._asdict() for each in view.columns],
            otherColumns=[each._asdict() for each in view.other_columns],
            rowsJson=json.dumps([each._asdict() for each in self._rows.values()]),
            start=next(lacking, {} if self._kind is Layer.FIELDS else narrowed),
        )
        self.update()

    async def _edit(self, event: GenericEventArguments) -> None:
        number, name, typed = event.args
        why = ""
        try:
            await self._session.change(partial(change_cell, self._session.farm, self._kind, number, name, typed))
        except InputError as error:
            why = f"{error} It is not stored."
        self._answer("edited", number, name, typed, why)

    async def _add(self, event: GenericEventArguments) -> None:
        column = why = ""
        try:
            await self._session.change(partial(add_row, self._session.farm, self._kind, event.args))
        except InputError as error:
            column, why = error.column if isinstance(error, CellError) else "", str(error)
        self._answer("added", column, why)
        if not why:
            await self._tell(event.args)

    async def _remove(self, event: GenericEventArguments) -> None:
        number, name = event.args
        goes = "Its boundary goes too, and its records stay. " * (self._kind is Layer.FIELDS)
        if await confirmed(f"Remove {name}?", f"{goes}Undo brings it back.", "Remove"):
            await self._session.attempt(partial(remove_row, self._session.farm, self._kind, number))

    async def _look(self, event: GenericEventArguments) -> None:
        if row := self._rows.get(event.args):
            await self._tell(row.cells)

    async def _tell(self, cells: Cells) -> None:
        if isawaitable(reaction := self._looked_at(cells)):
            await reaction

    def _answer(self, method: str, *arguments: object) -> None:
        if not self.is_deleted:
            self.run_method(method, *arguments)
