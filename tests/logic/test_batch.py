"""The evaluator against brute force, on random conditions and random uncertain rows."""

import math
from random import Random

import numpy as np
import pytest
from logic.toy import VALUES, all_hold, batch_of, column, depth, in_row, one_row, random_claim, random_row

from spreadable.logic.batch import row_set
from spreadable.logic.ranges import Range
from spreadable.logic.units import FEET, Quantity


class Case:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.claims = [random_claim(random, random.randint(1, 3)) for _ in range(random.randint(2, 7))]
        self.conditions = [claim.condition for claim in self.claims]
        self.rows = [random_row(random) for _ in range(70)]
        self.batch = batch_of(self.claims, self.rows)

    def where(self, test, truth):
        return row_set(np.array([test(in_row(truth, row)) for row in self.rows]))

    def some_rows(self):
        return self.random.getrandbits(len(self.rows))

    def conflicts(self, batch):
        among = batch.everyone ^ batch.together(self.conditions, batch.everyone)
        found = [
            (row, places)
            for places, rows in batch.conflicts(self.conditions, among)
            for row in np.flatnonzero(batch.mask(rows)).tolist()
        ]
        assert sorted(row for row, _ in found) == np.flatnonzero(batch.mask(among)).tolist()
        return dict(found)


@pytest.fixture(params=["as few rows", "as many rows"])
def cases(request, monkeypatch):
    if request.param == "as few rows":
        return map(Case, range(120))
    monkeypatch.setattr("spreadable.logic.batch._MANY", 1)
    return map(Case, range(120, 180))


def test_possibly_means_in_some_world_and_surely_in_all(cases):
    for case in cases:
        for claim in case.claims:
            assert case.batch.possibly(claim.condition) == case.where(np.any, claim.truth)
            assert case.batch.surely(claim.condition) == case.where(np.all, claim.truth)


def test_together_means_all_in_one_world_whatever_was_asked_before(cases):
    for case in cases:
        able = case.where(np.any, all_hold(case.claims))
        for among in [case.some_rows() & case.some_rows() for _ in range(5)] + [case.batch.everyone]:
            assert case.batch.together(case.conditions, among) == able & among


def test_an_input_is_needed_exactly_where_changing_it_alone_can_change_the_answer(cases):
    for case in cases:
        among, truth = case.some_rows() | case.some_rows(), all_hold(case.claims)
        deciding = {
            term: among & case.where(lambda table, axis=axis: (table.any(axis) != table.all(axis)).any(), truth)
            for axis, term in enumerate(VALUES)
        }
        for asked in (among, among & 0b1, among & 0b111):
            expected = {term: rows & asked for term, rows in deciding.items() if rows & asked}
            assert case.batch.needs(case.conditions, asked) == expected


def test_a_conflict_cannot_hold_and_has_none_to_spare(cases):
    sizes = set()
    for case in cases:
        for row, places in case.conflicts(case.batch).items():
            claims = [case.claims[place] for place in places]
            assert not in_row(all_hold(claims), case.rows[row]).any()
            for spared in claims:
                assert in_row(all_hold(each for each in claims if each is not spared), case.rows[row]).any()
            sizes.add(len(places))
    assert sizes >= {1, 2, 3}


def test_a_conflict_does_not_depend_on_the_other_rows(cases):
    for case in cases:
        for row, places in list(case.conflicts(case.batch).items())[:4]:
            assert case.conflicts(case.batch.only(1 << row)) == {0: places}


def test_a_changed_batch_answers_as_a_fresh_one_and_leaves_the_first_alone(cases):
    def answers(case, batch):
        return (
            batch.needs(case.conditions, batch.everyone),
            case.conflicts(batch),
            list(map(batch.surely, case.conditions)),
        )

    for case in cases:
        before = answers(case, case.batch)
        terms = case.random.sample(list(VALUES), 2)
        rows = [row | {term: random_row(case.random)[term] for term in terms} for row in case.rows]
        columns = {term: column(term, rows) for term in terms}
        fresh = answers(case, batch_of(case.claims, rows))
        assert answers(case, case.batch.changed(columns)) == fresh
        assert answers(case, case.batch.only(case.batch.everyone).changed(columns)) == fresh
        assert answers(case, case.batch) == before


def test_one_condition_implies_another_if_it_does_in_every_world(cases):
    for case in cases:
        for a in case.claims:
            for b in case.claims:
                assert case.batch.diagrams.implies(a.condition, b.condition) == (b.truth | ~a.truth).all()


def test_a_sum_that_is_not_a_number_is_never_surely_anything():
    shallow = (depth - depth) <= Quantity(1, FEET)
    batch = one_row([shallow], {depth: Range.exactly(math.inf)})
    assert batch.possibly(shallow)
    assert not batch.surely(shallow)
