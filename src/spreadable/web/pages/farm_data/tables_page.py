"""The farm's tables, edited in place under the budget that they make; its own facts; and its last changes."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from nicegui import background_tasks, ui

from spreadable.api.screens.budget_summary import Glance, field_budget, herd_and_storage
from spreadable.api.screens.form_values import unreadable
from spreadable.api.screens.table_views import TableView, farm_facts, table_view
from spreadable.facts.fact import Level
from spreadable.facts.glossary import FACTS
from spreadable.farm.kinds import Kind, TableKind, spoken_kind
from spreadable.web.parts.forms import Control, fact_control, label_of
from spreadable.web.parts.page_tabs import PageTabs, year_choice
from spreadable.web.parts.panes import Pane, download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.table_editor import TABLE_HINTS, TABLE_NAMES, TableEditor
from spreadable.web.parts.widgets import box, button, choice, empty, figures, link_button, text
from spreadable.web.workers import saved_bytes

if TYPE_CHECKING:
    from spreadable.store.change_journal import Change

_FARM, _HISTORY = "farm", "history"
_CHANGES_LISTED = 200


async def show_tables(session: FarmSession) -> None:
    """Build the Tables page. The URL may give the `table`, a `field` to filter it by, and the budget's `year`."""
    await _TablesPage(session).show()


class _TablesPage:
    def __init__(self, session: FarmSession) -> None:
        self._session = session
        self._refreshes: list[Callable[[], Awaitable[object]]] = []
        text("Tables", tag="h1")
        labels = {**{kind.value: name for kind, name in TABLE_NAMES.items()}, _FARM: "Farm", _HISTORY: "History"}
        self._tabs = PageTabs(session, "table", labels, self.show)
        self._pane = Pane(session.cures)
        session.follow(self._refresh)

    async def show(self) -> None:
        session, chosen = self._session, self._tabs.chosen
        self._refreshes = []
        if chosen == _FARM:
            await self._pane.show(session.in_thread(farm_facts, session.farm), self._show_facts)
        elif chosen == _HISTORY:
            self._refreshes = [self._show_history]
            await self._show_history()
        else:
            kind = next(each for each in TABLE_NAMES if each == chosen)
            await self._pane.show(session.in_thread(self._read, kind), lambda found: self._show_table(*found))

    async def _refresh(self) -> None:
        for each in self._refreshes:
            await each()

    def _read(self, kind: Kind) -> tuple[TableView, str, list[str], str]:
        farm = self._session.farm
        field = farm.snapshot.field_names.spelling(self._session.query.get("field", ""))
        return table_view(farm, kind), field, sorted(farm.fields), farm.snapshot.name

    def _show_table(self, view: TableView, field: str, fields: list[str], farm_name: str) -> None:
        session, kind = self._session, view.kind
        budget = _BudgetBar(session, kind, fields, field)
        with box("card stack"):
            text(TABLE_HINTS[kind], "soft small")
            if field and view.columns[0].name == "field":
                with box("chips"):
                    ui.chip(f"Only {field}", color=None, removable=True, on_value_change=self._widen).props("outline")
            editor = TableEditor(session, view, field=field, looked_at=budget.look_at)
        with box("actions"):
            link_button("Import a file", f"/files?kind={kind}", "upload_file")
            export = partial(session.in_process, saved_bytes, partial(session.farm.export, kind), "rows.xlsx")
            download("Excel", f"{farm_name}, {spoken_kind(kind)}.xlsx", export, session.cures)
        self._refreshes = [editor.refresh, budget.refresh]
        background_tasks.create(budget.refresh())

    async def _widen(self) -> None:
        self._session.remember(field=None)
        await self.show()

    def _show_facts(self, facts: Mapping[str, str]) -> None:
        self._refreshes = [_FarmFacts(self._session, facts).refresh]

    async def _show_history(self) -> None:
        def read() -> tuple["list[Change]", "list[Change]"]:
            return farm.last_changes(_CHANGES_LISTED), farm.last_changes(1, to_undo=True)

        farm = self._session.farm
        await self._pane.show(self._session.in_thread(read), lambda found: self._list_changes(*found))

    def _list_changes(self, changes: "list[Change]", next_to_undo: "list[Change]") -> None:
        if not changes:
            empty("No changes yet", "Every change to the farm is listed here, and Undo takes back the last.")
            return
        with box("card history"):
            for each in changes:
                with box("line"):
                    text(each.what, tag="s" if each.undone else "span")
                    if each in next_to_undo:
                        button("Undo this", self._session.undo, "undo").props("dense padding='2px 8px'")
                    text(f"{each.local_time}, {each.who}", "soft small", "span")
        if len(changes) == _CHANGES_LISTED:
            text(f"These are the last {_CHANGES_LISTED}.", "soft small")


