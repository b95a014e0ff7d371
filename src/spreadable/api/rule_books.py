"""Choosing the law, and looking a rule up in it."""

from collections.abc import Iterable
from os import PathLike

from spreadable.api.base_report import AnyPath
from spreadable.api.report_types import RulesReport
from spreadable.law import books

Books = str | Iterable[str] | None
"""The names of rule books, in a list or with commas between. None is all of them."""
Paths = AnyPath | Iterable[AnyPath]


def listed(paths: Paths) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def read_law(rules: Books = None, edition: str = "in-force", local: Paths = ()) -> books.Law:
    """Return the law that the three options of every job that judges choose."""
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
    from spreadable.reports import checklist, reference

    law = read_law(rules, edition, local)
    found = reference.find(law, citation)
    if unchecked:
        items = checklist.items(found)
        recalled = [each for each in found if each.has_recalled]
        return RulesReport(law, recalled, checklist.document(items), checklist.lines(items))
    text = reference.details(found) if citation else reference.listing(found)
    return RulesReport(law, found, reference.document(found), text)
