"""One crop year, solved again and again until its lines pass their check together and their manure is there."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.farm.kept_plan import LineState, PlanLine, amount_cells
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.runs import zone_number
from spreadable.law.books import Law
from spreadable.law.rule import Kind, Provision
from spreadable.logic.columns import Ints
from spreadable.phrases import some
from spreadable.planning.kept_lines import JudgedLine, as_hauls, is_warning, judged
from spreadable.planning.year.allocation import PinsClashError, nearest_first
from spreadable.planning.year.candidates import SIZES, Candidates, Pin, Wishes
from spreadable.planning.year.line_dates import dated, overdrawing
from spreadable.planning.year.obstacles import Obstacles
from spreadable.planning.year.plan_results import ChosenLine, HaulingTotals, YearPlan
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.solver import Solution, solve
from spreadable.planning.year.supplies import Supply, less_placed
from spreadable.planning.year.trial_passes import OpenDays, PassLimits, TrialPass, trial_passes
from spreadable.progress import Progress

_TRIES = 6


class YearSolver(Struct, frozen=True, dict=True):
    farm: FarmSnapshot
    law: Law
    terms: PlanTerms
    sources: Sequence[Supply]
    earlier: Sequence[PlanLine]
    """The kept plan's lines of earlier years that are still to be hauled."""
    years_before: Sequence[YearPlan]
    """The new plan so far, which the year must not break."""
    today: dt.date

    @cached_property
    def planned(self) -> list[PlanLine]:
        return [line for year in self.years_before for line in year.lines]

    def solved(self, wishes: Wishes, *, is_one_of_several: bool, progress: Progress | None) -> YearPlan:
        """Return the year's plan, with no ids. A year that is one of several gets only its share of the P2O5."""
        farm, terms = self.farm, self.terms
        passes = list(trial_passes(farm, terms, self.sources, self.today))
        if not passes:
            raise InputError(
                f"No field is free in any window of crop year {terms.year} that is still to come. "
                "Check the year, the windows, the crops and the log."
            )
        passes, pinned = self._with_pinned_lines(passes, wishes)
        wishes = wishes._replace(pins=[*wishes.pins, *pinned])
        history = [*self.earlier, *self.planned]
        limits = PassLimits(
            self.law, farm, terms, self.sources, passes, history, shares_phosphorus=is_one_of_several, progress=progress
        )
        candidates, solution, lines = self._in_store(limits, wishes)
        baseline = nearest_first(candidates.allocation, candidates.distance)
        totals = _totals(candidates, solution.chosen), _totals(candidates, baseline)
        lines.sort(key=lambda each: (each.day, each.of.field))
        overflows = [each.overflow(self.today) for each in less_placed(self.sources, as_hauls(farm, lines))]
        found = YearPlan(terms, self.sources, lines, *totals, solution, candidates.room(solution.chosen), overflows)
        if self.years_before and (not found.unplaced or any(each.unplaced for each in self.years_before)):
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
        """Return `passes` with each pinned line of the kept plan replacing the pass it matches, and a pin for each."""
        sources, windows = [each.name for each in self.sources], [each.name for each in self.terms.windows]
        pins = []
        for line in (each for each in wishes.kept if each.state is LineState.PINNED):
            source, field = self.farm.source_names.spelling(line.source), self.farm.field_names.place(line.field)
            if source not in sources or line.window not in windows or not 0 <= field < self.farm.fields.size:
                raise InputError(f'The pinned line "{line.id}" has lost its field, source or window. Free or bar it.')
            places = field, sources.index(source), windows.index(line.window)
            pins.append(pin := Pin(line.id, *places, line.method, line.rate, line.acres))
            day, amounts = max(line.day, self.today), ("id", *amount_cells(line.unit, 0, 0))
            facts = {name: value for name, value in line.facts.items() if name not in amounts} | {"date": str(day)}
            passes = [each for each in passes if not pin.suits(each)]
            passes.append(TrialPass(*places, line.method, facts, OpenDays(day, day, day), on_standing_crop=False))
        return passes, pins

    def _in_store(self, limits: PassLimits, wishes: Wishes) -> tuple[Candidates, Solution, list[ChosenLine]]:
        """Solve until no line is dated before its source holds the manure, as an early planting can force."""
        sources, windows = list(self.sources), [each.name for each in self.terms.windows]
        for _ in range(_TRIES):
            candidates, solution, lines = self._lawful(Candidates.within(limits, self.terms, sources, wishes))
            before = [each.needed_by for each in sources]
            for place, source in enumerate(sources):
                early = overdrawing(source, [each for each in lines if each.of.supply == place])
                days = {windows.index(each.window): each.day for each in early if each.state is LineState.FREE}
                sources[place] = replace(source, needed_by={**source.needed_by, **days})
            if [each.needed_by for each in sources] == before:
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

        A line that fails without pre-tillage gets it back. If it still fails, it returns to its trial pass's day.
        """
        on_their_days = dated(lines, self.sources, kept)
        bare = [
            each if "pre_tillage_in" in self.terms.facts or each.state is LineState.PINNED else _untilled(each)
            for each in on_their_days
        ]
        found, failing = self._judged(bare, pinned)
        for safer in (on_their_days, lines):
            changed = {
                place: safer[place]
                for place, each in enumerate(found)
                if not self._passes(each, pinned) and each.line.facts != safer[place].facts
            }
            if changed:
                bare = [changed.get(place, each) for place, each in enumerate(bare)]
                found, failing = self._judged(bare, pinned)
        pairs = zip(bare, found, strict=True)
        return [replace(line, cautions=_cautions(each), terms=each.terms) for line, each in pairs], failing

    def _judged(self, lines: Sequence[PlanLine], pinned: set[int]) -> tuple[list[JudgedLine], set[int]]:
        """Return `lines` judged, and the fields on which one of them fails or breaks an earlier year's."""
        fields = {each.field for each in lines}
        earlier, planned = ([each for each in some if each.field in fields] for some in (self.earlier, self.planned))
        found = judged(self.law, self.farm, [*earlier, *planned, *lines], self.terms)[len(earlier) :]
        before, own = found[: len(planned)], found[len(planned) :]
        failed = [
            *(each for each in before if not each.holds),
            *(each for each in own if not self._passes(each, pinned)),
        ]
        return own, {self.farm.field_names.place(each.line.field) for each in failed}

    def _passes(self, found: JudgedLine, pinned: set[int]) -> bool:
        return found.holds and (not found.is_warned or self.farm.field_names.place(found.line.field) in pinned)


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


def _totals(candidates: Candidates, chosen: Ints) -> HaulingTotals:
    problem, sizes = candidates.allocation, np.array([SIZES[each.unit] for each in candidates.sources])
    return HaulingTotals(
        (problem.hauled(chosen)[:, -1] / sizes).round(1).tolist(),
        problem.value(chosen),
        float(candidates.miles[chosen].sum()),
        float(candidates.cost[chosen].sum()),
    )
