"""The passes that the solver chooses among: each at every rate that it may have, with its cost and its worth."""

import datetime as dt
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.facts import records, work
from spreadable.farm.herd import source_figure
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.amounts import GALLONS_IN_A_TON
from spreadable.land.site import MILE
from spreadable.logic.columns import Floats, Ints, Mask, name_key
from spreadable.logic.ranges import Range
from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Practice, Spreading
from spreadable.planning.year.allocation import Allocation
from spreadable.planning.year.plan_terms import PlanTerms, Spreader
from spreadable.planning.year.supplies import Supply
from spreadable.planning.year.trial_passes import PassLimits, TrialPass

SIZES = {"gal": 1e-5, "ton": 1e-5 * sum(GALLONS_IN_A_TON) / 2}
"""Factors from gallons and tons to the solver's one unit, which is 100,000 gallons."""
_NUTRIENTS = ("n", "p2o5", "k2o")
_RATE, _ACRES = 1, 2
"""Rows of the array that `_columns` returns."""
_LEAST_ACRES = 0.5
_WORTH_THE_TRIP = (5, 0.25)
"""The acres, or the share of its field, that a pass must cover unless it is pinned."""
_ON_THIN_SOIL, _ON_HIGH_RISK = 0.8, 0.6
"""The weight of manure placed on thin soil and on high-risk fields, so that they come last (NR 151.075(6))."""
_KEEPING_A_LINE = 40
"""Dollars an acre that a change must gain before it replaces a line of the kept plan."""


class Pin(Struct, frozen=True):
    """A pass that a field must have. Whatever is None is left to the plan."""

    text: str
    field: int
    supply: int | None = None
    window: int | None = None
    method: str | None = None
    rate: float | None = None
    acres: float = math.inf
    """The most acres that the pass covers."""

    def suits(self, each: TrialPass) -> bool:
        pairs = ((self.supply, each.supply), (self.window, each.window), (self.method, each.method))
        return self.field == each.field and all(wanted in (None, own) for wanted, own in pairs)


def read_pin(text: str, farm: FarmSnapshot, terms: PlanTerms, sources: Sequence[Supply]) -> Pin:
    """Read "FIELD", or "FIELD=Main pit,fall,injected,12000" with any of those in any order."""
    name, _, rest = text.rpartition("=") if "=" in text.lstrip("=") else (text, "", "")
    supplies, windows = [each.name for each in sources], [each.name for each in terms.windows]
    pin = Pin(text, farm.places_of([name.strip()])[0])
    for part in filter(None, map(name_key, re.split(r",(?!\d{3}\b)", rest))):
        if (source := farm.source_names.spelling(part)) in supplies:
            pin = replace(pin, supply=supplies.index(source))
        elif part in windows:
            pin = replace(pin, window=windows.index(part))
        elif part in terms.methods:
            pin = replace(pin, method=part)
        elif re.fullmatch(r"[1-9][\d,]*(\.\d+)?", part):
            pin = replace(pin, rate=float(part.replace(",", "")))
        else:
            choices = ", ".join([*supplies, *windows, *terms.methods])
            raise InputError(f'In the pin "{text}", "{part}" is not a rate, or one of {choices}.')
    return pin


class Wishes(NamedTuple):
    """What the user and the kept plan ask of one year."""

    pins: Sequence[Pin] = ()
    closed: Collection[tuple[int, str]] = ()
    """The (field index, window name) pairs that may have no pass."""
    kept: Sequence[PlanLine] = ()
    """The lines to prefer."""


