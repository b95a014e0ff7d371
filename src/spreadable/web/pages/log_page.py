"""Records an application, after showing its verdict; and lists and corrects the log."""

from functools import partial
from typing import TYPE_CHECKING, Any

from nicegui import ui

from spreadable.api.farm_summary import FarmSummary, standing_entries
from spreadable.errors import InputError
from spreadable.evaluate.results import Result
from spreadable.facts.forecast import today
from spreadable.judging.outcomes import Verdict
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import OF_THE_DAY, OF_THE_WAY, JobForm, stated
from spreadable.web.parts.panes import Pane, busy, downloads, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.verdict_card import show_result
from spreadable.web.parts.widgets import LOOK, box, button, choice, empty, text
from spreadable.web.workers import MakeReport

if TYPE_CHECKING:
    from spreadable.store.log_entries import Version

_SHOWN = (*OF_THE_WAY, *OF_THE_DAY, "acres")
_OF_THE_WORK = {"source", "form", "material", "rate_gal_ac", "rate_ton_ac", *OF_THE_WAY}
"""What carries over from the map's job, if the user gave it. Its weather was only supposed."""
_AMOUNTS = {"rate_gal_ac": "gal/ac", "rate_ton_ac": "ton/ac", "total_gal": "gal", "total_ton": "ton", "loads": "loads"}
_ASSUMES = "Assumes only what the form says, after all that the log holds by that day. A blank counts as unknown."


async def show_log(session: FarmSession) -> None:
    farm = await session.summary()
    text("Log", tag="h1")
    if farm.fields:
        await _LogPage(session, farm).refresh()
    else:
        empty("No fields yet", "A record needs its field, so add those first.", ("Add files", "/files?kind=fields"))


class _LogPage:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session, self._farm = session, farm
        job = {name: value for name, value in session.given.items() if name in _OF_THE_WORK} | {"date": str(today())}
        with box("columns"):
            with box("card stack"):
                text("Record an application", tag="h2")
                chosen = name if (name := session.query.get("field")) in farm.fields else None
                self._field = choice(farm.fields, "Field", chosen, with_input=True, on_change=self._judge)
                self._form = JobForm(job, farm.sources, self._judge, _SHOWN, totals=True)
            with box("card stack"):
                with box("heading apart") as self._heading:
                    text("Before you save", tag="h2")
                    self._save_button = button("Save to the log", self._save, "save", main=True)
                self._verdict = Pane(Cures(session, self._form.controls))
        self._entries = Pane(session.cures, "card")
        session.follow(self.refresh)

    async def refresh(self) -> None:
        await self._judge()
        await self._entries.show(self._session.in_thread(standing_entries, self._session.farm), self._show_entries)

    @property
    def _record(self) -> dict[str, str] | None:
        """What the form would save, or None while it lacks its field or date, or cannot be read."""
        facts = self._form.facts
        return facts | {"field": self._field.value} if facts and self._field.value and "date" in facts else None

    async def _judge(self) -> None:
        def judge(facts: dict[str, str]) -> Result:
            return self._session.farm.check(set=facts, **self._session.law).results[0]

        self._heading.set_visibility(bool(self._field.value))
        if (facts := self._record) is None:
            with self._verdict.reset():
                words = "Choose the field and fill in the form. You will see the verdict before you save."
                empty("The verdict comes here", words)
        else:
            await self._verdict.show(self._session.in_thread(judge, facts), partial(self._show_verdict, facts))

    async def _save(self) -> None:
        if is_second_click(self._save_button):
            return
        with busy(self._save_button, self._verdict.cures):
            if (facts := self._record) is None:
                raise InputError("Give the field and the date, and correct what is marked in the form.")
            record = partial(self._session.farm.record, facts)
            await self._session.change(record, then=lambda: self._field.set_value(None))

    def _show_verdict(self, facts: dict[str, str], result: Result) -> None:
        if result.verdict is Verdict.PROHIBITED:
            text("A record is what happened, so this can be saved all the same.", "soft small")
        show_result(result, _ASSUMES, facts["field"])

    def _show_entries(self, standing: list["Version"]) -> None:
        session, entries = self._session, {each.entry: each for each in standing}
        if not entries:
            words = "Record an application above, or bring in your spreadsheet."
            empty("Nothing is logged yet", words, ("Add files", "/files?kind=log"))
            return
        with box("heading apart"):
            text(f"Entries ({len(entries):,})", tag="h2")
            search = ui.input("Search").props(f"{LOOK} clearable")
        rows = sorted(map(_row, standing), key=lambda row: (row["Date"], row["entry"]), reverse=True)
        names = list(rows[0])[1:]
        columns = [{"name": name, "label": name, "field": name, "align": "left", "sortable": True} for name in names]
        table = ui.table(rows=rows, columns=columns, row_key="entry", pagination=15).props("flat dense")
        with table.bind_filter_from(search, "value").add_slot("body-cell-Id"), table.cell("Id"):
            link = ui.button().props(':label="props.value" flat dense no-caps icon=edit')
            link.on("click", lambda event: self._correct(entries[event.args]), js_handler="() => emit(props.row.entry)")
        records: dict[str, MakeReport] = {
            "Daily log": partial(session.farm.report, "daily-log", **session.law),
            "Annual report": partial(session.farm.report, "annual", **session.law),
            "History": session.farm.history,
        }
        for title, make in records.items():
            endings = {f"{title}, PDF": ".pdf", f"{title}, Excel": ".xlsx"}
            downloads(session.state, make, title.lower(), endings, session.cures)

    def _correct(self, entry: "Version") -> None:
        session, name = self._session, f"entry {entry.entry}"
        job, before = dict(entry.facts), stated(entry.facts)

        async def store(control: ui.button, *, withdraw: bool) -> None:
            if is_second_click(control) or not dialog.value:
                return
            with busy(control, errors):
                if not reason.validate():
                    return
                after = form.typed | {"field": where.value or ""}
                changes = {fact: after.get(fact, "") for fact in before | after if before.get(fact) != after.get(fact)}
                if withdraw:
                    await session.change(partial(session.farm.remove, "log", names=name, reason=reason.value))
                else:
                    await session.change(partial(session.farm.record, changes, correct=name, reason=reason.value))
                dialog.close()

        with ui.context.client.content, ui.dialog(value=True) as dialog, box("card stack"):
            text(f'Correct "{entry.name}"', tag="h2")
            fields = dict.fromkeys(filter(None, [*self._farm.fields, job.get("field")]))
            where = choice(list(fields), "Field of this entry", job.get("field"))
            form = JobForm(job, self._farm.sources, lambda: None, _SHOWN, totals=True, apart=("id", "field", "farm"))
            required = {"The log keeps the reason for every change.": lambda typed: bool(typed.strip())}
            reason = ui.input("Reason", validation=required).props(LOOK)
            errors = Pane(Cures(session, {"reason": reason}))
            with box("actions"):
                correct = button("Save the correction", lambda: store(correct, withdraw=False), main=True)
                withdraw = button("Withdraw", lambda: store(withdraw, withdraw=True))
                button("Cancel", dialog.close)


def _row(entry: "Version") -> dict[str, Any]:
    facts = entry.facts
    amount = next((f"{facts[name]} {unit}" for name, unit in _AMOUNTS.items() if name in facts), "")
    cells = {name.capitalize(): facts.get(name, "") for name in ("date", "field", "source", "method")}
    return {"entry": entry.entry, **cells, "Amount": amount, "Id": entry.name}
