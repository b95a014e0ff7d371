"""A plan of one or more crop years. Each year is solved after those before it, and then checked like any log."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from operator import attrgetter

import numpy as np

from spreadable.actions import GiveOption, SetRow
from spreadable.errors import InputError, Problem
from spreadable.evaluate.assumptions import GOOD_DAY, Assumptions
from spreadable.facts.forecast import today
from spreadable.farm.kept_plan import KeptPlan, LineState, PlanLine, amount_cells
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.runs import zone_number
from spreadable.land.site import Shapes
from spreadable.law.books import Law
from spreadable.law.rule import Kind, Provision
from spreadable.logic.columns import Ints
from spreadable.nutrients.tables import CROPS
from spreadable.phrases import some
from spreadable.planning.fertilizer import Purchase, planned_budgets
from spreadable.planning.kept_lines import (
    JudgedLine,
    LoggedAmount,
    is_missed,
    is_warning,
    judged,
    logged_amounts,
    still_to_haul,
)
from spreadable.planning.year.allocation import PinsClashError, nearest_first
from spreadable.planning.year.candidates import SIZES, Candidates, Pin, Wishes, read_pin
from spreadable.planning.year.hauling_days import Haul, starting_days
from spreadable.planning.year.obstacles import Obstacle, Obstacles
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.planned_levels import Overflow, days_in_store, overdrawing, overflow
from spreadable.planning.year.solver import Solution, solve
from spreadable.planning.year.source_levels import undated
from spreadable.planning.year.supplies import (
    Supply,
    first_year,
    less_hauled,
    no_analysis,
    stocks,
    supplies,
    yearly_manure,
)
from spreadable.planning.year.trial_passes import OpenDays, PassLimits, TrialPass, trial_passes
from spreadable.progress import Progress

MOST_YEARS = 10
_TRIES = 6
_FITS = 0.01
"""A source fits if no more than this share of it is left, since round rates seldom come out even."""


@dataclass(frozen=True, kw_only=True)
class ChosenLine(PlanLine):
    """A line of a new plan, with what the planner knows of it."""

    of: TrialPass
    miles: float
    is_risky: bool
    ground: Shapes
    """The zones that it covers, if its field is mapped."""
    cautions: tuple[Provision, ...] = ()


@dataclass(frozen=True)
class HaulingTotals:
    """What one way to haul a year's manure comes to."""

    placed: Sequence[float]
    """Of each source."""
    value: float
    """Dollars of fertilizer saved."""
    miles: float
    cost: float


@dataclass(frozen=True)
class YearPlan:
    terms: PlanTerms
    sources: Sequence[Supply]
    lines: Sequence[ChosenLine]
    totals: HaulingTotals
    nearest_first: HaulingTotals
    solution: Solution
    room: Sequence[float]
    """How much more of each source the fields could take."""
    overflows: Sequence[Overflow | None]
    """Of each source, with the lines on their days."""
    questions: Sequence[Obstacle] = ()
    """Only for a plan's first year and the first that does not fit. The next two are for manure that does not fit."""
    rules: Sequence[Obstacle] = ()
    methods: Sequence[Obstacle] = ()

    @property
    def left(self) -> dict[Supply, float]:
        return {
            each: max(each.total - placed, 0) for each, placed in zip(self.sources, self.totals.placed, strict=True)
        }

    @property
    def unplaced(self) -> dict[Supply, float]:
        """What is left of the sources that do not fit. A remainder for which there is room waits for the next year."""
        lefts = zip(self.left.items(), self.room, strict=True)
        return {each: left for (each, left), room in lefts if left > max(_FITS * each.total, room)}


@dataclass(frozen=True)
class Plan:
    farm: FarmSnapshot
    law: Law
    settings: Mapping[str, str]
    bars: Sequence[str]
    years: Sequence[YearPlan]
    earlier: Sequence[PlanLine]
    """The kept plan's lines of earlier years that are still to be hauled. They count toward every limit."""
    carried: Sequence[PlanLine]
    """The kept plan's lines that a new version keeps as they are: the hauled, the barred, and other years'."""
    warnings: Sequence[Problem]
    version: int | None = None
    """Its number, once it is kept."""

    @property
    def lines(self) -> list[ChosenLine]:
        return [line for year in self.years for line in year.lines]

    @property
    def span(self) -> range:
        return range(self.years[0].terms.year, self.years[-1].terms.year + 1)

    @property
    def asking(self) -> YearPlan:
        """The year whose questions matter most: the first that does not fit, or else the first."""
        return next((each for each in self.years if each.unplaced), self.years[0])

    @property
    def assumed(self) -> Assumptions:
        """The weather that its lines take for granted."""
        filled = {name for line in self.lines for name in line.facts} - set(self.settings)
        return Assumptions({fact: value for fact, value in GOOD_DAY.items() if fact.name in filled})

    @cached_property
    def fertilizer(self) -> list[Purchase]:
        """What is still to buy, after the plan's manure."""
        terms = [each.terms for each in self.years]
        budgets = planned_budgets(self.farm, [*self.earlier, *self.lines], terms, read_settings(terms[0].facts))
        return [purchase for each in budgets for purchase in each.purchases]