class Candidates(Struct, frozen=True, dict=True):
    """A column is one pass at one rate, and each array has a value for each column."""

    farm: FarmSnapshot
    terms: PlanTerms
    sources: Sequence[Supply]
    limits: PassLimits
    wishes: Wishes
    place: Ints
    """The index of each column's pass in `limits.passes`."""
    rate: Floats
    acres: Floats
    share: Floats
    """Each column's share of its field's yearly limit."""
    thin_share: Floats
    """The share of each column's acres that is on thin soil."""

    @classmethod
    def within(cls, limits: PassLimits, terms: PlanTerms, sources: Sequence[Supply], wishes: Wishes) -> Self:
        """Build the columns. If several methods can put one rate on the same acres, offer the one that keeps most N."""
        farm, columns = limits.evaluation.farm, [np.zeros((5, 0))]
        asked = {(farm.field_names.place(each.field), each.method) for each in wishes.kept}
        pins = defaultdict[int, list[Pin]](list)
        for pin in wishes.pins:
            pins[pin.field].append(pin)
        spreaders = [terms.spreader(each.unit) for each in sources]
        arrived = [each.by_each_window() for each in sources]
        offered = defaultdict[object, list[tuple[Floats, Floats]]](list)
        for place, each in enumerate(limits.passes):
            if each.method not in terms.methods or (each.field, terms.windows[each.window].name) in wishes.closed:
                continue
            suiting = [pin for pin in pins[each.field] if pin.suits(each)]
            pinned = {pin.rate: pin.acres for pin in suiting if pin.rate}
            advised = limits.advised[limits.zones(place)]
            is_wanted = (each.field, each.method) in asked or any(pin.method for pin in suiting)
            better = [] if is_wanted else offered[each.field, each.supply, each.window]
            if not pinned and any((advised <= rates).all() for rates, _ in better):
                continue
            own = _columns(limits, place, spreaders[each.supply], pinned)
            source = sources[each.supply]
            most = max(source.capacity, source.held(each.days.first))  # To wait for more is to let it overflow.
            held = min(arrived[each.supply][each.window], most)
            covers_a_part = own.size and own[_RATE].min() * own[_ACRES].max() > held
            if covers_a_part and not pinned:
                own[_ACRES] = np.minimum(own[_ACRES], np.floor(held / own[_RATE] * 10) / 10)
                own = own[:, own[_ACRES] >= _LEAST_ACRES]
            if not suiting:
                own = own[:, own[_RATE] * own[_ACRES] <= most + 1e-6]
                acres, share = _WORTH_THE_TRIP
                own = own[:, own[_ACRES] >= min(acres, share * limits.acres[limits.zones(place)].sum())]
            for _, other in better:
                is_matched = (own[_RATE, :, None] == other[_RATE]) & (own[_ACRES, :, None] <= other[_ACRES])
                own = own[:, ~is_matched.any(axis=1)]
            columns.append(own)
            offered[each.field, each.supply, each.window].append((advised, own))
        places, *rest = np.concatenate(columns, axis=1)
        return cls(farm, terms, sources, limits, wishes, places.astype(np.int64), *rest)

    def restricted(self, single: Collection[int], closed: Collection[int]) -> Self:
        """Return the candidates with only one pass for each of the `single` fields, and none for the `closed`."""
        fields = self.of_passes([each.field for each in self.limits.passes])
        kept, share = ~np.isin(fields, list(closed)), np.where(np.isin(fields, list(single)), 1, self.share)
        arrays = (each[kept] for each in (self.rate, self.acres, share, self.thin_share))
        return type(self)(self.farm, self.terms, self.sources, self.limits, self.wishes, self.place[kept], *arrays)

    def of_passes(self, values: Sequence[float]) -> Floats:
        return np.array(values)[self.place]

    @property
    def quantity(self) -> Floats:
        """In gallons or tons."""
        return self.rate * self.acres

    @cached_property
    def distance(self) -> Floats:
        miles = [_miles(self.farm, self.terms, each.name) for each in self.sources]
        return self.of_passes([miles[each.supply][each.field] for each in self.limits.passes])

    @cached_property
    def miles(self) -> Floats:
        """The miles driven for each column, over all its loads, there and back."""
        sizes = [self.terms.spreader(each.unit).load for each in self.sources]
        loads = [sizes[each.supply] for each in self.limits.passes]
        return 2 * self.distance * self.quantity / self.of_passes(loads)

    @cached_property
    def cost(self) -> Floats:
        """Dollars to haul and to spread."""
        return self.miles * self.terms.figures.cost_per_mile + self.acres * self.terms.figures.cost_per_acre

    def room(self, chosen: Ints) -> list[float]:
        """Return how much more of each source the fields could take, beside the `chosen` columns."""
        p, windows = self.allocation, len(self.terms.windows)
        shares, amounts = np.zeros((2, len(p.needs), windows))
        sources, slots = np.full(shares.shape, -1), (p.field[chosen], p.window[chosen])
        shares[slots], amounts[slots], sources[slots] = p.share[chosen], self.quantity[chosen], p.source[chosen]
        own = p.field, p.window
        fits = (sources[own] == p.source) | (sources[own] < 0)
        fits &= shares.sum(axis=1)[p.field] - shares[own] + p.share <= 1 + 1e-9
        gains = np.zeros((len(self.sources), len(p.needs)))
        np.maximum.at(gains, (p.source[fits], p.field[fits]), (self.quantity - amounts[own])[fits])
        return list(gains.sum(axis=1).tolist())

    @cached_property
    def _is_kept(self) -> Mask:
        """Whether each column is a line of the kept plan."""
        place, spelling = self.farm.field_names.place, self.farm.source_names.spelling
        kept, windows = self.wishes.kept, self.terms.windows
        rates = {(place(each.field), spelling(each.source), each.window, each.method): each.rate for each in kept}
        keys = (
            (each.field, self.sources[each.supply].name, windows[each.window].name, each.method)
            for each in self.limits.passes
        )
        return np.asarray(self.of_passes([rates.get(key, 0) for key in keys]) == self.rate)

    @cached_property
    def allocation(self) -> Allocation:
        passes, practice = self.limits.passes, self.farm.agronomy.practice(self.farm.settings)
        field, source, window = np.array([(each.field, each.supply, each.window) for each in passes])[self.place].T
        sizes, acres = np.array([SIZES[each.unit] for each in self.sources]), np.zeros(self.farm.fields.size)
        np.maximum.at(acres, field, self.acres)
        needs = np.zeros((len(acres), len(_NUTRIENTS)))
        for own, budget in self.limits.budgets.items():
            needs[own] = list(_needs(budget))
        delay = read_settings(self.terms.facts).get(work.incorporation_hours)
        content = cache(lambda supply, method, day: _contents(self.sources[supply], method, day, practice, delay))
        contents = [content(each.supply, each.method, each.days.best) for each in passes]
        return Allocation(
            *(field, source, window, self.quantity * sizes[source], self.share),
            cost=self.cost - _KEEPING_A_LINE * self.acres * self._is_kept,
            pounds=np.array(contents)[self.place] * self.quantity[:, None],
            weight=np.where(self.limits.is_risky[self.place], _ON_HIGH_RISK, 1 - (1 - _ON_THIN_SOIL) * self.thin_share),
            needs=needs * acres[:, None],
            prices=np.array(self.terms.prices),
            arrived=np.array([each.by_each_window() for each in self.sources]) * sizes[:, None],
            capacity=np.array([each.capacity for each in self.sources]) * sizes,
            pins=list(map(self._pinned, self.wishes.pins)),
            kept=np.flatnonzero(self._is_kept).tolist(),
        )

    def _pinned(self, pin: Pin) -> Ints:
        suited = [
            place
            for place, each in enumerate(self.limits.passes)
            if pin.suits(each) and each.method in self.terms.methods
        ]
        columns = np.flatnonzero(np.isin(self.place, suited) & (self.rate == (pin.rate or self.rate)))
        if len(columns):
            return columns
        if not suited:
            raise InputError(
                f'The pin "{pin.text}" names no pass that the field can have. Its crop or its log may close the window.'
            )
        rows = self.limits.runs.rows(np.array(suited))
        best = rows[np.lexsort((-self.limits.acres[rows], -self.limits.page.max_rate.value[rows]))[0]].item()
        limit = self.limits.page.max_rate[best]
        spreader = f"{self.limits.least[best]:,g} to {self.limits.most[best]:,g}"
        law = (
            "No rule caps it"
            if limit.value is None
            else f"By {limit.citation}, at most {limit.value:,g} {limit.unit} is sure to be lawful"
        )
        if not pin.rate and self.limits.lawful[rows].any():
            raise InputError(f'The pin "{pin.text}" asks for more than the crop can use. To insist, give it a rate.')
        raise InputError(
            f'The pin "{pin.text}" cannot be met. {law}, and the spreader runs from {spreader}. Change or drop the pin.'
        )


