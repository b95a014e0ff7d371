"""Facts that the user sets by name, such as `{"method": "injected"}`, read into values."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any

from spreadable.errors import InputError
from spreadable.facts import weather, work
from spreadable.facts.fact import AnyFact, Fact
from spreadable.files.cells.words import Unreadable
from spreadable.judging.known import Value, column_of
from spreadable.logic.terms import Rows


def read_settings(
    given: Mapping[str, object], *, also: Collection[AnyFact] = (), find: Callable[[str], AnyFact] | None = None
) -> dict[Fact[Any], Value]:
    """Return the value of each fact in `given`, as `read_changes` does, but leave out the blanks."""
    return {fact: value for fact, value in read_changes(given, also=also, find=find).items() if value is not None}


def read_changes(
    given: Mapping[str, object], *, also: Collection[AnyFact] = (), find: Callable[[str], AnyFact] | None = None
) -> dict[AnyFact, Value | None]:
    """Return the value of each fact in `given`. A blank gives None, which clears a stored fact.

    A name is looked up among `also`, and then by `find`, which defaults to the glossary of applications.
    An unknown name or an unreadable value raises `InputError`.
    """
    if not given:
        return {}
    from spreadable.files.cells.values import read_value  # Slow to import.
    from spreadable.files.tables.headers import find_fact

    extra = {fact.name: fact for fact in also}
    values = {}
    for name, text in given.items():
        fact = extra.get(name) or (find or find_fact)(name)
        try:
            values[fact] = read_value(fact, text)
        except Unreadable as error:
            raise InputError(f"{name}={text}: {error}", *error.actions) from None
    if values.get(work.date) and (note := values.get(work.notes)):  # A typed pass is read as a log's row is.
        from spreadable.files.cells.note_cells import hazards_in, states_of

        for fact in hazards_in(str(note)):
            if values.get(fact) is None and values.get(weather.soil_condition) != states_of(fact):
                values[fact] = fact.anything
    return values


def read_rows(cells: Iterable[Mapping[str, object]]) -> Rows:
    """Return `Rows` from one mapping of fact names to values for each row. Each distinct value is parsed once."""
    from spreadable.files.tables.headers import find_fact  # Slow to import.

    find = cache(find_fact)
    values: dict[tuple[str, object], dict[Fact[Any], Value]] = {}
    lines: list[dict[Fact[Any], Value]] = []
    for each in cells:
        lines.append(line := {})
        for pair in each.items():
            if pair not in values:
                values[pair] = read_settings(dict([pair]), find=find)
            line.update(values[pair])
    facts = dict.fromkeys(fact for read in values.values() for fact in read)
    return Rows(len(lines), {fact: column_of(fact, [line.get(fact) for line in lines]) for fact in facts})
