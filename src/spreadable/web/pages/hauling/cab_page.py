"""The driver's page: the day's fields, each with its rate and the lines not to cross."""

import datetime as dt
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast
from urllib.parse import urlencode

from nicegui import ui
from nicegui.events import GenericEventArguments

from spreadable.api.report_types import JobSheetReport
from spreadable.api.screens.driver_cards import (
    ClosedField,
    DriverCard,
    DriverDay,
    closed_fields,
    driver_day,
    next_planned_day,
)
from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.errors import InputError
from spreadable.facts.forecast import today
from spreadable.facts.weather import rain_24h_in, soil_condition
from spreadable.phrases import spoken_date
from spreadable.web.pages.hauling.plan_or_job import PlanOrJob
from spreadable.web.parts import spanish
from spreadable.web.parts.cures import Cures, entry_links
from spreadable.web.parts.job_form import OF_THE_DAY, OF_THE_GROUND, OF_THE_WEATHER
from spreadable.web.parts.panes import Pane, download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.spanish import say
from spreadable.web.parts.widgets import box, button, empty, folded, link_button, text
from spreadable.web.workers import held_bytes

_WINTRY = ("frozen", "snow covered")
_LABELS = {"frozen": "Frozen", "snow_in": "Snow depth", "saturated": "Saturated", "snowmelt_running": "Melting off"}


class _NothingDue(NamedTuple):
    next_day: dt.date | None


async def show_cab(session: FarmSession) -> None:
    spanish.choose(session.query.get("lang"))
    farm = await session.summary()
    if farm.has_boundaries:
        await _CabPage(session, farm).refresh()
    else:
        empty("No fields yet", "The cab shows the day's fields, so add those first.", ("Add fields", "/"))


