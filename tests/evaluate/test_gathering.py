"""Which source of a fact wins, and what is said about it."""

import pandas as pd
import polars as pl
import pytest

import spreadable


def without(facts, *names):
    return {name: value for name, value in facts.items() if name not in names}


def test_a_row_wins_over_the_field_and_the_field_over_a_setting(harmless):
    log = [{"field": "A", "bedrock_ft": 1}, {"field": "B"}, {"field": "C"}]
    fields = [{"field": "A", "bedrock_ft": 30}, {"field": "B", "bedrock_ft": 1}, {"field": "C"}]
    report = spreadable.check(log, fields=fields, set=harmless)
    assert report.verdicts == ["prohibited", "prohibited", "allowed"]
    assert [result.facts["bedrock_ft"].origin for result in report.results] == ["the log", "rows", "what you set"]
    assert any(warning.message.startswith("What you set did not replace") for warning in report.warnings)


def test_a_rows_total_wins_over_a_rate_that_is_set(harmless):
    report = spreadable.check([{"total_gal": 640_000, "acres": 40}], set=harmless)
    assert report.results[0].facts["rate_gal_ac"].value == "16,000 gal/ac"
    assert not report.warnings


def test_an_unreadable_cell_is_unknown_and_no_setting_fills_it(harmless):
    report = spreadable.check([{"field": "A", "bedrock_ft": "deep-ish"}, {"field": "B"}], set=harmless)
    assert report.verdicts == ["cannot-tell", "allowed"]
    assert [(problem.row, problem.column) for problem in report.problems] == [(1, "bedrock_ft")]


def test_fields_match_whatever_their_case_and_spacing(harmless):
    fields = [{"field": "North 40", "bedrock_ft": 1}]
    report = spreadable.check([{"field": " NORTH40"}], fields=fields, set=without(harmless, "bedrock_ft"))
    assert report.verdicts == ["prohibited"]


def test_a_missing_field_is_named_with_the_nearest_match(harmless):
    fields = [{"field": "North 40", "bedrock_ft": 30}, {"field": "Home", "bedrock_ft": 30}]
    report = spreadable.check([{"field": "Nroth 40"}], fields=fields, set=without(harmless, "bedrock_ft"))
    assert report.verdicts == ["cannot-tell"]
    assert report.warnings[0].message == 'Is "Nroth 40" the field North 40?'


def test_a_field_listed_twice_with_other_facts_is_unknown(harmless):
    fields = [
        {"field": "A", "bedrock_ft": 30},
        {"field": "a", "bedrock_ft": 1},
        *[{"field": "B", "bedrock_ft": 30}] * 2,
    ]
    report = spreadable.check([{"field": "A"}, {"field": "B"}], fields=fields, set=without(harmless, "bedrock_ft"))
    assert report.verdicts == ["cannot-tell", "allowed"]
    assert [problem.row for problem in report.problems] == [2]


def test_each_farm_takes_its_own_row_of_the_fields_table(harmless):
    fields = [{"farm": "Hill", "field": "Home", "bedrock_ft": 1}, {"farm": "Vale", "field": "Home", "bedrock_ft": 30}]
    log = [{"farm": farm, "field": "Home"} for farm in ("Vale", "Hill", "Moor")]
    report = spreadable.check(log, fields=fields, set=without(harmless, "bedrock_ft"))
    assert report.verdicts == ["allowed", "prohibited", "cannot-tell"]


def test_two_logs_that_name_no_farm_may_be_of_one(harmless, table):
    logs = [table(name, [{"field": "Home", "rate_gal_ac": 10_000}]) for name in ("hill.csv", "vale.csv")]
    assert spreadable.check(logs, set=harmless).verdicts == ["allowed", "cannot-tell"]
    assert spreadable.check(logs, set=harmless | {"farm": "One"}).verdicts == ["allowed", "prohibited"]


def test_logs_of_one_name_in_two_folders_take_the_folders_names(harmless, table, tmp_path):
    for folder in ("hill", "vale"):
        (tmp_path / folder).mkdir()
    logs = [table(f"{folder}/log.csv", [{"field": "Home", "rate_gal_ac": 5_000}]) for folder in ("hill", "vale")]
    assert [(each.farm, each.verdict) for each in spreadable.check(logs, set=harmless).results] == [
        ("hill/log", "allowed"),
        ("vale/log", "allowed"),
    ]


def test_the_maps_depth_class_settles_three_facts(harmless):
    facts = without(harmless, "silurian", "bedrock_ft", "bedrock_source") | {"n_restricted_soil": "no"}
    assert set(spreadable.check(set=facts).results[0].needs) == {"silurian", "bedrock_ft", "bedrock_source"}
    classes = ("0-2 ft", "3-5 ft", "5-20 ft", "over 20 ft", "not Silurian")
    verdicts = [spreadable.check(set=facts | {"depth_class": each}).verdicts[0] for each in classes]
    assert verdicts == ["prohibited", "allowed", "allowed", "allowed", "allowed"]


def test_a_row_that_contradicts_itself_is_not_allowed(harmless):
    report = spreadable.check([{"soil_condition": "frozen", "frozen": "no"}], set=harmless)
    assert report.results[0].needs == ("frozen",)
    assert "contradicts" in report.warnings[0].message


def test_an_undated_plan_is_judged_under_todays_law(harmless):
    assert spreadable.check(set=without(harmless, "date") | {"bedrock_ft": 1}).verdicts == ["prohibited"]


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_data_frame_is_a_log(harmless, frame):
    log = frame({"Field": ["A", "B"], "Rate (gal/ac)": [13_500, 13_501]})
    assert spreadable.check(log, set=harmless).verdicts == ["allowed", "prohibited"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "nothing to check"),
        ({"set": {"bedrok_ft": 4}}, "bedrock_ft"),
        ({"set": {"bedrock_ft": "-4"}}, "bedrock_ft=-4"),
        ({"set": {"cafo": "no"}, "rules": "nr999"}, "no rule book 'nr999'"),
        ({"set": {"cafo": "no"}, "edition": "2030"}, "in-force or proposal-2017"),
        ({"log": [{"field": "A"}], "columns": {"Gals": "total_gal"}}, "No table has the column"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(options, said):
    with pytest.raises(spreadable.InputError, match=said):
        spreadable.check(**options)


def test_a_farm_named_only_on_the_first_row_is_every_rows(harmless):
    assert spreadable.check([{"farm": "Ash", "field": "A"}, {"field": "A"}], set=harmless).verdicts == [
        "allowed",
        "prohibited",
    ]


def test_stacked_liquid_may_have_been_spread(harmless):
    report = spreadable.check(set=harmless | {"method": "stacked", "rate_gal_ac": 20_000})
    assert (report.verdicts, "cannot be stacked" in report.warnings[0].message) == (["cannot-tell"], True)
