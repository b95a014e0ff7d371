"""Recording an application, with its verdict first; and correcting the log."""

from functools import partial
from typing import Any

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.checking.asking.job import names
from spreadable.checking.options import today
from spreadable.evaluate.answers import Answers
from spreadable.facts.soil import field
from spreadable.files.job_logs import Inputs
from spreadable.files.settings import read_settings
from spreadable.judging.outcomes import Result, Verdict
from spreadable.store.loading import StoredFarm
from spreadable.store.log_entries import Version
from spreadable.web import tasks
from spreadable.web.parts.forms import LOOK, OF_THE_DAY, OF_THE_WAY, JobForm, choice, sources_of, stated, usual_job
from spreadable.web.parts.notices import Pane, box, busy, button, downloads, empty, error_line, text
from spreadable.web.parts.tab import Tab
from spreadable.web.parts.verdicts import show_result

_SHOWN = (*OF_THE_WAY, *OF_THE_DAY, "acres")
_OF_THE_WORK = {"source", "form", "material", "rate_gal_ac", "rate_ton_ac", *OF_THE_WAY}
"""What carries over from the map's job. Its weather was only supposed."""
_AMOUNTS = {"rate_gal_ac": "gal/ac", "rate_ton_ac": "ton/ac", "total_gal": "gal", "total_ton": "ton", "loads": "loads"}
_RECORDS = {"daily log": "daily-log", "annual report": "annual", "history": "history"}


async def show(tab: Tab) -> None:
    await _LogPage(tab).build()


class _LogPage:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def build(self) -> None:
        tab = self._tab
        farm = await tab.quick(tab.farm.contents)
        self._sources, fields = await tab.quick(sources_of, farm), names(field, [farm.fields])
        text("Log", tag="h1")
        if not fields:
            empty("No fields yet", "A record needs its field, so add those first.", ("Add files", "/files"))
            return
        usual = tab.memory.job or await tab.quick(usual_job, farm) | {"rate_gal_ac": ""}
        job = {name: value for name, value in usual.items() if name in _OF_THE_WORK} | {"date": str(today())}
        with box("columns"):
            with box("card stack"):
                text("Record an application", tag="h2")
                chosen = tab.query.get("field")
                self._field = choice(
                    fields, "Field", chosen if chosen in fields else None, with_input=True, on_change=self._judge
                )
                self._form = JobForm(job, self._sources, self._judge, _SHOWN, totals=True)
            self._verdict = Pane("card")
        self._entries = Pane("card")
        tab.follow(self._list)
        tab.follow(self._judge)
        await self._judge()
        await self._list()

    async def _judge(self) -> None:
        def judge(facts: dict[str, str]) -> Result:
            inputs = Inputs.read(self._tab.desk.law.load(), farm=self._tab.farm.zoned())
            return inputs.check(read_settings(facts), Answers()).results[0]

        facts = self._form.facts
        if facts is None or not self._field.value or "date" not in facts:
            with self._verdict.reset():
                empty(
                    "The verdict comes here",
                    "Choose the field and fill in the form. You will see the verdict before you save.",
                )
        else:
            facts["field"] = self._field.value
            await self._verdict.show(self._tab.quick(judge, facts), partial(self._offer, facts))

    def _offer(self, facts: dict[str, str], result: Result) -> None:
        async def save() -> None:
            if self._verdict.props.get("aria-busy") or control.props.get("loading"):
                return
            with busy(control):
                await self._tab.change(
                    lambda: Farm(self._tab.farm.path).record(facts), then=lambda: self._field.set_value(None)
                )

        with box("heading apart"):
            text("Before you save", tag="h2")
            control = button("Save to the log", save, "save", main=True)
        if result.verdict is Verdict.PROHIBITED:
            text("A record is what happened, so this can be saved all the same.", "soft small")
        show_result(result, facts["field"])

    async def _list(self) -> None:
        await self._entries.show(self._tab.quick(self._tab.farm.stored), self._show_entries)

    def _show_entries(self, farm: StoredFarm) -> None:
        entries = {each.entry: each for each in farm.history.standing}
        if not entries:
            empty(
                "Nothing is logged yet",
                "Record an application above, or bring in your spreadsheet.",
                ("Add files", "/files"),
            )
            return
        with box("heading apart"):
            text(f"Entries ({len(entries):,})", tag="h2")
            search = ui.input("Search").props(f"{LOOK} clearable")
        rows = sorted(map(_row, entries.values()), key=lambda row: (row["Date"], row["entry"]), reverse=True)
        columns = [
            {"name": name, "label": name, "field": name, "align": "left", "sortable": True}
            for name in list(rows[0])[1:]
        ]
        table = (
            ui.table(rows=rows, columns=columns, row_key="entry", pagination=15)
            .props("flat dense")
            .bind_filter_from(search, "value")
        )
        with table.add_slot("body-cell-Id"), table.cell("Id"):
            link = ui.button().props(':label="props.value" flat dense no-caps icon=edit')
            link.on("click", lambda event: self._correct(entries[event.args]), js_handler="() => emit(props.row.entry)")
        for title, kind in _RECORDS.items():
            make = partial(self._record, kind)
            downloads(
                title,
                {f"{title.capitalize()}, {name}": ending for name, ending in (("PDF", ".pdf"), ("Excel", ".xlsx"))},
                make,
            )

    async def _record(self, kind: str, ending: str) -> bytes:
        return await self._tab.apart(tasks.record, self._tab.farm.path, kind, ending)

    def _correct(self, entry: Version) -> None:
        path, name = self._tab.farm.path, f"entry {entry.entry}"
        job, before = dict(entry.facts), stated(entry.facts)

        async def store(control: ui.button, *, withdraw: bool) -> None:
            with busy(control, errors):
                if not reason.validate():
                    return
                after = form.typed | {"field": where.value or ""}
                changes = {fact: after.get(fact, "") for fact in before | after if before.get(fact) != after.get(fact)}
                if withdraw:
                    await self._tab.change(lambda: Farm(path).remove("log", names=name, reason=reason.value))
                else:
                    await self._tab.change(lambda: Farm(path).record(changes, correct=name, reason=reason.value))
                dialog.close()

        with ui.context.client.content, ui.dialog(value=True) as dialog, box("card stack"):
            text(f'Correct "{entry.name}"', tag="h2")
            where = choice(
                dict.fromkeys(filter(None, [*self._field.options, job.get("field")])).keys(),
                "Field of this entry",
                job.get("field"),
            )
            form = JobForm(job, self._sources, lambda: None, _SHOWN, totals=True, apart=("id", "field", "farm"))
            reason = ui.input(
                "Reason", validation={"The log keeps the reason for every change.": lambda typed: bool(typed.strip())}
            ).props(LOOK)
            errors = error_line()
            with box("actions"):
                correct = button("Save the correction", lambda: store(correct, withdraw=False), main=True)
                withdraw = button("Withdraw", lambda: store(withdraw, withdraw=True))
                button("Cancel", dialog.close)


def _row(entry: Version) -> dict[str, Any]:
    facts = entry.facts
    amount = next((f"{facts[name]} {unit}" for name, unit in _AMOUNTS.items() if name in facts), "")
    cells = {name.capitalize(): facts.get(name, "") for name in ("date", "field", "source", "method")}
    return {"entry": entry.entry, **cells, "Amount": amount, "Id": entry.name}