def _columns(limits: PassLimits, place: int, spreader: Spreader, pinned: Mapping[float, float]) -> Floats:
    """Return a pass's columns, with a row for each array of `Candidates`. `pinned` maps a rate to its most acres.

    A rate covers the zones that can take it, and a pinned one need only be lawful.
    """
    zones, step = limits.zones(place), spreader.step
    advised, sizes = limits.advised[zones], limits.acres[zones]
    rates = np.arange(math.ceil(spreader.least / step - 1e-9), math.floor(advised.max() / step + 1e-9) + 1) * step
    rates = rates.round(6)
    takes, yearly = advised >= rates[:, None], limits.in_the_year[zones]
    if pinned:
        rates = np.array([*np.setdiff1d(rates, list(pinned)), *(rate for rate in pinned if rate >= spreader.least)])
        takes = np.reshape([limits.takes(place, rate, is_pinned=rate in pinned) for rate in rates], (-1, len(sizes)))
        is_over = np.isin(rates, list(pinned))[:, None] & (rates[:, None] > yearly)
        yearly = np.where(is_over, limits.lawful_in_the_year[zones], yearly)
    acres = np.minimum(np.floor((takes @ sizes).round(6) * 10) / 10, [pinned.get(rate, math.inf) for rate in rates])
    most = np.floor(np.where(takes, yearly, np.inf).min(axis=1) / step + 1e-9) * step
    thin = takes @ (sizes * limits.is_thin[zones]) / np.maximum(takes @ sizes, _LEAST_ACRES)
    columns = np.array([np.full(len(rates), place), rates, acres, rates / np.maximum(most, rates), thin])
    return columns[:, acres >= _LEAST_ACRES]


