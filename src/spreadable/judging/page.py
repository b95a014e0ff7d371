"""Some rows of a judged log. Each answer is worked out for all of them at once, and only when it is asked for."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.facts.fact import Fact, Level
from spreadable.facts.soil import bedrock_ft, silurian
from spreadable.facts.whole_farm import cafo
from spreadable.facts.work import id_
from spreadable.judging import limits
from spreadable.judging.judgement import Judgement
from spreadable.judging.needs import Needs
from spreadable.judging.verdicts import Verdicts
from spreadable.law.rule import Kind, Provision, Rule
from spreadable.logic.batch import RowSet, row_set, union
from spreadable.logic.columns import Column, Ints
from spreadable.logic.terms import Input

_REACH = {cafo, silurian, bedrock_ft}
"""The facts that say which law applies to a field."""


class Page:
    def __init__(self, judgement: Judgement, index: Ints) -> None:
        """`index` is the rows' places in the log, in order."""
        self.judgement, self.index, self.law = judgement, index, judgement.law
        unbroken = len(index) and index[-1] - index[0] + 1 == len(index)
        self.rows = judgement.rows.take(slice(index[0], index[-1] + 1) if unbroken else index)
        self.batch = self.law.batch(self.rows)
        self.verdicts = Verdicts(self.law.rules, self.batch)

    def changed(self, columns: Mapping[Input[Any], Column]) -> "Page":
        """Return a page of the same rows with `columns` replaced. Running totals are not recomputed."""
        page = object.__new__(Page)
        page.judgement, page.index, page.law, page.batch = (
            self.judgement,
            self.index,
            self.law,
            self.batch.changed(columns),
        )
        page.rows, page.verdicts = page.batch.rows, Verdicts(self.law.rules, page.batch)
        return page

    @cached_property
    def max_rate(self) -> limits.Limits:
        return limits.MaxRate(self.verdicts)

    @cached_property
    def rate_cap(self) -> limits.Limits:
        return limits.RateCap(self.verdicts, self.max_rate)

    @cached_property
    def needs(self) -> Needs:
        open_ = self.verdicts.cannot_tell
        return Needs(self.judgement, self.verdicts, self.index, self.verdicts.bearing_on(open_), open_)

    @cached_property
    def needs_by_rule(self) -> dict[Rule, Needs]:
        undecided = {rule: rows ^ self.verdicts.surely_broken[rule] for rule, rows in self.verdicts.in_doubt.items()}
        return {
            rule: Needs(self.judgement, self.verdicts, self.index, [rule], rows)
            for rule, rows in undecided.items()
            if rows
        }

    def need_names(self, needs: Needs, row: int) -> tuple[str, ...]:
        own, earlier = needs.own_names[row], needs.earlier
        return (*own, *earlier.names(row, self.judgement.rows[id_])) if len(earlier.row) else own

    @cached_property
    def suspected(self) -> dict[Rule, RowSet]:
        """For each undecided rule, the rows that break it if it applies to the field and no exemption holds."""
        suspected = {}
        for rule, doubted in self.verdicts.in_doubt.items():
            rows = doubted & self.verdicts.cannot_tell & ~self.batch.possibly(rule.requires)
            waiting = self.batch.needs([rule.applies], rows)
            suspected[rule] = rows & ~union(open_ for fact, open_ in waiting.items() if fact not in _REACH)
        return suspected

    @cached_property
    def waiting_on_records(self) -> RowSet:
        """The cannot-tell rows in which some rule lacks only facts about the day or the pass."""
        return self.verdicts.cannot_tell & union(map(self._waiting_only_on_the_day, self.needs_by_rule.values()))

    def _waiting_only_on_the_day(self, needs: Needs) -> RowSet:
        standing = passing = 0
        for fact, rows in needs.by_fact.items():
            deciding = row_set(rows & self.needs.by_fact.get(fact, False))
            if _passes_with_the_day(fact):
                passing |= deciding
            else:
                standing |= deciding
        earlier, lost = needs.earlier, np.zeros(self.rows.size, np.bool_)
        if len(earlier.row):
            passes = np.array([_passes_with_the_day(fact) for fact in earlier.fact.values])
            lost[earlier.row[passes[earlier.fact.codes]]] = True
        return (passing | row_set(lost)) & ~standing

    @cached_property
    def remarks(self) -> dict[Provision, RowSet]:
        """The rows to which each caution, duty and note applies. An allowed row also gets duties that may apply."""
        remarks = {}
        for provision in self.law.provisions:
            if provision.kind in (Kind.CAUTION, Kind.DUTY, Kind.NOTE):
                remarks[provision] = self.batch.surely(provision.applies)
                if provision.kind is Kind.DUTY:
                    remarks[provision] |= self.batch.possibly(provision.applies) & self.verdicts.allowed
        return remarks


def _passes_with_the_day(fact: Fact[Any]) -> bool:
    return fact.level in (Level.DAY, Level.PASS)
