"""The week ahead: when the job, or each pass of the kept plan, can go."""

import datetime as dt
from functools import partial
from pathlib import Path

from nicegui import ui

from spreadable.api.screens.driver_cards import next_planned_day
from spreadable.facts.forecast import today
from spreadable.facts.weather import soil_condition
from spreadable.phrases import spoken_date
from spreadable.web.pages.hauling.plan_or_job import PlanOrJob
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import after_typing, fact_control
from spreadable.web.parts.panes import ReportPane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.widgets import LOOK, box, button, empty, folded, text


async def show_week(session: FarmSession) -> None:
    saved: Path | None = None

    async def show(forecast: Path | None) -> None:
        nonlocal saved
        saved, facts = forecast, job.work | {soil_condition.name: ground.value or ""}
        day = dt.date.fromisoformat(start.value[:10]) if start.value else today()
        if job.is_plan and (due := await session.in_thread(next_planned_day, session.farm, day, session.law)) != day:
            with pane.reset():
                coming = f"The kept plan's next pass is on {spoken_date(due)}. " * bool(due)
                empty("Nothing is due", f'{coming}To judge other work, choose "This job".')
            return
        make = partial(session.farm.week, set=facts, forecast=forecast, now=start.value or None, **session.law)
        what = "the kept plan's passes" if job.is_plan else "the job above"
        assumes = f"Assumes {what}, after all that the log holds, and the weather as it is forecast."
        await pane.run(make, "week", {"Web page": ".html", "CSV": ".csv"}, "Judging every hour of the week…", assumes)

    def start_over() -> None:
        with pane.reset():
            empty("When can it go out?", "Say how the ground is, and get the forecast.")

    farm = await session.summary()
    text("The week ahead", tag="h1")
    if not farm.fields:
        empty("No fields yet", "The forecast is fetched for your fields, so add those first.", ("Add fields", "/"))
        return
    with box("card stack spread"):
        job = PlanOrJob(session, farm, start_over)
        with box("actions"):
            ground = fact_control(soil_condition, label="The ground today")
            ground.on_value_change(start_over)
            button("Get the forecast", partial(show, None), "cloud_download", main=True)
            text("This sends each field's place to the National Weather Service.", "soft small")
        with folded("With no internet"):
            zone = drop_zone("Drop in a saved reply of the Weather Service", show)
            restart = after_typing(lambda: show(saved) if saved else start_over())
            start = ui.input("Start of the week, if not now", on_change=restart).props(
                f"{LOOK} type=datetime-local max=9999-12-31T00:00"
            )
    controls = {**job.form.controls, "forecast": zone, "now": start, soil_condition.name: ground}
    pane = ReportPane(session.state, Cures(session, controls, job=job.form.put))
    start_over()
