"""Records an application, after showing its verdict; and lists and corrects the log."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

from msgspec.structs import replace
from nicegui import app, ui

from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.api.screens.log_views import ListedEntry, doubtful_fields, doubts, listed_entries
from spreadable.errors import InputError
from spreadable.facts.forecast import today
from spreadable.web.app_state import farm_key
from spreadable.web.pages.hauling.entry_form import EntryForm
from spreadable.web.parts import spanish
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import after_typing
from spreadable.web.parts.job_form import OF_THE_GROUND, OF_THE_MATERIAL, OF_THE_WAY, OF_THE_WEATHER, RATES
from spreadable.web.parts.panes import Pane, busy, downloads, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.spanish import say
from spreadable.web.parts.widgets import (
    LOOK,
    SteadyBox,
    box,
    button,
    choice,
    confirmed,
    empty,
    link_button,
    open_dialog,
    text,
)

_OF_THE_WORK = {*OF_THE_MATERIAL, *RATES, *OF_THE_WAY}
"""The facts that a new entry takes from the job, if the user gave them. Its weather was only assumed."""
_ORDERS: dict[str, tuple[Callable[[ListedEntry], Any], bool]] = {
    "Newest first": (attrgetter("date", "number"), True),
    "By field": (lambda each: (each.field.casefold(), each.date), False),
    "Largest amount first": (attrgetter("size"), True),
}
"""By label, each ordering's sort key and whether it is reversed."""
_OF_THE_RIG = ("load_gal", "load_ton", "driver")
"""The facts that a new entry takes from the last one that this tab saved of the same manure."""
_AT_ONCE = 20
_AFTER = "after entry"
"""In a draft, the number of the log's last entry when the draft was begun."""


async def show_log(session: FarmSession) -> None:
    spanish.choose(session.query.get("lang"))
    farm = await session.summary()
    if not farm.fields:
        empty("No fields yet", "A record needs its field, so add those first.", ("Add fields", "/"))
        return
    await _ask_about_names(session)
    recorder = _Recorder(session, farm)
    entries = _EntryList(session, farm)
    await entries.refresh()
    await recorder.start(entries)
    entries.open_wanted()


async def _ask_about_names(session: FarmSession) -> None:
    """Add a question for each name in the log that may be a field's, misspelt."""

    def ask(names: Mapping[str, list[str]]) -> None:
        for name, fields in names.items():
            with box("trouble warning"):
                text(f'Which field is "{name}" in the log? Until you say, it may count on any of these.')
                with box("actions"):
                    for label, meant in (*((f"It is {each}", each) for each in fields), ("It is another", "none")):
                        answer = partial(session.farm.answer, name, {"field_meant": meant})
                        button(label, partial(session.attempt, answer)).props("dense padding='2px 8px'")

    async def refresh() -> None:
        asked.show(ask, await session.in_thread(doubtful_fields, session.farm))

    asked = SteadyBox()
    session.follow(refresh)
    await refresh()


