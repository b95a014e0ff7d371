"""`Farm`: a farm file, and every job that can be done on it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from spreadable.actions import GiveOption, SetFact
from spreadable.api.base_report import AnyPath, BaseReport
from spreadable.api.farm_file import as_names
from spreadable.api.paper_reports import PAPER_KINDS, WhatIfReport, paper_report
from spreadable.api.public_data import PublicData
from spreadable.api.report_types import (
    REPORT_KINDS,
    AuditReport,
    BudgetReport,
    HistoryReport,
    InventoryReport,
    JobSheetReport,
    MapReport,
    PlanReport,
    ProgressReport,
    RecordReport,
    Report,
    WeekReport,
)
from spreadable.api.rule_books import Books, Paths, read_law
from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import today
from spreadable.farm.kept_plan import LineState
from spreadable.files.settings import read_settings
from spreadable.judging.known import Settings
from spreadable.progress import Progress
from spreadable.store.receipts import Receipt

if TYPE_CHECKING:
    from spreadable.api.screens.next_steps import NextSteps
    from spreadable.law.books import Law
    from spreadable.planning.farm_maps import JobMap
    from spreadable.planning.job_sheets import JobSheets

Facts = Mapping[str, object] | None
Fields = str | Iterable[str]


class Farm(PublicData):
    """A farm file. It is open only during a call, and each call takes effect wholly or not at all.

    Every call raises `InputError`, with the cure, when it cannot be carried out. Those that judge take `rules`,
    `edition`, `local` and `progress`, as `spreadable.check` does. Each loads what it needs when it is first called.
    """

    def show(self) -> InventoryReport:
        """Say what the farm holds, and what is missing."""
        return InventoryReport(self.stored, [self.path])

    def history(self, entry: str | None = None) -> HistoryReport:
        """List every version of the log's entries, or those of the entry with one id."""
        from spreadable.reports.records.record_reports import history

        stored = self.stored
        wanted = {each.entry for each in stored.history.named(entry)} if entry else stored.history.latest
        versions = [each for each in stored.history.versions if each.entry in wanted]
        return HistoryReport(history(stored.snapshot, versions), [self.path], versions)

    def check(
        self,
        log: Any = None,
        *,
        fields: Any = None,
        set: Facts = None,
        columns: Mapping[str, str] | None = None,
        answers: AnyPath | None = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
        details: bool = False,
    ) -> Report:
        """Judge a log, or the one job that `set` describes, after all that the farm has logged. Nothing is stored."""
        from spreadable.api.checking import check

        law: dict[str, Any] = {"rules": rules, "edition": edition, "local": local, "progress": progress}
        return check(log, fields=fields, farm=self, set=set, columns=columns, answers=answers, details=details, **law)

    def map(
        self,
        *,
        set: Facts = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
    ) -> MapReport:
        """Draw where manure may go: for the job that `set` describes if it has a date, or else for the usual jobs."""
        from spreadable.planning.farm_maps import farm_map
        from spreadable.reports.maps.restrictions import Restrictions

        drawn = farm_map(read_law(rules, edition, local), self.snapshot, read_settings(set or {}), progress)
        return MapReport(Restrictions(drawn, today()), [self.path])

    def job_map(
        self,
        *,
        set: Facts = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
    ) -> "JobMap":
        """Try one job on every field, mapped or not, or on the one that it names. With no date, it is for today."""
        from spreadable.planning.farm_maps import job_map
        from spreadable.planning.usual_job import chosen_fields

        farm, settings = self.snapshot, read_settings(set or {})
        return job_map(read_law(rules, edition, local), farm, settings, chosen_fields(farm, settings), progress)

    def next_steps(
        self, *, set: Facts = None, rules: Books = None, edition: str = "in-force", local: Paths = ()
    ) -> "NextSteps":
        """List the steps left before a job sheet, and the acres that each holds up. The default job is a light pass."""
        from spreadable.api.screens.farm_summary import summary
        from spreadable.api.screens.form_values import starting_job
        from spreadable.api.screens.next_steps import next_steps

        if not len(self.snapshot.site.fields):
            return next_steps(self.stored, None)
        facts = set or starting_job(summary(self).sources)
        return next_steps(self.stored, self.job_map(set=facts, rules=rules, edition=edition, local=local))

    def budget(self, year: int, *, fields: Fields = (), set: Facts = None) -> BudgetReport:
        """Work out each field's N, P2O5 and K2O for a crop year. Chosen `fields` are shown with their arithmetic."""
        from spreadable.planning.field_budgets import farm_budget
        from spreadable.reports.budget_report import Accounts

        found = farm_budget(self.snapshot, year, read_settings(set or {}))
        return BudgetReport(Accounts(found, as_names(fields)), [self.path], warnings=found.warnings)

    def week(
        self,
        *,
        forecast: AnyPath | None = None,
        now: str | None = None,
        set: Facts = None,
        services: AnyPath | None = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
    ) -> WeekReport:
        """Judge a job on each field from each hour of the next seven days. The farm keeps each forecast that is used.

        Args:
            forecast: A saved reply of the Weather Service. Without one, the service is asked.
            now: The time to start from, in ISO 8601. It is local unless it has an offset.
            services: A file of other addresses for the public services.
        """
        from spreadable.planning.week import week
        from spreadable.store import kept_forecasts

        law, settings = read_law(rules, edition, local), read_settings(set or {})
        saved, addresses = (Path(each) if each else None for each in (forecast, services))
        found = week(law, self.snapshot, settings, forecast=saved, now=now, services=addresses, progress=progress)
        try:
            kept_forecasts.keep(self.path, found.served)
        except InputError as error:
            lost = Problem("The forecast was not kept, so a later check cannot use it.", str(error))
            found = replace(found, warnings=[*found.warnings, replace(lost, actions=error.actions)])
        return WeekReport(found, [self.path, forecast], warnings=found.warnings)

    def plan(
        self,
        year: int,
        *,
        years: int = 1,
        keep: bool = False,
        fresh: bool = False,
        pins: Fields = (),
        bars: Fields = (),
        set: Facts = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
    ) -> PlanReport:
        """Put each crop year's manure where the law allows it and the crop can use it, at the least cost.

        Args:
            years: How many crop years, from `year` on.
            keep: Store it as the next version of the farm's plan.
            fresh: Take nothing from the kept plan. Else its terms, pins and bars hold, and its lines are preferred.
            pins: Passes that the plan must have, each as "FIELD" or "FIELD=SOURCE,WINDOW,METHOD,RATE".
            bars: Fields that get nothing.
            set: Terms of the plan, such as `methods`, and facts of every pass.
        """
        from spreadable.api.plan_keeping import kept
        from spreadable.planning.year.plan import plan

        law = read_law(rules, edition, local)
        span = range(year, year + years)
        wishes = as_names(pins), as_names(bars)
        found = plan(self.snapshot, law, span, set or {}, *wishes, progress, fresh=fresh, to_keep=keep)
        return PlanReport(kept(self.path, found) if keep else found, [self.path], warnings=found.warnings)

    def plan_line(
        self,
        line: str,
        *,
        set: Facts = None,
        state: str = "pinned",
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
    ) -> Receipt:
        """Change, pin or bar a line of the kept plan, as a new version. A change that would not hold is refused.

        Args:
            line: Its id, such as "2027-3".
            set: Its new date, source, method, rate, acres or other facts.
            state: "pinned", which planning again keeps; "barred", which is not hauled; or "free".
        """
        from spreadable.api.plan_keeping import change_line

        if state not in list(LineState):
            raise InputError(f'A line cannot be "{state}". Choose from: {", ".join(LineState)}.')
        return change_line(self.path, self.snapshot, read_law(rules, edition, local), line, set or {}, LineState(state))

    def what_if(
        self,
        year: int,
        *,
        head: Facts = None,
        without: Fields = (),
        capacity: Facts = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
    ) -> WhatIfReport:
        """Compare a crop year's plan with that of a changed copy of the farm. Nothing is stored.

        Args:
            head: By group of the herd: its new size, or a change as text with a sign, such as "+200".
            without: Fields that are lost.
            capacity: By source: its new capacity, or a change to it, such as a new pit's.
        """
        from spreadable.planning.papers.what_if import what_if

        law = read_law(rules, edition, local)
        found = what_if(law, self.snapshot, year, head or {}, as_names(without), capacity or {}, progress)
        return WhatIfReport(found, [self.path])

    def roll(self, year: int) -> Receipt:
        """Go into crop year `year`: list its crops from the rotations, and carry each source's stock forward.

        The receipt's warnings are the soil tests and analyses that fall due, and the stocks that are in doubt.
        """
        from spreadable.api.plan_keeping import roll

        return roll(self.stored, read_law(None, "in-force", ()), year)

    def audit(
        self,
        year: int | None = None,
        *,
        compare: str | None = None,
        set: Facts = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
        details: bool = False,
    ) -> AuditReport:
        """Judge the farm's log, or one crop year of it. With `compare`, list what another edition judges otherwise."""
        from spreadable.api.audit_files import audit_options

        options = audit_options(year, compare, set, None, rules, edition, local)
        report = AuditReport(options.audit_farm(self.stored, progress), [self.path])
        return report.detailed() if details else report

    def audit_added(
        self, receipt: Receipt, *, rules: Books = None, edition: str = "in-force", local: Paths = ()
    ) -> AuditReport:
        """Judge only the applications that `record` or `import_` has just stored, given its receipt."""
        from spreadable.auditing.audit import audit_entries

        law = read_law(rules, edition, local)
        return AuditReport(audit_entries(law, self.snapshot, receipt.entries, tracked=receipt.tracked), [self.path])

    def report(
        self,
        kind: str,
        *,
        fields: Fields = (),
        plan: Any = None,
        year: int | None = None,
        set: Facts = None,
        rules: Books = None,
        edition: str = "in-force",
        local: Paths = (),
        progress: Progress | None = None,
    ) -> BaseReport[Any]:
        """Make a record ("daily-log" or "annual"), or get a job ready ("job-sheet" or "prescription").

        "storage", "winter-plan", "checklist" and "package" are the papers that go with the plan for a crop year.

        Args:
            fields: Only these fields.
            plan: The jobs to get ready: a `PlanReport`, or any log that `check` takes. Else `set` describes one;
                and if it does not, they are the kept plan's.
            year: The crop year of a record.
        """
        if kind not in REPORT_KINDS:
            raise InputError(f'There is no report "{kind}". Choose from: {", ".join(REPORT_KINDS)}.')
        law, farm, settings = read_law(rules, edition, local), self.snapshot, read_settings(set or {})
        report_type, chosen = REPORT_KINDS[kind], as_names(fields)
        if issubclass(report_type, ProgressReport):
            from spreadable.planning.plan_progress import plan_progress

            if plan is not None or settings:
                raise InputError(
                    "Progress is of the kept plan and the farm's own log. Give no other plan, and no facts."
                )
            return ProgressReport(plan_progress(law, farm, year, chosen), [self.path])
        if kind in PAPER_KINDS:
            from spreadable.planning.papers.farm_year import FarmYear

            if not year:
                raise InputError(f"A {kind} report is for one crop year. Give it.", GiveOption("year", "YEAR"))
            if plan is not None or chosen:
                raise InputError(f"A {kind} report is of the whole farm and its kept plan. Name no field and no plan.")
            return paper_report(kind, FarmYear(law, farm, year, settings, progress), self.path)
        if not issubclass(report_type, JobSheetReport):
            from spreadable.reports.records import annual_report, record_reports

            if plan is not None:
                raise InputError(f"A {kind} report is of the farm's own log. Leave out the plan.")
            write = record_reports.daily_log if kind == "daily-log" else annual_report.annual
            document, warnings = write(law, farm, settings, chosen, year)
            return RecordReport(document, [self.path], warnings=warnings)
        if year:
            raise InputError(f"A {kind} is for one day, and takes no year. Give its date.", SetFact("date"))
        sheets = _job_sheets(law, self, plan, settings, chosen, progress)
        return report_type(sheets, [self.path, plan], warnings=sheets.warnings)


def _job_sheets(
    law: "Law", opened: Farm, plan: Any, settings: Settings, fields: list[str], progress: Progress | None
) -> "JobSheets":
    """Return the sheets of a `plan`; or else of the job that `settings` describes; or else of the kept plan."""
    from spreadable.auditing.checked_log import LogChecker
    from spreadable.files.job_logs import read_job_logs
    from spreadable.planning.job_sheets import job_sheets, kept_sheets, planned_sheets
    from spreadable.planning.kept_lines import describes_a_job

    farm = opened.snapshot
    if plan is None:
        if farm.plan and not describes_a_job(settings):
            return kept_sheets(law, farm, settings, fields)
        return job_sheets(law, farm, settings, fields, progress)
    if isinstance(plan, PlanReport):
        if not plan.applications:
            raise InputError("The plan has no passes, so there is nothing to get ready. See its open questions.")
        plan = [each.facts for each in plan.applications]
    if (logs := read_job_logs(plan)).problems:
        raise logs.problems[0].error()
    lines = LogChecker.of(law, logs, opened.stored).logs.jobs
    sheets = planned_sheets(law, farm, replace(lines, settings=settings), fields)
    return replace(sheets, warnings=[*logs.warnings, *sheets.warnings])
