"""A plan that is being worked on: solved, changed line by line, and stored only when it is kept."""

import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct
from msgspec.structs import replace

from spreadable.api.base_report import BaseReport, Builder
from spreadable.api.farm import Farm
from spreadable.api.rule_books import read_law
from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import today
from spreadable.facts.question_wording import spoken_name
from spreadable.farm.kept_plan import KeptPlan, LineState, PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.safe_writing import in_cache, saving
from spreadable.files.settings import read_rows
from spreadable.land.site import ACRE
from spreadable.law.books import Law
from spreadable.phrases import some, spoken_date
from spreadable.planning.fertilizer import planned_budgets
from spreadable.planning.kept_lines import JudgedLine, is_missed, judged, open_lines, require_plan, why_broken
from spreadable.planning.line_changes import changed_line
from spreadable.planning.year.obstacles import Obstacle
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.progress import Progress
from spreadable.store import database, plan_versions
from spreadable.store.receipts import Receipt

if TYPE_CHECKING:
    from spreadable.reports.plans.draft_report import DraftContent


class PlanDraft(Struct, frozen=True):
    """All that a version of a plan holds. It can be sent to another process."""

    years: range
    terms: Mapping[str, str]
    bars: Sequence[str] = ()
    """The fields that get nothing in any year."""
    lines: Sequence[PlanLine] = ()
    version: int | None = None
    """Its number, while it is exactly a kept version."""
    questions: Sequence[Obstacle] = ()
    """What kept ground closed when it was last solved."""
    warnings: Sequence[Problem] = ()

    @classmethod
    def kept_by(cls, farm: Farm) -> Self | None:
        """Return the farm's latest version, if it has one."""
        plan = farm.snapshot.plan
        return cls(plan.years, plan.terms, plan.bars, plan.all_lines, plan.number) if plan else None

    def laid_on(self, farm: FarmSnapshot) -> FarmSnapshot:
        """Return `farm` as it would be if this were its kept plan."""
        used = farm.plan.used_ids if farm.plan else frozenset()
        return replace(
            farm, plan=KeptPlan(self.version or 0, "", self.years, self.terms, self.bars, self.lines, read_rows, used)
        )

    def with_line(self, farm: Farm, line_id: str, changes: Mapping[str, object], state: str) -> Self:
        """Return a copy with one line changed and "pinned", "barred" or "free". It may then break a rule."""
        if blank := [spoken_name(name) for name, value in changes.items() if value == ""]:
            raise InputError(f"Give the {blank[0]}. To leave the pass out, bar it.")
        snapshot = farm.snapshot
        line = changed_line(self.laid_on(snapshot), line_id, changes, LineState(state))
        fields, place = snapshot.site.fields, snapshot.field_names.place(line.field)
        whole = round(fields.shapes[place].area / ACRE, 1) if 0 <= place < len(fields) else line.acres
        if "acres" in changes and line.acres > whole:
            raise InputError(f'"{line.field}" has only {whole:g} acres. Give no more than that.')
        return replace(self, lines=[line if each.id == line.id else each for each in self.lines], version=None)

    def with_bars(self, bars: Sequence[str]) -> Self:
        """Return a copy with `bars` as the barred fields. Their lines are unpinned, and dropped at the next solve."""
        lines = [
            replace(each, state=LineState.FREE) if each.field in bars and not each.is_barred else each
            for each in self.lines
        ]
        return replace(self, bars=list(bars), lines=lines, version=None)


def set_aside(farm: Farm, draft: PlanDraft | None) -> None:
    """Put the farm's latest draft in the user's cache, to outlast its tab and the app. None takes it out."""
    with suppress(OSError, InputError):  # The tab still has it.
        _cache_of(farm).parent.mkdir(0o700, parents=True, exist_ok=True)
        with saving(_cache_of(farm)) as out:
            pickle.dump(draft, out)


def last_draft(farm: Farm) -> PlanDraft | None:
    """Return what was last set aside, unless the cache has been emptied or another release wrote it."""
    with suppress(Exception):
        draft: PlanDraft | None = pickle.loads(_cache_of(farm).read_bytes())
        return draft
    return None


