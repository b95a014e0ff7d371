"""A new plan: its lines, and what each year comes to."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import median

from msgspec import Struct, field
from msgspec.structs import replace

from spreadable.errors import Problem
from spreadable.evaluate.assumptions import GOOD_DAY, Assumptions
from spreadable.farm.kept_plan import Cells, PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import Shapes
from spreadable.law.books import Law
from spreadable.law.rule import Provision
from spreadable.planning.fertilizer import Purchase, planned_budgets
from spreadable.planning.year.obstacles import Obstacle
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.solver import Solution
from spreadable.planning.year.supplies import Overflow, Supply
from spreadable.planning.year.trial_passes import TrialPass

FITS = 0.01
"""A source fits if no more than this share of it is left, since round rates seldom come out even."""


class ChosenLine(PlanLine, frozen=True, kw_only=True):
    """A line of a new plan, with what the planner knows of it."""

    of: TrialPass
    miles: float
    is_risky: bool
    ground: Shapes
    """The zones that it covers, if its field is mapped."""
    cautions: tuple[Provision, ...] = ()
    terms: Cells = field(default_factory=dict)
    """As a `JudgedLine` has them."""


class HaulingTotals(Struct, frozen=True):
    """What one way to haul a year's manure comes to."""

    placed: Sequence[float]
    """The gallons or tons placed from each source."""
    value: float
    """Dollars of fertilizer saved."""
    miles: float
    cost: float


class YearPlan(Struct, frozen=True):
    terms: PlanTerms
    sources: Sequence[Supply]
    lines: Sequence[ChosenLine]
    totals: HaulingTotals
    nearest_first: HaulingTotals
    solution: Solution
    room: Sequence[float]
    """How much more of each source the fields could take."""
    overflows: Sequence[Overflow | None]
    """Each source's overflow, if any, once the lines are hauled on their days."""
    questions: Sequence[Obstacle] = ()
    """Set for the first year and the first with unplaced manure. `rules` and `methods` cover only unplaced manure."""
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
        return {each: left for (each, left), room in lefts if left > max(FITS * each.total, room)}

    @property
    def acres_to_find(self) -> dict[Supply, float]:
        """The extra acres needed for each source's `unplaced` manure."""
        return {
            source: acres_for(left, source, [each for each in self.lines if each.source == source.name])
            for source, left in self.unplaced.items()
        }


class Plan(Struct, frozen=True, dict=True):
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
    def applications(self) -> list[ChosenLine]:
        """The lines with their `terms` among their facts, so that a check can judge them as a log."""
        return [replace(each, facts={**each.facts, **each.terms}) for each in self.lines]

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
        budgets = planned_budgets(self.farm, [*self.earlier, *self.lines], terms, terms[0].settings)
        return [purchase for each in budgets for purchase in each.purchases]


def acres_for(amount: float, source: Supply, lines: Sequence[PlanLine]) -> float:
    """Return the acres that `amount` needs, at the usual rate of a source's `lines` or else the spreader's greatest."""
    return amount / median([each.rate for each in lines] or [source.terms.spreader(source.unit).most])
