import csv
import io
import json
import subprocess
import sys

import openpyxl
import pytest

import spreadable

HOSTILE = ['=HYPERLINK("x")', "<script>alert(1)</script>", "\x1b[2J[bold]", "+1", "007"]


def settings(facts):
    return [word for name, value in facts.items() for word in ("--set", f"{name}={value}")]


def test_json_has_the_promised_shape(run, table, harmless):
    log = table("log.csv", [harmless | {"id": "7", "field": "North 40", "rate_gal_ac": 16_000}])
    printed = json.loads(run("check", log, "--format", "json").out)
    (result,) = printed["results"]
    assert printed == json.loads(json.dumps(spreadable.check(log).to_dict()))
    assert (printed["edition"], printed["rules"][:2], printed["problems"]) == ("in-force", ["nr151", "nr243"], [])
    assert [result[key] for key in ("id", "field", "date", "verdict", "needs")] == [
        "7",
        "North 40",
        "2026-10-14",
        "prohibited",
        [],
    ]
    assert (
        result["max_rate"]
        == result["rate_cap"]
        == {"value": 13_500, "unit": "gal/ac", "citation": "NR 151.075(11)(b)3"}
    )
    assert result["remedies"][0] == {
        "text": "Lower the rate to 13,500 gal/ac",
        "set": {"rate_gal_ac": 13_500},
        "verdict": "allowed",
        "needs": [],
    }
    (broken,) = [each for each in result["findings"] if each["outcome"] == "broken"]
    assert (broken["rule"], broken["citation"], broken["evidence"]) == (
        "liquid-rate-3-to-5-ft",
        "NR 151.075(11)(b)3",
        "checked",
    )


def test_csv_has_a_line_for_each_application(run, table, harmless):
    changes = (
        {"field": "A", "rate_gal_ac": "", "form": "liquid"},
        {"field": "A"},
        {"field": "B", "bedrock_ft": 1},
        {"field": "C", "bedrock_ft": 30, "a2809_gal_ac": ""},
    )
    out = run("check", table("log.csv", [harmless | each for each in changes]), "--format", "csv").out
    header, *rows = csv.reader(io.StringIO(out))
    assert header[:7] == ["id", "field", "date", "verdict", "broken", "needs", "max_rate"]
    assert rows[1][:7] == ["3", "A", "2026-10-14", "cannot-tell", "", "rate_gal_ac (row 2)", "0"]
    assert rows[2][3:7] == ["prohibited", "NR 151.075(9)", "", "0"]
    assert rows[3][3:7] == ["cannot-tell", "", "a2809_gal_ac", "0"]
    assert rows[0][6] == "13500"


@pytest.mark.parametrize(
    ("change", "strict", "code"),
    [
        ({}, True, 0),
        ({"bedrock_ft": 1}, False, 0),
        ({"bedrock_ft": 1}, True, 1),
        ({"in_plan": ""}, True, 1),
        ({"depth_in": "?!"}, True, 2),
    ],
)
def test_exit_status(run, table, harmless, change, strict, code):
    assert run("check", table("log.csv", [harmless | change]), *["--strict"] * strict).code == code


def test_text_puts_the_summary_first_and_the_worst_next(run, table, harmless):
    changes = {
        "Fine": {},
        "No forecast": {"rain_24h_in": ""},
        "Unranked": {"risk_rank": ""},
        "Unranked too": {"risk_rank": ""},
        "Heavy": {"rate_gal_ac": 15_557, "bedrock_ft": "", "depth_in": 4},
        "Thin": {"bedrock_ft": 1},
    }
    ran = run(
        "check", table("log.csv", [harmless | {"field": name} | each for name, each in changes.items()]), "--details"
    )
    in_order = [
        "6 applications: 1 prohibited, 4 cannot tell, 1 allowed",
        "NO Thin · 14 Oct 2026 · 10,000 gal/ac injected",
        "ASK FIRST Heavy",
        "15,557 gal/ac, over the 13,500 gal/ac that Table 1 allows on silt loam.",
        "Prohibited if the soil over bedrock is 3 to 5 ft",
        "Only the farm's or field's facts are missing (2)",
        "The records cannot show (1) ASK FIRST No forecast",
        "GO Fine",
        "Duties that remain",
        "not legal advice",
    ]
    places = [ran.words.index(words) for words in in_order]
    assert places == sorted(places)
    assert ran.words.partition("To find out")[2].count("How does the plan rank the field") == 1


