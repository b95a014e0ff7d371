"""What a farmer is told: the headline, its reasons, and the demo's text."""

import ast
import datetime as dt
import re
import shutil
from pathlib import Path

import click
import pytest
import shapely
from law.runner import FILES, answers

import spreadable
from spreadable.cli import app
from spreadable.facts.glossary import EVERY_FACT
from spreadable.law.books import load
from spreadable.law.rule import Edition

CODE_NAME = re.compile(rf"(?<!-)\b({'|'.join(name for name in EVERY_FACT if '_' in name or name == 'cafo')})\b(?!-)")
NOT_THE_LAWS_FIGURES = re.compile(r"\b(26|101|251|301|1,001) ft|between \d+ and [\d,]+ ft|is -\d|under 0\.1 acres")


@pytest.fixture(scope="module")
def farm(rough_dairy):
    return spreadable.Farm(rough_dairy / "farm.gpkg")


@pytest.fixture(scope="module")
def checked(farm, rough_dairy):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spreadable.auditing.checked_log.today", lambda: dt.date(2026, 10, 1))
        return farm.check(rough_dairy / "log.csv")


def test_the_demos_text_is_as_it_was_last_read(checked):
    assert list(checked.lines()) == Path(__file__).with_name("demo.txt").read_text(encoding="utf-8").splitlines()


def test_the_demo_takes_at_most_35_words_for_an_application(checked):
    words = [word for line in checked.lines() for word in line.split() if word != "·"]
    assert len(words) <= 35 * len(checked.results)


def test_no_output_shows_a_code_name_or_a_figure_that_is_not_the_laws(checked):
    text = " ".join([*checked.lines(), *checked.detailed().lines()])
    assert CODE_NAME.findall(text) == []
    assert NOT_THE_LAWS_FIGURES.findall(" ".join(text.split())) == []


def test_no_other_report_shows_a_code_name(tmp_path, rough_dairy):
    farm = spreadable.Farm(shutil.copy(rough_dairy / "farm.gpkg", tmp_path))
    farm.set({"plan_followed": "yes"})
    farm.record({"id": "A", "field": "Home", "date": "2026-05-01", "rate_gal_ac": 3_000, "depth_in": 4})
    farm.record({"rate_gal_ac": 2_000, "pre_tillage_in": 6}, correct="A", reason="A slip")
    farm.remove("log", names="A", reason="Never spread")
    reports = [farm.show(), farm.history(), farm.audit(2026), farm.budget(2026), farm.report("daily-log")]
    reports += [
        farm.report("annual", year=2026),
        spreadable.rules(),
        *map(spreadable.rules, ("NR 151", "NR 243", "NRCS 590")),
    ]
    text = " ".join(line for report in reports for line in report.detailed().lines())
    assert "rate from 3000 gal/ac to 2000 gal/ac" in " ".join(text.split())
    assert CODE_NAME.findall(text) == []


def test_help_shows_a_code_name_only_in_what_is_typed():
    commands = [app, *app.commands.values(), *app.commands["field"].commands.values()]
    text = " ".join(each.get_help(click.Context(each, **app.context_settings)) for each in commands)
    assert CODE_NAME.findall(re.sub(r"\w+=\S*", "", text)) == []


def test_no_message_is_written_with_a_code_name():
    sentences = [
        node.value
        for package in ("api", "auditing", "evaluate", "planning", "store")
        for file in (Path(spreadable.__file__).parent / package).rglob("*.py")
        for call in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if not isinstance(call, ast.Expr)
        for node in ast.iter_child_nodes(call)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and re.search(r" .*[.?]$", node.value)
    ]
    assert len(sentences) > 100
    assert [each for each in sentences if CODE_NAME.search(each)] == []


def test_many_bans_are_cut_to_a_few_that_each_have_their_fix(harmless):
    too_deep = harmless | {"bedrock_ft": 4, "depth_in": 7, "pre_tillage_in": 9}
    text = "\n".join(spreadable.check([too_deep | {"field": f"Field {number}"} for number in range(26)]).lines())
    assert text.count("\nNO ") == text.count("Fix: go no deeper than 6 in.") == 10
    assert "And 16 more, 16 of them prohibited." in text


