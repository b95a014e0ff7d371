"""What an audit holds against a farm, and on what evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from spreadable.evaluate.results import Result
from spreadable.judging.outcomes import Finding, Outcome, Verdict
from spreadable.law.rule import RECALLED, Evidence


class Breach(Struct, frozen=True):
    citation: str
    evidence: Evidence
    results: list[Result]


def broken(result: Result) -> list[Finding]:
    return [each for each in result.findings if each.outcome is Outcome.BROKEN]


def sure_breaches(result: Result) -> list[Finding]:
    """Return the findings that prohibit a pass. Those that prohibit it only jointly all get the weakest's evidence."""
    found = [each for each in broken(result) if result.verdict is Verdict.PROHIBITED and not each.avoidable]
    whole = sum((result.acres or {}).values()) - 0.001
    together = [each for each in found if each.jointly or (not result.tracked and (each.acres or whole) < whole)]
    if not together:
        return found
    weakest = Evidence.weakest(*(each.evidence for each in together))
    return [replace(each, evidence=weakest) if each in together else each for each in found]


def breaches(results: Iterable[Result]) -> list[Breach]:
    """Group the sure breaches by paragraph, the commonest first. Those that rest on a recalled figure come last."""
    found: dict[tuple[str, bool], dict[int, Result]] = defaultdict(dict)
    levels: dict[tuple[str, bool], list[Evidence]] = defaultdict(list)
    for result in results:
        for each in sure_breaches(result):
            key = each.citation, each.evidence is RECALLED
            found[key][id(result)] = result
            levels[key].append(each.evidence)
    ranked = sorted(found, key=lambda key: (key[1], -len(found[key])))
    return [Breach(key[0], Evidence.weakest(*levels[key]), list(found[key].values())) for key in ranked]


def by_field(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Group results by field, the worst field first."""
    found = defaultdict(list)
    for result in results:
        found[result.field or "(no field)"].append(result)
    return dict(sorted(found.items(), key=lambda item: [-tally(item[1])[verdict] for verdict in Verdict][:2]))


def tally(results: Iterable[Result]) -> Counter[Verdict]:
    return Counter(each.verdict for each in results)


def open_facts(results: Iterable[Result]) -> dict[str, list[str]]:
    """Return the ids of the applications that wait on each fact, the commonest first."""
    found = defaultdict(list)
    for result in results:
        for need in dict.fromkeys(need.partition(" (")[0] for need in result.needs):
            found[need].append(result.id)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))
