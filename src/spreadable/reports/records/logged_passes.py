"""The entries of a farm's log as the daily log and the annual report show them: amounts, and breaches."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from spreadable.actions import SetFarmFact
from spreadable.auditing.audit import in_crop_year
from spreadable.auditing.breaches import broken, sure_breaches
from spreadable.errors import Problem
from spreadable.evaluate.evaluation import Evaluation
from spreadable.facts import soil, work
from spreadable.facts.fact import ChoiceFact
from spreadable.facts.row import Row, each_row
from spreadable.facts.whole_farm import cafo
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import GALLONS, TONS, Measure, weighed
from spreadable.judging.outcomes import Verdict
from spreadable.logic.columns import Ints
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT, Unit
from spreadable.phrases import spoken_acres
from spreadable.reports.document import Blocks, Cell, Document, Letterhead, Prose, RichCell, Table
from spreadable.reports.renderers.serialiser import BETWEEN
from spreadable.reports.sentences import citations
from spreadable.store.fact_text import spell

Paper = tuple[Document, Sequence[Problem]]
"""A record, and the warnings in it."""


class LoggedPass(Struct, frozen=True):
    """An entry of the log, with what can be worked out from it."""

    place: int
    row: Row
    """Only what was recorded."""
    field: int
    measure: Measure
    rate: Range | None
    hauled: Range
    breach: RichCell | None

    @property
    def date(self) -> str | None:
        if not (when := self.row.range(work.date)):
            return None
        return spell(work.date, when) if math.isfinite(when.high - when.low) else "unreadable"

    @property
    def amounts(self) -> tuple[Cell, Cell]:
        """Its total and its rate."""
        return amount_words(self.hauled, self.measure.total.unit), amount_words(self.rate, self.measure.rate.unit)

    def choice(self, fact: ChoiceFact) -> str:
        options = self.row.stated(fact)
        return "unreadable" if len(options) == len(fact.options) else " or ".join(options)


def logged_passes(log: Evaluation, year: int | None, fields: Sequence[str]) -> list[LoggedPass]:
    """Return the entries of a crop `year` on some `fields`, or all, by date."""
    farm, places = log.farm, in_crop_year(log, year)
    named, days = farm.field_names.places(log.recorded[soil.field]), log.recorded.given(work.date).low
    field_of = np.fromiter(map(farm.pieces.stood_as, named.tolist(), days.tolist()), np.int64)
    if fields:
        places = places[np.isin(field_of[places], farm.places_of(fields))]
    breaches, in_tons = _breaches(log, places), weighed(log.facts)
    hauled = {measure: log.hauled(measure) for measure in (GALLONS, TONS)}
    rows = zip(places.tolist(), each_row(log.recorded.take(places)), each_row(log.facts.take(places)), strict=True)
    found = []
    for place, recorded, known in rows:
        measure = TONS if in_tons[place] else GALLONS
        amount = Range(hauled[measure].low.item(place), hauled[measure].high.item(place))
        rate = known.range(measure.rate)
        found.append(LoggedPass(place, recorded, field_of.item(place), measure, rate, amount, breaches.get(place)))
    return sorted(found, key=lambda each: (each.date in (None, "unreadable"), each.date or ""))


def _breaches(log: Evaluation, places: Ints) -> dict[int, RichCell]:
    """Return a flag for each of the entries at `places` that broke a rule, or did unless it kept off some ground."""
    flags, verdicts = {}, log.verdicts
    for verdict in (Verdict.PROHIBITED, Verdict.PARTLY_ALLOWED):
        own = places[verdicts.codes[places] == verdicts.values.index(verdict)]
        for place, result in zip(own.tolist(), log.results(own), strict=True):
            if verdict is Verdict.PROHIBITED:
                found = sure_breaches(result) or broken(result)
                flags[place] = RichCell(
                    f"Breach of {BETWEEN.join(dict.fromkeys(each.citation for each in found))}", verdict
                )
            elif closed := (result.acres or {}).get(Verdict.PROHIBITED):
                words = f"Breach on part of the field, unless it kept off {spoken_acres(closed)} acres"
                flags[place] = RichCell(f"{words}: {citations(result.broken)}", verdict)
    return flags


def amount_words(value: Range | None, unit: Unit) -> str | None:
    """Return an amount with its unit; or None if nothing is known of it."""
    if not value or not value.high > 0 or (math.isinf(value.high) and not value.low > 0):
        return None
    low, high = (round(end, 1) if end < 1_000 or math.isinf(end) else round(end) for end in (value.low, value.high))
    return Range(low, high).words(unit)


def figure_cell(value: Range | None) -> Cell:
    return round(value.low, 2) if value and value.low == value.high else amount_words(value, COUNT)


def letterhead_requests(head: Letterhead, farm: FarmSnapshot) -> Blocks:
    """Yield a request for each part of the letterhead that a paper to hand in lacks."""
    has_no_permit = farm.settings.get(cafo) == cafo.bits("no")
    wanted = {"permit": "permit number"} if not head.permit and not has_no_permit else {}
    wanted |= {} if head.planner else {"planner": "planner"}
    for name, words in wanted.items():
        yield Prose(
            f"State the farm's {words} before you hand this in.", (SetFarmFact(name, words.split()[-1].upper()),)
        )


def breach_table(passes: Sequence[LoggedPass]) -> Table:
    rows = [(each.date, each.row.text(soil.field), each.breach) for each in passes if each.breach]
    rows.sort(key=lambda row: row[2].tone is not Verdict.PROHIBITED)
    return Table("Breaches", ("Date", "Field", "Breach"), rows, "An audit gives the reasons.", shown=10)