def test_excess_n_is_one_reason_with_its_four_paragraphs(checked):
    (west,) = (each for each in checked.results if each.field == "West 80")
    nitrogen, well = west.reasons
    assert set(nitrogen.citations) == {"NR 151.075(4)", "NR 151.075(12)(a)3", "NR 243.14(3)", "NRCS 590 rates"}
    assert well.text == "Stay more than 300 ft from the West house well."


def test_a_fix_leads_with_the_cure_for_its_cause_and_names_the_well(checked):
    (west,) = (each for each in checked.results if each.field == "West 80")
    assert re.fullmatch(
        r"Lower the rate to .*, and stay more than 300 ft from the West house well", west.remedies[0].text
    )


def test_a_field_with_a_setback_and_ground_that_stays_closed_still_gets_a_fix(checked):
    (quarry,) = (each for each in checked.results if each.field == "Quarry")
    assert quarry.partial_remedies[0].set == {"depth_in": 4, "conduit_ft": 301}


def test_ground_to_skip_is_said_to_lie_on_a_side_only_if_it_all_does(checked):
    for result in (each for each in checked.results if each.field in ("Windmill", "Quarry")):
        (thin,) = (each for each in result.reasons if each.cause == "thin soil")
        closed = [any(rule.cite == "NR 151.075(9)" for rule in zone.broken) for zone in result.zones]
        part, field = shapely.union_all(result.shapes[closed]).centroid, shapely.union_all(result.shapes).centroid
        assert {"south": part.y < field.y, "west": part.x < field.x}[thin.where]
    (ledge,) = (each for each in checked.results if each.field == "Ledge")
    assert ledge.reasons[0].where == ""


def test_the_main_cause_is_that_of_the_first_reason(checked):
    banned = [each for each in checked.results if each.verdict == "prohibited"]
    assert [each.main_cause for each in banned] == [each.reasons[0].cause for each in banned]


def test_no_remedy_leaves_manure_on_the_surface_to_fit_the_budget(checked):
    over = [each for each in checked.results if any("Too much N" in reason.text for reason in each.reasons)]
    assert over
    assert not [remedy for each in over for remedy in each.remedies if remedy.set.get("method") == "surface"]


def test_what_was_assumed_and_could_change_the_answer_is_a_condition(farm):
    (sheet,) = farm.report("job-sheet", fields=["School"], set={"date": "2027-10-15"}).to_dict()["fields"]
    assert re.match(r"Go if .*dry", sheet["headline"])
    assert len(sheet["headline"].split()) <= 30


def test_ground_that_is_said_to_be_frozen_is_not_assumed_to_be_thawed(farm):
    job = {"date": "2027-10-15", "soil_condition": "frozen", "method": "injected"}
    (sheet,) = farm.report("job-sheet", fields=["Creek"], set=job).to_dict()["fields"]
    assert "no snow, saturated soil or snowmelt" in sheet["headline"]
    assert "thawed" not in sheet["headline"]


def test_a_doubtful_name_is_asked_about_first(farm):
    (result,) = farm.check(set={"field": "Hme", "date": "2027-05-10", "rate_gal_ac": 3_000}).results
    assert result.headline.endswith('Is "Hme" the field Home?')


@pytest.mark.parametrize("edition", Edition)
def test_every_rule_says_its_cause_in_a_sentence(edition):
    for rule in load(edition=edition).rules:
        assert rule.says, rule.name
        assert all(each.cause and each.sentence.endswith(".") for each in rule.says), rule.name


@pytest.mark.parametrize("file", FILES)
def test_every_scenario_has_a_short_headline_and_a_reason_for_each_breach(file):
    for result in (each.result for each in answers(file, Edition.IN_FORCE).values()):
        assert len(result.headline.split()) <= 30
        assert not CODE_NAME.search(" ".join([result.headline, *(each.text for each in result.reasons)]))
        broken = {each.citation for each in result.findings if each.outcome == "broken"}
        assert broken <= {citation for each in result.reasons for citation in each.citations}
