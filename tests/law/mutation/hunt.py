"""What a mutant changes, and the scenario that catches it."""

from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from operator import or_

from law.expectations import faults
from law.mutation.building import true_law
from law.runner import FILES, Trial, cases_of

from spreadable.law.rule import Clause, Definition, Rule
from spreadable.law.running_totals import Earlier
from spreadable.logic.batch import Batch
from spreadable.logic.conditions import NEVER, Condition
from spreadable.logic.diagrams import Diagrams, Groups

_AT_ONCE = 24


@dataclass(frozen=True)
class Change:
    """A condition of the true law, and what stands in its place."""

    name: str
    book: str | None
    true: Condition
    mutated: Condition


def changes(version):
    """With none, the mutant is equivalent: whatever the facts, it finds the same and says it in the same words."""
    true, mutated = _statements(true_law(version.edition)), _statements(version)
    for key in dict.fromkeys((*true, *mutated)):
        pair = [side.get(key, NEVER) for side in (true, mutated)]
        if pair[0] is not pair[1] and (diagrams := Diagrams(pair))[pair[0]] != diagrams[pair[1]]:
            yield Change(key[1], key[0], *pair)


def _statements(version):
    """When each provision applies or is breached, and each presumption is made, keyed by all that it then says."""
    found = {}
    for name, book in version.books.items():
        for each in (each for each in book.provisions if not isinstance(each, Definition)):
            key = name, each.name, each.summary, _sources(each)
            found[key] = each.applies
            if isinstance(each, Rule):
                found[*key, "breached"] = _breach(each)
    for each in version.law().presumptions:
        found[None, each.because, *each.then.items()] = each.when
    return found


@lru_cache(2048)
def _sources(provision):
    clauses = (each for each in provision.walk() if isinstance(each, Clause))
    return frozenset((each.cite, each.evidence) for each in (provision, *provision.figures, *clauses))


@lru_cache(2048)
def _breach(rule):
    return ~rule.lawful


def catcher(version, found):
    """The first case that, judged alone, fails under the mutant and passes under the true law.

    Cases are sifted many at once, but in one log they can put each other's years in doubt.
    """
    for file, cases in _suspects(version.edition, found):
        law = version.law(FILES[file])
        for start in range(0, len(cases), _AT_ONCE):
            for case, answer in Trial(law, file, cases[start : start + _AT_ONCE]).answers.items():
                if any(faults(case.expect, answer)) and not _passes(law, file, case):
                    assert _passes(_true(file, case.edition), file, case)
                    return case
    return None


def _suspects(edition, found):
    """The cases that a change could bear on, the likeliest first."""
    for select in (_differing, _reached, _asking):
        for file, rules in FILES.items():
            bearing = [each for each in found if each.book in (None, *rules.split(","))]
            if bearing and cases_of(file, edition):
                trial = _true_trial(file, edition)
                chosen = reduce(or_, (select(trial, change) for change in bearing))
                if cases := [
                    case for case, row in zip(trial.cases, trial.judged.tolist(), strict=True) if chosen >> row & 1
                ]:
                    yield file, cases


def _differing(trial, change):
    if _has_new_total(trial, change) or change.book is None:
        return 0
    batch = Batch(_groups(change), trial.evaluation.whole.page.rows)
    return reduce(or_, (ask(change.true) ^ ask(change.mutated) for ask in (batch.surely, batch.possibly)))


def _reached(trial, change):
    """The judged rows already hold the true law's totals and presumptions, so they cannot show a change in those."""
    if change.book is None:
        batch = Batch(_groups(change), trial.evaluation.whole.page.rows)
        return batch.surely(change.true) | batch.surely(change.mutated)
    return _rows(trial, lambda case: len(case.log) > 1) if _has_new_total(trial, change) else 0


def _asking(trial, change):
    """Where both are unknown, they may still turn on different facts."""
    return _rows(trial, lambda case: case.expect.get("needs") or _has_new_total(trial, change))


def _rows(trial, wanted):
    return sum(1 << row for case, row in zip(trial.cases, trial.judged.tolist(), strict=True) if wanted(case))


@lru_cache(256)
def _groups(change):
    return Groups(Diagrams([change.true, change.mutated]))


@lru_cache(256)
def _has_new_total(trial, change):
    inputs = {each for test in change.mutated.tests for each in test.term.inputs}
    return any(isinstance(each, Earlier) and each not in trial.law.totals for each in inputs)


@cache
def _true_trial(file, edition):
    return Trial(_true(file, edition), file, cases_of(file, edition))


@cache
def _true(file, edition):
    return true_law(edition).law(FILES[file])


@lru_cache(256)
def _passes(law, file, case):
    return not any(faults(case.expect, Trial(law, file, [case]).answers[case]))