def _miles(farm: FarmSnapshot, terms: PlanTerms, source: str) -> Floats:
    """Return the miles to each field by road, one way. A source with no place is taken to stand amid the fields."""
    miles = np.full(farm.fields.size, float(terms.figures.unmapped_miles))
    if len(centres := shapely.centroid(farm.site.fields.shapes)):
        place = shapely.centroid(shapely.multipoints(centres))
        north, east = (source_figure(farm, source, fact) for fact in (records.latitude, records.longitude))
        if north and east:
            from spreadable.files.maps.projections import DEGREES, STATE, moved_points  # Loads PROJ.

            place = shapely.Point(moved_points(np.array([[east, north]]), DEGREES, STATE)[0])
        miles[: len(centres)] = shapely.distance(place, centres) / MILE * terms.figures.road_factor
    return miles


def _contents(source: Supply, method: str, day: dt.date, practice: Practice, delay: object) -> list[float]:
    """Return the pounds that are sure to be available in a gallon or a ton."""
    tilled = delay if isinstance(delay, Range) else Range.exactly(0)
    hours = {"injected": Range.exactly(0), "incorporated": tilled, "surface": Range.exactly(math.inf)}[method]
    spreading = Spreading((), day, source.name, (source.form,), Range(), Range(), hours)
    found = (manure.content(nutrient, spreading, practice) for nutrient in _NUTRIENTS)
    return [content.per_unit.low / (1 if content.in_tons else 1_000) for content in found]


def _needs(budget: Budget) -> Iterator[float]:
    """Return the pounds an acre that the crop is sure still to need."""
    yield max((budget.n_recommended - budget.other_n - budget.manure_n).low, 0)
    for nutrient in _NUTRIENTS[1:]:
        yield max((budget.recommended(nutrient) - budget.applied(nutrient)).low, 0)
