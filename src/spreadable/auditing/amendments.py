"""What was withdrawn from a farm's log or corrected in it, and why."""

from collections.abc import Iterator
from typing import NamedTuple

from spreadable.facts.question_wording import spoken_changes, spoken_facts
from spreadable.store.log_entries import History, Version


class Amendment(NamedTuple):
    """A change made to a log entry after it was first recorded."""

    id: str
    date: str
    field: str
    change: str
    """One of "withdrawn", "corrected" and "restored"."""
    detail: str
    """The facts that it changed; or all that a withdrawn entry said."""
    reason: str
    recorded: str
    """When, in UTC."""


def amendments(history: History, year: int | None) -> Iterator[Amendment]:
    """Yield the log's amendments, oldest first. With a crop `year`, only those that may bear on it."""
    earlier: dict[int | None, Version] = {}
    for new in history.versions:
        old, earlier[new.entry] = earlier.get(new.entry), new
        if old and (year is None or _may_feed(old, year) or _may_feed(new, year)):
            change = "withdrawn" if new.withdrawn else "restored" if old.withdrawn else "corrected"
            date, field = (new.facts.get(name, "") for name in ("date", "field"))
            yield Amendment(new.name, date, field, change, _detail(old, new), new.reason, new.recorded)


def _may_feed(version: Version, year: int) -> bool:
    """Return whether an entry may belong to crop `year`: it states it, is dated then or the year before, or undated."""
    dated = version.facts.get("date", "")[:4]
    return not dated.isdecimal() or int(dated) in (year - 1, year) or version.facts.get("crop_year") == str(year)


def _detail(old: Version, new: Version) -> str:
    if new.withdrawn:
        return spoken_facts(old.facts, without=("id", "date", "field"))
    return spoken_changes(old.facts, new.facts)
