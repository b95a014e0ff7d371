"""Choosing the law, and looking a rule up in it."""

import re
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from spreadable.api.base_report import AnyPath
from spreadable.api.report_types import RulesReport

if TYPE_CHECKING:
    from spreadable.law.books import Law
    from spreadable.law.rule import Provision
    from spreadable.logic.outline import Outline

Books = str | Iterable[str] | None
"""The names of rule books, in a list or with commas between. None is all of them."""
Paths = AnyPath | Iterable[AnyPath]


class ProvisionDetails(NamedTuple):
    conditions: "list[Outline]"
    """The conditions that run, in words: when it applies, what it requires, and what exempts."""
    reading: str
    """The choice made where the text is ambiguous, with each fact in words."""
    figures: list[str]
    """Each figure, with its citation and its evidence."""


def listed(paths: Paths) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def read_law(rules: Books = None, edition: str = "in-force", local: Paths = ()) -> "Law":
    """Return the `Law` for the chosen rule books, edition and files of local rules."""
    from spreadable.law import books  # A farm that only stores needs no law.

    if not (paths := listed(local)):
        return books.load(rules, edition)
    from spreadable.files.local_rules import read_local  # Loads Pydantic.

    return books.load(rules, edition, local=tuple(map(read_local, paths)))


def rules(
    citation: str | None = None,
    *,
    unchecked: bool = False,
    rules: Books = None,
    edition: str = "in-force",
    local: Paths = (),
) -> RulesReport:
    """List the provisions, or show those under a citation such as "NR 151.075(11)(b)3" or a rule's name.

    With `unchecked`, make a checklist of what is not yet checked against the official code.
    """
    from spreadable.reports import reference
    from spreadable.reports.rules_report import RulesAsked

    law = read_law(rules, edition, local)
    found = reference.find(law, citation)
    if unchecked:
        return RulesReport(RulesAsked(law, [each for each in found if each.has_recalled], "checklist"))
    return RulesReport(RulesAsked(law, found, "pages" if citation else "list"))


def provision_details(provision: "Provision") -> ProvisionDetails:
    """Return what a rule's page shows beneath its summary and its reading."""
    from spreadable.facts.glossary import EVERY_FACT
    from spreadable.reports import reference

    def in_words(name: re.Match[str]) -> str:
        words = EVERY_FACT[name[2]].label if name[2] in EVERY_FACT else name[2].replace("_", " ")
        return name[1] + words[0].upper() + words[1:] if name[1] is not None else words

    figures = [f"{figure}: {reference.about(figure)}" for figure in provision.figures]
    reading = re.sub(r"(^|\. )?`(\w+)`", in_words, provision.reading)
    return ProvisionDetails(reference.conditions(provision), reading, figures)
