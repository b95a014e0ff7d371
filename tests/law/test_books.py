"""What must hold of the rule books as a whole."""

import re
from collections import Counter

import pytest
from law.cases import STATE_RULES
from law.mutation.mutants import LAW
from law.runner import FILES, answers

import spreadable
from spreadable.law.books import OVERLAYS, load
from spreadable.law.rule import Edition, Kind
from spreadable.logic.conditions import all_of
from spreadable.logic.derived import Undecided

MOST_NODES = 50_000

pytestmark = pytest.mark.parametrize("edition", Edition)


def repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def results(edition):
    return [answer.result for file in FILES for answer in answers(file, edition).values()]


def test_provision_names_are_unique(edition):
    assert repeated(provision.name for provision in load(STATE_RULES, edition).provisions) == []


def test_an_overlay_names_only_what_the_law_in_force_has(edition):
    provisions = load().provisions
    parts = {part for each in provisions for part in (*each.walk(), *each.figures)}
    if overlay := OVERLAYS.get(edition):
        assert {*overlay.without, *overlay.reworded} - {each.name for each in provisions} == set()
        assert overlay.overrides.keys() - parts == set()


def test_a_search_of_the_source_finds_every_citation(edition):
    source = "".join(path.read_text(encoding="utf-8") for path in LAW.rglob("*.py"))
    provisions = load(edition=edition).provisions
    cites = {cite for each in provisions for cite in (*each.paragraphs, *(figure.cite for figure in each.figures))}
    assert sorted(cite for cite in cites if f'"{cite}"' not in source) == []


def test_the_scenarios_show_every_rule_met_and_broken_and_every_caution_and_duty(edition):
    outcomes = {Kind.LIMIT: ("met", "broken"), Kind.CAUTION: ("caution",), Kind.DUTY: ("duty",)}
    law = load(STATE_RULES, edition)
    wanted = {(each.name, word) for each in law.provisions for word in outcomes.get(each.kind, ())}
    for rule in (each for each in law.rules if not each.bans):
        wanted ^= {(rule.name, "broken"), (rule.name, "unknown")}
    wanted -= {("rate-from-a-recent-sample", "met")}  # It applies only where there is none.
    findings = (finding for result in results(edition) for finding in result.findings if not finding.jointly)
    assert sorted(wanted - {(finding.rule, finding.outcome.value) for finding in findings}) == []


def test_no_facts_can_surely_break_a_rule_that_never_bans(edition):
    law = load(STATE_RULES, edition)
    for rule in (each for each in law.rules if not each.bans):
        undecided = [test for test in rule.satisfied.tests if isinstance(test.term, Undecided)]
        assert undecided
        assert law.diagrams.implies(all_of(*undecided), rule.lawful), rule.name


def test_the_scenarios_show_every_note(edition):
    notes = {each.summary for each in load(STATE_RULES, edition).provisions if each.kind is Kind.NOTE}
    assert {note for result in results(edition) for note in result.notes} == notes


def test_each_depth_of_soil_falls_under_exactly_one_band(edition):
    hair = 1e-6
    depths = sorted({*(step / 4 for step in range(1, 85)), *(e + h for e in (2, 3, 5, 20) for h in (-hair, hair))})
    pass_ = {"date": "2026-10-14", "silurian": "yes", "rate_gal_ac": 5000, "method": "surface"}
    log = [pass_ | {"field": f"Field {place}", "bedrock_ft": depth} for place, depth in enumerate(depths)]
    report = spreadable.check(log, set={"crop_cover": "none", "no_till_years": 0}, rules=STATE_RULES, edition=edition)
    bands = {"NR 151.075(9)": 2 - hair, "NR 151.075(10)(b)2": 3, "NR 151.075(11)(b)2": 5, "NR 151.075(12)(a)2": 20}
    assert report.problems == []
    for depth, result in zip(depths, report.results, strict=True):
        broken = [each.citation for each in result.findings if each.outcome == "broken" and each.citation in bands]
        assert broken == [citation for citation, top in bands.items() if depth <= top][:1], depth


def test_no_figure_is_defined_twice_under_one_citation(edition):
    figures = {figure for provision in load(STATE_RULES, edition).provisions for figure in provision.figures}
    assert repeated((each.cite, each.about) for each in figures) == []
    # The cells of a table may well be equal.
    outside_tables = (each for each in figures if "Table" not in each.cite)
    assert repeated((each.cite, each.value, each.unit) for each in outside_tables) == []


def test_each_band_cites_its_own_paragraphs_for_its_figures(edition):
    rules = [rule for rule in load(STATE_RULES, edition).rules if rule.topic.endswith(("placement", "rate"))]
    assert len(rules) == 10
    for rule in rules:
        lettered = [each.cite for each in rule.figures if re.fullmatch(r"NR 151\.075\(\d+\)\(\S+", each.cite)]
        assert lettered
        assert all(cite.startswith(rule.cite) for cite in lettered), rule.name


def test_the_diagrams_stay_small_after_judging_a_blank_row(edition):
    [result] = spreadable.check([{"field": "North 40", "rate_gal_ac": ""}], rules=STATE_RULES, edition=edition).results
    assert result.verdict == "cannot-tell"
    assert len(load(STATE_RULES, edition).diagrams.level) < MOST_NODES


def test_a_law_in_long_use_lets_its_groups_go_and_answers_alike(edition, monkeypatch):
    job = [{"rate_gal_ac": 9_000, "method": "injected", "bedrock_ft": "2-5"}]
    before, groups = spreadable.check(job, edition=edition).to_dict(), load(edition=edition).groups
    monkeypatch.setattr("spreadable.law.books._MOST_GROUPS", 0)
    assert spreadable.check(job, edition=edition).to_dict() == before
    assert load(edition=edition).groups is not groups
