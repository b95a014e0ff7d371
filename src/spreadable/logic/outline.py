"""Describes a whole condition in words, as a nested list, without reference to any row's values."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from spreadable.logic.conditions import All, Condition, Junction, Named, Not, When, Wrapper
from spreadable.logic.terms import Among, AtMost, Choice, Stated, WithinTable
from spreadable.logic.wording import side, statement

ALL, ANY, CASES = "all of these hold", "at least one of these holds", "the case that fits holds"
_MOST_PHRASES = 3


class Outline(Struct, frozen=True):
    words: str
    parts: tuple["Outline", ...] = ()
    source: str = ""

    def led_by(self, lead: str) -> "Outline":
        return replace(self, words=f"{lead} {self.words}")

    def lines(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        """Yield each line with its depth in the list."""
        yield depth, self.words + f", under {self.source}" * bool(self.source) + ":" * bool(self.parts)
        for part in self.parts:
            yield from part.lines(depth + 1)


class Outliner(Struct, frozen=True):
    defined: Mapping[Condition, tuple[str, str]]
    """What to say in place of a condition, where it holds and where it fails."""
    sources: Mapping[Condition, str]
    """What to cite beside a condition."""

    def outline(self, condition: Condition, truth: bool = True) -> Outline:
        """Return what must be so for a condition to be true, or false."""
        if condition in self.defined:
            return Outline(self.defined[condition][not truth])
        match condition:
            case Not(inner):
                return self.outline(inner, not truth)
            case Named(Among(Stated(of=Choice(label=label)))):
                return Outline(f"{'an' if truth else 'no'} answer is given about {label}")
            case Named(inner, holds, fails):
                return Outline(_span(inner, truth) or (holds if truth else fails))
            case WithinTable(term=term, title=title):
                return Outline(f"{term.label} is {'within' if truth else 'over'} {title} for the field's soil")
            case When(_, test, then, otherwise):
                first = self.outline(then, truth).led_by(f"if {_sentence(self.outline(test))}, then")
                return Outline(CASES, (first, self.outline(otherwise, truth).led_by("otherwise,")))
            case Wrapper(inner):
                within = self.outline(inner, truth)
                return replace(within, source=within.source or self.sources.get(condition, ""))
            case Junction():
                return self._junction(condition, truth)
            case AtMost(term):
                return Outline(f"{term.label} is {side(condition, truth)}")
            case Among(term, bits):
                return Outline(_one_of(term, bits if truth else ~bits))
        raise TypeError(condition)

    def _junction(self, junction: Junction, truth: bool) -> Outline:
        if span := _span(junction, truth):
            return Outline(span)
        heading = ALL if isinstance(junction, All) == truth else ANY
        parts: dict[Outline, None] = {}
        for each in (self.outline(part, truth) for part in self._with_terms(junction)):
            parts |= dict.fromkeys(each.parts if each.words == heading and not each.source else [each])
        return next(iter(parts)) if len(parts) == 1 else Outline(heading, tuple(parts))

    def _with_terms(self, junction: Junction) -> list[Condition]:
        """Return a junction's parts, restoring any `defined` condition whose parts `&` or `|` flattened into it."""
        parts = list(junction.parts)
        for term in self.defined:
            if type(term) is type(junction) and set(term.children) <= set(parts):
                parts = list(dict.fromkeys(term if part in term.children else part for part in parts))
        return parts


def _one_of(term: Choice, bits: int) -> str:
    """Return the statement that a choice is among some options, or is not among the rest if that is much shorter."""
    wanted, others = term.named(bits), term.named(~bits)
    if term.phrases and len(wanted) > _MOST_PHRASES and len(others) == 1:
        return f"it is not the case that {statement(term, ~bits)}"
    if not term.phrases and len(others) < len(wanted):
        return f"{term.label} is {'neither' if others[1:] else 'not'} {' nor '.join(others)}"
    return statement(term, bits)


def _span(condition: Condition, truth: bool) -> str:
    """Return one statement for a floor and a ceiling on the same number, and "" for any other condition."""
    match condition:
        case All((Not(AtMost() as floor), AtMost() as ceiling)) if floor.term is ceiling.term:
            if not floor.strict or ceiling.strict:
                words = f"{side(floor, False)} but {side(ceiling, True)}"
            elif floor.limit == ceiling.limit:
                words = f"exactly {floor.limit}"
            else:
                words = f"from {floor.limit} to {ceiling.limit}"
            return f"{floor.term.label} is {words if truth else f'not {words}'}"
    return ""


def _sentence(test: Outline) -> str:
    clauses = (f"({_sentence(part)})" if part.parts else part.words for part in test.parts)
    return {ALL: " and ", ANY: " or "}.get(test.words, "; ").join(clauses) or test.words