class _Recorder:
    """The form for a new entry. Until it is saved, the browser keeps a draft of it."""

    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session, self._farm, self._key = session, farm, f"entry-{farm_key(session.farm.path)}"
        self._box = box("columns").props(f"data-drafts={self._key}")
        self._client = ui.context.client

    async def start(self, entries: "_EntryList") -> None:
        self._entries = entries
        draft = await self._client.run_javascript(f"drafts.read('{self._key}')", timeout=30)
        await self._draw(draft)
        self._session.follow(lambda: self._form.judge())  # noqa: PLW0108 - the form may be drawn again.

    async def _draw(self, draft: dict[str, str] | None = None) -> None:
        session = self._session
        self._after = int(draft.pop(_AFTER, 0)) if draft else self._entries.last
        with self._box.clear():
            with box("card stack"):
                text(say("Record an application"), "title", "h1")
                with box("stack") as self._notice:
                    if draft:
                        self._explain(draft)
                facts = draft or self._blank()
                rate = session.query.get("at", "") * (facts.get("field") == session.query.get("field"))
                self._form = EntryForm(session, self._farm, facts, edited=self._keep_draft, rate=rate)
            with box("card stack"):
                with box("heading apart"):
                    text(say("Before you save"), tag="h2")
                    self._save_button = button(say("Save to the log"), self._save, "save", main=True)
                self._verdict = self._form.verdict_pane()
        self._client.run_javascript(f"drafts.known = {self._draft}")
        await self._form.judge()

    def _blank(self) -> dict[str, str]:
        query = self._session.query
        work = {name: value for name, value in self._session.given.items() if name in _OF_THE_WORK and value}
        field = query.get("field", "")
        if "loads" in query:  # From the cab, which knows the material, the method and the weather.
            told = (*OF_THE_MATERIAL, "method", *OF_THE_WEATHER, *OF_THE_GROUND)
            work = {name: query[name] for name in told if name in query} | {"loads": ""}
            last = app.storage.tab.get(self._key, {})
            if all(last.get(name) == work.get(name) for name in OF_THE_MATERIAL):
                is_same_pass = (last.get("field"), last.get("method")) == (field, work.get("method"))
                work |= {name: last[name] for name in (*_OF_THE_RIG, *OF_THE_WAY * is_same_pass) if name in last}
        return work | {"date": str(today()), "field": field * (field in self._farm.fields)}

    def _explain(self, draft: Mapping[str, str]) -> None:
        async def discard() -> None:
            self._client.run_javascript(f"drafts.drop('{self._key}')")
            await self._draw()

        later = (each for each in self._entries.all if each.number > self._after)
        if any((each.field, each.date[:10]) == (draft.get("field"), draft.get("date")) for each in later):
            words = "This entry may have been saved: the log has gained one for that field and day. "
            words += "Look below before you save."
        else:
            words = "This entry was not saved. Check it, and save it."
        with box("trouble warning").props("role=alert"), box("heading apart"):
            text(say(words))
            button(say("Throw it away"), discard).props("dense padding='2px 8px'")

    @property
    def _draft(self) -> str:
        return json.dumps(self._form.draft | {_AFTER: str(self._after)})

    def _keep_draft(self) -> None:
        self._client.run_javascript(f"drafts.keep('{self._key}', drafts.known = {self._draft})")

    async def _save(self) -> None:
        def clear() -> None:
            self._notice.clear()
            self._form.start_next()
            self._client.run_javascript(f"drafts.drop('{self._key}')")

        if is_second_click(self._save_button):
            return
        with busy(self._save_button, self._verdict.cures):
            if (facts := self._form.record) is None:
                raise InputError(say("Give the field and the date, and correct what is marked in the form."))
            odd = " ".join(map(say, doubts(facts, today())))
            if odd and not await confirmed(say("Save it as it is?"), odd, say("Save it")):
                return
            said = [f"{say('Saved')}: {facts['field']}, {facts['date']}."]
            await self._session.change(lambda: replace(self._session.farm.record(facts), notes=said), then=clear)
            app.storage.tab[self._key] = facts
            self._after = self._entries.last


