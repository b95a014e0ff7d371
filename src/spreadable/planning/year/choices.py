"""The lawful passes at every rate that a spreader can be set to, with what each is worth."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spreadable.errors import InputError
from spreadable.facts import work
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.amounts import GALLONS_IN_A_TON
from spreadable.logic.columns import Floats, Ints
from spreadable.logic.ranges import Range
from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Practice, Spreading
from spreadable.planning.year.allocation import Allocation
from spreadable.planning.year.passes import Pass
from spreadable.planning.year.pins import Pin
from spreadable.planning.year.room import Room
from spreadable.planning.year.supplies import Supply
from spreadable.planning.year.terms import Spreader, Terms

SIZES = {"gal": 1e-5, "ton": 1e-5 * sum(GALLONS_IN_A_TON) / 2}
"""The solver counts all manure in hundreds of thousands of gallons."""
_NUTRIENTS = ("n", "p2o5", "k2o")
_LEAST_ACRES = 0.5


@dataclass(frozen=True)
class Choices:
    """Each array has a value for each column."""

    farm: FarmSnapshot
    terms: Terms
    sources: Sequence[Supply]
    room: Room
    pins: Sequence[Pin]
    place: Ints
    """Among the room's passes."""
    rate: Floats
    acres: Floats
    share: Floats

    @classmethod
    def within(
        cls,
        room: Room,
        farm: FarmSnapshot,
        terms: Terms,
        sources: Sequence[Supply],
        pins: Sequence[Pin],
        barred: Collection[int],
    ) -> "Choices":
        columns = [np.zeros((4, 0))]
        for place, each in enumerate(room.passes):
            if each.method in terms.methods and each.field not in barred:
                pinned = [pin.rate for pin in pins if pin.rate and pin.suits(each)]
                columns.append(_columns(room, place, terms.spreader(sources[each.supply].unit), pinned))
        places, *rest = np.concatenate(columns, axis=1)
        return cls(farm, terms, sources, room, pins, places.astype(np.int64), *rest)

    def of_passes(self, values: Sequence[float]) -> Floats:
        return np.array(values)[self.place]

    @property
    def quantity(self) -> Floats:
        """In gallons or tons."""
        return self.rate * self.acres

    @cached_property
    def distance(self) -> Floats:
        miles = [each.miles(self.farm, self.terms) for each in self.sources]
        return self.of_passes([miles[each.supply][each.field] for each in self.room.passes])

    @cached_property
    def miles(self) -> Floats:
        """Driven, there and back."""
        loads = [self.terms.spreader(self.sources[each.supply].unit).load for each in self.room.passes]
        return 2 * self.distance * self.quantity / self.of_passes(loads)

    @cached_property
    def allocation(self) -> Allocation:
        passes, practice = self.room.passes, self.farm.agronomy.practice(self.farm.settings)
        field, source, window = np.array([(each.field, each.supply, each.window) for each in passes])[self.place].T
        sizes, acres = np.array([SIZES[each.unit] for each in self.sources]), np.zeros(self.farm.fields.size)
        np.maximum.at(acres, field, self.acres)
        needs = np.zeros((len(acres), len(_NUTRIENTS)))
        for own, place in {each.field: place for place, each in enumerate(passes)}.items():
            needs[own] = list(_needs(self.room.evaluation.budget(place, self.terms.year)))
        delay = read_settings(self.terms.facts).get(work.incorporation_hours)
        contents = [_contents(each, self.sources[each.supply], practice, delay) for each in passes]
        return Allocation(
            *(field, source, window, self.quantity * sizes[source], self.share),
            cost=self.miles * self.terms.figures.cost_per_mile + self.acres * self.terms.figures.cost_per_acre,
            pounds=np.array(contents)[self.place] * self.quantity[:, None],
            is_risky=self.room.is_risky[self.place],
            needs=needs * acres[:, None],
            prices=np.array(self.terms.prices),
            arrived=np.array([each.by_each_window(self.terms) for each in self.sources]) * sizes[:, None],
            capacity=np.array([each.capacity for each in self.sources]) * sizes,
            pins=list(map(self._pinned, self.pins)),
        )

    def _pinned(self, pin: Pin) -> Ints:
        suited = [
            place
            for place, each in enumerate(self.room.passes)
            if pin.suits(each) and each.method in self.terms.methods
        ]
        columns = np.flatnonzero(np.isin(self.place, suited) & (self.rate == (pin.rate or self.rate)))
        if len(columns):
            return columns
        if not suited:
            raise InputError(
                f'The pin "{pin.text}" names no pass that the field can have. Its crop or its log may close the window.'
            )
        rows = self.room.runs.rows(np.array(suited))
        best = rows[np.lexsort((-self.room.acres[rows], -self.room.page.max_rate.value[rows]))[0]].item()
        limit, spreader = self.room.page.max_rate[best], f"{self.room.least[best]:,g} to {self.room.most[best]:,g}"
        law = (
            "No rule caps it"
            if limit.value is None
            else f"By {limit.citation}, at most {limit.value:,g} {limit.unit} is sure to be lawful"
        )
        raise InputError(
            f'The pin "{pin.text}" cannot be met. {law}, and the spreader runs from {spreader}. Change or drop the pin.'
        )


def _columns(room: Room, place: int, spreader: Spreader, pinned: Sequence[float]) -> Floats:
    """A rate covers the zones that can take it, so a little thin soil does not hold back the rest of a field."""
    zones, step = room.zones(place), spreader.step
    steps = np.arange(math.ceil(spreader.least / step - 1e-9), math.floor(room.highest[zones].max() / step + 1e-9) + 1)
    rates = np.union1d((steps * step).round(6), [rate for rate in pinned if rate >= spreader.least])
    takes = room.highest[zones] >= rates[:, None]
    acres = np.floor((takes @ room.acres[zones]).round(6) * 10) / 10
    yearly = np.where(takes, room.in_the_year[zones], np.inf).min(axis=1)
    shares = np.minimum(rates / np.maximum(np.floor(yearly / step) * step, rates), 1)
    return np.array([np.full(len(rates), place), rates, acres, shares])[:, acres >= _LEAST_ACRES]


def _contents(each: Pass, source: Supply, practice: Practice, delay: object) -> list[float]:
    """The pounds that are sure to be available in a gallon or a ton."""
    tilled = delay if isinstance(delay, Range) else Range.exactly(0)
    hours = {"injected": Range.exactly(0), "incorporated": tilled, "surface": Range.exactly(math.inf)}[each.method]
    spreading = Spreading((), each.day, source.name, (source.form,), Range(), Range(), hours)
    found = (manure.content(nutrient, spreading, practice) for nutrient in _NUTRIENTS)
    return [content.per_unit.low / (1 if content.in_tons else 1_000) for content in found]


def _needs(budget: Budget) -> Iterator[float]:
    """The pounds an acre that the crop is sure still to need."""
    yield max((budget.n_recommended - budget.other_n - budget.manure_n).low, 0)
    for nutrient in _NUTRIENTS[1:]:
        yield max((budget.recommended(nutrient) - budget.applied(nutrient)).low, 0)
