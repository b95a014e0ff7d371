"""What the manure of many passes holds, and what it leaves on each field in each crop year."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any

import numpy as np

from spreadable.evaluate.amount_columns import Amounts, distinct, flat, names_in
from spreadable.facts import records, soil, work
from spreadable.farm.names import NOWHERE, Names
from spreadable.judging.coded import Coded
from spreadable.judging.known import Known
from spreadable.judging.runs import Runs, ground_numbers, on_trial, spread_out
from spreadable.judging.timeline import crop_years
from spreadable.law import budget_terms as terms
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows
from spreadable.logic.units import COUNT, date_of
from spreadable.nutrients import manure
from spreadable.nutrients.budget_inputs import Practice, Spreading
from spreadable.nutrients.samples import Analysis, hull

DAYS_IN_A_YEAR = 365.25
_YEARS = 10_000
"""The multiplier that packs a field and a crop year into one key. Year 0 stands for any year."""


def with_sources_table(known: Known, runs: Runs, sources: Names, practice: Practice) -> Known:
    """Return `known` with the form and the solids of each pass's source, if it names one."""
    passes = known.rows.take(runs.first)
    names, dates = passes[work.source], passes[work.date]

    def analysis(code: int, first: float, last: float) -> Analysis:
        return practice.analyses.of(sources.spelling(names.labels[code]), _date(first), _date(last))

    found = distinct(analysis, names.codes, np.floor(dates.low), np.floor(dates.high))
    forms = Choices.of(work.form.bits(*each.form) * (len(each.form) == 1) for each in found.values)
    solids, rows = Numbers.of([each.solids_pct for each in found.values]), found.codes[runs.owner]
    named = names.stated[runs.owner]
    known = known.filled(work.form, forms.take(rows), "the sources table", named)
    return known.filled(work.solids_pct, solids.take(rows), "the sources table", named)


@cache
def _date(day: float) -> dt.date | None:
    return date_of(day) if math.isfinite(day) else None