def plan(
    farm: FarmSnapshot,
    law: Law,
    years: range,
    settings: Mapping[str, object],
    pins: Sequence[str] = (),
    bars: Sequence[str] = (),
    progress: Progress | None = None,
    *,
    fresh: bool = False,
) -> Plan:
    """Plan some crop years. `pins` hold in the first.

    The terms, pins and bars of the farm's kept plan still hold. A `fresh` plan takes only its lines' ids.
    """
    if not 1 <= len(years) <= MOST_YEARS:
        raise InputError(f"A plan covers from 1 to {MOST_YEARS} years.", GiveOption("years", "5"))
    numbered, farm = farm.plan, replace(farm, plan=None) if fresh else farm
    kept = farm.plan
    texts = _settings(kept.terms if kept else {}, settings)
    bars = [*(each for each in (kept.bars if kept else ()) if each in farm.field_names), *bars]
    barred, all_terms = farm.places_of(bars)[: len(bars)], [PlanTerms.of(year, texts) for year in years]
    require_clear_rotations(farm)
    known = kept.years if kept else years
    opening = supplies(farm, all_terms[0])
    since = min(known[0], first_year(opening, years[0]))
    logged = logged_amounts(law, farm, range(since, max(years[-1], known[-1]) + 1))
    had = kept.all_lines if kept else ()
    to_haul = still_to_haul(farm, kept.passes, logged) if kept else []
    waiting = {each.id for each in to_haul}
    carried = [each for each in had if each.year not in years or each.id not in waiting]
    to_haul = [each for each in to_haul if not is_missed(each, today())]
    earlier = [each for each in to_haul if each.year < years[0]]
    hauls = [*logged, *(_as_hauled(farm, each) for each in earlier)]

    done: list[YearPlan] = []
    for terms in all_terms:
        sources = less_hauled(_carried_over(farm, done[-1], terms) if done else opening, hauls, terms.year)
        own = [each for each in to_haul if each.year == terms.year]
        closed = {(field, window.name) for field in barred for window in terms.windows}
        asked = [read_pin(text, farm, terms, sources) for text in pins if not done]
        if both := [pin.text for pin in asked if pin.field in barred]:
            raise InputError(f'The pin "{both[0]}" names a field that is also barred. Drop one or the other.')
        closed |= {
            (farm.field_names.place(each.field), each.window)
            for each in had
            if each.is_barred and each.year == terms.year
        }
        solver = _YearSolver(farm, law, terms, sources, earlier, [line for year in done for line in year.lines])
        may_ask = not any(each.unplaced for each in done)
        found = solver.solved(Wishes(asked, closed, own), years, progress if len(years) == 1 else None, may_ask=may_ask)
        done.append(replace(found, lines=_numbered(found.lines, numbered, {each.id for each in carried})))
        if progress and len(years) > 1:
            progress(farm.fields.size, farm.fields.size * len(years))
    names = [farm.field_names[each] for each in barred]
    left_out = {each.name for each in stocks(farm, all_terms[0])} - {each.name for each in done[0].sources}
    warnings = [*map(no_analysis, sorted(left_out)), *_without_crops(farm, years)]
    warnings += (
        undated(each.name, each.unit, each.stock.day)
        for each in opening
        if each.is_from_herd and each.stock and not each.stock.is_dated
    )
    return Plan(farm, law, texts, names, done, earlier, carried, warnings)


def _as_hauled(farm: FarmSnapshot, line: PlanLine) -> LoggedAmount:
    source = farm.source_names.spelling(line.source)
    return LoggedAmount(line.field, source, line.year, line.day, line.unit, line.amount, 0)


def _settings(kept: Mapping[str, str], given: Mapping[str, object]) -> dict[str, str]:
    """Return the kept terms under those given. A blank clears one."""
    replaced = ("method", "methods") if given.keys() & {"method", "methods"} else ()
    both = {**{name: text for name, text in kept.items() if name not in replaced}, **given}
    return {name: str(text) for name, text in both.items() if text not in (None, "")}


