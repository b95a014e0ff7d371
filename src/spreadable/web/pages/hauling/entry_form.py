"""The form for an entry of the log, new or corrected, and its verdict before it is saved."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from nicegui import ui

from spreadable.api.checking import check_entry
from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.api.screens.log_views import acres_at
from spreadable.evaluate.results import Result
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import spoken
from spreadable.web.parts import spanish
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import after_typing
from spreadable.web.parts.job_form import OF_THE_WAY, TOTALS, JobForm
from spreadable.web.parts.panes import Pane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.spanish import say
from spreadable.web.parts.verdict_card import show_result
from spreadable.web.parts.widgets import LOOK, SteadyBox, box, button, choice, folded, text

_SHOWN = ("acres", *OF_THE_WAY, "soil_condition", "rain_24h_in", "weather")
_FOLDED = ("frozen", "snow_in", "weather_before", "weather_after", "driver", "notes", "emergency_approved")
_NO_CHIP = ("id", "farm", "field", "date", "emergency_report_due", *_FOLDED)
_ASSUMES = "Assumes only what the form says, after all that the log holds by then. A blank counts as unknown."
_DAY_AND_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d)")


class EntryForm:
    """The form for a log entry. Call `verdict_pane` after making it. `entry` is the number of the entry to correct."""

    def __init__(
        self,
        session: FarmSession,
        farm: FarmSummary,
        facts: Mapping[str, str],
        entry: int | None = None,
        edited: Callable[[], object] = lambda: None,
        rate: str = "",
    ) -> None:
        """`rate` is what the driver was told, such as "12,000 gal/ac". The acres that it comes to are offered."""
        self._rate, self._told_of = rate, facts.get("field")
        self._session, self._entry, job = session, entry, dict(facts)
        field, time = job.pop("field", None) or None, job.pop("time", "")
        if both := _DAY_AND_TIME.fullmatch(job.get("date", "")):
            job["date"], time = both.groups()
        with box("form") as top:
            names = list(dict.fromkeys(filter(None, [*farm.fields, field])))
            self.field = choice(names, say("Field"), field, with_input=len(names) > 15).classes("whole")
        self.form = JobForm(
            job, farm.sources, self.judge, _SHOWN, totals=True, apart=_NO_CHIP, edited=lambda _: edited()
        )
        with top:
            self.form.add_control("date")
            self._time = ui.input(say("Time"), value=time).props(f"{LOOK} type=time data-draft=time")
        self._offer = SteadyBox()
        with folded(say("Weather, frost and more")), box("form"):
            for name in _FOLDED:
                self.form.add_control(name)
        for control, judge in ((self.field, self.judge), (self._time, after_typing(self.judge))):
            control.on_value_change(edited).on_value_change(judge)
        self._verdict: Pane | None = None

    def verdict_pane(self) -> Pane:
        """Add the place where the verdict follows the form."""
        self._verdict = Pane(Cures(self._session, self.form.controls, job=self.form.put))
        return self._verdict

    @property
    def draft(self) -> dict[str, str]:
        """Every box as it stands, readable or not. A new form takes it as its `facts`."""
        return self.form.job | {"field": self.field.value or "", "time": self._time.value or ""}

    @property
    def typed(self) -> dict[str, str]:
        """The facts in the form, readable or not, as the log would hold them."""
        facts = self.form.typed
        when = f"{facts['date']} {self._time.value or ''}".strip() if "date" in facts else ""
        return facts | {"field": self.field.value or "", "date": when}

    @property
    def record(self) -> dict[str, str] | None:
        """What the form would save, or None while it lacks its field or date, or cannot be read."""
        facts = self.typed
        return facts if self.form.facts and facts["field"] and facts["date"] else None

    def start_next(self) -> None:
        """Empty the field, the time and the amounts. The rest stays: the next load is likely to be of the same work."""
        self.field.set_value(None)
        self._time.set_value("")
        for name in (*TOTALS, "acres", "notes"):
            if control := self.form.controls.get(name):
                control.set_value("")

    def _offer_acres(self, acres: str) -> None:
        if acres:
            button(f"{say('It went on at')} {self._rate}: {acres} acres", partial(self.form.put, {"acres": acres}))

    async def judge(self) -> None:
        session, pane = self._session, self._verdict
        acres = acres_at(typed := self.typed, self._rate) or ""
        self._offer.show(self._offer_acres, acres * (typed["field"] == self._told_of and acres != typed.get("acres")))
        if pane and (facts := self.record):
            work = partial(check_entry, session.farm, facts, self._entry, **session.law)
            await pane.show(session.in_thread(work), _show_verdict)
        elif pane:
            with pane.reset():
                text(say("Choose the field and the date. You will see the verdict before you save."), "soft")


def _show_verdict(result: Result) -> None:
    if spanish.is_chosen():
        text(say(spoken(result.verdict)), f"badge {result.verdict}")
        if result.verdict is not Verdict.ALLOWED:
            text(say("The reasons are in English only. If in doubt, ask the farm before the next load."), "limit")
    if result.verdict is Verdict.PROHIBITED:
        text(say("A record is what happened, so this can be saved all the same."), "soft small")
    show_result(result, _ASSUMES, result.field or "")