class _EntryList:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session, self._farm, self._shown = session, farm, _AT_ONCE
        self.all: list[ListedEntry] = []
        with box("card stack"):
            self._title = ui.label().classes("title")
            with box("actions"):
                self._search = ui.input(say("Search"), on_change=after_typing(self._draw)).props(f"{LOOK} clearable")
                self._order = choice(
                    {each: say(each) for each in _ORDERS}, say("Order"), next(iter(_ORDERS)), on_change=self._draw
                )
                self._withdrawn = ui.checkbox(say("Show withdrawn entries"), on_change=self._draw)
            self._rows = SteadyBox("")
            with downloads(session.state, session.farm.history, "history", {"History, Excel": ".xlsx"}, session.cures):
                link_button("Daily log and annual report", "/reports?report=daily-log")
                link_button("Bring in a spreadsheet", "/files?kind=log")
        session.follow(self.refresh)

    @property
    def last(self) -> int:
        return max((each.number for each in self.all), default=0)

    async def refresh(self) -> None:
        self.all = await self._session.in_thread(listed_entries, self._session.farm)
        self._title.set_text(f"{say('Entries')} ({sum(not each.withdrawn for each in self.all):,})")
        self._draw()

    def open_wanted(self) -> None:
        """Open the entry that the address names."""
        wanted = self._session.query.get("entry")
        if found := [each for each in self.all if wanted in (each.name, f"entry {each.number}")]:
            self._session.remember(entry=None)
            ui.timer(0, partial(_correct, self._session, self._farm, found[0]), once=True)

    def _draw(self) -> None:
        words, (key, reverse) = (self._search.value or "").casefold().split(), _ORDERS[self._order.value]
        listed = (each for each in self.all if self._withdrawn.value or not each.withdrawn)
        found = sorted((each for each in listed if all(word in each.text for word in words)), key=key, reverse=reverse)
        self._rows.show(self._list, found[: self._shown], len(found))

    def _list(self, entries: list[ListedEntry], total: int) -> None:
        def more() -> None:
            self._shown *= 2
            self._draw()

        for each in entries:
            with box("line entry" + " withdrawn" * each.withdrawn, "button") as row:
                with box(""):
                    text(f"{each.field} · {each.amount}" if each.amount else each.field, "limit")
                    way = (each.facts.get(name) for name in ("source", "method"))
                    about = (each.date or "no date", *way, each.name, f"withdrawn: {each.reason}" * each.withdrawn)
                    text(" · ".join(filter(None, about)), "soft small")
                ui.icon("edit", size="xs")
            row.on("click", partial(_correct, self._session, self._farm, each))
        if total > len(entries):
            button(f"Show more of the {total:,}", more).props("flat", remove="outline")


async def _correct(session: FarmSession, farm: FarmSummary, entry: ListedEntry) -> None:
    """Open a dialog that corrects, withdraws or brings back `entry`."""

    async def store(control: ui.button, *, withdraw: bool) -> None:
        if is_second_click(control) or not dialog.value:
            return
        with busy(control, errors):
            if not reason.validate():
                return
            if withdraw:
                await session.change(partial(session.farm.remove, "log", names=name, reason=reason.value))
            elif (after := form.record) is None:
                raise InputError(say("Give the field and the date, and correct what is marked in the form."))
            else:
                changes = {fact: after.get(fact, "") for fact in before | after if before.get(fact) != after.get(fact)}
                if not (changes or entry.withdrawn):
                    raise InputError(say("Nothing has been changed. Change what is wrong, or press Cancel."))
                record = partial(session.farm.record, changes, correct=name, reason=reason.value)
                await session.change(partial(record, restore=entry.withdrawn))
            dialog.close()

    name = f"entry {entry.number}"
    with open_dialog(props="no-backdrop-dismiss") as dialog:
        text(f'{"Bring back" if entry.withdrawn else say("Correct")} "{entry.name}"', tag="h2")
        form = EntryForm(session, farm, entry.facts, entry.number)
        before = form.typed
        form.verdict_pane()
        required = {say("The log keeps the reason for every change."): lambda typed: bool(typed.strip())}
        reason = ui.input(say("Reason"), validation=required).props(LOOK)
        errors = Pane(Cures(session, {"reason": reason}))
        with box("actions"):
            words = "Bring it back" if entry.withdrawn else say("Save the correction")
            correct = button(words, lambda: store(correct, withdraw=False), main=True)
            if not entry.withdrawn:
                withdraw = button(say("Withdraw"), lambda: store(withdraw, withdraw=True))
            button(say("Cancel"), dialog.close)
    dialog.on("hide", dialog.delete)
    await form.judge()
