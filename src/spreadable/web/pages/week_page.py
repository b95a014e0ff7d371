"""The week ahead: when the job can go on each field."""

from functools import partial
from pathlib import Path

from nicegui import ui

from spreadable.facts.weather import soil_condition
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import OF_THE_DAY, OF_THE_WAY, fact_control
from spreadable.web.parts.panes import ReportPane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.widgets import LOOK, box, button, empty, folded, text


async def show_week(session: FarmSession) -> None:
    saved: Path | None = None

    async def show(forecast: Path | None) -> None:
        nonlocal saved
        saved, job = forecast, {name: value for name, value in form.typed.items() if name not in OF_THE_DAY}
        job[soil_condition.name] = ground.value or ""
        make = partial(session.farm.week, set=job, forecast=forecast, now=start.value or None, **session.law)
        assumes = "Assumes the job above, after all that the log holds, and the weather as it is forecast."
        await pane.run(make, "week", {"Web page": ".html", "CSV": ".csv"}, "Judging every hour of the week…", assumes)

    def start_over() -> None:
        with pane.reset():
            empty("When can it go out?", "Say how the ground is, and get the forecast.")

    farm = await session.summary()
    text("The week ahead", tag="h1")
    if not farm.fields:
        words = "The forecast is fetched for your fields, so add those first."
        empty("No fields yet", words, ("Add files", "/files?kind=fields"))
        return
    with box("card stack spread"):
        form = session.job_form(farm, start_over, OF_THE_WAY, apart=OF_THE_DAY)
        with box("actions"):
            ground = fact_control(soil_condition, label="The ground, as you see it today")
            ground.on_value_change(start_over)
            button("Get the forecast", partial(show, None), "cloud_download", main=True)
            text("This sends each field's place to the National Weather Service.", "soft small")
        with folded("With no internet"):
            zone = drop_zone("Drop in a saved reply of the Weather Service", show)
            start = ui.input("Start of the week, if not now", on_change=lambda: show(saved) if saved else start_over())
            start.props(f"{LOOK} type=datetime-local debounce=700")
    pane = ReportPane(session.state, Cures(session, {"forecast": zone, "now": start, soil_condition.name: ground}))
    start_over()
