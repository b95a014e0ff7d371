"""What each provision says of each application, in words, with the figures compared."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from spreadable.judging.applications import Applications
from spreadable.judging.outcomes import Finding, Outcome
from spreadable.judging.page import Page
from spreadable.law.rule import RECALLED, Clause, Evidence, Figure, Kind, Provision, Rule, marked
from spreadable.logic.columns import Choices, Column, Mask, Numbers
from spreadable.logic.conditions import Condition
from spreadable.logic.derived import Vouched
from spreadable.logic.terms import Among, AtMost, Share, Subtraction, Term
from spreadable.logic.wording import Narrator, Point


def findings(applications: Applications, only: Mask) -> tuple[list[list[Finding]], list[list[str]]]:
    """Return the findings and the notes of each application, in the law's order. They are empty outside `only`."""
    found: list[list[Finding]] = [[] for _ in only]
    notes: list[list[str]] = [[] for _ in only]
    for provision in applications.page.law.provisions:
        if isinstance(provision, Rule):
            for place, finding in _of_rule(applications, provision, only):
                found[place].append(finding)
        elif provision in applications.remarks:
            for place in np.flatnonzero(applications.remarks[provision] & only).tolist():
                if provision.kind is Kind.NOTE:
                    notes[place].append(provision.summary)
                else:
                    found[place].append(_remark(provision))
    return found, notes


@cache
def _remark(provision: Provision) -> Finding:
    message = marked(provision.summary, recalled=provision.evidence is RECALLED)
    return Finding(provision.name, provision.cite, Outcome(provision.kind.value), message, provision.evidence)


def _of_rule(applications: Applications, rule: Rule, only: Mask) -> Iterator[tuple[int, Finding]]:
    """Yield (index, finding) for each application in `only` that `rule` may apply to, going by its worst zone.

    Rows share a `Finding` if they agree in the values that the rule compares, and in each test of whether it applies.
    """
    page = applications.page
    verdicts, batch = page.verdicts, page.batch
    applies = batch.possibly(rule.applies)
    reached = np.flatnonzero(applications.any(applies) & only).tolist() if applies else []
    if not reached:
        return
    broken, joint, suspected = verdicts.broken[rule], verdicts.jointly_broken[rule], page.suspected[rule]
    open_ = verdicts.in_doubt[rule] ^ verdicts.surely_broken[rule]
    worst = applications.runs.best(
        applications.covered,
        *map(batch.mask, (broken, broken ^ joint, suspected, open_ & verdicts.cannot_tell, open_, applies)),
    )
    acres = np.where(applications.any(broken), applications.acres(broken), applications.acres(open_)).round(4).tolist()
    rows = worst[reached]
    may_share = len(reached) > 1
    values = keys(len(rows), (each[rows] for each in _values(page, rule.satisfied)) if may_share else ())
    scopes = keys(len(rows), [outcome_table(page, [rule.applies])[rows]] if may_share else ())
    states = zip(*(batch.mask(each)[rows].tolist() for each in (joint, suspected, open_)), strict=True)
    made: dict[object, Finding] = {}
    evidence: dict[object, Evidence] = {}
    for place, row, value, scope, state in zip(reached, rows.tolist(), values, scopes, states, strict=True):
        jointly, suspect, is_open = state
        needs = page.need_names(page.needs_by_rule[rule], row) if is_open else ()
        key = value, scope, jointly, suspect, needs
        if key not in made:
            narrator = Narrator(batch, row)
            if scope not in evidence:
                evidence[scope] = _evidence(rule.evidence, narrator.reasons(rule.applies))
            made[key] = _finding(narrator, rule, evidence[scope], needs, jointly=jointly, suspect=suspect)
        yield place, replace(made[key], acres=acres[place]) if acres[place] > 0 else made[key]


def _values(page: Page, condition: Condition) -> Iterator[NDArray[Any]]:
    terms: list[Term[Any]] = [test.term for test in condition.tests]
    for term in dict.fromkeys(terms):
        yield from arrays(page.rows[term])
        if isinstance(term, Vouched):
            yield term.vouched(page.rows)
        elif isinstance(term, Share | Subtraction):
            yield from (array for operand in term.operands for array in arrays(page.rows[operand]))


