"""Chooses the laboratory samples that apply to a field's soil or a source's manure on a day, and combines them.

A sample whose date or owner is in doubt widens the result wherever it could have been chosen.
"""

import datetime as dt
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT, date_of, day_number
from spreadable.phrases import listed

ANIMALS = ("dairy", "beef", "veal", "swine", "chicken", "duck", "turkey", "goat", "horse", "sheep")
FORMS = ("liquid", "solid")
NUTRIENTS = ("n", "p2o5", "k2o", "nh4_n")
ONE_SAMPLING = 30
"""Days. Soil samples this close to the latest are one test, and manure samples this close to a pass are averaged."""
ANY_DAY = Range(-math.inf, math.inf)


class _Dated(Struct, frozen=True, eq=False):
    days: Range | None
    """When it was taken, in whole days since 1970."""

    @property
    def day(self) -> float | None:
        return self.days.low if self.days and self.days.low == self.days.high else None


class Sample(_Dated, frozen=True, eq=False):
    """One soil sample: Bray 1, in ppm."""

    p_ppm: Range | None = None
    k_ppm: Range | None = None
    om_pct: Range | None = None
    stray: bool = False
    """Whether it may be another field's."""
    quoted: bool = False
    """Whether it is only a P value quoted in another table, perhaps from a test that the farm file lacks."""


class SoilTest(Struct, frozen=True):
    days: Range | None = None
    p_ppm: Range | None = None
    k_ppm: Range | None = None
    om_pct: Range | None = None
    samples: int = 0

    @property
    def date(self) -> dt.date | None:
        return date_of(self.days.low) if self.days and self.days.low == self.days.high else None


def rounded(result: Range | None, places: int = 0) -> str:
    """Return a result of a soil test in words, such as "20", "210 to 250", "200 or more" or "none"."""
    return Range(round(float(result.low), places), round(float(result.high), places)).words(COUNT) if result else "none"


def soil_test(samples: Sequence[Sample], until: dt.date) -> SoilTest:
    """Return the average of the last sampling up to `until`; else of the first after it; else of the undated."""
    quoted, samples = [each for each in samples if each.quoted], [each for each in samples if not each.quoted]
    own, last = [each for each in samples if not each.stray], day_number(until)
    days = [each.day for each in own if each.day is not None]
    if days:
        day = max((each for each in days if each <= last), default=min(days))
        rivals = Range(day - ONE_SAMPLING, last) if day <= last else Range(-math.inf, day)
        chosen = [each for each in own if each.day is not None and day - ONE_SAMPLING <= each.day <= day]
    else:
        rivals, chosen = ANY_DAY, [each for each in own if not each.days] or own * _one_sampling(own)
    doubtful = [
        each for each in samples if (each.stray or each.day is None) and each not in chosen and _may_be_in(each, rivals)
    ]
    found = _tested(tuple(chosen), tuple(doubtful), tuple(samples))
    if not found.p_ppm:
        rivals = ANY_DAY
    elif not any(each.days for each in own):
        rivals = Range(last, math.inf)
    others = [each.p_ppm for each in quoted if _may_be_in(each, rivals) and _is_news(each.p_ppm, found, own)]
    return replace(found, p_ppm=hull([found.p_ppm, *others])) if others else found


def _is_news(p_ppm: Range | None, test: SoilTest, samples: Sequence[Sample]) -> bool:
    """Return whether a quoted P is above `test`, and is not just the rounded mean of one day's `samples`."""
    if not (p_ppm and test.p_ppm and test.days):
        return True
    days = {each.days for each in samples if each.days and each.p_ppm}
    means = (average([each.p_ppm for each in samples if each.days == day and each.p_ppm]) for day in days)
    return p_ppm.high > test.p_ppm.high and all(abs(p_ppm.high - each.high) > 0.5 for each in means)


def _one_sampling(samples: Sequence[Sample]) -> bool:
    """Return whether samples with loose dates were surely taken together, as those of one month are."""
    days = hull(each.days for each in samples)
    return days is not None and days.high - days.low <= ONE_SAMPLING


