"""The job's form as a bar over a map, and the downloads of the job that the map shows."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from nicegui.elements.mixins.text_element import TextElement

from spreadable.api.report_types import JobSheetReport, PrescriptionReport
from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.api.screens.map_screen import JudgedJob, shown_sheets
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import Control
from spreadable.web.parts.panes import download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box
from spreadable.web.workers import report_bytes


class JobBar:
    """The bar that holds the job's form. On a phone it shows only the job's title, until that is tapped."""

    def __init__(self, session: FarmSession, farm: FarmSummary, changed: Callable[[], Any]) -> None:
        self._session, self._changed = session, changed
        with box("job-bar", "section").props("aria-label='The job'") as self.element:
            self._title = TextElement(tag="button", text="The job").classes("job-title")
            self._title.on("click", js_handler="(event) => event.currentTarget.toggleAttribute('data-open')")
            self._holder = box("job-form")
        self._controls = ChainMap[str, Control]()
        """A view of the controls of whichever form is drawn."""
        self.cures = Cures(session, self._controls, job=self.put)
        self._draw(farm)

    @property
    def facts(self) -> dict[str, str] | None:
        """The job, or None while some of it cannot be read."""
        return self._form.facts

    def put(self, facts: Mapping[str, object]) -> Any:
        return self._form.put(facts)

    def show(self, judged: JudgedJob | None) -> None:
        self._title.set_text(judged.title if judged else "The job")

    def follow(self, farm: FarmSummary) -> None:
        """Redraw the form if the farm's sources have changed, which may change the default job."""
        if farm.sources != self._sources:
            self._draw(farm)

    def _draw(self, farm: FarmSummary) -> None:
        self._sources = farm.sources
        with self._holder.clear():
            self._form = self._session.job_form(farm, self._changed)
        self._controls.maps[:] = [self._form.controls]


def offer_sheets(session: FarmSession, judged: JudgedJob, fields: Sequence[str], stem: str) -> None:
    """Add the downloads for those of `fields` on which `judged` allows any ground, if there are such."""

    async def make(report: type[JobSheetReport], ending: str, inner: str) -> bytes:
        sheets = partial(shown_sheets, report, session.farm, judged.stamp, judged.facts, session.law, open_fields)
        return await session.in_process(report_bytes, sheets, ending, inner)

    if open_fields := [each.name for each in judged.fields if each.allowed_acres and each.name in fields]:
        with box("actions tight"):
            for label, report, name, ending in (
                ("Job sheets" if len(open_fields) > 1 else "Job sheet", JobSheetReport, "job sheet", ".pdf"),
                ("Phone map", JobSheetReport, "job", ".kmz"),
                ("Prescription", PrescriptionReport, "prescription", ".zip"),
            ):
                download(label, f"{name}, {stem}{ending}", partial(make, report, ending, name), session.cures)
