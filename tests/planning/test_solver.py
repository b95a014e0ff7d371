"""Small made-up allocations, against trying everything."""

from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from spreadable.planning.year.allocation import Allocation, PinsClashError
from spreadable.planning.year.solver import solve

FIELDS, SOURCES, WINDOWS = 3, 2, 2


def made_up(seed, fields=FIELDS, rates=2):
    random = np.random.default_rng(seed)
    field, source, window, step = np.array(list(product(*map(range, (fields, SOURCES, WINDOWS, rates))))).T
    amount = (step + 1) * random.integers(2, 6, fields)[field] * 2 / rates
    return Allocation(
        *(field, source, window, amount),
        share=np.minimum((step + 1) / rates * random.uniform(0.4, 1.2, (fields, SOURCES))[field, source], 1),
        cost=amount * random.uniform(0, 30, (fields, SOURCES))[field, source],
        pounds=amount[:, None] * random.uniform(0, 20, (SOURCES, 3))[source],
        weight=np.where(random.random(fields) < 0.3, 0.8, 1)[field],
        needs=random.uniform(0, 120, (fields, 3)),
        prices=random.uniform(0.3, 1, 3),
        arrived=np.cumsum(random.integers(0, 4 * fields, (SOURCES, WINDOWS)), axis=1).astype(float),
        capacity=random.integers(fields, 6 * fields, SOURCES).astype(float),
        pins=[np.flatnonzero((field == 0) & (source == 1))] * (seed % 3 == 0),
    )


def scores(p, chosen):
    """Placing, and then dollars; or None if it is not feasible. Worked out longhand."""
    if not all(set(pin) & set(chosen) for pin in p.pins):
        return None
    placing = sum(p.amount[each] * p.weight[each] for each in chosen)
    dollars = -sum(p.cost[each] for each in chosen)
    for field in range(len(p.needs)):
        own = [each for each in chosen if p.field[each] == field]
        if sum(p.share[each] for each in own) > 1 + 1e-9 or len({p.window[each] for each in own}) < len(own):
            return None
        dollars += np.minimum(sum(p.pounds[each] for each in own), p.needs[field]) @ p.prices
    for source in range(SOURCES):
        fall, spring = (sum(p.amount[c] for c in chosen if (p.source[c], p.window[c]) == (source, w)) for w in (0, 1))
        if fall > p.arrived[source, 0] + 1e-6 or fall + spring > p.arrived[source, 1] + 1e-6:
            return None
        placing -= 5 * max(p.arrived[source, 1] - fall - p.capacity[source], 0)
    return round(placing, 6), dollars


@pytest.mark.parametrize("seed", range(12))
def test_a_small_case_matches_exhaustive_search(seed):
    p = made_up(seed)
    slots = [
        [None, *np.flatnonzero((p.field == f) & (p.window == w)).tolist()]
        for f, w in product(range(FIELDS), range(WINDOWS))
    ]
    best = max(
        filter(None, (scores(p, [each for each in pick if each is not None]) for pick in product(*slots))), default=None
    )
    if best is None:
        with pytest.raises(PinsClashError):
            solve(p)
    else:
        assert scores(p, solve(p).chosen.tolist()) == pytest.approx(best)


def test_a_large_case_keeps_off_ground_that_should_come_last_if_it_can():
    p = made_up(1, fields=60, rates=6)
    p = replace(p, arrived=p.arrived / 4, cost=p.cost * (p.weight == 1))
    assert set(p.weight[solve(p).chosen]) == {1}


@pytest.mark.parametrize("seed", range(3))
def test_a_large_case_is_feasible_near_its_bound_and_the_same_every_time(seed):
    found = solve(p := made_up(seed, fields=60, rates=6))
    assert scores(p, found.chosen.tolist())
    assert max(found.placing_gap, found.dollars_gap) < 0.01
    assert solve(p).chosen.tolist() == found.chosen.tolist()


def test_a_large_case_solved_again_keeps_its_answer():
    """Each kept column is worth $1,000 more, which is more than any exchange can gain."""
    p = made_up(4, fields=60, rates=6)
    kept = solve(p).chosen.tolist()
    again = replace(p, kept=kept, cost=p.cost - 1_000 * np.isin(np.arange(len(p.cost)), kept))
    assert solve(again).chosen.tolist() == kept
