"""What the headers of a plain table mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, Level, TextFact
from spreadable.files.cells.words import LONGEST_HEADER, key, listed, squeezed, suggestion
from spreadable.files.tables.headers import Headers, Heading, Role, header_key
from spreadable.files.tables.kinds import Kind


@dataclass(frozen=True)
class Term:
    """Headers that speak of one fact. Where two columns give a name or a date, the earlier term wins."""

    fact: AnyFact
    pattern: str
    """What the header's `key` must match in full. There "P2O5 (lb/ac)" is "p 2 o 5 lb ac"."""


def part(name: str) -> TextFact:
    """A column that is no fact, but from which facts are worked out."""
    return TextFact(name=name, label=f"the {name}", level=Level.RECORD, question="")


FIELD = (
    Term(soil.field, r"field(?: ?name)?|fld|field name (?:or number|#)"),
    Term(soil.field, r"field ?(?:id|no|number|#)"),
)
CROP_YEAR = r"(?:crop(?:ping)? ?|harvest )?(?:year|yr)|season"
NOTE = part("note")
NOTES = Term(NOTE, "|".join(f"{Role.ACTIVITY.value}, {Role.NOTE.value}".split(", ")))
N, P, K = r"(?:n|nitrogen)", r"(?:p|phosphor(?:o?us)|phos)", r"(?:k|potassium)"
P2O5, K2O = r"(?:p 2 o 5|p 205|phosphate)", r"(?:k 2 o|k 20|potash)"


class Vocabulary(Headers):
    """Reads headers by a kind's own terms, rather than by the glossary of applications."""

    def __init__(
        self, kind: Kind, terms: Sequence[Term], columns: Mapping[str, str], plain: Callable[[str], str] = key
    ) -> None:
        super().__init__(kind, {})
        self._terms, self._plain = terms, plain
        self._chosen = {header_key(theirs): self._choice(ours) for theirs, ours in columns.items()}

    def read(self, header: str | None) -> Heading | None:
        if not header or len(header) > LONGEST_HEADER:
            return None
        if chosen := self._chosen.get(header_key(header)):
            return chosen
        rank = self.rank(header)
        return Heading((self._terms[rank].fact,)) if rank < len(self._terms) else None

    def rank(self, header: str) -> int:
        """The place of the first term that the header matches."""
        words = self._plain(header)
        matches = (place for place, term in enumerate(self._terms) if re.fullmatch(term.pattern, words))
        return next(matches, len(self._terms))

    def fact(self, name: str) -> AnyFact:
        """The fact that `--set` or `--column` names."""
        facts = {term.fact.name: term.fact for term in self._terms}
        for fact in facts.values():
            if squeezed(name) == squeezed(fact.name):
                return fact
        cure = suggestion(name, facts) or f"Name {listed(facts, 'or')}."
        raise InputError(f'A {self.kind.name} has no fact called "{name}". {cure}')

    def _choice(self, ours: str) -> Heading:
        if squeezed(ours) == "ignore":
            return Heading(role=Role.NOTHING, chosen=True)
        return Heading((self.fact(ours),), chosen=True)
