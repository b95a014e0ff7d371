"""A draft plan beside the farm as it now stands: each line's verdict, the manure and acres left, and the storage."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import shapely

from spreadable.api.screens.job_views import rate_limits
from spreadable.api.screens.plan_draft import PlanDraft
from spreadable.facts.forecast import today
from spreadable.facts.question_wording import spoken_need
from spreadable.facts.soil import field_acres
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import ACRE
from spreadable.law.books import Law
from spreadable.planning.kept_lines import (
    HauledAmount,
    JudgedLine,
    as_hauls,
    is_missed,
    judged,
    logged_amounts,
    still_to_haul,
)
from spreadable.planning.line_changes import line_warnings
from spreadable.planning.papers.storage_levels import Storage, storages
from spreadable.planning.year.plan_results import FITS, acres_for
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.supplies import Supply, first_year, less_hauled, stocks

_CAUSES = 3


class LineStanding(StrEnum):
    ALLOWED = "allowed"
    PROHIBITED = "not allowed"
    CANNOT_TELL = "cannot tell"
    HAULED = "hauled"
    MISSED = "missed"
    BARRED = "barred"


class LineView(NamedTuple):
    line: PlanLine
    standing: LineStanding
    why: Sequence[str] = ()
    """Why it does not hold, or else its warnings."""

    @property
    def fails(self) -> bool:
        return self.standing in (LineStanding.PROHIBITED, LineStanding.CANNOT_TELL)


class FieldYears(NamedTuple):
    name: str
    acres: float | None
    crops: Mapping[int, str]
    lines: Sequence[LineView]
    """In order of date."""


class SourceView(NamedTuple):
    """One source in one crop year, in its `unit`."""

    name: str
    unit: str
    to_place: float
    placed: float
    acres_to_find: int
    """The extra acres that the unplaced manure needs, at the plan's usual rate. It is 0 if the source fits."""
    storage: Storage | None

    @property
    def is_overdrawn(self) -> bool:
        return self.placed > (1 + FITS) * self.to_place


class PlanView(NamedTuple):
    fields: Sequence[FieldYears]
    sources: Sequence[SourceView]
    """The sources in the chosen year. `acres_left` is for that year too."""
    acres: float
    acres_left: float
    """The acres on which no pass is planned."""

    @property
    def lines(self) -> list[LineView]:
        return [line for field in self.fields for line in field.lines]