def require_clear_rotations(farm: FarmSnapshot) -> None:
    for place, (rotation, start) in farm.agronomy.rotations.items():
        name = farm.field_names[place]
        if unknown := [crop for year in rotation for crop in year if crop not in CROPS]:
            message = f'The rotation of "{name}" has "{unknown[0]}", which is no crop in the tables of A2809.'
            raise InputError(message, SetRow("fields", {"field": name, "rotation": ""}))
        if not start:
            message = f'The rotation of "{name}" has no first year. Give the crop year of its first crop.'
            raise InputError(message, SetRow("fields", {"field": name, "rotation_start": ""}))


def _without_crops(farm: FarmSnapshot, years: range) -> list[Problem]:
    """Return a warning of the fields whose crops run out before the plan does."""
    crops = {farm.field_names[place]: farm.agronomy.crops(place) for place in range(farm.fields.size)}
    names = [name for name, own in crops.items() if own.plantings and not all(map(own.grown, years))]
    message = f"Some years have no crop for {some(names)}, so no budget can be made."
    return [Problem(message, "Give each a rotation and its first year, or list its crops.")] if names else []


def _carried_over(farm: FarmSnapshot, last: YearPlan, terms: PlanTerms) -> list[Supply]:
    made = yearly_manure(farm, terms.year)
    return [each.carried_into(terms, left, made) for each, left in last.left.items()]