@lru_cache(maxsize=256)
def _tested(chosen: Sequence[Sample], doubtful: Sequence[Sample], every: Sequence[Sample]) -> SoilTest:
    def result(name: str, up_to: float = 0, above: float = 0) -> Range | None:
        if not any(getattr(each, name) for each in every):
            return None
        if not chosen and all(each.stray for each in doubtful):
            return Range()
        found = [average([getattr(each, name) or Range() for each in chosen], up_to, above)] if chosen else []
        return hull([*found, *(getattr(each, name) or Range() for each in doubtful)])

    latest = max((each.days for each in chosen if each.days), key=lambda days: days.low, default=None)
    return SoilTest(
        hull([latest, *(each.days for each in doubtful)]),
        result("p_ppm", up_to=35, above=5),
        result("k_ppm", up_to=175, above=20),
        result("om_pct"),
        len(chosen) + len(doubtful),
    )


def average(results: Sequence[Range], up_to: float = 0, above: float = 0) -> Range:
    """Return the mean result. If it is at most `up_to`, leave out the highest that lie more than `above` over it.

    At most one of three or four samples is dropped, or two of five or more. For ranges, the result spans each case.
    """
    if len(results) == 1:
        return results[0]
    lows, highs = sorted(each.low for each in results), sorted(each.high for each in results)
    mean = _mean(lows)
    droppable = (len(lows) >= 3) + (len(lows) >= 5) if 0 < mean <= up_to else 0
    if lows != highs:
        return Range(_mean(lows[: len(lows) - droppable]), _mean(highs))
    return Range.exactly(_mean(lows[: len(lows) - min(sum(each > mean + above for each in lows), droppable)]))


def hull(ranges: Iterable[Range | None]) -> Range | None:
    """Return the least range that holds all of those that are not blank."""
    given = [each for each in ranges if each]
    if len(given) <= 1:
        return given[0] if given else None
    return Range(min(each.low for each in given), max(each.high for each in given))


def _may_be_in(sample: _Dated, days: Range) -> bool:
    return not sample.days or (sample.days.low <= days.high and days.low <= sample.days.high)


class SourceRow(_Dated, frozen=True, eq=False):
    """A row of the sources table. Contents are totals, in lb a ton of solid or in 1,000 gal of liquid."""

    source: str
    """Blank if it may be any source's."""
    species: tuple[str, ...] = ANIMALS
    form: tuple[str, ...] = FORMS
    solids_pct: Range | None = None
    n: Range | None = None
    p2o5: Range | None = None
    k2o: Range | None = None
    nh4_n: Range | None = None

    @property
    def is_sample(self) -> bool:
        return any(getattr(self, name) for name in NUTRIENTS)


class Analysis(Struct, frozen=True, eq=False):
    """A source's nutrient content, from the samples that apply to a pass. A content is None where book values serve."""

    source: str
    species: tuple[str, ...] = ANIMALS
    form: tuple[str, ...] = FORMS
    solids_pct: Range | None = None
    n: Range | None = None
    p2o5: Range | None = None
    k2o: Range | None = None
    nh4_n: Range | None = None
    samples: tuple[SourceRow, ...] = ()

    @property
    def origin(self) -> str:
        """For example "the samples of 21 and 23 Sep 2026"."""
        if not self.samples:
            return "book values"
        days = sorted({date_of(each.day) for each in self.samples if each.day is not None})
        months = groupby(days, lambda day: f"{day:%b %Y}")
        dates = [f"{listed([str(day.day) for day in own])} {month}" for month, own in months]
        dates += ["no clear date"] * any(each.day is None for each in self.samples)
        return f"the sample{'s' * (len(self.samples) > 1)} of {listed(dates)}"


_Choice = tuple[frozenset[SourceRow], frozenset[SourceRow]]
"""The samples that are averaged, and those that may count beside them or in their place."""


