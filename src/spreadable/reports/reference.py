"""A provision in words: finding it by its citation, its conditions and its figures."""

import re
from functools import cache

from spreadable.actions import Open
from spreadable.errors import InputError
from spreadable.facts.glossary import FACTS
from spreadable.law.books import Law, load
from spreadable.law.rule import NOT_YET_CHECKED, RECALLED, Clause, Definition, Edition, Figure, Provision, Rule
from spreadable.logic.conditions import ALWAYS, NEVER, Condition, Named, Not
from spreadable.logic.outline import Outline, Outliner


def find(law: Law, citation: str | None) -> list[Provision]:
    """Return the provisions that a citation or a rule's name picks. "(7)" will do for "NR 151.075(7)"."""
    found = [each for each in law.provisions if citation is None or _is_cited(each, citation)]
    if not found:
        raise InputError(f'No provision matches "{citation}". Look it up in the list of rules.', Open("rules"))
    return found


def _is_cited(provision: Provision, citation: str) -> bool:
    wanted = _parts(citation)
    cites = (*provision.paragraphs, *(figure.cite for figure in provision.figures if "Table" in figure.cite))
    return provision.name == citation.strip().lower() or any(
        wanted and parts[start : start + len(wanted)] == wanted
        for parts in map(_parts, cites)
        for start in (0, 2, *(place for place, part in enumerate(parts) if part == "table"))
    )


def _parts(citation: str) -> list[str]:
    return re.findall(r"\d+[a-z]?\b|\d+|[a-z]+", re.sub(r"^\W*(s\.\s*)?nr", "", citation.lower()))


def conditions(provision: Provision) -> list[Outline]:
    """Return the conditions that a provision runs, in words: when it applies, what it requires, and what exempts."""
    own = {term for term, _, _ in provision.defines}
    outliner = Outliner(
        defined={term: phrases for term, phrases in _defined_terms().items() if term not in own},
        sources={each: each.cite for each in provision.walk() if isinstance(each, Clause)},
    )
    parts = {"Applies if": provision.applies}
    if isinstance(provision, Definition):
        parts = {"Means that": _unnamed(provision.means)}
    elif isinstance(provision, Rule):
        parts |= {"Requires that": provision.requires, "Unless": provision.unless}
    return [outliner.outline(each).led_by(lead) for lead, each in parts.items() if each not in (ALWAYS, NEVER)]


def _unnamed(means: Condition) -> Condition:
    """Return a defined term's condition without its `Named` wrapper, so that its page shows the definition."""
    if isinstance(means, Not):
        return ~_unnamed(means.inner)
    return _unnamed(means.inner) if isinstance(means, Named) else means


@cache
def _defined_terms() -> dict[Condition, tuple[str, str]]:
    return {
        term: (f"{holds} (see {provision.name})", f"{fails} (see {provision.name})")
        for edition in Edition
        for provision in load(edition=edition).provisions
        for term, holds, fails in provision.defines
    }


def about(figure: Figure) -> str:
    evidence = f"recalled: {NOT_YET_CHECKED}" if figure.evidence is RECALLED else figure.evidence
    return f"{figure.about}; {figure.cite}; {evidence}"


def fact_names(provision: Provision) -> list[str]:
    return [name for name, fact in FACTS.items() if fact in provision.inputs]
