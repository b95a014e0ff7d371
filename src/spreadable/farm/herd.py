"""A farm's herd in a crop year, and the manure that comes into each of its sources."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import SetFarmFact, SetRow
from spreadable.errors import InputError, Problem
from spreadable.facts import crop, records, work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.facts.row import Row, each_row
from spreadable.facts.whole_farm import cafo
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import Names
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import GALLONS, TONS, hauled
from spreadable.judging.timeline import crop_year_of
from spreadable.law.nr243.plan_figures import LARGE_CAFO
from spreadable.logic.columns import Numbers
from spreadable.logic.units import date_of
from spreadable.nutrients.livestock import COUNTED_BY_WEIGHT, DAYS_A_YEAR, AnimalGroup, animal_units

FORMS = {"gal": "liquid", "ton": "solid"}
CAPACITY = {"gal": records.capacity_gal, "ton": records.capacity_ton}
STORED = {"gal": records.stored_gal, "ton": records.stored_ton}
_REMOVED = {"gal": records.removed_gal, "ton": records.removed_ton}

_NEARLY_A_CAFO = 0.99
_TOO_LITTLE, _SUSPECT = 0.5, 0.75
"""Hauling under `_TOO_LITTLE` of what the animals excrete is not a whole year's.

Hauling under `_SUSPECT` of the book value earns a warning. These three figures are ours, and are not law.
"""


class ManureMade(Struct, frozen=True):
    """What comes into one source in a year."""

    amount: float
    unit: str
    """Either "gal" or "ton"."""
    from_records: bool
    """Whether it is from hauling records, and not book values."""
    basis: str
    """How it was found, in words."""
    doubt: str = ""


def herd_in(farm: FarmSnapshot, year: int) -> list[AnimalGroup]:
    """Return the animal groups of a crop year. A row applies from its `crop_year` until its group's next row."""
    table = farm.tables[TableKind.HERD]
    names, dated = Names().adding(table[records.group]), defaultdict[str, dict[float, list[AnimalGroup]]](dict)
    for row in each_row(table):
        group = _group(farm, row)
        if (since := _figure(row, crop.crop_year) or 0) <= year:
            dated[names.spelling(group.name)].setdefault(since, []).append(group)
    return [group for by_year in dated.values() for group in by_year[max(by_year)]]


def _group(farm: FarmSnapshot, row: Row) -> AnimalGroup:
    animals, head, weight = row.options(records.animal), _figure(row, records.head), _figure(row, records.weight_lb)
    if not row.text(records.group):
        raise InputError("A row of the herd names no group. Correct the herd table, and import it again.")
    if len(animals) != 1:
        raise _refusal(row, records.animal, f"names no known animal. Name one of: {', '.join(records.animal.options)}.")
    if head is None:
        raise _refusal(row, records.head, "does not say how many head it has. Give the number.")
    if not weight and animals[0] in COUNTED_BY_WEIGHT:
        raise _refusal(row, records.weight_lb, "has no weight, which decides its animal units. Give the average.")
    if not (source := farm.source_names.spelling(row.text(work.source))):
        raise _refusal(row, work.source, "has no source. Name the pit or pack that its manure goes to.")
    collected, form = _figure(row, records.collected_pct), FORMS.get(unit_of(farm, source), "")
    return AnimalGroup(
        row.text(records.group), animals[0], head, weight, source, form, 100 if collected is None else collected
    )


def _figure(row: Row, fact: NumberFact) -> float | None:
    if row.range(fact) and row.number(fact) is None:
        raise _refusal(row, fact, f"has no one figure for {fact.label}: it was a range, negative or unreadable.")
    return row.number(fact)


def _refusal(row: Row, fact: AnyFact, complaint: str) -> InputError:
    name, year = row.text(records.group), row.number(crop.crop_year)
    key = {"group": name, **({"crop_year": f"{year:.0f}"} if year else {})}
    called = f'"{name}"' + f" of {key.get('crop_year')}" * bool(year)
    return InputError(f"The herd's group {called} {complaint}", SetRow(TableKind.HERD, {**key, fact.name: "VALUE"}))


