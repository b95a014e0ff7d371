"""Another edition of the law, stated as its differences from the law in force."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from spreadable.law.causes import Saying
from spreadable.law.rule import Book, Clause, Evidence, Figure, Provision
from spreadable.law.running_totals import Earlier
from spreadable.logic.conditions import All, AnyOf, Condition, all_of, any_of
from spreadable.logic.terms import Input, Term

Cited = Provision | Clause | Figure


@dataclass(frozen=True, eq=False, kw_only=True)
class Overlay:
    without: Collection[str]
    """The names of the provisions that the edition lacks."""
    overrides: Mapping[object, Condition | Figure]
    """What stands in place of a clause or a figure, wherever it is used, running totals included."""
    reworded: Mapping[str, Mapping[str, str]]
    """By a provision's name, the phrases to change in its citation, summary and reading."""
    evidence: Callable[[Cited], Evidence]
    """How well each part is known in this edition."""
    _done: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    """A cache of revised parts. Terms compare by identity, so each must be rebuilt only once for all books."""

    def applied_to(self, book: Book) -> Book:
        """Return a book of the law in force as this edition has it."""
        kept = (each for each in book.provisions if each.name not in self.without)
        return replace(book, provisions=tuple(self._reworded(self._revised(each)) for each in kept))

    def _reworded(self, provision: Provision) -> Provision:
        for old, new in self.reworded.get(provision.name, {}).items():
            texts: dict[str, Any] = {name: getattr(provision, name) for name in ("cite", "summary", "reading")}
            if not any(old in text for text in texts.values()):
                raise ValueError(f'{provision.name} does not say "{old}"')
            provision = replace(provision, **{name: text.replace(old, new) for name, text in texts.items()})
        return provision

    def _revised(self, part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(self._revised, part))
        if isinstance(part, dict):
            return {key: self._revised(value) for key, value in part.items()}
        is_supplied = isinstance(part, Input) and not isinstance(part, Earlier)
        if is_supplied or not isinstance(part, Cited | Saying | Condition | Term):
            return part
        if part not in self._done:
            self._done[part] = self.overrides[part] if part in self.overrides else self._rebuilt(part)
        return self._done[part]

    def _rebuilt(self, part: Any) -> Any:
        """Return the part with each of its own parts revised, or the very same object if none changes."""
        before = {each.name: getattr(part, each.name) for each in fields(part)}
        after = {name: self._revised(value) for name, value in before.items()}
        if isinstance(part, Cited):
            after["evidence"] = self.evidence(part)
        if after == before:
            return part
        if isinstance(part, All | AnyOf):
            joined = (all_of if isinstance(part, All) else any_of)(*after["parts"])
            return joined.children[0] if len(joined.children) == 1 else joined
        return replace(part, **after)
