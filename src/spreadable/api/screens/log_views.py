"""The log's entries as a list shows them, what is doubtful in a new one, and the names that need settling."""

import datetime as dt
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from spreadable.api.farm_file import FarmFile
from spreadable.api.screens.form_values import unreadable
from spreadable.evaluate.jobs import Jobs
from spreadable.evaluate.resolving import resolve
from spreadable.facts import work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import Unreadable
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT, day_number
from spreadable.store.fact_text import parse
from spreadable.store.log_entries import Version

NOT_YET = "That day has not come yet."
NO_AMOUNT = "It does not say how much went on, which may close the field to more manure."
NO_ACRES = "It does not say how many acres were covered, which may close the field to more manure."

_AMOUNTS = {
    work.rate_gal_ac: "gal/ac",
    work.rate_ton_ac: "ton/ac",
    work.total_gal: "gal",
    work.total_ton: "ton",
    work.loads: "loads",
}
_WHOLES = {"gal/ac": (work.total_gal, work.load_gal), "ton/ac": (work.total_ton, work.load_ton)}


class ListedEntry(NamedTuple):
    """The latest version of an entry of the log."""

    number: int
    name: str
    field: str
    date: str
    """Blank if its file had none that could be read."""
    amount: str
    """The rate, total or loads, with its unit."""
    size: tuple[int, float]
    """Orders amounts: by unit, and then by figure."""
    withdrawn: bool
    reason: str
    facts: Mapping[str, str]

    @property
    def text(self) -> str:
        """All that a search looks through."""
        return " ".join([self.name, self.amount, *self.facts.values()]).casefold()


def listed_entries(farm: FarmFile) -> list[ListedEntry]:
    """Return every entry of the log, withdrawn or not."""
    return [_listed(each) for each in farm.stored.history.latest.values()]


def _listed(entry: Version) -> ListedEntry:
    facts, amount, size = dict(entry.facts), "", (-len(_AMOUNTS), 0.0)
    for place, (fact, unit) in enumerate(_AMOUNTS.items()):
        if isinstance(value := parse(fact, facts.get(fact.name)), Range):
            amount, size = f"{value.words(COUNT)} {unit}", (-place, value.low)
            break
    if not (date := facts.get("date", ""))[:1].isdigit() and unreadable(work.date, date):
        date = facts["date"] = ""
    field = facts.get("field", "")
    return ListedEntry(entry.entry or 0, entry.name, field, date, amount, size, entry.withdrawn, entry.reason, facts)


def doubtful_fields(farm: FarmFile) -> dict[str, list[str]]:
    """Return each name in the log that may be a field's, misspelt, with the fields that it could mean."""
    snapshot = farm.snapshot
    if not snapshot.log.size:
        return {}
    jobs = Jobs.logged(snapshot, np.arange(1), {})
    found = resolve(jobs.rows, snapshot, jobs)
    first_strange = np.intersect1d(found.strange, snapshot.log_fields)[:1].astype(int).tolist()
    return {
        found.names[place]: [found.names[each] for each in meant]
        for place, meant in [*found.meanings.items(), *((each, found.listed) for each in first_strange)]
        if place in snapshot.log_fields
    }


def doubts(facts: Mapping[str, str], today: dt.date) -> Iterator[str]:
    """Yield each reason to look at a new entry again before it is saved."""
    if (day := _range(facts, work.date)) and day.low >= day_number(today) + 1:
        yield NOT_YET
    if not (_range(facts, work.rate_gal_ac) or _range(facts, work.rate_ton_ac)):
        if not any(_whole(facts, unit) for unit in _WHOLES):
            yield NO_AMOUNT
        elif not facts.get(work.acres.name):
            yield NO_ACRES


def acres_at(facts: Mapping[str, str], rate: str) -> str | None:
    """Return the acres that an entry's loads cover at a rate such as "12,000 gal/ac", rounded up to a hundredth."""
    figure, _, unit = rate.partition(" ")
    with suppress(KeyError, ValueError, ArithmeticError):
        if (acres := math.ceil(round(100 * _whole(facts, unit) / float(figure.replace(",", "")), 6)) / 100) > 0:
            return f"{acres:g}"
    return None


def _whole(facts: Mapping[str, str], unit: str) -> float:
    """Return the most gallons or tons that an entry says were hauled, or 0."""
    total, load, loads = (_range(facts, each) for each in (*_WHOLES[unit], work.loads))
    return total.high if total else load.high * loads.high if load and loads else 0


def _range(facts: Mapping[str, str], fact: NumberFact) -> Range | None:
    with suppress(Unreadable):
        if isinstance(value := read_value(fact, facts.get(fact.name)), Range):
            return value
    return None