@dataclass(frozen=True)
class _YearSolver:
    farm: FarmSnapshot
    law: Law
    terms: PlanTerms
    sources: Sequence[Supply]
    earlier: Sequence[PlanLine]
    """From the kept plan."""
    planned: Sequence[PlanLine]
    """The new plan's lines so far, which the year must not break."""

    def solved(self, wishes: Wishes, years: range, progress: Progress | None, *, may_ask: bool) -> YearPlan:
        """Return the year's plan, with no ids. With `may_ask`, a later year that does not fit has its obstacles."""
        farm, terms = self.farm, self.terms
        passes = list(trial_passes(farm, terms, self.sources, today()))
        if not passes:
            raise InputError(
                f"No field is free in any window of crop year {terms.year} that is still to come. "
                "Check the year, the windows, the crops and the log."
            )
        passes, pinned = self._with_pinned_lines(passes, wishes)
        wishes = wishes._replace(pins=[*wishes.pins, *pinned])
        history, is_long = (
            [*self.earlier, *self.planned],
            len(years) > 1 or bool(farm.plan and len(farm.plan.years) > 1),
        )
        limits = PassLimits(
            self.law, farm, terms, self.sources, passes, history, shares_phosphorus=is_long, progress=progress
        )
        candidates, solution, lines = self._in_store(limits, wishes)
        baseline = nearest_first(candidates.allocation, candidates.distance)
        totals = _totals(candidates, solution.chosen), _totals(candidates, baseline)
        lines.sort(key=lambda each: (each.day, each.of.field))
        overflows = [overflow(each, _of_source(lines, n), terms.year, today()) for n, each in enumerate(self.sources)]
        found = YearPlan(terms, self.sources, lines, *totals, solution, candidates.room(solution.chosen), overflows)
        if terms.year != years[0] and not (may_ask and found.unplaced):
            return found
        obstacles = {each.unit: Obstacles(candidates, each.unit) for each in self.sources}
        stuck = [obstacles[unit] for unit in dict.fromkeys(each.unit for each in found.unplaced)]
        return replace(
            found,
            questions=[question for each in obstacles.values() for question in each.questions()],
            rules=[rule for each in stuck for rule in each.rules()],
            methods=[method for each in stuck for method in each.methods()],
        )

    def _with_pinned_lines(self, passes: list[TrialPass], wishes: Wishes) -> tuple[list[TrialPass], list[Pin]]:
        """Return `passes` with the kept plan's pinned lines in the place of their like, and a pin for each."""
        sources, windows = [each.name for each in self.sources], [each.name for each in self.terms.windows]
        pins = []
        for line in (each for each in wishes.kept if each.state is LineState.PINNED):
            source, field = self.farm.source_names.spelling(line.source), self.farm.field_names.place(line.field)
            if source not in sources or line.window not in windows or not 0 <= field < self.farm.fields.size:
                raise InputError(f'The pinned line "{line.id}" has lost its field, source or window. Free or bar it.')
            places = field, sources.index(source), windows.index(line.window)
            pins.append(pin := Pin(line.id, *places, line.method, line.rate, line.acres))
            day, amounts = max(line.day, today()), ("id", *amount_cells(line.unit, 0, 0))
            facts = {name: value for name, value in line.facts.items() if name not in amounts} | {"date": str(day)}
            passes = [each for each in passes if not pin.suits(each)]
            passes.append(TrialPass(*places, line.method, facts, OpenDays(day, day, day), on_standing_crop=False))
        return passes, pins

    def _in_store(self, limits: PassLimits, wishes: Wishes) -> tuple[Candidates, Solution, list[ChosenLine]]:
        """Solve until no line goes before its manure is there, as one may that must precede an early planting."""
        sources, windows = list(self.sources), [each.name for each in self.terms.windows]
        for _ in range(_TRIES):
            candidates, solution, lines = self._lawful(Candidates.within(limits, self.terms, sources, wishes))
            before = list(sources)
            for place, source in enumerate(before):
                early = [each for each in overdrawing(source, _of_source(lines, place)) if each.state is LineState.FREE]
                days = dict(source.needed_by) | {windows.index(each.window): each.day for each in early}
                sources[place] = replace(source, needed_by=tuple(days.items()))
            if sources == before:
                break
        return candidates, solution, lines

    def _lawful(self, candidates: Candidates) -> tuple[Candidates, Solution, list[ChosenLine]]:
        """Solve until every line passes its check.

        Passes that are each lawful alone can break a limit together. Their field then gets a single pass, and if
        that fails too, none this year.
        """
        single: set[int] = set()
        pinned = {pin.field for pin in candidates.wishes.pins}
        for _ in range(_TRIES):
            try:
                solution = solve(candidates.allocation)
            except PinsClashError:
                raise InputError(
                    f"The pins {some([pin.text for pin in candidates.wishes.pins])} cannot all be met. They take more "
                    "than a source has by then, or than a field may have in a window or a year. Change or drop one."
                ) from None
            lines = [_line(candidates, each) for each in solution.chosen.tolist()]
            lines, failing = self._checked(lines, candidates.wishes.kept, pinned)
            if not failing:
                return candidates, solution, lines
            candidates = candidates.restricted(single=failing, closed=failing & single - pinned)
            single |= failing
        names = some([self.farm.field_names[each] for each in sorted(failing)])
        raise InputError(
            f"No plan is given, since its lines for {names} fail their check. Bar those fields.", GiveOption("bars")
        )

    def _checked(
        self, lines: list[ChosenLine], kept: Sequence[PlanLine], pinned: set[int]
    ) -> tuple[list[ChosenLine], set[int]]:
        """Return the lines with their days and cautions, and with no needless tillage; and the failing fields.

        A line that fails so gets its tillage back, and then the day on which it was tried.
        """
        dated = _dated(lines, self.terms, self.sources, kept)
        bare = [
            each if "pre_tillage_in" in self.terms.facts or each.state is LineState.PINNED else _untilled(each)
            for each in dated
        ]
        found, failing = self._judged(bare, pinned)
        for safer in (dated, lines):
            changed = {
                place: safer[place]
                for place, each in enumerate(found)
                if not self._passes(each, pinned) and each.line.facts != safer[place].facts
            }
            if changed:
                bare = [changed.get(place, each) for place, each in enumerate(bare)]
                found, failing = self._judged(bare, pinned)
        return [replace(line, cautions=_cautions(each)) for line, each in zip(bare, found, strict=True)], failing

    def _judged(self, lines: Sequence[PlanLine], pinned: set[int]) -> tuple[list[JudgedLine], set[int]]:
        """Return `lines` judged, and the fields on which one of them fails or breaks an earlier year's."""
        fields = {each.field for each in lines}
        earlier, planned = ([each for each in some if each.field in fields] for some in (self.earlier, self.planned))
        found = judged(self.law, self.farm, [*earlier, *planned, *lines])[len(earlier) :]
        before, own = found[: len(planned)], found[len(planned) :]
        failed = [
            *(each for each in before if not each.holds),
            *(each for each in own if not self._passes(each, pinned)),
        ]
        return own, {self.farm.field_names.place(each.line.field) for each in failed}

    def _passes(self, found: JudgedLine, pinned: set[int]) -> bool:
        return found.holds and (not found.is_warned or self.farm.field_names.place(found.line.field) in pinned)


def _of_source(lines: Sequence[ChosenLine], place: int) -> list[ChosenLine]:
    return [each for each in lines if each.of.supply == place]