class Analyses:
    """A farm's sources table. The order of its rows makes no difference."""

    def __init__(self, rows: Sequence[SourceRow] = (), namesakes: Mapping[str, Sequence[str]] | None = None) -> None:
        """`namesakes` gives the other names that a source may have. Their samples may be its own."""
        self._namesakes = namesakes or {}
        self._rows: dict[str, list[SourceRow]] = {each.source: [] for each in rows if each.source}
        for each in (each for each in rows if each.source):
            self._rows[each.source].append(each)
        self._samples = {name: [each for each in own if each.is_sample] for name, own in self._rows.items()}
        self._unnamed = [each for each in rows if not each.source and each.is_sample]
        self._analysis: Callable[[str, frozenset[_Choice]], Analysis] = cache(self._from_samples)
        self.of: Callable[[str, dt.date | None, dt.date | None], Analysis] = cache(self._of)
        self.age: Callable[[str, dt.date | None, dt.date | None], Range] = cache(self._age)

    def _strays(self, source: str) -> list[SourceRow]:
        """Return the samples that may be a source's, and may be another's."""
        return [*self._unnamed, *(each for name in self._namesakes.get(source, ()) for each in self._samples[name])]

    def possible_sources(self, source: str, forms: Sequence[str]) -> list[str]:
        """Return the sources that a pass may be from. One that names no listed source may be from any of its form."""
        if source in self._rows:
            return [source]
        alike = sorted(name for name in self._rows if set(self.of(name, None, None).form) & set(forms))
        return alike if alike and not source else [source, *(name for name in alike if self._samples[name])]

    def _of(self, source: str, first: dt.date | None, last: dt.date | None) -> Analysis:
        """Return a source's analysis for a pass on some day from `first` to `last`. None is no bound."""
        days = _days(first, last)
        edges = {days.low, days.high}
        if days.low != days.high:
            steps = (-ONE_SAMPLING - 1, -ONE_SAMPLING, ONE_SAMPLING, ONE_SAMPLING + 1)
            sampled = (each.day for each in self._samples.get(source, ()) if each.day is not None)
            edges |= {day + step for day in sampled for step in steps if day + step in days}
        return self._analysis(source, frozenset(self._choice(source, day) for day in edges))

    def _choice(self, source: str, day: float) -> _Choice:
        """Choose the samples within 30 days of `day`, else the latest before, else the next after, else the undated."""
        samples, near = self._samples.get(source, []), Range(day - ONE_SAMPLING, day + ONE_SAMPLING)
        days = [each.day for each in samples if each.day is not None]
        if chosen := [each for each in samples if each.days and each.days.low in near and each.days.high in near]:
            rivals = near
        elif days:
            taken = max((each for each in days if each < day), default=min(days))
            rivals = Range(taken, near.high) if taken < day else Range(-math.inf, taken)
            chosen = [each for each in samples if each.day == taken]
        else:
            rivals, chosen = ANY_DAY, [each for each in samples if not each.days]
        loose = [*(each for each in samples if each.day is None and each not in chosen), *self._strays(source)]
        return frozenset(chosen), frozenset(each for each in loose if _may_be_in(each, rivals))

    def _from_samples(self, source: str, choices: frozenset[_Choice]) -> Analysis:
        rows = self._rows.get(source, [])
        used = {each for choice in choices for group in choice for each in group}
        own = [each for each in used if each.source and each.source == source]
        form = _stated((each.form for each in own), FORMS) or _stated((each.form for each in rows), FORMS) or FORMS
        groups = [chosen for chosen, _ in choices if chosen]
        groups += [
            frozenset([each]) for _, doubtful in choices for each in doubtful if not set(form).isdisjoint(each.form)
        ]
        species = _stated((each.species for each in own), ANIMALS) or _stated((each.species for each in rows), ANIMALS)
        solids = hull(map(_solids, groups)) or hull(each.solids_pct for each in rows)
        kind = Analysis(source, species or ANIMALS, form, solids, samples=tuple(frozenset().union(*groups)))
        if not groups:
            return kind
        if not own or len({each.form for each in own} - {FORMS}) > 1:
            return replace(kind, n=Range(), p2o5=Range(), k2o=Range())
        n, p2o5, k2o, nh4_n = (
            hull(average([getattr(each, name) or Range() for each in group]) for group in groups) for name in NUTRIENTS
        )
        return replace(kind, n=n, p2o5=p2o5, k2o=k2o, nh4_n=nh4_n)

    def _age(self, source: str, first: dt.date | None, last: dt.date | None) -> Range:
        """Return the days from a pass to its source's nearest sample."""
        days, samples = _days(first, last), self._samples.get(source, [])
        own, strays = ([each.days or ANY_DAY for each in group] for group in (samples, self._strays(source)))
        nearest = (max(each.low - days.high, days.low - each.high, 0) for each in (*own, *strays))
        farthest = (max(each.high - days.low, days.high - each.low) for each in own)
        return Range(min(nearest, default=math.inf), min(farthest, default=math.inf))


def _days(first: dt.date | None, last: dt.date | None) -> Range:
    return Range(day_number(first or dt.date.min), day_number(last or dt.date.max))


def _stated(options: Iterable[tuple[str, ...]], blank: tuple[str, ...]) -> tuple[str, ...]:
    """Return every option that some row states."""
    return tuple(sorted({name for each in options if each != blank for name in each}))


def _solids(samples: Iterable[SourceRow]) -> Range | None:
    found = [each.solids_pct for each in samples]
    stated = [each for each in found if each]
    return average(stated) if len(stated) == len(found) else hull(stated)


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)