def source_rows(farm: FarmSnapshot, source: str, fact: NumberFact) -> list[Row]:
    """Return the rows of the sources table that state `fact` of a source, oldest first. Each has one figure."""
    names = farm.source_names
    own = (row for row in each_row(farm.tables[TableKind.SOURCES]) if names.spelling(row.text(work.source)) == source)
    rows = sorted((row for row in own if row.range(fact)), key=lambda row: row.day(work.date) or dt.date.min)
    if rows and rows[-1].number(fact) is None:
        raise InputError(
            f'For "{source}", {fact.label} is not one figure: it was a range, negative, or could not be read.',
            SetRow(TableKind.SOURCES, {"source": source, fact.name: "VALUE"}),
        )
    return [row for row in rows if row.number(fact) is not None]


def source_figure(farm: FarmSnapshot, source: str, fact: NumberFact) -> float | None:
    """Return the latest value of `fact` for a source in the sources table, or None."""
    rows = source_rows(farm, source, fact)
    return rows[-1].number(fact) if rows else None


def unit_of(farm: FarmSnapshot, source: str) -> str:
    """Return "gal" or "ton" by a source's form, or else by how its amounts are given. It is blank if neither tells."""
    forms = farm.agronomy.practice(farm.settings).analysis(source, None).form
    units = [unit for unit, form in FORMS.items() if form in forms]
    if len(units) > 1:
        units = [unit for unit in units if any(source_rows(farm, source, facts[unit]) for facts in (CAPACITY, STORED))]
    return units[0] if len(units) == 1 else ""


def listed_sources(farm: FarmSnapshot) -> list[str]:
    """Return the sources that the sources table or the herd names."""
    names = Names().adding(*(farm.tables[kind][work.source] for kind in (TableKind.SOURCES, TableKind.HERD)))
    return list(dict.fromkeys(map(farm.source_names.spelling, names)))


def manure_made(farm: FarmSnapshot, year: int, today: dt.date) -> dict[str, ManureMade]:
    """Return what comes into each source in a crop year. A source of which that is not known is left out."""
    groups = herd_in(farm, year)
    found = {source: _made(farm, source, year, groups, today) for source in listed_sources(farm)}
    return {source: made for source, made in found.items() if made}


def _made(
    farm: FarmSnapshot, source: str, year: int, groups: Sequence[AnimalGroup], today: dt.date
) -> ManureMade | None:
    if not (unit := unit_of(farm, source)):
        return None
    other = source_figure(farm, source, records.other_gal) if unit == "gal" else None

    def by_the_book(herd: Sequence[AnimalGroup], water: float | None) -> float | None:
        amounts = [each.manure(unit, diluted=water is None) for each in herd if each.source == source]
        if None in amounts or not (amounts or water):
            return None
        return sum(filter(None, amounts)) + (water or 0)

    def scaled(amount: float, recorded: int, basis: str) -> ManureMade:
        then = by_the_book(herd_in(farm, recorded) or groups, other)
        growth = book / then if book is not None and then else 1
        basis = f"{basis} of crop year {recorded}" + ", scaled to the herd" * (growth != 1)
        return ManureMade(amount * growth, unit, True, basis)

    book, until, found = by_the_book(groups, other), min(year, crop_year_of(today) - 1), None
    if book is not None:
        water = ", with the usual dilution" if other is None else f", and {other:,.0f} gal of water"
        has_herd = any(each.source == source for each in groups)
        basis = "book values" + water * (unit == "gal") if has_herd else "the stated wash water, runoff and rain"
        found = ManureMade(book, unit, False, basis)
    if removed := _removed(farm, source, unit, until):
        then = herd_in(farm, recorded := max(removed))
        said = f'The {removed[recorded]:,.0f} {unit} hauled from "{source}" in crop year {recorded}'
        if removed[recorded] >= _TOO_LITTLE * (by_the_book(then or groups, 0) or 0):
            found = scaled(removed[recorded], recorded, "hauling records")
            if book and found.amount < _SUSPECT * book:
                doubt = f"{said} is well under the book's {by_the_book(then or groups, other) or book:,.0f}."
                found = replace(found, doubt=f"{doubt} See that the records are complete.")
        elif found:
            found = replace(found, doubt=f"{said} is too little to be a whole year's, so book values are used.")
    if not (found and (logged := _logged(farm, source, unit, until))):
        return found
    if found.from_records and max(logged) < max(removed):
        return found
    by_log = scaled(logged[recorded := max(logged)], recorded, "the log")
    if by_log.amount > found.amount:
        other_basis = "the storage records" if found.from_records else "the book"
        return replace(by_log, basis=f"{by_log.basis}, which is over the {found.amount:,.0f} {unit} by {other_basis}")
    if found.from_records:
        return found
    unused = f"the {logged[recorded]:,.0f} {unit} in the log of crop year {recorded} may not be all"
    return replace(found, basis=f"{found.basis}; {unused}")