def _dated(
    lines: Sequence[ChosenLine], terms: PlanTerms, sources: Sequence[Supply], kept: Sequence[PlanLine]
) -> list[ChosenLine]:
    """Return `lines` on the days that their crews get to them, once their manure is there and before it overflows.

    A kept line keeps its day if it can. Each source is opened early, and high risk comes last.
    """
    days = {(each.field, each.window): each.day for each in kept}
    openers = {(each.window, each.source): n for n, each in reversed(list(enumerate(lines))) if not each.is_risky}

    def haul(line: ChosenLine, open_days: OpenDays) -> Haul:
        first, best, last = open_days
        if (day := days.get((line.field, line.window))) and first <= day <= last:
            first = best = last = day
        return Haul((line.window, line.unit), line.amount / terms.spreader(line.unit).day, best, first, last)

    def starts(open_days: Mapping[int, OpenDays]) -> dict[int, dt.date]:
        hauls = {n: haul(lines[n], each) for n, each in open_days.items()}
        order = sorted(
            hauls, key=lambda n: (hauls[n].last, lines[n].is_risky, n not in openers.values(), lines[n].of.supply)
        )
        return dict(zip(order, starting_days([hauls[place] for place in order]), strict=True))

    usual = starts({n: each.of.days for n, each in enumerate(lines)})
    taken, in_store = defaultdict[int, float](float), {}
    for n in sorted(usual, key=usual.__getitem__):
        own = lines[n].of
        in_store[n] = days_in_store(sources[own.supply], taken[own.supply], lines[n].amount, own.days)
        taken[own.supply] += lines[n].amount
    found = starts(in_store)
    return [replace(each, facts={**each.facts, "date": str(found[place])}) for place, each in enumerate(lines)]


def _untilled(line: ChosenLine) -> ChosenLine:
    return replace(line, facts={**line.facts, "pre_tillage_in": 0})


def _cautions(found: JudgedLine) -> tuple[Provision, ...]:
    """Return a line's cautions, but for the warnings on ground that it keeps off."""
    return tuple(
        each
        for each, lines in found.results.remarks.items()
        if each.kind is Kind.CAUTION and lines[found.place] and (found.is_warned or not is_warning(each))
    )


def _line(candidates: Candidates, column: int) -> ChosenLine:
    limits, place, rate = candidates.limits, candidates.place.item(column), candidates.rate.item(column)
    each = limits.passes[place]
    is_pinned = any(pin.suits(each) and pin.rate in (None, rate) for pin in candidates.wishes.pins)
    takes = limits.takes(place, rate, is_pinned=is_pinned)
    numbers = limits.page.rows.given(zone_number).low[limits.zones(place)][takes]
    return ChosenLine(
        each.facts | amount_cells(candidates.sources[each.supply].unit, rate, candidates.acres.item(column)),
        candidates.terms.windows[each.window].name,
        LineState.PINNED if is_pinned else LineState.FREE,
        int(candidates.farm.entries.max(initial=0)),
        of=each,
        miles=candidates.miles.item(column),
        is_risky=limits.is_risky.item(place),
        ground=limits.evaluation.stated.zones.shapes[numbers[~np.isnan(numbers)].astype(np.int64)],
    )


def _numbered(lines: Sequence[ChosenLine], kept: KeptPlan | None, taken: set[str]) -> list[ChosenLine]:
    """Return a year's `lines` with ids, but none of `taken`. An id that any version has had stays with its field.

    A line takes that of the kept line in its window, or else of one from its source.
    """
    had = [each for each in (kept.all_lines if kept else ()) if each.id not in taken]
    ids = dict[int, str]()
    for key in (attrgetter("year", "field", "window"), attrgetter("year", "field", "source")):
        spare = {key(each): each.id for each in had if each.id not in ids.values()}
        ids |= {n: spare.pop(key(each)) for n, each in enumerate(lines) if n not in ids and key(each) in spare}
    used = {*taken, *(each.id for each in had), *(kept.used_ids if kept else ())}
    free = (id_ for line in lines[:1] for number in count(1) if (id_ := f"plan {line.year}-{number}") not in used)
    return [replace(each, facts={"id": ids.get(n) or next(free), **each.facts}) for n, each in enumerate(lines)]


def _totals(candidates: Candidates, chosen: Ints) -> HaulingTotals:
    problem, sizes = candidates.allocation, np.array([SIZES[each.unit] for each in candidates.sources])
    return HaulingTotals(
        (problem.hauled(chosen)[:, -1] / sizes).round(1).tolist(),
        problem.value(chosen),
        float(candidates.miles[chosen].sum()),
        float(candidates.cost[chosen].sum()),
    )
