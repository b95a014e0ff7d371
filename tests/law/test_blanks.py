"""A missing fact is never a pass: blanking a cell of a scenario allows no more than the scenario did."""

from dataclasses import replace

import pytest
from law.cases import SCENARIOS
from law.runner import FILES, farm_of, on_own_field

from spreadable.evaluate.evaluation import evaluate
from spreadable.facts.glossary import FACTS
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.job_logs import read_job_logs
from spreadable.law.books import load
from spreadable.law.presumptions import PRESUMPTIONS
from spreadable.law.rule import Edition
from spreadable.logic.derived import Vouching

EVERY_BOOK = ",".join(book.name for book in load().books)
CLAIMS = {name for name, fact in FACTS.items() if fact.claim}
VOUCHED_BY = {
    term.of.name: term.by.name
    for rule in load().rules
    for test in rule.lawful.tests
    for term in (test.term, *test.term.operands)
    if isinstance(term, Vouching)
}
PRESUMED = {fact.name for each in PRESUMPTIONS for fact in each.then} - {"rain_24h_in"}
"""What goes without saying in the scenarios of presumptions: no frost in July, no melting without snow."""
RATES = ["rate_gal_ac", "rate_ton_ac"]
DEFAULTS = {"material": "process wastewater", "method": "stacked"}
"""A blank is manure, and is spread, so these values hold only when stated."""
STAND_INS = {
    "crop_year": ["date"],
    "form": RATES,
    "incorporation_required": ["drains_to_conduit"],
    "runoff_forecast": ["rain_24h_in"],
    "solids_pct": ["form", *RATES],
    "texture": ["table1_texture"],
    "total_gal": RATES,
}
"""Facts that are worked out where they are blank, each with those that it is worked out from, which go with it."""


def has_a_meaning(fact, row, case, file):
    """Whether this blank is something other than unknown, as docs/reference/law.md lists."""
    is_claimed = fact in CLAIMS or row.get(VOUCHED_BY.get(fact)) or DEFAULTS.get(fact) == row[fact]
    is_presumed = fact in PRESUMED and file == "presumptions"
    is_in_plan = fact in ("rotation_p_index", "n_restricted_soil") and row.get("in_plan")
    is_claimed = is_claimed or (fact == "n_restricted_soil" and row.get("plan_followed"))
    is_budgeted = case.tables and fact.startswith(("a2809", "solids"))
    covers_the_field = fact == "acres"
    is_claimed = is_claimed or (fact in RATES and row.get("method") in ("stacked", "grazed"))
    return any((is_claimed, is_presumed, is_in_plan, is_budgeted, covers_the_field))


def blanked(case, file):
    """Yield the case itself, and then each copy with one cell blank, after the fact and the row that lost it."""
    yield None, None, case
    for line, row in enumerate(case.log):
        for fact in (fact for fact, value in row.items() if value != "" and fact != "farm"):
            if not has_a_meaning(fact, row, case, file):
                blanks = dict.fromkeys([fact, *STAND_INS.get(fact, ())], "")
                yield fact, row, replace(case, log=[*case.log[:line], row | blanks, *case.log[line + 1 :]])


def answers(law, cases):
    """Return whether each case is allowed, and its highest rate, with whether that is in tons."""
    numbers = {case: number for number, case in enumerate(cases)}
    log, judged = [], []
    for case, number in numbers.items():
        judged.append(len(log) + case.judged)
        log += (
            on_own_field(row, number) if case.tables else row | {"farm": f"{row['farm']} {number}"} for row in case.log
        )
    read = read_job_logs(log)
    assert (read.jobs.size, read.problems) == (len(log), [])
    pages = list(evaluate(law, farm_of(numbers) if cases[0].tables else FarmSnapshot(), read.jobs).pages())
    allowed = [page.verdict[row] == "allowed" for page in pages for row in range(len(page))]
    highest = [rate for page in pages for rate in page.page.max_rate.value.tolist()]
    tons = [each for page in pages for each in page.page.max_rate.tons.tolist()]
    return [(allowed[row], highest[row], tons[row]) for row in judged]


@pytest.mark.parametrize("file", FILES)
def test_no_blank_allows_more(file):
    cases = (case for scenario in SCENARIOS if scenario.file == file for case in scenario.cases)
    trials = [each for case in cases if case.edition == Edition.IN_FORCE for each in blanked(case, file)]
    found = answers(load(EVERY_BOOK), [case for _, _, case in trials])
    gains = []
    for (fact, row, case), (allowed, highest, tons) in zip(trials, found, strict=True):
        if fact is None:
            was_allowed, was_highest, was_tons = allowed, highest, tons
        elif allowed > was_allowed or (tons == was_tons and highest > was_highest):
            gains.append(f"{fact} = {row[fact]} gave {was_highest}, and a blank {highest}: {case.log}")
    assert len(trials) > 50
    assert gains == []