def _logged(farm: FarmSnapshot, source: str, unit: str, until: int) -> dict[int, float]:
    """Return the least that the log took from a source in each crop year up to `until`, by the days of its passes.

    A pass counts if it states its total, its loads, or its rate and acres.
    """
    log, totals = farm.log, defaultdict[int, float](float)
    if not log.size:
        return {}
    least = hauled(log, Numbers(*np.zeros((2, log.size))), GALLONS if unit == "gal" else TONS).low
    is_own = farm.source_names.places(log[work.source]) == farm.source_names.place(source)
    first, last = log[work.date].low, log[work.date].high
    for place in np.flatnonzero(is_own & (least > 0) & np.isfinite(first) & np.isfinite(last)).tolist():
        totals[crop_year_of(date_of(first.item(place)))] += least.item(place)
    return {year: amount for year, amount in totals.items() if year <= until}


def _removed(farm: FarmSnapshot, source: str, unit: str, until: int) -> dict[int, float]:
    """Return the amount removed from a source in each crop year up to `until`, if none of its amounts is a range."""
    totals = defaultdict[int, float](float)
    for row in each_row(farm.tables[TableKind.STORAGE]):
        is_own = farm.source_names.spelling(row.text(work.source)) == source
        if is_own and row.range(_REMOVED[unit]) and (start := row.day(work.date)):
            span, amount = (row.day(records.end_date) or start) - start, row.number(_REMOVED[unit])
            years = max(abs(span.days) / DAYS_A_YEAR, 1)
            totals[crop_year_of(start + span / 2)] += math.nan if amount is None else amount / years
    return {year: amount for year, amount in totals.items() if year <= until and amount > 0}


def permit_doubts(farm: FarmSnapshot, year: int) -> Iterator[Problem]:
    """Yield a warning if the animal units and the farm's `cafo` disagree. The count never sets `cafo`."""
    if not (groups := herd_in(farm, year)):
        return
    units, has_permit = animal_units(groups), farm.settings.get(cafo) == cafo.bits("yes")
    count = f"The herd is {units:,.10g} animal units in {year}"
    line = f"the {LARGE_CAFO} that make a large CAFO ({LARGE_CAFO.cite})"
    if has_permit and units < LARGE_CAFO.value:
        yield Problem(f"{count}, under {line}, yet the farm is said to have a permit.", "See that no group is missing.")
    elif not has_permit and units >= _NEARLY_A_CAFO * LARGE_CAFO.value:
        yield Problem(
            f"{count}, {'at or over' if units >= LARGE_CAFO.value else 'just under'} {line}, "
            "yet the farm is not said to have a permit.",
            "Ask DNR whether it needs one. If it has one, say so.",
            actions=(SetFarmFact(cafo.name, "yes"),),
        )
