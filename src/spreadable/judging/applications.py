"""Some applications of a judged log, each with the answers of its zones taken together."""

from functools import cached_property
from typing import Any

import numpy as np

from spreadable.facts import work
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field_acres
from spreadable.judging.coded import Coded, Ranked, ranked
from spreadable.judging.judgement import Judgement
from spreadable.judging.limits import Limits
from spreadable.judging.needs import EarlierNeeds
from spreadable.judging.outcomes import Doubt, Verdict
from spreadable.judging.overlap import SLACK
from spreadable.judging.page import Page
from spreadable.judging.runs import Runs, zone_acres
from spreadable.law.rule import Kind, Provision, Rule
from spreadable.logic.batch import RowSet, row_set, union
from spreadable.logic.columns import Floats, Ints, Mask


class Applications:
    def __init__(self, judgement: Judgement, index: Ints, zones: Mask | None = None) -> None:
        """`index` has the applications' sorted indices in the log. `zones` keeps some rows, at least one of each."""
        self.index, runs = index, Runs(judgement.runs.lengths[index])
        rows = index if judgement.runs.single else judgement.runs.rows(index)
        self.runs = runs if zones is None else Runs(runs.reduce(np.add, zones.astype(np.int64)))
        self.page = Page(judgement, rows if zones is None else rows[zones])

    @cached_property
    def covered(self) -> Mask:
        """The zones that the passes may have covered: all but the closed ground that they say they kept off."""
        return ~self.page.judgement.left_out[self.page.index]

    def any(self, rows: RowSet) -> Mask:
        """Return the applications that may have covered any of these zones."""
        return self.runs.any(self.page.batch.mask(rows) & self.covered)

    def exceed(self, rows: RowSet) -> Mask:
        """Return the applications whose own acres do not fit on these zones, by over 5% of the field."""
        given, first = self.page.rows.given, self.runs.first
        return given(work.acres).low[first] > self.acres(rows) + (SLACK - 1) * given(field_acres).low[first]

    def acres(self, rows: RowSet) -> Floats:
        """Return each application's acres in the zones `rows`. NaN where its field is not mapped."""
        return self.runs.reduce(np.add, self.page.rows.given(zone_acres).low * self.page.batch.mask(rows))

    @cached_property
    def verdict(self) -> Coded[Verdict]:
        """Partly allowed if some zones are allowed and some are not, and the pass's acres fit on the allowed ones."""
        zones, verdicts = self.page.verdicts, list(Verdict)
        allowed, open_, banned = map(self.any, (zones.allowed, zones.cannot_tell, zones.prohibited))
        if work.acres in self.page.rows.columns and zone_acres in self.page.rows.columns:
            must_break = banned & self.exceed(zones.allowed | zones.cannot_tell)
            allowed, open_ = allowed & ~must_break & ~(open_ & self.exceed(zones.allowed)), open_ & ~must_break
        cases = {
            Verdict.PARTLY_ALLOWED: allowed & (open_ | banned),
            Verdict.ALLOWED: allowed,
            Verdict.CANNOT_TELL: open_,
        }
        codes = np.select(list(cases.values()), list(map(verdicts.index, cases)), verdicts.index(Verdict.PROHIBITED))
        return Coded(codes, verdicts)

    @cached_property
    def suspect(self) -> Mask:
        """The cannot-tell applications that have prohibited ground, or break a rule if it turns out to apply."""
        suspected = self.runs.any(self.page.batch.mask(union(self.page.suspected.values())))
        return self.verdict.equals(Verdict.CANNOT_TELL) & (suspected | self.any(self.page.verdicts.prohibited))

    @cached_property
    def doubt(self) -> Coded[Doubt | None]:
        """Why each application is a cannot-tell, going by its worst zone. None for any other verdict."""
        is_open = self.verdict.equals(Verdict.CANNOT_TELL)
        of_records = is_open & self.runs.any(self.page.batch.mask(self.page.waiting_on_records))
        reasons = [None, Doubt.SUSPECT, Doubt.RECORDS, Doubt.FARM_OR_FIELD]
        return Coded(np.select([self.suspect, of_records, is_open], [1, 2, 3]), reasons)

    @cached_property
    def broken_rules(self) -> Coded[tuple[Rule, ...]]:
        weights = {rule: self.any(rows).view(np.uint8) for rule, rows in self.page.verdicts.broken.items() if rows}
        return ranked(weights, len(self.index))

    @cached_property
    def needs(self) -> Ranked[Fact[Any]]:
        weights = {
            fact: self.runs.reduce(np.maximum, each * self.covered) for fact, each in self.page.needs.weights.items()
        }
        return ranked(weights, len(self.index))

    @cached_property
    def earlier_needs(self) -> EarlierNeeds:
        """The page's `EarlierNeeds` by application: `row` indexes these, and `at` is the earlier one's first row."""
        found, log = self.page.needs.earlier, self.page.judgement.runs
        if log.single:
            return found
        triples = np.column_stack([self.runs.owner[found.row], log.first[log.owner[found.at]], found.fact.codes])
        triples = triples[self.covered[found.row]]
        row, at, fact = np.unique(triples, axis=0).T
        return EarlierNeeds(row, Coded(fact, found.fact.values), at)

    def tightest(self, limits: Limits) -> Ints:
        """Return the row of each application's zone with the lowest limit above 0.

        If the application's acres do not fit on the zones whose limit is above 0, a zone with a limit of 0 is chosen.
        """
        takes = limits.value > 0
        if work.acres in self.page.rows.columns and zone_acres in self.page.rows.columns:
            takes = takes & ~self.exceed(row_set(takes))[self.runs.owner]
        return self.runs.best(self.covered, takes, -limits.value)

    @cached_property
    def remarks(self) -> dict[Provision, Mask]:
        """A caution or a duty applies if it does in any zone. A note applies only if it does in all."""
        everyone = self.page.batch.everyone
        return {
            provision: ~self.any(everyone ^ rows) if provision.kind is Kind.NOTE else self.any(rows)
            for provision, rows in self.page.remarks.items()
            if rows
        }
