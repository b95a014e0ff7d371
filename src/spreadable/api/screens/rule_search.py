"""Finds the provisions that a citation or a few everyday words are about."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from spreadable.errors import InputError
from spreadable.facts.fact import Fact
from spreadable.facts.surroundings import DISTANCES
from spreadable.law.books import Law
from spreadable.law.rule import Provision, Rule
from spreadable.reports import reference

_LAWS_WORDS = {
    "sinkhole": "conduit to groundwater",
    "karst": "silurian",
    "ditch": "conduit to navigable",
    "creek": "stream",
    "river": "stream",
    "pond": "lake",
    "waterway": "channel",
    "house": "dwelling",
    "neighbor": "dwelling",
    "winter": "frozen",
    "pit": "storage",
    "lagoon": "storage",
    "pile": "stack",
    "nitrogen": "a2809",
    "rock": "bedrock",
    "wet": "saturated",
}
"""Maps a word that a farmer would search for to the law's word for it."""
_FILLERS = {"a", "an", "the", "of", "to", "from", "for", "on", "in", "and", "near", "rule"}


def search_rules(law: Law, wanted: str) -> list[Provision]:
    """Return the provisions under a citation, or else those that speak of every word. Plainest matches come first."""
    with suppress(InputError):
        return reference.find(law, wanted.strip() or None)
    words = [each for each in _stems(wanted).split() if each not in _FILLERS]
    found = [each for each in law.provisions if words and _has_all(words, " ".join(_texts(each)))]
    return sorted(found, key=lambda each: (not _has_all(words, _texts(each)[0]), not isinstance(each, Rule)))


def _stems(text: str) -> str:
    """Return the words of `text` in lower case and in the singular, each after a space."""
    return "".join(f" {re.sub(r'(?<=ch)es$|(?<=..[^s])s$', '', each)}" for each in re.findall(r"\w+", text.lower()))


def _has_all(words: Sequence[str], stems: str) -> bool:
    return all(f" {each}" in stems or (each in _LAWS_WORDS and _stems(_LAWS_WORDS[each]) in stems) for each in words)


@cache
def _texts(provision: Provision) -> tuple[str, str]:
    """Return the stems of what a provision says, and those of our reading and of the distances that it keeps."""
    facts = provision.satisfied.tests if isinstance(provision, Rule) else ()
    distances = {
        each.label for test in facts for each in test.term.inputs if isinstance(each, Fact) and each in DISTANCES
    }
    says = f"{provision.cite} {provision.name} {provision.summary}" + " setback distance" * bool(distances)
    return _stems(says), _stems(f"{provision.reading} {' '.join(distances)}")
