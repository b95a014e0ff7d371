"""A missing fact is never a pass: blanking a cell of a prohibited scenario does not make it allowed."""

import pytest
from law.cases import RULES, SCENARIOS, STATE_RULES
from law.runner import answers

import spreadable
from spreadable.facts.glossary import FACTS
from spreadable.law.rule import Edition

ABOUT_BLANKS = {"presumptions", "setbacks_kept", "nrcs590/blanks"}
"""The scenario files that show what a blank is taken to mean."""
HAVE_A_DEFAULT = {"farm", "material", *(name for name, fact in FACTS.items() if fact.claim)}
STAND_INS = {
    "crop_year": "date",
    "runoff_forecast": "rain_24h_in",
    "solids_pct": "form",
    "texture": "table1_texture",
    **dict.fromkeys(("p_ppm", "p_index", "rotation_p_index", "four_year_p_index"), "a2809_gal_ac"),
}
"""Facts that another decides when they are blank."""


def blanked(case):
    for line, row in enumerate(case.log):
        for fact, value in row.items():
            if value != "" and fact not in HAVE_A_DEFAULT and STAND_INS.get(fact) not in row:
                yield fact, [*case.log[:line], row | {fact: ""}, *case.log[line + 1 :]]


@pytest.mark.parametrize("edition", Edition)
@pytest.mark.parametrize(("rules", "least"), [(RULES, 10_000), (STATE_RULES, 500)])
def test_no_blank_turns_a_prohibited_pass_into_an_allowed_one(edition, rules, least):
    log, judged = [], {}
    for scenario in (each for each in SCENARIOS if each.file not in ABOUT_BLANKS and each.rules == rules):
        for case in (each for each in scenario.cases if each.edition == edition and not each.tables):
            if answers(scenario.file, edition)[case].result.verdict == "prohibited":
                for fact, rows in blanked(case):
                    start = len(log)
                    judged[start + case.judged] = scenario.name, fact
                    log.extend([row | {"farm": f"{row['farm']} {start}"} for row in rows])
    report = spreadable.check(log, rules=rules, edition=edition)
    assert report.problems == []
    assert len(report.verdicts) == len(log) > least
    assert [blank for line, blank in judged.items() if report.verdicts[line] == "allowed"] == []
