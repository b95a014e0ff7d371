"""The rule books, and a choice of them compiled for judging."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.facts.fact import Fact
from spreadable.facts.surroundings import noncommunity_well, upslope_of_conduit, upslope_of_well
from spreadable.law import local, nr151, nr243, nrcs590
from spreadable.law.local.entries import LocalRules, refuse_namesakes
from spreadable.law.nr151.proposal_2017 import PROPOSAL_2017
from spreadable.law.nr151.setbacks import UPSLOPE
from spreadable.law.nrcs590.setbacks import NONCOMMUNITY_WELL
from spreadable.law.presumptions import PRESUMPTIONS
from spreadable.law.rule import Book, Definition, Edition, Rule
from spreadable.law.running_totals import Earlier
from spreadable.logic.batch import Batch
from spreadable.logic.conditions import Condition
from spreadable.logic.diagrams import Diagrams, Groups
from spreadable.logic.terms import Rows
from spreadable.logic.units import FEET

BOOKS: dict[str, Callable[[], Book]] = {
    "nr151": nr151.book,
    "nr243": nr243.book,
    "nrcs590": nrcs590.book,
    "local": local.book,
}
"""The law in force."""
OVERLAYS = {Edition.PROPOSAL: PROPOSAL_2017}
"""How each other edition differs from the law in force."""

REACHES: dict[Fact[Any], list[float]] = {
    upslope_of_well: [UPSLOPE.to(FEET)],
    upslope_of_conduit: [UPSLOPE.to(FEET)],
    noncommunity_well: [NONCOMMUNITY_WELL.to(FEET)],
}
"""The feet from a feature within which each fact matters. Zones must be cut there to read it off a map."""

_MOST_GROUPS = 100_000
"""The size at which the diagrams' cache of groups is cleared: about 100 MB. Only a long-running server reaches it."""


class Law:
    """Some rule books in one edition."""

    def __init__(self, edition: Edition, books: Iterable[Book], added: Iterable[str] = ()) -> None:
        """`added` has the citations of the rules that came from users' files."""
        self.edition, self.added = edition, tuple(dict.fromkeys(added))
        self.books = tuple(books)
        self.provisions = tuple(provision for book in self.books for provision in book.provisions)
        self.rules = tuple(provision for provision in self.provisions if isinstance(provision, Rule))
        self.presumptions = (*PRESUMPTIONS, *(each for book in self.books for each in book.presumptions))
        self.lawful = tuple(rule.lawful for rule in self.rules)

    @cached_property
    def diagrams(self) -> Diagrams:
        return Diagrams(self.lawful, also=(*self._other_conditions, *(total.counts for total in self.totals)))

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.diagrams)

    @cached_property
    def totals(self) -> tuple[Earlier, ...]:
        tests = (test for condition in (*self.lawful, *self._other_conditions) for test in condition.tests)
        return tuple(dict.fromkeys(each for test in tests for each in test.term.inputs if isinstance(each, Earlier)))

    @cached_property
    def _other_conditions(self) -> tuple[Condition, ...]:
        remarks = (each.applies for each in self.provisions if not isinstance(each, Rule | Definition))
        return (*remarks, *(each.when for each in self.presumptions))

    def batch(self, rows: Rows) -> Batch:
        if len(self.groups) > _MOST_GROUPS:
            del self.groups
        return Batch(self.groups, rows)


def load(
    books: str | Iterable[str] | None = None, edition: str = Edition.IN_FORCE, local: Iterable[LocalRules] = ()
) -> Law:
    """Return the law for book names, given as a list or with commas between. Every book is the default.

    `local` holds what was read from files of local rules. They join the book of that name.
    """
    names = BOOKS if books is None else books.split(",") if isinstance(books, str) else books
    chosen = {name.strip().lower() for name in names} - {""}
    unknown = chosen - BOOKS.keys()
    if unknown or not chosen:
        named = f"There is no rule book {min(unknown)!r}." if unknown else "No rule book is chosen."
        raise InputError(f"{named} Choose from {', '.join(BOOKS)}.")
    if edition not in list(Edition):
        raise InputError(f"There is no edition {edition!r}. Choose {' or '.join(Edition)}.")
    entries = tuple(entry for file in dict.fromkeys(local) for entry in file)
    if entries and "local" not in chosen:
        message = "A file of local rules is given, but the book local is switched off. Add local to the rule books."
        raise InputError(message, GiveOption("rules", ",".join(name for name in BOOKS if name in {*chosen, "local"})))
    return _load(tuple(name for name in BOOKS if name in chosen), Edition(edition), entries)


@cache
def _load(names: tuple[str, ...], edition: Edition, entries: LocalRules) -> Law:
    books = {name: BOOKS[name]() for name in names}
    if edition in OVERLAYS:
        books = {name: OVERLAYS[edition].applied_to(book) for name, book in books.items()}
    if entries:
        refuse_namesakes(entries, (each.name for book in books.values() for each in book.provisions))
        added = (entry.rule() for entry in entries)
        books["local"] = replace(books["local"], provisions=(*books["local"].provisions, *added))
    return Law(edition, books.values(), (entry.cite for entry in entries))