def outcome_table(page: Page, conditions: Iterable[Condition]) -> NDArray[np.uint8]:
    """Return a row of bytes for each row, equal where every test in `conditions` has the same possible outcomes."""
    ways, options = [np.zeros(page.rows.size, np.bool_)], []
    for test in dict.fromkeys(test for condition in conditions for test in condition.tests):
        if isinstance(test, Among):
            options.append(page.rows[test.term].bits[:, None].copy().view(np.uint8))
        else:
            ways += map(page.batch.mask, (page.batch.surely(test), page.batch.possibly(test)))
    return np.hstack([np.packbits(ways, axis=0).T, *options])


def evidence_of_breach(narrator: Narrator, rule: Rule) -> Evidence:
    """Return the weakest `Evidence` among the figures by which a row breaks `rule`, or would if it applied."""
    failed = narrator.reasons(rule.requires, False) if narrator.is_sure(rule.requires, False) else ()
    return _evidence(rule.evidence, [*narrator.reasons(rule.applies), *failed])


def arrays(column: Column) -> tuple[NDArray[Any], ...]:
    if isinstance(column, Numbers):
        return column.low, column.high
    return (column.bits if isinstance(column, Choices) else column.codes,)


def keys(size: int, columns: Iterable[NDArray[Any]]) -> list[bytes]:
    """A key for each row, that two rows share only if they agree in every column."""
    return list(row_keys([np.zeros(size, np.uint8), *columns]).tolist())


def row_keys(columns: Iterable[NDArray[Any]]) -> NDArray[np.void]:
    """Return each row's bytes in `columns` (1-D or 2-D arrays), joined into one value that can serve as a key."""
    tables = (each[:, None] if each.ndim == 1 else each for each in columns)
    table = np.hstack([np.ascontiguousarray(each).view(np.uint8) for each in tables])
    return np.ascontiguousarray(table).view(f"V{table.shape[1]}").ravel()


def _finding(
    narrator: Narrator, rule: Rule, of_scope: Evidence, needs: tuple[str, ...], *, jointly: bool, suspect: bool
) -> Finding:
    met = narrator.is_sure(rule.lawful)
    if met:
        reasons = list(narrator.reasons(rule.satisfied))
    else:
        reasons = list(narrator.reasons(rule.requires, False)) if narrator.is_sure(rule.requires, False) else []
    broken = jointly or narrator.is_sure(rule.lawful, False)
    condition = _condition(narrator, rule) if jointly or suspect else None
    said = _sentence("; ".join(dict.fromkeys(reason.words for reason in reasons)))
    evidence = _evidence(of_scope, reasons)
    if not met and not reasons and rule.has_recalled:
        waiting = (test.limit for test in rule.requires.tests if isinstance(test, AtMost) and narrator.is_open(test))
        evidence = Evidence.weakest(evidence, *(limit.evidence for limit in waiting if isinstance(limit, Figure)))
    outcome = Outcome.MET if met else Outcome.BROKEN if broken else Outcome.UNKNOWN
    ruling = condition and f"{'Prohibited' if rule.bans else 'Probably not allowed,'} {condition}."
    message = " ".join(filter(None, (said, ruling, rule.summary)))
    return Finding(
        rule.name,
        rule.cite,
        outcome,
        marked(message, recalled=evidence is RECALLED),
        evidence,
        jointly,
        suspect,
        condition,
        needs,
    )


def _condition(narrator: Narrator, rule: Rule) -> str:
    """Return when a row would break `rule`: "if the soil over bedrock is 3 to 5 ft, unless a crop was growing"."""
    ifs = [
        narrator.supposing(condition, truth)
        for condition, truth in ((rule.applies, True), (rule.requires, False))
        if not narrator.is_sure(condition, truth)
    ]
    unless = "" if narrator.is_sure(rule.unless, False) else f"unless {narrator.supposing(rule.unless)}"
    return ", ".join(filter(None, (f"if {' and '.join(ifs)}" if ifs else "", unless)))


def _evidence(best: Evidence, reasons: Iterable[Point]) -> Evidence:
    levels = {each.evidence for reason in reasons for each in reason.rests_on if isinstance(each, Figure | Clause)}
    return Evidence.weakest(best, *levels) if levels - {best} else best


def _sentence(words: str) -> str:
    return words and f"{words[0].upper()}{words[1:]}."