class ManurePasses:
    """The nutrients that some passes add to budgets. Stacked and grazed manure adds none."""

    def __init__(self, passes: Rows, lying_on: tuple[Ints, Ints], sources: Names, practice: Practice) -> None:
        """`lying_on` pairs each pass with every field that it may lie on, or with `NOWHERE` if that may be any."""
        self._rows, self._lying_on, self._sources, self._practice = passes, lying_on, sources, practice
        self.is_spread: Mask = passes[work.method].may_be(work.method.bits("injected", "incorporated", "surface"))
        self.years = crop_years(passes)
        self._contents: Callable[[str, int], Coded[manure.Content]] = cache(self._find_contents)
        self._totals: Callable[[str, int], tuple[Ints, Amounts]] = cache(self._add_up)

    def columns(self, is_past: Mask, rows: Ints) -> Iterator[tuple[Input[Any], Column]]:
        """Yield all that the rules read of the manure, for the passes at `rows`."""
        blank = Amounts.of([(math.nan, math.nan, 0)])
        for dose, nutrient in ((terms.p2o5_dose, "p2o5"), (terms.n_dose, "n")):
            yield from self._per_unit(nutrient, 0).where(self.is_spread, blank).columns(dose.content, rows)
        n = self._contents("n", 0)
        from_the_book = np.array([each.from_the_book for each in n.values], np.bool_)[n.codes]
        for term, yes in ((terms.by_the_ton, self._in_tons), (terms.on_book_values, from_the_book)):
            yield term, Choices.flags(~(yes & self.is_spread), yes & self.is_spread).take(rows)
        yield terms.manure_sample_age, self._sample_ages().take(rows)
        yield terms.is_past, Choices.flags(~is_past, is_past).take(rows)

    def with_analyses(self, known: Known, rows: Ints, among: Mask) -> Known:
        """Return `known` with `manure_analysis` in words for the passes in `among` that have a source.

        `rows` gives the pass of each row of `known`.
        """
        analyses = self._analyses
        values = Texts.of("; or ".join(filter(None, map(_contents_in_words, each))) for each in analyses.values)
        origins = Texts.of(
            " or ".join(dict.fromkeys(one.origin for one in each if one.source)) for each in analyses.values
        )
        codes = analyses.codes[rows]
        shown = (among & self.is_spread)[rows] & values.stated[codes]
        origin = origins.codes[codes] * shown
        masks = tuple((origins.labels[code], origin == code) for code in np.unique(origin[shown]).tolist())
        column = Texts(values.codes[codes] * shown, values.labels)
        return Known(
            known.rows.changed({records.manure_analysis: column}), {**known.origins, records.manure_analysis: masks}
        )

    def supplied(self, nutrient: str, years_since: int, fields: Ints, years: Ints) -> Amounts:
        """Return what the manure spread in `years` on `fields` (parallel arrays) supplies `years_since` years later."""
        keys, totals = self._totals(nutrient, years_since)
        own, anywhere = (fields + 1) * _YEARS, (fields != NOWHERE) - 1
        parts = []
        for wanted in (own + years, own, np.where(anywhere, -1, years), anywhere):
            place = np.searchsorted(keys, wanted)
            parts.append(totals.take(np.where(np.append(keys, -1)[place] == wanted, place, len(keys))))
        return parts[0] + parts[1] + parts[2] + parts[3]

    def spreadings(self, field: int) -> list[Spreading]:
        """Return the passes that may lie on a field, for a budget that shows its arithmetic."""
        passes, _, shares = self._placed
        lying = sorted({*self._by_field[field], *self._by_field[NOWHERE]})
        return [self._spreading(passes.item(at), shares, at) for at in lying]

    @cached_property
    def _by_field(self) -> defaultdict[int, list[int]]:
        """The places in `_placed` of each field's passes."""
        found = defaultdict(list)
        for at, field in enumerate(self._placed[1].tolist()):
            found[field].append(at)
        return found

    @cached_property
    def _once(self) -> Callable[[Any], Any]:
        """An interning function: it returns one shared object for equal values, to save memory."""
        return cache(lambda value: value)

    def _spreading(self, place: int, shares: Amounts, at: int) -> Spreading:
        rows, years = self._rows, self.years.at(place)
        first, last = (_date(end.item(place)) for end in (rows[work.date].low, rows[work.date].high))
        solids, once = rows.given(work.solids_pct).at(place), self._once
        return Spreading(
            once(() if math.isnan(years.low) else tuple(range(int(years.low), int(years.high) + 1))),
            once(first),
            self._sources.spelling(rows[work.source].at(place)),
            once(tuple(work.form.named(rows[work.form].at(place)))),
            once(rows[work.rate_gal_ac].at(place)),
            once(rows[work.rate_ton_ac].at(place)),
            once(self._hours.at(place)),
            None if math.isnan(solids.low) else once(solids),
            once(shares.numbers.at(at)),
            names_in(shares.lacks.item(at)),
            None if last == first else last or dt.date.max,
        )

    @cached_property
    def _sources_and_days(self) -> Coded[tuple[list[str], dt.date | None, dt.date | None]]:
        """The sources that each pass may be from, and its first and last day."""
        names, dates, analyses = self._rows[work.source], self._rows[work.date], self._practice.analyses

        @cache
        def possible(code: int, forms: int) -> list[str]:
            return analyses.possible_sources(self._sources.spelling(names.labels[code]), list(work.form.named(forms)))

        return distinct(
            lambda code, forms, first, last: (possible(code, forms), _date(first), _date(last)),
            *(names.codes, self._rows[work.form].bits, np.floor(dates.low), np.floor(dates.high)),
        )

    @cached_property
    def _analyses(self) -> Coded[tuple[Analysis, ...]]:
        """The analysis of each source that each pass may be from."""
        cases, analysis = self._sources_and_days, self._practice.analyses.of
        places: dict[tuple[Analysis, ...], int] = {}
        found = (tuple(analysis(each, first, last) for each in sources) for sources, first, last in cases.values)
        codes = np.array([places.setdefault(each, len(places)) for each in found], np.int64)
        return Coded(codes[cases.codes], list(places))

    def _sample_ages(self) -> Numbers:
        cases, age = self._sources_and_days, self._practice.analyses.age

        def days(code: int) -> Range | None:
            sources, first, last = cases.values[code]
            return hull(age(each, first, last) for each in sources)

        found = distinct(days, cases.codes)
        return Numbers.of(found.values).scaled(1 / DAYS_IN_A_YEAR, 1 / DAYS_IN_A_YEAR).take(found.codes)

    @cached_property
    def _hours(self) -> Numbers:
        """The time until each pass was covered: 0 if injected, and endless if never."""
        injected, tilled, surface = (
            self._rows[work.method].may_be(work.method.bits(each)) for each in ("injected", "incorporated", "surface")
        )
        delay = self._rows[work.incorporation_hours]
        low = np.select([injected, tilled], [0, delay.low], math.inf)
        return Numbers(low, np.select([surface, tilled, injected], [math.inf, delay.high, 0], math.inf))

    @cached_property
    def _kinds(self) -> Coded[tuple[tuple[Analysis, ...], tuple[str, ...], Range | None, Range]]:
        """The inputs that determine each pass's nutrient content: analyses, forms, solids and hours until covered."""
        solids = self._rows.given(work.solids_pct)
        return distinct(
            lambda analyses, forms, thinnest, thickest, soonest, latest: (
                self._analyses.values[analyses],
                tuple(work.form.named(forms)),
                None if math.isnan(thinnest) else Range(thinnest, thickest),
                Range(soonest, latest),
            ),
            *(self._analyses.codes, self._rows[work.form].bits, solids.low, solids.high),
            *(self._hours.low, self._hours.high),
        )

    def _find_contents(self, nutrient: str, years_since: int) -> Coded[manure.Content]:
        return Coded(
            self._kinds.codes, [manure.content_by(nutrient, *each, years_since) for each in self._kinds.values]
        )

    def _per_unit(self, nutrient: str, years_since: int) -> Amounts:
        contents = self._contents(nutrient, years_since)
        return Amounts.of([flat(each.per_unit) for each in contents.values]).take(contents.codes)

    @cached_property
    def _in_tons(self) -> Mask:
        contents = self._contents("n", 0)
        return np.array([each.in_tons for each in contents.values], np.bool_)[contents.codes]

    @cached_property
    def _placed(self) -> tuple[Ints, Ints, Amounts]:
        """Parallel arrays: each pass that counts, a field that it may lie on, and the share of that field covered."""
        rows, (passes, fields) = self._rows, self._lying_on
        covered, whole, was_spread = rows.given(work.acres), rows[soil.field_acres], rows[work.was_spread]
        ratio = covered / whole
        part = Numbers(*(np.where(covered.stated, np.fmin(end, 1), 1) for end in (ratio.low, ratio.high)))
        shares = (
            Amounts(part.low, part.high, np.zeros(rows.size, np.int64))
            .also_lacking(work.acres.name, part.uncertain & covered.uncertain)
            .also_lacking(soil.field_acres.name, part.uncertain & whole.uncertain)
            .perhaps(work.method.name, rows[work.method].may_be(work.method.bits("stacked", "grazed")))
            .perhaps(work.was_spread.name, was_spread.uncertain)
        )
        counts = self.is_spread & ~rows.stated(on_trial) & was_spread.may_be(work.was_spread.bits("yes"))
        doubtful = (np.bincount(passes, minlength=rows.size) > 1)[passes] & (fields != ground_numbers(rows)[passes])
        shares = (
            shares.take(passes)
            .perhaps(soil.field.name, (fields == NOWHERE) & ~doubtful)
            .perhaps(soil.field_meant.name, doubtful)
        )
        kept = np.flatnonzero(counts[passes])
        return passes[kept], fields[kept], shares.take(kept)

    def _add_up(self, nutrient: str, years_since: int) -> tuple[Ints, Amounts]:
        """Return the sorted keys of the (field, crop year) pairs with manure, and their totals with a 0 appended."""
        rows, (passes, fields, shares) = self._rows, self._placed
        gallons = Amounts.lacking(rows[work.rate_gal_ac].scaled(0.001, 0.001), work.rate_gal_ac.name)
        rates = Amounts.lacking(rows[work.rate_ton_ac], work.rate_ton_ac.name).where(self._in_tons, gallons)
        first, last = (np.nan_to_num(end[passes]).astype(np.int64) for end in (self.years.low, self.years.high))
        pounds = (self._per_unit(nutrient, years_since) * rates).take(passes) * shares
        pounds = pounds.perhaps(work.date.name, first == 0).perhaps("crop_year", first != last)
        pair, years = spread_out(first, last + 1)
        keys, group = np.unique((fields[pair] + 1) * _YEARS + years, return_inverse=True)
        return keys, pounds.take(pair).summed(group, len(keys) + 1)


def _contents_in_words(analysis: Analysis) -> str:
    """Return, for example, "Main pit: 24 N, 8 P2O5, 18 K2O in lb per 1,000 gal"."""
    if not analysis.samples:
        return analysis.source and f"{analysis.source}: no sample"
    contents = {"N": analysis.n, "P2O5": analysis.p2o5, "K2O": analysis.k2o}
    pounds = ", ".join(f"{(amount or Range()).words(COUNT)} {name}" for name, amount in contents.items())
    return f"{analysis.source}: {pounds}, in lb per {'ton' if analysis.form == ('solid',) else '1,000 gal'}"