class PlanViewer:
    """Makes the views of drafts on one snapshot. Only a field whose lines have changed is judged again."""

    def __init__(self, law: Law, farm: FarmSnapshot) -> None:
        self.law, self.farm = law, farm
        self._logged: dict[range, list[HauledAmount]] = {}
        self._judged: dict[str, tuple[list[PlanLine], list[LineView]]] = {}
        self._terms: Mapping[str, str] = {}
        self._crops: dict[range, list[dict[int, str]]] = {}

    def view(self, draft: PlanDraft, year: int) -> PlanView:
        """Return every year's lines, and the totals of one `year`."""
        farm, years = self.farm, draft.years
        if years not in self._logged:
            since = range(first_year(stocks(farm, PlanTerms.of(years[0], draft.terms)), years[0]), years.stop)
            self._logged[years], self._crops[years] = logged_amounts(self.law, farm, since), _crops(farm, years)
        in_order = sorted(draft.lines, key=lambda each: each.day)
        waiting = still_to_haul(farm, [each for each in in_order if not each.is_barred], self._logged[years])
        coming = [each for each in waiting if not is_missed(each, today())]
        verdicts, unhauled = self._verdicts(coming, draft), {each.id for each in waiting}
        lines = defaultdict[str, list[LineView]](list)
        for line in in_order:
            done = LineStanding.MISSED if line.id in unhauled else LineStanding.HAULED
            found = verdicts.get(line.id) or LineView(line, LineStanding.BARRED if line.is_barred else done)
            lines[farm.field_names.spelling(line.field)].append(found._replace(line=line))
        fields = [
            FieldYears(name := farm.field_names[place], acres, crops, lines.pop(name, []))
            for place, (acres, crops) in enumerate(zip(_acres(farm), self._crops[years], strict=True))
        ]
        left = sum(_acres_left(each, year) for each in fields)
        fields += (FieldYears(name, None, {}, own) for name, own in lines.items())
        sources = self._sources(draft, year, coming)
        return PlanView(fields, sources, sum(each.acres or 0 for each in fields), left)

    def _verdicts(self, coming: Sequence[PlanLine], draft: PlanDraft) -> dict[str, LineView]:
        if draft.terms != self._terms:
            self._terms, self._judged = draft.terms, {}
        by_field = defaultdict[str, list[PlanLine]](list)
        for line in coming:
            by_field[self.farm.field_names.spelling(line.field)].append(line)
        stale = {name: own for name, own in by_field.items() if self._judged.get(name, (None,))[0] != own}
        terms = PlanTerms.of(draft.years[0], draft.terms)
        found = judged(self.law, self.farm, [line for own in stale.values() for line in own], terms)
        views = (_line_view(self.farm, draft.terms, each) for each in found)
        self._judged |= {name: (own, [next(views) for _ in own]) for name, own in stale.items()}
        return {each.line.id: each for name in by_field for each in self._judged[name][1]}

    def _sources(self, draft: PlanDraft, year: int, coming: Sequence[PlanLine]) -> list[SourceView]:
        """Return each source in `year`. Each year starts with what the year before has left."""
        farm, terms, logged = self.farm, PlanTerms.of(draft.years[0], draft.terms), self._logged[draft.years]
        found = [each.in_year(terms.in_year(year)) for each in stocks(farm, terms, year)]
        before = less_hauled(found, [*logged, *as_hauls(farm, (each for each in coming if each.year < year))])
        levels = {
            each.source: each for each in storages(farm, year, less_hauled(found, [*logged, *as_hauls(farm, coming)]))
        }
        own = defaultdict[str, list[PlanLine]](list)
        for line in (each for each in coming if each.year == year):
            own[farm.source_names.spelling(line.source)].append(line)
        views = [_source_view(each, own[each.name], levels.get(each.name)) for each in before]
        return sorted(views, key=lambda each: (each.unit, -each.to_place))


def _line_view(farm: FarmSnapshot, terms: Mapping[str, str], found: JudgedLine) -> LineView:
    if found.holds:
        return LineView(found.line, LineStanding.ALLOWED, list(line_warnings(farm, terms, found)))
    result, wanted = found.result, found.line.acres
    allowed = (result.acres or {}).get("allowed", 0)
    why = [f"Only {math.floor(allowed * 10) / 10:,g} of its {wanted:,g} acres can take it."] * bool(allowed)
    why += (f"{each.text} {'; '.join(each.marked_citations[:1])}" for each in result.reasons[:_CAUSES])
    why += rate_limits(result)[:1] if not allowed else ()
    if result.needs:
        why.append(f"Still to find out: {'; '.join(map(spoken_need, result.needs[:_CAUSES]))}.")
    return LineView(found.line, LineStanding.CANNOT_TELL if found.is_in_doubt else LineStanding.PROHIBITED, why)


def _source_view(supply: Supply, lines: Sequence[PlanLine], storage: Storage | None) -> SourceView:
    placed = sum(each.amount for each in lines)
    left = supply.total - placed
    to_find = math.ceil(acres_for(left, supply, lines)) if left > FITS * supply.total else 0
    return SourceView(supply.name, supply.unit, supply.total, placed, to_find, storage)


def _acres(farm: FarmSnapshot) -> list[float | None]:
    mapped = (shapely.area(farm.site.fields.shapes) / ACRE).tolist()
    typed = farm.fields.given(field_acres).low[len(mapped) :].tolist()
    return [*mapped, *(None if math.isnan(each) else each for each in typed)]


def _acres_left(field: FieldYears, year: int) -> float:
    idle = (LineStanding.BARRED, LineStanding.MISSED)
    covered = (each.line.acres for each in field.lines if each.line.year == year and each.standing not in idle)
    return max((field.acres or 0) - max(covered, default=0), 0)


def _crops(farm: FarmSnapshot, years: range) -> list[dict[int, str]]:
    return [
        {year: " + ".join(each.crop for each in own.grown(year) if each.crop) for year in years}
        for own in map(farm.agronomy.crops, range(farm.fields.size))
    ]
