"""Each row of a page in words: its findings, with the figures compared and where each fact came from."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.judging.known import words
from spreadable.judging.page import Page
from spreadable.judging.results import Finding, Given, Limit, Outcome, Remedy, Result, Verdict
from spreadable.law.rule import Clause, Evidence, Figure, Kind, Provision, Rule
from spreadable.logic.batch import RowSet
from spreadable.logic.columns import Numbers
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
    column, origin = page.rows.given(fact), page.judgement.known.origin
    values = [column.at(row) if stated else None for row, stated in enumerate(column.stated.tolist())]
    worded = {value: words(fact, value) for value in set(values) if value is not None}
    return [
        None if value is None else Given(worded[value], origin(fact, place) or "")
        for value, place in zip(values, page.index.tolist(), strict=True)
    ]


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
    """Rows that give a rule the same values share one finding."""
    reached = _rows(page, page.batch.possibly(rule.applies))
    if not reached:
        return
    verdicts, alike = page.verdicts, _signatures(page, rule)
    made: dict[object, Finding] = {}
    for row in reached:
        jointly, suspect = bool(verdicts.jointly_broken[rule] >> row & 1), bool(page.suspected[rule] >> row & 1)
        open_ = (verdicts.in_doubt[rule] ^ verdicts.surely_broken[rule]) >> row & 1
        needs = page.need_names(page.needs_by_rule[rule], row) if open_ else ()
        key = alike[row], jointly, suspect, needs
        if key not in made:
            made[key] = _finding(Narrator(page.batch, row), rule, needs, jointly=jointly, suspect=suspect)
        yield row, made[key]


def _signatures(page: Page, rule: Rule) -> list[bytes]:
    """All that a finding's words depend on: the values in what the rule asks, and which way each other test goes."""
    parts: list[Any] = []
    terms: list[Term[Any]] = [test.term for test in rule.satisfied.tests]
    for term in dict.fromkeys(terms):
        values = page.rows[term]
        parts += (values.low, values.high) if isinstance(values, Numbers) else (values.bits,)
    for test in rule.applies.tests:
        parts += page.batch.mask(page.batch.surely(test)), page.batch.mask(page.batch.possibly(test))
    table = np.column_stack(parts).astype(float)
    return list(table.view(f"V{table.strides[0]}").ravel().tolist())


def _finding(narrator: Narrator, rule: Rule, needs: tuple[str, ...], *, jointly: bool, suspect: bool) -> Finding:
    met = narrator.is_sure(rule.lawful)
    if met:
        reasons = list(narrator.reasons(rule.satisfied))
    else:
        reasons = list(narrator.reasons(rule.requires, False)) if narrator.is_sure(rule.requires, False) else []
    broken = jointly or narrator.is_sure(rule.lawful, False)
    condition = _condition(narrator, rule) if jointly or suspect else None
    said = _sentence("; ".join(dict.fromkeys(reason.words for reason in reasons)))
    evidence = _evidence(rule, [*reasons, *narrator.reasons(rule.applies)])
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


def _evidence(provision: Provision, reasons: Iterable[Reason]) -> Evidence:
    grounds = (each for reason in reasons for each in reason.rests_on)
    return Evidence.weakest(
        provision.evidence, *(each.evidence for each in grounds if isinstance(each, Figure | Clause))
    )


def _sentence(words: str) -> str:
    return words and f"{words[0].upper()}{words[1:]}."