class _CabPage:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session = session
        with box("cab stack"):
            with box("heading apart"):
                self._title = ui.label(say("Today")).classes("title").props("role=heading aria-level=1")
                other, name = ("en", "English") if spanish.is_chosen() else ("es", "Español")
                ui.link(name, f"/cab?{urlencode(session.query | {'lang': other})}")
            ground, self._pane = box("form weather"), Pane(session.cures)
            with box("card stack"):
                text(say("The job"), tag="h2")
                self._job = PlanOrJob(session, farm, self.refresh)
            with ground:
                (condition := self._job.form.add_control(soil_condition.name)).props["label"] = say("The ground today")
                for name in OF_THE_GROUND:
                    (control := self._job.form.add_control(name)).props["label"] = say(_LABELS[name])
                    control.bind_visibility_from(condition, "value", _WINTRY.__contains__)
                self._job.form.add_control(rain_24h_in.name).props("inputmode=decimal")
        self._pane.cures = Cures(session, self._job.form.controls, job=self._job.form.put)
        session.follow(self.refresh)

    async def refresh(self) -> None:
        session, job = self._session, self._job
        if not (job.is_plan or job.is_described):
            with self._pane.reset():
                empty(say("No job yet"), say("Describe it below, or keep a plan."))
                button(say("Use the job below"), job.describe, main=True)
            return
        if job.form.facts is None:
            with self._pane.reset():
                text(say("Correct what is marked in red."), "warning limit")
            return
        of_the_day = {name: text for name, text in job.form.typed.items() if name in (*OF_THE_DAY, *OF_THE_GROUND)}
        facts = {"date": str(today())} | of_the_day | job.work
        fields = [name] if (name := session.query.get("field")) else []
        await self._pane.show(session.in_thread(self._work_out, facts, fields, job.is_plan), self._show)

    def _work_out(self, facts: dict[str, str], fields: list[str], is_plan: bool) -> DriverDay | _NothingDue | None:
        """Return None if the ground must be looked at first."""
        farm, law = self._session.farm, self._session.law
        try:
            return driver_day(farm, cast(JobSheetReport, farm.report("job-sheet", fields=fields, set=facts, **law)))
        except InputError as error:
            if any(getattr(each, "name", "") == soil_condition.name for each in error.actions):
                return None
            with suppress(ValueError):  # A link may give a span of days, which the error refuses.
                day = dt.date.fromisoformat(facts["date"])
                if is_plan and (coming := next_planned_day(farm, day, law)) != day:
                    return _NothingDue(coming)
            raise

    def _show(self, found: DriverDay | _NothingDue | None) -> None:
        self._title.set_text(say("Today"))
        if not found:
            text(say("Look at the ground, and say how it is."), "warning limit")
            return
        if isinstance(found, _NothingDue):
            empty(say("Nothing is due"), say("The kept plan has no pass for this time of year."))
            if day := found.next_day:
                look = partial(self._job.form.put, {"date": day})
                button(f"{say('See the next pass')}: {spoken_date(day)}", look, "event")
            return
        self._title.set_text(_said(found.title))
        if found.report.sheets[0].day != today():
            with box("trouble warning"), box("heading apart"):
                text(say("This is not for today."), "limit")
                button(say("Today"), partial(self._job.form.put, {"date": ""}))
        if found.cards:
            weather = (*OF_THE_WEATHER, *OF_THE_GROUND)
            seen = {name: said for name, said in self._job.form.typed.items() if name in weather}
            _OpenFields(self._session, found, seen)
        if found.closed:
            self._offer_closed(found)
        if found.cards:
            with box("card stack"):
                text(_said(found.stop_if), tag="h2")
                _list(found.stops)
                text(_said(found.spill), "limit")
        with box("actions"):
            pdf = partial(self._session.in_thread, held_bytes, found.report, ".pdf")
            download(say("Job sheets"), "job sheets.pdf", pdf, self._session.cures)
            if self._session.query.get("field"):
                link_button(say("Every field"), "/cab")

    def _offer_closed(self, day: DriverDay) -> None:
        """Add the closed fields, under a fold unless the driver would expect to find one open."""

        def draw(fields: list[ClosedField]) -> None:
            for each in fields:
                with box("card stack driver prohibited", "section"):
                    text(each.field, tag="h2")
                    text(_said(day.no_go), "rate")
                    _list(each.why)
                    session.cures.offer_entries(each.entries)

        async def fill() -> None:
            await pane.show(session.in_thread(closed_fields, session.farm, day), draw)

        session = self._session
        with folded(f"{say('Closed today')} ({day.closed})").on("toggle.once", fill, []) as fold:
            pane = Pane(session.cures)
        if not day.cards or self._job.is_plan or day.waits_on_the_log:
            fold.props("open")  # Which is a toggle too.


class _OpenFields(ui.element, component="driver_cards.js"):
    """A card for each field that may be spread on. `seen` is the weather that its record starts with."""

    def __init__(self, session: FarmSession, day: DriverDay, seen: dict[str, str]) -> None:
        async def show_map(event: GenericEventArguments) -> None:
            picture = await session.in_thread(day.report.picture, event.args)
            if not self.is_deleted:
                self.run_method("show", event.args, picture)

        def described(card: DriverCard) -> dict[str, object]:
            told = {"field": card.field, "loads": "", "at": card.rates[0] * (len(card.rates) == 1)}
            return {
                "place": card.place,
                "field": card.field,
                "rates": " · ".join(card.rates),
                "keepOut": list(map(_said, card.keep_out)),
                "notices": ". ".join(map(_said, card.notices)),
                "how": ". ".join(map(_said, card.how)) + ".",
                "onlyIf": f"{_said(day.only_if)}: {'. '.join(map(_said, card.only_if))}." * bool(card.only_if),
                "corrections": entry_links(card.entries),
                "record": f"/log?{urlencode(told | card.work | seen)}",
            }

        super().__init__()
        cards = list(map(described, day.cards))
        words = {"record": say("Record a load"), "map": say("Map"), "find": say("Find a field")}
        self._props.update(cardsJson=json.dumps(cards), words=words)
        self.classes("stack open-fields").on("map", show_map)


def _said(words: tuple[str, str]) -> str:
    """Return the English or the Spanish of a pair."""
    return words[spanish.is_chosen()]


def _list(lines: Iterable[tuple[str, str]]) -> ui.element:
    with box("conditions", "ul") as listing:
        for each in lines:
            text(_said(each), tag="li")
    return listing
