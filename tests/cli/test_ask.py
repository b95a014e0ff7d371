"""The interview, on made-up applications."""

import io
import json
import shlex

import pytest

import spreadable

PASSES = [
    {"date": "2026-10-14", "field": "North", "rate_gal_ac": 6_000},
    {"date": "2026-10-15", "field": "North", "rate_gal_ac": 5_000},
    {"date": "2026-10-15", "field": "South", "rate_gal_ac": 9_000},
]


@pytest.fixture
def ask(run, monkeypatch):
    def ask(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        return run("check", "--ask", "--format", "json", *arguments)

    return ask


@pytest.fixture
def log(table, harmless):
    def write(*lacking):
        facts = {name: value for name, value in harmless.items() if name not in lacking}
        return table("log.csv", [facts | each for each in PASSES])

    return write


def verdicts(done):
    return [each["verdict"] for each in json.loads(done.out)["results"]]


def test_a_fields_question_is_asked_once_for_each_field_and_the_answers_are_saved(ask, run, log):
    done = ask(["silt loam", "sand", "yes"], log("texture"))
    assert done.err.count("What is the texture") == 2
    assert verdicts(done) == ["allowed", "allowed", "prohibited"]  # Table 1: 13,500 on silt loam, 6,750 on sand.
    again = run(*shlex.split(done.err.splitlines()[-1])[1:], "--format", "json")
    assert verdicts(again) == verdicts(done)


def test_what_could_change_no_verdict_is_not_asked(ask, table, harmless):
    low = {name: value for name, value in harmless.items() if name != "texture"} | {"rate_gal_ac": 6_750}
    done = ask([], table("log.csv", [low]))
    assert "Nothing that could be asked" in done.err
    assert verdicts(done) == ["allowed"]


def test_dont_know_leaves_it_unknown_and_is_not_asked_again(ask, log):
    done = ask(["? all", "? all", "no"], log("texture"))
    assert done.err.count("What is the texture") == 1
    assert verdicts(done) == ["allowed", "cannot-tell", "cannot-tell"]


def test_a_bad_answer_is_asked_again_and_a_wrong_one_taken_back(ask, log, tmp_path):
    done = ask(["purple", "sand", "back", "silt loam all", "no"], log("texture"))
    assert '"purple" is not' in done.words
    assert verdicts(done) == ["allowed"] * 3
    assert not list(tmp_path.glob("*.xlsx"))


def test_input_that_ends_early_loses_no_answer_and_no_file(ask, run, log, tmp_path):
    (tmp_path / "answers.xlsx").write_text("mine")
    ask(["sand"], path := log("texture"))
    assert (tmp_path / "answers.xlsx").read_text() == "mine"
    assert verdicts(run("check", path, "--answers", "answers-2.xlsx", "--format", "json"))[1] == "prohibited"


def test_with_no_log_it_is_an_interview_that_stops_once_the_verdict_is_sure(ask):
    done = ask(["2026-10-14", "400,000 gal on 40 acres", "injected 6 in", "no", "0-2 ft", "no"])
    (result,) = json.loads(done.out)["results"]
    assert (result["verdict"], result["facts"]["rate_gal_ac"]["value"]) == ("prohibited", "10,000 gal/ac")
    assert "texture" not in done.err


@pytest.mark.parametrize("choice", [0, -1])
def test_answering_everything_settles_every_verdict_and_repeats_no_question(harmless, choice):
    interview, asked = spreadable.interview(PASSES, set={"method": "injected"}), []
    while prompt := interview.prompt:
        asked.append((prompt.fact, prompt.subject, prompt.known))
        interview.answer(prompt.choices[choice] if prompt.choices else str(harmless.get(prompt.fact.name, 1)))
    assert len(asked) == len(set(asked)) > 2
    assert "cannot-tell" not in interview.report.verdicts


def test_the_log_cannot_share_standard_input_with_the_answers(ask):
    assert ask([], "-").code == 2
