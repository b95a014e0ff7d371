"""Each row of a page in words: its findings, with the figures compared and where each fact came from."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.judging.known import words
from spreadable.judging.page import Page
from spreadable.judging.results import Finding, Given, Limit, Outcome, Remedy, Result, Verdict
from spreadable.law.rule import Clause, Evidence, Figure, Kind, Rule
from spreadable.logic.batch import RowSet
from spreadable.logic.columns import Choices, Column, Numbers
from spreadable.logic.conditions import Among, Condition
from spreadable.logic.derived import Vouched
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Term
from spreadable.logic.units import date_of
from spreadable.logic.wording import Narrator, Reason


def results(page: Page) -> Iterator[Result]:
    findings, notes = _findings(page)
    given = [fact for fact in FACTS.values() if fact in page.rows.columns and fact not in (id_, farm, field, date)]
    facts = [_given(page, fact) for fact in given]
    for row in range(page.rows.size):
        verdict, max_rate = page.verdicts.verdict[row], page.max_rate[row]
        yield Result(
            id=page.rows[id_].at(row),
            farm=page.rows[farm].at(row),
            field=page.rows[field].at(row) or None,
            date=iso_date(page.rows[date].at(row)),
            verdict=verdict,
            doubt=page.doubt[row],
            findings=tuple(findings[row]),
            needs=page.need_names(page.needs, row),
            max_rate=max_rate,
            rate_cap=page.rate_cap[row],
            remedies=_lower_rate(max_rate) if verdict is Verdict.PROHIBITED else (),
            notes=tuple(notes[row]),
            facts={fact.name: known for fact, values in zip(given, facts, strict=True) if (known := values[row])},
        )


def iso_date(when: Range) -> str | None:
    known = math.isfinite(when.low) and math.isfinite(when.high) and math.floor(when.low) == math.floor(when.high)
    return date_of(when.low).isoformat() if known else None


def _given(page: Page, fact: Fact[Any]) -> list[Given | None]:
    column, sources = page.rows.given(fact), page.judgement.known.sources(fact, page.index)
    made: dict[object, Given] = {}
    given: list[Given | None] = [None] * page.rows.size
    keys = _keys(page, [*_arrays(column), sources.codes])
    for row in np.flatnonzero(column.stated).tolist():
        key = keys[row]
        if key not in made:
            made[key] = Given(words(fact, column.at(row)), sources.at(row))
        given[row] = made[key]
    return given


def _lower_rate(limit: Limit) -> tuple[Remedy, ...]:
    if not limit.value:
        return ()
    fact = rate_gal_ac if limit.unit == rate_gal_ac.unit.symbol else rate_ton_ac
    return (Remedy(f"Lower the rate to {Range.exactly(limit.value).words(fact.unit)}", {fact.name: limit.value}),)


def _findings(page: Page) -> tuple[list[list[Finding]], list[list[str]]]:
    findings: list[list[Finding]] = [[] for _ in page.index]
    notes: list[list[str]] = [[] for _ in page.index]
    for provision in page.law.provisions:
        if isinstance(provision, Rule):
            for row, finding in _of_rule(page, provision):
                findings[row].append(finding)
        elif provision.kind is Kind.NOTE:
            for row in _rows(page, page.remarks[provision]):
                notes[row].append(provision.summary)
        elif provision in page.remarks:
            remark = Finding(
                provision.name, provision.cite, Outcome(provision.kind.value), provision.summary, provision.evidence
            )
            for row in _rows(page, page.remarks[provision]):
                findings[row].append(remark)
    return findings, notes


def _rows(page: Page, rows: RowSet) -> list[int]:
    return list(np.flatnonzero(page.batch.mask(rows)).tolist()) if rows else []


def _of_rule(page: Page, rule: Rule) -> Iterator[tuple[int, Finding]]:
    """Rows share a finding if they agree in the values that the rule asks about, and in each test of its scope."""
    reached = _rows(page, page.batch.possibly(rule.applies))
    if not reached:
        return
    verdicts, batch = page.verdicts, page.batch
    values = _keys(page, _values(page, rule.satisfied))
    scope = _keys(page, _outcomes(page, rule.applies))
    joint, suspected = verdicts.jointly_broken[rule], page.suspected[rule]
    open_ = verdicts.in_doubt[rule] ^ verdicts.surely_broken[rule]
    made: dict[object, Finding] = {}
    evidence: dict[object, Evidence] = {}
    for row in reached:
        jointly, suspect = bool(joint >> row & 1), bool(suspected >> row & 1)
        needs = page.need_names(page.needs_by_rule[rule], row) if open_ >> row & 1 else ()
        key = values[row], scope[row], jointly, suspect, needs
        if key not in made:
            narrator = Narrator(batch, row)
            if scope[row] not in evidence:
                evidence[scope[row]] = _evidence(rule.evidence, narrator.reasons(rule.applies))
            made[key] = _finding(narrator, rule, evidence[scope[row]], needs, jointly=jointly, suspect=suspect)
        yield row, made[key]


def _values(page: Page, condition: Condition) -> Iterator[NDArray[Any]]:
    terms: list[Term[Any]] = [test.term for test in condition.tests]
    for term in dict.fromkeys(terms):
        yield from _arrays(page.rows[term])
        if isinstance(term, Vouched):
            yield term.vouched(page.rows)


def _outcomes(page: Page, condition: Condition) -> Iterator[NDArray[Any]]:
    """Which way each comparison may go, and which options each choice may have."""
    for test in condition.tests:
        if isinstance(test, Among):
            yield page.rows[test.term].bits
        else:
            yield from map(page.batch.mask, (page.batch.surely(test), page.batch.possibly(test)))


def _arrays(column: Column) -> tuple[NDArray[Any], ...]:
    if isinstance(column, Numbers):
        return column.low, column.high
    return (column.bits if isinstance(column, Choices) else column.codes,)


def _keys(page: Page, arrays: Iterable[NDArray[Any]]) -> list[bytes]:
    """A key for each row, that two rows share only if they agree in every array."""
    table = np.column_stack([np.zeros(page.rows.size), *arrays])
    return list(table.view(f"V{table.shape[1] * table.itemsize}").ravel().tolist())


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
    outcome = Outcome.MET if met else Outcome.BROKEN if broken else Outcome.UNKNOWN
    message = " ".join(filter(None, (said, condition and f"Prohibited {condition}.", rule.summary)))
    return Finding(rule.name, rule.cite, outcome, message, evidence, jointly, suspect, condition, needs)


def _condition(narrator: Narrator, rule: Rule) -> str:
    """For example "if the soil over bedrock is 3 to 5 ft, unless a crop was growing"."""
    ifs = [
        narrator.supposing(condition, truth)
        for condition, truth in ((rule.applies, True), (rule.requires, False))
        if not narrator.is_sure(condition, truth)
    ]
    unless = "" if narrator.is_sure(rule.unless, False) else f"unless {narrator.supposing(rule.unless)}"
    return ", ".join(filter(None, (f"if {' and '.join(ifs)}" if ifs else "", unless)))


def _evidence(best: Evidence, reasons: Iterable[Reason]) -> Evidence:
    levels = {each.evidence for reason in reasons for each in reason.rests_on if isinstance(each, Figure | Clause)}
    return Evidence.weakest(best, *levels) if levels - {best} else best


def _sentence(words: str) -> str:
    return words and f"{words[0].upper()}{words[1:]}."