def _cache_of(farm: Farm) -> Path:
    return in_cache("drafts", farm.path)


class FarmWithDraft(Farm):
    """A farm whose reports are of a draft, in place of its kept plan."""

    def __init__(self, farm: Farm, draft: PlanDraft) -> None:
        super().__init__(farm.path)
        self._draft = draft

    @property
    def snapshot(self) -> FarmSnapshot:
        return self._draft.laid_on(super().snapshot)

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_draft": self._draft}


class DraftReport(BaseReport["DraftContent"]):
    """A plan as it stands in the workspace. Its CSV is a log."""

    def _builder(self) -> Builder["DraftContent"]:
        from spreadable.reports.plans import draft_report

        return draft_report


def solved(
    farm: Farm,
    law: Mapping[str, Any],
    draft: PlanDraft,
    years: range,
    pins: Sequence[str] = (),
    progress: Progress | None = None,
) -> PlanDraft:
    """Plan `years` under the draft's terms, pins and bars. The fields in `pins` get manure in the first year."""
    from spreadable.planning.year.plan import plan  # Loads the solver.

    wanted = [f"{name}=" for name in pins]
    try:
        found = plan(draft.laid_on(farm.snapshot), read_law(**law), years, {}, wanted, (), progress)
    except InputError as error:  # It names a pin by its line's id, which the workspace does not show.
        message = str(error)
        for each in draft.lines:
            message = message.replace(f'"{each.id}"', f'"{each.field}, {spoken_date(each.day)}"')
        for name in pins:
            message = message.replace(f'"{name}="', f'"{name}"')
        raise InputError(message, *error.actions) from None
    lines = [PlanLine(each.facts, each.window, each.state, each.after_entry) for each in (*found.carried, *found.lines)]
    span = [*years, *(each.year for each in lines)]
    return PlanDraft(
        range(min(span), max(span) + 1),
        found.settings,
        found.bars,
        lines,
        questions=found.asking.questions,
        warnings=found.warnings,
    )


def keep(farm: Farm, law: Law, draft: PlanDraft) -> Receipt:
    """Store `draft` as the next version of the farm's plan. It is refused while a line that is to come fails."""
    if failing := list(dict.fromkeys(each.line.field for each in _judged_to_come(law, farm, draft) if not each.holds)):
        raise InputError(f"Not kept, since a pass on {some(failing)} is not allowed. Change or bar it, or plan again.")
    with database.writing(farm.path, f"Kept a plan from crop year {draft.years[0]}") as db:
        number = plan_versions.add(db, draft.years, draft.terms, draft.bars, draft.lines)
    return Receipt([f"Kept the plan as version {number}."])


def draft_sheets(farm: Farm, law: Mapping[str, Any], draft: PlanDraft, year: int) -> BaseReport[Any]:
    """Return a job sheet for each of the draft's lines of one crop year that is still to be hauled."""
    own = replace(draft, lines=[each for each in draft.lines if each.year == year])
    return FarmWithDraft(farm, own).report("job-sheet", **law)


def draft_report(farm: Farm, law: Mapping[str, Any], draft: PlanDraft) -> DraftReport:
    """Return the draft as a report, with the fertilizer still to buy and the lines that do not hold."""
    from spreadable.reports.plans.draft_report import DraftContent

    books, snapshot = read_law(**law), draft.laid_on(farm.snapshot)
    coming = _judged_to_come(books, farm, draft)
    terms = [PlanTerms.of(year, draft.terms) for year in draft.years]
    budgets = planned_budgets(snapshot, [each.line for each in coming], terms, terms[0].settings)
    purchases = [purchase for each in budgets for purchase in each.purchases]
    failing = {each.line.id: why_broken(each) for each in coming if not each.holds}
    return DraftReport(DraftContent(snapshot, books, require_plan(snapshot), failing, purchases), [farm.path])


def _judged_to_come(law: Law, farm: Farm, draft: PlanDraft) -> list[JudgedLine]:
    coming = [each for each in open_lines(law, draft.laid_on(farm.snapshot)) if not is_missed(each, today())]
    return judged(law, farm.snapshot, coming, PlanTerms.of(draft.years[0], draft.terms))