@pytest.mark.parametrize("view", ["text", "json", "out.html", "out.xlsx"])
def test_every_view_marks_a_recalled_figure(run, tmp_path, harmless, view):
    too_deep = settings(harmless | {"bedrock_ft": 12, "depth_in": 7, "pre_tillage_in": 9})
    if "." not in view:
        shown = run("check", *too_deep, "--format", view).words
    elif run("check", *too_deep, "-o", view).code == 0 and view.endswith("html"):
        shown = (tmp_path / view).read_text(encoding="utf-8")
    else:
        shown = str(list(openpyxl.load_workbook(tmp_path / view).active.values))
    if view == "json":
        assert '"unchecked": ["NR 151.075(12)(a)2"]' in shown
        shown = shown.partition('"findings"')[2]
    assert "not yet checked against the official code" in shown.partition("NR 151.075(12)(a)2")[2][:400]


def test_users_text_stays_text(run, table, tmp_path, harmless):
    log = table("log.csv", [harmless | {"field": name, "bedrock_ft": 1} for name in HOSTILE])
    assert "\x1b" not in run("check", log).out
    assert [row["field"] for row in csv.DictReader(io.StringIO(run("check", log, "--format", "csv").out))] == [
        f"'{name}" if name[0] in "=+" else name for name in HOSTILE
    ]
    run("check", log, "-o", "out.html")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    run(
        "check", table("open.csv", [{"field": name} for name in HOSTILE]), "-o", "out.xlsx", "--questions", "sheet.xlsx"
    )
    for name in ("out.xlsx", "sheet.xlsx"):
        found = [cell for sheet in openpyxl.load_workbook(tmp_path / name) for row in sheet for cell in row]
        assert {HOSTILE[0], "007"} <= {cell.value for cell in found}
        assert all(cell.data_type != "f" for cell in found)


def test_the_workbook_keeps_the_users_rows_beside_coloured_verdicts(run, table, tmp_path, harmless):
    log = table(
        "log.csv",
        [{"Field": "A", "Rate (gal/ac)": 16_000, "Driver": "Truck 2"}, {"Field": "B", "Rate (gal/ac)": 9_000}],
    )
    run("check", log, *settings(harmless), "-o", "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [row[:4] for row in sheet.values] == [
        ("Field", "Rate (gal/ac)", "Driver", "Verdict"),
        ("A", 16_000, "Truck 2", "prohibited"),
        ("B", 9_000, None, "allowed"),
    ]
    assert sheet["D2"].fill.fgColor.rgb != sheet["D3"].fill.fgColor.rgb


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["missing.csv"], "missing.csv"),
        (["log.csv", "-o", "log.csv"], "one of the files being read"),
        (["log.csv", "-o", "out.docx"], "must end in one of"),
        (["log.csv", "-o", "nowhere/out.csv"], "could not be written"),
        (["log.csv", "--set", "cafo"], "an equals sign"),
        (["log.csv", "--set", "cafo=yes", "--set", "cafo=no"], "twice"),
    ],
)
def test_unusable_input_gives_2_and_loses_nothing(run, table, harmless, arguments, said):
    log = table("log.csv", [harmless])
    before = log.read_bytes()
    ran = run("check", *arguments)
    assert (ran.code, log.read_bytes()) == (2, before)
    assert said in ran.err


def test_standard_input_through_the_real_process(harmless):
    command = [sys.executable, "-m", "spreadable", "check", "-", "--format", "csv", "--column", "Gal=total_gal"]
    ran = subprocess.run(
        [*command, *settings(harmless)], input=b"Field;Gal;Acres\nA;150000;10,0\n", capture_output=True, check=True
    )
    assert b"prohibited,NR 151.075(11)(b)3" in ran.stdout


class TestTheRealDiary:
    FACTS = (
        ("cafo", "no"),
        ("silurian", "yes"),
        ("texture", "silt loam"),
        ("crop_cover", "none"),
        ("no_till_years", 0),
    )

    @pytest.fixture
    def check(self, run, shared):
        diary = shared / "data/manure_logs/sw1_field_activity.csv"
        return lambda *more: run("check", diary, *settings(dict(self.FACTS)), *more)

    def test_deep_tillage_is_prohibited_whatever_the_delay(self, check):
        results = json.loads(check("--edition", "proposal-2017", "--set", "bedrock_ft=4", "--format", "json").out)[
            "results"
        ]
        rates = ["14,000 to 15,000", "14,000", "14,000", "15,000", "4,000"]
        assert [result["facts"]["rate_gal_ac"]["value"] for result in results] == [f"{rate} gal/ac" for rate in rates]
        assert [
            result["date"]
            for result in results
            for finding in result["findings"]
            if (finding["citation"], finding["outcome"]) == ("NR 151.075(11)(b)2", "broken")
        ] == ["2013-10-15", "2014-11-12"]

    def test_the_section_was_not_yet_in_force(self, check):
        words = check("--set", "bedrock_ft=4", "--set", "plan_followed=yes", "--rules", "nr151,nr243").words
        assert "5 applications: 5 allowed" in words
        assert "NR 151.075 was not yet in force" in words

    def test_the_section_does_not_reach_deep_soil(self, check):
        assert "NR 151.075 does not apply" in check("--edition", "proposal-2017", "--set", "bedrock_ft=69").words
