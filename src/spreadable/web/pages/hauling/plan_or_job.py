"""The choice, in the cab and for the week, between the kept plan's passes and the job in the address."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.web.parts.job_form import OF_THE_DAY, OF_THE_MATERIAL, OF_THE_WAY, RATES
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.spanish import say
from spreadable.web.parts.widgets import box


class PlanOrJob:
    """A toggle between the kept plan and a job. It starts on the plan if there is one and no job is described."""

    def __init__(self, session: FarmSession, farm: FarmSummary, changed: Callable[[], Any]) -> None:
        self._session = session
        usual = "plan" if farm.has_plan and not self.is_described else "job"
        wanted = session.query.get("of") if farm.has_plan else None
        options = {"plan": say("The kept plan"), "job": say("This job")}
        self._choice = ui.toggle(options, value=wanted if wanted in options else usual).props("no-caps unelevated")
        self._choice.on_value_change(lambda event: session.remember(of=event.value)).on_value_change(changed)
        self._choice.classes("either").set_visibility(farm.has_plan)
        with box("").bind_visibility_from(self._choice, "value", value="job"):
            self.form = session.job_form(farm, changed, OF_THE_WAY, apart=OF_THE_DAY)

    @property
    def is_plan(self) -> bool:
        return bool(self._choice.value == "plan")

    @property
    def is_described(self) -> bool:
        """Whether the user has given the job's material, rate or method, so that it is not all defaults."""
        return not self._session.given.keys().isdisjoint((*OF_THE_MATERIAL, *RATES, *OF_THE_WAY))

    def describe(self) -> Any:
        """Record the form's current values, defaults included, as given by the user."""
        return self.form.put(self.work)

    @property
    def work(self) -> dict[str, str]:
        """The job's facts without its day and weather. The plan has none."""
        return {} if self.is_plan else {name: text for name, text in self.form.typed.items() if name not in OF_THE_DAY}