class _BudgetBar:
    """A bar with the selected field's budget, or, over the herd table, the animal units and the manure made."""

    def __init__(self, session: FarmSession, kind: Kind, fields: list[str], field: str) -> None:
        self._session, self._kind = session, kind
        with box(f"card glance of-{kind}", "section").props("aria-label=Budget"):
            with box("glance-choices"):
                first = field if field in fields else next(iter(fields), None)
                self._field = choice(fields, "Budget of", first, with_input=True, on_change=self.refresh)
                self._field.set_visibility(kind is not TableKind.HERD)
                self._year = year_choice(session).on_value_change(self.refresh)
            self._pane = Pane(session.cures)

    def look_at(self, cells: Mapping[str, str]) -> None:
        if (field := cells.get("field")) and field != self._field.value:
            self._field.set_options(list(dict.fromkeys([*self._field.options, field])), value=field)
        if self._kind is TableKind.CROPS and (year := cells.get("crop_year", "")) in map(str, self._year.options):
            self._year.set_value(int(year))

    async def refresh(self) -> None:
        farm, field, year = self._session.farm, self._field.value, self._year.value

        def read() -> Glance | None:
            return (
                herd_and_storage(farm, year) if self._kind is TableKind.HERD else field_budget(farm, field or "", year)
            )

        await self._pane.show(self._session.in_thread(read), _show_glance)


def _show_glance(found: Glance | None) -> None:
    if not found:
        text("A field's budget shows here, and changes as you type.", "soft")
        return
    with box("glance-body"):
        with box("glance-about"):
            if found.standing:
                text(found.standing[0], f"badge {found.standing[1]}", "span")
            text(found.about, "soft small", "span")
        figures(found.figures)
    if found.lacks:
        text(f"Still to find out: {', '.join(found.lacks)}.", "soft small")


class _FarmFacts:
    """An input for each fact of the farm, saved when it loses focus."""

    def __init__(self, session: FarmSession, facts: Mapping[str, str]) -> None:
        self._session, self._stored, self._controls = session, dict[str, str](), dict[str, Control]()
        with box("card facts"):
            self._own = box("")
            text("True of every field", tag="h2")
            text("These hold wherever a field and the map say nothing.", "soft small")
            self._shared = box("")
            of_fields = {
                name: label_of(name) for name, fact in FACTS.items() if fact.level in (Level.FIELD, Level.CROP)
            }
            more = choice(of_fields, "State something of every field", with_input=True)
            more.on_value_change(lambda: self._add(more.value, "") if more.value else None)
        for name, value in facts.items():
            self._add(name, value)

    async def refresh(self) -> None:
        """Update only the inputs whose stored value has changed, so that none loses what is being typed."""
        facts = await self._session.in_thread(farm_facts, self._session.farm)
        for name in {**self._stored, **facts}:
            self._add(name, value := facts.get(name, ""))
            if value != self._stored[name]:
                self._stored[name] = value
                if isinstance(control := self._controls[name], ui.select):
                    control.set_value(value or None)
                else:
                    control.set_value(value)

    def _add(self, name: str, value: str) -> None:
        if name in self._controls or self._own.is_deleted:
            return
        fact, is_name = FACTS[name], name == "farm"
        with self._own if is_name or fact.level is Level.FARM else self._shared, box("fact"):
            text("What is the farm called?" if is_name else fact.question)
            control = self._controls[name] = fact_control(fact, value, label="Name" * is_name)
        self._stored[name], save = value, partial(self._save, name)
        if isinstance(control, ui.select):
            control.on_value_change(save)
        else:
            control.on("blur", save, []).on("keydown.enter", save, [])

    async def _save(self, name: str) -> None:
        typed, label = (self._controls[name].value or "").strip(), label_of(name)
        if typed != self._stored[name] and not unreadable(FACTS[name], typed):
            self._stored[name], farm = typed, self._session.farm

            def store() -> None:
                with farm.one_change(said):
                    farm.set({name: typed})

            said = f"Changed the farm: {label}, to {typed or 'blank'}"
            await self._session.attempt(store, f"{said}.")
