"""Every pass that might be planned, and the highest rate that the law and good agronomy give it on each zone."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.evaluate.assumptions import GOOD_DAY, Assumptions
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs, Relation
from spreadable.evaluate.layering import for_every_row, layer, over
from spreadable.evaluate.results import Results
from spreadable.facts import crop, soil, work
from spreadable.facts.row import Row, each_row
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_rows
from spreadable.law.books import Law
from spreadable.law.budget_terms import n_advised, n_dose
from spreadable.law.common import n_in_year
from spreadable.law.nr151.general import RANKED_WITHIN
from spreadable.law.running_totals import WEEK, Period
from spreadable.logic.columns import Floats, Ints, Mask
from spreadable.logic.units import FEET, date_of
from spreadable.nutrients.budget import ROTATION_YEARS, Budget
from spreadable.nutrients.budget_inputs import Crops, Planting
from spreadable.nutrients.nitrogen import LEGUME_CAPS
from spreadable.nutrients.tables import CROPS, PERENNIALS
from spreadable.planning.kept_lines import as_cells, from_today, usual_cells, warned
from spreadable.planning.year.plan_terms import DAY, METHODS, PlanTerms, Window
from spreadable.planning.year.supplies import Supply
from spreadable.progress import Progress

_OF_THE_WEATHER = {"soil_condition": ("frozen", "snow_in", "saturated"), "rain_24h_in": ("runoff_forecast",)}
_LEGUME_CLAIM = 0.25
"""A legume year's claim on the rotation's phosphorus, where that of a crop that needs N is 1."""
_WINTER_GRAINS = ("wheat", "rye", "triticale")
_SOWN_BY = (10, 10)
"""The month and day by which a winter grain with no planting date is taken to be sown."""


class OpenDays(NamedTuple):
    """When a pass may go. It is tried on the `best` day."""

    first: dt.date
    best: dt.date
    last: dt.date


class TrialPass(Struct, frozen=True):
    """A source on a field, in a window, by a method. `field`, `supply` and `window` are indices."""

    field: int
    supply: int
    window: int
    method: str
    facts: dict[str, object]
    """Its row in a log, but for the amounts."""
    days: OpenDays
    on_standing_crop: bool
    """Whether hay or a winter grain stands there, which a heavy pass would smother."""


def trial_passes(
    farm: FarmSnapshot, terms: PlanTerms, sources: Sequence[Supply], today: dt.date
) -> Iterator[TrialPass]:
    """Yield each pass from `today` on, even by a method that the farm lacks, to say what that would gain."""
    weather = {
        name: value
        for name, value in as_cells(GOOD_DAY).items()
        if not any(each in terms.facts for each in _OF_THE_WEATHER[name])
    }
    standing, chosen = (for_every_row(each, farm.fields.size, "") for each in (farm.settings, terms.settings))
    fields = over(layer(farm.fields, "the field")[0], over(chosen, standing)).rows
    logged = _logged_days(farm)
    for place, row in enumerate(each_row(fields)):
        name, plantings = row.text(soil.field), farm.agronomy.crops(place).plantings
        on_hay = _is_hay(row, farm.agronomy.crops(place), terms.year)
        sown = _grain_sown(farm.agronomy.crops(place), terms.year)
        for number, window in enumerate(terms.windows):
            if not (days := _open_days(window, terms.year, plantings, logged[place], today, sown)):
                continue
            on_grain = sown is not None and days.first >= sown
            is_tilled = not (on_hay or on_grain) and _may_be_tilled(row)
            line = {"field": name, "date": days.best.isoformat(), "crop_year": terms.year}
            for (supply, source), method in product(enumerate(sources), ("surface",) if on_grain else METHODS):
                if (method != "injected" or source.unit == "gal") and (method != "incorporated" or is_tilled):
                    way = {"source": source.name, "form": source.form, **usual_cells(method), **weather}
                    way |= ({} if is_tilled else {"pre_tillage_in": 0}) | _applying(terms, method)
                    yield TrialPass(place, supply, number, method, line | way, days, on_hay or on_grain)


def _applying(terms: PlanTerms, method: str) -> dict[str, object]:
    """Return the settings that suit `method`. A delay or a depth would imply that a surface pass was tilled in."""
    foreign = {"surface": ("incorporation_hours", "depth_in"), "injected": ("incorporation_hours",)}.get(method, ())
    return {name: value for name, value in terms.facts.items() if name not in foreign}


def has_winter_crop(field: Row, crops: Crops, year: int) -> bool:
    """Return whether hay or a winter grain stands on the field in the winter of a crop year."""
    return _is_hay(field, crops, year) or _grain_sown(crops, year) is not None


def _is_hay(field: Row, crops: Crops, year: int) -> bool:
    """Return whether hay or pasture stands on the field, by its cover or by its crops."""
    before = [each.crop for each in crops.grown(year - 1)[-1:] if each.crop]
    for name in (each.crop for each in crops.grown(year)[:1] if each.crop):
        family = CROPS[name].family
        was_sown = not before or CROPS[before[0]].family == family or f"with {family}" in before[0]
        if family in PERENNIALS and "seeding" not in name and was_sown:
            return True
    return "perennial" in field.stated(crop.crop_cover)


def _grain_sown(crops: Crops, year: int) -> dt.date | None:
    """Return the day from which a winter grain stands on the field, if the year starts with one."""
    for each in crops.grown(year)[:1]:
        if each.crop and each.crop.startswith(_WINTER_GRAINS):
            return date_of(each.planted.low) if each.planted else dt.date(year - 1, *_SOWN_BY)
    return None


def _may_be_tilled(field: Row) -> bool:
    """Return whether the field has no standing crop, and is not kept in no-till."""
    no_till = field.range(soil.no_till_years)
    return "none" in field.options(crop.crop_cover) and not (no_till and no_till.low)


def _logged_days(farm: FarmSnapshot) -> dict[int, list[dt.date]]:
    days = defaultdict(list)
    for place, row in zip(farm.log_fields.tolist(), each_row(farm.log), strict=True):
        if day := row.day(work.date):
            days[place].append(day)
    return days


def _open_days(
    window: Window,
    year: int,
    plantings: Sequence[Planting],
    logged: Sequence[dt.date],
    today: dt.date,
    sown: dt.date | None,
) -> OpenDays | None:
    """Return the window's days that are not past, follow the harvest and precede planting, or None.

    They also come a week after whatever the crop year's log holds, since a pass is judged only against earlier ones.
    If any precede the day on which a winter grain is `sown`, only those count.
    """
    annuals = [each for each in plantings if not each.crop or CROPS[each.crop].family not in PERENNIALS]
    harvests = [each.harvested.high for each in annuals if each.year == year - 1 and each.harvested]
    cleared = [date_of(day) + DAY if math.isfinite(day) else dt.date(year, 1, 1) for day in harvests]
    rested = [day + WEEK * DAY for day in logged if day < dt.date(year, 8, 1)]
    planted = [date_of(each.planted.low) - DAY for each in annuals if each.year == year and each.planted]
    first, last = max([today, window.first, *cleared, *rested]), min([window.last, *planted[-1:]])
    if sown and first < sown:
        last = min(last, sown - DAY)
    return OpenDays(first, min(max(window.middle, first), last), last) if first <= last else None


class PassLimits:
    """The rate limits of trial passes, judged after the log and `earlier` lines. Arrays are by zone of each pass."""

    def __init__(
        self,
        law: Law,
        farm: FarmSnapshot,
        terms: PlanTerms,
        sources: Sequence[Supply],
        passes: Sequence[TrialPass],
        earlier: Sequence[PlanLine],
        *,
        shares_phosphorus: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """With `shares_phosphorus`, the year gets only its share of the P2O5 that its rotation may still have."""
        self.passes, self._terms, self._shares_phosphorus, self._first = passes, terms, shares_phosphorus, len(earlier)
        spreaders = [terms.spreader(each.unit) for each in sources]
        trials = (
            each.facts | {f"rate_{own.unit}_ac": own.least} for each in passes for own in [spreaders[each.supply]]
        )
        rows = read_rows([*map(from_today, earlier), *trials])
        jobs = terms.govern(law, Jobs(rows, relation=Relation.ALONE, counted=len(earlier)))
        self.evaluation = evaluate(law, farm, jobs, Assumptions(proposed=True), progress)
        self._results = self.evaluation.columns(np.arange(self._first, rows.size))
        self.page, self.runs, self.acres = self._results.page, self._results.runs, self._results.row_acres
        figures = np.array([(each.least, each.most, each.step, each.most_on_hay) for each in spreaders], float)
        self.least, self.most, self._step, self._most_on_hay = figures[self._of_zones("supply")].T
        self.is_risky: Mask = self.runs.any(self.page.rows.given(soil.risk_rank).may_be(soil.risk_rank.bits("high")))
        """For each pass, whether its field is ranked high risk."""
        is_silurian = self.page.rows[soil.silurian].may_be(soil.silurian.bits("yes"))
        self.is_thin: Mask = is_silurian & (self.page.rows[soil.bedrock_ft].low < RANKED_WITHIN.to(FEET))

    @cached_property
    def lawful(self) -> Floats:
        """The highest rate that is sure to be allowed, and that the spreader has."""
        return self._settable(self.page.max_rate.value)

    @cached_property
    def advised(self) -> Floats:
        """The highest rate that is also good agronomy, and draws no warning."""
        hay = np.where(self._of_zones("on_standing_crop"), self._most_on_hay, np.inf)
        rates = self._settable(np.minimum(self._fair.page.max_rate.value, np.minimum(self._usable, hay)))
        return self._settable(self._unwarned(np.minimum(rates, self.lawful)))

    @cached_property
    def at_best(self) -> Floats:
        """The highest lawful rate, if every unknown turned out well."""
        return self._settable(self.page.rate_cap.value)

    @cached_property
    def in_the_year(self) -> Floats:
        """The highest rate under only those limits that every pass of the year shares."""
        return np.minimum(self._fair.ignoring((Period.DAY, Period.WEEK)).page.max_rate.value, self._usable)

    @cached_property
    def lawful_in_the_year(self) -> Floats:
        """Like `in_the_year`, but by the law alone, which is all that limits a pinned rate."""
        return self._results.ignoring((Period.DAY, Period.WEEK)).page.max_rate.value

    def zones(self, place: int) -> slice:
        first = self.runs.first.item(place)
        return slice(first, first + self.runs.lengths.item(place))

    def takes(self, place: int, rate: float, *, is_pinned: bool) -> Mask:
        """Return the zones that a pass covers at `rate`. A pin that no zone is advised to take gets the lawful ones."""
        advised, lawful = (each[self.zones(place)] >= rate for each in (self.advised, self.lawful))
        return lawful if is_pinned and not advised.any() else advised

    @cached_property
    def budgets(self) -> dict[int, Budget]:
        """Each field's nutrient budget for the year, before the year's planned manure."""
        places = {each.field: place for place, each in enumerate(self.passes, self._first)}
        return {field: self.evaluation.budget(place, self._terms.year) for field, place in places.items()}

    def at_best_rates(self, places: Ints) -> Results:
        """Return the results of the passes with indices `places`, judged at their `at_best` rates."""
        return self.evaluation.columns(self._first + places).at_rates(self.at_best[self.runs.rows(places)])

    @cached_property
    def _best_n(self) -> Floats:
        """The N in the pass at its least rate, by the farm's method that keeps most of it on that field."""
        dose = self.page.rows[n_dose].high
        keys = np.array([(each.field, each.supply, each.window) for each in self.passes])
        kind = np.unique(keys, axis=0, return_inverse=True)[1].ravel()[self.runs.owner]
        best = np.zeros(kind.max() + 1)
        np.fmax.at(best, kind, np.where(np.isin(self._of_zones("method"), self._terms.methods), dose, 0))
        return np.fmax(best[kind], dose)

    @cached_property
    def _fair(self) -> Results:
        """The results with each pass's N at `_best_n`, so that losing N earns no higher rate, and P2O5 rationed."""
        with np.errstate(invalid="ignore", divide="ignore"):
            n = np.nan_to_num(self._best_n / self.page.rows[n_dose].high, nan=1, posinf=1)
        agronomy, fields = self.evaluation.farm.agronomy, self._of_zones("field")
        claims = np.ones(fields.max() + 1)
        if self._shares_phosphorus:
            for field, budget in self.budgets.items():
                years = budget.rotation_years(ROTATION_YEARS)
                own, *later = (_claim(agronomy.crops(field), year) for year in range(self._terms.year, years.stop))
                claims[field] = 1 + sum(later) / own
        return self._results.with_contents(n, claims[fields])

    @cached_property
    def _usable(self) -> Floats:
        """The rate that supplies the N that the crop can still use, taken as the minimum over a pass's lawful zones."""
        rows = self.page.rows
        advised = rows[n_advised].high
        advised = np.where(np.isinf(advised) & self._of_zones("on_standing_crop"), LEGUME_CAPS["established"], advised)
        with np.errstate(invalid="ignore", divide="ignore"):
            left = advised - np.nan_to_num(rows[n_in_year].low - rows[n_dose].low, posinf=0)
            rates = np.nan_to_num(left / self._best_n * self.least, nan=np.inf, posinf=np.inf)
        return self._least_of_each_pass(np.where(self.lawful > 0, np.maximum(rates, 0), np.inf))

    def _unwarned(self, rates: Floats) -> Floats:
        """Return `rates` set to 0 on zones that draw a warning at any rate, and lowered until the rest draw none."""
        rates = np.where(warned(self._results), 0, rates)
        bad = np.floor((rates / self._step).round(6))
        lowered = warned(self._results.at_rates(bad * self._step)) & (rates > 0)
        good = np.where(lowered, np.floor(self.least / self._step), bad)
        while (bad - good > 1).any():
            middle = (good + bad) // 2
            is_warned = warned(self._results.at_rates(middle * self._step))
            good, bad = np.where(is_warned, good, middle), np.where(is_warned, middle, bad)
        return np.minimum(rates, self._least_of_each_pass(np.where(lowered, good * self._step, np.inf)))

    def _least_of_each_pass(self, values: Floats) -> Floats:
        return np.asarray(self.runs.reduce(np.minimum, values)[self.runs.owner])

    def _of_zones(self, attribute: str) -> Ints:
        return np.asarray(np.array([getattr(each, attribute) for each in self.passes])[self.runs.owner])

    def _settable(self, rates: Floats) -> Floats:
        return np.where(rates >= self.least, np.minimum(rates, self.most), 0)


def _claim(crops: Crops, year: int) -> float:
    grown = crops.grown(year)
    return _LEGUME_CLAIM if grown and all(each.crop and CROPS[each.crop].fixes_nitrogen for each in grown) else 1
